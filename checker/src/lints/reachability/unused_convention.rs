use rustc_hash::FxHashSet;

use crate::backend::Backend;
use crate::finding::{Finding, Level};
use crate::lints::{Group, Lint};
use crate::span::Name;

pub(crate) static LINT: Lint = Lint {
    name: "unused-convention",
    group: Group::Reachability,
    level: Level::Note,
    summary: "A convention that is neither delegated to nor named in the backend's C++.",
    explanation: "Defining a convention does nothing by itself: lowering code has to pass it to `CCState`. The lint \
is silent where there is no lowering code to read.",
    bad: "include \"llvm/Target/Target.td\"
def CC_Toy : CallingConv<[CCAssignToStack<4, 4>]>;
def CC_Toy_Wide : CallingConv<[CCAssignToStack<8, 8>]>;
// ToyISelLowering.cpp
SDValue ToyTargetLowering::LowerFormalArguments() const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeFormalArguments(Ins, CC_Toy);
}",
    good: "include \"llvm/Target/Target.td\"
def CC_Toy : CallingConv<[CCAssignToStack<4, 4>]>;
def CC_Toy_Wide : CallingConv<[CCAssignToStack<8, 8>]>;
// ToyISelLowering.cpp
SDValue ToyTargetLowering::LowerFormalArguments() const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeFormalArguments(Ins, Subtarget.isWide() ? CC_Toy_Wide : CC_Toy);
}",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let (target, facts) = (&backend.target, &backend.facts);
    let is_broken = backend.loaded.problems.iter().any(|problem| problem.level == Level::Error);
    if !facts.has_lowering || is_broken {
        return Vec::new();
    }
    let delegated = backend
        .program
        .all_rules()
        .filter_map(|rule| target[rule].delegate())
        .map(|callee| target[callee].name);
    let used: FxHashSet<Name> =
        delegated.chain(facts.mentioned.iter().map(|mention| mention.value)).collect();
    let unused = target.conventions.iter().filter(|convention| !used.contains(&convention.name));
    let report = |convention: &crate::target::Convention| {
        LINT.at(
            convention.span,
            format!("no rule delegates to `{}`, and the backend's C++ never names it", convention.name),
        )
        .within(convention.name)
        .help("pass it to `CCState` in the lowering code, or delete it")
    };
    unused.map(report).collect()
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn without_cpp_nothing_is_known() {
        let (tablegen, _) = LINT.bad.split_once("// ToyISelLowering.cpp").unwrap();
        assert_eq!(messages(&LINT, tablegen), [""; 0]);
    }
}
