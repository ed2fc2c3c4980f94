use super::*;

const RULES: &str = "def CC : CallingConv<[CCAssignToStack<4, 4>]>;";

fn root(includes: &str) -> String {
    format!("{HEADER}{includes}\n")
}

#[test]
fn a_fragment_belongs_to_every_root_that_reaches_it() {
    let (direct, indirect) = (root("include \"Rules.td\""), root("include \"Middle.td\""));
    let project = Project::new(&[
        ("A.td", &direct),
        ("B.td", &indirect),
        ("Middle.td", "include \"Rules.td\""),
        ("Rules.td", RULES),
    ]);
    assert_eq!(project.roots("Rules.td"), ["A.td", "B.td"]);
    assert_eq!(project.roots("A.td"), ["A.td"]);
}

#[test]
fn a_file_that_wraps_a_backend_is_its_root_only_if_it_adds_to_it() {
    for (addition, expected) in
        [("def Pattern;", "A.td"), ("#define WIDE", "Outer.td"), ("def R : Register<\"r\">;", "Outer.td")]
    {
        let outer = format!("include \"A.td\"\n{addition}\n");
        let project = Project::new(&[
            ("Outer.td", &outer),
            ("A.td", &root("include \"Rules.td\"")),
            ("Rules.td", RULES),
        ]);
        assert_eq!(project.roots("Rules.td"), [expected]);
    }
}

#[test]
fn an_include_that_is_switched_off_is_none() {
    for off in
        ["// include \"Rules.td\"", "/* include \"Rules.td\" */", "#ifdef X\ninclude \"Rules.td\"\n#endif"]
    {
        let project = Project::new(&[("A.td", &root(off)), ("Rules.td", RULES)]);
        assert!(project.load("Rules.td").is_snippet, "{off}");
    }
}

#[test]
fn an_unsaved_include_counts() {
    let mut project = Project::new(&[("A.td", HEADER), ("Rules.td", RULES)]);
    assert_eq!(project.roots("Rules.td"), ["Rules.td"]);
    project.edit("A.td", &root("include \"Rules.td\""));
    assert_eq!(project.roots("Rules.td"), ["A.td"]);
}

#[test]
fn a_root_may_lie_in_a_folder_above() {
    let project = Project::new(&[
        ("A.td", &root("include \"abi/All.td\"")),
        ("abi/All.td", "include \"abi/Rules.td\""),
        ("abi/Rules.td", RULES),
        ("other/Rules.td", RULES),
    ]);
    assert_eq!(project.roots("abi/Rules.td"), ["A.td"]);
    assert_eq!(project.roots("other/Rules.td"), ["other/Rules.td"]);
}

#[test]
fn files_that_include_each_other_have_one_root() {
    let project = Project::new(&[("A.td", "include \"B.td\""), ("B.td", &root("include \"A.td\""))]);
    assert_eq!(project.roots("A.td").len(), 1);
}

#[test]
fn a_given_root_beats_discovery() {
    let text = root("include \"Rules.td\"");
    let mut project = Project::new(&[("A.td", &text), ("B.td", &text), ("Rules.td", RULES)]);
    project.config.root = Some(project.folder.path().join("B.td"));
    assert_eq!(project.roots("Rules.td"), ["B.td"]);
}

#[test]
fn headers_come_from_flags_then_the_build_then_the_tree() {
    let header = |project: &Project| {
        let files = project.load("llvm/lib/Target/T/T.td").files.into_iter();
        files.map(|file| project.name(file)).find(|name| name.ends_with("Target.td")).unwrap()
    };
    let mut project = Project::new(&[
        ("llvm/lib/Target/T/T.td", HEADER),
        ("llvm/include/llvm/Target/Target.td", ""),
        ("built/llvm/Target/Target.td", ""),
        ("given/llvm/Target/Target.td", ""),
    ]);
    assert_eq!(header(&project), "llvm/include/llvm/Target/Target.td");
    let commands = "--- !FileInfo:\n  filepath: \"llvm/lib/Target/T/T.td\"\n  includes: \"none;built\"\n";
    project.edit("tablegen_compile_commands.yml", commands);
    assert_eq!(header(&project), "built/llvm/Target/Target.td");
    project.config.include = vec![project.folder.path().join("given")];
    assert_eq!(header(&project), "given/llvm/Target/Target.td");
}

#[test]
fn the_build_knows_a_root_in_another_folder() {
    let commands = "--- !FileInfo:\n  filepath: \"../t/T.td\"\n  includes: \"../t;../common\"\n";
    let project = Project::new(&[
        ("t/T.td", &root("include \"Rules.td\"")),
        ("common/Rules.td", RULES),
        ("build/tablegen_compile_commands.yml", commands),
    ]);
    assert_eq!(project.roots("common/Rules.td"), ["t/T.td"]);
}

#[test]
fn the_prelude_does_not_hide_a_misspelt_header() {
    let loaded =
        file(&root("include \"llvm/TableGen/SearchableTable.td\"\ninclude \"llvm/Target/Trget.td\""));
    assert_eq!(problems(&loaded), ["missing-include: \"llvm/Target/Trget.td\""]);
}

#[test]
fn a_folder_has_backends_and_snippets() {
    let project = Project::new(&[
        ("a/A.td", &root("include \"Rules.td\"")),
        ("a/Rules.td", RULES),
        ("a/Options.td", "def help : Flag<\"help\">;"),
        ("b/Loose.td", RULES),
        ("include/llvm/Target/Target.td", "class CustomCallingConv : CallingConv<[]>;"),
    ]);
    let roots = project.loader.roots_in(&project.sources, project.folder.path(), &project.config);
    assert_eq!(roots.into_iter().map(|root| project.name(root)).collect_vec(), ["a/A.td", "b/Loose.td"]);
}

#[test]
fn an_include_is_looked_for_beside_its_file_only_as_a_last_resort() {
    let mut project = Project::new(&[
        ("t/A.td", &root("include \"abi/All.td\"")),
        ("t/abi/All.td", "include \"Own.td\" include \"Given.td\" include \"Near.td\""),
        ("t/Own.td", RULES),
        ("given/Own.td", ""),
        ("given/Given.td", ""),
        ("t/abi/Own.td", ""),
        ("t/abi/Given.td", ""),
        ("t/abi/Near.td", ""),
    ]);
    project.config.include = vec![project.folder.path().join("given")];
    let own = project.load("t/A.td").files.into_iter().filter(|file| !file.is_builtin());
    let names = own.skip(2).map(|file| project.name(file)).collect_vec();
    assert_eq!(names, ["t/Own.td", "given/Given.td", "t/abi/Near.td"]);
    assert_eq!(project.roots("t/Own.td"), ["t/A.td"]);
}

#[test]
fn the_folder_of_all_targets_is_searched_whatever_gave_the_headers() {
    let text = root("include \"Common/Shared.td\"");
    let commands = "--- !FileInfo:\n  filepath: \"llvm/lib/Target/T/T.td\"\n  includes: \"llvm/include\"\n";
    let mut project = Project::new(&[
        ("in/llvm/lib/Target/T/T.td", &text),
        ("in/llvm/lib/Target/Common/Shared.td", ""),
        ("in/llvm/include/llvm/Target/Target.td", ""),
        ("in/tablegen_compile_commands.yml", commands),
        ("out/T.td", &text),
    ]);
    assert_eq!(problems(&project.load("in/llvm/lib/Target/T/T.td")), [""; 0]);
    project.config.include = vec![project.folder.path().join("in/llvm/include")];
    assert_eq!(problems(&project.load("out/T.td")), [""; 0]);
}

#[test]
fn a_backend_may_take_a_name_of_the_prelude() {
    for definition in [
        "def c64 : Slot<8>;",
        "foreach i = [64] in def c#i : Slot<8>;",
        "defvar c64 = Slot<8>;",
        "defm c : Slots;",
    ] {
        let text = format!(
            "class Slot<int n> {{ int N = n; }} multiclass Slots {{ def \"64\" : Slot<8>; }}
            class Use<Slot slot> : CCAssignToStack<slot.N, 4>;
            {definition}
            def CC : CallingConv<[Use<c64>]>;"
        );
        assert_eq!(problems(&file(&root(&text))), [""; 0], "{definition}");
    }
    let twice = root("def c64 : Register<\"a\">; def c64 : Register<\"b\">;");
    assert_eq!(problems(&file(&twice)), ["invalid-definition: c64"]);
}

#[test]
fn the_trees_headers_say_how_a_half_travels() {
    let is_soft = |header: &str, text: &str| {
        let project = Project::new(&[
            ("include/llvm/Target/Target.td", "class Register<string name>;"),
            (&format!("include/llvm/{header}"), text),
            ("lib/Target/Toy/Toy.td", HEADER),
        ]);
        project.load("lib/Target/Toy/Toy.td").target.half_is_soft
    };
    let hook = |value| format!("virtual bool softPromoteHalfType() const {{ return {value}; }}");
    assert!(is_soft("CodeGen/TargetLowering.h", &hook(true)));
    assert!(!is_soft("CodeGen/TargetLowering.h", &hook(false)));
    assert!(is_soft("Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 22"));
    assert!(!is_soft("Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 21"));
}

#[cfg(unix)]
#[test]
fn a_fragment_that_is_included_through_a_link_is_the_same_file() {
    let project = Project::new(&[("A.td", &root("include \"Link.td\"")), ("Rules.td", RULES)]);
    std::os::unix::fs::symlink("Rules.td", project.folder.path().join("Link.td")).unwrap();
    assert_eq!(project.roots("Rules.td"), ["A.td"]);
}
