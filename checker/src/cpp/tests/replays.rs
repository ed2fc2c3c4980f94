//! A replay must be indistinguishable from a run.

use itertools::iproduct;

use super::*;

const HANDLER: &str = "bool CC ARGS {
    const auto &Subtarget = State.getMachineFunction().getSubtarget<ToySubtarget>();
    static const MCPhysReg Regs[] = {R0, R1, R2, R3};
    const MCPhysReg Own = ArgFlags.isNest() ? R2 : R3, Varying[] = {Own};
    if (ValNo == 0) State.AllocateReg(Varying);
    for (unsigned I = 0; I < 2; ++I)
        if (ArgFlags.isSplit() && !State.isAllocated(Regs[I])) State.AllocateReg(Regs[I]);
    if (ArgFlags.isSExt() && Subtarget.isWide()) LocVT = MVT::i64;
    if (ArgFlags.isInReg() && State.getCallingConv() == CallingConv::Fast) ArgFlags.setZExt();
    auto &Pending = State.getPendingLocs();
    if (ArgFlags.isInConsecutiveRegs() && Pending.size() < 2) {
        Pending.push_back(CCValAssign::getPending(ValNo, ValVT, LocVT, LocInfo));
        if (ArgFlags.isInReg()) State.getPendingArgFlags().push_back(ArgFlags);
        return true;
    }
    for (auto &Waiting : Pending) {
        Waiting.convertToMem(State.AllocateStack(4, Align(4)));
        State.addLoc(Waiting);
    }
    Pending.clear();
    if (unsigned Reg = State.AllocateReg(Regs)) {
        State.addLoc(CCValAssign::getReg(ValNo, ValVT, Reg, LocVT, LocInfo));
        return true;
    }
    State.addLoc(CCValAssign::getMem(ValNo, ValVT, State.AllocateStack(4, Align(4)), LocVT, LocInfo));
    return Subtarget.isWide();
}";

#[test]
fn replays_give_what_runs_give() {
    let function = interpreter(HANDLER).function("CC").unwrap();
    let (target, layout, replays) = (toy_target(), DataLayout::natural(32), Replays::default());
    let flags = [
        Flags::empty(),
        Flags::NEST,
        Flags::SPLIT,
        Flags::SEXT,
        Flags::IN_REG,
        Flags::IN_REG | Flags::NEST,
        Flags::CONSECUTIVE,
        Flags::CONSECUTIVE | Flags::IN_REG,
        Flags::CONSECUTIVE | Flags::IN_REG | Flags::ZEXT,
    ];
    let answers: [&[&str]; 4] = [&[], &["isWide()"], &["Fast"], &["isWide()", "Fast"]];
    for (_, flags, answers) in iproduct!(0..2, flags, answers) {
        let outcome = |replays: Option<&Replays>| {
            let mut call = Answers(answers);
            let mut state = CallState::new(&target, &layout, &mut call);
            let results = (0..7).map(|number| {
                let mut part = Part { number, ..part("i32", flags) };
                let result = match replays {
                    Some(replays) => replays.run(&function, &mut part, &mut state),
                    None => function.run(&mut part, &mut state, None),
                };
                (result.unwrap(), part)
            });
            let results = results.collect_vec();
            (
                results,
                state.locations,
                state.pending,
                state.pending_flags,
                state.used,
                state.stack_size,
                state.reads,
            )
        };
        assert_eq!(outcome(Some(&replays)), outcome(None), "{flags:?} {answers:?}");
    }
}

#[test]
fn a_replay_finds_and_leaves_the_alignment_of_the_stack() {
    let code = "bool CC ARGS {
        for (unsigned I = 0; I < 4; ++I) {}
        bool IsWide = State.getAlignedCallFrameSize() == 16;
        State.AllocateStack(4, Align(32));
        return IsWide;
    }";
    let function = interpreter(code).function("CC").unwrap();
    let (target, layout, replays) = (toy_target(), DataLayout::natural(32), Replays::default());
    for align in [4, 16, 4, 16] {
        let mut call = Answers(&[]);
        let mut state = CallState::new(&target, &layout, &mut call);
        state.allocate_stack(4, align);
        assert_eq!(replays.run(&function, &mut part("i32", Flags::empty()), &mut state), Ok(align == 16));
        assert_eq!(state.max_slot_align(), Some(32));
    }
}
