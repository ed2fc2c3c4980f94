//! Names and predicates that look like markup stay text in every format.
#![cfg(unix)]

use crate::formats::assert_is_sarif;
use crate::support::{Project, ROOT, items, text};

const NAME: &str = "CC_%0A::x\n::error::`<script>&\"{0}[a](1)/../\x1b[31m";
const FOLDER: &str = "a,b::c%0A\n<script>";

fn project() -> Project {
    let name = NAME.replace('\n', "\\n").replace('"', "\\\"");
    let conventions = format!(
        r#"def "R<script>`|`\n" : ToyReg<"]]>">;
defvar Odd = !cast<Register>("R<script>`|`\n");
def Odds : RegisterClass<"Toy", [i32], 32, (add GPR, Odd)>;
def "{name}" : CallingConv<[
  CCIf<"isOdd(\"%0A\\n::error::`<script>\")", CCAssignToReg<[R1, R1]>>,
  CCIfType<[i32], CCAssignToReg<[Odd]>>,
  CCIfType<[i32], CCAssignToReg<[Odd]>>
]>;
"#
    );
    Project::empty().with_backend(FOLDER, conventions)
}

fn check(format: &str) -> String {
    project().run(&["--format", format]).exits(1).stdout
}

#[track_caller]
fn assert_is_inert(output: &str) {
    assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
    assert!(!output.lines().any(|line| line.trim_start().starts_with("::")), "{output}");
}

#[test]
fn json_gives_the_name_back() {
    let finding = project().check(&[]).finding("duplicate-register");
    assert_eq!(
        (text(&finding["convention"]), text(&finding["file"])),
        (NAME, &*format!("{FOLDER}/ToyCallingConv.td"))
    );
}

#[test]
fn text_formats_keep_their_lines() {
    let count = project().check(&[]).findings().len();
    assert_eq!(check("concise").lines().count(), count);
    assert_is_inert(&check("concise"));
    assert_is_inert(&check("full"));
    assert!(!project().run(&["--color", "always"]).stdout.contains("/../\x1b"));
}

#[test]
fn github_gets_one_command_for_each_finding() {
    let output = check("github");
    assert_eq!(output.lines().count(), project().check(&[]).findings().len());
    for line in output.lines() {
        assert!(line.contains(",file=a%2Cb%3A%3Ac%250A%0A<script>/ToyCallingConv.td,line="), "{line}");
        assert!(!line.contains(char::is_control) && !line.contains("CC_%0A"), "{line}");
    }
}

#[test]
fn sarif_has_no_link_or_placeholder_of_the_users() {
    let log = serde_json::from_str(&check("sarif")).unwrap();
    assert_is_sarif(&log);
    let messages: String =
        items(&log["runs"][0]["results"]).iter().map(|it| text(&it["message"]["text"])).collect();
    assert!(messages.contains(r"{{0}}\[a\](1)") && !messages.contains("[a](1)"), "{messages}");
}

#[test]
fn xml_has_no_element_of_the_users() {
    let svg = |args: &[&str]| project().run(&[&["layout", FOLDER, "--format", "svg"], args].concat()).stdout;
    for xml in [check("junit"), svg(&["i32"]), svg(&[])] {
        let document = roxmltree::Document::parse(&xml).unwrap();
        assert!(!document.descendants().any(|node| node.has_tag_name("script")));
        assert!(document.descendants().any(|node| node.text().is_some_and(|text| text.contains("<script>"))));
    }
}

#[test]
fn markdown_has_no_html_of_the_users() {
    for args in [&["i32", "--trace"][..], &[]] {
        let markdown = project().run(&[&["layout", FOLDER, "--format", "markdown"], args].concat()).stdout;
        let options = pulldown_cmark::Options::ENABLE_TABLES;
        let is_markup = |event| {
            use pulldown_cmark::{Event, Tag};
            matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }))
        };
        assert!(
            markdown.contains("script")
                && !pulldown_cmark::Parser::new_ext(&markdown, options).any(is_markup),
            "{markdown}"
        );
    }
}

#[test]
fn layouts_and_differences_keep_their_lines() {
    let project = project().with("plain/Toy.td", ROOT).with("plain/ToyCallingConv.td", crate::support::CLEAN);
    assert_is_inert(&project.run(&["layout", FOLDER, "i32", "--trace"]).exits(0).stdout);
    assert_is_inert(&project.run(&["layout", FOLDER]).exits(0).stdout);
    assert_is_inert(&project.run(&["diff", "plain", FOLDER]).exits(1).stdout);
    assert_is_inert(&project.run(&["diff", "plain", FOLDER, "--cc", "CC_Toy", "--cc", NAME]).exits(1).stdout);
}

#[test]
fn reproducers_stay_in_their_folder() {
    let project = project();
    let count =
        project.check(&["--repro", "out"]).findings().iter().filter(|it| it["witness"].is_object()).count();
    let files: Vec<_> = project.path("out").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(count > 0 && files.len() == count);
    for file in files {
        assert_is_inert(&std::fs::read_to_string(file).unwrap());
    }
}
