//! `layout --ir` and `layout --c`.

use serde_json::Value;

use crate::support::{CLEAN, Project, Run, places, text};

const MODULE: &str = r#"; ModuleID = 'a.c'
%struct.S = type { i32, %"inner type" }
%"inner type" = type { [2 x i32] }
@format = constant [9 x i8] c"define i8"

define dso_local noundef i32 @"odd\20name"(i32 noundef %a, ptr noundef byval(%struct.S) align 4 dead_on_return %s) #0 {
  %r = call i32 (ptr, ...) @print(ptr noundef @format, i32 %a, double 1.5)
  call void @llvm.trap()
  ret i32 %r
}
declare i32 @print(ptr noundef, ...) #1
declare void @old(%struct.S* sret(%struct.S), i8* allocalign, void (i32)*)
declare fastcc { i32, i32, i32 } @fast(i32, i32, i32 sparkly(3), i32 sparkly)
declare void @llvm.trap()
attributes #0 = { nounwind "target-features"="+vectors" }
"#;

fn functions(run: &Run) -> Vec<String> {
    let describe = |line: &str| {
        let it: Value = serde_json::from_str(line).unwrap();
        let result =
            if it["results"]["demoted"] == true { "demoted".into() } else { places(&it["results"]).join("") };
        format!("{}({}) {result}", text(&it["function"]), places(&it).join(", "))
    };
    run.stdout.lines().map(describe).collect()
}

#[test]
fn each_function_and_variadic_call_is_laid_out() {
    let run = Project::oak().pipe(MODULE, &["layout", ".", "--ir", "-", "--format=json"]).exits(0);
    assert_eq!(
        functions(&run),
        [
            "odd name(R0, stack+0) R0",
            "print(R0, R1, stack+0) R0",
            "print(R0) R0",
            "old(R0, R1, R2) ",
            "fast(R0, R1, R2, R3) demoted"
        ]
    );
    assert!(run.stdout.contains(r#""features":"+vectors""#), "{}", run.stdout);
    assert_eq!(run.stderr.matches("sparkly").count(), 1, "{}", run.stderr);
}

#[test]
fn a_module_as_users_save_it_is_read_alike() {
    let lay_out =
        |text: &str| Project::oak().with("a.ll", text).run(&["layout", ".", "--ir", "a.ll"]).exits(0).stdout;
    assert_eq!(lay_out(&format!("\u{feff}{}", MODULE.replace('\n', "\r\n"))), lay_out(MODULE));
}

#[test]
fn one_function_can_be_picked() {
    let project = Project::oak().with("a.ll", MODULE);
    let pick = |name| project.run(&["layout", ".", "--ir", "a.ll", "--function", name, "--format=json"]);
    assert_eq!(functions(&pick("old")), ["old(R0, R1, R2) "]);
    pick("fats").refuses("did you mean `fast`?");
}

#[test]
fn a_function_that_cannot_be_read_does_not_hide_the_others() {
    let module = "%loop = type { %loop }\ndeclare void @bad(%loop)\ndeclare void @good(i32)\n";
    let run = Project::oak().pipe(module, &["layout", ".", "--ir", "-", "--format=json"]);
    assert_eq!(functions(&run.exits(1).remarks("-:2: bad")), ["good(R0) "]);
}

#[test]
fn what_is_no_module_for_this_backend_is_refused() {
    let registered = "Target TheOak;
        void LLVMInitializeOakTargetInfo() { RegisterTarget<Triple::lanai> X(TheOak, \"oak\", \"\", \"\"); }
        void LLVMInitializeOakTarget() { RegisterTargetMachine<OakMachine> X(TheOak); }";
    let project = Project::oak().with("OakInfo.cpp", registered);
    let lay_out = |module: &[u8]| project.pipe(module, &["layout", ".", "--ir", "-"]);
    lay_out(b"target triple = \"x86_64-linux\"\ndeclare void @f()").refuses("the module is for x86_64-linux");
    lay_out(b"BC\xc0\xde").refuses("llvm-dis");
    lay_out(b"").refuses("there is no function here");
}

#[test]
fn a_pasted_line_is_a_signature() {
    let line = "define internal fastcc i64 @f(i32 %a, i32 %b, i32 %c, i32 %d) local_unnamed_addr #3 {";
    let lay_out = |more: &[&str]| {
        places(&Project::oak().run(&[&["layout", ".", "--format=json"], more].concat()).json())
    };
    assert_eq!(lay_out(&[line]), ["R0", "R1", "R2", "R3"]);
    assert_eq!(lay_out(&[line, "--results"]), ["R0 R1"]);
    assert_eq!(lay_out(&["int a, char *b"]), ["R0", "R1"]);
}

#[test]
fn without_clang_the_other_way_is_named() {
    let project = Project::toy(CLEAN).with("a.c", "int f(int);");
    project.run(&["layout", ".", "--c", "a.c", "--clang", "./absent"]).refuses("--ir");
    project.write("cclint.toml", "clang = \"./absent\"");
    project.run(&["layout", ".", "--c", "a.c"]).refuses("clang");
}

#[test]
#[cfg(unix)]
fn a_clang_that_lacks_the_target_says_so() {
    let project = Project::toy(CLEAN)
        .with("a.c", "")
        .with_program("clang", "echo 'error: unknown target triple' >&2; exit 1");
    project
        .run(&["layout", ".", "--c", "a.c", "--clang", "./clang"])
        .remarks("lacks this target")
        .refuses("--ir");
}
