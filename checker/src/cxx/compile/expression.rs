//! Expressions, and the names in them.

use itertools::Itertools;

use super::Compiler;
use super::types::bare;
use crate::cxx::compiled::{
    Assignment, Call, Callee, Compound, Copied, Enumerator, Family, Meaning, Member, MethodCall, Node, Nodes,
    Operation, Outer, Rivals, site_of,
};
use crate::cxx::eval::{Host, Integer, Value};
use crate::cxx::library::{self, FunctionId, Surroundings};
use crate::cxx::tree::{Binary, Expression, Form, Function, Path, Unary};
use crate::span::{Span, name};
use crate::stack::with_stack;

/// The levels of an expression between two checks of the stack.
const UNCHECKED_LEVELS: usize = 12;

fn constant<T>(value: Value<T>) -> Node<T> {
    Node::Constant((value, None).into())
}

impl<H: Host> Compiler<'_, H> {
    pub(super) fn node(&mut self, expression: &Expression) -> Node<H::Item> {
        self.depth += 1;
        let node = match self.depth % UNCHECKED_LEVELS {
            0 => Node::Deep(with_stack(|| self.unchecked(expression)).into()),
            _ => with_stack(|| self.unchecked(expression)),
        };
        self.depth -= 1;
        node
    }

    pub(super) fn nodes(&mut self, expressions: &[Expression]) -> Nodes<H::Item> {
        expressions.iter().map(|it| self.node(it)).collect()
    }

    fn unchecked(&mut self, Expression { form, span }: &Expression) -> Node<H::Item> {
        let (span, site) = (*span, site_of(*span));
        let compound = |compound| Node::Compound((compound, span).into());
        match form {
            &Form::Integer(integer) => Node::Integer(integer),
            &Form::Text(text) => constant(Value::Text(text)),
            Form::Null => constant(Value::Null),
            Form::Opaque => constant(Value::Unknown(span)),
            Form::This => compound(Compound::This),
            Form::Name(path) => self.name(path, span),
            &Form::Member { ref object, ref member, is_arrow } => {
                Node::Member(Member { object: self.node(object), is_arrow, name: member.name, site }.into())
            }
            Form::Call(callee, arguments) => self.call(callee, arguments, span),
            Form::Index(list, index) => compound(Compound::Index(self.node(list), self.node(index))),
            Form::Unary(Unary::Not, inner) => Node::Not((self.node(inner), site).into()),
            Form::Unary(operator, inner) => compound(Compound::Unary(*operator, self.node(inner))),
            &Form::Step { ref target, by, is_postfix } => {
                compound(Compound::Step { target: self.node(target), by, is_postfix })
            }
            &Form::Binary(operator, ref left, ref right) => {
                let operation =
                    Operation { operator, left: self.node(left), right: self.node(right), site }.into();
                if matches!(operator, Binary::And | Binary::Or) {
                    Node::Logical(operation)
                } else {
                    Node::Binary(operation)
                }
            }
            &Form::Assign(operator, ref target, ref value) => match &target.form {
                Form::Call(callee, targets) if callee.path().is_some_and(|it| it.name == name!("tie")) => {
                    compound(Compound::Tie(self.nodes(targets), self.node(value)))
                }
                _ => {
                    let target = self.node(target);
                    let zero =
                        if let Node::Local(slot) = target { self.slots[slot as usize].zero } else { None };
                    Node::Assign(Assignment { operator, target, zero, value: self.node(value) }.into())
                }
            },
            Form::Choice(parts) => Node::Choice(parts.each_ref().map(|it| self.node(it)).into()),
            Form::Cast(ty, inner) => compound(Compound::Cast(self.ty(ty).into(), self.node(inner))),
            Form::Braces(items) => compound(Compound::Braces(self.nodes(items))),
            &Form::Construct { ref ty, ref arguments, is_new } => compound(Compound::Construct {
                ty: self.ty(ty).into(),
                arguments: self.nodes(arguments),
                is_new,
            }),
            Form::SizeOf(inner) => self.size_of(inner),
            &Form::Lambda { ref function, copies, ref captures } => {
                if self.slots.len() + captures.len() >= super::MAX_SLOTS {
                    return constant(Value::Unknown(span));
                }
                let copied = if copies { self.slots_copied_by(function) } else { Box::default() };
                let compiled: Box<[_]> = captures.iter().map(|it| self.variable(it)).collect();
                let routine = self.scoped(|this| {
                    captures.iter().zip(&compiled).for_each(|it| this.add_slots_of(it, None));
                    this.routine(function).into()
                });
                compound(Compound::Lambda { routine, copied, captures: compiled })
            }
        }
    }

    /// A static variable is never captured.
    fn slots_copied_by(&self, lambda: &Function) -> Box<[Copied]> {
        let mut named = Vec::new();
        lambda.visit(&mut |it| named.extend(it.path().and_then(|path| self.slot_of(path))));
        let copied = self.slots.iter().positions(|slot| !slot.is_static);
        copied.map(|slot| Copied { slot: slot as u32, is_named: named.contains(&slot) }).collect()
    }

    fn size_of(&mut self, inner: &Expression) -> Node<H::Item> {
        let zero_of = |path: &Path| Integer::zero_of(self.library.unaliased(&path.clone().into()).name());
        let measured = match (&inner.form, inner.path().and_then(zero_of)) {
            (Form::Text(text), _) => return constant(Value::size(text.len() as u64 + 1)),
            (_, Some(zero)) => Node::Integer(zero),
            _ => self.node(inner),
        };
        Node::Compound((Compound::SizeOf(measured), inner.span).into())
    }

    fn slot_of(&self, path: &Path) -> Option<usize> {
        (!path.is_standard && !path.is_global && path.qualifiers.is_empty())
            .then(|| self.slot_named(path.name))?
    }

    /// `slot` is that of a template's parameter.
    fn rivals(&self, path: &Path, slot: Option<usize>) -> Rivals {
        let may_be_field = self.scope.has_this
            && !path.is_standard
            && !path.is_global
            && path.qualifiers.last().is_none_or(|&owner| self.library.is_in_a_lineage(owner));
        let is_declared = may_be_field && self.library.fields_named(path.name).next().is_some();
        Rivals { constant: slot.map(|it| it as u32), may_be_field, is_declared }
    }

    fn look_up(&self, path: &Path, span: Span) -> library::Meaning {
        let fellow = self.enumerator.filter(|_| path.qualifiers.is_empty()).and_then(|own| {
            let earlier = &self.library.enumeration(own.enumeration).members[..own.base? as usize];
            let member = earlier.iter().rposition(|it| it.0 == path.name)? as u32;
            Some(library::Meaning::Enumerator { enumeration: own.enumeration, member })
        });
        let around = Surroundings { scope: &self.scope.around, file: site_of(span).map(|it| it.file) };
        fellow.unwrap_or_else(|| self.library.meaning(path, around))
    }

    pub(super) fn name(&self, written: &Path, span: Span) -> Node<H::Item> {
        let slot = self.slot_of(written);
        if let Some(slot) = slot.filter(|&slot| slot >= self.scope.constants) {
            return Node::Local(slot as u32);
        }
        let (path, mut rivals, site) = (bare(written), self.rivals(written, slot), site_of(span));
        let found = self.look_up(written, span);
        if rivals.is_declared
            && matches!(found, library::Meaning::Global(_) | library::Meaning::Enumerator { .. })
        {
            // A method does not see the fields of the classes that derive from its own.
            let own = self.scope.around.last().and_then(|&name| self.library.class(name));
            rivals.may_be_field = own.is_none_or(|own| self.library.field(own.name, path.name).is_some());
        }
        let meaning = match found {
            library::Meaning::Global(index) => Meaning::Global(index),
            library::Meaning::Enumerator { enumeration, member } => {
                let up_to = &self.library.enumeration(enumeration).members[..=member as usize];
                let base = up_to.iter().rposition(|it| it.1.is_some()).map(|it| it as u32);
                Meaning::Enumerator(Enumerator { enumeration, member, base })
            }
            library::Meaning::Functions(all) => {
                let defined = all.iter().find(|&&id| self.library[id].body.is_some());
                let value = defined.map(|&id| Value::Function(id)).or_else(|| H::constant(&path));
                value.map_or(Meaning::Prototype, Meaning::Value)
            }
            library::Meaning::Nothing => match H::constant(&path) {
                Some(value) if slot.is_none() && !rivals.is_declared => {
                    return Node::Constant((value, site).into());
                }
                value => value.map_or(Meaning::Undefined, Meaning::Value),
            },
        };
        Node::Outer(Outer { path, rivals, meaning, site }.into())
    }

    fn call(&mut self, callee: &Expression, written: &[Expression], span: Span) -> Node<H::Item> {
        let (compound, site) = (|compound| Node::Compound((compound, span).into()), site_of(span));
        match &callee.form {
            Form::Name(path) if path.name == name!("assert") => {
                compound(Compound::Assertion(written.first().map(|claim| self.node(claim))))
            }
            &Form::Member { ref object, ref member, is_arrow } => {
                let (object, member, arguments) =
                    (self.node(object), self.called(member, span), self.nodes(written));
                Node::MethodCall(
                    MethodCall { object, is_arrow, member, arguments, callable: Default::default(), site }
                        .into(),
                )
            }
            Form::Name(path) if self.slot_of(path).is_none_or(|slot| slot < self.scope.constants) => {
                Node::Call(self.call_of_name(path, written, span).into())
            }
            _ => compound(Compound::Invoke(self.node(callee), self.nodes(written))),
        }
    }

    fn call_of_name(&mut self, path: &Path, written: &[Expression], span: Span) -> Call<H::Item> {
        let (library, meaning) = (self.library, self.look_up(path, span));
        let family = library.family_of(path.name);
        let names_type = family != Family::Foreign || library.is_alias(path.name);
        let functions = if let library::Meaning::Functions(all) = &meaning { &all[..] } else { &[] };
        let is_free = !functions.is_empty() && functions.iter().all(|&id| !library.is_method(&library[id]));
        let may_be_method = !(path.is_standard || path.is_global || is_free || names_type);
        let viable: Box<[FunctionId]> = library.taking(functions, written.len()).collect();
        let callee = match (&meaning, &*viable) {
            (_, &[only]) if family != Family::Class => Callee::Function(only),
            (_, [_, ..]) if family != Family::Class => Callee::Overloads(viable),
            (&library::Meaning::Global(index), _) if family != Family::Class => Callee::Global(index),
            _ if names_type => Callee::Type(self.ty(&path.clone().into()).into()),
            _ => Callee::Undefined(functions.into()),
        };
        Call {
            // A type has its arguments already, and compiling them twice at each level would never end.
            path: if matches!(callee, Callee::Type(_)) { bare(path) } else { self.called(path, span) },
            arguments: self.nodes(written),
            rivals: self.rivals(path, self.slot_of(path)),
            class: may_be_method.then(|| self.scope.around.last().copied().unwrap_or_default()),
            members: Default::default(),
            callee,
            site: site_of(span),
        }
    }
}
