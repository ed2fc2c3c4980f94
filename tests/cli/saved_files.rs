//! Files as people save them: the same findings at the right columns, and fixes that do no harm.

use crate::support::{CLEAN, CONVENTIONS, DEAD_RULE, Project, ROOT};

/// Puts a comment of two characters before the fault, so that a count of bytes would show.
fn commented(text: &str, characters: &[u8]) -> Vec<u8> {
    let [before, after] = text.split_once("def ").map(<[&str; 2]>::from).unwrap().map(str::as_bytes);
    [before, b"/*", characters, b"*/def ", after].concat()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

type Saving = fn(&str) -> Vec<u8>;

/// Each way to save a file, and by how many columns it moves the first line.
const SAVINGS: [(&str, Saving, usize); 9] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into(), 0),
    ("byte-order mark", |text| format!("\u{FEFF}{text}").into(), 0),
    ("no final newline", |text| text.trim_end().into(), 0),
    ("tabs", |text| text.replace(' ', "\t").into(), 0),
    ("Latin-1", |text| commented(text, b"\xE9\xFC"), 6),
    ("Chinese", |text| commented(text, "寄存".as_bytes()), 6),
    ("beyond 16 bits", |text| commented(text, "𝄞😀".as_bytes()), 6),
    ("UTF-16", utf16, 0),
    (
        "all at once",
        |text| [b"\xEF\xBB\xBF", &*commented(text.replace('\n', "\r\n").trim_end(), b"\xE9\xFC")].concat(),
        6,
    ),
];

#[test]
fn findings_are_at_the_same_places() {
    let two_faults = format!("def CC_Odd : CallingConv<[CCAssignToStack<4, 3>]>;\n{DEAD_RULE}");
    let place = |finding: &serde_json::Value, shift: usize| {
        let shift = if finding["line"] == 1 { shift as u64 } else { 0 };
        format!("{} {}:{}", finding["lint"], finding["line"], finding["column"].as_u64().unwrap() - shift)
    };
    let places = |project: &Project, shift| -> Vec<_> {
        project
            .check(&[CONVENTIONS])
            .exits(1)
            .findings()
            .iter()
            .map(|finding| place(finding, shift))
            .collect()
    };
    let expected = places(&Project::toy(&two_faults), 0);
    assert!(expected.iter().any(|place| place.starts_with("\"stack-slot\" 1:")), "{expected:?}");
    for (name, save, shift) in SAVINGS {
        let project = Project::toy(save(&two_faults)).with("Toy.td", save(&format!("def First;\n{ROOT}")));
        assert_eq!(places(&project, shift), expected, "{name}");
        project.run(&[]).exits(1).prints("ToyCallingConv.td:4:3");
    }
}

#[test]
fn a_fix_keeps_every_other_byte() {
    for (name, save, _) in SAVINGS {
        let project = Project::toy(save(DEAD_RULE));
        assert_eq!(
            project.pipe(save(DEAD_RULE), &["--fix", "--stdin-filename", CONVENTIONS]).bytes,
            save(CLEAN),
            "{name}"
        );
        project.run(&["--fix"]).exits(0);
        assert_eq!(project.bytes(CONVENTIONS), save(CLEAN), "{name}");
    }
}

#[test]
fn a_configuration_may_have_a_mark_and_crlf() {
    let config = "\u{FEFF}[lints]\r\nunreachable-rule = 'allow' # 寄存\r\n";
    Project::toy(DEAD_RULE).with("cclint.toml", config).run(&[]).exits(0);
}

#[test]
fn signatures_may_have_any_line_ends() {
    for ending in ["\n", "\r\n", "\r"] {
        let project = Project::toy(CLEAN).with("good", ["# two", "i32", "", "i32, i32"].join(ending));
        project.run(&["layout", ".", "--signatures", "good"]).exits(0).prints("R1");
        project.write("bad", ["i32", "", "nonsense"].join(ending));
        project.run(&["layout", ".", "--signatures", "bad"]).refuses("bad:3");
    }
}

#[test]
fn paths_may_have_spaces_and_any_letters() {
    let project = Project::empty().with_backend("mes cibles/寄存 é", DEAD_RULE);
    for path in [".", "mes cibles/寄存 é/ToyCallingConv.td"] {
        assert_eq!(
            project.check(&[path]).faults(),
            ["mes cibles/寄存 é/ToyCallingConv.td:3:3 unreachable-rule"]
        );
    }
}

#[test]
fn a_file_that_is_no_text_gets_a_located_error() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(20_000).collect();
    let project = Project::toy([CLEAN.as_bytes(), &noise].concat());
    assert_eq!(project.check(&[CONVENTIONS]).exits(1).finding("syntax")["file"], CONVENTIONS);
    project.run(&[CONVENTIONS]).exits(1);
}

#[cfg(unix)]
#[test]
fn links_lead_to_the_same_findings() {
    use std::os::unix::fs::symlink;
    let project = Project::empty().with_backend("real", DEAD_RULE);
    for (target, link) in
        [("real", "folder"), ("real/ToyCallingConv.td", "File.td"), ("..", "real/loop"), ("gone", "Gone.td")]
    {
        symlink(target, project.path(link)).unwrap();
    }
    for path in [".", "folder", "folder/Toy.td", "File.td"] {
        assert_eq!(
            project.check(&[path]).faults(),
            ["real/ToyCallingConv.td:3:3 unreachable-rule"],
            "{path}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::empty().with_backend("real", DEAD_RULE);
    std::fs::rename(project.path("real"), project.path(".").join(std::ffi::OsStr::from_bytes(b"caf\xE9")))
        .unwrap();
    assert_eq!(project.check(&[]).faults(), ["caf\u{FFFD}/ToyCallingConv.td:3:3 unreachable-rule"]);
}
