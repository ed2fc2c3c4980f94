//! Objects: their constructors and fields.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Arg, CellId, Evaluator, Host, Operand, Place, Run, Source, Val, Value};
use crate::cxx::resolution::Family;
use crate::cxx::tree::{Function, Path, Type};
use crate::span::Name;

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
    pub(super) fn allocate(&mut self, ty: &Type, arguments: &[Arg<H>]) -> Run<Val<H>> {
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
            return self.run_function(chosen, candidates, Some(object), arguments, &[]).map(drop);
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
            self.in_frame(None, &[], None, |run| run.run_constructor(object, base, passed_on))?;
        }
        for (field, &given) in definition.fields.iter().zip(own) {
            let value = Self::held(self.pass(given, &field.ty)?);
            self.heap.set(Place::Field(object, field.name), value);
        }
        Ok(())
    }

    /// Bases come first, and then the members in the order of their declaration.
    pub(super) fn run_initializers(&mut self, constructor: &Function, object: CellId) -> Run<()> {
        let (library, own) = (self.library, constructor.name);
        let Some(class) = library.class(own) else { return Ok(()) };
        let base_of = |name: Name| match library.is_alias(name) {
            true => library.unaliased(&Path::plain(name).into()).path.name,
            false => name,
        };
        let is_base = |name| library.derives(own, base_of(name)) && library.field(own, name).is_none();
        let (bases, mut members): (SmallVec<[_; 8]>, SmallVec<[_; 8]>) =
            constructor.initializers.iter().partition(|it| is_base(it.0));
        let is_named = |base: Name| bases.iter().any(|it| [base, own].contains(&base_of(it.0)));
        for &base in class.bases.iter().filter(|&&base| !is_named(base)) {
            self.run_constructor(object, base, &[])?;
        }
        for (name, arguments) in bases {
            let arguments = self.operands(arguments)?;
            self.run_constructor(object, base_of(*name), &arguments)?;
        }
        members.sort_by_cached_key(|member| class.fields.iter().position(|field| field.name == member.0));
        for (name, arguments) in members {
            let arguments = self.operands(arguments)?;
            let value = match (library.field(own, *name), &arguments[..]) {
                (Some((_, field)), _) => Self::held(self.initialize(&field.ty, &arguments, true)?),
                (None, [only]) => only.value,
                (None, _) => self.unknown(),
            };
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

    fn is_watched(&self, object: CellId) -> bool {
        self.reads.watches_frozen && self.heap.is_frozen(object) || self.reads.watched == Some(object)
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

    pub(crate) fn load(&mut self, place: Place) -> Run<Arg<H>> {
        if let Place::Field(object, name) = place {
            self.finish(object)?;
            if self.is_watched(object) {
                self.reads.sources.insert(Source::Field(object, name));
            }
        }
        let value = match (self.heap.get(place), place) {
            (Some(Value::Reference(referred)), _) if referred != place => {
                return self.step().and_then(|()| self.load(referred));
            }
            (Some(value), _) => value,
            (None, Place::Field(object, name)) => self.untouched_field(object, name)?,
            (None, Place::Element(list, _)) => {
                self.heap.list(list).open_end.map_or(self.unknown(), Value::Unknown)
            }
            (None, Place::Local(_)) => self.unknown(),
        };
        Ok(Operand { value, place: Some(place) })
    }

    fn untouched_field(&mut self, object: CellId, name: Name) -> Run<Val<H>> {
        if let Some(cause) = self.heap.object(object).spoiled {
            return Ok(Value::Unknown(cause));
        }
        if let Some(item) = self.heap.stands_for(object) {
            return Ok(H::field(self, Value::Host(item), name).unwrap_or(self.unknown()));
        }
        let Some((class, field)) = self.library.field(self.heap.class_of(object), name) else {
            return Ok(H::field(self, Value::Object(object), name).unwrap_or(self.unknown()));
        };
        let initial = |run: &mut Self| run.initial(field, true).map(|initial| initial.value);
        let value = self.for_certain(|run| run.in_frame(None, &class.scope, Some(object), initial))?;
        self.heap.set(Place::Field(object, name), value);
        Ok(value)
    }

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
        let ty = Type::from(Path::plain(self.heap.class_of(object)));
        let source = if self.family(&ty) == Family::Class { self.convert(value, &ty)? } else { value };
        match (source, self.uncertainty_of(object)) {
            (Value::Object(source), None) => {
                self.note_copy(source);
                let (class, copy) = (self.heap.class_of(object), self.heap.object(source).clone());
                *self.heap.object_mut(object) = super::heap::Object { class, ..copy };
            }
            (_, uncertainty) => {
                let cause = uncertainty.or(source.cause()).unwrap_or(self.site);
                let target = self.heap.object_mut(object);
                (target.fields, target.deferred, target.spoiled) = (FxHashMap::default(), None, Some(cause));
            }
        }
        Ok(())
    }
}
