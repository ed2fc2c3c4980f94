//! What LLVM's `ISD::ArgFlagsTy` says about one part.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Flags: u32 {
        const ZEXT = 1;
        const SEXT = 1 << 1;
        const NO_EXT = 1 << 2;
        const IN_REG = 1 << 3;
        const SRET = 1 << 4;
        const BY_VAL = 1 << 5;
        const BY_REF = 1 << 6;
        const NEST = 1 << 7;
        const RETURNED = 1 << 8;
        const IN_ALLOCA = 1 << 9;
        const PREALLOCATED = 1 << 10;
        const SWIFT_SELF = 1 << 11;
        const SWIFT_ASYNC = 1 << 12;
        const SWIFT_ERROR = 1 << 13;
        const CF_GUARD_TARGET = 1 << 14;
        const SPLIT = 1 << 15;
        const SPLIT_END = 1 << 16;
        const CONSECUTIVE = 1 << 17;
        const CONSECUTIVE_LAST = 1 << 18;
        const POINTER = 1 << 19;
        const HVA = 1 << 20;
        const HVA_START = 1 << 21;
        const SECOND_PASS = 1 << 22;
        /// An operand after the `...` of a variadic call.
        const UNNAMED = 1 << 23;
        /// The argument's alignment is that of `alignstack`, which LLVM keeps as `MemAlign`.
        const ALIGN_STACK = 1 << 24;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArgFlags {
    pub set: Flags,
    /// In bytes: the value's ABI alignment on its first part, and 1 on the others.
    pub original_align: u32,
    pub byval_size: u64,
    /// `MemAlign`: that of the copy, and for any other value its ABI alignment on every part.
    pub byval_align: u32,
    pub address_space: u32,
}

impl Default for ArgFlags {
    fn default() -> Self {
        Self { set: Flags::empty(), original_align: 1, byval_size: 0, byval_align: 1, address_space: 0 }
    }
}

impl ArgFlags {
    pub fn has(&self, flags: Flags) -> bool {
        self.set.intersects(flags)
    }
}
