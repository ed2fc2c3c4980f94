//! Which types are legal, under which subtarget, and how we know.

use std::collections::BTreeMap;

use crate::call::{Call, Condition};
use crate::machine::Instance;
use crate::machine::facts::Facts;
use crate::span::Span;
use crate::target::{Action, Conversion, Rule, Target};
use crate::types::{Flags, ValueType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LegalSource {
    Settings,
    Cpp,
    RegisterClasses,
    Rules,
}

#[derive(Clone, Debug)]
pub(crate) struct Legality {
    pub condition: Condition,
    pub source: LegalSource,
    /// The `addRegisterClass` call, or the register class.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct LegalTypes {
    types: BTreeMap<ValueType, Legality>,
    pub source: LegalSource,
}

impl LegalSource {
    pub(crate) fn is_guess(self) -> bool {
        matches!(self, Self::RegisterClasses | Self::Rules)
    }
}

impl LegalTypes {
    pub(crate) fn given(types: &[ValueType]) -> Self {
        Self::unconditional(types.iter().map(|&ty| (ty, None)), LegalSource::Settings)
    }

    /// From the C++, else the register classes, else the rules: the first that has an integer.
    pub(crate) fn inferred(target: &Target, facts: &Facts) -> Self {
        let has_integer = |legal: &Self| legal.iter().any(|(ty, _)| ty.is_scalar_integer());
        Some(Self::from_cpp(target, facts))
            .filter(has_integer)
            .or_else(|| Some(Self::from_classes(target)).filter(has_integer))
            .unwrap_or_else(|| Self::from_rules(target))
    }

    /// `None` if it has no integer.
    pub(crate) fn of_instance(instance: &Instance) -> Option<Self> {
        let types = instance.properties.legal.iter().map(|it| (it.0.value, Some(it.0.span)));
        Some(Self::unconditional(types, LegalSource::Cpp))
            .filter(|it| it.iter().any(|(ty, _)| ty.is_scalar_integer()))
    }

    pub(crate) fn get(&self, ty: ValueType) -> Option<&Legality> {
        self.types.get(&ty)
    }

    /// Every type that is legal on some subtarget, sorted.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ValueType, &Legality)> {
        self.types.iter().map(|(&ty, legality)| (ty, legality))
    }

    pub(crate) fn is_legal(&self, ty: ValueType, call: &mut dyn Call) -> bool {
        self.get(ty).is_some_and(|legality| legality.condition.holds(Flags::empty(), call))
    }

    /// The integer as wide as a pointer, where no data layout says.
    pub(crate) fn widest_integer(&self, call: &mut dyn Call) -> Option<ValueType> {
        let integers = || self.types.keys().copied().filter(|ty| ty.is_scalar_integer());
        // A legal i128 lives in a register pair or a vector register, and is no address.
        let mut widest_first = integers().rev().filter(|ty| ty.bits() <= 64).chain(integers());
        widest_first.find(|&ty| self.is_legal(ty, call))
    }

    fn unconditional(types: impl Iterator<Item = (ValueType, Option<Span>)>, source: LegalSource) -> Self {
        let mut legal = Self { types: BTreeMap::new(), source };
        for (ty, span) in types {
            legal.types.entry(ty).or_insert(Legality { condition: Condition::ALWAYS, source, span });
        }
        legal
    }

    fn from_cpp(target: &Target, facts: &Facts) -> Self {
        let source = LegalSource::Cpp;
        let mut types = BTreeMap::new();
        for fact in &facts.legal_types {
            let first = Legality { condition: Condition::NEVER, source, span: Some(fact.span) };
            let legality = types.entry(fact.ty).or_insert(first);
            legality.condition = legality.condition.clone().or(fact.condition.clone());
        }
        if facts.legal_types_incomplete {
            let named = listed_types(target.conventions.iter().flat_map(|convention| &convention.rules));
            for (ty, legality) in Self::from_classes(target).types {
                if named.contains(&ty) && ty.is_vector() {
                    types.entry(ty).or_insert(legality);
                }
            }
        }
        Self { types, source }
    }

    fn from_classes(target: &Target) -> Self {
        let classes = target.classes.iter().filter(|class| class.is_allocatable);
        let types = classes.flat_map(|class| class.types.iter().map(|&ty| (ty, Some(class.span))));
        Self::unconditional(types.filter(|(ty, _)| ty.bits() > 0), LegalSource::RegisterClasses)
    }

    fn from_rules(target: &Target) -> Self {
        let rules = || target.conventions.iter().flat_map(|convention| &convention.rules);
        let mut types = listed_types(rules().filter(|rule| {
            matches!(rule.action, Action::Register { .. } | Action::Convert(Conversion::BitConvert, _))
        }));
        types.extend(rules().filter_map(|rule| match rule.action {
            Action::Convert(_, ty) => Some(ty.value),
            _ => None,
        }));
        if !types.iter().any(|ty| ty.is_scalar_integer()) {
            types.extend(listed_types(rules().filter(|rule| matches!(rule.action, Action::Stack { .. }))));
        }
        if !types.iter().any(|ty| ty.is_scalar_integer()) {
            types.push(ValueType::integer(32));
        }
        Self::unconditional(types.into_iter().map(|ty| (ty, None)), LegalSource::Rules)
    }
}

fn listed_types<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<ValueType> {
    rules.flat_map(Rule::listed_types).map(|ty| ty.value).collect()
}
