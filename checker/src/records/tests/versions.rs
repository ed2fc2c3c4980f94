//! What only LLVM 10 or 23 reads, so that no llvm-tblgen at hand can be compared with.

use super::{Project, field};

/// The integers in the field `L` of the record `W`.
#[track_caller]
fn integers(text: &str) -> Vec<i64> {
    let project = Project::new(&format!("class Wanted {{ list<int> L = [1]; }} {text}"));
    let records = project.load();
    assert_eq!(project.describe(&records), [""; 0]);
    field(&records, "W", "L").as_list().unwrap().iter().map(|value| value.as_int().unwrap()).collect()
}

#[test]
fn append_and_prepend_add_to_the_value_so_far() {
    let text = "class Sub : Wanted { let append L = [2]; }
        let prepend L = [0], append L = [3] in def W : Sub { let append L = [4]; }";
    assert_eq!(integers(text), [0, 1, 2, 3, 4]);
    assert_eq!(integers("def W : Wanted { let L = ?; let append L = [2]; }"), [2]);
    assert_eq!(integers("def W : Wanted { let append L = [2]; let L = [3]; }"), [3]);
    assert_eq!(integers("multiclass M { def \"\" : Wanted; } let append L = [2] in defm W : M;"), [1, 2]);
    let text = r#"def op; def W : Wanted {
        string S = "b"; let prepend S = "a"; dag D = (op 1); let append D = (op 2, 3);
        let L = [!find(S, "b"), !size(D)];
    }"#;
    assert_eq!(integers(text), [1, 3]);
}

#[test]
fn only_lists_strings_and_dags_are_added_to() {
    let project = Project::new("class Wanted { int N = 1; } def W : Wanted { let append N = 2; }");
    let message = "invalid-definition at N: only a list, a string or a dag can be added to, and `N` is `int`";
    assert_eq!(project.findings(), [message]);
}

#[test]
fn sort_is_stable_and_switch_is_lazy() {
    let list = |value: &str| integers(&format!("def W : Wanted {{ let L = {value}; }}"));
    assert_eq!(list("!sort(n, [21, 12, 20, 3], !div(n, 10))"), [3, 12, 21, 20]);
    assert_eq!(list("!sort(n, [9, 10], !cast<string>(n))"), [10, 9]);
    assert_eq!(list("!sort(n, []<int>, n)"), [0; 0]);
    assert_eq!(
        list(r#"[!switch("b", "a": !div(1, 0), "b": 2, 3), !switch(5, 1: 1, 9), !switch(1, 8)]"#),
        [2, 9, 8]
    );
}

#[test]
fn a_leading_paste_keeps_the_type() {
    assert_eq!(integers("foreach I = 4-4 in def #W : Wanted { let L = [#I, !size(\"a\"##I)]; }"), [4, 2]);
}

#[test]
fn unknown_syntax_counts_only_where_it_is_needed() {
    let text = "class Wanted { int N = 0; } include \"other.td\"\ndef W : Wanted;
        let merge N = 1 in def ADD : Instruction { let N = !novel(1: 2) @ 3; }";
    let mut project = Project::new(text).with("other.td", "defenum Colour { red, green }");
    project.request.has_partial_headers = true;
    assert_eq!(project.findings(), [""; 0]);
    for needed in
        ["defenum Colour : Wanted;", "inclde \"more.td\"", "}", "def V : Wanted { let N = !novel(1); }"]
    {
        project.edit("other.td", needed);
        assert_eq!(project.findings().len(), 1, "{needed}");
    }
}
