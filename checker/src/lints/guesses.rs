//! Says in a finding what it has had to guess of the machine.

use itertools::Itertools;

use super::Group;
use crate::assignment::LegalSource;
use crate::backend::Backend;
use crate::finding::{Confidence, Finding, Level};

/// A lint gives an error only for what holds whichever types are legal.
pub(super) fn named(backend: &Backend, finding: Finding) -> Finding {
    if finding.level == Level::Error || finding.confidence == Confidence::Assumed {
        return finding;
    }
    let settings =
        finding.convention.map_or(backend.config.settings.clone(), |it| backend.config.settings_for(&it));
    let is_about_types = super::find(finding.lint).is_some_and(|lint| lint.group == Group::SplitValues);
    let source = match backend.legal.source {
        _ if settings.legal.is_some() || finding.witness.is_none() && !is_about_types => None,
        LegalSource::RegisterClasses => Some("register classes"),
        LegalSource::Rules => Some("rules"),
        LegalSource::Settings | LegalSource::Cpp => None,
    };
    let open = finding.witness.iter().filter(|it| it.machine.is_none()).flat_map(|it| &it.assumed);
    let answers = open.filter(|it| !settings.assume.contains(it)).collect_vec();
    let subtarget = (answers.len() > 1).then(|| format!("a subtarget has {}", answers.iter().join(", ")));
    let guess =
        source.map(|it| format!("the {it} show the legal types")).into_iter().chain(subtarget).join(", and ");
    if guess.is_empty() { finding } else { finding.assuming(guess) }
}

#[cfg(test)]
mod tests {
    use crate::finding::Confidence;
    use crate::fixture::Fixture;
    use crate::lints::find;

    #[test]
    fn a_guess_is_named_until_the_settings_settle_it() {
        let gap = |settings: &str| {
            let findings =
                Fixture::new(&format!("{}\n// cclint.toml\n{settings}", find("no-location").unwrap().bad))
                    .findings();
            findings
                .into_iter()
                .find(|it| it.lint == "no-location")
                .map(|it| (it.confidence, it.message))
                .unwrap()
        };
        let message = "once these registers run out, no rule places f32";
        assert_eq!(
            gap(""),
            (Confidence::Assumed, format!("{message} (assuming the rules show the legal types)"))
        );
        assert_eq!(gap(r#"legal = ["i32", "f32"]"#), (Confidence::Proved, message.into()));
    }
}
