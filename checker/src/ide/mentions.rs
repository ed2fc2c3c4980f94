//! Every name in a statement, with what the statement alone can tell about it.

use std::rc::Rc;

use cclint_syntax::Range;
use cclint_syntax::ast::*;

/// The classes in which a field may be declared.
pub(super) type Parents = Rc<[String]>;

#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub range: Range,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// A class or a type alias.
    Class,
    Multiclass,
    /// The name in a `defm`, which is only a part of its records' names.
    Defm,
    /// Declared in this very statement.
    Local(Local),
    /// An inherited field, or else a record or a global variable.
    Value(Parents),
    /// After a `#`, where a record's name counts as text.
    Pasted(Parents),
    Field(Parents),
    /// `base.field`, where the base is a global record.
    FieldOf(String),
    /// The name in `Class<name = value>`.
    Parameter {
        class: String,
    },
    /// Not a name: a number passed to a class by position.
    Number {
        class: String,
        index: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Local {
    pub kind: LocalKind,
    name: String,
    /// Its name in the declaration.
    pub range: Range,
    pub declaration: Range,
    /// Its type, if that is a class.
    class: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LocalKind {
    Parameter,
    Field,
    Variable,
}

/// In the order of the text.
pub(super) fn mentions(statement: &Statement) -> Vec<Mention> {
    let mut walk = Walk::default();
    walk.statement(statement, true);
    walk.found.sort_by_key(|mention| mention.range);
    walk.found
}

#[derive(Default)]
struct Walk {
    found: Vec<Mention>,
    locals: Vec<Local>,
    parents: Parents,
    is_in_multiclass: bool,
}

impl Walk {
    fn note(&mut self, range: Range, role: Role) {
        self.found.push(Mention { range, role });
    }

    fn note_global(&mut self, range: Range) {
        self.note(range, Role::Value(Parents::default()));
    }

    fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rfind(|local| local.name == name)
    }

    fn declare(&mut self, kind: LocalKind, name: &Identifier, declaration: Range, ty: Option<&Type>) {
        let class = ty.and_then(|ty| match &ty.kind {
            TypeKind::Named(class) => Some(class.clone()),
            _ => None,
        });
        let local = Local { kind, name: name.text.clone(), range: name.range, declaration, class };
        self.note(name.range, Role::Local(local.clone()));
        self.locals.push(local);
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = (self.locals.len(), self.parents.clone(), self.is_in_multiclass);
        walk(self);
        self.locals.truncate(outer.0);
        (self.parents, self.is_in_multiclass) = (outer.1, outer.2);
    }

    fn block(&mut self, body: &[Statement]) {
        self.scoped(|walk| body.iter().for_each(|statement| walk.statement(statement, false)));
    }

    fn statement(&mut self, statement: &Statement, is_top: bool) {
        match &statement.kind {
            StatementKind::Class(class) => self.scoped(|walk| {
                walk.note(class.name.range, Role::Class);
                class.parameters.iter().for_each(|it| walk.declaration(LocalKind::Parameter, it));
                walk.record(&class.parents, &class.body);
            }),
            StatementKind::Def(def) => self.scoped(|walk| {
                def.name.iter().for_each(|name| walk.record_name(name));
                walk.record(&def.parents, &def.body);
            }),
            StatementKind::Multiclass(multiclass) => self.scoped(|walk| {
                walk.note(multiclass.name.range, Role::Multiclass);
                multiclass.parameters.iter().for_each(|it| walk.declaration(LocalKind::Parameter, it));
                multiclass.parents.iter().for_each(|parent| walk.class_ref(parent, Role::Multiclass));
                walk.is_in_multiclass = true;
                walk.block(&multiclass.body);
            }),
            StatementKind::Defm(defm) => {
                match &defm.name {
                    Some(Value { kind: ValueKind::Identifier(word), range })
                        if self.local(word).is_none() =>
                    {
                        self.note(*range, Role::Defm)
                    }
                    name => name.iter().for_each(|name| self.record_name(name)),
                }
                defm.parents.iter().for_each(|parent| self.class_ref(parent, Role::Multiclass));
            }
            StatementKind::Let { bindings, body } => {
                for binding in bindings {
                    self.note(binding.name.range, Role::Field(first_parents(body).unwrap_or_default()));
                    self.value(&binding.value);
                }
                self.block(body);
            }
            StatementKind::Foreach { variable, values, body } => self.scoped(|walk| {
                walk.value(values);
                walk.declare(LocalKind::Variable, variable, variable.range.to(values.range), None);
                walk.block(body);
            }),
            StatementKind::If { condition, then, otherwise } => {
                self.value(condition);
                self.block(then);
                self.block(otherwise);
            }
            StatementKind::Defset { ty, name, body } => {
                self.ty(ty);
                self.note_global(name.range);
                self.block(body);
            }
            StatementKind::Deftype { name, ty } => {
                self.note(name.range, Role::Class);
                self.ty(ty);
            }
            StatementKind::Defvar(defvar) if is_top => {
                self.note_global(defvar.name.range);
                self.value(&defvar.value);
            }
            StatementKind::Defvar(defvar) => self.defvar(defvar, statement.range),
            StatementKind::Assert(assert) => self.values([&assert.condition, &assert.message]),
            StatementKind::Dump(value) => self.value(value),
            StatementKind::Include(_) | StatementKind::Error => {}
        }
    }

    /// A word in a pasted name is a variable or plain text, and never another record.
    fn record_name(&mut self, name: &Value) {
        match &name.kind {
            ValueKind::Identifier(word) if self.local(word).is_some() => self.value(name),
            ValueKind::Identifier(_) if self.is_in_multiclass => {}
            ValueKind::Paste(pieces) => {
                let is_text = |it: &&Value| matches!(&it.kind, ValueKind::Identifier(word) if self.local(word).is_none());
                let computed: Vec<&Value> = pieces.iter().filter(|piece| !is_text(piece)).collect();
                self.values(computed);
            }
            _ => self.value(name),
        }
    }

    fn record(&mut self, parents: &[ClassRef], body: &[Item]) {
        for (index, parent) in parents.iter().enumerate() {
            self.class_ref(parent, Role::Class);
            self.parents = names(&parents[..=index]);
        }
        for item in body {
            match &item.kind {
                ItemKind::Field(field) => self.declaration(LocalKind::Field, field),
                ItemKind::Let(binding) => {
                    let own = self.local(&binding.name.text).filter(|local| local.kind == LocalKind::Field);
                    let role = own.cloned().map_or_else(|| Role::Field(self.parents.clone()), Role::Local);
                    self.note(binding.name.range, role);
                    self.pieces(&binding.bits);
                    self.value(&binding.value);
                }
                ItemKind::Defvar(defvar) => self.defvar(defvar, item.range),
                ItemKind::Assert(assert) => self.values([&assert.condition, &assert.message]),
                ItemKind::Dump(value) => self.value(value),
                ItemKind::Error => {}
            }
        }
    }

    fn declaration(&mut self, kind: LocalKind, declaration: &Declaration) {
        self.ty(&declaration.ty);
        self.values(&declaration.value);
        self.declare(kind, &declaration.name, declaration.range, Some(&declaration.ty));
    }

    fn defvar(&mut self, defvar: &Defvar, whole: Range) {
        self.value(&defvar.value);
        self.declare(LocalKind::Variable, &defvar.name, whole, None);
    }

    fn class_ref(&mut self, reference: &ClassRef, role: Role) {
        self.note(reference.name.range, role);
        for (index, Argument { name, value }) in reference.arguments.iter().enumerate() {
            let class = || reference.name.text.clone();
            match (name, &value.kind) {
                (Some(name), _) => self.note(name.range, Role::Parameter { class: class() }),
                (None, ValueKind::Int(_)) => self.note(value.range, Role::Number { class: class(), index }),
                _ => {}
            }
            self.value(value);
        }
    }

    fn ty(&mut self, ty: &Type) {
        match &ty.kind {
            TypeKind::List(element) => self.ty(element),
            TypeKind::Named(_) => self.note(ty.range, Role::Class),
            _ => {}
        }
    }

    fn values<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) {
        values.into_iter().for_each(|value| self.value(value));
    }

    fn pieces(&mut self, pieces: &[RangePiece]) {
        self.values(pieces.iter().flat_map(|piece| [&piece.first].into_iter().chain(&piece.last)));
    }

    fn word(&mut self, word: &str, range: Range, otherwise: fn(Parents) -> Role) {
        let role = self.local(word).cloned().map_or_else(|| otherwise(self.parents.clone()), Role::Local);
        self.note(range, role);
    }

    fn value(&mut self, value: &Value) {
        match &value.kind {
            ValueKind::Identifier(word) => self.word(word, value.range, Role::Value),
            ValueKind::Bits(elements) => self.values(elements),
            ValueKind::List { elements, element_type } => {
                self.values(elements);
                element_type.iter().for_each(|ty| self.ty(ty));
            }
            ValueKind::Dag { operator, arguments } => {
                self.values([&**operator].into_iter().chain(arguments).map(|argument| &argument.value));
            }
            ValueKind::Instance(reference) => self.class_ref(reference, Role::Class),
            ValueKind::Operator { name, ty, operands } => {
                ty.iter().for_each(|ty| self.ty(ty));
                self.operator(&name.text, operands);
            }
            ValueKind::Paste(pieces) => pieces.iter().for_each(|piece| match &piece.kind {
                ValueKind::Identifier(word) => self.word(word, piece.range, Role::Pasted),
                _ => self.value(piece),
            }),
            ValueKind::Field { base, name } => {
                self.value(base);
                self.note(name.range, self.field_of(base));
            }
            ValueKind::BitSlice { base, pieces } | ValueKind::ListSlice { base, pieces, .. } => {
                self.value(base);
                self.pieces(pieces);
            }
            ValueKind::Ranges(pieces) => self.pieces(pieces),
            _ => {}
        }
    }

    fn field_of(&self, base: &Value) -> Role {
        let class = match &base.kind {
            ValueKind::Identifier(word) => match self.local(word) {
                Some(local) => local.class.clone(),
                None => return Role::FieldOf(word.clone()),
            },
            ValueKind::Instance(reference) => Some(reference.name.text.clone()),
            ValueKind::Operator { ty, .. } => match ty.as_deref().map(|ty| &ty.kind) {
                Some(TypeKind::Named(class)) => Some(class.clone()),
                _ => None,
            },
            _ => None,
        };
        Role::Field(class.into_iter().collect())
    }

    /// Some operators declare variables for their last operand.
    fn operator(&mut self, name: &str, operands: &[Value]) {
        let (variables, others) = match (name, operands) {
            ("foreach" | "filter", [variable, list, _]) => (vec![variable], vec![list]),
            ("foldl", [start, list, sum, variable, _]) => (vec![sum, variable], vec![start, list]),
            _ => return self.values(operands),
        };
        self.values(others);
        self.scoped(|walk| {
            for &Value { ref kind, range } in variables {
                if let ValueKind::Identifier(text) = kind {
                    walk.declare(LocalKind::Variable, &Identifier { text: text.clone(), range }, range, None);
                }
            }
            walk.values(operands.last());
        });
    }
}

fn names(parents: &[ClassRef]) -> Parents {
    parents.iter().map(|parent| parent.name.text.clone()).collect()
}

/// The parents of the first record under a `let`, which stand for those of all.
fn first_parents(body: &[Statement]) -> Option<Parents> {
    body.iter().find_map(|statement| match &statement.kind {
        StatementKind::Def(Def { parents, .. }) | StatementKind::Class(Class { parents, .. }) => {
            Some(names(parents))
        }
        StatementKind::Let { body, .. }
        | StatementKind::Foreach { body, .. }
        | StatementKind::Defset { body, .. }
        | StatementKind::If { then: body, .. } => first_parents(body),
        _ => None,
    })
}
