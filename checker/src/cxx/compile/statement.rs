//! Statements.

use super::Compiler;
use crate::cxx::compiled::{Block, Each, Head, If, Loop, Node, Statement};
use crate::cxx::eval::{Host, Value};
use crate::cxx::tree::{self, Action};
use crate::stack::with_stack;

impl<H: Host> Compiler<'_, H> {
    pub(super) fn statements(&mut self, written: &[tree::Statement]) -> Box<[Statement<H::Item>]> {
        if let Some(table) = self.table_filled_by(written) {
            return [Statement::Spoil((table, written[0].span).into())].into();
        }
        let mut statements: Box<[_]> = written.iter().filter_map(|it| self.statement(it)).collect();
        note_rows(&mut statements);
        match written.first().filter(|_| self.is_overfull) {
            Some(first) => {
                [Statement::Unsupported(("more variables than the limit", first.span).into())].into()
            }
            None => statements,
        }
    }

    /// `None` if it is idle.
    fn statement(&mut self, statement: &tree::Statement) -> Option<Statement<H::Item>> {
        if self.scope.skips_idle && self.is_idle(statement) {
            return None;
        }
        Some(match &statement.action {
            Action::Declare(variables) => {
                Statement::Declare(variables.iter().map(|it| self.declare(it)).collect())
            }
            _ => with_stack(|| self.scoped(|this| this.action(statement))),
        })
    }

    /// The arm of an `if` or the body of a loop, which is a scope of its own even without braces.
    fn inner(&mut self, written: &tree::Statement) -> Statement<H::Item> {
        match self.scoped(|this| this.statement(written)) {
            None => Statement::Declare(Box::default()),
            Some(declaration @ Statement::Declare(_)) => Statement::Block(
                Block { statements: Box::<[_]>::from([declaration]).into(), source: None }.into(),
            ),
            Some(other) => other,
        }
    }

    fn action(&mut self, statement: &tree::Statement) -> Statement<H::Item> {
        match &statement.action {
            Action::Declare(_) => self.inner(statement),
            Action::Evaluate(expression) => Statement::Evaluate(self.node(expression)),
            Action::Block(block) => Statement::Block(self.put_off(Some(block)).into()),
            Action::If { head, then, otherwise } => {
                let (head, then) = (self.head(head), self.inner(then));
                Statement::If(
                    If { head, then, otherwise: otherwise.as_ref().map(|it| self.inner(it)) }.into(),
                )
            }
            Action::Switch { head, body } => {
                Statement::Switch((self.head(head), self.put_off(Some(body))).into())
            }
            Action::Case(label) => Statement::Case {
                label: label.as_ref().map(|it| self.node(it)),
                slots: self.slots.len() as u32,
                row: None,
            },
            &Action::Loop { ref head, ref step, ref body, tests_first } => {
                let head = self.head(head);
                let (step, body) = (step.as_ref().map(|it| self.node(it)), self.inner(body));
                Statement::Loop(Loop { head, step, body, tests_first }.into())
            }
            Action::Each { variable, range, body } => {
                let (range, variable) = (self.node(range), self.declare(variable));
                Statement::Each(Each { variable, range, body: self.inner(body) }.into())
            }
            Action::Return(value) => Statement::Return(value.as_ref().map(|it| self.node(it))),
            Action::Break => Statement::Break,
            Action::Continue => Statement::Continue,
            &Action::Unsupported(what) => Statement::Unsupported((what, statement.span).into()),
        }
    }

    fn head(&mut self, head: &tree::Head) -> Head<H::Item> {
        Head {
            start: head.start.as_ref().and_then(|it| self.statement(it)).map(Box::new),
            variable: head.variable.as_ref().map(|it| self.declare(it).into()),
            condition: head.condition.as_ref().map(|it| self.node(it)),
        }
    }
}

fn note_rows<T>(statements: &mut [Statement<T>]) {
    let symbol = |statement: &Statement<T>| match statement {
        Statement::Case { label: Some(Node::Constant(constant)), .. } => {
            if let Value::Symbol(name) = constant.0 { Some(name) } else { None }
        }
        _ => None,
    };
    for labels in statements.chunk_by_mut(|a, b| symbol(a).is_some() && symbol(b).is_some()) {
        let names = (labels.len() > 1).then(|| labels.iter().filter_map(symbol).collect::<Vec<_>>().into());
        if let Statement::Case { row, .. } = &mut labels[0] {
            *row = names;
        }
    }
}
