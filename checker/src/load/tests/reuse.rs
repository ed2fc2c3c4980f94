use super::*;

fn project() -> Project {
    Project::new(&[
        ("T.td", &format!("{HEADER}include \"Registers.td\"\ninclude \"Rules.td\"\ninclude \"Other.td\"")),
        ("Registers.td", r#"def A : Register<"a">; def B : RegisterWithSubRegs<"b", [A]>;"#),
        ("Rules.td", "def CC : CallingConv<[CCAssignToReg<[A]>]>;"),
        ("Other.td", "def Unrelated;"),
    ])
}

#[test]
fn an_edit_elsewhere_keeps_the_target() {
    let mut project = project();
    let before = project.load("Rules.td");
    project.edit("Other.td", "def Renamed;");
    let after = project.load("Rules.td");
    assert!(Arc::ptr_eq(&before.target, &after.target));
    assert_eq!(problems(&after), ["invalid-definition: B"]);
}

#[test]
fn after_each_edit_the_result_is_that_of_a_fresh_load() {
    let mut project = project();
    project.load("Rules.td");
    for (name, text) in [
        ("Rules.td", "def CC : CallingConv<[CCAssignToReg<[B, A]>]>; def S : CalleeSavedRegs<(add B)>;"),
        ("Registers.td", r#"def AA : Register<"">; def A : Register<"a">; def B : Register<"b">;"#),
        ("Registers.td", r#"def A : Register<"a">;"#),
        ("Other.td", "include \"Missing.td\""),
        ("Other.td", r#"def C : RegisterClass<"T", [i8], 8, (add A)>;"#),
    ] {
        project.edit(name, text);
        let warm = project.load("Rules.td");
        let fresh = Loader::default().load_root(&project.sources, warm.root, &project.config).unwrap();
        let parts = |loaded: Loaded| {
            let Target { registers, classes, save_lists, conventions, .. } = (*loaded.target).clone();
            (registers, classes, save_lists, conventions, loaded.problems)
        };
        assert_eq!(parts(warm), parts(fresh), "{text}");
    }
}

#[test]
fn an_outdated_target_is_freed() {
    let mut project = project();
    let first = Arc::downgrade(&project.load("Rules.td").target);
    project.edit("Rules.td", "def CC : CallingConv<[]>;");
    project.load("Rules.td");
    assert!(first.upgrade().is_none());
}
