def CC_Quay : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[P0, P1, P2, P3]>>
]>;

def RetCC_Quay : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[V0]>>
]>;
