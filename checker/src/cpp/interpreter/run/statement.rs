//! Runs statements and calls.

use smallvec::SmallVec;

use super::{Machine, Outcome, locate, unknown};
use crate::cpp::interpreter::api::Class;
use crate::cpp::interpreter::code::{Case, Code, Local, Operation, Routine, Step};
use crate::cpp::interpreter::value::{List, Value, Width};
use crate::cpp::syntax::BinaryOperator;

enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

impl Machine<'_, '_> {
    pub(super) fn open_frame(&mut self, routine: &Routine) -> Outcome<usize> {
        self.spend(routine.slots / 4)?;
        let frame = self.slots.len();
        self.slots.resize(frame + routine.slots, Value::Nothing);
        Ok(frame)
    }

    pub(super) fn call(&mut self, routine: &Routine, frame: usize, arguments: &[Code]) -> Outcome {
        let caller = self.frame;
        for (index, (local, default)) in routine.parameters.iter().enumerate() {
            let Some(argument) = arguments.get(index).or(default.as_ref()) else {
                return unknown("the call has too few arguments");
            };
            // The defaults come last, and were compiled as part of the callee.
            if index == arguments.len() {
                self.frame = frame;
            }
            let value = self.evaluate(argument)?;
            self.slots[frame + local.slot] = self.bind(*local, value)?;
        }
        self.frame = frame;
        let result = self.body(routine);
        self.frame = caller;
        result
    }

    pub(super) fn body(&mut self, routine: &Routine) -> Outcome {
        match self.block(&routine.body)? {
            Flow::Return(value) => self.convert(routine.result, value),
            _ => Ok(Value::Nothing),
        }
    }

    fn block(&mut self, steps: &[Step]) -> Outcome<Flow> {
        for step in steps {
            match self.nested(|machine| machine.step(step))? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn step(&mut self, step: &Step) -> Outcome<Flow> {
        match step {
            Step::Evaluate(code) => locate(self.perform(code), code.site).map(|()| Flow::Next),
            Step::Declare(local, code) => locate(self.declare(*local, code), code.site).map(|()| Flow::Next),
            Step::If(condition, then, otherwise) => {
                let holds = self.test(condition)?;
                locate(self.block(if holds { then } else { otherwise }), condition.site)
            }
            Step::Loop { condition, step, body, tests_first } => {
                locate(self.repeat(condition, step.as_ref(), body, *tests_first), condition.site)
            }
            Step::ForEach(lists, body) => locate(self.for_each(lists, body), lists[0].1.site),
            Step::Switch(value, cases) => locate(self.switch(value, cases), value.site),
            Step::Return(code) => self.value(code).map(Flow::Return),
            Step::Break => Ok(Flow::Break),
            Step::Continue => Ok(Flow::Continue),
        }
    }

    /// A call beyond the state whose result is dropped is there for its effect, which is unknown.
    fn perform(&mut self, code: &Code) -> Outcome<()> {
        match self.evaluate(code)? {
            Value::Opaque(question) => unknown(format!("cannot tell what `{}` does", question.query)),
            _ => Ok(()),
        }
    }

    fn declare(&mut self, local: Local, code: &Code) -> Outcome<()> {
        let value = self.evaluate(code)?;
        self.slots[self.frame + local.slot] = match (local.class, value) {
            (Class::Integer(Width::BOOL), Value::Opaque(question)) if !local.is_reference => {
                Value::Unasked(question)
            }
            _ => self.bind(local, value)?,
        };
        Ok(())
    }

    fn repeat(
        &mut self,
        condition: &Code,
        step: Option<&Code>,
        body: &[Step],
        mut tests: bool,
    ) -> Outcome<Flow> {
        while !tests || self.test(condition)? {
            tests = true;
            self.spend(1)?;
            match self.block(body)? {
                Flow::Break => break,
                Flow::Next | Flow::Continue => step.map_or(Ok(()), |step| self.perform(step))?,
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn for_each(&mut self, ranges: &[(Local, Code)], body: &[Step]) -> Outcome<Flow> {
        let lists = ranges.iter().map(|(_, range)| self.value(range).and_then(|range| self.list(range)));
        let lists: SmallVec<[List; 2]> = lists.collect::<Outcome<_>>()?;
        for index in 0..lists.iter().map(|&list| self.length(list)).min().unwrap_or(0) {
            self.spend(1)?;
            for ((local, _), &list) in ranges.iter().zip(&lists) {
                self.slots[self.frame + local.slot] = self.bind(*local, self.element(list, index)?)?;
            }
            match self.block(body)? {
                Flow::Break => break,
                Flow::Next | Flow::Continue => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn switch(&mut self, value: &Code, cases: &[Case]) -> Outcome<Flow> {
        let value = self.value(value)?;
        let first = self.first_case(value, cases)?;
        for case in &cases[first..] {
            match self.block(&case.body)? {
                Flow::Break => break,
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn first_case(&mut self, value: Value, cases: &[Case]) -> Outcome<usize> {
        let mut last_label = Value::Nothing;
        for (index, case) in cases.iter().enumerate() {
            let Some(label) = &case.label else { continue };
            last_label = self.value(label)?;
            let matches = self.binary(BinaryOperator::Equal, value, last_label)?;
            if self.truth(matches)? {
                return Ok(index);
            }
        }
        let default = cases.iter().position(|case| case.label.is_none()).unwrap_or(cases.len());
        let first_step = cases.get(default).and_then(|case| case.body.first());
        let aborts = matches!(first_step, Some(Step::Evaluate(Code { operation: Operation::Abort(_), .. })));
        match (value, last_label) {
            // One of the labels must hold, so the abort says only that nobody has told which.
            (Value::Opaque(question), Value::Symbol(label, _)) if aborts => unknown(format!(
                "an assumption such as `{} == {label}` is needed for the switch",
                question.query
            )),
            _ => Ok(default),
        }
    }
}
