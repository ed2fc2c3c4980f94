//! Whether code that has run on one machine would run alike on another.

use super::{Consulted, Instance};
use crate::cpp::host::{self, Item, Properties, Value};
use crate::cxx::eval::{Likeness, Place, Source};
use crate::span::name;
use crate::types::ValueType;

impl Instance {
    /// `read` is all that the code has read of `other`.
    pub(super) fn is_like(&self, other: &Self, read: &Consulted) -> bool {
        let (own, theirs) = (&self.properties, &other.properties);
        let [own_layout, their_layout] = [own, theirs].map(|it| it.data_layout.as_ref().map(|it| &it.value));
        (&self.stop, own.unknown_layout, own_layout) == (&other.stop, theirs.unknown_layout, their_layout)
            && (own_layout.is_some() || self.pointer_bits() == other.pointer_bits())
            && read.types.iter().all(|&ty| treat_alike([own, theirs], ty))
            && self.has_memory_like(other, read)
            && read.bits.iter().all(|&index| self.has_feature(index) == other.has_feature(index))
    }

    fn has_memory_like(&self, other: &Self, read: &Consulted) -> bool {
        let are_items_alike = |theirs, own| match (theirs, own) {
            (Item::TriplePart(part, theirs), Item::TriplePart(_, own)) => {
                host::answer_alike(part, [theirs, own], &read.triple)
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

/// What becomes of a type that is not legal depends on the others: for a scalar, on the scalars alone.
fn treat_alike(machines: [&Properties; 2], ty: ValueType) -> bool {
    let [own, theirs] = machines.map(|it| it.class_for(ty));
    let others =
        |index: usize| machines[index].legal_types.iter().filter(|it| ty.is_vector() || !it.is_vector());
    own == theirs
        && (own.is_some() || others(0).eq(others(1)) && machines[0].maybe_legal == machines[1].maybe_legal)
}
