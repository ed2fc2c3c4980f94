use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::comparison::{Arity, first_overflow, shortest_difference};
use super::toy::{callee, tablegen};
use super::{declared_analyses, party, plainest_call_set, sides};
use crate::analysis::{Analysis, SaveConflict};
use crate::assignment::Sides;
use crate::backend::Backend;
use crate::call::Condition;
use crate::call::Selector::{FastIsel, GlobalIsel};
use crate::exploration::CallSet;
use crate::finding::{Finding, Level};
use crate::layout::{Layout, Place};
use crate::lints::registers::callee_saved_conflict::conflicts;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::machine::{Lowered, SharedRuns, Side, Site};
use crate::types::{Flags, Signature};

macro_rules! example {
    ($convention:literal) => {
        concat!(
            tablegen!(),
            "def CC_Toy_Old : CallingConv<[CCAssignToStack<4, 4>]>;\n",
            callee!("", ""),
            "
bool ToyCallLowering::lowerFormalArguments(MachineIRBuilder &Builder, const Function &F) const {
  SmallVector<ArgInfo, 8> Parts;
  for (const Argument &Arg : F.args())
    Parts.push_back(ArgInfo({}, Arg, Arg.getArgNo()));
  IncomingValueAssigner Assigner(",
            $convention,
            ");
  ToyIncomingHandler Handler(Builder);
  return determineAndHandleAssignments(Handler, Assigner, Parts, Builder, F.getCallingConv(), F.isVarArg());
}"
        )
    };
}

pub(crate) static LINT: Lint = Lint {
    name: "selector-mismatch",
    group: Group::Contract,
    level: Level::Warning,
    summary: "GlobalISel or FastISel treats a call otherwise than SelectionDAG.",
    explanation: "Code from one selector calls code from another, so all must agree. cclint runs GlobalISel's \
`CallLowering` and FastISel's `fastLowerCall` beside SelectionDAG's lowering, and reports a call that one of them takes \
on, and then:

- puts an argument or a result in another place, or in none. FastISel skips `getRegisterTypeForCallingConv`, so the \
rules see the types before it.
- does not demote a large result, for want of a `canLowerReturn`.
- does not spill a variadic function's argument registers for `va_start`, unless its legalizer has no \
rule for `G_VASTART`.
- leaves a result's register in the save list, from which SelectionDAG takes it.

Returning false before the convention runs falls back on SelectionDAG, and is not reported.",
    bad: example!("CC_Toy_Old"),
    good: example!("CC_Toy"),
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let defines = |name| !backend.cpp.functions(name).is_empty();
    let has_global = backend.facts.has_global_isel && defines("LowerFormalArguments");
    let of_analysis = |analysis| {
        let Some(call_set) = plainest_call_set(analysis).filter(CallSet::is_general) else {
            return Vec::new();
        };
        let call = Call { backend, analysis, call_set };
        let has_fast = defines("fastLowerCall") && analysis.is_for_arguments();
        let (fast, global) = rayon::join(
            || has_fast.then(|| call.in_fast_isel()),
            || has_global.then(|| call.in_global_isel()),
        );
        fast.into_iter().chain(global).flatten().collect()
    };
    declared_analyses(backend)
        .collect_vec()
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(of_analysis)
        .collect()
}

/// The plainest call that an entry convention serves.
struct Call<'b> {
    backend: &'b Backend,
    analysis: &'b Analysis,
    call_set: CallSet,
}

impl Call<'_> {
    fn sides(&self) -> Option<Sides<'_>> {
        self.backend.sides(self.analysis, &self.call_set)
    }

    fn finding(
        &self,
        (other, own): (&Lowered, &Lowered),
        message: String,
        layout: Layout,
    ) -> Option<Finding> {
        let finding = LINT.at(other.entry?, message).within(self.analysis.name());
        Some(finding.label(own.entry?, "SelectionDAG's lowering").shown_by(layout))
    }

    fn in_global_isel(&self) -> Vec<Finding> {
        let (analysis, is_variadic) = (self.analysis, self.call_set.is_variadic == Some(true));
        let mut findings = match analysis.is_for_arguments() {
            true => {
                let both = sides(analysis).map(|site| (site, is_variadic));
                let calls = both.into_iter().chain((!is_variadic).then_some((Site::CallOperands, true)));
                let place =
                    |(site, is_variadic): (Site, bool)| self.other_place(site.by(GlobalIsel), is_variadic);
                let places = calls.collect_vec().into_par_iter().map(place);
                places.chain([self].into_par_iter().map(Self::no_spill)).collect()
            }
            false => vec![self.other_place(Site::Return.by(GlobalIsel), false), self.no_demotion()],
        };
        if !analysis.is_for_arguments() && self.backend.adjusts_save_lists() {
            findings.extend(conflicts(self.backend, analysis).iter().map(|it| self.result_restored(it)));
        }
        findings.into_iter().flatten().map(|it| it.under(GlobalIsel)).collect()
    }

    /// Only a selector that starts otherwise is compared at length.
    fn other_place(&self, side: Side, is_variadic: bool) -> Option<Finding> {
        let (sides, pair) = (self.sides()?, [side, side.site.into()]);
        let words = Signature {
            arguments: vec![sides.word().into(); 1 + usize::from(is_variadic)],
            named: is_variadic.then_some(1),
        };
        let start = |layout: Layout| (layout.convention, layout.stack_start, layout.places());
        let first = sides.lay_out(side, &words).filter(|it| it.arguments.iter().all(|it| it.is_placed()))?;
        (start(first) != start(sides.lay_out(side.site, &words)?)).then_some(())?;
        let arity = if is_variadic { Arity::OneNamed } else { Arity::Fixed };
        let [other, own] = shortest_difference(sides, pair, arity).filter(|it| it.is_proved)?.layouts;
        let runs = pair.map(|side| sides.run(side, &own.signature));
        let [there, here] = [&other, &own].map(|it| it.arguments[own.arguments.len() - 1].places());
        let message = format!(
            "{} has the {} use {there} for {} {} ({}){}, where SelectionDAG uses {here}",
            if side.selector == FastIsel { "FastISel" } else { "GlobalISel" },
            party(side.site),
            if own.is_results { "result" } else { "argument" },
            own.arguments.len(),
            own.signature.arguments.last()?,
            under_calling_conv(&own)
        );
        let finding = self.finding((Some(&runs[0]).filter(|it| it.is_taken)?, &runs[1]), message, own)?;
        Some(
            finding.help(
                "run the same convention, after the same reserved stack, or return false for such calls",
            ),
        )
    }

    fn no_demotion(&self) -> Option<Finding> {
        self.backend.cpp.functions("canLowerReturn").is_empty().then_some(())?;
        let sides = self.sides()?;
        let demoted = first_overflow(sides, Site::Return.into()).filter(|it| it.is_demoted)?;
        let other = sides.lay_out(Site::Return.by(GlobalIsel), &demoted.signature)?;
        let last = other.arguments.last()?.parts.last()?;
        (last.place == Place::Unassigned && !last.trace.is_empty()).then_some(())?;
        let runs = [Site::Return.by(GlobalIsel), Site::Return.into()]
            .map(|side| sides.run(side, &demoted.signature));
        let message = format!(
            "GlobalISel does not demote a result of ({}) as SelectionDAG does, and `{}` has no place for it",
            demoted.signature, other.convention
        );
        let help = "override `canLowerReturn` with `checkReturn`, and where it refuses call `insertSRetIncomingArgument` and `insertSRetStores`";
        Some(self.finding((&runs[0], &runs[1]), message, demoted)?.help(help))
    }

    /// A selector may fall back on some machines and not on others, so each is tried.
    fn no_spill(&self) -> Option<Finding> {
        self.backend.facts.variadics.spills?;
        let machines = self.analysis.on_each_machine(&CallSet::default());
        let mut calls =
            machines.filter_map(|it| self.analysis.narrow(&it, &Condition::Variadic, Flags::empty()));
        let mut runs = FxHashMap::<_, SharedRuns<_>>::default();
        let on_machine = |call_set: CallSet| {
            let instance = self.backend.facts.instance(call_set.machines())?;
            let alike = runs.entry((call_set.calling_conv, call_set.assumptions().to_vec())).or_default();
            alike.on(instance, || self.no_spill_in(&call_set)).result.clone()
        };
        calls.find_map(on_machine).filter(|_| !self.legalizer_refuses_va_start())
    }

    /// A function that reads its unnamed arguments then falls back, and needs no spill.
    fn legalizer_refuses_va_start(&self) -> bool {
        let names = |name| self.backend.cpp.is_in_any_file(name);
        (names("getActionDefinitionsBuilder") || names("computeTables")) && !names("G_VASTART")
    }

    fn no_spill_in(&self, call_set: &CallSet) -> Option<Finding> {
        let sides = self.backend.sides(self.analysis, call_set)?;
        let (target, signature) =
            (&self.backend.target, Signature { arguments: vec![sides.word().into(); 2], named: Some(1) });
        let named = Signature { arguments: vec![sides.word().into()], named: Some(1) };
        let other = Some(sides.run(Site::FormalArguments.by(GlobalIsel), &named)).filter(|it| it.is_taken)?;
        let layout = sides.lay_out(Site::CallOperands, &signature)?;
        let register = target.register_ids[&layout.arguments[1].registers().next()?];
        let reads = |run: &Lowered| run.moves.live_ins.iter().any(|it| target.alias(it.value, register));
        let own =
            (!reads(&other)).then(|| sides.run(Site::FormalArguments, &named)).filter(|it| reads(it))?;
        let message = format!(
            "GlobalISel takes a variadic function{} and does not spill {}, where an unnamed argument arrives",
            under_calling_conv(&layout),
            target[register].name
        );
        Some(self.finding((&other, &own), message, layout)?.help(
            "store the unused argument registers as SelectionDAG does, or return false if `F.isVarArg()`",
        ))
    }

    fn result_restored(&self, conflict: &SaveConflict) -> Option<Finding> {
        let dropped = conflict.dropped_at?;
        let sides = self.backend.sides(self.analysis, &conflict.call_set)?;
        let other = Some(sides.run(Site::Return.by(GlobalIsel), &conflict.layout.signature))
            .filter(|it| it.is_taken && it.moves.unsaved.is_empty())?;
        let (name, under) =
            (self.backend.target[conflict.register].name, under_calling_conv(&conflict.layout));
        let finding = LINT.at(
            other.entry?,
            format!(
                "GlobalISel leaves {name} in the save list{under}, so the epilogue overwrites the result"
            ),
        );
        let finding = finding.within(self.analysis.name()).label(dropped, "SelectionDAG takes it out here");
        Some(
            finding
                .help("call `disableCalleeSavedRegister` for the result's registers")
                .shown_by(conflict.layout.clone()),
        )
    }

    fn in_fast_isel(&self) -> Vec<Finding> {
        let side = Site::CallOperands.by(FastIsel);
        let findings = self.other_place(side, false).into_iter().chain(self.unplaced_type(side));
        findings.map(|it| it.under(FastIsel)).collect()
    }

    /// A legal type that the rules never see from SelectionDAG, since a hook recasts it.
    fn unplaced_type(&self, side: Side) -> Option<Finding> {
        let legal = self.analysis.lowering.legal.iter().filter(|_| self.backend.facts.recasts_parts);
        legal.filter(|(ty, _)| !self.analysis.vocabulary.types.contains(ty)).find_map(|(ty, legality)| {
            let call = Condition::All(vec![!Condition::Variadic, legality.condition.clone()]);
            let call_set = self
                .analysis
                .narrow(&CallSet::default(), &call, Flags::empty())
                .filter(CallSet::is_general)?;
            let (sides, signature) = (
                self.backend.sides(self.analysis, &call_set)?,
                Signature { arguments: vec![ty.into()], named: None },
            );
            let own = sides.lay_out(side.site, &signature).filter(|it| it.arguments[0].is_placed())?;
            let [part] = &own.arguments[0].parts[..] else { return None };
            let other = (part.value_type != ty).then(|| sides.lay_out(side, &signature))??;
            other.parts().find(|it| it.place == Place::Unassigned && !other.is_refused())?;
            let runs = [side, side.site.into()].map(|side| sides.run(side, &signature));
            runs[0].state.as_ref().filter(|it| !it.entered.is_empty())?;
            let message = format!(
                "FastISel hands {ty} to `{}`, which has no place for it; SelectionDAG recasts it to {} first",
                other.convention, part.value_type
            );
            let help = format!(
                "add `CCIfType<[{ty}], CCBitConvertToType<{}>>`, or return false for that type",
                part.value_type
            );
            Some(self.finding((&runs[0], &runs[1]), message, own.clone())?.help(help))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::fixture::Fixture;
    use crate::lints::tests::messages;

    #[test]
    fn a_selector_that_falls_back_is_not_judged() {
        let expected =
            "warning: GlobalISel has the callee use stack+0 for argument 1 (i32), where SelectionDAG uses R0";
        assert_eq!(messages(&LINT, LINT.bad), [expected]);
        let declining = LINT
            .bad
            .replace("  SmallVector<ArgInfo", "  if (!F.arg_empty()) return false;\n  SmallVector<ArgInfo");
        assert_eq!(messages(&LINT, &declining), [""; 0]);
    }

    #[test]
    fn the_wide_view_of_a_register_is_the_same_place() {
        let wide = r##"def low : SubRegIndex<32>;
        foreach i = 0...1 in def W#i : RegisterWithSubRegs<"w"#i, [!cast<Register>("R"#i)]> {
          let SubRegIndices = [low]; }
        def CC_Toy_Old : CallingConv<[CCPromoteToType<i64>, CCAssignToReg<[W0, W1]>, "##;
        let text = LINT.bad.replace("def CC_Toy_Old : CallingConv<[", wide);
        assert_eq!(messages(&LINT, &text), [""; 0]);
        let swapped = messages(&LINT, &text.replace("[W0, W1]", "[W1, W0]"));
        assert!(
            swapped[0].contains("use W1 for argument 1 (i32), where SelectionDAG uses R0"),
            "{swapped:?}"
        );
    }

    #[test]
    fn the_reproducer_asks_for_the_selector() {
        let fixture = Fixture::new(LINT.bad);
        let finding = fixture.findings().into_iter().find(|it| it.lint == LINT.name).unwrap();
        let text = crate::repro::reproducer(&finding, &fixture.backend).unwrap();
        assert!(text.lines().next().unwrap().ends_with(" -global-isel < %s"), "{text}");
    }
}
