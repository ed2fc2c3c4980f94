//! Memory. A heap can be frozen, and any number of later runs then start from it without copying.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Value;
use super::candidates::Candidates;
use super::fields::Fields;
use crate::cxx::compiled::{Routine, Type};
use crate::span::{Name, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct CellId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Local(u32),
    Field(CellId, Name),
    Element(CellId, i64),
    /// An unknown one of several. It holds nothing itself, so only the evaluator can read or write it.
    Among(CellId),
}

#[derive(Clone, Debug)]
pub(super) enum Cell<T> {
    Object(Object<T>),
    List(List<T>),
    Closure(Arc<Closure<T>>),
    /// With why it is unknown which is meant.
    Among(Candidates, Span),
}

#[derive(Clone, Debug)]
pub(super) struct Object<T> {
    pub class: Name,
    /// Only those that have been read or written.
    pub fields: Fields<T>,
    /// The arguments of a constructor that has not run yet.
    pub deferred: Option<Vec<Value<T>>>,
    /// Why the fields that have not been written are unknown.
    pub spoiled: Option<Span>,
    /// The host's item that answers for all of its fields and methods.
    pub stands_for: Option<T>,
}

#[derive(Clone, Debug)]
pub(crate) struct List<T> {
    pub items: Vec<Value<T>>,
    /// Why it is unknown whether more items follow.
    pub open_end: Option<Span>,
    /// Code that cannot be run is trusted not to change it.
    pub is_const: bool,
    pub(super) element: Element<T>,
    /// For a map, the key of each item.
    pub(super) keys: Option<Vec<Value<T>>>,
}

/// The type of a list's items.
#[derive(Clone, Debug)]
pub(super) enum Element<T> {
    /// The list stands in braces, and has yet to be converted to anything.
    Unsettled,
    Any,
    Of(Arc<Type<T>>),
}

#[derive(Debug)]
pub(super) struct Closure<T> {
    pub routine: Arc<Routine<T>>,
    /// What its first slots refer to.
    pub captured: Vec<Place>,
    pub this: Option<CellId>,
}

/// A global or a static variable, by where it is declared.
pub(crate) type Static = (Span, Name);

#[derive(Debug)]
pub(crate) struct Frozen<T>(Heap<T>);

#[derive(Debug)]
pub(crate) struct Heap<T> {
    base: Option<Arc<Frozen<T>>>,
    base_size: usize,
    /// Copies of the frozen cells that have been written.
    changed: FxHashMap<CellId, Cell<T>>,
    cells: Vec<Cell<T>>,
    stack: Vec<Value<T>>,
    /// Each with whether it is a constant global, and so the same in any run.
    statics: FxHashMap<Static, (Place, bool)>,
    /// The base is another run altogether, of which only the constants count.
    shares_only_constants: bool,
}

impl<T: Copy> Frozen<T> {
    pub(crate) fn get(&self, place: Place) -> Option<Value<T>> {
        self.0.get(place)
    }

    pub(super) fn cell(&self, id: CellId) -> &Cell<T> {
        self.0.cell(id)
    }

    pub(super) fn address_of_static(&self, key: Static) -> Option<Value<T>> {
        Some(Value::Pointer(self.0.find_static(key)?.0))
    }
}

impl<T> List<T> {
    pub(crate) fn of(items: Vec<Value<T>>) -> Self {
        Self { items, open_end: None, is_const: false, element: Element::Unsettled, keys: None }
    }

    pub(super) fn is_typed(&self) -> bool {
        !matches!(self.element, Element::Unsettled)
    }
}

impl<T: Copy> Heap<T> {
    pub(crate) fn new(base: Option<Arc<Frozen<T>>>) -> Self {
        let base_size = base.as_ref().map_or(0, |base| base.0.sizes().1 as usize);
        let (changed, statics) = Default::default();
        Self {
            base,
            base_size,
            changed,
            cells: Vec::with_capacity(if base_size > 0 { 64 } else { 0 }),
            stack: Vec::with_capacity(if base_size > 0 { 128 } else { 32 }),
            statics,
            shares_only_constants: false,
        }
    }

    /// A fresh heap that need not evaluate again the constants of an earlier one.
    pub(crate) fn sharing_constants(earlier: Option<Arc<Frozen<T>>>) -> Self {
        Self { shares_only_constants: true, ..Self::new(earlier) }
    }

    pub(crate) fn freeze(mut self) -> Arc<Frozen<T>> {
        self.stack = Vec::new();
        self.cells.shrink_to_fit();
        Frozen(self).into()
    }

    pub(super) fn is_frozen(&self, id: CellId) -> bool {
        (id.0 as usize) < self.base_size
    }

    /// Of the stack, and of the cells.
    #[inline]
    pub(super) fn sizes(&self) -> (u32, u32) {
        (self.stack.len() as u32, (self.base_size + self.cells.len()) as u32)
    }

    #[inline]
    pub(super) fn push(&mut self, value: Value<T>) {
        self.stack.push(value);
    }

    #[inline]
    pub(super) fn local(&self, index: u32) -> Option<&Value<T>> {
        self.stack.get(index as usize)
    }

    #[inline]
    pub(super) fn pop_to(&mut self, size: u32) {
        self.stack.truncate(size as usize);
    }

    pub(super) fn fill_to(&mut self, size: u32, value: Value<T>) {
        self.stack.resize(size as usize, value);
    }

    pub(super) fn add(&mut self, cell: Cell<T>) -> CellId {
        self.cells.push(cell);
        CellId((self.base_size + self.cells.len() - 1) as u32)
    }

    pub(crate) fn add_list(&mut self, list: List<T>) -> CellId {
        self.add(Cell::List(list))
    }

    /// An object on which no constructor runs.
    pub(crate) fn add_object(
        &mut self,
        class: Name,
        fields: impl IntoIterator<Item = (Name, Value<T>)>,
    ) -> CellId {
        let fields = fields.into_iter().collect();
        self.add(Cell::Object(Object { class, fields, deferred: None, spoiled: None, stands_for: None }))
    }

    /// An object on which methods can run, while the host answers whatever they ask of it.
    pub(crate) fn add_stand_in(&mut self, class: Name, item: T) -> CellId {
        let object = self.add_object(class, []);
        self.object_mut(object).stands_for = Some(item);
        object
    }

    pub(crate) fn stands_for(&self, object: CellId) -> Option<T> {
        self.object(object).stands_for
    }

    /// A variable that lasts as long as the heap.
    pub(crate) fn boxed(&mut self, value: Value<T>) -> CellId {
        self.add_list(List::of(vec![value]))
    }

    #[inline(always)]
    pub(super) fn cell(&self, id: CellId) -> &Cell<T> {
        self.cells.get((id.0 as usize).wrapping_sub(self.base_size)).unwrap_or_else(|| self.inherited(id))
    }

    fn inherited(&self, id: CellId) -> &Cell<T> {
        let mut heap = self;
        loop {
            if let Some(changed) = heap.changed.get(&id) {
                return changed;
            }
            heap = &heap.base.as_ref().expect("a cell that is not its own is the base's").0;
            if let Some(cell) = heap.cells.get((id.0 as usize).wrapping_sub(heap.base_size)) {
                return cell;
            }
        }
    }

    #[inline]
    pub(super) fn cell_mut(&mut self, id: CellId) -> &mut Cell<T> {
        match (id.0 as usize).checked_sub(self.base_size) {
            Some(own) => &mut self.cells[own],
            None => self.own_copy(id),
        }
    }

    #[inline(never)]
    fn own_copy(&mut self, id: CellId) -> &mut Cell<T> {
        let base = self.base.as_ref().expect("a cell that is not its own is the base's");
        self.changed.entry(id).or_insert_with(|| base.0.cell(id).clone())
    }

    #[inline]
    pub(crate) fn list(&self, id: CellId) -> &List<T> {
        let Cell::List(list) = self.cell(id) else { unreachable!("only a list's value holds this id") };
        list
    }

    pub(crate) fn list_mut(&mut self, id: CellId) -> &mut List<T> {
        let Cell::List(list) = self.cell_mut(id) else { unreachable!("only a list's value holds this id") };
        list
    }

    #[inline(always)]
    pub(super) fn object(&self, id: CellId) -> &Object<T> {
        let Cell::Object(object) = self.cell(id) else {
            unreachable!("only an object's value holds this id")
        };
        object
    }

    pub(super) fn object_mut(&mut self, id: CellId) -> &mut Object<T> {
        let Cell::Object(object) = self.cell_mut(id) else {
            unreachable!("only an object's value holds this id")
        };
        object
    }

    pub(super) fn among(&self, id: CellId) -> (Candidates, Span) {
        let &Cell::Among(candidates, cause) = self.cell(id) else {
            unreachable!("only such a place holds this id")
        };
        (candidates, cause)
    }

    #[inline]
    pub(crate) fn class_of(&self, object: CellId) -> Name {
        self.object(object).class
    }

    /// `None` outside a list, and for a field that has not been touched.
    #[inline(always)]
    pub(crate) fn get(&self, place: Place) -> Option<Value<T>> {
        self.at(place).copied()
    }

    #[inline(always)]
    pub(super) fn at(&self, place: Place) -> Option<&Value<T>> {
        match place {
            Place::Local(index) => self.stack.get(index as usize),
            Place::Field(id, name) => self.object(id).fields.get(name),
            Place::Element(id, index) => self.list(id).items.get(usize::try_from(index).ok()?),
            Place::Among(_) => None,
        }
    }

    pub(crate) fn set(&mut self, place: Place, value: Value<T>) {
        let slot = match place {
            Place::Local(index) => self.stack.get_mut(index as usize),
            Place::Element(id, index) => self.list_mut(id).items.get_mut(index as usize),
            Place::Field(id, name) => return self.object_mut(id).fields.set(name, value),
            Place::Among(_) => None,
        };
        slot.into_iter().for_each(|slot| *slot = value);
    }

    /// Makes all its fields unknown.
    pub(super) fn spoil_object(&mut self, id: CellId, cause: Span) {
        let object = self.object_mut(id);
        (object.fields, object.deferred, object.spoiled) = (Fields::default(), None, Some(cause));
    }

    /// Makes its items and their number unknown, unless it is constant.
    pub(super) fn spoil_list(&mut self, id: CellId, cause: Span) {
        if !self.list(id).is_const {
            let list = self.list_mut(id);
            list.items.clear();
            list.keys.iter_mut().for_each(Vec::clear);
            list.open_end = Some(cause);
        }
    }

    pub(super) fn find_static(&self, key: Static) -> Option<(Place, bool)> {
        let inherited =
            || self.base.as_ref()?.0.find_static(key).filter(|it| it.1 || !self.shares_only_constants);
        self.statics.get(&key).copied().or_else(inherited)
    }

    pub(super) fn add_static(&mut self, key: Static, value: Value<T>, is_constant: bool) -> Place {
        let place = Place::Element(self.boxed(value), 0);
        self.statics.insert(key, (place, is_constant));
        place
    }
}
