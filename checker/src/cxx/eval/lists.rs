//! Arrays and containers. A set is a list that is searched, and a map is one with keys.

use super::candidates::Candidates;
use super::heap::Element;
use super::{Arg, CellId, Evaluator, Halt, Host, List, Operand, Place, Run, Ty, Val, Value};
use crate::cxx::compiled::{Family, Type};
use crate::cxx::tree::Binary;
use crate::span::{Name, name};

const MAX_ITEMS: usize = 1 << 16;

/// Whether a method of a container, a string or a smart pointer may change it.
pub(in crate::cxx) fn may_change(method: &str) -> bool {
    let starts = [
        "push_", "pop_", "emplace", "insert", "erase", "append", "assign", "clear", "resize", "reset",
        "consume", "set",
    ];
    starts.iter().any(|start| method.starts_with(start))
}

impl<H: Host> Evaluator<'_, H> {
    /// A list itself, or the rest of one from a pointer on.
    pub(crate) fn as_list(&mut self, value: Val<H>) -> Option<CellId> {
        match value {
            Value::List(list) | Value::Pointer(Place::Element(list, 0)) => Some(list),
            Value::Pointer(Place::Element(list, at)) => Some(self.sublist(list, at, i64::MAX)),
            Value::Host(item) => H::list(self, item),
            _ => None,
        }
    }

    /// Halts unless they are all there.
    pub(crate) fn items(&mut self, value: Val<H>) -> Run<Vec<Val<H>>> {
        let list = self.as_list(value).ok_or(self.needs(value))?;
        let list = self.heap.list(list);
        list.open_end.map_or_else(|| Ok(list.items.clone()), |cause| Err(Halt::NeedsValue(cause)))
    }

    pub(crate) fn new_list(&mut self, items: Vec<Val<H>>) -> Val<H> {
        Value::List(self.heap.add_list(List { element: Element::Any, ..List::of(items) }))
    }

    fn sublist(&mut self, list: CellId, start: i64, end: i64) -> CellId {
        let List { items, element, open_end, .. } = self.heap.list(list);
        let clamp = |index: i64| index.clamp(0, items.len() as i64) as usize;
        let items = items[clamp(start)..clamp(end.max(start))].to_vec();
        self.heap.add_list(List { element: element.clone(), open_end: *open_end, ..List::of(items) })
    }

    pub(super) fn list_of(&mut self, ty: &Ty<H>, mut items: Vec<Val<H>>) -> Run<CellId> {
        let is_map = ty.family == Family::Map;
        let declared = ty
            .path
            .arguments
            .get(usize::from(is_map && ty.name() != "StringMap"))
            .filter(|_| ty.name() != "tuple");
        let auto = Type::auto();
        for item in &mut items {
            self.step()?;
            *item = self.convert(*item, declared.map_or(&auto, |it| it))?;
        }
        let length = ty.path.arguments.get(1).filter(|_| ty.name() == "array");
        let size = ty.size.as_ref().or(length.and_then(|it| it.size.as_ref()));
        let list = List {
            element: declared.cloned().map_or(Element::Any, Element::Of),
            keys: is_map.then(Vec::new),
            is_const: ty.is_const,
            ..List::of(items)
        };
        let list = self.heap.add_list(list);
        if let Some(size) = size {
            let size = self.value(size)?;
            self.resize(list, size, None)?;
        }
        Ok(list)
    }

    pub(super) fn construct_list(&mut self, ty: &Ty<H>, arguments: &[Arg<H>]) -> Run<Val<H>> {
        let values: Vec<Val<H>> = arguments.iter().map(|argument| argument.value).collect();
        let is_view = ty.family == Family::View;
        let items = match values[..] {
            [Value::Integer(_), ..] if !is_view && ty.name() != "tuple" => {
                let list = self.list_of(ty, Vec::new())?;
                return self.resize(list, values[0], values.get(1).copied()).map(|()| Value::List(list));
            }
            [only] => return self.convert(only, ty),
            [first, second] if ty.name() != "tuple" => match self.range(first, second) {
                Some(range) => return self.convert(Value::List(range), ty),
                None => return Ok(Value::Unknown(first.cause().or(second.cause()).unwrap_or(self.site))),
            },
            _ => values,
        };
        self.list_of(ty, items).map(Value::List)
    }

    /// From an iterator, and another or a count.
    fn range(&mut self, first: Val<H>, second: Val<H>) -> Option<CellId> {
        let position = |value| match value {
            Value::List(list) => Some((list, 0)),
            Value::Pointer(Place::Element(list, at)) => Some((list, at)),
            _ => None,
        };
        let (list, start) = position(first)?;
        let end =
            position(second).map(|end| end.1).or(second.number().map(|count| start.saturating_add(count)))?;
        Some(self.sublist(list, start, end))
    }

    fn new_item(&mut self, list: CellId, arguments: &[Arg<H>]) -> Run<Val<H>> {
        let (element, auto) = (self.heap.list(list).element.clone(), Type::auto());
        let ty = if let Element::Of(ty) = &element { ty } else { &auto };
        match arguments {
            [only] => self.convert(only.value, ty),
            _ => self.construct(ty, arguments, false),
        }
    }

    /// A change that may not happen leaves the list's end open, or spoils all of it.
    fn edit(&mut self, list: CellId, only_appends: bool, change: impl FnOnce(&mut Vec<Val<H>>)) -> Run<()> {
        match self.uncertainty_of(list).or(self.heap.list(list).open_end) {
            Some(cause) if only_appends => self.heap.list_mut(list).open_end = Some(cause),
            Some(cause) => self.spoil(Value::List(list), cause)?,
            None => change(&mut self.heap.list_mut(list).items),
        }
        match self.heap.list(list).items.len() {
            0..=MAX_ITEMS => Ok(()),
            _ => Err(Halt::Unsupported { what: "a list that grows past the limit", span: self.site }),
        }
    }

    fn resize(&mut self, list: CellId, size: Val<H>, filler: Option<Val<H>>) -> Run<()> {
        let Some(size) = size.number().map(|size| size as usize).filter(|&size| size <= MAX_ITEMS) else {
            self.heap.list_mut(list).open_end = Some(size.cause().unwrap_or(self.site));
            return Ok(());
        };
        let filler: Vec<Arg<H>> = filler.into_iter().map(Operand::from).collect();
        let count = size.saturating_sub(self.heap.list(list).items.len());
        let added: Vec<_> = (0..count)
            .map(|_| self.step().and_then(|()| self.new_item(list, &filler)))
            .collect::<Run<_>>()?;
        self.edit(list, count > 0, |items| {
            items.extend(added);
            items.truncate(size);
        })
    }

    pub(super) fn overwrite_list(&mut self, list: CellId, value: Val<H>) -> Run<()> {
        let source = self.as_list(value).filter(|_| self.uncertainty_of(list).is_none());
        let Some(source) = source else {
            self.heap.list_mut(list).is_const = false;
            return self
                .spoil(Value::List(list), self.uncertainty_of(list).or(value.cause()).unwrap_or(self.site));
        };
        let List { items, open_end, keys, .. } = self.heap.list(source).clone();
        let items = items.into_iter().map(|item| self.new_item(list, &[item.into()])).collect::<Run<_>>()?;
        let target = self.heap.list_mut(list);
        (target.items, target.open_end, target.keys) = (items, open_end, keys);
        Ok(())
    }

    pub(super) fn index(&mut self, container: Val<H>, index: Val<H>) -> Run<Arg<H>> {
        let value = match (container, self.decide(index)) {
            (Value::Object(object), _) => {
                let item = self.dispatch(object, name!("operator[]"), &[index.into()])?;
                return Ok(item.unwrap_or(self.unknown().into()));
            }
            (Value::List(map), _) if self.heap.list(map).keys.is_some() => return self.entry(map, index),
            (Value::List(list), Some(at)) => return self.load(Place::Element(list, at)),
            (Value::Pointer(Place::Element(list, start)), Some(at)) => {
                return self.load(Place::Element(list, start.wrapping_add(at)));
            }
            (Value::Text(text), Some(at)) => {
                text.as_bytes().get(at as usize).map(|&byte| Value::Integer(super::Integer::character(byte)))
            }
            (Value::Host(item), Some(at)) => match H::list(self, item) {
                Some(list) => return self.load(Place::Element(list, at)),
                None => None,
            },
            (Value::List(list) | Value::Pointer(Place::Element(list, _)), None) => {
                return Ok(self.one_among(Candidates::ItemsOf(list), index.cause().unwrap_or(self.site)));
            }
            _ => container.cause().or(index.cause()).map(Value::Unknown),
        };
        Ok(value.unwrap_or(self.unknown()).into())
    }

    /// An unknown key is taken for a new one, which is right for the caches that maps mostly are.
    fn entry(&mut self, map: CellId, key: Val<H>) -> Run<Arg<H>> {
        if let Ok(Some(at)) = self.search(map, key)? {
            return self.load(Place::Element(map, at));
        }
        let item = match self.heap.list(map).open_end {
            Some(cause) => Value::Unknown(cause),
            None => self.new_item(map, &[])?,
        };
        let list = self.heap.list_mut(map);
        list.keys.iter_mut().for_each(|keys| keys.push(key));
        list.items.push(item);
        let at = list.items.len() as i64 - 1;
        self.load(Place::Element(map, at))
    }

    /// The inner error is the unknown value that leaves it open.
    fn search(&mut self, list: CellId, wanted: Val<H>) -> Run<Result<Option<i64>, Val<H>>> {
        let List { items, keys, open_end, .. } = self.heap.list(list);
        let mut uncertainty = *open_end;
        for (item, at) in keys.as_ref().unwrap_or(items).clone().into_iter().zip(0..) {
            self.step()?;
            let is_equal = self.binary(Binary::Equal, item, wanted)?;
            match self.truth(is_equal)? {
                Ok(true) => return Ok(Ok(Some(at))),
                Ok(false) => {}
                Err(cause) => uncertainty = Some(cause),
            }
        }
        Ok(uncertainty.map_or(Ok(None), |cause| Err(Value::Unknown(cause))))
    }

    pub(super) fn list_method(
        &mut self,
        list: CellId,
        name: Name,
        arguments: &[Arg<H>],
    ) -> Run<Option<Arg<H>>> {
        let (size, open_end) = (self.heap.list(list).items.len() as i64, self.heap.list(list).open_end);
        let at = |index| Value::Pointer(Place::Element(list, index));
        let number =
            |index: usize, default| arguments.get(index).map_or(Some(default), |it| it.value.number());
        let value = match (&*name, arguments, open_end) {
            ("begin" | "cbegin" | "data", ..) => at(0),
            ("front", ..) => return self.load(Place::Element(list, 0)).map(Some),
            ("at", [index], _) => return self.index(Value::List(list), index.value).map(Some),
            ("lookup", [index], _) => self.index(Value::List(list), index.value)?.value,
            ("empty", ..) if size > 0 => false.into(),
            ("reserve", ..) => Value::Void,
            ("count" | "contains", [wanted], _) => self
                .search(list, wanted.value)?
                .map_or_else(|unknown| unknown, |found| found.is_some().into()),
            ("size" | "empty" | "end" | "cend" | "back", _, Some(cause)) => Value::Unknown(cause),
            ("size", ..) => Value::size(size as u64),
            ("empty", ..) => true.into(),
            ("end" | "cend", ..) => at(size),
            ("back", ..) => return self.load(Place::Element(list, size - 1)).map(Some),
            ("slice" | "drop_front" | "drop_back" | "take_front" | "take_back", ..) => {
                let Some((count, length)) = number(0, 1).zip(number(1, size)) else {
                    return Ok(Some(self.unknown().into()));
                };
                let (start, end) = match &*name {
                    "slice" | "drop_front" => (count, count.saturating_add(length)),
                    "drop_back" => (0, size.saturating_sub(count)),
                    "take_front" => (0, count),
                    _ => (size.saturating_sub(count), size),
                };
                Value::List(self.sublist(list, start, end))
            }
            _ => return Ok(self.change_list(list, &name, arguments)?.map(Operand::from)),
        };
        Ok(Some(value.into()))
    }

    fn is_end(&self, list: CellId, iterator: Val<H>) -> bool {
        iterator == Value::Pointer(Place::Element(list, self.heap.list(list).items.len() as i64))
    }

    fn change_list(&mut self, list: CellId, name: &str, arguments: &[Arg<H>]) -> Run<Option<Val<H>>> {
        match (name, arguments) {
            ("push_back" | "emplace_back", _) | ("insert", [_]) if self.heap.list(list).keys.is_none() => {
                let item = self.new_item(list, arguments)?;
                self.edit(list, true, |items| items.push(item))?;
                return Ok(Some(if name == "insert" { self.unknown() } else { item }));
            }
            ("pop_back" | "pop_back_val", _) => {
                let mut last = None;
                self.edit(list, false, |items| last = items.pop())?;
                return Ok(Some(last.unwrap_or(self.unknown())));
            }
            ("clear", _) if self.uncertainty_of(list).is_none() => {
                let list = self.heap.list_mut(list);
                (list.items, list.open_end) = (Vec::new(), None);
                list.keys.iter_mut().for_each(Vec::clear);
            }
            ("resize", [size, filler @ ..]) => {
                self.resize(list, size.value, filler.first().map(|it| it.value))?
            }
            ("insert", [at, count, item])
                if count.value.integer().is_some() && self.is_end(list, at.value) =>
            {
                let size = Value::size(self.heap.list(list).items.len() as u64);
                let size = self.binary(Binary::Add, size, count.value)?;
                self.resize(list, size, Some(item.value))?
            }
            ("insert", [at, rest @ ..]) if self.is_end(list, at.value) => {
                return self.change_list(list, if rest.len() == 1 { "push_back" } else { "append" }, rest);
            }
            ("erase", [Operand { value: Value::Pointer(Place::Element(own, at)), .. }]) if *own == list => {
                self.edit(list, false, |items| {
                    if (0..items.len() as i64).contains(at) {
                        items.remove(*at as usize);
                    }
                })?
            }
            ("append", [first, rest @ ..]) => {
                let more = match rest {
                    [] => self.as_list(first.value),
                    [second, ..] => self.range(first.value, second.value),
                };
                let Some(more) = more.filter(|&more| self.heap.list(more).open_end.is_none()) else {
                    return Ok(None);
                };
                let more = self.heap.list(more).items.clone();
                self.edit(list, true, |items| items.extend(more))?;
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::Void))
    }
}
