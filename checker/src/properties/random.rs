//! Random small conventions over registers that overlap.

use fastrand::Rng;
use itertools::Itertools;

const REGISTERS: &str = r#"include "llvm/Target/Target.td"
def low : SubRegIndex<32>;
def high : SubRegIndex<32, 32>;
foreach name = ["S0", "S1", "R0", "R1"] in def !strconcat("", name) : Register<name>;
def D0 : Register<"D0"> { let SubRegs = [S0, S1]; let SubRegIndices = [low, high]; }
"#;
const NAMES: [&str; 5] = ["S0", "S1", "D0", "R0", "R1"];
/// f64 is legal too, and stands for the types that no rule names.
const NAMED_TYPES: [&str; 3] = ["i32", "i64", "f32"];
const SETTINGS: &str = "// cclint.toml\nlegal = [\"i32\", \"i64\", \"f32\", \"f64\"]\n";
pub(super) const QUERY: &str = "hasA()";

/// The rules of a helper, and of the entry convention `CC` that may delegate to it.
#[derive(Clone)]
pub(super) struct Spec([Vec<String>; 2]);

impl Spec {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let helper = (0..rng.usize(1..4)).map(|_| rule(rng, false)).collect_vec();
        let mut entry = (0..rng.usize(1..5)).map(|_| rule(rng, true)).collect_vec();
        entry.insert(rng.usize(..=entry.len()), guarded(rng, "CCDelegateTo<Helper>".into()));
        Self([helper, entry])
    }

    /// With two rules swapped, or one more put in.
    pub(super) fn changed(&self, rng: &mut Rng) -> Self {
        let mut changed = self.clone();
        let rules = &mut changed.0[rng.usize(..2)];
        let (a, b) = (rng.usize(..rules.len()), rng.usize(..rules.len()));
        if a == b {
            rules.insert(a, rule(rng, false));
        } else {
            rules.swap(a, b);
        }
        changed
    }

    pub(super) fn text(&self) -> String {
        let [helper, entry] = self.0.each_ref().map(|rules| rules.join(",\n  "));
        format!(
            "{REGISTERS}def Helper : CallingConv<[\n  {helper}\n]>;\ndef CC : CallingConv<[\n  {entry}\n]>;\n{SETTINGS}"
        )
    }
}

fn some_of(rng: &mut Rng, names: &[&str], count: usize) -> String {
    let mut names = names.to_vec();
    rng.shuffle(&mut names);
    names[..count].join(", ")
}

fn rule(rng: &mut Rng, may_delegate: bool) -> String {
    let count = rng.usize(1..3);
    let registers = some_of(rng, &NAMES, count);
    let action = match rng.u8(..10) {
        0 if may_delegate => "CCDelegateTo<Helper>".to_owned(),
        0..=3 => format!("CCAssignToReg<[{registers}]>"),
        4 | 5 => format!("CCAssignToRegWithShadow<[{registers}], [{}]>", some_of(rng, &NAMES, count)),
        6 => format!("CCAssignToStackWithShadow<8, 8, [{registers}]>"),
        7 => format!("CCBitConvertToType<{}>", some_of(rng, &NAMED_TYPES, 1)),
        _ => format!("CCAssignToStack<{}, {}>", 4 << rng.u8(..2), 4 << rng.u8(..2)),
    };
    guarded(rng, action)
}

fn guarded(rng: &mut Rng, action: String) -> String {
    let inner = match rng.u8(..8) {
        0 => format!("CCIfInReg<{action}>"),
        1 => format!("CCIf<\"ST.{QUERY}\", {action}>"),
        2 => format!("CCIf<\"!ST.{QUERY} || !ArgFlags.isInReg()\", {action}>"),
        _ => action,
    };
    match rng.usize(..3) {
        0 => inner,
        count => format!("CCIfType<[{}], {inner}>", some_of(rng, &NAMED_TYPES, count)),
    }
}
