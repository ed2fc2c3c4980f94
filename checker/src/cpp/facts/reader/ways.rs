//! The chains of calls that lead to a place.

use std::rc::Rc;

use super::logic::all;
use super::{Binding, Call, Frame, Function, Reader, Value};
use crate::call::Condition;
use crate::cpp::source::{Form, Statement};

const MAX_CALLERS: usize = 8;
const MAX_WAYS: usize = 1000;

/// One way to get to `offset`, with one value for each parameter and loop variable.
#[derive(Clone)]
pub struct Way<'a> {
    pub frame: Rc<Frame<'a>>,
    pub offset: usize,
    pub condition: Condition,
    /// The way to the call of this function or lambda.
    pub caller: Option<Rc<Way<'a>>>,
}

impl<'a> Way<'a> {
    /// This way and those to its callers, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |way| way.caller.as_deref())
    }

    pub fn root(&self) -> &Rc<Function<'a>> {
        &self.chain().last().unwrap_or(self).frame.function
    }
}

impl<'a> Reader<'a> {
    /// Goes back through callers to a function that `is_root` accepts, or that nothing calls.
    pub fn ways(
        &self,
        function: &Rc<Function<'a>>,
        offset: usize,
        is_root: &dyn Fn(&Function<'a>) -> bool,
    ) -> Vec<Way<'a>> {
        self.ways_within(function, offset, is_root, MAX_CALLERS)
    }

    fn ways_within(
        &self,
        function: &Rc<Function<'a>>,
        offset: usize,
        is_root: &dyn Fn(&Function<'a>) -> bool,
        callers_left: usize,
    ) -> Vec<Way<'a>> {
        let Some(callers_left) = callers_left.checked_sub(1) else { return Vec::new() };
        let path = function.body.path_to(offset);
        let body = path.iter().rposition(|it| matches!(it.form, Form::Lambda { .. })).unwrap_or(0);
        let (parameters, calls) = match &path[body].form {
            Form::Lambda { name, parameters } => {
                let calls = function.calls_to(function.text(name)).into_iter();
                (function.parameters_in(parameters), calls.map(|call| (function.clone(), call)).collect())
            }
            _ if is_root(function) => (Vec::new(), Vec::new()),
            _ => (function.parameters(), self.callers(function)),
        };
        let mut ways = Vec::new();
        if calls.is_empty() && body == 0 {
            let frame = self.frame(&function);
            ways.push(Way { frame, offset, condition: Condition::ALWAYS, caller: None });
        }
        for (caller, call) in calls {
            let outer = self.step(|| self.ways_within(&caller, call.name.start, is_root, callers_left));
            ways.extend(outer.into_iter().flatten().map(|outer| {
                let base = if body == 0 { self.frame(&function) } else { outer.frame.clone() };
                let frame = Self::bind(&base, &parameters, &outer.frame, &call.arguments);
                Way { frame, offset, condition: outer.condition.clone(), caller: Some(Rc::new(outer)) }
            }));
        }
        for statement in &path[body..] {
            ways = ways.into_iter().flat_map(|way| self.descend(way, statement)).take(MAX_WAYS + 1).collect();
            self.spend(if ways.len() > MAX_WAYS { super::MAX_STEPS } else { ways.len() });
        }
        ways
    }

    fn callers(&self, function: &Rc<Function<'a>>) -> Vec<(Rc<Function<'a>>, Call<'a>)> {
        let may_call = |(caller, call): &(Rc<Function<'a>>, Call<'a>)| {
            let callees = self.callees(caller, call.receiver, call.name.text, call.arguments.len());
            !Rc::ptr_eq(caller, function) && callees.iter().any(|callee| Rc::ptr_eq(callee, function))
        };
        self.calls_to(function.name()).into_iter().filter(may_call).collect()
    }

    /// Goes one statement further in: once for each element, if that is a loop over a known list.
    fn descend(&self, way: Way<'a>, statement: &Statement) -> Vec<Way<'a>> {
        let narrow = |way: &Way<'a>, by: Condition| {
            let condition = all([way.condition.clone(), by]);
            (condition != Condition::NEVER).then(|| Way { condition, ..way.clone() })
        };
        let (variable, lists) = match &statement.form {
            Form::ForEach { variable, list } if way.offset >= list.end => {
                (variable, self.value(&way.frame, list))
            }
            _ => return narrow(&way, self.enters(&way.frame, statement, way.offset)).into_iter().collect(),
        };
        let mut ways = Vec::new();
        for list in lists {
            let Some(way) = narrow(&way, list.condition) else { continue };
            let Value::List(elements) = list.value else {
                ways.push(way);
                continue;
            };
            ways.extend(elements.iter().filter_map(|element| {
                let frame = way.frame.with([(variable.start, Binding::Element(element.clone()))]);
                narrow(&Way { frame, ..way.clone() }, element.condition.clone())
            }));
        }
        ways
    }
}
