let Namespace = "Toy" in
def low : SubRegIndex<16>;

// A register of the
// Toy machine.
class ToyReg<string name, int cost = 1> : Register<name> {
  let Namespace = "Toy";
  int Price = cost;
}

def A0L : ToyReg<"a0l">;
def A0 : ToyReg<"a0"> {
  let SubRegs = [A0L];
  let SubRegIndices = [low];
}
def A1 : ToyReg<"a1", cost = 2>;
def KEPT : ToyReg<"kept">;
foreach i = 0...1 in
  def F#i : ToyReg<"f"#i>;

def Halves : RegisterClass<"Toy", [i16], 16, (add A0L)>;
def Words : RegisterClass<"Toy", [i32], 32, (add A0, A1, KEPT)>;
def Floats : RegisterClass<"Toy", [f32], 32, (sequence "F%u", 0, 1)>;
