//! The facts of lowerings that are only sketched, and so have an open subtarget.

use super::*;
use crate::call::VaList;
use crate::exploration::{CallSet, Fork};

fn read(cpp: &str) -> Arc<Facts> {
    load(cpp).facts.clone()
}

fn load(cpp: &str) -> Arc<Backend> {
    let conventions =
        ["CC_A", "CC_B", "CC_C", "Ret_A"].map(|name| format!("def {name} : CallingConv<[]>;")).concat();
    let registers = ["SP", "LR", "PC", "FP"].map(|name| format!("def {name} : Register<\"\">;")).concat();
    let text =
        format!("include \"llvm/Target/Target.td\"\n{registers}{conventions}\n// ToyISelLowering.cpp\n{cpp}");
    Fixture::new(&text).backend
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
        Condition::Not(inner) => format!("!{}", nested(inner)),
        Condition::Flag(flags) => flags.iter_names().map(|(name, _)| name).collect(),
        Condition::CallingConv(name) | Condition::Query(name) => name.to_string(),
        Condition::Variadic => "variadic".into(),
        Condition::Machine(_) => "some machines".into(),
    }
}

fn legal(cpp: &str) -> Vec<String> {
    read(cpp).legal_types.iter().map(|it| format!("{}: {}", it.ty, show(&it.condition))).sorted().collect()
}

fn uses(cpp: &str) -> Vec<String> {
    let line = |it: &crate::machine::facts::ConventionUse| {
        let stack = it
            .stack_start
            .iter()
            .map(|(when, bytes)| format!(", {} if {}", bytes.value, show(when)))
            .join("");
        format!(
            "{:?} {}: {}{stack}{}",
            it.site,
            it.convention,
            show(&it.condition),
            if it.is_partial { ", partial" } else { "" }
        )
    };
    read(cpp).uses.iter().map(line).collect()
}

#[test]
fn legal_types_pass_through_branches_loops_lambdas_and_helpers() {
    let text = "static const MVT Vectors[] = {MVT::v4i32, MVT::v2i64};
        void Toy::addFloat(MVT Ty) { if (ST.getABI() != ABI::Soft) addRegisterClass(Ty, &F); }
        Toy::Toy(const Subtarget &ST) : Base(ST) {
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
    let expected = [
        "f32: !(getABI() == Soft)",
        "i32: !is64Bit()",
        "i64: is64Bit()",
        "v2i64: is64Bit() & hasSIMD()",
        "v4i32: hasSIMD()",
    ];
    assert_eq!(legal(text), expected);
}

#[test]
fn a_type_that_cannot_be_computed_is_admitted() {
    let facts = read("Toy::Toy() { addRegisterClass(MVT::i16, &G); addRegisterClass(pick(), &V); }");
    assert_eq!((facts.legal_types.len(), facts.legal_types_incomplete), (1, true));
}

#[test]
fn the_choice_of_a_convention_is_followed_through_switches_and_variables() {
    let text = "static CCAssignFn *pick(CallingConv::ID Id, bool Dots) {
          switch (Id) {
          default: llvm_unreachable(\"no\");
          case CallingConv::Fast: if (!Dots) return CC_B; [[fallthrough]];
          case CallingConv::C: break;
          }
          CCAssignFn *Fn = CC_A;
          if (Dots) Fn = CC_C;
          return Fn;
        }
        SDValue Toy::LowerCall(CallLoweringInfo &CLI) { S.AnalyzeCallOperands(CLI.Outs, pick(CLI.CallConv, CLI.IsVarArg)); }";
    let expected = [
        "CallOperands CC_A: !variadic & C",
        "CallOperands CC_B: !variadic & Fast",
        "CallOperands CC_C: variadic & (Fast | C)",
    ];
    assert_eq!(uses(text), expected);
}

#[test]
fn a_loop_of_its_own_a_second_state_and_reserved_stack_are_seen() {
    let text = "SDValue Toy::LowerCall(CallLoweringInfo &CLI) {
          CCState S(CLI.CallConv), Other(CLI.CallConv);
          Other.AllocateStack(100, Align(4));
          if (ST.isWindows()) S.AllocateStack(4 * 8, Align(8));
          for (unsigned I = 0; I != CLI.Outs.size(); ++I) {
            auto &Out = CLI.Outs[I];
            (Out.IsFixed ? CC_A : CC_B)(I, Out.VT, Out.VT, CCValAssign::Full, Out.Flags, S);
          }
          Other.AnalyzeCallOperands(CLI.Outs, CC_C);
        }";
    let found = uses(text);
    assert_eq!(found[0], "CallOperands CC_A: !UNNAMED, 32 if isWindows()");
    assert!(found[1].starts_with("CallOperands CC_C: always") && found[1].ends_with("partial"), "{found:?}");
    assert_eq!(found[2], "CallOperands CC_B: UNNAMED & variadic, 32 if isWindows()");
}

#[test]
fn va_start_fills_a_pointer_or_a_struct() {
    let va_list = |body: &str| {
        let text = format!(
            "SDValue store() {{ return DAG.getStore(A); }} SDValue start() {{ {body} }}
             SDValue Toy::LowerOperation(SDValue Op) {{ switch (Op.getOpcode()) {{ case ISD::VASTART: return start(); }} }}"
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
        let facts = read(&format!("Toy::Toy() {{ addRegisterClass(MVT::i32, &G); {actions} }}"));
        (facts.variadics.generic_va_arg.is_some(), facts.variadics.custom_va_arg.is_some())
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
        let facts = read(&format!(
            "void save() {{ MF.addLiveIn(R); }} SDValue Toy::LowerFormalArguments(bool Dots) {{ {body} }}"
        ));
        (facts.variadics.spills.is_some(), facts.variadics.refused.is_some())
    };
    assert_eq!(does("if (Dots) save();"), (true, false));
    assert_eq!(does("if (!Dots) return Chain; save();"), (true, false));
    assert_eq!(does("if (Dots) Info->setVarArgsFrameIndex(FI);"), (false, false));
    assert_eq!(does("assert(!Dots && \"not yet\");"), (false, true));
    assert_eq!(does("if (Dots) { report_fatal_error(\"not yet\"); }"), (false, true));
    assert_eq!(does("if (Dots) LLVM_DEBUG(dbgs() << \"dots\");"), (false, false));
    assert_eq!(does("assert(!(Dots && ST.isFast()));"), (false, false));
}

#[test]
fn reads_save_lists_and_reserved_registers() {
    let backend = load(
        "const uint32_t *Regs::getCallPreservedMask(MachineFunction &MF, CallingConv::ID CC) const {
           return CC == CallingConv::GHC ? CSR_None_RegMask : CSR_Usual_RegMask;
         }
         BitVector Regs::getReservedRegs(MachineFunction &MF) const {
           BitVector Reserved(getNumRegs());
           for (auto R : {Toy::SP, Toy::LR}) Reserved.set(R);
           markSuperRegs(Reserved, Toy::PC);
           if (hasFP(MF)) Reserved.set(Toy::FP);
           if (isLeaf(MF)) Reserved.reset(Toy::LR);
           Reserved.set(BasePointer);
           return Reserved;
         }",
    );
    let (facts, target) = (&backend.facts, &*backend.target);
    let list = |id: &str| {
        let mut call_set = CallSet::default();
        call_set.calling_conv = Some(id.into());
        facts.save_list(call_set.machines(), &mut Fork::new(&call_set)).unwrap().name().unwrap().to_string()
    };
    assert_eq!([list("C"), list("GHC")], ["CSR_Usual", "CSR_None"]);
    let mut reserved = ["SP", "LR", "PC", "FP"]
        .into_iter()
        .filter(|&it| facts.reservation(target, target.register_ids[&it.into()]).is_some());
    assert_eq!(reserved.join(" "), "SP PC");
}

#[test]
fn a_declaration_or_a_comment_is_no_mention() {
    let facts = read("bool CC_A(CCState &); // CC_B\nauto Text = \"CC_C\"; auto Pointer = Ret_A;");
    assert_eq!(facts.mentioned.iter().map(|it| it.value).join(" "), "Ret_A");
}
