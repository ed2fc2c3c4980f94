//! Integers with C++'s widths and conversions.

use crate::cxx::tree::Binary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    /// Extended from `bits` as its sign says.
    pub value: i64,
    /// 1 for `bool`.
    pub(super) bits: u8,
    pub(super) is_signed: bool,
    /// Bits of the host's that say what it was computed from. They pass through arithmetic.
    pub marks: u8,
}

impl Integer {
    #[inline]
    pub(crate) fn new(value: i64, bits: u8, is_signed: bool) -> Self {
        let unused = 64 - u32::from(bits);
        let value = match (bits, is_signed) {
            (1, _) => (value != 0).into(),
            (_, true) => value << unused >> unused,
            (_, false) => ((value as u64) << unused >> unused) as i64,
        };
        Self { value, bits, is_signed, marks: 0 }
    }

    pub(crate) fn character(byte: u8) -> Self {
        Self::new(byte.into(), 8, true)
    }

    /// The 0 of the type that has this name, on a machine with 64-bit `long`.
    pub(crate) fn zero_of(name: &str) -> Option<Self> {
        let (bits, is_signed) = match name {
            "bool" => (1, false),
            "char" | "int8_t" => (8, true),
            "unsigned char" | "uint8_t" => (8, false),
            "short" | "int16_t" => (16, true),
            "unsigned short" | "uint16_t" => (16, false),
            "int" | "int32_t" => (32, true),
            "unsigned int" | "uint32_t" => (32, false),
            "long" | "int64_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" => (64, true),
            "unsigned long" | "uint64_t" | "size_t" | "size_type" | "uintptr_t" => (64, false),
            _ => return None,
        };
        Some(Self::new(0, bits, is_signed))
    }

    /// Another value in this one's type.
    pub(crate) fn with(self, value: i64) -> Self {
        Self::new(value, self.bits, self.is_signed)
    }

    /// Another integer in this one's type.
    pub(crate) fn taking(self, other: Self) -> Self {
        Self { marks: other.marks, ..self.with(other.value) }
    }

    pub(crate) fn bits(self) -> u8 {
        self.bits
    }

    pub(crate) fn is_signed(self) -> bool {
        self.is_signed
    }

    pub(crate) fn promoted(self) -> Self {
        if self.bits < 32 { Self { bits: 32, is_signed: true, ..self } } else { self }
    }

    /// `None` where C++ leaves the result undefined.
    #[inline]
    pub(crate) fn apply(self, operator: Binary, other: Self) -> Option<Self> {
        self.compute(operator, other).map(|result| Self { marks: self.marks | other.marks, ..result })
    }

    #[inline]
    fn compute(self, operator: Binary, other: Self) -> Option<Self> {
        let (left, right) = (self.promoted(), other.promoted());
        let common =
            if (left.bits, !left.is_signed) >= (right.bits, !right.is_signed) { left } else { right };
        let (a, b) = (common.with(left.value).value, common.with(right.value).value);
        let order = if common.is_signed { a.cmp(&b) } else { (a as u64).cmp(&(b as u64)) };
        let shift = || Some(right.value).filter(|by| (0..left.bits.into()).contains(by));
        let result = match operator {
            Binary::Equal => return Some(order.is_eq().into()),
            Binary::NotEqual => return Some(order.is_ne().into()),
            Binary::Less => return Some(order.is_lt().into()),
            Binary::LessOrEqual => return Some(order.is_le().into()),
            Binary::Greater => return Some(order.is_gt().into()),
            Binary::GreaterOrEqual => return Some(order.is_ge().into()),
            Binary::ShiftLeft => return Some(left.with(left.value << shift()?)),
            Binary::ShiftRight if left.is_signed => return Some(left.with(left.value >> shift()?)),
            Binary::ShiftRight => return Some(left.with((left.value as u64 >> shift()?) as i64)),
            Binary::BitOr => a | b,
            Binary::BitXor => a ^ b,
            Binary::BitAnd => a & b,
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::Multiply => a.wrapping_mul(b),
            Binary::Divide | Binary::Remainder if b == 0 => return None,
            Binary::Divide if common.is_signed => a.wrapping_div(b),
            Binary::Remainder if common.is_signed => a.wrapping_rem(b),
            Binary::Divide => (a as u64 / b as u64) as i64,
            Binary::Remainder => (a as u64 % b as u64) as i64,
            Binary::Comma | Binary::And | Binary::Or => return None,
        };
        Some(common.with(result))
    }
}

impl From<bool> for Integer {
    #[inline]
    fn from(value: bool) -> Self {
        Self::new(value.into(), 1, false)
    }
}
