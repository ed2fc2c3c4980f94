//! Reads the header of a function, and a call.

use super::module::Module;
use super::tokens::Parsed;
use super::{Dialect, Parser, is_attribute};
use crate::types::{Argument, Flags, IrType, Signature, ValueType, calling_convs};

/// Words before a result's type that say nothing about a call.
const PRELUDES: [&str; 28] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "weak",
    "common",
    "appending",
    "extern_weak",
    "linkonce_odr",
    "weak_odr",
    "external",
    "dso_preemptable",
    "dso_local",
    "default",
    "hidden",
    "protected",
    "dllimport",
    "dllexport",
    "fast",
    "nnan",
    "ninf",
    "nsz",
    "arcp",
    "contract",
    "afn",
    "reassoc",
    "addrspace",
    "unnamed_addr",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    /// As IR spells it, with a space in `cc 10`. `None` is C's.
    pub calling_conv: Option<String>,
    pub parameters: Signature,
    /// Without the `%`, and empty where there is none.
    pub parameter_names: Vec<String>,
    /// One value or none. It has a `...` if the function has, since that may choose another convention.
    pub results: Signature,
    /// The attributes that are strings, with those of its groups.
    pub attributes: Vec<(String, String)>,
    pub unknown_attributes: Vec<String>,
}

impl Function {
    /// `None` unless the text is a `define` or a `declare`, perhaps with the types that it names.
    pub fn pasted(text: &str, opaque_types: &[ValueType]) -> Option<Parsed<Self>> {
        Module::scan(text).first_function(opaque_types)
    }

    /// A pasted line, or else a list that stands for both the parameters and the results.
    pub fn typed(text: &str, opaque_types: &[ValueType]) -> Parsed<Self> {
        let of_list =
            |parameters: Signature| Self { results: parameters.clone(), parameters, ..Self::default() };
        Self::pasted(text, opaque_types).unwrap_or_else(|| Signature::parse(text, opaque_types).map(of_list))
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().rfind(|it| it.0 == key).map(|it| &*it.1)
    }
}

/// Without its sigil, its quotes and its escapes.
pub(super) fn plain_name(token: &str) -> String {
    let (inner, mut bytes) = (token.trim_start_matches(['@', '%']).trim_matches('"'), Vec::new());
    for (index, piece) in inner.split('\\').enumerate() {
        let escaped =
            piece.get(..2).filter(|_| index > 0).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(escaped.into_iter().chain(piece[2 * escaped.iter().len()..].bytes()));
    }
    // A leading 1 only says that the name is not to be mangled.
    String::from_utf8_lossy(bytes.strip_prefix(&[1]).unwrap_or(&bytes)).into_owned()
}

impl Parser<'_> {
    /// From after `define` or `declare` to the end of the parameters.
    pub(super) fn header(&mut self) -> Parsed<Function> {
        let mut function = self.result()?;
        if !self.tokens.peek().starts_with('@') {
            return Err(self.tokens.expected("the name of a function"));
        }
        function.name = plain_name(self.tokens.take());
        let parameters = self.list()?;
        Ok(self.finish(function, parameters))
    }

    /// From after `call` or `invoke`. `None` unless the callee is variadic.
    pub(super) fn call(&mut self) -> Parsed<Option<Function>> {
        let mut function = self.result()?;
        let named = if self.tokens.peek() == "(" { self.list()?.named } else { None };
        if named.is_none() || self.tokens.peek() == "asm" {
            return Ok(None);
        }
        let callee = self.tokens.take();
        function.name = if callee.starts_with('@') { plain_name(callee) } else { "(indirect)".to_owned() };
        if !callee.starts_with(['@', '%']) && callee.contains("cast") || callee == "inttoptr" {
            self.tokens.skip()?;
        }
        self.dialect = Dialect::Call;
        let arguments = self.list()?.arguments;
        let named = named.map(|named| named.min(arguments.len()));
        Ok(Some(self.finish(function, Signature { arguments, named })))
    }

    fn finish(&mut self, mut function: Function, parameters: Signature) -> Function {
        function.results.named = parameters.named.map(|_| function.results.arguments.len());
        let parameter_names = self.names.iter().map(|name| plain_name(name)).collect();
        let unknown_attributes = self.unknown_attributes.iter().map(|&it| it.to_owned()).collect();
        Function { parameters, parameter_names, unknown_attributes, ..function }
    }

    fn list(&mut self) -> Parsed<Signature> {
        self.names.clear();
        self.tokens.expect("(")?;
        let signature = if self.tokens.peek() == ")" { Signature::default() } else { self.arguments()? };
        self.tokens.expect(")").map(|()| signature)
    }

    /// The calling convention and the result, and all else that stands before the name.
    fn result(&mut self) -> Parsed<Function> {
        let (mut function, mut value) =
            (Function::default(), Argument::from(IrType::Pointer { address_space: 0 }));
        loop {
            let word = self.tokens.peek();
            let number = word.strip_prefix("cc").filter(|rest| rest.bytes().all(|it| it.is_ascii_digit()));
            if let Some(number) = number {
                self.tokens.take();
                function.calling_conv =
                    Some(format!("cc {}", if number.is_empty() { self.tokens.take() } else { number }));
            } else if word.starts_with('!') || PRELUDES.contains(&word) {
                self.tokens.take();
                self.skip_parentheses()?;
            } else if calling_convs::is_keyword(word) {
                function.calling_conv = Some(self.tokens.take().to_owned());
                self.skip_parentheses()?;
            } else if is_attribute(word) {
                self.attribute(&mut value)?;
            } else if self.is_result_type() {
                break;
            } else {
                self.unknown_attribute()?;
            }
        }
        let ty = match self.typed_pointer() {
            Some(pointer) => pointer,
            None if self.tokens.eat("void") => return Ok(function),
            None => self.ty(0)?,
        };
        function.results.arguments.push(Argument {
            attributes: value.attributes & (Flags::SEXT | Flags::ZEXT | Flags::NO_EXT | Flags::IN_REG),
            ..ty.into()
        });
        Ok(function)
    }

    /// A word that is no type we know is still one if the name follows it.
    fn is_result_type(&self) -> bool {
        let mut ahead = self.tokens;
        let word = ahead.take();
        word.starts_with(['%', '[', '{', '<'])
            || matches!(word, "void" | "ptr" | "target")
            || self.named_type(word).is_some()
            || ahead.peek().starts_with('@')
    }
}
