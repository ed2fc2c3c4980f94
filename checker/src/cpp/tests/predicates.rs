//! `CCIf` strings.

use super::*;

#[test]
fn tests_of_flags_and_the_call_are_simple() {
    use Condition::{All, Any, CallingConv, Flag, Variadic};
    let query = |name: &str| Condition::Query(name.into());
    let cases = [
        ("ArgFlags.isSExt() || !ArgFlags.isZExt()", Any(vec![Flag(Flags::SEXT), !Flag(Flags::ZEXT)])),
        (
            "State.isVarArg() && CallingConv::Fast != State.getCallingConv()",
            All(vec![Variadic, !CallingConv("Fast".into())]),
        ),
        ("!State.getMachineFunction().getSubtarget<ToySubtarget>().hasFPU()", !query("hasFPU()")),
        (
            "static_cast<const ToySubtarget&>(State.getMachineFunction().getSubtarget()).noPairs()",
            query("noPairs()"),
        ),
        ("State.getTarget().getSubtarget<ToySubtarget>().getLevel() < Toy::V2", !query("(getLevel() >= V2)")),
        ("State.getMachineFunction().getDataLayout().isLittleEndian()", !query("isBigEndian()")),
        (
            "State.getMachineFunction().getFunction().getParent()->getModuleFlag(\"v2\")!=nullptr",
            query("getModuleFlag(\"v2\")"),
        ),
        ("Subtarget->hasFPU()", query("hasFPU()")),
        ("ArgFlags.isVarArg()", Flag(Flags::UNNAMED)),
        ("!static_cast<ToyCCState *>(&State)->IsFixed(ValNo)", Flag(Flags::UNNAMED)),
        ("false", Condition::NEVER),
    ];
    for (text, expected) in cases {
        let predicate = interpreter("").predicate(text);
        assert!(matches!(&predicate, Predicate::Simple(it) if *it == expected), "{text}: {predicate:?}");
    }
}

#[test]
fn the_rest_runs_or_is_asked_about_the_part() {
    let cases: [(&str, &[&str], bool); 9] = [
        ("ValVT == MVT::i8 || ValVT == MVT::i64", &[], true),
        ("ArgFlags.getNonZeroOrigAlign() != Align(8)", &[], false),
        ("State.getMachineFunction().getDataLayout().getPointerSize() == 4", &[], true),
        ("isWide(LocVT) && !State.isAllocated(Toy::R0)", &[], true),
        ("State.getStackSize() < Toy::StackLimit", &[], true),
        ("static_cast<ToyCCState *>(&State)->WasFloat(ValNo)", &["part: WasFloat(ValNo)"], true),
        ("OrigTy->isIntegerTy(64)", &[], true),
        ("missing(ValNo)", &["part: (missing(ValNo))"], true),
        ("no  C++ )", &["part: (no C++ ))"], true),
    ];
    let interpreter = interpreter(
        "namespace Toy { const int StackLimit = 8; } bool isWide(MVT VT) { return VT.getSizeInBits() > 32; }",
    );
    let (target, layout) = (toy_target(), DataLayout::natural(32));
    for (text, answers, expected) in cases {
        let Predicate::Code(expression) = interpreter.predicate(text) else { panic!("simple: {text}") };
        let mut call = Answers(answers);
        let holds = expression.holds(
            &part("i64", Flags::empty()),
            &mut CallState::new(&target, &layout, &mut call),
            None,
        );
        assert_eq!(holds, Ok(expected), "{text}");
    }
}
