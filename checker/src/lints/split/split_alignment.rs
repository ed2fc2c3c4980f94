use crate::analysis::Analysis;
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::{Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::lints::support::argument_analyses;
use crate::lints::{Group, Lint};

pub(crate) static LINT: Lint = Lint {
    name: "split-alignment",
    group: Group::SplitValues,
    level: Level::Note,
    summary: "The first part of a split value lands below the value's own alignment.",
    explanation: "A stack rule aligns each part as the part's type, not as the whole value. Many ABIs want the \
original alignment, and the generic `va_arg` expects it. Without a data layout, a type's alignment is taken to be its \
size.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCIfSplit<CCAssignToStack<4, 8>>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;",
    check: |backend| argument_analyses(backend).filter_map(|analysis| check(backend, analysis)).collect(),
};

/// How many plain arguments are put in front, at most, to move the value off its alignment.
const MAX_FILLERS: usize = 3;

fn check(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let wanted = |input: &Input| u64::from(input.parts[0].flags.original_align);
    let is_underaligned = |trace: &Trace, input: &Input| {
        let effect =
            trace.parts[0].events.last().map(|event| event.effect).filter(|_| !trace.parts[0].is_indirect);
        matches!(effect, Some(Effect::Reserved { align, .. }) if align < wanted(input))
    };
    let witness =
        analysis.up_to(Kind::Compound).ending_in(super::is_split_in_two).witness(is_underaligned)?;
    let (input, last) = (witness.occurrence.input, witness.layout.arguments.len() - 1);
    let (align, part) = (wanted(input), input.value_type());
    let (offset, layout) = (0..=MAX_FILLERS).find_map(|fillers| {
        let layout = witness.with_inserted(last, std::iter::repeat_n(part.into(), fillers))?;
        Some((layout.arguments.last()?.stack_offset().filter(|offset| offset % align != 0)?, layout))
    })?;
    let source = if analysis.lowering.data_layout.is_some() { "its" } else { "its natural" };
    let message =
        format!("{} can start at stack+{offset}, below {source} alignment of {align}", input.argument);
    let finding = LINT.at_rule(backend, witness.occurrence.trace.parts[0].placing_rule()?, message).help(format!(
        "if the ABI aligns it, put `CCIfType<[{part}], CCIfSplit<CCAssignToStack<{}, {align}>>>` before this rule",
        part.store_size()
    ));
    Some(finding.pedantic_if(backend.is_mature()).shown_by(layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn the_data_layout_decides() {
        assert_eq!(
            messages(&LINT, LINT.bad),
            ["note: i64 can start at stack+4, below its natural alignment of 8"]
        );
        let spec = format!("{}\n// cclint.toml\ndata-layout = \"e-p:32:32-i64:32-f64:32\"", LINT.bad);
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }
}
