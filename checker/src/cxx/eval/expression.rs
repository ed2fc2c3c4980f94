//! Expressions.

use std::sync::Arc;

use smallvec::SmallVec;

use super::candidates::Candidates;
use super::heap::{Cell, Closure};
use super::{Arg, Evaluator, Host, List, Operand, Place, Run, Val, Value};
use crate::cxx::compiled::{Assignment, Compound, Copied, Member, Node, Operation, Routine, Variable};
use crate::cxx::tree::{Binary, Unary};
use crate::span::{Span, name};

pub(super) type Operands<T> = SmallVec<[Operand<T>; 6]>;

impl<H: Host> Evaluator<'_, H> {
    #[inline]
    pub(super) fn value(&mut self, node: &Node<H::Item>) -> Run<Val<H>> {
        borrow!(operand = self.operand(node));
        Ok(operand.value)
    }

    /// The caller makes the list, which is too large to be worth moving.
    pub(super) fn push_operands(
        &mut self,
        nodes: &[Node<H::Item>],
        operands: &mut Operands<H::Item>,
    ) -> Run<()> {
        for node in nodes {
            borrow!(operand = self.operand(node));
            operands.push(*operand);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn with_operands<T>(
        &mut self,
        nodes: &[Node<H::Item>],
        body: impl FnOnce(&mut Self, &[Arg<H>]) -> Run<T>,
    ) -> Run<T> {
        let mut operands = Operands::new();
        if !nodes.is_empty() {
            self.push_operands(nodes, &mut operands)?;
        }
        body(self, &operands)
    }

    /// Each arm ends in a call that is not inlined, so that this needs no frame and the result is written in place.
    #[inline(never)]
    pub(super) fn operand(&mut self, node: &Node<H::Item>) -> Run<Arg<H>> {
        match node {
            &Node::Integer(integer) => Ok(Value::Integer(integer).into()),
            &Node::Local(slot) => self.local(slot),
            Node::Constant(constant) => {
                self.visit(constant.1);
                Ok(constant.0.into())
            }
            Node::Outer(name) => self.outer(name),
            Node::Member(member) => self.member(member),
            Node::Call(call) => self.call(call),
            Node::MethodCall(call) => self.method_call(call),
            Node::Binary(operation) => self.arithmetic(operation),
            Node::Logical(_) | Node::Not(_) => self.boolean(node),
            Node::Choice(parts) => self.choice(parts),
            Node::Assign(assignment) => self.assignment(assignment),
            Node::Compound(compound) => self.compound(&compound.0, compound.1),
            Node::Deep(inner) => self.deep(inner),
        }
    }

    #[inline(never)]
    fn deep(&mut self, node: &Node<H::Item>) -> Run<Arg<H>> {
        if self.is_stack_low() { self.on_new_stack(|run| run.operand(node)) } else { self.operand(node) }
    }

    /// Evaluates a condition. The inner error is why it is unknown.
    pub(super) fn test(&mut self, node: &Node<H::Item>) -> Run<Result<bool, Span>> {
        let (inner, negation) = match node {
            Node::Logical(operation) => return self.logical(operation),
            Node::Not(not) => (&not.0, Some(&not.1)),
            _ => (node, None),
        };
        borrow!(operand = self.operand(inner));
        negation.into_iter().for_each(|&site| self.visit(site));
        match &operand.value {
            Value::Integer(integer) => Ok(Ok(self.is_nonzero(integer) != negation.is_some())),
            &other => Ok(self.truth(other)?.map(|holds| holds != negation.is_some())),
        }
    }

    #[inline(never)]
    fn boolean(&mut self, node: &Node<H::Item>) -> Run<Arg<H>> {
        Ok(self.test(node)?.map_or_else(Value::Unknown, Value::from).into())
    }

    #[inline(never)]
    fn logical(
        &mut self,
        Operation { operator, left, right, .. }: &Operation<H::Item>,
    ) -> Run<Result<bool, Span>> {
        let decisive = *operator == Binary::Or;
        match self.test(left)? {
            Ok(holds) if holds == decisive => Ok(Ok(decisive)),
            Ok(_) => self.test(right),
            Err(cause) => {
                let right = self.speculate(cause, |run| run.test(right))?;
                Ok(right.filter(|it| *it == Ok(decisive)).unwrap_or(Err(cause)))
            }
        }
    }

    #[inline(never)]
    fn member(&mut self, member: &Member<H::Item>) -> Run<Arg<H>> {
        borrow!(object = self.receiver(&member.object, member.is_arrow));
        self.visit(member.site);
        match object.among() {
            Some((place, cause)) => Ok(self.one_among(Candidates::FieldOfEach(place, member.name), cause)),
            None => self.field(object.value, member.name),
        }
    }

    #[inline(never)]
    fn arithmetic(&mut self, operation: &Operation<H::Item>) -> Run<Arg<H>> {
        borrow!(left = self.operand(&operation.left));
        borrow!(right = self.operand(&operation.right));
        self.visit(operation.site);
        if let (Value::Integer(a) | Value::Enumerator(_, a), Value::Integer(b) | Value::Enumerator(_, b)) =
            (&left.value, &right.value)
            && let Some(result) = a.apply(operation.operator, *b)
        {
            return Ok(Value::Integer(result).into());
        }
        Ok(self.binary(operation.operator, left.value, right.value)?.into())
    }

    #[inline(never)]
    fn compound(&mut self, compound: &Compound<H::Item>, span: Span) -> Run<Arg<H>> {
        match compound {
            Compound::This => Ok(self.frame.this.map_or(Value::Unknown(span), Value::Address).into()),
            Compound::Index(list, index) => {
                borrow!(list = self.operand(list));
                borrow!(index = self.operand(index));
                self.come_to(span);
                match list.among() {
                    Some((place, cause)) => Ok(self.one_among(Candidates::ItemsOfEach(place), cause)),
                    None => self.index(list.value, index.value),
                }
            }
            Compound::Unary(operator, inner) => {
                borrow!(inner = self.operand(inner));
                self.come_to(span);
                self.unary(*operator, *inner)
            }
            &Compound::Step { ref target, by, is_postfix } => self.step_by_one(target, by, is_postfix),
            Compound::Invoke(callee, arguments) => self.call_value(callee, arguments, span),
            Compound::Assertion(claim) => self.assertion(claim.as_ref(), span).map(|()| Value::Void.into()),
            Compound::Tie(targets, value) => self.tie(targets, value),
            Compound::Cast(ty, inner) => self.operand(inner).and_then(|inner| self.pass(inner, ty)),
            Compound::Braces(items) => {
                let items = items.iter().map(|item| self.value(item)).collect::<Run<_>>()?;
                Ok(Value::List(self.heap.add_list(List::of(items))).into())
            }
            Compound::Construct { ty, arguments, is_new } => self.construction(ty, arguments, *is_new, span),
            Compound::SizeOf(inner) => self.size_of(inner, span),
            Compound::Lambda { routine, copied, captures } => self.closure(routine, copied, captures),
        }
    }

    #[inline(never)]
    fn construction(
        &mut self,
        ty: &super::Ty<H>,
        arguments: &[Node<H::Item>],
        is_new: bool,
        span: Span,
    ) -> Run<Arg<H>> {
        self.with_operands(arguments, |run, arguments| {
            run.come_to(span);
            let made =
                if is_new { run.allocate(ty, arguments) } else { run.construct_from_braces(ty, arguments) };
            made.map(Operand::from)
        })
    }

    #[inline(never)]
    fn step_by_one(&mut self, target: &Node<H::Item>, by: Binary, is_postfix: bool) -> Run<Arg<H>> {
        borrow!(target = self.operand(target));
        if let Value::Object(object) = target.value
            && let operator = if by == Binary::Add { name!("operator++") } else { name!("operator--") }
            && self.dispatch(object, operator, &[])?.is_some()
        {
            return Ok(*target);
        }
        let stepped = self.assign_with(Some(by), *target, Value::int(1))?;
        Ok(if is_postfix { target.value.into() } else { stepped })
    }

    /// What stands before `.` or `->`, with pointers followed.
    #[inline]
    pub(super) fn receiver(&mut self, object: &Node<H::Item>, is_arrow: bool) -> Run<Arg<H>> {
        let mut object = self.operand(object);
        if is_arrow
            && let Ok(pointer @ Operand { value: Value::Pointer(_) | Value::Optional(_), .. }) = object
        {
            object = self.unary(Unary::Dereference, pointer);
        }
        object
    }

    #[inline(never)]
    fn choice(&mut self, [condition, then, otherwise]: &[Node<H::Item>; 3]) -> Run<Arg<H>> {
        let cause = match self.test(condition)? {
            Ok(holds) => return self.operand(if holds { then } else { otherwise }),
            Err(cause) => cause,
        };
        let first = self.speculate(cause, |run| run.operand(then))?;
        let second = self.speculate(cause, |run| run.operand(otherwise))?;
        let Some((first, second)) = first.zip(second) else { return Ok(Value::Unknown(cause).into()) };
        let value = if first.value == second.value { first.value } else { Value::Unknown(cause) };
        let place = match first.place.zip(second.place) {
            Some((first, second)) if first == second => Some(first),
            Some((first, second)) => self.one_among(Candidates::Either(first, second), cause).place,
            None => None,
        };
        Ok(Operand { value, place })
    }

    #[inline(never)]
    fn assignment(
        &mut self,
        Assignment { operator, target, zero, value }: &Assignment<H::Item>,
    ) -> Run<Arg<H>> {
        borrow!(given = self.operand(value));
        let mut operand = self.operand(target)?;
        // A class that is never declared still has the fields that its methods write.
        if let (None, Node::Outer(name), Some(this)) = (operand.place, target, self.frame.this) {
            operand.place = Some(Place::Field(this, name.path.name));
        }
        // These values do not show the type of what holds them.
        if let Value::Unknown(_) | Value::Enumerator(..) | Value::Symbol(_) = operand.value
            && let Some(zero) = zero.or_else(|| self.declared_zero(operand.place?))
        {
            let value = operator.map_or(Ok(given.value), |it| self.binary(it, operand.value, given.value))?;
            return self.assign_with(None, Operand { value: Value::Integer(zero), ..operand }, value);
        }
        self.assign_with(*operator, operand, given.value)
    }

    #[inline(never)]
    fn tie(&mut self, targets: &[Node<H::Item>], value: &Node<H::Item>) -> Run<Arg<H>> {
        let value = self.value(value)?;
        for (index, target) in targets.iter().enumerate() {
            let (target, piece) = (self.operand(target)?, self.piece(value, index)?);
            self.assign_with(None, target, piece.value)?;
        }
        Ok(value.into())
    }

    #[inline(never)]
    fn size_of(&mut self, inner: &Node<H::Item>, span: Span) -> Run<Arg<H>> {
        let bytes = |value: Val<H>| value.integer().map(|integer| u64::from(integer.bits()).div_ceil(8));
        let total = match self.value(inner)? {
            Value::List(list) => self.heap.list(list).items.iter().map(|&item| bytes(item)).sum(),
            value => bytes(value),
        };
        Ok(total.map_or(Value::Unknown(span), Value::size).into())
    }

    #[inline(never)]
    fn closure(
        &mut self,
        routine: &Arc<Routine<H::Item>>,
        copied: &[Copied],
        captures: &[Variable<H::Item>],
    ) -> Run<Arg<H>> {
        let (own, around) =
            (self.heap.add_list(List::of(Vec::new())), routine.first_parameter - captures.len());
        let (mut captured, mut held) = (Vec::with_capacity(routine.first_parameter), Vec::new());
        let mut hold = |value| {
            held.push(value);
            Place::Element(own, held.len() as i64 - 1)
        };
        captured.extend((0..around as u32).map(|slot| self.place_of(slot)));
        for &Copied { slot, is_named } in copied {
            let original = self.local(slot)?.value;
            captured[slot as usize] = hold(if is_named { self.copy(original)? } else { original });
        }
        for capture in captures {
            let initial = self.initial(capture, false)?;
            captured.push(initial.place.unwrap_or_else(|| hold(initial.value)));
        }
        self.heap.list_mut(own).items = held;
        let closure = Closure { routine: routine.clone(), captured, this: self.frame.this };
        Ok(Value::Closure(self.heap.add(Cell::Closure(closure.into()))).into())
    }
}
