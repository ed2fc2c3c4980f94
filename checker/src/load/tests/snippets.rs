use super::*;

fn snippet(lists: &[(&str, &str)]) -> Loaded {
    let mut rules = lists.iter().map(|(ty, list)| format!("CCIfType<[{ty}], CCAssignToReg<[{list}]>>"));
    file(&format!("def CC : CallingConv<[{}]>;", rules.join(", ")))
}

#[test]
fn a_register_covers_the_numbers_up_to_the_next_of_its_width() {
    let loaded = snippet(&[
        ("i32", "R_33_d, R_41_d"),
        ("i16", "R_33_w, R_37_w, R_41_w"),
        ("i8", "R_33_b, R_35_b, R_39_b, R_47_b, R_49_b"),
    ]);
    assert_eq!(problems(&loaded), ["snippet: CC"]);
    let target = &loaded.target;
    assert_eq!(aliases(target, "R_35_b"), "R_33_d R_33_w");
    assert_eq!(aliases(target, "R_41_d"), "R_47_b R_41_w");
    assert_eq!(aliases(target, "R_49_b"), "");
    assert_eq!(target[id(target, "R_37_w")].bits, Some(16));
}

#[test]
fn views_that_are_numbered_alike_overlap_one_to_one() {
    let target = snippet(&[("i32", "r0d, r1d, r8d"), ("i8", "r0b, r1b, r2b"), ("i64", "r0q")]).target;
    assert_eq!(aliases(&target, "r1d"), "r1b");
    assert_eq!(aliases(&target, "r0q"), "r0b r0d");
}

#[test]
fn other_names_do_not_overlap() {
    let target = snippet(&[("i8, i32", "W0, W1"), ("i64", "X0, X1")]).target;
    assert_eq!(aliases(&target, "X0"), "");
    assert_eq!(target[id(&target, "W1")].bits, Some(32));
}

#[test]
fn strings_name_inferred_registers_too() {
    let loaded = file(
        r#"def CC : CallingConv<[CCAssignToRegTuple<["A_B"]>]>;
           def Saved : CalleeSavedRegs<(add LR, (sequence "R%u", 4, 5))>;"#,
    );
    assert_eq!(problems(&loaded), ["snippet: CC"]);
    assert_eq!(names(&loaded.target, (0..4).map(RegisterId)), "A_B LR R4 R5");
}

#[test]
fn a_snippet_may_include_one_of_llvms_headers() {
    let loaded =
        file("include \"llvm/Target/TargetCallingConv.td\"\ndef CC : CallingConv<[CCPassIndirect<i8>]>;");
    assert_eq!(problems(&loaded), ["snippet: CC"]);
}

#[test]
fn other_tablegen_gets_no_finding() {
    for text in [
        "",
        "def ADD : Format<0, (outs GPR:$d), [(set GPR:$d, (add GPR:$a, GPR:$b))]>;",
        "include \"mlir/IR/OpBase.td\"\ndef Add : Op<Dialect, \"CallingConv<\">;",
        "class Register<int n>; class Target; def A : Register<1>;",
    ] {
        let loaded = file(text);
        assert_eq!((loaded.is_snippet, problems(&loaded)), (false, vec![]), "{text}");
    }
}
