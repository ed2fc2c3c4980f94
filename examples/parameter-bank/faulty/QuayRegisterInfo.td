let Namespace = "Quay" in {
  foreach i = 0...3 in def P#i : Register<"p"#i>;
  foreach i = 0...7 in def V#i : Register<"v"#i>;
}

// No instruction computes with these; they only carry arguments.
def Parameters : RegisterClass<"Quay", [i32], 32, (sequence "P%u", 0, 3)>;
def Values : RegisterClass<"Quay", [i32], 32, (sequence "V%u", 0, 7)>;
