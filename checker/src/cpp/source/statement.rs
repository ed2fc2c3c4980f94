//! The control flow of a function, found by scanning. Expressions stay ranges of text, so a
//! constructor of 100 KB costs a parser only the few that are needed.

use std::ops::Range;

use super::scanner::{Scanner, Token};

/// Statements that are nested deeper are not taken apart.
const MAX_NESTING: usize = 100;

/// LLVM's ways to stop for good.
const ABORTS: [&str; 5] =
    ["llvm_unreachable", "report_fatal_error", "reportFatalUsageError", "reportFatalInternalError", "abort"];

#[derive(Debug)]
pub struct Statement {
    pub range: Range<usize>,
    pub form: Form,
    /// Of an `if`, its branches; of anything else, its body.
    pub children: Vec<Statement>,
    /// Whether it is, or holds, a jump or an abort.
    pub may_leave: bool,
}

#[derive(Debug)]
pub enum Form {
    Block,
    If {
        condition: Range<usize>,
    },
    Switch {
        subject: Range<usize>,
    },
    /// `None` is `default`.
    Label(Option<Range<usize>>),
    ForEach {
        variable: Range<usize>,
        list: Range<usize>,
    },
    Loop,
    /// One that is given a name.
    Lambda {
        name: Range<usize>,
        parameters: Range<usize>,
    },
    Return(Range<usize>),
    Break,
    Continue,
    Abort,
    Assignment(Assignment),
    Other,
}

/// It includes a declaration, with or without a value.
#[derive(Debug)]
pub struct Assignment {
    pub name: Range<usize>,
    pub declares: bool,
    /// The first character of `+=` or its kin.
    pub operator: Option<char>,
    pub value: Range<usize>,
}

impl Statement {
    /// `block` includes its braces.
    pub fn of_block(text: &str, block: Range<usize>) -> Self {
        let mut splitter = Splitter { scanner: Scanner::new(text, block.clone()), depth: 0 };
        splitter.statement().unwrap_or_else(|| Self::new(block, Form::Block, Vec::new()))
    }

    fn new(range: Range<usize>, form: Form, children: Vec<Self>) -> Self {
        let may_leave = match form {
            Form::Return(_) | Form::Break | Form::Continue | Form::Abort => true,
            Form::Lambda { .. } => false,
            _ => children.iter().any(|child| child.may_leave),
        };
        Self { range, form, children, may_leave }
    }

    /// This statement and those inside it that hold `offset`, outermost first.
    pub fn path_to(&self, offset: usize) -> Vec<&Self> {
        std::iter::successors(Some(self), |parent| {
            parent.children.get(parent.before(offset).len()).filter(|child| child.range.contains(&offset))
        })
        .collect()
    }

    /// The children that end before `offset`.
    pub fn before(&self, offset: usize) -> &[Self] {
        &self.children[..self.children.partition_point(|child| child.range.end <= offset)]
    }

    /// This statement and all inside it, in the order of the text.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|next| pending.extend(next.children.iter().rev())))
    }

    /// The `return` statements that end the function or lambda whose body this is.
    pub fn returns(&self) -> Vec<&Self> {
        match self.form {
            Form::Return(_) => vec![self],
            _ => self.children.iter().filter(|child| child.may_leave).flat_map(Self::returns).collect(),
        }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.form, Form::Loop | Form::ForEach { .. })
    }
}

struct Splitter<'a> {
    scanner: Scanner<'a>,
    depth: usize,
}

impl<'a> Splitter<'a> {
    /// `None` at the end of the block.
    fn statement(&mut self) -> Option<Statement> {
        let first = self.scanner.peek().filter(|token| token.text != "}")?;
        self.depth += 1;
        let (form, children) = self.compound(first).unwrap_or_else(|| self.simple());
        self.depth -= 1;
        Some(Statement::new(first.start..self.scanner.position(), form, children))
    }

    fn compound(&mut self, first: Token<'a>) -> Option<(Form, Vec<Statement>)> {
        let is_compound =
            matches!(first.text, "{" | "if" | "switch" | "for" | "while" | "do" | "case" | "default");
        if !is_compound || self.depth > MAX_NESTING {
            return None;
        }
        self.scanner.next();
        Some(match first.text {
            "{" => {
                let children = std::iter::from_fn(|| self.statement()).collect();
                self.scanner.next();
                (Form::Block, children)
            }
            "if" => {
                self.scanner.eat("constexpr");
                let (condition, mut branches) = (self.header(), self.body());
                if self.scanner.eat("else") {
                    branches.extend(self.statement());
                }
                (Form::If { condition }, branches)
            }
            "switch" => {
                (Form::Switch { subject: self.header() }, self.statement().map_or(vec![], |it| it.children))
            }
            "case" | "default" => {
                let value = self.scanner.until(":");
                self.scanner.eat(":");
                (Form::Label(Some(value).filter(|_| first.text == "case")), Vec::new())
            }
            "do" => (Form::Loop, self.body()),
            _ => (self.loop_header(), self.body()),
        })
    }

    fn body(&mut self) -> Vec<Statement> {
        self.statement().into_iter().collect()
    }

    /// What is between the next parentheses.
    fn header(&mut self) -> Range<usize> {
        if !self.scanner.eat("(") {
            return 0..0;
        }
        let inside = self.scanner.until(")");
        self.scanner.eat(")");
        inside
    }

    fn loop_header(&mut self) -> Form {
        let header = self.header();
        let mut scanner = self.scanner.within(header);
        let declaration = scanner.until(":");
        match scanner.within(declaration.clone()).last() {
            Some(variable)
                if scanner.eat(":") && scanner.within(declaration).all(|token| token.text != ";") =>
            {
                Form::ForEach { variable: variable.range(), list: scanner.until(";") }
            }
            _ => Form::Loop,
        }
    }

    fn simple(&mut self) -> (Form, Vec<Statement>) {
        let whole = self.scanner.until(";");
        self.scanner.eat(";");
        let mut scanner = self.scanner.within(whole.clone());
        let form = match scanner.next().map(|token| token.text) {
            Some("return") => Form::Return(scanner.until(";")),
            Some("break") => Form::Break,
            Some("continue") => Form::Continue,
            Some(name) if ABORTS.contains(&name) => Form::Abort,
            _ => assignment(self.scanner.within(whole)).map_or(Form::Other, Form::Assignment),
        };
        self.lambda(&form).unwrap_or((form, Vec::new()))
    }

    fn lambda(&self, form: &Form) -> Option<(Form, Vec<Statement>)> {
        let Form::Assignment(Assignment { name, value, .. }) = form else { return None };
        let mut inner = Splitter { scanner: self.scanner.within(value.clone()), depth: self.depth };
        if self.depth > MAX_NESTING || !inner.scanner.eat("[") {
            return None;
        }
        inner.scanner.skip_group();
        let parameters = inner.header();
        inner.scanner.until("{");
        Some((Form::Lambda { name: name.clone(), parameters }, inner.body()))
    }
}

/// Reads `T name`, `T name(…)`, `T name{…}`, `T name[] = …`, `name = …` and `name += …`.
fn assignment(mut scanner: Scanner<'_>) -> Option<Assignment> {
    let (mut name, mut declares, mut previous) = (None, false, "");
    loop {
        let Some(token) = scanner.next() else {
            return Some(Assignment { name: name?, declares, operator: None, value: 0..0 })
                .filter(|_| declares);
        };
        let mut operator = None;
        let value = match token.text {
            "=" => scanner.until(","),
            "+" | "-" | "*" | "/" | "|" | "&" if scanner.eat("=") => {
                operator = token.text.chars().next();
                scanner.until(",")
            }
            "(" if declares => scanner.until(")"),
            "{" if declares => token.start..scanner.until(";").end,
            "[" if declares || name.is_none() => {
                scanner.skip_group();
                continue;
            }
            "<" => {
                scanner.skip_angles();
                continue;
            }
            text if token.is_identifier() || matches!(text, "::" | "*" | "&") => {
                if token.is_identifier() {
                    declares = name.is_some() && previous != "::";
                    name = Some(token.range());
                }
                previous = text;
                continue;
            }
            _ => return None,
        };
        return Some(Assignment { name: name?, declares, operator, value });
    }
}
