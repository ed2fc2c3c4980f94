//! Turns trees into words, and notes each definition that they name.

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Outline, Piece, PieceKind, Word};
use crate::cpp::CppSources;
use crate::cxx::lexer::{Kind, Lexer};
use crate::cxx::library::{Library, Meaning, Overloads, Surroundings};
use crate::cxx::tree::{
    Action, Binary, Expression, Form, Function, Head, Initializer, Path, Statement, Type, Unary, Variable,
};
use crate::span::{Name, Span, Spanned};
use crate::stack::with_stack;

/// What they are told is for people to read.
const ABORTS: [&str; 4] =
    ["report_fatal_error", "llvm_unreachable", "reportFatalUsageError", "reportFatalInternalError"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Predicate(Name),
    Functions(Overloads),
    /// Every function and method of the name.
    Named(Name),
    Global(u32),
    Enumerator(u32, usize),
    Class(Name),
    Field(Name),
}

pub(super) fn write(cpp: &CppSources, sources: IndexSet<Source>) -> Outline {
    let mut writer = Writer {
        cpp,
        library: &cpp.library,
        sources,
        words: Vec::new(),
        locals: Vec::new(),
        scope: Vec::new(),
        looks_behind_pointers: false,
    };
    let mut pieces = Vec::new();
    while let Some(source) = writer.sources.get_index(pieces.len()).cloned() {
        let kind = writer.source(&source);
        pieces.push(Piece { name: writer.name_of(&source), kind, words: std::mem::take(&mut writer.words) });
    }
    for word in pieces.iter_mut().flat_map(|it| &mut it.words).filter(|_| writer.looks_behind_pointers) {
        if let Word::Address(name) = word.value {
            word.value = Word::Name(name);
        }
    }
    Outline { pieces }
}

struct Writer<'a> {
    cpp: &'a CppSources,
    library: &'a Library,
    sources: IndexSet<Source>,
    words: Vec<Spanned<Word>>,
    locals: Vec<Name>,
    scope: Vec<Name>,
    /// It reads the members of a register class through a pointer, which may be to any that it names.
    looks_behind_pointers: bool,
}

/// Whether it may be a call of `TargetRegisterClass` for its registers.
fn reads_class_members(expression: &Expression) -> bool {
    let Form::Call(callee, arguments) = &expression.form else { return false };
    let Form::Member { object, member, .. } = &callee.form else { return false };
    let is_named = object.path().is_some_and(|it| it.name.ends_with("RegClass"));
    !is_named
        && matches!(
            (&*member.name, arguments.len()),
            ("getRegister" | "getRawAllocationOrder", 1) | ("getRegisters", 0)
        )
}

fn is_own(span: Span) -> bool {
    !span.file.is_builtin()
}

impl Writer<'_> {
    fn name_of(&self, source: &Source) -> Name {
        match *source {
            Source::Predicate(_) => "CCIf".into(),
            Source::Functions(ref all) => self.library[all[0]].name,
            Source::Global(index) => self.library.global(index).variable.name,
            Source::Enumerator(index, member) => self.library.enumeration(index).members[member].0,
            Source::Named(name) | Source::Class(name) | Source::Field(name) => name,
        }
    }

    fn push(&mut self, value: Word, span: Span) {
        self.words.push(Spanned { value, span });
    }

    fn text(&mut self, text: &str, span: Span) {
        self.push(Word::Text(text.into()), span);
    }

    /// For what has no tree. Any word in it may name a definition.
    fn spelling(&mut self, text: &str, span: Span) {
        let mut previous = "";
        for lexeme in Lexer::new(text, 0..text.len()) {
            let word = &text[lexeme.range];
            match lexeme.kind {
                Kind::Word if matches!(previous, "." | "->") => self.member(&Path::plain(word.into()), span),
                Kind::Word => self.name(&Path::plain(word.into()), span),
                _ => self.text(word, span),
            }
            previous = word;
        }
    }

    fn refer(&mut self, source: Source, span: Span) {
        let name = self.name_of(&source);
        let index = self.sources.insert_full(source).0;
        self.push(Word::Piece(name, index), span);
    }

    fn source(&mut self, source: &Source) -> PieceKind {
        let library = self.library;
        (self.locals, self.scope) = Default::default();
        match *source {
            Source::Predicate(text) => match CppSources::expression(&text) {
                Some(code) => self.expression(&code.tree),
                None => self.spelling(&text, CppSources::nowhere()),
            },
            Source::Functions(ref all) => self.functions(all.iter().map(|&id| &library[id]).collect()),
            Source::Named(name) => {
                self.functions(library.declarations(name).collect());
                if library.declarations(name).any(|it| is_own(it.span) && library.is_method(it)) {
                    return PieceKind::Member;
                }
            }
            Source::Global(index) => {
                self.scope = library.global(index).scope.to_vec();
                self.variable(&library.global(index).variable);
            }
            Source::Enumerator(index, member) => {
                let enumeration = library.enumeration(index);
                self.scope = enumeration.scope.iter().copied().chain([enumeration.name]).collect();
                enumeration.members[member].1.iter().for_each(|value| self.expression(value));
            }
            Source::Class(name) => {
                // LLVM may call any method of a class that derives from one of its own.
                let is_llvms = |base: &Name| library.class(*base).is_none_or(|it| !is_own(it.span));
                let is_called_back = library.lineage(name).iter().any(is_llvms);
                let runs = |it: &&Function| {
                    it.owner().is_some_and(|owner| {
                        library.derives(name, owner)
                            && (it.name == owner
                                || it.name.starts_with("operator")
                                || is_called_back && library.declarations(it.name).any(|it| it.is_virtual))
                    })
                };
                self.functions(library.functions().map(|it| it.1).filter(runs).collect());
                // Braces fill the fields in their order.
                let fields = library.class(name).filter(|_| library.constructors(name).is_empty());
                for field in fields.into_iter().flat_map(|class| &class.fields) {
                    self.push(Word::Text(field.name), field.span);
                    self.ty(&field.ty, field.span);
                }
                return PieceKind::Member;
            }
            Source::Field(name) => {
                for (class, field) in library.fields_named(name).filter(|it| is_own(it.0.span)) {
                    self.scope = class.scope.to_vec();
                    self.text(library.unaliased(&field.ty).name(), field.span);
                    self.initializer(&field.initializer, field.span);
                }
                return PieceKind::Field;
            }
        }
        PieceKind::Free
    }

    fn functions(&mut self, all: Vec<&Function>) {
        let own = all.into_iter().filter(|it| is_own(it.span));
        let sorted = own.sorted_by_key(|it| (it.owner(), it.parameters.len())).collect_vec();
        for function in &sorted {
            let has_defaults = function.parameters.iter().any(|it| !it.initializer.expressions().is_empty());
            if function.body.is_some() || has_defaults {
                (self.locals, self.scope) = (Vec::new(), function.scope.to_vec());
                self.function(function);
            }
        }
        if let Some(declared) = sorted.first().filter(|_| sorted.iter().all(|it| it.body.is_none())) {
            self.cpp
                .unread_definitions(declared.name)
                .iter()
                .for_each(|it| self.spelling(&it.value, it.span));
        }
    }

    fn function(&mut self, function: &Function) {
        let span = function.name_span;
        self.text("function", span);
        function.result.iter().for_each(|ty| self.ty(ty, span));
        function.parameters.iter().for_each(|parameter| self.variable(parameter));
        for (name, arguments) in &function.initializers {
            self.push(Word::Text(*name), span);
            self.list(arguments, span);
        }
        self.block(function.statements(), span);
    }

    fn ty(&mut self, written: &Type, span: Span) {
        let ty = self.library.unaliased(written);
        let (pointers, is_reference) =
            (ty.pointers.max(written.pointers), ty.is_reference || written.is_reference);
        match self.library.class(ty.path.name).filter(|it| is_own(it.span)) {
            Some(class) if pointers == 0 && !is_reference => self.refer(Source::Class(class.name), span),
            _ => self.push(Word::Text(ty.path.name), span),
        }
        self.push(Word::Number(2 * i64::from(pointers) + i64::from(is_reference)), span);
        self.template_arguments(&ty.path, span);
        written.size.iter().for_each(|size| self.expression(size));
    }

    fn template_arguments(&mut self, path: &Path, span: Span) {
        for argument in &path.arguments {
            // A name in angle brackets may be a constant as well as a type.
            match self
                .library
                .meaning(&argument.path, Surroundings { scope: &self.scope, file: Some(span.file) })
            {
                Meaning::Global(index) => self.refer(Source::Global(index), span),
                _ => self.push(Word::Text(argument.path.name), span),
            }
            argument.size.iter().for_each(|size| self.expression(size));
        }
    }

    fn variable(&mut self, variable: &Variable) {
        if variable.is_static && !variable.ty.is_const && !self.locals.is_empty() {
            self.text("static", variable.span);
        }
        self.ty(&variable.ty, variable.span);
        self.locals.extend(std::iter::once(&variable.name).chain(&variable.bindings));
        self.initializer(&variable.initializer, variable.span);
    }

    fn initializer(&mut self, initializer: &Initializer, span: Span) {
        self.list(initializer.expressions(), span);
    }

    fn list(&mut self, expressions: &[Expression], span: Span) {
        self.text("(", span);
        expressions.iter().for_each(|it| self.expression(it));
        self.text(")", span);
    }

    fn block<'s>(&mut self, statements: impl IntoIterator<Item = &'s Statement>, span: Span) {
        let outer = self.locals.len();
        self.text("{", span);
        for statement in statements {
            with_stack(|| self.statement(statement));
        }
        self.text("}", span);
        self.locals.truncate(outer);
    }

    /// Braces around one statement change nothing.
    fn arm(&mut self, statement: &Statement) {
        match &statement.action {
            Action::Block(block) => self.block(block.statements(), statement.span),
            _ => self.block([statement], statement.span),
        }
    }

    fn head(&mut self, keyword: &str, head: &Head, span: Span) {
        self.text(keyword, span);
        head.start.iter().for_each(|start| self.statement(start));
        head.variable.iter().for_each(|variable| self.variable(variable));
        self.list(head.condition.as_deref().map_or(&[], std::slice::from_ref), span);
    }

    fn statement(&mut self, statement: &Statement) {
        let (span, outer) = (statement.span, self.locals.len());
        match &statement.action {
            Action::Declare(all) => return all.iter().for_each(|variable| self.variable(variable)),
            Action::Evaluate(Expression { form: Form::Call(callee, _), .. })
                if callee.path().is_some_and(|it| &*it.name == "assert") => {}
            Action::Evaluate(expression) => self.expression(expression),
            Action::Block(block) if block.statements().is_empty() => {}
            Action::Block(block) => self.block(block.statements(), span),
            Action::If { head, then, otherwise } => {
                self.head("if", head, span);
                self.arm(then);
                self.text("else", span);
                otherwise.iter().for_each(|otherwise| self.arm(otherwise));
                self.text("end", span);
            }
            Action::Switch { head, body } => {
                self.head("switch", head, span);
                self.block(body.statements(), span);
            }
            Action::Loop { head, step, body, tests_first } => {
                self.head(if *tests_first { "while" } else { "do" }, head, span);
                self.list(step.as_deref().map_or(&[], std::slice::from_ref), span);
                self.arm(body);
            }
            Action::Each { variable, range, body } => {
                self.looks_behind_pointers |= matches!(range.form, Form::Unary(Unary::Dereference, _));
                self.text("for", span);
                self.expression(range);
                self.variable(variable);
                self.arm(body);
            }
            Action::Case(value) | Action::Return(value) => {
                self.text(if matches!(statement.action, Action::Case(_)) { "case" } else { "return" }, span);
                self.list(value.as_slice(), span);
            }
            Action::Break => self.text("break", span),
            Action::Continue => self.text("continue", span),
            Action::Unsupported(_) => self.spelling(self.cpp.text(span), span),
        }
        self.locals.truncate(outer);
    }

    fn expression(&mut self, expression: &Expression) {
        let span = expression.span;
        self.looks_behind_pointers |= reads_class_members(expression);
        match &expression.form {
            Form::Integer(integer) => return self.push(Word::Number(integer.value), span),
            Form::Text(text) => return self.push(Word::Text(*text), span),
            Form::Name(path) => return self.name(path, span),
            Form::Opaque => return self.spelling(self.cpp.text(span), span),
            Form::Call(callee, _) if callee.path().is_some_and(|it| ABORTS.contains(&&*it.name)) => {
                return self.text("abort", span);
            }
            Form::Member { member, .. } => {
                self.text(".", span);
                self.member(member, span);
            }
            Form::Unary(operator, _) => self.text(&format!("{operator:?}"), span),
            Form::Step { by, is_postfix, .. } => self.text(&format!("{by:?} {is_postfix}"), span),
            Form::Binary(operator, ..) => self.text(operator.spelling(), span),
            Form::Assign(operator, ..) => {
                self.text(&format!("{}=", operator.map_or("", Binary::spelling)), span)
            }
            Form::Cast(ty, _) | Form::Construct { ty, .. } => self.ty(ty, span),
            Form::Lambda { function, copies, captures } => {
                let outer = self.locals.len();
                self.text(if *copies { "[=]" } else { "[&]" }, span);
                captures.iter().for_each(|capture| self.variable(capture));
                self.function(function);
                self.locals.truncate(outer);
            }
            Form::Null => self.text("nullptr", span),
            Form::This => self.text("this", span),
            Form::Call(..) => self.text("call", span),
            Form::Index(..) => self.text("[]", span),
            Form::Choice(_) => self.text("?", span),
            Form::Braces(_) => self.text("{}", span),
            Form::SizeOf(_) => self.text("sizeof", span),
        }
        for part in expression.parts() {
            with_stack(|| self.expression(part));
            self.note_use(expression, part);
        }
        self.text(";", span);
    }

    /// An enumerator's place in its list matters only to arithmetic, and a generated thing's
    /// contents not to its address.
    fn note_use(&mut self, whole: &Expression, part: &Expression) {
        let Form::Name(path) = &part.form else { return };
        let counts = match whole.form {
            Form::Binary(operator, ..) => !matches!(operator, Binary::Equal | Binary::NotEqual),
            Form::Assign(operator, ..) => operator.is_some(),
            Form::Unary(Unary::AddressOf, _) => {
                if let Some(last) = self.words.last_mut().filter(|it| it.value == Word::Name(path.name)) {
                    last.value = Word::Address(path.name);
                }
                false
            }
            _ => matches!(whole.form, Form::Index(..) | Form::Cast(..)),
        };
        if counts && let Meaning::Enumerator { member, .. } = self.meaning(path, part.span) {
            self.push(Word::Number(member.into()), part.span);
        }
    }

    fn meaning(&self, path: &Path, span: Span) -> Meaning {
        let file = Some(span.file).filter(|&file| !file.is_builtin());
        self.library.meaning(path, Surroundings { scope: &self.scope, file })
    }

    fn member(&mut self, path: &Path, span: Span) {
        let (library, name) = (self.library, path.name);
        if library.declarations(name).any(|it| is_own(it.span) && library.is_method(it)) {
            self.refer(Source::Named(name), span);
        } else {
            self.push(Word::Name(name), span);
        }
        if library.fields_named(name).any(|it| is_own(it.0.span)) {
            self.refer(Source::Field(name), span);
        }
        self.template_arguments(path, span);
    }

    fn name(&mut self, path: &Path, span: Span) {
        let library = self.library;
        if let Some(index) =
            self.locals.iter().rposition(|it| *it == path.name).filter(|_| path.qualifiers.is_empty())
        {
            return self.push(Word::Local(index), span);
        }
        if path.qualifiers.is_empty()
            && self.scope.iter().any(|&class| library.field(class, path.name).is_some())
        {
            return self.member(path, span);
        }
        match self.meaning(path, span) {
            Meaning::Functions(all) if all.iter().any(|&id| library.is_method(&library[id])) => {
                path.qualifiers.last().into_iter().for_each(|&class| self.push(Word::Text(class), span));
                return self.member(path, span);
            }
            Meaning::Functions(all) if all.iter().any(|&id| is_own(library[id].span)) => {
                self.refer(Source::Functions(all[..].into()), span);
            }
            Meaning::Global(index) if is_own(library.global(index).variable.span) => {
                self.refer(Source::Global(index), span);
            }
            Meaning::Enumerator { enumeration, member } => {
                self.enumerator(path, enumeration, member as usize, span)
            }
            _ if library
                .class(library.unaliased(&path.clone().into()).path.name)
                .is_some_and(|it| is_own(it.span)) =>
            {
                return self.ty(&path.clone().into(), span);
            }
            _ if matches!(path.qualifier(), "MVT" | "CallingConv" | "CCValAssign") => {
                self.text(&format!("{}::{}", path.qualifier(), path.name), span);
            }
            _ => self.push(Word::Name(path.name), span),
        }
        self.template_arguments(path, span);
    }

    /// With its value, unless that is of no account: one that is scoped converts to no number by
    /// itself, and one that counts on from LLVM's own, as an opcode does, is only compared.
    fn enumerator(&mut self, path: &Path, index: u32, member: usize, span: Span) {
        let enumeration = self.library.enumeration(index);
        self.text(&format!("{}::{}", enumeration.name, path.name), span);
        let base = enumeration.members[..=member].iter().rposition(|it| it.1.is_some());
        let mut is_foreign = false;
        if let Some(value) = base.and_then(|base| enumeration.members[base].1.as_ref()) {
            value.visit(&mut |it| is_foreign |= it.path().is_some_and(|it| !it.qualifiers.is_empty()));
        }
        if is_own(enumeration.span) && (base == Some(member) || !enumeration.is_scoped && !is_foreign) {
            self.push(Word::Number((member - base.unwrap_or(0)) as i64), span);
            base.into_iter().for_each(|base| self.refer(Source::Enumerator(index, base), span));
        }
    }
}
