//! The places where a convention is run, and what each is for.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::Site;
use super::reader::{Call, Function, Reader, Way};
use crate::cpp::source::Token;

/// The methods of `CCState` that take a convention, and the site if the name tells it.
const ANALYSES: [(&str, Option<Site>); 6] = [
    ("AnalyzeFormalArguments", Some(Site::FormalArguments)),
    ("AnalyzeCallOperands", Some(Site::CallOperands)),
    ("AnalyzeReturn", Some(Site::Return)),
    ("CheckReturn", Some(Site::Return)),
    ("AnalyzeCallResult", Some(Site::CallResult)),
    ("AnalyzeArguments", None),
];

const SELECTION_DAG_HOOKS: [(&str, Site); 4] = [
    ("LowerFormalArguments", Site::FormalArguments),
    ("LowerCall", Site::CallOperands),
    ("LowerReturn", Site::Return),
    ("CanLowerReturn", Site::Return),
];
const GLOBAL_ISEL_HOOKS: [(&str, Site); 4] = [
    ("lowerFormalArguments", Site::FormalArguments),
    ("lowerCall", Site::CallOperands),
    ("lowerReturn", Site::Return),
    ("canLowerReturn", Site::Return),
];

/// A place where some convention is run.
pub struct Run<'a> {
    pub function: Rc<Function<'a>>,
    pub offset: usize,
    /// The expressions that may give the convention.
    pub candidates: Vec<Range<usize>>,
    /// The name of the `CCState`.
    pub state: &'a str,
    site: Option<Site>,
    pub is_own_loop: bool,
}

/// In the order of the text.
pub fn find<'a>(reader: &Reader<'a>) -> Vec<Run<'a>> {
    let runs = analyses(reader).chain(direct_calls(reader)).chain(assigners(reader));
    runs.sorted_by_key(|run| (run.function.definition.file().id, run.offset)).collect()
}

fn analyses<'a>(reader: &Reader<'a>) -> impl Iterator<Item = Run<'a>> {
    let is_analysis = |name: &str| ANALYSES.iter().any(|analysis| analysis.0 == name);
    ANALYSES.into_iter().flat_map(move |(name, site)| {
        // An override passes on what it was given, which is found at its own callers.
        let calls =
            reader.calls_to(name).into_iter().filter(move |(function, _)| !is_analysis(function.name()));
        calls.map(move |(function, call)| {
            // FastISel's overload takes the flags before the convention.
            let candidates = call.arguments.into_iter().skip(1).take(2).collect();
            Run {
                function,
                offset: call.name.start,
                candidates,
                state: call.receiver,
                site,
                is_own_loop: false,
            }
        })
    })
}

/// Calls of the form `Fn(…, CCValAssign::Full, Flags, State, …)`.
fn direct_calls<'a>(reader: &Reader<'a>) -> impl Iterator<Item = Run<'a>> {
    reader.mentions("CCValAssign::Full").into_iter().filter_map(|(function, full)| {
        let statement = function.body.path_to(full).last()?.range.start;
        let state_of = |call: Call<'a>| {
            let position = call.arguments.iter().position(|argument| argument.start == full)?;
            Some((call.name, function.tokens(call.arguments.get(position + 2)?).last()?.text))
        };
        let mut names = function.called_in(&(statement..full)).collect_vec().into_iter().rev().take(8);
        let (name, state) = names.find_map(|name| state_of(function.call_at(name.start)?))?;
        Some(Run {
            function,
            offset: name.start,
            candidates: vec![name.range()],
            state,
            site: None,
            is_own_loop: true,
        })
    })
}

/// GlobalISel's `IncomingValueAssigner Assigner(Fn)` and its kin.
fn assigners<'a>(reader: &Reader<'a>) -> impl Iterator<Item = Run<'a>> {
    let functions = GLOBAL_ISEL_HOOKS
        .iter()
        .flat_map(|&(name, site)| reader.functions(name).into_iter().map(move |it| (it, site)));
    functions.flat_map(|(function, site)| {
        let tokens = function.tokens(&function.body.range).tuple_windows();
        let declared = tokens.filter(|(class, _)| class.text.ends_with("ValueAssigner"));
        let run = |(index, (_, name)): (usize, (Token<'a>, Token<'a>))| {
            let candidates = function.call_at(name.start)?.arguments.into_iter().take(1).collect();
            // A call's second assigner is for its results, whatever its class is named.
            let site = Some(if site == Site::CallOperands && index > 0 { Site::CallResult } else { site });
            let (function, offset) = (function.clone(), name.start);
            Some(Run { function, offset, candidates, state: "", site, is_own_loop: false })
        };
        declared.enumerate().filter_map(run).collect_vec()
    })
}

fn hook(function: &Function<'_>) -> Option<Site> {
    SELECTION_DAG_HOOKS
        .iter()
        .chain(&GLOBAL_ISEL_HOOKS)
        .find(|hook| hook.0 == function.name())
        .map(|hook| hook.1)
}

/// FastISel and tail-call checks are not followed further, since they are never primary.
pub fn is_root(function: &Function<'_>) -> bool {
    hook(function).is_some()
        || function.name().contains("TailCall")
        || function.definition.scope().contains("FastISel")
}

/// The site that a way serves, and whether it is primary.
pub fn purpose(run: &Run<'_>, way: &Way<'_>) -> Option<(Site, bool)> {
    let root = way.root();
    let Some(hook) = hook(root) else { return Some((run.site?, false)) };
    let site = match run.site {
        Some(site) => site,
        None if hook == Site::CallOperands && is_given_inputs(way) => Site::CallResult,
        None => hook,
    };
    let fits = site == hook || (site, hook) == (Site::CallResult, Site::CallOperands);
    fits.then(|| (site, root.name().starts_with(char::is_uppercase)))
}

/// Whether the nearest function that takes only one of `Ins` and `Outs` takes `Ins`.
fn is_given_inputs(way: &Way<'_>) -> bool {
    let takes_inputs = |way: &Way<'_>| {
        let parameters = way.frame.function.text(&way.frame.function.definition.parameters().range());
        let [inputs, outputs] = ["InputArg", "OutputArg"].map(|class| parameters.contains(class));
        (inputs != outputs).then_some(inputs)
    };
    way.chain().find_map(takes_inputs).unwrap_or(false)
}
