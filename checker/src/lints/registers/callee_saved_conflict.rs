use crate::call::Condition;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grants;
use crate::analysis::names::words;
use crate::analysis::{Analysis, SaveConflict};
use crate::backend::Backend;
use crate::cpp::host::SWIFT_ERROR;
use crate::exploration::{CallSet, Fork, Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::layout::Place;
use crate::lints::contract::sides;
use crate::lints::support::banks::call_set_of;
use crate::lints::support::phrases::{in_case, list_name, under_calling_conv};
use crate::lints::support::{answerable_analyses, argument_analyses, is_special};
use crate::lints::{Group, Lint};
use crate::machine::facts::{Case, Kept, Saves};
use crate::span::{Name, Spanned};
use crate::target::{ConventionId, RegisterId, SaveList, UnitSet};
use crate::types::Flags;

pub(crate) static LINT: Lint = Lint {
    name: "callee-saved-conflict",
    group: Group::Registers,
    level: Level::Warning,
    summary: "A register that carries a value is in the convention's save list, itself or through an alias.",
    explanation: "The epilogue restores callee-saved registers, so a result in one is overwritten on the way out. \
For an argument it is only a note: some ABIs do pass arguments in saved registers. Nothing is said where the \
lowering takes the register out of the list, and it is a note where that cannot be told, as under preserve_most.

A `swifterror` register is handed back, and under swifttail a context is passed on, so neither may be restored.

The save list comes from the `callee-saved` setting, else from `getCalleeSavedRegs`, else from the names: `CSR_Toy` \
goes with `CC_Toy` and `RetCC_Toy`, and a backend's only list goes with its only convention.",
    bad: "def RetCC_Toy : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>]>;
def CSR_Toy : CalleeSavedRegs<(add R1, R2, R3)>;",
    good: "def RetCC_Toy : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>]>;
def CSR_Toy : CalleeSavedRegs<(add R2, R3)>;",
    check,
};

/// Words that say what kind of record a name is for, and not which ABI.
const KIND_WORDS: [&str; 12] =
    ["cc", "retcc", "ret", "return", "csr", "callee", "saved", "save", "regs", "calling", "conv", "c"];

/// Attributes whose register the callee hands back or passes on, with the calls in which it does.
const HANDED_ON: [(Flags, &str, &str); 3] = [
    (Flags::SWIFT_ERROR, "C", "the error, which the callee hands back"),
    (Flags::SWIFT_SELF, "SwiftTail", "a context, which a tail call passes on"),
    (Flags::SWIFT_ASYNC, "SwiftTail", "a context, which a tail call passes on"),
];

fn check(backend: &Backend) -> Vec<Finding> {
    let plain = answerable_analyses(backend).flat_map(|analysis| {
        let kept = conflicts(backend, analysis).iter().filter(|it| it.dropped_at.is_none());
        kept.map(move |it| report(backend, analysis, it))
    });
    let handed_on = argument_analyses(backend)
        .flat_map(|analysis| HANDED_ON.into_iter().flat_map(|it| restored(backend, analysis, it)));
    plain.chain(handed_on).chain(in_cpp(backend)).chain(in_array(backend)).collect()
}

pub(crate) fn conflicts<'s>(backend: &Backend, analysis: &'s Analysis) -> &'s [SaveConflict] {
    analysis.save_conflicts.get_or_init(|| find_conflicts(backend, analysis))
}

fn find_conflicts(backend: &Backend, analysis: &Analysis) -> Vec<SaveConflict> {
    let (mut conflicts, mut reported, mut lists) = (Vec::new(), FxHashSet::default(), FxHashMap::default());
    let (target, mut saved_units) = (&backend.target, UnitSet::default());
    target
        .save_lists
        .iter()
        .flat_map(|it| &it.registers)
        .for_each(|it| saved_units.add(&target[it.value].units));
    let is_saved_anywhere = |&register: &RegisterId| target[register].units.intersects(&saved_units);
    let mut is_saved = vec![false; backend.target.registers.len()];
    analysis.vocabulary.registers.iter().for_each(|it| is_saved[it.0 as usize] = is_saved_anywhere(it));
    let takes_saved =
        |trace: &Trace, input: &Input| grants(trace, input).any(|grant| is_saved[grant.register.0 as usize]);
    let (c, mut aliases) = ("C".into(), FxHashMap::default());
    for found in analysis.up_to(Kind::Legal).ending_in(|it| !is_special(it)).first_occurrences(takes_saved) {
        let Some(grant) = grants(found.trace, found.input).next() else { continue };
        let key = (grant.rule, found.call_set.allows_calling_conv(c));
        let conflict = || {
            let (list, is_guess) =
                (*lists.entry((found.call_set, grant.rule.convention)).or_insert_with(|| {
                    let call_set =
                        analysis.narrow(found.call_set, &found.input.condition, found.input.flags())?;
                    save_list(backend, analysis, grant.rule.convention, &call_set)
                }))?;
            let saved = aliases.entry((list.name, grant.register));
            let (saved, witness) =
                ((*saved.or_insert_with(|| saved_alias(backend, list, grant.register)))?, found.replay()?);
            let callee = backend.sides(analysis, &witness.call_set).filter(|_| backend.adjusts_save_lists());
            let run = callee.map(|it| it.run(sides(analysis)[0], &witness.layout.signature));
            let dropped = run
                .iter()
                .flat_map(|it| &it.moves.unsaved)
                .find(|it| backend.target.alias(it.value, grant.register));
            let is_list_final = backend.factory.is_real
                && !backend.adjusts_save_lists()
                && !is_guess
                && !may_skip_saves(backend);
            let is_lowering_known =
                is_list_final || run.as_ref().is_some_and(|it| it.state.is_some() && it.stop.is_none());
            Some(SaveConflict {
                rule: grant.rule,
                register: grant.register,
                list: list.name,
                is_guess,
                saved,
                dropped_at: dropped.map(|it| it.span),
                is_lowering_known,
                call_set: witness.call_set,
                layout: witness.layout,
            })
        };
        if let Some(conflict) = (!reported.contains(&key)).then(conflict).flatten() {
            reported.insert(key);
            conflicts.push(conflict);
        }
    }
    conflicts
}

/// Whether the frame lowering clears bits in the set of registers to save.
fn may_skip_saves(backend: &Backend) -> bool {
    let resets = backend.cpp.occurrences("reset");
    backend
        .cpp
        .functions("determineCalleeSaves")
        .iter()
        .any(|it| resets.iter().any(|&at| it.span.contains(at)))
}

fn restored(
    backend: &Backend,
    analysis: &Analysis,
    (flag, calling_conv, what): (Flags, &str, &str),
) -> Vec<Finding> {
    let (target, cases) = (&backend.target, &backend.facts.registers.saves);
    let attribute = (flag == Flags::SWIFT_ERROR).then(|| SWIFT_ERROR.into());
    let is_own =
        |case: &Case<Saves>| &*case.calling_conv == calling_conv && case.trait_of_function == attribute;
    // A list that never asks for the attribute serves functions with it too.
    let stands_in = |case: &Case<Saves>| {
        let has_own =
            || cases.iter().any(|it| is_own(it) && it.machine == case.machine && it.assumed == case.assumed);
        attribute.is_some() && &*case.calling_conv == "C" && case.trait_of_function.is_none() && !has_own()
    };
    let has_own_rule = |trace: &Trace, input: &Input| {
        grants(trace, input).any(|it| backend.program.compiled(it.rule).wanted_flags().contains(flag))
    };
    let found = if analysis.vocabulary.flags.contains(flag) {
        analysis.up_to(Kind::Legal).ending_in(|it| it.flags().contains(flag)).first_occurrences(has_own_rule)
    } else {
        return Vec::new();
    };
    let of_case = |case: &Case<Saves>| {
        let (call_set, kept) = (call_set_of(backend, case), case.value.list.as_ref()?);
        let list = target.save_list(kept.name()?)?;
        found.iter().find_map(|found| {
            let grant = grants(found.trace, found.input).next()?;
            let (saved, call_set) =
                (saved_alias(backend, list, grant.register)?, found.call_set.meet(&call_set)?);
            let instance = backend.facts.instance(call_set.machines())?;
            (attribute.is_none() || instance.supports_swift_error(&mut Fork::new(&call_set))).then_some(())?;
            let message = format!(
                "{} carries {what}, but `{}` restores it{}",
                target[grant.register].name,
                list.name,
                in_case(backend, case)
            );
            let finding = LINT
                .at(kept.span(), message)
                .within(analysis.name())
                .label(target[grant.rule].span, "this gives it the register")
                .label(saved.span, "saved here");
            Some(
                finding
                    .help("give such functions a list, and their callers a mask, without the register")
                    .shown_by(found.replay_in(&call_set)?.layout),
            )
        })
    };
    cases.iter().filter(|it| is_own(it) || stands_in(it)).filter_map(of_case).collect()
}

fn in_cpp(backend: &Backend) -> impl Iterator<Item = Finding> {
    backend
        .native_placings()
        .filter(|it| it.run.layout.is_results && !backend.adjusts_save_lists())
        .filter_map(|placing| {
            let (target, Place::Register(name)) = (&backend.target, &placing.part.place) else { return None };
            let kept = backend
                .facts
                .save_list(placing.run.call_set.machines(), &mut Fork::new(&placing.run.call_set))?;
            kept.listed(target)?.into_iter().find(|&it| target.alias(it, target.register_ids[name]))?;
            let finding = LINT
                .at_placing(placing, format!("{name} carries a result, but {} saves it", list_name(&kept)));
            Some(finding.label(kept.span(), "the save list").help(RESULT_HELP))
        })
}

/// For a save list that the C++ spells out.
fn in_array(backend: &Backend) -> impl Iterator<Item = Finding> {
    let results =
        answerable_analyses(backend).filter(|it| !it.is_for_arguments() && !backend.adjusts_save_lists());
    results.filter_map(|analysis| {
        let (target, call) = (&backend.target, Condition::CallingConv("C".into()));
        let call_set = analysis.narrow(&CallSet::default(), &call, Flags::empty())?;
        let Kept::Listed(list) = backend.facts.save_list(call_set.machines(), &mut Fork::new(&call_set))?
        else {
            return None;
        };
        let saved = |trace: &Trace, input: &Input| {
            grants(trace, input).find(|grant| {
                !is_special(input) && list.value.iter().any(|&it| target.alias(it, grant.register))
            })
        };
        let found =
            analysis.up_to(Kind::Legal).first_occurrences(|trace, input| saved(trace, input).is_some());
        let witness = found.iter().find_map(|it| it.replay_in(&it.call_set.meet(&call_set)?))?;
        let grant = saved(witness.occurrence.trace, witness.occurrence.input)?;
        let message =
            format!("{} carries a result, but `getCalleeSavedRegs` saves it", target[grant.register].name);
        let finding =
            LINT.at_register(backend, grant.rule, grant.register, message).label(list.span, "the save list");
        Some(finding.help(RESULT_HELP).shown_by(witness.layout))
    })
}

const RESULT_HELP: &str = "the epilogue restores the register and so overwrites the result; take it out of the list, or return in another";

fn saved_alias(backend: &Backend, list: &SaveList, register: RegisterId) -> Option<Spanned<RegisterId>> {
    list.registers.iter().copied().find(|saved| backend.target.alias(saved.value, register))
}

/// With whether it is a guess.
fn save_list<'b>(
    backend: &'b Backend,
    analysis: &Analysis,
    placing: ConventionId,
    call_set: &CallSet,
) -> Option<(&'b SaveList, bool)> {
    let (target, lists) = (&backend.target, &backend.target.save_lists);
    let named = |name: &str| Some((target.save_list(name.into())?, false));
    let own_setting = backend
        .config
        .conventions
        .get(&*target[placing].name)
        .and_then(|settings| settings.callee_saved.as_ref());
    if let Some(name) = own_setting.or(analysis.settings.callee_saved.as_ref()) {
        return named(name);
    }
    let of_cpp = |call_set: &CallSet| backend.facts.save_list(call_set.machines(), &mut Fork::new(call_set));
    match of_cpp(call_set) {
        Some(list) => return named(&list.name()?),
        None if of_cpp(&CallSet::default()).is_some() => return None,
        None => {}
    }
    let namesake =
        |convention: Name| lists.iter().find(|list| abi_words(&list.name).eq(abi_words(&convention)));
    let is_only_entry =
        answerable_analyses(backend).filter(|other| other.entry.role == analysis.entry.role).count() == 1;
    // One that saves nothing is for calls that never return.
    let saving = || lists.iter().filter(|list| !list.registers.is_empty());
    let general =
        || saving().exactly_one().ok().or(saving().find(|list| abi_words(&list.name).next().is_none()));
    let of_entry = || namesake(analysis.name()).or(general().filter(|_| is_only_entry));
    let is_c = call_set.allows_calling_conv("C".into());
    let list =
        namesake(target[placing].name).or_else(|| of_entry().filter(|_| is_c || saving().count() == 1));
    Some((list?, true))
}

fn abi_words(name: &str) -> impl Iterator<Item = String> {
    words(name).map(str::to_lowercase).filter(|word| !KIND_WORDS.contains(&word.as_str()))
}

fn report(backend: &Backend, analysis: &Analysis, conflict: &SaveConflict) -> Finding {
    let SaveConflict { rule, register, list, saved, ref layout, .. } = *conflict;
    let target = &backend.target;
    let (name, under) = (target[register].name, under_calling_conv(layout));
    let which = if saved.value == register {
        "it".to_owned()
    } else {
        format!("its alias {}", target[saved.value].name)
    };
    let (what, help) = match analysis.is_for_arguments() {
        true => (
            "an argument",
            "the callee must then keep the argument's register intact; if that is not meant, take it out of the list",
        ),
        false => ("a result", RESULT_HELP),
    };
    let is_adjusted = backend.facts.has_lowering && &*layout.calling_conv != "C"
        || layout.calling_conv.starts_with("Preserve");
    let finding = LINT
        .at_register(
            backend,
            rule,
            register,
            format!("{name} carries {what}{under}, but `{list}` saves {which}"),
        )
        .level(if analysis.is_for_arguments() || is_adjusted && !conflict.is_lowering_known {
            Level::Note
        } else {
            Level::Warning
        })
        .label(saved.span, "saved here")
        .help(help)
        .pedantic_if(backend.is_mature())
        .shown_by(layout.clone());
    if conflict.is_guess { finding.assuming("from its name that this is the list in force") } else { finding }
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn an_argument_is_only_a_note() {
        let spec = LINT.bad.replace("RetCC_Toy", "CC_Toy");
        assert_eq!(messages(&LINT, &spec), ["note: R1 carries an argument, but `CSR_Toy` saves it"]);
    }

    #[test]
    fn another_abis_list_does_not_count() {
        let spec = format!("{}\ndef CSR_Toy_Interrupt : CalleeSavedRegs<(add R0, R1)>;", LINT.good);
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }

    #[test]
    fn an_empty_list_leaves_no_doubt() {
        let spec = LINT.bad.replace("CSR_Toy", "Kept") + "def CSR_NoRegs : CalleeSavedRegs<(add)>;";
        assert_eq!(messages(&LINT, &spec), ["warning: R1 carries a result, but `Kept` saves it"]);
    }
}
