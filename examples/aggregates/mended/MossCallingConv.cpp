static const MCPhysReg FloatRegs[] = {Moss::S0, Moss::S1, Moss::S2, Moss::S3};

// Parks the members of an aggregate until the last, then places them together.
static bool CC_Moss_Aggregate(unsigned &ValNo, MVT &ValVT, MVT &LocVT,
    CCValAssign::LocInfo &LocInfo, ISD::ArgFlagsTy &ArgFlags, CCState &State) {
  SmallVectorImpl<CCValAssign> &Members = State.getPendingLocs();
  Members.push_back(CCValAssign::getPending(ValNo, ValVT, LocVT, LocInfo));
  if (!ArgFlags.isInConsecutiveRegsLast())
    return true;

  bool Fits = State.getFirstUnallocated(FloatRegs) + Members.size() <= std::size(FloatRegs);
  // No later float may go back to the registers.
  if (!Fits)
    for (MCPhysReg Reg : FloatRegs)
      State.AllocateReg(Reg);
  for (CCValAssign &Member : Members) {
    if (Fits)
      Member.convertToReg(State.AllocateReg(FloatRegs));
    else
      Member.convertToMem(State.AllocateStack(4, Align(4)));
    State.addLoc(Member);
  }
  Members.clear();
  return true;
}
