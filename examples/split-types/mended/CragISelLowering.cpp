// The parts of the call lowering that bear on the ABI.

#include "CragGenCallingConv.inc"

CragTargetLowering::CragTargetLowering(const TargetMachine &TM) : TargetLowering(TM) {
  addRegisterClass(MVT::i64, &Crag::IntsRegClass);
}

SDValue CragTargetLowering::LowerFormalArguments(
    SDValue Chain, CallingConv::ID CallConv, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, const SDLoc &DL,
    SelectionDAG &DAG, SmallVectorImpl<SDValue> &InVals) const {
  SmallVector<CCValAssign> Locs;
  CCState CCInfo(CallConv, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
  CCInfo.AnalyzeFormalArguments(Ins, CC_Crag);
  return receiveArguments(Chain, Locs, DL, DAG, InVals);
}

SDValue CragTargetLowering::LowerCall(CallLoweringInfo &CLI, SmallVectorImpl<SDValue> &InVals) const {
  SmallVector<CCValAssign> Locs;
  CCState CCInfo(CLI.CallConv, CLI.IsVarArg, CLI.DAG.getMachineFunction(), Locs, *CLI.DAG.getContext());
  CCInfo.AnalyzeCallOperands(CLI.Outs, CC_Crag);
  return emitCall(CLI, Locs, InVals);
}
