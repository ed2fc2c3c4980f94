//! Statements.

use super::idle::MAX_ENTRIES;
use super::{Arg, Evaluator, Halt, Host, Operand, Place, Run, Val, Value};
use crate::cxx::tree::{Action, Binary, Expression, Form, Head, Initializer, Statement, Variable};
use crate::span::Span;

/// How often the body of a loop runs when its condition is unknown: once to spoil what it writes,
/// and once more for what that feeds.
const SPECULATIVE_TURNS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    /// The value is in `Evaluator::returned`.
    Return,
}

/// How one of several possible arms ended, and what it returned.
pub(super) type Arm<T> = (Flow, Option<Value<T>>);

impl<H: Host> Evaluator<'_, H> {
    pub(super) fn run_all(&mut self, statements: &[Statement]) -> Run<Flow> {
        if statements.len() > MAX_ENTRIES && self.skips_table(statements)? {
            return Ok(Flow::Next);
        }
        self.scoped(|run| {
            for statement in statements {
                match run.run(statement)? {
                    Flow::Next => {}
                    flow => return Ok(flow),
                }
            }
            Ok(Flow::Next)
        })
    }

    #[inline]
    fn scoped(&mut self, body: impl FnOnce(&mut Self) -> Run<Flow>) -> Run<Flow> {
        let count = self.locals.len();
        let flow = if self.is_stack_low() { self.on_new_stack(body) } else { body(self) };
        self.locals.truncate(count);
        flow
    }

    /// For a statement that `break` leaves, and with it any speculation about a `break`.
    fn breakable(&mut self, body: impl FnOnce(&mut Self) -> Run<Flow>) -> Run<Flow> {
        let outer = self.speculation;
        let flow = self.scoped(body);
        let inner = self.speculation;
        self.end_speculation(outer);
        Ok(match (flow?, inner.is_some() && outer.is_none()) {
            (Flow::Break, _) => Flow::Next,
            (left @ (Flow::Return | Flow::Continue), true) => {
                self.join(self.site, &[(left, None), (Flow::Next, None)])
            }
            (flow, _) => flow,
        })
    }

    /// Gives `None` if it aborts.
    fn possible_arm(
        &mut self,
        cause: Span,
        body: impl FnOnce(&mut Self) -> Run<Flow>,
    ) -> Run<Option<Arm<H::Item>>> {
        let flow = self.speculate(cause, body)?;
        Ok(flow.map(|flow| (flow, (flow == Flow::Return).then_some(self.returned))))
    }

    fn run(&mut self, statement: &Statement) -> Run<Flow> {
        self.step()?;
        if self.skips_idle && self.is_idle(statement) {
            return Ok(Flow::Next);
        }
        match &statement.action {
            Action::Evaluate(expression) => {
                borrow!(_unused = self.operand(expression));
            }
            Action::Declare(variables) => variables.iter().try_for_each(|variable| self.declare(variable))?,
            Action::Block(block) => return self.run_all(block.statements()),
            Action::If { head, then, otherwise } => {
                return self.scoped(|it| it.branch(head, then, otherwise.as_deref()));
            }
            Action::Switch { head, body } => return self.breakable(|it| it.switch(head, body.statements())),
            Action::Loop { head, step, body, tests_first } => {
                return self.breakable(|it| it.repeat(head, step.as_deref(), body, *tests_first));
            }
            Action::Each { variable, range, body } => {
                return self.breakable(|it| it.each(variable, range, body));
            }
            Action::Return(value) => {
                self.returned = value.as_ref().map_or(Ok(Value::Void), |it| self.value(it))?;
                return Ok(Flow::Return);
            }
            Action::Break => return Ok(Flow::Break),
            Action::Continue => return Ok(Flow::Continue),
            Action::Case(_) => {}
            &Action::Unsupported(what) => return Err(Halt::Unsupported { what, span: statement.span }),
        }
        Ok(Flow::Next)
    }

    pub(super) fn declare(&mut self, variable: &Variable) -> Run<()> {
        self.visit(variable.span);
        if variable.is_static {
            let place = self.static_place(variable, false, |run| Ok(run.initial(variable, false)?.value))?;
            self.locals.push(variable.name, place);
            return Ok(());
        }
        match &variable.initializer {
            Initializer::Value(expression) if !matches!(expression.form, Form::Braces(_)) => {
                borrow!(given = self.operand(expression));
                self.bind_given(variable, given)
            }
            _ => self.initial(variable, false).and_then(|initial| self.bind(variable, initial)),
        }
    }

    /// Initializes a variable or a parameter from `given`.
    #[inline]
    pub(super) fn bind_given(&mut self, variable: &Variable, given: &Arg<H>) -> Run<()> {
        let place = match Self::referred(given, &variable.ty) {
            _ if !variable.bindings.is_empty() => {
                return self.pass(*given, &variable.ty).and_then(|whole| self.bind(variable, whole));
            }
            Some(place) => place,
            None => {
                borrow!(converted = self.convert(given.value, &variable.ty));
                self.heap.push(*converted)
            }
        };
        self.locals.push(variable.name, place);
        Ok(())
    }

    /// `initial` has been converted to the variable's type, and has a place only for a reference.
    pub(super) fn bind(&mut self, variable: &Variable, initial: Arg<H>) -> Run<()> {
        for (index, &name) in variable.bindings.iter().enumerate() {
            let piece = self.piece(initial.value, index)?;
            let place = piece.place.unwrap_or_else(|| self.heap.push(piece.value));
            self.locals.push(name, place);
        }
        let place = initial.place.unwrap_or_else(|| self.heap.push(initial.value));
        self.locals.push(variable.name, place);
        Ok(())
    }

    fn condition(&mut self, head: &Head) -> Run<Val<H>> {
        match (&head.variable, &head.condition) {
            (Some(variable), _) => {
                let initial = self.initial(variable, false)?;
                self.bind(variable, initial).map(|()| initial.value)
            }
            (_, Some(condition)) => self.value(condition),
            _ => Ok(true.into()),
        }
    }

    /// The inner error is why it is unknown.
    #[inline]
    fn holds(&mut self, head: &Head) -> Run<Result<bool, Span>> {
        match &head.condition {
            Some(condition) => self.test(condition),
            None => self.condition(head).and_then(|value| self.truth(value)),
        }
    }

    #[inline]
    fn start(&mut self, head: &Head) -> Run<()> {
        head.start.iter().try_for_each(|start| self.run(start).map(drop))
    }

    fn branch(&mut self, head: &Head, then: &Statement, otherwise: Option<&Statement>) -> Run<Flow> {
        self.start(head)?;
        let arm = |run: &mut Self, arm: Option<&Statement>| arm.map_or(Ok(Flow::Next), |arm| run.run(arm));
        match self.holds(head)? {
            Ok(holds) => arm(self, if holds { Some(then) } else { otherwise }),
            Err(cause) => {
                let first = self.possible_arm(cause, |run| arm(run, Some(then)))?;
                // An arm that aborts makes the other certain.
                let Some(first) = first else { return arm(self, otherwise) };
                let second = self.possible_arm(cause, |run| arm(run, otherwise))?;
                Ok(self.join(cause, &[first, second.unwrap_or(first)]))
            }
        }
    }

    #[inline(never)]
    fn switch(&mut self, head: &Head, body: &[Statement]) -> Run<Flow> {
        self.start(head)?;
        let subject = self.condition(head)?;
        let (mut default, mut possible, mut cause) = (None, Vec::new(), None);
        for (index, statement) in body.iter().enumerate() {
            let Action::Case(label) = &statement.action else { continue };
            let Some(label) = label else {
                default = Some(index);
                continue;
            };
            let label = self.value(label)?;
            let is_equal = self.binary(Binary::Equal, subject, label)?;
            match self.truth(is_equal)? {
                Ok(true) => return self.run_all(&body[index..]),
                Ok(false) => {}
                Err(why) => {
                    cause = Some(why);
                    possible.push(index);
                }
            }
        }
        let default = default.unwrap_or(body.len());
        let Some(cause) = cause else { return self.run_all(&body[default..]) };
        let mut flows = Vec::new();
        let is_last_label =
            |&index: &usize| !matches!(body.get(index + 1), Some(Statement { action: Action::Case(_), .. }));
        for entry in
            possible.into_iter().map(|index| (index..).find(is_last_label).unwrap_or(index)).chain([default])
        {
            let flow = self.possible_arm(cause, |run| run.breakable(|run| run.run_all(&body[entry..])))?;
            flows.extend(flow);
        }
        Ok(self.join(cause, &flows))
    }

    #[inline(never)]
    fn repeat(
        &mut self,
        head: &Head,
        step: Option<&Expression>,
        body: &Statement,
        tests_first: bool,
    ) -> Run<Flow> {
        self.start(head)?;
        let turn = |run: &mut Self| match run.run(body)? {
            Flow::Next | Flow::Continue => {
                step.iter().try_for_each(|it| run.value(it).map(drop)).map(|()| Flow::Next)
            }
            flow => Ok(flow),
        };
        let (mut must_test, count) = (tests_first, self.locals.len());
        loop {
            self.locals.truncate(count);
            let holds = if must_test { self.holds(head)? } else { Ok(true) };
            must_test = true;
            match holds {
                Ok(true) => {}
                Ok(false) => return Ok(Flow::Next),
                Err(cause) => return self.repeat_speculatively(cause, turn),
            }
            match turn(self)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
    }

    fn repeat_speculatively(&mut self, cause: Span, turn: impl Fn(&mut Self) -> Run<Flow>) -> Run<Flow> {
        let mut flows = vec![(Flow::Next, None)];
        for _ in 0..SPECULATIVE_TURNS {
            flows.extend(self.possible_arm(cause, &turn)?.filter(|arm| arm.0 == Flow::Return));
        }
        Ok(self.join(cause, &flows))
    }

    #[inline(never)]
    fn each(&mut self, variable: &Variable, range: &Expression, body: &Statement) -> Run<Flow> {
        let turn = |run: &mut Self, item: Arg<H>| {
            run.scoped(|run| {
                run.bind_given(variable, &item)?;
                run.run(body)
            })
        };
        let range = self.value(range)?;
        let open_end = match self.as_list(range) {
            Some(list) => {
                for index in 0..self.heap.list(list).items.len() {
                    let item = self.load(Place::Element(list, index as i64))?;
                    if let flow @ (Flow::Break | Flow::Return) = turn(self, item)? {
                        return Ok(flow);
                    }
                }
                self.heap.list(list).open_end
            }
            None => Some(range.cause().unwrap_or(self.site)),
        };
        open_end.map_or(Ok(Flow::Next), |cause| {
            self.repeat_speculatively(cause, |run| turn(run, Operand::from(Value::Unknown(cause))))
        })
    }
}
