//! Reads a type, as IR or C spells it.

use super::tokens::Parsed;
use super::{Parser, c_types};
use crate::spelling::did_you_mean;
use crate::types::ir_type::IR_FLOATS;
use crate::types::{Argument, IrType, Shape, ValueType};

const MAX_NESTING: usize = 64;
const MAX_TYPE_BITS: u32 = 1 << 16;
const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

impl Parser<'_> {
    pub(super) fn ty(&mut self, depth: usize) -> Parsed<IrType> {
        Ok(self.extended_type(depth)?.ty)
    }

    /// A type, with the extension that its C spelling implies.
    pub(super) fn extended_type(&mut self, depth: usize) -> Parsed<Argument> {
        if depth > MAX_NESTING {
            let complaint = format!("is nested more than {MAX_NESTING} deep");
            return Err(self.tokens.refuse(self.tokens.range(), &complaint));
        }
        self.budget = self
            .budget
            .checked_sub(1)
            .ok_or_else(|| self.tokens.error("the types are too large".to_owned()))?;
        self.skip_qualifiers();
        if let Some(pointer) = self.typed_pointer() {
            return Ok(pointer.into());
        }
        let mut ty = match self.tokens.peek() {
            "[" => self.array(depth)?.into(),
            "{" => self.structure(false, depth)?.into(),
            "<" => self.vector_or_packed(depth)?.into(),
            "ptr" | "void" => self.pointer()?.into(),
            "target" => self.extension_type()?.into(),
            word if word.starts_with('%') => self.defined_type(depth)?.into(),
            word if c_types::SPECIFIERS.contains(&word) => self.c_integer()?,
            _ => self.single_word()?,
        };
        self.skip_qualifiers();
        while self.tokens.eat("*") {
            ty = IrType::Pointer { address_space: 0 }.into();
            self.skip_qualifiers();
        }
        Ok(ty)
    }

    /// Such as `%struct.S*`, `i8 addrspace(1)*` or `i32 (i8*, ...)*`. What it points to need not be defined.
    pub(super) fn typed_pointer(&mut self) -> Option<IrType> {
        let (mut ahead, mut pointer) = (self.tokens, None);
        let is_of_ir = |word: &str| {
            word.starts_with(['%', '[', '{', '<']) || word == "void" || self.named_type(word).is_some()
        };
        (is_of_ir(ahead.peek()) && ahead.skip().is_ok()).then_some(())?;
        let mut address_space = 0;
        loop {
            match ahead.peek() {
                "*" => {
                    ahead.take();
                    (self.tokens, pointer) =
                        (ahead, Some(IrType::Pointer { address_space: std::mem::take(&mut address_space) }));
                }
                "addrspace" => {
                    let [_, _, number, _] = [(); 4].map(|()| ahead.take());
                    address_space = number.parse().unwrap_or(0);
                }
                "(" if ahead.skip().is_ok() => {}
                "const" | "volatile" | "restrict" if pointer.is_some() => {
                    ahead.take();
                    self.tokens = ahead;
                }
                _ => return pointer,
            }
        }
    }

    fn defined_type(&mut self, depth: usize) -> Parsed<IrType> {
        let (range, name) = (self.tokens.range(), self.tokens.take());
        let Some(&definition) = self.defined_types.get(name) else {
            return Err(self.tokens.refuse(range, "is not defined; give its `type` line too"));
        };
        let after = std::mem::replace(&mut self.tokens, definition);
        let ty = self.ty(depth + 1);
        self.tokens = after;
        ty
    }

    /// `target("aarch64.svcount")` is the backend's `aarch64svcount`.
    fn extension_type(&mut self) -> Parsed<IrType> {
        let start = self.tokens.range().start;
        self.tokens.take();
        let mut inside = self.tokens;
        self.tokens.skip()?;
        inside.take();
        let ty = self.named_type(&inside.take().replace(['"', '.'], "")).filter(|_| inside.peek() == ")");
        ty.map(|it| it.ty).ok_or_else(|| {
            self.tokens.refuse(self.tokens.since(start), "is a type that cclint cannot lay out")
        })
    }

    fn skip_qualifiers(&mut self) {
        while c_types::QUALIFIERS.contains(&self.tokens.peek()) {
            self.tokens.take();
        }
    }

    fn array(&mut self, depth: usize) -> Parsed<IrType> {
        self.tokens.expect("[")?;
        let count = self.tokens.number("a length", 0..=u32::MAX)?;
        self.tokens.expect("x")?;
        let element = self.ty(depth + 1)?;
        self.tokens.expect("]").map(|()| IrType::Array(count.into(), Box::new(element)))
    }

    fn structure(&mut self, packed: bool, depth: usize) -> Parsed<IrType> {
        self.tokens.expect("{")?;
        let mut fields = Vec::new();
        while !self.tokens.eat("}") {
            if !fields.is_empty() && !self.tokens.eat(",") {
                return Err(self.tokens.expected("`,` or `}`"));
            }
            fields.push(self.ty(depth + 1)?);
        }
        Ok(IrType::Struct { fields, packed })
    }

    fn vector_or_packed(&mut self, depth: usize) -> Parsed<IrType> {
        let start = self.tokens.range().start;
        self.tokens.expect("<")?;
        let ty = if self.tokens.peek() == "{" { self.structure(true, depth)? } else { self.vector(depth)? };
        self.tokens.expect(">")?;
        self.within_size(ty.into(), start).map(|argument| argument.ty)
    }

    fn vector(&mut self, depth: usize) -> Parsed<IrType> {
        let is_scalable = self.tokens.eat("vscale");
        if is_scalable {
            self.tokens.expect("x")?;
        }
        let lanes = self.tokens.number("a number of elements", 1..=MAX_TYPE_BITS)?;
        self.tokens.expect("x")?;
        let start = self.tokens.range().start;
        let element = match (self.ty(depth + 1)?, self.data_layout) {
            (IrType::Pointer { address_space }, Some(layout)) => {
                IrType::Value(ValueType::integer(layout.pointer_bits(address_space)))
            }
            (element, _) => element,
        };
        match element {
            IrType::Value(element) if !element.is_vector() && !element.is_opaque() => {
                let shape = if is_scalable { Shape::Scalable(lanes) } else { Shape::Vector(lanes) };
                Ok(IrType::Value(ValueType { shape, ..element }))
            }
            _ => {
                let complaint = "cannot be an element here; write a sized integer or a float, such as `i32`";
                Err(self.tokens.refuse(self.tokens.since(start), complaint))
            }
        }
    }

    fn pointer(&mut self) -> Parsed<IrType> {
        let range = self.tokens.range();
        if self.tokens.take() == "void" {
            self.skip_qualifiers();
            if self.tokens.peek() != "*" {
                return Err(self.tokens.refuse(range, "is no value; for no arguments, write `()`"));
            }
        }
        let mut address_space = 0;
        if self.tokens.eat("addrspace") {
            self.tokens.expect("(")?;
            address_space = self.tokens.number("an address space", 0..=MAX_ADDRESS_SPACE)?;
            self.tokens.expect(")")?;
        }
        Ok(IrType::Pointer { address_space })
    }

    fn c_integer(&mut self) -> Parsed<Argument> {
        let start = self.tokens.range().start;
        let mut words = Vec::new();
        while c_types::SPECIFIERS.contains(&self.tokens.peek()) || self.tokens.peek() == "double" {
            words.push(self.tokens.take());
        }
        let complaint = match words[..] {
            ["long", "double"] => "differs between targets; write `f64`, `f80`, `f128` or `ppcf128`",
            _ => "is not a C type",
        };
        c_types::from_specifiers(&words)
            .ok_or_else(|| self.tokens.refuse(self.tokens.since(start), complaint))
    }

    fn single_word(&mut self) -> Parsed<Argument> {
        let range = self.tokens.range();
        let word = self.tokens.peek();
        if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(self.tokens.expected("a type"));
        }
        self.tokens.take();
        let Some(ty) = self.named_type(word) else {
            let common = ["i8", "i16", "i32", "i64", "f32", "f64", "ptr", "bool", "size_t"];
            let known = IR_FLOATS.iter().map(|(name, _)| *name).chain(c_types::SPECIFIERS).chain(common);
            let own: Vec<String> = self.opaque_types.iter().map(ToString::to_string).collect();
            let known = known.map(|name| -> &str { name }).chain(own.iter().map(String::as_str));
            return Err(self.tokens.refuse(range, &format!("is not a type{}", did_you_mean(word, known))));
        };
        self.within_size(ty, range.start)
    }

    pub(super) fn named_type(&self, word: &str) -> Option<Argument> {
        let float =
            IR_FLOATS.iter().find(|(name, _)| *name == word).map(|&(_, format)| ValueType::float(format));
        // IR writes `x86_mmx` for the value type `x86mmx`.
        let is_named = |ty: &ValueType| ty.to_string().replace('_', "") == word.replace('_', "");
        let value = float.or_else(|| ValueType::from_name(word));
        let value = value.or_else(|| self.opaque_types.iter().copied().find(is_named));
        value.map(Argument::from).or_else(|| c_types::from_name(word))
    }

    fn within_size(&self, argument: Argument, start: usize) -> Parsed<Argument> {
        match argument.ty {
            IrType::Value(ty) if ty.bits() > MAX_TYPE_BITS.into() => Err(self
                .tokens
                .refuse(self.tokens.since(start), &format!("is wider than {MAX_TYPE_BITS} bits"))),
            _ => Ok(argument),
        }
    }
}
