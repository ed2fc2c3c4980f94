//! The hover of a rule: what reaches it, and the shortest call that makes it act.

use std::time::Duration;

use super::{laid_out, listed, paragraphs};
use crate::backend::{Backend, Wish};
use crate::config::{MachineChoice, Settings};
use crate::ide::OpenFile;
use crate::layout::Layout;
use crate::render::code_span;
use crate::span::Span;
use crate::target::RuleId;

/// How long a hover waits for a running check. With loading, that still fits in a frame.
const PATIENCE: Duration = Duration::from_millis(4);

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
        Some(self.describe_rule(self.backend()?, self.rule_at(offset)?, self.point(offset)))
    }

    /// The same call on the selected machine. The error has the call as it was, if the rule does not act on it there.
    pub(in crate::ide) fn on_selected(
        &self,
        backend: &Backend,
        rule: RuleId,
        witness: Layout,
    ) -> Result<Layout, Box<Layout>> {
        let Some(machine) = self.selected(backend).and_then(|it| it.machine.clone()) else {
            return Ok(witness);
        };
        let wish = Wish {
            convention: None,
            is_results: witness.is_results,
            machine: MachineChoice::exactly(machine),
        };
        let setup = backend.setup_for(&wish, &Settings::default());
        let moved = setup.and_then(|it| it.lay_out_under(witness.calling_conv, &witness.signature)).ok();
        let span = backend.target[rule].span;
        let acts = |it: &Layout| {
            it.parts()
                .flat_map(|part| &part.trace)
                .any(|step| span.contains(step.rule) || step.rule.contains(span))
        };
        moved.filter(acts).ok_or(witness.into())
    }

    /// For a hover at `point`.
    pub(in crate::ide) fn describe_rule(&self, backend: &Backend, rule: RuleId, point: Span) -> String {
        let title =
            format!("**Rule {}** of {}", rule.index + 1, code_span(&backend.target[rule.convention].name));
        if !backend.is_explored() && self.check.outlasts(PATIENCE) && !backend.is_explored() {
            return format!("{title} is being checked.");
        }
        let reach = backend.rule_reach(rule);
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
        let witness = reach.witness.filter(|own| self.witnesses_at(point).all(|(_, shown)| shown != own));
        let witness = witness.map(|it| match self.on_selected(backend, rule, it) {
            Ok(here) => {
                paragraphs(["The shortest call that makes it act:".to_owned(), laid_out(backend, &here)])
            }
            Err(elsewhere) => paragraphs([
                "The shortest call that makes it act, which does not on the selected machine:".to_owned(),
                laid_out(backend, &elsewhere),
            ]),
        });
        paragraphs([format!("{title} {verdict}")].into_iter().chain(illegal).chain(witness))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::ide::OpenFile;
    use crate::sources::Sources;
    use crate::span::FileId;

    #[test]
    fn it_does_not_wait_for_a_long_check() {
        let text = "def CC_Toy : CallingConv<[CCIfType<[i32], CCAssignToStack<4, 4>>]>;";
        let mut sources = Sources::default();
        let id = FileId::new(Path::new("/fixture/Toy.td"));
        sources.set_buffer(id, text.into());
        let file = OpenFile::new(Default::default(), sources.into(), id, Default::default()).unwrap();
        let hover = || file.rule(text.find("CCAssign").unwrap()).unwrap();

        file.announce_check();
        assert_eq!(hover(), "**Rule 1** of `CC_Toy` is being checked.");
        file.findings();
        assert!(hover().contains("acts on `i32`"));
        file.announce_check();
        assert!(hover().contains("acts on `i32`"));
    }
}
