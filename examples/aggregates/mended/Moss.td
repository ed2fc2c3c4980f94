include "llvm/Target/Target.td"
include "MossRegisterInfo.td"
include "MossCallingConv.td"

def MossInstrInfo : InstrInfo;
def Moss : Target { let InstructionSet = MossInstrInfo; }
