//! Statements.

use super::{Arg, Evaluator, Halt, Host, Operand, Place, Run, Val, Value};
use crate::cxx::compiled::{Block, Each, Head, If, Initializer, Loop, Node, Statement, Variable};
use crate::cxx::tree::Binary;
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
    #[inline(never)]
    pub(super) fn run_all(&mut self, statements: &[Statement<H::Item>]) -> Run<Flow> {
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
        let count = self.heap.sizes().0;
        let flow = if self.is_stack_low() { self.on_new_stack(body) } else { body(self) };
        self.end_variables(count);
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
        Ok(flow.map(|flow| (flow, (flow == Flow::Return).then_some(self.returned.value))))
    }

    #[inline(never)]
    fn run(&mut self, statement: &Statement<H::Item>) -> Run<Flow> {
        self.step()?;
        match statement {
            Statement::Evaluate(node) => {
                borrow!(_unused = self.operand(node));
            }
            Statement::Declare(variables) => {
                variables.iter().try_for_each(|variable| self.declare(variable))?
            }
            Statement::Block(block) => return self.run_all(block.statements::<H>(self.library)),
            Statement::If(choice) => return self.branch(choice),
            Statement::Switch(switch) => return self.switch(&switch.0, &switch.1),
            Statement::Loop(repeated) => return self.repeat(repeated),
            Statement::Each(each) => return self.each(each),
            Statement::Return(value) => {
                self.returned = value.as_ref().map_or(Ok(Value::Void.into()), |it| self.operand(it))?;
                return Ok(Flow::Return);
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Case { .. } => {}
            Statement::Spoil(table) => self.spoil_table(&table.0, table.1)?,
            Statement::Unsupported(cause) => return Err(Halt::Unsupported { what: cause.0, span: cause.1 }),
        }
        Ok(Flow::Next)
    }

    #[inline(never)]
    fn spoil_table(&mut self, table: &Node<H::Item>, cause: Span) -> Run<()> {
        let table = self.operand(table)?;
        self.spoil(table.value, cause)?;
        table.place.into_iter().for_each(|place| self.store(place, Value::Unknown(cause)));
        Ok(())
    }

    #[inline]
    fn declare(&mut self, variable: &Variable<H::Item>) -> Run<()> {
        self.come_to(variable.span);
        match &variable.initializer {
            _ if variable.is_static => self.declare_static(variable),
            Initializer::Value(node) => {
                borrow!(given = self.operand(node));
                self.bind_given(variable, given)
            }
            _ => self.initialize_variable(variable),
        }
    }

    #[inline(never)]
    fn declare_static(&mut self, variable: &Variable<H::Item>) -> Run<()> {
        let place = self.static_place(variable, false, |run| Ok(run.initial(variable, false)?.value))?;
        self.bind(
            variable,
            Operand { value: self.heap.get(place).unwrap_or(Value::Void), place: Some(place) },
        )
    }

    #[inline(never)]
    pub(super) fn initialize_variable(&mut self, variable: &Variable<H::Item>) -> Run<()> {
        self.initial(variable, false).and_then(|initial| self.bind(variable, initial))
    }

    /// Initializes the next slot, which is a variable's or a parameter's, from `given`.
    #[inline(always)]
    pub(super) fn bind_given(&mut self, variable: &Variable<H::Item>, given: &Arg<H>) -> Run<()> {
        match Self::referred(given, &variable.ty) {
            Some(place) if variable.bindings == 0 => self.heap.push(Value::Reference(place)),
            None if variable.bindings == 0 && Self::needs_no_conversion(&given.value, &variable.ty) => {
                self.heap.push(given.value)
            }
            _ => return self.bind_converted(variable, given),
        }
        Ok(())
    }

    #[inline(never)]
    fn bind_converted(&mut self, variable: &Variable<H::Item>, given: &Arg<H>) -> Run<()> {
        if variable.bindings > 0 {
            return self.pass(*given, &variable.ty).and_then(|whole| self.bind(variable, whole));
        }
        borrow!(converted = self.convert_otherwise(given.value, &variable.ty));
        self.heap.push(*converted);
        Ok(())
    }

    /// `initial` has been converted to the variable's type, and has a place only for a reference.
    #[inline(never)]
    pub(super) fn bind(&mut self, variable: &Variable<H::Item>, initial: Arg<H>) -> Run<()> {
        for index in 0..variable.bindings as usize {
            let piece = self.piece(initial.value, index)?;
            self.heap.push(piece.place.map_or(piece.value, Value::Reference));
        }
        self.heap.push(initial.place.map_or(initial.value, Value::Reference));
        Ok(())
    }

    #[inline(never)]
    fn condition(&mut self, head: &Head<H::Item>) -> Run<Val<H>> {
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
    fn holds(&mut self, head: &Head<H::Item>) -> Run<Result<bool, Span>> {
        match &head.condition {
            Some(condition) => self.test(condition),
            None => self.condition(head).and_then(|value| self.truth(value)),
        }
    }

    #[inline]
    fn start(&mut self, head: &Head<H::Item>) -> Run<()> {
        head.start.iter().try_for_each(|start| self.run(start).map(drop))
    }

    #[inline]
    fn run_arm(&mut self, arm: Option<&Statement<H::Item>>) -> Run<Flow> {
        arm.map_or(Ok(Flow::Next), |arm| self.run(arm))
    }

    #[inline(never)]
    fn branch(&mut self, choice: &If<H::Item>) -> Run<Flow> {
        self.scoped(|run| {
            run.start(&choice.head)?;
            match run.holds(&choice.head)? {
                Ok(holds) => run.run_arm(if holds { Some(&choice.then) } else { choice.otherwise.as_ref() }),
                Err(cause) => run.run_both_arms(choice, cause),
            }
        })
    }

    #[inline(never)]
    fn run_both_arms(&mut self, If { then, otherwise, .. }: &If<H::Item>, cause: Span) -> Run<Flow> {
        let first = self.possible_arm(cause, |run| run.run(then))?;
        // An arm that aborts makes the other certain.
        let Some(first) = first else { return self.run_arm(otherwise.as_ref()) };
        let second = self.possible_arm(cause, |run| run.run_arm(otherwise.as_ref()))?;
        Ok(self.join(cause, &[first, second.unwrap_or(first)]))
    }

    #[inline(never)]
    fn switch(&mut self, head: &Head<H::Item>, body: &Block<H::Item>) -> Run<Flow> {
        let body = body.statements::<H>(self.library);
        self.breakable(|run| {
            run.start(head)?;
            let subject = run.condition(head)?;
            run.run_cases(subject, body)
        })
    }

    fn run_cases(&mut self, subject: Val<H>, body: &[Statement<H::Item>]) -> Run<Flow> {
        let (mut default, mut possible, mut cause) = (None, Vec::new(), None);
        let mut statements = body.iter().enumerate();
        while let Some((index, statement)) = statements.next() {
            let Statement::Case { label, row, .. } = statement else { continue };
            if let (&Some(row), Value::Host(item)) = (row, subject)
                && let Some(is_among) = H::is_among(self, item, row)
            {
                let more_labels = row.len() - 1;
                if is_among {
                    return self.run_from_label(&body[index + more_labels..]);
                }
                statements.by_ref().take(more_labels).for_each(drop);
                continue;
            }
            let Some(label) = label else {
                default = Some(index);
                continue;
            };
            borrow!(label = self.operand(label));
            let is_equal = self.binary(Binary::Equal, subject, label.value)?;
            match self.truth(is_equal)? {
                Ok(true) => return self.run_from_label(&body[index..]),
                Ok(false) => {}
                Err(why) => {
                    cause = Some(why);
                    possible.push(index);
                }
            }
        }
        let default = default.unwrap_or(body.len());
        let Some(cause) = cause else { return self.run_from_label(&body[default..]) };
        let mut flows = Vec::new();
        let is_last_label = |&index: &usize| !matches!(body.get(index + 1), Some(Statement::Case { .. }));
        for entry in
            possible.into_iter().map(|index| (index..).find(is_last_label).unwrap_or(index)).chain([default])
        {
            let flow =
                self.possible_arm(cause, |run| run.breakable(|run| run.run_from_label(&body[entry..])))?;
            flows.extend(flow);
        }
        Ok(self.join(cause, &flows))
    }

    /// The variables whose declarations it jumps over start unknown.
    fn run_from_label(&mut self, statements: &[Statement<H::Item>]) -> Run<Flow> {
        if let Some(Statement::Case { slots, .. }) = statements.first() {
            self.heap.fill_to(self.frame.first_slot + slots, self.unknown());
        }
        self.run_all(statements)
    }

    #[inline(never)]
    fn repeat(&mut self, Loop { head, step, body, tests_first }: &Loop<H::Item>) -> Run<Flow> {
        let turn = |run: &mut Self| match run.run(body)? {
            Flow::Next | Flow::Continue => {
                step.iter().try_for_each(|it| run.operand(it).map(drop)).map(|()| Flow::Next)
            }
            flow => Ok(flow),
        };
        self.breakable(|run| {
            run.start(head)?;
            let (mut must_test, count) = (*tests_first, run.heap.sizes().0);
            loop {
                run.end_variables(count);
                let holds = if must_test { run.holds(head)? } else { Ok(true) };
                must_test = true;
                match holds {
                    Ok(true) => {}
                    Ok(false) => return Ok(Flow::Next),
                    Err(cause) => return run.repeat_speculatively(cause, turn),
                }
                match turn(run)? {
                    Flow::Next => {}
                    flow => return Ok(flow),
                }
            }
        })
    }

    #[inline(never)]
    fn repeat_speculatively(&mut self, cause: Span, turn: impl Fn(&mut Self) -> Run<Flow>) -> Run<Flow> {
        let mut flows = vec![(Flow::Next, None)];
        for _ in 0..SPECULATIVE_TURNS {
            flows.extend(self.possible_arm(cause, &turn)?.filter(|arm| arm.0 == Flow::Return));
        }
        Ok(self.join(cause, &flows))
    }

    #[inline(never)]
    fn each(&mut self, each: &Each<H::Item>) -> Run<Flow> {
        self.breakable(|run| run.run_for_items(each))
    }

    fn run_for_items(&mut self, Each { variable, range, body }: &Each<H::Item>) -> Run<Flow> {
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
