// A made-up machine that uses every way to build registers and sets.

include "llvm/Target/Target.td"

let Namespace = "Quilt" in {
  def lo : SubRegIndex<32>;
  def hi : SubRegIndex<32, 32>;
  def first : SubRegIndex<64>;
  def second : SubRegIndex<64, 64>;
  def even : SubRegIndex<32>;
  def odd : SubRegIndex<32, 32>;
  def bottom : SubRegIndex<32>;

  foreach i = 0...11 in {
    def R#i : Register<"r"#i>;
    def S#i : Register<"s"#i>;
  }
  foreach i = 0...5 in
    def D#i : RegisterWithSubRegs<"d"#i, !foreach(n, [0, 1], !cast<Register>("S"#!add(i, i, n)))> {
      let SubRegIndices = [lo, hi];
      let CoveredBySubRegs = true;
    }
  foreach i = 8...11 in
    def R#i#_wide : RegisterWithSubRegs<"w"#i, [!cast<Register>("R"#i)]> {
      let SubRegIndices = [bottom];
    }
  def ZERO : Register<"zero"> { let isConstant = true; }
  def SP : Register<"sp"> { let Aliases = [R7]; }
}

def Ints : RegisterClass<"Quilt", [i32], 32, (add (sequence "R%u", 0, 11), SP, ZERO)>;
def Singles : RegisterClass<"Quilt", [f32], 32, (sequence "S%u", 11, 0)>;
def Doubles : RegisterClass<"Quilt", [f64], 64, (sequence "D%u", 0, 5)>;
def Wide : RegisterClass<"Quilt", [i64], 64, (sequence "R%u_wide", 8, 11)>;

def Tuples10 : RegisterTuples<[first, second], [(add Doubles), (shl Doubles, 1)]>;
def Tuples2 : RegisterTuples<[even, odd], [(decimate (trunc Ints, 6), 2), (sequence "R%u", 1, 7, 2)]>;
def Quads : RegisterClass<"Quilt", [v2f64], 64, (add Tuples10)>;
def Pairs : RegisterClass<"Quilt", [i64], 64, (add Tuples2)>;

def CSR_Ints : CalleeSavedRegs<(sub (rotl Ints, 3), R5, (add SP, ZERO))>;
def CSR_Mixed : CalleeSavedRegs<(interleave (rotr Doubles, 2), (and CSR_Ints, (add R9, R4)), [R8_wide])>;
def CSR_Halves : CalleeSavedRegs<(trunc Singles, 5)> {
  let OtherPreserved = (add S6, R0, R1);
}

def CC_ByHand : CustomCallingConv;
def CC_Quilt : CallingConv<[
  CCIfType<[i64], CCAssignToRegTuple<["R0_R1", "R2_R3"]>>,
  CCDelegateTo<CC_ByHand>
]>;

def QuiltInstrInfo : InstrInfo;
def Quilt : Target { let InstructionSet = QuiltInstrInfo; }
