//! Has the user's Clang turn C into IR, and shows which IR arguments each C parameter becomes.
//!
//! Clang emits only the functions that are used, and names no parameter of a declaration. So a first
//! run lists the prototypes, and a second compiles the file with a use of each and a twin that has a body.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, anyhow, bail};
use cclint_checker::backend::Backend;
use cclint_checker::call::Machine;
use cclint_checker::sources::decode;
use cclint_checker::spelling::did_you_mean;
use cclint_checker::types::Module;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::args::LayoutArgs;
use crate::{paths, terminal};

const OTHERWISE: &str = "compile it to textual IR yourself, and give that to --ir";
/// The file that Clang blames a line of ours on.
const OURS: &str = "cclint-added";

const TWIN: &str = "cclint_twin_";

pub struct Prototype {
    pub name: String,
    /// Its name in the IR.
    pub symbol: String,
    pub result: Option<String>,
    parameters: Vec<Parameter>,
    /// Of its twin, if that could be compiled.
    argument_count: Option<usize>,
}

pub struct Parameter {
    pub name: String,
    pub ty: String,
    pub arguments: Range<usize>,
    /// Its one IR argument is the address of the value.
    pub is_indirect: bool,
}

impl Prototype {
    /// No call can be made with such a type, so Clang emits no arguments.
    pub fn has_incomplete_type(&self, argument_count: usize) -> bool {
        self.argument_count.is_none() && argument_count == 0
    }

    /// `None` if they are not known for a function with so many IR arguments.
    pub fn parameters_of(&self, argument_count: usize) -> Option<&[Parameter]> {
        (self.argument_count == Some(argument_count)).then_some(&self.parameters)
    }
}

/// As much of Clang's dump as is needed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node<Inner> {
    #[serde(default)]
    kind: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    loc: Location,
    #[serde(default, rename = "type")]
    ty: Type,
    #[serde(default)]
    is_implicit: bool,
    #[serde(default)]
    variadic: bool,
    #[serde(default = "Vec::new")]
    inner: Vec<Inner>,
}

type Declaration = Node<Node<IgnoredAny>>;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    included_from: Option<IgnoredAny>,
    expansion_loc: Option<Box<Location>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Type {
    qual_type: String,
}

struct Clang {
    program: PathBuf,
    flags: Vec<OsString>,
}

/// The IR, and the functions that the file declares or that `--function` names.
pub fn compile(args: &LayoutArgs, path: &Path, backend: &Backend) -> Result<(String, Vec<Prototype>)> {
    let clang = Clang::for_machine(args, backend)?;
    let folder = tempfile::tempdir()?;
    let source = if path.as_os_str() == "-" { folder.path().join("input.c") } else { paths::existing(path)? };
    if path.as_os_str() == "-" {
        std::fs::write(&source, terminal::read_stdin()?)?;
    }
    let dump = clang.succeeded(clang.run(&["-fsyntax-only", "-Xclang", "-ast-dump=json"], &[&source])?)?;
    let unit: Node<Declaration> =
        serde_json::from_slice(&dump).context("cannot read Clang's list of declarations")?;
    let functions =
        wanted(unit.inner, args.function.as_deref()).with_context(|| path.display().to_string())?;
    let mut lines = functions
        .iter()
        .enumerate()
        .flat_map(|(index, it)| [usage(index, it), twin(index, it)])
        .collect_vec();
    loop {
        let added = folder.path().join("added.c");
        let mut file = std::fs::File::create(&added)?;
        functions.iter().try_for_each(|it| writeln!(file, "#undef {}", it.name))?;
        writeln!(file, "#line 1 \"{OURS}\"\n{}", lines.join("\n"))?;
        let flags = [
            "-S",
            "-emit-llvm",
            "-o",
            "-",
            "-w",
            "-ferror-limit=0",
            "-fno-discard-value-names",
            "-Xclang",
            "-disable-llvm-passes",
            "-include",
        ];
        let output = clang.run(&flags, &[&source, &added])?;
        // A function with a parameter of an incomplete type can have no twin.
        let complaints = decode(&output.stderr);
        let blamed = complaints.lines().filter_map(|line| {
            line.strip_prefix(OURS)?.split(':').nth(1)?.parse::<usize>().ok()?.checked_sub(1)
        });
        let blamed: BTreeSet<usize> =
            blamed.filter(|&index| lines.get(index).is_some_and(|line| !line.is_empty())).collect();
        if output.status.success() || blamed.is_empty() {
            let text = decode(&clang.succeeded(output)?);
            let prototypes = prototypes(&functions, &text, backend);
            return Ok((text, prototypes));
        }
        blamed.into_iter().for_each(|index| lines[index].clear());
    }
}

impl Clang {
    fn for_machine(args: &LayoutArgs, backend: &Backend) -> Result<Self> {
        let mut clang =
            Self { program: args.clang.clone().unwrap_or_else(|| on_path().into()), flags: Vec::new() };
        let mut machine: Machine = backend.config.first_machine().map_err(|error| anyhow!(error))?;
        if machine.triple.is_empty() {
            // Clang's own target is the one that it has headers for.
            let own = decode(&clang.run(&["-dumpmachine"], &[])?.stdout).trim().to_owned();
            machine.triple = if backend.factory.has_architecture(&own) {
                own
            } else {
                backend.factory.completed(&machine).triple
            };
        }
        let features = machine.features.split(',').map(|flag| ("-target-feature", flag));
        let options = [("-target-cpu", &*machine.cpu), ("-target-abi", &machine.abi)]
            .into_iter()
            .chain(features)
            .filter(|it| !it.1.is_empty());
        let options =
            options.flat_map(|(option, value)| ["-Xclang", option, "-Xclang", value]).map(OsString::from);
        let head = [format!("--target={}", machine.triple), "-xc".to_owned()].map(OsString::from);
        clang.flags = head
            .into_iter()
            .chain(options)
            .chain(args.signature.iter().chain(&args.more).map_into())
            .collect();
        Ok(clang)
    }

    fn run(&self, flags: &[&str], files: &[&Path]) -> Result<Output> {
        Command::new(&self.program).args(&self.flags).args(flags).args(files).output().map_err(|error| {
            match error.kind() {
                io::ErrorKind::NotFound => anyhow!(
                    "cannot find `{}`; name a Clang with --clang, or {OTHERWISE}",
                    self.program.display()
                ),
                _ => anyhow!("cannot run `{}`: {error}; {OTHERWISE}", self.program.display()),
            }
        })
    }

    fn succeeded(&self, output: Output) -> Result<Vec<u8>> {
        let (program, complaints) = (self.program.display(), decode(&output.stderr));
        match () {
            _ if output.status.success() => Ok(output.stdout),
            _ if complaints.contains("unknown target triple") => {
                bail!("`{program}` lacks this target; {OTHERWISE}\n{}", complaints.trim_end())
            }
            _ => bail!(
                "`{program}` cannot compile it; flags for it go after `--`, or {OTHERWISE}\n{}",
                complaints.trim_end()
            ),
        }
    }
}

/// `clang`, or else the newest that has its version in its name, as Debian's have.
fn on_path() -> String {
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect_vec();
    let exists = |name: &String| {
        folders.iter().any(|folder| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)).is_file())
    };
    let mut names =
        ["clang".to_owned()].into_iter().chain((14..40).rev().map(|version| format!("clang-{version}")));
    names.find(exists).unwrap_or_else(|| "clang".to_owned())
}

/// Those of the file itself; if it only includes others, theirs.
fn wanted(declarations: Vec<Declaration>, name: Option<&str>) -> Result<Vec<Declaration>> {
    let mut all =
        declarations.into_iter().filter(|it| it.kind == "FunctionDecl" && !it.is_implicit).collect_vec();
    let is_own =
        |it: &Declaration| it.loc.expansion_loc.as_deref().unwrap_or(&it.loc).included_from.is_none();
    match name {
        Some(name) if all.iter().all(|it| it.name != name) => {
            bail!("there is no function named `{name}`{}", did_you_mean(name, all.iter().map(|it| &*it.name)))
        }
        Some(name) => all.retain(|it| it.name == name),
        None if all.iter().any(is_own) => all.retain(is_own),
        None => {}
    }
    // The last declaration knows most.
    let last_first = all.into_iter().rev().unique_by(|it| it.name.clone()).collect_vec();
    Ok(last_first.into_iter().rev().collect())
}

fn parameters(function: &Declaration) -> impl Iterator<Item = &Node<IgnoredAny>> {
    function.inner.iter().filter(|it| it.kind == "ParmVarDecl")
}

fn usage(index: usize, function: &Declaration) -> String {
    format!("__typeof__({0}) *cclint_use_{index} = {0};", function.name)
}

fn twin(index: usize, function: &Declaration) -> String {
    // What a pointer points to may have no name, and makes no difference.
    let spelled = |it: &Node<IgnoredAny>| {
        if it.ty.qual_type.contains('*') {
            "void *".to_owned()
        } else {
            format!("__typeof__({})", it.ty.qual_type)
        }
    };
    let values = parameters(function).map(|it| format!("*({} *)0", spelled(it))).join(", ");
    let declared =
        parameters(function).enumerate().map(|(number, it)| format!("{} cclint_{number}", spelled(it)));
    let declared = declared.chain(function.variadic.then(|| "...".to_owned())).join(", ");
    let attributes =
        function.ty.qual_type.find(") __attribute__").map_or("", |at| &function.ty.qual_type[at + 1..]);
    format!("{attributes} __typeof__({}({values})) {TWIN}{index}({declared}) {{ for (;;); }}", function.name)
}

fn prototypes(functions: &[Declaration], text: &str, backend: &Backend) -> Vec<Prototype> {
    let module = Module::scan(text);
    let uses = text.lines().filter_map(|line| line.strip_prefix("@cclint_use_")?.split_once(' '));
    let symbols: HashMap<_, _> = uses
        .filter_map(|(index, rest)| Some((index.parse::<usize>().ok()?, Module::first_global_in(rest)?)))
        .collect();
    // Windows decorates the names of some calling conventions.
    let number = |name: &str| name.split(|it: char| !it.is_ascii_digit()).next()?.parse::<usize>().ok();
    let twins = text.split(TWIN).skip(1).filter_map(|rest| rest.split("\n}").next()?.split_once('('));
    let bodies: HashMap<usize, &str> =
        twins.filter_map(|(index, body)| Some((number(index)?, body))).collect();
    let entries: HashMap<_, _> =
        module.functions.iter().filter_map(|it| Some((number(it.name.split_once(TWIN)?.1)?, it))).collect();
    let prototype = |(index, function): (usize, &Declaration)| {
        let twin = entries.get(&index).and_then(|it| module.function(it, &backend.target.opaque_types).ok());
        let names = twin.map(|it| it.parameter_names);
        let ranges = ranges(names.as_deref().unwrap_or_default(), parameters(function).count());
        // Clang names such an argument as the parameter, and needs no slot to keep it in.
        let body = bodies.get(&index).unwrap_or(&"");
        let is_indirect = |number: usize| {
            body.contains(&format!("%cclint_{number}"))
                && ![".addr", ".coerce", " = alloca", ".0"]
                    .iter()
                    .any(|it| body.contains(&format!("%cclint_{number}{it}")))
        };
        let parameters =
            parameters(function).zip(ranges).enumerate().map(|(number, (it, arguments))| Parameter {
                name: it.name.clone(),
                ty: it.ty.qual_type.clone(),
                is_indirect: arguments.len() == 1 && is_indirect(number),
                arguments,
            });
        let result = result_type(&function.ty.qual_type);
        let symbol = symbols.get(&index).unwrap_or(&function.name).clone();
        Prototype {
            name: function.name.clone(),
            symbol,
            result,
            parameters: parameters.collect(),
            argument_count: names.map(|it| it.len()),
        }
    };
    functions.iter().enumerate().map(prototype).collect()
}

/// What stands before the parameters, unless the result is a pointer to a function or an array.
fn result_type(function: &str) -> Option<String> {
    let own = function.rfind(") __attribute__").map_or(function, |at| &function[..=at]);
    let mut depth = 0;
    let open = own.rfind(|it| {
        depth += i32::from(it == ')') - i32::from(it == '(');
        depth == 0
    })?;
    let result = own[..open].trim_end();
    (own[open..].starts_with('(') && !result.contains("(*")).then(|| result.to_owned())
}

/// From the names of a twin's IR arguments, such as `cclint_2.coerce0`. One that has only a number
/// is of the next parameter that has no named argument, or else of the next that has.
fn ranges(names: &[String], count: usize) -> Vec<Range<usize>> {
    let owners = names
        .iter()
        .map(|name| name.strip_prefix("cclint_")?.split('.').next()?.parse::<usize>().ok())
        .collect_vec();
    let mut start = names.iter().take_while(|name| name.starts_with("agg.result")).count();
    let range = |parameter: usize| {
        let nameless = owners[start..].iter().take_while(|it| it.is_none()).count();
        let rivals = (parameter + 1..owners.get(start + nameless).copied().flatten().unwrap_or(count)).len();
        let end = owners
            .iter()
            .rposition(|it| *it == Some(parameter))
            .map_or(start + nameless.saturating_sub(rivals).max(nameless.min(1)), |last| last + 1);
        let own = start..end.max(start);
        start = own.end;
        own
    };
    (0..count).map(range).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_result_may_have_parentheses_of_its_own() {
        let types =
            ["_Atomic(int) (void)", "char *(int (*)(int)) __attribute__((ms_abi))", "int (*(int))(double)"];
        assert_eq!(types.map(super::result_type), [Some("_Atomic(int)".into()), Some("char *".into()), None]);
    }
}
