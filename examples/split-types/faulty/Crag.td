include "llvm/Target/Target.td"
include "CragRegisterInfo.td"
include "CragCallingConv.td"

def CragInstrInfo : InstrInfo;
def Crag : Target { let InstructionSet = CragInstrInfo; }
