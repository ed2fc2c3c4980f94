//! `--repro`: each witness as a test for the author's own llc.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use cclint_checker::finding::Finding;
use cclint_checker::repro::reproducer;

use super::lint::CheckedProject;
use crate::paths;
use crate::terminal::{self, counted};

pub fn write(folder: &Path, outcomes: &[CheckedProject], is_quiet: bool) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create `{}`", folder.display()))?;
    let mut uses: HashMap<String, usize> = HashMap::new();
    for outcome in outcomes {
        for finding in &outcome.findings {
            let Some(text) = text_of(finding, outcome) else { continue };
            let stem = file_stem(finding);
            let count = uses.entry(stem.to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
            let name = if *count == 1 { format!("{stem}.ll") } else { format!("{stem}-{count}.ll") };
            paths::write_atomically(&folder.join(name), text.as_bytes())?;
        }
    }
    if !is_quiet {
        let count = counted(uses.values().sum(), "reproducer");
        terminal::remark(format_args!("Wrote {count} to {}.", terminal::one_line(&paths::shown(folder))));
    }
    Ok(())
}

fn text_of(finding: &Finding, outcome: &CheckedProject) -> Option<String> {
    let is_same = |own: &Finding| (own.span, &own.witness) == (finding.span, &finding.witness);
    reproducer(finding, outcome.backends.iter().find(|backend| backend.findings().iter().any(is_same))?)
}

/// `CC_Foo-no-location`. A record's name may hold any character, `/` too.
fn file_stem(finding: &Finding) -> String {
    const LONGEST_NAME: usize = 100;
    let convention = finding.witness.as_ref().map_or("", |layout| layout.convention.as_ref());
    let safe = convention.chars().take(LONGEST_NAME).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    format!("{}-{}", safe.collect::<String>(), finding.lint)
}
