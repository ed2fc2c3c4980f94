//! What code asks of a subtarget that is not fixed.
//!
//! A query is named by its last call. The way to that call is kept, so that a machine can answer it.

use std::sync::LazyLock;

use internment::Intern;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::locations::PART_NUMBER;
use super::{Arg, Ask, Eval, Found, Item, Path, Value};
use crate::call::Query;
use crate::cxx::eval::{Integer, Run};
use crate::cxx::tree::Binary;
use crate::parallel::MostlyRead;
use crate::span::{Name, name};
use crate::types::ValueType;

/// A loop could otherwise make chains without end.
const MAX_LINKS: u8 = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Probe {
    from: Option<Intern<Probe>>,
    step: Step,
    query: Query,
    /// Of the value, if it is known.
    class: Option<Name>,
    /// The answer may differ from one part to the next.
    is_about_part: bool,
    links: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    MachineFunction,
    DataLayout,
    State,
    /// Something that no machine knows.
    Free,
    Value(Constant),
    Call(Name, Vec<Constant>),
    Field(Name),
    Compare(Binary, Constant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Constant {
    Integer(Integer),
    Enumerator(Name, Integer),
    Symbol(Name),
    Text(Name),
    Type(ValueType),
    CallingConv,
    Variadic,
    PartNumber,
    Open(Intern<Probe>),
}

/// The way to each query that has been asked.
#[derive(Debug, Default)]
pub(crate) struct Queries {
    probes: MostlyRead<FxHashMap<Query, Intern<Probe>>>,
    /// Handlers and predicates make the same few calls again and again.
    calls: MostlyRead<FxHashMap<OpenCall, Intern<Probe>>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct OpenCall {
    from: Intern<Probe>,
    method: Name,
    arguments: Vec<Constant>,
    class: Option<Name>,
}

impl Queries {
    pub(crate) fn probe(&self, query: Query) -> Option<Intern<Probe>> {
        self.probes.read().get(&query).copied()
    }

    pub(crate) fn copy(&self) -> Self {
        let copy = Self::default();
        copy.probes.write().clone_from(&self.probes.read());
        copy
    }

    fn add(&self, probe: Intern<Probe>) {
        if self.probe(probe.query).is_none() {
            self.probes.write().insert(probe.query, probe);
        }
    }

    fn probe_of(&self, call: OpenCall) -> Intern<Probe> {
        let known = self.calls.read().get(&call).copied();
        known.unwrap_or_else(|| {
            let query = format!("{}({})", call.method, call.arguments.iter().format(", "));
            let plain = call.from.then(Step::Call(call.method, call.arguments.clone()), &query);
            let probe = Intern::new(Probe { class: call.class, ..(*plain).clone() });
            self.calls.write().insert(call, probe);
            probe
        })
    }

    /// The query for a subtarget's method that takes no arguments.
    pub(crate) fn add_getter(&self, name: Name) -> Query {
        let probe = Probe::subtarget().then(Step::Call(name, Vec::new()), &format!("{name}()"));
        self.add(probe);
        probe.query
    }
}

impl Probe {
    fn root(step: Step, query: Name) -> Intern<Self> {
        Intern::new(Self { from: None, step, query, class: None, is_about_part: false, links: 0 })
    }

    fn machine_function() -> Intern<Self> {
        static PROBE: LazyLock<Intern<Probe>> =
            LazyLock::new(|| Probe::root(Step::MachineFunction, "MF".into()));
        *PROBE
    }

    fn state() -> Intern<Self> {
        static PROBE: LazyLock<Intern<Probe>> = LazyLock::new(|| Probe::root(Step::State, "State".into()));
        *PROBE
    }

    pub(crate) fn subtarget() -> Intern<Self> {
        static PROBE: LazyLock<Intern<Probe>> = LazyLock::new(|| {
            Probe::machine_function().then(Step::Call("getSubtarget".into(), Vec::new()), "getSubtarget()")
        });
        *PROBE
    }

    fn then(&self, step: Step, query: &str) -> Intern<Self> {
        let is_of_part = |it: &Constant| matches!(it, Constant::PartNumber | Constant::Type(_));
        let is_about_part =
            self.is_about_part || matches!(&step, Step::Call(_, all) if all.iter().any(is_of_part));
        let (from, links) = (Some(Intern::new(self.clone())), self.links.saturating_add(1));
        Intern::new(Self { from, step, query: query.into(), class: None, is_about_part, links })
    }

    /// Whether it asks of the function's attributes or of an option, which no machine fixes.
    pub(crate) fn is_free(&self) -> bool {
        matches!(self.step, Step::Value(_))
            || matches!(&self.step, Step::Call(name, _) if matches!(&**name, "getFunction" | "getInfo" | "getFrameInfo"))
            || self.from.is_some_and(|from| from.is_free())
    }

    /// The method of the subtarget that it calls, if it is such a call.
    pub(crate) fn subtarget_method(&self) -> Option<Name> {
        let is_subtarget = self.from.is_some_and(|it| &*it.query == "getSubtarget()");
        if let Step::Call(name, _) = self.step { is_subtarget.then_some(name) } else { None }
    }

    /// Follows the way on a real machine.
    pub(crate) fn follow(&self, run: &mut Eval) -> Run<Value> {
        let from = self.from.map_or(Ok(Value::Void), |from| from.follow(run))?;
        Ok(match &self.step {
            Step::MachineFunction => run.host.session.machine_function.unwrap_or(run.unknown()),
            Step::DataLayout => Item::DataLayout.into(),
            Step::State => run.host.session.record().map(|it| it.object).map_or(run.unknown(), Value::Object),
            Step::Free => run.unknown(),
            Step::Value(constant) => constant.value(run)?,
            Step::Field(name) => run.field(from, *name)?.value,
            Step::Call(name, constants) => {
                let arguments: Vec<Arg> =
                    constants.iter().map(|it| it.value(run).map(Arg::from)).collect::<Run<_>>()?;
                run.call_member(&from.into(), &Path::plain(*name), true, &arguments)?.value
            }
            Step::Compare(operator, constant) => {
                let constant = constant.value(run)?;
                run.binary(*operator, from, constant)?
            }
        })
    }
}

impl Constant {
    fn of(value: Value) -> Option<Self> {
        Some(match value {
            Value::Integer(integer) if integer.marks & PART_NUMBER != 0 => Self::PartNumber,
            Value::Integer(integer) if integer.marks == 0 => Self::Integer(integer),
            Value::Null => Self::Integer(false.into()),
            Value::Enumerator(name, integer) => Self::Enumerator(name, integer),
            Value::Symbol(name) => Self::Symbol(name),
            Value::Text(text) => Self::Text(text),
            Value::Host(Item::ValueType(ty)) => Self::Type(ty),
            Value::Host(Item::CallingConv) => Self::CallingConv,
            Value::Host(Item::Variadic) => Self::Variadic,
            Value::Host(Item::Open(probe)) => Self::Open(probe),
            _ => return None,
        })
    }

    fn value(self, run: &mut Eval) -> Run<Value> {
        Ok(match self {
            Self::Integer(integer) => Value::Integer(integer),
            Self::Enumerator(name, integer) => Value::Enumerator(name, integer),
            Self::Symbol(name) => super::features::name(run, name).unwrap_or(Value::Symbol(name)),
            Self::Text(text) => Value::Text(text),
            Self::Type(ty) => ty.into(),
            Self::CallingConv => Item::CallingConv.into(),
            Self::Variadic => Item::Variadic.into(),
            Self::PartNumber => run.unknown(),
            Self::Open(probe) => probe.follow(run)?,
        })
    }
}

impl std::fmt::Display for Constant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{}", integer.value),
            Self::Enumerator(name, _) | Self::Symbol(name) => write!(f, "{name}"),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Type(ty) => write!(f, "{ty}"),
            Self::CallingConv => f.write_str("getCallingConv()"),
            Self::Variadic => f.write_str("isVarArg()"),
            Self::PartNumber => f.write_str("ValNo"),
            Self::Open(probe) => write!(f, "{}", probe.query),
        }
    }
}

fn open(probe: Intern<Probe>) -> Value {
    Item::Open(probe).into()
}

pub(crate) fn machine_function() -> Value {
    open(Probe::machine_function())
}

pub(crate) fn open_subtarget() -> Value {
    open(Probe::subtarget())
}

pub(crate) fn open_variable(name: &str) -> Value {
    variable(name.into())
}

pub(crate) fn variable(name: Name) -> Value {
    open(Probe::root(Step::Free, name))
}

/// A field of a state's subclass, which may change with each part.
pub(crate) fn state_field(name: Name) -> Value {
    open(Intern::new(Probe { is_about_part: true, ..(*Probe::root(Step::Free, name)).clone() }))
}

pub(crate) fn option(name: Name, initial: Value) -> Value {
    open(Probe::root(Constant::of(initial).map_or(Step::Free, Step::Value), name))
}

pub(crate) fn big_endian() -> Intern<Probe> {
    Probe::root(Step::DataLayout, "DL".into())
        .then(Step::Call("isBigEndian".into(), Vec::new()), "isBigEndian()")
}

pub(crate) fn typed(probe: Intern<Probe>, class: Name) -> Value {
    let is_typed = probe.class == Some(class);
    open(if is_typed { probe } else { Intern::new(Probe { class: Some(class), ..(*probe).clone() }) })
}

pub(crate) fn field(of: Intern<Probe>, name: Name) -> Value {
    open(of.then(Step::Field(name), &name))
}

pub(crate) fn ask(run: &mut Eval, probe: Intern<Probe>) -> bool {
    run.host.environment.queries.add(probe);
    run.host.ask(if probe.is_about_part { Ask::PartQuery(probe.query) } else { Ask::Query(probe.query) })
}

/// `a != b` and `a < b` are asked as their opposites, so that each comparison has one name.
pub(crate) fn compare(run: &mut Eval, operator: Binary, left: Value, right: Value) -> Option<Value> {
    use Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let (probe, operator, other) = match (left, right) {
        (Value::Host(Item::Open(probe)), _) => (probe, operator, right),
        (_, Value::Host(Item::Open(probe))) => {
            let mirrored = [
                (Less, Greater),
                (Greater, Less),
                (LessOrEqual, GreaterOrEqual),
                (GreaterOrEqual, LessOrEqual),
            ];
            (probe, mirrored.iter().find(|it| it.0 == operator).map_or(operator, |it| it.1), left)
        }
        _ => return None,
    };
    let (asked, wanted) = match operator {
        Equal | Greater | GreaterOrEqual => (operator, true),
        NotEqual => (Equal, false),
        Less => (GreaterOrEqual, false),
        LessOrEqual => (Greater, false),
        _ => return None,
    };
    let answer = match Constant::of(other)? {
        Constant::Integer(integer) if asked == Equal && (integer.value == 0 || integer.bits() == 1) => {
            ask(run, probe) == (integer.value != 0)
        }
        constant => {
            let compared = probe.then(
                Step::Compare(asked, constant),
                &format!("({} {} {constant})", probe.query, asked.spelling()),
            );
            let is_about_part = compared.is_about_part || constant == Constant::PartNumber;
            ask(run, Intern::new(Probe { is_about_part, ..(*compared).clone() }))
        }
    };
    Some((answer == wanted).into())
}

/// A method of an open value, or one that a subclass adds to a state of which nothing more is known.
pub(crate) fn method(run: &mut Eval, receiver: Value, member: &Path, arguments: &[Arg]) -> Found {
    if let ("getNumOccurrences" | "getPosition" | "getValue", Value::Host(Item::Open(option))) =
        (&*member.name, receiver)
        && matches!(option.step, Step::Value(_))
    {
        return Ok(Some(if &*member.name == "getValue" { receiver } else { ask(run, option).into() }));
    }
    let from = match receiver {
        Value::Host(Item::Open(probe)) if probe.links < MAX_LINKS => probe,
        Value::Host(Item::State) if &*member.name == "getTarget" => Probe::machine_function(),
        Value::Host(Item::State) => Probe::state(),
        _ => return Ok(None),
    };
    let library = run.library;
    let is_state = receiver == Item::State.into();
    let is_own = |id: &_| {
        let owner = library[*id].owner().filter(|_| !library[*id].span.file.is_builtin());
        let wanted = |owner| {
            from.class
                .map_or(is_state == library.derives(owner, name!("CCState")), |it| library.derives(it, owner))
        };
        owner.is_some_and(|owner| library.class(owner).is_some() && wanted(owner))
            && library[*id].parameters.len() == arguments.len()
    };
    let may_run =
        is_state || from.class.is_some() || from.query.as_ref() == "getSubtarget()" || from.from.is_none();
    let definition =
        may_run.then(|| library.defined(&member.name).filter(is_own).exactly_one().ok()).flatten();
    // With no C++ to say otherwise, a state's `IsFixed` is LLVM's field of that name.
    if is_state
        && run.host.session.only_asks
        && &*member.name == "IsFixed"
        && library.defined("IsFixed").next().is_none()
    {
        return Ok(Some((!run.host.state.call.has_flag(crate::types::Flags::UNNAMED)).into()));
    }
    let result_type = definition.and_then(|id| library[id].result.as_ref());
    // What gives a number or a type is computed from the queries in it, where that can be done.
    if let Some((id, ty)) = definition
        .zip(result_type)
        .filter(|(_, ty)| ty.name() != "bool" && ty.pointers == 0 && !ty.is_reference)
    {
        let object = run
            .heap
            .add_stand_in(library[id].owner().unwrap_or(member.name), receiver.item().unwrap_or(Item::State));
        match run.call_on(object, id, arguments)? {
            Value::Unknown(_) | Value::Host(Item::Open(_)) => {}
            _ if is_state && ty.name() == "void" && writes_fields(&library[id]) => {
                return Err(run.needs(Value::Void));
            }
            result => return Ok(Some(result)),
        }
    }
    let Some(constants) = arguments.iter().map(|it| Constant::of(it.value)).collect::<Option<Vec<_>>>()
    else {
        return Ok(None);
    };
    let class = member
        .arguments
        .first()
        .map(|ty| ty.path.name)
        .or(result_type.map(|ty| ty.path.name))
        .filter(|&it| library.class(it).is_some());
    let call = OpenCall { from, method: member.name, arguments: constants, class };
    Ok(Some(open(run.host.environment.queries.probe_of(call))))
}

/// What a subclass keeps between parts is no part of an explored state.
fn writes_fields(method: &crate::cxx::tree::Function) -> bool {
    use crate::cxx::tree::Form;
    let mut writes = false;
    method.visit(&mut |expression| writes |= matches!(expression.form, Form::Assign(..) | Form::Step { .. }));
    writes
}
