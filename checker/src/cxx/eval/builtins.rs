//! What of the standard library cannot be written in C++ that the evaluator reads.

use super::{Arg, CellId, Evaluator, Halt, Host, Integer, List, Place, Run, Val, Value};
use crate::cxx::compiled::{Family, Node, Path, Type};
use crate::cxx::tree::Binary;
use crate::span::{Name, Span, name};

impl<H: Host> Evaluator<'_, H> {
    pub(super) fn built_in_name(path: &Path<H::Item>) -> Option<Val<H>> {
        match &*path.name {
            "nullopt" => Some(Value::Optional(None)),
            "npos" => Some(Value::size(u64::MAX)),
            _ => path.owner.map(|_| Value::Symbol(path.name)),
        }
    }

    #[inline(never)]
    pub(super) fn assertion(&mut self, claim: Option<&Node<H::Item>>, span: Span) -> Run<()> {
        self.step()?;
        let Some(claim) = claim.filter(|_| self.checks_assertions) else { return Ok(()) };
        let outer = std::mem::replace(&mut self.is_asserting, true);
        let holds = self.value(claim);
        self.is_asserting = outer;
        match self.truth(holds?)? {
            Ok(false) => Err(Halt::Abort { message: "an assertion fails".into(), span }),
            _ => Ok(()),
        }
    }

    /// Ends the program, with the first string among the arguments as the reason.
    pub(crate) fn abort(&self, arguments: &[Arg<H>]) -> Halt {
        let message = arguments.iter().find_map(|argument| argument.value.text()).unwrap_or_default();
        Halt::Abort { message: message.into(), span: self.site }
    }

    pub(super) fn built_in_function(
        &mut self,
        path: &Path<H::Item>,
        arguments: &[Arg<H>],
    ) -> Run<Option<Arg<H>>> {
        let first_type = path.arguments.first();
        let value = match (&*path.name, arguments) {
            ("abort" | "exit" | "__builtin_unreachable" | "__builtin_trap", _) => {
                return Err(self.abort(arguments));
            }
            ("move" | "forward" | "as_const", &[only]) => return Ok(Some(only)),
            ("make_unique" | "make_shared", _) => match first_type {
                Some(ty) => self.allocate(ty, arguments)?,
                None => return Ok(None),
            },
            ("make_tuple" | "tie", _) => {
                Value::List(self.heap.add_list(List::of(arguments.iter().map(|it| it.value).collect())))
            }
            ("get", [whole]) if path.owner.is_none() => {
                let index =
                    first_type.map(|ty| self.template_argument(ty)).transpose()?.and_then(Value::number);
                return index.map(|index| self.piece(whole.value, index as usize)).transpose();
            }
            // Here and not in C++, where the comparison would count as a decision.
            ("min" | "max", [a, b]) => {
                let Some((a, b)) = a.value.integer().zip(b.value.integer()) else {
                    return Ok(Some(
                        Value::Unknown(a.value.cause().or(b.value.cause()).unwrap_or(self.site)).into(),
                    ));
                };
                let common = first_type.and_then(|ty| Integer::zero_of(ty.name()));
                let (a, b) = common.map_or((a, b), |common| (common.taking(a), common.taking(b)));
                let is_less = a.apply(Binary::Less, b).is_some_and(|it| it.value != 0);
                let chosen = if is_less == (&*path.name == "min") { a } else { b };
                Value::Integer(Integer { marks: a.marks | b.marks, ..chosen })
            }
            ("copy_n", [source, count, target]) => {
                self.copy_items(source.value, Some(count.value), target.value)?
            }
            // The size is in bytes, and such a copy is nearly always of a whole array.
            ("memcpy", [target, source, _]) => self.copy_items(source.value, None, target.value)?,
            ("make_optional", [held]) => self.make_optional(held.value, None)?,
            ("to_string", [number]) => {
                self.convert(number.value, &Type::plain(Family::Text, name!("string")))?
            }
            ("popcount" | "countr_zero" | "bit_width", [number]) => {
                let Some(integer) = number.value.integer() else { return Ok(None) };
                let bits = Integer::new(integer.value, integer.bits(), false).value as u64;
                Value::int(i64::from(match &*path.name {
                    "popcount" => bits.count_ones(),
                    "countr_zero" => bits.trailing_zeros().min(integer.bits().into()),
                    _ => u64::BITS - bits.leading_zeros(),
                }))
            }
            _ => return Ok(None),
        };
        Ok(Some(value.into()))
    }

    fn copy_items(&mut self, source: Val<H>, count: Option<Val<H>>, target: Val<H>) -> Run<Val<H>> {
        let count = count.map_or(Some(usize::MAX), |it| usize::try_from(it.number()?).ok());
        let (Value::Pointer(Place::Element(list, 0)) | Value::List(list), Ok(items), Some(count)) =
            (target, self.items(source), count)
        else {
            return self.call_unknown(&[target.into()], source.cause());
        };
        items
            .into_iter()
            .take(count)
            .zip(0..)
            .for_each(|(item, at)| self.store(Place::Element(list, at), item));
        Ok(target)
    }

    pub(super) fn smart_pointer_method(
        &mut self,
        pointer: Arg<H>,
        name: Name,
        arguments: &[Arg<H>],
    ) -> Option<Arg<H>> {
        match &*name {
            "get" | "release" => return Some(pointer.value.into()),
            "reset" => self.store(pointer.place?, arguments.first().map_or(Value::Null, |new| new.value)),
            _ => return None,
        }
        Some(Value::Void.into())
    }

    pub(super) fn optional_method(
        &mut self,
        optional: Arg<H>,
        held: Option<CellId>,
        name: Name,
        arguments: &[Arg<H>],
    ) -> Run<Option<Arg<H>>> {
        Ok(Some(match (&*name, held, arguments) {
            ("has_value" | "hasValue", ..) => Value::from(held.is_some()).into(),
            ("value" | "getValue" | "get" | "value_or" | "getValueOr", Some(cell), _) => {
                self.load(Place::Element(cell, 0))?
            }
            ("value_or" | "getValueOr", None, &[fallback]) => fallback,
            ("reset", ..) => self.assign_with(None, optional, Value::Optional(None))?,
            ("emplace", _, [value]) => self.assign_with(None, optional, value.value)?,
            _ => return Ok(None),
        }))
    }
}
