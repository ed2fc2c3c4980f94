//! The checker's modules depend one way, as docs/architecture.md says.

use ignore::Walk;
use itertools::Itertools;
use regex::Regex;

use crate::support::in_repository;

#[test]
fn each_module_uses_only_those_listed_before_it() {
    let source = in_repository("checker/src");
    let names = |pattern: &str, text: &str| {
        Regex::new(pattern).unwrap().captures_iter(text).map(|it| it[1].to_owned()).collect_vec()
    };
    let modules = names(r"mod (\w+);", &std::fs::read_to_string(source.join("lib.rs")).unwrap());
    let rank = |name: &str| modules.iter().position(|module| module == name);
    let mut backwards = Vec::new();
    for file in Walk::new(&source).map(|entry| entry.unwrap().into_path()) {
        let inside = file.strip_prefix(&source).unwrap().with_extension("");
        if file.extension().is_some_and(|it| it == "rs")
            && !inside.iter().any(|part| part == "tests" || part == "lib")
        {
            let own = rank(inside.iter().next().unwrap().to_str().unwrap());
            let text = std::fs::read_to_string(&file).unwrap();
            let used = names(r"crate::(\w+)", text.split("#[cfg(test)]\nmod tests {").next().unwrap());
            backwards.extend(
                used.into_iter()
                    .filter(|used| rank(used) > own)
                    .map(|used| format!("{} uses {used}", inside.display())),
            );
        }
    }
    assert_eq!(backwards, [""; 0]);
}
