use super::*;
use crate::fixture::Fixture;

fn compared(old: &str, new: &str) -> Comparison {
    let [old, new] = [old, new].map(|list| {
        Fixture::new(&format!("def CC : CallingConv<[{list}]>;\n// cclint.toml\nlegal = [\"i32\", \"f32\"]"))
    });
    compare_backends(&old.backend, &new.backend).conventions.swap_remove(0)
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
        compare_backends(&old.backend, &new.backend).save_lists
    };
    assert_eq!(changes("R5, R4"), []);
    assert_eq!(
        changes("R5, R6"),
        [SaveListChange { list: "CSR".into(), added: vec!["R6".into()], removed: vec!["R4".into()] }]
    );
}
