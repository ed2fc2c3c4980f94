// cclint: expect CC_Tape(i8, i16, i32) = R_33_b, R_37_w, R_41_d
def CC_Tape : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R_33_d, R_41_d]>>,
  CCIfType<[i16], CCAssignToReg<[R_33_w, R_37_w, R_41_w, R_45_w]>>,
  CCIfType<[i8], CCAssignToReg<[R_33_b, R_35_b, R_37_b, R_39_b,
                                R_41_b, R_43_b, R_45_b, R_47_b]>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>,
  CCIfType<[i16], CCAssignToStack<2, 2>>,
  CCIfType<[i8], CCAssignToStack<1, 1>>
]>;

// The callee cannot spill registers next to its stack arguments, so variadic calls use none.
def CC_Tape_VarArg : CallingConv<[
  CCAssignToStack<0, 0>
]>;
