use super::support::phrases::{counted, under_calling_conv};
use super::support::{argument_analyses, blends_subtargets, edits};
use super::{Group, Lint};
use crate::analysis::{Analysis, Standing, Witness};
use crate::assignment::Effect;
use crate::backend::{Backend, Placing};
use crate::exploration::{CallSet, Input, Kind, Trace};
use crate::finding::{Finding, Fix, Level};
use crate::layout::Place;
use crate::target::{Action, RuleId};
use crate::types::{Flags, ValueType};

pub(super) static LINT: Lint = Lint {
    name: "stack-slot",
    group: Group::Stack,
    level: Level::Warning,
    summary: "An alignment that is no power of two, or a slot smaller than the value that reaches it.",
    explanation: "A bad alignment is an error: llvm-tblgen accepts it, and llc asserts. 0 means the type's own \
alignment in `CCAssignToStack`, but is invalid in `CCAssignToStackWithShadow` and `CCPassByVal`.

A value larger than its slot overlaps the next argument. That is a note if the slot belongs to a catch-all and it is \
only a guess that the type is legal. A slot may be smaller than the promoted type, so long as the value fits.

On a big-endian machine, a value that is narrower than its slot must be found at the same end by caller and callee, and \
by machines that have its type and machines that promote it.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfType<[f64], CCAssignToReg<[D0, D1]>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfType<[f64], CCAssignToReg<[D0, D1]>>,
  CCIfType<[f64], CCAssignToStack<8, 4>>,
  CCAssignToStack<4, 4>
]>;",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let alignments = backend.program.all_rules().filter_map(|rule| bad_alignment(backend, rule));
    let small = backend.analyses().iter().flat_map(|analysis| small_slots(backend, analysis));
    let of_handlers =
        argument_analyses(backend).flat_map(|analysis| small_slots_of_handlers(backend, analysis));
    let ends =
        argument_analyses(backend).flat_map(|analysis| super::slot_ends::check(&LINT, backend, analysis));
    alignments
        .chain(small)
        .chain(of_handlers)
        .chain(ends)
        .chain(backend.native_placings().filter_map(small_slot_in_cpp))
        .collect()
}

fn small_slot_in_cpp(placing: Placing<'_>) -> Option<Finding> {
    let (Place::Stack { size, .. }, ty) = (&placing.part.place, placing.part.location_type) else {
        return None;
    };
    let needed = ty.store_size().min(placing.part.value_type.store_size());
    let message = format!("{ty} needs {}, but its slot has {size}", counted(needed, "byte"));
    (*size < needed && !ty.is_scalable()).then(|| {
        LINT.at_placing(placing, message).help("the value overlaps the next argument; enlarge the slot")
    })
}

/// A handler may spread one value over registers and slots, which together must hold it.
fn small_slots_of_handlers(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let spread = |trace: &Trace, input: &Input| {
        let ([part], ty) = (&trace.parts[..], input.value_type()) else { return None };
        let rule = part.events.last().filter(|it| it.effect == Effect::Handled)?.rule;
        let is_sized = !ty.is_scalable() && !ty.is_opaque();
        (is_sized && part.is_on_stack && !part.is_indirect).then_some((
            rule,
            part.registers.len(),
            ty.store_size(),
        ))
    };
    let report = |((rule, _, needed), witness): (_, Witness<'_>)| {
        let (target, placed) =
            (&backend.target, witness.layout.arguments.last().filter(|_| witness.call_set.is_general())?);
        let bytes = placed.parts.iter().map(|part| match part.place {
            Place::Stack { size, .. } => Some(size),
            // A class of wider values may share the register.
            Place::Register(name) => {
                let classes = target[target.register_ids[&name]].classes.iter();
                classes
                    .filter_map(|&class| target.classes[class].width_in(witness.layout.hw_mode))
                    .min()
                    .map(|bits| u64::from(bits) / 8)
            }
            _ => None,
        });
        let given = bytes.sum::<Option<u64>>().filter(|given| (1..needed).contains(given))?;
        let message = format!(
            "{} needs {}, but the handler gives it {given}",
            placed.argument,
            counted(needed, "byte")
        );
        let finding = LINT
            .at_rule(backend, rule, message)
            .help("the value overlaps the next argument; enlarge the slot");
        Some(finding.shown_by(witness.layout))
    };
    analysis
        .up_to(Kind::Legal)
        .ending_in(Input::is_plain)
        .witnesses_by(spread)
        .into_iter()
        .filter_map(report)
        .collect()
}

fn bad_alignment(backend: &Backend, rule: RuleId) -> Option<Finding> {
    let (slot, has_default) = match &backend.target[rule].action {
        Action::Stack { slot, shadows } => (slot, shadows.is_none()),
        Action::Register { reserves, .. } => (reserves.as_ref()?, true),
        Action::ByVal(slot) => (slot, false),
        _ => return None,
    };
    let message = match slot.align.value {
        0 if has_default => return None,
        0 => "this action has no default alignment, so 0 is invalid".to_owned(),
        align if align > 0 && (align as u64).is_power_of_two() => return None,
        align => format!("the alignment {align} is not a power of two"),
    };
    let basis = if slot.align.value > 0 { slot.align.value } else { slot.size.value };
    let align = (basis.max(1) as u64).next_power_of_two();
    let finding = LINT.at_rule(backend, rule, message).level(Level::Error);
    let span = if finding.span.contains(slot.align.span) { slot.align.span } else { finding.span };
    let repair = edits::replace_number(backend, rule, slot.align.span, align);
    Some(
        Finding { span, ..finding }
            .help("llvm-tblgen accepts it, but llc asserts")
            .fix(Fix::changing_abi(format!("Align to {align}"), repair)),
    )
}

/// A rule, the size of its slot, and the type that does not fit.
type Overrun = (RuleId, u64, ValueType);

fn small_slots(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let overrun = |trace: &Trace, input: &Input| -> Option<Overrun> {
        let (event, part) = (trace.parts[0].events.last()?, &input.parts[0]);
        let Effect::Reserved { size, .. } = event.effect else { return None };
        let ty = event.location_type(part);
        (size < ty.store_size().min(part.value_type.store_size())).then_some(())?;
        // A size of 0 is that of each type, and the trace has only that of the first.
        let is_slot = matches!(&backend.target[event.rule].action,
            Action::Stack { slot, shadows } if slot.size.value != 0 || shadows.is_some());
        // Code that chooses what a convention sees may keep any type from a catch-all.
        let is_meant = analysis.entry.standing != Standing::Auxiliary
            || backend.program.compiled(event.rule).types.is_some();
        (is_slot && is_meant && !ty.is_scalable() && !ty.is_opaque()).then_some((event.rule, size, ty))
    };
    let is_for_parts =
        |&(rule, ..): &Overrun| backend.program.compiled(rule).wanted_flags().contains(Flags::SPLIT);
    let mut witnesses = analysis.up_to(Kind::Compound).witnesses_by(|trace, input| {
        overrun(trace, input).filter(|it| input.parts.len() == 1 || is_for_parts(it))
    });
    witnesses.extend(analysis.up_to(Kind::Legal).witnesses_by(overrun));
    witnesses.into_iter().map(|(overrun, witness)| small_slot(backend, overrun, witness)).collect()
}

fn small_slot(backend: &Backend, (rule, size, ty): Overrun, witness: Witness<'_>) -> Finding {
    let (analysis, input) = (witness.occurrence.analysis, witness.occurrence.input);
    let is_always_legal = CallSet::default().evaluate(&input.condition, input.flags()) == Some(true)
        && !blends_subtargets(backend, analysis);
    let compiled = backend.program.compiled(rule);
    let is_expected = compiled.types.is_some()
        || !compiled.code.is_empty() && analysis.vocabulary.types.contains(&ty)
        || analysis.vocabulary.types.contains(&ty) && is_always_legal
        || !analysis.lowering.legal.source.is_guess();
    let (needed, under) = (ty.store_size(), under_calling_conv(&witness.layout));
    LINT.at_rule(backend, rule, format!("{ty} needs {}, but its slot has {size}{under}", counted(needed, "byte")))
        .level(if is_expected { Level::Warning } else { Level::Note })
        .help("the value overlaps the next argument; enlarge the slot, or give the type a rule of its own above this one")
        .fix(Fix::changing_abi(format!("Give {ty} a slot of {}", counted(needed, "byte")), enlarge(backend, rule, ty)))
        .shown_by(witness.layout)
}

/// Leaves the slots of other types as they are, where it can.
fn enlarge(backend: &Backend, rule: RuleId, ty: ValueType) -> Option<Vec<crate::finding::Edit>> {
    let Action::Stack { slot, shadows } = &backend.target[rule].action else { return None };
    let compiled = backend.program.compiled(rule);
    let serves_smaller = compiled
        .types
        .as_ref()
        .is_none_or(|types| types.iter().any(|other| other.store_size() < ty.store_size()));
    if serves_smaller && compiled.is_unconditional() && shadows.is_none() {
        let own = format!("CCIfType<[{ty}], CCAssignToStack<{}, {}>>", ty.store_size(), slot.align.value);
        return edits::insert_before(backend, rule, &[own]);
    }
    edits::replace_number(backend, rule, slot.size.span, ty.store_size())
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{fixed, messages, rules};

    #[test]
    fn zero_is_a_default_only_for_a_plain_slot() {
        assert_eq!(messages(&LINT, &rules("CCAssignToStack<0, 0>")), [""; 0]);
        assert_eq!(
            messages(&LINT, &rules("CCPassByVal<4, 0>")),
            ["error: this action has no default alignment, so 0 is invalid"]
        );
        assert_eq!(
            messages(&LINT, &rules("CCAssignToStack<4, 3>")),
            ["error: the alignment 3 is not a power of two"]
        );
    }

    #[test]
    fn a_promoted_value_needs_only_its_own_bytes() {
        let list = r#"CCIfType<[i8], CCPromoteToType<i32>>, CCIf<"ValVT == MVT::i8", CCAssignToStack<1, 1>>, CCAssignToStack<4, 4>"#;
        assert_eq!(messages(&LINT, &(rules(list) + "\n// cclint.toml\nlegal = [\"i8\", \"i32\"]")), [""; 0]);
    }

    #[test]
    fn fixes_repair_the_slot() {
        assert_eq!(fixed(&LINT, LINT.bad), LINT.good);
        assert_eq!(fixed(&LINT, &rules("CCAssignToStack<4, 3>")), rules("CCAssignToStack<4, 4>"));
    }

    #[test]
    fn a_slot_of_the_types_own_size_fits_every_type() {
        let spec = rules("CCAssignToStack<0, 8>") + "\n// cclint.toml\nlegal = [\"i32\", \"i64\", \"v4i32\"]";
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }

    #[test]
    fn the_first_part_of_a_split_value_must_fit_too() {
        let spec = rules("CCIfType<[i32], CCIfSplit<CCAssignToStack<2, 8>>>, CCAssignToStack<4, 4>");
        assert_eq!(messages(&LINT, &spec), ["warning: i32 needs 4 bytes, but its slot has 2"]);
    }

    #[test]
    fn the_witness_avoids_types_that_this_entry_never_gets() {
        let spec = "include \"llvm/Target/Target.td\"
        def R0 : Register<\"r0\">;
        def CC : CallingConv<[
          CCIfType<[i32], CCPromoteToType<i64>>, CCIfType<[i64], CCAssignToReg<[R0]>>, CCAssignToStack<4, 8>]>;
        // ToyISelLowering.cpp
        Toy::Toy() { addRegisterClass(MVT::i64, &G); if (ST.hasHalves()) addRegisterClass(MVT::i32, &H); }
        SDValue Toy::LowerFormalArguments() const { if (!ST.hasHalves()) CCInfo.AnalyzeFormalArguments(Ins, CC); }";
        assert_eq!(messages(&LINT, spec), ["warning: i64 needs 8 bytes, but its slot has 4"]);
    }
}
