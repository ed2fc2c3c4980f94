//! What llvm-tblgen generates for a subtarget: its fields, their getters, and how features set them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Arg, Eval, Found, Item, Value, add_new, is_a};
use crate::cpp::CppSources;
use crate::cxx::Snippet;
use crate::cxx::eval::{CellId, Integer, Place, Run};
use crate::cxx::tree::Binary;
use crate::span::{Name, name};
use crate::target::Subtargets;

#[derive(Debug)]
pub(crate) struct FeatureTable {
    pub records: Arc<Subtargets>,
    by_record: FxHashMap<Name, usize>,
    by_key: FxHashMap<Name, usize>,
    /// The field that each feature sets.
    pub fields: Vec<Name>,
    /// The features that set each field, or an item of it.
    pub by_field: FxHashMap<Name, Vec<usize>>,
    fields_by_getter: FxHashMap<Name, Name>,
    implied_by: Vec<Vec<usize>>,
    values: Vec<Option<Snippet<Item>>>,
}

impl FeatureTable {
    pub(crate) fn new(records: Arc<Subtargets>) -> Self {
        let (mut by_field, mut fields_by_getter) =
            (FxHashMap::<Name, Vec<usize>>::default(), FxHashMap::default());
        let features = || records.features.iter().enumerate();
        for (index, feature) in features().filter(|(_, feature)| !feature.field.is_empty()) {
            let (whole, _) = feature.field.split_once('[').unwrap_or((&feature.field, ""));
            by_field.entry(whole.into()).or_default().push(index);
            let mut getter = feature.field.clone();
            getter.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
            fields_by_getter.insert((*getter).into(), (*feature.field).into());
        }
        let mut implied_by = vec![Vec::new(); records.features.len()];
        features()
            .for_each(|(index, feature)| feature.implies.iter().for_each(|&it| implied_by[it].push(index)));
        let value =
            |text: &str| if matches!(text, "true" | "false") { None } else { CppSources::expression(text) };
        Self {
            by_record: features().map(|(index, feature)| (feature.record, index)).collect(),
            by_key: features().map(|(index, feature)| ((*feature.key).into(), index)).collect(),
            values: features().map(|(_, feature)| value(&feature.value)).collect(),
            fields: features().map(|(_, feature)| (*feature.field).into()).collect(),
            by_field,
            fields_by_getter,
            implied_by,
            records,
        }
    }

    pub(crate) fn with_key(&self, key: &str) -> Option<usize> {
        self.by_key.get(&Name::from(key)).copied()
    }

    pub(crate) fn getters(&self) -> impl Iterator<Item = Name> {
        self.fields_by_getter.keys().copied()
    }

    /// Turning one on turns on what it implies, and turning it off turns off what implies it.
    fn switch(&self, bits: &mut [bool], features: impl IntoIterator<Item = usize>, is_on: bool) {
        let (mut pending, mut seen) = (Vec::from_iter(features), vec![false; bits.len()]);
        while let Some(feature) = pending.pop() {
            if !std::mem::replace(&mut seen[feature], true) {
                bits[feature] = is_on;
                pending.extend(if is_on {
                    &self.records.features[feature].implies
                } else {
                    &self.implied_by[feature]
                });
            }
        }
    }

    fn bits(&self, cpu: &str, tune_cpu: &str, flags: &str) -> Vec<bool> {
        let mut bits = vec![false; self.records.features.len()];
        let processor = |name| self.records.processors.iter().find(|it| it.name == name).into_iter();
        let own = processor(cpu)
            .flat_map(|it| &it.features)
            .chain(processor(tune_cpu).flat_map(|it| &it.tune_features));
        self.switch(&mut bits, own.copied(), true);
        for flag in flags.split(',') {
            let feature = self.with_key(&flag.trim_start_matches(['+', '-']).to_lowercase());
            self.switch(&mut bits, feature, !flag.starts_with('-'));
        }
        bits
    }
}

/// An enumerator of the features, or their table.
pub(crate) fn name(run: &mut Eval, name: Name) -> Option<Value> {
    let table = run.host.environment.features?;
    if let Some(&index) = table.by_record.get(&name) {
        return Some(Value::Enumerator(name, Integer::new(index as i64, 32, false)));
    }
    if table.records.target_name.is_some_and(|target| name.strip_suffix("FeatureKV") == Some(&target)) {
        let entries = table.records.features.iter().zip(0..).map(|(feature, index)| {
            let fields = [("Key".into(), (*feature.key).into()), ("Value".into(), Value::unsigned(index))];
            Value::Object(run.heap.add_object("SubtargetFeatureKV".into(), fields))
        });
        let entries = entries.collect();
        return Some(run.new_list(entries));
    }
    None
}

/// The value of a generated field that no feature has set.
pub(crate) fn field(run: &mut Eval, object: CellId, name: Name) -> Option<Value> {
    let table = run.host.environment.features.filter(|_| is_a(run, object, name!("TargetSubtargetInfo")))?;
    Some((table.records.features[*table.by_field.get(&name)?.first()?].value == "false").into())
}

fn as_list(run: &mut Eval, bits: &[bool]) -> Value {
    run.new_list((0..).zip(bits).filter(|bit| *bit.1).map(|bit| Value::unsigned(bit.0)).collect())
}

fn as_bits(run: &mut Eval, table: &FeatureTable, list: Value) -> Run<Vec<bool>> {
    let mut bits = vec![false; table.records.features.len()];
    for item in run.items(list)? {
        *item.number().and_then(|index| bits.get_mut(index as usize)).ok_or(run.needs(item))? = true;
    }
    Ok(bits)
}

pub(crate) fn method(run: &mut Eval, object: CellId, name: Name, arguments: &[Arg]) -> Found {
    let Some(table) = run.host.environment.features else { return Ok(None) };
    let text = |run: &Eval, argument: &Arg| argument.value.text().ok_or(run.needs(argument.value));
    Ok(Some(match (name.as_ref(), arguments) {
        ("impliedFeatures", [cpu, tune_cpu, flags]) => {
            let bits = table.bits(text(run, cpu)?, text(run, tune_cpu)?, text(run, flags)?);
            as_list(run, &bits)
        }
        ("hasFeatureBit", [list, feature]) => {
            let named = feature.value.symbol().and_then(|name| table.by_record.get(&name).copied());
            named.into_iter().for_each(|it| add_new(&mut run.host.session.tested_features, it));
            let (wanted, list) =
                (named.map(|it| it as i64).or(feature.value.number()), run.as_list(list.value));
            wanted.into_iter().for_each(|it| add_new(&mut run.host.session.asked.bits, it as usize));
            let list = list.map(|list| run.heap.list(list)).filter(|list| list.open_end.is_none());
            let is_set = list
                .zip(wanted)
                .map(|(list, wanted)| list.items.iter().any(|it| it.number() == Some(wanted)));
            is_set.map_or(run.unknown(), Value::from)
        }
        ("toggledFeatures", [list, feature]) => {
            let mut bits = as_bits(run, table, list.value)?;
            match (feature.value.text().and_then(|key| table.with_key(key)), feature.value.number()) {
                (Some(index), _) => {
                    let is_on = bits[index];
                    table.switch(&mut bits, [index], !is_on)
                }
                (_, Some(index)) if (index as usize) < bits.len() => bits[index as usize] ^= true,
                _ => return Ok(Some(run.unknown())),
            }
            as_list(run, &bits)
        }
        ("setFeatureFields", [list]) => {
            let bits = as_bits(run, table, list.value)?;
            // These reads are not the backend's own.
            let watched = run.reads.watched.take();
            (0..bits.len())
                .filter(|&index| bits[index])
                .try_for_each(|index| set_field(run, table, object, index))?;
            run.reads.watched = watched.or(Some(object));
            Value::Void
        }
        (_, []) if is_a(run, object, name!("TargetSubtargetInfo")) => match table.fields_by_getter.get(&name)
        {
            Some(&field) => run.load(Place::Field(object, field))?.value,
            None => return Ok(None),
        },
        _ => return Ok(None),
    }))
}

/// A field that is no `bool` only ever rises.
fn set_field(run: &mut Eval, table: &FeatureTable, object: CellId, index: usize) -> Run<()> {
    let feature = &table.records.features[index];
    // llvm-tblgen pastes the field's text into an assignment, so it may name an item of an array.
    if feature.field.contains('[') {
        let (item, new) = (&feature.field, &feature.value);
        let assignment = match table.values[index] {
            None => format!("{item} = {new}"),
            Some(_) => format!("{item} = {item} < ({new}) ? ({new}) : {item}"),
        };
        return CppSources::expression(&assignment)
            .map_or(Ok(()), |it| run.evaluate_on(object, &it).map(drop));
    }
    let place = Place::Field(object, table.fields[index]);
    let value = match &table.values[index] {
        None => (feature.value != "false").into(),
        Some(expression) => {
            let (old, new) = (run.load(place)?.value, run.evaluate_on(object, expression)?);
            let rises = run.binary(Binary::Less, old, new)?;
            run.truth(rises)?.map_or_else(Value::Unknown, |rises| if rises { new } else { old })
        }
    };
    run.store(place, value);
    Ok(())
}
