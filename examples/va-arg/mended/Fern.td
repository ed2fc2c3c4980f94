include "llvm/Target/Target.td"
include "FernRegisterInfo.td"
include "FernCallingConv.td"

def FernInstrInfo : InstrInfo;
def Fern : Target { let InstructionSet = FernInstrInfo; }
