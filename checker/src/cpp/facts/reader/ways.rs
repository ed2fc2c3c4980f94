//! The chains of calls that lead to a place.

use std::rc::Rc;

use itertools::Itertools;

use super::logic::all;
use super::{Binding, Call, Case, Frame, Function, Reader, Value};
use crate::call::Condition;
use crate::cpp::source::{Form, Statement};

const MAX_CALLERS: usize = 8;
const MAX_WAYS: usize = 1000;

/// One way to get to `offset`, with one value for each parameter and loop variable.
#[derive(Clone)]
pub struct Way<'a> {
    pub frame: Rc<Frame<'a>>,
    pub offset: usize,
    /// Under which its loops run over these lists.
    lists: Condition,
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

    /// When control goes this way.
    pub fn condition(&self, way: &Way<'a>) -> Condition {
        self.along(way, |_| true)
    }

    /// The same, but for early exits.
    pub fn branches(&self, way: &Way<'a>) -> Condition {
        self.along(way, |statement| !matches!(statement.form, Form::Block))
    }

    fn along(&self, way: &Way<'a>, counts: fn(&Statement) -> bool) -> Condition {
        let within = |way: &Way<'a>| {
            let path = way.frame.function.body.path_to(way.offset);
            let parents = path[own_body(&path)..].iter().filter(|it| counts(it));
            all(parents.map(|parent| self.enters(&way.frame, parent, way.offset)))
        };
        all(way.chain().collect_vec().into_iter().rev().map(within).chain([way.lists.clone()]))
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
        let body = own_body(&path);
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
            let frame = self.frame(function);
            ways.push(Way { frame, offset, lists: Condition::ALWAYS, caller: None });
        }
        for (caller, call) in calls {
            let outer = self.step(|| self.ways_within(&caller, call.name.start, is_root, callers_left));
            ways.extend(outer.into_iter().flatten().map(|outer| {
                let base = if body == 0 { self.frame(function) } else { outer.frame.clone() };
                let frame = Self::bind(&base, &parameters, &outer.frame, &call.arguments);
                Way { frame, offset, lists: outer.lists.clone(), caller: Some(Rc::new(outer)) }
            }));
        }
        for statement in path[body..].iter().filter(|it| it.is_loop()) {
            ways = ways.into_iter().flat_map(|way| self.unroll(way, statement)).take(MAX_WAYS + 1).collect();
            self.spend(if ways.len() > MAX_WAYS { super::MAX_STEPS } else { ways.len() });
        }
        ways
    }

    fn callers(&self, function: &Rc<Function<'a>>) -> Vec<(Rc<Function<'a>>, Call<'a>)> {
        let may_call = |(caller, call): &(Rc<Function<'a>>, Call<'a>)| {
            let callees = self.callees(caller, call.receiver, call.name.text, call.arguments.len());
            !Rc::ptr_eq(caller, function) && callees.iter().any(|callee| Rc::ptr_eq(callee, function))
        };
        self.calls_to(function.name())
            .into_iter()
            .take_while(|_| !self.is_exhausted())
            .filter(may_call)
            .collect()
    }

    /// A way for each element, if this is a loop over a known list.
    fn unroll(&self, way: Way<'a>, statement: &Statement) -> Vec<Way<'a>> {
        let Form::ForEach { variable, list } = &statement.form else { return vec![way] };
        let narrow = |way: &Way<'a>, by: &Condition| Way {
            lists: all([way.lists.clone(), by.clone()]),
            ..way.clone()
        };
        let unroll = |list: Case| {
            let way = narrow(&way, &list.condition);
            let Value::List(elements) = list.value else { return vec![way] };
            let with_element = |element: &Case| {
                let frame = way.frame.with([(variable.start, Binding::Element(element.clone()))]);
                Way { frame, ..narrow(&way, &element.condition) }
            };
            elements.iter().map(with_element).collect()
        };
        self.value(&way.frame, list).into_iter().flat_map(unroll).collect()
    }
}

/// Where on a path the innermost lambda is, or else the function.
fn own_body(path: &[&Statement]) -> usize {
    path.iter().rposition(|it| matches!(it.form, Form::Lambda { .. })).unwrap_or(0)
}
