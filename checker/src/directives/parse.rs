//! Reads one comment. Every piece is a slice of the file's text, which gives it its span.

use std::ops::Range;

use super::{Allow, Directives, Expectation, MARKER, machine};
use crate::config::values::{self, is_identifier};
use crate::config::{MachineChoice, Settings};
use crate::sources::SourceFile;
use crate::span::{Span, Spanned};
use crate::spelling::nearest;

type Problem = Spanned<String>;

const EXPECT_FORM: &str = "as in `expect CC_Foo(i32, i64) = R0, R1 stack+0`";

impl Directives {
    pub(super) fn add(
        &mut self,
        file: &SourceFile,
        comment: Range<usize>,
        scope: impl Fn() -> Span,
    ) -> Result<(), Problem> {
        let text = &file.text[comment.clone()];
        let body = text.strip_suffix("*/").unwrap_or(text).trim_start_matches(['/', '*']).trim();
        let Some(directive) = body.strip_prefix(MARKER).map(str::trim_start) else { return Ok(()) };
        let verb_length = directive.find(|c: char| c == '(' || c.is_whitespace()).unwrap_or(directive.len());
        let (verb, rest) = directive.split_at(verb_length);
        let reader = Reader { file, comment: Span::new(file.id, comment) };
        match verb {
            "allow" => self.allows.push(reader.allow(rest, scope())?),
            "allow-file" => self.allows.push(reader.allow(rest, Span::new(file.id, 0..file.text.len()))?),
            "expect" => self.expectations.push(reader.expectation(rest)?),
            _ => {
                let message = match nearest(verb, ["allow", "allow-file", "expect"]) {
                    Some(meant) => format!("unknown directive `{verb}`; did you mean `{meant}`?"),
                    None => "a directive starts with `allow`, `allow-file` or `expect`".to_owned(),
                };
                return Err(reader.problem(verb, message));
            }
        }
        Ok(())
    }
}

struct Reader<'a> {
    file: &'a SourceFile,
    comment: Span,
}

impl Reader<'_> {
    fn span(&self, piece: &str) -> Span {
        let start = piece.as_ptr().addr() - self.file.text.as_ptr().addr();
        Span::new(self.file.id, start..start + piece.len())
    }

    fn spanned<'a, T: From<&'a str>>(&self, piece: &'a str) -> Spanned<T> {
        Spanned { value: piece.into(), span: self.span(piece) }
    }

    fn problem(&self, piece: &str, message: impl Into<String>) -> Problem {
        Spanned {
            value: message.into(),
            span: if piece.is_empty() { self.comment } else { self.span(piece) },
        }
    }

    fn allow(&self, text: &str, scope: Span) -> Result<Allow, Problem> {
        let names = parenthesized(text.trim_start()).map_or("", |(names, _reason)| names);
        let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
        let lints: Vec<_> = names.map(|name| self.spanned(name)).collect();
        if lints.is_empty() {
            return Err(self.problem("", "`allow` takes lints in parentheses, as in `allow(split-straddle)`"));
        }
        Ok(Allow { comment: self.comment, lints, scope })
    }

    fn expectation(&self, text: &str) -> Result<Expectation, Problem> {
        let missing = |what: &str| self.problem("", format!("`expect` needs {what}, {EXPECT_FORM}"));
        let (convention, rest) = text.split_at(text.find('(').unwrap_or(text.len()));
        if !is_identifier(convention.trim()) {
            return Err(missing("a convention's name and a signature"));
        }
        let (signature, rest) = parenthesized(rest).ok_or_else(|| missing("a signature in parentheses"))?;
        let rest = rest.trim_start().strip_prefix('=').ok_or_else(|| missing("`=` and the places"))?;
        let rest = rest.split_once("//").map_or(rest, |(rest, _remark)| rest);
        let (places, conditions) = rest.split_once(" when ").unwrap_or((rest, ""));
        let places = places.trim();
        let (settings, machine) = self.conditions(conditions.trim())?;
        Ok(Expectation {
            comment: self.comment,
            convention: self.spanned(convention.trim()),
            signature: self.spanned(signature),
            places: outer_items(places).map(|argument| self.places(argument)).collect::<Result<_, _>>()?,
            places_span: self.span(places),
            settings,
            machine,
        })
    }

    fn places(&self, argument: &str) -> Result<Spanned<String>, Problem> {
        let spelled = itertools::join(argument.split('+').map(str::trim), "+");
        let is_place = |part: &str| match part.trim_start_matches('&').split_once('+') {
            Some((base, offset)) => base == "stack" && offset.parse::<u64>().is_ok(),
            None => part == "?" || is_identifier(part.trim_start_matches('&')),
        };
        match spelled.split_whitespace().find(|part| !is_place(part)) {
            Some(part) => {
                Err(self.problem(argument, format!("`{part}` is not a place such as R0, stack+8 or &R0")))
            }
            None => Ok(Spanned {
                value: itertools::join(spelled.split_whitespace(), " "),
                span: self.span(argument),
            }),
        }
    }

    /// A capitalized name is a calling convention, and anything but that or a machine a query.
    fn conditions(&self, text: &str) -> Result<(Settings, MachineChoice), Problem> {
        let (mut settings, mut choice) = (Settings::default(), MachineChoice::default());
        for condition in outer_items(text) {
            let is_capitalized = condition.starts_with(|c: char| c.is_ascii_uppercase());
            match values::calling_conv(condition).ok().filter(|_| is_capitalized) {
                Some(id) => settings.calling_conv = Some(id),
                None if machine::is_about_machine(condition) => machine::read(condition, &mut choice)
                    .map_err(|message| self.problem(condition, message))?,
                None => settings
                    .assume
                    .push(values::assumption(condition).map_err(|message| self.problem(condition, message))?),
            }
        }
        Ok((settings, choice))
    }
}

/// Splits `(inside) after`.
fn parenthesized(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('(')?.split_once(outside_parentheses(')'))
}

fn outer_items(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator(outside_parentheses(',')).map(str::trim)
}

fn outside_parentheses(mark: char) -> impl FnMut(char) -> bool {
    let mut depth = 0_usize;
    move |character| {
        let is_found = depth == 0 && character == mark;
        depth = (depth + usize::from(character == '(')).saturating_sub(usize::from(character == ')'));
        is_found
    }
}
