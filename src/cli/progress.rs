//! Progress on standard error: a bar on a terminal, and otherwise a plain line now and then.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::executor::{Event, Warning};

const PLAIN_INTERVAL: Duration = Duration::from_secs(5);
const PACE_KNOWN_AFTER: Duration = Duration::from_secs(2);
const LONG_RUN: Duration = Duration::from_secs(60);
pub(super) const MOST_WARNINGS: usize = 20;

/// Writes a line to standard error, which may have been closed.
pub(crate) fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub(crate) struct ProgressLine {
    bar: Option<ProgressBar>,
    /// When this launch began, and what was done by then.
    origin: (Instant, u64),
    last_line: Instant,
    warned: HashSet<String>,
}

/// Tells once how long a run will take, as soon as its first games have shown the pace.
#[derive(Default)]
struct Forecast {
    first_result: Option<Duration>,
    is_over: bool,
}

impl Forecast {
    /// The time for the games that are left, if that is long and is to be told now.
    fn due(&mut self, elapsed: Duration, played: u64, left: u64) -> Option<Duration> {
        if self.is_over || played == 0 {
            return None;
        }
        let first_result = *self.first_result.get_or_insert(elapsed);
        if elapsed < (2 * first_result).max(PACE_KNOWN_AFTER) {
            return None;
        }
        self.is_over = true;
        // The games in play are half done on average, and do not count yet.
        let per_game = (elapsed - first_result / 2).as_secs_f64() / played as f64;
        Duration::try_from_secs_f64(per_game * left as f64).ok().filter(|&time| time >= LONG_RUN)
    }
}

impl ProgressLine {
    pub(crate) fn new(done: u64) -> Self {
        let plain = anstream::AutoStream::choice(&io::stderr()) == anstream::ColorChoice::Never
            || !io::stderr().is_terminal();
        let style =
            ProgressStyle::with_template("{bar:24} {prefix}\n{wide_msg}").ok().filter(|_| !plain);
        let bar = style.map(|style| ProgressBar::new(1).with_style(style));
        // The first plain line comes early, so that a short run shows one too.
        let last_line =
            Instant::now().checked_sub(PLAIN_INTERVAL * 4 / 5).unwrap_or_else(Instant::now);
        Self { bar, origin: (Instant::now(), done), last_line, warned: HashSet::new() }
    }

    /// Measures the rate afresh, for another task.
    pub(crate) fn restart(&mut self) {
        self.origin = (Instant::now(), 0);
    }

    pub(crate) fn show(&mut self, done: u64, total: u64, unit: &str, status: &str) {
        let rate =
            done.saturating_sub(self.origin.1) as f64 / self.origin.0.elapsed().as_secs_f64();
        let pace = match Duration::try_from_secs_f64(total.saturating_sub(done) as f64 / rate) {
            Ok(left) => {
                let decimals = if rate < 10.0 { 2 } else { 0 };
                format!(", {rate:.decimals$}/s, ETA {:#}", HumanDuration(left))
            }
            Err(_) => String::new(),
        };
        let count = format!("{done}/{total} {unit}{pace}");
        if let Some(bar) = &self.bar {
            bar.set_length(total);
            bar.set_position(done);
            bar.set_prefix(count);
            bar.set_message(status.to_owned());
        } else if self.last_line.elapsed() >= PLAIN_INTERVAL {
            self.last_line = Instant::now();
            say(if status.is_empty() { count } else { format!("{count}, {status}") });
        }
    }

    /// Does some printing with the bar out of the way.
    pub(crate) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// Shows a warning, unless it or too many others have been shown.
    pub(crate) fn warn(&mut self, warning: &str) {
        if self.warned.len() < MOST_WARNINGS && self.warned.insert(warning.to_owned()) {
            self.aside(|| say(format_args!("warning: {warning}")));
            if self.warned.len() == MOST_WARNINGS {
                self.aside(|| say("further warnings go only to joust.log"));
            }
        }
    }
}

/// Shows a run's events.
#[derive(Default)]
pub(super) struct RunDisplay {
    /// A worker has none.
    folder: Option<PathBuf>,
    line: Option<ProgressLine>,
    forecast: Forecast,
}

impl RunDisplay {
    pub(super) fn of(folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()), ..Self::default() }
    }

    pub(super) fn show(&mut self, event: Event) {
        match (event, &mut self.line) {
            (Event::Progress(now), line) => {
                let is_exact = now.expected_games == now.planned_games;
                let unit = if is_exact { "games" } else { "games expected" };
                let line = line.get_or_insert_with(|| ProgressLine::new(now.games));
                let played = now.games.saturating_sub(line.origin.1);
                let left = now.expected_games.saturating_sub(now.games);
                if let Some(time) = self.forecast.due(line.origin.0.elapsed(), played, left) {
                    line.aside(|| {
                        say(format_args!(
                            "note: the remaining {left} {unit} will take about {}",
                            HumanDuration(time)
                        ));
                    });
                }
                line.show(
                    now.games,
                    now.expected_games.max(now.games),
                    unit,
                    &now.status.to_string(),
                );
            }
            (Event::Warning(warning @ Warning::Forfeit { pair, .. }), Some(line))
                if let Some(folder) = &self.folder =>
            {
                let command = super::rerun::command(folder, *pair);
                line.warn(&format!("{warning}; to see it again, run: {command}"));
            }
            (Event::Warning(warning), Some(line)) => line.warn(&warning.to_string()),
            (Event::Warning(warning), None) => say(format_args!("warning: {warning}")),
            (Event::Note(note), Some(line)) => line.aside(|| say(format_args!("note: {note}"))),
            (Event::Note(note), None) => say(format_args!("note: {note}")),
            (Event::NothingToPlay(folder), _) => {
                say(format_args!(
                    "{} is complete; nothing is left to play. To play afresh, name another folder \
                     with --out",
                    folder.display()
                ));
            }
            (Event::Counted(_) | Event::CountedEarlier(_), _) => {}
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Copies the log's events with this target to standard error, until the guard is dropped.
pub(super) fn show_events(target: &str) -> tracing::subscriber::DefaultGuard {
    use tracing_subscriber::prelude::*;

    let plain = tracing_subscriber::fmt::layer()
        .without_time()
        .with_level(false)
        .with_target(false)
        .with_writer(io::stderr);
    let wanted =
        tracing_subscriber::filter::Targets::new().with_target(target, tracing::Level::TRACE);
    tracing::subscriber::set_default(tracing_subscriber::registry().with(wanted).with(plain))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is told of a run whose games each take so long, with eight in play at once.
    fn forecasts(game_seconds: u64, games: u64) -> Vec<u64> {
        let mut forecast = Forecast::default();
        let told = (0..game_seconds * games / 8).filter_map(|second| {
            let played = second / game_seconds * 8;
            forecast.due(Duration::from_secs(second), played, games - played)
        });
        told.map(|time| time.as_secs()).collect()
    }

    #[test]
    fn a_long_run_is_told_once_how_long_it_will_take_and_a_short_one_never() {
        for game_seconds in [1, 60] {
            let [told] = forecasts(game_seconds, 8000)[..] else { panic!("it was not told once") };
            let truth = 1000 * game_seconds;
            assert!(told.abs_diff(truth) < truth * 3 / 10, "{told}");
        }
        assert!(forecasts(1, 400).is_empty());
    }
}
