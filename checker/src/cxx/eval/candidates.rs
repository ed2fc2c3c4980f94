//! Variables of which it is unknown which is meant, as in `Table[Unknown]`. A write makes each of them unknown.

use super::heap::Cell;
use super::{Arg, CellId, Evaluator, Host, Operand, Place, Value};
use crate::span::{Name, Span};
use crate::stack::with_stack;

/// They are listed only when one is written, which few ever are.
#[derive(Clone, Copy, Debug)]
pub(super) enum Candidates {
    Either(Place, Place),
    ItemsOf(CellId),
    /// Those of what each of some other candidates is or points to.
    ItemsOfEach(Place),
    FieldOfEach(Place, Name),
}

impl<T> Operand<T> {
    /// Its place and the cause, if it is an unknown one of several variables.
    pub(super) fn among(&self) -> Option<(Place, Span)> {
        match (self.place, &self.value) {
            (Some(place @ Place::Among(_)), &Value::Unknown(cause)) => Some((place, cause)),
            _ => None,
        }
    }
}

impl<H: Host> Evaluator<'_, H> {
    #[cold]
    pub(super) fn one_among(&mut self, candidates: Candidates, cause: Span) -> Arg<H> {
        let place = Place::Among(self.heap.add(Cell::Among(candidates, cause)));
        Operand { value: Value::Unknown(cause), place: Some(place) }
    }

    #[cold]
    pub(super) fn forget_each(&mut self, among: CellId) {
        let cause = self.heap.among(among).1;
        for candidate in self.listed(Place::Among(among)) {
            match candidate.value {
                Value::Object(object) => self.heap.spoil_object(object, cause),
                _ => self.forget(candidate, cause),
            }
        }
    }

    /// For a call that is not run and may change it. As elsewhere, that is trusted to leave objects and pointers alone.
    #[cold]
    pub(super) fn forget_all_but_objects(&mut self, (among, cause): (Place, Span)) {
        let is_held =
            |it: &Arg<H>| it.value.object().is_none() && !matches!(it.value, Value::Pointer(_) | Value::Null);
        self.listed(among).into_iter().filter(is_held).for_each(|it| self.forget(it, cause));
    }

    fn forget(&mut self, variable: Arg<H>, cause: Span) {
        match (variable.value, variable.place) {
            (Value::List(list), _) => self.heap.spoil_list(list, cause),
            (_, place) => place.into_iter().for_each(|place| self.heap.set(place, Value::Unknown(cause))),
        }
    }

    /// Each costs a step, and a run that has none left ends at its next.
    fn listed(&mut self, place: Place) -> Vec<Arg<H>> {
        if self.step().is_err() {
            return Vec::new();
        }
        let Place::Among(among) = place else { return self.load(place).into_iter().collect() };
        let places: Vec<Place> = match self.heap.among(among).0 {
            Candidates::Either(first, second) => vec![first, second],
            Candidates::ItemsOf(list) => self.places_in(list).collect(),
            Candidates::ItemsOfEach(outer) => {
                let lists = with_stack(|| self.listed(outer)).into_iter().filter_map(|it| match it.value {
                    Value::List(list) | Value::Pointer(Place::Element(list, _)) => Some(list),
                    _ => None,
                });
                lists.flat_map(|list| self.places_in(list)).take(self.budget).collect()
            }
            Candidates::FieldOfEach(outer, name) => {
                let objects =
                    with_stack(|| self.listed(outer)).into_iter().filter_map(|it| it.value.object());
                objects.map(|object| Place::Field(object, name)).collect()
            }
        };
        places.into_iter().flat_map(|place| with_stack(|| self.listed(place))).collect()
    }

    fn places_in(&self, list: CellId) -> impl Iterator<Item = Place> + use<H> {
        (0..self.heap.list(list).items.len() as i64).map(move |index| Place::Element(list, index))
    }
}
