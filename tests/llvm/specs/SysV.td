// The System V ABI for x86-64, without __int128.

include "llvm/Target/Target.td"

let Namespace = "SysV" in {
  def low32 : SubRegIndex<32>;

  foreach names = [["RDI", "EDI"], ["RSI", "ESI"], ["RDX", "EDX"], ["RCX", "ECX"], ["R8", "R8D"], ["R9", "R9D"]] in {
    def "" # names[1] : Register<!tolower(names[1])>;
    def "" # names[0] : RegisterWithSubRegs<!tolower(names[0]), [!cast<Register>(names[1])]> {
      let SubRegIndices = [low32];
    }
  }
  foreach i = 0...7 in def XMM#i : Register<"xmm"#i>;
  def ST0 : Register<"st">;
}

defvar Words = [EDI, ESI, EDX, ECX, R8D, R9D];
defvar Quads = [RDI, RSI, RDX, RCX, R8, R9];
defvar Vectors = [XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7];
defvar WideTypes = [f128, v4i32, v4f32];

def Int32 : RegisterClass<"SysV", [i32], 32, (add Words)>;
def Int64 : RegisterClass<"SysV", [i64], 64, (add Quads)>;
def Sse : RegisterClass<"SysV", WideTypes # [f32, f64], 128, (add Vectors)>;
def X87 : RegisterClass<"SysV", [f80], 128, (add ST0)>;

def CC_SysV : CallingConv<[
  // Class MEMORY.
  CCIfByVal<CCPassByVal<8, 8>>,

  // Class INTEGER.
  CCIfType<[i32], CCAssignToReg<Words>>,
  CCIfType<[i64], CCAssignToReg<Quads>>,

  // Class SSE.
  CCIfType<WideTypes # [f32, f64], CCAssignToReg<Vectors>>,

  // Class X87, and whatever found no register, in whole eightbytes.
  CCIfType<[i32, i64, f32, f64], CCAssignToStack<8, 8>>,
  CCAssignToStack<0, 0>
]>;
