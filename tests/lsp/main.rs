//! Drives the built binary over standard input and output, as an editor does.

mod actions;
mod client;
mod completion;
mod corpus;
mod cpp;
mod diagnostics;
mod files;
mod hover;
mod lifecycle;
mod machines;
mod mistakes;
mod navigation;
mod preview;
mod project;
mod rename;
mod structure;
mod text;
mod typing;
