// Two 32-bit registers, each seen as two words or four bytes.
class TapeReg<string name> : Register<name> { let Namespace = "Tape"; }

let Namespace = "Tape" in {
  def byte0 : SubRegIndex<8>;
  def byte1 : SubRegIndex<8, 8>;
  def word0 : SubRegIndex<16>;
  def word1 : SubRegIndex<16, 16>;
}

foreach at = !range(33, 48, 2) in def R_#at#_b : TapeReg<"r"#at#"b">;
foreach at = !range(33, 48, 4) in def R_#at#_w : TapeReg<"r"#at#"w"> {
  let SubRegs = !foreach(byte, [at, !add(at, 2)], !cast<Register>("R_"#byte#"_b"));
  let SubRegIndices = [byte0, byte1];
}
foreach at = [33, 41] in def R_#at#_d : TapeReg<"r"#at#"d"> {
  let SubRegs = !foreach(word, [at, !add(at, 4)], !cast<Register>("R_"#word#"_w"));
  let SubRegIndices = [word0, word1];
}

def Bytes : RegisterClass<"Tape", [i8], 8, (sequence "R_%u_b", 33, 47, 2)>;
def Words : RegisterClass<"Tape", [i16], 16, (sequence "R_%u_w", 33, 45, 4)>;
def Doubles : RegisterClass<"Tape", [i32], 32, (add R_33_d, R_41_d)>;
