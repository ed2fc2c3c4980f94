//! `cclint layout` against the code that llvm-tblgen generates, run on LLVM's own `CCState`.

mod random;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;

use crate::tools::{fixture, items, lay_out, rng, run};

const CONVENTIONS: usize = 100;
const SIGNATURES_EACH: usize = 40;

#[test]
#[ignore = "needs llvm-19-dev and a C++ compiler"]
fn llvm_ccstate_agrees_on_random_conventions() {
    let mut rng = rng();
    let (backend, build) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let conventions = (0..CONVENTIONS).map(|index| random::convention(&mut rng, index)).collect_vec();
    let spec = backend.path().join("Random.td");
    fs::write(&spec, include_str!("Registers.td").to_owned() + &conventions.concat()).unwrap();
    fs::write(backend.path().join("RandomCallingConv.cpp"), include_str!("Handlers.cpp")).unwrap();
    let driver = build_driver(&spec, build.path());

    for (index, convention) in conventions.iter().enumerate() {
        let random::Subtarget { legal, data_layout, calling_conv: (id, keyword) } =
            random::subtarget(&mut rng);
        let signatures = (0..SIGNATURES_EACH).map(|_| random::signature(&mut rng)).collect_vec();
        let request =
            |signature| format!("{index};{legal};{data_layout};declare {keyword} void @f({signature})\n");
        let expected = run(&mut Command::new(&driver), &signatures.iter().map(request).join(""));
        let options =
            format!("--cc=CC_{index} --legal={legal} --data-layout={data_layout} --calling-conv={id}");
        let layouts = lay_out(&spec, &options.split(' ').map(str::to_owned).collect_vec(), &signatures);
        for ((signature, layout), expected) in signatures.iter().zip(&layouts).zip_eq(expected.lines()) {
            assert_eq!(as_the_driver_prints(layout), expected, "\n{convention}{options} '{signature}'");
        }
    }
}

fn build_driver(spec: &Path, folder: &Path) -> PathBuf {
    let config = |options: &[&str]| run(Command::new("llvm-config-19").args(options), "");
    let include = format!("-I{}", config(&["--includedir"]).trim());
    let generated = run(Command::new("llvm-tblgen-19").args(["-gen-callingconv", &include]).arg(spec), "");
    let constant =
        |name| format!("namespace X86 {{ const MCPhysReg {name} = registerNamed(\"{name}\"); }}\n");
    fs::write(folder.join("Conventions.inc"), generated).unwrap();
    fs::write(folder.join("Registers.inc"), random::REGISTERS.split(' ').map(constant).join("")).unwrap();
    fs::write(folder.join("Names.inc"), (0..CONVENTIONS).map(|index| format!("CC_{index}")).join(", "))
        .unwrap();

    let driver = folder.join("driver");
    let mut compiler = Command::new("c++");
    compiler.arg(fixture("ccstate/driver.cpp")).arg("-w").arg("-I").arg(folder).arg("-o").arg(&driver);
    run(compiler.args(config(&["--cxxflags", "--ldflags", "--libs"]).split_whitespace()), "");
    driver
}

fn as_the_driver_prints(layout: &Value) -> String {
    let parts = items(&layout["args"]).iter().flat_map(|argument| items(&argument["parts"])).map(|part| {
        let place = part.get("reg").or(part.get("unknown")).or(part["stack"].get("offset"));
        match place {
            Some(place) => format!("{} {} {} {place}, ", part["type"], part["loc_info"], part["loc_type"]),
            None => format!("{} nowhere, ", part["type"]),
        }
    });
    format!("{}stack {}", parts.format(""), layout["stack_size"]).replace('"', "")
}
