static const MCPhysReg ArgRegs[] = {Crag::X2, Crag::X3, Crag::X4};

// Collects the parts of a split value, and gives them all the place of one pointer.
static bool CC_Crag_SplitIndirect(unsigned &ValNo, MVT &ValVT, MVT &LocVT,
    CCValAssign::LocInfo &LocInfo, ISD::ArgFlagsTy &ArgFlags, CCState &State) {
  SmallVectorImpl<CCValAssign> &Parts = State.getPendingLocs();
  bool BelongsToSplitValue = ArgFlags.isSplit() || !Parts.empty();
  if (!BelongsToSplitValue)
    return false;

  Parts.push_back(CCValAssign::getPending(ValNo, ValVT, MVT::i64, CCValAssign::Indirect));
  if (!ArgFlags.isSplitEnd())
    return true;

  if (MCRegister Pointer = State.AllocateReg(ArgRegs)) {
    for (CCValAssign &Part : Parts)
      Part.convertToReg(Pointer);
  } else {
    int64_t Slot = State.AllocateStack(8, Align(8));
    for (CCValAssign &Part : Parts)
      Part.convertToMem(Slot);
  }
  for (CCValAssign &Part : Parts)
    State.addLoc(Part);
  Parts.clear();
  return true;
}
