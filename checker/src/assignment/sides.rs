//! One call, run as its caller or its callee sees it, under one selector.

use std::ops::Range;
use std::sync::Arc;

use super::assign::{AssumedCall, Request};
use super::lowered::lay_out;
use super::lowerings::{self, Order};
use crate::cpp::Stop;
use crate::cpp::host::HandPlace;
use crate::layout::Layout;
use crate::machine::facts::VaArg;
use crate::machine::{Extent, Instance, Lowered, Side, Site};
use crate::span::{Span, Spanned};
use crate::state::Storage;
use crate::types::{Part, Signature, ValueType};

#[derive(Clone, Copy)]
pub(crate) struct Sides<'a> {
    pub request: Request<'a>,
    pub instance: &'a Instance,
}

impl Sides<'_> {
    /// The integer as wide as a pointer.
    pub(crate) fn word(self) -> ValueType {
        let own = self.request.real().filter(|_| !self.request.overrides_types()).map(Instance::pointer_bits);
        ValueType::integer(own.unwrap_or_else(|| self.request.legalizer().data_layout.pointer_bits(0)))
    }

    pub(crate) fn lay_out(self, side: impl Into<Side>, signature: &Signature) -> Option<Layout> {
        lay_out(Request { assign_fn: None, ..self.request }, self.instance, side.into(), false, signature)?
            .ok()
    }

    /// Runs the lowering to its end.
    pub(crate) fn run(self, side: impl Into<Side>, signature: &Signature) -> Arc<Lowered> {
        let order =
            Order { side: side.into(), signature: signature.clone(), forced: None, extent: Extent::End };
        lowerings::run(self.request, self.instance, order)
            .map_or_else(Arc::default, |(run, _)| run.lowered.clone())
    }

    /// Whether one side really moves the last part at the stack offset that the convention gave it.
    /// Some add an amount of their own. A sketch that moves nothing is taken at the convention's word.
    pub(crate) fn keeps_offset(self, side: Side, signature: &Signature) -> bool {
        let lowered = self.run(side, signature);
        let last = lowered.state.as_ref().and_then(|state| state.contents.locations.last());
        let Some(Storage::Stack(assigned)) = last.map(|location| location.storage) else { return true };
        let is_there = |it: &(HandPlace, Span)| matches!(it.0, HandPlace::Stack { offset, .. } if u64::try_from(offset) == Ok(assigned));
        lowered.stop.is_none() && lowered.by_hand.iter().all(Vec::is_empty)
            || lowered.by_hand.last().is_some_and(|places| places.iter().any(is_there))
    }

    /// The bytes of the stack that one side reads or writes for the last argument.
    pub(crate) fn bytes_moved(self, site: Site, signature: &Signature) -> Option<Spanned<Range<i64>>> {
        let lowered = self.run(site, signature);
        if site == Site::FormalArguments {
            return lowered.moves.loads.last().cloned().filter(|_| lowered.stop.is_none());
        }
        let &[(HandPlace::Stack { offset, size }, span)] = &lowered.by_hand.last()?[..] else { return None };
        Some(Spanned { value: offset..offset.checked_add_unsigned(size)?, span })
    }

    /// Where the callee's code reads an argument that has one slot.
    pub(crate) fn offset_read(self, signature: &Signature, index: usize) -> Option<i64> {
        let lowered = self.run(Site::FormalArguments, signature);
        let part = lowered.parts.get(index)?.first()?;
        match lowered.by_hand.get(part.number as usize)?[..] {
            [(HandPlace::Stack { offset, .. }, _)] => Some(offset),
            _ => None,
        }
    }

    /// What the backend's own `va_arg` does for a type.
    pub(crate) fn va_arg(self, ty: ValueType) -> Option<VaArg> {
        let (legalizer, signature) =
            (self.request.legalizer(), Signature { arguments: Vec::new(), named: Some(0) });
        self.instance.va_arg(
            ty,
            self.request.overrides(Some(&legalizer)),
            &mut AssumedCall::new(self.request, &signature),
        )
    }
}

impl Lowered {
    /// Where and with what words it aborts, once the convention has placed every part.
    pub(crate) fn abort(&self) -> Option<Spanned<String>> {
        let locations = &self.state.as_ref()?.contents.locations;
        let is_placed = |part: &Part| locations.iter().any(|it| it.part == part.number);
        match self.stop.as_ref()? {
            Stop::Abort { message, span } if self.parts.iter().flatten().all(is_placed) => {
                Some(Spanned { value: message.clone(), span: (*span)? })
            }
            _ => None,
        }
    }
}
