//! Lowers functions, statements and declarations.

use tree_sitter::Node;

use super::{
    Case, Expression, ExpressionKind, Function, Lowering, Statement, StatementKind, Type, Variable, children,
};
use crate::span::Name;

impl Lowering<'_> {
    pub(super) fn function(&self, result: Type, declarator: Option<Node<'_>>, body: Node<'_>) -> Function {
        let parameter = |node: Node<'_>| {
            let variable = self.variable(node, node.child_by_field_name("declarator"))?;
            let value = node.child_by_field_name("default_value").map(|value| self.expression(value));
            Some(Variable { value, ..variable })
        };
        let list = declarator.and_then(|declarator| declarator.child_by_field_name("parameters"));
        let parameters = list.into_iter().flat_map(children).filter(|it| self.text(*it) != "void");
        Function {
            result,
            parameters: parameters.filter_map(parameter).collect(),
            body: self.statement(body),
        }
    }

    fn statement(&self, node: Node<'_>) -> Statement {
        let kind = self.nested(node, || self.statement_kind(node));
        Statement { kind: kind.unwrap_or_else(StatementKind::Unsupported), span: self.span(node) }
    }

    fn statement_kind(&self, node: Node<'_>) -> Option<StatementKind> {
        use StatementKind::*;
        let field = |name| node.child_by_field_name(name);
        let value = |name| field(name).map(|value| self.expression(value));
        let inner = |name| field(name).map(|inner| Box::new(self.statement(inner)));
        let only_value = || children(node).next().map(|value| self.expression(value));
        Some(match node.kind() {
            "compound_statement" => Block(children(node).map(|child| self.statement(child)).collect()),
            "expression_statement" => only_value().map_or(Block(Vec::new()), Expression),
            "declaration" => Declaration(self.variables(node)?),
            "attributed_statement" | "init_statement" | "else_clause" | "labeled_statement" => {
                self.statement(children(node).last()?).kind
            }
            "if_statement" => {
                let (then, otherwise) = (inner("consequence")?, inner("alternative"));
                self.with_condition(node, |condition| If { condition, then, otherwise })?
            }
            "switch_statement" => {
                let cases = children(field("body")?).map(|case| self.case(case)).collect::<Option<_>>()?;
                self.with_condition(node, |value| Switch { value, cases })?
            }
            "while_statement" => {
                let test = field("condition")?.child_by_field_name("value")?;
                Loop {
                    condition: Some(self.expression(test)),
                    step: None,
                    body: inner("body")?,
                    tests_first: true,
                }
            }
            "do_statement" => {
                Loop { condition: value("condition"), step: None, body: inner("body")?, tests_first: false }
            }
            "for_statement" => {
                let (condition, step) = (value("condition"), value("update"));
                let repeat = Loop { condition, step, body: inner("body")?, tests_first: true };
                self.after(field("initializer"), node, repeat)
            }
            "for_range_loop" => {
                let variable = self.variable(node, field("declarator"))?;
                let repeat = ForEach { variable, range: value("right")?, body: inner("body")? };
                self.after(field("initializer"), node, repeat)
            }
            "return_statement" => Return(only_value()),
            "break_statement" => Break,
            "continue_statement" => Continue,
            "using_declaration" | "alias_declaration" | "type_definition" | "static_assert_declaration" => {
                Block(Vec::new())
            }
            kind if kind.ends_with("_expression") => Expression(self.expression(node)),
            _ => return None,
        })
    }

    /// `if (T x = a)` becomes `{ T x = a; if (x) }`.
    fn with_condition(
        &self,
        node: Node<'_>,
        make: impl FnOnce(Expression) -> StatementKind,
    ) -> Option<StatementKind> {
        let clause = node.child_by_field_name("condition")?;
        let test = clause.child_by_field_name("value")?;
        let declaration = Some(test).filter(|test| test.kind() == "declaration");
        let condition = match declaration {
            Some(declaration) => {
                let name = self.variable(declaration, declaration.child_by_field_name("declarator"))?.name;
                Expression { kind: ExpressionKind::Name { scope: None, name }, span: self.span(test) }
            }
            None => self.expression(test),
        };
        Some(self.after(
            clause.child_by_field_name("initializer").into_iter().chain(declaration),
            node,
            make(condition),
        ))
    }

    fn after<'t>(
        &self,
        first: impl IntoIterator<Item = Node<'t>>,
        node: Node<'_>,
        kind: StatementKind,
    ) -> StatementKind {
        let mut statements: Vec<_> = first.into_iter().map(|first| self.statement(first)).collect();
        if statements.is_empty() {
            return kind;
        }
        statements.push(Statement { kind, span: self.span(node) });
        StatementKind::Block(statements)
    }

    fn case(&self, node: Node<'_>) -> Option<Case> {
        let label = node.child_by_field_name("value");
        let body = children(node).filter(|&child| Some(child) != label).map(|child| self.statement(child));
        (node.kind() == "case_statement")
            .then(|| Case { label: label.map(|label| self.expression(label)), body: body.collect() })
    }

    fn variables(&self, declaration: Node<'_>) -> Option<Vec<Variable>> {
        let mut cursor = declaration.walk();
        let declarators = declaration.children_by_field_name("declarator", &mut cursor);
        declarators.map(|declarator| self.initialized(declaration, declarator)).collect()
    }

    fn initialized(&self, declaration: Node<'_>, declarator: Node<'_>) -> Option<Variable> {
        let variable = self.variable(declaration, Some(declarator))?;
        let construct = |list: Node<'_>, arguments| Expression {
            kind: ExpressionKind::Construct(variable.ty, arguments),
            span: self.span(list),
        };
        let written = declarator.child_by_field_name("value").or(declaration.child_by_field_name("value"));
        let value = match (written, declarator.child_by_field_name("parameters")) {
            (Some(list), _) if list.kind() == "argument_list" => {
                Some(construct(list, self.expressions(list)))
            }
            (Some(value), _) => Some(self.expression(value)),
            // The parser takes `T x(a, b)` for a function whose parameters have types `a` and `b`.
            (None, Some(list)) => Some(construct(list, children(list).map(|it| self.misread(it)).collect())),
            (None, None) => None,
        };
        Some(Variable { value, ..variable })
    }

    fn misread(&self, parameter: Node<'_>) -> Expression {
        match parameter.child_by_field_name("type") {
            Some(name) if parameter.named_child_count() == 1 => self.expression(name),
            _ => self.expression(parameter),
        }
    }

    /// Its name and type, without a value.
    fn variable(&self, declaration: Node<'_>, mut declarator: Option<Node<'_>>) -> Option<Variable> {
        let written = declaration.child_by_field_name("type")?;
        let head = self.text.get(declaration.start_byte()..written.end_byte())?;
        let mut ty = Type::from_text(head);
        let (mut bindings, mut length) = (Vec::new(), None);
        while let Some(node) = declarator.filter(|node| node.kind() != "identifier") {
            match node.kind().trim_start_matches("abstract_") {
                "reference_declarator" => ty.is_reference = true,
                "pointer_declarator" => ty.is_pointer = true,
                "array_declarator" => {
                    ty.is_array = true;
                    length = node.child_by_field_name("size").map(|size| self.expression(size).into());
                }
                "structured_binding_declarator" => {
                    bindings.extend(children(node).map(|name| Name::from(self.text(name))));
                    declarator = None;
                    break;
                }
                "init_declarator" | "function_declarator" | "parenthesized_declarator" => {}
                _ => return None,
            }
            let unlabelled =
                || children(node).find(|it| it.kind() == "identifier" || it.kind().ends_with("_declarator"));
            declarator = node.child_by_field_name("declarator").or_else(unlabelled);
        }
        Some(Variable {
            name: declarator.map_or("", |name| self.text(name)).into(),
            bindings,
            ty,
            length,
            value: None,
            is_static: head.split_whitespace().any(|word| word == "static"),
            span: self.span(declarator.unwrap_or(declaration)),
        })
    }
}
