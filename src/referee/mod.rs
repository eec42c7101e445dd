//! Plays jobs, one game at a time, on the calling thread.

mod adjudicator;
mod clock;
mod game;
mod pool;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::{Briefing, Opening, Seed};

use self::game::Match;
use self::pool::{Hired, Pool};
use crate::error::{Error, Result};
use crate::job::{Job, PlayedGame, PlayedPair};
use crate::plan::{Plan, Refereeing};
use crate::player::{Fault, Player};
use crate::system::panic::guarded;

pub(crate) struct Referee<'a> {
    plan: &'a Plan,
    refereeing: Refereeing,
    pool: Pool,
}

impl<'a> Referee<'a> {
    pub(crate) fn new(plan: &'a Plan, stop: Arc<AtomicBool>) -> Self {
        Self { plan, refereeing: plan.definition.referee.clone(), pool: Pool::new(stop) }
    }

    /// Ends each game after so many plies.
    pub(crate) fn with_move_limit(mut self, plies: u64) -> Self {
        self.refereeing.move_limit = plies;
        self
    }

    pub(crate) fn play(&mut self, job: Job) -> Result<PlayedPair> {
        let _span = tracing::info_span!("pair", number = job.number).entered();
        let mut pair = PlayedPair { job, games: Vec::new(), warnings: Vec::new(), worker: None };
        let games = guarded(|| -> Result<()> {
            let opening = self.plan.book.opening(&*self.plan.rules, pair.job.fixture.opening);
            for (index, &swapped) in pair.job.fixture.seats.swaps().iter().enumerate() {
                let _span = tracing::info_span!("game", number = index).entered();
                let seed = pair.job.seed.numbered(index as u64);
                let by_side = [usize::from(swapped), usize::from(!swapped)];
                let game = self.play_game(&mut pair, &opening, by_side, seed)?;
                let (record, [first, second]) = (&game.record, &game.record.players);
                tracing::info!(
                    "{first} {} against {second}: {}",
                    record.score.unwrap_or(0.5),
                    record.reason
                );
                pair.games.push(game);
            }
            Ok(())
        });
        games.map_err(|panic| Error::Rules {
            game: self.plan.definition.game.clone(),
            source: panic.into(),
        })??;
        Ok(pair)
    }

    /// `by_side` holds the index of the entrant that has each side.
    fn play_game(
        &mut self,
        pair: &mut PlayedPair,
        opening: &Opening,
        by_side: [usize; 2],
        seed: Seed,
    ) -> Result<PlayedGame> {
        let Job { fixture, memories, .. } = &mut pair.job;
        let (plan, seats) = (self.plan, self.plan.rules.info().seats);

        let entrants = by_side.map(|entrant| &fixture.entrants[entrant]);
        let engines = entrants.map(|entrant| plan.definition.engine(&entrant.engine));
        let (names, limits) = (entrants.map(|it| it.name.clone()), engines.map(|it| it.limit));
        let mut game = Match::new(&*plan.rules, &self.refereeing, opening, names, limits).map_err(
            |error| Error::Rules { game: plan.definition.game.clone(), source: error.into() },
        )?;

        let mut hired: Vec<Hired> = Vec::new();
        let seated = seats.iter().enumerate().try_for_each(|(seat, side)| {
            let memory = memories[by_side[side.index()]].as_ref();
            let briefing = Briefing::new(seed.numbered(seat as u64), seat, memory);
            hired.push(
                self.pool
                    .hire(plan, entrants[side.index()], &briefing)
                    .map_err(|fault| (seat, fault))?,
            );
            Ok(())
        });
        let mut players: Vec<&mut dyn Player> =
            hired.iter_mut().map(|it| &mut *it.player as _).collect();
        let culprit = match seated.and_then(|()| game.play(&mut players)) {
            Ok(()) => None,
            Err((seat, Fault::Forfeit(termination, reason))) => {
                game.forfeit(seat, termination, &reason);
                Some(seat)
            }
            Err((seat, fault @ Fault::Machine(_))) => {
                let engine = entrants[seats[seat].index()].name.clone();
                return Err(Error::Engine { engine, source: fault.into() });
            }
            Err((_, Fault::Stopped)) => return Err(Error::Interrupted),
        };

        // The culprit is dropped with whatever it was about to say, which must not reach a later game.
        for (seat, mut hired) in
            hired.into_iter().enumerate().filter(|&(seat, _)| Some(seat) != culprit)
        {
            let side = seats[seat];
            let learns = engines[side.index()].learns() && !seats[..seat].contains(&side);
            let (player, situation) = (&mut hired.player, game.situation());
            let told = player.game_over(&situation, side);
            match told.and_then(|()| if learns { player.learn(&situation) } else { Ok(None) }) {
                Ok(memory) => {
                    let known = &mut memories[by_side[side.index()]];
                    *known = memory.or(known.take());
                    self.pool.release(hired);
                }
                Err(Fault::Stopped) => return Err(Error::Interrupted),
                Err(fault) => game
                    .warnings
                    .push(format!("after a game, {} {fault}", entrants[side.index()].name)),
            }
        }
        pair.warnings.append(&mut game.warnings);
        Ok(game.finish())
    }
}

#[cfg(test)]
mod tests {
    use joust_core::{Bot, BotSpec, Decision, Game, Request, Termination};

    use super::*;
    use crate::Registry;
    use crate::job::{Entrant, Fixture};
    use crate::plan::Seats;

    struct Panics;

    impl<G: Game> Bot<G> for Panics {
        fn choose(&mut self, _: &G::View, _: &Request) -> Decision<G::Move> {
            panic!("out of ideas")
        }
    }

    #[test]
    fn a_bot_that_panics_forfeits_that_game_and_the_next_is_played() {
        let registry = Registry::builtin().with(joust_othello::package().bot(BotSpec::new(
            "panics",
            "",
            |_, _| Ok(Panics),
        )));
        let text = "game.kind = 'othello'\nengine = [{ bot = 'panics' }, { bot = 'random' }]";
        let plan = Plan::from_text(&registry, text.to_owned(), &[]).unwrap();
        let fixture = Fixture {
            entrants: ["panics", "random"].map(Entrant::plain),
            seats: Seats::Swap,
            round: 0,
            opening: 0,
        };
        let played =
            Referee::new(&plan, Arc::default()).play(Job::new(0, fixture, Seed(1))).unwrap();
        let results: Vec<_> =
            played.games.iter().map(|it| (it.record.score, it.record.termination)).collect();
        assert_eq!(results, [(Some(0.0), Termination::Crash), (Some(1.0), Termination::Crash)]);
        assert!(played.games[0].record.reason.contains("out of ideas"));
    }
}
