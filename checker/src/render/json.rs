//! A layout as JSON. Keys may be added, but these stay.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::layout::{Layout, Place, PlacedPart};

pub fn json(layout: &Layout) -> Value {
    let arguments = layout.arguments.iter().map(|placed| {
        json!({"type": placed.argument.ty.to_string(), "parts": placed.parts.iter().map(part).collect_vec()})
    });
    let mut object = json!({
        "convention": &*layout.convention,
        "signature": layout.signature.to_string(),
        "calling_conv": &*layout.calling_conv,
        "stack_start": layout.stack_start,
        "stack_size": layout.stack_size,
        "assumed": strings(&layout.assumed),
        "args": arguments.collect_vec(),
        "burned": strings(&layout.burned),
        "notes": layout.notes,
    });
    if let Some(machine) = &layout.machine {
        object["machine"] = json!(machine);
    }
    if layout.is_demoted {
        object["demoted"] = json!(true);
    }
    object
}

fn part(part: &PlacedPart) -> Value {
    let mut object = json!({
        "type": part.value_type.to_string(),
        "loc_type": part.location_type.to_string(),
        "loc_info": format!("{:?}", part.info),
    });
    match &part.place {
        Place::Register(name) => object["reg"] = json!(&**name),
        Place::Stack { offset, size } => object["stack"] = json!({"offset": offset, "size": size}),
        Place::Unassigned => object["unassigned"] = json!(true),
        Place::Unknown(reason) => object["unknown"] = json!(reason),
    }
    if part.is_indirect() {
        object["indirect"] = json!(true);
    }
    object
}

fn strings(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
