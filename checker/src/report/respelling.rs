//! Gives each "did you mean" its fix.

use crate::finding::{Edit, Finding, Fix};
use crate::sources::Sources;
use crate::span::Span;
use crate::spelling::{nearest, suggestion_in};

/// It replaces the word, in the finding's place, that the suggestion is nearest to.
pub(super) fn fix(sources: &Sources, finding: &Finding) -> Option<Fix> {
    let meant = suggestion_in(&finding.message).filter(|_| finding.fixes.is_empty())?;
    let (meant, file) = (meant.trim_start_matches('!'), sources.read(finding.span.file).ok()?);
    let text = file.text.get(finding.span.range())?;
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_' || meant.contains(it);
    let word =
        text.split(|it| !is_in_word(it)).find(|&word| word != meant && nearest(word, [meant]).is_some())?;
    let start = finding.span.start as usize + (word.as_ptr() as usize - text.as_ptr() as usize);
    let edit = Edit { span: Span::new(finding.span.file, start..start + word.len()), text: meant.to_owned() };
    // It is a guess, and the code that it mends had no layouts to keep.
    Fix::changing_abi(format!("Write `{meant}`"), Some(vec![edit]))
}

#[cfg(test)]
mod tests {
    use crate::fixture::{Fixture, with_fix};

    #[test]
    fn every_slip_is_mended() {
        let good = r#"include "llvm/Target/Target.td"
            def Reg0 : Register<"r0"> { let CoveredBySubRegs = !not(1); }
            def Saved : CalleeSavedRegs<(sequence "Reg%u", 0, 0)>;
            // cclint: expect CC_Toy(i32) = Reg0
            def CC_Toy : CallingConv<[CCAssignToReg<[Reg0]>, CCAssignToStack<4, 4>]>;"#;
        let slips = [
            ("CCAssignToStack", "CCAssignToStak"),
            ("[Reg0]", "[Reg00]"),
            ("!not", "!nto"),
            ("CoveredBySubRegs", "CoveredBySubRegz"),
            ("expect CC_Toy", "expect CC_Toi"),
            ("cclint: expect", "cclint: expct"),
        ];
        for (right, wrong) in slips {
            let bad = good.replace(right, wrong);
            let findings = Fixture::new(&bad).findings();
            let fix = findings
                .iter()
                .find(|it| it.message.contains("did you mean"))
                .and_then(|it| it.fixes.first());
            assert_eq!(fix.map(|fix| with_fix(&bad, fix)).as_deref(), Some(good), "{wrong}: {findings:?}");
        }
    }
}
