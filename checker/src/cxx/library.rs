//! The definitions of many files, found by name.
//!
//! Files are read one by one and not as translation units, so a name is looked up in all of them,
//! and the nearest scope and the same file come first.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::tree::{Class, Enumeration, Function, Global, Path, Type, Unit, Variable};
use crate::span::{FileId, Name, Span};

/// The part of the standard library that is written in C++.
pub(crate) const STANDARD_LIBRARY: &str = include_str!("standard.h");
const MAX_ANCESTORS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FunctionId(u32);

impl FunctionId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) type Overloads = SmallVec<[FunctionId; 4]>;

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Nothing,
    Global(u32),
    Enumerator {
        enumeration: u32,
        member: u32,
    },
    /// With their prototypes, which hold the default arguments.
    Functions(Box<[FunctionId]>),
}

/// Where a name is written.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub scope: &'a [Name],
    /// Code that is in no file may name the private things of any.
    pub file: Option<FileId>,
}

#[derive(Debug, Default)]
pub(crate) struct Library {
    functions: Vec<Arc<Function>>,
    pub(super) globals: Vec<Arc<Global>>,
    pub(super) enumerations: Vec<Arc<Enumeration>>,
    classes: FxHashMap<Name, Arc<Class>>,
    /// Each class, and then all that it derives from, nearest first.
    lineages: FxHashMap<Name, Vec<Name>>,
    descendants: FxHashMap<Name, Vec<Name>>,
    /// By class and name, the inherited ones too.
    fields: FxHashMap<(Name, Name), Field>,
    pub(super) field_count: usize,
    field_owners: OnceLock<FxHashMap<Name, Vec<Name>>>,
    members: FxHashMap<(Name, Name), Overloads>,
    aliases: FxHashMap<Name, Type>,
    enumeration_names: FxHashSet<Name>,
    names: FxHashMap<Name, SmallVec<[Definition; 2]>>,
}

#[derive(Clone, Copy, Debug)]
struct Field {
    /// The class that declares it, and its index there.
    owner: Name,
    index: u32,
    /// Among the fields of all classes.
    number: u32,
}

#[derive(Clone, Copy, Debug)]
enum Definition {
    Function(FunctionId),
    Global(u32),
    Enumerator(u32, u32),
}

impl Library {
    /// Of two classes of one name the earlier counts. A class whose methods are defined but which is
    /// itself never declared derives from what its constructors initialize, and from what
    /// `implied_bases` pairs with one of its methods.
    pub(crate) fn new(units: &[Arc<Unit>], implied_bases: &[(&str, &str)]) -> Self {
        let (mut library, mut namespaces) = (Self::default(), FxHashSet::default());
        library.functions.reserve_exact(units.iter().map(|unit| unit.functions.len()).sum());
        for unit in units {
            library.functions.extend_from_slice(&unit.functions);
            library.globals.extend_from_slice(&unit.globals);
            library.enumerations.extend_from_slice(&unit.enumerations);
            namespaces.extend(&unit.namespaces);
            unit.classes
                .iter()
                .for_each(|class| _ = library.classes.entry(class.name).or_insert_with(|| class.clone()));
            unit.aliases
                .iter()
                .for_each(|(name, ty)| _ = library.aliases.entry(*name).or_insert_with(|| ty.clone()));
        }
        library.add_undeclared_classes(&namespaces, implied_bases);
        library.index();
        library
    }

    fn add_undeclared_classes(&mut self, namespaces: &FxHashSet<Name>, implied_bases: &[(&str, &str)]) {
        let is_undeclared = |owner: &Name| !namespaces.contains(owner) && !self.classes.contains_key(owner);
        let methods = self
            .functions
            .iter()
            .filter_map(|it| Some((it.owner().filter(is_undeclared)?, it)))
            .into_group_map();
        let classes = methods.iter().map(|(&name, own)| {
            let initialized = own.iter().flat_map(|method| &method.initializers).map(|it| it.0);
            let known = initialized.filter(|base| {
                *base != name && (self.classes.contains_key(base) || methods.contains_key(base))
            });
            let implied =
                implied_bases.iter().filter(|(method, _)| own.iter().any(|it| &*it.name == *method));
            let bases = known.chain(implied.map(|&(_, base)| base.into())).unique().collect();
            (
                name,
                Class {
                    name,
                    scope: own[0].scope.clone(),
                    bases,
                    fields: Vec::new(),
                    span: own[0].name_span,
                }
                .into(),
            )
        });
        let classes = classes.collect_vec();
        self.classes.extend(classes);
    }

    fn index(&mut self) {
        for (function, id) in self.functions.iter().zip((0..).map(FunctionId)) {
            self.names.entry(function.name).or_default().push(Definition::Function(id));
            if let Some(owner) = function.owner().filter(|owner| self.classes.contains_key(owner)) {
                self.members.entry((owner, function.name)).or_default().push(id);
            }
        }
        for (global, index) in self.globals.iter().zip(0..) {
            self.names.entry(global.variable.name).or_default().push(Definition::Global(index));
        }
        for (enumeration, index) in self.enumerations.iter().zip(0..) {
            self.enumeration_names.insert(enumeration.name);
            for ((name, _), member) in enumeration.members.iter().zip(0..) {
                self.names.entry(*name).or_default().push(Definition::Enumerator(index, member));
            }
        }
        let mut first_numbers = FxHashMap::default();
        for class in self.classes.values() {
            first_numbers.insert(class.name, self.field_count as u32);
            self.field_count += class.fields.len();
        }
        for class in self.classes.values() {
            let (mut lineage, mut next) = (vec![class.name], 0);
            while let Some(name) = lineage.get(next).filter(|_| next < MAX_ANCESTORS) {
                let bases = self.classes.get(name).into_iter().flat_map(|it| &it.bases);
                let bases = bases.map(|base| self.aliases.get(base).map_or(*base, |ty| ty.path.name));
                let new = bases.filter(|base| !lineage.contains(base)).collect_vec();
                lineage.extend(new);
                next += 1;
            }
            for owner in lineage.iter().rev().filter_map(|owner| self.classes.get(owner)) {
                let (fields, first) = (owner.fields.iter().zip(0..), first_numbers[&owner.name]);
                let field = |index| Field { owner: owner.name, index, number: first + index };
                self.fields.extend(fields.map(|(it, index)| ((class.name, it.name), field(index))));
            }
            lineage[1..]
                .iter()
                .unique()
                .for_each(|&base| self.descendants.entry(base).or_default().push(class.name));
            self.lineages.insert(class.name, lineage);
        }
    }

    pub(crate) fn class(&self, name: Name) -> Option<&Class> {
        self.classes.get(&name).map(Arc::as_ref)
    }

    /// In the order of their places.
    pub(crate) fn subclasses(&self, base: &str) -> Vec<&Class> {
        let derived = self.descendants.get(&Name::from(base)).into_iter().flatten();
        derived.map(|name| &*self.classes[name]).sorted_by_key(|class| class.span).collect()
    }

    pub(crate) fn lineage(&self, class: Name) -> &[Name] {
        self.lineages.get(&class).map_or(&[], Vec::as_slice)
    }

    /// True of a class and itself.
    pub(crate) fn derives(&self, class: Name, base: Name) -> bool {
        self.lineage(class).contains(&base)
    }

    /// A field of a class or its bases, and the class that declares it.
    pub(crate) fn field(&self, class: Name, name: Name) -> Option<(&Class, &Variable)> {
        let Field { owner, index, .. } = self.fields.get(&(class, name))?;
        self.class(*owner).map(|class| (class, &class.fields[*index as usize]))
    }

    pub(super) fn field_number(&self, class: Name, name: Name) -> Option<usize> {
        self.fields.get(&(class, name)).map(|field| field.number as usize)
    }

    /// Whether it names a class, or a base that no file defines.
    pub(super) fn is_in_a_lineage(&self, name: Name) -> bool {
        self.classes.contains_key(&name) || self.descendants.contains_key(&name)
    }

    /// The fields of this name in any class, in the order of the classes' names.
    pub(crate) fn fields_named(&self, name: Name) -> impl Iterator<Item = (&Class, &Variable)> {
        let owners = self.field_owners.get_or_init(|| {
            let classes = self.classes.values().sorted_by_key(|class| class.name);
            let mut owners: FxHashMap<Name, Vec<Name>> = FxHashMap::default();
            classes.for_each(|class| {
                class.fields.iter().for_each(|it| owners.entry(it.name).or_default().push(class.name))
            });
            owners
        });
        owners.get(&name).into_iter().flatten().filter_map(move |&class| self.field(class, name))
    }

    /// The methods of this name in a class and then in each of its bases.
    pub(crate) fn methods(&self, class: Name, name: Name) -> impl Iterator<Item = &[FunctionId]> {
        self.lineage(class)
            .iter()
            .filter_map(move |&owner| self.members.get(&(owner, name)).map(|it| &it[..]))
    }

    pub(crate) fn constructors(&self, class: Name) -> &[FunctionId] {
        self.members.get(&(class, class)).map_or(&[], |it| it)
    }

    pub(crate) fn is_method(&self, function: &Function) -> bool {
        function.owner().is_some_and(|owner| self.classes.contains_key(&owner))
    }

    pub(crate) fn is_enumeration(&self, name: Name) -> bool {
        self.enumeration_names.contains(&name)
    }

    /// The type that an alias stands for, at any remove.
    pub(crate) fn unaliased<'a>(&'a self, ty: &'a Type) -> &'a Type {
        let next = |ty: &&'a Type| {
            self.aliases
                .get(&ty.path.name)
                .filter(|_| ty.pointers == 0 && !self.classes.contains_key(&ty.path.name))
        };
        std::iter::successors(Some(ty), next).take(MAX_ANCESTORS).last().unwrap_or(ty)
    }

    pub(crate) fn is_alias(&self, name: Name) -> bool {
        self.aliases.contains_key(&name)
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = (FunctionId, &Function)> {
        (0..).map(FunctionId).zip(self.functions.iter().map(Arc::as_ref))
    }

    /// The functions and prototypes of this name.
    pub(crate) fn declarations(&self, name: Name) -> impl Iterator<Item = &Function> {
        let entries = self.names.get(&name).into_iter().flatten();
        entries.filter_map(|entry| if let Definition::Function(id) = *entry { Some(&self[id]) } else { None })
    }

    /// The functions and methods of this name that have a body.
    pub(crate) fn defined(&self, name: &str) -> impl Iterator<Item = FunctionId> {
        self.names.get(&Name::from(name)).into_iter().flatten().filter_map(|entry| match *entry {
            Definition::Function(id) if self[id].body.is_some() => Some(id),
            _ => None,
        })
    }

    pub(crate) fn enumeration(&self, index: u32) -> &Enumeration {
        &self.enumerations[index as usize]
    }

    pub(crate) fn global(&self, index: u32) -> &Global {
        &self.globals[index as usize]
    }

    /// The function that a place is in.
    pub(crate) fn enclosing(&self, span: Span) -> Option<&Function> {
        self.functions.iter().map(Arc::as_ref).find(|function| function.span.contains(span))
    }

    /// What it means outside any function or object.
    pub(crate) fn meaning(&self, path: &Path, around: Surroundings<'_>) -> Meaning {
        let entries = self.names.get(&path.name).into_iter().flatten();
        let ranked: SmallVec<[_; 4]> =
            entries.filter_map(|&entry| Some((self.nearness(entry, path, around)?, entry))).collect();
        let Some(&(best, entry)) = ranked.iter().rev().max_by_key(|it| it.0) else { return Meaning::Nothing };
        match entry {
            Definition::Global(index) => Meaning::Global(index),
            Definition::Enumerator(enumeration, member) => Meaning::Enumerator { enumeration, member },
            Definition::Function(_) => {
                let rivals = ranked.iter().filter(|it| it.0.0 == best.0).sorted_by_key(|it| !it.0.1);
                Meaning::Functions(
                    rivals
                        .filter_map(|it| if let Definition::Function(id) = it.1 { Some(id) } else { None })
                        .collect(),
                )
            }
        }
    }

    /// How well the scope fits, and whether the file is the same; `None` if it cannot be meant.
    fn nearness(&self, entry: Definition, path: &Path, around: Surroundings<'_>) -> Option<(usize, bool)> {
        let mut qualifiers = &path.qualifiers[..];
        let (scope, file, is_private): (&Arc<[Name]>, _, _) = match entry {
            Definition::Function(id) => (&self[id].scope, self[id].span.file, self[id].is_private),
            Definition::Global(index) => {
                let Global { scope, variable } = self.global(index);
                (scope, variable.span.file, variable.is_static)
            }
            Definition::Enumerator(index, _) => {
                let enumeration = &self.enumerations[index as usize];
                let named = |name: &Name| {
                    *name == enumeration.name
                        || self.aliases.get(name).is_some_and(|it| it.path.name == enumeration.name)
                };
                match qualifiers.split_last() {
                    Some((last, rest))
                        if named(last)
                            && (enumeration.is_scoped
                                || enumeration.scope.last() != Some(last)
                                || !rest.is_empty()) =>
                    {
                        let fits = rest.last().is_none_or(|&outer| {
                            enumeration.scope.last().is_some_and(|&it| it == outer || self.derives(outer, it))
                        });
                        return fits.then_some((MAX_ANCESTORS, around.file == Some(enumeration.span.file)));
                    }
                    _ if enumeration.is_scoped && around.scope.last() != Some(&enumeration.name) => {
                        return None;
                    }
                    _ => qualifiers = &path.qualifiers,
                }
                (&enumeration.scope, enumeration.span.file, true)
            }
        };
        if path.is_standard && !file.is_builtin() {
            return None;
        }
        let is_source = || file.path().extension().is_some_and(|it| it.as_encoded_bytes().starts_with(b"c"));
        if is_private && around.file.is_some_and(|own| own != file) && is_source() {
            return None;
        }
        let inherited = |class: &Name| {
            let distance = self.lineage(*class).iter().position(|it| Some(it) == scope.last())?;
            Some(3 * MAX_ANCESTORS - distance.min(MAX_ANCESTORS))
        };
        let is_member = scope.last().is_some_and(|owner| self.classes.contains_key(owner));
        let fit = match qualifiers.last() {
            Some(_) if scope.ends_with(qualifiers) => 3 * MAX_ANCESTORS,
            Some(class) => inherited(class)?,
            None if is_member && path.is_global => return None,
            None if is_member => around.scope.iter().rev().find_map(inherited)?,
            None if around.scope.starts_with(scope) => 1 + scope.len(),
            // A `using namespace` may bring it in.
            None => 0,
        };
        Some((fit, around.file == Some(file)))
    }
}

impl std::ops::Index<FunctionId> for Library {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}
