//! LLVM's target parsers turn a name into a number by long searches, which every machine would repeat.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::{Arg, Eval, Found, Value};
use crate::cxx::library::FunctionId;
use crate::cxx::tree::Function;
use crate::parallel::lock;
use crate::span::Name;

/// The number that each function has given for each name.
pub(crate) type ParsedNames = Mutex<FxHashMap<(FunctionId, Name), Value>>;

pub(super) fn takes_a_name(function: &Function) -> bool {
    matches!(&function.parameters[..], [only] if only.ty.name() == "StringRef")
}

/// `None` unless it is a free function of those parsers, all of which depend on their argument alone.
pub(super) fn parse_once(run: &mut Eval, id: FunctionId, arguments: &[Arg]) -> Found {
    let (cpp, function) = (run.host.environment.cpp, &run.library[id]);
    let &[Arg { value: Value::Text(name), .. }] = arguments else { return Ok(None) };
    if run.host.session.is_parsing_a_name
        || !cpp.is_borrowed(function.span.file)
        || function.owner().is_some_and(|owner| run.library.class(owner).is_some())
        || run.reads.texts.as_ref().is_some_and(|(watched, _)| *watched == name)
    {
        return Ok(None);
    }
    if let Some(&number) = lock(&cpp.parsed_names).get(&(id, name)) {
        return Ok(Some(number));
    }
    run.host.session.is_parsing_a_name = true;
    let result = run.call_function(id, arguments);
    run.host.session.is_parsing_a_name = false;
    let value = result?;
    lock(&cpp.parsed_names).extend(value.integer().map(|_| ((id, name), value)));
    Ok(Some(value))
}
