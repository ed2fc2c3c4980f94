static bool placeFloat(unsigned ValNo, MVT ValVT, MVT LocVT, CCValAssign::LocInfo LocInfo,
                       ISD::ArgFlagsTy ArgFlags, CCState &State) {
  if (MCRegister Reg = State.AllocateReg(Toy::F0)) {
    State.addLoc(CCValAssign::getReg(ValNo, ValVT, Reg, LocVT, LocInfo));
    return true;
  }
  return false;
}

static bool isKept(unsigned Reg) { return Reg == Toy::KEPT; }

#include "ToyGenCallingConv.inc"
