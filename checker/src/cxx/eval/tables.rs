//! Arrays of named constants, such as lists of registers, which every run would otherwise make again.

use rustc_hash::FxHashMap;

use super::{Evaluator, Host, List, Run, Val, Value};
use crate::cxx::compiled::{Meaning, Node, Variable};
use crate::parallel::MostlyRead;

/// For runs of one library in which the host gives each name the same value. A variable is known by its address.
#[derive(Debug)]
pub(crate) struct Tables<T>(MostlyRead<FxHashMap<usize, Table<T>>>);

#[derive(Clone, Debug)]
struct Table<T> {
    list: List<T>,
    /// What making it cost. Each run pays that, so that no budget depends on which came first.
    steps: usize,
}

impl<T> Default for Tables<T> {
    fn default() -> Self {
        Self(MostlyRead::default())
    }
}

impl<T: Clone> Tables<T> {
    fn get(&self, variable: &Variable<T>) -> Option<Table<T>> {
        self.0.read().get(&address(variable)).cloned()
    }

    fn insert(&self, variable: &Variable<T>, table: Table<T>) {
        self.0.write().insert(address(variable), table);
    }
}

fn address<T>(variable: &Variable<T>) -> usize {
    std::ptr::from_ref(variable).addr()
}

impl<H: Host> Evaluator<'_, H> {
    /// The first value of a variable that has these items in braces.
    pub(super) fn braced(&mut self, variable: &Variable<H::Item>, items: &[Node<H::Item>]) -> Run<Val<H>> {
        // A predicate is in no file, and may not live as long as the library.
        let is_table = variable.ty.is_array && !variable.span.file.is_builtin();
        let known = self.host.tables().filter(|_| is_table).and_then(|tables| tables.get(variable));
        if let Some(Table { list, steps }) = known.filter(|table| table.steps <= self.budget) {
            self.budget -= steps;
            if let Some(Node::Outer(last)) = items.last() {
                self.visit(last.site);
            }
            return Ok(Value::List(self.heap.add_list(list)));
        }
        let budget = self.budget;
        let made = self.with_operands(items, |run, items| run.construct_from_braces(&variable.ty, items))?;
        if let (true, Some(tables), Value::List(list)) = (is_table, self.host.tables(), made)
            && variable.ty.size.as_ref().is_none_or(|size| matches!(**size, Node::Integer(_)))
            && items.iter().all(|item| self.is_the_hosts(item))
            && self.heap.list(list).items.iter().all(|item| item.integer().is_some())
        {
            tables
                .insert(variable, Table { list: self.heap.list(list).clone(), steps: budget - self.budget });
        }
        Ok(made)
    }

    /// Whether it is a name that no file defines.
    fn is_the_hosts(&self, item: &Node<H::Item>) -> bool {
        let Node::Outer(name) = item else { return false };
        matches!(name.meaning, Meaning::Undefined) && self.hiding(&name.path, name.rivals).is_none()
    }
}
