//! Whether the C++ that calls can come to has changed, and where.

use itertools::Itertools;

use super::Both;
use super::logic::{Code, Residue, code_of, meaning, save_list_in};
use super::versions::Versions;
use crate::backend::Backend;
use crate::cpp::{Outline, Piece, PieceKind, Word};
use crate::span::Name;

/// What LLVM calls to cut values, to lower a call, and to learn what it preserves.
const HOOKS: [&str; 21] = [
    "LowerFormalArguments",
    "LowerCall",
    "CanLowerReturn",
    "LowerReturn",
    "HandleByVal",
    "functionArgumentNeedsConsecutiveRegisters",
    "getABIAlignmentForCallingConv",
    "getByValTypeAlignment",
    "getNumRegistersForCallingConv",
    "getPreferredVectorAction",
    "getRegisterTypeForCallingConv",
    "getTypeForExtReturn",
    "getVectorTypeBreakdownForCallingConv",
    "joinRegisterPartsIntoValue",
    "softPromoteHalfType",
    "splitValueIntoRegisterParts",
    "supportSwiftError",
    "useFPRegsForHalfType",
    "getCalleeSavedRegs",
    "getCalleeSavedRegsViaCopy",
    "getCallPreservedMask",
];
/// These count where there is no SelectionDAG.
const GLOBAL_ISEL: [&str; 4] = ["lowerFormalArguments", "lowerCall", "canLowerReturn", "lowerReturn"];

pub(super) fn hooks(backend: &Backend) -> impl Iterator<Item = Name> {
    let has_selection_dag = !backend.cpp.functions(HOOKS[0]).is_empty();
    HOOKS.into_iter().chain(GLOBAL_ISEL.into_iter().filter(move |_| !has_selection_dag)).map(Name::from)
}

/// The same functions of both sides, with all that they lead to.
pub(super) struct Outlines<'a> {
    versions: &'a Versions<'a>,
    pub both: Both<Outline>,
    is_alike: bool,
}

impl<'a> Outlines<'a> {
    pub(super) fn new(versions: &'a Versions<'a>, functions: &[Name]) -> Self {
        let of = |side: usize| Outline::of_functions(&versions.backends[side].cpp, functions.iter().copied());
        let both: Both<Outline> = rayon::join(|| of(0), || of(1)).into();
        let [old, new] = [0, 1].map(|side| both[side].shape().map(move |word| versions.meaning(side, word)));
        Self { versions, is_alike: old.eq(new), both }
    }

    /// A sentence for each function, table or field that differs.
    pub(super) fn changes(&self) -> Vec<String> {
        let by_name = |side: usize| self.both[side].pieces.iter().into_group_map_by(|it| (it.name, it.kind));
        let old = if self.is_alike { return Vec::new() } else { by_name(0) };
        let change = |new: &Piece| {
            let changes: Option<Vec<String>> =
                old.get(&(new.name, new.kind))?.iter().map(|old| self.first_change([old, new])).collect();
            Some(format!("`{}` has changed{}.", new.name, changes?.first()?))
        };
        let changes = self.both[1].pieces.iter().filter_map(change).unique().collect_vec();
        if changes.is_empty() { vec!["The C++ of the lowering has changed.".to_owned()] } else { changes }
    }

    fn first_change(&self, pieces: Both<&Piece>) -> Option<String> {
        let [old, new] = [0, 1].map(|side| {
            pieces[side].words.iter().map(move |word| match word.value {
                Word::Piece(name, _) => Word::Piece(name, 0),
                other => self.versions.meaning(side, other),
            })
        });
        let index = old.zip_longest(new).position(|pair| pair.both().is_none_or(|(old, new)| old != new))?;
        let place = |side: usize| Some(self.versions.at(side, pieces[side].words.get(index)?.span));
        Some(place(1).or_else(|| place(0)).unwrap_or_default())
    }

    /// The conventions that stand in the same places.
    pub(super) fn conventions(&self) -> Vec<Both<Name>> {
        self.paired(|backend, name| backend.target.convention_named(&name).map(|_| name))
    }

    pub(super) fn save_lists(&self) -> Vec<Both<Name>> {
        self.paired(|backend, name| save_list_in(&backend.target, name))
    }

    fn paired(&self, find: impl Fn(&Backend, Name) -> Option<Name>) -> Vec<Both<Name>> {
        let [old, new] = [0, 1].map(|side| {
            names_in(&self.both[side]).filter_map(|it| find(self.versions.backends[side], it)).collect_vec()
        });
        match self.is_alike {
            true => old.into_iter().zip(new).map_into().unique().collect(),
            false => {
                old.into_iter().unique().filter(|name| new.contains(name)).map(|name| [name; 2]).collect()
            }
        }
    }
}

fn names_in(outline: &Outline) -> impl Iterator<Item = Name> {
    outline.words().filter_map(|word| match word.value {
        Word::Name(name) | Word::Address(name) => Some(name),
        _ => None,
    })
}

/// The fields and generated getters that the code may read.
pub(super) fn fields_in<'o>(outlines: impl Iterator<Item = &'o Outline>) -> Vec<Name> {
    let of_one = |outline: &'o Outline| {
        outline
            .pieces
            .iter()
            .filter(|it| it.kind == PieceKind::Field)
            .map(|it| it.name)
            .chain(names_in(outline))
    };
    outlines.flat_map(of_one).unique().sorted().collect()
}

impl Versions<'_> {
    fn meaning(&self, side: usize, word: Word) -> Word {
        meaning(word, &self.backends[side].target, |name| self.registers.identity(side, name))
    }

    /// The methods that the rules of both sides call. A search takes their answers as given.
    pub(super) fn getters(&self, residues: Both<&[Residue]>) -> Vec<Name> {
        let [old, new] = [0, 1].map(|side| {
            let rules = residues[side]
                .iter()
                .flat_map(|it| &it.rules)
                .flat_map(|&rule| code_of(self.backends[side], rule));
            let code = rules.chain(residues[side].iter().flat_map(|it| it.code.iter().copied())).unique();
            let pieces = code.flat_map(|code| &self.logic[side].code[&code].0.pieces);
            pieces.filter(|it| it.kind == PieceKind::Member).map(|it| it.name).unique().collect_vec()
        });
        old.into_iter().filter(|name| new.contains(name)).sorted().collect()
    }

    /// A search takes queries by name, so it cannot tell that one is now asked of something else.
    pub(super) fn redirected_query(&self, residues: Both<&Residue>) -> Option<String> {
        let [old, new] = [0, 1].map(|side| {
            let backend = self.backends[side];
            let predicates = residues[side].rules.iter().flat_map(|&rule| backend.target[rule].predicates());
            predicates
                .flat_map(|text| backend.program.interpreter.calls_in(&text).to_vec())
                .unique()
                .collect_vec()
        });
        let (method, receiver) =
            new.iter().find(|call| !old.contains(call) && old.iter().any(|it| it.0 == call.0))?;
        Some(format!("`{method}` is now asked of `{receiver}`."))
    }

    /// A sentence for each piece of code that the other side's rules lack.
    pub(super) fn unmatched_code(&self, residues: Both<&Residue>) -> Vec<String> {
        let hashes =
            [0, 1].map(|side| residues[side].code.iter().map(|it| self.logic[side].code[it].1).collect_vec());
        let unmatched = |side: usize| {
            let own = residues[side].code.iter().zip(&hashes[side]);
            own.filter(|(_, hash)| !hashes[1 - side].contains(hash)).map(|it| *it.0).collect_vec()
        };
        let (side, all) =
            Some((1, unmatched(1))).filter(|it| !it.1.is_empty()).unwrap_or_else(|| (0, unmatched(0)));
        let describe = |code: Code| match code {
            Code::Function(name) if self.logic[1 - side].code.contains_key(&code) => {
                Outlines::new(self, &[name]).changes()
            }
            Code::Function(name) | Code::Predicate(name) => {
                let backend = self.backends[side];
                let rule = residues[side].rules.iter().find(|&&rule| code_of(backend, rule).contains(&code));
                let place = rule.map_or(String::new(), |&rule| self.at(side, backend.target[rule].span));
                vec![format!(
                    "`{}`{place} has no equal on the other side.",
                    name.split_whitespace().join(" ")
                )]
            }
        };
        all.into_iter().flat_map(describe).collect()
    }
}
