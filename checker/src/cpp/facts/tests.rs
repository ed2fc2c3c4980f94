use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::call::VaList;
use crate::sources::{SourceFile, Sources};
use crate::span::FileId;

const CONVENTIONS: [&str; 5] = ["CC_A", "CC_B", "CC_C", "Ret_A", "Ret_B"];

fn read_files(files: &[(&str, &str)]) -> Facts {
    let file = |&(name, text): &(&str, &str)| {
        Arc::new(SourceFile { id: FileId::new(Path::new(name)), text: text.into() })
    };
    Facts::read(&CppSources::from_files(files.iter().map(file)), &CONVENTIONS.map(Name::from))
}

fn read(text: &str) -> Facts {
    read_files(&[("ToyISelLowering.cpp", text)])
}

fn show(condition: &Condition) -> String {
    let nested = |term: &Condition| match term {
        Condition::All(_) | Condition::Any(_) => format!("({})", show(term)),
        _ => show(term),
    };
    match condition {
        _ if *condition == Condition::ALWAYS => "always".into(),
        Condition::All(terms) => terms.iter().map(nested).join(" & "),
        Condition::Any(terms) => terms.iter().map(nested).join(" | "),
        Condition::Not(inner) => format!("!{}", show(inner)),
        Condition::Flag(flags) => flags.iter_names().map(|(name, _)| name).collect(),
        Condition::CallingConv(name) | Condition::Query(name) => name.to_string(),
        Condition::Variadic => "variadic".into(),
    }
}

fn legal(facts: &Facts) -> Vec<String> {
    facts.legal_types.iter().map(|it| format!("{}: {}", it.ty, show(&it.condition))).collect()
}

fn uses(facts: &Facts) -> Vec<String> {
    let line = |it: &ConventionUse| {
        let stack: String = it
            .stack_start
            .iter()
            .map(|(when, bytes)| format!(", {} if {}", bytes.value, show(when)))
            .join("");
        let marks = [(it.is_partial, ", partial"), (!it.is_primary, ", secondary")];
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        format!("{:?} {}: {}{stack}{marks}", it.site, it.convention, show(&it.condition))
    };
    facts.uses.iter().map(line).collect()
}

#[test]
fn legal_types_pass_through_branches_loops_lambdas_and_helpers() {
    let text = "static const MVT Vectors[] = {MVT::v4i32, MVT::v2i64};
        void Toy::addFloat(MVT Ty) { if (ST.useSoftFloat()) return; addRegisterClass(Ty, &F); }
        Toy::Toy(const Subtarget &ST) : Base(ST) {
          if (!ST.isSane()) report_fatal_error(\"no\");
          bool Wide = ST.is64Bit();
          addRegisterClass(Wide ? MVT::i64 : MVT::i32, &G);
          // addRegisterClass(MVT::i8, &G);
          if (ST.hasA()) addFloat(MVT::f32); else addFloat(MVT::f32);
          auto Add = [&](MVT VT) { addRegisterClass(VT, &V); };
          if (ST.hasSIMD())
            for (MVT VT : Vectors) {
              if (VT.getVectorElementType() == MVT::i64 && !Wide) continue;
              Add(VT);
            }
        }";
    let facts = read(text);
    let expected = [
        "f32: !useSoftFloat()",
        "i64: is64Bit()",
        "i32: !is64Bit()",
        "v4i32: hasSIMD()",
        "v2i64: hasSIMD() & is64Bit()",
    ];
    assert_eq!(legal(&facts), expected);
    assert!(!facts.legal_types_incomplete);
    assert!(facts.legal_types.iter().all(|it| text[it.span.range()] == format!("MVT::{}", it.ty)));
}

#[test]
fn a_type_that_cannot_be_read_is_admitted() {
    for statement in [
        "for (MVT VT : MVT::vector_valuetypes()) addRegisterClass(VT, &V);",
        "MVT VT = MVT::i8; while (more()) { addRegisterClass(VT, &V); VT = next(VT); }",
        "addRegisterClass(pick(), &V);",
    ] {
        let facts = read(&format!("Toy::Toy() {{ addRegisterClass(MVT::i16, &G); {statement} }}"));
        assert_eq!((legal(&facts), facts.legal_types_incomplete), (vec!["i16: always".into()], true));
    }
}

#[test]
fn a_type_may_be_a_member_of_the_subtarget() {
    let facts = read(
        "class Sub { MVT WordVT = MVT::i32; MVT getWordVT() const { return WordVT; } };
        void Sub::init() { if (TT.isArch64Bit()) WordVT = MVT::i64; }
        Toy::Toy() { addRegisterClass(ST.getWordVT(), &G); }",
    );
    assert_eq!(legal(&facts), ["i64: isArch64Bit()", "i32: !isArch64Bit()"]);
}

#[test]
fn comparisons_are_named_as_in_predicates() {
    let facts = read(
        "Toy::Toy() {
          if (ST.getABI() != ABI::Soft) addRegisterClass(MVT::f32, &F);
          if (ST.getLevel() < 3) addRegisterClass(MVT::i16, &G);
        }",
    );
    assert_eq!(legal(&facts), ["f32: !(getABI() == Soft)", "i16: !(getLevel() >= 3)"]);
}

#[test]
fn sibling_classes_are_alternatives() {
    let facts = read(
        "class Base : public TargetLowering {}; class Big : public Base {}; class Tiny : public Base {};
        Base::Base() { addRegisterClass(MVT::i8, &G); }
        Tiny::Tiny() { addRegisterClass(MVT::i16, &G); }
        Big::Big() { addRegisterClass(MVT::i32, &G); addRegisterClass(MVT::i16, &G); }",
    );
    assert_eq!(legal(&facts), ["i8: always", "i16: always", "i32: !isa<Tiny>()"]);
}

#[test]
fn selectors_are_followed_through_switches_and_variables() {
    let facts = read(
        "static CCAssignFn *pick(CallingConv::ID Id, bool Dots) {
          switch (Id) {
          default: llvm_unreachable(\"no\");
          case CallingConv::Fast: if (!Dots) return CC_B; [[fallthrough]];
          case CallingConv::C: break;
          }
          CCAssignFn *Fn = CC_A;
          if (Dots) Fn = CC_C;
          return Fn;
        }
        SDValue Toy::LowerFormalArguments(CallingConv::ID CC, bool IsVarArg) { S.AnalyzeFormalArguments(Ins, pick(CC, false)); }
        SDValue Toy::LowerCall(CallLoweringInfo &CLI) {
          S.AnalyzeCallOperands(CLI.Outs, pick(CLI.CallConv, CLI.IsVarArg));
          if (CLI.IsTailCall) return Chain;
          R.AnalyzeCallResult(CLI.Ins, ST->hasFPU() ? Ret_A : Ret_B);
        }",
    );
    let expected = [
        "FormalArguments CC_B: Fast",
        "FormalArguments CC_A: C",
        "CallOperands CC_B: Fast & !variadic",
        "CallOperands CC_C: (Fast | C) & variadic",
        "CallOperands CC_A: C & !variadic",
        "CallResult Ret_A: hasFPU()",
        "CallResult Ret_B: !hasFPU()",
    ];
    assert_eq!(uses(&facts), expected);
    assert!(facts.has_lowering && facts.can_lower_return.is_none());
}

#[test]
fn direct_calls_get_their_site_from_their_callers() {
    let facts = read(
        "static bool Written(unsigned, MVT, MVT, LocInfo, ArgFlagsTy, CCState &State) { return false; }
        static void results(CCState &S, ArrayRef<ISD::InputArg> Ins, CCAssignFn Fn) {
          for (auto &In : Ins) if (Fn(0, In.VT, In.VT, CCValAssign::Full, In.Flags, S)) llvm_unreachable(0);
        }
        SDValue Toy::LowerCall(CallLoweringInfo &CLI) {
          for (unsigned I = 0; I != N; ++I) {
            if (Outs[I].IsFixed) CC_A(I, VT, VT, CCValAssign::Full, Flags, S);
            else if (isOdd(I)) CC_B(I, VT, VT, CCValAssign::Full, Flags, S);
          }
          Locs.push_back(CCValAssign::getReg(0, VT, R, VT, CCValAssign::Full, false, false));
          results(R, CLI.Ins, Written);
        }",
    );
    let expected = [
        "CallOperands CC_A: !UNNAMED",
        "CallOperands CC_B: UNNAMED & isOdd(I), partial",
        "CallResult Written: always",
    ];
    assert_eq!(uses(&facts), expected);
}

#[test]
fn second_passes_and_other_selectors_are_marked() {
    let facts = read(
        "bool Toy::isEligibleForTailCall() { S.AnalyzeCallOperands(Outs, CC_C); }
        SDValue Toy::LowerCall() { isEligibleForTailCall(); S.AnalyzeCallOperands(Outs, CC_A); T.AnalyzeCallOperands(Outs, CC_B); }
        bool Calls::lowerCall() { if (odd()) return false; OutgoingValueAssigner A(CC_C); OutgoingValueAssigner B(Ret_A); }
        bool Toy::CanLowerReturn() { return S.CheckReturn(Outs, Ret_A); }
        bool Ret_B(CCState &); // Ret_B",
    );
    let expected = [
        "CallOperands CC_A: always",
        "CallOperands CC_B: always, partial",
        "Return Ret_A: always",
        "CallOperands CC_C: always, secondary",
        "CallResult Ret_A: always, secondary",
    ];
    assert_eq!(uses(&facts), expected);
    assert_eq!(facts.mentioned.iter().map(|it| it.value).join(" "), "CC_C CC_A CC_B Ret_A");
    assert!(facts.can_lower_return.is_some());
}

#[test]
fn reserved_stack_is_summed_for_the_same_state() {
    let facts = read(
        "static void assign(CCState &Given) { Given.AllocateStack(4, Align(4)); Given.AnalyzeCallOperands(Outs, CC_A); }
        SDValue Toy::LowerCall() {
          CCState S(CC), Other(CC);
          const unsigned Home = 4 * 8;
          Other.AllocateStack(100, Align(4));
          if (ST.isWindows()) S.AllocateStack(Home, Align(8));
          assign(S);
          S.AllocateStack(1000, Align(8));
          CCState R(CC);
          R.AllocateStack(8, Align(4));
          R.AllocateStack(S.getStackSize(), Align(4));
          R.AnalyzeCallResult(Ins, Ret_A);
        }",
    );
    assert_eq!(
        uses(&facts),
        ["CallOperands CC_A: always, 36 if isWindows(), 4 if !isWindows()", "CallResult Ret_A: always"]
    );
}

#[test]
fn queries_get_the_names_and_relations_of_the_subtarget() {
    let subtarget = "class ToySubtarget { bool isLinux() const { return TT.isOSLinux(); }
        bool isWideLinux() const { return isLinux() && isWide(); } };";
    let lowering =
        "SDValue Toy::LowerCall() { if (T.isOSLinux() && ST.isWide()) S.AnalyzeCallOperands(Outs, CC_A); }
        SDValue Toy::LowerReturn() { if (ST.isWideLinux()) S.AnalyzeReturn(Outs, Ret_A); }";
    let expected =
        ["CallOperands CC_A: isLinux() & isWide()", "Return Ret_A: isWideLinux() | (isLinux() & isWide())"];
    assert_eq!(uses(&read_files(&[("ToySubtarget.h", subtarget), ("Toy.cpp", lowering)])), expected);
}

#[test]
fn va_start_fills_a_pointer_or_a_struct() {
    let va_list = |body: &str| {
        let text = format!(
            "SDValue store() {{ return DAG.getStore(A); }} SDValue start() {{ {body} }}
            SDValue Toy::LowerOperation() {{ switch (Op) {{ case ISD::VASTART: return start(); }} }}"
        );
        read(&text).variadics.va_start.map(|it| it.value)
    };
    assert_eq!(va_list("return store();"), Some(VaList::Pointer));
    assert_eq!(va_list("DAG.getStore(B); return store();"), Some(VaList::Struct));
    assert_eq!(va_list("for (auto Field : Fields) DAG.getStore(Field);"), Some(VaList::Struct));
}

#[test]
fn va_arg_is_generic_only_if_it_always_is() {
    let kinds = |actions: &str| {
        let variadics = read(&format!("Toy::Toy() {{ {actions} }}")).variadics;
        (variadics.generic_va_arg.is_some(), variadics.custom_va_arg.is_some())
    };
    let expand = "setOperationAction({ISD::VAARG, ISD::VAEND}, MVT::Other, Expand);";
    assert_eq!(kinds(expand), (true, false));
    assert_eq!(
        kinds("for (auto Op : {ISD::VAARG, ISD::VAEND}) setOperationAction(Op, MVT::Other, Expand);"),
        (true, false)
    );
    assert_eq!(kinds(&format!("{expand} setOperationAction(ISD::VAARG, MVT::i8, Promote);")), (false, true));
    assert_eq!(kinds("setOperationAction(ISD::VAARG, MVT::Other, Wide ? Custom : Expand);"), (false, true));
    assert_eq!(kinds(""), (false, false));
}

#[test]
fn a_variadic_callee_spills_refuses_or_does_neither() {
    let does = |body: &str| {
        let text = format!(
            "void save() {{ MF.addLiveIn(R); }} SDValue Toy::LowerFormalArguments(bool isVarArg) {{ MF.addLiveIn(R); {body} }}"
        );
        let variadics = read(&text).variadics;
        (variadics.spills.is_some(), variadics.refused.is_some())
    };
    assert_eq!(does("if (isVarArg) save();"), (true, false));
    assert_eq!(does("if (!isVarArg) return Chain; save();"), (true, false));
    assert_eq!(does("if (isVarArg) Info->setVarArgsFrameIndex(FI);"), (false, false));
    assert_eq!(does("assert(!isVarArg && \"not yet\");"), (false, true));
    assert_eq!(does("if (isVarArg) { report_fatal_error(\"not yet\"); }"), (false, true));
    assert_eq!(does("if (isVarArg) LLVM_DEBUG(dbgs() << \"dots\");"), (false, false));
    assert_eq!(does("assert(!(isVarArg && isFast()));"), (false, false));
}

#[test]
fn reads_save_lists_and_reserved_registers() {
    let facts = read(
        "const uint32_t *Regs::getCallPreservedMask(MachineFunction &MF, CallingConv::ID CC) const {
          return CC == CallingConv::GHC ? CSR_None_RegMask : CSR_Usual_RegMask;
        }
        BitVector Regs::getReservedRegs(MachineFunction &MF) const {
          for (auto R : {Toy::SP, Toy::LR}) Reserved.set(R);
          markSuperRegs(Reserved, Toy::PC);
          if (hasFP(MF)) Reserved.set(Toy::FP);
          if (isLeaf(MF)) Reserved.reset(Toy::LR);
          Reserved.set(BasePointer);
        }",
    );
    let lists = facts.save_lists.iter().map(|it| format!("{}: {}", it.list, show(&it.condition)));
    assert_eq!(lists.collect_vec(), ["CSR_None: GHC", "CSR_Usual: !GHC"]);
    assert_eq!(facts.always_reserved.iter().map(|it| it.value).join(" "), "SP PC");
}

#[test]
fn a_data_layout_counts_if_it_is_the_only_one() {
    let pointer =
        |text| read_files(&[("ToyTargetMachine.cpp", text)]).data_layout.map(|it| it.value.pointer_bits(0));
    assert_eq!(pointer("M::M() : Base(\"e-m:e\" \"-p:16:16\") {}"), Some(16));
    assert_eq!(
        pointer("string computeDataLayout() { std::string L; L += \"E\"; L += \"-p:32:32\"; return L; }"),
        Some(32)
    );
    assert_eq!(
        pointer(
            "string computeDataLayout() { string L = \"e-m:e\"; if (Small) L += \"-p:16:16\"; return L; }"
        ),
        None
    );
    assert_eq!(
        pointer("string computeDataLayout() { string L = \"e-m:e\"; L.append(\"-p:16:16\"); return L; }"),
        None
    );
    assert_eq!(pointer("M::M() : Base(Small ? \"e-p:16:16\" : \"e-p:32:32\") {}"), None);
    assert_eq!(pointer("M::M() : Base(\"e-m:e\" + pointers()) {}"), None);
}

#[test]
fn reads_the_small_hooks() {
    let facts = read(
        "Toy::Toy() { setMinStackArgumentAlignment(Align(8)); addRegisterClass(MVT::i32, &G); addRegisterClass(MVT::v4i32, &V); }
        bool Toy::softPromoteHalfType() const { return true; }
        MVT Toy::getRegisterTypeForCallingConv(EVT VT) const {
          if (VT.isVector() && ST.isSmall()) return MVT::i32;
          return TargetLowering::getRegisterTypeForCallingConv(VT);
        }
        bool Toy::functionArgumentNeedsConsecutiveRegisters(Type *Ty) const {
          if (Ty->isIntegerTy(128)) return true;
          return Ty->isArrayTy() || (ST.isSmall() && Ty->isFP128Ty());
        }",
    );
    let consecutive = facts.consecutive.unwrap().value;
    assert_eq!((consecutive.arrays, consecutive.types), (true, vec![ValueType::integer(128)]));
    let recast = facts.part_type_override.unwrap().value;
    assert_eq!(
        recast.iter().map(|(ty, when)| format!("{ty}: {}", show(when))).join(", "),
        "v4i32: isSmall()"
    );
    assert_eq!(facts.min_stack_argument_align.unwrap().value, 8);
    assert!(facts.half_as_integer.is_some());
}

#[test]
fn tangles_end_and_spoil_no_other_fact() {
    let add = "addRegisterClass(VT, &G);";
    let numbered = |line: &dyn Fn(usize) -> String| (1..2000).map(line).join("\n");
    let tangles = [
        format!("Toy::Toy() {{ {} {add}", "if (a) {".repeat(20_000) + &"}".repeat(20_000)) + "}",
        format!("Toy::Toy() {{ if ({}a{}) {add} }}", "!(".repeat(2000), ")".repeat(2000)),
        format!("Toy::Toy() {{ {} {add} }}", "for (MVT VT : {MVT::i8, MVT::i16, MVT::i32})".repeat(60)),
        format!("MVT f(int a) {{ return a ? f(a) : f(a); }} Toy::Toy() {{ MVT VT = f(x); {add} }}"),
        format!("void f() {{ g(); g(); {add} }} void g() {{ {} }}", "f();".repeat(500)),
        format!("Toy::Toy() {{ auto F = [&]() {{ {} {add} }}; F(); }}", "F();".repeat(500)),
        format!(
            "Toy::Toy() {{ MVT VT = VT; {} {add} }}",
            numbered(&|n| format!("if (q{n}()) VT = q() ? VT : MVT::i{n};"))
        ),
        format!(
            "Toy::Toy() {{ MVT VT = MVT::i8; {} }}",
            numbered(&|n| format!("if (q{n} || r{n}) return; {add}"))
        ),
        format!(
            "Toy::Toy() {{ bool b0 = a; {} if (b1999) {add} }}",
            numbered(&|n| format!("bool b{n} = b{0} != (b{0} && c{n});", n - 1))
        ),
        format!(
            "SDValue LowerCall(CallingConv::ID C) {{ switch (C) {{ {} }} }}",
            numbered(&|n| format!("case CallingConv::C{n}: S.AnalyzeCallOperands(O, q{n} ? CC_A : CC_B);"))
        ),
    ];
    for tangle in tangles {
        let facts = read(&format!("{tangle}\n\nbool softPromoteHalfType() {{ return true; }}"));
        assert!(facts.half_as_integer.is_some(), "{:.80}", tangle);
    }
}

#[test]
fn unfinished_code_is_read_without_a_panic() {
    let text = "Toy::Toy(int é) : A(1) { auto F = [&](MVT V = {}) { for (auto X : {V}) addRegisterClass(X, G); }; F(MVT::i8); }
        T Toy::LowerFormalArguments(bool IsVarArg) { CCState S(a); S.AllocateStack(4); switch (c) { case 1: do x(); while (y);
        default: CC_A(0, V, V, CCValAssign::Full, F, S); } if (!IsVarArg) return; else assert(\"é\"); }";
    assert_eq!(legal(&read(text)), ["i8: always"]);
    for (at, character) in text.char_indices() {
        read(&text[..at]);
        read(&[&text[..at], &text[at + character.len_utf8()..]].concat());
    }
}

#[test]
fn namesakes_that_all_call_each_other_exhaust_the_budget() {
    for count in [8, 500] {
        let helper = "void add(MVT V, int R) { add(V, R); addRegisterClass(V, R); add(V, R); }";
        let facts = read(&format!("Toy::Toy() {{ addRegisterClass(MVT::i8, R); }} {}", helper.repeat(count)));
        assert_eq!((legal(&facts), facts.legal_types_incomplete), (vec!["i8: always".into()], true));
    }
}

/// Holds of LLVM 19 to 21. `CCLINT_LLVM` is the folder that has `lib/Target`.
#[test]
#[ignore = "needs an LLVM checkout"]
fn corpus_facts() {
    let llvm = std::env::var("CCLINT_LLVM").expect("CCLINT_LLVM names an LLVM checkout");
    let expected: [(&str, &[&str]); 6] = [
        (
            "PowerPC",
            &[
                "v1i128: hasAltivec() & hasP8Altivec()",
                "CallOperands CC_PPC32_SVR4_VarArg: !isAIXABI() & !isPPC64() & variadic & UNNAMED, 8 if always",
            ],
        ),
        (
            "Hexagon",
            &[
                "v8i1: always",
                "FormalArguments CC_Hexagon_HVX: useHVXOps()",
                "Return RetCC_Hexagon: !useHVXOps()",
            ],
        ),
        ("X86", &["i64: is64Bit()", "f80: !useSoftFloat() & hasX87()", "Return RetCC_X86: always"]),
        (
            "AArch64",
            &["v8i8: hasNEON()", "CallOperands CC_AArch64_Arm64EC_Thunk: ARM64EC_Thunk_X64, 32 if always"],
        ),
        ("Mips", &["FormalArguments CC_Mips_FixedArg: always, 16 if !Fast & isABI_O32()"]),
        (
            "VE",
            &[
                "v256f64: enableVPU()",
                "CallOperands CC_VE_C: !Fast, 64 if always",
                "CallOperands CC_VE2: variadic, partial",
            ],
        ),
    ];
    for (backend, lines) in expected {
        let cpp = CppSources::load(&Sources::default(), &Path::new(&llvm).join("lib/Target").join(backend));
        let words = lines.iter().flat_map(|line| line.split([' ', ':']));
        let facts =
            Facts::read(&cpp, &words.filter(|word| word.contains("CC_")).map(Name::from).collect_vec());
        let found = [legal(&facts), uses(&facts)].concat();
        for line in lines {
            assert!(found.iter().any(|it| it == line), "{backend} lacks {line}: {found:#?}");
        }
        assert!(facts.can_lower_return.is_some() && facts.variadics.va_start.is_some(), "{backend}");
    }
}
