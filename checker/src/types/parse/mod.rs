//! Reads a signature.

mod c_types;
#[cfg(test)]
mod tests;
mod tokens;

use tokens::{Parsed, Tokens};

use super::ir_type::IR_FLOATS;
use super::signature::{ATTRIBUTES, WITH_POINTEE};
use super::{Argument, CInteger, Flags, IrType, Shape, Signature, SignatureError, ValueType};
use crate::spelling::did_you_mean;

const MAX_BYTES: usize = 64 << 10;
const MAX_NESTING: usize = 32;
/// Scalars and vectors in the whole signature, once aggregates are flattened.
const MAX_VALUES: u64 = 4096;
const MAX_TYPE_BITS: u32 = 1 << 16;
const MAX_POINTEE_VALUES: u64 = 1 << 32;
const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// Attributes that say nothing about where a value goes, so that pasted IR is accepted.
const IGNORED_ATTRIBUTES: [&str; 17] = [
    "noundef",
    "nonnull",
    "noalias",
    "nocapture",
    "nofree",
    "readnone",
    "readonly",
    "writeonly",
    "writable",
    "immarg",
    "dead_on_unwind",
    "captures",
    "dereferenceable",
    "dereferenceable_or_null",
    "initializes",
    "nofpclass",
    "range",
];

impl Signature {
    /// `opaque_types` are the backend's own types, such as `x86mmx`, which may be named too.
    pub fn parse(text: &str, opaque_types: &[ValueType]) -> Result<Self, SignatureError> {
        if text.len() > MAX_BYTES {
            let message = format!("the signature is longer than {} KiB", MAX_BYTES >> 10);
            return Err(SignatureError { message, range: 0..0 });
        }
        Parser { tokens: Tokens::new(text), opaque_types }.signature()
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    opaque_types: &'a [ValueType],
}

impl Parser<'_> {
    fn signature(&mut self) -> Parsed<Signature> {
        let end = if self.tokens.eat("(") { ")" } else { "" };
        let signature = if self.tokens.peek() == end { Signature::default() } else { self.arguments()? };
        if self.tokens.peek() != end {
            return Err(self.tokens.expected(if end.is_empty() { "`,`" } else { "`,` or `)`" }));
        }
        self.tokens.take();
        if self.tokens.peek().is_empty() { Ok(signature) } else { Err(self.tokens.expected("nothing more")) }
    }

    fn arguments(&mut self) -> Parsed<Signature> {
        let mut signature = Signature::default();
        let mut values = 0u64;
        loop {
            let start = self.tokens.range().start;
            if self.tokens.eat("...") {
                if signature.named.replace(signature.arguments.len()).is_some() {
                    return Err(self.tokens.refuse(self.tokens.since(start), "may stand only once"));
                }
            } else {
                let argument = self.argument(signature.named.is_some())?;
                values = values.saturating_add(argument.ty.leaf_count());
                signature.arguments.push(argument);
            }
            if values > MAX_VALUES {
                let complaint = format!("takes the signature past {MAX_VALUES} values");
                return Err(self.tokens.refuse(self.tokens.since(start), &complaint));
            }
            if !self.tokens.eat(",") {
                return Ok(signature);
            }
        }
    }

    fn argument(&mut self, is_unnamed: bool) -> Parsed<Argument> {
        let mut argument = self.extended_type(0)?;
        // C passes an unnamed `char` or `short` as an `int`.
        if is_unnamed && !argument.attributes.is_empty() {
            argument = IrType::C(CInteger::Int).into();
        }
        while self.tokens.peek().starts_with(char::is_alphabetic) {
            self.attribute(&mut argument)?;
        }
        if self.tokens.peek().starts_with('%') {
            self.tokens.take();
        }
        Ok(argument)
    }

    fn attribute(&mut self, argument: &mut Argument) -> Parsed<()> {
        let range = self.tokens.range();
        let word = self.tokens.take();
        if word == "align" {
            argument.align = Some(self.alignment()?);
            return Ok(());
        }
        if IGNORED_ATTRIBUTES.contains(&word) {
            return self.skip_parentheses();
        }
        let Some(&(_, flag)) = ATTRIBUTES.iter().find(|(name, _)| *name == word) else {
            let hint = match self.named_type(word) {
                Some(_) => "; is a comma missing before it?".to_owned(),
                None => did_you_mean(word, ATTRIBUTES.iter().map(|(name, _)| *name).chain(["align"])),
            };
            return Err(self.tokens.refuse(range, &format!("is not an attribute{hint}")));
        };
        if let Some(complaint) = misfit(argument, flag) {
            return Err(self.tokens.refuse(range, &complaint));
        }
        argument.attributes |= flag;
        // Only the size of an `sret` pointee never matters.
        if WITH_POINTEE.contains(flag) && (flag != Flags::SRET || self.tokens.peek() == "(") {
            argument.pointee = Some(self.pointee()?);
        }
        Ok(())
    }

    fn alignment(&mut self) -> Parsed<u32> {
        let in_parentheses = self.tokens.eat("(");
        let range = self.tokens.range();
        let align = self.tokens.number("an alignment", 1..=1 << 30)?;
        if !align.is_power_of_two() {
            return Err(self.tokens.refuse(range, "is not a power of two"));
        }
        if in_parentheses {
            self.tokens.expect(")")?;
        }
        Ok(align)
    }

    fn pointee(&mut self) -> Parsed<IrType> {
        if !self.tokens.eat("(") {
            return Err(self.tokens.expected("a type in parentheses"));
        }
        let start = self.tokens.range().start;
        let pointee = self.ty(0)?;
        if pointee.leaf_count() > MAX_POINTEE_VALUES {
            return Err(self.tokens.refuse(self.tokens.since(start), "is too large"));
        }
        self.tokens.expect(")").map(|()| pointee)
    }

    fn skip_parentheses(&mut self) -> Parsed<()> {
        let mut depth = usize::from(self.tokens.eat("("));
        while depth > 0 {
            match self.tokens.take() {
                "" => return Err(self.tokens.expected("`)`")),
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn ty(&mut self, depth: usize) -> Parsed<IrType> {
        Ok(self.extended_type(depth)?.ty)
    }

    /// A type, with the extension that its C spelling implies.
    fn extended_type(&mut self, depth: usize) -> Parsed<Argument> {
        if depth > MAX_NESTING {
            let complaint = format!("is nested more than {MAX_NESTING} deep");
            return Err(self.tokens.refuse(self.tokens.range(), &complaint));
        }
        self.skip_qualifiers();
        let mut ty = match self.tokens.peek() {
            "[" => self.array(depth)?.into(),
            "{" => self.structure(false, depth)?.into(),
            "<" => self.vector_or_packed(depth)?.into(),
            "ptr" | "void" => self.pointer()?.into(),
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
        match self.ty(depth + 1)? {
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
        if !word.starts_with(|c: char| c.is_alphabetic() || "_%".contains(c)) {
            return Err(self.tokens.expected("a type"));
        }
        self.tokens.take();
        let Some(ty) = self.named_type(word) else {
            let common = ["i8", "i16", "i32", "i64", "f32", "f64", "ptr", "bool", "size_t"];
            let known = IR_FLOATS.iter().map(|(name, _)| *name).chain(c_types::SPECIFIERS).chain(common);
            return Err(self.tokens.refuse(range, &format!("is not a type{}", did_you_mean(word, known))));
        };
        self.within_size(ty, range.start)
    }

    fn named_type(&self, word: &str) -> Option<Argument> {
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

/// Why IR would not allow this attribute here.
fn misfit(argument: &Argument, flag: Flags) -> Option<String> {
    if WITH_POINTEE.contains(flag) && !matches!(argument.ty, IrType::Pointer { .. }) {
        return Some(format!("needs a `ptr`, not `{}`", argument.ty));
    }
    let exclusive = [Flags::ZEXT | Flags::SEXT | Flags::NO_EXT, WITH_POINTEE];
    let rivals = exclusive.into_iter().find(|group| group.contains(flag))? & (argument.attributes - flag);
    let (rival, _) = ATTRIBUTES.iter().find(|(_, other)| rivals.contains(*other))?;
    Some(format!("conflicts with `{rival}`"))
}
