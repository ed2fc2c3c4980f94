def CC_Quay : CallingConv<[
  // cclint: allow(isolated-register-class) copyPhysReg moves between the two banks
  CCIfType<[i32], CCAssignToReg<[P0, P1, P2, P3]>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;

def RetCC_Quay : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[V0]>>
]>;
