let Namespace = "Crag" in foreach i = 0...7 in def X#i : Register<"x"#i>;

def Ints : RegisterClass<"Crag", [i64], 64, (sequence "X%u", 0, 7)>;
