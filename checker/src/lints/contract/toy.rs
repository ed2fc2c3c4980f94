//! The parts that the examples of these lints share.

/// Registers and conventions.
macro_rules! tablegen {
    () => {
        "include \"llvm/Target/Target.td\"
foreach i = 0...7 in def R#i : Register<\"r\" # i>;
def GPR : RegisterClass<\"Toy\", [i32], 32, (sequence \"R%u\", 0, 7)>;
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;
"
    };
}

/// `LowerFormalArguments`, with code before and after the convention runs.
macro_rules! callee {
    ($before:literal, $after:literal) => {
        concat!(
            "// ToyISelLowering.cpp
SDValue ToyLowering::LowerFormalArguments(SDValue Chain, CallingConv::ID CC, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, SelectionDAG &DAG) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CC, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
",
            $before,
            "  State.AnalyzeFormalArguments(Ins, CC_Toy);\n",
            $after,
            "  return Chain;\n}"
        )
    };
}

/// `LowerCall`, likewise.
macro_rules! caller {
    ($before:literal, $after:literal) => {
        concat!(
            "
SDValue ToyLowering::LowerCall(CallLoweringInfo &CLI) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CLI.CallConv, CLI.IsVarArg, CLI.DAG.getMachineFunction(), Locs, *CLI.DAG.getContext());
",
            $before,
            "  State.AnalyzeCallOperands(CLI.Outs, CC_Toy);\n",
            $after,
            "  return CLI.Chain;\n}"
        )
    };
}

pub(super) use {callee, caller, tablegen};
