//! Sizes and alignments, from an LLVM data layout string.

use super::{IrType, ValueType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {}

impl std::str::FromStr for DataLayout {
    type Err = String;

    fn from_str(_text: &str) -> Result<Self, String> {
        todo!()
    }
}

impl DataLayout {
    /// Little-endian, with every type aligned to its size.
    pub fn natural(_pointer_bits: u32) -> Self {
        todo!()
    }

    pub fn is_big_endian(&self) -> bool {
        todo!()
    }

    pub fn pointer_bits(&self, _address_space: u32) -> u32 {
        todo!()
    }

    pub fn align_of(&self, _ty: ValueType) -> u64 {
        todo!()
    }

    /// The alloc size, in bytes.
    pub fn size_of(&self, _ty: ValueType) -> u64 {
        todo!()
    }

    pub fn align_of_ir(&self, _ty: &IrType) -> u64 {
        todo!()
    }

    pub fn size_of_ir(&self, _ty: &IrType) -> u64 {
        todo!()
    }
}
