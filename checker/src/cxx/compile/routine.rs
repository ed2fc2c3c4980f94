//! Functions and variables.

use std::sync::Arc;

use itertools::Itertools;

use super::{Compiler, Slot};
use crate::cxx::compiled::{Construction, Initializer, Routine, Variable};
use crate::cxx::eval::{Host, Integer};
use crate::cxx::tree::{self, Action, Expression, Form, Function};
use crate::span::Name;

impl<H: Host> Compiler<'_, H> {
    pub(super) fn routine(&mut self, function: &Function) -> Routine<H::Item> {
        function.template.iter().for_each(|&name| self.add_slot(name.into()));
        let first_parameter = self.slots.len();
        let parameter = |(index, written): (usize, &tree::Variable)| {
            self.initialized_like(written, self.library.with_default(function, index).unwrap_or(written))
        };
        let parameters: Box<[_]> = function.parameters.iter().enumerate().map(parameter).collect();
        // The defaults do not see them: they may come from a prototype with other names.
        function.parameters.iter().zip(&parameters).for_each(|it| self.add_slots_of(it, None));
        let skipped_idle = self.scope.skips_idle;
        let bodies = [false, true].map(|skips_idle| {
            self.scope.skips_idle = skips_idle;
            self.put_off(function.body.as_ref())
        });
        self.scope.skips_idle = skipped_idle;
        let result = function.result.as_ref().map(|ty| self.ty(ty));
        Routine {
            own: self.scope.own,
            is_intercepted: H::may_intercept(function),
            first_parameter,
            parameters,
            construction: self.construction(function).map(Box::new),
            constant: returned_literal(function).and_then(|it| Some(result.as_ref()?.zero()?.taking(it))),
            result,
            bodies,
        }
    }

    /// Bases come first, and then the members in the order of their declaration.
    fn construction(&mut self, constructor: &Function) -> Option<Construction<H::Item>> {
        let (library, own) = (self.library, constructor.owner().filter(|&it| it == constructor.name)?);
        let class = library.class(own)?;
        let base_of = |name: Name| library.unaliased(&tree::Path::plain(name).into()).path.name;
        let is_base = |name| library.derives(own, base_of(name)) && library.field(own, name).is_none();
        let (named, members): (Vec<_>, Vec<_>) =
            constructor.initializers.iter().partition(|it| is_base(it.0));
        let is_named = |base: Name| named.iter().any(|it| [base, own].contains(&base_of(it.0)));
        let implied = class.bases.iter().filter(|&&base| !is_named(base)).map(|&base| (base, Box::default()));
        let bases = implied.chain(named.iter().map(|it| (base_of(it.0), self.nodes(&it.1)))).collect();
        let position = |name: Name| class.fields.iter().position(|field| field.name == name);
        let members =
            members.into_iter().sorted_by_cached_key(|it| position(it.0)).map(|(name, arguments)| {
                (*name, library.field(own, *name).map(|it| self.ty(&it.1.ty)), self.nodes(arguments))
            });
        Some(Construction { bases, members: members.collect() })
    }

    /// It is not yet in scope.
    pub(super) fn variable(&mut self, variable: &tree::Variable) -> Variable<H::Item> {
        self.initialized_like(variable, variable)
    }

    fn initialized_like(&mut self, variable: &tree::Variable, model: &tree::Variable) -> Variable<H::Item> {
        let initializer = match (&model.initializer, model.initializer.expressions()) {
            (tree::Initializer::None, _) => Initializer::None,
            (tree::Initializer::Arguments(_), arguments) => Initializer::Arguments(self.nodes(arguments)),
            (_, [Expression { form: Form::Braces(items), .. }]) if !variable.ty.is_reference => {
                Initializer::Braces(self.nodes(items))
            }
            (_, value) => Initializer::Value(self.node(&value[0])),
        };
        let tree::Variable { name, is_static, span, .. } = *variable;
        Variable {
            ty: self.ty(&variable.ty),
            initializer,
            bindings: variable.bindings.len() as u32,
            is_static,
            name,
            span,
        }
    }

    pub(super) fn declare(&mut self, variable: &tree::Variable) -> Variable<H::Item> {
        let compiled = self.variable(variable);
        let can_be_assigned = variable.ty.name() != "auto" && !variable.ty.is_const;
        let lambda = match variable.initializer.expressions() {
            [Expression { form: Form::Lambda { function, .. }, .. }] if !can_be_assigned => {
                Some(function.clone())
            }
            _ => None,
        };
        self.add_slots_of((variable, &compiled), lambda);
        compiled
    }

    pub(super) fn add_slots_of(
        &mut self,
        (variable, compiled): (&tree::Variable, &Variable<H::Item>),
        lambda: Option<Arc<Function>>,
    ) {
        variable.bindings.iter().for_each(|&name| self.add_slot(name.into()));
        self.add_slot(Slot {
            name: variable.name,
            lambda,
            is_static: variable.is_static,
            zero: compiled.ty.zero(),
        });
    }
}

fn returned_literal(function: &Function) -> Option<Integer> {
    let [only] = function.span.file.is_builtin().then(|| function.statements())? else { return None };
    if let Action::Return(Some(Expression { form: Form::Integer(literal), .. })) = only.action {
        Some(literal)
    } else {
        None
    }
}
