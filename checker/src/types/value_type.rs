//! LLVM's machine value types, and the extended ones such as `i48` that have no record.

use std::fmt;

use super::OpaqueType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    BFloat,
    Half,
    Single,
    Double,
    X87,
    Quad,
    DoubleDouble,
}

const FLOAT_FORMATS: [(FloatFormat, &str, u32); 7] = [
    (FloatFormat::BFloat, "bf16", 16),
    (FloatFormat::Half, "f16", 16),
    (FloatFormat::Single, "f32", 32),
    (FloatFormat::Double, "f64", 64),
    (FloatFormat::X87, "f80", 80),
    (FloatFormat::Quad, "f128", 128),
    (FloatFormat::DoubleDouble, "ppcf128", 128),
];

/// For each element, the most lanes that an `MVT` has: if they are a power of two, if it is
/// scalable, and otherwise.
const MACHINE_ELEMENTS: [(Scalar, u32, u32, u32); 10] = [
    (Scalar::Integer(1), 2048, 64, 3),
    (Scalar::Integer(8), 1024, 64, 3),
    (Scalar::Integer(16), 512, 32, 3),
    (Scalar::Integer(32), 2048, 32, 12),
    (Scalar::Integer(64), 256, 32, 3),
    (Scalar::Integer(128), 1, 0, 0),
    (Scalar::Float(FloatFormat::BFloat), 128, 32, 3),
    (Scalar::Float(FloatFormat::Half), 512, 32, 3),
    (Scalar::Float(FloatFormat::Single), 2048, 16, 12),
    (Scalar::Float(FloatFormat::Double), 256, 8, 3),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Integer(u32),
    Float(FloatFormat),
    Opaque(OpaqueType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Shape {
    Scalar,
    Vector(u32),
    Scalable(u32),
}

/// Ordered as LLVM enumerates them: scalars first, integers before floats, narrow before wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueType {
    pub shape: Shape,
    pub element: Scalar,
}

impl ValueType {
    pub const fn integer(bits: u32) -> Self {
        Self { shape: Shape::Scalar, element: Scalar::Integer(bits) }
    }

    pub const fn float(format: FloatFormat) -> Self {
        Self { shape: Shape::Scalar, element: Scalar::Float(format) }
    }

    /// The type of a `ValueType` record, whose `Size` matters only if the name says nothing.
    pub fn from_record(name: &str, bits: u32) -> Self {
        let opaque = || Self { shape: Shape::Scalar, element: Scalar::Opaque(OpaqueType::new(name, bits)) };
        Self::from_name(name).unwrap_or_else(opaque)
    }

    /// Reads a name such as `i32`, `ppcf128`, `v4f32` or `nxv2i64`.
    pub fn from_name(name: &str) -> Option<Self> {
        let vector = |rest: &str, shape: fn(u32) -> Shape| {
            let (lanes, element) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            let lanes = lanes.parse().ok().filter(|&lanes| lanes > 0)?;
            Some(Self { shape: shape(lanes), element: Scalar::from_name(element)? })
        };
        match (name.strip_prefix("nxv"), name.strip_prefix('v')) {
            (Some(rest), _) => vector(rest, Shape::Scalable),
            (_, Some(rest)) => vector(rest, Shape::Vector),
            _ => Some(Self { shape: Shape::Scalar, element: Scalar::from_name(name)? }),
        }
    }

    /// Whether LLVM has an `MVT` for it.
    pub fn is_machine_type(self) -> bool {
        let Some(&(_, longest, scalable, odd)) = MACHINE_ELEMENTS.iter().find(|it| it.0 == self.element)
        else {
            return self.is_opaque() || self.is_scalar_float();
        };
        match self.shape {
            Shape::Scalar => true,
            Shape::Vector(lanes) => lanes <= if lanes.is_power_of_two() { longest } else { odd },
            Shape::Scalable(lanes) => lanes.is_power_of_two() && lanes <= scalable,
        }
    }

    /// The `MVT`s that are numbers or vectors of them.
    pub fn machine_types() -> impl Iterator<Item = Self> {
        let lengths = || (1..=12).chain((4..=11).map(|power| 1 << power));
        let shapes = [Shape::Scalar]
            .into_iter()
            .chain(lengths().map(Shape::Vector))
            .chain(lengths().map(Shape::Scalable));
        let elements = MACHINE_ELEMENTS.iter().map(|entry| entry.0);
        let all = itertools::iproduct!(elements, shapes).map(|(element, shape)| Self { shape, element });
        all.filter(|ty| ty.is_machine_type())
    }

    pub fn element_type(self) -> Self {
        Self { shape: Shape::Scalar, ..self }
    }

    pub fn lanes(self) -> u32 {
        match self.shape {
            Shape::Scalar => 1,
            Shape::Vector(lanes) | Shape::Scalable(lanes) => lanes,
        }
    }

    /// For a scalable vector, the least that it can have.
    pub fn bits(self) -> u64 {
        u64::from(self.lanes()) * u64::from(self.element.bits())
    }

    pub fn store_size(self) -> u64 {
        self.bits().div_ceil(8)
    }

    pub fn is_vector(self) -> bool {
        self.shape != Shape::Scalar
    }

    pub fn is_scalable(self) -> bool {
        matches!(self.shape, Shape::Scalable(_))
    }

    /// True of integer vectors too, as in LLVM.
    pub fn is_integer(self) -> bool {
        matches!(self.element, Scalar::Integer(_))
    }

    /// True of float vectors too, as in LLVM.
    pub fn is_float(self) -> bool {
        matches!(self.element, Scalar::Float(_))
    }

    pub fn is_opaque(self) -> bool {
        matches!(self.element, Scalar::Opaque(_))
    }

    pub fn is_scalar_integer(self) -> bool {
        self.is_integer() && !self.is_vector()
    }

    pub fn is_scalar_float(self) -> bool {
        self.is_float() && !self.is_vector()
    }
}

impl Scalar {
    fn from_name(name: &str) -> Option<Self> {
        if let Some(&(format, ..)) = FLOAT_FORMATS.iter().find(|entry| entry.1 == name) {
            return Some(Self::Float(format));
        }
        name.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0).map(Self::Integer)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) => bits,
            Self::Opaque(opaque) => opaque.bits(),
            Self::Float(format) => FLOAT_FORMATS[format as usize].2,
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Scalar => {}
            Shape::Vector(lanes) => write!(f, "v{lanes}")?,
            Shape::Scalable(lanes) => write!(f, "nxv{lanes}")?,
        }
        match self.element {
            Scalar::Integer(bits) => write!(f, "i{bits}"),
            Scalar::Float(format) => f.write_str(FLOAT_FORMATS[format as usize].1),
            Scalar::Opaque(opaque) => f.write_str(&opaque.name()),
        }
    }
}
