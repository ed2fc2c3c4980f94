// The classes that a backend derives from, with llc's defaults. The host supplies the members
// that are not defined here and that it tracks.

struct Target {};

enum class CodeGenOptLevel { None, Less, Default, Aggressive };
namespace CodeGenOpt {
enum Level { None, Less, Default, Aggressive };
}

struct SubtargetFeatures {
  std::vector<std::string> Flags;
  SubtargetFeatures(StringRef Text = "") {
    if (!Text.empty())
      Text.split(Flags, ',');
  }
  auto &getFeatures() { return Flags; }
  std::string getString() { return join(Flags, ","); }
  void AddFeature(StringRef Flag, bool IsOn = true) {
    if (!Flag.empty())
      Flags.push_back(Flag[0] == '+' || Flag[0] == '-' ? Flag : (IsOn ? "+" : "-") + Flag);
  }
};

struct MCTargetOptions {
  std::string ABIName;
  StringRef getABIName() { return ABIName; }
};

struct TargetOptions {
  MCTargetOptions MCOptions;
  auto FloatABIType = FloatABI::Default;
  auto EABIVersion = EABI::Default;
  auto ExceptionModel = ExceptionHandling::None;
  bool GuaranteedTailCallOpt, UseSoftFloat, UnsafeFPMath, NoInfsFPMath, NoNaNsFPMath, EnableAIXExtendedAltivecABI;
  bool EmitCallSiteInfo, EnableIPRA, DisableTailCalls;
  unsigned StackAlignmentOverride;
  bool DisableFramePointerElim(auto &) { return false; }
  bool FramePointerIsReserved(auto &) { return false; }
};

struct AsmInfoOfTriple {
  const Triple &TT;
  bool usesWindowsCFI() { return TT.isOSWindows() && !TT.isX86_32(); }
};

auto getEffectiveCodeModel(auto Chosen, auto Default) { return Chosen ? *Chosen : Default; }

struct TargetMachine {
  Triple TargetTriple;
  std::string TargetCPU, TargetFS;
  TargetOptions Options;
  auto RM = Reloc::Static, CMModel = CodeModel::Small;
  TargetMachine(auto &, StringRef Layout, const Triple &TT, StringRef CPU = "", StringRef FS = "",
                const TargetOptions &Options = {}, auto RM = Reloc::Static, auto CM = CodeModel::Small, auto = 0)
      : TargetTriple(TT), TargetCPU(CPU), TargetFS(FS), Options(Options), RM(RM), CMModel(CM) {
    setDataLayout(Layout);
  }
  // Before LLVM 3.7 the subtarget held the data layout.
  TargetMachine(auto &, StringRef TT, StringRef CPU, StringRef FS, const TargetOptions &Options, auto RM, auto CM, auto)
      : TargetTriple(TT), TargetCPU(CPU), TargetFS(FS), Options(Options), RM(RM), CMModel(CM) {}
  const Triple &getTargetTriple() { return TargetTriple; }
  auto *getMCAsmInfo() { return new AsmInfoOfTriple(TargetTriple); }
  StringRef getTargetCPU() { return TargetCPU; }
  StringRef getTargetFeatureString() { return TargetFS; }
  auto getRelocationModel() { return RM; }
  auto getCodeModel() { return CMModel; }
  auto getOptLevel() { return CodeGenOptLevel::Default; }
  bool isPositionIndependent() { return RM == Reloc::PIC_; }
  bool shouldAssumeDSOLocal(auto = 0, auto = 0) { return true; }
  unsigned getPointerSize(unsigned Space = 0) { return getDataLayout().getPointerSize(Space); }
  unsigned getPointerSizeInBits(unsigned Space = 0) { return 8 * getPointerSize(Space); }
  unsigned getProgramPointerSize() { return getPointerSize(); }
};
struct LLVMTargetMachine : TargetMachine {};
struct CodeGenTargetMachineImpl : TargetMachine {};

struct FeatureBitset {
  std::vector<unsigned> SetFeatures;
  FeatureBitset() {}
  FeatureBitset(ArrayRef<unsigned> Features) : SetFeatures(Features) {}
  bool test(unsigned Feature) { return hasFeatureBit(SetFeatures, Feature); }
  bool operator[](unsigned Feature) { return test(Feature); }
  FeatureBitset &set(unsigned Feature) {
    SetFeatures.push_back(Feature);
    return *this;
  }
  FeatureBitset &reset(unsigned Feature) {
    while (SetFeatures.contains(Feature))
      SetFeatures.erase(find(SetFeatures, Feature));
    return *this;
  }
};

struct TargetSubtargetInfo {
  Triple GivenTriple;
  std::string GivenCPU, GivenTuneCPU, GivenFS;
  FeatureBitset FeatureBits;
  TargetSubtargetInfo(const Triple &TT, StringRef CPU, StringRef FS) : TargetSubtargetInfo(TT, CPU, CPU, FS) {}
  TargetSubtargetInfo(const Triple &TT, StringRef CPU, StringRef TuneCPU, StringRef FS) : GivenTriple(TT) {
    InitMCProcessorInfo(CPU, TuneCPU, FS);
  }
  void InitMCProcessorInfo(StringRef CPU, StringRef TuneCPU, StringRef FS) {
    GivenCPU = CPU;
    GivenTuneCPU = TuneCPU;
    GivenFS = FS;
    FeatureBits.SetFeatures = impliedFeatures(CPU, TuneCPU, FS);
  }
  void ParseSubtargetFeatures(StringRef CPU, StringRef FS) { ParseSubtargetFeatures(CPU, CPU, FS); }
  void ParseSubtargetFeatures(StringRef CPU, StringRef TuneCPU, StringRef FS) {
    InitMCProcessorInfo(CPU, TuneCPU, FS);
    setFeatureFields(FeatureBits.SetFeatures);
  }
  void ToggleFeature(auto Feature) { FeatureBits.SetFeatures = toggledFeatures(FeatureBits.SetFeatures, Feature); }
  void setFeatureBits(const FeatureBitset &Bits) { FeatureBits = Bits; }
  const FeatureBitset &getFeatureBits() { return FeatureBits; }
  bool hasFeature(unsigned Feature) { return FeatureBits[Feature]; }
  const Triple &getTargetTriple() { return GivenTriple; }
  StringRef getCPU() { return GivenCPU; }
  StringRef getTuneCPU() { return GivenTuneCPU; }
  StringRef getFeatureString() { return GivenFS; }
};

struct TargetRegisterInfo {
  unsigned ReturnAddress;
  TargetRegisterInfo(unsigned ReturnAddress = 0, auto = 0, auto = 0, auto = 0, auto = 0) : ReturnAddress(ReturnAddress) {}
  unsigned getRARegister() { return ReturnAddress; }
  auto *getFrameLowering(auto &MF) { return MF.getSubtarget().getFrameLowering(); }
  bool hasStackRealignment(auto &) { return hasDynamicFrame(); }
  bool needsStackRealignment(auto &) { return hasDynamicFrame(); }
};

struct RegisterWalk {
  std::vector<unsigned> Registers;
  size_t At = 0;
  RegisterWalk(auto Registers) : Registers(Registers) {}
  bool isValid() { return At < Registers.size(); }
  unsigned operator*() { return Registers[At]; }
  void operator++() { ++At; }
};
struct MCRegAliasIterator : RegisterWalk {
  MCRegAliasIterator(unsigned Reg, auto, bool WithSelf) : RegisterWalk(relativesOf(Reg, "alias", WithSelf)) {}
};
struct MCSubRegIterator : RegisterWalk {
  MCSubRegIterator(unsigned Reg, auto, bool WithSelf = false) : RegisterWalk(relativesOf(Reg, "sub", WithSelf)) {}
};
struct MCSuperRegIterator : RegisterWalk {
  MCSuperRegIterator(unsigned Reg, auto, bool WithSelf = false) : RegisterWalk(relativesOf(Reg, "super", WithSelf)) {}
};

struct TargetFrameLowering {
  enum StackDirection { StackGrowsUp, StackGrowsDown };
  auto Direction;
  unsigned StackAlignment;
  int LocalAreaOffset;
  TargetFrameLowering(auto Direction, unsigned Alignment, int Offset, auto = 1, bool = true)
      : Direction(Direction), StackAlignment(Alignment), LocalAreaOffset(Offset) {}
  unsigned getStackAlign() { return StackAlignment; }
  unsigned getStackAlignment() { return StackAlignment; }
  int getOffsetOfLocalArea() { return LocalAreaOffset; }
  auto getStackGrowthDirection() { return Direction; }
  virtual bool hasFP(auto &MF) { return hasFPImpl(MF); }
  int alignSPAdjust(int Bytes) { return alignTo(Bytes, StackAlignment); }
};

struct TargetLoweringBase {
  enum LegalizeAction { Legal, Promote, Expand, LibCall, Custom };
  enum LegalizeTypeAction {
    TypeLegal, TypePromoteInteger, TypeExpandInteger, TypeSoftenFloat, TypeExpandFloat, TypeScalarizeVector,
    TypeSplitVector, TypeWidenVector, TypePromoteFloat, TypeSoftPromoteHalf, TypeScalarizeScalableVector
  };
  const TargetMachine &OwnMachine;
  TargetLoweringBase(const TargetMachine &TM, auto & = 0) : OwnMachine(TM) {}
  const TargetMachine &getTargetMachine() { return OwnMachine; }
  bool isPositionIndependent() { return OwnMachine.isPositionIndependent(); }
  virtual bool useSoftFloat() { return false; }
  virtual bool softPromoteHalfType() { return isHalfSoftByDefault(); }
  virtual bool useFPRegsForHalfType() { return false; }
  virtual MVT getPointerTy(auto &Layout, unsigned Space = 0) { return MVT::getIntegerVT(Layout.getPointerSizeInBits(Space)); }
  MVT getPointerTy() { return getPointerTy(getDataLayout()); }
  MVT getFrameIndexTy(auto &Layout) { return getPointerTy(Layout); }
  EVT getValueType(auto &Layout, Type *Ty, bool = false) {
    return Ty->isPointerTy() ? getPointerTy(Layout, Ty->getPointerAddressSpace()) : EVT::getEVT(Ty);
  }
  MVT getSimpleValueType(auto &Layout, Type *Ty, bool = false) { return getValueType(Layout, Ty); }
  virtual LegalizeTypeAction getPreferredVectorAction(MVT VT) {
    if (VT.getVectorElementCount().isScalar())
      return TypeScalarizeVector;
    return VT.isPow2VectorType() ? TypePromoteInteger : TypeWidenVector;
  }
  virtual MVT getRegisterTypeForCallingConv(auto &Context, auto, EVT VT) { return getRegisterType(Context, VT); }
  virtual unsigned getNumRegistersForCallingConv(auto &Context, auto, EVT VT) { return getNumRegisters(Context, VT); }
  virtual unsigned getVectorTypeBreakdownForCallingConv(auto &Context, auto, EVT VT, EVT &Piece, unsigned &Pieces, MVT &Part) {
    return getVectorTypeBreakdown(Context, VT, Piece, Pieces, Part);
  }
  virtual Align getABIAlignmentForCallingConv(Type *Ty, auto &Layout) { return Layout.getABITypeAlign(Ty); }
  virtual Align getByValTypeAlignment(Type *Ty, auto &Layout) { return Layout.getABITypeAlign(Ty); }
};

struct TargetLowering : TargetLoweringBase {
  virtual EVT getTypeForExtReturn(auto &Context, EVT VT, auto) {
    EVT Least = getRegisterType(Context, MVT::i32);
    return VT.bitsLT(Least) ? Least : VT;
  }
};
