//! What is kept across an edit to the C++ against what a fresh start gives.

use std::sync::Arc;

use itertools::Itertools;

use crate::backend::Backend;
use crate::finding::Finding;
use crate::fixture::{Fixture, SOUND};
use crate::ide::{Caches, OpenFile};
use crate::sources::Sources;

const HANDLER: &str = "// OakOther.cpp
void OakLowering::apart() const {
  int Unread = 0;
}
// OakHandlers.cpp
static bool Started = true;
void OakLowering::unrelated() const {
  int Idle = 0;
}
static MCPhysReg spare(CCState &State) {
  return State.getMachineFunction().getSubtarget<OakSubtarget>().isTiny() ? Oak::S2 : Oak::S3;
}
static bool Oak_Spare(unsigned &No, MVT &Value, MVT &Loc, CCValAssign::LocInfo &Info, ISD::ArgFlagsTy &Flags, CCState &State) {
  MCRegister Reg = State.AllocateReg(spare(State));
  if (!Reg && Started)
    report_fatal_error(\"no spare register\");
  State.addLoc(CCValAssign::getReg(No, Value, Reg, Loc, Info));
  return true;
}
";

fn text() -> String {
    let rule = "  CCIfByVal<CCPassByVal<4, 4>>,\n";
    SOUND.replace(rule, &format!("{rule}  CCIfType<[f32], CCIfInReg<CCCustom<\"Oak_Spare\">>>,\n")) + HANDLER
}

fn snapshot(fixture: &Fixture) -> Vec<String> {
    let backend = &fixture.backend;
    let findings = backend.findings().iter().map(|it| format!("{:?} {}", it.span, it.message)).sorted();
    let machines = backend.machines.list.iter().map(|it| format!("{:?} {:?}", it.machine, it.legal_types()));
    let slices = backend.analyses().iter().flat_map(|it| &it.exploration.slices);
    findings
        .chain(machines)
        .chain(slices.map(|it| format!("{:?} {:?}", it.graph.behaviours, it.traces)))
        .collect()
}

/// The entry conventions that have lost a slice.
fn explored_again(before: &Backend, after: &Backend) -> Vec<String> {
    let old = before.analyses().iter().flat_map(|it| &it.exploration.slices).collect_vec();
    let is_kept = |graph| old.iter().any(|it| Arc::ptr_eq(&it.graph, graph));
    let anew =
        after.analyses().iter().filter(|it| !it.exploration.slices.iter().all(|it| is_kept(&it.graph)));
    anew.map(|it| it.name().to_string()).collect()
}

/// Also gives whether the machines were searched for again.
fn cost_of_edit(old: &str, new: &str) -> (Vec<String>, bool) {
    let (text, edited) = (text(), text().replacen(old, new, 1));
    assert_ne!(text, edited);
    let fixture = Fixture::new(&text);
    let before = fixture.backend.clone();
    before.findings();
    let fixture = fixture.edited(&edited);
    assert_eq!(snapshot(&fixture), snapshot(&Fixture::new(&edited)), "{new}");
    (explored_again(&before, &fixture.backend), fixture.backend.has_searched_for_machines())
}

#[test]
fn an_edit_to_a_function_reruns_the_searches_that_read_it() {
    let (none, both) = (Vec::new(), vec!["CC_Oak".to_owned(), "RetCC_Oak".to_owned()]);
    let with_handler = both[..1].to_vec();
    assert_eq!(cost_of_edit("int Unread = 0;", "int Unread = 1;"), (none.clone(), false));
    assert_eq!(cost_of_edit("Taken.set(Oak::R15);", "Taken.set(Oak::R14);"), (none, true));
    assert!(cost_of_edit("if (ST.hasHalf())", "if (ST.isTiny())").1);
    assert_eq!(cost_of_edit("Oak::S2 : Oak::S3", "Oak::S3 : Oak::S2"), (with_handler.clone(), true));
    assert_eq!(cost_of_edit("int Idle = 0;", "int Idle = 0; }\nvoid added() {"), (both, true));
    // The handler's refusal has moved.
    assert_eq!(cost_of_edit("int Idle = 0;", "int Idle;\n"), (with_handler.clone(), false));
    assert_eq!(cost_of_edit("int Idle = 0;", "Started = 0;"), (with_handler, true));
}

#[test]
fn any_series_of_edits_to_the_cpp_ends_as_a_fresh_start_does() {
    let whole = text();
    let lines = whole.split_inclusive('\n').collect_vec();
    let first = lines.iter().position(|line| line.starts_with("// Oak.h")).unwrap();
    let (mut fixture, mut rng) = (Fixture::new(&whole), fastrand::Rng::with_seed(0));
    let mut statements = (first..lines.len()).filter(|&index| lines[index].starts_with("  ")).collect_vec();
    rng.shuffle(&mut statements);
    for index in statements.into_iter().take(super::case_count() / 3) {
        fixture.findings();
        let without = [&lines[..index], &lines[index + 1..]].concat().concat();
        for text in [&without, &whole] {
            fixture = fixture.edited(text);
            assert_eq!(snapshot(&fixture), snapshot(&Fixture::new(text)), "{}", lines[index]);
        }
    }
}

/// An editor's session.
#[derive(Default)]
struct Editor(Arc<Caches>, Sources);

impl Editor {
    /// The findings, and whether the backend had to be loaded for them.
    fn check(&mut self, text: &str) -> (Vec<Finding>, bool) {
        let root = Fixture::write(text, &mut self.1);
        let file = OpenFile::new(self.0.clone(), self.1.clone().into(), root, Default::default()).unwrap();
        assert!(file.check_unless(&Default::default()) && file.dependencies().count() > 1);
        (file.findings().to_vec(), file.has_loaded())
    }
}

#[test]
fn an_edit_that_nothing_has_read_only_moves_the_findings() {
    let faulty = text()
        .replace("Taken.set(Oak::R15);", "Taken.set(Oak::R15); Taken.set(Oak::R0);")
        .replace("// OakRegisters.cpp\n", "// OakRegisters.cpp\nvoid first() { int Early = 0; }\n");
    for (old, new, is_loaded) in [
        ("int Early = 0;", "int Early = 0;\n  int Later = 1;", false),
        ("int Idle = 0;", "", false),
        ("int Idle = 0;", "use(ISD::SETCC_INVALID, Not_CC_Oak);", false),
        ("int Idle = 0;", "/* } */", false),
        ("int Idle = 0;", "} void added() {", true),
        ("int Idle = 0;", "/*", true),
        ("int Idle = 0;", "use(CC_Oak);", true),
        ("int Idle = 0;", "Started = false;", true),
        ("Oak::S2 : Oak::S3", "Oak::S3 : Oak::S2", true),
    ] {
        let (mut editor, edited) = (Editor::default(), faulty.replace(old, new));
        let before = editor.check(&faulty).0;
        assert_ne!(faulty, edited);
        let fresh = Editor::default().check(&edited).0;
        assert_eq!(editor.check(&edited), (fresh.clone(), is_loaded), "{new}");
        assert!(before != fresh || !old.contains("Early"), "a finding should have moved");
        assert_eq!(editor.check(&faulty).0, before, "{new}");
    }
}

#[test]
fn a_file_that_has_not_changed_is_not_parsed_again() {
    let function = |fixture: &Fixture, name| std::ptr::from_ref(fixture.backend.cpp.functions(name)[0]);
    let fixture = Fixture::new(&text());
    let (_alive, before) = (fixture.backend.clone(), ["apart", "spare"].map(|name| function(&fixture, name)));
    let fixture = fixture.edited(&text().replace("Oak::S2 : Oak::S3", "Oak::S3 : Oak::S2"));
    assert_eq!(function(&fixture, "apart"), before[0]);
    assert_ne!(function(&fixture, "spare"), before[1]);
}

#[test]
fn a_file_that_is_made_or_changed_unannounced_is_read_at_the_next_edit() {
    let (constant, function) = ("const bool Started = true;", "void idle() { int Idle = 0; }");
    for (included, before) in
        [("../Common.def", "const bool Started = false;"), ("../Common.h", ""), ("Start.txt", "")]
    {
        for (old, new) in [("int Idle = 0;", "int Idle = 1;"), ("void idle", "void renamed")] {
            let top = tempfile::tempdir().unwrap();
            let folder = top.path().canonicalize().unwrap().join("Oak");
            std::fs::create_dir(&folder).unwrap();
            let whole = text()
                .replace("static bool Started = true;", "")
                .replace("// OakHandlers.cpp\n", &format!("// OakHandlers.cpp\n#include \"{included}\"\n"));
            let (mut buffers, mut sources) = (Sources::default(), Sources::default());
            Fixture::write(&whole, &mut buffers);
            for file in buffers.buffers() {
                std::fs::write(folder.join(file.id.path().file_name().unwrap()), &file.text).unwrap();
            }
            if !before.is_empty() {
                std::fs::write(folder.join(included), before).unwrap();
            }
            let (caches, idle) = (Arc::<Caches>::default(), sources.id(&folder.join("Idle.cpp")));
            let check = |caches: &Arc<Caches>, sources: &Sources| {
                let root = sources.id(&folder.join("Toy.td"));
                let file = OpenFile::new(caches.clone(), sources.clone().into(), root, Default::default());
                file.unwrap().findings().to_vec()
            };
            sources.set_buffer(idle, function.into());
            let first = check(&caches, &sources);
            std::fs::write(folder.join(included), constant).unwrap();
            sources.set_buffer(idle, function.replace(old, new));
            let fresh = check(&Arc::default(), &sources);
            assert_ne!(first, fresh, "{included}");
            assert_eq!(check(&caches, &sources), fresh, "{included}: {new}");
        }
    }
}
