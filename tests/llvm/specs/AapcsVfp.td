// The procedure call standard for 32-bit Arm with VFP registers, without homogeneous aggregates.
// A float back-fills the half that an earlier double has skipped.

include "llvm/Target/Target.td"

let Namespace = "A32" in {
  def even : SubRegIndex<32>;
  def odd : SubRegIndex<32, 32>;

  foreach i = 0...3 in def R#i : Register<"r"#i>;
  foreach i = 0...15 in def S#i : Register<"s"#i>;
  foreach i = 0...7 in
    def D#i : RegisterWithSubRegs<"d"#i, !foreach(half, [0, 1], !cast<Register>("S"#!add(i, i, half)))> {
      let SubRegIndices = [even, odd];
    }
}

def Core : RegisterClass<"A32", [i32], 32, (sequence "R%u", 0, 3)>;
def Singles : RegisterClass<"A32", [f32], 32, (sequence "S%u", 0, 15)>;
def Doubles : RegisterClass<"A32", [f64], 64, (sequence "D%u", 0, 7)>;

class FirstFree<string prefix, int count> : CCAssignToReg<!foreach(i, !range(count), !cast<Register>(prefix#i))>;

def CC_AAPCS_Core : CallingConv<[
  CCIfSplit<CCAssignToRegWithShadow<[R0, R2], [R0, R1]>>,
  CCIfSplit<CCAssignToStackWithShadow<4, 8, [R3]>>,
  FirstFree<"R", 4>
]>;

def CC_AAPCS_VFP : CallingConv<[
  CCIfType<[i32], CCDelegateTo<CC_AAPCS_Core>>,
  CCIfType<[f32], FirstFree<"S", 16>>,
  CCIfType<[f64], FirstFree<"D", 8>>,
  // Back-filling ends once a floating-point argument is on the stack.
  CCIfType<[f64], CCAssignToStackWithShadow<8, 8, [D0, D1, D2, D3, D4, D5, D6, D7]>>,
  CCAssignToStack<4, 4>
]>;
