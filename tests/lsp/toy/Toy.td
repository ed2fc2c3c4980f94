include "llvm/Target/Target.td"
include "ToyRegisterInfo.td"
include "ToyCallingConv.td"

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
