//! The hover of a rule: what reaches it, and the shortest call that makes it act.

use super::{laid_out, listed, paragraphs};
use crate::ide::OpenFile;
use crate::render::code_span;
use crate::span::Span;
use crate::target::RuleId;

impl OpenFile {
    /// Of a rule that several conventions share, its place in the first.
    pub(in crate::ide) fn rule_at(&self, offset: usize) -> Option<RuleId> {
        let target = &self.backend()?.target;
        let rules = target.convention_ids().flat_map(|convention| {
            (0..target[convention].rules.len() as u32).map(move |index| RuleId { convention, index })
        });
        rules
            .filter(|&rule| target[rule].span.contains(self.point(offset)))
            .min_by_key(|&rule| target[rule].span.range().len())
    }

    pub(super) fn rule_span(&self, offset: usize) -> Option<Span> {
        Some(self.backend()?.target[self.rule_at(offset)?].span)
    }

    pub(super) fn rule(&self, offset: usize) -> Option<String> {
        let (backend, rule) = (self.backend()?, self.rule_at(offset)?);
        let reach = backend.rule_reach(rule);
        let title =
            format!("**Rule {}** of {}", rule.index + 1, code_span(&backend.target[rule.convention].name));
        let mut listed_types = backend.program.compiled(rule).types.iter().flatten().peekable();
        let is_all_known = listed_types.peek().is_some()
            && listed_types.all(|ty| reach.types.contains(ty) || reach.illegal_types.contains(ty));
        let verdict = match (reach.types.is_empty(), reach.is_undecided && !is_all_known) {
            (true, _) if reach.witness.is_some() => "acts.".to_owned(),
            (true, true) => "was not seen to act, but the analysis is incomplete here.".to_owned(),
            (true, false) => "never acts.".to_owned(),
            (false, true) => format!("acts on {}, and perhaps on more.", listed(&reach.types)),
            (false, false) => format!("acts on {}.", listed(&reach.types)),
        };
        let illegal = (!reach.illegal_types.is_empty())
            .then(|| format!("Not legal, so never seen here: {}.", listed(&reach.illegal_types)));
        // A finding's witness is shown by itself.
        let witness = reach.witness.filter(|own| self.witnesses_at(offset).all(|(_, shown)| shown != own));
        let witness = witness.map(|it| {
            paragraphs(["The shortest call that makes it act:".to_owned(), laid_out(backend, &it)])
        });
        Some(paragraphs([format!("{title} {verdict}")].into_iter().chain(illegal).chain(witness)))
    }
}
