def CC_Toy_Stack : CallingConv<[
  CCAssignToStack<4, 4>
]>;

// cclint: expect CC_Toy(i32, f32, i32, i32) = A0, F0, A1, stack+0
def CC_Toy : CallingConv<[
  CCIfType<[i16], CCPromoteToType<i32>>,
  CCIfType<[i32], CCAssignToReg<[A0, A1]>>,
  CCIfType<[f32], CCIf<"State.getMachineFunction().getSubtarget<ToySubtarget>().hasFPU()",
                       CCAssignToReg<[F1]>>>,
  CCIfType<[f32], CCCustom<"placeFloat">>,
  CCDelegateTo<CC_Toy_Stack>
]>;

def CSR_Toy : CalleeSavedRegs<(add KEPT)>;
