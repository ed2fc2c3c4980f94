//! Which convention serves which part of a call, and when.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alternatives::Alternatives;
use super::reader::logic::{all, any, has_query, is_possible, simplify};
use super::reader::{Case, Function, Reader, Value, Way};
use super::runs::{self, Run};
use super::{ConventionUse, Site, stack};
use crate::call::Condition;
use crate::cpp::source::{CppSources, Kind};
use crate::span::{Name, Spanned};

/// No backend of LLVM has a tenth as many.
const MAX_USES: usize = 1000;
const MAX_SEARCHES: usize = 1000;

pub struct Uses<'a> {
    pub uses: Vec<ConventionUse>,
    /// The functions through which SelectionDAG lowers formal arguments.
    pub receivers: Vec<Rc<Function<'a>>>,
}

pub fn mentioned(cpp: &CppSources, conventions: &[Name]) -> Vec<Spanned<Name>> {
    // Most names have a piece such as `CC_` in common, so one search finds them all.
    let mut pieces: Vec<&str> = Vec::new();
    let prefixes = conventions.iter().filter_map(|name| name.split_inclusive('_').next());
    for prefix in prefixes.sorted_by_key(|prefix| prefix.len()) {
        if pieces.len() < MAX_SEARCHES && !pieces.iter().any(|piece| prefix.contains(piece)) {
            pieces.push(prefix);
        }
    }
    let names: FxHashMap<&str, Name> = conventions.iter().map(|name| (&**name, *name)).collect();
    let words = pieces.into_iter().flat_map(|piece| cpp.words_with(piece));
    let found = words.filter_map(|word| Some(Spanned { value: *names.get(word.value)?, span: word.span }));
    let is_declaration = |span| cpp.enclosing(span).is_some_and(|definition| definition.name_span() == span);
    found.filter(|it| !is_declaration(it.span)).unique_by(|it| it.value).collect()
}

pub fn read<'a>(reader: &Reader<'a>, conventions: &[Name], classes: &Alternatives<'_>) -> Uses<'a> {
    let (mut uses, mut receivers) = (Vec::new(), reader.functions("LowerFormalArguments"));
    for run in runs::find(reader).into_iter().take(MAX_USES).take_while(|_| !reader.is_exhausted()) {
        let mut found = Vec::new();
        for way in reader.ways(&run.function, run.offset, &runs::is_root) {
            found.extend(uses_by(reader, &run, &way, conventions, classes).unwrap_or_default());
            if runs::purpose(&run, &way) == Some((Site::FormalArguments, true)) {
                receivers.extend(way.chain().map(|way| way.frame.function.clone()));
            }
        }
        found.truncate(MAX_USES - uses.len());
        for used in &mut found {
            used.is_partial |= uses.iter().any(|earlier| follows(reader, used, earlier));
        }
        uses.extend(found);
    }
    let mut uses = merge(uses);
    relate_queries(reader, &mut uses);
    Uses { uses, receivers: receivers.into_iter().unique_by(|it| it.definition.span()).collect() }
}

fn uses_by<'a>(
    reader: &Reader<'a>,
    run: &Run<'a>,
    way: &Way<'a>,
    conventions: &[Name],
    classes: &Alternatives<'_>,
) -> Option<Vec<ConventionUse>> {
    let (site, is_primary) = runs::purpose(run, way)?;
    // FastISel and GlobalISel give up at many early exits, none of which chooses a convention.
    let reached = if is_primary { reader.condition(way) } else { reader.branches(way) };
    let reached = all([classes.condition(way.root().definition.scope()), reached]);
    let is_partial = run.is_own_loop && may_skip_parts(reader, way);
    let use_of = |Case { condition, value, span }| {
        let Value::Symbol(convention) = value else { return None };
        let condition = Some(reader.simplify(condition)).filter(|it| *it != Condition::NEVER)?;
        (conventions.contains(&convention) || is_written(reader, convention)).then(|| {
            let stack_start = stack::reserved_before(reader, way, run.state, &condition);
            ConventionUse { convention, site, condition, stack_start, is_primary, is_partial, span }
        })
    };
    let cases = run.candidates.iter().flat_map(|it| reader.value(&way.frame, it).when(&reached));
    Some(cases.filter_map(use_of).collect())
}

/// Whether both may be run on the same call.
fn follows(reader: &Reader<'_>, used: &ConventionUse, earlier: &ConventionUse) -> bool {
    let is_rival = used.site == earlier.site && used.convention != earlier.convention;
    let overlaps = || is_possible(&all([used.condition.clone(), earlier.condition.clone()]));
    is_rival && used.is_primary && earlier.is_primary && reader.step(overlaps).unwrap_or(true)
}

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
