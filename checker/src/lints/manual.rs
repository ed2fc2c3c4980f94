//! docs/lints.md, generated from the registry.

use itertools::Itertools;

use super::all;

const INTRODUCTION: &str = "# Lints

<!-- Generated from checker/src/lints by `CCLINT_UPDATE=1 cargo test --test cli`. -->

An **error** provably breaks the build or a call. A **warning** is almost surely not meant. A **note** is a true hazard \
that some ABIs choose; it is shown once for each convention and does not fail a run.

Where a signature can show the fault, the finding carries the shortest one, its **witness**, with the layout that it \
gets. `cclint explain LINT` prints a lint's section. In the examples, a line such as `// cclint.toml` starts another file.
";

pub fn manual() -> String {
    let rows = all()
        .iter()
        .map(|lint| format!("| [{0}](#{0}) | {1} | {2} |\n", lint.name, lint.level.name(), lint.summary));
    let groups = all().iter().chunk_by(|lint| lint.group.title());
    let sections = groups.into_iter().map(|(title, lints)| {
        format!(
            "\n## {title}\n{}",
            lints.map(|lint| format!("\n### {}\n\n{}", lint.name, lint.body())).join("")
        )
    });
    format!(
        "{INTRODUCTION}\n| Lint | Level | Finds |\n|---|---|---|\n{}{}",
        rows.format(""),
        sections.format("")
    )
}
