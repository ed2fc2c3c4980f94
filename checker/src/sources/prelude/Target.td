// Stands in for LLVM's header of this name when no LLVM tree is at hand. It has only what
// registers, calling conventions and subtargets need, and accepts the spellings of LLVM 10 to 22.

#ifndef CCLINT_TARGET
#define CCLINT_TARGET

include "llvm/CodeGen/ValueTypes.td"

// The backend itself. The generated classes take their names from its one record.
class Target;

// What `-mattr=+name` turns on: it sets the subtarget's `member` to `value`, and turns on `implies`.
class SubtargetFeature<string name, string member, string value, string description,
                       list<SubtargetFeature> implies = []> {
  string Name = name;
  string FieldName = member;
  string Value = value;
  string Desc = description;
  list<SubtargetFeature> Implies = implies;
}

// What `-mcpu=name` chooses: the features that it has, and those that only tune code for it.
class Processor<string name, AnyValue itineraries, list<SubtargetFeature> features,
                list<SubtargetFeature> tuneFeatures = []> {
  string Name = name;
  list<SubtargetFeature> Features = features;
  list<SubtargetFeature> TuneFeatures = tuneFeatures;
}

// A processor with a scheduling model in place of itineraries.
class ProcessorModel<string name, AnyValue model, list<SubtargetFeature> features,
                     list<SubtargetFeature> tuneFeatures = []>
    : Processor<name, ?, features, tuneFeatures>;

// A C++ condition on the subtarget.
class Predicate<string condition> {
  string CondString = condition;
}

// A variant of the hardware, such as 32 or 64 bits, that types and register sizes can depend on.
// It is chosen by a feature string, a list of predicates or both, depending on LLVM's version.
class HwMode<AnyValue features, AnyValue predicates = ?> {
  AnyValue Features = features;
  AnyValue Predicates = predicates;
}

// The mode in force when no other is.
def DefaultMode : HwMode<"">;

// Chooses one of its `Objects` for each of the modes.
class HwModeSelect<list<HwMode> modes, int objects = 0> {
  list<HwMode> Modes = modes;
}

// A value type that depends on the hardware mode.
class ValueTypeByHwMode<list<HwMode> modes, list<ValueType> types>
    : HwModeSelect<modes>, ValueType<0> {
  list<ValueType> Objects = types;
}

// A pointer whose width depends on the hardware mode.
class PtrValueTypeByHwMode<ValueTypeByHwMode integer, int space>
    : HwModeSelect<integer.Modes>, PtrValueType<integer, space> {
  list<ValueType> Objects = integer.Objects;
}

// The size of a register, and the size and alignment of its spill slot, all in bits.
class RegInfo<int size, int spillSize, int spillAlignment> {
  int RegSize = size;
  int SpillSize = spillSize;
  int SpillAlignment = spillAlignment;
}

// Register sizes that depend on the hardware mode.
class RegInfoByHwMode<list<HwMode> modes = [], list<RegInfo> infos = []> : HwModeSelect<modes> {
  list<RegInfo> Objects = infos;
}

// The bits that a sub-register takes up.
class SubRegRange<int size, int offset = 0> {
  int Size = size;
  int Offset = offset;
}

// Sub-register bits that depend on the hardware mode.
class SubRegRangeByHwMode<list<HwMode> modes = [], list<SubRegRange> ranges = []>
    : HwModeSelect<modes> {
  list<SubRegRange> Objects = ranges;
}

// Names a part of a register: `size` bits, starting `offset` bits up. Either is -1 if unknown.
class SubRegIndex<int size, int offset = 0> {
  string Namespace = "";
  int Size = size;
  int Offset = offset;
  SubRegRangeByHwMode SubRegRanges = ?;
  list<SubRegIndex> ComposedOf = [];
  list<SubRegIndex> CoveringSubRegIndices = [];
}

// The part `B` of the part `A`.
class ComposedSubRegIndex<SubRegIndex A, SubRegIndex B>
    : SubRegIndex<B.Size, !if(!or(!lt(A.Offset, 0), !lt(B.Offset, 0)), -1, !add(A.Offset, B.Offset))> {
  let ComposedOf = [A, B];
}

// A scheme of alternative assembly names, such as an ABI's.
class RegAltNameIndex {
  string Namespace = "";
  RegAltNameIndex FallbackRegAltNameIndex = ?;
}

// The ordinary assembly names.
def NoRegAltName : RegAltNameIndex;

// A physical register with the assembly name `n`. LLVM takes it to overlap another only if
// `SubRegs` or `Aliases` say so.
class Register<string n, list<string> altNames = []> {
  string Namespace = "";
  string AsmName = n;
  list<string> AltNames = altNames;
  list<RegAltNameIndex> RegAltNameIndices = [];
  // The registers directly inside this one.
  list<Register> SubRegs = [];
  // Where each of `SubRegs` lies.
  list<SubRegIndex> SubRegIndices = [];
  // Whether `SubRegs` account for every bit, so that saving them saves this register.
  bit CoveredBySubRegs = false;
  // Registers that overlap this one, though neither is inside the other.
  list<Register> Aliases = [];
  list<int> DwarfNumbers = [];
  AnyValue CostPerUse = ?;
  bits<16> HWEncoding = 0;
  bit isArtificial = false;
  // Whether it always reads the same, and so survives every call.
  bit isConstant = false;
  // Lower values come first in the generated enum.
  int PositionOrder = 0;
}

// A register that holds `subregs`. Set `SubRegIndices` to say where they lie.
class RegisterWithSubRegs<string n, list<Register> subregs> : Register<n> {
  let SubRegs = subregs;
}

// Gives a register its DWARF number in each of the target's numberings.
class DwarfRegNum<list<int> Numbers> {
  list<int> DwarfNumbers = Numbers;
}

// Gives a register the DWARF numbers of `reg`.
class DwarfRegAlias<Register reg> {
  Register DwarfAlias = reg;
}

// What an instruction can take as an operand.
class DAGOperand {
  string OperandNamespace = "MCOI";
  string DecoderMethod = "";
  bit hasCompleteDecoder = true;
}

// A register class, or a choice among several.
class RegisterClassLike : DAGOperand;

// Interchangeable registers that hold `regTypes`, listed in the order of allocation. A spill slot
// is aligned to `alignment` bits.
class RegisterClass<string namespace, list<ValueType> regTypes, int alignment, dag regList,
                    RegAltNameIndex idx = NoRegAltName> : RegisterClassLike {
  string Namespace = namespace;
  list<ValueType> RegTypes = regTypes;
  dag MemberList = regList;
  // The spill size in bits; 0 means that of the first type.
  int Size = 0;
  int Alignment = alignment;
  RegInfoByHwMode RegInfos = ?;
  // Whether the register allocator may use the class.
  bit isAllocatable = true;
  RegAltNameIndex altNameIndex = idx;
  list<dag> AltOrders = [];
  code AltOrderSelect = [{}];
  int AllocationPriority = 0;
  int BaseClassOrder = ?;
  int CopyCost = 1;
  int Weight = ?;
  bit GeneratePressureSet = true;
  bit GlobalPriority = false;
  bits<8> TSFlags = 0;
  string DiagnosticString = "";
  string DiagnosticType = "";
}

// Makes a register from the first members of the sets `Regs`, another from the second members, and
// so on. Each is named after its members, as in `D0_D1`.
class RegisterTuples<list<SubRegIndex> Indices, list<dag> Regs, list<string> RegNames = []> {
  list<SubRegIndex> SubRegIndices = Indices;
  list<dag> SubRegs = Regs;
  list<string> RegAsmNames = RegNames;
  int PositionOrder = 0;
}

// `(add A, B, …)`: the members of all the operands, in order and without repeats.
def add;
// `(sub A, B, …)`: the members of `A` that are in none of the others.
def sub;
// `(and A, B)`: the members of `A` that are also in `B`.
def and;
// `(shl A, n)`: `A` without its first `n` members.
def shl;
// `(trunc A, n)`: the first `n` members of `A`.
def trunc;
// `(rotl A, n)`: `A` with its first `n` members moved to the end.
def rotl;
// `(rotr A, n)`: `A` with its last `n` members moved to the front.
def rotr;
// `(decimate A, n)`: the first member of `A`, and every `n`th after it.
def decimate;
// `(interleave A, B, …)`: one member of each operand in turn.
def interleave;
// `(sequence "R%u", 0, 7)`: the registers `R0` to `R7`. A fourth operand is the step.
def sequence;

include "llvm/Target/TargetCallingConv.td"

#endif
