// What the random conventions call. The driver compiles this file, and cclint interprets it.

// Burns a register, retypes the value, and leaves it to the later rules.
static bool CC_Burn(unsigned &ValNo, MVT &ValVT, MVT &LocVT, CCValAssign::LocInfo &LocInfo,
                    ISD::ArgFlagsTy &ArgFlags, CCState &State) {
  static const MCPhysReg Regs[] = {X86::EBX, X86::EDX};
  if (State.getFirstUnallocated(Regs) == 0)
    State.AllocateReg(Regs[1]);
  if (LocVT == MVT::f32) {
    LocVT = MVT::i32;
    LocInfo = CCValAssign::BCvt;
    ArgFlags.setInReg();
  }
  return false;
}

// Gives one part two locations.
static bool CC_Halves(unsigned &ValNo, MVT &ValVT, MVT &LocVT, CCValAssign::LocInfo &LocInfo,
                      ISD::ArgFlagsTy &ArgFlags, CCState &State) {
  static const MCPhysReg Regs[] = {X86::EAX, X86::ECX};
  unsigned Reg = State.AllocateReg(Regs);
  if (!Reg)
    return false;
  State.addLoc(CCValAssign::getCustomReg(ValNo, ValVT, Reg, LocVT, LocInfo));
  int64_t Offset = State.AllocateStack(4, Align(4));
  State.addLoc(CCValAssign::getCustomMem(ValNo, ValVT, Offset, LocVT, LocInfo));
  return true;
}

// A whole convention, which reserves some stack even when it gives up.
static bool CC_Native(unsigned ValNo, MVT ValVT, MVT LocVT, CCValAssign::LocInfo LocInfo,
                      ISD::ArgFlagsTy ArgFlags, CCState &State) {
  int64_t Offset = State.AllocateStack(2, Align(2));
  LocVT = MVT::i16;
  if (ValVT.isFloatingPoint())
    return true;
  State.addLoc(CCValAssign::getMem(ValNo, ValVT, Offset, LocVT, LocInfo));
  return false;
}
