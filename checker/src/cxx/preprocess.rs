//! Directives and macros. What looks like a block of statements is left as one token.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Kind, Lexeme, Lexer};
use super::parse::constant_condition;
use crate::sources::SourceFile;
use crate::span::{FileId, Name, Span};

const MAX_DEPTH: usize = 32;
/// The most tokens that macros and includes may add to one piece of text.
const MAX_EXPANSION: usize = 1_000_000;
/// A global array's items stay text until they are read, if they take more bytes than this.
const LONG_TABLE: usize = 4096;
/// The room that a list of tokens starts with. Pages that it does not fill cost nothing, and growing copies it.
const BYTES_PER_TOKEN: usize = 8;
const MAX_ROOM: usize = 8192;
/// A `{` after one of these starts statements.
const BEFORE_BLOCK: [&str; 5] = [")", "const", "override", "noexcept", "else"];

/// The text of the token that stands for a long table.
pub(super) const TABLE: &str = "{,}";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub text: Name,
    /// For a token of a macro's body, where the macro is used.
    pub span: Span,
    pub is_joined: bool,
}

#[derive(Debug)]
pub(crate) struct Macro {
    parameters: Option<Vec<Name>>,
    is_variadic: bool,
    /// The whole directive, which all files that include its header share.
    line: Line,
    body_start: usize,
}

/// The tokens after a `#`.
type Line = Arc<[Token]>;

impl Macro {
    fn body(&self) -> &[Token] {
        &self.line[self.body_start..]
    }
}

pub(crate) type Macros = Arc<FxHashMap<Name, Arc<Macro>>>;

pub(crate) enum Included {
    /// It is read on its own, so only its macros matter here, unless it stands in the middle of code.
    Header(Arc<Header>),
    /// Its text takes the place of the directive, as a `.def` file's does.
    Text(Arc<SourceFile>),
}

#[derive(Debug)]
pub(crate) struct Header {
    pub file: Arc<SourceFile>,
    /// Kept, since most of a backend's files include the same headers.
    directives: OnceLock<Vec<Line>>,
}

impl Header {
    pub(crate) fn new(file: Arc<SourceFile>) -> Self {
        Self { file, directives: OnceLock::new() }
    }

    /// Without the includes of tables, which hold no macro that matters.
    fn directives(&self) -> &[Line] {
        self.directives.get_or_init(|| {
            let bytes = self.file.text.as_bytes();
            let starts_line = |&at: &usize| {
                bytes[..at].iter().rfind(|byte| !b" \t".contains(byte)).is_none_or(|it| b"\r\n".contains(it))
            };
            let line_at = |at: usize| {
                let mut lexer = Lexer::new(&self.file.text, at..bytes.len());
                lexer.next();
                rest_of_line(&self.file, &mut lexer)
            };
            let is_table = |path: &Token| path.text.ends_with(".inc\"") || path.text.ends_with(".def\"");
            let lines = memchr::memchr_iter(b'#', bytes).filter(starts_line).map(line_at);
            lines.filter(|line| line.last().is_some_and(|it| !is_table(it))).collect()
        })
    }
}

pub(crate) trait Includer: Send + Sync {
    fn include(&self, from: FileId, path: &str) -> Option<Included>;
}

/// Text, with all that is needed to preprocess it later.
#[derive(Clone)]
pub(crate) struct Excerpt {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
    pub macros: Macros,
    pub includer: Arc<dyn Includer>,
}

pub(crate) struct Tokens {
    pub list: Vec<Token>,
    pub blocks: Vec<Excerpt>,
    /// As they stand at the end.
    pub macros: Macros,
}

impl Excerpt {
    pub(crate) fn whole(file: Arc<SourceFile>, macros: Macros, includer: Arc<dyn Includer>) -> Self {
        Self { range: 0..file.text.len(), file, macros, includer }
    }

    pub(crate) fn tokens(&self) -> Tokens {
        // Lists of one size take each other's pages.
        let room = (self.range.len() / BYTES_PER_TOKEN).next_power_of_two().min(MAX_ROOM);
        let mut reader = Reader {
            out: Tokens { list: Vec::with_capacity(room), blocks: Vec::new(), macros: self.macros.clone() },
            includer: &self.includer,
            headers: FxHashSet::default(),
            budget: MAX_EXPANSION,
            is_in_block: self.range.start > 0,
        };
        reader.read(&self.file, self.range.clone(), 0);
        reader.out
    }
}

impl std::fmt::Debug for Excerpt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", Span::new(self.file.id, self.range.clone()))
    }
}

struct Reader<'a> {
    out: Tokens,
    includer: &'a Arc<dyn Includer>,
    headers: FxHashSet<FileId>,
    budget: usize,
    is_in_block: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    Waiting,
    Done,
}

fn token(file: &SourceFile, lexeme: Lexeme) -> Token {
    let Lexeme { kind, range, is_joined, .. } = lexeme;
    Token { kind, text: file.text[range.clone()].into(), span: Span::new(file.id, range), is_joined }
}

fn rest_of_line(file: &SourceFile, lexer: &mut Lexer<'_>) -> Line {
    std::iter::from_fn(|| lexer.next_on_line()).map(|it| token(file, it)).collect()
}

/// The lexer past the `}`, and where that is, if the `{` that ends at `start` opens many items, with no directive that
/// later code may need.
fn past_long_table<'a>(
    file: &SourceFile,
    before: &[Token],
    lexer: &Lexer<'a>,
    start: usize,
) -> Option<(Lexer<'a>, usize)> {
    matches!(before, [.., bracket, equals] if &*equals.text == "=" && &*bracket.text == "]").then_some(())?;
    let mut past = lexer.clone();
    let end = past.skip_block();
    let items = file.text.as_bytes().get(start..end)?;
    (items.len() > LONG_TABLE && memchr::memchr(b'#', items).is_none()).then_some((past, end))
}

impl Reader<'_> {
    fn read(&mut self, file: &Arc<SourceFile>, range: Range<usize>, depth: usize) {
        let (mut lexer, mut branches) = (Lexer::new(&file.text, range), Vec::new());
        // The tokens from here on are as they were written.
        let mut unexpanded = self.out.list.len();
        while let Some(lexeme) = lexer.next() {
            let (text, run) = (&file.text[lexeme.range.clone()], &self.out.list[unexpanded..]);
            let next = if text == "#" && lexeme.starts_line {
                self.expand_from(unexpanded);
                self.directive(file, &rest_of_line(file, &mut lexer), &mut branches, depth);
                unexpanded = self.out.list.len();
                continue;
            } else if branches.last().is_some_and(|&branch| branch != Branch::Taken) {
                continue;
            } else if text == "{" && run.last().is_some_and(|last| BEFORE_BLOCK.contains(&&*last.text)) {
                let range = lexeme.range.end..lexer.skip_block();
                let whole = lexeme.range.start..(range.end + 1).min(file.text.len());
                self.put_off(file, range, whole, "{}")
            } else if text == "{"
                && !self.is_in_block
                && let Some((past, end)) = past_long_table(file, run, &lexer, lexeme.range.end)
            {
                lexer = past;
                let range = lexeme.range.start..(end + 1).min(file.text.len());
                self.put_off(file, range.clone(), range, TABLE)
            } else {
                token(file, lexeme)
            };
            self.out.list.push(next);
        }
        self.expand_from(unexpanded);
    }

    /// One token for the `whole`, whose `range` is read when it is needed.
    fn put_off(
        &mut self,
        file: &Arc<SourceFile>,
        range: Range<usize>,
        whole: Range<usize>,
        text: &str,
    ) -> Token {
        let kind = Kind::Block(self.out.blocks.len() as u32);
        let (macros, includer) = (self.out.macros.clone(), self.includer.clone());
        self.out.blocks.push(Excerpt { file: file.clone(), range, macros, includer });
        Token { kind, text: text.into(), span: Span::new(file.id, whole), is_joined: false }
    }

    /// Expands the macros among the last tokens. Most runs have none, and stay where they are.
    fn expand_from(&mut self, start: usize) {
        let is_macro = |it: &Token| it.kind == Kind::Word && self.out.macros.contains_key(&it.text);
        let Some(distance) = self.out.list[start..].iter().position(is_macro) else { return };
        let mut list = std::mem::take(&mut self.out.list);
        let written = list.split_off(start + distance);
        self.expand(&written, &mut Vec::new(), &mut list);
        self.out.list = list;
    }

    fn directive(&mut self, file: &SourceFile, line: &Line, branches: &mut Vec<Branch>, depth: usize) {
        let Some((word, rest)) = line.split_first() else { return };
        let is_active = branches.last().is_none_or(|&branch| branch == Branch::Taken);
        match &*word.text {
            "if" | "ifdef" | "ifndef" if !is_active => branches.push(Branch::Done),
            "if" | "ifdef" | "ifndef" => branches.push(self.branch(&word.text, rest)),
            "elif" | "else" => match branches.pop() {
                Some(Branch::Waiting) => branches.push(self.branch(&word.text, rest)),
                Some(_) => branches.push(Branch::Done),
                None => {}
            },
            "endif" => _ = branches.pop(),
            "include" if is_active && depth < MAX_DEPTH => self.include(file, rest, depth),
            _ if is_active => self.define(line),
            _ => {}
        }
    }

    fn branch(&mut self, directive: &str, test: &[Token]) -> Branch {
        let is_defined = |token: &Token| self.out.macros.contains_key(&token.text);
        let holds = match directive {
            "else" => true,
            "ifdef" => test.first().is_some_and(is_defined),
            "ifndef" => !test.first().is_some_and(is_defined),
            _ => {
                let (mut replaced, mut expanded, mut awaits_name) = (Vec::new(), Vec::new(), false);
                for &token in test {
                    match (&*token.text, token.kind) {
                        ("defined", _) => awaits_name = true,
                        (_, Kind::Word) if std::mem::take(&mut awaits_name) => {
                            let text = if is_defined(&token) { "1" } else { "0" }.into();
                            replaced.push(Token { kind: Kind::Number, text, ..token });
                        }
                        _ => replaced.push(token),
                    }
                }
                self.expand(&replaced, &mut Vec::new(), &mut expanded);
                constant_condition(&expanded)
            }
        };
        if holds { Branch::Taken } else { Branch::Waiting }
    }

    fn include(&mut self, from: &SourceFile, operand: &[Token], depth: usize) {
        let Some(path) = operand.first().filter(|path| path.kind == Kind::Text) else { return };
        let mut before = self.out.list.iter().rev().map(|token| token.text.as_ref());
        let is_in_code = self.is_in_block
            || matches!((before.next(), before.next()), (Some("," | "="), _) | (Some("{"), Some("=" | "]")));
        match self.includer.include(from.id, path.text.trim_matches('"')) {
            Some(Included::Header(header)) if is_in_code && self.spend(1 + header.file.text.len() / 16) => {
                self.read(&header.file, 0..header.file.text.len(), depth + 1)
            }
            Some(Included::Text(file)) if self.spend(1 + file.text.len() / 16) => {
                self.read(&file, 0..file.text.len(), depth + 1)
            }
            Some(Included::Header(header)) if self.headers.insert(header.file.id) => {
                self.take_macros(&header, depth)
            }
            _ => {}
        }
    }

    /// Follows a header's directives alone.
    fn take_macros(&mut self, header: &Header, depth: usize) {
        let (tokens, blocks, mut branches) = (self.out.list.len(), self.out.blocks.len(), Vec::new());
        header
            .directives()
            .iter()
            .for_each(|line| self.directive(&header.file, line, &mut branches, depth + 1));
        self.out.list.truncate(tokens);
        self.out.blocks.truncate(blocks);
    }

    fn define(&mut self, line: &Line) {
        let [directive, name, rest @ ..] = &line[..] else { return };
        let directive = &*directive.text;
        if directive == "undef" && self.out.macros.contains_key(&name.text) {
            Arc::make_mut(&mut self.out.macros).remove(&name.text);
        } else if directive == "define" {
            let has_parameters = rest.first().is_some_and(|open| &*open.text == "(" && open.is_joined);
            let close = rest.iter().position(|token| &*token.text == ")").filter(|_| has_parameters);
            let (head, body) = rest.split_at(close.map_or(0, |close| close + 1));
            let is_variadic = head.iter().any(|token| &*token.text == "...");
            let named = head.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text);
            let parameters = close.map(|_| named.chain(is_variadic.then(|| "__VA_ARGS__".into())).collect());
            let definition =
                Macro { parameters, is_variadic, line: line.clone(), body_start: line.len() - body.len() };
            Arc::make_mut(&mut self.out.macros).insert(name.text, definition.into());
        }
    }

    fn spend(&mut self, tokens: usize) -> bool {
        self.budget = self.budget.saturating_sub(tokens);
        self.budget > 0
    }

    /// `active` are the macros whose expansion this is.
    fn expand(&mut self, mut tokens: &[Token], active: &mut Vec<Name>, out: &mut Vec<Token>) {
        while let Some((&token, rest)) = tokens.split_first() {
            tokens = rest;
            let is_candidate = token.kind == Kind::Word && active.len() < MAX_DEPTH;
            let definition = is_candidate.then(|| self.out.macros.get(&token.text).cloned()).flatten();
            let used =
                definition.filter(|_| !active.contains(&token.text) && self.budget > 0).and_then(|it| {
                    let arguments = if it.parameters.is_some() {
                        take_arguments(&it, &mut tokens)
                    } else {
                        Some(Vec::new())
                    };
                    self.budget -= usize::from(arguments.is_none());
                    Some((it, arguments?))
                });
            let Some((definition, arguments)) = used else {
                out.push(token);
                continue;
            };
            let body = self.substitute(&definition, &arguments, token.span, active);
            active.push(token.text);
            if self.spend(1 + body.len()) {
                self.expand(&body, active, out);
            }
            active.pop();
        }
    }

    fn substitute(
        &mut self,
        it: &Macro,
        arguments: &[&[Token]],
        span: Span,
        active: &mut Vec<Name>,
    ) -> Vec<Token> {
        let mut out: Vec<Token> = Vec::new();
        let text_at = |index: usize| it.body().get(index).map_or("", |token| token.text.as_ref());
        for (index, &token) in
            it.body().iter().enumerate().filter(|(_, token)| !matches!(&*token.text, "#" | "##"))
        {
            let position = it.parameters.iter().flatten().position(|&name| name == token.text);
            let (before, start) = (text_at(index.wrapping_sub(1)), out.len());
            match position.map(|position| arguments.get(position).copied().unwrap_or_default()) {
                None => out.push(Token { span, ..token }),
                Some(argument) if before == "#" => {
                    let text = format!("\"{}\"", argument.iter().map(|token| token.text).join(""));
                    out.push(Token { kind: Kind::Text, text: text.as_str().into(), span, is_joined: false });
                }
                Some(argument) if before == "##" || text_at(index + 1) == "##" => out.extend(argument),
                Some(argument) if self.spend(argument.len()) => {
                    active.push("".into());
                    self.expand(argument, active, &mut out);
                    active.pop();
                }
                Some(_) => {}
            }
            if before == "##" && start > 0 && start < out.len() && &*out[start - 1].text != "," {
                let right = out.remove(start);
                out[start - 1].text = format!("{}{}", out[start - 1].text, right.text).as_str().into();
            }
        }
        out
    }
}

/// Takes a list in parentheses off the front of `tokens`, if there is one.
fn take_arguments<'t>(definition: &Macro, tokens: &mut &'t [Token]) -> Option<Vec<&'t [Token]>> {
    tokens.first().filter(|open| &*open.text == "(")?;
    let most = definition.parameters.as_ref().filter(|_| definition.is_variadic).map_or(usize::MAX, Vec::len);
    let (mut arguments, mut start, mut depth) = (Vec::new(), 1, 0);
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            "(" => depth += 1,
            ")" if depth == 1 => {
                arguments.push(&tokens[start..index]);
                *tokens = &tokens[index + 1..];
                return Some(arguments);
            }
            ")" => depth -= 1,
            "," if depth == 1 && arguments.len() + 1 < most => {
                arguments.push(&tokens[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    None
}
