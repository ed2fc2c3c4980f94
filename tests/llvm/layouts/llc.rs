//! Where llc reads each argument from.

use std::process::Command;

use itertools::Itertools;

use super::Profile;
use crate::mir::{self, bare, between, functions, read_place};
use crate::place::Place;
use crate::tools::run;

pub fn data_layout(profile: &Profile) -> String {
    let mir = compile(profile, "");
    between(&mir, "target datalayout = \"", "\"").to_owned()
}

/// Compiles one function for each argument, which uses only that argument.
pub fn places(profile: &Profile, signatures: &[Vec<String>]) -> Vec<Vec<Place>> {
    let mut module = String::from("@sink = external global [64 x i8], align 64\n");
    for (number, signature) in signatures.iter().enumerate() {
        let parameters =
            signature.iter().enumerate().map(|(index, argument)| format!("{argument} %a{index}")).join(", ");
        for (index, argument) in signature.iter().enumerate() {
            let (keyword, ty) = (&profile.ir_cc, bare(argument));
            module += &format!("define {keyword} void @f{number}.{index}({parameters}) {{\n");
            module += &format!("  store volatile {ty} %a{index}, ptr @sink\n  ret void\n}}\n");
        }
    }
    let mir = compile(profile, &module);
    let mut places = functions(&mir).map(|function| read_place(function, profile.frame_bias));
    signatures.iter().map(|signature| signature.iter().map(|_| places.next().unwrap()).collect()).collect()
}

fn compile(profile: &Profile, module: &str) -> String {
    let options = profile.llc.split(' ').chain(mir::FLAGS);
    run(Command::new("llc-19").args(options), module)
}
