//! `!repr`: values as TableGen spells them.

use super::Evaluator;
use crate::records::fault::{Evaluated, Fault, check_string_size};
use crate::records::{DagArgument, Data, Value};
use crate::span::Span;
use crate::stack::with_stack;

impl Evaluator<'_> {
    /// A record is shown by its name. llvm-tblgen lists its fields too, in a form that it does not promise.
    pub(super) fn repr(&self, value: &Value, span: Span) -> Evaluated<String> {
        let join = |parts: &mut dyn Iterator<Item = Evaluated<String>>| {
            let mut text = String::new();
            for part in parts {
                text += if text.is_empty() { "" } else { ", " };
                text += &part?;
                check_string_size(text.len(), span)?;
            }
            Evaluated::Ok(text)
        };
        Ok(match &value.data {
            Data::Error => return Err(Fault::silent(value.span)),
            Data::Unset => "?".to_owned(),
            Data::Int(int) => int.to_string(),
            Data::String(text) => format!("\"{text}\""),
            &Data::Record(id) => self.identity(id).0.to_string(),
            Data::Bits(bits) => {
                let digit =
                    |bit: &Option<bool>| Ok(bit.map_or("?", |bit| if bit { "1" } else { "0" }).to_owned());
                format!("{{ {} }}", join(&mut bits.iter().rev().map(digit))?)
            }
            Data::List(elements) => {
                let element = |element| with_stack(|| self.repr(element, span));
                format!("[{}]", join(&mut elements.iter().map(element))?)
            }
            Data::Dag(dag) => {
                let node = |node: &DagArgument| {
                    let label = node.name.as_ref().map(|name| format!(":${name}")).unwrap_or_default();
                    Ok(with_stack(|| self.repr(&node.value, span))? + &label)
                };
                let space = if dag.arguments.is_empty() { "" } else { " " };
                format!("({}{space}{})", node(&dag.operator)?, join(&mut dag.arguments.iter().map(node))?)
            }
        })
    }
}
