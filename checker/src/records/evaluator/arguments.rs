//! Binds variables and template arguments.

use super::Evaluator;
use crate::records::Value;
use crate::records::fault::{INVALID_DEFINITION, UNDEFINED_NAME, error};
use crate::records::scope::{Binding, Scope};
use crate::records::tree::{Argument, Bound, Parameter, Type};
use crate::span::{Name, Span};
use crate::spelling::did_you_mean;

/// A use of a class or multiclass.
pub(super) struct Call<'c> {
    pub template: (Name, Span),
    pub parameters: &'c [Parameter],
    pub arguments: &'c [Argument],
    pub span: Span,
    /// It makes a record of its own, so fields in its arguments are another's, and are final.
    pub is_instance: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    Sound,
    /// It has asked for a record or a field that is not there yet.
    TooEarly,
}

type Given = Vec<Option<Binding>>;

impl Evaluator<'_> {
    /// Evaluates at once what can be. llvm-tblgen, too, leaves the rest until the record is complete.
    pub(super) fn bind(&mut self, bound: &Bound, scope: &Scope, ty: &Type) -> Binding {
        if !bound.is_late && self.lazy_owner != Some(self.owner) {
            let outer = self.attempt.replace(Attempt::Sound);
            let value = self.eval_as(&bound.expr, scope, ty);
            if std::mem::replace(&mut self.attempt, outer) == Some(Attempt::Sound) {
                return Binding::Value(value);
            }
        }
        Binding::Deferred(bound.clone(), scope.clone(), ty.clone())
    }

    /// Defers the value that is being tried, if there is one.
    pub(super) fn try_later(&mut self) -> bool {
        self.attempt.as_mut().map(|attempt| *attempt = Attempt::TooEarly).is_some()
    }

    /// The binding of each parameter that has an argument, or lacks both that and a default.
    pub(super) fn bind_given(&mut self, call: &Call, scope: &Scope) -> Given {
        let is_sound = self.spend(call.arguments.len().pow(2) / 64, call.span) && self.check_arguments(call);
        let bind = |(index, Parameter { name, ty, default }): (usize, &Parameter)| {
            let positional = call.arguments.get(index).filter(|argument| argument.name.is_none());
            let is_named_so = |argument: &&Argument| argument.name.is_some_and(|given| given.value == *name);
            Some(match positional.or_else(|| call.arguments.iter().find(is_named_so)) {
                Some(given) if call.is_instance => Binding::Value(self.eval_as(&given.value.expr, scope, ty)),
                Some(given) => self.bind(&given.value, scope, ty),
                None if default.is_some() => return None,
                None => {
                    if is_sound {
                        self.complain(call, call.span, format!("needs a value for `{ty} {name}`"));
                    }
                    Binding::Value(Value::error(call.span))
                }
            })
        };
        call.parameters.iter().enumerate().map(bind).collect()
    }

    /// Adds the parameters to a scope. A default sees those before it.
    pub(super) fn bind_parameters(&mut self, call: &Call, given: Given, mut scope: Scope) -> Scope {
        for (parameter, given) in call.parameters.iter().zip(given) {
            let default =
                || parameter.default.as_ref().map(|default| self.bind(default, &scope, &parameter.ty));
            if let Some(binding) = given.or_else(default) {
                scope = scope.with((parameter.name, binding));
            }
        }
        scope
    }

    /// False if an argument is at fault, in which case it may be the one that seems to be missing.
    fn check_arguments(&mut self, call: &Call) -> bool {
        let is_unreadable = |argument: &Argument| argument.value.expr.is_error();
        if call.arguments.iter().any(is_unreadable) {
            return false;
        }
        let positional = call.arguments.iter().take_while(|argument| argument.name.is_none()).count();
        // The prelude's stand-in may know fewer parameters than the backend's version of LLVM.
        let is_stand_in = call.template.1.file.is_builtin() && call.template.0.starts_with("Register");
        if positional > call.parameters.len() && !is_stand_in {
            let count = call.parameters.len();
            let plural = if count == 1 { "" } else { "s" };
            let span = call.arguments[count].value.expr.span;
            self.complain(
                call,
                span,
                format!("takes {count} template argument{plural}, not {}", call.arguments.len()),
            );
            return false;
        }
        (positional..call.arguments.len()).all(|index| self.check_named(call, positional, index))
    }

    fn check_named(&mut self, call: &Call, positional: usize, index: usize) -> bool {
        let argument = &call.arguments[index];
        let Some(name) = argument.name else {
            self.invalid(argument.value.expr.span, "a positional argument cannot follow a named one");
            return false;
        };
        let names = call.parameters.iter().map(|parameter| parameter.name);
        let Some(place) = names.clone().position(|parameter| parameter == name.value) else {
            let suggestion = did_you_mean(&name.value, names.map(Name::as_ref));
            let message =
                format!("`{}` has no template argument `{}`{suggestion}", call.template.0, name.value);
            self.report(error(UNDEFINED_NAME, name.span, message));
            return false;
        };
        let mut earlier = call.arguments[..index].iter().filter_map(|earlier| earlier.name);
        let is_repeated = place < positional || earlier.any(|earlier| earlier.value == name.value);
        if is_repeated {
            self.invalid(name.span, format!("`{}` is given twice", name.value));
        }
        !is_repeated
    }

    fn complain(&mut self, call: &Call, span: Span, complaint: String) {
        let (name, definition) = call.template;
        let finding = error(INVALID_DEFINITION, span, format!("`{name}` {complaint}"));
        self.report(if definition.file.is_builtin() {
            finding
        } else {
            finding.label(definition, "defined here")
        });
    }
}
