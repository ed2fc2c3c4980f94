//! Lowers expressions.

use tree_sitter::Node;

use super::{BinaryOperator, Expression, ExpressionKind, Lowering, Type, UnaryOperator, children};
use crate::span::Name;

impl Lowering<'_> {
    pub(super) fn expression(&self, node: Node<'_>) -> Expression {
        let kind = self.nested(node, || self.expression_kind(node));
        Expression { kind: kind.unwrap_or_else(ExpressionKind::Unsupported), span: self.span(node) }
    }

    pub(super) fn expressions(&self, list: Node<'_>) -> Vec<Expression> {
        children(list).map(|item| self.expression(item)).collect()
    }

    fn expression_kind(&self, node: Node<'_>) -> Option<ExpressionKind> {
        use ExpressionKind::*;
        let field = |name| node.child_by_field_name(name);
        let operand = |name| Some(Box::new(self.expression(field(name)?)));
        let operator = || field("operator").map(|operator| self.text(operator));
        let ty = || field("type").map(|ty| Type::from_text(self.text(ty)));
        Some(match node.kind() {
            "number_literal" => Integer(integer(self.text(node))?),
            "true" => Integer(1),
            "false" | "null" => Integer(0),
            "string_literal" => Text(self.string(node)),
            "concatenated_string" => Text(children(node).map(|piece| self.string(piece)).collect()),
            "identifier" | "type_identifier" | "this" | "qualified_identifier" | "template_function" => {
                let (scope, name) = self.name(node)?;
                Name { scope, name }
            }
            "parenthesized_expression" => self.expression(children(node).next()?).kind,
            "field_expression" => {
                Member { object: operand("argument")?, name: self.name(field("field")?)?.1 }
            }
            "call_expression" => self.call(field("function")?, field("arguments")?),
            "subscript_expression" => {
                Index { list: operand("argument")?, index: self.expressions(field("indices")?).pop()?.into() }
            }
            "unary_expression" if operator()? == "+" => operand("argument")?.kind,
            "unary_expression" | "pointer_expression" => Unary(unary(operator()?)?, operand("argument")?),
            "binary_expression" => Binary(binary(operator()?)?, operand("left")?, operand("right")?),
            "comma_expression" => Binary(BinaryOperator::Comma, operand("left")?, operand("right")?),
            "assignment_expression" => Assign {
                operator: binary(operator()?.strip_suffix('=')?),
                place: operand("left")?,
                value: operand("right")?,
                gives_old: false,
            },
            "update_expression" => Assign {
                operator: binary(operator()?.get(..1)?),
                place: operand("argument")?,
                value: Box::new(Expression { kind: Integer(1), span: self.span(node) }),
                gives_old: field("operator")?.start_byte() > node.start_byte(),
            },
            "conditional_expression" => Conditional {
                condition: operand("condition")?,
                then: operand("consequence")?,
                otherwise: operand("alternative")?,
            },
            "cast_expression" => Cast(ty()?, operand("value")?),
            "compound_literal_expression" => Construct(ty()?, self.expressions(field("value")?)),
            "initializer_list" => List(self.expressions(node)),
            "sizeof_expression" => SizeOf(operand("value")?),
            "lambda_expression" => Lambda {
                function: self.function(Type::from_text("auto"), field("declarator"), field("body")?).into(),
                copies_captures: (self.text(field("captures")?).trim_matches(['[', ']']).split(','))
                    .any(|capture| !matches!(capture.trim(), "" | "this") && !capture.contains('&')),
            },
            _ => return None,
        })
    }

    /// The innermost qualifier and the name.
    pub(super) fn name(&self, mut node: Node<'_>) -> Option<(Option<Name>, Name)> {
        let mut scope = None;
        while let Some(inner) = node.child_by_field_name("name") {
            let qualifier = node.child_by_field_name("scope");
            scope = qualifier.map(|it| Type::from_text(self.text(it)).name).or(scope);
            node = inner;
        }
        (node.child_count() == 0).then(|| (scope, self.text(node).into()))
    }

    fn call(&self, callee: Node<'_>, arguments: Node<'_>) -> ExpressionKind {
        let mut arguments = self.expressions(arguments);
        let text = self.text(callee);
        let cast = match text.split_once('<') {
            Some((name, rest)) if callee.kind() == "template_function" && name.ends_with("_cast") => {
                rest.strip_suffix('>').filter(|_| name != "dyn_cast")
            }
            _ => (callee.kind() == "primitive_type" || text == "unsigned").then_some(text),
        };
        match cast {
            Some(ty) if arguments.len() == 1 => {
                ExpressionKind::Cast(Type::from_text(ty), arguments.remove(0).into())
            }
            _ => ExpressionKind::Call { callee: self.expression(callee).into(), arguments },
        }
    }

    fn string(&self, node: Node<'_>) -> String {
        let text = self.text(node);
        let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inner.unwrap_or(text).replace("\\n", " ").replace("\\\"", "\"")
    }
}

fn integer(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase().replace('\'', "");
    let digits = text.trim_start_matches(['-', '+']).trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let size = u64::from_str_radix(digits, radix).ok()? as i64;
    Some(if text.starts_with('-') { size.wrapping_neg() } else { size })
}

fn unary(text: &str) -> Option<UnaryOperator> {
    Some(match text {
        "!" | "not" => UnaryOperator::Not,
        "-" => UnaryOperator::Negate,
        "~" => UnaryOperator::Complement,
        "*" => UnaryOperator::Dereference,
        "&" => UnaryOperator::AddressOf,
        _ => return None,
    })
}

fn binary(text: &str) -> Option<BinaryOperator> {
    use BinaryOperator::*;
    Some(match text {
        "+" => Add,
        "-" => Subtract,
        "*" => Multiply,
        "/" => Divide,
        "%" => Remainder,
        "<<" => ShiftLeft,
        ">>" => ShiftRight,
        "&" => BitAnd,
        "|" => BitOr,
        "^" => BitXor,
        "==" => Equal,
        "!=" => NotEqual,
        "<" => Less,
        "<=" => LessOrEqual,
        ">" => Greater,
        ">=" => GreaterOrEqual,
        "&&" | "and" => And,
        "||" | "or" => Or,
        _ => return None,
    })
}
