// Lays out signatures with LLVM's own type legalizer, data layout and CCState.
//
// Each line of input reads `convention;legal types;data layout;declaration`, and gives one line
// with the locations of each part and the size of the stack.

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/CodeGen/Analysis.h"
#include "llvm/CodeGen/CallingConvLower.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include <iostream>

using namespace llvm;

static LLVMTargetMachine &machine() {
  static TargetMachine *Machine = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    std::string Error, Triple = "x86_64-linux-gnu";
    return TargetRegistry::lookupTarget(Triple, Error)->createTargetMachine(Triple, "", "", {}, {});
  }();
  return *static_cast<LLVMTargetMachine *>(Machine);
}

static MCPhysReg registerNamed(StringRef Name) {
  MCPhysReg Reg = 1;
  while (Name != machine().getMCRegisterInfo()->getName(Reg))
    ++Reg;
  return Reg;
}

#include "Registers.inc" // A constant for each register.
#include "Handlers.cpp"
#include "Conventions.inc" // What llvm-tblgen generates.

static CCAssignFn *const Conventions[] = {
#include "Names.inc"
};

// A backend that overrides nothing.
struct PlainLowering : TargetLowering {
  PlainLowering(StringRef Legal, const TargetRegisterInfo *Registers) : TargetLowering(machine()) {
    auto addIfListed = [&](MVT Type) {
      if (is_contained(split(Legal, ','), EVT(Type).getEVTString()))
        addRegisterClass(Type, Registers->getRegClass(0));
    };
    for_each(MVT::integer_valuetypes(), addIfListed);
    for_each(MVT::fp_valuetypes(), addIfListed);
    for_each(MVT::fixedlen_vector_valuetypes(), addIfListed);
    computeRegisterProperties(Registers);
  }
};

static ISD::ArgFlagsTy attributes(const Argument &Arg, const DataLayout &Layout) {
  ISD::ArgFlagsTy Flags;
  if (Arg.hasSExtAttr())
    Flags.setSExt();
  if (Arg.hasZExtAttr())
    Flags.setZExt();
  if (Arg.hasInRegAttr())
    Flags.setInReg();
  if (Arg.getType()->isPointerTy()) {
    Flags.setPointer();
    Flags.setPointerAddrSpace(Arg.getType()->getPointerAddressSpace());
  }
  if (Type *Pointee = Arg.getParamByValType()) {
    Flags.setByVal();
    Flags.setByValSize(Layout.getTypeAllocSize(Pointee));
    Flags.setMemAlign(Arg.getParamAlign().value_or(Layout.getABITypeAlign(Pointee)));
  }
  return Flags;
}

using Part = std::pair<MVT, ISD::ArgFlagsTy>;

static std::vector<Part> parts(const Function &F, const TargetLowering &Lowering) {
  const DataLayout &Layout = F.getDataLayout();
  LLVMContext &Context = F.getContext();
  std::vector<Part> Parts;
  for (const Argument &Arg : F.args()) {
    SmallVector<EVT> Leaves;
    ComputeValueVTs(Lowering, Layout, Arg.getType(), Leaves);
    for (EVT Leaf : Leaves) {
      Type *LeafType = Arg.getType()->isAggregateType() ? Leaf.getTypeForEVT(Context) : Arg.getType();
      for (unsigned I = 0, Count = Lowering.getNumRegisters(Context, Leaf); I < Count; ++I) {
        ISD::ArgFlagsTy Flags = attributes(Arg, Layout);
        Flags.setOrigAlign(I == 0 ? Layout.getABITypeAlign(LeafType) : Align(1));
        if (Count > 1 && I == 0)
          Flags.setSplit();
        if (Count > 1 && I == Count - 1)
          Flags.setSplitEnd();
        Parts.emplace_back(Lowering.getRegisterType(Context, Leaf), Flags);
      }
    }
  }
  return Parts;
}

static void print(const CCValAssign &Location) {
  static const char *const Infos[] = {"Full",      "SExt", "ZExt",  "AExt", "SExtUpper", "ZExtUpper",
                                      "AExtUpper", "BCvt", "Trunc", "VExt", "FPExt",     "Indirect"};
  outs() << Location.getValVT() << ' ' << Infos[Location.getLocInfo()] << ' ' << Location.getLocVT() << ' ';
  if (Location.isRegLoc())
    outs() << machine().getMCRegisterInfo()->getName(Location.getLocReg()) << ", ";
  else
    outs() << Location.getLocMemOffset() << ", ";
}

static void layOut(CCAssignFn *Convention, StringRef Legal, Function &F) {
  const TargetSubtargetInfo &Subtarget = *machine().getSubtargetImpl(F);
  MachineModuleInfo Info(&machine());
  MachineFunction MF(F, machine(), Subtarget, 0, Info);
  SmallVector<CCValAssign> Locations;
  CCState State(F.getCallingConv(), F.isVarArg(), MF, Locations, F.getContext());
  auto Lowering = std::make_unique<PlainLowering>(Legal, Subtarget.getRegisterInfo());
  unsigned Number = 0;
  for (auto [Type, Flags] : parts(F, *Lowering)) {
    Locations.clear();
    if (Convention(Number++, Type, Type, CCValAssign::Full, Flags, State))
      outs() << Type << " nowhere, ";
    for_each(Locations, print);
  }
  outs() << "stack " << State.getStackSize() << '\n';
}

int main() {
  for (std::string Line; std::getline(std::cin, Line);) {
    SmallVector<StringRef> Fields;
    StringRef(Line).split(Fields, ';');
    LLVMContext Context;
    SMDiagnostic Error;
    std::unique_ptr<Module> M = parseAssemblyString(Fields[3], Error, Context);
    if (!M) {
      Error.print("driver", errs());
      return 1;
    }
    M->setDataLayout(Fields[2]);
    layOut(Conventions[std::stoi(Fields[0].str())], Fields[1], *M->begin());
  }
}
