//! Whether a run would have read the same from another frozen heap, whose cells have other numbers.

use super::heap::Cell;
use super::{CellId, Frozen, Place, Source, Value};
use crate::stack::with_stack;

/// Pairs the cells of two heaps as the reads of a run come to them.
pub(crate) struct Likeness<'a, T, F> {
    heaps: [&'a Frozen<T>; 2],
    pairs: Vec<(CellId, CellId)>,
    are_items_alike: F,
}

impl<'a, T: Copy + PartialEq, F: Fn(T, T) -> bool> Likeness<'a, T, F> {
    pub(crate) fn new(heaps: [&'a Frozen<T>; 2], are_items_alike: F) -> Self {
        Self { heaps, pairs: Vec::new(), are_items_alike }
    }

    /// A field is compared once some other read has led to its object, in whatever order they come.
    pub(crate) fn of_sources(&mut self, sources: impl Iterator<Item = Source>) -> bool {
        let (mut waiting, paired) = (Vec::new(), self.pairs.len());
        for source in sources {
            match self.of_source(source) {
                Some(true) => {}
                Some(false) => return false,
                None => waiting.push(source),
            }
        }
        waiting.is_empty()
            || self.pairs.len() == paired
            || with_stack(|| self.of_sources(waiting.into_iter()))
    }

    /// `None` for a field of an object that has no counterpart yet.
    fn of_source(&mut self, source: Source) -> Option<bool> {
        let [own, other] = self.heaps;
        let values = match source {
            Source::Static(key) => (own.address_of_static(key), other.address_of_static(key)),
            Source::Field(object, name) => {
                let &(_, counterpart) = self.pairs.iter().find(|pair| pair.0 == object)?;
                (own.get(Place::Field(object, name)), other.get(Place::Field(counterpart, name)))
            }
        };
        Some(match values {
            (Some(own), Some(other)) => self.of_values(own, other),
            (own, other) => own == other,
        })
    }

    /// The fields of objects count only once they are read.
    pub(crate) fn of_values(&mut self, own: Value<T>, other: Value<T>) -> bool {
        use Value::{Address, Host, List, Object, Optional, Pointer, Reference};
        match (own, other) {
            (Object(own), Object(other))
            | (Address(own), Address(other))
            | (List(own), List(other))
            | (Optional(Some(own)), Optional(Some(other))) => self.of_cells(own, other),
            (Pointer(own), Pointer(other)) | (Reference(own), Reference(other)) => match (own, other) {
                (Place::Field(own, name), Place::Field(other, same)) => {
                    name == same && self.of_cells(own, other)
                }
                (Place::Element(own, at), Place::Element(other, same)) => {
                    at == same && self.of_cells(own, other)
                }
                _ => false,
            },
            (Host(own), Host(other)) => (self.are_items_alike)(own, other),
            (Value::Closure(_), _) => false,
            _ => own == other,
        }
    }

    fn of_cells(&mut self, own: CellId, other: CellId) -> bool {
        // Code may compare two pointers.
        if let Some(pair) = self.pairs.iter().find(|pair| pair.0 == own || pair.1 == other) {
            return *pair == (own, other);
        }
        self.pairs.push((own, other));
        match (self.heaps[0].cell(own), self.heaps[1].cell(other)) {
            (Cell::Object(own), Cell::Object(other)) => {
                (own.class, own.spoiled, own.stands_for) == (other.class, other.spoiled, other.stands_for)
                    && self.of_lists(own.deferred.as_deref(), other.deferred.as_deref())
            }
            (Cell::List(own), Cell::List(other)) => {
                own.open_end == other.open_end
                    && self.of_lists(own.keys.as_deref(), other.keys.as_deref())
                    && self.of_lists(Some(&own.items), Some(&other.items))
            }
            _ => false,
        }
    }

    fn of_lists(&mut self, own: Option<&[Value<T>]>, other: Option<&[Value<T>]>) -> bool {
        let pairs = own.into_iter().flatten().zip(other.into_iter().flatten());
        let mut alike = pairs.map(|(&own, &other)| with_stack(|| self.of_values(own, other)));
        own.map(<[_]>::len) == other.map(<[_]>::len) && alike.all(|it| it)
    }
}
