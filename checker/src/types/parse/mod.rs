//! Reads a signature.

mod c_types;
mod function;
mod module;
#[cfg(test)]
mod tests;
mod tokens;
mod types;

pub use function::Function;
pub use module::{Module, ModuleEntry};
use rustc_hash::FxHashMap;
use tokens::{Parsed, Tokens};

use super::signature::{ATTRIBUTES, WITH_POINTEE};
use super::{Argument, CInteger, DataLayout, Flags, IrType, Signature, SignatureError, ValueType};
use crate::spelling::{did_you_mean, nearest};

const MAX_BYTES: usize = 64 << 10;
/// Scalars and vectors in the whole signature, once aggregates are flattened.
const MAX_VALUES: u64 = 4096;
/// Types in one signature, with named ones written out.
const MAX_TYPES: usize = 200_000;
const MAX_POINTEE_VALUES: u64 = 1 << 32;

/// Attributes that say nothing about where a value goes, so that pasted IR is accepted.
const IGNORED_ATTRIBUTES: [&str; 21] = [
    "allocalign",
    "allocptr",
    "dead_on_return",
    "elementtype",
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
        match Function::pasted(text, opaque_types) {
            Some(function) => function.map(|it| it.parameters),
            None => Parser::new(Tokens::at(text, 0), opaque_types, &FxHashMap::default(), Dialect::Typed)
                .signature(),
        }
    }
}

/// Where a list of arguments stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    /// A person has typed it, so a word that is not known is a slip.
    Typed,
    /// The parameters of a `define` or a `declare`.
    Header,
    /// Each has a value.
    Call,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    opaque_types: &'a [ValueType],
    /// Each with the start of its definition.
    defined_types: &'a FxHashMap<&'a str, Tokens<'a>>,
    data_layout: Option<&'a DataLayout>,
    dialect: Dialect,
    budget: usize,
    /// Of each argument so far. It may be empty.
    names: Vec<&'a str>,
    unknown_attributes: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn new(
        tokens: Tokens<'a>,
        opaque_types: &'a [ValueType],
        defined_types: &'a FxHashMap<&'a str, Tokens<'a>>,
        dialect: Dialect,
    ) -> Self {
        let (names, unknown_attributes) = Default::default();
        Self {
            tokens,
            opaque_types,
            defined_types,
            data_layout: None,
            dialect,
            budget: MAX_TYPES,
            names,
            unknown_attributes,
        }
    }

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
        let is_of_c = c_types::is_start(self.tokens.peek());
        let (mut argument, mut name) = (self.extended_type(0)?, "");
        // C passes an unnamed `char` or `short` as an `int`.
        if is_unnamed && !argument.attributes.is_empty() {
            argument = IrType::C(CInteger::Int).into();
        }
        loop {
            let word = self.tokens.peek();
            match self.dialect {
                _ if matches!(word, "," | ")" | "") => break,
                _ if is_attribute(word) => self.attribute(&mut argument)?,
                Dialect::Call => self.tokens.skip()?,
                _ if word.starts_with('%') && name.is_empty() => name = &self.tokens.take()[1..],
                Dialect::Header => self.unknown_attribute()?,
                _ if word == "[" && is_of_c => {
                    self.tokens.skip()?;
                    argument = IrType::Pointer { address_space: 0 }.into();
                }
                _ if name.is_empty() && self.is_name(word, is_of_c) => name = self.tokens.take(),
                _ if word.starts_with(char::is_alphabetic) => self.attribute(&mut argument)?,
                _ => break,
            }
        }
        self.names.push(name);
        // The alignment of what a plain pointer points to moves nothing.
        if self.dialect != Dialect::Typed
            && !argument.attributes.intersects((WITH_POINTEE - Flags::SRET) | Flags::ALIGN_STACK)
        {
            argument.align = None;
        }
        Ok(argument)
    }

    /// The name of a C parameter. After a type that IR has too, a word that is nearly an attribute is a slip.
    fn is_name(&self, word: &str, is_of_c: bool) -> bool {
        let is_word = word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let is_type = self.named_type(word).is_some() || word == "ptr" || c_types::SPECIFIERS.contains(&word);
        is_word
            && !is_type
            && is_of_c
            && (word.len() < 5 || nearest(word, ATTRIBUTES.iter().map(|it| it.0)).is_none())
    }

    /// Passes over a word and its operands, or a string and its value.
    fn unknown_attribute(&mut self) -> Parsed<()> {
        let word = self.tokens.peek();
        if !word.starts_with(|c: char| c.is_alphabetic() || c == '"') {
            return Err(self.tokens.expected("an attribute"));
        }
        self.tokens.take();
        self.unknown_attributes.extend((!word.starts_with('"')).then_some(word));
        if self.tokens.eat("=") {
            self.tokens.take();
        }
        self.skip_parentheses()
    }

    fn attribute(&mut self, argument: &mut Argument) -> Parsed<()> {
        let range = self.tokens.range();
        let word = self.tokens.take();
        if word == "align" || word == "alignstack" {
            let align = self.alignment()?;
            argument.align =
                argument.align.filter(|_| argument.attributes.contains(Flags::ALIGN_STACK)).or(Some(align));
            argument.attributes |= if word == "align" { Flags::empty() } else { Flags::ALIGN_STACK };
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
        let (mut ahead, name) = (self.tokens, self.tokens.peek());
        ahead.take();
        let is_undefined = self.defined_types.get(name).is_none_or(|it| it.peek() == "opaque");
        if name.starts_with('%') && is_undefined && ahead.eat(")") {
            self.tokens = ahead;
            return Ok(IrType::Value(ValueType::from_record(name, 8)));
        }
        let pointee = self.ty(0)?;
        if pointee.leaf_count() > MAX_POINTEE_VALUES {
            return Err(self.tokens.refuse(self.tokens.since(start), "is too large"));
        }
        self.tokens.expect(")").map(|()| pointee)
    }

    fn skip_parentheses(&mut self) -> Parsed<()> {
        if self.tokens.peek() == "(" { self.tokens.skip() } else { Ok(()) }
    }
}

fn is_attribute(word: &str) -> bool {
    matches!(word, "align" | "alignstack")
        || IGNORED_ATTRIBUTES.contains(&word)
        || ATTRIBUTES.iter().any(|it| it.0 == word)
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
