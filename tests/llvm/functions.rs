//! `layout --c` with the real Clang.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::tools::{attempt, cclint, fixture, items, llc, llvm_targets, run};

const SOURCE: &str = "#include <stdarg.h>
struct pair { long a; double b; };
struct big { long a[5]; };
struct empty {};
struct hidden;
typedef struct { float x, y, z; } point;
double mix(struct pair p, struct empty none, struct big b, int (*compare)(void *, void *));
struct big make(point at, _Bool flag, unsigned char, __int128_t wide);
int log_all(const char *format, va_list list, ...);
void opaque(struct hidden h);
static inline long double twice(_Complex double z, short s, va_list l) { return log_all(0, l, 1.5, s); }
";

fn lay_out(backend: &Path, options: &[&str]) -> Vec<Value> {
    let mut command = cclint();
    command.arg("layout").arg(backend).args(["--no-config", "--format=json", "--clang=clang-19", "--c=-"]);
    let source =
        SOURCE.replace("__int128_t", if options[0].contains("64") { "__int128_t" } else { "long long" });
    // A spec may have no convention for results, which are then unknown.
    let output = attempt(command.args(options), &source);
    assert_ne!(output.status.code(), Some(2), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
#[ignore = "needs clang-19"]
fn llvm_clangs_arguments_are_grouped_by_parameter() {
    let functions = lay_out(&fixture("specs/SysV.td"), &["--triple=x86_64-linux-gnu"]);
    let place = |part: &Value| {
        part["reg"].as_str().map_or_else(|| format!("stack+{}", part["stack"]["offset"]), Into::into)
    };
    let parameter = |it: &Value| {
        let values =
            items(&it["args"]).iter().map(|index| &functions[0]["args"][index.as_u64().unwrap() as usize]);
        format!(
            "{} {}: {}",
            it["type"],
            it["name"],
            values.flat_map(|value| items(&value["parts"])).map(place).join(" ")
        )
    };
    assert_eq!(
        items(&functions[0]["parameters"]).iter().map(parameter).collect_vec(),
        [
            r#""struct pair" "p": RDI XMM0"#,
            r#""struct empty" "none": "#,
            r#""struct big" "b": stack+0"#,
            r#""int (*)(void *, void *)" "compare": RSI"#
        ]
    );
    let names = functions.iter().map(|it| it["function"].as_str().unwrap()).collect_vec();
    assert_eq!(names, ["mix", "make", "log_all", "opaque", "twice", "log_all"]);
}

#[test]
#[ignore = "needs clang-19 and CCLINT_LLVM"]
fn corpus_the_machine_is_the_one_that_clang_compiled_for() {
    let flags = ["--triple=thumbv7em-none-eabi", "--cpu=cortex-m4", "--", "-mfloat-abi=hard"];
    let mix = &lay_out(&llvm_targets().join("ARM"), &flags)[0];
    assert_eq!(mix["results"]["args"][0]["parts"][0]["reg"], "D0");
}

#[test]
#[ignore = "needs clang-19, llc-19 and CCLINT_LLVM"]
fn corpus_c_functions_are_placed_as_llc_does() {
    let machines = [
        ("X86", "x86_64-linux-gnu"),
        ("AArch64", "aarch64-linux-gnu"),
        ("ARM", "armv7a-linux-gnueabihf"),
        ("RISCV", "riscv64-linux-gnu"),
    ];
    for (name, triple) in machines {
        let backend = llvm_targets().join(name);
        let functions = lay_out(&backend, &[&format!("--triple={triple}")]);
        let machine = functions[0]["machine"].as_object().unwrap().iter().filter(|it| it.1 != "");
        let flags = machine.map(|(key, value)| format!("--{key}={}", value.as_str().unwrap())).collect_vec();
        for (layouts, more) in [
            (functions.iter().collect_vec(), None),
            (functions.iter().map(|it| &it["results"]).collect(), Some("--results")),
        ] {
            let signatures = layouts.iter().map(|it| it["signature"].as_str().unwrap()).join("\n");
            let mut verify = cclint();
            verify.arg("verify").arg(&backend).args(["--no-config", "--signatures=-", "--llc", &llc()]);
            assert_eq!(run(verify.args(&flags).args(more), &signatures), "");
        }
    }
}
