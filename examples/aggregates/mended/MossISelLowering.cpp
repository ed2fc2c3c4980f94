// The parts of the call lowering that bear on the ABI.

#include "MossGenCallingConv.inc"

MossTargetLowering::MossTargetLowering(const TargetMachine &TM) : TargetLowering(TM) {
  addRegisterClass(MVT::i32, &Moss::IntsRegClass);
  addRegisterClass(MVT::f32, &Moss::SinglesRegClass);
}

SDValue MossTargetLowering::LowerFormalArguments(
    SDValue Chain, CallingConv::ID CallConv, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, const SDLoc &DL,
    SelectionDAG &DAG, SmallVectorImpl<SDValue> &InVals) const {
  SmallVector<CCValAssign> Locs;
  CCState CCInfo(CallConv, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
  CCInfo.AnalyzeFormalArguments(Ins, CC_Moss);
  return receiveArguments(Chain, Locs, DL, DAG, InVals);
}

SDValue MossTargetLowering::LowerCall(CallLoweringInfo &CLI, SmallVectorImpl<SDValue> &InVals) const {
  SmallVector<CCValAssign> Locs;
  CCState CCInfo(CLI.CallConv, CLI.IsVarArg, CLI.DAG.getMachineFunction(), Locs, *CLI.DAG.getContext());
  CCInfo.AnalyzeCallOperands(CLI.Outs, CC_Moss);
  return emitCall(CLI, Locs, InVals);
}

bool MossTargetLowering::functionArgumentNeedsConsecutiveRegisters(
    Type *Ty, CallingConv::ID CallConv, bool IsVarArg, const DataLayout &DL) const {
  return Ty->isArrayTy();
}
