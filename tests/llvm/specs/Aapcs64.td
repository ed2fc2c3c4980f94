// The procedure call standard for AArch64, without homogeneous aggregates.

include "llvm/Target/Target.td"

let Namespace = "A64" in {
  def low16 : SubRegIndex<16>;
  def low32 : SubRegIndex<32>;
  def low64 : SubRegIndex<64>;

  class View<string name, string inner, SubRegIndex index> : RegisterWithSubRegs<name, [!cast<Register>(inner)]> {
    let SubRegIndices = [index];
  }

  foreach i = 0...7 in {
    def W#i : Register<"w"#i>;
    def X#i : View<"x"#i, "W"#i, low32>;
    def H#i : Register<"h"#i>;
    def S#i : View<"s"#i, "H"#i, low16>;
    def D#i : View<"d"#i, "S"#i, low32>;
    def Q#i : View<"q"#i, "D"#i, low64>;
  }
}

defvar Types64 = [f64, v8i8, v4i16, v2i32, v2f32];
defvar Types128 = [f128, v16i8, v8i16, v4i32, v2i64, v4f32, v2f64];

def Int32 : RegisterClass<"A64", [i32], 32, (sequence "W%u", 0, 7)>;
def Int64 : RegisterClass<"A64", [i64], 64, (sequence "X%u", 0, 7)>;
def Simd16 : RegisterClass<"A64", [f16], 16, (sequence "H%u", 0, 7)>;
def Simd32 : RegisterClass<"A64", [f32], 32, (sequence "S%u", 0, 7)>;
def Simd64 : RegisterClass<"A64", Types64, 64, (sequence "D%u", 0, 7)>;
def Simd128 : RegisterClass<"A64", Types128, 128, (sequence "Q%u", 0, 7)>;

class NextOfEight<string prefix> : CCAssignToReg<!foreach(i, !range(8), !cast<Register>(prefix#i))>;

// The first half of a 16-byte integer starts at an even register or a 16-byte boundary.
def CC_AAPCS64_Pair : CallingConv<[
  CCAssignToRegWithShadow<[X0, X2, X4, X6], [X0, X1, X3, X5]>,
  CCAssignToStackWithShadow<8, 16, [X7]>
]>;

def CC_AAPCS64 : CallingConv<[
  CCIfType<[f16], NextOfEight<"H">>,
  CCIfType<[f32], NextOfEight<"S">>,
  CCIfType<Types64, NextOfEight<"D">>,
  CCIfType<Types128, NextOfEight<"Q">>,
  CCIfType<Types128, CCAssignToStack<16, 16>>,

  CCIfType<[i64], CCIfSplit<CCDelegateTo<CC_AAPCS64_Pair>>>,
  CCIfType<[i64], NextOfEight<"X">>,
  CCIfType<[i32], NextOfEight<"W">>,
  CCAssignToStack<8, 8>
]>;
