use itertools::Itertools;
use rayon::prelude::*;

use super::gaps::{Gap, gaps};
use super::recasts;
use crate::analysis::Analysis;
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::call::Condition;
use crate::finding::{Finding, Fix, Level};
use crate::layout::{Layout, Place};
use crate::lints::support::phrases::{listed, under_calling_conv};
use crate::lints::support::{argument_analyses, edits};
use crate::lints::{Group, Lint};
use crate::types::ValueType;

pub(crate) static LINT: Lint = Lint {
    name: "no-location",
    group: Group::Coverage,
    level: Level::Error,
    summary: "An argument that no rule places.",
    explanation: "For an incoming argument llc stops with \"unable to allocate function argument\". An outgoing one \
hits `llvm_unreachable`, and a build without assertions may drop it silently. The usual cause is a type that has a \
register rule and no stack rule. Others are a type that `getRegisterTypeForCallingConv` recasts to one with no rule, a \
test of the original type that leaves a promoted value out, and C++ that gives up.

It is a warning if the type's legality is only inferred, or if the type is never placed at all. It is a note if the gap \
may not exist in a real call: a feature test on the type's own rule opens it, only a \
register class vouches for the type in a backend with several subtargets, or it is unclear which calls the convention \
serves. Results, register-only conventions such as GHC's, and types that exist only for intrinsics are not reported.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfType<[f32], CCAssignToReg<[F0, F1]>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfType<[f32], CCAssignToReg<[F0, F1]>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>,
  CCIfType<[f32], CCAssignToStack<4, 4>>
]>;",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let of_analysis = |analysis| {
        let by_cause =
            gaps(backend, analysis).into_iter().into_group_map_by(|gap| (gap.exhausted, gap.level));
        by_cause.into_values().map(move |gaps| report(backend, analysis, &gaps))
    };
    let recast = |analysis| {
        recasts::unplaced(backend, analysis).into_iter().map(move |it| report_recast(backend, analysis, it))
    };
    let analyses = argument_analyses(backend).collect_vec().into_par_iter().with_max_len(1);
    let mut findings: Vec<_> = analyses.flat_map_iter(|it| of_analysis(it).chain(recast(it))).collect();
    findings.extend(in_cpp(backend));
    findings
}

fn report_recast(backend: &Backend, analysis: &Analysis, layout: Layout) -> Finding {
    let (entry, argument) = (&backend.target[analysis.entry.convention], &layout.arguments[0]);
    let part = argument.parts[0].value_type;
    let hook = backend
        .cpp
        .function_span("getRegisterTypeForCallingConv")
        .filter(|_| analysis.lowering.legal.get(part).is_none_or(|it| it.condition != Condition::ALWAYS));
    let message = format!(
        "{} reaches `{}` as {part}, and no rule places it{}",
        argument.argument,
        entry.name,
        under_calling_conv(&layout)
    );
    let finding = LINT
        .at(hook.unwrap_or(entry.span), message)
        .within(entry.name)
        .level(Level::Warning)
        .shown_by(layout);
    match hook {
        Some(_) => finding
            .label(entry.span, "this gives up on it")
            .help(format!("recast it only where the rules take {part}, or add a rule")),
        None => finding.help("a test of the original type leaves it out; add a rule for it"),
    }
}

fn in_cpp(backend: &Backend) -> impl Iterator<Item = Finding> {
    let gaps = backend
        .native_placings()
        .filter(|it| it.part.place == Place::Unassigned && !it.run.layout.is_results);
    gaps.map(|placing| {
        let (name, ty, under) =
            (placing.step.convention, placing.part.value_type, under_calling_conv(&placing.run.layout));
        let (when, level) = if placing.index > 0 {
            ("once its registers run out, ", Level::Error)
        } else {
            ("", Level::Warning)
        };
        let finding =
            LINT.at_placing(placing, format!("{when}`{name}` gives up on {ty}{under}")).level(level);
        finding
            .help("llc would stop at such an argument; give it a slot with `AllocateStack`, and return false")
    })
}

/// The gaps have one cause and one level.
fn report(backend: &Backend, analysis: &Analysis, gaps: &[Gap<'_>]) -> Finding {
    let first = gaps.iter().min_by_key(|gap| gap.witness.layout.arguments.len()).unwrap_or(&gaps[0]);
    let (entry, layout) = (&backend.target[analysis.entry.convention], &first.witness.layout);
    let types = listed(gaps.iter().map(|gap| gap.ty));
    let when = under_calling_conv(layout)
        + if layout.signature.named.is_some() { " in a variadic call" } else { "" }
        + &first.feature.map(|feature| format!(" if {feature}")).unwrap_or_default();
    let mut finding = match first.exhausted {
        Some(rule) => LINT
            .at_rule(backend, rule, format!("once these registers run out, no rule places {types}{when}"))
            .label(entry.span, format!("`{}` gives up on argument {}", entry.name, layout.arguments.len())),
        None => LINT
            .at(entry.span, format!("no rule of `{}` places {types}{when}", entry.name))
            .within(entry.name),
    };
    if let Some(span) = analysis.lowering.legal.get(first.ty).and_then(|legality| legality.span) {
        finding = finding.label(span, format!("{} is a legal type because of this", first.ty));
    }
    let rules = stack_rules(analysis, gaps);
    finding
        .level(first.level)
        .help(format!(
            "llc would stop with \"unable to allocate function argument\"; add a rule such as `{}`",
            stack_rules(analysis, std::slice::from_ref(first))[0]
        ))
        .shown_by(layout.clone())
        .fix(Fix::changing_abi(
            format!("Add a stack rule for {types}"),
            edits::append(backend, analysis.entry.convention, &rules),
        ))
}

/// Rules for the end of the entry convention, where they change only what had no place.
fn stack_rules(analysis: &Analysis, gaps: &[Gap<'_>]) -> Vec<String> {
    let slot = |gap: &Gap<'_>| {
        let found = gap.witness.occurrence;
        let of_entry = found
            .trace
            .last()
            .events
            .iter()
            .filter(|event| event.rule.convention == analysis.entry.convention);
        let mut converted = of_entry
            .filter_map(|event| if let Effect::Converted(ty) = event.effect { Some(ty) } else { None });
        let ty: ValueType = converted.next_back().unwrap_or(gap.ty);
        let data_layout = &analysis.exploration.inputs.data_layouts[found.input.data_layout];
        ((data_layout.size_of(ty), data_layout.align_of(ty)), ty)
    };
    let by_slot = gaps.iter().map(slot).unique().into_group_map().into_iter().sorted();
    let rule = |((size, align), types): (_, Vec<_>)| {
        format!("CCIfType<[{}], CCAssignToStack<{size}, {align}>>", types.iter().join(", "))
    };
    by_slot.map(rule).collect()
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{fixed, messages, rules};

    #[test]
    fn known_legal_types_make_it_an_error() {
        let spec = format!("{}\n// cclint.toml\nlegal = [\"i32\", \"f32\", \"f64\"]", LINT.bad);
        let found = [
            "warning: no rule of `CC_Toy` places f64",
            "error: once these registers run out, no rule places f32",
        ];
        assert_eq!(messages(&LINT, &spec), found);
    }

    #[test]
    fn a_register_only_calling_convention_is_meant() {
        let spec = r#"def Ghc : CallingConv<[CCIfType<[i32], CCAssignToReg<[R8]>>]>;
            def CC : CallingConv<[
              CCIfCC<"CallingConv::GHC", CCDelegateTo<Ghc>>,
              CCIf<"State.getCallingConv() != CallingConv::GHC", CCAssignToStack<4, 4>>]>;"#;
        assert_eq!(messages(&LINT, spec), [""; 0]);
    }

    #[test]
    fn a_false_feature_test_is_only_a_note() {
        let list = r#"CCIfType<[i32], CCAssignToStack<4, 4>>, CCIfType<[f32], CCIf<"ST.hasFPU()", CCAssignToStack<4, 4>>>"#;
        let spec = rules(list) + "\n// cclint.toml\nlegal = [\"i32\", \"f32\"]";
        assert_eq!(messages(&LINT, &spec), ["note: no rule of `CC` places f32 if !hasFPU()"]);
    }

    #[test]
    fn the_fix_adds_the_stack_rule() {
        assert_eq!(fixed(&LINT, LINT.bad), LINT.good);
    }

    #[test]
    fn a_mask_needs_a_place_and_an_accumulator_does_not() {
        let spec = rules("CCIfType<[i32, v4i32], CCAssignToStack<0, 0>>")
            + "\n// cclint.toml\nlegal = [\"i32\", \"v4i32\", \"v4i1\", \"v512i1\"]";
        assert_eq!(messages(&LINT, &spec), ["warning: no rule of `CC` places v4i1"]);
    }

    #[test]
    fn a_register_class_is_weak_evidence_where_there_are_subtargets() {
        let spec = r#"include "llvm/Target/Target.td"
        def R0 : Register<"r0">;
        def GPR : RegisterClass<"Toy", [i32, v2i16], 32, (add R0)>;
        def CC : CallingConv<[CCIfType<[i32], CCAssignToStack<4, 4>>]>;"#;
        assert_eq!(messages(&LINT, spec), ["warning: no rule of `CC` places v2i16"]);
        let feature = r#"def Simd : SubtargetFeature<"simd", "HasSimd", "true", "">;"#;
        assert_eq!(messages(&LINT, &format!("{spec}\n{feature}")), ["note: no rule of `CC` places v2i16"]);
    }

    #[test]
    fn the_cpp_excuses_only_the_types_that_it_recasts() {
        let spec = "include \"llvm/Target/Target.td\"
        def CC : CallingConv<[CCIfType<[i32], CCAssignToStack<4, 4>>]>;
        // ToyISelLowering.cpp
        Toy::Toy() {
          addRegisterClass(MVT::i32, &G); addRegisterClass(MVT::f16, &G); addRegisterClass(MVT::v4i32, &V);
        }
        MVT Toy::getRegisterTypeForCallingConv(LLVMContext &C, CallingConv::ID CC, EVT VT) const {
          if (VT.isVector()) return MVT::i32;
          return TargetLowering::getRegisterTypeForCallingConv(C, CC, VT);
        }";
        assert_eq!(messages(&LINT, spec), ["warning: no rule of `CC` places f16"]);
    }

    #[test]
    fn a_call_that_has_a_place_for_byval_alone_is_expected() {
        let list = r#"CCIfCC<"CallingConv::Fast", CCAssignToStack<4, 4>>, CCIfByVal<CCPassByVal<4, 4>>"#;
        assert_eq!(messages(&LINT, &rules(list)), ["note: no rule of `CC` places i32"]);
    }

    #[test]
    fn registers_for_inreg_alone_may_be_a_shaders() {
        let spec = r#"include "llvm/Target/Target.td"
        def R0 : Register<"r0">;
        def GPR : RegisterClass<"Toy", [i32], 32, (add R0)>;
        def Simd : SubtargetFeature<"simd", "HasSimd", "true", "">;
        def CC : CallingConv<[CCIfInReg<CCAssignToReg<[R0]>>]>;"#;
        let found = messages(&LINT, spec);
        assert!(!found.is_empty() && found.iter().all(|message| message.starts_with("note")), "{found:?}");
    }
}
