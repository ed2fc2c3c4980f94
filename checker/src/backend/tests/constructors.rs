//! What a machine's constructors leave for its calls to read.

use super::machines::{WHOLE, why_unknown};
use crate::fixture::Fixture;

const PLAIN: &str = "R0";
const CHOSEN: &str = "R2";

/// The backend, with more members of the subtarget, and `test` to choose the other convention.
fn choosing_by(members: &str, test: &str) -> String {
    WHOLE
        .replace("  bool IsSoft;", &format!("  bool IsSoft; {members}"))
        .replace("ST.getTargetTriple().isOSWindows()", &format!("({test})"))
}

/// With a frame lowering whose constructor has this body.
fn with_frames(body: &str, test: &str) -> String {
    let members =
        "ToyFrames Frames{*this}; public: const ToyFrames *getFrameLowering() const { return &Frames; }";
    let class = format!(
        "static cl::opt<bool> Other(\"other\", cl::init(false));
        struct ToyFrames {{ int Size = 0; ToyFrames(const ToySubtarget &) {{ {body} }} }};"
    );
    choosing_by(members, test).replace("class ToyLowering :", &format!("{class}\nclass ToyLowering :"))
}

#[test]
fn a_helper_whose_constructor_cannot_be_run_stops_only_the_calls_that_use_it() {
    let place = |body, test| why_unknown(&with_frames(body, test), "i64");
    let reads_it = "ST.getFrameLowering()->Size == 8";
    assert_eq!(place("Size = 8;", reads_it), CHOSEN);
    assert_eq!(place("goto End; End: Size = 8;", "false"), PLAIN);
    assert!(place("goto End; End: Size = 8;", reads_it).contains("goto"));
}

#[test]
fn an_option_that_a_helper_reads_is_still_a_query_for_the_lowering() {
    let backend = Fixture::new(&with_frames("Size = Other;", "Other")).backend;
    assert!(backend.facts.uses.iter().any(|it| &*it.convention == "CC_Toy_Windows"));
}

#[test]
fn registers_that_a_helper_reserves_in_its_constructor_are_reserved() {
    let class = "struct ToyRegisters : ToyGenRegisterInfo {
        BitVector Always;
        ToyRegisters() : Always(getNumRegs()) { Always.set(Toy::R1); }
        BitVector getReservedRegs(const MachineFunction &) const override { return Always; }
    };";
    let members =
        "ToyRegisters Registers; public: const ToyRegisters *getRegisterInfo() const { return &Registers; }";
    let text = choosing_by(members, "false")
        .replace("class ToyLowering :", &format!("{class}\nclass ToyLowering :"));
    let findings = Fixture::new(&text).findings();
    assert!(findings.iter().any(|it| it.message.contains("R1 carries an argument")), "{findings:?}");
}
