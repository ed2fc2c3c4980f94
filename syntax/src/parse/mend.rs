//! Mends a half-typed statement by adding and removing punctuation.
//!
//! Tree-sitter's own recovery neither says what was missing nor looks at the layout. Without the
//! layout, a rule that lacks its `>` takes all the rules after it for arguments.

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
    /// Values may stand side by side here: in parameters and in dags.
    allows_neighbours: bool,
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
        match piece.role {
            Role::Foreign => return self.erase(piece),
            Role::Unclosed(ending) => return self.replace_unclosed(piece, ending),
            Role::Mark(b',') if self.last.text == "," => return self.erase(piece),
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
            Role::Type => {}
            Role::Atom | Role::Operator => self.separate(piece),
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

    fn open_bracket(&mut self, piece: Piece, bracket: Bracket) {
        let is_record = matches!(self.kind, EntryKind::Class | EntryKind::Def);
        let is_outermost = self.open.is_empty() && !self.in_body;
        if bracket == Bracket::Curly && is_record && is_outermost {
            self.expect_value();
            self.surplus[bracket as usize] -= 1;
            self.in_body = true;
            return;
        }
        let has_parameters = matches!(self.kind, EntryKind::Class | EntryKind::Multiclass);
        let allows_neighbours =
            bracket == Bracket::Round || has_parameters && is_outermost && !self.has_parents;
        let margin = piece.indentation.filter(|_| !piece.is_settled);
        self.open.push(Open { bracket, margin, allows_neighbours });
    }

    /// Closes what is open inside `bracket`, and then that. Returns false if this closer is one too many.
    fn close_bracket(&mut self, bracket: Bracket, is_last: bool) -> bool {
        if bracket == Bracket::Curly && self.in_body && is_last {
            self.end_item();
            self.in_body = false;
            return true;
        }
        let Some(depth) = self.open.iter().rposition(|open| open.bracket == bracket) else { return false };
        let is_closed_later = |open: &Open| self.surplus[open.bracket as usize] <= 0;
        if self.surplus[bracket as usize] < 0 && self.open[depth + 1..].iter().any(is_closed_later) {
            return false;
        }
        while self.open.len() > depth + 1 {
            self.close_innermost();
        }
        self.expect_element(bracket);
        self.open.pop();
        true
    }

    /// Closes the brackets that lack a closer and that the indentation of `piece` has left.
    fn close_outdented(&mut self, piece: &Piece) {
        let Some(column) = piece.indentation.filter(|_| piece.begins_line) else { return };
        // A closer may line up with its opener's line.
        let column = column + usize::from(matches!(piece.role, Role::Close(_)));
        while self.open.last().is_some_and(|open| {
            self.surplus[open.bracket as usize] > 0 && open.margin.is_some_and(|margin| column <= margin)
        }) {
            self.close_innermost();
        }
    }

    fn close_innermost(&mut self) {
        let Some(Open { bracket, .. }) = self.open.pop() else { return };
        self.expect_element(bracket);
        self.insert_mark(bracket.closer());
        self.last.role = Role::Close(bracket);
        self.surplus[bracket as usize] -= 1;
    }

    fn close_all(&mut self) {
        while !self.open.is_empty() {
            self.close_innermost();
        }
        self.expect_value();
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
        if !self.is_after_value() || joins_strings {
            return;
        }
        match self.open.last() {
            Some(open) if open.allows_neighbours => {}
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
                _ => {}
            },
        }
    }

    fn is_after_value(&self) -> bool {
        matches!(self.last.role, Role::Atom | Role::Close(_))
    }

    /// Before the closer of `bracket`.
    fn expect_element(&mut self, bracket: Bracket) {
        if bracket != Bracket::Square || self.last.text != "," {
            self.expect_value();
        }
    }

    /// Completes the last piece, if it needs a value after it.
    fn expect_value(&mut self) {
        match self.last.role {
            Role::Mark(b'.') => self.insert(PLACEHOLDER, "a field's name"),
            Role::Mark(b':') if self.open.is_empty() => self.insert(PLACEHOLDER, "a class"),
            Role::Mark(b',' | b'=') => self.insert(PLACEHOLDER, "a value"),
            Role::Operator => self.insert("()", "`(`"),
            _ => {}
        }
    }

    fn replace_unclosed(&mut self, piece: Piece<'a>, ending: &str) {
        self.errors.push(unclosed_error(self.excerpt, piece.range, ending));
        self.erasures.push(piece.range);
        if ending != "*/" && self.kind != EntryKind::Include {
            self.separate(piece);
            self.insertions.push((piece.range.end as usize, PLACEHOLDER));
            self.last = Piece { role: Role::Atom, text: PLACEHOLDER, ..piece };
        }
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
