//! Which convention serves which part of a call, and when.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::legal_types::Alternatives;
use super::reader::logic::{all, any, has_query, is_possible, simplify};
use super::reader::{Call, Function, Reader, Value, Way};
use super::{ConventionUse, Facts, Site, stack};
use crate::call::Condition;
use crate::cpp::source::{CppSources, Kind, Token};
use crate::span::{Name, Spanned};

/// The methods of `CCState` that take a convention, and the site if the name tells it.
const ANALYSES: [(&str, Option<Site>); 6] = [
    ("AnalyzeFormalArguments", Some(Site::FormalArguments)),
    ("AnalyzeCallOperands", Some(Site::CallOperands)),
    ("AnalyzeReturn", Some(Site::Return)),
    ("CheckReturn", Some(Site::Return)),
    ("AnalyzeCallResult", Some(Site::CallResult)),
    ("AnalyzeArguments", None),
];

/// What SelectionDAG calls, and then what GlobalISel and FastISel do.
const HOOKS: [(&str, Site); 10] = [
    ("LowerFormalArguments", Site::FormalArguments),
    ("LowerCall", Site::CallOperands),
    ("LowerReturn", Site::Return),
    ("CanLowerReturn", Site::Return),
    ("lowerFormalArguments", Site::FormalArguments),
    ("lowerCall", Site::CallOperands),
    ("lowerReturn", Site::Return),
    ("canLowerReturn", Site::Return),
    ("fastLowerArguments", Site::FormalArguments),
    ("fastLowerCall", Site::CallOperands),
];

/// A place where some convention is run.
struct Run<'a> {
    function: Rc<Function<'a>>,
    offset: usize,
    /// The expressions that may give the convention.
    candidates: Vec<Range<usize>>,
    /// The name of the `CCState`.
    state: &'a str,
    site: Option<Site>,
    is_own_loop: bool,
}

pub fn mentioned(cpp: &CppSources, conventions: &[Name]) -> Vec<Spanned<Name>> {
    let names: Vec<&str> = conventions.iter().map(|name| &**name).collect();
    let is_declaration = |span| cpp.enclosing(span).is_some_and(|definition| definition.name_span() == span);
    let found = cpp.occurrences_of_any(&names).into_iter().filter(|&(_, span)| !is_declaration(span));
    found.map(|(index, span)| Spanned { value: conventions[index], span }).unique_by(|it| it.value).collect()
}

/// Gives the functions through which SelectionDAG lowers formal arguments.
pub fn read<'a>(
    reader: &Reader<'a>,
    conventions: &[Name],
    classes: &Alternatives<'_>,
    facts: &mut Facts,
) -> Vec<Rc<Function<'a>>> {
    let mut receivers = reader.functions("LowerFormalArguments");
    let mut runs = analyses(reader).chain(direct_calls(reader)).chain(assigners(reader)).collect_vec();
    runs.sort_by_key(|run| run.function.span(&(run.offset..run.offset)));
    for run in runs {
        let earlier = facts.uses.len();
        for way in reader.ways(&run.function, run.offset, &is_root) {
            let Some((site, is_primary)) = purpose(&run, &way) else { continue };
            if is_primary && site == Site::FormalArguments {
                receivers.extend(way.chain().map(|way| way.frame.function.clone()));
            }
            let reached = all([classes.condition(way.root().definition.scope()), way.condition.clone()]);
            for case in run.candidates.iter().flat_map(|it| reader.value(&way.frame, it).when(&reached)) {
                let Value::Symbol(convention) = case.value else { continue };
                let condition = simplify(&case.condition);
                if condition == Condition::NEVER
                    || !(conventions.contains(&convention) || is_written(reader, convention))
                {
                    continue;
                }
                let follows = |other: &ConventionUse| {
                    (other.site, other.is_primary) == (site, true)
                        && other.convention != convention
                        && is_possible(&all([other.condition.clone(), condition.clone()]))
                };
                let is_partial = (run.is_own_loop && may_skip_parts(reader, &way))
                    || (is_primary && facts.uses[..earlier].iter().any(follows));
                let stack_start = stack::reserved_before(reader, &way, run.state, &condition);
                let span = case.span;
                facts.uses.push(ConventionUse {
                    convention,
                    site,
                    condition,
                    stack_start,
                    is_primary,
                    is_partial,
                    span,
                });
            }
            if facts.uses.len() > MAX_USES {
                break;
            }
        }
    }
    facts.uses = merge(std::mem::take(&mut facts.uses));
    relate_queries(reader, &mut facts.uses);
    receivers.into_iter().unique_by(|function| function.definition.span()).collect()
}

const MAX_USES: usize = 1000;

/// Joins the uses that differ only in their condition and place, and puts the primary ones first.
fn merge(uses: Vec<ConventionUse>) -> Vec<ConventionUse> {
    let mut merged: Vec<ConventionUse> = Vec::new();
    for next in uses {
        let key = |it: &ConventionUse| (it.convention, it.site, it.is_primary, it.is_partial);
        match merged.iter_mut().find(|it| key(it) == key(&next) && it.stack_start == next.stack_start) {
            Some(same) if same.condition == next.condition => {}
            Some(same) => same.condition = simplify(&any([same.condition.clone(), next.condition])),
            None => merged.push(next),
        }
    }
    merged.sort_by_key(|it| (!it.is_primary, it.site));
    merged
}

/// One site may test `is64BitELF()` where another tests `is64Bit()`, and they still agree.
fn relate_queries(reader: &Reader<'_>, uses: &mut [ConventionUse]) {
    let mut known = FxHashSet::default();
    for used in uses.iter().filter(|used| used.is_primary) {
        used.condition.visit_tests(&mut |test, _| {
            if let Condition::Query(query) = test {
                known.insert(*query);
            }
        });
    }
    for used in uses.iter_mut().filter(|used| used.is_primary) {
        let related = reader.relate(&used.condition, &known);
        if related != used.condition {
            used.condition = simplify(&related);
        }
    }
}

/// Whether a loop of the backend's own picks its parts by more than their flags.
fn may_skip_parts<'a>(reader: &Reader<'a>, way: &Way<'a>) -> bool {
    let path = way.frame.function.body.path_to(way.offset);
    path.iter()
        .rfind(|it| it.is_loop())
        .is_none_or(|each| has_query(&reader.reach(&way.frame, each, way.offset)))
}

/// Whether this is a convention written in C++.
fn is_written(reader: &Reader<'_>, name: Name) -> bool {
    reader.definitions(&name).iter().any(|it| {
        matches!(it.kind(), Kind::Function | Kind::Prototype)
            && it.file().slice(it.parameters()).contains("CCState")
    })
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
    let functions = HOOKS[4..7]
        .iter()
        .flat_map(|&(name, site)| reader.functions(name).into_iter().map(move |it| (it, site)));
    functions.flat_map(|(function, site)| {
        let tokens = function.tokens(&function.body.range).tuple_windows();
        let declared = tokens.filter(|(class, _)| class.text.ends_with("ValueAssigner"));
        let run = |(class, name): (Token<'a>, Token<'a>)| {
            let candidates = function.call_at(name.start)?.arguments.into_iter().take(1).collect();
            let is_result = site == Site::CallOperands && class.text.contains("Incoming");
            let site = Some(if is_result { Site::CallResult } else { site });
            Some(Run {
                function: function.clone(),
                offset: name.start,
                candidates,
                state: "",
                site,
                is_own_loop: false,
            })
        };
        declared.filter_map(run).collect_vec()
    })
}

fn hook(function: &Function<'_>) -> Option<Site> {
    HOOKS.iter().find(|hook| hook.0 == function.name()).map(|hook| hook.1)
}

/// FastISel and tail-call checks are not followed further, since they are never primary.
fn is_root(function: &Function<'_>) -> bool {
    hook(function).is_some()
        || function.name().contains("TailCall")
        || function.definition.scope().contains("FastISel")
}

/// The site that a way serves, and whether it is primary.
fn purpose(run: &Run<'_>, way: &Way<'_>) -> Option<(Site, bool)> {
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
