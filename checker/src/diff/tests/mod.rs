mod hidden_changes;

use super::*;
use crate::fixture::{Fixture, SOUND};

fn compared(old: &str, new: &str) -> Comparison {
    let [old, new] = [old, new].map(|list| {
        Fixture::new(&format!("def CC : CallingConv<[{list}]>;\n// cclint.toml\nlegal = [\"i32\", \"f32\"]"))
    });
    let [old, new] = [&old, &new].map(|it| Side { backend: &it.backend, convention: "CC".into() });
    compare(old, new).unwrap()
}

fn shortest(old: &str, new: &str) -> String {
    let Difference { old, new } = compared(old, new).differences.swap_remove(0);
    format!("({}) {} / {}", old.signature, old.places(), new.places())
}

const INTS: &str = "CCIfType<[i32], CCAssignToReg<[R0, R1]>>";
const FLOATS: &str = "CCIfType<[f32], CCAssignToReg<[F0]>>";
const STACK: &str = "CCAssignToStack<4, 4>";

#[test]
fn reordering_independent_rules_is_equal() {
    assert_eq!(
        compared(&format!("{INTS}, {FLOATS}, {STACK}"), &format!("{FLOATS}, {INTS}, {STACK}")).verdict(),
        Verdict::Equal
    );
}

#[test]
fn a_new_shadow_shows_on_a_later_argument() {
    let shadowing = format!("{INTS}, CCIfType<[f32], CCAssignToRegWithShadow<[F0], [R0]>>, {STACK}");
    assert_eq!(shortest(&format!("{INTS}, {FLOATS}, {STACK}"), &shadowing), "(f32, i32) F0, R0 / F0, R1");
}

#[test]
fn an_alignment_shows_only_after_another_bank_has_spilled() {
    let with = |align| format!("CCIfType<[i32], CCAssignToStack<8, {align}>>, {FLOATS}, {STACK}");
    assert_eq!(shortest(&with(4), &with(8)), "([2 x f32], i32) F0 stack+0, stack+4 / F0 stack+0, stack+8");
}

#[test]
fn an_unreadable_handler_is_equal_only_to_itself() {
    let handler = |name| format!(r#"CCIfType<[i32], CCCustom<"{name}">>"#);
    let verdict =
        |new: String| compared(&format!("{}, {INTS}, {FLOATS}, {STACK}", handler("a")), &new).verdict();
    assert_eq!(verdict(format!("{FLOATS}, {}, {INTS}, {STACK}", handler("a"))), Verdict::Equal);
    assert_eq!(verdict(format!("{}, {INTS}, {FLOATS}, {STACK}", handler("b"))), Verdict::Unknown);
    assert_eq!(verdict(format!("{}, {FLOATS}, {STACK}", handler("a"))), Verdict::Unknown);
}

#[test]
fn save_lists_are_compared_as_sets() {
    let changes = |new: &str| {
        let [old, new] =
            ["R4, R5", new].map(|list| Fixture::new(&format!("def CSR : CalleeSavedRegs<(add {list})>;")));
        compare_backends(&old.backend, &new.backend)
            .save_lists
            .into_iter()
            .map(|it| (it.added, it.removed))
            .collect::<Vec<_>>()
    };
    assert_eq!(changes("R5, R4"), []);
    assert_eq!(changes("R5, R6"), [(vec!["R6".into()], vec!["R4".into()])]);
}

#[track_caller]
fn edited(edits: &[(&str, &str)]) -> BackendComparison {
    let text = edits.iter().fold(SOUND.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    compare_backends(&Fixture::new(SOUND).backend, &Fixture::new(&text).backend)
}

#[track_caller]
fn first_change(old: &str, new: &str) -> String {
    let whole = edited(&[(old, new)]);
    let Some(Change { difference: both @ Difference { old, new }, .. }) = whole.changes.first() else {
        panic!("{whole:?}")
    };
    format!(
        "{:?} ({}){}: {} / {}",
        both.role(),
        old.signature,
        new.when(|_| true),
        old.places(),
        new.places()
    )
}

#[test]
fn names_comments_and_unrelated_code_are_no_change() {
    let whole = edited(&[
        ("CC_Oak_Paired", "CC_Pairs"),
        ("RetCC_Oak", "Results"),
        ("CC_Oak_Fast", "quickly"),
        ("CSR_Oak_Most", "CSR_Many"),
        ("Locs", "Places"),
        (
            "  if (Dots)\n    spill(MF, State);",
            "  assert(Id < 99); // Why\n  if (Dots) { spill(MF, State); }",
        ),
        ("  setOperationAction(", "  setOperationAction(ISD::MUL, MVT::i32, Expand);\n  setOperationAction("),
        (
            "// OakSelectors.cpp\n",
            "// OakSelectors.cpp\nSDValue OakLowering::combine(SDNode *N) const { return 1; }\n",
        ),
        (
            "def Oak : Target;",
            "def CC_Spare : CallingConv<[CCAssignToStack<4, 4>]>;\ndef CSR_Spare : CalleeSavedRegs<(add R1)>;\ndef Oak : Target;",
        ),
    ]);
    assert_eq!(whole.verdict(), Verdict::Equal, "{whole:?}");
    assert_eq!(
        digest(&Fixture::new(SOUND).backend),
        digest(&Fixture::new(&SOUND.replace("Locs", " /**/ Places")).backend)
    );
}

#[test]
fn rules_may_move_to_another_convention() {
    let tail = "  CCIfType<[i32, f32], CCAssignToStack<4, 4>>,\n";
    let helper = "def CC_Words : CallingConv<[CCAssignToStack<4, 4>]>;\ndef CC_Oak :";
    let whole =
        edited(&[(tail, "  CCIfType<[i32, f32], CCDelegateTo<CC_Words>>,\n"), ("def CC_Oak :", helper)]);
    assert_eq!(whole.verdict(), Verdict::Equal, "{whole:?}");
}

#[test]
fn each_half_of_an_abi_has_its_witness() {
    assert_eq!(first_change("[R0, R1, R2]", "[R0, R2, R1]"), "Arguments (i32, i32): R0, R1 / R0, R2");
    assert_eq!(
        first_change("{Oak::R0, Oak::R1, Oak::R2, Oak::R3}", "{Oak::R1}"),
        "Arguments (i32) when CallingConv::Fast: R0 / R1"
    );
    assert_eq!(
        first_change("Id == CallingConv::Fast ?", "Id != CallingConv::Fast ?"),
        "Arguments (f32): S0 / stack+0"
    );
    assert_eq!(
        first_change("CCAssignToReg<[R0, R1]>>]>;\ndef CSR", "CCAssignToReg<[R0]>>]>;\ndef CSR"),
        "Results (i32, i32): R0, R1 / through a hidden pointer"
    );
    assert_eq!(
        first_change(
            "CCIfNotVarArg<CCIfType<[f32], CCAssignToReg<[S0, S1]>>>",
            "CCIfType<[f32], CCAssignToReg<[S0, S1]>>"
        ),
        "Variadic (f32, ...): stack+0 / S0"
    );
    assert_eq!(
        first_change("  addRegisterClass(MVT::f32, &Oak::SPRRegClass);", ""),
        "Arguments (f32): S0 / R0"
    );
}

#[test]
fn a_change_names_the_machines_that_have_it() {
    let whole = edited(&[("CCAssignToStack<16, 4>", "CCAssignToStack<16, 16>")]);
    assert!(!whole.changes.is_empty() && whole.machines.len() > whole.changes[0].machines.len(), "{whole:?}");
    assert!(whole.changes.iter().flat_map(|it| &it.machines).all(|it| it.features.contains("+vectors")));
}

#[test]
fn the_stack_and_the_saved_registers_count() {
    let whole = edited(&[
        ("Align(8), 0", "Align(16), 0"),
        ("    return CSR_Oak_Most_SaveList;", "    return CSR_Oak_SaveList;"),
    ]);
    assert_eq!(
        whole.changes[0].details,
        Vec::from_iter(Detail::of("stack alignment", ["8".into(), "16".into()]))
    );
    let SaveListChange { calling_conv, removed, .. } = &whole.save_lists[0];
    assert_eq!((*calling_conv, &removed[..]), (Some("PreserveMost".into()), &["R2".into()][..]));
}

#[test]
fn a_change_that_no_signature_shows_is_unknown_and_has_a_place() {
    let whole = edited(&[(
        "static CCAssignFn *pick(CallingConv::ID Id) { return",
        "static CCAssignFn *pick(CallingConv::ID Id) { log(Id); return",
    )]);
    assert_eq!(whole.verdict(), Verdict::Unknown);
    assert!(whole.doubts[0].starts_with("`pick` has changed at OakLowering.cpp:"), "{whole:?}");
}

#[test]
fn a_renamed_register_is_the_same_one() {
    let with = |name: &str| {
        let text = format!(
            "include \"llvm/Target/Target.td\"\ndef {name} : Register<\"r0\">;\ndef GPR : RegisterClass<\"T\", [i32], 32, (add {name})>;
             def CC : CallingConv<[CCAssignToReg<[{name}]>, {STACK}]>;"
        );
        Fixture::new(&text).backend
    };
    assert_eq!(compare_backends(&with("R0"), &with("A0")).verdict(), Verdict::Equal);
}

#[test]
fn a_fix_is_safe_only_in_every_expansion_and_under_every_macro() {
    let is_safe = |text: &str| {
        let fixture = Fixture::new(text);
        let mut fixes: Vec<_> =
            fixture.findings().into_iter().flat_map(|it| it.fixes).filter(|it| !it.changes_abi).collect();
        assert_eq!(fixes.len(), 1, "{text}");
        fixture.backend.prove_fixes(&mut fixes);
        !fixes[0].changes_abi
    };
    let with_macro = |other: &str| {
        format!(
            "#ifdef WIDE\ndefvar Spilled = [{other}];\n#else\ndefvar Spilled = [i32];\n#endif
             def CC : CallingConv<[CCIfType<Spilled, {STACK}>, {INTS}, {FLOATS}, {STACK}]>;"
        )
    };
    assert!(is_safe(&with_macro("i32, i64")));
    assert!(!is_safe(&with_macro("i64")));
    assert!(!is_safe(&format!("def CC : CallingConv<[{STACK}, {INTS}, {FLOATS}][0...1]>;")));
}

#[test]
fn two_queries_with_one_name_are_two() {
    let rule = |unit: &str| format!(r#"CCIf<"ST.{unit}().isOn()", {INTS}>"#);
    assert_ne!(
        compared(&format!("{}, {STACK}", rule("fpu")), &format!("{}, {STACK}", rule("dsp"))).verdict(),
        Verdict::Equal
    );
    let both = Fixture::new(&format!("def CC : CallingConv<[{}, {}, {STACK}]>;", rule("fpu"), rule("dsp")));
    assert!(both.findings().iter().all(|it| it.lint != "unreachable-rule"));
}
