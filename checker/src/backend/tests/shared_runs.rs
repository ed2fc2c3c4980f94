//! One run of a lowering serves the machines and calling conventions that it does not tell apart, and no others.

use super::machines::{ANALYSIS, WHOLE};
use super::*;
use crate::call::Condition;
use crate::config::Settings;
use crate::exploration::CallSet;
use crate::types::{Flags, Signature};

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

/// The machines on which the other convention is entered, if `test` chooses it. `effect` is a replacement in the text.
fn choosers(effect: (&str, &str), test: &str) -> Vec<String> {
    let text = WHOLE.replace(effect.0, effect.1).replace("ST.getTargetTriple().isOSWindows()", test);
    let backend = Fixture::new(&text).backend;
    let used = backend.facts.uses.iter().find(|it| &*it.convention == "CC_Toy_Windows").unwrap();
    let chooses = |&index: &usize| {
        let call = Condition::from(backend.machines.only(index)).and(used.condition.clone());
        CallSet::default().satisfying(&call, Flags::empty()).is_some()
    };
    let machine = |index: usize| backend.machines.list[index].machine.as_ref().unwrap().to_string();
    (0..backend.machines.list.len()).filter(chooses).map(machine).filter(|it| it.contains("wasm64")).collect()
}

#[test]
fn machines_are_told_apart_by_whatever_the_lowering_asks_of_them() {
    let marker = "setOperationAction(ISD::MUL, MVT::i32, Legal)";
    let cases = [
        (
            ("\"e-p:64:64\"", "(TT.isOSWindows() ? \"E-p:64:64\" : \"e-p:64:64\")"),
            "State.getMachineFunction().getDataLayout().isBigEndian()",
        ),
        (
            (marker, "addRegisterClass(MVT::i64, &Toy::FPRRegClass)"),
            "(ST.getTargetLowering()->getRegClassFor(MVT::i64) == &Toy::FPRRegClass)",
        ),
        (
            (marker, "addRegisterClass(MVT::i16, &Toy::GPRRegClass)"),
            "(ST.getTargetLowering()->getRegisterType(MVT::i8) == MVT::i16)",
        ),
        (
            (marker, "addRegisterClass(MVT::i128, &Toy::GPRRegClass)"),
            "(ST.getTargetLowering()->getRegisterType(MVT::f128) == MVT::i128)",
        ),
    ];
    for (effect, test) in cases {
        let found = choosers(effect, test);
        assert!(
            !found.is_empty() && found.iter().all(|it| it.contains("+fast") || it.contains("windows")),
            "{test}: {found:?}"
        );
    }
}
