//! DDS as a peer: its test lists, and its library behind a small driver.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use joust_bridge::Deal;
use tempfile::TempDir;

/// A file of the public bridge data beside the checkout.
pub(crate) fn shared(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/bridge").join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

pub(crate) struct Case {
    pub(crate) deal: Deal,
    pub(crate) table: [[u8; 4]; 5],
}

pub(crate) fn numbers(line: &str) -> Vec<usize> {
    line.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

fn table_in(line: &str) -> [[u8; 4]; 5] {
    let tricks = numbers(line);
    std::array::from_fn(|strain| std::array::from_fn(|seat| tricks[4 * strain + seat] as u8))
}

/// The lines of a list that start with a word.
pub(crate) fn lines_of(path: &Path, word: &str) -> Vec<String> {
    let text = std::fs::read_to_string(path).expect("the list can be read");
    text.lines().filter_map(|line| Some(line.strip_prefix(word)?.to_owned())).collect()
}

pub(crate) fn read_list(path: &Path) -> Vec<Case> {
    let case = |(deal, table): (&String, &String)| Case {
        deal: deal.split('"').nth(1).unwrap().parse().unwrap(),
        table: table_in(table),
    };
    lines_of(path, "PBN ").iter().zip(&lines_of(path, "TABLE ")).map(case).collect()
}

pub(crate) struct Driver {
    process: Child,
    answers: BufReader<ChildStdout>,
    _folder: TempDir,
}

impl Driver {
    pub(crate) fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bridge/dds_driver.c");
        let program = folder.path().join("driver");
        let built =
            Command::new("cc").arg(source).args(["-O2", "-ldds", "-o"]).arg(&program).status();
        assert!(built.is_ok_and(|status| status.success()), "the driver needs cc and libdds-dev");
        let mut command = Command::new(program);
        command.current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process, _folder: folder }
    }

    /// Its answer to a line, and the CPU seconds that it took.
    pub(crate) fn ask(&mut self, question: &str) -> (String, f64) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{question}").unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let seconds = line.split_whitespace().last().unwrap().parse().unwrap();
        (line, seconds)
    }

    /// A full deal's table, and the CPU seconds that it took.
    pub(crate) fn table(&mut self, deal: &Deal) -> ([[u8; 4]; 5], f64) {
        let (line, seconds) = self.ask(&deal.to_string());
        (table_in(&line), seconds)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        let _ = self.process.wait();
    }
}
