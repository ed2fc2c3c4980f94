//! What surrounds an expression or a `def`: its variables, its `let`s and its `defm`s.

use std::sync::Arc;

use super::tree::{Assignment, Body, Bound, Type};
use super::{Origin, Value};
use crate::span::{Name, Span};

/// A list that shares its tail, so that keeping one costs nothing.
#[derive(Debug)]
pub(super) struct Chain<T>(Option<Arc<(T, Chain<T>)>>);

impl<T> Chain<T> {
    pub(super) fn with(&self, newest: T) -> Self {
        Self(Some(Arc::new((newest, self.clone()))))
    }

    /// The newest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |(_, rest)| rest.0.as_deref()).map(|(item, _)| item)
    }
}

impl<T> Clone for Chain<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Self(None)
    }
}

/// Unlinks in a loop, since a long chain would overflow the stack.
impl<T> Drop for Chain<T> {
    fn drop(&mut self) {
        while let Some((_, mut rest)) = self.0.take().and_then(Arc::into_inner) {
            self.0 = rest.0.take();
        }
    }
}

pub(super) type Scope = Chain<(Name, Binding)>;

#[derive(Debug)]
pub(super) enum Binding {
    Value(Value),
    /// It needs a field, or a record that is not defined yet, so it is evaluated where it is used.
    Deferred(Bound, Scope, Type),
}

/// `let`s, each group with the scope of its values.
pub(super) type Lets = Chain<(Vec<Arc<Assignment>>, Scope)>;

/// What one `def` or `defm` gives to a record.
#[derive(Debug)]
pub(super) struct Layer {
    pub body: Arc<Body>,
    pub scope: Scope,
    pub lets: Lets,
}

/// All that is needed to build a record.
#[derive(Debug)]
pub(super) struct Pending {
    pub name: Name,
    pub origin: Origin,
    pub definition: Span,
    /// The `def`, then each `defm` around it.
    pub layers: Chain<Layer>,
    /// The variables of the loops around those.
    pub iterators: Chain<(Name, Value)>,
}

impl Pending {
    pub(super) fn classes(&self) -> impl Iterator<Item = Name> {
        self.layers.iter().flat_map(|layer| &layer.body.ancestors).copied()
    }

    pub(super) fn is_incomplete(&self) -> bool {
        self.layers.iter().any(|layer| layer.body.is_incomplete)
    }
}
