//! What a machine's constructors leave for its calls to read.

use super::machines::{WHOLE, places, why_unknown};

const PLAIN: &str = "R0";
const CHOSEN: &str = "R2";

/// The backend, with more members of the subtarget, and `test` to choose the other convention.
fn choosing_by(members: &str, test: &str) -> String {
    WHOLE
        .replace("  bool IsSoft;", &format!("  bool IsSoft; {members}"))
        .replace("ST.getTargetTriple().isOSWindows()", &format!("({test})"))
}

fn choosing_by_bits(test: &str) -> String {
    choosing_by("BitVector Fixed;", test).replace("Lowering(TM, start", "Fixed(4), Lowering(TM, start")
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
}

#[test]
fn a_helper_whose_constructor_cannot_be_run_stops_only_the_calls_that_use_it() {
    let with_frames = |body: &str, test: &str| {
        let members =
            "ToyFrames Frames{*this}; public: const ToyFrames *getFrameLowering() const { return &Frames; }";
        let class =
            format!("struct ToyFrames {{ int Size = 0; ToyFrames(const ToySubtarget &) {{ {body} }} }};");
        let text = choosing_by(members, test)
            .replace("class ToyLowering :", &format!("{class}\nclass ToyLowering :"));
        why_unknown(&text, "i64")
    };
    let reads_it = "ST.getFrameLowering()->Size == 8";
    assert_eq!(with_frames("Size = 8;", reads_it), CHOSEN);
    assert_eq!(with_frames("goto End; End: Size = 8;", "false"), PLAIN);
    assert!(with_frames("goto End; End: Size = 8;", reads_it).contains("goto"));
}
