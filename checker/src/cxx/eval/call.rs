//! Calls of functions, methods and closures.

use smallvec::SmallVec;

use super::heap::{Cell, Object};
use super::statement::Flow;
use super::{Arg, CellId, Evaluator, Host, Operand, Run, Val, Value};
use crate::cxx::library::{FunctionId, Meaning};
use crate::cxx::resolution::{Family, Membership, Methods};
use crate::cxx::tree::{Action, Expression, Form, Function, Path, Statement, Type, Variable};
use crate::span::{Name, Span, name};

impl<'a, H: Host> Evaluator<'a, H> {
    #[inline]
    pub(super) fn call(&mut self, callee: &Expression, written: &[Expression], span: Span) -> Run<Arg<H>> {
        self.step()?;
        match &callee.form {
            Form::Member { object, member, is_arrow } => {
                self.call_after(object, *is_arrow, member, written, span)
            }
            Form::Name(path) if path.name != name!("assert") => self.call_name(path, written, span),
            Form::Name(_) => self.assertion(written, span).map(|()| Value::Void.into()),
            _ => self.call_value(callee, written, span),
        }
    }

    #[inline(never)]
    fn call_value(&mut self, callee: &Expression, written: &[Expression], span: Span) -> Run<Arg<H>> {
        let (callee, arguments) = (self.value(callee)?, self.operands(written)?);
        self.visit(span);
        self.invoke(callee, &arguments).map(Operand::from)
    }

    #[inline(never)]
    fn call_name(&mut self, path: &Path, written: &[Expression], span: Span) -> Run<Arg<H>> {
        if let Some(place) = self.variable(path) {
            let (callee, arguments) = (self.load(place)?.value, self.operands(written)?);
            self.visit(span);
            return self.invoke(callee, &arguments).map(Operand::from);
        }
        let mut arguments = SmallVec::new();
        self.push_operands(written, &mut arguments)?;
        self.visit(span);
        if let Some(this) = self.frame.this
            && let own = self.heap.object(this)
            && let Some(class) = self.library.implied_class(path, own.class, self.surroundings(span))
        {
            match self.methods_of(own, class, path, arguments.len()) {
                Methods::Only(id) => return self.run_method(this, id, &arguments, &path.arguments),
                Methods::Several => {
                    if let Some(result) =
                        self.call_in_class(this, class, path.name, &arguments, &path.arguments)?
                    {
                        return Ok(result.into());
                    }
                }
                Methods::None => {}
            }
        }
        self.call_free(path, &arguments, span)
    }

    /// `object.member(written)`.
    #[inline(never)]
    fn call_after(
        &mut self,
        object: &Expression,
        is_arrow: bool,
        member: &Path,
        written: &[Expression],
        span: Span,
    ) -> Run<Arg<H>> {
        borrow!(receiver = self.receiver(object, is_arrow));
        if let Value::Object(object) | Value::Address(object) = receiver.value
            && written.is_empty()
            && member.qualifiers.is_empty()
            && member.arguments.is_empty()
            && H::is_settled(self, object)
        {
            self.visit(span);
            return self.get_once(object, receiver, member, is_arrow);
        }
        let mut arguments = SmallVec::new();
        self.push_operands(written, &mut arguments)?;
        self.visit(span);
        self.call_member(receiver, member, is_arrow, &arguments)
    }

    #[inline(always)]
    fn methods_of(&self, object: &Object<H::Item>, class: Name, name: &Path, count: usize) -> Methods {
        match object.stands_for {
            Some(_) => Methods::Several,
            None => self.library.methods_for(name, class, count),
        }
    }

    #[inline]
    fn run_method(
        &mut self,
        object: CellId,
        id: FunctionId,
        arguments: &[Arg<H>],
        types: &[Type],
    ) -> Run<Arg<H>> {
        self.finish(object)?;
        self.run_function(id, &[], Some(object), arguments, types)
    }

    fn get_once(&mut self, object: CellId, receiver: &Arg<H>, getter: &Path, is_arrow: bool) -> Run<Arg<H>> {
        if let Some(&known) = self.gotten.get(&(object, getter.name)) {
            return Ok(known.into());
        }
        let result = self.call_member(receiver, getter, is_arrow, &[])?;
        if result.value.integer().is_some() && result.place.is_none() {
            self.gotten.insert((object, getter.name), result.value);
        }
        Ok(result)
    }

    /// Calls a function pointer, a closure or the like.
    pub(crate) fn invoke(&mut self, callee: Val<H>, arguments: &[Arg<H>]) -> Run<Val<H>> {
        let result = match callee {
            Value::Function(id) if self.library[id].parameters.len() >= arguments.len() => {
                Some(self.call_function(id, arguments)?)
            }
            Value::Closure(id) => Some(self.run_closure(id, arguments)?),
            Value::Object(object) => self.dispatch(object, "operator()".into(), arguments, &[])?,
            Value::Host(item) => H::invoke(self, item, arguments)?,
            _ => None,
        };
        result.map_or_else(|| self.call_unknown(arguments, callee.cause()), Ok)
    }

    /// `None` if the object has no such method with a body.
    pub(crate) fn call_method(
        &mut self,
        object: CellId,
        name: &str,
        arguments: &[Val<H>],
    ) -> Run<Option<Val<H>>> {
        let arguments: Vec<Arg<H>> = arguments.iter().map(|&value| value.into()).collect();
        self.dispatch(object, name.into(), &arguments, &[])
    }

    /// Calls the method of the object's own class, or else of its nearest base.
    pub(crate) fn dispatch(
        &mut self,
        object: CellId,
        name: Name,
        arguments: &[Arg<H>],
        types: &[Type],
    ) -> Run<Option<Val<H>>> {
        self.call_in_class(object, self.heap.class_of(object), name, arguments, types)
    }

    fn call_in_class(
        &mut self,
        object: CellId,
        class: Name,
        name: Name,
        arguments: &[Arg<H>],
        types: &[Type],
    ) -> Run<Option<Val<H>>> {
        let library = self.library;
        if let Some(item) = self.heap.stands_for(object) {
            return H::method(self, &Value::Host(item).into(), &Path::plain(name), arguments);
        }
        for candidates in library.methods(class, name) {
            if let Some(chosen) = self.choose(candidates, arguments) {
                self.finish(object)?;
                return self
                    .run_function(chosen, candidates, Some(object), arguments, types)
                    .map(|it| Some(it.value));
            }
            // An override whose body is missing must not give way to the one that it replaces.
            let is_override =
                |&id: &FunctionId| library[id].is_virtual && library[id].parameters.len() == arguments.len();
            if let Some(&missing) = candidates
                .iter()
                .find(|id| is_override(id))
                .filter(|&&id| !library[id].span.file.is_builtin())
            {
                return self.call_unknown(arguments, Some(library[missing].name_span)).map(Some);
            }
        }
        Ok(None)
    }

    /// Calls a function that stands outside any class, or a static method.
    pub(crate) fn call_function(&mut self, id: FunctionId, arguments: &[Arg<H>]) -> Run<Val<H>> {
        self.run_function(id, &[], None, arguments, &[]).map(|result| result.value)
    }

    /// Calls one particular method, whatever overrides it.
    pub(crate) fn call_on(&mut self, object: CellId, id: FunctionId, arguments: &[Arg<H>]) -> Run<Val<H>> {
        self.run_method(object, id, arguments, &[]).map(|result| result.value)
    }

    /// A call of a name that is no variable and no method of `this`.
    fn call_free(&mut self, path: &Path, arguments: &[Arg<H>], span: Span) -> Run<Arg<H>> {
        let library = self.library;
        let mut prototypes: &[FunctionId] = &[];
        match library.meaning(path, self.surroundings(span)) {
            _ if library.family(path) == Family::Class => {}
            Meaning::Functions(candidates) => match self.choose(candidates, arguments) {
                Some(id) => return self.run_function(id, candidates, None, arguments, &path.arguments),
                None => prototypes = candidates,
            },
            &Meaning::Global(index) => {
                let callee = self.global(index)?.value;
                return self.invoke(callee, arguments).map(Operand::from);
            }
            _ => {}
        }
        if library.names_type(path) {
            return self.construct(path.as_type(), arguments, false).map(Operand::from);
        }
        if let Some(result) = self.built_in_function(path, arguments)? {
            return Ok(result);
        }
        if let Some(result) = H::function(self, path, arguments)? {
            return Ok(result.into());
        }
        for function in prototypes.iter().map(|&id| &library[id]) {
            let written = function
                .parameters
                .iter()
                .zip(arguments)
                .filter(|(it, _)| it.ty.is_reference && !it.ty.is_const);
            let scalars = written.filter(|(_, given)| given.value.integer().is_some());
            scalars
                .filter_map(|(_, given)| given.place)
                .for_each(|place| self.heap.set(place, Value::Unknown(self.site)));
        }
        self.call_unknown(arguments, None).map(Operand::from)
    }

    pub(crate) fn call_member(
        &mut self,
        receiver: &Arg<H>,
        member: &Path,
        is_arrow: bool,
        arguments: &[Arg<H>],
    ) -> Run<Arg<H>> {
        let own = match receiver.value {
            Value::Address(_) | Value::Null if !is_arrow => {
                self.smart_pointer_method(*receiver, member.name, arguments)
            }
            Value::Object(object) | Value::Address(object) => {
                let own = self.heap.object(object);
                let class = member.qualifiers.last().copied().unwrap_or(own.class);
                let result = match self.methods_of(own, class, member, arguments.len()) {
                    Methods::Only(id) => return self.run_method(object, id, arguments, &member.arguments),
                    Methods::Several => {
                        self.call_in_class(object, class, member.name, arguments, &member.arguments)?
                    }
                    Methods::None => None,
                };
                match result {
                    None if self.library.membership(member, class) == Membership::Declared => {
                        let callee = self.field(receiver.value, member.name)?.value;
                        Some(self.invoke(callee, arguments)?.into())
                    }
                    result => result.map(Operand::from),
                }
            }
            Value::List(list) => self.list_method(list, member.name, arguments)?,
            Value::Text(text) => {
                self.text_method(*receiver, text.as_ref(), member.name, arguments)?.map(Operand::from)
            }
            Value::Optional(held) => self.optional_method(*receiver, held, member.name, arguments)?,
            _ => None,
        };
        if let Some(result) = own {
            return Ok(result);
        }
        borrow!(of_host = H::method(self, receiver, member, arguments));
        if let &Some(result) = of_host {
            return Ok(result.into());
        }
        if let Value::List(_) = receiver.value {
            self.spoil(receiver.value, self.site)?;
        }
        self.call_unknown(arguments, receiver.value.cause()).map(Operand::from)
    }

    /// A call of something that has no definition.
    pub(crate) fn call_unknown(&mut self, arguments: &[Arg<H>], cause: Option<Span>) -> Run<Val<H>> {
        let cause = cause.unwrap_or(self.site);
        arguments.iter().try_for_each(|argument| self.spoil(argument.value, cause))?;
        Ok(Value::Unknown(cause))
    }

    /// `candidates` may hold a prototype with default arguments.
    pub(super) fn run_function(
        &mut self,
        id: FunctionId,
        candidates: &[FunctionId],
        this: Option<CellId>,
        arguments: &[Arg<H>],
        types: &[Type],
    ) -> Run<Arg<H>> {
        let function = &self.library[id];
        self.host.note_run(id);
        if H::may_intercept(function)
            && let Some(result) = H::enters(self, id, arguments)?
        {
            return Ok(result.into());
        }
        let mut constants = SmallVec::<[_; 2]>::new();
        for ty in types {
            constants.push(self.template_argument(ty)?);
        }
        self.in_frame(Some(id), &function.scope, this, |run| {
            let known = function.template.iter().zip(&constants).filter(|(_, value)| value.cause().is_none());
            known.for_each(|(&name, &value)| run.bind_value(name, value));
            run.bind_parameters(function, arguments, |run, index| {
                run.default_argument(function, candidates, index)
            })?;
            if let Some(object) = this.filter(|_| function.owner() == Some(function.name)) {
                run.run_initializers(function, object)?;
            }
            run.run_body(function)
        })
    }

    /// The value of a template's argument, which is unknown if it is a type.
    pub(crate) fn template_argument(&mut self, ty: &Type) -> Run<Val<H>> {
        match &ty.size {
            Some(size) if !ty.is_array => self.value(size),
            _ if self.family(ty) != Family::Foreign || ty.is_reference => Ok(self.unknown()),
            _ => self.value(&Expression { form: Form::Name(ty.path.clone()), span: self.site }),
        }
    }

    fn run_closure(&mut self, id: CellId, arguments: &[Arg<H>]) -> Run<Val<H>> {
        let Cell::Closure(closure) = self.heap.cell(id).clone() else { return Ok(self.unknown()) };
        let (library, function) = (self.library, &*closure.function);
        let scope = closure.home.map_or(&[][..], |home| &library[home].scope);
        self.in_frame(closure.home, scope, closure.this, |run| {
            closure.captured.iter().for_each(|&(name, place)| run.locals.push(name, place));
            run.bind_parameters(function, arguments, |_, index| function.parameters.get(index))?;
            run.run_body(function).map(|result| result.value)
        })
    }

    fn bind_parameters<'f>(
        &mut self,
        function: &Function,
        arguments: &[Arg<H>],
        with_default: impl Fn(&Self, usize) -> Option<&'f Variable>,
    ) -> Run<()> {
        for (index, parameter) in function.parameters.iter().enumerate() {
            if let Some(given) = arguments.get(index) {
                self.bind_given(parameter, given)?;
                continue;
            }
            let initial = match with_default(self, index) {
                Some(declared) => self.initial(declared, false)?,
                None => Value::Unknown(parameter.span).into(),
            };
            self.bind(parameter, initial)?;
        }
        Ok(())
    }

    #[inline]
    fn run_body(&mut self, function: &Function) -> Run<Arg<H>> {
        // Most calls are of getters.
        if let [Statement { action: Action::Return(Some(expression)), .. }] = function.statements() {
            self.step()?;
            borrow!(result = self.operand(expression));
            return self.give_back(&result.value, function);
        }
        let flow = match (self.run_all(function.statements()), self.frame.may_have_returned) {
            (Err(super::Halt::Abort { .. }), Some(_)) => Flow::Next,
            (flow, _) => flow?,
        };
        match (flow, self.frame.may_have_returned) {
            (_, Some(cause)) => Ok(Value::Unknown(cause).into()),
            (Flow::Return, _) => self.give_back(&{ self.returned }, function),
            _ => Ok(Value::Void.into()),
        }
    }

    #[inline]
    fn give_back(&mut self, value: &Val<H>, function: &Function) -> Run<Arg<H>> {
        match &function.result {
            Some(ty) => Ok(self.convert(*value, ty)?.into()),
            None => Ok((*value).into()),
        }
    }
}
