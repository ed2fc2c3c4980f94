include "llvm/Target/Target.td"
include "QuayRegisterInfo.td"
include "QuayCallingConv.td"

def QuayInstrInfo : InstrInfo;
def Quay : Target { let InstructionSet = QuayInstrInfo; }
