//! One run of a lowering serves the calling conventions that it does not tell apart, and no others.

use super::machines::{ANALYSIS, WHOLE};
use super::*;
use crate::config::Settings;
use crate::types::Signature;

#[test]
fn calling_conventions_under_one_case_are_told_apart_by_a_later_test() {
    let analysis = "CCAssignFn *Fn = CC_Toy;
        switch (CC) {
        case CallingConv::Fast: case CallingConv::Cold: case CallingConv::Tail: Fn = CC_Toy_Windows; break;
        case CallingConv::C: case CallingConv::GHC: break;
        default: State.AllocateReg(Toy::R0);
        }
        if (CC == CallingConv::Cold) State.AllocateReg(Toy::R2);
        State.AnalyzeFormalArguments(Ins, Fn);";
    let expected =
        [("Fast", "R2"), ("Cold", "R3"), ("Tail", "R2"), ("C", "R0"), ("GHC", "R0"), ("Swift", "R1")];
    for order in [expected.to_vec(), expected.into_iter().rev().collect()] {
        let backend = Fixture::new(&WHOLE.replace(ANALYSIS, analysis)).backend;
        for (id, register) in order {
            let settings = Settings { calling_conv: Some(id.into()), ..Settings::default() };
            let setup = backend.setup_for(&Wish::default(), &settings).unwrap();
            let layout = setup.lay_out(&Signature::parse("i64", &[]).unwrap()).unwrap();
            assert_eq!(layout.places(), register, "{id}");
        }
    }
}
