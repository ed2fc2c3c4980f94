//! Edits to rule lists. Each gives `None` unless the text is written out where it is used, since
//! changing a class or a shared list would change other conventions too.

use itertools::Itertools;

use crate::backend::Backend;
use crate::finding::Edit;
use crate::span::Span;
use crate::target::{ConventionId, RuleId};

/// A rule that stands directly in its convention's `[…]`.
struct ListedRule<'a> {
    span: Span,
    text: &'a str,
}

pub(crate) fn delete_rule(backend: &Backend, rule: RuleId) -> Option<Vec<Edit>> {
    let entry = ListedRule::of(backend, rule)?;
    let (start, end) = (entry.span.start as usize, entry.span.end as usize);
    if let Some(comma) = entry.comma() {
        let is_adjacent = entry.text[end..comma].trim().is_empty();
        let rule = entry.deletion(start, if is_adjacent { comma + 1 } else { end });
        return Some(
            [rule].into_iter().chain((!is_adjacent).then(|| entry.edit(comma, comma + 1, ""))).collect(),
        );
    }
    let previous =
        rule.index.checked_sub(1).and_then(|index| ListedRule::of(backend, RuleId { index, ..rule }));
    let comma =
        previous.and_then(|it| it.comma()).filter(|&comma| next_token(entry.text, comma + 1) == start);
    let deletion = entry.deletion(start, end);
    Some(comma.map(|comma| entry.edit(comma, comma + 1, "")).into_iter().chain([deletion]).collect())
}

pub(crate) fn insert_before(backend: &Backend, rule: RuleId, rules: &[String]) -> Option<Vec<Edit>> {
    let entry = ListedRule::of(backend, rule)?;
    let (start, separator) = (entry.span.start as usize, entry.separator());
    let text = rules.iter().map(|rule| format!("{rule},{separator}")).join("");
    Some(vec![entry.edit(start, start, &text)])
}

pub(crate) fn append(backend: &Backend, convention: ConventionId, rules: &[String]) -> Option<Vec<Edit>> {
    let entry = ListedRule::of(backend, backend.program.rules(convention).last()?)?;
    let (end, separator) = (entry.span.end as usize, entry.separator());
    let added = rules.iter().map(|rule| format!("{separator}{rule}")).join(",");
    // A comment on the last rule's line stays with that rule.
    let after = entry.comma().map_or(end, |comma| comma + 1);
    let line = entry.text[after..].lines().next().unwrap_or_default();
    let is_commented = line.trim_start().starts_with("//") && separator.contains('\n');
    let at = if is_commented { after + line.len() } else { after };
    Some(match entry.comma() {
        Some(_) => vec![entry.edit(at, at, &format!("{added},"))],
        None if is_commented => vec![entry.edit(end, end, ","), entry.edit(at, at, &added)],
        None => vec![entry.edit(end, end, &format!(",{added}"))],
    })
}

/// Removes the members of a written-out list that `is_unwanted` accepts, given their indices.
pub(crate) fn delete_members(
    backend: &Backend,
    rule: RuleId,
    members: &[Span],
    is_unwanted: impl Fn(usize) -> bool,
) -> Option<Vec<Edit>> {
    let entry = ListedRule::of(backend, rule)?;
    let is_plain = |(a, b): (&Span, &Span)| {
        entry.text.get(a.end as usize..b.start as usize).is_some_and(|gap| gap.trim() == ",")
    };
    if !members.iter().all(|&member| entry.span.contains(member))
        || !members.iter().tuple_windows().all(is_plain)
    {
        return None;
    }
    let last_kept = (0..members.len()).rfind(|&index| !is_unwanted(index))?;
    let inner = (0..last_kept)
        .filter(|&index| is_unwanted(index))
        .map(|index| (members[index].start, members[index + 1].start));
    let tail = (members[last_kept].end, members.last()?.end);
    let ranges = inner.chain([tail]).filter(|(start, end)| start < end);
    Some(ranges.map(|(start, end)| entry.edit(start as usize, end as usize, "")).collect())
}

/// Replaces a number that is written out in the rule.
pub(crate) fn replace_number(backend: &Backend, rule: RuleId, number: Span, value: u64) -> Option<Vec<Edit>> {
    let is_literal =
        backend.target[rule].span.contains(number) && backend.text(number).parse::<i64>().is_ok();
    is_literal.then(|| vec![Edit { span: number, text: value.to_string() }])
}

impl<'a> ListedRule<'a> {
    fn of(backend: &'a Backend, rule: RuleId) -> Option<Self> {
        let (convention, span) = (&backend.target[rule.convention], backend.target[rule].span);
        let text = &backend.file(span.file).filter(|_| convention.definition.contains(span))?.text;
        let is_listed =
            open_brackets(&text[convention.definition.start as usize..span.start as usize]).ends_with(b"[");
        let ends_entry = text[next_token(text, span.end as usize)..].starts_with([',', ']']);
        let is_own = convention.rules.iter().filter(|other| other.span == span).count() == 1;
        (is_listed && ends_entry && is_own).then_some(Self { span, text })
    }

    fn comma(&self) -> Option<usize> {
        Some(next_token(self.text, self.span.end as usize)).filter(|&at| self.text[at..].starts_with(','))
    }

    /// The blanks before the rule, if it starts its line.
    fn indent(&self) -> Option<&'a str> {
        let line = self.text[..self.span.start as usize].rsplit('\n').next()?;
        line.trim().is_empty().then_some(line)
    }

    /// What goes between a comma and the next rule.
    fn separator(&self) -> String {
        let first_line = self.text.split_inclusive('\n').next().unwrap_or_default();
        let newline = if first_line.ends_with("\r\n") { "\r\n" } else { "\n" };
        self.indent().map_or(" ".to_owned(), |indent| format!("{newline}{indent}"))
    }

    /// Takes the line along if nothing else is on it.
    fn deletion(&self, start: usize, end: usize) -> Edit {
        let rest = self.text[end..].split_inclusive('\n').next().unwrap_or_default();
        match self.indent() {
            Some(indent) if rest.trim().is_empty() => self.edit(start - indent.len(), end + rest.len(), ""),
            _ => self.edit(start, end + rest.len() - rest.trim_start_matches(' ').len(), ""),
        }
    }

    fn edit(&self, start: usize, end: usize, text: &str) -> Edit {
        Edit { span: Span::new(self.span.file, start..end), text: text.to_owned() }
    }
}

/// The offset of the first byte from `at` on that is neither blank nor in a comment.
fn next_token(text: &str, at: usize) -> usize {
    let mut rest = text[at..].trim_start();
    while let Some(end) =
        [("//", "\n"), ("/*", "*/")].iter().find_map(|(start, end)| rest.starts_with(start).then_some(end))
    {
        rest = rest.split_once(end).map_or("", |(_, after)| after).trim_start();
    }
    text.len() - rest.len()
}

/// The brackets that `text` leaves open, outermost first.
fn open_brackets(text: &str) -> Vec<u8> {
    let (mut open, mut at) = (Vec::new(), next_token(text, 0));
    while let Some(next) = text[at..].chars().next() {
        match next {
            '[' | '(' | '<' | '{' => open.push(next as u8),
            ']' | ')' | '>' | '}' => _ = open.pop(),
            '"' => at += text[at + 1..].find('"').map_or(0, |length| length + 1),
            _ => {}
        }
        at = next_token(text, at + next.len_utf8());
    }
    open
}
