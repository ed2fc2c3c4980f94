//! Evaluates expressions.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Evaluator;
use crate::records::fault::{Evaluated, Fault, check_length};
use crate::records::limits::{BYTES_PER_STEP, ELEMENTS_PER_STEP, MAX_VALUE_NESTING};
use crate::records::operators::{lists, numbers, strings};
use crate::records::scope::{Binding, Scope};
use crate::records::tree::{Expr, ExprKind, Iteration, IterationKind, Piece, Type};
use crate::records::{Dag, DagArgument, Data, Value};
use crate::span::{Name, Span};
use crate::stack::with_stack;

/// A hint for where anything is expected but a register, so that none is inferred.
const NO_REGISTER: &Type = &Type::Dag;

impl Evaluator<'_> {
    pub(super) fn eval_as(&mut self, expr: &Expr, scope: &Scope, ty: &Type) -> Value {
        let value = self.eval(expr, scope, ty);
        self.convert_at(value, ty, expr.span)
    }

    /// `expected` is only a hint, for what to make of unknown names.
    pub(super) fn eval(&mut self, expr: &Expr, scope: &Scope, expected: &Type) -> Value {
        if let ExprKind::Constant(data) = &expr.kind {
            self.work += 1;
            return Value { data: data.clone(), span: expr.span };
        }
        match self.nested(expr.span, |this| this.try_eval(expr, scope, expected)) {
            Ok(Ok(value)) => value,
            Ok(Err(fault)) | Err(fault) => self.postpone(fault),
        }
    }

    fn try_eval(&mut self, expr: &Expr, scope: &Scope, expected: &Type) -> Evaluated<Value> {
        let span = expr.span;
        let data = match &expr.kind {
            ExprKind::Constant(data) => data.clone(),
            ExprKind::Local(name) => return self.local(*name, scope, span),
            ExprKind::Scoped(unit) => {
                let id = self.run(*unit);
                self.note_use(id);
                return Ok(self.value_of(id, span));
            }
            ExprKind::Field(name) => return self.field_or_iterator(*name, span),
            ExprKind::RecordName => Data::String(Arc::from(&*self.drafts[self.draft].pending.name)),
            ExprKind::Global(global) => return Ok(self.global(global, span, expected)),
            ExprKind::List(elements, Some(ty)) => {
                Data::List(elements.iter().map(|element| self.eval_as(element, scope, ty)).collect())
            }
            ExprKind::List(elements, None) => Data::List(
                elements.iter().map(|element| self.eval(element, scope, expected.element())).collect(),
            ),
            ExprKind::Bits(parts) => self.join_bits(parts, scope, span)?,
            ExprKind::Dag(nodes) => self.dag(nodes, scope),
            ExprKind::Instance(instance) => self.instantiate(instance, scope, span, expected)?,
            ExprKind::Operator(operator, ty, operands) => {
                return self.operate(*operator, ty.as_ref(), operands, scope, expected, span);
            }
            ExprKind::Iteration(iteration) => return self.iterate(iteration, scope, expected, span),
            ExprKind::Paste(operands) => self.paste(operands, scope, expected, span)?,
            ExprKind::Member(base, name) => {
                if let ExprKind::Instance(instance) = &base.kind {
                    return self.field_of_instance(instance, scope, base.span, *name);
                }
                let base = self.eval(base, scope, NO_REGISTER);
                return self.member(&base, *name);
            }
            ExprKind::BitSlice(base, pieces) => self.slice_bits(base, pieces, scope, span)?,
            ExprKind::Element(base, index) => {
                let (list, index) =
                    (self.eval(base, scope, NO_REGISTER), self.eval(index, scope, &Type::Int));
                match index.as_list() {
                    Some(indices) => select(&list, indices)?,
                    None => return lists::element(list.expect_list()?, &index).cloned(),
                }
            }
            ExprKind::ListSlice(base, pieces) => {
                select(&self.eval(base, scope, NO_REGISTER), &self.indices(pieces, scope, span)?)?
            }
            ExprKind::Ranges(pieces) => Data::List(self.indices(pieces, scope, span)?.into()),
        };
        self.admit(data, span)
    }

    /// Makes a value of new data, if it is within the limits.
    pub(super) fn admit(&mut self, data: Data, span: Span) -> Evaluated<Value> {
        let value = Value { data, span };
        match &value.data {
            Data::String(text) => self.charge(text.len() / BYTES_PER_STEP, span)?,
            Data::Bits(bits) => self.charge(bits.len() / BYTES_PER_STEP, span)?,
            Data::List(_) | Data::Dag(_) => {
                let mut size = 0;
                let outcome = measure(&value, 0, &mut size, span);
                self.charge(size / ELEMENTS_PER_STEP, span)?;
                outcome?;
            }
            _ => {}
        }
        Ok(value)
    }

    fn local(&mut self, name: Name, scope: &Scope, span: Span) -> Evaluated<Value> {
        let (distance, (_, binding)) =
            scope.iter().enumerate().find(|(_, (bound, _))| *bound == name).ok_or(Fault::silent(span))?;
        self.work += distance / 16;
        Ok(match binding {
            Binding::Value(value) => value.clone(),
            Binding::Deferred(expr, scope, ty) => {
                // What is bound to this in turn must wait as well, while the fields can still change.
                if expr.is_late && !self.drafts[self.draft].is_filled {
                    self.try_later();
                    return Err(Fault::silent(span));
                }
                self.eval_as(&expr.expr, scope, ty)
            }
        })
    }

    fn dag(&mut self, nodes: &[(Expr, Option<Arc<str>>)], scope: &Scope) -> Data {
        let mut node = |(expr, name): &(Expr, Option<Arc<str>>), expected: &Type| DagArgument {
            value: self.eval(expr, scope, expected),
            name: name.clone(),
        };
        let operator = node(&nodes[0], NO_REGISTER);
        let arguments = nodes[1..].iter().map(|argument| node(argument, &Type::Any)).collect();
        Data::Dag(Arc::new(Dag { operator, arguments }))
    }

    /// The integers that the pieces of a slice or a loop count through, up or down.
    pub(super) fn indices(&mut self, pieces: &[Piece], scope: &Scope, span: Span) -> Evaluated<Vec<Value>> {
        let mut indices = Vec::new();
        for piece in pieces {
            let first = self.eval(&piece.first, scope, &Type::Int);
            match (&piece.last, first.as_list()) {
                (None, Some(list)) => indices.extend_from_slice(list),
                (None, None) => indices.push(first),
                (Some(last), _) => {
                    let (from, to) = (first.expect_int()?, self.eval(last, scope, &Type::Int).expect_int()?);
                    let distance = from.abs_diff(to);
                    check_length((distance as usize).saturating_add(1), span)?;
                    let int = |step: i64| if from <= to { from + step } else { from - step };
                    indices
                        .extend((0..=distance as i64).map(|step| Value { data: Data::Int(int(step)), span }));
                }
            }
            check_length(indices.len(), span)?;
        }
        self.charge(indices.len(), span)?;
        Ok(indices)
    }

    /// After a string, a word that is no variable stands for itself.
    fn paste(&mut self, operands: &[Expr], scope: &Scope, expected: &Type, span: Span) -> Evaluated<Data> {
        let first = self.eval(&operands[0], scope, expected);
        if first.as_list().is_some() || first.is_error() && matches!(expected, Type::List(_)) {
            let rest = operands[1..].iter().map(|operand| self.eval(operand, scope, expected));
            let is_trailing = |list: &Value| list.as_str() == Some("");
            return lists::concatenate(
                &[first].into_iter().chain(rest.filter(|list| !is_trailing(list))).collect::<Vec<_>>(),
                span,
            );
        }
        let first = self.text_of(&first);
        let rest = operands[1..].iter().map(|operand| match &operand.kind {
            ExprKind::Global(global) if global.may_be_inherited => Err(Fault::silent(span)),
            ExprKind::Global(global) => Ok(Arc::from(&*global.name)),
            _ => {
                let value = self.eval(operand, scope, &Type::String);
                self.text_of(&value)
            }
        });
        strings::join([first].into_iter().chain(rest), "", span)
    }

    fn iterate(
        &mut self,
        iteration: &Iteration,
        scope: &Scope,
        expected: &Type,
        span: Span,
    ) -> Evaluated<Value> {
        let Iteration { kind, variable, sequence, body } = iteration;
        let sequence = self.eval(sequence, scope, &Type::Any);
        let with = |scope: &Scope, element: &Value| scope.with((*variable, Binding::Value(element.clone())));
        let mut elements = Vec::new();
        match kind {
            IterationKind::Map if sequence.as_dag().is_some() => {
                let mapped = map_dag(&sequence, &mut |leaf| self.eval(body, &with(scope, leaf), &Type::Any));
                return self.admit(mapped.data, span);
            }
            IterationKind::Map => {
                let map = |element| self.eval(body, &with(scope, element), expected.element());
                elements.extend(sequence.expect_list()?.iter().map(map));
            }
            IterationKind::Filter => {
                for element in sequence.expect_list()? {
                    if self.eval(body, &with(scope, element), &Type::Int).expect_int()? != 0 {
                        elements.push(element.clone());
                    }
                }
                self.work += sequence.expect_list()?.len();
            }
            IterationKind::Sort => {
                let keyed = |element| (self.eval(body, &with(scope, element), &Type::Any), element);
                let mut keyed: Vec<_> = sequence.expect_list()?.iter().map(keyed).collect();
                keyed.iter().try_for_each(|(key, _)| numbers::order(&keyed[0].0, key).map(drop))?;
                self.charge(keyed.len(), span)?;
                keyed.sort_by(|(left, _), (right, _)| numbers::order(left, right).unwrap_or(Ordering::Equal));
                elements.extend(keyed.into_iter().map(|(_, element)| element.clone()));
            }
            IterationKind::Fold { accumulator, start } => {
                let start = self.eval(start, scope, expected);
                return sequence.expect_list()?.iter().try_fold(start, |sum, element| {
                    self.charge(1, span)?;
                    Ok(self.eval(
                        body,
                        &with(&scope.with((*accumulator, Binding::Value(sum))), element),
                        expected,
                    ))
                });
            }
        }
        self.admit(Data::List(elements.into()), span)
    }
}

fn select(list: &Value, indices: &[Value]) -> Evaluated<Data> {
    let elements = list.expect_list()?;
    indices
        .iter()
        .map(|index| lists::element(elements, index).cloned())
        .collect::<Evaluated<_>>()
        .map(Data::List)
}

fn map_dag(value: &Value, map: &mut impl FnMut(&Value) -> Value) -> Value {
    let Some(dag) = value.as_dag() else { return map(value) };
    let operator = DagArgument { value: map(&dag.operator.value), name: dag.operator.name.clone() };
    let argument =
        |node: &DagArgument| DagArgument { value: map_dag(&node.value, map), name: node.name.clone() };
    let arguments = dag.arguments.iter().map(argument).collect();
    Value { data: Data::Dag(Arc::new(Dag { operator, arguments })), span: value.span }
}

/// Counts shared parts each time, so that whoever walks the value later has a bounded task.
fn measure(value: &Value, depth: usize, size: &mut usize, span: Span) -> Evaluated<()> {
    if depth >= MAX_VALUE_NESTING {
        return Err(Fault::new(
            span,
            format!("this value is nested more than {MAX_VALUE_NESTING} deep, the limit"),
        ));
    }
    *size +=
        value.as_dag().map_or_else(|| value.as_list().map_or(0, <[_]>::len), |dag| 1 + dag.arguments.len());
    check_length(*size, span)?;
    let mut nested = value.children().filter(|child| matches!(child.data, Data::List(_) | Data::Dag(_)));
    nested.try_for_each(|child| with_stack(|| measure(child, depth + 1, size, span)))
}
