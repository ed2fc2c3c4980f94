//! From the syntax tree to the evaluator's. This is where a name becomes a variable, a field or a global.

mod expression;
mod record;

use std::sync::Arc;

use cclint_syntax::Range;
use cclint_syntax::ast::{self, LetMode, StatementKind, TypeKind};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::evaluator::Evaluator;
use super::fault::{SYNTAX, error};
use super::graph::Content;
use super::limits::MAX_BITS;
use super::parsing::Parsed;
use super::program::{Position, Unit};
use super::tree::{Assignment, Check, Statement, Type};
use crate::span::{FileId, Name, Span, Spanned};
use crate::stack::with_stack;

/// What a unit comes to.
pub(super) enum Lowered {
    /// A class, a multiclass, a type or the bindings of a `let`.
    Finished(Content),
    Defset(Name, Type),
    Statements(Vec<Statement>),
}

struct Local {
    name: Name,
    is_late: bool,
    /// It is a multiclass's `NAME`, or is made from it.
    holds_name: bool,
}

/// The class or def whose body is being lowered.
#[derive(Default)]
struct RecordScope {
    fields: IndexSet<Name, FxBuildHasher>,
    /// The locals from here on are its own variables, which hide its fields. Its fields hide the rest.
    first_variable: usize,
    is_class: bool,
    is_incomplete: bool,
}

pub(super) struct Lowerer<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    unit: Unit,
    position: Position,
    file: FileId,
    /// How far the text has moved since it was parsed.
    shift: u32,
    locals: Vec<Local>,
    /// Where the locals of the innermost block begin.
    block: usize,
    record: Option<RecordScope>,
    is_in_multiclass: bool,
    /// What the expression so far has mentioned.
    saw_field: bool,
    saw_name: bool,
}

impl<'e, 'a> Lowerer<'e, 'a> {
    pub(super) fn lower(evaluator: &'e mut Evaluator<'a>, unit: Unit, parsed: &Parsed) -> Lowered {
        let program = evaluator.program;
        let mut lowerer = Self {
            evaluator,
            unit,
            position: program.position(unit),
            file: program.file(unit).source.id,
            shift: program.entry(unit).range.start.wrapping_sub(parsed.start),
            locals: Vec::new(),
            block: 0,
            record: None,
            is_in_multiclass: false,
            saw_field: false,
            saw_name: false,
        };
        lowerer.report_syntax(&parsed.errors);
        lowerer.unit(&parsed.statement)
    }

    fn report_syntax(&mut self, errors: &[cclint_syntax::SyntaxError]) {
        for fault in errors {
            self.evaluator.report(error(SYNTAX, self.span(fault.range), &fault.message));
        }
    }

    fn unit(&mut self, statement: &ast::Statement) -> Lowered {
        Lowered::Finished(match &statement.kind {
            StatementKind::Class(class) => Content::Class(Arc::new(self.class(class))),
            StatementKind::Multiclass(multiclass) => {
                Content::Multiclass(Arc::new(self.multiclass(multiclass)))
            }
            StatementKind::Deftype { ty, .. } => Content::Alias(self.ty(ty)),
            StatementKind::Let { bindings, .. } => Content::Lets(self.assignments(bindings)),
            StatementKind::Defset { ty, name, .. } => {
                return Lowered::Defset(self.name(name).value, self.ty(ty));
            }
            _ => return Lowered::Statements(self.block(std::slice::from_ref(statement))),
        })
    }

    fn block(&mut self, statements: &[ast::Statement]) -> Vec<Statement> {
        let mut lowered = Vec::with_capacity(statements.len());
        self.scoped(|this| statements.iter().for_each(|statement| this.statement(statement, &mut lowered)));
        lowered
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block, self.locals.len());
        let lowered = with_stack(|| lower(self));
        self.locals.truncate(self.block);
        self.block = outer;
        lowered
    }

    fn statement(&mut self, statement: &ast::Statement, block: &mut Vec<Statement>) {
        let span = self.span(statement.range);
        let lowered = match &statement.kind {
            StatementKind::Def(def) => self.def(def, span),
            StatementKind::Defm(defm) => self.defm(defm, span),
            StatementKind::Let { bindings, body } => {
                Statement::Let(self.assignments(bindings), self.block(body))
            }
            StatementKind::Foreach { variable, values, body } => {
                let (variable, values) = (self.name(variable).value, self.expr(values));
                Statement::Foreach(variable, values, self.with_locals(&[variable], |this| this.block(body)))
            }
            StatementKind::If { condition, then, otherwise } => {
                Statement::If(self.expr(condition), self.block(then), self.block(otherwise))
            }
            StatementKind::Defvar(defvar) => {
                let (name, value) = self.variable(defvar);
                Statement::Variable(name, value)
            }
            StatementKind::Assert(assert) => Statement::Check(self.assertion(assert)),
            StatementKind::Dump(message) => Statement::Check(Check::Dump(self.expr(message))),
            StatementKind::Include(include) => return self.include(include, block),
            // Its variable would be empty: llvm-tblgen closes the set before it runs the loop.
            StatementKind::Defset { body, .. } => Statement::Let(Vec::new(), self.block(body)),
            StatementKind::Class(ast::Class { name, .. })
            | StatementKind::Multiclass(ast::Multiclass { name, .. })
            | StatementKind::Deftype { name, .. } => {
                let message = "this cannot be defined inside a loop, a condition or a multiclass";
                return self.evaluator.invalid(self.span(name.range), message);
            }
            StatementKind::Error => return,
        };
        block.push(lowered);
    }

    /// An include in a loop, a condition or a multiclass, whose statements belong to that.
    fn include(&mut self, include: &ast::Include, block: &mut Vec<Statement>) {
        let program = self.evaluator.program;
        let Some(included) = program.included_at(self.span(include.range)) else { return };
        let source = &included.file.source;
        if !self.evaluator.spend(source.text.len() + program.inclusions.len(), self.span(include.range)) {
            return;
        }
        let parsed = cclint_syntax::parse(&source.text, &included.inactive);
        let outer = (self.file, self.shift);
        (self.file, self.shift) = (source.id, 0);
        self.report_syntax(&parsed.errors);
        parsed.statements.iter().for_each(|statement| self.statement(statement, block));
        (self.file, self.shift) = outer;
    }

    fn assertion(&mut self, assert: &ast::Assert) -> Check {
        Check::Assert { condition: self.expr(&assert.condition), message: self.expr(&assert.message) }
    }

    fn assignments(&mut self, bindings: &[ast::Binding]) -> Vec<Arc<Assignment>> {
        bindings.iter().map(|binding| self.assignment(binding)).collect()
    }

    fn assignment(&mut self, binding: &ast::Binding) -> Arc<Assignment> {
        let (name, bits) = (self.name(&binding.name), self.pieces(&binding.bits));
        if binding.mode != LetMode::Replace && !bits.is_empty() {
            self.evaluator
                .invalid(name.span, "`append` and `prepend` take a whole field, not some of its bits");
        }
        Arc::new(Assignment { mode: binding.mode, name, bits, value: self.expr(&binding.value) })
    }

    fn variable(&mut self, defvar: &ast::Defvar) -> (Name, super::tree::Bound) {
        let Spanned { value: name, span } = self.name(&defvar.name);
        let is_field = self.record.as_ref().is_some_and(|record| record.fields.contains(&name));
        self.evaluator.spend(self.locals.len() / 16, span);
        if is_field || self.locals[self.block..].iter().any(|local| local.name == name) {
            self.evaluator.invalid(span, format!("`{name}` is already defined"));
        }
        self.saw_name = false;
        let value = self.bound(&defvar.value);
        self.locals.push(Local { name, is_late: value.is_late, holds_name: self.saw_name });
        (name, value)
    }

    fn with_locals<T>(&mut self, names: &[Name], lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.locals.extend(names.iter().map(|&name| Local { name, is_late: false, holds_name: false }));
            lower(this)
        })
    }

    fn ty(&mut self, ty: &ast::Type) -> Type {
        let span = self.span(ty.range);
        match &ty.kind {
            TypeKind::Bit => Type::Bit,
            TypeKind::Bits(width) if *width as usize > MAX_BITS => {
                self.evaluator.invalid(span, format!("this is wider than {MAX_BITS} bits, the limit"));
                Type::Any
            }
            TypeKind::Bits(width) => Type::Bits(*width as usize),
            TypeKind::Int => Type::Int,
            TypeKind::String | TypeKind::Code => Type::String,
            TypeKind::Dag => Type::Dag,
            TypeKind::List(element) => Type::List(Arc::new(self.ty(element))),
            TypeKind::Named(name) => {
                self.evaluator.find_type(Spanned { value: Name::from(&**name), span }, self.position)
            }
            TypeKind::Error => Type::Any,
        }
    }

    fn name(&self, identifier: &ast::Identifier) -> Spanned<Name> {
        Spanned { value: Name::from(&*identifier.text), span: self.span(identifier.range) }
    }

    fn span(&self, range: Range) -> Span {
        Span {
            file: self.file,
            start: range.start.wrapping_add(self.shift),
            end: range.end.wrapping_add(self.shift),
        }
    }
}
