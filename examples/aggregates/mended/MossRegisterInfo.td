let Namespace = "Moss" in foreach i = 0...7 in {
  def R#i : Register<"r"#i>;
  def S#i : Register<"s"#i>;
}

def Ints : RegisterClass<"Moss", [i32], 32, (sequence "R%u", 0, 7)>;
def Singles : RegisterClass<"Moss", [f32], 32, (sequence "S%u", 0, 7)>;
