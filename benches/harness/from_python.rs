//! `joust.compare` against a plain loop. The `python3` on the path needs `open_spiel`.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::support::{JOUST, project};

pub(crate) fn against_a_plain_loop() {
    let own = Path::new(JOUST).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([own].into_iter().chain(env::split_paths(&path))).unwrap();
    let mut python = Command::new("python3");
    python.arg("-B").arg(project("benches/harness/from_python.py"));
    python.env("PATH", path).env("PYTHONPATH", project("python"));
    assert!(python.status().unwrap().success());
}
