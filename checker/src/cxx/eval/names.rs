//! The values of names: variables, fields of `this`, globals and enumerators.

use super::{Arg, CellId, Evaluator, Host, Integer, Operand, Place, Run, Source, Val, Value};
use crate::cxx::compiled::{Enumerator, Meaning, Outer, Path, Rivals, Variable};
use crate::cxx::tree::{Enumeration, Expression, Form};

impl<H: Host> Evaluator<'_, H> {
    #[inline(always)]
    pub(super) fn local(&mut self, slot: u32) -> Run<Arg<H>> {
        let index = self.frame.first_slot + slot;
        match self.heap.local(index) {
            None | Some(Value::Reference(_)) => self.referred_by(slot),
            Some(&value) => Ok(Operand { value, place: Some(Place::Local(index)) }),
        }
    }

    #[inline(never)]
    fn referred_by(&mut self, slot: u32) -> Run<Arg<H>> {
        self.load(self.place_of(slot))
    }

    /// That of a variable, or the one that it refers to.
    #[inline]
    pub(super) fn place_of(&self, slot: u32) -> Place {
        let index = self.frame.first_slot + slot;
        if let Some(&Value::Reference(place)) = self.heap.local(index) { place } else { Place::Local(index) }
    }

    #[inline(never)]
    pub(super) fn outer(&mut self, name: &Outer<H::Item>) -> Run<Arg<H>> {
        if let (Some(this), Rivals { may_be_field: true, constant: None, .. }, None) =
            (self.frame.this, name.rivals, name.path.owner)
            && let Some(&value) = self.heap.object(this).fields.get(name.path.name)
            && !matches!(value, Value::Reference(_))
        {
            self.note_field(this, name.path.name);
            return Ok(Operand { value, place: Some(Place::Field(this, name.path.name)) });
        }
        self.untouched_or_outer(name)
    }

    #[inline(never)]
    fn untouched_or_outer(&mut self, name: &Outer<H::Item>) -> Run<Arg<H>> {
        if let Some(place) = self.hiding(&name.path, name.rivals) {
            return self.load(place);
        }
        self.visit(name.site);
        let value = match name.meaning {
            Meaning::Value(value) => Some(value),
            Meaning::Global(index) => return self.global(index),
            Meaning::Enumerator(enumerator) => Some(self.enumerator(enumerator)?),
            Meaning::Prototype => H::name(self, &name.path),
            Meaning::Undefined => H::name(self, &name.path).or_else(|| Self::built_in_name(&name.path)),
        };
        Ok(value.unwrap_or(self.unknown()).into())
    }

    /// The place of a template's parameter or of a field of `this`, if the name means one.
    #[inline]
    pub(super) fn hiding(&self, path: &Path<H::Item>, rivals: Rivals) -> Option<Place> {
        let field = || {
            let this =
                self.frame.this.filter(|&this| rivals.may_be_field && self.has_field(this, path, rivals))?;
            Some(Place::Field(this, path.name))
        };
        self.given_constant(rivals).or_else(field)
    }

    #[inline]
    pub(super) fn given_constant(&self, rivals: Rivals) -> Option<Place> {
        Some(self.place_of(rivals.constant?))
            .filter(|&place| !matches!(self.heap.get(place), Some(Value::Void)))
    }

    fn has_field(&self, this: CellId, path: &Path<H::Item>, rivals: Rivals) -> bool {
        let object = self.heap.object(this);
        path.owner.is_none_or(|base| self.library.derives(object.class, base))
            && (rivals.is_declared && self.library.field_number(object.class, path.name).is_some()
                || object.fields.get(path.name).is_some()
                || H::has_field(self, this, path.name))
    }

    pub(super) fn global(&mut self, index: u32) -> Run<Arg<H>> {
        let variable = self.compiled.global::<H>(self.library, index);
        let place = self.static_place(variable, variable.ty.is_const, |run| {
            let value = run.in_frame(None, None, |run| run.initial(variable, true))?.value;
            let is_stale =
                !variable.ty.is_const && value.integer().is_some() && H::may_have_written(run, variable.name);
            Ok(if is_stale { Value::Unknown(variable.span) } else { value })
        })?;
        self.load(place)
    }

    pub(super) fn static_place(
        &mut self,
        variable: &Variable<H::Item>,
        is_constant: bool,
        initial: impl FnOnce(&mut Self) -> Run<Val<H>>,
    ) -> Run<Place> {
        let key = (variable.span, variable.name);
        // A constant counts too, since a pointer may be compared with its address.
        if self.reads.watches_frozen {
            self.note_source(Source::Static(key));
        }
        if let Some((place, _)) = self.heap.find_static(key) {
            return Ok(place);
        }
        // An initializer that reads its own variable finds it unknown.
        let place = self.heap.add_static(key, Value::Unknown(variable.span), is_constant);
        let value = self.for_certain(initial)?;
        self.heap.set(place, value);
        Ok(place)
    }

    #[inline]
    fn enumerator(&mut self, enumerator: Enumerator) -> Run<Val<H>> {
        let (enumeration, member) =
            (self.library.enumeration(enumerator.enumeration), enumerator.member as usize);
        match enumeration.constants[member].get() {
            Some(&known) => Ok(Value::Enumerator(enumeration.members[member].0, known)),
            None => self.compute_enumerator(enumeration, enumerator),
        }
    }

    fn compute_enumerator(&mut self, enumeration: &Enumeration, enumerator: Enumerator) -> Run<Val<H>> {
        let (name, budget) = (enumeration.members[enumerator.member as usize].0, self.budget);
        let base = match self.compiled.base_of::<H>(self.library, enumerator) {
            None => Value::int(0),
            Some(node) => self.in_frame(None, None, |run| run.step().and_then(|()| run.value(node)))?,
        };
        let distance = i64::from(enumerator.member - enumerator.base.unwrap_or(0));
        Ok(match base.integer().map(Integer::promoted) {
            Some(base) => {
                let value = base.with(base.value.wrapping_add(distance));
                let initializer =
                    enumerator.base.and_then(|base| enumeration.members[base as usize].1.as_ref());
                if initializer.is_none_or(|it| is_constant(it, enumeration)) {
                    // It costs no steps, or else a budget would depend on which run came first.
                    (_, self.budget) = (enumeration.constants[enumerator.member as usize].set(value), budget);
                }
                Value::Enumerator(name, value)
            }
            None if distance == 0 && base.cause().is_none() => base,
            None => Value::Symbol(name),
        })
    }
}

/// Whether it is made of literals, and of enumerators that have been found to be.
fn is_constant(expression: &Expression, own: &Enumeration) -> bool {
    let mut is_constant = true;
    expression.visit(&mut |it| {
        is_constant &= match &it.form {
            Form::Integer(_) | Form::Unary(..) | Form::Binary(..) => true,
            Form::Name(path) if path.qualifiers.is_empty() => own
                .members
                .iter()
                .zip(&own.constants)
                .any(|(member, known)| member.0 == path.name && known.get().is_some()),
            _ => false,
        }
    });
    is_constant
}
