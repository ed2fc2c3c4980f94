use itertools::Itertools;

use super::*;

fn legalizer(legal: &str) -> Legalizer {
    Legalizer {
        legal: legal.split(' ').map(|name| ValueType::from_name(name).unwrap()).sorted().collect(),
        data_layout: DataLayout::natural(32),
        consecutive_arrays: true,
        consecutive_types: Vec::new(),
        half_as_integer: false,
    }
}

/// Each case reads `i64=2*i32`.
#[track_caller]
fn carries(legalizer: &Legalizer, cases: &str) {
    for (name, expected) in cases.split(' ').map(|case| case.split_once('=').unwrap()) {
        let action = legalizer.action(ValueType::from_name(name).unwrap());
        let found = action.map_or("none".into(), |action| format!("{}*{}", action.count, action.part));
        assert_eq!(found, expected, "{name}");
    }
}

fn parts(text: &str, direction: Direction) -> Result<Vec<Part>, String> {
    legalizer("i8 i32 f32").parts(&Signature::parse(text, &[]).unwrap().arguments[0], direction)
}

fn flags(text: &str, direction: Direction) -> Vec<(Flags, u32)> {
    parts(text, direction).unwrap().iter().map(|part| (part.flags.set, part.flags.original_align)).collect()
}

#[test]
fn integers_are_promoted_or_expanded() {
    carries(&legalizer("i8 i32"), "i1=1*i8 i16=1*i32 i33=2*i32 i96=3*i32 i128=4*i32");
    carries(&legalizer("f32"), "i32=none");
}

#[test]
fn floats_are_softened() {
    carries(&legalizer("i16"), "f16=2*i16 bf16=2*i16 f64=4*i16 f80=6*i16 ppcf128=8*i16");
    carries(&legalizer("i64 f32 f64"), "f16=1*f32 f80=3*i64 f128=2*i64 ppcf128=2*f64");
    carries(&Legalizer { half_as_integer: true, ..legalizer("i32 f32") }, "f16=1*i32 bf16=1*f32");
}

#[test]
fn vectors_are_promoted_then_widened_then_broken_down() {
    let simd = legalizer("i32 f32 v16i8 v4i32 v4f32 v16f16");
    carries(&simd, "v4i8=1*v4i32 v8i8=1*v16i8 v2f32=1*v4f32 v3f32=1*v4f32 v8i32=2*v4i32");
    carries(&simd, "v1f32=1*f32 v3i8=3*i32 v6i32=6*i32 v2i64=4*i32 v2i96=8*i32 v3f16=3*f32 v5f16=1*v16f16");
}

#[test]
fn scalable_vectors_never_become_scalars() {
    carries(&legalizer("i64 nxv4i32"), "nxv4i8=1*nxv4i32 nxv8i8=2*nxv4i32 nxv12i32=3*nxv4i32 nxv2i64=none");
}

#[test]
fn only_the_ends_of_a_split_value_are_marked() {
    let extended = Flags::SEXT;
    let expected = [(extended | Flags::SPLIT, 16), (extended, 1), (extended | Flags::SPLIT_END, 1)];
    assert_eq!(flags("i96 signext", Direction::Arguments), expected);
    assert_eq!(flags("{i8, ptr}", Direction::Arguments), [(Flags::empty(), 1), (Flags::empty(), 4)]);
    assert_eq!(flags("i64", Direction::Results), [(Flags::empty(), 1); 2]);
}

#[test]
fn uniform_arrays_are_consecutive() {
    let expected = [(Flags::CONSECUTIVE, 4), (Flags::CONSECUTIVE | Flags::CONSECUTIVE_LAST, 4)];
    assert_eq!(flags("[2 x float]", Direction::Arguments), expected);
    assert_eq!(flags("[1 x {i32, float}]", Direction::Arguments), [(Flags::empty(), 4); 2]);
}

#[test]
fn byval_measures_the_pointee() {
    let flags = parts("ptr inalloca({i16, i8})", Direction::Arguments).unwrap()[0].flags;
    assert_eq!(flags.set, Flags::IN_ALLOCA | Flags::BY_VAL | Flags::POINTER);
    assert_eq!((flags.byval_size, flags.byval_align), (4, 2));
}

#[test]
fn an_extended_result_is_widened() {
    let first = |text| parts(text, Direction::Results).unwrap()[0].value_type.to_string();
    assert_eq!([first("i8"), first("i8 zeroext")], ["i8", "i32"]);
}

#[test]
fn the_number_of_parts_is_limited() {
    assert_eq!(
        parts("[3 x i65536]", Direction::Arguments).unwrap_err(),
        "`[3 x i65536]` has more than 4096 parts"
    );
    assert_eq!(parts("[4000000000 x [4000000000 x {}]]", Direction::Arguments), Ok(Vec::new()));
}
