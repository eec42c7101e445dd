//! The table of a referee, which is started for each game and runs the players itself.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::Seed;
use tempfile::TempDir;

use super::Table;
use crate::error::{Error, Result};
use crate::job::{Cause, Conclusion, Forfeit, ForfeitCause, Payout, PlayedGame, Replay, Trace};
use crate::plan::{Definition, Placeholders, Plan, Program, RulesProgram};
use crate::player::{Fault, Position};
use crate::protocol::referee::{self, Reported};
use crate::referee::sitting::Sitting;

/// Stands in the seat of a withdrawn entrant, and exits at once.
const ABSENT: &str = "false";
const MOST_REPLAY_BYTES: u64 = 16 << 20;

pub(super) struct WholeGameTable {
    rules: RulesProgram,
    /// Where the referee writes its replays, once it has been asked for one.
    replays: Option<TempDir>,
    stop: Arc<AtomicBool>,
}

impl WholeGameTable {
    pub(super) fn new(rules: RulesProgram, stop: Arc<AtomicBool>) -> Self {
        Self { rules, replays: None, stop }
    }

    fn run_referee(&mut self, sitting: &Sitting) -> Result<(Reported, Option<Replay>)> {
        let definition = &sitting.plan.definition;
        if self.rules.writes_replays() && self.replays.is_none() {
            let failed = |source| Error::System { action: "make a folder for replays", source };
            self.replays = Some(TempDir::with_prefix("joust-").map_err(failed)?);
        }
        let replay = self.replays.as_ref().map(|folder| folder.path().join("replay"));
        let program = self.rules.program.in_slot(sitting.pool.slot, &definition.settings);
        let players = (0..sitting.lineup.len()).map(|seat| command_line(sitting, seat, &program));
        let placeholders = Placeholders {
            seed: RulesProgram::referee_seed(sitting.job.seed),
            start: sitting.opening.start.as_deref(),
            players: &Vec::from_iter(players),
            replay: replay.as_deref().unwrap_or(Path::new("")),
        };
        let arguments = placeholders.fill(&program.arguments_with(&definition.settings));

        let extension = self.rules.replay_extension().unwrap_or_default();
        let read = |output: &str| {
            let reported = Reported::read(output, definition.players)?;
            if reported.is_only_order && needs_points(definition) {
                return Err("gave only `ranks`, but this run goes by `points`".to_owned());
            }
            let replay = replay.map(|path| take_replay(&path.with_extension(extension)));
            let replay = replay
                .transpose()
                .map_err(|cause| format!("wrote a replay that cannot be kept: {cause}"))?;
            Ok((reported, replay.flatten()))
        };
        referee::run(&program, &arguments, Arc::clone(&self.stop), read).map_err(
            |fault| match fault {
                Fault::Stopped => Error::Interrupted,
                fault => Error::Engine { engine: "the referee".to_owned(), source: fault.into() },
            },
        )
    }

    /// All that tells a game from another with the same start. Its seed does not, unless the user
    /// says so, since a referee may ignore that. Nor do its log and its replay, which may hold times.
    fn digest(&self, reported: &Reported, job_seed: Seed) -> Seed {
        let varies = self.rules.whole_games.is_some_and(|games| games.varies);
        let points = Vec::from_iter(reported.seats.iter().map(|seat| seat.as_ref().ok()));
        let told = serde_json::json!([points, reported.reason, reported.particulars]);
        if varies { job_seed } else { Seed::default() }.labelled(&told.to_string())
    }
}

fn command_line(sitting: &Sitting, seat: usize, referee: &Program) -> String {
    let is_absent = sitting.job.absent.contains(&sitting.lineup[seat]);
    let engine = sitting.engine(seat);
    let Some(program) = engine.program().filter(|_| !is_absent) else { return ABSENT.to_owned() };
    let options = engine.options_with(&sitting.entrant(seat).options);
    program.in_slot(sitting.pool.slot, &options).command_line_from(&referee.dir, &options)
}

fn needs_points(definition: &Definition) -> bool {
    definition.players.goes_by_points() || definition.needs_margins()
}

/// Reads and removes the replay, if the referee has written one.
fn take_replay(path: &Path) -> io::Result<Option<Replay>> {
    // To open a named pipe could take for ever.
    match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a file")),
        _ => {}
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MOST_REPLAY_BYTES + 1).read_to_end(&mut bytes)?;
    std::fs::remove_file(path)?;
    if bytes.len() as u64 > MOST_REPLAY_BYTES {
        return Err(io::Error::other(format!("it is over {} MiB", MOST_REPLAY_BYTES >> 20)));
    }
    Ok(Some(bytes.into()))
}

impl Table for WholeGameTable {
    fn play(&mut self, sitting: Sitting) -> Result<PlayedGame> {
        let (reported, replay) = self.run_referee(&sitting)?;
        let Sitting { plan, job, lineup, opening, warnings, .. } = sitting;
        let trace = Trace { digest: self.digest(&reported, job.seed), replay, ..Trace::default() };
        let Reported { seats, reason, warning, .. } = reported;
        warnings.extend(warning.map(|warning| format!("the referee {warning}")));

        let exit = |(seat, outcome): (usize, &Result<f64, String>)| {
            if job.absent.contains(&lineup[seat]) {
                return Some((seat, Cause::Walkover));
            }
            let forfeit = Forfeit::new(ForfeitCause::Crash, outcome.as_ref().err()?);
            Some((seat, Cause::Forfeit(forfeit)))
        };
        let points = seats.iter().map(|outcome| outcome.clone().unwrap_or_default()).collect();
        let reason = reason.as_deref().unwrap_or("the referee's result");
        let game = PlayedGame::without_moves(
            plan.definition.players,
            &job.matchup,
            lineup,
            opening.start.clone(),
            Conclusion::by_rule(Payout::Points(points), reason),
            seats.iter().enumerate().filter_map(exit),
        );
        Ok(PlayedGame { trace: Some(trace), ..game })
    }

    fn set_up<'a>(
        &'a mut self,
        _: &'a Plan,
        _: Seed,
        _: Option<&str>,
    ) -> Result<Box<dyn Position + 'a>, Fault> {
        Err(Fault::Rules("are a referee's, and show no moves".to_owned()))
    }
}
