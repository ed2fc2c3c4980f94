// Some of X86's registers, overlapping as they do there. The driver finds LLVM's own by name.

include "llvm/Target/Target.td"

let Namespace = "X86" in {
  def low8 : SubRegIndex<8>;
  def high8 : SubRegIndex<8, 8>;
  def low16 : SubRegIndex<16>;
  def low32 : SubRegIndex<32>;
  def low128 : SubRegIndex<128>;

  class View<list<string> pieces, list<SubRegIndex> indices> : Register<""> {
    let SubRegs = !foreach(piece, pieces, !cast<Register>(piece));
    let SubRegIndices = indices;
  }

  foreach letter = ["A", "B", "C", "D"] in {
    def "" # letter # "L" : Register<"">;
    def "" # letter # "H" : Register<"">;
    def "" # letter # "X" : View<[letter # "L", letter # "H"], [low8, high8]>;
    def E # letter # "X" : View<[letter # "X"], [low16]>;
    def R # letter # "X" : View<["E" # letter # "X"], [low32]>;
  }
  foreach i = 0...3 in {
    def XMM#i : Register<"">;
    def YMM#i : View<["XMM"#i], [low128]>;
  }
}

def Bytes : RegisterClass<"X86", [i8], 8, (add AL, AH)>;

def CC_Native : CustomCallingConv;
def RandomInstrInfo : InstrInfo;
def Random : Target { let InstructionSet = RandomInstrInfo; }
