//! Chooses among functions of one name by the values that they are given.

use super::{Arg, Evaluator, Host, Ty, Val, Value};
use crate::cxx::compiled::Family;
use crate::cxx::library::FunctionId;

impl<H: Host> Evaluator<'_, H> {
    /// The definition that fits best. `candidates` may hold prototypes as well.
    pub(super) fn choose(&self, candidates: &[FunctionId], arguments: &[Arg<H>]) -> Option<FunctionId> {
        let mut viable = self.library.taking(candidates, arguments.len());
        let first = viable.next()?;
        let Some(second) = viable.next() else { return Some(first) };
        let score = |&id: &FunctionId| -> i32 {
            let parameters = &self.compiled.routine::<H>(self.library, id).parameters;
            parameters.iter().zip(arguments).map(|(it, given)| self.fit(given.value, &it.ty)).sum()
        };
        [first, second].into_iter().chain(viable).min_by_key(|id| -score(id))
    }

    fn fit(&self, value: Val<H>, ty: &Ty<H>) -> i32 {
        const WRONG: i32 = -100;

        let derives = |object| self.library.derives(self.heap.class_of(object), ty.path.name);
        match (value, ty.family) {
            (Value::Unknown(_), _) => 0,
            (Value::Enumerator(name, _), Family::Any) => {
                let mut own = self.library.enumerations.iter().filter(|it| it.name == ty.path.name);
                if own.any(|it| it.members.iter().any(|member| member.0 == name)) { 5 } else { 1 }
            }
            (_, Family::Any) => 1,
            (Value::Object(object), Family::Class) | (Value::Address(object), Family::Pointer)
                if derives(object) =>
            {
                4
            }
            (Value::Host(item), _) => H::fit(item, ty),
            (Value::Integer(given) | Value::Enumerator(_, given), Family::Integer { bits, is_signed }) => {
                2 + i32::from(given.bits() == bits) + i32::from(given.is_signed() == is_signed)
            }
            (Value::List(list), Family::View | Family::Sequence | Family::Pointer) => {
                let first = self.heap.list(list).items.first();
                2 + first.zip(ty.path.arguments.first()).map_or(0, |(&item, element)| self.fit(item, element))
            }
            (Value::Text(_), Family::Text) | (Value::Optional(_), Family::Optional) => 3,
            (Value::Text(_) | Value::Null | Value::Pointer(_) | Value::Function(_), Family::Pointer) => 2,
            (Value::Address(_), Family::Pointer) => 0,
            (_, Family::Foreign) if !matches!(value, Value::Object(_) | Value::Address(_)) => 0,
            (_, Family::Optional) | (Value::List(_) | Value::Symbol(_), _) => -1,
            (Value::Integer(_) | Value::Enumerator(..) | Value::Text(_), Family::Class | Family::View) => -2,
            _ => WRONG,
        }
    }
}
