// A target triple. The host takes it apart, and notes each system that it is compared with.

struct Triple {
  std::string Text, ArchName;
  auto Arch, SubArch, Vendor, OS, Environment, Format, PointerBits, IsLittleEndian;
  Triple(StringRef Text = "") : Text(Text) {
    std::tie(ArchName, Arch, SubArch, Vendor, OS, Environment, Format, PointerBits, IsLittleEndian) = splitTriple(Text);
  }
  std::string computeDataLayout(StringRef ABIName = "");
  StringRef str() { return Text; }
  StringRef getTriple() { return Text; }
  StringRef getArchName() { return ArchName; }
  auto getArch() { return Arch; }
  auto getSubArch() { return SubArch; }
  auto getVendor() { return Vendor; }
  auto getOS() { return OS; }
  auto getEnvironment() { return Environment; }
  auto getObjectFormat() { return Format; }
  bool hasEnvironment() { return Environment != Triple::UnknownEnvironment; }
  bool isLittleEndian() { return IsLittleEndian; }
  unsigned getArchPointerBitWidth() { return PointerBits; }
  bool isArch16Bit() { return PointerBits == 16; }
  bool isArch32Bit() { return PointerBits == 32; }
  bool isArch64Bit() { return PointerBits == 64; }

  bool isOSNetBSD() { return OS == Triple::NetBSD; }
  bool isOSOpenBSD() { return OS == Triple::OpenBSD; }
  bool isOSFreeBSD() { return OS == Triple::FreeBSD; }
  bool isOSFuchsia() { return OS == Triple::Fuchsia; }
  bool isOSDragonFly() { return OS == Triple::DragonFly; }
  bool isOSSolaris() { return OS == Triple::Solaris; }
  bool isOSHaiku() { return OS == Triple::Haiku; }
  bool isUEFI() { return OS == Triple::UEFI; }
  bool isOSLinux() { return OS == Triple::Linux; }
  bool isOSKFreeBSD() { return OS == Triple::KFreeBSD; }
  bool isOSHurd() { return OS == Triple::Hurd; }
  bool isOSWASI() { return OS == Triple::WASI; }
  bool isOSEmscripten() { return OS == Triple::Emscripten; }
  bool isOSAIX() { return OS == Triple::AIX; }
  bool isOSNaCl() { return OS == Triple::NaCl; }
  bool isOSSerenity() { return OS == Triple::Serenity; }
  bool isOSLiteOS() { return OS == Triple::LiteOS; }
  bool isTvOS() { return OS == Triple::TvOS; }
  bool isWatchOS() { return OS == Triple::WatchOS; }
  bool isXROS() { return OS == Triple::XROS; }
  bool isDriverKit() { return OS == Triple::DriverKit; }
  bool isOSzOS() { return OS == Triple::ZOS; }
  bool isOSIAMCU() { return OS == Triple::ELFIAMCU; }
  bool isOSWindows() { return OS == Triple::Win32; }
  bool isOSUnknown() { return OS == Triple::UnknownOS; }
  bool isPS4() { return OS == Triple::PS4; }
  bool isPS5() { return OS == Triple::PS5; }
  bool isPS4CPU() { return OS == Triple::PS4; }
  bool isOSBinFormatELF() { return Format == Triple::ELF; }
  bool isOSBinFormatCOFF() { return Format == Triple::COFF; }
  bool isOSBinFormatGOFF() { return Format == Triple::GOFF; }
  bool isOSBinFormatMachO() { return Format == Triple::MachO; }
  bool isOSBinFormatWasm() { return Format == Triple::Wasm; }
  bool isOSBinFormatXCOFF() { return Format == Triple::XCOFF; }
  bool isARM() { return Arch == Triple::arm || Arch == Triple::armeb; }
  bool isThumb() { return Arch == Triple::thumb || Arch == Triple::thumbeb; }
  bool isAArch64() { return Arch == Triple::aarch64 || Arch == Triple::aarch64_be || Arch == Triple::aarch64_32; }
  bool isX86() { return Arch == Triple::x86 || Arch == Triple::x86_64; }
  bool isX86_32() { return Arch == Triple::x86; }
  bool isX86_64() { return Arch == Triple::x86_64; }
  bool isMIPS32() { return Arch == Triple::mips || Arch == Triple::mipsel; }
  bool isMIPS64() { return Arch == Triple::mips64 || Arch == Triple::mips64el; }
  bool isPPC32() { return Arch == Triple::ppc || Arch == Triple::ppcle; }
  bool isPPC64() { return Arch == Triple::ppc64 || Arch == Triple::ppc64le; }
  bool isRISCV32() { return Arch == Triple::riscv32; }
  bool isRISCV64() { return Arch == Triple::riscv64; }
  bool isLoongArch32() { return Arch == Triple::loongarch32; }
  bool isLoongArch64() { return Arch == Triple::loongarch64; }
  bool isSPARC32() { return Arch == Triple::sparc || Arch == Triple::sparcel; }
  bool isSPARC64() { return Arch == Triple::sparcv9; }
  bool isSystemZ() { return Arch == Triple::systemz; }
  bool isWasm() { return Arch == Triple::wasm32 || Arch == Triple::wasm64; }
  bool isAMDGPU() { return Arch == Triple::r600 || Arch == Triple::amdgcn; }
  bool isAMDGCN() { return Arch == Triple::amdgcn; }
  bool isNVPTX() { return Arch == Triple::nvptx || Arch == Triple::nvptx64; }
  bool isBPF() { return Arch == Triple::bpfel || Arch == Triple::bpfeb; }
  bool isVE() { return Arch == Triple::ve; }
  bool isCSKY() { return Arch == Triple::csky; }
  bool isSPIRV() { return Arch == Triple::spirv || Arch == Triple::spirv32 || Arch == Triple::spirv64; }
  bool isSPIRVLogical() { return Arch == Triple::spirv; }
  bool isAndroid() { return Environment == Triple::Android; }
  bool isOpenHOS() { return Environment == Triple::OpenHOS; }
  bool isX32() { return Environment == Triple::GNUX32 || Environment == Triple::MuslX32; }
  bool isABIN32() { return Environment == Triple::GNUABIN32 || Environment == Triple::MuslABIN32; }
  bool isSimulatorEnvironment() { return Environment == Triple::Simulator; }
  bool isMacCatalystEnvironment() { return Environment == Triple::MacABI; }

  bool isMIPS() { return isMIPS32() || isMIPS64(); }
  bool isPPC() { return isPPC32() || isPPC64(); }
  bool isRISCV() { return isRISCV32() || isRISCV64(); }
  bool isLoongArch() { return isLoongArch32() || isLoongArch64(); }
  bool isSPARC() { return isSPARC32() || isSPARC64(); }
  bool isArm64e() { return SubArch == Triple::AArch64SubArch_arm64e; }
  bool isWatchABI() { return SubArch == Triple::ARMSubArch_v7k; }
  bool isWindowsArm64EC() { return SubArch == Triple::AArch64SubArch_arm64ec; }
  bool isMacOSX() { return OS == Triple::MacOSX || OS == Triple::Darwin; }
  bool isiOS() { return OS == Triple::IOS || isTvOS(); }
  bool isOSDarwin() { return isMacOSX() || isiOS() || isWatchOS() || isXROS() || isDriverKit(); }
  bool isAppleMachO() { return Vendor == Triple::Apple && isOSBinFormatMachO(); }
  bool isPS() { return isPS4() || isPS5(); }
  bool isOHOSFamily() { return isOpenHOS() || isOSLiteOS(); }
  bool isOSGlibc() { return (isOSLinux() || isOSKFreeBSD() || isOSHurd()) && !isAndroid(); }
  bool isMusl() { return environmentStartsWith(Environment, "Musl") || isOHOSFamily(); }
  bool isGNUEnvironment() { return environmentStartsWith(Environment, "GNU"); }
  bool isOSWindowsOrUEFI() { return isOSWindows() || isUEFI(); }
  bool isKnownWindowsMSVCEnvironment() { return isOSWindows() && Environment == Triple::MSVC; }
  bool isWindowsMSVCEnvironment() { return isKnownWindowsMSVCEnvironment(); }
  bool isWindowsCoreCLREnvironment() { return isOSWindows() && Environment == Triple::CoreCLR; }
  bool isWindowsItaniumEnvironment() { return isOSWindows() && Environment == Triple::Itanium; }
  bool isWindowsCygwinEnvironment() { return isOSWindows() && Environment == Triple::Cygnus; }
  bool isWindowsGNUEnvironment() { return isOSWindows() && Environment == Triple::GNU; }
  bool isOSCygMing() { return isWindowsCygwinEnvironment() || isWindowsGNUEnvironment(); }
  bool isOSMSVCRT() { return isOSWindows() && !isWindowsCygwinEnvironment(); }
  bool isEABI(auto Soft, auto Hard) { return (Environment == Soft || Environment == Hard) && !isOSDarwin() && !isOSWindows(); }
  bool isTargetAEABI() { return isEABI(Triple::EABI, Triple::EABIHF); }
  bool isTargetGNUAEABI() { return isEABI(Triple::GNUEABI, Triple::GNUEABIHF); }
  bool isTargetMuslAEABI() { return isEABI(Triple::MuslEABI, Triple::MuslEABIHF) || isOpenHOS(); }
  bool isHardFloatABI() { return Environment == Triple::EABIHF || Environment == Triple::GNUEABIHF || Environment == Triple::MuslEABIHF; }
  bool isPPC64ELFv2ABI() {
    return Arch == Triple::ppc64 && isOSBinFormatELF() && (isOSFreeBSD() || isOSOpenBSD() || isMusl());
  }
};
