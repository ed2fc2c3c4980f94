//! Conventions: each entry of a list becomes a chain of guards and an action.

use rustc_hash::FxHashMap;

use super::invalid;
use super::value_types::types_of;
use crate::finding::{Finding, Level};
use crate::records::{Data, Record, RecordId, Records, Value};
use crate::span::{Name, Span, Spanned};
use crate::spelling::did_you_mean;
use crate::target::{
    Action, Convention, ConventionId, Conversion, Guard, RegisterId, Rule, Slot, Target, Test,
};
use crate::types::ValueType;

const CONVERSIONS: [(&str, Conversion); 6] = [
    ("CCPassIndirectBySamePointer", Conversion::IndirectBySamePointer),
    ("CCPromoteToType", Conversion::Promote),
    ("CCPromoteToUpperBitsInType", Conversion::PromoteToUpperBits),
    ("CCBitConvertToType", Conversion::BitConvert),
    ("CCTruncToType", Conversion::Truncate),
    ("CCPassIndirect", Conversion::Indirect),
];

/// A guard can name itself, so a chain need not end.
pub(super) const MAX_GUARDS: usize = 256;

pub(super) fn build(records: &Records, target: &Target, findings: &mut Vec<Finding>) -> Vec<Convention> {
    let mut reader = Reader { records, target, earlier: FxHashMap::default(), findings };
    records.derived_from("CallingConv").map(|record| reader.convention(record)).collect()
}

/// Its methods give `None` for a fault that has been reported, here or by the evaluator.
struct Reader<'a> {
    records: &'a Records,
    target: &'a Target,
    earlier: FxHashMap<RecordId, ConventionId>,
    findings: &'a mut Vec<Finding>,
}

impl<'a> Reader<'a> {
    fn convention(&mut self, record: &Record) -> Convention {
        let (span, is_custom) = (record.span, record.flag("Custom"));
        let rules = match self.field(record, "Actions", Value::as_list) {
            _ if is_custom => Vec::new(),
            Some(entries) => entries.value.iter().map(|entry| self.rule(entry)).collect(),
            None => vec![Rule { span, guards: Vec::new(), action: Action::Broken, action_span: span }],
        };
        self.earlier.insert(record.id, ConventionId(self.earlier.len() as u32));
        let (name, definition) = (record.name, record.definition);
        Convention { name, span, definition, is_custom, is_entry: record.flag("Entry"), rules }
    }

    fn rule(&mut self, entry: &Value) -> Rule {
        let span = entry.span;
        let mut rule = Rule { span, guards: Vec::new(), action: Action::Broken, action_span: span };
        rule.action = self.follow_guards(entry, &mut rule).unwrap_or(Action::Broken);
        rule
    }

    /// Adds to `rule` the guards that can be read, and returns the action inside them.
    fn follow_guards(&mut self, entry: &Value, rule: &mut Rule) -> Option<Action> {
        let mut record = self.record(entry)?;
        while record.is_a("CCPredicateAction") {
            if rule.guards.len() == MAX_GUARDS {
                return self.fail(rule.span, format!("this rule has more than {MAX_GUARDS} conditions"));
            }
            rule.guards.push(Guard { test: self.test(record, rule.action_span)?, span: rule.action_span });
            let inner = record.field("SubAction")?;
            rule.action_span = inner.span;
            record = self.record(inner)?;
        }
        self.action(record, rule.action_span)
    }

    fn test(&mut self, record: &Record, span: Span) -> Option<Test> {
        if record.is_a("CCIfSplitFrom") {
            self.types(record).map(Test::SplitFrom)
        } else if record.is_a("CCIfType") {
            self.types(record).map(Test::Type)
        } else if record.is_a("CCIf") {
            Some(Test::Predicate(self.field(record, "Predicate", Value::as_str)?.value.into()))
        } else {
            self.unknown(record, span, "condition", "`CCIf` or `CCIfType`")
        }
    }

    fn action(&mut self, record: &Record, span: Span) -> Option<Action> {
        let is = |class| record.is_a(class);
        if is("CCDelegateTo") {
            self.callee(record.field("CC")?).map(Action::Delegate)
        } else if is("CCAssignToReg") || is("CCAssignToRegTuple") || is("CCAssignToRegWithShadow") {
            let registers = self.registers(record, "RegList")?;
            let shadows = if is("CCAssignToRegWithShadow") { Some(self.shadows(record)?) } else { None };
            let reserves = if is("CCAssignToRegAndStack") { Some(self.slot(record)?) } else { None };
            Some(Action::Register { registers, shadows, reserves })
        } else if is("CCAssignToStack") {
            Some(Action::Stack { slot: self.slot(record)?, shadows: None })
        } else if is("CCAssignToStackWithShadow") {
            Some(Action::Stack { slot: self.slot(record)?, shadows: Some(self.shadows(record)?) })
        } else if let Some(&(_, conversion)) = CONVERSIONS.iter().find(|(class, _)| is(class)) {
            self.conversion(record, conversion)
        } else if is("CCPassByVal") {
            self.slot(record).map(Action::ByVal)
        } else if is("CCCustom") {
            self.field(record, "FuncName", |name| name.as_str().map(Name::from)).map(Action::Custom)
        } else {
            self.unknown(record, span, "action", "one of LLVM's actions, such as `CCCustom`")
        }
    }

    fn callee(&mut self, value: &Value) -> Option<ConventionId> {
        let callee = self.record(value)?;
        let message =
            || format!("a convention can delegate only to an earlier one, which `{}` is not", callee.name);
        self.earlier.get(&callee.id).copied().or_else(|| self.fail(value.span, message()))
    }

    fn conversion(&mut self, record: &Record, conversion: Conversion) -> Option<Action> {
        let value = record.field("DestTy")?;
        self.record(value)?;
        let ty = *types_of(self.records, value).first()?;
        if conversion == Conversion::PromoteToUpperBits && ty.is_float() {
            return self.fail(
                value.span,
                format!("only an integer has upper bits to promote to, and `{ty}` is none"),
            );
        }
        Some(Action::Convert(conversion, Spanned { value: ty, span: value.span }))
    }

    fn types(&mut self, record: &Record) -> Option<Vec<Spanned<ValueType>>> {
        let mut types = Vec::new();
        for listed in self.field(record, "VTs", Value::as_list)?.value {
            self.record(listed)?;
            types.extend(
                types_of(self.records, listed).into_iter().map(|value| Spanned { value, span: listed.span }),
            );
        }
        Some(types)
    }

    fn shadows(&mut self, record: &Record) -> Option<Vec<Spanned<RegisterId>>> {
        self.registers(record, "ShadowRegList")
    }

    fn registers(&mut self, record: &Record, field: &str) -> Option<Vec<Spanned<RegisterId>>> {
        let listed = self.field(record, field, Value::as_list)?.value;
        listed.iter().map(|value| Some(Spanned { value: self.register(value)?, span: value.span })).collect()
    }

    fn register(&mut self, value: &Value) -> Option<RegisterId> {
        let ids = &self.target.register_ids;
        let Some(name) = value.as_str() else { return ids.get(&self.record(value)?.name).copied() };
        ids.get(&Name::from(name)).copied().or_else(|| {
            let hint = did_you_mean(name, ids.keys().map(|name| &**name));
            let message = format!("no register or tuple is named `{name}`{hint}");
            self.findings.push(Finding::new("undefined-name", Level::Error, value.span, message));
            None
        })
    }

    fn slot(&mut self, record: &Record) -> Option<Slot> {
        let size = self.field(record, "Size", Value::as_int)?;
        Some(Slot { size, align: self.field(record, "Align", Value::as_int)? })
    }

    fn field<'v, T>(
        &mut self,
        record: &'v Record,
        field: &str,
        read: impl FnOnce(&'v Value) -> Option<T>,
    ) -> Option<Spanned<T>> {
        let Some(value) = record.field(field) else {
            let message = format!("this lacks the field `{field}`, which llvm-tblgen reads");
            return if record.is_incomplete { None } else { self.fail(record.span, message) };
        };
        match read(value) {
            Some(read) => Some(Spanned { value: read, span: value.span }),
            None if value.is_error() => None,
            None => self.fail(value.span, format!("`{field}` needs a value")),
        }
    }

    fn record(&mut self, value: &Value) -> Option<&'a Record> {
        match value.data {
            Data::Record(id) => Some(&self.records[id]),
            Data::Error => None,
            _ => self.fail(value.span, "a rule cannot leave this unset"),
        }
    }

    fn unknown<T>(&mut self, record: &Record, span: Span, kind: &str, bases: &str) -> Option<T> {
        if !record.is_incomplete {
            let class = record.classes.last().unwrap_or(&record.name);
            let finding = invalid(span, format!("llvm-tblgen does not know the {kind} `{class}`"));
            self.findings.push(finding.help(format!("derive it from {bases}")));
        }
        None
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.findings.push(invalid(span, message));
        None
    }
}
