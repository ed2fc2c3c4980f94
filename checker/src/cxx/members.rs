//! What a call finds in a class, and which arguments it may leave out.

use std::sync::OnceLock;

use itertools::Itertools;

use super::library::{FunctionId, Library};
use super::tree::{Action, Form, Function, Initializer, Statement, Variable};
use crate::span::Name;

/// What a class has for a call.
#[derive(Clone, Copy, Debug)]
pub(super) enum Callable {
    None,
    /// It holds a pointer to a function, or a closure.
    Field,
    /// No other takes so many arguments.
    Only(FunctionId),
    /// The values of the arguments have to decide.
    Several,
}

/// The answer for the first class that was asked about. Few places meet a second.
#[derive(Debug)]
pub(super) struct ForClass<T>(OnceLock<(Name, T)>);

impl<T> Default for ForClass<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: Copy> ForClass<T> {
    #[inline]
    pub(super) fn get(&self, class: Name, find: impl Fn() -> T) -> T {
        match self.0.get() {
            Some(&(first, found)) if first == class => found,
            _ => self.note(class, &find),
        }
    }

    #[cold]
    fn note(&self, class: Name, find: &dyn Fn() -> T) -> T {
        let found = find();
        self.0.get_or_init(|| (class, found));
        found
    }
}

impl Library {
    pub(super) fn callable(&self, class: Name, name: Name, count: usize) -> Callable {
        match self.methods(class, name).next() {
            Some(nearest) => {
                self.taking(nearest, count).exactly_one().map_or(Callable::Several, Callable::Only)
            }
            None if self.field(class, name).is_some() => Callable::Field,
            None => Callable::None,
        }
    }

    /// The member object that a getter returns a reference to, if the class's constructors leave all their work to its bases,
    /// which cannot see that member. A target's instruction info holds its register info so.
    pub(super) fn member_apart(&self, class: Name, getter: FunctionId) -> Option<Name> {
        let getter =
            Some(&self[getter]).filter(|it| it.parameters.is_empty() && it.owner() == Some(class))?;
        getter.result.as_ref().filter(|ty| ty.is_reference)?;
        let [Statement { action: Action::Return(Some(returned)), .. }] = getter.statements() else {
            return None;
        };
        let Form::Name(path) = &returned.form else { return None };
        let Variable { ty, initializer, .. } =
            self.class(class)?.fields.iter().find(|it| it.name == path.name)?;
        let is_plain_object = !ty.is_reference && ty.pointers == 0 && self.class(ty.path.name).is_some();
        let defined = self.constructors(class).iter().map(|&id| &self[id]).filter(|it| it.body.is_some());
        let only_has_bases = |it: &Function| {
            it.statements().is_empty()
                && it.initializers.iter().all(|it| it.0 != class && self.derives(class, it.0))
        };
        let is_apart =
            is_plain_object && path.qualifiers.is_empty() && matches!(initializer, Initializer::None);
        (is_apart && defined.exactly_one().is_ok_and(only_has_bases)).then_some(path.name)
    }

    /// The class in which a method of `own` looks for a name, when it runs on an object of `actual`.
    pub(super) fn implied_class(&self, name: Name, own: Name, actual: Name) -> Name {
        let mut known = self.methods(own, name).flatten().peekable();
        if known.peek().is_none() || known.any(|&id| self[id].is_virtual) { actual } else { own }
    }

    /// The definitions that can be called with so many arguments.
    pub(super) fn taking(&self, candidates: &[FunctionId], count: usize) -> impl Iterator<Item = FunctionId> {
        candidates.iter().copied().filter(move |&id| {
            let function = &self[id];
            function.body.is_some()
                && count <= function.parameters.len()
                && (count..function.parameters.len())
                    .all(|index| self.with_default(function, index).is_some())
        })
    }

    /// The parameter, of the definition or its prototype, that has the default.
    pub(super) fn with_default<'a>(&'a self, function: &'a Function, index: usize) -> Option<&'a Variable> {
        let types = |it: &'a Function| it.parameters.iter().map(|parameter| parameter.ty.path.name);
        let is_prototype = |it: &&'a Function| {
            it.body.is_none()
                && it.owner() == function.owner()
                && (!it.is_private || it.span.file == function.span.file)
                && types(it).eq(types(function))
        };
        let has_default = |it: &&Variable| !matches!(it.initializer, Initializer::None);
        Some(&function.parameters[index]).filter(has_default).or_else(|| {
            let prototypes = self.declarations(function.name).filter(is_prototype);
            prototypes.map(|it| &it.parameters[index]).find(has_default)
        })
    }
}
