def CC_Fern : CallingConv<[
  // One bank, so that the spilled registers and the stack make one area in order.
  CCIfVarArg<CCIfType<[f64], CCBitConvertToType<i64>>>,
  CCIfType<[i64], CCAssignToReg<[X0, X1, X2, X3]>>,
  CCIfType<[f64], CCAssignToReg<[D0, D1, D2, D3]>>,
  CCAssignToStack<8, 8>
]>;
