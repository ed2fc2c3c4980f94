//! Mends a half-typed statement by adding and removing punctuation.
//!
//! Tree-sitter's own recovery neither says what was missing nor looks at the layout. Without the
//! layout, a rule that lacks its `>` takes all the rules after it for arguments.

mod brackets;

use super::excerpt::Excerpt;
use super::tokens::{Bracket, Piece, Role, pieces, unclosed_error};
use crate::{EntryKind, MAX_NESTING, Range, SyntaxError};

/// Stands for a missing name or value. Having no width in the file, it lowers to an error node.
const PLACEHOLDER: &str = "_";

/// Gives the mended text and what was wrong with it. Refuses text that is nested too deeply.
pub fn mend(
    mut excerpt: Excerpt,
    kind: EntryKind,
    is_block: bool,
) -> Result<(Excerpt, Vec<SyntaxError>), SyntaxError> {
    let pieces = pieces(excerpt.text());
    let mut mender = Mender::new(&excerpt, kind, &pieces);
    for (index, piece) in pieces.iter().enumerate().skip(1) {
        mender.step(*piece, pieces.get(index + 1));
        if mender.open.len() > MAX_NESTING {
            return Err(super::too_deep(excerpt.in_file(piece.range.bytes())));
        }
    }
    mender.finish(is_block);
    let Mender { erasures, insertions, errors, .. } = mender;
    erasures.into_iter().for_each(|range| excerpt.erase(range));
    excerpt.insert_all(&insertions);
    Ok((excerpt, errors))
}

struct Mender<'a> {
    excerpt: &'a Excerpt,
    kind: EntryKind,
    /// The last piece that was kept or inserted.
    last: Piece<'a>,
    open: Vec<Open>,
    /// For each kind of bracket, how many more open than close in the statement as mended so far.
    surplus: [isize; 4],
    has_parents: bool,
    in_body: bool,
    /// The statement or item has had its `=`, so that two names in a row are no declaration.
    in_value: bool,
    erasures: Vec<Range>,
    insertions: Vec<(usize, &'static str)>,
    errors: Vec<SyntaxError>,
}

#[derive(Clone, Copy)]
struct Open {
    bracket: Bracket,
    /// A line indented by no more than this is outside the bracket.
    margin: Option<usize>,
    content: Content,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Values,
    /// A type and a name stand side by side in each.
    Parameters,
    /// No comma follows it.
    DagOperator,
}

impl<'a> Mender<'a> {
    fn new(excerpt: &'a Excerpt, kind: EntryKind, pieces: &[Piece<'a>]) -> Self {
        let mut surplus = [0; 4];
        for piece in pieces {
            match piece.role {
                Role::Open(bracket) => surplus[bracket as usize] += 1,
                Role::Close(bracket) => surplus[bracket as usize] -= 1,
                _ => {}
            }
        }
        Self {
            excerpt,
            kind,
            last: pieces[0],
            open: Vec::new(),
            surplus,
            has_parents: false,
            in_body: false,
            in_value: false,
            erasures: Vec::new(),
            insertions: Vec::new(),
            errors: Vec::new(),
        }
    }

    fn step(&mut self, piece: Piece<'a>, next: Option<&Piece>) {
        self.close_outdented(if piece.text == "," { next.unwrap_or(&piece) } else { &piece });
        self.open_missing_angle(piece);
        match piece.role {
            Role::Foreign => return self.erase(piece),
            Role::Unclosed(ending) => return self.replace_unclosed(piece, ending),
            Role::Mark(b',') if self.rejects_comma() => return self.erase(piece),
            Role::Mark(b',') => self.expect_value(),
            Role::Mark(b';') if !self.open.is_empty() && !self.in_body && next.is_some() => {
                return self.replace_semicolon(piece);
            }
            Role::Mark(b';') => self.close_all(),
            Role::Mark(b':') => self.has_parents |= self.open.is_empty(),
            Role::Mark(b'=') => self.in_value |= self.open.is_empty(),
            Role::Mark(_) => {}
            Role::Keyword if self.in_body => self.end_item(),
            Role::Keyword => self.close_all(),
            Role::Type if self.in_body && self.in_value && self.is_after_value() => self.end_item(),
            Role::Type if self.open.is_empty() => {}
            Role::Atom | Role::Operator | Role::Type => self.separate(piece),
            Role::Open(bracket) => self.open_bracket(piece, bracket),
            Role::Close(bracket) if self.close_bracket(bracket, next.is_none()) => {}
            Role::Close(bracket) => {
                self.surplus[bracket as usize] += 1;
                return self.erase(piece);
            }
        }
        self.in_value &= piece.text != ";";
        self.last = piece;
    }

    fn finish(&mut self, is_block: bool) {
        let ending = match self.kind {
            EntryKind::Include => return self.insert("\"\"", "a file's name in quotes"),
            EntryKind::Let | EntryKind::Foreach => "in",
            EntryKind::If => "then",
            EntryKind::Defset => "=",
            _ if is_block => return self.close_all(),
            _ if self.in_body => {
                self.end_item();
                "}"
            }
            EntryKind::Class | EntryKind::Def if self.last.text == "}" && self.open.is_empty() => return,
            _ => ";",
        };
        if self.last.text != ending {
            self.close_all();
            self.insert_mark(ending);
        }
    }

    fn close_all(&mut self) {
        while !self.open.is_empty() {
            self.close_innermost();
        }
        self.expect_value();
        if self.kind == EntryKind::Defm && !std::mem::replace(&mut self.has_parents, true) {
            self.insert(":_", "`:` and a multiclass");
        }
    }

    fn end_item(&mut self) {
        self.close_all();
        if !matches!(self.last.text, ";" | "{") {
            self.insert_mark(";");
        }
        self.in_value = false;
    }

    /// Puts in the mark that is missing between the last value and the one that `piece` begins.
    fn separate(&mut self, piece: Piece) {
        let joins_strings = self.last.text.starts_with('"') && piece.text.starts_with('"');
        let follows_let_mode = self.open.is_empty() && matches!(self.last.text, "append" | "prepend");
        if !self.is_after_value() || joins_strings || follows_let_mode && self.kind == EntryKind::Let {
            return;
        }
        match self.open.last_mut() {
            Some(open) if open.content == Content::DagOperator => open.content = Content::Values,
            Some(open) if open.content == Content::Parameters && piece.role == Role::Atom => {}
            Some(_) => self.insert_mark(","),
            None if self.in_body && self.in_value => self.end_item(),
            None if self.in_body => {}
            None => match self.kind {
                EntryKind::Class | EntryKind::Def | EntryKind::Multiclass | EntryKind::Defm => {
                    self.insert_mark(if self.has_parents { "," } else { ":" });
                    self.has_parents = true;
                }
                EntryKind::Let if self.in_value => {
                    self.insert_mark(",");
                }
                EntryKind::Let | EntryKind::Foreach | EntryKind::Defvar if !self.in_value => {
                    self.insert_mark("=");
                    self.in_value = true;
                }
                _ => {}
            },
        }
    }

    fn rejects_comma(&self) -> bool {
        matches!(self.last.role, Role::Mark(b',') | Role::Open(_))
            || self.open.last().is_some_and(|open| open.content == Content::DagOperator)
    }

    fn is_after_value(&self) -> bool {
        matches!(self.last.role, Role::Atom | Role::Close(_))
    }

    /// Completes the last piece, if it needs a value after it.
    fn expect_value(&mut self) {
        match self.last.role {
            Role::Mark(b'.') => self.insert(PLACEHOLDER, "a field's name"),
            Role::Mark(b':') if self.open.is_empty() => self.insert(PLACEHOLDER, "a class"),
            Role::Mark(b',' | b'=') => self.insert(PLACEHOLDER, "a value"),
            Role::Keyword => match self.last.text {
                "class" | "multiclass" | "let" | "foreach" | "defvar" | "deftype" => {
                    self.insert(PLACEHOLDER, "a name")
                }
                "if" | "assert" | "dump" => self.insert(PLACEHOLDER, "a value"),
                _ => {}
            },
            Role::Operator => self.insert("()", "`(`"),
            _ => {}
        }
    }

    fn replace_unclosed(&mut self, piece: Piece<'a>, ending: &str) {
        self.erasures.push(piece.range);
        if ending != "*/" && self.kind != EntryKind::Include {
            self.separate(piece);
            self.insertions.push((piece.range.end as usize, PLACEHOLDER));
            self.last = Piece { role: Role::Atom, text: PLACEHOLDER, ..piece };
        }
        // A lost quote explains whatever else is wrong on its line.
        let start = piece.range.start as usize;
        let line = self.excerpt.text()[..start].rfind('\n').unwrap_or(0);
        let line = self.excerpt.in_file(line..start).start;
        self.errors.truncate(self.errors.partition_point(|error| error.range.start <= line));
        self.errors.push(unclosed_error(self.excerpt, piece.range, ending));
    }

    fn replace_semicolon(&mut self, piece: Piece<'a>) {
        self.errors
            .push(SyntaxError::new(self.excerpt.in_file(piece.range.bytes()), "expected `,`, not `;`"));
        self.erasures.push(piece.range);
        self.last.range = piece.range;
    }

    fn erase(&mut self, piece: Piece) {
        let message = format!("unexpected `{}`", piece.text.escape_debug());
        self.errors.push(SyntaxError::new(self.excerpt.in_file(piece.range.bytes()), message));
        self.erasures.push(piece.range);
    }

    fn insert_mark(&mut self, mark: &'static str) {
        self.insert(mark, &format!("`{mark}`"));
        self.last.role = Role::Mark(mark.as_bytes()[0]);
    }

    /// Inserts `text` right after the last piece.
    fn insert(&mut self, text: &'static str, description: &str) {
        let end = self.last.range.end as usize;
        self.errors.push(SyntaxError::new(self.excerpt.in_file(end..end), format!("expected {description}")));
        self.insertions.push((end, text));
        self.last = Piece { role: Role::Atom, text, ..self.last };
    }
}
