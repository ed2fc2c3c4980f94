//! Machines and calls of a whole backend, which each test changes a little.

use super::*;
use crate::call::Machine;
use crate::config::{MachineChoice, Settings};
use crate::fixture::SOUND;
use crate::layout::{Layout, Place};
use crate::types::Signature;

pub(super) const WHOLE: &str = include_str!("whole.txt");
pub(super) const ANALYSIS: &str = "  State.AnalyzeFormalArguments(Ins, pick(ST, State));";

/// `flags` are the triple, the CPU, the features and the ABI, apart by `/`. `->` starts results.
fn lay_out(text: &str, flags: &str, signature: &str) -> Result<Layout, String> {
    let mut fields = flags.split('/').chain([""; 4]).map(str::to_owned);
    let (triple, cpu, features, abi) = fields.next_tuple().unwrap();
    let machine = MachineChoice::exactly(Machine { triple, cpu, features, abi });
    let wish = Wish { convention: None, is_results: signature.starts_with("->"), machine };
    let (backend, signature) =
        (Fixture::new(text).backend, Signature::parse(signature.trim_start_matches("->"), &[]).unwrap());
    backend
        .setup_for(&wish, &Settings::default())
        .and_then(|setup| setup.lay_out(&signature))
        .map_err(|it| it.0)
}

pub(super) fn places(text: &str, flags: &str, signature: &str) -> String {
    lay_out(text, flags, signature).unwrap().places()
}

pub(super) fn why_unknown(text: &str, signature: &str) -> String {
    let layout = lay_out(text, "", signature).unwrap();
    let reason = layout
        .parts()
        .find_map(|part| if let Place::Unknown(reason) = &part.place { Some(reason.clone()) } else { None });
    reason.unwrap_or_else(|| layout.places())
}

#[test]
fn the_machine_decides_types_conventions_and_the_stack() {
    for (flags, signature, expected) in [
        ("", "i64, double, ptr", "R0, R1, stack+0"),
        ("wasm32", "i64, ptr", "R0 R1, stack+0"),
        ("wasm32//+single", "float, double", "F0, R0 R1"),
        ("wasm32/big", "float, double", "F0, F1"),
        ("wasm32/big/-single", "float, double", "R0, R1 stack+0"),
        ("wasm64/big//soft", "float, double", "R0, R1"),
        ("wasm64-pc-windows-msvc", "i64, i64, i64", "R2, R3, stack+16"),
        ("", "i64, ..., i64", "R0, stack+0"),
        ("", "-> i128", "R0 R1"),
        ("wasm32", "-> i128", "through a hidden pointer"),
    ] {
        assert_eq!(places(WHOLE, flags, signature), expected, "{flags} {signature}");
    }
    assert_eq!(lay_out(WHOLE, "", "i32").unwrap().machine.unwrap().triple, "wasm64");
}

#[test]
fn a_missing_function_that_may_add_types_makes_them_unknown() {
    let first = "  addRegisterClass(ST.isWide()";
    let calling = |call: &str| {
        let declared = WHOLE.replace(
            "  const ToySubtarget &ST;\npublic:",
            "  const ToySubtarget &ST;\n  void addFloats();\npublic:",
        );
        why_unknown(&declared.replace(first, &format!("{call};{first}")), "double")
    };
    assert!(calling("addFloats()").contains("`addFloats()`"));
    assert!(calling("addVectors(this)").contains("`addVectors(this)`"));
    assert_eq!(calling("setSomethingOfLlvms(1)"), "R0");
}

#[test]
fn hooks_may_ask_for_a_constant_alignment_and_a_kind_of_size() {
    let hook = "Align ToyLowering::getByValTypeAlignment(Type *Ty, const DataLayout &DL) const {
        return Ty->getPrimitiveSizeInBits().isScalable() ? Align(1) : Align::Constant<16>(); }";
    let text = WHOLE.replace("// ToyLowering.cpp\n", &format!("// ToyLowering.cpp\n{hook}\n"));
    assert_eq!(why_unknown(&text, "ptr byval(i64)"), why_unknown(WHOLE, "ptr byval(i64) align 16"));
}

#[test]
fn a_machine_that_llc_would_not_make_is_an_error() {
    for (flags, expected) in [
        ("wasm46", "unknown architecture `wasm46`; did you mean `wasm64`?"),
        ("/smal", "unknown CPU `smal`; did you mean `small`?"),
        ("//+doubel", "unknown feature `doubel`; did you mean `double`?"),
        ("///sotf", "unknown ABI `sotf`; did you mean `soft`?"),
        ("wasm32//+wide", "the backend refuses this machine (wasm32, features +wide) at Toy.h:15: too wide"),
    ] {
        assert_eq!(lay_out(WHOLE, flags, "i32").unwrap_err(), expected);
    }
}

#[test]
fn only_machines_that_differ_are_listed() {
    let backend = Fixture::new(WHOLE).backend;
    let listed = backend.machines.list.iter().map(|it| it.machine.as_ref().unwrap().flags()).collect_vec();
    assert_eq!(listed[..3], ["--triple wasm64", "--triple wasm32", "--triple wasm64-pc-windows-msvc"]);
    assert!(listed.contains(&"--triple wasm32 --features +double".to_owned()), "{listed:?}");
    assert!(
        !listed.iter().any(|flags| flags.contains("fast") || flags.contains("wasm32 --features +wide")),
        "{listed:?}"
    );
}

#[test]
fn a_system_is_told_apart_by_whatever_way_it_comes_to_the_lowering() {
    let choice = "struct Choice { bool Is = false; Choice() {} Choice(bool Is) : Is(Is) {} };
        bool Global = false;
        const Choice One, Twin;
        const int Zero = 0, Nought = 0;\n";
    for (field, setting, test) in [
        ("Choice Kept;", "Kept.Is = TT.isOSWindows();", "ST.Kept.Is"),
        ("Choice Kept;", "if (TT.isOSWindows()) Kept.Is = true; else Kept.Other = 0;", "Choice(ST.Kept).Is"),
        ("Choice *Kept;", "Kept = new Choice(TT.isOSWindows());", "ST.Kept->Is"),
        ("std::vector<bool> Kept;", "Kept.push_back(TT.isOSWindows());", "ST.Kept[0]"),
        ("std::optional<bool> Kept;", "Kept = TT.isOSWindows();", "*ST.Kept"),
        (
            "FeatureBitset Kept;",
            "Kept.set(Toy::FeatureWide); if (TT.isOSWindows()) Kept.set(Toy::FeatureFast);",
            "ST.Kept[Toy::FeatureFast]",
        ),
        (
            "",
            "if (TT.isOSWindows()) ToggleFeature(Toy::FeatureFast);",
            "(ST.isFast() || ST.hasFeature(Toy::FeatureFast))",
        ),
        ("", "Global = TT.isOSWindows();", "Global"),
        ("const Choice *Kept;", "Kept = TT.isOSWindows() ? &Twin : &One;", "(ST.Kept == &Twin)"),
        ("const int *Kept;", "Kept = TT.isOSWindows() ? &Nought : &Zero;", "(ST.Kept == &Nought)"),
        ("", "", "Triple(ST.getTargetTriple()).isOSWindows()"),
    ] {
        let text = WHOLE
            .replace("class ToyLowering :", &format!("{choice}class ToyLowering :"))
            .replace("  bool IsSoft;", &format!("  bool IsSoft; {field}"))
            .replace("    if (IsWide &&", &format!("    {setting}\n    if (IsWide &&"))
            .replace("ST.getTargetTriple().isOSWindows()", test);
        let backend = Fixture::new(&text).backend;
        let listed = backend.listed_machines().unwrap();
        assert!(listed.iter().any(|it| it.machine.triple == "wasm64-pc-windows-msvc"), "{setting} {test}");
        assert!(backend.facts.uses.iter().any(|it| &*it.convention == "CC_Toy_Windows"), "{setting} {test}");
    }
}

#[test]
fn machines_that_differ_only_in_a_type_or_its_class_pick_their_own_conventions() {
    let (first, picking) = ("  addRegisterClass(ST.isWide()", "pick(ST, State));");
    for (cause, test) in [
        ("ST.isFast()", "isTypeLegal(MVT::i16)"),
        ("TM.Options.MCOptions.getABIName() == \"short\"", "getRegisterType(MVT::i8) == MVT::i16"),
        (
            "TM.getTargetTriple().isOSDarwin()",
            "isTypeLegal(MVT::i16) && getRegClassFor(MVT::i16) == &Toy::GPRRegClass",
        ),
    ] {
        let adding = format!("if ({cause}) addRegisterClass(MVT::i16, &Toy::GPRRegClass);\n{first}");
        let text =
            WHOLE.replace(first, &adding).replace(picking, &format!("{test} ? CC_Toy_Windows : CC_Toy);"));
        assert!(
            Fixture::new(&text).backend.facts.uses.iter().any(|it| &*it.convention == "CC_Toy_Windows"),
            "{test}"
        );
    }
}

#[test]
fn a_fault_needs_a_real_machine_and_names_it() {
    let gaps = |rules: &str| {
        let text =
            WHOLE.replace("  CCAssignToStack<8, 8>]>;\ndef CC_Toy_W", &format!("{rules}]>;\ndef CC_Toy_W"));
        let findings = Fixture::new(&text).findings().into_iter().filter(|it| it.lint == "no-location");
        findings.map(|it| it.witness.unwrap().machine.unwrap().flags()).collect_vec()
    };
    // No machine has doubles without singles.
    let unless_single = r#"CCIfType<[f64], CCIfSubtarget<"hasSingle()", CCAssignToStack<8, 8>>>"#;
    let rest = "CCIfType<[i32, i64, f32], CCAssignToStack<8, 8>>";
    assert_eq!(gaps(&format!("{unless_single}, {rest}")), [""; 0]);
    assert_eq!(gaps(rest), ["--triple wasm64 --features +double"]);
}

#[test]
fn a_record_of_named_arguments_is_known_by_what_it_does() {
    let backend = Fixture::new(WHOLE).backend;
    let rule = backend.program.rules(backend.target.convention_named("CC_Toy").unwrap()).nth(1).unwrap();
    assert_eq!(backend.program.compiled(rule).condition, Condition::Flag(crate::types::Flags::UNNAMED));
}

#[test]
fn hooks_change_the_parts() {
    for (hook, flags, signature, expected) in [
        (
            "void ToyLowering::HandleByVal(CCState *State, unsigned &Size, Align) const {
               unsigned Reg = State->AllocateReg(Toy::R0); State->addInRegsParamInfo(Reg, Reg + 1); Size -= 4; }",
            "wasm32",
            "ptr byval([3 x i32]), i32, i32",
            "R0 stack+0, R1, stack+8",
        ),
        ("EVT ToyLowering::getTypeForExtReturn(LLVMContext &, EVT, ISD::NodeType) const { return MVT::i64; }", "wasm32", "-> i8 signext", "R0 R1"),
        (
            "MVT ToyLowering::getRegisterTypeForCallingConv(LLVMContext &C, CallingConv::ID, EVT VT) const {
               return VT == MVT::f32 ? MVT::i32 : getRegisterType(C, VT); }",
            "wasm32/big",
            "float, double",
            "R0, F0",
        ),
    ] {
        assert_eq!(places(&format!("{WHOLE}{hook}"), flags, signature), expected, "{hook}");
    }
}

#[test]
fn values_that_are_placed_by_hand_are_followed() {
    let by_hand = "MachineFunction &MF = DAG.getMachineFunction();
        for (unsigned I = 0; I < Ins.size(); ++I) {
          SDValue Slot = DAG.getFrameIndex(MF.getFrameInfo().CreateFixedObject(8, 8 * I, true), MVT::i64);
          Values.push_back(I ? DAG.getLoad(Ins[I].VT, DL, Chain, Slot, {})
                             : DAG.getCopyFromReg(Chain, DL, MF.addLiveIn(Toy::R3, &Toy::GPRRegClass), Ins[I].VT));
        }";
    assert_eq!(places(&WHOLE.replace(ANALYSIS, by_hand), "", "i64, i128"), "R3, stack+8 stack+16");
}

#[test]
fn a_backend_with_only_global_isel_goes_through_its_call_lowering() {
    let global = "struct ToyCalls : CallLowering { ToyCalls(const ToyLowering &TLI) : CallLowering(&TLI) {}
        bool lowerFormalArguments(MachineIRBuilder &B, const Function &F, ArrayRef<ArrayRef<Register>> Regs, FunctionLoweringInfo &) const {
          SmallVector<ArgInfo> Split;
          for (auto &Arg : F.args()) {
            ArgInfo Whole(Regs[Arg.getArgNo()], Arg, Arg.getArgNo());
            setArgFlags(Whole, Arg.getArgNo() + 1, B.getDataLayout(), F);
            splitToValueTypes(Whole, Split, B.getDataLayout(), F.getCallingConv());
          }
          IncomingValueAssigner Assigner(CC_Toy_Windows);
          ToyHandler Handler(B, *B.getMRI());
          return determineAndHandleAssignments(Handler, Assigner, Split, B, F.getCallingConv(), F.isVarArg());
        } };";
    let text = WHOLE.replace("ToyLowering::LowerFormalArguments", "unused") + global;
    assert_eq!(places(&text, "", "i64, i128"), "R2, R3 stack+0");
}

#[test]
fn what_cannot_be_run_makes_parts_unknown_with_its_line() {
    let changed = |old: &str, new: &str| WHOLE.replace(old, &format!("{new} {old}"));
    for (text, signature, expected) in [
        (
            changed(ANALYSIS, "if (mystery()) State.AllocateReg(Toy::R0);"),
            "i64",
            "cannot evaluate `mystery()` at ToyLowering.cpp:17",
        ),
        (
            changed(ANALYSIS, "prepare(State);"),
            "i64",
            "cannot evaluate `prepare(State)` at ToyLowering.cpp:17",
        ),
        (changed(ANALYSIS, "goto out;"), "i64", "cannot run goto at ToyLowering.cpp:17"),
        (changed(ANALYSIS, "if (mystery()) log();"), "i64", "R0"),
        (
            changed("if (ST.isFast())", "if (mystery()) addRegisterClass(MVT::f32, nullptr);"),
            "float",
            "cannot evaluate `mystery()` at ToyLowering.cpp:5",
        ),
        (changed("if (ST.isFast())", "if (mystery()) addRegisterClass(MVT::f32, nullptr);"), "i64", "R0"),
        (
            changed("ParseSubtargetFeatures(", "FS = mystery();"),
            "i64",
            "cannot evaluate `mystery()` at Toy.h:13",
        ),
        (
            changed(
                "const ToySubtarget &ST;",
                "void HandleByVal(CCState *, unsigned &, Align) const override;",
            ),
            "ptr byval(i64)",
            "cannot evaluate `HandleByVal` at Toy.h:4",
        ),
    ] {
        assert_eq!(why_unknown(&text, signature), expected);
    }
}

#[test]
fn any_line_ends_give_the_same_layout() {
    let (tablegen, cpp) = WHOLE.split_at(WHOLE.find("// Toy.h").unwrap());
    for end in ["\r\n", "\r"] {
        let is_file = |line: &str| line.starts_with("// Toy");
        let lines = cpp
            .lines()
            .map(|line| if is_file(line) { format!("\n{line}\n") } else { format!("{line} // a note{end}") });
        assert_eq!(
            places(&format!("{tablegen}{}", lines.format("")), "wasm32/big", "double, i64"),
            "F0, R0 R1"
        );
    }
}

#[test]
fn the_triple_may_compute_the_data_layout() {
    let text = WHOLE.replace(r#"TT.isArch64Bit() ? "e-p:64:64" : "e-p:32:32""#, "TT.computeDataLayout()");
    let definition = r#"std::string Triple::computeDataLayout(StringRef ABIName) const {
        switch (getArch()) { case Triple::wasm32: return "e-p:64:64"; case wasm64: return "e-p:128:128"; } }"#;
    assert_eq!(places(&(text.clone() + definition), "wasm32", "ptr"), "R0 R1");
    assert_eq!(places(&(text.clone() + definition), "wasm64", "ptr"), "R0 R1");
    assert_eq!(why_unknown(&text, "ptr"), "cannot evaluate `TT.computeDataLayout()` at ToyMachine.cpp:5");
}

fn in_oak(old: &str, new: &str, signature: &str) -> String {
    assert!(SOUND.contains(old), "{old}");
    places(&SOUND.replacen(old, new, 1), "", signature)
}

#[test]
fn a_location_that_the_lowering_rewrites_counts() {
    let analysis = "State.AnalyzeFormalArguments(Ins, pick(Id));";
    let rewrite = "Locs[1] = CCValAssign::getReg(1, MVT::i32, Oak::R9, MVT::i32, CCValAssign::Full);";
    assert_eq!(in_oak(analysis, &format!("{analysis} {rewrite}"), "i32, i32"), "R0, R9");
}

#[test]
fn a_byval_placed_by_hand_has_the_registers_that_are_stored_into_it() {
    let start = "  SmallVector<CCValAssign> Locs;\n  CCState State(Id, Dots, MF";
    let by_hand =
        "SDValue Object = DAG.getFrameIndex(MF.getFrameInfo().CreateFixedObject(12, 0, false), MVT::i32);
        SDValue First = DAG.getCopyFromReg(Chain, DL, MF.addLiveIn(Oak::R0, &Oak::GPRRegClass), MVT::i32);
        DAG.getStore(Chain, DL, First, Object, MachinePointerInfo());
        Values.push_back(Object);
        return Chain;";
    assert_eq!(in_oak(start, &format!("{by_hand}\n{start}"), "ptr byval([3 x i32])"), "R0 stack+4");
}

#[test]
fn a_byval_that_fits_its_registers_has_no_slot() {
    let hook = "void OakLowering::HandleByVal(CCState *State, unsigned &Size, Align) const {
          if (!State->AllocateReg(Oak::R0)) return;
          State->addInRegsParamInfo(0, 1);
          Size -= 4;
        }
        static bool CC_Oak_Fast";
    assert_eq!(in_oak("static bool CC_Oak_Fast", hook, "ptr byval(i32), ptr byval(i32)"), "R0, stack+0");
}

#[test]
fn stepping_a_reference_through_the_locations_moves_nothing() {
    let analysis = "State.AnalyzeFormalArguments(Ins, pick(Id));";
    let pair = "State.addLoc(CCValAssign::getReg(0, MVT::i32, Oak::R9, MVT::i32, CCValAssign::Full));";
    let step = "CCValAssign &VA = Locs[0]; VA = Locs[1];";
    let text = |step| format!("{pair} {analysis} {step}");
    assert_eq!([step, ""].map(|step| in_oak(analysis, &text(step), "i32")), ["R9 R0"; 2]);
}

#[test]
fn a_pointer_among_several_results_is_not_flagged_as_one() {
    let text =
        WHOLE.replace("RetCC_Toy : CallingConv<[", "RetCC_Toy : CallingConv<[CCIfPtr<CCAssignToReg<[R3]>>, ");
    assert_eq!(["-> ptr", "-> ptr, ptr"].map(|results| places(&text, "", results)), ["R3", "R0, R1"]);
}

#[test]
fn a_lowering_that_only_reports_an_error_refuses_the_call() {
    let report = "DAG.getContext()->emitError(\"no\"); return Chain;";
    let layout = lay_out(&WHOLE.replace(ANALYSIS, &format!("{report}{ANALYSIS}")), "", "i64").unwrap();
    assert!(layout.is_refused(), "{layout:?}");
}

#[test]
fn a_function_that_returns_nothing_has_no_parts_to_return() {
    let asking = format!(
        "SmallVector<ISD::OutputArg> Outs;
        const Function &F = DAG.getMachineFunction().getFunction();
        GetReturnInfo(CC, F.getReturnType(), F.getAttributes(), Outs, *this, DAG.getDataLayout());
        if (Outs.empty()) State.AllocateReg(Toy::R0);
        {ANALYSIS}"
    );
    assert_eq!(places(&WHOLE.replace(ANALYSIS, &asking), "", "i64"), "R1");
}

#[test]
fn a_caller_has_chosen_to_pass_by_hand_once_it_has_a_frame_and_has_sent_every_part() {
    let analysis = "State.AnalyzeCallOperands(CLI.Outs, pick(ST, State));";
    let frame = "CLI.DAG.getCALLSEQ_START(CLI.Chain, 0, 0, CLI.DL);";
    let copies = "for (SDValue Part : CLI.OutVals) CLI.DAG.getCopyToReg(CLI.Chain, CLI.DL, Toy::R3, Part);";
    let facts = |text: String| {
        let facts = Fixture::new(&WHOLE.replace(analysis, &text)).backend.facts.clone();
        (facts.places_by_hand, facts.are_uses_complete)
    };
    assert_eq!(facts(format!("{frame} {copies} goto done;")), (true, true));
    assert_eq!(facts(format!("{frame} goto done; {copies}")), (false, false));
    assert_eq!(facts(format!("{copies} {analysis}")), (false, true));
}

#[test]
fn machines_that_differ_only_in_a_second_copy_by_hand_are_both_listed() {
    let by_hand = "Chain = DAG.getCopyToReg(Chain, DL, Toy::R0, Values[0]);
        Chain = DAG.getCopyToReg(Chain, DL, ST.isFast() ? Toy::R2 : Toy::R1, Values[0]);";
    let analysis = "CCState(CC, Dots, DAG.getMachineFunction(), Locs, *DAG.getContext()).AnalyzeReturn(Outs, RetCC_Toy);";
    let text = WHOLE.replace(analysis, &format!("if (Values.size() == 1) {{ {by_hand} }}"));
    let listed = Fixture::new(&text).backend.listed_machines().unwrap();
    assert!(listed.iter().any(|it| it.machine.features.contains("+fast")));
}
