let Namespace = "Fern" in foreach i = 0...7 in {
  def X#i : Register<"x"#i>;
  def D#i : Register<"d"#i>;
}

def Ints : RegisterClass<"Fern", [i64], 64, (sequence "X%u", 0, 7)>;
def Floats : RegisterClass<"Fern", [f64], 64, (sequence "D%u", 0, 7)>;
