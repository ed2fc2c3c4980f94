//! Compiles the generated parser.

fn main() {
    let files = ["src/parser.c", "src/scanner.c"];
    // Unoptimised, the lexer would slow every test down.
    cc::Build::new().include("src").files(files).opt_level(2).warnings(false).compile("tree-sitter-tablegen");
    for file in files {
        println!("cargo::rerun-if-changed={file}");
    }
}
