//! A function split into statements, and the calls and declarations in it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use crate::cpp::source::{Assignment, Definition, Form, Scanner, Statement, Token};
use crate::span::Span;

const GROWING_METHODS: [&str; 4] = ["push_back(", "emplace_back(", "append(", "insert("];

/// All ranges and offsets count from the start of the file.
pub struct Function<'a> {
    pub definition: Definition<'a>,
    pub body: Statement,
    /// For each variable, where the statements start that change it.
    changes: OnceCell<HashMap<&'a str, Vec<usize>>>,
}

pub struct Parameter<'a> {
    pub name: Token<'a>,
    /// All of it but its default.
    pub declaration: &'a str,
    pub default: Option<Range<usize>>,
}

/// `receiver.name(arguments)`, or the declaration `receiver name(arguments)`.
#[derive(Clone)]
pub struct Call<'a> {
    pub name: Token<'a>,
    pub receiver: &'a str,
    pub arguments: Vec<Range<usize>>,
}

/// Where a local name comes from.
pub enum Declaration<'f, 'a> {
    Parameter(Parameter<'a>),
    /// An assignment that declares it, a loop over a list, or a lambda.
    Statement(&'f Statement, Token<'a>),
}

impl<'a> Declaration<'_, 'a> {
    pub fn name(&self) -> Token<'a> {
        match self {
            Self::Parameter(parameter) => parameter.name,
            Self::Statement(_, name) => *name,
        }
    }
}

impl<'a> Function<'a> {
    pub fn new(definition: Definition<'a>) -> Self {
        Self {
            definition,
            changes: OnceCell::new(),
            body: Statement::of_block(&definition.file().text, definition.body().range()),
        }
    }

    pub fn name(&self) -> &'a str {
        self.definition.name()
    }

    pub fn text(&self, range: &Range<usize>) -> &'a str {
        &self.definition.file().text[range.clone()]
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        Span::new(self.definition.file().id, range.clone())
    }

    pub fn tokens(&self, range: &Range<usize>) -> Scanner<'a> {
        Scanner::new(&self.definition.file().text, range.clone())
    }

    pub fn parameters(&self) -> Vec<Parameter<'a>> {
        let Range { start, end } = self.definition.parameters().range();
        if start + 2 <= end { self.parameters_in(&(start + 1..end)) } else { Vec::new() }
    }

    pub fn parameters_in(&self, list: &Range<usize>) -> Vec<Parameter<'a>> {
        let parameter = |range: Range<usize>| {
            let mut scanner = self.tokens(&range);
            let declaration = scanner.until("=");
            let name = self.tokens(&declaration).filter(|token| token.is_identifier()).last()?;
            let default = scanner.eat("=").then(|| scanner.until(";"));
            Some(Parameter { name, declaration: self.text(&declaration), default })
        };
        split_list(self.tokens(list), true).into_iter().filter_map(parameter).collect()
    }

    /// The call whose name starts at `offset`.
    pub fn call_at(&self, offset: usize) -> Option<Call<'a>> {
        let mut scanner = self.tokens(&(offset..self.definition.span().range().end.max(offset)));
        let name = scanner.next().filter(|name| name.is_identifier() && scanner.eat("("))?;
        let before = self.text(&(0..offset)).trim_end().trim_end_matches(['.', '-', '>', ':']).trim_end();
        let receiver = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..];
        Some(Call { name, receiver, arguments: split_list(scanner, false) })
    }

    /// The names that are followed by `(`.
    pub fn called_in(&self, range: &Range<usize>) -> impl Iterator<Item = Token<'a>> + use<'a> {
        let is_call = |(name, next): &(Token<'a>, Token<'a>)| next.text == "(" && name.is_identifier();
        self.tokens(range).tuple_windows().filter(is_call).map(|(name, _)| name)
    }

    pub fn calls_to(&self, name: &str) -> Vec<Call<'a>> {
        let places = self.definition.occurrences(name);
        places.into_iter().filter_map(|place| self.call_at(place.start as usize)).collect()
    }

    /// The statements that change a variable, in the order of the text. `None` for one that adds to
    /// a list or a string by a method.
    pub fn changes(&self, name: &str) -> impl Iterator<Item = (&Statement, Option<&Assignment>)> {
        let offsets = self.changes.get_or_init(|| {
            let changed = |statement: &Statement| Some((self.changed_by(statement)?, statement.range.start));
            self.body.descendants().filter_map(changed).into_group_map()
        });
        let statements =
            offsets.get(name).into_iter().flatten().filter_map(|&at| self.body.path_to(at).pop());
        statements.map(|statement| match &statement.form {
            Form::Assignment(assignment) => (statement, Some(assignment)),
            _ => (statement, None),
        })
    }

    fn changed_by(&self, statement: &Statement) -> Option<&'a str> {
        match &statement.form {
            Form::Assignment(it) if !it.declares => Some(self.text(&it.name)),
            Form::Other => {
                let (name, rest) = self.text(&statement.range).split_once(['.', '('])?;
                GROWING_METHODS.iter().any(|method| rest.starts_with(method)).then_some(name)
            }
            _ => None,
        }
    }

    pub fn returns_bool(&self) -> bool {
        let head = self.definition.span().range().start..self.definition.name_span().range().start;
        self.tokens(&head).any(|word| word.text == "bool")
    }

    /// What `name` means at `offset`, if it is local.
    pub fn declaration<'f>(&'f self, name: &str, offset: usize) -> Option<Declaration<'f, 'a>> {
        let token = |range: &Range<usize>| {
            Some(Token { text: self.text(range), start: range.start }).filter(|token| token.text == name)
        };
        let among = |parameters: Vec<Parameter<'a>>| {
            parameters.into_iter().find(|it| it.name.text == name).map(Declaration::Parameter)
        };
        let declared_by = |statement: &'f Statement| match &statement.form {
            Form::Assignment(it) if it.declares => Some(Declaration::Statement(statement, token(&it.name)?)),
            Form::Lambda { name, .. } => Some(Declaration::Statement(statement, token(name)?)),
            _ => None,
        };
        let local = self.body.path_to(offset).into_iter().rev().find_map(|scope| match &scope.form {
            Form::Block | Form::Switch { .. } => scope.before(offset).iter().rev().find_map(declared_by),
            Form::ForEach { variable, .. } => Some(Declaration::Statement(scope, token(variable)?)),
            Form::Lambda { parameters, .. } => among(self.parameters_in(parameters)),
            _ => None,
        });
        local.or_else(|| among(self.parameters()))
    }
}

/// Splits at commas, up to a closing parenthesis. Only among parameters is `<` surely a bracket.
fn split_list(mut scanner: Scanner<'_>, has_templates: bool) -> Vec<Range<usize>> {
    let (mut items, mut item) = (Vec::new(), None::<Range<usize>>);
    while let Some(token) = scanner.next().filter(|token| !matches!(token.text, ")" | ";")) {
        match token.text {
            "," => {
                items.extend(item.take());
                continue;
            }
            "(" | "[" | "{" => scanner.skip_group(),
            "<" if has_templates => scanner.skip_angles(),
            _ => {}
        }
        item.get_or_insert(token.range()).end = scanner.position();
    }
    items.extend(item);
    items
}
