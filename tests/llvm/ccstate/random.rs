//! Random conventions, subtargets and signatures. They need make no sense, only compile.

use fastrand::Rng;
use itertools::Itertools;

use crate::tools::pick;

pub const REGISTERS: &str = "AL AH AX EAX RAX BL BH BX EBX RBX CL CH CX ECX RCX DL DH DX EDX RDX \
                             XMM0 XMM1 XMM2 XMM3 YMM0 YMM1 YMM2 YMM3";

const INTEGERS: &str = "i8 i16 i32 i64";
const OTHER_TYPES: &str =
    "f16 f32 f64 f80 f128 v4i8 v16i8 v4i16 v2i32 v4i32 v2i64 v8f16 v2f32 v4f32 v8f32 v2f64";

const PREDICATES: [&str; 13] = [
    "CCIfInReg<",
    "CCIfSplit<",
    "CCIfByVal<",
    "CCIfPtr<",
    "CCIfPtrAddrSpace<1, ",
    "CCIfVarArg<",
    "CCIfNotVarArg<",
    r#"CCIfCC<"CallingConv::Fast", "#,
    r#"CCIf<"ArgFlags.isSplitEnd() || ArgFlags.isSExt()", "#,
    r#"CCIf<"ArgFlags.getNonZeroOrigAlign() >= 8", "#,
    r#"CCIf<"ValVT == MVT::i32 && LocVT != ValVT", "#,
    r#"CCIf<"LocVT.getSizeInBits() <= 32", "#,
    r#"CCIf<"ValNo % 2 == 1", "#,
];

const ARGUMENTS: &str = "i1|i8|i8 signext|i16 zeroext|i24|i32|i32 inreg|i32 signext|i48|i64|i64 inreg|i96|i128|\
    half|bfloat|float|double|double inreg|x86_fp80|fp128|ppc_fp128|ptr|ptr addrspace(1)|\
    {i8, double}|[3 x i16]|{[2 x float], i64}|\
    ptr byval(i8)|ptr byval({i8, i64, i8})|ptr byval(<{i8, double}>) align 16|ptr byval([3 x x86_fp80])";

const ELEMENTS: &str = "i1 i7 i8 i16 i32 i48 i64 i128 half float double";

const DATA_LAYOUTS: [&str; 4] = [
    "e-p:64:64-p1:32:32-i64:64-i128:128",
    "e-p:32:32-f64:32:64-f80:32-v128:64",
    "E-p:32:32-p1:64:32-i64:64-f128:64-a:32",
    "e-p:16:8-i16:8-i32:16-i64:16-f32:16-f64:16-v64:32",
];

fn word(rng: &mut Rng, words: &'static str) -> &'static str {
    pick(rng, &words.split(' ').collect_vec())
}

fn list(rng: &mut Rng, words: &'static str, count: usize) -> String {
    format!("[{}]", (0..count).map(|_| word(rng, words)).join(", "))
}

fn any_type(rng: &mut Rng) -> &'static str {
    let types = if rng.bool() { INTEGERS } else { OTHER_TYPES };
    word(rng, types)
}

/// `CC_{index}`, which may delegate to those before it. Some leave values without a place.
pub fn convention(rng: &mut Rng, index: usize) -> String {
    let mut rules = (0..rng.usize(1..10)).map(|_| rule(rng, index)).collect_vec();
    rules.extend(rng.bool().then(|| "CCAssignToStack<0, 0>".to_owned()));
    format!("def CC_{index} : CallingConv<[\n  {}\n]>;\n", rules.join(",\n  "))
}

fn rule(rng: &mut Rng, index: usize) -> String {
    match rng.usize(..10) {
        0..4 => {
            format!("CCIfType<[{}], {}>", (0..5).map(|_| any_type(rng)).unique().join(", "), rule(rng, index))
        }
        4..6 => format!("{}{}>", pick(rng, &PREDICATES), rule(rng, index)),
        _ => action(rng, index),
    }
}

fn action(rng: &mut Rng, index: usize) -> String {
    let count = rng.usize(1..=4);
    let (registers, shadows) = (list(rng, REGISTERS, count), list(rng, REGISTERS, count));
    let (size, align) = (pick(rng, &[0, 1, 3, 4, 8, 16]), pick(rng, &[1, 2, 4, 8, 16]));
    let align_or_default = pick(rng, &[0, align]);
    match rng.usize(..20) {
        0..3 => format!("CCAssignToRegWithShadow<{registers}, {shadows}>"),
        3 => format!("CCAssignToRegAndStack<{registers}, {size}, {align_or_default}>"),
        4 => format!("CCAssignToStack<{size}, {align_or_default}>"),
        5 => format!("CCAssignToStackWithShadow<{size}, {align}, {shadows}>"),
        6 => format!("CCIfByVal<CCPassByVal<{size}, {align}>>"),
        7 => format!("CCPromoteToType<{}>", any_type(rng)),
        8 => format!("CCPromoteToUpperBitsInType<{}>", word(rng, INTEGERS)),
        9 => format!("{}<{}>", word(rng, "CCBitConvertToType CCTruncToType CCPassIndirect"), any_type(rng)),
        10 => format!("CCCustom<\"{}\">", word(rng, "CC_Burn CC_Halves")),
        11 => "CCDelegateTo<CC_Native>".to_owned(),
        12..15 if index > 0 => format!("CCDelegateTo<CC_{}>", rng.usize(..index)),
        _ => format!("CCAssignToReg<{registers}>"),
    }
}

pub struct Subtarget {
    pub legal: String,
    pub data_layout: &'static str,
    /// The `CallingConv::` id, and its keyword.
    pub calling_conv: (&'static str, &'static str),
}

pub fn subtarget(rng: &mut Rng) -> Subtarget {
    let integer = word(rng, INTEGERS);
    let others = (0..rng.usize(..12)).map(|_| any_type(rng));
    Subtarget {
        legal: others.chain([integer]).unique().join(","),
        data_layout: pick(rng, &DATA_LAYOUTS),
        calling_conv: pick(rng, &[("C", "ccc"), ("Fast", "fastcc")]),
    }
}

pub fn signature(rng: &mut Rng) -> String {
    let argument = |rng: &mut Rng| match rng.usize(..5) {
        0 => format!("<{} x {}>", pick(rng, &[1, 2, 3, 4, 5, 6, 8, 16]), word(rng, ELEMENTS)),
        _ => pick(rng, &ARGUMENTS.split('|').collect_vec()).to_owned(),
    };
    let ellipsis = if rng.usize(..4) == 0 { ", ..." } else { "" };
    (0..rng.usize(1..8)).map(|_| argument(rng)).join(", ") + ellipsis
}
