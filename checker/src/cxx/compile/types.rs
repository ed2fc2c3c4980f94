//! Types, with their aliases followed.

use std::sync::Arc;

use super::Compiler;
use crate::cxx::compiled::{Family, Path, Type};
use crate::cxx::eval::{Host, Integer};
use crate::cxx::library::Library;
use crate::cxx::tree;
use crate::span::{Name, Span};
use crate::stack::with_stack;

/// The most aliases of templates and arrays that one alias may bring in. They may name each other.
const MAX_ALIASES: usize = 32;

impl Library {
    pub(in crate::cxx) fn family_of(&self, name: Name) -> Family {
        match &*name {
            "auto" | "void" | "function" | "function_ref" => Family::Any,
            "string" | "string_view" | "StringRef" | "StringLiteral" | "SmallString" | "Twine" => {
                Family::Text
            }
            "optional" | "Optional" | "Expected" => Family::Optional,
            "unique_ptr" | "shared_ptr" | "OwningPtr" => Family::Pointer,
            "ArrayRef" | "MutableArrayRef" | "initializer_list" | "span" => Family::View,
            "array" | "vector" | "deque" | "tuple" | "set" | "SmallVector" | "SmallVectorImpl"
            | "SmallSet" | "DenseSet" | "SmallPtrSet" => Family::Sequence,
            "map" | "unordered_map" | "StringMap" | "DenseMap" | "SmallDenseMap" => Family::Map,
            other => match Integer::zero_of(other) {
                Some(zero) => Family::Integer { bits: zero.bits(), is_signed: zero.is_signed() },
                None if self.class(name).is_some() => Family::Class,
                None if self.is_enumeration(name) => Family::Any,
                None => Family::Foreign,
            },
        }
    }
}

impl<H: Host> Compiler<'_, H> {
    pub(super) fn ty(&mut self, written: &tree::Type) -> Type<H::Item> {
        let outer = self.aliases_left;
        let has_parts = |ty: &tree::Type| !ty.path.arguments.is_empty() || ty.size.is_some();
        let meant = Some(self.library.unaliased(written))
            .filter(|it| outer != Some(0) || !has_parts(it))
            .unwrap_or(written);
        if !std::ptr::eq(meant, written) && has_parts(meant) {
            self.aliases_left = Some(outer.unwrap_or(MAX_ALIASES) - 1);
        }
        let argument = |it: &tree::Type| {
            // A container's items may be made in another function, whose frame has other slots.
            let is_item = !meant.is_array && (it.is_array || it.size.is_none());
            let hidden = is_item.then(|| std::mem::take(&mut self.slots));
            let ty = with_stack(|| self.ty(it));
            hidden.into_iter().for_each(|slots| self.slots = slots);
            Arc::new(ty)
        };
        let arguments = meant.path.arguments.iter().map(argument).collect();
        let ty = Type {
            path: Path { arguments, ..bare(&meant.path) },
            family: if meant.pointers > 0 {
                Family::Pointer
            } else {
                self.library.family_of(meant.path.name)
            },
            is_reference: written.is_reference || meant.is_reference,
            is_const: written.is_const || meant.is_const,
            is_array: meant.is_array,
            size: meant.size.as_ref().map(|size| self.node(size).into()),
        };
        self.aliases_left = outer.and(self.aliases_left);
        ty
    }

    /// The name in a call. A template argument that names no known type may name a constant.
    pub(super) fn called(&mut self, path: &tree::Path, call: Span) -> Path<H::Item> {
        let argument = |written: &tree::Type| {
            let mut ty = self.ty(written);
            if ty.family == Family::Foreign && ty.size.is_none() && !ty.is_reference {
                ty.size = Some(self.name(&written.path, call).into());
            }
            Arc::new(ty)
        };
        Path { arguments: path.arguments.iter().map(argument).collect(), ..bare(path) }
    }
}

/// Without its template arguments.
pub(super) fn bare<T>(path: &tree::Path) -> Path<T> {
    Path { owner: path.qualifiers.last().copied(), ..Path::plain(path.name) }
}
