//! Statements. One that cannot be read stands in the tree as such, and matters only if it is run.

use super::types::Specifiers;
use super::{Items, Parser, exact};
use crate::cxx::lexer::Kind;
use crate::cxx::tree::{Action, Head, Statement, Variable};

impl Parser<'_> {
    /// Up to a `}` or the end.
    pub(super) fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Items::new();
        while !matches!(self.peek(), "}" | "") {
            statements.push(self.statement());
        }
        exact(statements)
    }

    fn statement(&mut self) -> Statement {
        self.skip_attributes();
        let start = self.at;
        let action = self.attempt(Self::action).unwrap_or_else(|| {
            self.skip_to_end();
            Action::Unsupported("syntax that cannot be read")
        });
        Statement { action, span: self.span_from(start) }
    }

    fn action(&mut self) -> Option<Action> {
        let word = self.peek();
        if matches!(word, "{" | "{}") {
            return self.block().map(Action::Block);
        }
        self.at += 1;
        Some(match word {
            ";" => nothing(),
            "if" => {
                self.eat("constexpr");
                let (head, then) = (self.head()?, self.statement().into());
                Action::If { head, then, otherwise: self.eat("else").then(|| self.statement().into()) }
            }
            "switch" => Action::Switch { head: self.head()?, body: self.block()? },
            "while" => Action::Loop {
                head: self.head()?,
                step: None,
                body: self.statement().into(),
                tests_first: true,
            },
            "do" => {
                let body = self.statement().into();
                self.expect("while")?;
                let head = self.head().filter(|it| it.start.is_none() && it.variable.is_none())?;
                self.eat(";");
                Action::Loop { head, step: None, body, tests_first: false }
            }
            "for" => self.attempt(Self::each).or_else(|| self.counted_loop())?,
            "case" => self.assignment().filter(|_| self.eat(":")).map(|value| Action::Case(Some(value)))?,
            "default" => self.expect(":").map(|()| Action::Case(None))?,
            "return" if self.eat(";") => Action::Return(None),
            "return" => {
                self.expression().filter(|_| self.eat(";")).map(|value| Action::Return(Some(value)))?
            }
            "break" => self.expect(";").map(|()| Action::Break)?,
            "continue" => self.expect(";").map(|()| Action::Continue)?,
            "goto" | "throw" | "try" | "asm" => {
                self.skip_to_end();
                Action::Unsupported(word)
            }
            "using" | "typedef" | "static_assert" | "namespace" => {
                self.skip_to_end();
                nothing()
            }
            _ => {
                self.at -= 1;
                self.local_type().or_else(|| self.label()).or_else(|| self.simple())?
            }
        })
    }

    /// A type that is defined in a function stays unknown, and so do its values.
    fn local_type(&mut self) -> Option<Action> {
        self.attempt(|it| {
            let mut found = Specifiers::default();
            it.specifiers(&mut found);
            matches!(it.peek(), "struct" | "class" | "enum" | "union").then_some(())?;
            while it.kind_at(0) == Some(Kind::Word) || matches!(it.peek(), ":" | "::") {
                it.at += 1;
            }
            (it.peek() == "{").then(|| it.skip_group())?;
            if it.eat(";") {
                return Some(nothing());
            }
            it.variables(&crate::cxx::tree::Type::named("auto"), found).map(Action::Declare)
        })
    }

    fn label(&mut self) -> Option<Action> {
        self.attempt(|it| it.name().filter(|_| it.eat(":")).map(|_| nothing()))
    }

    /// A declaration or an expression, and its `;`.
    fn simple(&mut self) -> Option<Action> {
        let may_declare = !matches!(self.peek_at(1), "." | "->" | "=");
        let declaration = |it: &mut Self| {
            let mut found = Specifiers::default();
            let base = it.base_type(&mut found)?;
            it.variables(&base, found).map(Action::Declare)
        };
        let declared = may_declare.then(|| self.attempt(declaration)).flatten();
        declared.or_else(|| self.expression().filter(|_| self.eat(";")).map(Action::Evaluate))
    }

    fn simple_statement(&mut self) -> Option<Box<Statement>> {
        let start = self.at;
        let action = self.attempt(Self::simple)?;
        Some(Statement { action, span: self.span_from(start) }.into())
    }

    fn variable(&mut self) -> Option<Variable> {
        let mut found = Specifiers::default();
        let base = self.base_type(&mut found)?;
        self.declarator(&base, found).filter(|it| !it.name.is_empty() || !it.bindings.is_empty())
    }

    fn head(&mut self) -> Option<Head> {
        let open = self.at;
        self.skip_group();
        let has_start =
            self.tokens[open.min(self.at)..self.at.min(self.tokens.len())].iter().any(|it| &*it.text == ";");
        self.at = open;
        self.expect("(")?;
        let start = has_start.then(|| self.simple_statement()).flatten();
        let variable = self.attempt(|it| {
            let variable = it.variable().filter(|_| it.peek() == "=")?;
            Some(Box::new(Variable { initializer: it.initializer()?, ..variable }))
        });
        let condition = if variable.is_some() { None } else { Some(self.expression()?.into()) };
        self.expect(")").map(|()| Head { start, variable, condition })
    }

    fn each(&mut self) -> Option<Action> {
        self.expect("(")?;
        let variable = self.variable().filter(|_| self.eat(":"))?.into();
        let range = self.expression().filter(|_| self.eat(")"))?;
        Some(Action::Each { variable, range, body: self.statement().into() })
    }

    fn counted_loop(&mut self) -> Option<Action> {
        self.expect("(")?;
        let start = if self.eat(";") { None } else { Some(self.simple_statement()?) };
        let condition = if self.peek() == ";" { None } else { Some(self.expression()?.into()) };
        self.expect(";")?;
        let step = if self.peek() == ")" { None } else { Some(self.expression()?.into()) };
        self.expect(")")?;
        let head = Head { start, variable: None, condition };
        Some(Action::Loop { head, step, body: self.statement().into(), tests_first: true })
    }
}

fn nothing() -> Action {
    Action::Declare(Vec::new())
}
