use crate::backend::Backend;
use crate::directives::{Directives, Expectation};
use crate::finding::{Edit, Finding, Fix, Level};
use crate::layout::{Layout, Place};
use crate::lints::support::phrases::counted;
use crate::lints::{Group, Lint};
use crate::span::Span;
use crate::types::Signature;

pub(crate) static LINT: Lint = Lint {
    name: "expectation",
    group: Group::Coverage,
    level: Level::Error,
    summary: "An `expect` comment that does not hold.",
    explanation: "Only the written ABI can tell a 4-byte slot from an 8-byte one. An `expect` comment pins the layout \
of one signature, so that an edit which moves an argument fails the check. It is a note if the layout depends on C++ \
that cannot be read.",
    bad: "// cclint: expect CC_Toy(i32, i32) = stack+0, stack+4
def CC_Toy : CallingConv<[CCAssignToStack<8, 8>]>;",
    good: "// cclint: expect CC_Toy(i32, i32) = stack+0, stack+4
def CC_Toy : CallingConv<[CCAssignToStack<4, 4>]>;",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let files = backend.loaded.records.files.iter().filter(|file| !file.id.is_llvm_header());
    let expectations = files.flat_map(|file| Directives::of(file).expectations);
    let findings = expectations.filter_map(|expected| match layout(backend, &expected) {
        Ok(layout) => difference(&expected, layout),
        Err((span, problem)) => Some(LINT.at(span, problem)),
    });
    findings.collect()
}

fn layout(backend: &Backend, expected: &Expectation) -> Result<Layout, (Span, String)> {
    let Expectation { convention, signature: text, .. } = expected;
    backend.convention(Some(&convention.value)).map_err(|error| (convention.span, error.0))?;
    let signature = Signature::parse(&text.value, &backend.target.opaque_types).map_err(|error| {
        let start = text.span.start as usize;
        (Span::new(text.span.file, start + error.range.start..start + error.range.end), error.message)
    })?;
    backend.expected_layout(expected, &signature).map_err(|error| (text.span, error.0))
}

fn difference(expected: &Expectation, layout: Layout) -> Option<Finding> {
    let (name, places) = (layout.convention, layout.places());
    if expected.places.len() != layout.arguments.len() {
        let (given, needed) =
            (counted(expected.places.len(), "place"), counted(layout.arguments.len(), "argument"));
        return Some(
            LINT.at(expected.places_span, format!("the comment gives {given} for {needed}"))
                .help(format!("the layout is {places}")),
        );
    }
    let mut pairs = layout.arguments.iter().zip(&expected.places).zip(1..);
    let ((actual, wanted), number) = pairs.find(|((actual, wanted), _)| actual.places() != wanted.value)?;
    if let Some(Place::Unknown(reason)) =
        actual.parts.iter().map(|part| &part.place).find(|place| matches!(place, Place::Unknown(_)))
    {
        return Some(LINT.at(wanted.span, format!("this cannot be checked: {reason}")).level(Level::Note));
    }
    let outcome = if layout.is_demoted {
        format!("returns value {number} {places}")
    } else if actual.is_placed() {
        format!("puts argument {number} in {}", actual.places())
    } else {
        format!("gives argument {number} no place")
    };
    let finding =
        LINT.at(wanted.span, format!("`{name}` {outcome}, but {} is expected", wanted.value)).within(name);
    let deciding = actual.parts.first().and_then(|part| part.trace.last());
    let update = vec![Edit { span: expected.places_span, text: places.clone() }];
    let update = Some(update).filter(|_| !places.contains('?') && !layout.is_demoted);
    let finding = deciding
        .into_iter()
        .fold(finding, |finding, step| {
            finding.label(step.rule, format!("here {} {}", actual.argument, step.effect))
        })
        .help(format!("the layout is {places}"))
        .fix(Fix::changing_abi("Expect the present layout", update));
    Some(finding.shown_by(layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    fn expecting(comment: &str) -> Vec<String> {
        messages(
            &LINT,
            &format!("// cclint: expect {comment}\ndef CC_Toy : CallingConv<[CCAssignToStack<4, 4>]>;"),
        )
    }

    #[test]
    fn a_faulty_comment_says_what_is_wrong() {
        assert_eq!(
            expecting("CC_Toi(i32) = stack+0"),
            ["error: no calling convention is named `CC_Toi`; did you mean `CC_Toy`?"]
        );
        assert_eq!(
            expecting("CC_Toy(i32, i32) = stack+0"),
            ["error: the comment gives 1 place for 2 arguments"]
        );
        assert_eq!(
            expecting("CC_Toy(i64) = R0"),
            ["error: `CC_Toy` puts argument 1 in stack+0 stack+4, but R0 is expected"]
        );
    }
}
