//! The comments that speak to cclint: `allow`, `allow-file` and `expect`.

mod machine;
mod parse;
mod scan;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use scan::Scanned;

use crate::config::{MachineChoice, Settings};
use crate::layout::Layout;
use crate::sources::SourceFile;
use crate::span::{Name, Span, Spanned};

const MARKER: &str = "cclint:";

#[derive(Clone, Debug, Default)]
pub(crate) struct Directives {
    pub allows: Vec<Allow>,
    pub expectations: Vec<Expectation>,
    /// What is wrong with each comment that starts as a directive and is none.
    pub malformed: Vec<Spanned<String>>,
}

/// `// cclint: allow(a, b) reason`
#[derive(Clone, Debug)]
pub(crate) struct Allow {
    pub comment: Span,
    pub lints: Vec<Spanned<String>>,
    /// The rule or statement that starts on the comment's line, or after a comment that stands
    /// alone; for `allow-file`, the file.
    pub scope: Span,
}

/// `// cclint: expect CC_Foo(i32, i64) = R0, R1 stack+0 when CallingConv::Fast, !hasFPU()`
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub comment: Span,
    pub convention: Spanned<Name>,
    /// What stands between the parentheses.
    pub signature: Spanned<String>,
    /// One for each argument, spelled as `PlacedArgument::places` spells it.
    pub places: Vec<Spanned<String>>,
    /// All the places.
    pub places_span: Span,
    /// The calling convention and the assumptions after `when`.
    pub settings: Settings,
    /// The machine after `when`.
    pub machine: MachineChoice,
}

impl Directives {
    /// Next to free for a file that has none.
    pub(crate) fn of(file: &SourceFile) -> Self {
        let mut directives = Self::default();
        if memchr::memmem::find(file.text.as_bytes(), MARKER.as_bytes()).is_none() {
            return directives;
        }
        let scanned = Scanned::new(&file.text);
        for comment in &scanned.comments {
            let scope = || Span::new(file.id, scanned.scope(comment));
            if let Err(problem) = directives.add(file, Range::clone(comment), scope) {
                directives.malformed.push(problem);
            }
        }
        directives
    }
}

/// The comment that expects this layout.
pub(crate) fn expect_comment(layout: &Layout) -> String {
    let when = layout.when(|assumption| assumption.holds);
    let Layout { convention, signature, .. } = layout;
    format!("// {MARKER} expect {convention}({signature}) = {}{when}", layout.places())
}
