//! What a file defines outside functions, and where.

use std::hash::BuildHasher;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::scanner::{Gap, Scanner, Token};

/// Words that take parentheses without naming a function.
const NOT_FUNCTIONS: &[&str] = &[
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "return",
    "noexcept",
    "throw",
    "decltype",
    "alignas",
    "sizeof",
    "__attribute__",
    "__declspec",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    /// A function without a body.
    Prototype,
    /// A constant, an array or a member that has an initializer.
    Variable,
    /// Its value is its `body`, or 0 if that is empty, plus `offset`.
    Enumerator {
        offset: u32,
    },
    Class,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: Kind,
    pub whole: Range<usize>,
    pub name: Range<usize>,
    pub scope: Range<usize>,
    pub parameters: Range<usize>,
    pub body: Range<usize>,
}

#[derive(Debug)]
pub struct Outline {
    /// In the order of the text. A class ends at its opening brace, so that none overlap.
    pub items: Vec<Item>,
    pub gaps: Vec<Gap>,
    /// The hash of each item's name and its index, sorted.
    names: Vec<(u64, usize)>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut reader = Reader { scanner: Scanner::new(text, 0..text.len()), items: vec![], scopes: vec![] };
        while reader.declaration().is_some() {}
        let hashes = reader.items.iter().map(|item| FxBuildHasher.hash_one(&text[item.name.clone()]));
        let names = hashes.zip(0..).sorted_unstable().collect();
        Self { items: reader.items, gaps: reader.scanner.into_gaps(), names }
    }

    /// The items of this name, in the order of the text, and rarely others.
    pub fn maybe_named(&self, name: &str) -> impl Iterator<Item = &Item> + use<'_> {
        let hash = FxBuildHasher.hash_one(name);
        let from = &self.names[self.names.partition_point(|entry| entry.0 < hash)..];
        from.iter().take_while(move |entry| entry.0 == hash).map(|entry| &self.items[entry.1])
    }
}

/// A name, and the one before its `::`.
#[derive(Clone, Copy)]
struct Declarator<'a> {
    name: Token<'a>,
    qualifier: Option<Token<'a>>,
}

/// What has been seen of a declaration so far.
#[derive(Default)]
struct Head<'a> {
    start: Option<usize>,
    /// `class`, `enum`, `namespace` or their kin.
    keyword: Option<&'a str>,
    last: Option<Declarator<'a>>,
    function: Option<(Declarator<'a>, Range<usize>)>,
    /// The end of the `:` before base classes or member initializers.
    colon: Option<usize>,
    previous: &'a str,
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    items: Vec<Item>,
    /// The names of the open classes and namespaces.
    scopes: Vec<Range<usize>>,
}

impl<'a> Reader<'a> {
    /// Reads up to the end of a declaration or the start of a scope. `None` at the end of the text.
    fn declaration(&mut self) -> Option<()> {
        let mut head = Head::default();
        loop {
            let token = self.scanner.next()?;
            head.start.get_or_insert(token.start);
            match token.text {
                ";" => {
                    if let Some((declarator, parameters)) = head.function.clone() {
                        self.push(Kind::Prototype, &head, declarator, parameters, 0..0);
                    }
                    break;
                }
                "}" => {
                    self.scopes.pop();
                    break;
                }
                "{" if head.is_at_member_initializer() => self.scanner.skip_group(),
                "{" => {
                    self.braces(&head, token);
                    break;
                }
                "=" if head.function.is_none()
                    && head.last.is_none_or(|last| last.name.text != "operator") =>
                {
                    self.initializer(&head);
                    break;
                }
                ":" if matches!(head.previous, "public" | "protected" | "private") => break,
                ":" => head.colon = head.colon.or(Some(token.end())),
                "<" if head.previous == "template" => self.scanner.skip_angles(),
                "[" => self.scanner.skip_group(),
                "(" => self.parentheses(&mut head, token),
                "class" | "struct" | "union" | "enum" | "namespace" | "extern" => head.see_keyword(token),
                _ if token.is_identifier() => head.see_identifier(token),
                _ => {}
            }
            head.previous = token.text;
        }
        Some(())
    }

    fn parentheses(&mut self, head: &mut Head<'a>, open: Token<'a>) {
        self.scanner.skip_group();
        let is_named =
            |last: &Declarator<'_>| last.name.text == head.previous || last.name.text == "operator";
        let Some(last) = head.last.filter(is_named) else { return };
        let is_macro = !last.name.text.contains(char::is_lowercase) && last.qualifier.is_none();
        let is_followed_by_declaration = self.scanner.peek().is_some_and(|next| {
            next.is_identifier() && !matches!(next.text, "const" | "override" | "noexcept")
        });
        if is_macro && is_followed_by_declaration && head.start == Some(last.name.start) {
            *head = Head::default();
        } else if head.colon.is_none() && !NOT_FUNCTIONS.contains(&last.name.text) {
            head.function = Some((last, open.start..self.scanner.position()));
        }
    }

    fn braces(&mut self, head: &Head<'a>, open: Token<'a>) {
        match (&head.function, head.keyword, head.last) {
            (Some((declarator, parameters)), ..) => {
                self.scanner.skip_body();
                let body = open.start..self.scanner.position();
                self.push(Kind::Function, head, *declarator, parameters.clone(), body);
            }
            (_, Some("enum"), _) => self.enumerators(head),
            (_, Some("class" | "struct" | "union"), Some(declarator)) => {
                self.push(Kind::Class, head, declarator, head.colon.unwrap_or(open.start)..open.start, 0..0);
                self.scopes.push(declarator.name.range());
            }
            (_, Some(_), last) => self.scopes.push(last.map_or(self.scope(), |last| last.name.range())),
            (_, None, last) => {
                self.scanner.skip_group();
                if let Some(declarator) = last.filter(|_| head.previous != "(") {
                    self.push(Kind::Variable, head, declarator, 0..0, open.start..self.scanner.position());
                }
            }
        }
    }

    fn initializer(&mut self, head: &Head<'a>) {
        let body = self.scanner.until(";");
        self.scanner.next();
        if let Some(declarator) = head.last {
            self.push(Kind::Variable, head, declarator, 0..0, body);
        }
    }

    fn enumerators(&mut self, head: &Head<'a>) {
        let scope = head.last.map_or(self.scope(), |last| last.name.range());
        let (mut body, mut offset) = (0..0, 0);
        while let Some(name) = self.scanner.next().filter(|token| token.text != "}") {
            if !name.is_identifier() {
                continue;
            }
            if self.scanner.eat("=") {
                (body, offset) = (self.scanner.until(","), 0);
            }
            self.items.push(Item {
                kind: Kind::Enumerator { offset },
                whole: name.start..self.scanner.position(),
                name: name.range(),
                scope: scope.clone(),
                parameters: 0..0,
                body: body.clone(),
            });
            offset += 1;
        }
    }

    fn scope(&self) -> Range<usize> {
        self.scopes.last().cloned().unwrap_or_default()
    }

    fn push(
        &mut self,
        kind: Kind,
        head: &Head<'a>,
        of: Declarator<'a>,
        parameters: Range<usize>,
        body: Range<usize>,
    ) {
        let whole = head.start.unwrap_or(of.name.start)..self.scanner.position();
        let scope = of.qualifier.map_or(self.scope(), Token::range);
        self.items.push(Item { kind, whole, name: of.name.range(), scope, parameters, body });
    }
}

impl<'a> Head<'a> {
    /// In `Foo() : a{1} {`, the first brace follows a name and the second does not.
    fn is_at_member_initializer(&self) -> bool {
        self.function.is_some() && self.colon.is_some() && !matches!(self.previous, "(" | "{" | ".")
    }

    fn see_keyword(&mut self, keyword: Token<'a>) {
        if self.keyword != Some("enum") {
            *self = Self { start: self.start, keyword: Some(keyword.text), ..Self::default() };
        }
    }

    fn see_identifier(&mut self, name: Token<'a>) {
        if self.colon.is_none() && name.text != "final" {
            let qualifier = self.last.filter(|_| self.previous == "::").map(|last| last.name);
            self.last = Some(Declarator { name, qualifier });
        }
    }
}
