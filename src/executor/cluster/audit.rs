//! Checks what comes over the network, in both directions, before it is believed.

use joust_core::text::quoted;
use joust_core::{GameRecord, Invalid, Opening};

use super::speed::FACTORS;
use crate::error::Result;
use crate::job::{Job, Matchup, PlayedPair};
use crate::plan::{Definition, EngineKind, Plan};
use crate::referee::{JobOpening, Table};

/// A job may name only the worker's own engines, and set only tuned options, to their own values.
pub(super) fn job(job: &Job, definition: &Definition) -> Result<(), Invalid> {
    if !job.matchup.is_well_formed(definition.players)
        || job.memories.len() != job.matchup.entrants.len()
    {
        return Err(Invalid::new("its entrants do not fill the game's seats"));
    }
    for entrant in &job.matchup.entrants {
        if definition.engines.iter().all(|engine| engine.name != entrant.engine) {
            return Err(Invalid::new(format!(
                "the worker's file has no engine {}",
                quoted(&entrant.engine)
            )));
        }
        let ranges = definition.varied_options(&entrant.engine);
        for (name, value) in entrant.options.iter() {
            if !ranges.iter().any(|range| range.name == name && range.allows(value)) {
                return Err(Invalid::new(format!(
                    "the worker's file does not let {} be {}",
                    quoted(name),
                    quoted(&value.to_string())
                )));
            }
        }
    }
    Ok(())
}

/// A result must be of the job that was handed out, and its games must replay at this machine's
/// own table. The outer error is a failure of that table, for which no worker is to blame.
pub(super) fn result(
    played: &mut PlayedPair,
    job: &Job,
    plan: &Plan,
    table: &mut dyn Table,
) -> Result<Result<(), Invalid>> {
    let opening = JobOpening::of(job, plan, table)?.opening;
    let mut verdict = check_job(played, job, &opening, plan);
    for game in &mut played.games {
        if verdict.is_ok() {
            verdict = table.verify(plan, job.seed, game)?;
        }
    }
    Ok(verdict)
}

fn check_job(
    played: &PlayedPair,
    job: &Job,
    opening: &Opening,
    plan: &Plan,
) -> Result<(), Invalid> {
    let Matchup { entrants, lineups, .. } = &job.matchup;
    // Only the memories may differ.
    if (Job { memories: job.memories.clone(), ..played.job.clone() }) != *job
        || played.games.len() != lineups.len()
        || played.job.memories.len() != entrants.len()
    {
        return Err(Invalid::new("it does not match the job that was handed out"));
    }
    if played.scale.map(|factor| FACTORS.contains(&factor)) != plan.definition.scale.then_some(true)
    {
        return Err(Invalid::new("its times were not scaled as `limit.scale` says"));
    }
    for (game, lineup) in played.games.iter().zip(lineups) {
        if !game
            .seats
            .iter()
            .map(|seat| &seat.name)
            .eq(lineup.iter().map(|&entrant| &entrants[entrant].name))
        {
            return Err(Invalid::new("a game has other players"));
        }
        check_opening(&game.record, opening)?;
    }
    for (entrant, (before, after)) in
        entrants.iter().zip(job.memories.iter().zip(&played.job.memories))
    {
        let engine = plan.definition.engine(&entrant.engine);
        let readable = match (&engine.kind, after) {
            (EngineKind::Builtin { bot, .. }, Some(memory)) if engine.learns() => plan
                .rules
                .info()
                .bot(bot)
                .ok()
                .and_then(|bot| bot.beliefs)
                .is_some_and(|read| read(memory).is_ok()),
            _ => before == after,
        };
        if !readable {
            return Err(Invalid::new(format!(
                "the memory of {} is not one that it could have",
                quoted(&entrant.name)
            )));
        }
    }
    Ok(())
}

fn check_opening(record: &GameRecord, opening: &Opening) -> Result<(), Invalid> {
    let begins =
        record.moves.iter().take(record.opening_length).map(|mv| &mv.text).eq(&opening.moves);
    if record.start != opening.start || record.opening_length != opening.moves.len() || !begins {
        return Err(Invalid::new("a game has another opening"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use joust_core::{Seed, Value};

    use super::*;
    use crate::Registry;
    use crate::job::{Cause, Entrant};
    use crate::plan::Seating;
    use crate::referee::{Referee, open_table};

    fn plan_and_job() -> (Plan, Job) {
        let text = "game.kind = 'othello'\nlimit.depth = 1\nopenings.random_moves = 2\ntune.options.t = { from = 1, to = 2 }\nengine = [{ bot = 'probcut' }, { bot = 'random' }]";
        (
            Plan::from_text(&Registry::builtin(), text.to_owned(), &[]).unwrap(),
            Job::trial(["probcut", "random"], Seating::Swap, Seed(1)),
        )
    }

    #[test]
    fn a_job_can_set_only_what_the_file_tunes() {
        let (plan, sound) = plan_and_job();
        let allowed = |engine: &str, option, value| {
            let mut changed = sound.clone();
            changed.matchup.entrants[0] = Entrant {
                options: [(option, value)].into_iter().collect(),
                ..Entrant::plain(engine)
            };
            job(&changed, &plan.definition).is_ok()
        };
        assert!(allowed("probcut", "t", Value::Real(1.5)));
        assert!(
            !allowed("probcut", "t", Value::Real(2.5))
                && !allowed("probcut", "t", Value::Text("1.5\nquit".into()))
        );
        assert!(
            !allowed("probcut", "weights", Value::Integer(1))
                && !allowed("random", "t", Value::Real(1.5))
        );
        assert!(!allowed("sh", "t", Value::Real(1.5)));
    }

    #[test]
    fn a_result_that_was_tampered_with_is_rejected() {
        let (plan, job) = plan_and_job();
        let sound = Referee::new(&plan, Arc::default()).play(job.clone()).unwrap();
        let mut table = open_table(&plan, Arc::default());
        let mut audit = |mut played| result(&mut played, &job, &plan, &mut *table).unwrap();
        assert_eq!(audit(sound.clone()), Ok(()));
        let changes: [fn(&mut PlayedPair); 11] = [
            |pair| pair.scale = Some(2.0),
            |pair| pair.job.seed.0 += 1,
            |pair| pair.games[0].cause = Cause::Resignation,
            |pair| pair.job.memories[0] = Some(1.into()),
            |pair| drop(pair.games.pop()),
            |pair| pair.games.swap(0, 1),
            |pair| pair.games[0].record.opening_length = 1000,
            |pair| pair.games[0].record.opening_length -= 2,
            |pair| pair.games[0].record.moves[20].text = "d4".to_owned(),
            |pair| pair.games[1].record.moves.truncate(30),
            |pair| pair.games[1].record.score = pair.games[1].record.score.map(|score| 1.0 - score),
        ];
        for (index, change) in changes.into_iter().enumerate() {
            let mut changed = sound.clone();
            change(&mut changed);
            assert!(audit(changed).is_err(), "change {index}");
        }
    }
}
