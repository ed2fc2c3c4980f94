//! Sizes and alignments, from an LLVM data layout string.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{IrType, Scalar, ValueType};

/// External state, unstable, a null of zeros or of ones, and CHERI's fat. None moves an argument.
const POINTER_FLAGS: &str = "euzof";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    is_big_endian: bool,
    measures: Arc<Measures>,
}

/// Alignments are the ABI's, in bytes, by the type's width in bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Measures {
    integers: BTreeMap<u64, u64>,
    floats: BTreeMap<u64, u64>,
    vectors: BTreeMap<u64, u64>,
    aligns_vectors_as_elements: bool,
    /// By address space. Space 0 is always there, and stands in for the others.
    pointers: BTreeMap<u32, Pointer>,
    aggregate_align: u64,
    stack_align: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pointer {
    bits: u32,
    align: u64,
}

impl std::str::FromStr for DataLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // What LLVM assumes unless told: i64 is aligned to only 4 bytes.
        let mut layout = Self::natural(64);
        Arc::make_mut(&mut layout.measures).integers = [(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)].into();
        for item in text.trim().split('-').filter(|item| !item.is_empty()) {
            layout.apply(item).map_err(|problem| format!("`{item}` in the data layout {problem}"))?;
        }
        Ok(layout)
    }
}

impl DataLayout {
    /// Little-endian, with every type aligned to its size.
    pub fn natural(pointer_bits: u32) -> Self {
        let pointer = Pointer { bits: pointer_bits, align: natural_align(pointer_bits.into()) };
        let measures = Measures {
            integers: [1, 8, 16, 32, 64, 128].map(|bits| (bits, natural_align(bits))).into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            aligns_vectors_as_elements: false,
            pointers: [(0, pointer)].into(),
            aggregate_align: 1,
            stack_align: None,
        };
        Self { is_big_endian: false, measures: measures.into() }
    }

    fn apply(&mut self, item: &str) -> Result<(), &'static str> {
        let (head, tail) = item.split_once(':').unwrap_or((item, ""));
        // The name of an address space, as in `p1(global)`, is only another way to write its number.
        let named = head.strip_suffix(')').and_then(|head| head.split_once('('));
        let head = named.filter(|_| head.starts_with('p')).map_or(head, |(head, _)| head);
        let (kind, number) = head.split_at(head.find(|c: char| c.is_ascii_digit()).unwrap_or(head.len()));
        let field = |index| tail.split(':').nth(index).unwrap_or_default();
        let measures = Arc::make_mut(&mut self.measures);
        match kind {
            "e" | "E" => self.is_big_endian = kind == "E",
            "i" => _ = measures.integers.insert(width(number)?.into(), alignment(field(0))?),
            "f" => _ = measures.floats.insert(width(number)?.into(), alignment(field(0))?),
            "v" => _ = measures.vectors.insert(width(number)?.into(), alignment(field(0))?),
            "a" => measures.aggregate_align = if field(0) == "0" { 1 } else { alignment(field(0))? },
            "ve" => measures.aligns_vectors_as_elements = true,
            _ if kind
                .strip_prefix('p')
                .is_some_and(|flags| flags.chars().all(|c| POINTER_FLAGS.contains(c))) =>
            {
                let space = if number.is_empty() { Ok(0) } else { number.parse() };
                let pointer = Pointer { bits: width(field(0))?, align: alignment(field(1))? };
                measures.pointers.insert(space.map_err(|_| "needs an address space")?, pointer);
            }
            "S" => measures.stack_align = alignment(number).ok(),
            // Mangling, native widths and default address spaces place no argument.
            "m" | "n" | "ni" | "s" | "P" | "A" | "G" | "Fi" | "Fn" => {}
            _ => return Err("is of no known kind"),
        }
        Ok(())
    }

    pub fn is_big_endian(&self) -> bool {
        self.is_big_endian
    }

    /// Whether the two differ at most in their byte order.
    pub(crate) fn measures_like(&self, other: &Self) -> bool {
        self.measures == other.measures
    }

    pub fn stack_align(&self) -> Option<u64> {
        self.measures.stack_align
    }

    fn pointer(&self, address_space: u32) -> Pointer {
        *self.measures.pointers.get(&address_space).unwrap_or(&self.measures.pointers[&0])
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    pub fn align_of(&self, ty: ValueType) -> u64 {
        let bits = ty.bits();
        let stated = match ty.element {
            _ if ty.is_vector() => match self.measures.vectors.get(&bits) {
                None if self.measures.aligns_vectors_as_elements => return self.align_of(ty.element_type()),
                stated => stated,
            },
            Scalar::Opaque(..) => self.measures.vectors.get(&bits),
            Scalar::Float(_) => self.measures.floats.get(&bits),
            // An unlisted integer goes by the next wider one, or else by the widest.
            Scalar::Integer(_) => self
                .measures
                .integers
                .range(bits..)
                .next()
                .or(self.measures.integers.last_key_value())
                .map(|(_, align)| align),
        };
        stated.copied().unwrap_or_else(|| natural_align(bits))
    }

    /// The alloc size, in bytes.
    pub fn size_of(&self, ty: ValueType) -> u64 {
        ty.store_size().next_multiple_of(self.align_of(ty))
    }

    /// The value type of anything but an aggregate. Pointers become integers.
    pub fn value_type(&self, ty: &IrType) -> Option<ValueType> {
        match *ty {
            IrType::Value(ty) => Some(ty),
            IrType::Pointer { address_space } => Some(ValueType::integer(self.pointer_bits(address_space))),
            IrType::C(integer) => Some(ValueType::integer(integer.bits(self.pointer_bits(0)))),
            IrType::Array(..) | IrType::Struct { .. } => None,
        }
    }

    pub fn align_of_ir(&self, ty: &IrType) -> u64 {
        self.measure(ty).1
    }

    pub fn size_of_ir(&self, ty: &IrType) -> u64 {
        self.measure(ty).0
    }

    /// The alloc size and the alignment.
    fn measure(&self, ty: &IrType) -> (u64, u64) {
        let round_up = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let store_size = self.value_type(ty).map_or(0, ValueType::store_size);
        let (size, align) = match ty {
            IrType::Pointer { address_space } => (store_size, self.pointer(*address_space).align),
            IrType::Value(_) | IrType::C(_) => {
                (store_size, self.value_type(ty).map_or(1, |ty| self.align_of(ty)))
            }
            IrType::Array(count, element) => {
                let (size, align) = self.measure(element);
                (size.saturating_mul(*count), align)
            }
            IrType::Struct { fields, packed } => {
                let empty = (0, if *packed { 1 } else { self.measures.aggregate_align });
                fields.iter().map(|field| self.measure(field)).fold(empty, |(end, most), (size, align)| {
                    let align = if *packed { 1 } else { align };
                    (round_up(end, align).saturating_add(size), align.max(most))
                })
            }
        };
        (round_up(size, align), align)
    }
}

fn natural_align(bits: u64) -> u64 {
    bits.div_ceil(8).next_power_of_two()
}

fn width(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|bits| (1..1 << 24).contains(bits)).ok_or("needs a size in bits")
}

fn alignment(text: &str) -> Result<u64, &'static str> {
    let bits = text.parse::<u16>().ok().filter(|&bits| bits >= 8 && bits.is_power_of_two());
    bits.map(|bits| u64::from(bits / 8)).ok_or("needs an alignment of 8 bits times a power of two")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Signature;

    fn measure(layout: &str, types: &str) -> Vec<(u64, u64)> {
        let layout: DataLayout = layout.parse().unwrap();
        let arguments = Signature::parse(types, &[]).unwrap().arguments;
        arguments.iter().map(|argument| layout.measure(&argument.ty)).collect()
    }

    #[test]
    fn has_llvms_defaults() {
        let measured = measure("", "i1, i24, i64, i128, f64, f80, v3f32, ptr");
        assert_eq!(measured, [(1, 1), (4, 4), (8, 4), (16, 4), (8, 8), (16, 16), (16, 16), (8, 8)]);
    }

    #[test]
    fn follows_the_string() {
        let i386 = "e-m:e-p:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128";
        let measured =
            measure(i386, "f80, i96, long, ptr addrspace(272), ptr addrspace(5), {i8, f64}, <{i8, f64}>");
        assert_eq!(measured, [(12, 4), (16, 16), (4, 4), (8, 8), (4, 4), (12, 4), (9, 1)]);
        assert_eq!(measure("E-p:16:8-a:32", "int, {i8}, [3 x i8]"), [(2, 2), (4, 4), (3, 1)]);
        assert!("E".parse::<DataLayout>().unwrap().is_big_endian());
    }

    #[test]
    fn reads_flags_and_names_of_address_spaces() {
        let layout = "p(flat):32:32-p1(global):16:16-peu200:128:128:128:64-po3(lds2):8:8";
        let measured = measure(layout, "ptr, ptr addrspace(1), ptr addrspace(200), ptr addrspace(3)");
        assert_eq!(measured, [(4, 4), (2, 2), (16, 16), (1, 1)]);
        assert_eq!(measure("ve-v64:64", "v4f32, v2f32"), [(16, 4), (8, 8)]);
        assert!(
            ["pq1:32:32", "p1(a:32:32", "i8(a):8"].iter().all(|text| text.parse::<DataLayout>().is_err())
        );
    }

    #[test]
    fn names_the_item_at_fault() {
        let error = |text: &str| text.parse::<DataLayout>().unwrap_err();
        assert_eq!(error("e-p:0:8"), "`p:0:8` in the data layout needs a size in bits");
        assert_eq!(error("é-i8:8"), "`é` in the data layout is of no known kind");
        assert!(error("i32:24").starts_with("`i32:24` in the data layout needs an alignment"));
    }
}
