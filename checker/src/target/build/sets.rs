//! Ordered sets of registers: `(add …)`, `(sequence …)` and the other operators.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::invalid;
use crate::finding::{Finding, Level};
use crate::records::{Dag, DagArgument, Data, Record, RecordId, Records, Value};
use crate::span::{Name, Span};
use crate::spelling::did_you_mean;

/// Each member, and the operand that brought it in.
pub(super) type Set = IndexMap<Name, Span, FxBuildHasher>;

const OPERATORS: [&str; 10] =
    ["add", "sub", "and", "shl", "trunc", "rotl", "rotr", "decimate", "interleave", "sequence"];
const MAX_DEPTH: usize = 200;
/// In members handled. The largest backend in LLVM needs a few percent of it.
const MAX_WORK: usize = 16_000_000;
/// What making up one name counts as.
const NAME_WORK: usize = 16;
/// The most names that one `sequence` may make up.
const MAX_INFERRED: i64 = 4096;
/// Tuples of tuples double their names at each level.
const MAX_TUPLE_NAME: usize = 4096;

/// A register that a `RegisterTuples` makes.
pub(super) struct Tuple {
    pub name: Name,
    pub members: Vec<Name>,
}

/// The fault has been reported.
struct Failed;

type Expanded<T = ()> = Result<T, Failed>;

pub(super) struct Sets<'a> {
    records: &'a Records,
    expanded: FxHashMap<RecordId, Rc<[Name]>>,
    /// The records being expanded, outermost first.
    open: Vec<RecordId>,
    depth: usize,
    work: usize,
    pub tuples: FxHashMap<RecordId, Vec<Tuple>>,
    /// What a `sequence` names and partial records lack.
    pub inferred: Set,
    pub findings: Vec<Finding>,
}

impl<'a> Sets<'a> {
    pub(super) fn new(records: &'a Records) -> Self {
        let (expanded, open, tuples, inferred, findings) = Default::default();
        Self { records, expanded, open, depth: 0, work: 0, tuples, inferred, findings }
    }

    /// An operand with a fault adds nothing, and the others still count.
    pub(super) fn evaluate(&mut self, value: &Value) -> Set {
        let mut set = Set::default();
        self.add(value, &mut set);
        set
    }

    /// The members of a register class or a save list, or the tuples of a `RegisterTuples`.
    pub(super) fn expand(&mut self, record: &Record) -> Rc<[Name]> {
        if let Some(members) = self.expanded.get(&record.id) {
            return members.clone();
        }
        self.open.push(record.id);
        let members: Rc<[Name]> = match record.field("MemberList").or(record.field("SaveList")) {
            Some(list) => self.evaluate(list).into_keys().collect(),
            None => {
                let tuples = self.zip(record).unwrap_or_default();
                self.tuples.entry(record.id).or_insert(tuples).iter().map(|tuple| tuple.name).collect()
            }
        };
        self.open.pop();
        self.expanded.insert(record.id, members.clone());
        members
    }

    /// Whether no fault or missing file can have cost a set some member.
    pub(super) fn is_whole(&self) -> bool {
        self.findings.is_empty() && self.records.findings.is_empty() && !self.records.is_partial
    }

    fn zip(&mut self, record: &Record) -> Expanded<Vec<Tuple>> {
        let (lists, indices) = (record.list("SubRegs"), record.list("SubRegIndices"));
        if record.is_incomplete || record.fields.iter().any(|(_, value)| value.is_error()) {
            return Err(Failed);
        } else if lists.len() != indices.len() {
            let (name, lists, indices) = (record.name, lists.len(), indices.len());
            let message =
                format!("`{name}` needs one index for each list of registers: it has {indices} for {lists}");
            return self.fail(record.span, message);
        } else if lists.len() < 2 {
            return self.fail(record.span, "a tuple needs at least two sub-registers");
        }
        let lists: Vec<Set> = lists.iter().map(|list| self.evaluate(list)).collect();
        let rows = lists.iter().map(Set::len).min().unwrap_or(0);
        let tuple = |row| {
            let members: Vec<Name> = lists.iter().map(|list| list.keys()[row]).collect();
            let name = members.iter().map(|member| &**member).collect::<Vec<_>>().join("_");
            if name.len() > MAX_TUPLE_NAME {
                return self.fail(record.span, "the names of these tuples are too long");
            }
            self.spend(name.len(), record.span)?;
            Ok(Tuple { name: name.as_str().into(), members })
        };
        (0..rows).map(tuple).collect()
    }

    fn add(&mut self, value: &Value, set: &mut Set) {
        self.depth += 1;
        let _reported = self.try_add(value, set);
        self.depth -= 1;
    }

    fn try_add(&mut self, value: &Value, set: &mut Set) -> Expanded {
        self.spend(1, value.span)?;
        if self.depth > MAX_DEPTH {
            return self.fail(value.span, format!("this set is nested more than {MAX_DEPTH} deep"));
        }
        match &value.data {
            Data::Error => {}
            Data::Record(id) => self.add_record(&self.records[*id], value.span, set)?,
            Data::List(elements) => elements.iter().for_each(|element| self.add(element, set)),
            Data::Dag(dag) => self.add_operation(dag, value.span, set)?,
            _ => self.fail(
                value.span,
                "expected a register, a register class, a list or a set such as `(add …)`",
            )?,
        }
        Ok(())
    }

    fn add_record(&mut self, record: &Record, span: Span, set: &mut Set) -> Expanded {
        if record.is_a("Register") {
            set.entry(record.name).or_insert(span);
        } else if self.open.contains(&record.id) {
            return self.fail(span, format!("`{}` contains itself", record.name));
        } else if ["RegisterClass", "RegisterTuples", "CalleeSavedRegs"]
            .iter()
            .any(|class| record.is_a(class))
        {
            let members = self.expand(record);
            self.spend(members.len(), span)?;
            set.reserve(members.len());
            insert_all(set, members.iter().map(|&member| (member, span)));
        } else if !record.is_incomplete {
            return self.fail(span, format!("`{}` is not a register or a set of registers", record.name));
        }
        Ok(())
    }

    fn add_operation(&mut self, dag: &Dag, span: Span, set: &mut Set) -> Expanded {
        let operator = match self.records.of(&dag.operator.value) {
            Some(record) => record.name.as_ref(),
            None if dag.operator.value.is_error() => return Err(Failed),
            None => return self.fail(span, "a set starts with an operator such as `add`"),
        };
        let members = match (operator, &dag.arguments[..]) {
            ("add", operands) => {
                operands.iter().for_each(|operand| self.add(&operand.value, set));
                return Ok(());
            }
            ("sequence", operands) => return self.add_sequence(operands, span, set),
            ("sub", [first, rest @ ..]) if !rest.is_empty() => {
                let (mut members, mut removed) = (self.evaluate(&first.value), Set::default());
                rest.iter().for_each(|operand| self.add(&operand.value, &mut removed));
                members.retain(|member, _| !removed.contains_key(member));
                members.into_iter().collect()
            }
            ("and", [first, second]) => {
                let (members, kept) = (self.evaluate(&first.value), self.evaluate(&second.value));
                members.into_iter().filter(|(member, _)| kept.contains_key(member)).collect()
            }
            ("interleave", operands) => {
                let sets: Vec<Set> = operands.iter().map(|operand| self.evaluate(&operand.value)).collect();
                let mut members: Vec<_> =
                    sets.into_iter().flat_map(|set| set.into_iter().enumerate()).collect();
                members.sort_by_key(|&(turn, _)| turn);
                members.into_iter().map(|(_, member)| member).collect()
            }
            ("shl" | "trunc" | "rotl" | "rotr" | "decimate", [members, count]) => {
                let members = self.evaluate(&members.value).into_iter().collect();
                self.rearrange(operator, members, &count.value)?
            }
            ("sub", _) => return self.fail(span, "`sub` takes at least two sets"),
            ("and", _) => return self.fail(span, "`and` takes exactly two sets"),
            _ if OPERATORS.contains(&operator) => {
                return self.fail(span, format!("`{operator}` takes a set and a number"));
            }
            _ => {
                let message =
                    format!("`{operator}` is not a set operator{}", did_you_mean(operator, OPERATORS));
                return self.fail(dag.operator.value.span, message);
            }
        };
        self.spend(members.len(), span)?;
        insert_all(set, members);
        Ok(())
    }

    fn rearrange<T>(&mut self, operator: &str, mut members: Vec<T>, count: &Value) -> Expanded<Vec<T>> {
        let (n, size) = (self.number(count)?, members.len());
        let turn = n.checked_rem_euclid(size as i64).unwrap_or(0) as usize;
        match (operator, usize::try_from(n)) {
            ("rotl", _) => members.rotate_left(turn),
            ("rotr", _) => members.rotate_right(turn),
            ("shl", Ok(n)) => members = members.split_off(n.min(size)),
            ("trunc", Ok(n)) => members.truncate(n),
            ("decimate", Ok(n @ 1..)) => members = members.into_iter().step_by(n).collect(),
            ("decimate", _) => return self.fail(count.span, "`decimate` needs a positive step"),
            _ => return self.fail(count.span, format!("`{operator}` cannot take a negative number")),
        }
        Ok(members)
    }

    fn add_sequence(&mut self, operands: &[DagArgument], span: Span, set: &mut Set) -> Expanded {
        const USAGE: &str = "`sequence` takes a format such as \"R%u\", two numbers and perhaps a step";
        let ([format, from, to] | [format, from, to, _]) = operands else { return self.fail(span, USAGE) };
        let format = match &format.value.data {
            Data::String(format) => format,
            Data::Error => return Err(Failed),
            _ => return self.fail(format.value.span, USAGE),
        };
        let (from, to) = (self.number(&from.value)?, self.number(&to.value)?);
        let step = operands.get(3).map_or(Ok(1), |step| self.number(&step.value))?;
        if ![from, to].iter().all(|end| (0..1 << 30).contains(end)) || step <= 0 {
            return self.fail(span, "a `sequence` needs ends from 0 to 2^30 and a positive step");
        }
        let steps = (to - from).abs() / step;
        for index in 0..=steps {
            self.spend(NAME_WORK, span)?;
            let name = print(format, from + index * step * (to - from).signum());
            match self.records.named(&name) {
                Some(record) => self.add_record(record, span, set)?,
                None if self.records.is_partial && steps < MAX_INFERRED => {
                    self.inferred.entry(name.as_str().into()).or_insert(span);
                    set.entry(name.as_str().into()).or_insert(span);
                }
                None => {
                    let message = format!("this sequence names `{name}`, which is not a register");
                    self.findings.push(Finding::new("undefined-name", Level::Error, span, message));
                    return Err(Failed);
                }
            }
        }
        Ok(())
    }

    fn number(&mut self, value: &Value) -> Expanded<i64> {
        match value.data {
            Data::Int(number) => Ok(number),
            Data::Error => Err(Failed),
            _ => self.fail(value.span, "expected a number"),
        }
    }

    fn spend(&mut self, work: usize, span: Span) -> Expanded {
        if self.work > MAX_WORK {
            return Err(Failed);
        }
        self.work += work;
        if self.work > MAX_WORK {
            self.fail(span, "the register sets are too large to expand")
        } else {
            Ok(())
        }
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Expanded<T> {
        // Shared operands can repeat one fault very many times, so a report is work too.
        self.work = (self.work + 1000).min(MAX_WORK.max(self.work));
        self.findings.push(invalid(span, message));
        Err(Failed)
    }
}

fn insert_all(set: &mut Set, members: impl IntoIterator<Item = (Name, Span)>) {
    for (member, span) in members {
        set.entry(member).or_insert(span);
    }
}

/// C's `printf`, as far as it can make a record's name: `%u`, `%d`, `%x` and zero padding.
fn print(format: &str, number: i64) -> String {
    let Some((before, rest)) = format.split_once('%') else { return format.to_owned() };
    let (width, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let width = usize::from(width.parse::<u8>().unwrap_or(0));
    match rest.split_at_checked(1) {
        Some(("u" | "d" | "i", after)) => format!("{before}{number:0width$}{after}"),
        Some(("x", after)) => format!("{before}{number:0width$x}{after}"),
        Some(("X", after)) => format!("{before}{number:0width$X}{after}"),
        _ => format.to_owned(),
    }
}
