//! Arrays of named constants, such as lists of registers, which every run would otherwise make again.

use std::sync::RwLock;

use rustc_hash::FxHashMap;

use super::{Evaluator, Host, List, Run, Val, Value};
use crate::cxx::library::Meaning;
use crate::cxx::tree::{Expression, Form, Variable};
use crate::parallel::{reading, writing};

/// For runs of one library in which the host gives each name the same value. A variable is known by its address.
#[derive(Debug)]
pub(crate) struct Tables<T>(RwLock<FxHashMap<usize, Table<T>>>);

#[derive(Clone, Debug)]
struct Table<T> {
    list: List<T>,
    /// What making it cost. Each run pays that, so that no budget depends on which came first.
    steps: usize,
}

impl<T> Default for Tables<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: Clone> Tables<T> {
    fn get(&self, variable: &Variable) -> Option<Table<T>> {
        reading(&self.0).get(&address(variable)).cloned()
    }

    fn insert(&self, variable: &Variable, table: Table<T>) {
        writing(&self.0).insert(address(variable), table);
    }
}

fn address(variable: &Variable) -> usize {
    std::ptr::from_ref(variable).addr()
}

impl<H: Host> Evaluator<'_, H> {
    /// The first value of a variable that has these items in braces.
    pub(super) fn braced(&mut self, variable: &Variable, items: &[Expression]) -> Run<Val<H>> {
        // A predicate is in no file, and may not live as long as the library.
        let is_table = variable.ty.is_array && !variable.span.file.is_builtin();
        let known = self.host.tables().filter(|_| is_table).and_then(|tables| tables.get(variable));
        if let Some(Table { list, steps }) = known.filter(|table| table.steps <= self.budget) {
            self.budget -= steps;
            items.last().into_iter().for_each(|last| self.visit(last.span));
            return Ok(Value::List(self.heap.add_list(list)));
        }
        let (budget, operands) = (self.budget, self.operands(items)?);
        let made = self.construct_from_braces(&variable.ty, &operands)?;
        if let (true, Some(tables), Value::List(list)) = (is_table, self.host.tables(), made)
            && variable.ty.size.as_ref().is_none_or(|size| matches!(size.form, Form::Integer(_)))
            && items.iter().all(|item| self.is_the_hosts(item))
            && self.heap.list(list).items.iter().all(|item| item.integer().is_some())
        {
            tables
                .insert(variable, Table { list: self.heap.list(list).clone(), steps: budget - self.budget });
        }
        Ok(made)
    }

    /// Whether it is a name that no file defines.
    fn is_the_hosts(&self, item: &Expression) -> bool {
        let Form::Name(path) = &item.form else { return false };
        self.variable(path).is_none()
            && matches!(self.library.meaning(path, self.surroundings(item.span)), Meaning::Nothing)
    }
}
