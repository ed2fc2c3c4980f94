// The parts of the call lowering that bear on the ABI.

#include "TapeGenCallingConv.inc"

TapeTargetLowering::TapeTargetLowering(const TargetMachine &TM) : TargetLowering(TM) {
  addRegisterClass(MVT::i8, &Tape::BytesRegClass);
  addRegisterClass(MVT::i16, &Tape::WordsRegClass);
  addRegisterClass(MVT::i32, &Tape::DoublesRegClass);
}

SDValue TapeTargetLowering::LowerFormalArguments(
    SDValue Chain, CallingConv::ID CallConv, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, const SDLoc &DL,
    SelectionDAG &DAG, SmallVectorImpl<SDValue> &InVals) const {
  SmallVector<CCValAssign> Locs;
  CCState CCInfo(CallConv, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
  CCInfo.AnalyzeFormalArguments(Ins, CC_Tape);
  return receiveArguments(Chain, Locs, DL, DAG, InVals);
}

SDValue TapeTargetLowering::LowerCall(CallLoweringInfo &CLI, SmallVectorImpl<SDValue> &InVals) const {
  SmallVector<CCValAssign> Locs;
  CCState CCInfo(CLI.CallConv, CLI.IsVarArg, CLI.DAG.getMachineFunction(), Locs, *CLI.DAG.getContext());
  CCInfo.AnalyzeCallOperands(CLI.Outs, CLI.IsVarArg ? CC_Tape_VarArg : CC_Tape);
  return emitCall(CLI, Locs, InVals);
}
