// Stands in for LLVM's header of this name when no LLVM tree is at hand.

#ifndef CCLINT_CALLING_CONV
#define CCLINT_CALLING_CONV

// A step of a calling convention: it places a value, changes its type, or tests it.
class CCAction;

// Rules that are tried from the top for each part of each value, until one places it.
class CallingConv<list<CCAction> actions> {
  list<CCAction> Actions = actions;
  // Whether other C++ files can call the generated function.
  bit Entry = false;
  // Whether C++ supplies the function.
  bit Custom = false;
}

// A convention that is a C++ function of the same name, for rules to delegate to.
class CustomCallingConv : CallingConv<[]> {
  let Custom = true;
}

// The registers that a function must restore before it returns, as a set such as `(add R4, R5)`.
class CalleeSavedRegs<dag saves> {
  dag SaveList = saves;
  // Registers that survive a call although the prologue does not save them.
  dag OtherPreserved = ?;
}

// The base of the conditions. When one is false, the next rule is tried.
class CCPredicateAction<CCAction A> : CCAction {
  CCAction SubAction = A;
}

// Applies `A` if the value's type, after legalization and earlier rules, is one of `vts`.
class CCIfType<list<ValueType> vts, CCAction A> : CCPredicateAction<A> {
  list<ValueType> VTs = vts;
}

// Applies `A` if the C++ expression `predicate` holds. It can read `ValVT`, `LocVT`, `ArgFlags`
// and `State`.
class CCIf<string predicate, CCAction A> : CCPredicateAction<A> {
  string Predicate = predicate;
}

// Applies `A` if the function's convention is `CC`, such as "CallingConv::Fast".
class CCIfCC<string CC, CCAction A> : CCIf<"State.getCallingConv() == " # CC, A>;

// Applies `A` to a `byval` argument, whose pointee is copied.
class CCIfByVal<CCAction A> : CCIf<"ArgFlags.isByVal()", A>;

// Applies `A` to a `preallocated` argument.
class CCIfPreallocated<CCAction A> : CCIf<"ArgFlags.isPreallocated()", A>;

// Applies `A` to a value marked `inreg`.
class CCIfInReg<CCAction A> : CCIf<"ArgFlags.isInReg()", A>;

// Applies `A` to the `nest` argument, a nested function's static chain.
class CCIfNest<CCAction A> : CCIf<"ArgFlags.isNest()", A>;

// Applies `A` to the `sret` argument, which points at room for the result.
class CCIfSRet<CCAction A> : CCIf<"ArgFlags.isSRet()", A>;

// Applies `A` to the `swiftself` argument.
class CCIfSwiftSelf<CCAction A> : CCIf<"ArgFlags.isSwiftSelf()", A>;

// Applies `A` to the `swiftasync` argument.
class CCIfSwiftAsync<CCAction A> : CCIf<"ArgFlags.isSwiftAsync()", A>;

// Applies `A` to the `swifterror` argument.
class CCIfSwiftError<CCAction A> : CCIf<"ArgFlags.isSwiftError()", A>;

// Applies `A` to the call target that Control Flow Guard checks.
class CCIfCFGuardTarget<CCAction A> : CCIf<"ArgFlags.isCFGuardTarget()", A>;

// Applies `A` to the first part, and only the first, of an argument that was cut up.
class CCIfSplit<CCAction A> : CCIf<"ArgFlags.isSplit()", A>;

// Applies `A` to each member of an aggregate that the target wants kept together.
class CCIfConsecutiveRegs<CCAction A> : CCIf<"ArgFlags.isInConsecutiveRegs()", A>;

// Applies `A` to an argument that is a pointer in the IR.
class CCIfPtr<CCAction A> : CCIf<"ArgFlags.isPointer()", A>;

// Applies `A` to every argument of a variadic function, the named ones too.
class CCIfVarArg<CCAction A> : CCIf<"State.isVarArg()", A>;

// Applies `A` unless the function is variadic.
class CCIfNotVarArg<CCAction A> : CCIf<"!State.isVarArg()", A>;

// Applies `A` to a named argument. Needs LLVM 22.
class CCIfArgFixed<CCAction A> : CCIf<"!ArgFlags.isVarArg()", A>;

// Applies `A` to an argument that `...` takes. Needs LLVM 22.
class CCIfArgVarArg<CCAction A> : CCIf<"ArgFlags.isVarArg()", A>;

// Applies `A` to a pointer into the address space `AS`.
class CCIfPtrAddrSpace<int AS, CCAction A>
    : CCIf<"(ArgFlags.isPointer() && ArgFlags.getPointerAddrSpace() == " # AS # ")", A>;

// Takes the first free register of `regList`. If none is free, the next rule is tried.
class CCAssignToReg<list<Register> regList> : CCAction {
  list<Register> RegList = regList;
}

// Like `CCAssignToReg`, with names in strings so that tuples can be listed. Needs LLVM 21.
class CCAssignToRegTuple<list<string> regList> : CCAction {
  list<string> RegList = regList;
}

// Takes the first free register of `regList`, and uses up its counterpart in `shadowList`.
class CCAssignToRegWithShadow<list<Register> regList, list<Register> shadowList> : CCAction {
  list<Register> RegList = regList;
  list<Register> ShadowRegList = shadowList;
}

// Takes the first free register of `regList`, and with it reserves a stack slot that stays empty.
class CCAssignToRegAndStack<list<Register> regList, int size, int align> : CCAssignToReg<regList> {
  int Size = size;
  int Align = align;
}

// Takes `size` bytes of stack, aligned to `align`; 0 means the type's own. It never fails.
class CCAssignToStack<int size, int align> : CCAction {
  int Size = size;
  int Align = align;
}

// Takes a stack slot, and uses up every register of `shadowList`. Here 0 is no default.
class CCAssignToStackWithShadow<int size, int align, list<Register> shadowList> : CCAction {
  int Size = size;
  int Align = align;
  list<Register> ShadowRegList = shadowList;
}

// Copies what a `byval` pointer points at to the stack, with at least this size and alignment.
class CCPassByVal<int size, int align> : CCAction {
  int Size = size;
  int Align = align;
}

// Widens the value to `destTy`, extending it as its attributes ask. Later rules see the new type.
class CCPromoteToType<ValueType destTy> : CCAction {
  ValueType DestTy = destTy;
}

// Puts the value in the high bits of the integer `destTy`. Later rules see the new type.
class CCPromoteToUpperBitsInType<ValueType destTy> : CCAction {
  ValueType DestTy = destTy;
}

// Reads the value's bits as `destTy`. Later rules see the new type.
class CCBitConvertToType<ValueType destTy> : CCAction {
  ValueType DestTy = destTy;
}

// Narrows the value to `destTy`. Later rules see the new type.
class CCTruncToType<ValueType destTy> : CCAction {
  ValueType DestTy = destTy;
}

// Puts the value in memory, and leaves later rules to place a pointer of type `destTy` to it.
class CCPassIndirect<ValueType destTy> : CCAction {
  ValueType DestTy = destTy;
}

// Tries the rules of `cc`. If none of them places the value, the next rule here is tried.
class CCDelegateTo<CallingConv cc> : CCAction {
  CallingConv CC = cc;
}

// Calls the C++ function `fn`, which returns true if it has dealt with the value.
class CCCustom<string fn> : CCAction {
  string FuncName = fn;
}

#endif
