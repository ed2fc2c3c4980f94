//! Which legal types carry a value: LLVM's `computeRegisterProperties`.

use std::sync::LazyLock;

use super::{DataLayout, FloatFormat, Scalar, Shape, ValueType};

/// What becomes of a value: it travels as `count` parts of type `part`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeAction {
    pub part: ValueType,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Legalizer {
    /// Sorted.
    pub legal: Vec<ValueType>,
    pub data_layout: DataLayout,
    pub consecutive_arrays: bool,
    /// Types whose parts get the consecutive-register flags even outside an array.
    pub consecutive_types: Vec<ValueType>,
    /// `softPromoteHalfType`: an illegal f16 travels like i16 and not like f32.
    pub half_as_integer: bool,
}

impl TypeAction {
    fn whole(part: ValueType) -> Self {
        Self { part, count: 1 }
    }

    fn times(self, factor: u64) -> Self {
        Self { count: self.count.saturating_mul(factor), ..self }
    }
}

/// What `getPreferredVectorAction` says to try first for an illegal vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorAction {
    Promote,
    Widen,
    Split,
}

impl VectorAction {
    pub fn usual_for(ty: ValueType) -> Self {
        if ty.shape == Shape::Vector(1) { Self::Split } else { Self::Promote }
    }
}

impl Legalizer {
    /// One with no legal type.
    pub fn empty() -> Self {
        static NATURAL: LazyLock<DataLayout> = LazyLock::new(|| DataLayout::natural(64));
        Self {
            legal: Vec::new(),
            data_layout: NATURAL.clone(),
            consecutive_arrays: false,
            consecutive_types: Vec::new(),
            half_as_integer: false,
        }
    }

    /// `None` if no legal type can carry the value.
    pub fn action(&self, ty: ValueType) -> Option<TypeAction> {
        self.action_preferring(ty, VectorAction::usual_for(ty))
    }

    pub fn action_preferring(&self, ty: ValueType, preference: VectorAction) -> Option<TypeAction> {
        match ty.element {
            _ if self.legal.contains(&ty) => Some(TypeAction::whole(ty)),
            Scalar::Opaque(..) => None,
            _ if ty.is_vector() => self.vector(ty, preference),
            Scalar::Integer(bits) => self.integer(bits),
            Scalar::Float(format) => self.float(format),
        }
    }

    /// Whether the action for `ty` may depend on `other` being legal.
    pub(crate) fn could_use(other: ValueType, ty: ValueType) -> bool {
        ty.is_vector() || other.is_scalar_integer() || ty.is_float() && other.is_float() && !other.is_vector()
    }

    fn narrowest(&self, wanted: impl Fn(ValueType) -> bool) -> Option<ValueType> {
        self.legal.iter().copied().filter(|&legal| wanted(legal)).min_by_key(|legal| legal.bits())
    }

    fn integer(&self, bits: u32) -> Option<TypeAction> {
        let bits = u64::from(bits);
        let widest = || self.legal.iter().copied().filter(|legal| legal.is_scalar_integer()).max();
        let part =
            self.narrowest(|legal| legal.is_scalar_integer() && legal.bits() >= bits).or_else(widest)?;
        Some(TypeAction { part, count: bits.div_ceil(part.bits()) })
    }

    fn float(&self, format: FloatFormat) -> Option<TypeAction> {
        let double = ValueType::float(FloatFormat::Double);
        match format {
            FloatFormat::Half if self.half_as_integer => self.integer(16),
            FloatFormat::Half | FloatFormat::BFloat => self.action(ValueType::float(FloatFormat::Single)),
            FloatFormat::X87 => Some(self.integer(32)?.times(3)),
            FloatFormat::DoubleDouble if self.legal.contains(&double) => {
                Some(TypeAction::whole(double).times(2))
            }
            _ => self.integer(Scalar::Float(format).bits()),
        }
    }

    fn vector(&self, ty: ValueType, preference: VectorAction) -> Option<TypeAction> {
        match self.enlarged(ty, preference) {
            Some(part) => Some(TypeAction::whole(part)),
            None if ty.is_scalable() => self.split_scalable(ty),
            None => self.break_down(ty),
        }
    }

    /// One legal vector that holds all of `ty`, with wider elements or else with more of them.
    fn enlarged(&self, ty: ValueType, preference: VectorAction) -> Option<ValueType> {
        let has_wider_elements = |legal: ValueType| {
            ty.is_integer() && legal.is_integer() && legal.shape == ty.shape && legal.bits() > ty.bits()
        };
        let is_longer =
            |legal: ValueType| legal.lanes() > ty.lanes() && legal == with_lanes(ty, legal.lanes());
        let rounded = ty.lanes().checked_next_power_of_two()?;
        if preference == VectorAction::Split {
            None
        } else if rounded == ty.lanes() {
            self.narrowest(has_wider_elements)
                .filter(|_| preference == VectorAction::Promote)
                .or_else(|| self.narrowest(is_longer))
        } else if ty.is_float() && !ty.is_machine_type() {
            self.narrowest(|legal| is_longer(legal) && legal.lanes().is_power_of_two())
        } else {
            self.narrowest(|legal| legal == with_lanes(ty, rounded))
        }
    }

    /// Halves the vector until it is legal, at worst to its elements.
    fn break_down(&self, ty: ValueType) -> Option<TypeAction> {
        let lanes = ty.lanes();
        let halve = |&piece: &u32| (piece > 1).then(|| if piece.is_power_of_two() { piece / 2 } else { 1 });
        let mut pieces = std::iter::successors(Some(lanes), halve).map(|lanes| with_lanes(ty, lanes));
        if let Some(part) = pieces.find(|piece| self.legal.contains(piece)) {
            return Some(TypeAction { part, count: (lanes / part.lanes()).into() });
        }
        let element = ty.element_type();
        let part = self.action(element)?.part;
        let is_expanded = part.bits() < element.bits();
        let count = if is_expanded { element.bits().next_power_of_two() / part.bits() } else { 1 };
        Some(TypeAction { part, count }.times(lanes.into()))
    }

    /// A scalable vector has no fixed number of elements to fall back on.
    fn split_scalable(&self, ty: ValueType) -> Option<TypeAction> {
        let rounded = ty.lanes().checked_next_power_of_two()?;
        let next = if rounded == ty.lanes() { rounded / 2 } else { rounded };
        let part = if next == 0 { None } else { self.action(with_lanes(ty, next)) }?.part;
        Some(TypeAction { part, count: ty.lanes().div_ceil(part.lanes()).into() })
    }
}

fn with_lanes(ty: ValueType, lanes: u32) -> ValueType {
    ValueType { shape: if ty.is_scalable() { Shape::Scalable(lanes) } else { Shape::Vector(lanes) }, ..ty }
}
