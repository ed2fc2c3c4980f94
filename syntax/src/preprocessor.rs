//! `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`.

use std::collections::HashSet;

use crate::{Range, Skim, SyntaxError};

/// The names defined so far. One set serves a root and all that it includes.
pub type Macros = HashSet<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    Define,
    Ifdef,
    Ifndef,
    Else,
    Endif,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub range: Range,
    /// The macro's name, or empty.
    pub name: Range,
}

/// Runs the directives of one inclusion of one file, in step with a walk over its entries.
#[derive(Debug)]
pub struct Preprocessor<'a> {
    text: &'a str,
    pending: &'a [Directive],
    open: Vec<Conditional>,
    /// Where the text now being skipped began, and how many conditionals were open there.
    skipping: Option<(u32, usize)>,
    inactive: Vec<Range>,
    errors: Vec<SyntaxError>,
}

#[derive(Debug)]
struct Conditional {
    range: Range,
    has_else: bool,
}

/// What the directives of a whole file came to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Preprocessed {
    /// The skipped text, in order.
    pub inactive: Vec<Range>,
    pub errors: Vec<SyntaxError>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(text: &'a str, skim: &'a Skim) -> Self {
        let pending = &skim.directives;
        Self { text, pending, open: Vec::new(), skipping: None, inactive: Vec::new(), errors: Vec::new() }
    }

    /// Runs the directives before `offset`, and tells whether the text there counts.
    /// Call it with the start of each entry in turn, and follow an `include` before going on.
    pub fn advance(&mut self, offset: u32, macros: &mut Macros) -> bool {
        while let Some(directive) = self.pending.first().filter(|next| next.range.start < offset) {
            self.pending = &self.pending[1..];
            self.run(directive, macros);
        }
        self.skipping.is_none()
    }

    /// Runs the remaining directives.
    pub fn finish(mut self, macros: &mut Macros) -> Preprocessed {
        self.advance(u32::MAX, macros);
        if let Some((start, _)) = self.skipping {
            self.inactive.push(Range { start, end: self.text.len() as u32 });
        }
        let unclosed = self.open.iter().map(|open| SyntaxError::new(open.range, "this has no `#endif`"));
        self.errors.extend(unclosed);
        Preprocessed { inactive: self.inactive, errors: self.errors }
    }

    fn run(&mut self, directive: &Directive, macros: &mut Macros) {
        let Directive { kind, range, name } = *directive;
        let name = name.of(self.text);
        if name.is_empty() && !matches!(kind, DirectiveKind::Else | DirectiveKind::Endif) {
            self.errors.push(SyntaxError::new(range, "expected a macro's name"));
        }
        match kind {
            DirectiveKind::Define if self.skipping.is_some() => {}
            DirectiveKind::Define => drop(macros.insert(name.to_owned())),
            DirectiveKind::Ifdef | DirectiveKind::Ifndef => {
                self.open.push(Conditional { range, has_else: false });
                if macros.contains(name) != (kind == DirectiveKind::Ifdef) {
                    self.skip_after(range);
                }
            }
            DirectiveKind::Else => self.run_else(range),
            DirectiveKind::Endif => {
                self.resume_at(range);
                if self.open.pop().is_none() {
                    self.errors.push(SyntaxError::new(range, "this `#endif` has no `#ifdef` or `#ifndef`"));
                }
            }
        }
    }

    fn run_else(&mut self, range: Range) {
        let Some(conditional) = self.open.last_mut() else {
            return self.errors.push(SyntaxError::new(range, "this `#else` has no `#ifdef` or `#ifndef`"));
        };
        if std::mem::replace(&mut conditional.has_else, true) {
            self.errors.push(SyntaxError::new(range, "this is a second `#else`; expected `#endif`"));
        } else if self.skipping.is_some() {
            self.resume_at(range);
        } else {
            self.skip_after(range);
        }
    }

    fn skip_after(&mut self, directive: Range) {
        self.skipping.get_or_insert((directive.end, self.open.len()));
    }

    /// Only the conditional that began the skipping can end it.
    fn resume_at(&mut self, directive: Range) {
        if let Some((start, _)) = self.skipping.take_if(|&mut (_, depth)| depth == self.open.len()) {
            self.inactive.push(Range { start, end: directive.start });
        }
    }
}
