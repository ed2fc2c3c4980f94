//! Compiles the signatures in batches, finds those at fault, and shrinks them.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::judge::{Judge, Verdict};
use super::signatures::{self, Maker, facets};
use super::{Compiled, Fault, FaultKind, Report, Verifier, mir, module};
use crate::assignment::{Request, Sides};
use crate::backend::{QueryError, Setup, Wish};
use crate::call::Role;
use crate::exploration::{CallSet, Fork, GENERAL_CALLING_CONVS};
use crate::layout::{Layout, Place};
use crate::machine::Site;
use crate::repro::spelling_of;
use crate::span::Name;
use crate::target::RegisterId;
use crate::types::{Argument, Signature, ValueType};

const BATCH: usize = 32;
/// The most faults of one calling convention and role that are shrunk.
const MAX_SHRUNK: usize = 6;
/// After so many, waiting for more would take too long.
const MAX_HANGS: usize = 8;
/// Enough to reach the stack on any machine.
const WORDS: usize = 40;

type Answered<T> = Result<T, QueryError>;

/// What llc made of one signature.
enum Trial {
    Agrees,
    Unread,
    Fails(Verdict),
}

struct Run<'a> {
    verifier: &'a Verifier<'a>,
    /// For arguments and for results.
    setups: [Option<Setup<'a>>; 2],
    judge: Judge<'a>,
    word: Argument,
    hangs: AtomicUsize,
}

impl Verifier<'_> {
    pub fn run(&self) -> Answered<Report> {
        let (mut run, mut report) = (Run::new(self)?, Report::default());
        let types = run.usable_types(&mut report.notes)?;
        run.calibrate()?;
        let compared = match self.plan.signatures.is_empty() {
            true => run.try_own(&types, &mut report)?,
            false => run.try_given(&mut report)?,
        };
        let steps = compared.iter().flat_map(Layout::parts).flat_map(|part| &part.trace);
        report.rules_reached = steps.map(|step| step.rule).unique().count();
        let hung =
            run.has_given_up().then(|| format!("llc hung {MAX_HANGS} times, so the rest was not tried."));
        report.notes.extend(hung);
        let cause = |Fault { kind, layout, .. }: &Fault| {
            let rule = layout.parts().last().and_then(|part| part.trace.last()).map(|step| step.rule);
            (*kind, layout.signature.clone(), layout.is_results, rule)
        };
        let faults = report.faults.into_iter().unique_by(cause);
        Ok(Report {
            faults: faults.sorted_by_key(|it| (&*it.layout.calling_conv != "C", it.kind)).collect(),
            ..report
        })
    }
}

fn is_unknown(layout: &Layout) -> bool {
    layout.parts().any(|part| matches!(part.place, Place::Unknown(_)))
}

/// A backend may refuse a call on purpose, and a special calling convention may have registers only.
fn is_meant(layout: &Layout) -> bool {
    let is_placed = layout.arguments.iter().all(|it| it.is_placed());
    !layout.is_refused()
        && !is_unknown(layout)
        && (is_placed || GENERAL_CALLING_CONVS.contains(&&*layout.calling_conv))
}

impl<'a> Run<'a> {
    fn new(verifier: &'a Verifier<'a>) -> Answered<Self> {
        let Verifier { backend, machine, plan, .. } = *verifier;
        // The machine is still llc's where the settings describe the subtarget to cclint.
        let is_described =
            backend.config.settings.legal.is_some() || !backend.config.settings.assume.is_empty();
        let own = if is_described { &Default::default() } else { machine };
        // llc must be given the calling convention that comes to a named convention.
        let typical =
            plan.convention.and_then(|name| backend.typical_settings(name, &Default::default()).ok());
        let calling_conv = typical.and_then(|it| it.calling_conv).map(|id| Name::from(id.as_str()));
        let setup = |is_results| -> Answered<Setup<'a>> {
            let wish = Wish { convention: plan.convention, is_results, ..Wish::default() };
            let mut setup = backend.setup_on(own, &wish)?;
            setup.calling_conv = calling_conv.unwrap_or(setup.calling_conv);
            Ok(setup)
        };
        let setups = match plan.convention.map(|name| backend.is_for_results(name)) {
            Some(true) => [None, Some(setup(true)?)],
            Some(false) => [Some(setup(false)?), None],
            None => [Some(setup(false)?), setup(true).ok()],
        };
        let first = setups.iter().flatten().next().expect("one role has been set up");
        let data_layout = first.request().legalizer().data_layout;
        let word = ValueType::integer(data_layout.pointer_bits(0)).into();
        let (target, reserved) = (
            &*backend.target,
            first.instance().and_then(|it| it.reserved(&mut Fork::new(&CallSet::default()))),
        );
        let is_reserved = |&id: &RegisterId| {
            target[id].is_constant || reserved.iter().flat_map(|it| it.iter()).any(|it| it.covers(target, id))
        };
        let judge = Judge::new(
            target,
            target.register_ids().filter(is_reserved).collect(),
            data_layout.is_big_endian(),
        );
        Ok(Self { verifier, setups, judge, word, hangs: AtomicUsize::new(0) })
    }

    fn try_given(&self, report: &mut Report) -> Answered<Vec<Layout>> {
        let plan = self.verifier.plan;
        let setup = self.setups[usize::from(plan.are_results)].as_ref();
        let setup =
            setup.ok_or_else(|| QueryError("there is no convention for such signatures".to_owned()))?;
        let is_in_reach = |it: &&Signature| (1..=module::MAX_VALUES).contains(&it.arguments.len());
        let layouts =
            plan.signatures.iter().filter(is_in_reach).unique().map(|it| setup.lay_out(it)).try_collect()?;
        self.compare(layouts, report)
    }

    /// Makes signatures for each calling convention and role.
    fn try_own(&self, types: &[Argument], report: &mut Report) -> Answered<Vec<Layout>> {
        let (mut compared, mut reached, mut refused) = (Vec::new(), FxHashSet::default(), Vec::new());
        let mut rng = Rng::with_seed(self.verifier.plan.seed);
        let roles = [Role::Arguments, Role::Results, Role::Variadic];
        for ((rank, calling_conv), role) in
            self.calling_convs().into_iter().enumerate().cartesian_product(roles)
        {
            let Some(maker) = self.maker(calling_conv, role) else { continue };
            let control = maker.lay_out(vec![self.word.clone()]).filter(is_meant);
            if (rank > 0 || role == Role::Variadic) && !control.map_or(Ok(false), |it| self.compiles(&it))? {
                refused.extend(match role {
                    Role::Arguments => Some(calling_conv.to_string()),
                    _ => (rank == 0).then(|| "variadic calls".to_owned()),
                });
                continue;
            }
            let layouts =
                self.compare(maker.layouts(types, &reached, (rank == 0).then_some(&mut rng)), report)?;
            reached.extend(layouts.iter().flat_map(facets));
            compared.extend(layouts);
        }
        let note = format!("Left out, since not even one word can be passed: {}.", refused.join(", "));
        report.notes.extend((!refused.is_empty()).then_some(note));
        Ok(compared)
    }

    fn maker(&self, calling_conv: Name, role: Role) -> Option<Maker<'_>> {
        let is_wanted = role != Role::Variadic || self.verifier.plan.convention.is_none();
        let setup = self.setups[usize::from(role == Role::Results)].as_ref().filter(|_| is_wanted)?;
        Some(Maker { setup, calling_conv, role, word: &self.word })
    }

    /// The one that is given, or else C and all that the rules or the lowering test for.
    fn calling_convs(&self) -> Vec<Name> {
        let backend = self.verifier.backend;
        if backend.config.settings.calling_conv.is_some() || self.verifier.plan.convention.is_some() {
            return self.setups.iter().flatten().take(1).map(|it| it.calling_conv).collect();
        }
        backend.calling_convs().into_iter().filter(|&id| spelling_of(id, backend).is_some()).collect()
    }

    fn has_given_up(&self) -> bool {
        self.hangs.load(Ordering::Relaxed) >= MAX_HANGS
    }

    /// The MIR, or why there is none.
    fn compile(&self, module: &str) -> Answered<Result<String, String>> {
        Ok(match (self.verifier.compile)(module).map_err(QueryError)? {
            Compiled::Mir(mir) => Ok(mir),
            Compiled::Stopped(message) => Err(message),
            Compiled::Hung(time) => {
                self.hangs.fetch_add(1, Ordering::Relaxed);
                Err(format!("it does not end within {} s", time.as_secs()))
            }
        })
    }

    fn module(&self, layouts: &[Layout]) -> String {
        let functions = layouts.iter().enumerate().map(|(id, layout)| {
            module::functions(
                layout,
                spelling_of(layout.calling_conv, self.verifier.backend).as_deref().unwrap_or("ccc"),
                id,
            )
        });
        module::globals(layouts.iter().map(|it| it.arguments.len()).max().unwrap_or(0))
            + &functions.collect::<String>()
    }

    fn compiles(&self, layout: &Layout) -> Answered<bool> {
        Ok(!self.has_given_up() && self.compile(&self.module(std::slice::from_ref(layout)))?.is_ok())
    }

    /// Those that llc can load and store, so that a failure is one of the call.
    fn usable_types(&self, notes: &mut Vec<String>) -> Answered<Vec<Argument>> {
        let controls = |types: &[Argument]| {
            self.compile(
                &(module::globals(2)
                    + &types.iter().enumerate().map(|(id, it)| module::control(it, id)).join("")),
            )
        };
        let mir = controls(std::slice::from_ref(&self.word))?
            .map_err(|why| QueryError(format!("llc cannot compile for {}: {why}", self.verifier.machine)))?;
        mir::functions(&mir)
            .get("control0")
            .ok_or_else(|| QueryError("the program prints no MIR, so it is no llc".to_owned()))?;
        let all =
            self.verifier.plan.types.clone().unwrap_or_else(|| {
                self.setups.iter().flatten().flat_map(signatures::types).unique().collect()
            });
        if controls(&all)?.is_ok() {
            return Ok(all);
        }
        let works = |ty: &Argument| Ok(!self.has_given_up() && controls(std::slice::from_ref(ty))?.is_ok());
        let works: Vec<bool> = all.par_iter().map(works).collect::<Answered<_>>()?;
        let (usable, others): (Vec<_>, Vec<_>) = all.into_iter().zip(works).partition(|it| it.1);
        notes.extend((!others.is_empty()).then(|| {
            format!(
                "Left out, since llc cannot load and store them: {}.",
                others.iter().map(|it| &it.0).join(", ")
            )
        }));
        Ok(usable.into_iter().map(|it| it.0).collect())
    }

    /// A lowering may add to each offset of its convention, and a callee may see registers through a window.
    fn calibrate(&mut self) -> Answered<()> {
        let Some(setup) = &self.setups[0] else { return Ok(()) };
        let words = |count| Signature { arguments: vec![self.word.clone(); count], named: None };
        let assigned = setup.lay_out(&words(WORDS))?.arguments.last().and_then(|it| it.stack_offset());
        let sides = setup.instance().map(|instance| Sides { request: setup.request(), instance });
        let bias = |site| Some(sides?.bytes_moved(site, &words(WORDS))?.value.start - assigned? as i64);
        let callee = bias(Site::FormalArguments).unwrap_or(0);
        self.judge.biases = [callee, bias(Site::CallOperands).unwrap_or(callee)];
        let Ok(mir) = self.compile(&self.module(&[setup.lay_out(&words(WORDS))?]))? else { return Ok(()) };
        let functions = mir::functions(&mir);
        if let Some((writer, reader)) = functions.get("writer0").zip(functions.get("reader0")) {
            let (writer, reader) = (mir::Function::new(writer), mir::Function::new(reader));
            self.judge.find_window(WORDS, &writer, &reader);
            // What MIR says of a store may leave the caller's own amount out.
            let (layout, own) = (setup.lay_out(&words(WORDS))?, self.judge.biases);
            self.judge.biases[1] = 0;
            if !matches!(self.judge.judge(&layout, &writer, &reader, |_| None), Ok(None)) {
                self.judge.biases = own;
            }
        }
        Ok(())
    }

    fn sides(&self, layout: &Layout) -> Option<Sides<'_>> {
        let setup = self.setups[usize::from(layout.is_results)].as_ref()?;
        let request = Request { calling_conv: layout.calling_conv, ..setup.request() };
        Some(Sides { request, instance: setup.instance()? })
    }

    fn offset_read(&self, layout: &Layout, index: usize) -> Option<i64> {
        self.sides(layout).filter(|_| !layout.is_results)?.offset_read(&layout.signature, index)
    }

    /// Whether the lowering itself tells the user that it does not support the signature.
    fn is_diagnosed(&self, layout: &Layout) -> bool {
        let Some(sides) = self.sides(layout) else { return false };
        let sites: &[Site] =
            if layout.is_results { &[Site::Return] } else { &[Site::FormalArguments, Site::CallOperands] };
        sites.iter().any(|&site| sides.run(site, &layout.signature).diagnosis.is_some())
    }

    /// A batch that stops llc is halved until the signatures at fault stand alone.
    fn try_all(&self, layouts: &[Layout]) -> Answered<Vec<Trial>> {
        if self.has_given_up() {
            return Ok(layouts.iter().map(|_| Trial::Unread).collect());
        }
        let mir = match (self.compile(&self.module(layouts))?, layouts) {
            (Ok(mir), _) => mir,
            (Err(_), [only]) if self.is_diagnosed(only) => return Ok(vec![Trial::Unread]),
            (Err(message), [only]) => {
                return Ok(vec![Trial::Fails(Verdict {
                    kind: FaultKind::Stops,
                    index: only.arguments.len() - 1,
                    message,
                })]);
            }
            (Err(_), _) => {
                let (first, second) = layouts.split_at(layouts.len() / 2);
                let mut trials = self.try_all(first)?;
                trials.extend(self.try_all(second)?);
                return Ok(trials);
            }
        };
        let functions = mir::functions(&mir);
        let trial = |(id, layout)| {
            let [writer, reader] = ["writer", "reader"]
                .map(|side| mir::Function::new(functions.get(&*format!("{side}{id}")).unwrap_or(&"")));
            self.judge
                .judge(layout, &writer, &reader, |index| self.offset_read(layout, index))
                .map_or(Trial::Unread, |verdict| verdict.map_or(Trial::Agrees, Trial::Fails))
        };
        Ok(layouts.iter().enumerate().map(trial).collect())
    }

    /// Returns those that could be compared.
    fn compare(&self, mut layouts: Vec<Layout>, report: &mut Report) -> Answered<Vec<Layout>> {
        report.unknown += layouts.iter().filter(|it| is_unknown(it)).count();
        layouts.retain(is_meant);
        (self.verifier.progress)(0, layouts.len() as u64);
        let try_batch =
            |batch| self.try_all(batch).inspect(|trials| (self.verifier.progress)(trials.len() as u64, 0));
        let trials: Vec<Vec<Trial>> = layouts.par_chunks(BATCH).map(try_batch).collect::<Answered<_>>()?;
        let mut failures: FxHashMap<_, (usize, &Layout, Verdict)> = FxHashMap::default();
        for (order, (trial, layout)) in trials.into_iter().flatten().zip(&layouts).enumerate() {
            report.compared += usize::from(!matches!(trial, Trial::Unread));
            let Trial::Fails(verdict) = trial else { continue };
            // Values that come to the same rule, or to none, most likely fail for one cause.
            let unplaced = layout.arguments.iter().find(|it| !it.is_placed());
            let placed = unplaced.unwrap_or(&layout.arguments[verdict.index]);
            let rule = placed.parts.last().and_then(|part| part.trace.last()).map(|step| step.rule);
            let words =
                (verdict.kind == FaultKind::Stops).then(|| verdict.message.replace(char::is_numeric, ""));
            failures
                .entry((verdict.kind, words.is_none().then_some(rule), words))
                .or_insert((order, layout, verdict));
        }
        let first = failures.into_values().sorted_by_key(|it| it.0).take(MAX_SHRUNK).collect_vec();
        let faults: Vec<Fault> = first
            .into_par_iter()
            .map(|(_, layout, verdict)| self.shrunk(layout.clone(), verdict))
            .collect::<Answered<_>>()?;
        report.faults.extend(faults);
        Ok(layouts)
    }

    /// With no value that the fault can do without.
    fn shrunk(&self, mut layout: Layout, mut verdict: Verdict) -> Answered<Fault> {
        let setup = self.setups[usize::from(layout.is_results)].as_ref();
        let kept = layout.signature.named.unwrap_or(0);
        for size in [16, 4, 1] {
            let mut end = layout.arguments.len();
            while end >= kept + size && layout.arguments.len() > size && !self.has_given_up() {
                let mut shorter = layout.signature.clone();
                shorter.arguments.drain(end - size..end);
                end -= size;
                let Some(shorter) = setup
                    .and_then(|it| it.lay_out_under(layout.calling_conv, &shorter).ok())
                    .filter(is_meant)
                else {
                    continue;
                };
                if let Some(Trial::Fails(own)) = self.try_all(std::slice::from_ref(&shorter))?.pop()
                    && own.kind == verdict.kind
                {
                    (layout, verdict) = (shorter, own);
                }
            }
        }
        Ok(Fault {
            kind: verdict.kind,
            message: verdict.message,
            module: self.module(std::slice::from_ref(&layout)),
            layout,
        })
    }
}
