use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::backend::Backend;
use crate::call::Machine;
use crate::config::{Config, Settings};
use crate::layout::{Layout, Place, PlacedArgument};
use crate::sources::Sources;
use crate::types::Signature;
use crate::workspace::Workspace;

const TOY: &str = r#"include "llvm/Target/Target.td"
def lo : SubRegIndex<16>;
def hi : SubRegIndex<16, 16>;
foreach i = 0...3 in {
  def L#i : Register<"">;
  def H#i : Register<"">;
  def R#i : RegisterWithSubRegs<"", !foreach(half, ["H", "L"], !cast<Register>(half#i))> {
    let SubRegIndices = [hi, lo];
  }
}
def Halves : RegisterClass<"Toy", [i16], 16, (add (sequence "L%u", 0, 3), (sequence "H%u", 0, 3))>;
def Words : RegisterClass<"Toy", [i32, f32], 32, (sequence "R%u", 0, 3)>;
def CC_Toy : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCIfType<[f32], CCPassIndirect<i32>>,
  CCIfSplit<CCAssignToRegWithShadow<[R0, R2], [R0, R1]>>,
  CCIfType<[i16], CCAssignToReg<[H0, L0]>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1, R2, R3]>>,
  CCAssignToStack<0, 0>
]>;
def CC_Short : CallingConv<[CCIfType<[i16], CCAssignToReg<[L0]>>, CCIfType<[f32], CCCustom<"Missing">>]>;
def "CC_<b>`|\n" : CallingConv<[CCDelegateTo<CC_Toy>]>;
"#;

struct Toy {
    sources: Sources,
    backend: Arc<Backend>,
}

impl Toy {
    fn new() -> Self {
        Self::of(TOY)
    }

    fn of(text: &str) -> Self {
        let mut sources = Sources::default();
        let file = sources.id(Path::new("/nowhere/Toy.td"));
        sources.set_buffer(file, text.into());
        Self { backend: Workspace::default().backend(&sources, file, &Config::default()).unwrap(), sources }
    }

    fn lay_out(&self, convention: &str, signature: &str) -> Layout {
        let settings = Settings { stack_start: Some(4), ..Settings::default() };
        self.backend.layout(convention.into(), &Signature::parse(signature, &[]).unwrap(), &settings).unwrap()
    }
}

/// `expected` starts with a newline, so that its lines align in the source.
#[track_caller]
fn shows(actual: String, expected: &str) {
    assert!(actual == expected[1..], "\n{actual}");
}

#[test]
fn a_table_has_a_row_for_each_part() {
    let layout = Toy::new().lay_out("CC_Toy", "i16, i64, {}, ..., f32");
    shows(
        table(&layout),
        "
CC_Toy(i16, i64, {}, ..., f32)
  #  Value    Place     Passed as
  1  i16      H0        i16
  2  i64      R2        i32
              R3        i32
  3  {}                 nothing, being empty
  4  ... f32  &stack+4  i32, a pointer to the value, in 4 bytes
  Stack: 8 bytes, of which 4 are reserved.
  Burned: R1.
  The legal types are inferred from the register classes.
",
    );
}

#[test]
fn a_picture_shows_views_holes_and_burned_registers() {
    let toy = Toy::new();
    let layout = toy.lay_out("CC_Toy", "i16, i64, f32, ptr byval([1000000000 x i32]), i16, i16, i32");
    shows(
        picture(&layout, &toy.backend.target),
        "
  byte             0     1     2     3
  R0               │ L0 #5 i16 │ H0 #1 i16 │
  R1               │××××××× burned ××××××××│
  R2               │ #2 i64 1/2            │
  R3               │ #2 i64 2/2            │

  stack+0          │░░░░░░ reserved ░░░░░░░│
  stack+4          │ #3 &f32               │
  stack+8          │ #4 byval              │
                   ⋮
  stack+4000000004 │ #4 byval              │
  stack+4000000008 │ #6 i16    │···········│
  stack+4000000012 │ #7 i32                │
",
    );
}

#[test]
fn a_narrow_value_leaves_a_hole_in_its_register() {
    let toy = Toy::new();
    let mut layout = toy.lay_out("CC_Toy", "i16");
    layout.arguments[0].parts[0].place = Place::Register("R1".into());
    let rows = Picture::new(&layout, &toy.backend.target).registers;
    let cells: Vec<_> = rows[0].cells.iter().map(|cell| (cell.kind, cell.bytes)).collect();
    assert_eq!(cells, [(CellKind::Value, 2), (CellKind::Hole, 2)]);
}

#[test]
fn values_that_collide_get_a_row_each() {
    let toy = Toy::new();
    let mut layout = toy.lay_out("CC_Toy", "i16, i32");
    layout.arguments[1].parts[0].place = Place::Register("R0".into());
    let rows = Picture::new(&layout, &toy.backend.target).registers;
    let overlaps: Vec<_> =
        rows.iter().map(|row| (&*row.name, row.cells.iter().any(|cell| cell.overlap))).collect();
    assert_eq!(overlaps, [("R0", false), ("R0", true)]);
}

#[test]
fn a_trace_names_each_rule() {
    let toy = Toy::new();
    shows(
        trace(&toy.lay_out("CC_Toy", "f32"), &toy.sources),
        "
#1 f32 → &R0
  Toy.td:15  CC_Toy  replaced by a pointer, i32  CCIfType<[f32], CCPassIndirect<i32>>
  Toy.td:18  CC_Toy  takes R0                    CCIfType<[i32], CCAssignToReg<[R0, R1, R2, R3]>>
",
    );
}

#[test]
fn json_tells_every_kind_of_place() {
    let toy = Toy::new();
    let parts = |convention, signature| {
        let value = json(&toy.lay_out(convention, signature));
        value["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|argument| argument["parts"][0].clone())
            .collect::<Vec<_>>()
    };
    let placed = parts("CC_Toy", "f32, ptr byval(i64)");
    assert_eq!(
        placed[0],
        json!({"type": "f32", "loc_type": "i32", "loc_info": "Indirect", "reg": "R0", "indirect": true})
    );
    assert_eq!(placed[1]["stack"], json!({"offset": 8, "size": 8}));
    let failed = parts("CC_Short", "i32, f32");
    assert_eq!(failed[0]["unassigned"], true);
    assert!(failed[1]["unknown"].as_str().unwrap().contains("Missing"));
}

#[test]
fn a_summary_has_a_row_for_each_way_of_passing() {
    let summary = Toy::new().backend.summary("CC_Toy".into(), &Settings::default()).unwrap();
    let text = summary_markdown(&summary);
    let rows = "| Types | Registers | Then |
|:--|:--|:--|
| `i16` | `H0` `L0` | stack, 2 bytes each |
| `i32` | `R0` `R1` `R2` `R3` | stack, 4 bytes each |
| `f32`, by pointer | `R0` `R1` `R2` `R3` | stack, 4 bytes each |
";
    assert!(text.contains(rows), "{text}");
    assert!(text.contains(" | `(i32, i32, i32, i64)` | `R0, R1, R2, R3 stack+0` |"), "{text}");
}

#[test]
fn names_stay_text() {
    let toy = Toy::new();
    let (layout, target) = (toy.lay_out("CC_<b>`|\n", "<{i16}>"), &toy.backend.target);
    assert!(markdown(&layout, target).starts_with("**`` CC_<b>`|\\n(<{i16}>) ``**\n"));
    assert!(table(&layout).starts_with("CC_<b>`|\\n(<{i16}>)\n"));
    assert!(svg(&[layout], target).contains(">CC_&lt;b&gt;`|\\n(&lt;{i16}&gt;)</text>"));
}

#[test]
fn an_empty_signature_draws_nothing() {
    let toy = Toy::new();
    let layout = Layout { stack_start: 0, stack_size: 0, ..toy.lay_out("CC_Toy", "") };
    assert_eq!(picture(&layout, &toy.backend.target), "");
    assert!(!svg(&[layout], &toy.backend.target).contains("rx="));
}

#[test]
fn registers_are_as_wide_as_the_hardware_mode_makes_them() {
    let toy = Toy::of(
        r#"include "llvm/Target/Target.td"
        def Wide : HwMode<"+wide">;
        def X : Register<"x">;
        let RegInfos = RegInfoByHwMode<[DefaultMode, Wide], [RegInfo<32, 32, 32>, RegInfo<64, 64, 64>]> in
        def GPR : RegisterClass<"Toy", [i32], 32, (add X)>;
        def CC : CallingConv<[CCAssignToReg<[X]>]>;"#,
    );
    let width = |mode: Option<&str>| {
        let layout = Layout { hw_mode: mode.map(Into::into), ..toy.lay_out("CC", "i32") };
        Picture::new(&layout, &toy.backend.target).registers[0].bytes
    };
    assert_eq!((width(None), width(Some("Wide"))), (4, 8));
}

#[test]
fn every_format_names_the_machine_and_shows_a_demoted_result() {
    let toy = Toy::new();
    let (plain, target) = (toy.lay_out("CC_Toy", "i128"), &toy.backend.target);
    assert!(json(&plain).get("machine").is_none() && json(&plain).get("demoted").is_none());
    let layout = Layout {
        machine: Some(Machine { triple: "toy".into(), features: "+a,-b".into(), ..Machine::default() }),
        is_results: true,
        is_demoted: true,
        arguments: vec![PlacedArgument { parts: Vec::new(), ..plain.arguments[0].clone() }],
        stack_start: 0,
        stack_size: 0,
        burned: Vec::new(),
        notes: Vec::new(),
        ..plain
    };
    shows(
        table(&layout),
        "
results of CC_Toy(i128)
  #  Value  Place           Passed as
  1  i128   hidden pointer  stored in the caller's memory
  Demoted: the results go through a hidden pointer.
  Machine: --triple toy --features +a,-b.
",
    );
    assert_eq!(json(&layout)["machine"], json!({"triple": "toy", "cpu": "", "features": "+a,-b", "abi": ""}));
    assert_eq!(json(&layout)["demoted"], true);
    assert_eq!(layout.when(|_| true), " when --triple toy --features +a,-b");
    for text in [markdown(&layout, target), layout_for_hover(&layout, target), svg(&[layout], target)] {
        let words = ["results of CC_Toy", "hidden pointer", "--triple toy"];
        assert!(words.iter().all(|word| text.contains(word)) && !text.contains("no known place"), "{text}");
    }
}
