use super::*;

const PAIR: &str = r#"class Pair<list<Register> parts> : RegisterWithSubRegs<"", parts> {
    let SubRegIndices = [lo, hi];
}"#;

#[test]
fn set_operators_keep_their_order() {
    for (set, expected) in [
        ("(add R3, [R1, R3], (add R0))", "R3 R1 R0"),
        ("(sub Low, R1, (add R2, R7))", "R0 R3"),
        ("(and (add R3, R5, R1), Low)", "R3 R1"),
        ("(shl Low, 3)", "R3"),
        ("(shl Low, 9)", ""),
        ("(trunc Low, 2)", "R0 R1"),
        ("(rotl Low, 5)", "R1 R2 R3 R0"),
        ("(rotr Low, 1)", "R3 R0 R1 R2"),
        ("(rotl Low, -1)", "R3 R0 R1 R2"),
        ("(rotl (add), 1)", ""),
        ("(decimate Low, 3)", "R0 R3"),
        ("(interleave (add R7, R6), Low)", "R7 R0 R6 R1 R2 R3"),
        ("(sequence \"R%u\", 7, 2, 2)", "R7 R5 R3"),
        ("(sequence \"R%d\", 4, 4)", "R4"),
    ] {
        let target = clean(&format!(
            r#"def Low : RegisterClass<"T", [i32], 32, (sequence "R%u", 0, 3)>;
               def Saved : CalleeSavedRegs<{set}>;"#
        ));
        let saved = target.save_lists[0].registers.iter().map(|register| register.value);
        assert_eq!(names(&target, saved), expected, "{set}");
    }
}

#[test]
fn a_bad_set_is_reported_where_it_is_written() {
    for (set, expected) in [
        ("(sub R0)", "invalid-definition: (sub R0)"),
        ("(and R0, R1, R2)", "invalid-definition: (and R0, R1, R2)"),
        ("(shl R0, -1)", "invalid-definition: -1"),
        ("(decimate R0, 0)", "invalid-definition: 0"),
        ("(trunc R0, R1)", "invalid-definition: R1"),
        ("(add R0, 5)", "invalid-definition: 5"),
        ("(add R0, i32)", "invalid-definition: i32"),
        ("(R0 R1)", "invalid-definition: R0"),
        ("(sequence \"R%u\", 0, 3, 0)", "invalid-definition: (sequence \"R%u\", 0, 3, 0)"),
        ("(sequence \"R%u\", 6, 999999999)", "undefined-name: (sequence \"R%u\", 6, 999999999)"),
        ("(sequence \"R0\", 0, 999999999)", "invalid-definition: (sequence \"R0\", 0, 999999999)"),
    ] {
        assert_eq!(problems(&backend(&format!("def Saved : CalleeSavedRegs<{set}>;"))), [expected]);
    }
}

#[test]
fn aliasing_follows_units_and_is_not_transitive() {
    let target = clean(&format!(
        r#"{PAIR} def D0 : Pair<[R0, R1]>; def D1 : Pair<[R2, R3]>; def Q : Pair<[D0, D1]>;
           def X : Register<"x"> {{ let Aliases = [D0]; }}"#
    ));
    assert_eq!(aliases(&target, "R0"), "Q D0");
    assert_eq!(aliases(&target, "X"), "Q D0");
    assert_eq!(aliases(&target, "D1"), "Q R2 R3");
    assert_eq!(names(&target, target[id(&target, "Q")].sub_registers.clone()), "D0 R0 R1 D1 R2 R3");
}

#[test]
fn tuples_zip_their_sets_and_follow_the_registers() {
    let target = clean(
        r#"def Pairs : RegisterTuples<[lo, hi], [(add R2, R0, R4), (add R3, R1)], ["p2", "p0"]>;
           def Wide : RegisterClass<"T", [i64], 64, (add Pairs)>;"#,
    );
    assert_eq!(names(&target, (7..10).map(RegisterId)), "R7 R0_R1 R2_R3");
    assert_eq!(names(&target, target.classes[0].members.clone()), "R2_R3 R0_R1");
    assert_eq!(aliases(&target, "R2_R3"), "R2 R3");
    let pair = &target[id(&target, "R0_R1")];
    assert_eq!((pair.is_tuple, pair.bits, &*pair.assembly_name), (true, Some(64), "p0"));
}

#[test]
fn a_mask_holds_only_what_is_preserved_whole() {
    let target = clean(&format!(
        r#"{PAIR}
           let CoveredBySubRegs = 1 in {{ def D0 : Pair<[R0, R1]>; def D1 : Pair<[R2, R3]>; }}
           def D2 : Pair<[R4, R5]>;
           def ZERO : Pair<[R6, R7]> {{ let isConstant = 1; }}
           def Saved : CalleeSavedRegs<(add R0, R1, R2, R4, R5)> {{ let OtherPreserved = (add R3); }}"#
    ));
    assert_eq!(names(&target, target.save_lists[0].preserved.clone()), "ZERO D0 R0 R1 R2 R3 R4 R5 R6 R7");
}

#[test]
fn a_class_has_the_types_and_sizes_of_every_mode() {
    let target = clean(
        r#"def Wide : HwMode<"+64bit">;
           def Word : ValueTypeByHwMode<[Wide, DefaultMode], [i64, i32]>;
           def All : RegisterClass<"T", [Word, f32], 32, (add R0)> {
             let RegInfos = RegInfoByHwMode<[Wide, DefaultMode], [RegInfo<64, 64, 64>, RegInfo<32, 32, 32>]>;
           }"#,
    );
    assert_eq!(target.classes[0].types.iter().join(" "), "i32 i64 f32");
    assert_eq!(target.classes[0].sizes, [32, 64]);
}

#[test]
fn the_prelude_takes_the_spellings_of_every_version() {
    let target = clean(
        r#"def Old : Register<"a"> { let CostPerUse = 1; }
           def New : Register<"b">, DwarfRegNum<[9]> { let CostPerUse = [0, 1]; }
           def Same : Register<"c">, DwarfRegAlias<New>;
           def P : Predicate<"true">;
           def M1 : HwMode<"+a">; def M2 : HwMode<"+a", [P]>; def M3 : HwMode<[P]>;
           def Word : ValueTypeByHwMode<[M1, M2, M3], [i8, i16, i32]>;
           def All : RegisterClass<"T", [Word], 8, (add Old, New)>;"#,
    );
    assert_eq!(target[id(&target, "Same")].dwarf_numbers, [9]);
}

#[test]
fn bad_registers_tuples_and_classes_are_reported() {
    for text in [
        r#"def Bad : RegisterWithSubRegs<"", [R0, R1]>;"#,
        r#"def Bad : RegisterWithSubRegs<"", [R0, R1]> { let SubRegIndices = [lo, lo]; }"#,
        r#"def Bad : RegisterTuples<[lo], [(add R0)]>;"#,
        r#"def Bad : RegisterTuples<[lo, hi], [(add R0)]>;"#,
        r#"def Bad : RegisterTuples<[lo, hi], [(add R0, R2), (add R1, R3)], ["one"]>;"#,
        r#"def A : RegisterTuples<[lo, hi], [(add R0), (add R1)]>;
           def Bad : RegisterTuples<[lo, hi], [(add R0), (add R1)]>;"#,
        r#"def Bad : RegisterClass<"T", [], 32, (add R0)>;"#,
    ] {
        assert_eq!(problems(&backend(text)), ["invalid-definition: Bad"], "{text}");
    }
    let order = r#"def C : RegisterClass<"T", [i32], 32, (add R0)> { let AltOrders = [(add C, R1)]; }"#;
    assert_eq!(problems(&backend(order)), ["invalid-definition: R1"]);
}

#[test]
fn cycles_end_in_an_error() {
    for text in [
        r#"def A : Register<""> { let SubRegs = [!cast<Register>("A")]; let SubRegIndices = [lo]; }"#,
        r#"def A : RegisterClass<"T", [i32], 32, (add R0, A)>;"#,
        r#"def S1 : CalleeSavedRegs<(sequence "S%u", 2, 2)>; def S2 : CalleeSavedRegs<(add S1)>;"#,
    ] {
        assert_eq!(backend(text).problems.len(), 1, "{text}");
    }
}

#[test]
fn a_set_that_doubles_at_each_step_is_refused() {
    let steps = (1..60).map(|step| format!("defvar s{step} = (add s{0}, s{0});\n", step - 1)).join("");
    let loaded = backend(&format!("defvar s0 = (add R0);\n{steps}def Saved : CalleeSavedRegs<s59>;"));
    assert!(loaded.problems.iter().any(|problem| problem.level == crate::finding::Level::Error));
}

#[test]
fn a_type_that_the_backend_adds_gets_its_size() {
    let text = r#"def cap128 : ValueType<128, 250>; def C0 : Register<"c0">;
        def CAP : RegisterClass<"T", [cap128], 128, (add C0)>;"#;
    let mut project = Project::new(&[("T.td", &format!("{HEADER}{text}"))]);
    let mut with_legal = |names: [&str; 2]| {
        project.config.settings.legal =
            Some(names.map(|name| crate::config::values::legal_type(name).unwrap()).into());
        let loaded = project.load("T.td");
        let legal = loaded.target.resolve_types_in(project.config.clone()).settings.legal.unwrap();
        (legal.iter().map(|ty| ty.bits()).collect_vec(), loaded.problems)
    };
    assert_eq!(with_legal(["i64", "cap128"]), (vec![64, 128], vec![]));
    let (sizes, problems) = with_legal(["i64", "cap182"]);
    assert!(sizes == [64] && problems[0].message.ends_with("did you mean `cap128`?"), "{problems:?}");
}
