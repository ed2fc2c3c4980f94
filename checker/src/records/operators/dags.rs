//! Operators on dags.

use std::sync::Arc;

use super::lists;
use crate::records::fault::{Evaluated, Fault, check_length};
use crate::records::{Dag, DagArgument, Data, Value};
use crate::span::Span;

pub(crate) fn concatenate(dags: &[Value], span: Span) -> Evaluated<Data> {
    let mut joined = dags[0].expect_dag()?.clone();
    for value in &dags[1..] {
        let dag = value.expect_dag()?;
        match (joined.operator.value.as_record(), dag.operator.value.as_record()) {
            (Some(left), Some(right)) if left != right => {
                return Err(Fault::new(value.span, "`!con` needs dags with the same operator"));
            }
            (None, Some(_)) => joined.operator.value = dag.operator.value.clone(),
            _ => {}
        }
        joined.operator.name = joined.operator.name.or_else(|| dag.operator.name.clone());
        joined.arguments.extend_from_slice(&dag.arguments);
        check_length(joined.arguments.len(), span)?;
    }
    Ok(Data::Dag(Arc::new(joined)))
}

pub(crate) fn build(operator: &Value, values: &Value, names: &Value, span: Span) -> Evaluated<Data> {
    let length = if values.is_unset() { names } else { values }.expect_list()?.len();
    let filled = |list: &Value| match &list.data {
        Data::Unset => Ok(vec![list.clone(); length]),
        _ => list.expect_list().map(<[Value]>::to_vec),
    };
    let (values, names) = (filled(values)?, filled(names)?);
    if values.len() != names.len() {
        return Err(Fault::new(span, "`!dag` needs as many names as arguments"));
    }
    let arguments =
        values.into_iter().zip(&names).map(|(value, name)| Ok(DagArgument { value, name: label(name)? }));
    let operator = DagArgument { value: operator.clone(), name: None };
    Ok(Data::Dag(Arc::new(Dag { operator, arguments: arguments.collect::<Evaluated<_>>()? })))
}

/// The argument with this index or name; without a key, the operator.
pub(crate) fn node<'a>(dag: &'a Value, key: Option<&Value>) -> Evaluated<&'a DagArgument> {
    let dag = dag.expect_dag()?;
    Ok(match key {
        Some(key) => &dag.arguments[position(dag, key)?],
        None => &dag.operator,
    })
}

pub(crate) fn name_of(node: &DagArgument) -> Data {
    node.name.clone().map_or(Data::Unset, Data::String)
}

pub(crate) fn set_operator(dag: &Value, operator: &Value) -> Evaluated<Data> {
    change(dag, None, |node| *node = DagArgument { value: operator.clone(), name: None })
}

pub(crate) fn set_argument(dag: &Value, key: &Value, value: &Value) -> Evaluated<Data> {
    change(dag, Some(key), |node| node.value = value.clone())
}

pub(crate) fn set_name(dag: &Value, key: Option<&Value>, name: &Value) -> Evaluated<Data> {
    let name = label(name)?;
    change(dag, key, |node| node.name = name)
}

fn change(dag: &Value, key: Option<&Value>, edit: impl FnOnce(&mut DagArgument)) -> Evaluated<Data> {
    let mut dag = dag.expect_dag()?.clone();
    match key.map(|key| position(&dag, key)).transpose()? {
        Some(position) => edit(&mut dag.arguments[position]),
        None => edit(&mut dag.operator),
    }
    Ok(Data::Dag(Arc::new(dag)))
}

fn position(dag: &Dag, key: &Value) -> Evaluated<usize> {
    let Some(name) = key.as_str() else { return lists::position(dag.arguments.len(), key) };
    let position = dag.arguments.iter().position(|argument| argument.name.as_deref() == Some(name));
    position.ok_or_else(|| Fault::new(key.span, format!("the dag has no argument named `{name}`")))
}

fn label(name: &Value) -> Evaluated<Option<Arc<str>>> {
    if name.is_unset() { Ok(None) } else { name.expect_string().cloned().map(Some) }
}
