//! `layout --ir` and `layout --c`: every function of a module, and each variadic call in it.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cclint_checker::backend::Factory;
use cclint_checker::backend::{Backend, Setup, Wish};
use cclint_checker::call::Machine;
use cclint_checker::layout::{Layout, PlacedArgument};
use cclint_checker::repro::calling_conv_of;
use cclint_checker::span::Name;
use cclint_checker::spelling::did_you_mean;
use cclint_checker::types::{Function, Module, ModuleEntry, Signature, SignatureError};
use itertools::Itertools;
use rayon::prelude::*;

use super::clang::{self, Prototype};
use super::{listing, read};
use crate::args::LayoutArgs;
use crate::session::Session;
use crate::{Verdict, terminal};

const BITCODE_MAGIC: &str = "BC";

/// A function or a call, with its layouts.
pub struct Item<'a> {
    pub function: &'a Function,
    /// For a call, the function and the line that it stands in.
    pub caller: Option<(&'a str, usize)>,
    pub prototype: Option<&'a Prototype>,
    pub arguments: &'a Layout,
    pub results: &'a Layout,
}

/// One that has been read, with the index of its machine.
struct Read<'a> {
    function: Function,
    caller: Option<&'a str>,
    line: usize,
    machine: usize,
}

pub fn calling_conv(spelling: &str, backend: &Backend) -> Result<Name> {
    calling_conv_of(spelling, backend).with_context(|| {
        format!("`{spelling}` is no calling convention that cclint knows; name it with --calling-conv")
    })
}

pub fn run(args: &LayoutArgs, session: &Session, backend: &Backend, wish: &Wish) -> Result<Verdict> {
    let (path, (text, prototypes)) = match (&args.ir, &args.c) {
        (Some(path), _) => (path, (read(&session.sources, path)?, None)),
        (_, path) => {
            let path = path.as_ref().context("there is no file to read")?;
            (path, clang::compile(args, path, backend).map(|(text, prototypes)| (text, Some(prototypes)))?)
        }
    };
    let file = path.display();
    ensure!(!text.starts_with(BITCODE_MAGIC), "`{file}` is bitcode; llvm-dis turns it into text");
    let module = Module::scan(&text);
    let entries =
        chosen(&module, prototypes.as_deref(), args.function.as_deref()).with_context(|| file.to_string())?;
    let (mut faults, mut wanted) = (Vec::new(), Vec::new());
    let functions = read_all(&module, &entries, backend, &mut wanted, &mut faults);
    let machines: Vec<Machine> =
        machines(&wanted, session, backend, prototypes.is_some()).with_context(|| file.to_string())?;
    let setup = |machine, is_results| {
        backend.setup_on(
            machine,
            &Wish {
                is_results,
                convention: wish.convention.filter(|&it| backend.is_for_results(it) == is_results),
                ..Wish::default()
            },
        )
    };
    let setups: Vec<(Setup<'_>, _)> =
        machines.iter().map(|it| setup(it, false).map(|own| (own, setup(it, true)))).try_collect()?;
    let unknown: BTreeSet<_> = functions.iter().flat_map(|it| &it.function.unknown_attributes).collect();
    if !unknown.is_empty() {
        terminal::note(format_args!(
            "passed over attributes that cclint does not know: {}",
            unknown.iter().join(", ")
        ));
    }

    // Most functions share their signature with others.
    let keys = |it: &'_ Read<'_>| {
        [(false, &it.function.parameters), (true, &it.function.results)].map(|(is_results, signature)| {
            (it.machine, it.function.calling_conv.clone(), is_results, signature.clone())
        })
    };
    let lay_out = |(machine, spelling, is_results, signature): &(usize, Option<String>, bool, Signature)| -> Result<Layout> {
        let (own, of_results) = &setups[*machine];
        let spelling = spelling.as_deref().filter(|_| backend.config.settings.calling_conv.is_none());
        let id = spelling.map_or(Ok(own.calling_conv), |it| calling_conv(it, backend))?;
        match of_results {
            _ if !is_results => Ok(own.lay_out_under(id, signature)?),
            Ok(setup) => Ok(setup.lay_out_under(id, signature)?),
            Err(error) => Ok(own.lay_out_under(id, &Signature::default())?.unknown_results(signature, &error.0)),
        }
    };
    let distinct = functions.iter().flat_map(keys).unique().collect_vec();
    let layouts: HashMap<_, _> = distinct.par_iter().map(|key| (key, lay_out(key))).collect();
    let by_symbol: HashMap<_, _> = prototypes.iter().flatten().map(|it| (&it.symbol, it)).collect();
    let mut items = Vec::new();
    for it in &functions {
        match keys(it).map(|key| layouts[&key].as_ref()) {
            [Ok(arguments), Ok(results)] => {
                let prototype = by_symbol.get(&it.function.name).copied().filter(|_| it.caller.is_none());
                items.push(Item {
                    function: &it.function,
                    caller: it.caller.zip(Some(it.line)),
                    prototype,
                    arguments,
                    results,
                });
            }
            [Err(error), _] | [_, Err(error)] => {
                faults.push((it.line, format!("{}: {error}", it.function.name)))
            }
        }
    }
    listing::print(&items, args, backend, &session.sources)?;
    for (line, fault) in faults.iter().sorted() {
        let place = if prototypes.is_some() { file.to_string() } else { format!("{file}:{line}") };
        terminal::error(format_args!("{place}: {fault}"));
    }
    ensure!(!items.is_empty(), "no function could be laid out");
    let mut values = layouts.values().flatten().flat_map(|layout| &layout.arguments);
    Ok(Verdict::failed_if(!faults.is_empty() || !values.all(PlacedArgument::is_placed)))
}

/// In the order of the C file, if there is one.
fn chosen<'m, 'a>(
    module: &'m Module<'a>,
    prototypes: Option<&[Prototype]>,
    name: Option<&str>,
) -> Result<Vec<&'m ModuleEntry<'a>>> {
    let by_name: HashMap<_, _> = module.functions.iter().map(|it| (&it.name, it)).collect();
    let entries = match prototypes {
        Some(all) => {
            let lacking =
                all.iter().filter(|it| !by_name.contains_key(&it.symbol)).map(|it| &it.name).join(", ");
            if !lacking.is_empty() {
                terminal::note(format_args!(
                    "passed over what Clang emits nothing for by that name alone: {lacking}"
                ));
            }
            all.iter().filter_map(|it| by_name.get(&it.symbol).copied()).collect_vec()
        }
        None => module
            .functions
            .iter()
            .filter(|it| name.is_none_or(|name| it.name == name.trim_start_matches('@')))
            .collect(),
    };
    match name {
        _ if !entries.is_empty() => Ok(entries),
        Some(name) => bail!(
            "there is no function named `{name}`{}",
            did_you_mean(name, module.functions.iter().map(|it| &*it.name))
        ),
        None => bail!("there is no function here"),
    }
}

/// `machines` gets what the module says of each function's machine, and `faults` a line and a message for each that cannot be read.
fn read_all<'m>(
    module: &Module<'_>,
    entries: &[&'m ModuleEntry<'_>],
    backend: &Backend,
    machines: &mut Vec<Machine>,
    faults: &mut Vec<(usize, String)>,
) -> Vec<Read<'m>> {
    let opaque_types = &backend.target.opaque_types;
    let read: Vec<_> = entries
        .par_iter()
        .map(|entry| (module.function(entry, opaque_types), module.calls(entry, opaque_types)))
        .collect();
    let said = |function: &Function| {
        let own = |key| function.attribute(key).map(str::to_owned);
        let soft_float = (function.attribute("use-soft-float") == Some("true")).then_some("+soft-float");
        let features = function.attribute("target-features").into_iter().chain(soft_float).join(",");
        let abi = own("target-abi").or(module.abi.clone()).unwrap_or_default();
        Machine {
            triple: module.triple.clone().unwrap_or_default(),
            cpu: own("target-cpu").unwrap_or_default(),
            features,
            abi,
        }
    };
    // A declaration often says nothing, and is then called from the machine of the rest.
    let is_silent = |it: &Function| it.attribute("target-cpu").or(it.attribute("target-features")).is_none();
    let usual = module
        .functions
        .iter()
        .filter_map(|it| module.function(it, opaque_types).ok())
        .find(|it| !is_silent(it))
        .unwrap_or_default();
    let mut all = Vec::new();
    for (entry, (function, calls)) in entries.iter().zip(read) {
        let machine = said(
            function
                .as_ref()
                .ok()
                .filter(|it| !is_silent(it) || it.attribute("target-abi").is_some())
                .unwrap_or(&usual),
        );
        let index = machines.iter().position(|it| *it == machine).unwrap_or(machines.len());
        machines.extend((index == machines.len()).then_some(machine));
        let calls = calls.into_iter().map(|(line, call)| (call, Some(&*entry.name), line));
        for (function, caller, line) in [(function, None, entry.line())].into_iter().chain(calls) {
            match function {
                Ok(function) => all.push(Read { function, caller, line, machine: index }),
                Err(SignatureError { message, .. }) => {
                    faults.push((line, format!("{}: {message}", entry.name)))
                }
            }
        }
    }
    all
}

/// What the module says, under the flags. With no triple of its own it takes the configured machine.
/// Clang has been told the flags already, and may have been told more.
fn machines(
    wanted: &[Machine],
    session: &Session,
    backend: &Backend,
    is_from_clang: bool,
) -> Result<Vec<Machine>> {
    let (factory, flags, mut passed_over) = (&backend.factory, &session.flags.machine, BTreeSet::new());
    let configured = backend.config.first_machine().map_err(|error| anyhow!(error))?;
    let mut machine = |said: &Machine| {
        let is_replaced = flags.name.is_some()
            || !flags.given.triple.is_empty()
                && !Factory::are_of_one_architecture([&flags.given.triple, &said.triple]);
        let (architectures, triple) = (factory.architecture_names().join(", "), &said.triple);
        ensure!(
            triple.is_empty() || factory.has_architecture(triple),
            "the module is for {triple}, and this backend is for {architectures}"
        );
        let (known, dropped) = factory.recognized(said);
        passed_over.extend(dropped.into_iter().filter(|_| factory.is_real && !is_replaced));
        Ok(match () {
            _ if is_from_clang && factory.is_real => known,
            _ if is_replaced && !triple.is_empty() || flags.name.is_some() || !factory.is_real => {
                configured.clone()
            }
            _ if triple.is_empty() => configured.overridden_by(&known).overridden_by(&flags.given),
            _ => known.overridden_by(&flags.given),
        })
    };
    let machines = wanted.iter().map(&mut machine).collect();
    if !passed_over.is_empty() {
        terminal::note(format_args!(
            "passed over what this backend does not have, as llc would: {}",
            passed_over.iter().join(", ")
        ));
    }
    machines
}
