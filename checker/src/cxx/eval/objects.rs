//! Objects: their constructors and fields.

use super::{Arg, CellId, Evaluator, Host, Integer, Operand, Place, Run, Source, Ty, Val, Value};
use crate::cxx::compiled::{Construction, Family, Initializer, Node, Path, Type, Variable};
use crate::span::Name;
use crate::stack::with_stack;

/// How many variables of a machine most runs read at most.
const USUAL_SOURCES: usize = 48;

impl<H: Host> Evaluator<'_, H> {
    pub(crate) fn construct_object(
        &mut self,
        class: Name,
        arguments: &[Arg<H>],
        defers: bool,
    ) -> Run<Val<H>> {
        if let [Operand { value: original @ Value::Object(object), .. }] = *arguments
            && self.library.derives(self.heap.class_of(object), class)
        {
            return self.copy(original);
        }
        let object = self.heap.add_object(class, []);
        if defers {
            self.heap.object_mut(object).deferred = Some(arguments.iter().map(|it| it.value).collect());
        } else {
            self.run_constructor(object, class, arguments)?;
        }
        Ok(Value::Object(object))
    }

    /// `new T(arguments)`.
    pub(super) fn allocate(&mut self, ty: &Ty<H>, arguments: &[Arg<H>]) -> Run<Val<H>> {
        Ok(match self.construct(ty, arguments, true)? {
            Value::Object(object) => Value::Address(object),
            made @ (Value::Unknown(_) | Value::Host(_)) => made,
            made => Value::Pointer(Place::Element(self.heap.boxed(made), 0)),
        })
    }

    /// Runs the constructor that was put off, if there is one.
    #[inline]
    pub(crate) fn finish(&mut self, object: CellId) -> Run<()> {
        if self.heap.object(object).deferred.is_none() { Ok(()) } else { self.run_deferred(object) }
    }

    #[inline(never)]
    fn run_deferred(&mut self, object: CellId) -> Run<()> {
        let deferred = self.heap.object_mut(object).deferred.take();
        let arguments: Vec<Arg<H>> = deferred.into_iter().flatten().map(Operand::from).collect();
        let skipped_idle = std::mem::replace(&mut self.skips_idle, true);
        let result =
            self.for_certain(|run| run.run_constructor(object, run.heap.class_of(object), &arguments));
        self.skips_idle = skipped_idle;
        result
    }

    /// Constructs the part of an object that is of this class.
    fn run_constructor(&mut self, object: CellId, class: Name, arguments: &[Arg<H>]) -> Run<()> {
        let library = self.library;
        let candidates = library.constructors(class);
        if let Some(chosen) = self.choose(candidates, arguments) {
            return self.run_function(chosen, Some(object), arguments, &[]).map(drop);
        }
        let Some(definition) = library.class(class) else {
            // The host may know a base that no file defines.
            let outer = self.frame.this.replace(object);
            let result = H::function(self, &Path::plain(class), arguments);
            self.frame.this = outer;
            return result.map(drop);
        };
        if !candidates.is_empty() && !arguments.is_empty()
            || candidates.iter().any(|&id| library[id].parameters.is_empty())
        {
            self.heap.object_mut(object).spoiled = Some(self.site);
            return Ok(());
        }
        // An aggregate, or a class that inherits its constructors.
        let (passed_on, own) =
            if definition.bases.is_empty() { (&[][..], arguments) } else { (arguments, &[][..]) };
        for &base in &definition.bases {
            self.step()?;
            self.in_frame(None, None, |run| run.run_constructor(object, base, passed_on))?;
        }
        for (field, &given) in definition.fields.iter().zip(own) {
            let Some(field) = self.compiled.field::<H>(library, class, field.name) else { continue };
            let value = Self::held(self.pass(given, &field.ty)?);
            self.heap.set(Place::Field(object, field.name), value);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn run_initializers(
        &mut self,
        construction: &Construction<H::Item>,
        object: CellId,
    ) -> Run<()> {
        for (base, arguments) in &construction.bases {
            self.with_operands(arguments, |run, arguments| run.run_constructor(object, *base, arguments))?;
        }
        for (name, ty, arguments) in &construction.members {
            let value = self.with_operands(arguments, |run, arguments| match (ty, arguments) {
                (Some(ty), _) => run.initialize(ty, arguments, true).map(Self::held),
                (None, [only]) => Ok(only.value),
                (None, _) => Ok(run.unknown()),
            })?;
            self.heap.set(Place::Field(object, *name), value);
        }
        Ok(())
    }

    /// What has an identity of its own needs no place to be referred to.
    fn held(initial: Arg<H>) -> Val<H> {
        match (initial.value, initial.place) {
            (Value::Object(_) | Value::List(_) | Value::Unknown(_), _) | (_, None) => initial.value,
            (Value::Host(item), _) if H::is_handle(item) => initial.value,
            (_, Some(place)) => Value::Reference(place),
        }
    }

    #[inline]
    pub(super) fn note_field(&mut self, object: CellId, name: Name) {
        if self.reads.watches_frozen && self.heap.is_frozen(object) || self.reads.watched == Some(object) {
            self.note_source(Source::Field(object, name));
        }
    }

    #[inline(never)]
    pub(super) fn note_source(&mut self, source: Source) {
        if self.reads.sources.is_empty() {
            self.reads.sources.reserve(USUAL_SOURCES);
        }
        self.reads.sources.insert(source);
    }

    /// A copy reads every field that the class has, since another machine may have set any of them.
    pub(super) fn note_copy(&mut self, object: CellId) {
        if self.reads.watches_frozen && self.heap.is_frozen(object) {
            let library = self.library;
            let classes =
                library.lineage(self.heap.class_of(object)).iter().filter_map(|&it| library.class(it));
            let fields = classes.flat_map(|class| &class.fields);
            self.reads.sources.extend(fields.map(|field| Source::Field(object, field.name)));
        }
    }

    #[inline(never)]
    pub(crate) fn load(&mut self, place: Place) -> Run<Arg<H>> {
        let value = match self.heap.at(place) {
            None | Some(Value::Reference(_)) => return self.load_indirectly(place),
            Some(&value) => value,
        };
        if let Place::Field(object, name) = place {
            self.note_field(object, name);
        }
        Ok(Operand { value, place: Some(place) })
    }

    /// The place holds a reference, or nothing yet.
    #[inline(never)]
    fn load_indirectly(&mut self, place: Place) -> Run<Arg<H>> {
        if let Place::Field(object, name) = place {
            self.finish(object)?;
            self.note_field(object, name);
        }
        let value = match (self.heap.get(place), place) {
            (Some(Value::Reference(referred)), _) if referred != place => {
                return self.step().and_then(|()| with_stack(|| self.load(referred)));
            }
            (Some(value), _) => value,
            (None, Place::Field(object, name)) => self.untouched_field(object, name)?,
            (None, Place::Element(list, _)) => {
                self.heap.list(list).open_end.map_or(self.unknown(), Value::Unknown)
            }
            (None, Place::Among(among)) => Value::Unknown(self.heap.among(among).1),
            (None, Place::Local(_)) => self.unknown(),
        };
        Ok(Operand { value, place: Some(place) })
    }

    /// A field on which the constructor that was put off has no bearing.
    pub(super) fn load_unconstructed(&mut self, object: CellId, name: Name) -> Run<Arg<H>> {
        self.note_field(object, name);
        let known = self.heap.get(Place::Field(object, name));
        known.map_or_else(|| self.untouched_field(object, name), Ok).map(Operand::from)
    }

    fn untouched_field(&mut self, object: CellId, name: Name) -> Run<Val<H>> {
        let own = self.heap.object(object);
        if let Some(cause) = own.spoiled {
            return Ok(Value::Unknown(cause));
        }
        let (None, Some(field)) = (own.stands_for, self.compiled.field::<H>(self.library, own.class, name))
        else {
            let whole = own.stands_for.map_or(Value::Object(object), Value::Host);
            return Ok(H::field(self, whole, name).unwrap_or(self.unknown()));
        };
        let value = match Self::literal_value(field) {
            // Storing it would copy the whole object.
            Some(value) if self.heap.is_frozen(object) => return Ok(value),
            Some(value) => value,
            None => {
                self.for_certain(|run| run.in_frame(None, Some(object), |run| run.initial(field, true)))?
                    .value
            }
        };
        self.heap.set(Place::Field(object, name), value);
        Ok(value)
    }

    /// That of a number which starts as a literal, or as 0.
    fn literal_value(field: &Variable<H::Item>) -> Option<Val<H>> {
        let (Family::Integer { bits, is_signed }, false) = (field.ty.family, field.ty.is_reference) else {
            return None;
        };
        match field.initializer {
            Initializer::None => Some(Value::Integer(Integer::new(0, bits, is_signed))),
            Initializer::Value(Node::Integer(given)) => {
                Some(Value::Integer(Integer::new(given.value, bits, is_signed)))
            }
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn field(&mut self, object: Val<H>, name: Name) -> Run<Arg<H>> {
        match object {
            Value::Object(object) | Value::Address(object) => self.load(Place::Field(object, name)),
            Value::Unknown(_) => Ok(object.into()),
            // Braces that stand for a pair.
            Value::List(list) if matches!(&*name, "first" | "second") => {
                self.load(Place::Element(list, (&*name == "second").into()))
            }
            _ => Ok(H::field(self, object, name).unwrap_or(self.unknown()).into()),
        }
    }

    /// One of what a structured binding or `std::tie` takes a value apart into.
    pub(super) fn piece(&mut self, whole: Val<H>, index: usize) -> Run<Arg<H>> {
        let field = |object| self.library.class(self.heap.class_of(object))?.fields.get(index);
        match (whole, whole.object().and_then(field)) {
            (Value::List(list), _) => self.load(Place::Element(list, index as i64)),
            (_, Some(field)) => self.field(whole, field.name),
            _ => Ok(Value::Unknown(whole.cause().unwrap_or(self.site)).into()),
        }
    }

    /// Assignment keeps an object's identity, which references to it rely on.
    pub(super) fn overwrite_object(&mut self, object: CellId, value: Val<H>) -> Run<()> {
        let class = self.heap.class_of(object);
        let ty = Type::plain(self.library.family_of(class), class);
        let source = if ty.family == Family::Class { self.convert(value, &ty)? } else { value };
        match (source, self.uncertainty_of(object)) {
            (Value::Object(source), None) => {
                self.note_copy(source);
                let copy = self.heap.object(source).clone();
                *self.heap.object_mut(object) = super::heap::Object { class, ..copy };
            }
            (_, uncertainty) => {
                self.heap.spoil_object(object, uncertainty.or(source.cause()).unwrap_or(self.site));
            }
        }
        Ok(())
    }
}
