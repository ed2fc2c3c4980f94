//! The hover of a type: what the legalizer makes of it, and where it then goes.

use itertools::Itertools;

use super::{few, listed, paragraphs};
use crate::backend::Backend;
use crate::config::Settings;
use crate::exploration::World;
use crate::render::code_span;
use crate::span::Name;
use crate::types::{Flags, Signature, TypeAction, ValueType};

/// As in an everyday call to `convention`.
pub fn describe(backend: &Backend, name: &str, convention: Name) -> Option<String> {
    let opaque = || backend.target.opaque_types.iter().copied().find(|ty| ty.to_string() == name);
    let ty = ValueType::from_name(name).or_else(opaque)?;
    let everyday = backend.typical_settings(convention, &Settings::default()).ok()?;
    let action = backend.legalizer(convention, &everyday).ok()?.action(ty);
    let enabling = enabling_queries(backend, convention, &everyday, ty)
        .filter(|_| action.is_none_or(|it| it.part != ty));
    let classes =
        backend.target.classes.iter().filter(|class| class.types.contains(&ty) && class.is_allocatable);
    let classes = Some(few(classes.map(|class| class.name))).filter(|names| !names.is_empty());

    let alone = Signature { arguments: vec![ty.into()], named: None };
    let layout = backend
        .layout(convention, &alone, &everyday)
        .ok()
        .filter(|it| it.arguments.iter().all(|it| it.is_placed()));
    let place = layout
        .map(|it| format!("Alone in {}, it goes to {}.", code_span(&convention), code_span(&it.places())));
    let assumed = everyday.assume.iter().filter(|it| it.holds).collect_vec();
    let lines = [
        Some(format!("**Type** {}{}: {}.", code_span(name), size(ty), fate(ty, action))),
        enabling.map(|queries| format!("It is legal with {queries}.")),
        place,
        classes.map(|names| format!("Register classes: {names}")),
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

fn fate(ty: ValueType, action: Option<TypeAction>) -> String {
    let Some(TypeAction { part, count }) = action else {
        return "not legal, and no legal type can carry it".into();
    };
    let verb = match count {
        1 if part == ty => return "legal, so the rules see it as it is".into(),
        1 if ty.is_float() && part.is_integer() => "softened to",
        1 if part.lanes() > ty.lanes() => "widened to",
        1 if ty.is_vector() && !part.is_vector() => "scalarized to",
        1 => "promoted to",
        _ => &format!("split into {count} ×"),
    };
    format!("not legal, so it is {verb} {} before any rule sees it", code_span(&part.to_string()))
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
    let world = World::of(everyday).satisfying(condition, Flags::empty())?;
    let needed = world.assumptions().iter().filter(|it| it.holds && !everyday.assume.contains(it));
    Some(listed(needed)).filter(|queries| !queries.is_empty())
}
