//! Replays docs/walkthrough.md: writes its files, runs its commands and compares what they print.

use crate::support::{CCLINT, Project, Run, in_repository};

/// Both streams, in the order that a terminal shows them.
fn output_of(project: &Project, line: &str) -> String {
    if let Some(args) = line.strip_prefix("git ") {
        project.git(&args.split(' ').collect::<Vec<_>>());
        return String::new();
    }
    let script = format!("set -eu; exec 2>&1; cclint() {{ \"$0\" \"$@\"; }}; {line}");
    Run::of(&mut project.command("sh", &["-c", script.as_str(), CCLINT])).stdout
}

#[test]
fn the_walkthrough_shows_what_its_commands_print() {
    let page = std::fs::read_to_string(in_repository("docs/walkthrough.md")).unwrap();
    let project = Project::empty();
    let mut commands = 0;
    for block in page.split("\n```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "console" {
            // A file's first line is a comment with its name.
            let (_, name) = text.lines().next().unwrap().split_once(' ').unwrap();
            project.write(name, format!("{text}\n"));
            continue;
        }
        for step in block.split("\n$ ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            assert_eq!(output_of(&project, line).trim_end(), shown, "{line}");
            commands += 1;
        }
    }
    assert!(commands > 0);
}
