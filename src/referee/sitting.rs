//! The players of one game: seating them before it, and telling them the result after it.

use joust_core::{Briefing, Opening, Seed, Termination};

use super::clock::Timer;
use super::deals::Deal;
use super::game::RefereedGame;
use super::pool::{Pool, PooledPlayer};
use super::rules_error;
use crate::error::{Error, Result};
use crate::job::{Cause, Entrant, Forfeit, ForfeitCause, Job, PlayedGame, PlayedSeat};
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
        let side_of = plan.sides_of_seats();
        let sides = PlayedSeat::of_lineup(&self.job.matchup, self.lineup);
        let engines = || (0..self.lineup.len()).map(|side| self.engine(side));
        let timers = engines().map(Timer::of).collect();
        let game =
            RefereedGame::new(plan, start, self.opening, &side_of, self.lineup, sides, timers);
        let mut game = game.map_err(|fault| rules_error(plan, fault))?;
        // An engine cannot be told to count otherwise, and its opponent must have the same terms.
        if engines().any(Engine::counts_opening_moves) {
            game.count_opening_moves();
        }
        for (seat, &side) in side_of.iter().enumerate() {
            if self.job.absent.contains(&self.lineup[side]) {
                game.leave(seat, &Cause::Walkover);
            }
        }

        let mut seated = self.seat_players(&mut game, &side_of, bot_seed)?;
        let stand_in = bot_seed(self.seed.labelled("stand-in"));
        while let Err((seat, fault)) = game.play(&mut seated, stand_in) {
            // The culprit is dropped, so that what it was about to say cannot reach a later game.
            self.charge(&mut game, seat, fault, seated[seat].take())?;
        }

        for name in self.pool.hung.drain(..) {
            if plan.execution.reports_hangs {
                // Fishtest looks for these very words.
                game.warnings.push(format!("Engine {name} is not responsive"));
            }
        }
        for (seat, pooled) in seated.iter_mut().enumerate() {
            pooled.iter_mut().for_each(|pooled| take_notes(&mut game, seat, pooled));
        }
        for (seat, pooled) in seated.into_iter().enumerate() {
            if let Some(pooled) = pooled {
                self.dismiss(&mut game, &side_of, seat, pooled)?;
            }
        }
        Ok(game.finish(self.warnings))
    }

    pub(super) fn entrant(&self, side: usize) -> &Entrant {
        &self.job.matchup.entrants[self.lineup[side]]
    }

    pub(super) fn engine(&self, side: usize) -> &Engine {
        self.plan.definition.engine(&self.entrant(side).engine)
    }

    /// A player for each seat that is still in the game, for as long as that is not over.
    fn seat_players(
        &mut self,
        game: &mut RefereedGame,
        side_of: &[usize],
        bot_seed: fn(Seed) -> Seed,
    ) -> Result<Vec<Option<PooledPlayer>>> {
        let deal = Deal::new(self.job.seed, self.opening.start.as_deref());
        let mut seated = Vec::from_iter(side_of.iter().map(|_| None));
        for (seat, &side) in side_of.iter().enumerate() {
            if game.is_over() || game.side(seat).exit.is_some() {
                continue;
            }
            let entrant = self.lineup[side];
            let seed = bot_seed(self.seed.numbered(seat as u64));
            let mut briefing = Briefing::new(seed, seat, self.job.memories[entrant].as_ref());
            briefing.players = side_of.len();
            if self.plan.hides_nothing() {
                briefing.opening = Some(self.opening);
            }
            match self.pool.acquire(self.plan, &self.job.matchup.entrants[entrant], &briefing, deal)
            {
                Ok(pooled) => seated[seat] = Some(pooled),
                Err(fault) => self.charge(game, seat, fault, None)?,
            }
        }
        Ok(seated)
    }

    /// Charges a seat with a fault of its own. Any other fault stops the run.
    fn charge(
        &mut self,
        game: &mut RefereedGame,
        seat: usize,
        fault: Fault,
        mut culprit: Option<PooledPlayer>,
    ) -> Result<()> {
        let engine = game.side(seat).name.clone();
        match fault {
            Fault::Forfeit(forfeit) => {
                if self.plan.execution.reports_hangs && has_hung(&forfeit, culprit.as_mut()) {
                    self.pool.hung.push(engine);
                }
                game.forfeit(seat, forfeit);
                culprit.iter_mut().for_each(|pooled| take_notes(game, seat, pooled));
                Ok(())
            }
            Fault::Machine(_) => Err(Error::Engine { engine, source: fault.into() }),
            _ => Err(rules_error(self.plan, fault)),
        }
    }

    /// Ends a player's game, and keeps the player for a later one unless it fails.
    fn dismiss(
        &mut self,
        game: &mut RefereedGame,
        side_of: &[usize],
        seat: usize,
        mut pooled: PooledPlayer,
    ) -> Result<()> {
        match self.debrief(game, side_of, seat, &mut *pooled.player) {
            Ok(()) => self.pool.release(pooled, self.plan),
            Err(Fault::Stopped) => return Err(Error::Interrupted),
            Err(Fault::Forfeit(forfeit))
                if self.plan.late_reply_forfeits
                    && forfeit.cause.termination() == Termination::Time =>
            {
                game.forfeit(seat, forfeit);
            }
            Err(fault) => {
                let warning = format!("after a game, {} {fault}", game.side(seat).name);
                game.warnings.push(warning);
            }
        }
        Ok(())
    }

    /// Asks a player for its own count, tells it the result, and lets it learn.
    fn debrief(
        &mut self,
        game: &mut RefereedGame,
        side_of: &[usize],
        seat: usize,
        player: &mut dyn Player,
    ) -> Result<(), Fault> {
        let side = side_of[seat];
        if let Some(margin) = player.own_margin(&game.situation())? {
            game.compare_count(seat, margin);
        }
        player.game_over(&game.situation(), game.side(seat))?;
        let is_first_of_its_side = !side_of[..seat].contains(&side);
        if is_first_of_its_side
            && self.engine(side).learns()
            && let Some(memory) = player.learn(&game.situation())?
        {
            self.job.memories[self.lineup[side]] = Some(memory);
        }
        Ok(())
    }
}

/// Keeps what a player has done wrong and has counted during the game.
fn take_notes(game: &mut RefereedGame, seat: usize, pooled: &mut PooledPlayer) {
    for warning in pooled.player.take_warnings() {
        game.warn(seat, &warning);
    }
    game.note_counts(seat, pooled.player.counts());
}
