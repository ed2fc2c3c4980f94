//! What a piece of code names, itself or through what it calls.

use indexmap::IndexSet;
use itertools::Itertools;

use super::host::{Environment, flag_named};
use crate::call::Query;
use crate::cxx::library::{FunctionId, Library, Meaning, Surroundings};
use crate::cxx::tree::{Action, Binary, Expression, Form, Statement};
use crate::span::{Name, Span};
use crate::target::{RegisterId, Target};
use crate::types::{Flags, ValueType};

const MAX_DEFINITIONS: usize = 400;

/// What exploration must try in order to reach every path.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    pub types: Vec<ValueType>,
    pub registers: Vec<RegisterId>,
    pub flags: Flags,
    pub queries: Vec<Query>,
    pub calling_convs: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Definition {
    Function(FunctionId),
    Global(u32),
}

/// Visits every expression that the code leads to. `follows` picks the classes whose methods count.
fn reach<'a>(
    library: &'a Library,
    start: (Option<&'a Expression>, Option<FunctionId>),
    follows: impl Fn(Name) -> bool,
    visit: &mut dyn FnMut(&'a Expression),
) -> IndexSet<Definition> {
    let mut found: IndexSet<Definition> = start.1.map(Definition::Function).into_iter().collect();
    let mut look = |expression: &'a Expression, scope: &[Name], found: &mut IndexSet<Definition>| {
        visit(expression);
        let file = Some(expression.span.file).filter(|&file| !file.is_builtin());
        let functions = match &expression.form {
            Form::Name(path) => match library.meaning(path, Surroundings { scope, file }) {
                Meaning::Functions(all) => all.to_vec(),
                Meaning::Global(index) => return found.extend([Definition::Global(index)]),
                Meaning::Enumerator { .. } | Meaning::Nothing => return,
            },
            Form::Member { member, .. } => library
                .defined(&member.name)
                .filter(|&id| library[id].owner().is_some_and(&follows))
                .collect(),
            _ => return,
        };
        found.extend(
            functions.into_iter().filter(|&id| !library[id].span.file.is_builtin()).map(Definition::Function),
        );
    };
    start.0.into_iter().for_each(|start| start.visit(&mut |it| look(it, &[], &mut found)));
    for next in 0..MAX_DEFINITIONS {
        match found.get_index(next).copied() {
            Some(Definition::Function(id)) => {
                library[id].visit(&mut |it| look(it, &library[id].scope, &mut found))
            }
            Some(Definition::Global(index)) => {
                let global = library.global(index);
                let initial = global.variable.initializer.expressions();
                initial.iter().for_each(|it| it.visit(&mut |it| look(it, &global.scope, &mut found)));
            }
            None => break,
        }
    }
    found
}

pub(crate) fn of(
    environment: Environment<'_>,
    target: &Target,
    predicate: Option<&Expression>,
    function: Option<FunctionId>,
) -> Mentions {
    let (library, mut mentions, mut tests) = (&environment.cpp.library, Mentions::default(), Vec::new());
    let is_getter = |name: Name| {
        let is_own =
            |id| library[id].owner().is_some_and(|it| library.derives(it, "TargetSubtargetInfo".into()));
        let is_generated = |it: &crate::target::Feature| it.field.eq_ignore_ascii_case(&name);
        library
            .defined(&name)
            .any(|id| is_own(id) && library[id].result.as_ref().is_some_and(|it| it.name() == "bool"))
            || target.subtarget.features.iter().any(is_generated)
    };
    let mut visit = |expression: &Expression| match &expression.form {
        Form::Name(path) if path.qualifier() == "MVT" => {
            mentions.types.extend(ValueType::from_name(&path.name))
        }
        Form::Name(path) if path.qualifier() == "CallingConv" => mentions.calling_convs.push(path.name),
        Form::Name(path) => mentions.registers.extend(target.register_ids.get(&path.name)),
        Form::Call(callee, arguments) if arguments.is_empty() => {
            let Form::Member { object, member, .. } = &callee.form else { return };
            match flag_named(&member.name) {
                // A state has a method of that name too.
                Some(Flags::UNNAMED)
                    if object.path().is_some_and(|it| is_state(library, function, it.name)) => {}
                Some(flag) => tests.push((flag, expression.span)),
                None if is_getter(member.name) => {
                    mentions.queries.push(environment.queries.add_getter(member.name))
                }
                None => {}
            }
        }
        Form::Binary(Binary::Equal | Binary::NotEqual, _, other) if is_extension(other) => {
            mentions.flags |= Flags::SEXT | Flags::ZEXT
        }
        _ => {}
    };
    let reached =
        reach(library, (predicate, function), |class| library.derives(class, "CCState".into()), &mut visit);
    let mut idle: Vec<Span> = Vec::new();
    for definition in reached {
        let Definition::Function(id) = definition else { continue };
        let mut note = |it: &Statement| idle.extend(only_chooses_extension(it).then_some(it.span));
        library[id].statements().iter().for_each(|statement| statement.visit(&mut note));
    }
    let matters = |&(flag, span): &(Flags, Span)| {
        !(Flags::SEXT | Flags::ZEXT).contains(flag) || !idle.iter().any(|it| it.contains(span))
    };
    mentions.flags.extend(tests.into_iter().filter(matters).map(|test| test.0));
    let Mentions { types, registers, queries, calling_convs, flags } = mentions;
    Mentions {
        types: types.into_iter().unique().collect(),
        registers: registers.into_iter().unique().collect(),
        queries: queries.into_iter().unique().collect(),
        calling_convs: calling_convs.into_iter().unique().collect(),
        flags,
    }
}

fn is_state(library: &Library, function: Option<FunctionId>, variable: Name) -> bool {
    let is_declared_so = |id: FunctionId| {
        library[id]
            .parameters
            .iter()
            .any(|it| it.name == variable && library.derives(it.ty.path.name, "CCState".into()))
    };
    function.map_or(&*variable == "State", is_declared_so)
}

fn is_extension(expression: &Expression) -> bool {
    expression.path().is_some_and(|it| it.qualifier() == "CCValAssign" && it.name.contains("Ext"))
}

/// Such a statement moves nothing, so the flags that it tests need no exploring.
fn only_chooses_extension(statement: &Statement) -> bool {
    match &statement.action {
        Action::Evaluate(Expression { form: Form::Assign(None, _, value), .. }) => is_extension(value),
        Action::If { .. } | Action::Block(_) => statement.children().all(only_chooses_extension),
        _ => false,
    }
}
