use super::{Grant, grants};
use crate::analysis::{Analysis, Standing, Witness};
use crate::assignment::Effect;
use crate::backend::{Backend, Placing};
use crate::exploration::{Act, Input, Kind};
use crate::finding::{Finding, Level};
use crate::layout::{Layout, Place};
use crate::lints::support::blends_subtargets;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::target::{RegisterClass, RegisterId, RuleId, Target};
use crate::types::{Flags, ValueType};
use itertools::Itertools;

pub(crate) static LINT: Lint = Lint {
    name: "register-type-mismatch",
    group: Group::Registers,
    level: Level::Warning,
    summary: "No class of the register holds the type, and their sizes differ.",
    explanation: "`CCAssignToReg` checks neither width nor class. Lowering then copies between the register and a \
virtual register of another size, which fails in `copyPhysReg` or the machine verifier, or loses bits. A register of the \
right size in another class, such as f32 in an integer register, is accepted.",
    bad: "include \"llvm/Target/Target.td\"
def W0 : Register<\"w0\">;
def X0 : Register<\"x0\"> { let Aliases = [W0]; }
def Narrow : RegisterClass<\"Toy\", [i32], 32, (add W0)>;
def Wide : RegisterClass<\"Toy\", [i64], 64, (add X0)>;
def CC_Toy : CallingConv<[
  CCIfType<[i32, i64], CCAssignToReg<[X0]>>,
  CCAssignToStack<8, 8>
]>;",
    good: "include \"llvm/Target/Target.td\"
def W0 : Register<\"w0\">;
def X0 : Register<\"x0\"> { let Aliases = [W0]; }
def Narrow : RegisterClass<\"Toy\", [i32], 32, (add W0)>;
def Wide : RegisterClass<\"Toy\", [i64], 64, (add X0)>;
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[W0]>>,
  CCIfType<[i64], CCAssignToReg<[X0]>>,
  CCAssignToStack<8, 8>
]>;",
    check: |backend| {
        let in_cpp = backend.native_placings().filter_map(|placing| in_cpp(&backend.target, placing));
        backend.analyses().iter().flat_map(|analysis| check(backend, analysis)).chain(in_cpp).collect()
    },
};

fn check(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    // Where subtargets differ in their widest integer, a pointer's width is only our guess.
    let is_blend = blends_subtargets(backend, analysis);
    let is_width_open = analysis.lowering.data_layout.is_none()
        && (is_blend || analysis.exploration.inputs.data_layouts.len() > 1);
    let is_guess = |input: &Input, grant: Grant| {
        input.flags().contains(Flags::POINTER) && is_width_open
            || (is_blend || analysis.entry.standing == Standing::Auxiliary)
                && backend.program.compiled(grant.rule).types.is_none()
    };
    let misfit = |trace: &_, input: &_| {
        grants(trace, input).find(|&grant| {
            !is_guess(input, grant) && !fits(&backend.target, grant.register, grant.location_type)
        })
    };
    let witnesses =
        analysis.up_to(Kind::Legal).witnesses_by(|trace, input| misfit(trace, input).map(|grant| grant.rule));
    let unshown = analysis.rules().filter(|rule| !witnesses.contains_key(rule));
    let odd = unshown.filter_map(|rule| odd_one_out(backend, analysis, rule)).collect_vec();
    let report = |(_, witness): (_, Witness<'_>)| {
        report(backend, misfit(witness.occurrence.trace, witness.occurrence.input)?, Some(witness.layout))
    };
    witnesses.into_iter().filter_map(report).chain(odd).chain(too_narrow_in_mode(backend, analysis)).collect()
}

/// A rule that only rare values reach has no witness, but the rest of its list shows what was meant.
fn odd_one_out(backend: &Backend, analysis: &Analysis, rule: RuleId) -> Option<Finding> {
    let (target, listed) = (&backend.target, backend.target[rule].registers());
    let acts = analysis.exploration.reach.acts_of(rule).iter();
    let mut takings = acts.filter(|it| it.kind != Kind::Hypothetical && matches!(it.effect, Effect::Took(_)));
    let grant = takings.find_map(|&Act { location_type, .. }| {
        let holds =
            |register| telling_classes(target, register).any(|class| class.types.contains(&location_type));
        let register =
            listed.iter().map(|it| it.value).unique().filter(|&it| !holds(it)).exactly_one().ok()?;
        let is_odd = !fits(target, register, location_type) && listed.iter().any(|it| it.value != register);
        is_odd.then_some(Grant { rule, register, location_type })
    })?;
    report(backend, grant, None)
}

/// A register whose width depends on the hardware mode may hold the type on other machines only.
fn too_narrow_in_mode(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let target = &backend.target;
    let unsure = |trace: &_, input: &_| {
        // The registers of one list are alike, so its first stands for it.
        let is_first = |grant: &Grant| {
            target[grant.rule].registers().first().is_some_and(|it| it.value == grant.register)
        };
        grants(trace, input).filter(is_first).find(|grant| {
            let is_too_narrow = |&bits: &u32| u64::from(bits) < grant.location_type.bits();
            telling_classes(target, grant.register)
                .any(|class| class.sizes.len() > 1 && class.sizes.iter().any(is_too_narrow))
        })
    };
    let report = |((rule, register, ty), witness): ((RuleId, RegisterId, ValueType), Witness<'_>)| {
        let machine = witness.layout.machine.as_ref()?;
        let bits = target
            .register_bits(register, witness.layout.hw_mode)
            .filter(|&bits| u64::from(bits) < ty.bits())?;
        let name = target[register].name;
        let finding = LINT.at_register(
            backend,
            rule,
            register,
            format!("{ty} is put in {name}, but {name} has {bits} bits on {machine}"),
        );
        Some(finding.help("list registers that hold it in this hardware mode").shown_by(witness.layout))
    };
    let key = |trace: &_, input: &_| unsure(trace, input).map(|it| (it.rule, it.register, it.location_type));
    let has_modes = target.classes.iter().any(|class| class.sizes.len() > 1);
    has_modes
        .then(|| analysis.up_to(Kind::Legal).witnesses_by(key))
        .into_iter()
        .flatten()
        .filter_map(report)
        .collect()
}

/// C++ may well put a narrow value in a wide register, and move it by hand.
fn in_cpp(target: &Target, placing: Placing<'_>) -> Option<Finding> {
    let (&Place::Register(name), ty) = (&placing.part.place, placing.part.location_type) else { return None };
    let register = target.register_ids[&name];
    let bits = target.register_bits(register, placing.run.layout.hw_mode)?;
    let is_lost = u64::from(bits) < ty.bits()
        && !ty.is_vector()
        && !fits(target, register, ty)
        && placing.run.layout.arguments[placing.index].parts.len() == 1;
    let finding = is_lost.then(|| {
        LINT.at_placing(
            placing,
            format!("{ty} is put in {name}, but {name} has {bits} bits and no class that holds {ty}"),
        )
    })?;
    Some(finding.help("take it from a list of registers that hold it"))
}

/// A class that is not allocatable may mix widths for one instruction's sake, so it counts only if
/// the register has no other.
fn telling_classes(target: &Target, register: RegisterId) -> impl Iterator<Item = &RegisterClass> {
    let all = move || target[register].classes.iter().map(move |&class| &target.classes[class]);
    let is_allocatable = all().any(|class| class.is_allocatable);
    all().filter(move |class| class.is_allocatable == is_allocatable)
}

fn fits(target: &Target, register: RegisterId, ty: ValueType) -> bool {
    let classes = || telling_classes(target, register);
    let sizes = || {
        classes().flat_map(|class| {
            class.sizes.iter().map(|&bits| bits.into()).chain(class.types.iter().map(|ty| ty.bits()))
        })
    };
    ty.is_opaque() || classes().next().is_none() || sizes().any(|bits: u64| bits == ty.bits())
}

fn report(backend: &Backend, grant: Grant, witness: Option<Layout>) -> Option<Finding> {
    let (target, ty) = (&backend.target, grant.location_type);
    let class = telling_classes(target, grant.register).next()?;
    let (name, bits) = (target[grant.register].name, class.sizes.first()?);
    let overlapping = (0..target.registers.len() as u32)
        .map(RegisterId)
        .filter(|&other| target.alias(other, grant.register));
    let mut holding = overlapping.filter(|&other| {
        target[other].classes.iter().any(|&class| target.classes[class].types.contains(&ty))
    });
    let help = match holding.next() {
        Some(other) => format!(
            "give {ty} a rule of its own that starts with {}, or convert it first",
            target[other].name
        ),
        None => format!(
            "convert {ty} first with `CCPromoteToType` or `CCBitConvertToType`, or list registers that hold it"
        ),
    };
    let message = format!(
        "{ty} is put in {name}{}, but {name} has {bits} bits and no class that holds {ty}",
        witness.as_ref().map(under_calling_conv).unwrap_or_default()
    );
    let finding = LINT
        .at_register(backend, grant.rule, grant.register, message)
        .label(class.span, format!("{name} is in this class"))
        .help(help);
    Some(finding.shown_by(witness))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn a_float_fits_an_integer_register_of_its_size() {
        let spec = LINT.good.replace("CCIfType<[i32], ", "CCIfType<[i32, f32], ")
            + "\n// cclint.toml\nlegal = [\"i32\", \"i64\", \"f32\"]";
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }

    #[test]
    fn a_promoted_value_is_judged_by_its_new_type() {
        let spec = LINT
            .bad
            .replace("CCIfType<[i32, i64], ", "CCIfType<[i32], CCPromoteToType<i64>>, CCIfType<[i64], ");
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }

    #[test]
    fn a_pointers_width_is_open_where_there_are_subtargets() {
        let spec = LINT.good.replace("CallingConv<[", "CallingConv<[CCIfNest<CCAssignToReg<[W0]>>,");
        assert_eq!(messages(&LINT, &spec).len(), 1);
        let feature = r#"def Long : SubtargetFeature<"long", "IsLong", "true", "">;"#;
        assert_eq!(messages(&LINT, &format!("{spec}\n{feature}")), [""; 0]);
    }

    #[test]
    fn a_list_shows_its_odd_member_though_only_split_values_reach_it() {
        let spec = |list: &str| {
            format!(
                r##"include "llvm/Target/Target.td"
            def W0 : Register<"w0">; def X0 : Register<"x0">; def X1 : Register<"x1">;
            def Narrow : RegisterClass<"Toy", [i32], 32, (add W0)>;
            def Wide : RegisterClass<"Toy", [i64], 64, (add X0, X1)>;
            def CC : CallingConv<[CCIfSplit<CCAssignToReg<[{list}]>>, CCAssignToStack<8, 8>]>;"##
            )
        };
        assert_eq!(messages(&LINT, &spec("X0, X1")), [""; 0]);
        let expected = "warning: i64 is put in W0, but W0 has 32 bits and no class that holds i64";
        for list in ["W0, X0, X1", "X0, W0, X1", "X0, X1, W0"] {
            assert_eq!(messages(&LINT, &spec(list)), [expected], "{list}");
        }
    }

    #[test]
    fn a_class_for_one_operand_excuses_nothing() {
        let mixed =
            r#"def Either : RegisterClass<"Toy", [i32], 32, (add W0, X0)> { let isAllocatable = 0; }"#;
        let expected = "warning: i32 is put in X0, but X0 has 64 bits and no class that holds i32";
        assert_eq!(messages(&LINT, &format!("{}\n{mixed}", LINT.bad)), [expected]);
    }
}
