//! A comparison for scripts.

use cclint_checker::call::Role;
use cclint_checker::diff::{Change, Comparison, Difference, SaveListChange};
use cclint_checker::render;
use cclint_checker::render::story::word;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Answer;
use crate::summary::strings;

const VERSION: u32 = 1;

pub fn report(answer: &Answer) -> Value {
    let whole = &answer.comparison;
    json!({
        "version": VERSION,
        "verdict": word(answer.verdict),
        "accepted": answer.is_accepted == Some(true),
        "changes": whole.changes.iter().map(change).collect::<Value>(),
        "doubts": whole.doubts,
        "conventions": whole.conventions.iter().map(convention).collect::<Value>(),
        "save_lists": whole.save_lists.iter().map(save_list).collect::<Value>(),
        "added": strings(&whole.added),
        "removed": strings(&whole.removed),
    })
}

fn save_list(change: &SaveListChange) -> Value {
    let mut object =
        json!({"name": &*change.list, "added": strings(&change.added), "removed": strings(&change.removed)});
    if let Some(id) = change.calling_conv {
        object["old_name"] = json!(&*change.old_list);
        object["calling_conv"] = json!(&*id);
        object["machines"] = json!(change.machines);
    }
    object
}

fn change(change: &Change) -> Value {
    let mut object = difference(&change.difference);
    object["machines"] = json!(change.machines);
    object["details"] = change
        .details
        .iter()
        .map(|it| json!({"subject": it.subject, "old": it.old, "new": it.new}))
        .collect();
    object
}

fn difference(both @ Difference { old, new }: &Difference) -> Value {
    let mut object = json!({
        "signature": new.signature.to_string(),
        "calling_conv": &*new.calling_conv,
        "role": match both.role() {
            Role::Arguments => "arguments",
            Role::Results => "results",
            Role::Variadic => "variadic",
        },
        "assume": strings(&old.assumed.iter().chain(&new.assumed).unique().collect_vec()),
        "old": render::json(old),
        "new": render::json(new),
    });
    if let Some(machine) = &new.machine {
        object["machine"] = json!(machine);
    }
    object
}

fn convention(comparison: &Comparison) -> Value {
    json!({
        "old": &*comparison.old,
        "new": &*comparison.new,
        "verdict": word(comparison.verdict()),
        "differences": comparison.differences.iter().map(difference).collect::<Value>(),
        "doubts": comparison.doubts,
    })
}
