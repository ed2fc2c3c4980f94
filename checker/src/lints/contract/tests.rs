//! A whole backend that is sound, and one fault at a time planted in it.

use itertools::Itertools;

use crate::finding::Level;
use crate::fixture::{Fixture, SOUND};

fn faults(text: &str) -> Vec<String> {
    let findings = Fixture::new(text).findings().into_iter().filter(|it| it.level > Level::Note);
    findings.map(|it| format!("{}: {}", it.lint, it.message)).collect()
}

#[track_caller]
fn assert_finds(right: &str, wrong: &str, expected: &str) {
    assert!(SOUND.contains(right), "{right}");
    let found = faults(&SOUND.replacen(right, wrong, 1));
    assert!(
        found.iter().any(|it| it.starts_with(expected)),
        "no `{expected}` in\n{}",
        found.iter().join("\n")
    );
}

#[test]
fn the_sound_backend_is_quiet() {
    assert_eq!(faults(SOUND), [""; 0]);
}

#[test]
fn a_list_that_the_mask_outgrows() {
    assert_finds(
        "return CSR_Oak_Most_SaveList;",
        "return CSR_Oak_SaveList;",
        "save-mask-mismatch: a caller counts on R2 under CallingConv::PreserveMost",
    );
}

#[test]
fn a_mask_that_keeps_the_wide_view() {
    assert_finds(
        "superregs_inclusive",
        "subregs_inclusive",
        "save-mask-mismatch: S2 carries an argument under CallingConv::Swift, so the callee no longer saves D2",
    );
}

#[test]
fn an_error_register_that_is_restored() {
    assert_finds("(sub CSR_Oak, R6)", "(sub CSR_Oak, R4)", "callee-saved-conflict: R6 carries the error");
}

#[test]
fn a_handler_that_saves_what_the_machine_lacks() {
    assert_finds(
        "[ST.isTiny()]",
        "[0]",
        "save-list-coverage: `CSR_Oak_All` on --features +tiny if hasFnAttribute(\"signal\") saves R8, R9",
    );
}

#[test]
fn a_handler_that_skips_a_bank() {
    assert_finds(
        "[ST.hasVectors()]",
        "[0]",
        "save-list-coverage: `CSR_Oak_All` on --features +vectors if hasFnAttribute(\"signal\") has every general register, but none of `VPR`",
    );
}

#[test]
fn a_handler_keeps_a_group_by_saving_its_members() {
    let groups = r##"def even : SubRegIndex<128>; def odd : SubRegIndex<128, 128>;
        foreach i = [0, 2] in def W#i : RegisterWithSubRegs<"w"#i, [!cast<Register>("V"#i), !cast<Register>("V"#!add(i, 1))]> {
          let SubRegIndices = [even, odd]; let Namespace = "Oak"; }
        def WPR : RegisterClass<"Oak", [v8i32], 256, (add W0, W2)>;
        def Oak : Target;"##;
    let text = SOUND.replace("def Oak : Target;", groups).replace(
        "  setOperationAction(",
        "  if (ST.hasVectors()) addRegisterClass(MVT::v8i32, &Oak::WPRRegClass);\n  setOperationAction(",
    );
    assert_eq!(faults(&text).iter().find(|it| it.starts_with("save-list-coverage")), None);
}

#[test]
fn a_list_without_the_link_register() {
    assert_finds(
        "(add CSR_Oak, R2)",
        "(add (sub CSR_Oak, R7), R2)",
        "save-list-coverage: `CSR_Oak_Most` under CallingConv::PreserveMost leaves out R7",
    );
}

#[test]
fn an_argument_in_the_count_register() {
    assert_finds(
        "[R0, R1, R2]",
        "[R0, R1, R2, R3]",
        "reserved-register: R3 carries an argument, but a variadic call overwrites it",
    );
}

#[test]
fn an_argument_in_the_frame_pointer() {
    assert_finds(
        "Frame = Oak::R5",
        "Frame = Oak::R2",
        "reserved-register: R2 carries an argument, but a function with a variable `alloca`",
    );
}

#[test]
fn global_isel_without_a_check_of_results() {
    assert_finds(
        "OakCalls::canLowerReturn",
        "OakCalls::fits",
        "selector-mismatch: GlobalISel does not demote a result of (i32, i32, i32)",
    );
}

#[test]
fn global_isel_without_a_spill() {
    assert_finds(
        "F.isVarArg() || ",
        "",
        "selector-mismatch: GlobalISel takes a variadic function and does not spill R1",
    );
}

#[test]
fn global_isel_needs_a_spill_only_if_it_can_legalize_va_start() {
    // A file with a legalizer's name is not parsed.
    for file in ["", "// OakLegalizerInfo.cpp\n"] {
        let legalizing = |body| {
            let legalizer = format!("{file}OakLegalizer::OakLegalizer() {{ {body}; }}");
            faults(&(SOUND.replacen("F.isVarArg() || ", "", 1) + &legalizer))
        };
        assert_eq!(legalizing("getActionDefinitionsBuilder(G_ADD)"), [""; 0]);
        assert_eq!(legalizing("getLegacyLegalizerInfo().computeTables()"), [""; 0]);
        assert!(legalizing("getActionDefinitionsBuilder(G_VASTART)")[0].contains("does not spill R1"));
    }
}

#[test]
fn global_isel_without_a_spill_on_one_machine() {
    assert_finds(
        "F.isVarArg() || ",
        "(F.isVarArg() && !B.getMF().getSubtarget<OakSubtarget>().hasVectors()) || ",
        "selector-mismatch: GlobalISel takes a variadic function and does not spill R1",
    );
}

#[test]
fn global_isel_without_a_spill_where_only_a_rule_tells_the_machines_apart() {
    let half = "State.getMachineFunction().getSubtarget<OakSubtarget>().hasHalf()";
    let in_the_common_rules = SOUND
        .replace("CCIfByVal<", &format!(r#"CCIfVarArg<CCIf<"!{half}", CCAssignToStack<4, 4>>>, CCIfByVal<"#));
    let own = format!(
        r#"def CC_Own : CallingConv<[CCIf<"{half}", CCDelegateTo<CC_Oak>>, CCIfNotVarArg<CCDelegateTo<CC_Oak>>]>;"#
    );
    let in_its_own_rules = SOUND
        .replace("Assigner(CC_Oak)", "Assigner(CC_Own)")
        .replace("def RetCC", &format!("{own} def RetCC"));
    for text in [in_the_common_rules, in_its_own_rules] {
        let found = faults(&text.replacen("F.isVarArg() || ", "", 1));
        assert!(
            found.iter().any(|it| it.contains("GlobalISel takes a variadic function and does not spill R1")),
            "{found:?}"
        );
    }
}

#[test]
fn global_isel_without_a_spill_where_it_reads_what_a_handler_has_pointed_at() {
    let handler = "static bool note(unsigned, MVT, MVT, int, int, CCState &State) {
        Last = State.getMachineFunction().getSubtarget<OakSubtarget>().Own; return false; }";
    let assigning =
        "determineAndHandleAssignments(Handler, Assigner, Parts, B, F.getCallingConv(), F.isVarArg())";
    let text = SOUND
        .replace("CCIfByVal<", r#"CCCustom<"note">, CCIfByVal<"#)
        .replace(
            "struct OakSubtarget :",
            "struct Info { bool Fast; }; static const Info *Last; struct OakSubtarget :",
        )
        .replace("  OakFrames Frames;", "  OakFrames Frames; Info Held; const Info *Own;")
        .replace("start(FS)) {}", "start(FS)) { Own = &Held; Held.Fast = hasVectors(); }")
        .replace("struct OakMachine :", &format!("{handler} struct OakMachine :"))
        .replacen("F.isVarArg() || ", "", 1)
        .replace(assigning, &format!("{assigning} && (!F.isVarArg() || Last->Fast)"));
    let found = faults(&text);
    assert!(
        found.iter().any(|it| it.contains("GlobalISel takes a variadic function and does not spill R1")),
        "{found:?}"
    );
}

#[test]
fn global_isel_that_asks_for_an_empty_argument_is_still_judged() {
    assert_finds(
        "F.isVarArg() || ",
        "F.getDataLayout().getTypeStoreSize(F.getArg(0)->getType()).isZero() || ",
        "selector-mismatch: GlobalISel takes a variadic function and does not spill R1",
    );
}

#[test]
fn fast_isel_without_the_recast() {
    assert_finds(
        "  CCIfType<[v4f32], CCBitConvertToType<v4i32>>,\n",
        "",
        "selector-mismatch: FastISel hands v4f32 to `CC_Oak`",
    );
}

#[test]
fn fast_isel_with_another_convention() {
    assert_finds(
        "CLI.OutFlags, CC_Oak)",
        "CLI.OutFlags, CC_Oak_Paired)",
        "selector-mismatch: FastISel has the caller use",
    );
}

#[test]
fn a_recast_to_a_type_that_has_no_rule() {
    assert_finds(
        "  return IsPacked",
        "  if (VT == MVT::bf16) return MVT::i8;\n  return IsPacked",
        "no-location: bf16 reaches `CC_Oak` as i8",
    );
}

#[test]
fn a_recast_that_picks_its_types_by_shape() {
    assert_finds(
        "  return IsPacked",
        "  if (VT.isVector() && VT.getScalarSizeInBits() == 128) return MVT::v16i8;\n  return IsPacked",
        "no-location: v1i128 reaches `CC_Oak` as v16i8",
    );
}

#[test]
fn a_convention_in_cpp_is_linted() {
    assert_finds(
        ": 0;\n",
        ": 0;\n  if (!Reg && Loc.isScalarInteger()) return true;\n",
        "no-location: once its registers run out, `CC_Oak_Fast` gives up on i32",
    );
    assert_finds(
        "AllocateStack(Loc.getStoreSize()",
        "AllocateStack(4",
        "stack-slot: f64 needs 8 bytes, but its slot has 4",
    );
    assert_finds("Oak::R2, Oak::R3}", "Oak::R2, Oak::R15}", "reserved-register: R15 carries an argument");
    assert_finds(
        "Loc == MVT::i32 ? State",
        "!Loc.isVector() ? State",
        "register-type-mismatch: f64 is put in R0",
    );
    assert_finds(
        "State.AllocateReg({Oak::R0, Oak::R1, Oak::R2, Oak::R3})",
        "Oak::R0",
        "register-overlap: R0 is given to a value while R0 holds another",
    );
}

#[test]
fn a_spill_of_other_registers() {
    assert_finds(
        "{Oak::R0, Oak::R1, Oak::R2})",
        "{Oak::R0, Oak::R1})",
        "vararg-mismatch: an unnamed argument lands in R2",
    );
    assert_finds(
        "{Oak::R0, Oak::R1, Oak::R2})",
        "{Oak::R0, Oak::R1, Oak::R2, Oak::R3})",
        "vararg-mismatch: an unnamed argument lands in stack+0, but `va_arg` reads the spilled R3",
    );
}

#[test]
fn a_va_arg_that_is_out_of_step() {
    assert_finds(
        "N->getValueType(0).getSizeInBits() / 8",
        "4",
        "vararg-slot: the caller puts unnamed values of f64 8 bytes apart",
    );
    assert_finds(
        "CCAssignToStack<8, 4>",
        "CCPassIndirect<i32>>, CCIfType<[i32], CCAssignToStack<4, 4>",
        "vararg-slot: an unnamed f64 is passed by pointer",
    );
}

#[test]
fn a_narrow_value_at_the_wrong_end() {
    assert_finds(
        "DAG.getLoad(At.getLocVT(), DL",
        "DAG.getLoad(At.getValVT(), DL",
        "stack-slot: the callee reads f16 at stack+0, but the caller puts it at stack+2",
    );
}

#[test]
fn a_catch_all_slot_that_some_machines_overrun() {
    assert_finds(
        "CCIfType<[v4i32], CCAssignToStack<16, 4>>",
        "CCAssignToStack<8, 4>",
        "stack-slot: v4i32 needs 16 bytes",
    );
}

#[test]
fn a_value_that_falls_past_the_shadows() {
    assert_finds(
        "  CCAssignToStack<0, 4>]",
        "  CCIfType<[i32, f64], CCAssignToStack<0, 4>>]",
        "delegation-fallthrough: `CC_Oak_Paired` gives up on f32",
    );
}

#[test]
fn a_getter_that_the_subtarget_lacks() {
    let rule = r#"CCIf<"State.getMachineFunction().getSubtarget<OakSubtarget>().hasVectros()", CCAssignToStack<16, 4>>"#;
    assert_finds(
        "CCAssignToStack<16, 4>",
        rule,
        "undefined-name: the subtarget has no `hasVectros`; did you mean `hasVectors`?",
    );
}

#[test]
fn a_note_on_what_a_whole_backend_has_chosen_is_shown_on_request() {
    let straddles = |settings: &str| {
        let findings = Fixture::new(&format!("{SOUND}// cclint.toml\n{settings}")).findings();
        findings.iter().filter(|it| it.lint == "split-straddle").count()
    };
    assert_eq!(
        [straddles(""), straddles("pedantic = true"), straddles("lints.split-straddle = \"note\"")],
        [0, 2, 2]
    );
}

const CALLERS_ANALYSIS: &str = "State.AnalyzeCallOperands(CLI.Outs, pick(CLI.CallConv));";

fn mismatches(edits: &[(&str, &str)]) -> Vec<String> {
    let text = edits.iter().fold(SOUND.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    let findings = Fixture::new(&text).findings().into_iter();
    let own = findings.filter(|it| ["call-mismatch", "vararg-mismatch"].contains(&it.lint));
    own.map(|it| format!("{} {}: {}", it.level.name(), it.lint, it.message)).collect()
}

#[test]
fn the_sides_of_a_convention_in_cpp_are_compared() {
    let in_cpp = ("Id == CallingConv::Fast ? CC_Oak_Fast : CC_Oak", "CC_Oak_Fast");
    let with = |test: &str| {
        let reserving = format!("if ({test}) State.AllocateStack(8, Align(4)); {CALLERS_ANALYSIS}");
        mismatches(&[in_cpp, (CALLERS_ANALYSIS, &reserving)])
    };
    assert_eq!(with("false"), [""; 0]);
    assert_eq!(
        with("true"),
        ["error call-mismatch: the caller puts argument 5 (i32) in stack+8, but the callee looks in stack+0"]
    );
    assert_eq!(
        with("CLI.IsVarArg"),
        [
            "warning vararg-mismatch: the caller puts argument 5 (i32) of a variadic call in stack+8, but the callee looks in stack+0"
        ]
    );
}

#[test]
fn offsets_that_both_sides_shift_are_judged_by_the_loads_and_stores() {
    let reserving = format!("State.AllocateStack(8, Align(4)); {CALLERS_ANALYSIS}");
    let levels = |callee: u32, caller: u32| {
        let (read, written) = (
            format!("At.getLocMemOffset() + {callee}, true"),
            format!("getFixed(At.getLocMemOffset() + {caller})"),
        );
        let found = mismatches(&[
            (CALLERS_ANALYSIS, &reserving),
            ("At.getLocMemOffset(), true", &read),
            ("getFixed(At.getLocMemOffset())", &written),
            (
                "SDValue Top = DAG.getRegister(",
                "SDValue Top;\nif (Top.getNode() == nullptr) Top = DAG.getRegister(",
            ),
        ]);
        found.iter().map(|it| it.split(' ').next().unwrap().to_owned()).unique().join(" ")
    };
    assert_eq!([levels(92, 92), levels(100, 92), levels(0, 160)], ["error", "", "warning"]);
}

#[test]
fn a_handler_that_gives_too_few_bytes() {
    let with_slot = |bytes: u32| {
        let handler = format!(
            "static bool Halves(unsigned No, MVT Value, MVT Loc, CCValAssign::LocInfo Info, ISD::ArgFlagsTy, CCState &State) {{
              State.addLoc(CCValAssign::getCustomMem(No, Value, State.AllocateStack({bytes}, Align(4)), Loc, Info));
              return true;
            }}\nstatic CCAssignFn *pick"
        );
        let text = SOUND
            .replace("CCAssignToStack<8, 4>", "CCCustom<\"Halves\">")
            .replace("static CCAssignFn *pick", &handler);
        faults(&text).into_iter().filter(|it| it.starts_with("stack-slot")).collect_vec()
    };
    assert_eq!(with_slot(8), [""; 0]);
    assert_eq!(with_slot(4), ["stack-slot: f64 needs 8 bytes, but the handler gives it 4"]);
}

#[test]
fn a_stack_rule_above_the_registers_that_a_promotion_seems_to_keep_alive() {
    assert_finds(
        "  CCIfType<[i16], CCPromoteToType<i32>>,",
        "  CCIfType<[i32], CCAssignToStack<4, 4>>, CCIfType<[i16], CCPromoteToType<i32>>,",
        "stack-before-registers: i32 goes to the stack with every register free",
    );
}

#[test]
fn a_result_that_is_accepted_and_then_refused() {
    let found = mismatches(&[
        (
            "  CCState(Id, Dots, DAG.getMachineFunction()",
            "  if (Dots && Outs.size() > 1) report_fatal_error(\"no room\");\n  CCState(Id, Dots, DAG.getMachineFunction()",
        ),
        (
            "return CCState(Id, Dots, MF, Locs, Context)",
            "return Dots || CCState(Id, Dots, MF, Locs, Context)",
        ),
    ]);
    assert_eq!(
        found,
        [
            "error call-mismatch: this accepts a result of 2 × i32 from a variadic function, but `LowerReturn` aborts at it"
        ]
    );
}

#[test]
fn a_register_that_is_wide_enough_in_another_mode_only() {
    let with_narrow_width = |bits: u32| {
        let class = format!(
            r#"def Small : HwMode<"+tiny", []>;
            def VPR : RegisterClass<"Oak", [v4i32, v4f32], 128, (sequence "V%u", 0, 3)> {{
              let RegInfos = RegInfoByHwMode<[DefaultMode, Small], [RegInfo<256, 256, 256>, RegInfo<{bits}, {bits}, {bits}>]>; }}
            def Unused"#
        );
        let text = SOUND
            .replace("def VPR : RegisterClass<\"Oak\", [v4i32, v4f32], 128, (sequence \"V%u\", 0, 3)>", &class)
            .replace("CCIfType<[v4i32], CCAssignToStack", "CCIfType<[v4i32], CCIf<\"State.getMachineFunction().getSubtarget<OakSubtarget>().isTiny()\", CCAssignToReg<[V0]>>>, CCIfType<[v4i32], CCAssignToStack");
        faults(&text)
            .iter()
            .any(|it| it.starts_with("register-type-mismatch: v4i32 is put in V0, but V0 has 64 bits on"))
    };
    assert_eq!([128, 64].map(with_narrow_width), [false, true]);
}

#[test]
fn a_caller_that_takes_results_by_a_convention_for_arguments() {
    let end = "  return DAG.getNode(OakISD::CALL";
    let takes = format!(
        "  SmallVector<CCValAssign> Back;\n  CCState(CLI.CallConv, CLI.IsVarArg, MF, Back, *DAG.getContext()).AnalyzeCallResult(CLI.Ins, CC_Oak);\n{end}"
    );
    let found = mismatches(&[(end, &takes), ("CCAssignToReg<[R0, R1]>>]>", "CCAssignToReg<[R1, R0]>>]>")]);
    assert_eq!(
        found,
        ["error call-mismatch: the callee leaves result 1 (i32) in R1, but the caller takes it from R0"]
    );
}

#[test]
fn a_result_in_a_save_list_that_is_an_array() {
    let text = SOUND
        .replace("MF.getRegInfo().disableCalleeSavedRegister(At.getLocReg());", "")
        .replace("  switch (F.getCallingConv()) {", "  static const MCPhysReg Kept[] = {Oak::R1, Oak::R7, 0};\n  return Kept;\n  switch (F.getCallingConv()) {");
    let expected = "callee-saved-conflict: R1 carries a result, but `getCalleeSavedRegs` saves it";
    assert!(faults(&text).iter().any(|it| it == expected), "{:?}", faults(&text));
}

#[test]
fn a_conversion_for_an_attribute_that_the_callee_ignores() {
    assert_finds(
        "  CCIfByVal",
        "  CCIfNest<CCPassIndirect<i32>>, CCIfByVal",
        "unhandled-location: ptr nest gets the LocInfo Indirect",
    );
}
