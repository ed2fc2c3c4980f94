// Two 32-bit registers, each seen as two words or four bytes. LLVM is not told so.
class TapeReg<string name> : Register<name> { let Namespace = "Tape"; }

foreach at = !range(33, 48, 2) in def R_#at#_b : TapeReg<"r"#at#"b">;
foreach at = !range(33, 48, 4) in def R_#at#_w : TapeReg<"r"#at#"w">;
foreach at = [33, 41] in def R_#at#_d : TapeReg<"r"#at#"d">;

def Bytes : RegisterClass<"Tape", [i8], 8, (sequence "R_%u_b", 33, 47, 2)>;
def Words : RegisterClass<"Tape", [i16], 16, (sequence "R_%u_w", 33, 45, 4)>;
def Doubles : RegisterClass<"Tape", [i32], 32, (add R_33_d, R_41_d)>;
