//! Finds the functions of a module of textual IR. Of a body it reads only the variadic calls.

use rustc_hash::FxHashMap;

use super::function::{Function, plain_name};
use super::tokens::{Parsed, Tokens};
use super::{Dialect, Parser};
use crate::types::{DataLayout, ValueType};

/// Something that is read only when it is asked for.
#[derive(Clone, Copy)]
struct Item<'a> {
    tokens: Tokens<'a>,
    line: usize,
}

/// A function that has been found, and not yet read.
pub struct ModuleEntry<'a> {
    pub name: String,
    header: Item<'a>,
    calls: Vec<Item<'a>>,
}

#[derive(Default)]
pub struct Module<'a> {
    pub triple: Option<String>,
    /// The module flag `target-abi`.
    pub abi: Option<String>,
    /// Without the intrinsics, which are never called.
    pub functions: Vec<ModuleEntry<'a>>,
    data_layout: Option<DataLayout>,
    types: FxHashMap<&'a str, Tokens<'a>>,
    groups: FxHashMap<&'a str, Tokens<'a>>,
}

impl ModuleEntry<'_> {
    pub fn line(&self) -> usize {
        self.header.line
    }
}

impl<'a> Module<'a> {
    pub fn scan(text: &'a str) -> Self {
        let (mut module, mut end) = (Self::default(), 0);
        for (whole, line) in text.split_inclusive('\n').zip(1..) {
            let (start, words) = (end, whole.trim_start_matches([' ', '\t', '\u{feff}']));
            end += whole.len();
            let tokens = || Tokens::at(text, start);
            match words.as_bytes().first() {
                Some(b'd') if words.starts_with("define") || words.starts_with("declare") => {
                    module.add_function(whole, Item { tokens: tokens(), line });
                    for (at, _) in whole.match_indices(" call ").filter(|it| whole[it.0..].contains("...)")) {
                        module.add_call(Item { tokens: Tokens::at(&text[..end], start + at), line });
                    }
                }
                Some(b'%') if words.contains("= type ") => module.add_definition(tokens()),
                Some(b'a' | b't') if words.starts_with("attributes") || words.starts_with("target") => {
                    module.add_definition(tokens())
                }
                Some(b'!') if words.contains("!\"target-abi\"") => {
                    module.abi = words.split('"').nth(3).map(str::to_owned)
                }
                Some(b'!' | b'@' | b';') | None => {}
                Some(_) if words.contains("...)") => {
                    module.add_call(Item { tokens: Tokens::at(&text[..end], start), line })
                }
                Some(_) => {}
            }
        }
        module
    }

    /// The first `@name` in a piece of IR.
    pub fn first_global_in(text: &str) -> Option<String> {
        Some(plain_name(Tokens::at(text, text.find('@')?).peek()))
    }

    fn add_function(&mut self, text: &str, mut header: Item<'a>) {
        let name = Self::first_global_in(text).unwrap_or_default();
        if matches!(header.tokens.take(), "define" | "declare") && !name.starts_with("llvm.") {
            self.functions.push(ModuleEntry { name, header, calls: Vec::new() });
        }
    }

    fn add_definition(&mut self, mut tokens: Tokens<'a>) {
        match [(); 3].map(|()| tokens.take()) {
            [name, "=", "type"] => _ = self.types.insert(name, tokens),
            ["attributes", group, "="] if tokens.eat("{") => _ = self.groups.insert(group, tokens),
            ["target", "triple", "="] => self.triple = Some(plain_name(tokens.take())),
            ["target", "datalayout", "="] => self.data_layout = plain_name(tokens.take()).parse().ok(),
            _ => {}
        }
    }

    fn add_call(&mut self, mut call: Item<'a>) {
        // At most `%result = musttail` stands before it.
        if (0..4).any(|_| matches!(call.tokens.take(), "call" | "invoke")) {
            self.functions.last_mut().into_iter().for_each(|function| function.calls.push(call));
        }
    }

    fn parser<'p>(&'p self, item: Item<'p>, opaque_types: &'p [ValueType]) -> Parser<'p> {
        Parser {
            data_layout: self.data_layout.as_ref(),
            ..Parser::new(item.tokens, opaque_types, &self.types, Dialect::Header)
        }
    }

    pub(super) fn first_function(&self, opaque_types: &[ValueType]) -> Option<Parsed<Function>> {
        self.functions.first().map(|entry| self.function(entry, opaque_types))
    }

    pub fn function(&self, entry: &ModuleEntry<'a>, opaque_types: &[ValueType]) -> Parsed<Function> {
        let mut parser = self.parser(entry.header, opaque_types);
        let mut function = parser.header()?;
        self.add_attributes(parser.tokens, true, &mut function.attributes);
        Ok(function)
    }

    /// The callee of each, with the operands for parameters, after its line.
    pub fn calls(
        &self,
        entry: &ModuleEntry<'a>,
        opaque_types: &[ValueType],
    ) -> Vec<(usize, Parsed<Function>)> {
        let read = |&item: &Item<'a>| {
            let callee = self.parser(item, opaque_types).call().transpose()?;
            let is_intrinsic = callee.as_ref().is_ok_and(|it| it.name.starts_with("llvm."));
            (!is_intrinsic).then_some((item.line, callee))
        };
        entry.calls.iter().filter_map(read).collect()
    }

    /// Those from here to the end of the line.
    fn add_attributes(
        &self,
        mut tokens: Tokens<'_>,
        may_name_groups: bool,
        attributes: &mut Vec<(String, String)>,
    ) {
        while !tokens.is_at_line_end() && !matches!(tokens.peek(), "{" | "}") {
            let word = tokens.take();
            if word.starts_with('"') && tokens.eat("=") {
                attributes.push((plain_name(word), plain_name(tokens.take())));
            } else if let Some(&group) = self.groups.get(word).filter(|_| may_name_groups) {
                self.add_attributes(group, false, attributes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn a_call_may_stand_on_the_line_of_its_function() {
        let text = "define void @f() { call void (ptr, ...) @g(ptr null, i32 1) ret void }";
        assert_eq!(described(text), ["f() -> ()", "g(ptr, ..., i32) -> (...)"]);
    }

    fn described(text: &str) -> Vec<String> {
        let module = Module::scan(text);
        let describe = |it: Function| {
            format!(
                "{} {}({}) -> ({})",
                it.calling_conv.unwrap_or_default(),
                it.name,
                it.parameters,
                it.results
            )
            .trim()
            .to_owned()
        };
        let of_entry = |entry| {
            let calls = module.calls(entry, &[]).into_iter().map(|it| it.1);
            [module.function(entry, &[])]
                .into_iter()
                .chain(calls)
                .map(|it| it.map_or_else(|error| error.message, describe))
                .collect_vec()
        };
        module.functions.iter().flat_map(of_entry).collect()
    }

    #[test]
    fn reads_what_clang_writes() {
        let text = r#"target datalayout = "e-p:32:32"
%"struct.a b" = type { i32, %inner }
%inner = type <{ i8, [2 x double] }>
@.str = constant [9 x i8] c"call ...)"
define dso_local noundef zeroext i1 @"\01f g"(ptr dead_on_unwind noalias sret(%inner) align 8 %0, ptr noundef byval(%"struct.a b") align 4 %s,
    [2 x float] alignstack(8) %"x y", <2 x ptr> %v) local_unnamed_addr #0 !dbg !3 {
  %r = tail call i32 (ptr, ...) @printf(ptr noundef nonnull getelementptr inbounds ([9 x i8], ptr @.str, i32 0, i32 1), double -1.0e+00, <2 x i32> <i32 1, i32 2>) #1
  call void (...) @llvm.fake.use(i32 %r)
  ret i1 true
}
declare !dbg !4 range(i32 0, 2) cc10 { i64, double } @g(i32 allocalign, ...)
declare void @llvm.dbg.value(metadata, metadata, metadata)"#;
        let expected = [
            "f g(ptr sret(<{i8, [2 x f64]}>), ptr byval({i32, <{i8, [2 x f64]}>}) align 4, [2 x f32] alignstack(8), v2i32) -> (i1 zeroext)",
            "printf(ptr, ..., f64, v2i32) -> (i32, ...)",
            "cc 10 g(i32, ...) -> ({i64, f64}, ...)",
        ];
        assert_eq!(described(text), expected);
    }

    #[test]
    fn reads_typed_pointers() {
        let text = "%list = type { %list*, i32 }
            define x86_stdcallcc void (i32)* @signal(%list* byval(%list) %l, i32 (i8*, ...)* %f, i8 addrspace(1)* %p, %other** %o) {
              call void (i32, ...) bitcast (void (...)* @old to void (i32, ...)*)(i32 1, i8* null)
              call void @takes(i32 (i8*, ...)* %f)
            }";
        let expected = [
            "x86_stdcallcc signal(ptr byval({ptr, i32}), ptr, ptr addrspace(1), ptr) -> (ptr)",
            "(indirect)(i32, ..., ptr) -> (...)",
        ];
        assert_eq!(described(text), expected);
    }

    #[test]
    fn attributes_come_from_groups_and_unknown_ones_are_kept() {
        let module = Module::scan(
            "declare shiny i8 @f(ptr sparkly(1, 2) \"a\"=\"b\") #0 \"k\"=\"v\"\nattributes #0 = { cold \"target-cpu\"=\"z\" }",
        );
        let function = module.function(&module.functions[0], &[]).unwrap();
        assert_eq!([function.attribute("target-cpu"), function.attribute("k")], [Some("z"), Some("v")]);
        assert_eq!(function.unknown_attributes, ["shiny", "sparkly"]);
    }

    #[test]
    fn a_type_that_holds_itself_or_doubles_without_end_is_refused() {
        assert!(described("%a = type { %a }\ndeclare void @f(%a)")[0].contains("nested more than"));
        let doubling = (0..25).map(|n| format!("%t{} = type {{ %t{n}, %t{n} }}\n", n + 1)).join("");
        assert_eq!(
            described(&format!("%t0 = type {{}}\n{doubling}declare void @f(%t25)")),
            ["the types are too large"]
        );
    }
}
