use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Grant, grants};
use crate::backend::Backend;
use crate::exploration::{Fork, Input, Kind, Trace, World};
use crate::finding::{Finding, Level};
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::support::{answerable_surveys, is_special};
use crate::lints::{Group, Lint};
use crate::span::{Name, Spanned};
use crate::survey::names::words;
use crate::survey::{Survey, Witness};
use crate::target::{ConventionId, RegisterId, SaveList};

pub static LINT: Lint = Lint {
    name: "callee-saved-conflict",
    group: Group::Registers,
    level: Level::Warning,
    summary: "A register that carries a value is in the convention's save list, itself or through an alias.",
    explanation: "The epilogue restores callee-saved registers, so a result in one is overwritten on the way out. \
For an argument it is only a note: some ABIs do pass arguments in saved registers. It is also a note under calling \
conventions such as preserve_most, whose backends take the result's register out of the list.

The save list comes from the `callee-saved` setting, else from `getCalleeSavedRegs`, else from the names: `CSR_Toy` \
goes with `CC_Toy` and `RetCC_Toy`, and a backend's only list goes with its only convention.",
    bad: "def RetCC_Toy : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>]>;
def CSR_Toy : CalleeSavedRegs<(add R1, R2, R3)>;",
    good: "def RetCC_Toy : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>]>;
def CSR_Toy : CalleeSavedRegs<(add R2, R3)>;",
    check: |backend| answerable_surveys(backend).flat_map(|survey| check(backend, survey)).collect(),
};

/// Words that say what kind of record a name is for, and not which ABI.
const KIND_WORDS: [&str; 12] =
    ["cc", "retcc", "ret", "return", "csr", "callee", "saved", "save", "regs", "calling", "conv", "c"];

fn check(backend: &Backend, survey: &Survey) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let (mut reported, mut lists) = (Vec::new(), FxHashMap::default());
    let is_saved_anywhere = |register| {
        backend.target.save_lists.iter().any(|list| saved_alias(backend, list, register).is_some())
    };
    let saved = survey
        .vocabulary
        .registers
        .iter()
        .copied()
        .filter(|&register| is_saved_anywhere(register))
        .collect_vec();
    let takes_saved = |trace: &Trace, input: &Input| {
        !is_special(input) && grants(trace, input).any(|grant| saved.contains(&grant.register))
    };
    for found in survey.first_occurrences(Kind::Legal, takes_saved) {
        let Some(grant) = grants(found.trace, found.input).next() else { continue };
        let key = (grant.rule, found.world.allows_calling_conv("C".into()));
        let conflict = || {
            let list = (*lists
                .entry((std::ptr::from_ref(found.world), grant.rule.convention))
                .or_insert_with(|| {
                    let world = survey.narrow(found.world, &found.input.condition, found.input.flags())?;
                    save_list(backend, survey, grant.rule.convention, &world)
                }))?;
            Some((list, saved_alias(backend, list, grant.register)?, found.replay()?))
        };
        if let Some((list, alias, witness)) = (!reported.contains(&key)).then(conflict).flatten() {
            reported.push(key);
            findings.push(report(backend, grant, list, alias, witness));
        }
    }
    findings
}

fn saved_alias(backend: &Backend, list: &SaveList, register: RegisterId) -> Option<Spanned<RegisterId>> {
    list.registers.iter().copied().find(|saved| backend.target.alias(saved.value, register))
}

fn save_list<'b>(
    backend: &'b Backend,
    survey: &Survey,
    placing: ConventionId,
    world: &World,
) -> Option<&'b SaveList> {
    let (target, lists) = (&backend.target, &backend.target.save_lists);
    let named = |name: &str| lists.iter().find(|list| &*list.name == name);
    let own_setting = backend
        .config
        .conventions
        .get(&*target[placing].name)
        .and_then(|settings| settings.callee_saved.as_ref());
    if let Some(name) = own_setting.or(survey.settings.callee_saved.as_ref()) {
        return named(name);
    }
    let of_cpp = |world: &World| backend.facts.save_list(world.machines(), &mut Fork::new(world));
    match of_cpp(world) {
        Some(list) => return named(&list),
        None if of_cpp(&World::default()).is_some() => return None,
        None => {}
    }
    let namesake =
        |convention: Name| lists.iter().find(|list| abi_words(&list.name).eq(abi_words(&convention)));
    let is_only_root =
        answerable_surveys(backend).filter(|other| other.root.role == survey.root.role).count() == 1;
    // One that saves nothing is for calls that never return.
    let saving = || lists.iter().filter(|list| !list.registers.is_empty());
    let general =
        || saving().exactly_one().ok().or(saving().find(|list| abi_words(&list.name).next().is_none()));
    let of_root = || namesake(survey.name()).or(general().filter(|_| is_only_root));
    let is_c = world.allows_calling_conv("C".into());
    namesake(target[placing].name).or_else(|| of_root().filter(|_| is_c || saving().count() == 1))
}

fn abi_words(name: &str) -> impl Iterator<Item = String> {
    words(name).map(str::to_lowercase).filter(|word| !KIND_WORDS.contains(&word.as_str()))
}

fn report(
    backend: &Backend,
    grant: Grant,
    list: &SaveList,
    saved: Spanned<RegisterId>,
    witness: Witness<'_>,
) -> Finding {
    let (target, survey) = (&backend.target, witness.occurrence.survey);
    let (name, under) = (target[grant.register].name, under_calling_conv(&witness.layout));
    let which = if saved.value == grant.register {
        "it".to_owned()
    } else {
        format!("its alias {}", target[saved.value].name)
    };
    let (what, help) = match survey.is_for_arguments() {
        true => (
            "an argument",
            "the callee must then keep the argument's register intact; if that is not meant, take it out of the list",
        ),
        false => (
            "a result",
            "the epilogue restores the register and so overwrites the result; take it out of the list, or return in another",
        ),
    };
    let is_adjusted = backend.facts.has_lowering && &*witness.layout.calling_conv != "C"
        || witness.layout.calling_conv.starts_with("Preserve");
    LINT.at_register(
        backend,
        grant.rule,
        grant.register,
        format!("{name} carries {what}{under}, but `{}` saves {which}", list.name),
    )
    .level(if survey.is_for_arguments() || is_adjusted { Level::Note } else { Level::Warning })
    .label(saved.span, "saved here")
    .help(help)
    .shown_by(witness.layout)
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
