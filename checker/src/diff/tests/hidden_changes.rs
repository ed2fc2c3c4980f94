//! Changes that lie beside the code of a call, and that it reads all the same.

use crate::diff::{Verdict, compare_backends};
use crate::fixture::{Fixture, SOUND};

const REGISTERS: &str = "State.AllocateReg({Oak::R0, Oak::R1, Oak::R2, Oak::R3})";

/// The Fast convention takes its register by `take`, and `old` then becomes `new`.
fn verdict(declarations: &str, take: &str, (old, new): (&str, &str)) -> Verdict {
    let text = SOUND
        .replace(REGISTERS, take)
        .replace("static bool CC_Oak_Fast", &format!("{declarations}\nstatic bool CC_Oak_Fast"));
    assert!(text.contains(old), "{old}");
    let [old, new] = [&text, &text.replace(old, new)].map(|it| Fixture::new(it));
    compare_backends(&old.backend, &new.backend).verdict()
}

#[test]
fn the_implicit_value_of_an_enumerator() {
    let take = "State.AllocateReg(Oak::R0 + Count)";
    let with = |change| verdict("enum { First = 1, Second, Count, Last };", take, change);
    assert_eq!(
        [with(("Second, ", "")), with(("First = 1", "First = 0")), with((", Last", ""))],
        [Verdict::Different, Verdict::Different, Verdict::Equal]
    );
}

#[test]
fn a_constant_in_a_statement_that_cannot_be_read() {
    let take = "State.AllocateReg(Oak::R0 + ({ Count; }))";
    assert_eq!(verdict("static const int Count = 1;", take, ("Count = 1", "Count = 2")), Verdict::Unknown);
}

#[test]
fn the_order_of_an_aggregates_fields() {
    let declarations = "struct Plan { unsigned Start; unsigned Spare; }; static const Plan Chosen = {0, 2};";
    let change = ("unsigned Start; unsigned Spare;", "unsigned Spare; unsigned Start;");
    assert_eq!(
        verdict(declarations, "State.AllocateReg(Oak::R0 + Chosen.Start)", change),
        Verdict::Different
    );
}

#[test]
fn a_variable_that_becomes_static() {
    let declarations = "static unsigned next(unsigned From) { unsigned Count = 0; return From + Count++; }";
    let change = ("unsigned Count", "static unsigned Count");
    assert_ne!(verdict(declarations, "State.AllocateReg(next(Oak::R0))", change), Verdict::Equal);
}

#[test]
fn a_class_that_is_read_through_a_pointer() {
    let declarations = "static const TargetRegisterClass *Words = &Oak::GPRRegClass;";
    let change = (r#"32, (sequence "R%u", 0, 15)"#, r#"32, (sequence "R%u", 15, 0)"#);
    assert_eq!(verdict(declarations, "State.AllocateReg(Words->getRegister(0))", change), Verdict::Different);
}

#[test]
fn the_features_of_a_cpu() {
    let heeding = SOUND
        .replace(
            r#"(StringRef FS) { ParseSubtargetFeatures("", "","#,
            "(StringRef FS, StringRef CPU) { ParseSubtargetFeatures(CPU, CPU,",
        )
        .replace("start(FS)", "start(FS, CPU)");
    let with = |features: &str| {
        Fixture::new(&heeding.replace(
            "def Oak : Target;",
            &format!("def Oak : Target; def : Processor<\"acorn\", NoItineraries, [{features}]>;"),
        ))
    };
    let verdict = |new: &str| compare_backends(&with("").backend, &with(new).backend).verdict();
    assert_eq!([verdict(""), verdict("FeatureTiny")], [Verdict::Equal, Verdict::Different]);
}

/// Whether a rule behind the predicate is found dead, and whether deleting it is then proved safe.
fn deletion(predicate: &str, declarations: &str, in_callee: &str) -> Option<bool> {
    let rule = format!("  CCIf<\"{predicate}\", CCIfType<[i32], CCAssignToReg<[R3]>>>,\n  CCIfByVal");
    let text = SOUND
        .replace("  CCIfByVal", &rule)
        .replace("static bool CC_Oak_Fast", &format!("{declarations}\nstatic bool CC_Oak_Fast"))
        .replace("  State.AnalyzeFormalArguments", &format!("{in_callee} State.AnalyzeFormalArguments"));
    let fixture = Fixture::new(&text);
    let mut dead = fixture.findings().into_iter().find(|it| it.lint == "unreachable-rule")?;
    fixture.backend.prove_fixes(&mut dead.fixes);
    Some(!dead.fixes[0].changes_abi)
}

#[test]
fn a_rule_may_live_by_a_global_that_the_lowering_sets() {
    let with = |statement| deletion("IsWide", "static bool IsWide = false;", statement);
    assert_eq!([with(""), with("IsWide = Ins.size() > 2;")], [Some(true), None]);
}

#[test]
fn a_rule_may_live_under_a_macro_of_the_build() {
    let declarations = "#ifdef OAK_WIDE\nstatic bool isWide() { return true; }\n#else\nstatic bool isWide() { return false; }\n#endif";
    assert_eq!(deletion("isWide()", declarations, ""), Some(false));
}
