//! The values that code computes with. All are `Copy`: a list's elements live in the machine.

use crate::call::Query;
use crate::cpp::syntax::BinaryOperator;
use crate::span::Name;
use crate::state::Location;
use crate::types::{ArgFlags, LocInfo, ValueType};

#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// No result, or a variable that has no value yet.
    Nothing,
    /// Also a truth value, an alignment, and a register by its number.
    Integer(Integer),
    /// An enumerator with its number, or else what the target must explain: a register.
    Symbol(Name, Option<i64>),
    Type(ValueType),
    /// The IR type of the value that the part was cut from.
    IrType(ValueType),
    Info(LocInfo),
    Flags(ArgFlags),
    Location(Location),
    /// `CallingConv::Fast`
    CallingConv(Name),
    /// `State.getCallingConv()`
    CurrentConv,
    State,
    DataLayout,
    /// Something beyond the state, such as the subtarget. Testing it asks the call.
    Opaque(Question),
    /// What a `bool` variable holds until it is first read, so that a run asks only what it uses.
    Unasked(Question),
    /// An array, a vector or an `ArrayRef`; also a pointer or an iterator into one.
    List(List),
    /// What `AllocateRegBlock` gives: a list from LLVM 20 on, and its first register before.
    Block(List),
    Pointer(Place),
    Reference(Place),
    Lambda {
        routine: usize,
        frame: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub query: Query,
    pub is_about_part: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Slot(usize),
    Element(Store, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// An index into the unit's tables.
    Table(usize),
    /// An index into the vectors of this run.
    Vector(usize),
    Pending,
    PendingFlags,
}

#[derive(Clone, Copy, Debug)]
pub struct List {
    pub store: Store,
    pub start: usize,
    /// `None` for a vector itself, whose end moves.
    pub end: Option<usize>,
}

bitflags::bitflags! {
    /// What a number was computed from. It counts as read only once something rests on it.
    #[derive(Clone, Copy, Debug)]
    pub struct Origin: u8 {
        const HISTORY = 1;
        const DETAILS = 1 << 1;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Integer {
    pub value: i64,
    pub width: Width,
    pub origin: Origin,
}

/// Ordered so that two operands are converted to the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Width {
    pub bits: u8,
    pub is_unsigned: bool,
}

impl Width {
    pub const BOOL: Self = Self::unsigned(1);
    pub const INT: Self = Self::signed(32);
    pub const UNSIGNED: Self = Self::unsigned(32);
    pub const LONG: Self = Self::signed(64);
    pub const SIZE: Self = Self::unsigned(64);

    pub const fn signed(bits: u8) -> Self {
        Self { bits, is_unsigned: false }
    }

    pub const fn unsigned(bits: u8) -> Self {
        Self { bits, is_unsigned: true }
    }
}

impl Integer {
    /// Wraps `value` as C++ does.
    pub fn new(value: i64, width: Width, origin: Origin) -> Self {
        let spare = 64 - width.bits;
        let value = match width {
            Width::BOOL => i64::from(value != 0),
            Width { is_unsigned: true, .. } => ((value as u64) << spare >> spare) as i64,
            _ => value << spare >> spare,
        };
        Self { value, width, origin }
    }

    pub fn to(self, width: Width) -> Self {
        Self::new(self.value, width, self.origin)
    }

    fn exact(self) -> i128 {
        if self.width.is_unsigned { (self.value as u64).into() } else { self.value.into() }
    }

    /// `None` where C++ leaves the result undefined.
    pub fn apply(self, operator: BinaryOperator, other: Self) -> Option<Self> {
        use BinaryOperator::*;
        let is_shift = matches!(operator, ShiftLeft | ShiftRight);
        let width = self.width.max(if is_shift { Width::INT } else { other.width }).max(Width::INT);
        let (a, b) = (self.to(width).exact(), other.to(width).exact());
        let origin = self.origin | other.origin;
        let value = match operator {
            Add => a + b,
            Subtract => a - b,
            Multiply => a.wrapping_mul(b),
            Divide => a.checked_div(b)?,
            Remainder => a.checked_rem(b)?,
            ShiftLeft | ShiftRight if !(0..64).contains(&b) => return None,
            ShiftLeft => a << b,
            ShiftRight => a >> b,
            BitAnd => a & b,
            BitOr => a | b,
            BitXor => a ^ b,
            _ => return Some(Self::new(compare(operator, a, b)?.into(), Width::BOOL, origin)),
        };
        Some(Self::new(value as i64, width, origin))
    }
}

/// `None` if the operator is no comparison.
pub fn compare<T: Ord>(operator: BinaryOperator, a: T, b: T) -> Option<bool> {
    Some(match operator {
        BinaryOperator::Equal => a == b,
        BinaryOperator::NotEqual => a != b,
        BinaryOperator::Less => a < b,
        BinaryOperator::LessOrEqual => a <= b,
        BinaryOperator::Greater => a > b,
        BinaryOperator::GreaterOrEqual => a >= b,
        _ => return None,
    })
}

impl Value {
    pub fn integer(value: i64, width: Width) -> Self {
        Self::Integer(Integer::new(value, width, Origin::empty()))
    }

    pub fn unsigned(value: u64) -> Self {
        Self::derived(value, Origin::empty())
    }

    pub fn derived(value: u64, origin: Origin) -> Self {
        Self::Integer(Integer::new(value as i64, Width::SIZE, origin))
    }

    pub fn opaque(query: Query) -> Self {
        Self::Opaque(Question { query, is_about_part: false })
    }
}

impl From<bool> for Value {
    fn from(holds: bool) -> Self {
        Self::integer(holds.into(), Width::BOOL)
    }
}

impl From<Store> for List {
    fn from(store: Store) -> Self {
        Self { store, start: 0, end: None }
    }
}

/// The query that decides `query operator constant`, and the answer for which that holds.
pub fn comparison_query(query: Query, operator: BinaryOperator, constant: Value) -> Option<(Query, bool)> {
    let (sign, answer) = match operator {
        BinaryOperator::Equal => ("==", true),
        BinaryOperator::NotEqual => ("==", false),
        BinaryOperator::GreaterOrEqual => (">=", true),
        BinaryOperator::Less => (">=", false),
        BinaryOperator::Greater => (">", true),
        BinaryOperator::LessOrEqual => (">", false),
        _ => return None,
    };
    let constant = match constant {
        Value::Integer(Integer { value: 0, .. }) if sign == "==" => return Some((query, !answer)),
        Value::Integer(integer) if integer.origin.is_empty() => integer.value.to_string(),
        Value::Symbol(name, _) | Value::CallingConv(name) => name.to_string(),
        Value::Type(ty) => ty.to_string(),
        _ => return None,
    };
    Some((format!("({query} {sign} {constant})").as_str().into(), answer))
}
