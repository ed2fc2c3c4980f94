//! Features, processors and hardware modes, from excerpts: a whole processor has a scheduling model.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::value_types::DEFAULT_MODE;
use crate::records::order::record_key;
use crate::records::{Excerpt, ExcerptRequest, RecordId, Records};
use crate::target::{Feature, HwMode, Processor, Subtargets};

pub const EXCERPTS: ExcerptRequest = ExcerptRequest {
    classes: &["SubtargetFeature", "Processor", "HwMode", "Target"],
    fields: &[
        "Name",
        "FieldName",
        "Attribute",
        "Value",
        "Implies",
        "Features",
        "TuneFeatures",
        "Predicates",
        "CondString",
    ],
};

pub(super) fn build(records: &Records) -> Subtargets {
    let all = |class| records.excerpts.iter().map(|it| &**it).filter(move |it| it.is_a(class));
    let sorted = |class| all(class).sorted_by_cached_key(|it| record_key(it.name.as_ref()));
    let features = sorted("SubtargetFeature").collect_vec();
    let indices: FxHashMap<RecordId, usize> = features.iter().map(|it| it.id).zip(0..).collect();
    let listed = |excerpt: &Excerpt, field| {
        excerpt.references(field).filter_map(|id| indices.get(&id).copied()).collect()
    };
    let feature = |excerpt: &Excerpt| Feature {
        record: excerpt.name,
        key: text(excerpt, "Name"),
        field: excerpt.string("FieldName").or(excerpt.string("Attribute")).unwrap_or_default().to_owned(),
        value: text(excerpt, "Value"),
        implies: listed(excerpt, "Implies"),
    };
    let processor = |excerpt| Processor {
        name: text(excerpt, "Name"),
        features: listed(excerpt, "Features"),
        tune_features: listed(excerpt, "TuneFeatures"),
    };
    let conditions: FxHashMap<RecordId, &str> =
        records.excerpts.iter().filter_map(|it| Some((it.id, it.string("CondString")?))).collect();
    let mode = |excerpt: &Excerpt| {
        // The prelude cannot tell which of the two a lone argument is.
        let predicates = excerpt.references("Features").chain(excerpt.references("Predicates"));
        let predicates = predicates.filter_map(|id| conditions.get(&id)).filter(|it| !it.is_empty());
        HwMode {
            name: excerpt.name,
            features: text(excerpt, "Features"),
            predicates: predicates.map(|&it| it.to_owned()).collect(),
        }
    };
    Subtargets {
        target_name: all("Target").next().map(|it| it.name),
        processors: all("Processor").map(processor).sorted_by(|a, b| a.name.cmp(&b.name)).collect(),
        features: features.into_iter().map(feature).collect(),
        modes: sorted("HwMode").filter(|it| &*it.name != DEFAULT_MODE).map(mode).collect(),
    }
}

fn text(excerpt: &Excerpt, field: &str) -> String {
    excerpt.string(field).unwrap_or_default().to_owned()
}
