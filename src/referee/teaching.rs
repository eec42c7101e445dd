//! Teaching bots from games that were played earlier, since a store keeps only their latest memories.

use joust_core::{Briefing, Effort, GameRecord, Seed};

use super::deals::Deal;
use super::{Referee, rules_error};
use crate::error::Result;
use crate::job::Job;
use crate::player::{Fault, Situation};

impl Referee<'_> {
    /// Adds an earlier game between a job's entrants to their memories, as playing it did.
    pub(crate) fn teach(&mut self, job: &mut Job, record: &GameRecord, seed: Seed) -> Result<()> {
        self.review(job, record, seed).map_err(|fault| rules_error(self.plan, fault))
    }

    fn review(&mut self, job: &mut Job, record: &GameRecord, seed: Seed) -> Result<(), Fault> {
        let board = self.plan.rules.board(record.start.as_deref());
        let mut board = board.map_err(|error| Fault::Rules(error.to_string()))?;
        for mv in &record.moves {
            let effort = mv.thought.nodes.map_or(Effort::Unknown, Effort::Nodes);
            board
                .play(&mv.text, effort)
                .map_err(|error| Fault::refused_own_move(&mv.text, &error))?;
        }
        let situation = Situation { position: &board, record, movers: &[] };
        for (entrant, memory) in job.matchup.entrants.iter().zip(&mut job.memories) {
            let mut seats = self.plan.rules.info().seats.iter().enumerate();
            let first = seats.find(|(_, side)| record.players[side.index()] == entrant.name);
            let Some((seat, side)) = first else { continue };
            let has_lost = record.score == Some(side.index() as f64);
            let has_forfeited = has_lost && record.termination.is_forfeit();
            if has_forfeited || !self.plan.definition.engine(&entrant.engine).learns() {
                continue;
            }
            let briefing = Briefing::new(seed.numbered(seat as u64), seat, memory.as_ref());
            let deal = Deal::new(job.seed, record.start.as_deref());
            let mut pooled = self.pool.acquire(self.plan, entrant, &briefing, deal)?;
            *memory = pooled.player.learn(&situation)?.or(memory.take());
            self.pool.release(pooled, self.plan);
        }
        Ok(())
    }
}
