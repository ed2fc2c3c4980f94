//! The register info, reserved registers, save lists and call masks.

use itertools::Itertools;

use super::names::{register_of, register_value};
use super::{Arg, Ask, Eval, Found, Item, Path, Value, is_a};
use crate::cxx::eval::Run;
use crate::span::{Name, Span, Spanned, name};
use crate::target::{RegisterId, Target};

/// Whether a function realigns its stack and has an `alloca` of variable size.
pub(crate) const DYNAMIC_FRAME: &str = "hasVarSizedObjects()";
pub(crate) const SWIFT_ERROR: &str = "hasAttrSomewhere(SwiftError)";
const MASK_WORD_BITS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reservation {
    pub register: RegisterId,
    /// The registers that contain it are reserved as well.
    pub has_supers: bool,
    pub span: Span,
}

impl Reservation {
    pub(crate) fn covers(&self, target: &Target, register: RegisterId) -> bool {
        self.register == register
            || self.has_supers && target[register].sub_registers.contains(&self.register)
    }
}

/// Whether a query is about a function's attributes.
pub(crate) fn is_attribute(query: &str) -> bool {
    query.starts_with("hasFnAttribute(") || query.starts_with("hasAttrSomewhere(")
}

pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    let register = |index: usize| register_of(run.host.state.target, arguments.get(index)?.value.number()?);
    Ok(Some(match (path.name.as_ref(), arguments) {
        ("functionHas" | "functionHasSomewhere", _) if !run.host.session.asks_of_function => false.into(),
        ("functionHas" | "functionHasSomewhere", [kind]) => {
            let getter = if &*path.name == "functionHas" { "hasFnAttribute" } else { "hasAttrSomewhere" };
            let query = match (kind.value.text(), kind.value.symbol()) {
                (Some(text), _) => format!("{getter}(\"{text}\")"),
                (_, Some(symbol)) => format!("{getter}({symbol})"),
                _ => return Ok(Some(false.into())),
            };
            run.host.ask(Ask::Query((*query).into())).into()
        }
        ("hasDynamicFrame", []) if run.host.session.asks_of_function => {
            run.host.ask(Ask::Query(DYNAMIC_FRAME.into())).into()
        }
        ("relativesOf", [_, kind, with_self]) => {
            let Some((register, kind)) = register(0).zip(kind.value.text()) else { return Ok(None) };
            let with_self = run.certain_truth(with_self.value)?;
            relatives(run, register, kind, with_self)
        }
        ("getRegMaskSize", _) => Value::unsigned(mask_words(run.host.state.target) as u32),
        _ => return Ok(None),
    }))
}

fn relatives(run: &mut Eval, register: RegisterId, kind: &str, with_self: bool) -> Value {
    let target = run.host.state.target;
    let others = || target.register_ids().filter(|&other| other != register);
    let found = match kind {
        "sub" => target[register].sub_registers.clone(),
        "super" => others().filter(|&it| target[it].sub_registers.contains(&register)).collect(),
        _ => others().filter(|&it| target.alias(it, register)).collect(),
    };
    let all = with_self.then_some(register).into_iter().chain(found);
    run.new_list(all.map(|it| register_value(Some(it))).collect())
}

pub(crate) fn method(run: &mut Eval, receiver: Value, name: &str, arguments: &[Arg]) -> Found {
    let (target, span) = (run.host.state.target, run.site);
    let mut register = |index: usize| register_of(target, run.decide(arguments.get(index)?.value)?);
    let (first, second) = (register(0), register(1));
    let is_info =
        |run: &Eval| receiver.object().is_none_or(|object| is_a(run, object, name!("TargetRegisterInfo")));
    Ok(match (name, receiver) {
        ("contains", Value::Host(Item::RegisterClass(class))) => {
            first.map(|it| target.classes[class].members.contains(&it).into())
        }
        ("getNumRegs", Value::Host(Item::RegisterClass(class))) => {
            Some(Value::unsigned(target.classes[class].members.len() as u32))
        }
        ("begin" | "getRegisters" | "getRegister", Value::Host(Item::RegisterClass(class))) => {
            let mut members = target.classes[class].members.iter().map(|&it| register_value(Some(it)));
            match arguments.first() {
                Some(index) => run.decide(index.value).and_then(|index| members.nth(index as usize)),
                None => Some(run.new_list(members.collect())),
            }
        }
        ("set", Value::Host(Item::Registers)) => {
            let end = arguments.get(1).map_or(first.map(|it| i64::from(it.0) + 2), |it| it.value.number());
            let range = first.zip(end).into_iter().flat_map(|(first, end)| i64::from(first.0) + 1..end);
            range.map_while(|number| register_of(target, number)).for_each(|it| reserve(run, it, false));
            Some(Value::Void)
        }
        ("reset", Value::Host(Item::Registers)) => {
            run.host.session.reserved.retain(|it| Some(it.register) != first);
            Some(Value::Void)
        }
        ("markSuperRegs", _) => {
            second.into_iter().for_each(|register| reserve(run, register, true));
            // The bits of a copy of the subtarget's vector become unknown.
            run.call_unknown(arguments, None)?;
            Some(Value::Void)
        }
        ("subregs" | "subregs_inclusive" | "superregs" | "superregs_inclusive", _) => {
            let kind = if name.starts_with("sub") { "sub" } else { "super" };
            first.map(|register| relatives(run, register, kind, name.ends_with("inclusive")))
        }
        ("disableCalleeSavedRegister", _) => {
            let certain = first.filter(|_| run.be_certain().is_ok());
            run.host.session.moves.unsaved.extend(certain.map(|value| Spanned { value, span }));
            Some(Value::Void)
        }
        // An open subtarget has no members, but the class is known.
        ("getRegisterInfo", Value::Host(Item::Open(_))) if run.host.session.parts.is_some() => {
            let own = run
                .library
                .subclasses("TargetRegisterInfo")
                .into_iter()
                .rfind(|it| !it.span.file.is_builtin());
            own.map(|class| Value::Address(run.heap.add_object(class.name, [])))
        }
        ("allocateRegMask", _) => Some(run.new_list(vec![Value::unsigned(0); mask_words(target)])),
        ("regsOverlap", _) if is_info(run) => first.zip(second).map(|(a, b)| target.alias(a, b).into()),
        ("isConstantPhysReg", _) if is_info(run) => {
            Some(first.is_some_and(|it| target[it].is_constant).into())
        }
        ("getEncodingValue", _) if is_info(run) => first.map(|it| Value::unsigned(target[it].encoding)),
        ("getNumRegs", _) if is_info(run) => Some(Value::unsigned(target.registers.len() as u32 + 1)),
        _ => None,
    })
}

/// A register counts as reserved only if that is certain.
fn reserve(run: &mut Eval, register: RegisterId, has_supers: bool) {
    let reservation =
        run.be_certain().is_ok().then_some(Reservation { register, has_supers, span: run.site });
    run.host.session.reserved.extend(reservation);
}

fn mask_words(target: &Target) -> usize {
    (target.registers.len() + 1).div_ceil(MASK_WORD_BITS)
}

/// The array that llvm-tblgen generates for a mask, with a bit for each register's number.
pub(crate) fn words_of_mask(run: &mut Eval, list: Name) -> Option<Value> {
    let target = run.host.state.target;
    let mut words = vec![0; mask_words(target)];
    for number in target.save_list(list)?.preserved.iter().map(|it| it.0 as usize + 1) {
        words[number / MASK_WORD_BITS] |= 1 << (number % MASK_WORD_BITS);
    }
    Some(run.new_list(words.into_iter().map(Value::unsigned).collect()))
}

/// The registers whose bits are set.
pub(crate) fn registers_in_mask(run: &mut Eval, mask: Value) -> Run<Vec<RegisterId>> {
    let words = run.items(mask)?.into_iter().map(|it| it.number().ok_or(run.needs(it)));
    let words: Vec<i64> = words.try_collect()?;
    let is_set = |number: usize| {
        words.get(number / MASK_WORD_BITS).is_some_and(|it| it >> (number % MASK_WORD_BITS) & 1 == 1)
    };
    Ok(run.host.state.target.register_ids().filter(|it| is_set(it.0 as usize + 1)).collect())
}
