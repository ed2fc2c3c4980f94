def CC_Fern : CallingConv<[
  CCIfType<[i64], CCAssignToReg<[X0, X1, X2, X3]>>,
  CCIfType<[f64], CCAssignToReg<[D0, D1, D2, D3]>>,
  CCAssignToStack<8, 8>
]>;
