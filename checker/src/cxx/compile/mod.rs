//! Turns the tree into its compiled form, one definition or block at a time, as each is first run.

mod expression;
mod idle;
mod routine;
mod statement;
mod types;

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use super::compiled::{Block, Enumerator, Node, Routine, Statement, Variable};
use super::eval::{Host, Integer};
use super::library::{FunctionId, Library};
use super::tree::{self, Expression, Function};
use crate::span::Name;

/// The most variables in scope at once.
const MAX_SLOTS: usize = 1024;

type Lazy<T> = Box<[OnceLock<T>]>;

/// The definitions of one library, in the order of their numbers there.
#[derive(Debug)]
pub(crate) struct Compiled<T> {
    routines: Lazy<Box<Routine<T>>>,
    globals: Lazy<Box<Variable<T>>>,
    fields: Lazy<Box<Variable<T>>>,
    enumerators: Lazy<Lazy<Node<T>>>,
}

/// An expression that stands in no file. It serves one library, and one list of variables or one class.
#[derive(Debug)]
pub(crate) struct Snippet<T> {
    pub tree: Expression,
    node: OnceLock<Node<T>>,
}

/// What the names at some place can mean.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// The namespaces and classes around it.
    around: Arc<[Name]>,
    slots: Arc<[Slot]>,
    /// How many of the first slots are a template's parameters.
    constants: usize,
    own: Option<FunctionId>,
    has_this: bool,
    skips_idle: bool,
}

#[derive(Clone, Debug)]
struct Slot {
    name: Name,
    /// The one that it holds for good.
    lambda: Option<Arc<Function>>,
    is_static: bool,
    /// That of its type, if it is declared as an integer.
    zero: Option<Integer>,
}

impl From<Name> for Slot {
    fn from(name: Name) -> Self {
        Self { name, lambda: None, is_static: false, zero: None }
    }
}

struct Compiler<'a, H> {
    library: &'a Library,
    /// Its slots are those of the last block that was put off.
    scope: Scope,
    slots: Vec<Slot>,
    /// In the initializer of a scoped enumerator, whose fellows need no qualifier.
    enumerator: Option<Enumerator>,
    depth: usize,
    /// While an alias is being followed, how many more may be.
    aliases_left: Option<usize>,
    is_overfull: bool,
    host: PhantomData<H>,
}

fn lazy<T>(count: usize) -> Lazy<T> {
    std::iter::repeat_with(OnceLock::new).take(count).collect()
}

impl<T: Copy> Compiled<T> {
    pub(crate) fn new(library: &Library) -> Self {
        Self {
            routines: lazy(library.functions().count()),
            globals: lazy(library.globals.len()),
            fields: lazy(library.field_count),
            enumerators: lazy(library.enumerations.len()),
        }
    }

    #[inline]
    pub(super) fn routine<H: Host<Item = T>>(&self, library: &Library, id: FunctionId) -> &Routine<T> {
        self.routines[id.index()].get_or_init(|| {
            let function = &library[id];
            let scope = Scope {
                constants: function.template.len(),
                own: (!function.span.file.is_builtin()).then_some(id),
                ..Scope::within(&function.scope, library.is_method(function))
            };
            Compiler::<H>::new(library, scope).routine(function).into()
        })
    }

    pub(super) fn global<H: Host<Item = T>>(&self, library: &Library, index: u32) -> &Variable<T> {
        self.globals[index as usize].get_or_init(|| {
            let global = library.global(index);
            Compiler::<H>::new(library, Scope::within(&global.scope, false)).variable(&global.variable).into()
        })
    }

    /// A field of a class or its bases.
    pub(super) fn field<H: Host<Item = T>>(
        &self,
        library: &Library,
        class: Name,
        name: Name,
    ) -> Option<&Variable<T>> {
        Some(self.fields[library.field_number(class, name)?].get_or_init(|| {
            let (owner, field) = library.field(class, name).expect("it has a number");
            Compiler::<H>::new(library, Scope::within(&owner.scope, true)).variable(field).into()
        }))
    }

    /// The initializer that an enumerator counts on from.
    pub(super) fn base_of<H: Host<Item = T>>(
        &self,
        library: &Library,
        enumerator: Enumerator,
    ) -> Option<&Node<T>> {
        let (enumeration, base) = (library.enumeration(enumerator.enumeration), enumerator.base? as usize);
        let initializer = enumeration.members[base].1.as_ref()?;
        let all =
            self.enumerators[enumerator.enumeration as usize].get_or_init(|| lazy(enumeration.members.len()));
        Some(all[base].get_or_init(|| {
            let mut compiler = Compiler::<H>::new(library, Scope::within(&enumeration.scope, false));
            compiler.enumerator = enumeration.is_scoped.then_some(enumerator);
            compiler.node(initializer)
        }))
    }
}

impl<T> From<Expression> for Snippet<T> {
    fn from(tree: Expression) -> Self {
        Self { tree, node: OnceLock::new() }
    }
}

impl<T: Copy> Snippet<T> {
    /// As if it stood in a method of `class`, or else in a function.
    pub(super) fn node<H: Host<Item = T>>(
        &self,
        library: &Library,
        class: Option<Name>,
        variables: impl Iterator<Item = Name>,
    ) -> &Node<T> {
        self.node.get_or_init(|| {
            let around =
                class.and_then(|it| library.class(it)).map(|it| it.scope.clone()).unwrap_or_default();
            let mut compiler = Compiler::<H>::new(library, Scope::within(&around, class.is_some()));
            variables.for_each(|name| compiler.add_slot(name.into()));
            compiler.node(&self.tree)
        })
    }
}

impl<T: Copy> Block<T> {
    #[inline]
    pub(super) fn statements<H: Host<Item = T>>(&self, library: &Library) -> &[Statement<T>] {
        self.statements.get_or_init(|| match self.source.as_deref() {
            Some((block, scope)) => Compiler::<H>::new(library, scope.clone()).statements(block.statements()),
            None => Box::default(),
        })
    }
}

impl Scope {
    fn within(around: &Arc<[Name]>, has_this: bool) -> Self {
        Self { around: around.clone(), has_this, ..Self::default() }
    }
}

impl<'a, H: Host> Compiler<'a, H> {
    fn new(library: &'a Library, scope: Scope) -> Self {
        Self {
            library,
            slots: scope.slots.to_vec(),
            is_overfull: scope.slots.len() == MAX_SLOTS,
            scope,
            enumerator: None,
            depth: 0,
            aliases_left: None,
            host: PhantomData,
        }
    }

    fn add_slot(&mut self, slot: Slot) {
        self.slots.extend((self.slots.len() < MAX_SLOTS).then_some(slot));
        self.is_overfull |= self.slots.len() == MAX_SLOTS;
    }

    fn slot_named(&self, name: Name) -> Option<usize> {
        self.slots.iter().rposition(|slot| slot.name == name)
    }

    /// The variables that `body` declares end with it.
    fn scoped<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        let count = self.slots.len();
        let result = body(self);
        self.slots.truncate(count);
        result
    }

    fn put_off(&mut self, block: Option<&tree::Block>) -> Block<H::Item> {
        let is_same = |(a, b): (&Slot, &Slot)| {
            (a.name, a.is_static, a.zero) == (b.name, b.is_static, b.zero)
                && a.lambda.as_ref().map(Arc::as_ptr) == b.lambda.as_ref().map(Arc::as_ptr)
        };
        if self.slots.len() != self.scope.slots.len()
            || !self.slots.iter().zip(&*self.scope.slots).all(is_same)
        {
            self.scope.slots = self.slots[..].into();
        }
        Block { statements: OnceLock::new(), source: block.map(|it| (it.clone(), self.scope.clone()).into()) }
    }
}
