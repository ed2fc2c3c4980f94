// The function that is being lowered, which has no attributes unless the host says so, and what a lowering is handed.

struct Attribute {
  bool isValid() { return false; }
  bool isStringAttribute() { return false; }
  bool getValueAsBool() { return false; }
  bool hasAttribute(auto Kind) { return Kind == Attribute::None; }
  StringRef getValueAsString() { return ""; }
};

struct AttributeList {
  bool hasFnAttr(auto) { return false; }
  bool hasAttribute(auto, auto = 0) { return false; }
  bool hasAttrSomewhere(auto Kind) { return functionHasSomewhere(Kind); }
  Attribute getFnAttr(auto) { return {}; }
  Attribute getAttribute(auto, auto) { return {}; }
  AttributeList getFnAttributes() { return {}; }
};

struct Module {
  auto getModuleFlag(auto) { return nullptr; }
  unsigned getOverrideStackAlignment() { return 0; }
};

struct Argument {
  Type *Ty;
  unsigned Number;
  ISD::ArgFlagsTy Flags;
  Type *getType() { return Ty; }
  unsigned getArgNo() { return Number; }
  bool use_empty() { return false; }
  bool hasByValAttr() { return Flags.isByVal(); }
  bool hasByRefAttr() { return Flags.isByRef(); }
  bool hasInRegAttr() { return Flags.isInReg(); }
  bool hasNestAttr() { return Flags.isNest(); }
  bool hasSExtAttr() { return Flags.isSExt(); }
  bool hasZExtAttr() { return Flags.isZExt(); }
  bool hasStructRetAttr() { return Flags.isSRet(); }
};

// It is its own type as well.
struct Function {
  std::vector<Argument> Arguments;
  Type *Result;
  Function *getFunctionType() { return this; }
  Function *getValueType() { return this; }
  Module *getParent() { return new Module(); }
  StringRef getName() { return "function"; }
  auto getCallingConv() { return callingConvOfCall(); }
  bool isVarArg() { return isCallVariadic(); }
  Type *getReturnType() { return Result; }
  auto &args() { return Arguments; }
  auto arg_begin() { return Arguments.begin(); }
  auto arg_end() { return Arguments.end(); }
  size_t arg_size() { return Arguments.size(); }
  bool arg_empty() { return Arguments.empty(); }
  Argument *getArg(unsigned Number) { return &Arguments[Number]; }
  unsigned getNumParams() { return Arguments.size(); }
  Type *getParamType(unsigned Number) { return Arguments[Number].Ty; }
  bool hasStructRetAttr() { return any_of(Arguments, [](auto &Each) { return Each.hasStructRetAttr(); }); }
  bool hasFnAttribute(auto Kind) { return functionHas(Kind); }
  Attribute getFnAttribute(auto) { return {}; }
  uint64_t getFnAttributeAsParsedInteger(auto, uint64_t Default = 0) { return Default; }
  AttributeList getAttributes() { return {}; }
  bool hasMinSize() { return false; }
  bool hasOptSize() { return false; }
  bool hasOptNone() { return false; }
  bool hasExternalLinkage() { return true; }
  bool hasLocalLinkage() { return false; }
  bool hasInternalLinkage() { return false; }
  bool needsUnwindTableEntry() { return true; }
  bool hasPersonalityFn() { return false; }
  bool isDeclaration() { return true; }
  bool isFunctionTy() { return true; }
  bool isThreadLocal() { return false; }
  bool isDSOLocal() { return true; }
};

struct CallBase {
  Function *Callee;
  Function *getFunctionType() { return Callee; }
  Function *getCalledFunction() { return Callee; }
  bool hasFnAttr(auto) { return false; }
  bool isMustTailCall() { return false; }
  bool isIndirectCall() { return false; }
  bool isInlineAsm() { return false; }
  AttributeList getAttributes() { return {}; }
};

struct MachineFrameInfo {
  bool hasVAStart() { return isCallVariadic(); }
  bool hasMustTailInVarArgFunc() { return false; }
  bool isFrameAddressTaken() { return false; }
  bool hasOpaqueSPAdjustment() { return false; }
  bool hasCopyImplyingStackAdjustment() { return false; }
  bool hasStackMap() { return false; }
  bool hasPatchPoint() { return false; }
  bool hasVarSizedObjects() { return hasDynamicFrame(); }
};
struct MachineRegisterInfo {};

struct MachineFunction {
  Function &Source;
  auto &Subtarget, &Machine;
  MachineFrameInfo Frame;
  MachineRegisterInfo Registers;
  Function &getFunction() { return Source; }
  auto &getSubtarget() { return Subtarget; }
  auto &getTarget() { return Machine; }
  auto &getFrameInfo() { return Frame; }
  auto &getRegInfo() { return Registers; }
  StringRef getName() { return Source.getName(); }
  bool callsEHReturn() { return false; }
  bool callsUnwindInit() { return false; }
  bool hasEHFunclets() { return false; }
  bool exposesReturnsTwice() { return false; }
};

struct LLVMContext {};

struct SelectionDAG {
  MachineFunction &MF;
  auto &Lowering;
  auto &getMachineFunction() { return MF; }
  auto &getSubtarget() { return MF.getSubtarget(); }
  auto &getTarget() { return MF.getTarget(); }
  auto &getTargetLoweringInfo() { return Lowering; }
  LLVMContext *getContext() { return new LLVMContext(); }
};

// One class stands for both directions.
struct PartArg {
  ISD::ArgFlagsTy Flags;
  MVT VT;
  EVT ArgVT;
  Type *OrigTy;
  bool IsFixed;
  unsigned OrigArgIndex, PartOffset;
  bool Used = true;
  bool isOrigArg() { return true; }
  unsigned getOrigArgIndex() { return OrigArgIndex; }
};
struct InputArg : PartArg {};
struct OutputArg : PartArg {};

struct ArgListEntry {
  Type *Ty, *OrigTy;
};

struct CallLoweringInfo {
  SelectionDAG &DAG;
  SDValue Chain, Callee;
  SmallVector<OutputArg> Outs;
  SmallVector<SDValue> OutVals;
  SmallVector<InputArg> Ins;
  std::vector<ArgListEntry> Args;
  Type *RetTy, *OrigRetTy;
  unsigned NumFixedArgs;
  auto CallConv = callingConvOfCall();
  bool IsVarArg = isCallVariadic();
  bool IsTailCall, IsPatchPoint, DoesNotReturn, NoMerge, IsPreallocated, IsConvergent, RetSExt, RetZExt, IsInReg;
  CallBase *CB, *CS = CB;
  auto *CFIType;
  std::optional<auto> PAI;
  auto &getArgs() { return Args; }
};

struct CCState : StateOfHost {};

// GlobalISel. The values that a backend gathers stand for the parts that the host has cut.

struct MachineIRBuilder {
  MachineFunction &MF;
  auto &getMF() { return MF; }
  auto *getMRI() { return &MF.getRegInfo(); }
};

struct ArgInfo {
  SmallVector<Register> Regs;
  Type *Ty;
  unsigned OrigArgIndex;
  bool IsFixed = true;
  ArgInfo(auto = 0, auto Value = 0, unsigned Index = 0, auto = 0, auto = 0, auto = 0) : OrigArgIndex(Index) {
    Ty = typeOfValue(Value);
  }
};

struct ValueAssigner {
  auto AssignFn, AssignFnVarArg;
  uint64_t StackSize, StackOffset;
  ValueAssigner(bool, auto Named, auto Unnamed = nullptr) : AssignFn(Named), AssignFnVarArg(Unnamed ? Unnamed : Named) {}
  auto getAssignFn(bool IsVarArg) { return IsVarArg ? AssignFnVarArg : AssignFn; }
  virtual bool assignArg(unsigned Number, EVT, MVT ValVT, MVT LocVT, auto Info, const ArgInfo &Value, auto Flags, CCState &State) {
    bool Failed = runConvention(getAssignFn(State.isVarArg()), Number, ValVT, LocVT, Info, Flags, State);
    StackSize = StackOffset = State.getStackSize();
    return Failed;
  }
};
struct IncomingValueAssigner : ValueAssigner {
  IncomingValueAssigner(auto Named, auto Unnamed = nullptr) : ValueAssigner(true, Named, Unnamed) {}
};
struct OutgoingValueAssigner : ValueAssigner {
  OutgoingValueAssigner(auto Named, auto Unnamed = nullptr) : ValueAssigner(false, Named, Unnamed) {}
};

struct GlobalCallInfo : CallLoweringInfo {
  SmallVector<ArgInfo> OrigArgs;
  ArgInfo OrigRet;
  auto CallConv = callingConvOfCall();
  bool IsVarArg = isCallVariadic(), CanLowerReturn = true, IsTailCall, IsMustTailCall;
  auto *CB;
};

struct FunctionLoweringInfo {
  MachineFunction *MF = &functionOfCall();
  Function *Fn = &MF->getFunction();
  bool CanLowerReturn = true;
};

struct CallLowering {
  auto *Lowering;
  CallLowering(auto *Lowering) : Lowering(Lowering) {}
  auto *getTLI() { return Lowering; }
  void setArgFlags(auto &, auto, auto &, auto &) {}
  void splitToValueTypes(const ArgInfo &Whole, auto &Pieces, auto &, auto, auto = nullptr) { Pieces.push_back(Whole); }
  bool checkReturn(CCState &State, auto &, auto Convention) { return State.CheckReturn(partsOfCall(), Convention); }
  bool determineAssignments(ValueAssigner &Assigner, auto &Values, CCState &State) {
    auto &Parts = partsOfValues(Values);
    bool Failed = false;
    for (unsigned I = 0; I < Parts.size(); ++I) {
      PartArg &Part = Parts[I];
      ArgInfo Value(0, Part.OrigTy, Part.OrigArgIndex);
      Value.IsFixed = Part.IsFixed;
      Failed |= Assigner.assignArg(I, Part.ArgVT, Part.VT, Part.VT, CCValAssign::Full, Value, Part.Flags, State);
    }
    return !Failed;
  }
  bool determineAndHandleAssignments(auto &, ValueAssigner &Assigner, auto &Values, auto &Builder, auto CC, bool IsVarArg, auto = 0) {
    CCState State(CC, IsVarArg);
    return determineAssignments(Assigner, Values, State) && handleAssignments(State);
  }
};

// FastISel, which hands each value of a legal type to the convention as it is.

struct FastCallInfo : CallLoweringInfo {
  SmallVector<Argument *> OutVals;
  SmallVector<ISD::ArgFlagsTy> OutFlags;
  SmallVector<Register> OutRegs;
  Type *RetTy;
  auto CallConv = callingConvOfCall();
  bool IsVarArg = isCallVariadic(), IsTailCall, IsPatchPoint;
  CallBase *CB;
  Function *Callee;
  auto *Symbol;
};

struct FastISel {
  FunctionLoweringInfo FuncInfo;
  MachineFunction *MF = &functionOfCall();
  auto &TM = MF->getTarget(), &TLI = loweringOfCall(), &DL = MF->getDataLayout();
  FastISel(auto & = 0, auto = 0, auto = 0, auto = 0) {}
  Register getRegForValue(auto) { return 1u << 31; }
};
