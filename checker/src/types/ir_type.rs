//! The types of LLVM IR that an argument can have.

use std::fmt;

use itertools::Itertools;

use super::{FloatFormat, Scalar, Shape, ValueType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IrType {
    /// A scalar or a vector.
    Value(ValueType),
    Pointer {
        address_space: u32,
    },
    C(CInteger),
    Array(u64, Box<IrType>),
    Struct {
        fields: Vec<IrType>,
        packed: bool,
    },
}

/// The integers of C whose width follows the target's pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CInteger {
    Int,
    Long,
    Size,
}

impl CInteger {
    pub fn bits(self, pointer_bits: u32) -> u32 {
        match self {
            Self::Int if pointer_bits < 32 => 16,
            Self::Int => 32,
            Self::Long => pointer_bits.max(32),
            Self::Size => pointer_bits,
        }
    }
}

/// The floats that IR spells unlike their value types.
pub(super) const IR_FLOATS: [(&str, FloatFormat); 7] = [
    ("bfloat", FloatFormat::BFloat),
    ("half", FloatFormat::Half),
    ("float", FloatFormat::Single),
    ("double", FloatFormat::Double),
    ("x86_fp80", FloatFormat::X87),
    ("fp128", FloatFormat::Quad),
    ("ppc_fp128", FloatFormat::DoubleDouble),
];

impl IrType {
    /// How many scalars and vectors it flattens to.
    pub fn leaf_count(&self) -> u64 {
        match self {
            Self::Array(count, element) => count.saturating_mul(element.leaf_count()),
            Self::Struct { fields, .. } => fields.iter().map(Self::leaf_count).fold(0, u64::saturating_add),
            _ => 1,
        }
    }

    /// As an .ll file spells it: `double` and `<4 x float>`, where `Display` has `f64` and `v4f32`.
    pub fn to_ir(&self) -> String {
        self.spell(value_type_in_ir)
    }

    fn spell(&self, value: fn(ValueType) -> String) -> String {
        match self {
            Self::Value(ty) => value(*ty),
            Self::Pointer { address_space: 0 } => "ptr".into(),
            Self::Pointer { address_space } => format!("ptr addrspace({address_space})"),
            Self::C(CInteger::Int) => "int".into(),
            Self::C(CInteger::Long) => "long".into(),
            Self::C(CInteger::Size) => "size_t".into(),
            Self::Array(count, element) => format!("[{count} x {}]", element.spell(value)),
            Self::Struct { fields, packed } => {
                let fields = fields.iter().map(|field| field.spell(value)).join(", ");
                if *packed { format!("<{{{fields}}}>") } else { format!("{{{fields}}}") }
            }
        }
    }
}

fn value_type_in_ir(ty: ValueType) -> String {
    let element = match ty.element {
        Scalar::Float(format) => IR_FLOATS[format as usize].0.to_owned(),
        // IR writes `x86_mmx` for the value type `x86mmx`.
        Scalar::Opaque(opaque) => {
            opaque.name().strip_prefix("x86").map_or(opaque.name().to_string(), |rest| format!("x86_{rest}"))
        }
        Scalar::Integer(bits) => format!("i{bits}"),
    };
    match ty.shape {
        Shape::Scalar => element,
        Shape::Vector(lanes) => format!("<{lanes} x {element}>"),
        Shape::Scalable(lanes) => format!("<vscale x {lanes} x {element}>"),
    }
}

impl fmt::Display for IrType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(|ty| ty.to_string()))
    }
}
