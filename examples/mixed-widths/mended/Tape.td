include "llvm/Target/Target.td"
include "TapeRegisterInfo.td"
include "TapeCallingConv.td"

def TapeInstrInfo : InstrInfo;
def Tape : Target { let InstructionSet = TapeInstrInfo; }
