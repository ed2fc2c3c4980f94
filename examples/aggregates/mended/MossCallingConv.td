// The ABI passes an array of floats all in registers or all on the stack.
// cclint: expect CC_Moss(f32, [4 x f32], f32) = S0, stack+0 stack+4 stack+8 stack+12, stack+16
def CC_Moss : CallingConv<[
  CCIfType<[f32], CCIfConsecutiveRegs<CCCustom<"CC_Moss_Aggregate">>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1, R2, R3]>>,
  CCIfType<[f32], CCAssignToReg<[S0, S1, S2, S3]>>,
  CCAssignToStack<4, 4>
]>;
