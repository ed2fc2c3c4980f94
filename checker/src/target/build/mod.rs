//! From records to a target, with a finding for what llvm-tblgen's backends would reject.

mod classes;
mod conventions;
mod inference;
mod overlap;
mod registers;
mod save_lists;
mod sets;
mod subtargets;
mod value_types;

use std::sync::Arc;

use itertools::Itertools;

pub use self::subtargets::EXCERPTS;

use self::registers::Coverage;
use super::{Action, Target, Test};
use crate::finding::{Finding, Level};
use crate::records::Records;
use crate::span::Span;
use crate::types::ValueType;

/// The classes whose records make a target. Those of its register part come first.
pub const CLASSES: &[&str] =
    &["Register", "RegisterTuples", "RegisterClass", "CalleeSavedRegs", "CallingConv"];
const REGISTER_CLASSES: &[&str] = CLASSES.split_at(3).0;

/// A target, and what the next build needs in order to reuse it.
#[derive(Clone, Debug)]
pub struct Build {
    pub records: Arc<Records>,
    pub target: Arc<Target>,
    pub findings: Vec<Finding>,
    coverage: Arc<Coverage>,
    register_findings: Vec<Finding>,
}

impl Build {
    /// Takes from `earlier` whatever was built from the very same records.
    pub fn new(records: Arc<Records>, earlier: Option<&Build>) -> Self {
        let unchanged = |classes| {
            earlier.filter(|earlier| {
                earlier.records.is_partial == records.is_partial
                    && records.unchanged_since(&earlier.records, classes)
            })
        };
        let has_same_excerpts = |it: &&Build| {
            it.records.excerpts.iter().map(Arc::as_ptr).eq(records.excerpts.iter().map(Arc::as_ptr))
        };
        let known = earlier.filter(has_same_excerpts).map(|it| it.target.subtarget.clone());
        let subtarget = known.unwrap_or_else(|| subtargets::build(&records).into());
        if let Some(earlier) = unchanged(CLASSES) {
            let mut build = Self { records, ..earlier.clone() };
            if build.target.subtarget != subtarget {
                Arc::make_mut(&mut build.target).subtarget = subtarget;
            }
            return build;
        }
        // Inferred registers take their widths from the rules, so any edit may change them.
        let (mut target, coverage, register_findings) = match unchanged(REGISTER_CLASSES) {
            Some(earlier) if !records.is_partial => {
                (earlier.register_part(), earlier.coverage.clone(), earlier.register_findings.clone())
            }
            _ => {
                let mut findings = Vec::new();
                let (target, coverage) = registers::build(&records, &mut findings);
                (target, Arc::new(coverage), findings)
            }
        };
        let mut findings = register_findings.clone();
        target.save_lists = save_lists::build(&records, &target, &coverage, &mut findings);
        target.conventions = conventions::build(&records, &target, &mut findings);
        target.classes_by_name =
            target.classes.iter().enumerate().rev().map(|(index, it)| (it.name.as_ref(), index)).collect();
        target.conventions_by_name =
            target.convention_ids().rev().map(|id| (target[id].name.as_ref(), id)).collect();
        let earlier_subtarget = earlier.map(|earlier| earlier.target.subtarget.clone());
        target.subtarget = earlier_subtarget.filter(|earlier| *earlier == subtarget).unwrap_or(subtarget);
        target.opaque_types = opaque_types(&target);
        // A fault in a class or a loop shows in every record that comes of it.
        let findings = findings.into_iter().unique_by(|finding| finding.span).collect();
        Self { records, target: Arc::new(target), findings, coverage, register_findings }
    }

    fn register_part(&self) -> Target {
        Target {
            registers: self.target.registers.clone(),
            register_ids: self.target.register_ids.clone(),
            classes: self.target.classes.clone(),
            ..Target::default()
        }
    }
}

fn opaque_types(target: &Target) -> Vec<ValueType> {
    let mut types: Vec<ValueType> = target.classes.iter().flat_map(|class| &class.types).copied().collect();
    for rule in target.conventions.iter().flat_map(|convention| &convention.rules) {
        for guard in &rule.guards {
            if let Test::Type(listed) | Test::SplitFrom(listed) = &guard.test {
                types.extend(listed.iter().map(|ty| ty.value));
            }
        }
        if let Action::Convert(_, ty) = rule.action {
            types.push(ty.value);
        }
    }
    types.into_iter().filter(|ty| ty.is_opaque()).sorted().dedup().collect()
}

fn invalid(span: Span, message: impl Into<String>) -> Finding {
    Finding::new("invalid-definition", Level::Error, span, message)
}
