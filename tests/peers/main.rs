//! Checks against other programs, which `.ci/slow` runs.

mod fastchess;
mod go;
#[path = "../cli/patterns.rs"]
mod patterns;
#[expect(dead_code, reason = "the other tests use more of it")]
#[path = "../cli/support.rs"]
mod support;
mod xboard;
