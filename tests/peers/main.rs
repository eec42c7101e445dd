//! Checks against other chess programs, which `.ci/slow` runs.

mod fastchess;
#[path = "../cli/patterns.rs"]
mod patterns;
#[expect(dead_code, reason = "the other tests use more of it")]
#[path = "../cli/support.rs"]
mod support;
mod xboard;
