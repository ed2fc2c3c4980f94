// LLVM's small types and helpers.

using MCPhysReg = uint16_t;
using MCRegister = unsigned;
using Register = unsigned;
using TypeSize = uint64_t;

const auto None = std::nullopt;

uint64_t alignTo(uint64_t Value, uint64_t To) { return (Value + To - 1) / To * To; }
uint64_t RoundUpToAlignment(uint64_t Value, uint64_t To) { return alignTo(Value, To); }
uint64_t alignDown(uint64_t Value, uint64_t To) { return Value / To * To; }
uint64_t offsetToAlignment(uint64_t Value, uint64_t To) { return alignTo(Value, To) - Value; }
uint64_t divideCeil(uint64_t Value, uint64_t By) { return (Value + By - 1) / By; }
bool isAligned(uint64_t To, uint64_t Value) { return Value % To == 0; }
uint64_t MinAlign(uint64_t A, uint64_t B) { return (A | B) & (1 + ~(A | B)); }
uint64_t commonAlignment(uint64_t A, uint64_t B) { return MinAlign(A, B); }
uint64_t assumeAligned(uint64_t Value) { return Value ? Value : 1; }
bool isPowerOf2_64(uint64_t Value) { return std::popcount(Value) == 1; }
bool isPowerOf2_32(uint32_t Value) { return std::popcount(Value) == 1; }
bool has_single_bit(uint64_t Value) { return std::popcount(Value) == 1; }
unsigned Log2_64(uint64_t Value) { return std::bit_width(Value) - 1; }
unsigned Log2_32(uint32_t Value) { return std::bit_width(Value) - 1; }
unsigned Log2(uint64_t Value) { return std::bit_width(Value) - 1; }
unsigned Log2_32_Ceil(uint32_t Value) { return std::bit_width(Value - 1); }
uint64_t bit_floor(uint64_t Value) { return Value ? 1ULL << Log2_64(Value) : 0; }
uint64_t bit_ceil(uint64_t Value) { return Value > 1 ? 1ULL << std::bit_width(Value - 1) : 1; }
uint64_t PowerOf2Floor(uint64_t Value) { return bit_floor(Value); }
uint64_t PowerOf2Ceil(uint64_t Value) { return Value ? bit_ceil(Value) : 0; }
uint64_t NextPowerOf2(uint64_t Value) { return bit_ceil(Value + 1); }
template <unsigned Bits> bool isUInt(uint64_t Value) { return Value >> Bits == 0; }
template <unsigned Bits> bool isInt(int64_t Value) { return isUInt<Bits>(Value + (1LL << (Bits - 1))); }
std::string utostr(uint64_t Value) { return std::to_string(Value); }
std::string itostr(int64_t Value) { return std::to_string(Value); }
size_t array_lengthof(auto &Array) { return Array.size(); }
auto &makeArrayRef(auto &Array) { return Array; }
auto makeArrayRef(auto First, auto Rest) { return ArrayRef<auto>(First, Rest); }

std::string join(auto &Pieces, StringRef Separator) {
  std::string Whole;
  for (size_t I = 0; I < Pieces.size(); ++I)
    Whole += (I ? Separator : "") + Pieces[I];
  return Whole;
}

struct StringSwitch {
  StringRef Subject;
  bool IsMatched = false;
  auto Result;
  StringSwitch(StringRef Subject) : Subject(Subject) {}
  StringSwitch &when(bool Matches, auto Value) {
    if (Matches && !IsMatched) {
      IsMatched = true;
      Result = Value;
    }
    return *this;
  }
  StringSwitch &Case(StringRef A, auto Value) { return when(Subject == A, Value); }
  StringSwitch &CaseLower(StringRef A, auto Value) { return when(Subject.equals_insensitive(A), Value); }
  StringSwitch &StartsWith(StringRef A, auto Value) { return when(Subject.starts_with(A), Value); }
  StringSwitch &EndsWith(StringRef A, auto Value) { return when(Subject.ends_with(A), Value); }
  StringSwitch &Cases(ArrayRef<StringRef> All, auto Value) { return when(All.contains(Subject), Value); }
  StringSwitch &Cases(auto A, auto B, auto Value) { return Cases({A, B}, Value); }
  StringSwitch &Cases(auto A, auto B, auto C, auto Value) { return Cases({A, B, C}, Value); }
  StringSwitch &Cases(auto A, auto B, auto C, auto D, auto Value) { return Cases({A, B, C, D}, Value); }
  StringSwitch &Cases(auto A, auto B, auto C, auto D, auto E, auto Value) { return Cases({A, B, C, D, E}, Value); }
  StringSwitch &Cases(auto A, auto B, auto C, auto D, auto E, auto F, auto Value) {
    return Cases({A, B, C, D, E, F}, Value);
  }
  auto Default(auto Value) { return IsMatched ? Result : Value; }
};

struct ElementCount {
  unsigned Least;
  bool Scalable;
  static ElementCount get(unsigned Least, bool Scalable) { return {Least, Scalable}; }
  static ElementCount getFixed(unsigned Count) { return {Count, false}; }
  static ElementCount getScalable(unsigned Least) { return {Least, true}; }
  unsigned getKnownMinValue() { return Least; }
  unsigned getFixedValue() { return Least; }
  bool isScalable() { return Scalable; }
  bool isScalar() { return !Scalable && Least == 1; }
  bool isVector() { return Scalable || Least > 1; }
  bool isKnownEven() { return Least % 2 == 0; }
  ElementCount divideCoefficientBy(unsigned By) { return {Least / By, Scalable}; }
  ElementCount operator*(unsigned By) { return {Least * By, Scalable}; }
  bool operator==(const ElementCount &Other) { return Least == Other.Least && Scalable == Other.Scalable; }
};

// LLVM's own class reads tables that llvm-tblgen makes, so it cannot be run from the tree.
struct RISCVISAInfo {
  unsigned XLen;
  std::vector<std::string> Features;
  static bool isSupportedExtensionFeature(StringRef) { return true; }
  static auto parseFeatures(unsigned XLen, auto &Features) { return std::make_optional(new RISCVISAInfo(XLen, Features)); }
  bool hasExtension(StringRef Name) { return Features.contains("+" + Name); }
  StringRef computeDefaultABI() {
    StringRef Suffix = hasExtension("e") ? "e" : hasExtension("d") ? "d" : hasExtension("f") ? "f" : "";
    return (XLen == 32 ? "ilp32" : "lp64") + Suffix;
  }
};
