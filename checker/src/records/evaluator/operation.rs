//! The operators that are lazy, pass a value on with its span, or look at records.

use std::sync::Arc;

use cclint_syntax::EntryKind;

use super::Evaluator;
use crate::records::fault::{Evaluated, Fault};
use crate::records::graph::Content;
use crate::records::limits::{BYTES_PER_STEP, STEPS_PER_PATTERN};
use crate::records::operators::{Operator, compute, dags, lists, posix, strings};
use crate::records::order::record_key;
use crate::records::scope::Scope;
use crate::records::tree::{Expr, Type};
use crate::records::{Data, Origin, RecordId, Value};
use crate::span::{Name, Span};

impl Evaluator<'_> {
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        ty: Option<&Type>,
        operands: &[Expr],
        scope: &Scope,
        expected: &Type,
        span: Span,
    ) -> Evaluated<Value> {
        match operator {
            Operator::If => {
                let holds = self.eval(&operands[0], scope, &Type::Int).expect_int()? != 0;
                Ok(self.eval(&operands[if holds { 1 } else { 2 }], scope, expected))
            }
            Operator::Cond => {
                for case in operands.chunks_exact(2) {
                    if self.eval(&case[0], scope, &Type::Int).expect_int()? != 0 {
                        return Ok(self.eval(&case[1], scope, expected));
                    }
                }
                Err(Fault::new(span, "none of the conditions of this `!cond` holds"))
            }
            Operator::Switch => {
                let key = self.eval(&operands[0], scope, &Type::Any);
                for case in operands[1..].chunks_exact(2) {
                    let label = self.eval(&case[0], scope, &Type::Any);
                    if self.equals(&key, &label)? {
                        return Ok(self.eval(&case[1], scope, expected));
                    }
                }
                Ok(self.eval(&operands[operands.len() - 1], scope, expected))
            }
            Operator::And => self.fold_until(0, |left, right| left & right, operands, scope, span),
            Operator::Or => self.fold_until(-1, |left, right| left | right, operands, scope, span),
            _ => {
                let expected = if operator == Operator::ListConcat { expected } else { &Type::Any };
                let operands: Vec<Value> =
                    operands.iter().map(|operand| self.eval(operand, scope, expected)).collect();
                let bytes: usize = operands.iter().filter_map(Value::as_str).map(str::len).sum();
                self.charge(bytes / BYTES_PER_STEP, span)?;
                self.apply(operator, ty.unwrap_or(&Type::Any), &operands, span)
            }
        }
    }

    /// The operands after one that settles the result are not evaluated.
    fn fold_until(
        &mut self,
        settled: i64,
        combine: fn(i64, i64) -> i64,
        operands: &[Expr],
        scope: &Scope,
        span: Span,
    ) -> Evaluated<Value> {
        let mut result = !settled;
        for operand in operands {
            if result != settled {
                result = combine(result, self.eval(operand, scope, &Type::Int).expect_int()?);
            }
        }
        Ok(Value { data: Data::Int(result), span })
    }

    fn apply(&mut self, operator: Operator, ty: &Type, operands: &[Value], span: Span) -> Evaluated<Value> {
        let flag = |holds: bool| Data::Int(holds.into());
        let data = match (operator, operands) {
            (Operator::Eq, [left, right]) => flag(self.equals(left, right)?),
            (Operator::Ne, [left, right]) => flag(!self.equals(left, right)?),
            (Operator::Head, [list]) => return Ok(lists::split_first(list)?.0.clone()),
            (Operator::ListRemove, [list, unwanted]) => self.remove(list, unwanted, span)?,
            (Operator::Subst, [old, new, subject]) => match &subject.data {
                Data::String(text) if old.as_record().is_none() => strings::replace(old, new, text, span)?,
                Data::Record(_) if old.as_str().is_none() && self.equals(old, subject)? => {
                    return Ok(new.clone());
                }
                _ => return Ok(subject.clone()),
            },
            (Operator::GetDagOp, [dag]) => return self.cast(&dags::node(dag, None)?.value, ty, span),
            (Operator::GetDagArg, [dag, key]) => {
                let argument = &dags::node(dag, Some(key))?.value;
                if self.has_type(argument, ty) {
                    return Ok(argument.clone());
                }
                self.coerce(argument, ty).unwrap_or(Data::Unset)
            }
            (Operator::Cast, [value]) => return self.cast(value, ty, span),
            (Operator::IsA, [value]) if value.is_error() => return Err(Fault::silent(value.span)),
            (Operator::IsA, [value]) => flag(!value.is_unset() && self.is_of_type(value, ty)),
            (Operator::Exists, [name]) => {
                let found = self.find_record(name.expect_string()?, span).filter(|&id| self.is_finished(id));
                if found.is_none() {
                    self.try_later();
                }
                flag(found.is_some_and(|id| self.has_type(&Value { data: Data::Record(id), span }, ty)))
            }
            (Operator::Instances, _) => self.instances(ty, operands.first(), span)?,
            (Operator::Repr, [value]) => Data::String(self.repr(value, span)?.into()),
            _ => {
                self.charge(if operator == Operator::Match { STEPS_PER_PATTERN } else { 0 }, span)?;
                compute(operator, operands, span)?
            }
        };
        self.admit(data, span)
    }

    fn is_of_type(&mut self, value: &Value, ty: &Type) -> bool {
        match (&value.data, ty) {
            (&Data::Record(id), &Type::Class(class)) => self.is_a(id, class),
            _ => self.has_type(value, ty) || self.coerce(value, ty).is_some(),
        }
    }

    fn find_record(&mut self, name: &str, span: Span) -> Option<RecordId> {
        let found = self.find_value(Name::from(name), self.now(), span);
        found.filter(|&id| self.is_record(id))
    }

    /// A `defm` outside any loop settles all its conditions before it defines the first of its records.
    fn is_finished(&self, id: RecordId) -> bool {
        let unit = self.graph[id].unit;
        self.program.kind(unit) != EntryKind::Defm || self.graph.units.get(&unit) != Some(&self.owner)
    }

    fn cast(&mut self, value: &Value, ty: &Type, span: Span) -> Evaluated<Value> {
        let value = match (&value.data, ty) {
            (Data::Unset, _) => return Ok(value.clone()),
            (_, Type::String) => return Ok(Value { data: Data::String(self.text_of(value)?), span }),
            (Data::String(_), Type::Any) => return Err(Fault::silent(span)),
            (Data::String(name), Type::Class(_)) => match self.find_record(name, span) {
                Some(id) => Value { data: Data::Record(id), span },
                None if self.try_later() => return Err(Fault::silent(span)),
                None => self.unknown_value(Name::from(&**name), span, ty)?,
            },
            _ => value.clone(),
        };
        if self.has_type(&value, ty) {
            return Ok(value);
        }
        if let (Data::List(elements), Type::List(ty)) = (&value.data, ty) {
            let elements =
                elements.iter().map(|element| self.cast(element, ty, span)).collect::<Evaluated<_>>()?;
            return self.admit(Data::List(elements), span);
        }
        let data = self.coerce(&value, ty);
        let cannot = || Fault::new(span, format!("cannot cast {} to `{ty}`", self.describe(&value)));
        Ok(Value { data: data.ok_or_else(cannot)?, span })
    }

    /// What a value pastes as.
    pub(super) fn text_of(&self, value: &Value) -> Evaluated<Arc<str>> {
        match (&value.data, value.as_int()) {
            (Data::String(text), _) => Ok(text.clone()),
            (&Data::Record(id), _) => Ok(Arc::from(&*self.identity(id).0)),
            (_, Some(int)) => Ok(int.to_string().into()),
            _ => Err(value.is_not("a string, an integer or a record")),
        }
    }

    fn equals(&mut self, left: &Value, right: &Value) -> Evaluated<bool> {
        match (&left.data, &right.data) {
            (Data::String(text), _) => Ok(text == right.expect_string()?),
            (Data::Record(_), Data::Record(_)) => Ok(self.is_same(left, right)),
            (Data::Record(_), _) => Err(right.is_not("a record")),
            _ => Ok(left.expect_int()? == right.expect_int()?),
        }
    }

    /// llvm-tblgen makes one record of equal `Class<…>`s. We keep them apart, so compare their contents.
    fn is_same(&mut self, left: &Value, right: &Value) -> bool {
        let all_same = |this: &mut Self, left: Vec<&Value>, right: Vec<&Value>| {
            let compare =
                |this: &mut Self| left.iter().zip(&right).all(|(left, right)| this.is_same(left, right));
            left.len() == right.len() && this.nested(this.graph[this.owner].span, compare).unwrap_or(false)
        };
        self.work += 1;
        match (&left.data, &right.data) {
            (Data::Record(left), Data::Record(right)) if left == right => true,
            (&Data::Record(left), &Data::Record(right)) => {
                match (&self.graph[left].content, &self.graph[right].content) {
                    (Content::Record(left), Content::Record(right))
                        if [left.origin, right.origin] == [Origin::Anonymous; 2]
                            && left.classes == right.classes =>
                    {
                        let (left, right) = (left.clone(), right.clone());
                        let [left, right] = [&left, &right]
                            .map(|record| record.fields.iter().map(|(_, value)| value).collect());
                        all_same(self, left, right)
                    }
                    _ => false,
                }
            }
            (Data::List(_), Data::List(_)) | (Data::Dag(_), Data::Dag(_)) => {
                all_same(self, left.children().collect(), right.children().collect())
            }
            (Data::Int(left), Data::Int(right)) => left == right,
            (Data::Bits(left), Data::Bits(right)) => left == right,
            (Data::String(left), Data::String(right)) => left == right,
            (left, right) => matches!((left, right), (Data::Unset, Data::Unset)),
        }
    }

    fn remove(&mut self, list: &Value, unwanted: &Value, span: Span) -> Evaluated<Data> {
        let (list, unwanted) = (list.expect_list()?, unwanted.expect_list()?);
        self.charge(list.len() * unwanted.len() / 4, span)?;
        let is_kept =
            |element: &&Value| !unwanted.iter().any(|other| self.equals(element, other).unwrap_or(false));
        Ok(Data::List(list.iter().filter(is_kept).cloned().collect()))
    }

    /// The records of a class that are defined by now, by name.
    fn instances(&mut self, ty: &Type, pattern: Option<&Value>, span: Span) -> Evaluated<Data> {
        let &Type::Class(class) = ty else { return Err(Fault::new(span, "`!instances` needs a class")) };
        self.charge(STEPS_PER_PATTERN + self.program.generator_count(), span)?;
        let pattern = pattern.map(posix::compile).transpose()?;
        self.graph[self.owner].is_volatile = true;
        let (program, now) = (self.program, self.now());
        let mut found = Vec::new();
        for unit in program.deriving(&[&class]).into_iter().filter(|&unit| program.position(unit) <= now.0) {
            let id = self.run(unit);
            found.extend(self.defs_of(id).iter().map(|&id| (self.identity(id).0, id)));
        }
        self.charge(found.len(), span)?;
        found.retain(|&(name, id)| {
            self.graph[id].moment < now
                && self.is_a(id, class)
                && pattern.as_ref().is_none_or(|pattern| pattern.is_match(name.as_bytes()))
        });
        found.sort_by_cached_key(|&(name, id)| (record_key(name.as_ref()), self.graph[id].moment));
        self.graph[self.owner].uses.extend(found.iter().map(|&(_, id)| id));
        Ok(Data::List(found.into_iter().map(|(_, id)| Value { data: Data::Record(id), span }).collect()))
    }
}
