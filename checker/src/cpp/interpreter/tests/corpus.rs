//! The handlers of an LLVM checkout.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::*;
use crate::config::Config;
use crate::sources::Sources;
use crate::target::Action;
use crate::workspace::Workspace;

/// The handlers that leave the subset on ordinary signatures: it reads the function's IR types.
const OUTSIDE: [&str; 1] = ["CC_M68k_Any_AssignToReg"];

#[test]
#[ignore = "needs an LLVM checkout in CCLINT_LLVM"]
fn corpus_handlers_run_to_a_result() {
    let llvm = PathBuf::from(std::env::var_os("CCLINT_LLVM").expect("CCLINT_LLVM names an LLVM checkout"));
    let (sources, workspace) = (Sources::default(), Workspace::default());
    let files = sources.list(&llvm.join("lib/Target")).into_iter().flat_map(|folder| sources.list(&folder));
    let is_convention =
        |path: &PathBuf| path.to_str().is_some_and(|it| it.contains("CallingConv") && it.ends_with(".td"));
    let mut handlers = BTreeMap::new();
    for file in files.filter(is_convention) {
        let backend = workspace.backends(&sources, sources.id(&file), &Config::default()).unwrap().remove(0);
        for convention in &backend.target.conventions {
            let custom = convention.rules.iter().filter_map(|rule| match rule.action {
                Action::Custom(handler) => Some(handler.value),
                _ => None,
            });
            for name in custom.chain(convention.is_custom.then_some(convention.name)) {
                let function = backend.program.interpreter.function(&name);
                handlers
                    .insert(name.to_string(), function.and_then(|it| try_signatures(&it, &backend.target)));
            }
        }
    }
    let stopped: BTreeMap<_, _> = handlers.iter().filter(|(_, result)| result.is_err()).collect();
    println!("{} of {} handlers run to a result", handlers.len() - stopped.len(), handlers.len());
    assert!(
        handlers.len() >= 30 && stopped.keys().all(|name| OUTSIDE.contains(&name.as_str())),
        "{stopped:#?}"
    );
}

/// Enough values of each common type to use up the registers: alone, and in twos and fours.
fn try_signatures(function: &Function, target: &Target) -> Result<(), Stop> {
    let layout = DataLayout::natural(64);
    let subtargets: [&[&str]; 2] = [&[], &["isTargetELF()", "is64Bit()", "arg_size() == 2"]];
    for (ty, answers) in
        ["i32", "i64", "f32", "f64", "f128", "v2f64"].into_iter().cartesian_product(subtargets)
    {
        let try_groups = |size: u32| {
            let mut call = Answers(answers);
            let mut state = CallState::new(target, &layout, &mut call);
            for number in 0..24 {
                let mut flags = Flags::empty();
                flags.set(Flags::SPLIT, size > 1 && number % size == 0);
                flags.set(Flags::SPLIT_END, size > 1 && number % size == size - 1);
                flags.set(Flags::CONSECUTIVE_LAST, number % size == size - 1);
                match function.run(&mut Part { number, ..part(ty, flags) }, &mut state) {
                    Ok(_) => {}
                    Err(Stop::Abort { .. }) => break,
                    Err(unknown) => return Err(unknown),
                }
            }
            Ok(())
        };
        // A handler for split values may count on their having so many parts.
        [1, 2].into_iter().try_for_each(try_groups).or_else(|stop| match &stop {
            Stop::Unknown { reason, .. } if reason.contains("past the end") => Ok(()),
            _ => Err(stop),
        })?;
        try_groups(4)?;
    }
    Ok(())
}
