//! Whether code that has run on one machine would run alike on another.

use super::{Consulted, Instance};
use crate::cpp::host::{self, Asked, Item, Properties, Value};
use crate::cxx::eval::{Likeness, Place, Source};
use crate::span::name;
use crate::types::{Legalizer, ValueType};

impl Instance {
    /// `read` is all that the code has read of `other`.
    pub(super) fn is_like(&self, other: &Self, read: &Consulted) -> bool {
        let (own, theirs, asked) = (&self.properties, &other.properties, &read.asked);
        (&self.stop, own.unknown_layout) == (&other.stop, theirs.unknown_layout)
            && self.has_layout_like(other, asked)
            && asked.types.iter().all(|&ty| treat_alike([own, theirs], ty))
            && asked.classes.iter().all(|&ty| own.class_for(ty) == theirs.class_for(ty))
            && self.has_memory_like(other, read)
            && asked.bits.iter().all(|&index| self.has_feature(index) == other.has_feature(index))
    }

    fn has_layout_like(&self, other: &Self, asked: &Asked) -> bool {
        match (&self.properties.data_layout, &other.properties.data_layout) {
            (Some(own), Some(theirs)) if asked.byte_order => own.value == theirs.value,
            (Some(own), Some(theirs)) => own.value.measures_like(&theirs.value),
            (None, None) => self.pointer_bits() == other.pointer_bits(),
            _ => false,
        }
    }

    fn has_memory_like(&self, other: &Self, read: &Consulted) -> bool {
        let are_items_alike = |theirs, own| match (theirs, own) {
            (Item::TriplePart(part, theirs), Item::TriplePart(_, own)) => {
                host::answer_alike(part, [theirs, own], &read.asked.triple)
            }
            _ => theirs == own,
        };
        let mut likeness = Likeness::new([&other.heap, &self.heap], are_items_alike);
        let roots =
            |it: &Properties| [it.subtarget, it.lowering, it.machine].map(|it| it.unwrap_or(Value::Void));
        let mut roots = roots(&other.properties).into_iter().zip(roots(&self.properties));
        // A test of one feature reads the list of all, and is compared on its own.
        let feature_list = other.feature_list();
        roots.all(|(theirs, own)| likeness.of_values(theirs, own))
            && likeness
                .of_sources(read.sources.iter().copied().filter(|&source| Some(source) != feature_list))
    }

    fn feature_list(&self) -> Option<Source> {
        let bits = self.heap.get(Place::Field(self.properties.subtarget?.object()?, name!("FeatureBits")))?;
        Some(Source::Field(bits.object()?, name!("SetFeatures")))
    }
}

/// What becomes of a type that is not legal depends on the others that could carry it or its pieces.
fn treat_alike(machines: [&Properties; 2], ty: ValueType) -> bool {
    let [own, theirs] = machines.map(|it| it.legal_types.iter().filter(|&&it| Legalizer::could_use(it, ty)));
    match machines.map(|it| it.legal_types.contains(&ty)) {
        [true, true] => true,
        [false, false] => own.eq(theirs) && machines[0].maybe_legal == machines[1].maybe_legal,
        _ => false,
    }
}
