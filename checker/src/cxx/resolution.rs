//! What a name means at the one place where it is written, worked out when that place first runs.

use std::sync::{Arc, OnceLock};

use super::eval::Integer;
use super::library::{FunctionId, Library, Meaning, Surroundings};
use super::tree::{Path, Type};
use crate::span::Name;

/// The types that the evaluator itself provides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    Integer {
        bits: u8,
        is_signed: bool,
    },
    Text,
    Optional,
    Pointer,
    /// It shares the items of what it is made from.
    View,
    Sequence,
    Map,
    Any,
    Class,
    /// The host's, or unknown.
    Foreign,
}

/// Whether a name is a field of a class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Membership {
    Declared,
    /// The host or an assignment may add it.
    Undeclared,
    /// It is qualified with something that the class does not derive from.
    Excluded,
}

/// What a class has for a call of a method.
#[derive(Clone, Copy, Debug)]
pub(super) enum Methods {
    None,
    /// It takes just these arguments, and has no rival.
    Only(FunctionId),
    /// The values of the arguments have to decide.
    Several,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Resolution {
    as_type: OnceLock<TypeName>,
    /// Boxed, since most names are of types or of local variables, or are never run.
    rest: OnceLock<Box<Rest>>,
}

#[derive(Clone, Copy, Debug)]
struct TypeName {
    family: Family,
    is_alias: bool,
    unaliased: Family,
}

#[derive(Clone, Debug, Default)]
struct Rest {
    meaning: OnceLock<Meaning>,
    membership: ForClass<Membership>,
    owner: ForClass<Option<Name>>,
    methods: ForClass<Methods>,
    /// The type that a call of the name constructs, or a copy of the type that the name is the core of.
    ty: OnceLock<Arc<Type>>,
}

/// The answer for the first class that was asked about. Few places meet a second.
#[derive(Clone, Debug)]
struct ForClass<T>(OnceLock<(Name, T)>);

impl<T> Default for ForClass<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: Copy> ForClass<T> {
    #[inline]
    fn get(&self, class: Name, find: impl Fn() -> T) -> T {
        let &(first, found) = self.0.get_or_init(|| (class, find()));
        if first == class { found } else { find() }
    }
}

impl Path {
    #[inline]
    fn resolved(&self) -> &Rest {
        self.resolution.rest.get_or_init(Box::default)
    }

    /// The type that it names.
    pub(super) fn as_type(&self) -> &Type {
        self.resolved()
            .ty
            .get_or_init(|| Arc::new(Path { resolution: Resolution::default(), ..self.clone() }.into()))
    }
}

impl Type {
    pub(super) fn shared(&self) -> Arc<Type> {
        let copy =
            || Type { path: Path { resolution: Resolution::default(), ..self.path.clone() }, ..self.clone() };
        self.path.resolved().ty.get_or_init(|| copy().into()).clone()
    }
}

impl Library {
    /// What it means outside any function or object.
    #[inline]
    pub(crate) fn meaning<'p>(&self, path: &'p Path, around: Surroundings<'_>) -> &'p Meaning {
        path.resolved().meaning.get_or_init(|| self.look_up(path, around))
    }

    #[inline]
    pub(super) fn family(&self, path: &Path) -> Family {
        self.as_type_name(path).family
    }

    /// That of the type which it stands for.
    #[inline]
    pub(super) fn unaliased_family(&self, path: &Path) -> Family {
        self.as_type_name(path).unaliased
    }

    #[inline]
    pub(super) fn names_alias(&self, path: &Path) -> bool {
        self.as_type_name(path).is_alias
    }

    /// Whether a call of it makes a value of a type that is not the host's.
    #[inline]
    pub(super) fn names_type(&self, path: &Path) -> bool {
        self.family(path) != Family::Foreign || self.names_alias(path)
    }

    #[inline]
    fn as_type_name(&self, path: &Path) -> TypeName {
        *path.resolution.as_type.get_or_init(|| {
            let written = Path::plain(path.name).into();
            let meant = self.follow_aliases(&written);
            let unaliased =
                if meant.pointers > 0 { Family::Pointer } else { self.family_of(meant.path.name) };
            TypeName { family: self.family_of(path.name), is_alias: self.is_alias(path.name), unaliased }
        })
    }

    fn family_of(&self, name: Name) -> Family {
        match &*name {
            "auto" | "void" | "function" | "function_ref" => Family::Any,
            "string" | "string_view" | "StringRef" | "StringLiteral" | "SmallString" | "Twine" => {
                Family::Text
            }
            "optional" | "Optional" | "Expected" => Family::Optional,
            "unique_ptr" | "shared_ptr" | "OwningPtr" => Family::Pointer,
            "ArrayRef" | "MutableArrayRef" | "initializer_list" | "span" => Family::View,
            "array" | "vector" | "deque" | "tuple" | "set" | "SmallVector" | "SmallVectorImpl"
            | "SmallSet" | "DenseSet" | "SmallPtrSet" => Family::Sequence,
            "map" | "unordered_map" | "StringMap" | "DenseMap" | "SmallDenseMap" => Family::Map,
            other => match Integer::zero_of(other) {
                Some(zero) => Family::Integer { bits: zero.bits(), is_signed: zero.is_signed() },
                None if self.class(name).is_some() => Family::Class,
                None if self.is_enumeration(name) => Family::Any,
                None => Family::Foreign,
            },
        }
    }

    #[inline]
    pub(super) fn membership(&self, path: &Path, class: Name) -> Membership {
        path.resolved().membership.get(class, || match path.qualifiers.last() {
            Some(&base) if !self.derives(class, base) => Membership::Excluded,
            _ if self.field(class, path.name).is_some() => Membership::Declared,
            _ => Membership::Undeclared,
        })
    }

    /// The class in which a method of `actual` looks for what it calls with no object before the name.
    #[inline]
    pub(super) fn implied_class(&self, path: &Path, actual: Name, around: Surroundings<'_>) -> Option<Name> {
        path.resolved().owner.get(actual, || {
            let is_free = |id: &FunctionId| !self.is_method(&self[*id]);
            let names_free_function =
                matches!(self.meaning(path, around), Meaning::Functions(all) if all.iter().all(is_free));
            match (path.qualifiers.last(), around.scope.last()) {
                _ if path.is_standard || path.is_global || names_free_function || self.names_type(path) => {
                    None
                }
                (Some(&base), _) => self.derives(actual, base).then_some(base),
                (None, Some(&own)) => {
                    let mut known = self.methods(own, path.name).flatten().peekable();
                    let is_virtual = known.peek().is_none() || known.any(|&id| self[id].is_virtual);
                    Some(if is_virtual { actual } else { own })
                }
                (None, None) => Some(actual),
            }
        })
    }

    /// `count` is the number of arguments, which is the same for every call at one place.
    #[inline]
    pub(super) fn methods_for(&self, path: &Path, class: Name, count: usize) -> Methods {
        path.resolved().methods.get(class, || {
            let Some(nearest) = self.methods(class, path.name).next() else { return Methods::None };
            let mut defined = nearest.iter().filter(|&&id| self[id].body.is_some());
            match (defined.next(), defined.next()) {
                (Some(&only), None) if self[only].parameters.len() == count => Methods::Only(only),
                _ => Methods::Several,
            }
        })
    }
}
