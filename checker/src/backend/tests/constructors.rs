//! What a machine's constructors leave for its calls to read.

use super::machines::{WHOLE, places, why_unknown};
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

fn choosing_by_bits(test: &str) -> String {
    choosing_by("BitVector Fixed, Same;", test)
        .replace("Lowering(TM, start", "Fixed(4), Same(4), Lowering(TM, start")
}

#[test]
fn a_feature_may_set_one_bit_of_a_vector() {
    for (features, test, expected) in [
        ("", "ST.Fixed.test(2)", PLAIN),
        ("+fast", "ST.Fixed.test(2)", CHOSEN),
        ("+fast", "ST.Fixed[1]", PLAIN),
        ("", "ST.Fixed.any()", PLAIN),
        ("+fast", "ST.Fixed.any()", CHOSEN),
        ("+fast", "ST.Fixed.none()", PLAIN),
    ] {
        let text = choosing_by_bits(test).replace("\"IsFast\"", "\"Fixed[2]\"");
        assert_eq!(places(&text, &format!("//{features}"), "i64"), expected, "{features} {test}");
    }
}

#[test]
fn a_change_to_a_vector_of_bits_is_followed_or_makes_it_unknown() {
    let after = |change: &str, test: &str| {
        let text = choosing_by_bits(test);
        why_unknown(&text.replace("    if (IsWide &&", &format!("{change};\n    if (IsWide &&")), "i64")
    };
    assert_eq!(after("Fixed.set(1)", "ST.Fixed[1]"), CHOSEN);
    assert_eq!(after("Fixed.set(1).reset(1)", "ST.Fixed.any()"), PLAIN);
    assert_eq!(after("Fixed.resize(9, true)", "ST.Fixed.test(8)"), CHOSEN);
    for change in
        ["Fixed.set()", "Fixed.flip()", "Fixed.set(0, 2)", "Fixed.set(mystery())", "Fixed |= other()"]
    {
        assert_ne!(after(change, "ST.Fixed.test(1)"), PLAIN, "{change}");
    }
    assert_ne!(after("Fixed.set(1)", "ST.Fixed.count() == 1"), PLAIN);
    assert_ne!(after("Same = Fixed", "ST.Fixed == ST.Same"), PLAIN);
}

#[test]
fn a_feature_that_sets_an_item_is_tried_in_the_search_for_machines() {
    for members in ["BitVector Fixed = BitVector(4);", "bool Fixed[4] = {};"] {
        let text = choosing_by(members, "ST.Fixed[2]").replace("\"IsFast\"", "\"Fixed[2]\"");
        let backend = Fixture::new(&text).backend;
        assert!(backend.facts.uses.iter().any(|it| &*it.convention == "CC_Toy_Windows"), "{members}");
    }
}

#[test]
fn an_item_that_is_no_bool_only_rises() {
    for (start, expected) in [(1, 2), (8, 8)] {
        let text =
            choosing_by(&format!("int Level[1] = {{{start}}};"), &format!("ST.Level[0] == {expected}"));
        let text = text.replace("\"IsFast\", \"true\"", "\"Level[0]\", \"2\"");
        assert_eq!(places(&text, "//+fast", "i64"), CHOSEN, "{start}");
    }
}

#[test]
fn reserved_registers_may_start_from_the_subtargets_vector() {
    let is_reported = |changes: &str| {
        let class = format!(
            "struct ToyRegisters : ToyGenRegisterInfo {{
              BitVector getReservedRegs(const MachineFunction &MF) const override {{
                auto All = MF.getSubtarget<ToySubtarget>().Fixed; {changes}; return All;
              }}
            }};"
        );
        let text = choosing_by_bits("false")
            .replace("class ToyLowering :", &format!("{class}\nclass ToyLowering :"));
        let text = text.replace(
            "Same;",
            "Same; ToyRegisters Own; const ToyRegisters *getRegisterInfo() const { return &Own; }",
        );
        Fixture::new(&text).findings().iter().any(|it| it.message.contains("R1 carries an argument"))
    };
    assert!(is_reported("All.set(Toy::R1)"));
    assert!(is_reported("markSuperRegs(All, Toy::R1)"));
    assert!(!is_reported("markSuperRegs(All, Toy::R1); All.reset(Toy::R1)"));
}

#[test]
fn a_member_of_a_helper_is_as_its_constructors_leave_it() {
    for (constructor, size) in [
        (": Base() {}", 1),
        (": Base(), Inner(2) {}", 2),
        ("{ Inner.Size = 3; }", 3),
        (": Other(++Inner.Size) {}", 2),
    ] {
        let classes = format!(
            "struct Part {{ int Size = 1; Part() {{}} Part(int Size) : Size(Size) {{}} }};
            struct Base {{ int Own; Base() : Own(7) {{}} int own() const {{ return Own; }} }};
            struct Helper : Base {{ Part Inner; int Other; Helper() {constructor} const Part &inner() const {{ return Inner; }} }};"
        );
        let test =
            format!("ST.Help.inner().Size == {size} && ST.Help.own() == 7 && ST.Help.inner().Size == {size}");
        let text = choosing_by("Helper Help;", &test)
            .replace("class ToyLowering :", &format!("{classes}\nclass ToyLowering :"));
        assert_eq!(why_unknown(&text, "i64"), CHOSEN, "{constructor}");
    }
}
