//! `cclint verify`, against programs that stand in for llc.

use crate::support::{CLEAN, Project, Run, items, text};

/// Prints MIR in which value `n` travels in the `n`th of some registers, after doing `mischief`.
fn llc(caller: &str, callee: &str, mischief: &str) -> String {
    format!(
        r#"module=$(cat)
        {mischief}
        echo "$module" | awk -F '[@(]' '/^define/ {{
            print "\nname: " $2 "\nbody: |"
            count = split($2 ~ /writer/ ? "{caller}" : "{callee}", registers, " ")
            for (n = 0; n < count; n++) {{
                if ($2 ~ /writer/) printf "    %%%d = LOAD @value%d\n    $%s = COPY %%%d\n", n, n, registers[n + 1], n
                else printf "    %%%d = COPY $%s\n    STORE %%%d :: (store (s32) into @value%d)\n", n, registers[n + 1], n, n
            }}
            print "    CALL @callee"
        }}'"#
    )
}

fn verify(script: &str, more: &[&str]) -> (Project, Run) {
    let project = Project::toy(CLEAN).with_program("llc", script);
    let flags =
        ["verify", ".", "--llc=./llc", "--triple=toy", "--cc=CC_Toy", "--signatures=-", "--format=json"];
    let run = project.pipe("i32\nfloat, i32\n", &[&flags, more].concat());
    (project, run)
}

fn faults(run: Run) -> Vec<String> {
    let answer = run.exits(1).json();
    let describe =
        |it: &serde_json::Value| ["kind", "signature", "message"].map(|key| text(&it[key])).join(": ");
    items(&answer["machines"][0]["faults"]).iter().map(describe).collect()
}

#[test]
fn an_llc_that_agrees_passes() {
    verify(&llc("r0 r1", "r0 r1", ""), &[]).1.exits(0).remarks("Compared 2 signatures");
}

#[test]
fn the_three_kinds_of_fault_are_told_apart_and_shrunk() {
    assert_eq!(
        faults(verify(&llc("r0 r2", "r0 r2", ""), &[]).1),
        ["cclint-differs: f32, i32: llc has #2 (i32) in R2, and cclint in R1"]
    );
    assert_eq!(
        faults(verify(&llc("r0 r2", "r0 r1", ""), &[]).1),
        ["sides-disagree: f32, i32: the caller puts #2 (i32) in R2, and the callee takes it from R1"]
    );
    let crash = r#"case $module in *"(float %a0"*) echo 'LLVM ERROR: no floats' >&2; kill -SEGV $$;; esac"#;
    let (project, run) = verify(&llc("r0 r1", "r0 r1", crash), &["--repro=tests"]);
    assert_eq!(faults(run), ["llc-stops: f32: LLVM ERROR: no floats"]);
    assert!(project.text("tests/llc-stops-1.ll").starts_with("; RUN: llc -mtriple=toy < %s\n"));
}

#[test]
fn a_part_of_mere_padding_need_not_be_moved() {
    let project = Project::toy(CLEAN.replace("i32", "i16")).with_program("llc", &llc("r0", "r0", ""));
    let flags = [
        "verify",
        ".",
        "--llc=./llc",
        "--triple=toy",
        "--cc=CC_Toy",
        "--legal=i16",
        "--signatures=-",
        "--format=json",
    ];
    project.run(&["layout", ".", "--cc=CC_Toy", "--legal=i16", "half"]).prints("R1");
    project.pipe("half\n", &flags).exits(0);
    project.pipe("half\n", &[&flags[..], &["--data-layout=E-p:16:16"]].concat()).exits(1);
    assert_eq!(
        faults(project.pipe("float\n", &flags)),
        ["cclint-differs: f32: llc has #1 (f32) in R0, and cclint in R0 R1"]
    );
}

#[test]
fn an_llc_that_hangs_is_killed() {
    let hang = r#"case $module in *"(float %a0, i32"*) exec sleep 600;; esac"#;
    let run = verify(&llc("r0 r1", "r0 r1", hang), &["--timeout=3"]).1;
    assert_eq!(faults(run), ["llc-stops: f32, i32: it does not end within 3 s"]);
}

#[test]
fn what_is_no_llc_is_refused() {
    verify("echo hello", &[]).1.refuses("no llc");
    verify("echo 'error: unknown target' >&2; exit 1", &[]).1.refuses("unknown target");
    Project::toy(CLEAN)
        .run(&["verify", ".", "--llc=./absent", "--triple=toy"])
        .refuses("cannot run `./absent`");
}
