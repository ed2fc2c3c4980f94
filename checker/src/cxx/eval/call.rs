//! Finds what a call means: a function, a method, a closure, or something of the host's.

use std::sync::Arc;

use super::{Arg, CellId, Evaluator, Host, Operand, Place, Run, Ty, Val, Value, may_change};
use crate::cxx::compiled::{Call, Callee, MethodCall, Node, Path};
use crate::cxx::library::FunctionId;
use crate::cxx::members::{Callable, ForClass};
use crate::span::{Name, Span, name};

const USUAL_GETTERS: usize = 14;

impl<H: Host> Evaluator<'_, H> {
    #[inline(never)]
    pub(super) fn call_value(
        &mut self,
        callee: &Node<H::Item>,
        written: &[Node<H::Item>],
        span: Span,
    ) -> Run<Arg<H>> {
        self.step()?;
        let callee = self.value(callee)?;
        self.with_operands(written, |run, arguments| {
            run.come_to(span);
            run.call_callee(callee, arguments)
        })
    }

    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call<H::Item>) -> Run<Arg<H>> {
        self.step()?;
        self.with_operands(&call.arguments, |run, arguments| {
            run.visit(call.site);
            let types = &call.path.arguments;
            if let Some(place) = run.given_constant(call.rivals) {
                return run.call_place(place, arguments);
            }
            if let Some(this) = run.frame.this
                && let own = run.heap.object(this)
                && let Some((class, callable)) =
                    call.members.get(own.class, || run.member_called(call, own.class))
            {
                match callable {
                    Callable::Field => return run.call_place(Place::Field(this, call.path.name), arguments),
                    Callable::Only(id) if own.stands_for.is_none() => {
                        return run.run_method(this, id, arguments, types);
                    }
                    Callable::None if own.stands_for.is_none() => {}
                    _ => {
                        if let Some(result) =
                            run.call_in_class(this, class, call.path.name, arguments, types)?
                        {
                            return Ok(result);
                        }
                    }
                }
            }
            match call.callee {
                Callee::Function(id) => run.run_function(id, None, arguments, types),
                _ => run.call_free(call, arguments),
            }
        })
    }

    /// The class in which a method of `actual` looks for what it calls with no object before the name.
    fn member_called(&self, call: &Call<H::Item>, actual: Name) -> Option<(Name, Callable)> {
        let (library, name) = (self.library, call.path.name);
        call.path.owner.is_none_or(|base| library.derives(actual, base)).then_some(())?;
        if call.rivals.is_declared && library.field(actual, name).is_some() {
            return Some((actual, Callable::Field));
        }
        let class = call
            .class
            .map(|own| call.path.owner.unwrap_or_else(|| library.implied_class(name, own, actual)))?;
        Some((class, library.callable(class, name, call.arguments.len())))
    }

    #[inline(never)]
    fn call_place(&mut self, place: Place, arguments: &[Arg<H>]) -> Run<Arg<H>> {
        let callee = self.load(place)?.value;
        self.call_callee(callee, arguments)
    }

    /// A call of a name that is no method of `this`.
    #[inline(never)]
    fn call_free(&mut self, call: &Call<H::Item>, arguments: &[Arg<H>]) -> Run<Arg<H>> {
        let (library, path) = (self.library, &call.path);
        let prototypes = match &call.callee {
            &Callee::Function(id) => return self.run_function(id, None, arguments, &path.arguments),
            Callee::Overloads(all) => match self.choose(all, arguments) {
                Some(id) => return self.run_function(id, None, arguments, &path.arguments),
                None => all,
            },
            &Callee::Global(index) => {
                let callee = self.global(index)?.value;
                return self.call_callee(callee, arguments);
            }
            Callee::Type(ty) => return self.construct(ty, arguments, false).map(Operand::from),
            Callee::Undefined(prototypes) => prototypes,
        };
        // A method may have stored a function in a field that its class does not declare.
        if let Some(this) = self.frame.this.filter(|_| call.rivals.may_be_field && path.owner.is_none())
            && self.heap.object(this).fields.get(path.name).is_some()
        {
            return self.call_place(Place::Field(this, path.name), arguments);
        }
        if let Some(result) = self.built_in_function(path, arguments)? {
            return Ok(result);
        }
        borrow!(of_host = H::function(self, path, arguments));
        if let &Some(result) = of_host {
            return Ok(result.into());
        }
        for function in prototypes.iter().map(|&id| &library[id]) {
            let written = function
                .parameters
                .iter()
                .zip(arguments)
                .filter(|(it, _)| it.ty.is_reference && !it.ty.is_const);
            for (_, given) in written {
                match (given.among(), given.place) {
                    (Some(among), _) => self.forget_all_but_objects(among),
                    (_, Some(place)) if given.value.integer().is_some() => {
                        self.heap.set(place, Value::Unknown(self.site))
                    }
                    _ => {}
                }
            }
        }
        self.call_unknown(arguments, None).map(Operand::from)
    }

    #[inline(never)]
    pub(super) fn method_call(&mut self, call: &MethodCall<H::Item>) -> Run<Arg<H>> {
        self.step()?;
        borrow!(receiver = self.receiver(&call.object, call.is_arrow));
        let MethodCall { member, is_arrow, callable, .. } = call;
        self.with_operands(&call.arguments, |run, arguments| {
            run.visit(call.site);
            match receiver.value.object() {
                Some(object)
                    if arguments.is_empty()
                        && member.owner.is_none()
                        && member.arguments.is_empty()
                        && H::is_settled(run, object) =>
                {
                    run.get_once(object, receiver, call)
                }
                _ => run.call_known_member(receiver, member, *is_arrow, arguments, callable),
            }
        })
    }

    #[inline(never)]
    fn get_once(&mut self, object: CellId, receiver: &Arg<H>, call: &MethodCall<H::Item>) -> Run<Arg<H>> {
        let key = (object, call.member.name);
        if let Some(&known) = self.reads.gotten.get(&key) {
            return Ok(known.into());
        }
        let result = self.call_known_member(receiver, &call.member, call.is_arrow, &[], &call.callable)?;
        if result.value.integer().is_some() && result.place.is_none() {
            self.reads.gotten.reserve(USUAL_GETTERS.saturating_sub(self.reads.gotten.len()));
            self.reads.gotten.insert(key, result.value);
        }
        Ok(result)
    }

    pub(crate) fn call_member(
        &mut self,
        receiver: &Arg<H>,
        member: &Path<H::Item>,
        is_arrow: bool,
        arguments: &[Arg<H>],
    ) -> Run<Arg<H>> {
        self.call_known_member(receiver, member, is_arrow, arguments, &ForClass::default())
    }

    /// `known` is what earlier calls at the same place have found.
    #[inline(always)]
    fn call_known_member(
        &mut self,
        receiver: &Arg<H>,
        member: &Path<H::Item>,
        is_arrow: bool,
        arguments: &[Arg<H>],
        known: &ForClass<Callable>,
    ) -> Run<Arg<H>> {
        let object = match receiver.value {
            Value::Object(object) => object,
            Value::Address(object) if is_arrow => object,
            Value::Host(_) => return self.call_host_member(receiver, member, arguments),
            _ => return self.call_built_in_member(receiver, member, is_arrow, arguments),
        };
        let own = self.heap.object(object);
        let class = member.owner.unwrap_or(own.class);
        match known.get(class, || self.library.callable(class, member.name, arguments.len())) {
            Callable::Only(id) if own.stands_for.is_none() => {
                self.run_method(object, id, arguments, &member.arguments)
            }
            Callable::None if own.stands_for.is_none() => self.call_host_member(receiver, member, arguments),
            _ => self.call_any_member(object, class, receiver, member, arguments),
        }
    }

    #[inline(never)]
    fn call_any_member(
        &mut self,
        object: CellId,
        class: Name,
        receiver: &Arg<H>,
        member: &Path<H::Item>,
        arguments: &[Arg<H>],
    ) -> Run<Arg<H>> {
        match self.call_in_class(object, class, member.name, arguments, &member.arguments)? {
            Some(result) => Ok(result),
            None if self.library.field(class, member.name).is_some() => {
                self.call_place(Place::Field(object, member.name), arguments)
            }
            None => self.call_host_member(receiver, member, arguments),
        }
    }

    #[inline(never)]
    fn call_built_in_member(
        &mut self,
        receiver: &Arg<H>,
        member: &Path<H::Item>,
        is_arrow: bool,
        arguments: &[Arg<H>],
    ) -> Run<Arg<H>> {
        let own = match receiver.value {
            Value::Address(_) | Value::Null if !is_arrow => {
                self.smart_pointer_method(*receiver, member.name, arguments)
            }
            Value::List(list) => self.list_method(list, member.name, arguments)?,
            Value::Text(text) => {
                self.text_method(*receiver, text.as_ref(), member.name, arguments)?.map(Operand::from)
            }
            Value::Optional(held) => self.optional_method(*receiver, held, member.name, arguments)?,
            _ => None,
        };
        own.map_or_else(|| self.call_host_member(receiver, member, arguments), Ok)
    }

    #[inline(never)]
    fn call_host_member(
        &mut self,
        receiver: &Arg<H>,
        member: &Path<H::Item>,
        arguments: &[Arg<H>],
    ) -> Run<Arg<H>> {
        borrow!(of_host = H::method(self, receiver, member, arguments));
        if let &Some(result) = of_host {
            return Ok(result.into());
        }
        if let Value::List(_) = receiver.value {
            self.spoil(receiver.value, self.site)?;
        }
        if let Some(among) = receiver.among().filter(|_| may_change(&member.name)) {
            self.forget_all_but_objects(among);
        }
        self.call_unknown(arguments, receiver.value.cause()).map(Operand::from)
    }

    /// Calls a function pointer, a closure or the like.
    pub(crate) fn invoke(&mut self, callee: Val<H>, arguments: &[Arg<H>]) -> Run<Val<H>> {
        self.call_callee(callee, arguments).map(|result| result.value)
    }

    fn call_callee(&mut self, callee: Val<H>, arguments: &[Arg<H>]) -> Run<Arg<H>> {
        let result = match callee {
            Value::Function(id) if self.library[id].parameters.len() >= arguments.len() => {
                Some(self.run_function(id, None, arguments, &[])?)
            }
            Value::Closure(id) => Some(self.run_closure(id, arguments)?),
            Value::Object(object) => self.dispatch(object, name!("operator()"), arguments)?,
            Value::Host(item) => H::invoke(self, item, arguments)?.map(Operand::from),
            _ => None,
        };
        result.map_or_else(|| self.call_unknown(arguments, callee.cause()).map(Operand::from), Ok)
    }

    /// `None` if the object has no such method with a body.
    pub(crate) fn call_method(
        &mut self,
        object: CellId,
        name: &str,
        arguments: &[Val<H>],
    ) -> Run<Option<Val<H>>> {
        let arguments: super::expression::Operands<_> = arguments.iter().map(|&value| value.into()).collect();
        Ok(self.dispatch(object, name.into(), &arguments)?.map(|result| result.value))
    }

    /// Calls the method of the object's own class, or else of its nearest base.
    pub(crate) fn dispatch(
        &mut self,
        object: CellId,
        name: Name,
        arguments: &[Arg<H>],
    ) -> Run<Option<Arg<H>>> {
        self.call_in_class(object, self.heap.class_of(object), name, arguments, &[])
    }

    #[inline(never)]
    fn call_in_class(
        &mut self,
        object: CellId,
        class: Name,
        name: Name,
        arguments: &[Arg<H>],
        types: &[Arc<Ty<H>>],
    ) -> Run<Option<Arg<H>>> {
        let library = self.library;
        if let Some(item) = self.heap.stands_for(object) {
            return Ok(
                H::method(self, &Value::Host(item).into(), &Path::plain(name), arguments)?.map(Operand::from)
            );
        }
        for candidates in library.methods(class, name) {
            if let Some(chosen) = self.choose(candidates, arguments) {
                return self.run_method(object, chosen, arguments, types).map(Some);
            }
            // An override whose body is missing must not give way to the one that it replaces.
            let is_override =
                |&id: &FunctionId| library[id].is_virtual && library[id].parameters.len() == arguments.len();
            if let Some(&missing) = candidates
                .iter()
                .find(|id| is_override(id))
                .filter(|&&id| !library[id].span.file.is_builtin())
            {
                return self
                    .call_unknown(arguments, Some(library[missing].name_span))
                    .map(|it| Some(it.into()));
            }
        }
        Ok(None)
    }

    /// A call of something that has no definition.
    pub(crate) fn call_unknown(&mut self, arguments: &[Arg<H>], cause: Option<Span>) -> Run<Val<H>> {
        let cause = cause.unwrap_or(self.site);
        arguments.iter().try_for_each(|argument| self.spoil(argument.value, cause))?;
        Ok(Value::Unknown(cause))
    }
}
