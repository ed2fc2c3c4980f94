//! Reads a signature.

mod c_types;
#[cfg(test)]
mod tests;
mod tokens;
mod types;

use tokens::{Parsed, Tokens};

use super::signature::{ATTRIBUTES, WITH_POINTEE};
use super::{Argument, CInteger, Flags, IrType, Signature, SignatureError, ValueType};
use crate::spelling::did_you_mean;

const MAX_BYTES: usize = 64 << 10;
/// Scalars and vectors in the whole signature, once aggregates are flattened.
const MAX_VALUES: u64 = 4096;
const MAX_POINTEE_VALUES: u64 = 1 << 32;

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
