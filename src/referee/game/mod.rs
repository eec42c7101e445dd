//! One game: clocks, legality and the result.

mod asking;

use joust_core::erased::Board;
use joust_core::text::quoted;
use joust_core::{
    Effort, GameRecord, Measure, Opening, Question, RecordedMove, Seed, Settlement, Side,
    Termination,
};

use super::adjudicator::{self, Adjudicator, Ruling};
use super::clock::Timer;
use super::details::DetailKeeper;
use super::pool::PooledPlayer;
use crate::job::{Cause, Conclusion, Forfeit, Payout, PlayedGame, PlayedSeat, leave, settle};
use crate::plan::{Plan, Refereeing};
use crate::player::{Fault, Mover, Position, Situation, Status};

/// A `seat` here is one of the rules, and a `side` is an index in the lineup. They differ only where
/// partners share a side, as in bridge.
pub(super) struct RefereedGame<'a> {
    plan: &'a Plan,
    refereeing: &'a Refereeing,
    /// The side of each seat.
    side_of: &'a [usize],
    /// The entrant on each side.
    lineup: &'a [usize],
    position: &'a mut dyn Position,
    record: GameRecord,
    sides: Vec<PlayedSeat>,
    /// How the game ended, unless it goes on or too many have left it.
    conclusion: Option<Conclusion>,
    /// What ended the game, once it is over.
    cause: Option<Cause>,
    movers: Vec<Mover>,
    timers: Vec<Timer>,
    counts: Vec<Measure>,
    adjudicator: Adjudicator,
    details: Option<DetailKeeper<'a>>,
    pub(super) warnings: Vec<String>,
}

impl<'a> RefereedGame<'a> {
    /// Plays the opening's moves from its start.
    pub(super) fn new(
        plan: &'a Plan,
        start: &'a mut dyn Position,
        opening: &Opening,
        side_of: &'a [usize],
        lineup: &'a [usize],
        sides: Vec<PlayedSeat>,
        timers: Vec<Timer>,
    ) -> Result<Self, Fault> {
        let names = Vec::from_iter(sides.iter().map(|side| side.name.clone()));
        let mut game = Self {
            plan,
            refereeing: &plan.definition.referee,
            side_of,
            lineup,
            position: start,
            record: GameRecord {
                players: names.try_into().unwrap_or_default(),
                start: opening.start.clone(),
                opening_length: opening.moves.len(),
                ..GameRecord::default()
            },
            sides,
            conclusion: None,
            cause: None,
            movers: Vec::new(),
            timers,
            counts: Vec::new(),
            adjudicator: Adjudicator::default(),
            details: DetailKeeper::new(plan),
            warnings: Vec::new(),
        };
        opening.moves.iter().try_for_each(|text| game.play_unasked(text))?;
        Ok(game)
    }

    /// Has the opening's moves count among those of each clock's period.
    pub(super) fn count_opening_moves(&mut self) {
        // Only XBoard engines ask for this, and their games have two sides.
        for mover in &self.movers {
            self.timers[mover.side.index()].count_move();
        }
    }

    pub(super) fn situation(&self) -> Situation<'_> {
        Situation { position: &*self.position, record: &self.record, movers: &self.movers }
    }

    /// The seat's side as it stands. Its score and its points are there once the game is over.
    pub(super) fn side(&self, seat: usize) -> &PlayedSeat {
        &self.sides[self.side_of[seat]]
    }

    /// The seat's side for the protocols and the rulings that know only two.
    fn colour(&self, seat: usize) -> Side {
        if self.side_of[seat] == 0 { Side::First } else { Side::Second }
    }

    pub(super) fn is_over(&self) -> bool {
        self.cause.is_some()
    }

    /// Notes what a seat did wrong short of a forfeit, in words that follow its name.
    pub(super) fn warn(&mut self, seat: usize, message: &str) {
        self.warnings.push(format!("{} {message}", self.side(seat).name));
    }

    /// Keeps what a seat's player has counted during the game.
    pub(super) fn note_counts(&mut self, seat: usize, counts: Vec<(&str, u64)>) {
        let side = self.colour(seat);
        for (name, count) in counts {
            self.counts.push(Measure { name: name.to_owned(), side, value: count as f64 });
        }
    }

    /// Plays a move of the opening, or a forced one.
    fn play_unasked(&mut self, text: &str) -> Result<(), Fault> {
        let status = self.position.status();
        let forced = self.position.board().and_then(Board::forced_move).is_some();
        let refused = |error| Fault::refused_own_move(text, &error);
        let standard = self.position.play(text, Effort::Unknown)?.map_err(refused)?;
        if let Status::ToMove(seat) = status {
            self.movers.push(Mover { side: self.colour(seat), forced });
            self.record.moves.push(RecordedMove::bare(standard));
        }
        Ok(())
    }

    /// Plays on to the end, or to a fault, which comes with the seat that it belongs to. The moves
    /// of a seat that has left the game follow from `stand_in`.
    pub(super) fn play(
        &mut self,
        players: &mut [Option<PooledPlayer>],
        stand_in: Seed,
    ) -> Result<(), (usize, Fault)> {
        let mut ruling = None;
        // Why the players did not agree on an end. They are not asked twice.
        let mut dispute: Option<String> = None;
        while !self.is_over() {
            let seat = match self.position.status() {
                Status::ToMove(seat) => seat,
                Status::Over(ending) => {
                    let reason = match dispute {
                        Some(dispute) => format!("{}; {dispute}", ending.rule),
                        None => ending.rule.clone(),
                    };
                    self.end(ending.payout, Cause::Rule(ending.rule), reason);
                    break;
                }
            };
            let board = self.position.board();
            let plies = (self.record.moves.len() - self.record.opening_length) as u64;
            if let Some(Ruling { winner, cause, reason }) = self.probe().or(ruling.take()) {
                self.end(Payout::Winner { winner, margin: None }, cause, reason);
            } else if plies >= self.refereeing.move_limit {
                self.end(
                    Payout::TIE,
                    Cause::MoveLimit,
                    format!("the limit of {plies} {}", if plies == 1 { "ply" } else { "plies" }),
                );
            } else if dispute.is_none()
                && let Some(question) = board.and_then(Board::question)
            {
                dispute = self.seek_agreement(&question, players)?;
            } else if let Some(forced) = board.and_then(Board::forced_move) {
                self.play_unasked(&forced).map_err(|fault| (seat, fault))?;
            } else if let (None, Some(pooled)) = (&self.side(seat).exit, &mut players[seat]) {
                ruling = self.ask(seat, &mut *pooled.player).map_err(|fault| (seat, fault))?;
            } else {
                self.play_at_random(seat, stand_in.numbered(plies))
                    .map_err(|fault| (seat, fault))?;
            }
        }
        Ok(())
    }

    fn play_at_random(&mut self, seat: usize, seed: Seed) -> Result<(), Fault> {
        let text = seed.choose(&self.position.prompt(seat).legal_moves).cloned();
        self.play_unasked(&text.unwrap_or_default())
    }

    fn probe(&self) -> Option<Ruling> {
        let tables = self.plan.tablebases.as_deref()?;
        adjudicator::probe(tables, self.refereeing.tablebases.as_ref()?, self.position.board()?)
    }

    /// Ends the game if every seat's answer leads to the same end, and otherwise says why not.
    fn seek_agreement(
        &mut self,
        question: &Question,
        players: &mut [Option<PooledPlayer>],
    ) -> Result<Option<String>, (usize, Fault)> {
        let Question { subject, claim, .. } = question;
        let mut settlements = Vec::new();
        for (seat, pooled) in players.iter_mut().enumerate() {
            let Some(PooledPlayer { player, .. }) = pooled else { continue };
            let answer = player.answer(&self.situation(), seat, question);
            let Some(answer) = answer.map_err(|fault| (seat, fault))? else {
                return Ok(Some(format!("{} did not list {subject}", self.side(seat).name)));
            };
            let Some(settlement) = self.position.board().and_then(|it| it.settle(&answer)) else {
                self.warn(seat, &format!("gave a list of {subject} that the rules refuse"));
                let listed = quoted(&answer.join(" "));
                return Ok(Some(format!("{} listed {listed} as {claim}", self.side(seat).name)));
            };
            settlements.push(settlement);
        }
        settlements.dedup();
        let [Settlement { answer, outcome, .. }] = &settlements[..] else {
            return Ok(Some(format!("the engines disagreed on {subject}")));
        };
        let listed = if answer.is_empty() { "none".to_owned() } else { answer.join(" ") };
        let reason = format!("{}; {claim}: {listed}", outcome.reason);
        let payout = Payout::Winner { winner: outcome.winner, margin: outcome.margin };
        self.end(payout, Cause::Agreement(answer.clone()), reason);
        Ok(None)
    }

    fn end(&mut self, payout: Payout, cause: Cause, reason: String) {
        self.conclusion = Some(Conclusion { payout, cause, reason });
        self.settle();
    }

    fn settle(&mut self) {
        let players = self.plan.definition.players;
        self.cause =
            Some(settle(players, &mut self.record, &mut self.sides, self.conclusion.as_ref()));
    }

    /// Takes a seat's entrant out of the game, even after its end. The game goes on only while two
    /// other entrants are still in it.
    pub(super) fn leave(&mut self, seat: usize, cause: &Cause) {
        leave(&mut self.sides, self.lineup, self.side_of[seat], cause);
        let staying = self.sides.iter().zip(self.lineup).filter(|(side, _)| side.exit.is_none());
        let mut staying = staying.map(|(_, entrant)| entrant);
        let first = staying.next();
        if self.is_over() || staying.all(|entrant| Some(entrant) == first) {
            self.settle();
        }
    }

    /// Charges a seat with its failure, in place of any result that it has.
    pub(super) fn forfeit(&mut self, seat: usize, forfeit: Forfeit) {
        let opponent = self.colour(seat).opponent();
        let cause = Cause::Forfeit(forfeit);
        let can_lose = self.position.board().is_none_or(|board| board.can_win(opponent));
        if can_lose || cause.termination() != Termination::Time {
            return self.leave(seat, &cause);
        }
        let reason = cause.of_exit_by(&self.side(seat).name);
        let reason = format!("{reason}; a draw, as its opponent has too little to win with");
        self.sides[self.side_of[seat]].usage.overruns += 1;
        self.warnings.push(reason.clone());
        self.end(Payout::TIE, cause, reason);
    }

    /// Notes a player's own count of the finished game, if it is not the referee's.
    pub(super) fn compare_count(&mut self, seat: usize, margin: f64) {
        let side = self.colour(seat);
        if let Some(details) = &mut self.details {
            details.compare_count(&self.record, side, margin);
        }
    }

    pub(super) fn finish(mut self, warnings: &mut Vec<String>) -> PlayedGame {
        if self.adjudicator.both_were_lost {
            let [first, second] = &self.record.players;
            warnings.push(format!(
                "{first} and {second} both said that they were losing, so neither was adjudicated \
                 lost for that; an engine whose scores are always the first side's needs `white_pov`"
            ));
        }
        warnings.append(&mut self.warnings);
        let Self { record, movers, sides, .. } = self;
        let details = self.details.map(|details| details.finish(&record, &movers, warnings));
        let mut measures = match (record.termination, self.position.board()) {
            (Termination::Normal, Some(board)) => board.measures(record.opening_length),
            _ => Vec::new(),
        };
        measures.retain(|measure| measure.value.is_finite());
        measures.extend(self.counts);
        let cause = self.cause.expect("a game is finished only after its end");
        PlayedGame { record, cause, seats: sides, measures, details, trace: None }
    }
}
