//! The players of one game: seating them before it, and telling them the result after it.

use joust_core::{Briefing, Opening, Seed, Side, Termination};

use super::clock::Timer;
use super::game::RefereedGame;
use super::pool::{Pool, PooledPlayer};
use super::rules_error;
use crate::error::{Error, Result};
use crate::job::{Entrant, Forfeit, ForfeitCause, Job, PlayedGame};
use crate::plan::{Engine, Plan};
use crate::player::{Fault, Player, Position};

/// One lineup of a job, with all that a table needs to play it.
pub(crate) struct Sitting<'a> {
    pub(super) plan: &'a Plan,
    /// Its memories are brought up to date after the game.
    pub(super) job: &'a mut Job,
    /// The index of the job's entrant on each side.
    pub(super) lineup: &'a [usize],
    pub(super) opening: &'a Opening,
    /// The seed of this game.
    pub(super) seed: Seed,
    pub(super) pool: &'a mut Pool,
    /// Takes what the engines do wrong short of a forfeit.
    pub(super) warnings: &'a mut Vec<String>,
}

/// Whether a forfeit came from a hang, and not from a search that only took too long.
fn has_hung(forfeit: &Forfeit, culprit: Option<&mut PooledPlayer>) -> bool {
    match forfeit.cause {
        ForfeitCause::Stall => true,
        ForfeitCause::Time => culprit.is_some_and(|pooled| !pooled.player.is_responsive()),
        _ => false,
    }
}

impl Sitting<'_> {
    /// Referees the game move by move from its start. `bot_seed` turns a seat's seed into the one
    /// that its player is told.
    pub(super) fn play_on(
        mut self,
        start: &mut dyn Position,
        bot_seed: fn(Seed) -> Seed,
    ) -> Result<PlayedGame> {
        let plan = self.plan;
        let seats = plan.rules.info().seats;
        let names = Side::BOTH.map(|side| self.entrant(side).name.clone());
        let engines = Side::BOTH.map(|side| self.engine(side));
        let game = RefereedGame::new(plan, start, self.opening, names, engines.map(Timer::of));
        let mut game = game.map_err(|fault| rules_error(plan, fault))?;
        // An engine cannot be told to count otherwise, and its opponent must have the same terms.
        if engines.into_iter().any(Engine::counts_opening_moves) {
            game.count_opening_moves();
        }

        let mut seated = Vec::new();
        let outcome = self.seat_players(&mut seated, bot_seed).and_then(|()| {
            let mut players: Vec<&mut dyn Player> =
                seated.iter_mut().map(|pooled| &mut *pooled.player as _).collect();
            game.play(&mut players)
        });
        let culprit = match outcome {
            Ok(()) => None,
            Err((seat, Fault::Forfeit(forfeit))) => {
                if plan.execution.reports_hangs && has_hung(&forfeit, seated.get_mut(seat)) {
                    self.pool.hung.push(self.entrant(seats[seat]).name.clone());
                }
                game.forfeit(seat, forfeit);
                Some(seat)
            }
            Err((seat, fault @ Fault::Machine(_))) => {
                let engine = self.entrant(seats[seat]).name.clone();
                return Err(Error::Engine { engine, source: fault.into() });
            }
            Err((_, fault)) => return Err(rules_error(plan, fault)),
        };

        for name in self.pool.hung.drain(..) {
            if plan.execution.reports_hangs {
                // Fishtest looks for these very words.
                game.warnings.push(format!("Engine {name} is not responsive"));
            }
        }
        for (pooled, &side) in seated.iter_mut().zip(seats) {
            for warning in pooled.player.take_warnings() {
                game.warn(side, &warning);
            }
            game.note_counts(side, pooled.player.counts());
        }
        for (seat, pooled) in seated.into_iter().enumerate() {
            // The culprit is dropped, so that what it was about to say cannot reach a later game.
            if Some(seat) != culprit {
                self.dismiss(&mut game, seat, pooled)?;
            }
        }
        Ok(game.finish(self.warnings))
    }

    fn entrant(&self, side: Side) -> &Entrant {
        &self.job.matchup.entrants[self.lineup[side.index()]]
    }

    fn engine(&self, side: Side) -> &Engine {
        self.plan.definition.engine(&self.entrant(side).engine)
    }

    /// Adds a player for each seat, up to the first that fails.
    fn seat_players(
        &mut self,
        seated: &mut Vec<PooledPlayer>,
        bot_seed: fn(Seed) -> Seed,
    ) -> Result<(), (usize, Fault)> {
        for (seat, side) in self.plan.rules.info().seats.iter().enumerate() {
            let entrant = self.lineup[side.index()];
            let seed = bot_seed(self.seed.numbered(seat as u64));
            let mut briefing = Briefing::new(seed, seat, self.job.memories[entrant].as_ref());
            if self.plan.hides_nothing() {
                briefing.opening = Some(self.opening);
            }
            let pooled =
                self.pool.acquire(self.plan, &self.job.matchup.entrants[entrant], &briefing);
            seated.push(pooled.map_err(|fault| (seat, fault))?);
        }
        Ok(())
    }

    /// Ends a player's game, and keeps the player for a later one unless it fails.
    fn dismiss(
        &mut self,
        game: &mut RefereedGame,
        seat: usize,
        mut pooled: PooledPlayer,
    ) -> Result<()> {
        match self.debrief(game, seat, &mut *pooled.player) {
            Ok(()) => self.pool.release(pooled),
            Err(Fault::Stopped) => return Err(Error::Interrupted),
            Err(Fault::Forfeit(forfeit))
                if self.plan.late_reply_forfeits
                    && forfeit.cause.termination() == Termination::Time =>
            {
                game.forfeit(seat, forfeit);
            }
            Err(fault) => {
                let name = &self.entrant(self.plan.rules.info().seats[seat]).name;
                game.warnings.push(format!("after a game, {name} {fault}"));
            }
        }
        Ok(())
    }

    /// Asks a player for its own count, tells it the result, and lets it learn.
    fn debrief(
        &mut self,
        game: &mut RefereedGame,
        seat: usize,
        player: &mut dyn Player,
    ) -> Result<(), Fault> {
        let seats = self.plan.rules.info().seats;
        let side = seats[seat];
        if let Some(margin) = player.own_margin(&game.situation())? {
            game.compare_count(side, margin);
        }
        player.game_over(&game.situation(), side)?;
        let is_first_of_its_side = !seats[..seat].contains(&side);
        if is_first_of_its_side
            && self.engine(side).learns()
            && let Some(memory) = player.learn(&game.situation())?
        {
            self.job.memories[self.lineup[side.index()]] = Some(memory);
        }
        Ok(())
    }
}
