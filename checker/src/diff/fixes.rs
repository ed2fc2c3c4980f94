//! Proves that a fix leaves the ABI alone, by applying it in memory.

use super::logic::Code;
use crate::call::Condition;
use crate::target::RuleId;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::entries;
use super::versions::Versions;
use crate::backend::Backend;
use crate::finding::{Edit, Fix, Level};
use crate::load::Loader;
use crate::span::Span;

/// With more macros than this, their combinations are not tried.
const MAX_MACROS: usize = 4;
/// After so many proofs have failed, the fixes that are left count as unsafe.
const MAX_FAILURES: usize = 12;

static TESTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*#\s*(?:if|ifdef|ifndef|elif)\b([^/\n]*)").expect("valid"));
static DEFINED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^\s*#\s*define\s+(\w+)").expect("valid"));

impl Backend {
    /// Marks as changing the ABI each fix to its files that cannot be proved not to, together with those before it.
    pub fn prove_fixes<'f>(&self, fixes: impl IntoIterator<Item = &'f mut Fix>) {
        let is_own = |fix: &Fix| fix.edits.iter().any(|edit| self.file(edit.span.file).is_some());
        let mut claimed = fixes.into_iter().filter(|fix| !fix.changes_abi && is_own(fix)).collect_vec();
        let (loader, mut failures) = (Loader::default(), 0);
        while !claimed.is_empty() {
            // A fix that touches an earlier one is never applied with it.
            let mut taken: Vec<Span> = Vec::new();
            let is_apart = |fix: &mut &mut Fix| {
                let spans = fix.edits.iter().map(|edit| edit.span);
                let meets = |(a, b): (Span, &Span)| {
                    a.file == b.file && (a.start < b.end && b.start < a.end || a.start == b.start)
                };
                let is_apart = !spans.clone().cartesian_product(&taken).any(meets);
                taken.extend(spans.filter(|_| is_apart));
                is_apart
            };
            prove(
                self,
                &loader,
                (&mut Vec::new(), &mut failures),
                &mut claimed.extract_if(.., is_apart).collect_vec(),
            );
        }
    }
}

/// Most fixes are what they claim, so they are tried together first.
fn prove(
    backend: &Backend,
    loader: &Loader,
    (proved, failures): (&mut Vec<Edit>, &mut usize),
    fixes: &mut [&mut Fix],
) {
    let edits = proved.iter().chain(fixes.iter().flat_map(|fix| &fix.edits)).cloned().collect_vec();
    if *failures < MAX_FAILURES && keeps_abi(backend, loader, &edits).is_some() {
        *proved = edits;
        return;
    }
    *failures += 1;
    match fixes {
        [fix] => fix.changes_abi = true,
        _ => fixes
            .chunks_mut(fixes.len().div_ceil(2))
            .for_each(|half| prove(backend, loader, (proved, failures), half)),
    }
}

/// Under every setting of TableGen's macros, those that a macro brings to light among them.
fn keeps_abi(backend: &Backend, loader: &Loader, edits: &[Edit]) -> Option<()> {
    let (mut macros, mut tried) = (free_in_tablegen(backend), BTreeSet::new());
    while let Some(defined) = macros.clone().into_iter().powerset().find(|it| !tried.contains(it)) {
        (macros.len() <= MAX_MACROS).then_some(())?;
        let variant = if defined.is_empty() { None } else { Some(backend.edited(loader, &[], &defined)?) };
        let (old, mut new) = (variant.as_ref().unwrap_or(backend), backend.edited(loader, edits, &defined)?);
        // A snippet's legal types are guessed from its rules, and deleting one changes no machine.
        new.legal = old.legal.clone();
        (has_no_new_rule(old, &new, edits) && is_equal(old, &new, edits)).then_some(())?;
        macros.extend(free_in_tablegen(old));
        tried.insert(defined);
    }
    // A macro that the settings define cannot be taken back.
    backend.config.define.iter().all(|it| !macros.contains(it)).then_some(())
}

/// Deleting from a list that is then sliced can bring in a rule that was left out.
fn has_no_new_rule(old: &Backend, new: &Backend, edits: &[Edit]) -> bool {
    let starts = |it: &Backend| it.program.all_rules().map(|rule| it.target[rule].span).collect_vec();
    let moved = |span: Span| {
        let before = edits.iter().filter(|edit| edit.span.file == span.file && edit.span.start <= span.start);
        let start = before.map(|edit| {
            (edit.span.end <= span.start).then(|| edit.text.len() as i64 - edit.span.range().len() as i64)
        });
        Some((span.file, i64::from(span.start) + start.sum::<Option<i64>>()?))
    };
    let kept: BTreeSet<_> = starts(old).into_iter().filter_map(moved).collect();
    starts(new).iter().all(|span| kept.contains(&(span.file, span.start.into())))
}

fn is_equal(old: &Backend, new: &Backend, edits: &[Edit]) -> bool {
    let has_errors = |backend: &Backend| backend.loaded.problems.iter().any(|it| it.level == Level::Error);
    let versions = Versions::new(old, new);
    let unused = old.entries.iter().map(|entry| old.target[entry.convention].name);
    let is_conditional = |code: Vec<Code>| {
        let files =
            code.iter().flat_map(|code| versions.logic[0].code[code].0.words()).map(|it| it.span.file);
        let own = files.unique().filter_map(|id| old.cpp.files().find(|file| file.id == id)).collect_vec();
        !own.is_empty()
            && !free_macros(own.iter().map(|it| &*it.text), old.cpp.files().map(|it| &*it.text)).is_empty()
    };
    // A predicate that has been worked out to a constant shows in no residue.
    let is_suspect = |&rule: &RuleId| {
        let (compiled, span) = (old.program.compiled(rule), old.target[rule].span);
        let is_constant =
            [Condition::ALWAYS, Condition::NEVER].contains(&compiled.condition) && compiled.code.is_empty();
        is_constant || edits.iter().any(|edit| edit.span.contains(span))
    };
    let predicates =
        old.program.all_rules().filter(is_suspect).flat_map(|rule| old.target[rule].predicates());
    if is_conditional(predicates.map(Code::Predicate).collect()) {
        return false;
    }
    let is_kept = |name| {
        let (Ok(before), Ok(after)) = (versions.whole(0, name), versions.whole(1, name)) else {
            return false;
        };
        versions.are_identical([&before, &after])
            || !is_conditional(before.code.clone()) && versions.proves_equal(name)
    };
    let save_lists = |it: &Backend| {
        it.target.save_lists.iter().map(|list| (list.name, list.preserved.clone())).collect_vec()
    };
    let classes = |it: &Backend| {
        it.target.classes.iter().map(|it| (it.members.clone(), it.types.clone())).collect_vec()
    };
    !has_errors(old)
        && !has_errors(new)
        && save_lists(old) == save_lists(new)
        && classes(old) == classes(new)
        && entries::of(old).into_iter().chain(unused).unique().all(is_kept)
}

fn free_in_tablegen(backend: &Backend) -> BTreeSet<String> {
    let own =
        backend.loaded.records.files.iter().filter(|file| !file.id.is_llvm_header()).map(|file| &*file.text);
    free_macros(own.clone(), own)
}

/// Those that `testing` tests and that only a build can define. `NDEBUG` changes no layout.
fn free_macros<'t>(
    testing: impl Iterator<Item = &'t str>,
    defining: impl Iterator<Item = &'t str>,
) -> BTreeSet<String> {
    let tests = testing.flat_map(|text| TESTED.captures_iter(text)).map(|found| found.extract::<1>().1[0]);
    let words = tests.flat_map(|test| test.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let mut free: BTreeSet<&str> = words
        .filter(|word| word.starts_with(|it: char| !it.is_numeric()) && !["defined", "NDEBUG"].contains(word))
        .collect();
    for text in defining.take(if free.is_empty() { 0 } else { usize::MAX }) {
        DEFINED.captures_iter(text).for_each(|found| _ = free.remove(&found[1]));
    }
    free.into_iter().map(str::to_owned).collect()
}
