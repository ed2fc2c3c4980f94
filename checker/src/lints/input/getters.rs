//! A slip in the name of a subtarget's method, inside a rule's C++.

use itertools::Itertools;

use super::UNDEFINED_NAME;
use crate::backend::Backend;
use crate::call::Condition;
use crate::finding::Finding;
use crate::spelling::nearest;

/// The headers of the subtarget's bases are not read, so only a name that is nearly one of its own counts.
pub(super) fn misspelt(backend: &Backend) -> Vec<Finding> {
    let (Some(machine), library) = (backend.machines.list.first(), &backend.cpp.library) else {
        return Vec::new();
    };
    let mut asked = Vec::new();
    for rule in backend.program.all_rules() {
        let condition = &backend.program.compiled(rule).condition;
        condition.visit_tests(&mut |test, _| {
            asked.extend(if let Condition::Query(query) = *test { Some((query, rule)) } else { None })
        });
    }
    let slip = |(query, rule)| {
        let name = backend.program.interpreter.environment().queries.probe(query)?.subtarget_method()?;
        let is_known = machine.fixed_answer(query).is_some() || library.declarations(name).next().is_some();
        (!is_known && backend.cpp.occurrences(&name).is_empty()).then_some(())?;
        let is_subtarget = |class| library.derives(class, "TargetSubtargetInfo".into());
        let methods =
            library.functions().filter(|(_, it)| it.owner().is_some_and(is_subtarget)).map(|(_, it)| it.name);
        let meant = nearest(&name, methods.chain(backend.factory.getters()).map(|it| it.as_ref()))?;
        let finding = UNDEFINED_NAME.at_rule(
            backend,
            rule,
            format!("the subtarget has no `{name}`; did you mean `{meant}`?"),
        );
        Some(finding.help("the code that llvm-tblgen generates from this rule would not compile"))
    };
    asked.into_iter().unique_by(|it| it.0).filter_map(slip).collect()
}
