//! How the callee of a variadic call gets at its unnamed arguments.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Variadics;
use super::reader::logic::{all, is_possible, not};
use super::reader::{Function, Reader, Value};
use crate::call::{Condition, VaList};
use crate::cpp::source::{Definition, Form, Kind, Statement};
use crate::span::{Span, Spanned};

/// How many functions are searched from one place.
const MAX_HELPERS: usize = 24;

/// `receivers` are the functions that lower formal arguments.
pub fn read_callee<'a>(reader: &Reader<'a>, receivers: &[Rc<Function<'a>>]) -> Variadics {
    Variadics {
        va_start: va_start(reader),
        spills: receivers.iter().find_map(|function| spills(reader, function)),
        refused: receivers.iter().find_map(|function| refusal(reader, function)),
        ..Variadics::default()
    }
}

pub fn min_stack_argument_align(reader: &Reader<'_>) -> Option<Spanned<u64>> {
    let (function, call) = reader.calls_to("setMinStackArgumentAlignment").into_iter().exactly_one().ok()?;
    let (frame, argument) = (reader.frame(&function), call.arguments.first()?);
    let Value::Number(bytes) = reader.value(&frame, argument).single()?.value else { return None };
    let is_certain = reader.reach(&frame, &function.body, argument.start) == Condition::ALWAYS;
    is_certain.then_some(Spanned { value: bytes.try_into().ok()?, span: function.span(argument) })
}

pub fn read_va_arg(reader: &Reader<'_>) -> Variadics {
    let (mut expanded, mut custom) = (None, None);
    for (function, offset) in reader.mentions("ISD::VAARG") {
        let Some(&statement) = function.body.path_to(offset).last() else { continue };
        let calls = function.called_in(&statement.range).filter(|name| name.text.starts_with("setOperation"));
        for call in calls.filter_map(|name| function.call_at(name.start)).take(MAX_HELPERS) {
            let is_expand = call.arguments.last().is_some_and(|action| function.text(action) == "Expand");
            let slot = if is_expand { &mut expanded } else { &mut custom };
            slot.get_or_insert(function.span(&(offset..offset + "ISD::VAARG".len())));
        }
    }
    Variadics {
        generic_va_arg: expanded.filter(|_| custom.is_none()),
        custom_va_arg: custom,
        ..Variadics::default()
    }
}

/// A lone pointer takes one store. If any subtarget takes more, the whole counts as a struct.
fn va_start(reader: &Reader<'_>) -> Option<Spanned<VaList>> {
    let lowering = reader.mentions("ISD::VASTART").into_iter().find_map(|(function, offset)| {
        let path = function.body.path_to(offset);
        let [.., switch, Statement { form: Form::Label(_), .. }] = path.as_slice() else { return None };
        let rest = &switch.children[switch.before(offset).len()..];
        let action = rest.iter().find(|statement| !matches!(statement.form, Form::Label(_)))?;
        function.called_in(&action.range).find_map(|name| helpers(reader, &function, name.text).next())
    });
    let by_name = || ["LowerVASTART", "lowerVASTART"].iter().find_map(|name| reader.functions(name).pop());
    let function = lowering.or_else(by_name)?;
    let calls = calls_from(reader, &function, &function.body.range);
    let stores = calls.iter().filter(|(_, name)| matches!(name.value, "getStore" | "getTruncStore"));
    let is_repeated = |(function, name): &&(Rc<Function<'_>>, Spanned<&str>)| {
        function.body.path_to(name.span.start as usize).iter().any(|statement| statement.is_loop())
    };
    let value = match stores.at_most_one() {
        Ok(Some(store)) if !is_repeated(&store) => VaList::Pointer,
        _ => VaList::Struct,
    };
    Some(Spanned { value, span: function.definition.name_span() })
}

/// The first register that is read only for the sake of a variadic function.
fn spills<'a>(reader: &Reader<'a>, function: &Rc<Function<'a>>) -> Option<Span> {
    let mut tests = variadic_tests(function);
    tests.find_map(|(statement, condition)| {
        let is_guard = function.text(condition).starts_with('!') && statement.may_leave;
        let region =
            if is_guard { statement.range.end..function.body.range.end } else { statement.range.clone() };
        let reads_register = |name: &str| name.eq_ignore_ascii_case("addLiveIn") || name == "getCopyFromReg";
        let calls = calls_from(reader, function, &region);
        calls.iter().any(|(_, name)| reads_register(name.value)).then(|| function.span(condition))
    })
}

fn variadic_tests<'f>(function: &'f Function<'_>) -> impl Iterator<Item = (&'f Statement, &'f Range<usize>)> {
    let test = |statement: &'f Statement| {
        let Form::If { condition } = &statement.form else { return None };
        let text = function.text(condition).to_ascii_lowercase();
        let is_about_variadics = ["vararg", "variadic", "vastart"].iter().any(|word| text.contains(word));
        (is_about_variadics && !text.contains("musttail")).then_some((statement, condition))
    };
    function.body.descendants().filter_map(test).take(MAX_HELPERS)
}

fn refusal<'a>(reader: &Reader<'a>, function: &Rc<Function<'a>>) -> Option<Span> {
    let frame = reader.frame(function);
    let is_met_by_all = |offset, condition: Condition| {
        !is_possible(&all([Condition::Variadic, not(condition)])) && function.body.path_to(offset).len() == 2
    };
    let asserted = function.calls_to("assert").into_iter().find_map(|call| {
        let claim =
            call.arguments.first().filter(|claim| function.text(claim).to_lowercase().contains("vararg"))?;
        is_met_by_all(claim.start, !reader.truth(&frame, claim)).then(|| function.span(claim))
    });
    let reported = |(statement, condition): (&Statement, &Range<usize>)| {
        let branch = statement.children.first()?;
        let only = if let [only] = branch.children.as_slice() { only } else { branch };
        let complains = matches!(only.form, Form::Other)
            && !function.text(&only.range).contains("DEBUG")
            && function.tokens(&only.range).any(|it| it.text.starts_with('"'));
        let stops = matches!(only.form, Form::Abort) || complains;
        (stops && is_met_by_all(condition.start, reader.truth(&frame, condition)))
            .then(|| function.span(condition))
    };
    asserted.or_else(|| variadic_tests(function).find_map(reported))
}

/// The functions of this name in the same file.
fn helpers<'a>(reader: &Reader<'a>, of: &Function<'a>, name: &str) -> impl Iterator<Item = Rc<Function<'a>>> {
    let is_helper = |it: &Definition<'a>| it.kind() == Kind::Function;
    of.definition.neighbours_named(name).filter(is_helper).map(|definition| reader.function(definition))
}

/// The calls in a piece of a function, and in the helpers that it calls.
fn calls_from<'a>(
    reader: &Reader<'a>,
    function: &Rc<Function<'a>>,
    range: &Range<usize>,
) -> Vec<(Rc<Function<'a>>, Spanned<&'a str>)> {
    let (mut calls, mut seen) = (Vec::new(), FxHashSet::from_iter([function.name()]));
    let mut pending = VecDeque::from([(function.clone(), range.clone())]);
    for _ in 0..MAX_HELPERS {
        let Some((function, range)) = pending.pop_front() else { break };
        for name in function.called_in(&range) {
            calls.push((function.clone(), Spanned { value: name.text, span: function.span(&name.range()) }));
            if seen.len() < 20 * MAX_HELPERS && seen.insert(name.text) {
                pending.extend(
                    helpers(reader, &function, name.text).map(|it| (it.clone(), it.body.range.clone())),
                );
            }
        }
    }
    calls
}
