//! The tests' own helpers can fail.

use std::process::Command;

use crate::support::{Outcome, Sandbox};

const PANIC: &str = "thread 'main' panicked at engines/go/src/lib.rs:1:1";

#[test]
#[should_panic(expected = "holds no run")]
fn a_missing_run_is_not_counted_as_empty() {
    Sandbox::new().stored("nowhere");
}

#[test]
#[should_panic(expected = "cannot read")]
fn a_damaged_run_is_not_taken_for_one_that_has_yet_to_begin() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.stored_if_begun("run"), None);
    sandbox.write("run/games.sqlite", "This text is no database.");
    sandbox.stored_if_begun("run");
}

#[test]
#[should_panic(expected = "engines/go")]
fn a_panic_in_an_engine_is_noticed() {
    Outcome::of(Command::new("sh").args(["-c", "echo \"$0\" >&2", PANIC]));
}

#[test]
#[should_panic(expected = "engines/go")]
fn a_panic_in_the_background_is_noticed() {
    let sandbox = Sandbox::new();
    drop(sandbox.start_logged("--version", &sandbox.path("log")));
    sandbox.write("log", PANIC);
}

#[test]
#[should_panic(expected = "the process failed")]
fn a_failed_command_has_no_peak_memory() {
    Sandbox::new().start("run nowhere.toml").peak_mib();
}
