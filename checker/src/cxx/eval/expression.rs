//! Expressions, and the names in them.

use smallvec::SmallVec;

use super::heap::{Cell, Closure};
use super::{Arg, CellId, Evaluator, Host, Integer, List, Operand, Place, Run, Source, Val, Value};
use crate::cxx::library::Meaning;
use crate::cxx::resolution::Membership;
use crate::cxx::tree::{Binary, Enumeration, Expression, Form, Function, Path, Unary, Variable};
use crate::span::{Span, name};

impl<H: Host> Evaluator<'_, H> {
    #[inline]
    pub(crate) fn value(&mut self, expression: &Expression) -> Run<Val<H>> {
        borrow!(operand = self.operand(expression));
        Ok(operand.value)
    }

    pub(super) fn operands(&mut self, expressions: &[Expression]) -> Run<SmallVec<[Arg<H>; 4]>> {
        let mut operands = SmallVec::new();
        self.push_operands(expressions, &mut operands).map(|()| operands)
    }

    pub(super) fn push_operands(
        &mut self,
        expressions: &[Expression],
        operands: &mut SmallVec<[Arg<H>; 4]>,
    ) -> Run<()> {
        for expression in expressions {
            borrow!(operand = self.operand(expression));
            operands.push(*operand);
        }
        Ok(())
    }

    /// Each arm ends in a call, which writes its result in place.
    pub(super) fn operand(&mut self, expression: &Expression) -> Run<Arg<H>> {
        let span = expression.span;
        match &expression.form {
            Form::Name(path) => self.name(path, span),
            &Form::Integer(integer) => Ok(Value::Integer(integer).into()),
            _ if self.is_stack_low() => self.on_new_stack(|run| run.operand(expression)),
            Form::Call(callee, arguments) => self.call(callee, arguments, span),
            Form::Member { object, member, is_arrow } => self.member(object, member, *is_arrow, span),
            Form::Binary(Binary::And | Binary::Or, ..) | Form::Unary(Unary::Not, _) => {
                Ok(self.test(expression)?.map_or_else(Value::Unknown, Value::from).into())
            }
            Form::Binary(operator, left, right) => self.arithmetic(*operator, left, right, span),
            Form::Assign(operator, target, value) => self.assignment(*operator, target, value),
            Form::Choice(parts) => self.choice(parts),
            _ => self.compound(expression),
        }
    }

    /// Evaluates a condition. The inner error is why it is unknown.
    pub(super) fn test(&mut self, expression: &Expression) -> Run<Result<bool, Span>> {
        let (inner, is_negated) = match &expression.form {
            _ if self.is_stack_low() => return self.on_new_stack(|run| run.test(expression)),
            Form::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                return self.logical(*operator == Binary::Or, left, right);
            }
            Form::Unary(Unary::Not, inner) => (&**inner, true),
            _ => (expression, false),
        };
        borrow!(operand = self.operand(inner));
        if is_negated {
            self.visit(expression.span);
        }
        match &operand.value {
            Value::Integer(integer) => Ok(Ok(self.is_nonzero(integer) != is_negated)),
            &other => Ok(self.truth(other)?.map(|holds| holds != is_negated)),
        }
    }

    #[inline(never)]
    fn member(&mut self, object: &Expression, member: &Path, is_arrow: bool, span: Span) -> Run<Arg<H>> {
        borrow!(object = self.receiver(object, is_arrow));
        self.visit(span);
        self.field(object.value, member.name)
    }

    #[inline(never)]
    fn arithmetic(
        &mut self,
        operator: Binary,
        left: &Expression,
        right: &Expression,
        span: Span,
    ) -> Run<Arg<H>> {
        borrow!(left = self.operand(left));
        borrow!(right = self.operand(right));
        self.visit(span);
        if let (Value::Integer(a) | Value::Enumerator(_, a), Value::Integer(b) | Value::Enumerator(_, b)) =
            (&left.value, &right.value)
            && let Some(result) = a.apply(operator, *b)
        {
            return Ok(Value::Integer(result).into());
        }
        Ok(self.binary(operator, left.value, right.value)?.into())
    }

    #[inline(never)]
    fn compound(&mut self, expression: &Expression) -> Run<Arg<H>> {
        let span = expression.span;
        let value = match &expression.form {
            Form::Integer(_)
            | Form::Name(_)
            | Form::Call(..)
            | Form::Member { .. }
            | Form::Binary(..)
            | Form::Assign(..)
            | Form::Choice(_) => return self.operand(expression),
            &Form::Text(text) => Value::Text(text),
            Form::Null => Value::Null,
            Form::This => self.frame.this.map_or(Value::Unknown(span), Value::Address),
            Form::Index(list, index) => {
                let (list, index) = (self.value(list)?, self.value(index)?);
                self.visit(span);
                return self.index(list, index);
            }
            Form::Unary(operator, inner) => {
                let inner = self.operand(inner)?;
                self.visit(span);
                return self.unary(*operator, inner);
            }
            &Form::Step { ref target, by, is_postfix } => {
                let target = self.operand(target)?;
                if let Value::Object(object) = target.value
                    && self
                        .call_method(
                            object,
                            if by == Binary::Add { "operator++" } else { "operator--" },
                            &[],
                        )?
                        .is_some()
                {
                    return Ok(target);
                }
                let stepped = self.assign_with(Some(by), target, Value::int(1))?;
                if is_postfix { target.value } else { return Ok(stepped) }
            }
            Form::Cast(ty, inner) => {
                let inner = self.operand(inner)?;
                return self.pass(inner, ty);
            }
            Form::Braces(items) => {
                let items = self.operands(items)?.iter().map(|item| item.value).collect();
                Value::List(self.heap.add_list(List::of(items)))
            }
            Form::Construct { ty, arguments, is_new } => {
                let arguments = self.operands(arguments)?;
                self.visit(span);
                if *is_new {
                    self.allocate(ty, &arguments)?
                } else {
                    self.construct_from_braces(ty, &arguments)?
                }
            }
            Form::SizeOf(inner) => self.size_of(inner)?,
            Form::Lambda { function, copies, captures } => self.closure(function, *copies, captures)?,
            Form::Opaque => Value::Unknown(span),
        };
        Ok(value.into())
    }

    /// What stands before `.` or `->`, with pointers followed.
    #[inline]
    pub(super) fn receiver(&mut self, object: &Expression, is_arrow: bool) -> Run<Arg<H>> {
        let mut object = self.operand(object);
        if is_arrow
            && let Ok(pointer @ Operand { value: Value::Pointer(_) | Value::Optional(_), .. }) = object
        {
            object = self.unary(Unary::Dereference, pointer);
        }
        object
    }

    /// The place of a local variable or of a field of `this`.
    #[inline(always)]
    pub(super) fn variable(&self, path: &Path) -> Option<Place> {
        (!path.is_standard).then_some(())?;
        if path.qualifiers.is_empty()
            && let Some(place) = self.local(path.name)
        {
            return Some(place);
        }
        self.own_field(self.frame.this?, path)
    }

    fn own_field(&self, this: CellId, path: &Path) -> Option<Place> {
        let object = self.heap.object(this);
        let exists = match self.library.membership(path, object.class) {
            Membership::Declared => true,
            Membership::Undeclared => {
                object.fields.contains_key(&path.name) || H::has_field(self, this, path.name)
            }
            Membership::Excluded => false,
        };
        exists.then_some(Place::Field(this, path.name))
    }

    #[inline]
    fn name(&mut self, path: &Path, span: Span) -> Run<Arg<H>> {
        match self.variable(path) {
            Some(place @ Place::Local(index)) => match self.heap.local(index) {
                None | Some(Value::Reference(_)) => self.load(place),
                Some(&value) => Ok(Operand { value, place: Some(place) }),
            },
            Some(place) => self.load(place),
            None => self.outer_name(path, span),
        }
    }

    #[inline(never)]
    fn outer_name(&mut self, path: &Path, span: Span) -> Run<Arg<H>> {
        self.visit(span);
        let library = self.library;
        let value = match *library.meaning(path, self.surroundings(span)) {
            Meaning::Global(index) => return self.global(index),
            Meaning::Enumerator { enumeration, member } => Some(self.enumerator(enumeration, member)?),
            Meaning::Functions(ref all) => {
                let defined = all.iter().find(|&&id| library[id].body.is_some());
                defined.map(|&id| Value::Function(id)).or_else(|| H::name(self, path))
            }
            Meaning::Nothing => H::name(self, path).or_else(|| self.built_in_name(path)),
        };
        Ok(value.unwrap_or(self.unknown()).into())
    }

    pub(super) fn global(&mut self, index: u32) -> Run<Arg<H>> {
        let global = self.library.global(index);
        let initial = |run: &mut Self| {
            run.in_frame(None, &global.scope, None, |run| run.initial(&global.variable, true))
        };
        let Variable { name, ty, span, .. } = &global.variable;
        let place = self.static_place(&global.variable, ty.is_const, |run| {
            let value = initial(run)?.value;
            let is_stale = !ty.is_const && value.integer().is_some() && H::may_have_written(run, *name);
            Ok(if is_stale { Value::Unknown(*span) } else { value })
        })?;
        self.load(place)
    }

    pub(super) fn static_place(
        &mut self,
        variable: &Variable,
        is_constant: bool,
        initial: impl FnOnce(&mut Self) -> Run<Val<H>>,
    ) -> Run<Place> {
        let key = (variable.span, variable.name);
        // A constant counts too, since a pointer may be compared with its address.
        if self.reads.watches_frozen {
            self.reads.sources.insert(Source::Static(key));
        }
        if let Some((place, _)) = self.heap.find_static(key) {
            return Ok(place);
        }
        // An initializer that reads its own variable finds it unknown.
        let place = self.heap.add_static(key, Value::Unknown(variable.span), is_constant);
        let value = self.for_certain(initial)?;
        self.heap.set(place, value);
        Ok(place)
    }

    fn enumerator(&mut self, enumeration: u32, member: u32) -> Run<Val<H>> {
        let enumeration = &self.library.enumerations[enumeration as usize];
        let up_to = &enumeration.members[..=member as usize];
        let (constant, budget) = (&enumeration.constants[member as usize], self.budget);
        if let Some(&known) = constant.get() {
            return Ok(Value::Enumerator(up_to[member as usize].0, known));
        }
        let (name, given) = (up_to[member as usize].0, up_to.iter().rposition(|member| member.1.is_some()));
        let base = match given.and_then(|index| up_to[index].1.as_ref()) {
            None => Value::int(0),
            Some(expression) => {
                let first = given.unwrap_or_default();
                self.in_frame(None, &enumeration.scope, None, |run| {
                    // The members of a scoped enumeration name each other without a qualifier.
                    let earlier = up_to[..first].iter().enumerate().filter(|_| enumeration.is_scoped);
                    for (index, (name, _)) in earlier.filter(|(_, it)| expression.mentions(&it.0)) {
                        let own =
                            run.library.enumerations.iter().position(|it| std::ptr::eq(it, enumeration));
                        let value = run.enumerator(own.unwrap_or_default() as u32, index as u32)?;
                        run.bind_value(*name, value);
                    }
                    run.step().and_then(|()| run.value(expression))
                })?
            }
        };
        let distance = i64::from(member) - given.unwrap_or(0) as i64;
        Ok(match base.integer().map(Integer::promoted) {
            Some(base) => {
                let value = base.with(base.value.wrapping_add(distance));
                if given
                    .and_then(|index| up_to[index].1.as_ref())
                    .is_none_or(|it| self.is_constant(it, enumeration))
                {
                    // It costs no steps, or else a budget would depend on which run came first.
                    (_, self.budget) = (constant.set(value), budget);
                }
                Value::Enumerator(name, value)
            }
            None if distance == 0 && base.cause().is_none() => base,
            None => Value::Symbol(name),
        })
    }

    /// Whether it is made of literals, and of enumerators that have been found to be.
    fn is_constant(&self, expression: &Expression, own: &Enumeration) -> bool {
        let mut is_constant = true;
        expression.visit(&mut |it| {
            is_constant &= match &it.form {
                Form::Integer(_) | Form::Unary(..) | Form::Binary(..) => true,
                Form::Name(path) if path.qualifiers.is_empty() => own
                    .members
                    .iter()
                    .zip(&own.constants)
                    .any(|(member, known)| member.0 == path.name && known.get().is_some()),
                _ => false,
            }
        });
        is_constant
    }

    /// `||` if `decisive` is true, else `&&`.
    fn logical(&mut self, decisive: bool, left: &Expression, right: &Expression) -> Run<Result<bool, Span>> {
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
    fn choice(&mut self, [condition, then, otherwise]: &[Expression; 3]) -> Run<Arg<H>> {
        let cause = match self.test(condition)? {
            Ok(holds) => return self.operand(if holds { then } else { otherwise }),
            Err(cause) => cause,
        };
        let first = self.speculate(cause, |run| run.value(then))?;
        let second = self.speculate(cause, |run| run.value(otherwise))?;
        Ok(first.filter(|_| first == second).unwrap_or(Value::Unknown(cause)).into())
    }

    #[inline(never)]
    fn assignment(
        &mut self,
        operator: Option<Binary>,
        target: &Expression,
        value: &Expression,
    ) -> Run<Arg<H>> {
        let value = self.value(value)?;
        if let Form::Call(callee, targets) = &target.form
            && callee.path().is_some_and(|path| path.name == name!("tie"))
        {
            for (index, target) in targets.iter().enumerate() {
                let (target, piece) = (self.operand(target)?, self.piece(value, index)?);
                self.assign_with(None, target, piece.value)?;
            }
            return Ok(value.into());
        }
        let mut operand = self.operand(target)?;
        // A class that is never declared still has the fields that its methods write.
        if let (None, Form::Name(path), Some(this)) = (operand.place, &target.form, self.frame.this) {
            operand.place = Some(Place::Field(this, path.name));
        }
        self.assign_with(operator, operand, value)
    }

    fn size_of(&mut self, inner: &Expression) -> Run<Val<H>> {
        let named = inner
            .path()
            .and_then(|path| Integer::zero_of(self.library.unaliased(&path.clone().into()).name()));
        let value = named.map_or_else(|| self.value(inner), |zero| Ok(Value::Integer(zero)))?;
        let bytes = |value: Val<H>| value.integer().map(|integer| u64::from(integer.bits()).div_ceil(8));
        let total = match value {
            Value::List(list) => self.heap.list(list).items.iter().map(|&item| bytes(item)).sum(),
            Value::Text(text) if matches!(inner.form, Form::Text(_)) => Some(text.len() as u64 + 1),
            value => bytes(value),
        };
        Ok(total.map_or(Value::Unknown(inner.span), Value::size))
    }

    fn closure(
        &mut self,
        function: &std::sync::Arc<Function>,
        copies: bool,
        captures: &[Variable],
    ) -> Run<Val<H>> {
        let count = self.locals.len();
        captures.iter().try_for_each(|capture| self.declare(capture))?;
        let mut captured = self.locals.since(self.frame.first_local);
        self.locals.truncate(count);
        for (_, place) in captured.iter_mut().filter(|_| copies) {
            let Operand { value, .. } = self.load(*place)?;
            *place = Place::Element(self.heap.boxed(value), 0);
        }
        let closure = Closure {
            function: function.clone(),
            captured,
            this: self.frame.this,
            home: self.frame.function,
        };
        Ok(Value::Closure(self.heap.add(Cell::Closure(closure))))
    }
}
