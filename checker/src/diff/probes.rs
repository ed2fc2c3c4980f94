//! Signatures that are tried on both sides where C++ has changed. They can show a difference, and prove no equality.

use std::iter::repeat_n;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Difference;
use super::causes::Found;
use super::machines::OnMachine;
use super::passing::Calls;
use crate::call::{Assumption, Condition, Role};
use crate::exploration::CallSet;
use crate::span::Name;
use crate::types::{Argument, Flags, IrType, Signature, ValueType};
use rayon::prelude::*;

const SCALARS: &str = "i32, i64, f64, f32, i128, f128, i16, i8, f16, bf16, i1, i8 signext, i8 zeroext, i32 signext, i32 zeroext, ptr";
const COMPOUNDS: &str = "v4f32, v2i32, v3f32, v8i32, v4i8, [2 x f32], [4 x f64], [2 x i64], i32 inreg, \
ptr byval([3 x i8]) align 1, ptr byval([3 x i32]) align 4, ptr byval([9 x i64]) align 16";
/// A signature has each at most once.
const SPECIALS: &str = "ptr sret(i32), ptr nest, ptr swiftself, ptr swifterror";
/// The most kinds of call that are probed.
const MAX_PROBED: usize = 48;
/// More than most banks have registers.
const RUN: usize = 10;
/// The most queries that are tried as true, one at a time.
const MAX_QUERIES: usize = 12;

fn listed(text: &str) -> Vec<Argument> {
    Signature::parse(text, &[]).expect("a valid signature").arguments
}

/// A few values of each kind, which tell most machines and calling conventions apart.
fn sample(role: Role) -> Signature {
    match role {
        Role::Results => Signature { arguments: listed("i32, f64"), named: None },
        _ => Signature {
            arguments: listed("i32, f64, i64, f32, v4f32, i32, i32, i32, i32, i32, i32, i32"),
            named: (role == Role::Variadic).then_some(1),
        },
    }
}

impl Calls<'_> {
    /// For each cause, the shortest of those that were tried.
    pub(super) fn probe(&self, role: Role) -> Vec<Difference> {
        let (mut causes, mut found) = (FxHashSet::default(), Vec::new());
        for calls in self.variants(role) {
            for signature in calls.signatures(role) {
                let is_new = |both: &Difference| causes.insert(calls.cause(both));
                found.extend(calls.difference(&signature).filter(is_new).map(|both| calls.shortest(both)));
            }
        }
        found
    }

    /// These calls, and those in which a query that no machine answers is true.
    fn variants(&self, role: Role) -> Vec<Self> {
        let asked =
            self.lay_out(&sample(role)).into_iter().flat_map(|both| [both.old.assumed, both.new.assumed]);
        let open = asked.flatten().filter(|it| !it.holds).map(|it| it.query).unique().take(MAX_QUERIES);
        let answers = open.map(|query| {
            let [old, new] = self.versions.backends.map(|it| it.program.interpreter.definition_of(query));
            let disagreement = |holds| {
                let [old, new] = [old.clone()?, new.clone()?];
                let both =
                    if holds { Condition::All(vec![old, !new]) } else { Condition::All(vec![!old, new]) };
                CallSet::default().satisfying(&both, Flags::empty()).map(|_| [holds, !holds])
            };
            disagreement(true)
                .or_else(|| disagreement(false))
                .unwrap_or([true; 2])
                .map(|holds| [Assumption { query, holds }])
        });
        std::iter::once(self.clone())
            .chain(answers.map(|[old, new]| self.clone().assuming([&old, &new])))
            .collect()
    }

    fn types(&self) -> Vec<Argument> {
        let [old, new] = self.legalizers.each_ref().map(|it| &it.legal);
        let is_shared = |ty: &ValueType| old.contains(ty) && new.contains(ty);
        let kind = |ty: &&ValueType| {
            (ty.bits(), ty.is_vector(), ty.is_float(), ty.element.bits() == 1, is_shared(ty))
        };
        let legal = old.iter().chain(new).filter(|ty| !ty.is_opaque()).unique_by(kind).map(|&ty| ty.into());
        listed(SCALARS).into_iter().chain(legal).chain(listed(COMPOUNDS)).unique().collect()
    }

    fn signatures(&self, role: Role) -> Vec<Signature> {
        let word = Argument::from(ValueType::integer(self.legalizers[0].data_layout.pointer_bits(0)));
        let (types, double) = (self.types(), listed("f64").remove(0));
        let run = |ty: &Argument, count| repeat_n(ty.clone(), count).collect_vec();
        let after_words =
            |all: &[Argument]| all.iter().flat_map(|ty| [word.clone(), ty.clone()]).collect_vec();
        let mut all = Vec::new();
        if role == Role::Results {
            let values =
                types.iter().filter(|it| it.pointee.is_none() && !matches!(it.ty, IrType::Array(..)));
            all.extend(values.flat_map(|ty| [run(ty, 1), run(ty, 2), after_words(&run(ty, 1))]));
            all.extend((3..RUN).flat_map(|count| [run(&word, count), run(&double, count)]));
        } else {
            all.extend([run(&word, 4 * RUN), run(&double, 2 * RUN)]);
            all.extend(types.iter().flat_map(|ty| [run(ty, RUN), after_words(&run(ty, RUN / 2))]));
            let banks_full = [run(&word, RUN + 1), run(&double, RUN)].concat();
            all.extend(types.chunks(4).map(|some| [banks_full.clone(), after_words(some)].concat()));
            all.extend(
                listed(SPECIALS)
                    .into_iter()
                    .filter(|_| role == Role::Arguments)
                    .map(|it| vec![it, word.clone()]),
            );
        }
        let signature = |arguments: Vec<Argument>| match role {
            Role::Variadic => {
                Signature { arguments: [vec![word.clone()], arguments].concat(), named: Some(1) }
            }
            _ => Signature { arguments, named: None },
        };
        all.into_iter().map(signature).collect()
    }
}

/// Probes once for all calls that a sample finds alike.
pub(super) fn probe(
    machines: &[OnMachine<'_>],
    calling_convs: &[Name],
    is_suspect: impl Fn(usize, Name, Role) -> bool,
) -> Vec<Found> {
    let kinds = calling_convs.iter().enumerate().flat_map(|(rank, &id)| {
        let all =
            machines.iter().enumerate().cartesian_product([Role::Arguments, Role::Results, Role::Variadic]);
        let suspects = all.filter(|&((index, _), role)| is_suspect(index, id, role));
        // A rarer calling convention is tried on the plainest machine of each triple.
        let tried = suspects
            .unique_by(|&((index, on), role)| (&on.machine.triple, role, (rank == 0).then_some(index)));
        tried.map(|(on, role)| (on, role, id)).collect_vec()
    });
    let sampled = kinds.collect_vec().into_par_iter().filter_map(|((index, on), role, id)| {
        let calls = on.calls(role, id)?;
        let both = calls.lay_out(&sample(role))?;
        let legal = calls.legalizers.each_ref().map(|it| it.legal.clone());
        let likeness = (role, legal, [&both.old, &both.new].map(|it| (it.convention, it.places())));
        Some((likeness, calls.first_change(&both).is_none(), (index, role, calls)))
    });
    let sampled: Vec<_> = sampled.collect();
    // What the sample has already shown to differ is never cut off.
    let distinct = sampled
        .into_iter()
        .unique_by(|it| it.0.clone())
        .enumerate()
        .sorted_by_key(|(rank, it)| it.1 && *rank > MAX_PROBED / 2);
    let probe_one = |(index, role, mut calls): (usize, Role, Calls<'_>)| {
        let mut found = calls.probe(role);
        if found.is_empty() && role == Role::Arguments && index == 0 {
            calls.is_of_caller = true;
            found = calls.probe(role);
        }
        found.into_iter().map(move |it| (index, it))
    };
    distinct
        .take(MAX_PROBED)
        .map(|it| it.1.2)
        .collect_vec()
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(probe_one)
        .collect()
}
