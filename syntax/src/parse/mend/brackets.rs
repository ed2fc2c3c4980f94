//! Makes the brackets match.

use super::{Bracket, Content, Mender, Open, Piece, Role};
use crate::EntryKind;

impl Mender<'_> {
    pub(super) fn open_bracket(&mut self, piece: Piece, bracket: Bracket) {
        let is_record = matches!(self.kind, EntryKind::Class | EntryKind::Def);
        let is_outermost = self.open.is_empty() && !self.in_body;
        if bracket == Bracket::Curly && is_record && is_outermost {
            self.expect_value();
            self.surplus[bracket as usize] -= 1;
            self.in_body = true;
            return;
        }
        let has_parameters = matches!(self.kind, EntryKind::Class | EntryKind::Multiclass);
        let content = match bracket {
            Bracket::Angle if has_parameters && is_outermost && !self.has_parents => Content::Parameters,
            Bracket::Round if self.last.role != Role::Operator && self.last.text != ">" => {
                Content::DagOperator
            }
            _ => Content::Values,
        };
        if content == Content::DagOperator {
            self.separate(piece);
        }
        let margin = piece.indentation.filter(|_| !piece.is_settled);
        self.open.push(Open { bracket, margin, content });
    }

    /// Where a `>` is left over, a name that runs into a value has lost its `<`.
    pub(super) fn open_missing_angle(&mut self, piece: Piece) {
        let is_name = self.last.role == Role::Atom && self.last.text.starts_with(char::is_alphabetic);
        let begins_value = matches!(piece.role, Role::Atom | Role::Open(Bracket::Square | Bracket::Round));
        let is_argument = self.has_parents && !self.in_body;
        if self.surplus[Bracket::Angle as usize] < 0 && is_name && begins_value && is_argument {
            self.insert_mark("<");
            self.surplus[Bracket::Angle as usize] += 1;
            self.open_bracket(piece, Bracket::Angle);
        }
    }

    /// Closes what is open inside `bracket`, and then that. Returns false if this closer is one too many.
    pub(super) fn close_bracket(&mut self, bracket: Bracket, is_last: bool) -> bool {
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
    pub(super) fn close_outdented(&mut self, piece: &Piece) {
        let Some(column) = piece.indentation.filter(|_| piece.begins_line) else { return };
        // A closer may line up with its opener's line.
        let column = column + usize::from(matches!(piece.role, Role::Close(_)));
        while self.open.last().is_some_and(|open| {
            self.surplus[open.bracket as usize] > 0 && open.margin.is_some_and(|margin| column <= margin)
        }) {
            self.close_innermost();
        }
    }

    pub(super) fn close_innermost(&mut self) {
        let Some(Open { bracket, .. }) = self.open.pop() else { return };
        self.expect_element(bracket);
        self.insert_mark(bracket.closer());
        self.last.role = Role::Close(bracket);
        self.surplus[bracket as usize] -= 1;
    }

    /// Before the closer of `bracket`.
    fn expect_element(&mut self, bracket: Bracket) {
        if bracket != Bracket::Square || self.last.text != "," {
            self.expect_value();
        }
    }
}
