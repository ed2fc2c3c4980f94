//! Finds the statements that need not run: a constructor of thousands of lines may hold a few dozen
//! that the host tracks.

use super::Host;
use crate::cxx::tree::{Action, Expression, Form, Statement};

/// Whether it does nothing but choose among calls that the host ignores.
pub(super) fn is_idle<H: Host>(statement: &Statement) -> bool {
    *statement.is_idle.get_or_init(|| match &statement.action {
        Action::Evaluate(Expression { form: Form::Call(callee, arguments), .. }) => {
            callee.path().is_some_and(|path| H::ignores(&path.name, arguments))
        }
        Action::If { .. } | Action::Each { .. } | Action::Block(_) => {
            let mut children = statement.children().peekable();
            children.peek().is_some() && children.all(is_idle::<H>) && only_asks(statement)
        }
        _ => false,
    })
}

/// A call that is handed something could change it, so only getters count as questions.
fn only_asks(statement: &Statement) -> bool {
    let mut may_write = false;
    for expression in statement.expressions() {
        expression.visit(&mut |inner| {
            may_write |= match &inner.form {
                Form::Assign(..) | Form::Step { .. } => true,
                Form::Call(_, arguments) => !arguments.is_empty(),
                _ => false,
            }
        });
    }
    !may_write
}
