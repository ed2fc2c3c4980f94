//! The fields of one object. Most objects have a few, and a subtarget has hundreds.

use itertools::Either;
use rustc_hash::FxHashMap;

use super::Value;
use crate::span::Name;

/// Up to so many are quicker to search than to hash.
const FEW: usize = 10;

#[derive(Clone, Debug)]
pub(super) enum Fields<T> {
    Few(Vec<(Name, Value<T>)>),
    Many(FxHashMap<Name, Value<T>>),
}

impl<T> Default for Fields<T> {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

/// The names must differ.
impl<T> FromIterator<(Name, Value<T>)> for Fields<T> {
    fn from_iter<I: IntoIterator<Item = (Name, Value<T>)>>(fields: I) -> Self {
        Self::Few(Vec::from_iter(fields))
    }
}

impl<T> Fields<T> {
    #[inline(always)]
    pub(super) fn get(&self, name: Name) -> Option<&Value<T>> {
        match self {
            Self::Few(fields) => fields.iter().find(|field| field.0 == name).map(|field| &field.1),
            Self::Many(fields) => fields.get(&name),
        }
    }

    pub(super) fn set(&mut self, name: Name, value: Value<T>) {
        match self {
            Self::Few(fields) => match fields.iter().position(|field| field.0 == name) {
                Some(index) => fields[index].1 = value,
                None if fields.len() < FEW => fields.push((name, value)),
                None => {
                    let mut many = FxHashMap::with_capacity_and_hasher(2 * FEW, Default::default());
                    many.extend(fields.drain(..).chain([(name, value)]));
                    *self = Self::Many(many);
                }
            },
            Self::Many(fields) => _ = fields.insert(name, value),
        }
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (Name, &mut Value<T>)> {
        match self {
            Self::Few(fields) => Either::Left(fields.iter_mut().map(|(name, value)| (*name, value))),
            Self::Many(fields) => Either::Right(fields.iter_mut().map(|(name, value)| (*name, value))),
        }
    }
}
