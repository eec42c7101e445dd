//! The tests of a queue, as text and as JSON.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use joust_core::Table;
use serde::{Deserialize, Serialize};

use super::test::Standing;
use super::{State, Test};
use crate::config::Revision;
use crate::report::narrow::{self, Align};
use crate::report::prose::{rounded, signed};
use crate::system::files::path_text;

const JSON_FORMAT: u32 = 1;
/// Git is asked about so many bases, those of the newest tests, as each takes a few processes.
const MOST_BASES: usize = 10;

/// The answer to every request to a queue: the tests that it concerned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listing {
    format: u32,
    pub(crate) tests: Vec<Row>,
}

/// A test at its latest stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) id: u64,
    revision: Option<String>,
    commit: Option<String>,
    base: Option<String>,
    base_commit: Option<String>,
    /// Whether the base's name means another commit by now, if that is known.
    base_moved: Option<bool>,
    priority: i64,
    stage: String,
    limit: String,
    folder: String,
    state: State,
    error: Option<String>,
    #[serde(flatten)]
    standing: Standing,
}

/// The commits that the names of bases mean now, by repository and name.
#[derive(Default)]
struct Bases(HashMap<[String; 2], Option<String>>);

impl Bases {
    fn has_moved(&mut self, base: &Revision) -> Option<bool> {
        if base.name.len() >= 7 && base.commit.starts_with(&base.name) {
            return Some(false);
        }
        let key = [base.repo.clone(), base.name.clone()];
        if self.0.len() >= MOST_BASES && !self.0.contains_key(&key) {
            return None;
        }
        let now = self.0.entry(key).or_insert_with(|| base.present_commit());
        now.as_ref().map(|now| *now != base.commit)
    }
}

impl Listing {
    /// No test runs unless the queue `is_worked`, whatever a killed process has left in the store.
    pub(super) fn of(folder: &Path, tests: Vec<Test>, is_worked: bool) -> Self {
        let mut bases = Bases::default();
        let row = |mut test: Test| {
            if test.state == State::Running && !is_worked {
                test.state = State::Waiting;
            }
            if test.state != State::Running {
                test.standing.seconds_left = None;
            }
            let base_moved = test.base.as_ref().and_then(|base| bases.has_moved(base));
            let folder = path_text(&folder.join(test.folder_name(test.stage)));
            let stage = test.latest_stage().clone();
            let (revision, commit) = test.revision.map(|it| (it.name, it.commit)).unzip();
            let (base, base_commit) = test.base.map(|it| (it.name, it.commit)).unzip();
            Row {
                id: test.id,
                revision,
                commit,
                base,
                base_commit,
                base_moved,
                priority: test.priority,
                stage: stage.name,
                limit: stage.limit,
                folder,
                state: test.state,
                error: test.error,
                standing: test.standing,
            }
        };
        let mut tests = Vec::from_iter(tests.into_iter().rev().map(row));
        tests.reverse();
        Self { format: JSON_FORMAT, tests }
    }
}

impl Listing {
    /// A row for each test, with the cause of any error, and the name of each test's folder.
    pub(crate) fn table(&self) -> (Table, Vec<OsString>) {
        let mut table = Table::new("", &Row::COLUMNS.map(|(heading, _)| heading));
        table.columns.push("cause".to_owned());
        for test in &self.tests {
            let cause = test.error.as_deref().map(narrow::gist);
            let cells = test.cells().into_iter().chain([cause.unwrap_or_default()]);
            table.rows.push(cells.map(Into::into).collect());
        }
        let folder = |test: &Row| Path::new(&test.folder).file_name().unwrap_or_default().into();
        (table, self.tests.iter().map(folder).collect())
    }
}

impl Row {
    const COLUMNS: [(&str, Align); 10] = [
        ("id", Align::Right),
        ("branch", Align::Left),
        ("stage", Align::Left),
        ("limit", Align::Left),
        ("state", Align::Left),
        ("games", Align::Right),
        ("LLR", Align::Right),
        ("Elo", Align::Right),
        ("left", Align::Right),
        ("base", Align::Left),
    ];

    fn cells(&self) -> [String; 10] {
        let Standing { games, llr, elo, elo_low, elo_high, seconds_left } = self.standing;
        let reach = elo_low.zip(elo_high).map(|(low, high)| format!(" ±{:.1}", (high - low) / 2.0));
        let base = self.base.as_ref().map(|name| match self.base_moved {
            Some(true) => format!("moved: {name}"),
            _ => name.clone(),
        });
        [
            Some(self.id.to_string()),
            self.revision.clone(),
            Some(self.stage.clone()),
            Some(self.limit.clone()),
            Some(self.state.name().to_owned()),
            Some(games.to_string()),
            llr.map(|llr| rounded(llr, 2)),
            elo.map(|_| signed(elo) + &reach.unwrap_or_default()),
            seconds_left.map(roughly),
            base,
        ]
        .map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
    }
}

/// A time in its largest unit of which it has two.
fn roughly(seconds: u64) -> String {
    let units = [(86_400, "d"), (3600, "h"), (60, "m")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, "s"));
    format!("{}{unit}", seconds.saturating_add(size / 2) / size)
}

impl fmt::Display for Listing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.tests.is_empty() {
            return writeln!(formatter, "No tests.");
        }
        let table = narrow::table(Row::COLUMNS, self.tests.iter().map(Row::cells));
        let cause = |row: &Row| Some(format!("{}: {}", row.id, row.error.as_ref()?));
        formatter.write_str(&narrow::with_causes(table, self.tests.iter().filter_map(cause)))
    }
}
