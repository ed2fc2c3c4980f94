//! Checks the names in a rule's C++ against the headers of the tree that it is built with.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::finding::{Finding, Level};
use crate::sources::Sources;
use crate::span::{FileId, Span};
use crate::spelling::did_you_mean;
use crate::target::{Target, Test};

/// What a predicate can name, what that is, and where versions of LLVM declare its members.
const OWNERS: [(&[&str], &str, &[&str]); 4] = [
    (&["ArgFlags"], "ArgFlagsTy", &["CodeGen/TargetCallingConv.h", "Target/TargetCallingConv.h"]),
    (&["State"], "CCState", &["CodeGen/CallingConvLower.h"]),
    (
        &["ValVT", "LocVT"],
        "MVT",
        &["CodeGenTypes/MachineValueType.h", "CodeGen/MachineValueType.h", "Support/MachineValueType.h"],
    ),
    (&["CallingConv"], "CallingConv", &["IR/CallingConv.h"]),
];

static USE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?:^|[\s(!&|=,<+*?:])(ArgFlags|State|ValVT|LocVT|CallingConv)\s*(?:\.|::)\s*(\w+)")
        .expect("valid")
});

/// Does on another core what every backend needs.
pub(crate) fn start_on_the_pattern() {
    rayon::spawn(|| _ = LazyLock::force(&USE));
}

/// Says nothing of a header that is not there.
pub(super) fn undeclared_names(sources: &Sources, target_header: FileId, target: &Target) -> Vec<Finding> {
    let Some(llvm) = target_header.path().ancestors().nth(2).filter(|_| !target_header.is_builtin()) else {
        return Vec::new();
    };
    let guards = target
        .conventions
        .iter()
        .flat_map(|it| &it.rules)
        .flat_map(|rule| rule.guards.iter().map(move |it| (rule.span, it)));
    let uses = guards.filter_map(|(rule, guard)| {
        if let Test::Predicate(text) = guard.test { Some((rule, text.as_ref())) } else { None }
    });
    let uses = uses.flat_map(|(rule, text)| USE.captures_iter(text).map(move |it| (rule, it.extract().1)));
    let mut headers = FxHashMap::default();
    let undeclared = |(rule, [owner, member]): (Span, [&str; 2])| {
        let (_, class, paths) = OWNERS.iter().find(|it| it.0.contains(&owner))?;
        let (path, text) = headers.entry(class).or_insert_with(|| header(sources, llvm, paths)).as_ref()?;
        let declares = |name: &str| {
            let is_word = |byte: char| byte.is_ascii_alphanumeric() || byte == '_';
            text.match_indices(name).any(|(at, _)| {
                let (line, rest) =
                    (text[..at].rsplit('\n').next().unwrap_or_default(), &text[at + name.len()..]);
                !line.ends_with(is_word) && !rest.starts_with(is_word) && !line.contains("//")
            })
        };
        (!declares(member)).then_some(())?;
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').unique();
        let hint = did_you_mean(
            member,
            words.filter(|it| {
                it.get(..1) == member.get(..1)
                    && strsim::osa_distance(it, member) <= member.len() / 3 + 1
                    && declares(it)
            }),
        );
        let message = format!("`{class}` has no `{member}` in this tree's llvm/{path}{hint}");
        let written = sources.read(rule.file).ok().and_then(|file| file.text[rule.range()].find(member));
        let span = written.map_or(rule, |at| {
            Span::new(rule.file, rule.range().start + at..rule.range().start + at + member.len())
        });
        Some(
            Finding::new("undefined-name", Level::Error, span, message)
                .help("the code that llvm-tblgen generates from this rule would not compile"),
        )
    };
    uses.unique_by(|it| it.1).filter_map(undeclared).collect()
}

fn header(sources: &Sources, llvm: &Path, paths: &[&'static str]) -> Option<(&'static str, String)> {
    let read =
        |&path: &&'static str| Some((path, sources.read(sources.id(&llvm.join(path))).ok()?.text.clone()));
    paths.iter().filter(|path| sources.exists(&llvm.join(path))).find_map(read)
}
