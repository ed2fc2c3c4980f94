//! What a machine's constructors have decided, as far as calls can tell.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::facts::helper;
use super::instance::PlainCall;
use super::{Instance, Overrides};
use crate::cpp::host::{Eval, Item, Path, Value};
use crate::cxx::eval::CellId;
use crate::span::Name;

/// How far the objects inside a subtarget are looked into.
const MAX_DEPTH: usize = 2;

impl Instance {
    /// In bytes, at a call.
    pub(crate) fn stack_align(&self) -> Option<u64> {
        let of_frames = self.run(&mut PlainCall::default(), Overrides::default(), None, |run| {
            let frames = helper(run, "getFrameLowering", "TargetFrameLowering").ok()??;
            run.call_method(frames, "getStackAlign", &[]).ok()??.number()?.try_into().ok()
        });
        of_frames.or_else(|| self.data_layout().stack_align())
    }

    /// The known values of these fields and generated getters, in the target machine, the
    /// subtarget and the lowering.
    pub(crate) fn values_of(&self, names: &[Name]) -> BTreeMap<String, String> {
        let owners = [self.properties.subtarget, self.properties.lowering, self.properties.machine];
        let owners = owners.map(|it| it.and_then(Value::object));
        self.run(&mut PlainCall::default(), Overrides::default(), None, |run| {
            let mut reader =
                Reader { names, seen: owners.into_iter().flatten().collect(), values: BTreeMap::new() };
            owners.into_iter().flatten().for_each(|owner| reader.read(run, owner, "", 0));
            let features = &self.blueprint.features;
            let getters: FxHashSet<Name> = features.getters().collect();
            for (subtarget, &name) in names.iter().filter_map(|name| owners[0].zip(Some(name))) {
                let value = match () {
                    _ if getters.contains(&name) => run
                        .call_member(&Value::Object(subtarget).into(), &Path::plain(name), false, &[])
                        .ok()
                        .map(|it| it.value),
                    _ if features.by_field.contains_key(&name) => {
                        run.field(Value::Object(subtarget), name).ok().map(|it| it.value)
                    }
                    _ => None,
                };
                reader.values.extend(value.and_then(|it| shown(run, it, 0)).map(|it| (name.to_string(), it)));
            }
            reader.values
        })
    }
}

struct Reader<'a> {
    names: &'a [Name],
    seen: FxHashSet<CellId>,
    values: BTreeMap<String, String>,
}

impl Reader<'_> {
    fn read(&mut self, run: &mut Eval, object: CellId, prefix: &str, depth: usize) {
        let (library, class) = (run.library, run.heap.class_of(object));
        for &name in self.names.iter().filter(|&&name| library.field(class, name).is_some()) {
            let Ok(field) = run.field(Value::Object(object), name) else { continue };
            match field.value.object() {
                Some(inner) if depth < MAX_DEPTH && self.seen.insert(inner) => {
                    self.read(run, inner, &format!("{prefix}{name}."), depth + 1)
                }
                _ => self.values.extend(shown(run, field.value, 0).map(|it| (format!("{prefix}{name}"), it))),
            }
        }
    }
}

fn shown(run: &mut Eval, value: Value, depth: usize) -> Option<String> {
    Some(match value {
        Value::Integer(integer) => integer.value.to_string(),
        Value::Enumerator(name, _) | Value::Symbol(name) | Value::Text(name) => name.to_string(),
        Value::Host(Item::ValueType(ty)) => ty.to_string(),
        Value::Function(id) => run.library[id].name.to_string(),
        Value::Optional(None) | Value::Null => "none".to_owned(),
        Value::List(list) | Value::Optional(Some(list)) if depth < MAX_DEPTH => {
            let items = run.heap.list(list).items.clone();
            items.into_iter().map(|item| shown(run, item, depth + 1)).collect::<Option<Vec<_>>>()?.join(", ")
        }
        _ => return None,
    })
}
