//! Finds the statements that need not run: a constructor of thousands of lines may hold a few dozen
//! that the host tracks.

use super::Compiler;
use crate::cxx::compiled::{Meaning, Node};
use crate::cxx::eval::{Host, may_change};
use crate::cxx::tree::{Action, Expression, Form, Function, Path, Statement, Unary};
use crate::span::Name;
use crate::stack::with_stack;

/// How many calls deep a helper is looked into, which also ends recursion.
const MAX_DEPTH: usize = 5;
/// The most statements that are looked at for one.
const MAX_STATEMENTS: usize = 20_000;
/// The most entries of a table that a block may assign one by one, and still be run.
const MAX_ENTRIES: usize = 64;

/// Goes through a statement, and fails at anything that could show outside it.
struct Search<'r, 'a, H: Host> {
    compiler: &'r Compiler<'a, H>,
    /// Variables that live no longer than the statement, and lambdas that have been looked at.
    own: Vec<Name>,
    ignored_calls: usize,
    depth: usize,
    budget: usize,
}

/// Which jumps stay inside what is being looked at.
#[derive(Clone, Copy, Default)]
struct Inside {
    breakable: bool,
    repeated: bool,
    function: bool,
}

impl<H: Host> Compiler<'_, H> {
    /// Whether it serves only to make calls that the host ignores.
    pub(super) fn is_idle(&self, statement: &Statement) -> bool {
        let mut search =
            Search { compiler: self, own: Vec::new(), ignored_calls: 0, depth: 0, budget: MAX_STATEMENTS };
        !matches!(statement.action, Action::Declare(_))
            && search.statement(statement, Inside::default()).is_some()
            && search.ignored_calls > 0
    }

    /// A long block that only fills one variable or field, as with opcodes, is not run, and the table is unknown.
    pub(super) fn table_filled_by(&self, statements: &[Statement]) -> Option<Node<H::Item>> {
        let path = table_in(statements.first().filter(|_| statements.len() > MAX_ENTRIES)?)?;
        statements.iter().all(|it| table_in(it).is_some_and(|other| other.name == path.name)).then_some(())?;
        Some(self.name(path, statements[0].span)).filter(|table| match table {
            Node::Outer(outer) => outer.rivals.may_be_field && matches!(outer.meaning, Meaning::Undefined),
            other => matches!(other, Node::Local(_)),
        })
    }
}

/// The table in `Table[Name] = Name;`.
fn table_in(statement: &Statement) -> Option<&Path> {
    let Action::Evaluate(expression) = &statement.action else { return None };
    let Form::Assign(None, target, value) = &expression.form else { return None };
    let Form::Index(table, key) = &target.form else { return None };
    match (&table.form, &key.form, &value.form) {
        (Form::Name(table), Form::Name(_), Form::Name(_)) => Some(table),
        _ => None,
    }
}

impl<H: Host> Search<'_, '_, H> {
    fn statement(&mut self, statement: &Statement, mut inside: Inside) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        let count = self.own.len();
        match &statement.action {
            Action::Break => return inside.breakable.then_some(()),
            Action::Continue => return inside.repeated.then_some(()),
            Action::Return(_) => inside.function.then_some(())?,
            Action::Unsupported(_) => return None,
            Action::Switch { .. } => inside.breakable = true,
            Action::Loop { .. } | Action::Each { .. } => (inside.breakable, inside.repeated) = (true, true),
            _ => {}
        }
        statement.children().try_for_each(|child| self.statement(child, inside))?;
        statement.expressions().into_iter().try_for_each(|expression| self.expression(expression))?;
        self.own.truncate(count);
        if let Action::Declare(variables) = &statement.action {
            let is_own = |it: &&crate::cxx::tree::Variable| !it.ty.is_reference && it.ty.pointers == 0;
            self.own.extend(variables.iter().filter(is_own).map(|variable| variable.name));
        }
        Some(())
    }

    fn expression(&mut self, expression: &Expression) -> Option<()> {
        match &expression.form {
            Form::Assign(_, target, _)
            | Form::Step { target, .. }
            | Form::Unary(Unary::AddressOf, target) => self.write(target)?,
            Form::Lambda { function, captures, .. } => {
                captures
                    .iter()
                    .flat_map(|it| it.initializer.expressions())
                    .try_for_each(|it| self.expression(it))?;
                return self.function(function);
            }
            Form::Call(callee, arguments) => {
                let name = callee.path()?.name;
                if H::ignores(&name, arguments) {
                    self.ignored_calls += 1;
                    return Some(());
                }
                self.call(callee, name)?;
            }
            _ => {}
        }
        expression.parts().try_for_each(|part| with_stack(|| self.expression(part)))
    }

    fn write(&self, target: &Expression) -> Option<()> {
        match &target.form {
            Form::Name(path) => self.own.contains(&path.name).then_some(()),
            Form::Member { object, is_arrow: false, .. } | Form::Index(object, _) => self.write(object),
            _ => None,
        }
    }

    fn call(&mut self, callee: &Expression, name: Name) -> Option<()> {
        let Compiler { library, slots, .. } = self.compiler;
        let local = self.compiler.slot_named(name).filter(|_| matches!(callee.form, Form::Name(_)));
        match (&callee.form, local) {
            _ if H::tracks(&name) => None,
            (Form::Name(_), _) if self.own.contains(&name) => Some(()),
            (_, Some(slot)) if slot >= self.compiler.scope.constants => {
                self.function(slots[slot].lambda.as_ref()?)
            }
            (Form::Member { object, .. }, _) if may_change(&name) => self.write(object),
            _ => {
                let defined = library.defined(&name).map(|id| &library[id]);
                defined.filter(|it| !it.span.file.is_builtin()).try_for_each(|it| self.function(it))
            }
        }
    }

    fn function(&mut self, function: &Function) -> Option<()> {
        (self.depth < MAX_DEPTH).then_some(())?;
        let copied = function.parameters.iter().filter(|it| !it.ty.is_reference && it.ty.pointers == 0);
        let count = self.own.len();
        self.own.extend(copied.map(|parameter| parameter.name));
        self.depth += 1;
        function
            .statements()
            .iter()
            .try_for_each(|it| self.statement(it, Inside { function: true, ..Inside::default() }))?;
        self.depth -= 1;
        self.own.truncate(count);
        Some(())
    }
}
