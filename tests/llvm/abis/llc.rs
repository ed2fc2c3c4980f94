//! Where llc puts the values of one signature.

use std::process::Command;

use itertools::Itertools;

use super::{Abi, Answer, Family};
use crate::mir::{self, bare, read_place, written_place};
use crate::tools::attempt;

/// `None` if llc cannot compile it.
pub fn answer(family: Family, abi: &Abi, signature: &[String]) -> Option<Answer> {
    let module = match family {
        Family::Arguments => callees(abi, signature),
        Family::Variadic => callers(signature),
        Family::Results => returning(abi, &signature[0]),
    };
    let mir = compile(abi, &module)?;
    let place = |function| match family {
        Family::Arguments => read_place(function, abi.bias.unwrap_or(0)),
        _ => written_place(function),
    };
    let places = mir::functions(&mir).map(place).collect_vec();
    let is_demoted = family == Family::Results && !places[0].slots.is_empty();
    Some(if is_demoted { Answer::Demoted } else { Answer::Places(places) })
}

/// One function for each argument, which uses only that argument.
fn callees(abi: &Abi, signature: &[String]) -> String {
    let parameters =
        signature.iter().zip(0..).map(|(argument, index)| format!("{argument} %a{index}")).join(", ");
    let callee = |(argument, index): (&String, usize)| {
        let store = format!("store volatile {} %a{index}, ptr @data", bare(argument));
        format!("define {} void @f{index}({parameters}) {{\n{store}\nret void\n}}\n", abi.ir_cc)
    };
    signature.iter().zip(0..).map(callee).collect()
}

/// One call for each argument, with all the others undefined.
fn callers(signature: &[String]) -> String {
    let named = signature.iter().take_while(|it| *it != "...").map(|argument| bare(argument)).join(", ");
    let arguments = signature.iter().filter(|it| *it != "...").zip(0..).collect_vec();
    let caller = |&(argument, index): &(&String, usize)| {
        let value = |other| if other == index { "%v" } else { "undef" };
        let values =
            arguments.iter().map(|&(argument, other)| format!("{argument} {}", value(other))).join(", ");
        let call = format!("call void ({named}, ...) @callee({values})");
        format!("define void @f{index}() {{\n{}\n{call}\nret void\n}}\n", load(&bare(argument)))
    };
    format!("declare void @callee({named}, ...)\n{}", arguments.iter().map(caller).join(""))
}

fn returning(abi: &Abi, ty: &str) -> String {
    format!("define {} {ty} @f() {{\n{}\nret {ty} %v\n}}\n", abi.ir_cc, load(ty))
}

fn load(ty: &str) -> String {
    format!("%v = load volatile {ty}, ptr @data")
}

fn compile(abi: &Abi, functions: &str) -> Option<String> {
    let llc = std::env::var("CCLINT_LLC").unwrap_or_else(|_| "llc-19".to_owned());
    let mut command = Command::new(llc);
    command.args(abi.flags(["-mtriple", "-mcpu", "-mattr", "-target-abi"])).args(mir::FLAGS);
    // Symbolizing the stack of a crash takes longer than all the rest.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let output = attempt(&mut command, &format!("@data = external global [256 x i8], align 64\n{functions}"));
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}
