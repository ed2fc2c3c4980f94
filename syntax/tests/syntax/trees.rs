//! The skim and the parser on all the TableGen in LLVM.

use std::path::{Path, PathBuf};

use cclint_syntax::{Entry, Range, Skim, language, parse};
use tree_sitter::{Node, Parser};

#[test]
#[ignore = "needs Debian's llvm-22-dev and libmlir-22-dev"]
fn llvm_headers_parse_and_skim_alike() {
    check_tree(Path::new("/usr/lib/llvm-22/include"));
}

#[test]
#[ignore = "needs an LLVM checkout in CCLINT_LLVM"]
fn corpus_files_parse_and_skim_alike() {
    check_tree(Path::new(&std::env::var_os("CCLINT_LLVM").expect("CCLINT_LLVM names an LLVM checkout")));
}

fn check_tree(root: &Path) {
    let files = tablegen_files(root);
    assert!(!files.is_empty(), "there is no .td file in {}", root.display());
    for path in files {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        assert_eq!(parse(&text, &[]).errors, [], "{}", path.display());
        assert_skim_agrees(&text, &path.display().to_string());
    }
}

/// Leaves out LLVM's own tests, many of which are wrong on purpose.
fn tablegen_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(_) if path.ends_with("test") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| tablegen_files(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "td") => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

#[derive(Debug, PartialEq)]
struct Outline<'a> {
    kind: String,
    range: Range,
    name: &'a str,
    parents: Vec<&'a str>,
    children: Vec<Outline<'a>>,
}

/// Compares the skim, at every depth, with what tree-sitter makes of the whole text.
pub fn assert_skim_agrees(text: &str, label: &str) {
    let mut parser = Parser::new();
    parser.set_language(&language()).unwrap();
    let tree = parser.parse(text, None).unwrap();
    assert!(!tree.root_node().has_error(), "{label}");
    let skim = Skim::new(text);
    let parsed = parsed_statements(text, tree.root_node());
    assert_eq!(skim.entries.len(), parsed.len(), "{label}");
    for (entry, parsed) in skim.entries.iter().zip(parsed) {
        assert_eq!(skimmed(text, &skim, entry), parsed, "{label}");
    }
}

fn skimmed<'a>(text: &'a str, skim: &Skim, entry: &Entry) -> Outline<'a> {
    Outline {
        kind: format!("{:?}", entry.kind).to_lowercase(),
        range: entry.range,
        name: entry.name.of(text).trim_matches('"'),
        parents: skim.parents(entry).iter().map(|parent| parent.of(text)).collect(),
        children: entry.children.iter().map(|child| skimmed(text, skim, child)).collect(),
    }
}

fn parsed_statements<'a>(text: &'a str, node: Node) -> Vec<Outline<'a>> {
    let name = |node: Node| {
        let name = node.child_by_field_name("name").or(node.child_by_field_name("path"));
        name.map_or("", |name| text[name.byte_range()].trim_matches('"'))
    };
    match node.kind() {
        "source_file" | "block" => parts(node).flat_map(|part| parsed_statements(text, part)).collect(),
        "record_body" => Vec::new(),
        kind => {
            let bodies =
                ["body", "alternative"].into_iter().filter_map(|field| node.child_by_field_name(field));
            vec![Outline {
                kind: kind.to_owned(),
                range: node.byte_range().into(),
                name: name(node),
                parents: parts(node)
                    .filter(|part| part.kind() == "parents")
                    .flat_map(parts)
                    .map(name)
                    .collect(),
                children: bodies.flat_map(|body| parsed_statements(text, body)).collect(),
            }]
        }
    }
}

fn parts(node: Node) -> impl Iterator<Item = Node> {
    node.named_children(&mut node.walk()).filter(|part| !part.is_extra()).collect::<Vec<_>>().into_iter()
}
