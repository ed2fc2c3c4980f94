//! A finding's witness as an .ll file, to confirm with the author's own llc and keep as a lit test.

mod functions;
mod options;

use crate::call::Selector;
use itertools::Itertools;

use crate::assignment::Vocabulary;
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::CallSet;
use crate::finding::Finding;
use crate::layout::Layout;
use crate::render::{one_line, table};
use crate::sources::Sources;
use crate::span::Name;
use crate::types::{Flags, calling_convs};

use functions::Functions;

/// `None` if the finding has no witness.
pub fn reproducer(finding: &Finding, backend: &Backend) -> Option<String> {
    let layout = finding.witness.as_deref()?;
    // What is read here is only a hint for llc, so unsaved buffers do not matter.
    let disk = Sources::default();
    let id =
        selecting_id(layout, backend).filter(|_| layout.machine.is_none()).unwrap_or(layout.calling_conv);
    let spelling = spelling_of(id, backend);
    let caveat =
        spelling.is_none().then(|| format!("Replace `ccc` by `cc` and the number of CallingConv::{id}."));
    let functions = Functions::new(layout, spelling.as_deref().unwrap_or("ccc"), backend);

    let table = table(layout);
    let story = [format!("{}: {}", finding.lint, finding.message), String::new()];
    let story = story.into_iter().chain(table.lines().map(str::to_owned)).chain(caveat);
    let comment = story.map(|line| format!("; {}", one_line(&line)).trim_end().to_owned()).join("\n");
    let selector = match finding.selector {
        Selector::SelectionDag => None,
        Selector::GlobalIsel => Some("-global-isel".to_owned()),
        Selector::FastIsel => Some("-O0 -fast-isel".to_owned()),
    };
    let command =
        ["llc".to_owned()].into_iter().chain(options::of(layout, backend, &disk)).chain(selector).join(" ");
    // After `END.` lit reads no more directives, whatever the message quotes.
    Some(format!("; RUN: {command} < %s\n; END.\n;\n{comment}\n\n{}", functions.module()))
}

/// The id that a convention is named after, if it selects the convention on every subtarget, as
/// `ARM_APCS` does `CC_ARM_APCS`. That spares guessing the options which would make a C call do so.
fn selecting_id(layout: &Layout, backend: &Backend) -> Option<Name> {
    let convention = backend.target.convention_named(&layout.convention)?;
    let scope = &backend.entries.iter().find(|entry| entry.convention == convention)?.scope;
    let mut named = Vocabulary::default();
    named.add_condition(scope);
    let selects = |&id: &Name| {
        let call_set = CallSet::default().satisfying(&Condition::CallingConv(id), Flags::empty());
        layout.convention.ends_with(&*id)
            && call_set.is_some_and(|it| it.evaluate(scope, Flags::empty()) == Some(true))
    };
    let is_free = backend.choices(layout.convention).ok()?.calling_convs.len() == 1;
    named.calling_convs.into_iter().find(selects).filter(|_| is_free)
}

/// How IR spells a calling convention.
pub fn spelling_of(id: Name, backend: &Backend) -> Option<String> {
    calling_convs::spelling(&id, || calling_conv_header(backend, &Sources::default()))
}

/// The calling convention that IR spells so.
pub fn calling_conv_of(spelling: &str, backend: &Backend) -> Option<Name> {
    calling_convs::id(spelling, || calling_conv_header(backend, &Sources::default()))
        .as_deref()
        .map(Name::from)
}

fn calling_conv_header(backend: &Backend, disk: &Sources) -> Option<String> {
    let folders = backend.loaded.files.iter().flat_map(|file| file.path().ancestors()).unique();
    let mut headers = folders.map(|folder| disk.id(&folder.join("include/llvm/IR/CallingConv.h")));
    headers.find_map(|header| disk.read(header).ok()).map(|file| file.text.clone())
}

#[cfg(test)]
mod tests {
    use crate::call::Machine;
    use crate::fixture::Fixture;
    use crate::layout::Layout;

    #[test]
    fn a_convention_is_selected_by_its_own_id() {
        let fixture = Fixture::new(
            "include \"llvm/Target/Target.td\"
            def R0 : Register<\"r0\">;
            def CC_ARM_APCS : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0]>>]>;
            // ToyISelLowering.cpp
            SDValue Toy::LowerFormalArguments(CallingConv::ID CallConv) const {
              if (CallConv == CallingConv::ARM_APCS || ST.isOld()) CCInfo.AnalyzeFormalArguments(Ins, CC_ARM_APCS);
            }",
        );
        let gap = fixture.findings().into_iter().find(|finding| finding.lint == "no-location").unwrap();
        let text = super::reproducer(&gap, &fixture.backend).unwrap();
        assert!(text.contains("define arm_apcscc void @callee("), "{text}");

        let machine = Machine { triple: "toy".into(), features: "+old".into(), ..Machine::default() };
        let witness = Layout { machine: Some(machine), ..*gap.witness.clone().unwrap() };
        let text = super::reproducer(&gap.shown_by(witness), &fixture.backend).unwrap();
        assert!(text.starts_with("; RUN: llc -mtriple=toy -mattr=+old < %s\n"), "{text}");
    }
}
