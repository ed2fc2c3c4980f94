//! Holds the built binary against LLVM's own tools. All of these tests are ignored by default:
//!
//! - `cargo test --test llvm -- --ignored llvm_` needs llvm-19, llvm-19-dev and a C++ compiler.
//! - `cargo test --test llvm -- --ignored corpus_` also needs the folder that holds LLVM 19's
//!   lib/Target and include, in `CCLINT_LLVM`.
//!
//! `CCLINT_SEED` picks other random cases, and `CCLINT_LLC` names the llc of another checkout.

mod abis;
mod ccstate;
mod diff;
mod document;
mod evaluator;
mod findings;
mod functions;
mod model;
mod reproducers;
mod subtargets;
mod tools;
