//! Each function and call of a module is read or refused, and what is read prints as a signature.
#![no_main]

use cclint_checker::types::Module;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let module = Module::scan(text);
    for entry in &module.functions {
        let calls = module.calls(entry, &[]).into_iter().map(|(_, call)| call);
        for function in calls.chain([module.function(entry, &[])]) {
            match function {
                Ok(function) => drop((function.parameters.to_string(), function.results.to_string())),
                Err(error) => assert!(text.get(error.range).is_some()),
            }
        }
    }
});
