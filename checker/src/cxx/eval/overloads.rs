//! Chooses among functions of one name by the values that they are given.

use super::{Arg, Evaluator, Host, Val, Value};
use crate::cxx::library::FunctionId;
use crate::cxx::resolution::Family;
use crate::cxx::tree::{Function, Initializer, Type, Variable};

impl<'a, H: Host> Evaluator<'a, H> {
    /// The definition that fits best. `candidates` hold the prototypes as well.
    pub(super) fn choose(&self, candidates: &[FunctionId], arguments: &[Arg<H>]) -> Option<FunctionId> {
        let takes = |id: &FunctionId| {
            let function = &self.library[*id];
            let has_default = |index| self.default_argument(function, candidates, index).is_some();
            arguments.len() <= function.parameters.len()
                && (arguments.len()..function.parameters.len()).all(has_default)
        };
        let mut viable =
            candidates.iter().copied().filter(|&id| self.library[id].body.is_some()).filter(takes);
        let first = viable.next()?;
        let Some(second) = viable.next() else { return Some(first) };
        let score = |&id: &FunctionId| -> i32 {
            self.library[id]
                .parameters
                .iter()
                .zip(arguments)
                .map(|(it, given)| self.fit(given.value, &it.ty))
                .sum()
        };
        [first, second].into_iter().chain(viable).min_by_key(|id| -score(id))
    }

    /// The parameter, of the definition or its prototype, that has the default.
    pub(super) fn default_argument(
        &self,
        function: &'a Function,
        candidates: &[FunctionId],
        index: usize,
    ) -> Option<&'a Variable> {
        let library = self.library;
        let names = |it: &'a Function| it.parameters.iter().map(|parameter| parameter.ty.path.name);
        let prototypes = candidates
            .iter()
            .map(|&id| &library[id])
            .filter(|it| it.body.is_none() && names(it).eq(names(function)));
        let parameters = std::iter::once(function).chain(prototypes).map(|it| &it.parameters[index]);
        parameters.into_iter().find(|parameter| !matches!(parameter.initializer, Initializer::None))
    }

    fn fit(&self, value: Val<H>, written: &Type) -> i32 {
        const WRONG: i32 = -100;
        let ty = self.library.unaliased(written);
        let derives = |object| self.library.derives(self.heap.class_of(object), ty.path.name);
        match (value, self.family(ty)) {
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
