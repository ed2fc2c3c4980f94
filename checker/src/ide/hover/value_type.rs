//! The hover of a type: what the legalizer makes of it, and where it then goes.

use itertools::Itertools;

use super::{few, listed, paragraphs};
use crate::backend::{Backend, Wish};
use crate::config::Settings;
use crate::exploration::CallSet;
use crate::render::code_span;
use crate::span::Name;
use crate::types::{Flags, Signature, TypeAction, ValueType};

/// As in an everyday call to the convention that is wished for.
pub(super) fn describe(backend: &Backend, name: &str, wish: &Wish) -> Option<String> {
    let convention = wish.convention?;
    let opaque = || backend.target.opaque_types.iter().copied().find(|ty| ty.to_string() == name);
    let ty = ValueType::from_name(name).or_else(opaque)?;
    let everyday = backend.typical_settings(convention, &Settings::default()).ok()?;
    let setup = backend.setup_for(wish, &everyday).ok()?;
    let legalizer = setup.request().legalizer();
    if name == "iPTR" {
        let integer = ValueType::integer(legalizer.data_layout.pointer_bits(0));
        return Some(format!(
            "**Type** `iPTR` stands for a pointer in patterns. A pointer comes to the rules as `{integer}`; `CCIfPtr` tells it from an integer."
        ));
    }
    let action = legalizer.action(ty);
    let enabling = enabling_queries(backend, convention, &everyday, ty);
    let classes =
        backend.target.classes.iter().filter(|class| class.types.contains(&ty) && class.is_allocatable);
    let classes = Some(few(classes.map(|class| class.name))).filter(|names| !names.is_empty());

    let alone = Signature { arguments: vec![ty.into()], named: None };
    let layout = setup.lay_out(&alone).ok().filter(|it| it.arguments.iter().all(|it| it.is_placed()));
    let place = layout
        .map(|it| format!("Alone in {}, it goes to {}.", code_span(&convention), code_span(&it.places())));
    let assumed = everyday.assume.iter().filter(|it| it.holds).collect_vec();
    let verdict = match (fate(ty, action), enabling) {
        (None, _) => "legal, so the rules see it as it is".to_owned(),
        (Some(fate), Some(queries)) => format!("legal with {queries}; otherwise {fate}"),
        (Some(fate), None) => format!("not legal, so {fate}"),
    };
    let lines = [
        Some(format!("**Type** {}{}: {verdict}.", code_span(name), size(ty))),
        place,
        classes.map(|names| format!("Register classes: {names}")),
        setup
            .instance()
            .and_then(|it| it.machine.as_ref())
            .filter(|it| !it.is_empty())
            .map(|it| format!("The machine is {}.", code_span(&it.flags()))),
        (!assumed.is_empty()).then(|| format!("Assuming {}.", listed(assumed))),
    ];
    Some(paragraphs(lines.into_iter().flatten()))
}

fn size(ty: ValueType) -> String {
    match ty.bits() {
        0 => String::new(),
        1 if !ty.is_scalable() => ", 1 bit".to_owned(),
        bits if ty.is_scalable() => format!(", vscale × {bits} bits"),
        bits => format!(", {bits} bits"),
    }
}

/// `None` for a legal type.
fn fate(ty: ValueType, action: Option<TypeAction>) -> Option<String> {
    let Some(TypeAction { part, count }) = action else {
        return Some("it cannot be passed".into());
    };
    let verb = match count {
        1 if part == ty => return None,
        1 if ty.is_float() && part.is_integer() => "softened to",
        1 if part.lanes() > ty.lanes() => "widened to",
        1 if ty.is_vector() && !part.is_vector() => "scalarized to",
        1 => "promoted to",
        _ => &format!("split into {count} ×"),
    };
    Some(format!("it is {verb} {} before any rule sees it", code_span(&part.to_string())))
}

/// What a subtarget would need for the type to be legal.
fn enabling_queries(
    backend: &Backend,
    convention: Name,
    everyday: &Settings,
    ty: ValueType,
) -> Option<String> {
    let condition = &backend
        .legal
        .get(ty)
        .filter(|_| backend.config.settings_for(&convention).legal.is_none())?
        .condition;
    let call_set = CallSet::of(everyday).satisfying(condition, Flags::empty())?;
    let needed = call_set.assumptions().iter().filter(|it| it.holds && !everyday.assume.contains(it));
    Some(listed(needed)).filter(|queries| !queries.is_empty())
}
