//! Statements.

use super::{Arg, Evaluator, Halt, Host, Operand, Place, Run, Val, Value};
use crate::cxx::tree::{Action, Binary, Expression, Head, Statement, Variable};
use crate::span::Span;

/// How often the body of a loop runs when its condition is unknown: once to spoil what it writes,
/// and once more for what that feeds.
const DOUBTFUL_TURNS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flow<T> {
    Next,
    Break,
    Continue,
    Return(Value<T>),
}

type Flowed<H> = Run<Flow<<H as Host>::Item>>;

impl<H: Host> Evaluator<'_, H> {
    pub(super) fn run_all(&mut self, statements: &[Statement]) -> Flowed<H> {
        if self.skips_table(statements)? {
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

    fn scoped(&mut self, body: impl FnOnce(&mut Self) -> Flowed<H>) -> Flowed<H> {
        let count = self.locals.len();
        let flow = stacker::maybe_grow(1 << 17, 1 << 21, || body(self));
        self.locals.truncate(count);
        flow
    }

    /// For a statement that `break` leaves, and with it any doubt about a `break`.
    fn breakable(&mut self, body: impl FnOnce(&mut Self) -> Flowed<H>) -> Flowed<H> {
        let outer = self.doubt;
        let flow = self.scoped(body);
        let inner = self.doubt;
        self.end_doubt(outer);
        Ok(match (flow?, inner.is_some() && outer.is_none()) {
            (Flow::Break, _) => Flow::Next,
            (left @ (Flow::Return(_) | Flow::Continue), true) => self.join(self.site, &[left, Flow::Next]),
            (flow, _) => flow,
        })
    }

    fn run(&mut self, statement: &Statement) -> Flowed<H> {
        self.step()?;
        if self.is_idle(statement) {
            return Ok(Flow::Next);
        }
        match &statement.action {
            Action::Evaluate(expression) => _ = self.operand(expression)?,
            Action::Declare(variables) => variables.iter().try_for_each(|variable| self.declare(variable))?,
            Action::Block(block) => return self.run_all(block.statements()),
            Action::If { head, then, otherwise } => {
                return self.scoped(|it| it.branch(head, then, otherwise.as_deref()));
            }
            Action::Switch { head, body } => return self.breakable(|it| it.switch(head, body.statements())),
            Action::Loop { head, step, body, tests_first } => {
                return self.breakable(|it| it.repeat(head, step.as_ref(), body, *tests_first));
            }
            Action::Each { variable, range, body } => {
                return self.breakable(|it| it.each(variable, range, body));
            }
            Action::Return(None) => return Ok(Flow::Return(Value::Void)),
            Action::Return(Some(value)) => return Ok(Flow::Return(self.value(value)?)),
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
            self.locals.push((variable.name, place));
            return Ok(());
        }
        let initial = self.initial(variable, false)?;
        self.bind(variable, initial)
    }

    /// `initial` has been converted to the variable's type, and has a place only for a reference.
    pub(super) fn bind(&mut self, variable: &Variable, initial: Arg<H>) -> Run<()> {
        for (index, &name) in variable.bindings.iter().enumerate() {
            let piece = self.piece(initial.value, index)?;
            let place = piece.place.unwrap_or_else(|| self.heap.push(piece.value));
            self.locals.push((name, place));
        }
        let place = initial.place.unwrap_or_else(|| self.heap.push(initial.value));
        self.locals.push((variable.name, place));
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

    fn start(&mut self, head: &Head) -> Run<()> {
        head.start.iter().try_for_each(|start| self.run(start).map(drop))
    }

    fn branch(&mut self, head: &Head, then: &Statement, otherwise: Option<&Statement>) -> Flowed<H> {
        self.start(head)?;
        let condition = self.condition(head)?;
        let arm = |run: &mut Self, arm: Option<&Statement>| arm.map_or(Ok(Flow::Next), |arm| run.run(arm));
        match self.truth(condition)? {
            Ok(holds) => arm(self, if holds { Some(then) } else { otherwise }),
            Err(cause) => {
                let first = self.in_doubt(cause, |run| arm(run, Some(then)))?;
                // An arm that aborts leaves no doubt about the other.
                let Some(first) = first else { return arm(self, otherwise) };
                let second = self.in_doubt(cause, |run| arm(run, otherwise))?;
                Ok(self.join(cause, &[first, second.unwrap_or(first)]))
            }
        }
    }

    fn switch(&mut self, head: &Head, body: &[Statement]) -> Flowed<H> {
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
            let flow = self.in_doubt(cause, |run| run.breakable(|run| run.run_all(&body[entry..])))?;
            flows.extend(flow);
        }
        Ok(self.join(cause, &flows))
    }

    fn repeat(
        &mut self,
        head: &Head,
        step: Option<&Expression>,
        body: &Statement,
        tests_first: bool,
    ) -> Flowed<H> {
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
            let condition = if must_test { self.condition(head)? } else { true.into() };
            must_test = true;
            match self.truth(condition)? {
                Ok(true) => {}
                Ok(false) => return Ok(Flow::Next),
                Err(cause) => return self.repeat_in_doubt(cause, turn),
            }
            match turn(self)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
    }

    fn repeat_in_doubt(&mut self, cause: Span, turn: impl Fn(&mut Self) -> Flowed<H>) -> Flowed<H> {
        let mut flows = vec![Flow::Next];
        for _ in 0..DOUBTFUL_TURNS {
            flows.extend(self.in_doubt(cause, &turn)?.filter(|flow| matches!(flow, Flow::Return(_))));
        }
        Ok(self.join(cause, &flows))
    }

    fn each(&mut self, variable: &Variable, range: &Expression, body: &Statement) -> Flowed<H> {
        let turn = |run: &mut Self, item: Arg<H>| {
            run.scoped(|run| {
                let item = run.pass(item, &variable.ty)?;
                run.bind(variable, item)?;
                run.run(body)
            })
        };
        let range = self.value(range)?;
        let open_end = match self.as_list(range) {
            Some(list) => {
                for index in 0..self.heap.list(list).items.len() {
                    let item = self.load(Place::Element(list, index as i64))?;
                    if let flow @ (Flow::Break | Flow::Return(_)) = turn(self, item)? {
                        return Ok(flow);
                    }
                }
                self.heap.list(list).open_end
            }
            None => Some(range.cause().unwrap_or(self.site)),
        };
        open_end.map_or(Ok(Flow::Next), |cause| {
            self.repeat_in_doubt(cause, |run| turn(run, Operand::from(Value::Unknown(cause))))
        })
    }
}
