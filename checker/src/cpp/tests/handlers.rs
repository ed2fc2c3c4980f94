//! Handlers and conventions on the state.

use super::*;

const REGISTERS: &str = "static const MCPhysReg Regs[] = {Toy::R0, Toy::R1, Toy::R2, Toy::R3};";

#[test]
fn allocates_in_every_form() {
    let bodies = [
        "return State.AllocateReg(Toy::R1) == Toy::R1 && !State.AllocateReg(Toy::D0) && !State.isAllocated(Toy::R0);",
        "State.AllocateReg(Toy::R0, Toy::D1); return State.AllocateReg(Regs) == Toy::R1 && !State.AllocateReg(Regs);",
        "const MCPhysReg Shadows[] = {Toy::R1, Toy::R2, Toy::R3, Toy::R3}; State.AllocateReg(Regs, Shadows); \
         return State.getFirstUnallocated(Regs) == 2;",
        "State.AllocateReg(Toy::R1); unsigned First = State.AllocateRegBlock(Regs, 2); \
         return First == Toy::R2 && State.AllocateRegBlock(Regs, 2).empty() && !State.isAllocated(Toy::R0);",
        "State.AllocateReg(Toy::D0); State.DeallocateReg(Toy::R1); return State.AllocateReg(Regs) - Toy::R0 == 1;",
        "State.AllocateStack(1, Align(1)); \
         return State.AllocateStack(4, Align(8), Regs) == 8 && State.getStackSize() == 12 && State.isAllocated(Toy::R3);",
        "State.AllocateReg(Toy::R0); return State.IsShadowAllocatedReg(Toy::R0) && !State.IsShadowAllocatedReg(Toy::R1);",
    ];
    for body in bodies {
        assert_eq!(run_body(&format!("{REGISTERS} {body}")).result, Ok(true), "{body}");
    }
}

#[test]
fn places_an_aggregate_whole_or_not_at_all() {
    let text = format!(
        "{REGISTERS} bool CC ARGS {{
          auto &Parked = State.getPendingLocs();
          Parked.push_back(CCValAssign::getPending(ValNo, ValVT, LocVT, LocInfo));
          if (!ArgFlags.isInConsecutiveRegsLast()) return true;
          ArrayRef<MCPhysReg> Block = State.AllocateRegBlock(Regs, Parked.size());
          for (const auto &[Member, Reg] : zip(Parked, Block)) Member.convertToReg(Reg);
          for (CCValAssign Member : Parked) {{
            if (Member.isPendingLoc()) Member.convertToMem(State.AllocateStack(4, Align(4)));
            State.addLoc(Member);
          }}
          Parked.clear();
          return true;
        }}"
    );
    let (inner, last) = (part("i32", Flags::CONSECUTIVE), part("i32", Flags::CONSECUTIVE_LAST));
    let run = run(&text, &[inner, inner, last, inner, last, last], &[]);
    assert_eq!((&*run.locations, run.stack_size), ("0:R0 1:R1 2:R2 3:@0 4:@4 5:R3", 8));
}

#[test]
fn only_references_write_through() {
    let text = "bool CC(unsigned ValNo, MVT ValVT, MVT &LocVT, CCValAssign::LocInfo &Info, ISD::ArgFlagsTy &Flags, CCState &) {
        ValVT = LocVT = MVT::i64; Info = CCValAssign::Indirect; Flags.setInReg(); return false; }";
    let Part { value_type, location_type, info, flags, .. } =
        run(text, &[part("f32", Flags::empty())], &[]).part;
    assert_eq!(format!("{value_type} {location_type}"), "f32 i64");
    assert_eq!((info, flags.set), (LocInfo::Indirect, Flags::IN_REG));
}

#[test]
fn runs_the_methods_of_a_state_subclass() {
    let text = "static MCPhysReg Pairs[] = {Toy::D0, Toy::D1};
        struct ToyState : public CCState { void skipPair() { AllocateReg(Pairs); } void count() { ++Count; } int Count; };
        bool CC ARGS {
          auto &Toy = static_cast<ToyState &>(State);
          ArgFlags.isInReg() ? Toy.count() : Toy.skipPair();
          return State.isAllocated(Toy::R1);
        }";
    assert_eq!(run(text, &[part("i32", Flags::empty())], &[]).result, Ok(true));
    assert!(matches!(run(text, &[part("i32", Flags::IN_REG)], &[]).result, Err(Stop::Unknown { .. })));
}

#[test]
fn an_abort_is_a_refusal() {
    let result = run_body("report_fatal_error(\"no \" \"room\");").result;
    assert!(matches!(result, Err(Stop::Abort { message, span: Some(_) }) if message == "no room"));
}

#[test]
fn reads_are_what_decisions_rest_on() {
    let reads = |body| {
        let reads = run_body(body).reads;
        (reads.history, reads.details, reads.flags)
    };
    let place = "State.addLoc(CCValAssign::getMem(ValNo, ValVT, \
                 State.AllocateStack(4, ArgFlags.getNonZeroOrigAlign()) + 4, LocVT, LocInfo)); return true;";
    assert_eq!(reads(place), (false, false, Flags::empty()));
    assert_eq!(reads("return ValNo > 1;"), (true, false, Flags::empty()));
    assert_eq!(
        reads("return State.AllocateReg(Toy::R0 + State.getStackSize() / 4);"),
        (true, false, Flags::empty())
    );
    assert_eq!(reads("return ArgFlags.getNonZeroOrigAlign() == 8;"), (false, true, Flags::empty()));
    assert_eq!(reads("return ArgFlags.isSplit() && ArgFlags.isNest();"), (false, false, Flags::SPLIT));
}

#[test]
fn a_convention_may_have_other_parameters() {
    let text = "class ToySubtarget { unsigned getWordBytes() const { return isWide() ? 8 : 4; } bool isWide() const { return Wide; } };
        bool CC(const DataLayout &DL, ToyABI::ABI ABI, unsigned No, MVT VT, CCValAssign::LocInfo Info,
                ISD::ArgFlagsTy Flags, CCState &State, bool IsRet, Type *OrigTy) {
          const auto &Subtarget = State.getMachineFunction().getSubtarget<ToySubtarget>();
          switch (ABI) { default: llvm_unreachable(\"which?\"); case ToyABI::Soft: return true; case ToyABI::Hard: break; }
          State.AllocateStack(!Flags.isVarArg() && !IsRet ? Subtarget.getWordBytes() : DL.getTypeAllocSize(OrigTy), Align(1));
          return false;
        }";
    let parts = [part("i8", Flags::empty()), part("i16", Flags::UNNAMED)];
    assert_eq!(run(text, &parts, &["(ABI == Hard)"]).stack_size, 6);
    assert_eq!(run(text, &parts, &["(ABI == Hard)", "isWide()"]).stack_size, 10);
    assert!(matches!(run(text, &parts, &[]).result, Err(Stop::Abort { .. })));
    let mentions = interpreter(text).function("CC").unwrap().mentions(&toy_target());
    assert_eq!(mentions.flags, Flags::UNNAMED);
}

#[test]
fn mentions_cover_what_is_called() {
    let text = format!(
        "{REGISTERS} bool take(CCState &State) {{ return State.getCallingConv() == CallingConv::Fast && State.AllocateReg(Regs); }}
         bool CC ARGS {{ return LocVT == MVT::f64 && ArgFlags.isInReg() && take(State); }}"
    );
    let mentions = interpreter(&text).function("CC").unwrap().mentions(&toy_target());
    assert_eq!(
        (mentions.types.iter().join(" "), mentions.calling_convs.iter().join(" ")),
        ("f64".into(), "Fast".into())
    );
    assert_eq!((mentions.registers.len(), mentions.flags), (4, Flags::IN_REG));
    assert_eq!(run(&text, &[part("f64", Flags::IN_REG)], &["Fast"]).result, Ok(true));
}

#[test]
fn extension_flags_are_mentioned_only_where_they_can_move_a_value() {
    let flags = |body: &str| {
        let text = format!("bool CC ARGS {{ {body} return false; }}");
        interpreter(&text).function("CC").unwrap().mentions(&toy_target()).flags
    };
    let choice = "if (ArgFlags.isSExt()) LocInfo = CCValAssign::SExt;
        else if (ArgFlags.isZExt()) LocInfo = CCValAssign::ZExt; else LocInfo = CCValAssign::AExt;";
    assert_eq!(flags(choice), Flags::empty());
    assert_eq!(flags("if (ArgFlags.isSExt()) LocInfo = CCValAssign::Indirect;"), Flags::SEXT);
    assert_eq!(flags(&format!("if (ArgFlags.isZExt()) LocVT = MVT::i64; {choice}")), Flags::ZEXT);
    assert_eq!(flags("if (LocInfo == CCValAssign::SExt) return true;"), Flags::SEXT | Flags::ZEXT);
}
