//! Runs a function or a closure that has been chosen.

use std::sync::Arc;

use smallvec::SmallVec;

use super::heap::Cell;
use super::statement::Flow;
use super::{Arg, CellId, Evaluator, Halt, Host, Place, Run, Ty, Val, Value};
use crate::cxx::compiled::{Initializer, Routine, Statement};
use crate::cxx::library::FunctionId;

impl<H: Host> Evaluator<'_, H> {
    /// Calls a function that stands outside any class, or a static method.
    pub(crate) fn call_function(&mut self, id: FunctionId, arguments: &[Arg<H>]) -> Run<Val<H>> {
        self.run_function(id, None, arguments, &[]).map(|result| result.value)
    }

    /// Calls one particular method, whatever overrides it.
    pub(crate) fn call_on(&mut self, object: CellId, id: FunctionId, arguments: &[Arg<H>]) -> Run<Val<H>> {
        self.run_method(object, id, arguments, &[]).map(|result| result.value)
    }

    #[inline(never)]
    pub(super) fn run_method(
        &mut self,
        object: CellId,
        id: FunctionId,
        arguments: &[Arg<H>],
        types: &[Arc<Ty<H>>],
    ) -> Run<Arg<H>> {
        if self.heap.object(object).deferred.is_some() {
            let class = self.heap.class_of(object);
            if let Some(member) = self.library.member_apart(class, id) {
                // An edit to their bodies would change this.
                self.library.constructors(class).iter().chain([&id]).for_each(|&it| self.host.note_run(it));
                return self.load_unconstructed(object, member);
            }
            self.finish(object)?;
        }
        self.run_function(id, Some(object), arguments, types)
    }

    #[inline(never)]
    pub(super) fn run_function(
        &mut self,
        id: FunctionId,
        this: Option<CellId>,
        arguments: &[Arg<H>],
        types: &[Arc<Ty<H>>],
    ) -> Run<Arg<H>> {
        let routine = self.compiled.routine::<H>(self.library, id);
        self.host.note_run(id);
        if routine.is_intercepted
            && let Some(result) = H::enters(self, id, arguments)?
        {
            return Ok(result.into());
        }
        if let Some(constant) = routine.constant {
            return self.step().map(|()| Value::Integer(constant).into());
        }
        if routine.first_parameter > 0 {
            return self.run_template(routine, this, arguments, types);
        }
        self.in_frame(routine.own, this, |run| run.run_routine(routine, arguments))
    }

    #[inline(never)]
    fn run_template(
        &mut self,
        routine: &Routine<H::Item>,
        this: Option<CellId>,
        arguments: &[Arg<H>],
        types: &[Arc<Ty<H>>],
    ) -> Run<Arg<H>> {
        let mut constants = SmallVec::<[_; 2]>::from_elem(Value::Void, routine.first_parameter);
        for (constant, ty) in constants.iter_mut().zip(types) {
            *constant =
                Some(self.template_argument(ty)?).filter(|it| it.cause().is_none()).unwrap_or(Value::Void);
        }
        self.in_frame(routine.own, this, |run| {
            constants.iter().for_each(|&value| run.heap.push(value));
            run.run_routine(routine, arguments)
        })
    }

    /// The value of a template's argument, which is unknown if it is a type.
    pub(crate) fn template_argument(&mut self, ty: &Ty<H>) -> Run<Val<H>> {
        match &ty.size {
            Some(size) if !ty.is_array => self.value(size),
            _ => Ok(self.unknown()),
        }
    }

    pub(super) fn run_closure(&mut self, id: CellId, arguments: &[Arg<H>]) -> Run<Arg<H>> {
        let Cell::Closure(closure) = self.heap.cell(id) else { return Ok(self.unknown().into()) };
        let closure = closure.clone();
        self.in_frame(closure.routine.own, closure.this, |run| {
            closure.captured.iter().for_each(|&place| run.heap.push(Value::Reference(place)));
            run.run_routine(&closure.routine, arguments)
        })
    }

    #[inline(always)]
    fn run_routine(&mut self, routine: &Routine<H::Item>, arguments: &[Arg<H>]) -> Run<Arg<H>> {
        if !routine.parameters.is_empty() {
            self.bind_parameters(routine, arguments)?;
        }
        if let (Some(construction), Some(object)) = (&routine.construction, self.frame.this) {
            self.run_initializers(construction, object)?;
        }
        let body = routine.bodies[usize::from(self.skips_idle)].statements::<H>(self.library);
        // Most calls are of getters.
        let [Statement::Return(Some(node))] = body else { return self.run_body(body, routine) };
        self.step()?;
        let mut result = self.operand(node);
        if let Ok(result) = &mut result {
            self.make_result(result, routine)?;
        }
        result
    }

    /// A reference keeps its place, but for one to a constant object or list, which has an identity.
    #[inline(always)]
    fn make_result(&mut self, result: &mut Arg<H>, routine: &Routine<H::Item>) -> Run<()> {
        let has_identity = matches!(result.value, Value::Object(_) | Value::List(_));
        let refers =
            routine.result.as_ref().is_some_and(|ty| ty.is_reference && !(ty.is_const && has_identity));
        let outlives = |place: &Place| !matches!(*place, Place::Local(slot) if slot >= self.frame.first_slot);
        result.place = result.place.filter(|place| refers && outlives(place));
        if let Some(ty) = routine.result.as_ref().filter(|ty| !Self::needs_no_conversion(&result.value, ty)) {
            result.value = self.convert_otherwise(result.value, ty)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn bind_parameters(&mut self, routine: &Routine<H::Item>, arguments: &[Arg<H>]) -> Run<()> {
        for (index, parameter) in routine.parameters.iter().enumerate() {
            match (arguments.get(index), &parameter.initializer) {
                (Some(given), _) => self.bind_given(parameter, given)?,
                (None, Initializer::None) => self.bind(parameter, Value::Unknown(parameter.span).into())?,
                (None, _) => self.initialize_variable(parameter)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn run_body(&mut self, body: &[Statement<H::Item>], routine: &Routine<H::Item>) -> Run<Arg<H>> {
        let flow = match (self.run_all(body), self.frame.may_have_returned) {
            (Err(Halt::Abort { .. }), Some(_)) => Flow::Next,
            (flow, _) => flow?,
        };
        match (flow, self.frame.may_have_returned) {
            (_, Some(cause)) => Ok(Value::Unknown(cause).into()),
            (Flow::Return, _) => {
                let mut result = self.returned;
                self.make_result(&mut result, routine).map(|()| result)
            }
            _ => Ok(Value::Void.into()),
        }
    }
}
