//! Writes a typed tree on one line, in a form that shows how it was read.

use cclint_syntax::ast::*;

fn join<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(" ")
}

pub fn statements(all: &[Statement]) -> String {
    join(all, |statement| match &statement.kind {
        StatementKind::Include(include) => format!("include({})", include.path),
        StatementKind::Class(Class { name, parameters, parents, body }) => {
            let (parameters, parents) = (join(parameters, declaration), join(parents, class_ref));
            format!("class({}<{parameters}>:{parents}{{{}}})", name.text, join(body, item))
        }
        StatementKind::Multiclass(Multiclass { name, parameters, parents, body }) => {
            let (parameters, parents) = (join(parameters, declaration), join(parents, class_ref));
            format!("multiclass({}<{parameters}>:{parents}{{{}}})", name.text, statements(body))
        }
        StatementKind::Def(record) => format!("def({})", def(record)),
        StatementKind::Defm(record) => format!("defm({})", def(record)),
        StatementKind::Let { bindings, body } => {
            format!("let({}{{{}}})", join(bindings, binding), statements(body))
        }
        StatementKind::Foreach { variable, values, body } => {
            format!("foreach({}={}{{{}}})", variable.text, value(values), statements(body))
        }
        StatementKind::If { condition, then, otherwise } => {
            format!("if({}{{{}}}{{{}}})", value(condition), statements(then), statements(otherwise))
        }
        StatementKind::Defset { ty: set, name, body } => {
            format!("defset({} {}{{{}}})", ty(set), name.text, statements(body))
        }
        StatementKind::Deftype { name, ty: aliased } => format!("deftype({}={})", name.text, ty(aliased)),
        StatementKind::Defvar(variable) => defvar(variable),
        StatementKind::Assert(assertion) => assert(assertion),
        StatementKind::Dump(dumped) => format!("dump({})", value(dumped)),
        StatementKind::Error => "ERROR".into(),
    })
}

fn def(Def { name, parents, body }: &Def) -> String {
    format!("{}:{}{{{}}}", join(name.as_slice(), value), join(parents, class_ref), join(body, item))
}

fn defvar(defvar: &Defvar) -> String {
    format!("defvar({}={})", defvar.name.text, value(&defvar.value))
}

fn assert(assert: &Assert) -> String {
    format!("assert({} {})", value(&assert.condition), value(&assert.message))
}

fn item(item: &Item) -> String {
    match &item.kind {
        ItemKind::Field(field) => declaration(field),
        ItemKind::Let(changed) => format!("let({})", binding(changed)),
        ItemKind::Defvar(variable) => defvar(variable),
        ItemKind::Assert(assertion) => assert(assertion),
        ItemKind::Dump(dumped) => format!("dump({})", value(dumped)),
        ItemKind::Error => "ERROR".into(),
    }
}

fn declaration(declared: &Declaration) -> String {
    let keyword = if declared.has_field_keyword { "field " } else { "" };
    let default = join(declared.value.as_slice(), |default| format!("={}", value(default)));
    format!("{keyword}{} {}{default}", ty(&declared.ty), declared.name.text)
}

fn binding(binding: &Binding) -> String {
    let bits =
        if binding.bits.is_empty() { String::new() } else { format!("{{{}}}", join(&binding.bits, piece)) };
    let mode = if binding.mode == LetMode::Replace { String::new() } else { format!("{:?} ", binding.mode) };
    format!("{mode}{}{bits}={}", binding.name.text, value(&binding.value))
}

fn class_ref(class: &ClassRef) -> String {
    let argument = |argument: &Argument| {
        join(argument.name.as_slice(), |name| format!("{}=", name.text)) + &value(&argument.value)
    };
    format!("{}<{}>", class.name.text, join(&class.arguments, argument))
}

fn piece(piece: &RangePiece) -> String {
    value(&piece.first) + &join(piece.last.as_slice(), |last| format!("..{}", value(last)))
}

fn ty(shown: &Type) -> String {
    match &shown.kind {
        TypeKind::List(element) => format!("List({})", ty(element)),
        TypeKind::Named(name) => name.clone(),
        other => format!("{other:?}"),
    }
}

fn dag_argument(argument: &DagArgument) -> String {
    value(&argument.value) + &join(argument.name.as_slice(), |name| format!(":{}", name.text))
}

pub fn value(shown: &Value) -> String {
    let suffix = |given: &Option<Box<Type>>| join(given.as_slice(), |given| format!("<{}>", ty(given)));
    match &shown.kind {
        ValueKind::Unset => "?".into(),
        ValueKind::Bool(truth) => truth.to_string(),
        ValueKind::Int(number) => number.to_string(),
        ValueKind::Binary { value, width } => format!("{value}/{width}"),
        ValueKind::String(text) => format!("'{text}'"),
        ValueKind::Code(text) => format!("code'{text}'"),
        ValueKind::Identifier(name) => name.clone(),
        ValueKind::Bits(bits) => format!("{{{}}}", join(bits, value)),
        ValueKind::List { elements, element_type } => {
            format!("[{}]{}", join(elements, value), suffix(element_type))
        }
        ValueKind::Dag { operator, arguments } => {
            format!("({}|{})", dag_argument(operator), join(arguments, dag_argument))
        }
        ValueKind::Instance(class) => class_ref(class),
        ValueKind::Operator { name, ty, operands } => {
            format!("{}{}({})", name.text, suffix(ty), join(operands, value))
        }
        ValueKind::Paste(operands) => format!("#({})", join(operands, value)),
        ValueKind::Field { base, name } => format!("{}.{}", value(base), name.text),
        ValueKind::BitSlice { base, pieces } => format!("{}{{{}}}", value(base), join(pieces, piece)),
        ValueKind::ListSlice { base, pieces, has_trailing_comma } => {
            format!("{}[{}{}]", value(base), join(pieces, piece), if *has_trailing_comma { "," } else { "" })
        }
        ValueKind::Ranges(pieces) => format!("ranges({})", join(pieces, piece)),
        ValueKind::Error => "ERROR".into(),
    }
}

/// The tree of `text`, and each error as `line:column message`.
pub fn parsed(text: &str) -> (String, Vec<String>) {
    let parsed = cclint_syntax::parse(text, &[]);
    let locate = |error: &cclint_syntax::SyntaxError| {
        let before = &text[..error.range.start as usize];
        let column = before.chars().rev().take_while(|&character| character != '\n').count();
        format!("{}:{} {}", before.matches('\n').count() + 1, column + 1, error.message)
    };
    (statements(&parsed.statements), parsed.errors.iter().map(locate).collect())
}
