//! Statements, the bodies of records, and types.

use super::Parser;
use crate::ast::*;
use crate::{Entry, EntryKind};

impl Parser<'_> {
    pub(super) fn statement(&mut self, entry: &Entry) -> Option<StatementKind> {
        self.advance();
        let body = Vec::new();
        Some(match entry.kind {
            EntryKind::Class => {
                let (name, parameters, parents) = (self.name()?, self.parameters()?, self.parents()?);
                StatementKind::Class(Class { name, parameters, parents, body: self.body()? })
            }
            EntryKind::Multiclass if entry.header_end < entry.range.end => {
                let (name, parameters, parents) = (self.name()?, self.parameters()?, self.parents()?);
                StatementKind::Multiclass(Multiclass { name, parameters, parents, body })
            }
            EntryKind::Def => {
                let (name, parents) = (self.optional_record_name()?, self.parents()?);
                StatementKind::Def(Def { name, parents, body: self.body()? })
            }
            EntryKind::Defm => {
                let (name, parents) = (self.optional_record_name()?, self.parents()?);
                self.expect(b';').filter(|()| !parents.is_empty())?;
                StatementKind::Defm(Def { name, parents, body: Vec::new() })
            }
            EntryKind::Let => {
                let bindings = self.commas(Self::binding)?;
                self.expect_word("in").map(|()| StatementKind::Let { bindings, body })?
            }
            EntryKind::Foreach => {
                let (variable, (), values) = (self.name()?, self.expect(b'=')?, self.loop_values()?);
                self.expect_word("in").map(|()| StatementKind::Foreach { variable, values, body })?
            }
            EntryKind::Defvar => {
                let defvar = self.defvar()?;
                self.expect(b';').map(|()| StatementKind::Defvar(defvar))?
            }
            _ => return None,
        })
    }

    fn optional_record_name(&mut self) -> Option<Option<Value>> {
        if self.is_at(b':') { Some(None) } else { self.record_name().map(Some) }
    }

    fn parameters(&mut self) -> Option<Vec<Declaration>> {
        match self.eat(b'<') {
            true => self.commas_until(b'>', Self::declaration).filter(|all| !all.is_empty()),
            false => Some(Vec::new()),
        }
    }

    fn parents(&mut self) -> Option<Vec<ClassRef>> {
        let parent = |this: &mut Self| this.name().and_then(|name| this.class_ref(name));
        if self.eat(b':') { self.commas(parent) } else { Some(Vec::new()) }
    }

    pub(super) fn class_ref(&mut self, name: Identifier) -> Option<ClassRef> {
        let argument = |this: &mut Self| Some(Argument { name: None, value: this.value()? });
        let arguments = if self.eat(b'<') { self.commas_until(b'>', argument)? } else { Vec::new() };
        Some(ClassRef { range: self.since(name.range.start), name, arguments })
    }

    fn body(&mut self) -> Option<Vec<Item>> {
        let mut items = Vec::new();
        if !self.eat(b';') {
            self.expect(b'{')?;
            while !self.eat(b'}') {
                items.push(self.item()?);
            }
        }
        Some(items)
    }

    fn item(&mut self) -> Option<Item> {
        let start = self.token.range.start;
        let kind = if self.expect_word("let").is_some() {
            ItemKind::Let(self.binding()?)
        } else if self.expect_word("defvar").is_some() {
            ItemKind::Defvar(self.defvar()?)
        } else {
            ItemKind::Field(self.declaration()?)
        };
        self.expect(b';').map(|()| Item { kind, range: self.since(start) })
    }

    fn declaration(&mut self) -> Option<Declaration> {
        let (start, has_field_keyword) = (self.token.range.start, self.expect_word("field").is_some());
        let (ty, name) = (self.ty()?, self.name()?);
        let value = if self.eat(b'=') { Some(self.value()?) } else { None };
        Some(Declaration { has_field_keyword, ty, name, value, range: self.since(start) })
    }

    fn binding(&mut self) -> Option<Binding> {
        let name = self.name()?;
        let bits = if self.eat(b'{') { self.range_pieces(b'}')? } else { Vec::new() };
        let value = self.expect(b'=').and_then(|()| self.value())?;
        Some(Binding { mode: LetMode::Replace, range: self.since(name.range.start), name, bits, value })
    }

    fn defvar(&mut self) -> Option<Defvar> {
        Some(Defvar { name: self.name()?, value: self.expect(b'=').and_then(|()| self.value())? })
    }

    fn ty(&mut self) -> Option<Type> {
        let (start, word) = (self.token.range.start, self.peek());
        if let Some(name) = self.name() {
            return Some(Type { kind: TypeKind::Named(name.text), range: name.range });
        }
        self.advance();
        let kind = match word {
            "bit" => TypeKind::Bit,
            "code" => TypeKind::Code,
            "dag" => TypeKind::Dag,
            "int" => TypeKind::Int,
            "string" => TypeKind::String,
            "list" => TypeKind::List(self.type_in_angles()??),
            "bits" => {
                let width = self.expect(b'<').and_then(|()| self.peek().parse().ok())?;
                self.advance();
                self.expect(b'>').map(|()| TypeKind::Bits(width))?
            }
            _ => return None,
        };
        Some(Type { kind, range: self.since(start) })
    }

    /// `<Type>`, if a `<` is next.
    pub(super) fn type_in_angles(&mut self) -> Option<Option<Box<Type>>> {
        if !self.eat(b'<') {
            return Some(None);
        }
        let ty = self.nested(Self::ty)?;
        self.expect(b'>').map(|()| Some(ty.into()))
    }
}
