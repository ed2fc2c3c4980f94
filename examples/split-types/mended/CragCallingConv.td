// The ABI passes a 128-bit value behind one pointer.
// cclint: expect CC_Crag(i128, i64) = &X2 &X2, X3
def CC_Crag : CallingConv<[
  CCIfType<[i64], CCCustom<"CC_Crag_SplitIndirect">>,
  CCIfType<[i64], CCAssignToReg<[X2, X3, X4]>>,
  CCAssignToStack<8, 8>
]>;
