//! One game: clocks, legality and the result.

use std::time::Instant;

use joust_core::erased::{Board, Rules};
use joust_core::text::quoted;
use joust_core::{
    Effort, GameRecord, Invalid, MoveError, Opening, Question, RecordedMove, Score, Settlement,
    Side, Tablebases, Termination, Turn,
};

use super::adjudicator::{self, Adjudicator, Ruling};
use super::clock::Timer;
use super::details::{DetailKeeper, Search};
use crate::job::{Cause, Forfeit, ForfeitCause, PlayedGame, Usage};
use crate::plan::{Plan, Refereeing};
use crate::player::{Fault, MoveRequest, Mover, Player, Situation};
use crate::protocol::rules::Session;

pub(super) struct RefereedGame<'a> {
    refereeing: &'a Refereeing,
    seats: &'static [Side],
    board: Box<dyn Board + 'a>,
    /// Where the rules are a program, which gives a new board after each move.
    session: Option<Session<'a>>,
    pub(super) record: GameRecord,
    cause: Option<Cause>,
    movers: Vec<Mover>,
    timers: [Timer; 2],
    usage: [Usage; 2],
    adjudicator: Adjudicator,
    tablebases: Option<&'a dyn Tablebases>,
    details: Option<DetailKeeper<'a>>,
    pub(super) warnings: Vec<String>,
}

impl<'a> RefereedGame<'a> {
    pub(super) fn new(
        rules: &'a dyn Rules,
        session: Option<Session<'a>>,
        refereeing: &'a Refereeing,
        opening: &Opening,
        players: [String; 2],
        timers: [Timer; 2],
    ) -> Result<Self, Invalid> {
        let mut game = Self {
            refereeing,
            seats: rules.info().seats,
            board: match &session {
                Some(session) => session.board(),
                None => rules.board(opening.start.as_deref())?,
            },
            session,
            record: GameRecord {
                players,
                start: opening.start.clone(),
                opening_length: opening.moves.len(),
                ..GameRecord::default()
            },
            cause: None,
            movers: Vec::new(),
            timers,
            usage: [Usage::default(); 2],
            adjudicator: Adjudicator::default(),
            tablebases: None,
            details: None,
            warnings: Vec::new(),
        };
        opening.moves.iter().try_for_each(|text| game.play_unasked(text))?;
        Ok(game)
    }

    /// Adds the plan's tablebases, and keeps the details that it asks for.
    pub(super) fn with_aids(self, plan: &'a Plan) -> Self {
        Self { tablebases: plan.tablebases.as_deref(), details: DetailKeeper::new(plan), ..self }
    }

    pub(super) fn situation(&self) -> Situation<'_> {
        let prompt = self.session.as_ref().and_then(Session::prompt);
        Situation { board: &*self.board, record: &self.record, movers: &self.movers, prompt }
    }

    fn play_unasked(&mut self, text: &str) -> Result<(), Invalid> {
        let (turn, forced) = (self.board.turn(), self.board.forced_move().is_some());
        let refused =
            |error| Invalid::new(format!("gave the move {}, which is {error}", quoted(text)));
        let standard = self.board.play(text, Effort::Unknown).map_err(refused)?;
        if let Turn::Seat(seat) = turn {
            self.movers.push(Mover { side: self.seats[seat], forced });
            self.record.moves.push(RecordedMove::bare(standard));
        }
        Ok(())
    }

    /// Plays on to the end. A fault comes with the seat that it belongs to.
    pub(super) fn play(&mut self, players: &mut [&mut dyn Player]) -> Result<(), (usize, Fault)> {
        let (mut ruling, mut dispute) = (None, String::new());
        while self.record.score.is_none() {
            let played = (self.record.moves.len() - self.record.opening_length) as u64;
            match (self.board.turn(), self.probe().or(ruling.take())) {
                (Turn::Over(outcome), _) => {
                    self.record.margin = outcome.margin;
                    let reason = self.session.as_ref().and_then(Session::reason);
                    let rule = reason.unwrap_or(outcome.reason).to_owned();
                    self.end(outcome.winner, Cause::Rule(rule.clone()), rule + &dispute);
                }
                (_, Some((winner, cause, rule))) => self.end(winner, cause, rule),
                _ if played >= self.refereeing.move_limit => {
                    self.end(None, Cause::MoveLimit, format!("the limit of {played} plies"));
                }
                _ if dispute.is_empty()
                    && let Some(question) = self.board.question() =>
                {
                    if let Some(obstacle) = self.seek_agreement(&question, players)? {
                        dispute = format!("; {obstacle}");
                    }
                }
                (Turn::Seat(seat), None) => match self.board.forced_move() {
                    Some(forced) => self.play_unasked(&forced).map_err(|error| {
                        (seat, Fault::Machine(format!("cannot go on: the rules {error}")))
                    })?,
                    None => {
                        ruling = self.ask(seat, players[seat]).map_err(|fault| (seat, fault))?
                    }
                },
            }
        }
        Ok(())
    }

    fn probe(&self) -> Option<Ruling> {
        adjudicator::probe(self.tablebases?, self.refereeing.tablebases.as_ref()?, &*self.board)
    }

    /// Ends the game if every seat's answer leads to the same end, and otherwise says why not.
    fn seek_agreement(
        &mut self,
        question: &Question,
        players: &mut [&mut dyn Player],
    ) -> Result<Option<String>, (usize, Fault)> {
        let Question { subject, claim, .. } = question;
        let mut settlements = Vec::new();
        for (seat, player) in players.iter_mut().enumerate() {
            let name = &self.record.players[self.seats[seat].index()];
            let answer = player.answer(&self.situation(), seat, question);
            let Some(answer) = answer.map_err(|fault| (seat, fault))? else {
                return Ok(Some(format!("{name} did not list {subject}")));
            };
            let Some(settlement) = self.board.settle(&answer) else {
                self.warnings
                    .push(format!("{name} gave a list of {subject} that the rules refuse"));
                return Ok(Some(format!("{name} listed {} as {claim}", quoted(&answer.join(" ")))));
            };
            settlements.push(settlement);
        }
        settlements.dedup();
        let [Settlement { answer, outcome, .. }] = &settlements[..] else {
            return Ok(Some(format!("the engines disagreed on {subject}")));
        };
        let listed = if answer.is_empty() { "none".to_owned() } else { answer.join(" ") };
        self.record.margin = outcome.margin;
        self.end(
            outcome.winner,
            Cause::Agreement(answer.clone()),
            format!("{}; {claim}: {listed}", outcome.reason),
        );
        Ok(None)
    }

    /// Has a seat move, and gives the adjudication that follows, if any.
    fn ask(&mut self, seat: usize, player: &mut dyn Player) -> Result<Option<Ruling>, Fault> {
        let side = self.seats[seat];
        let available = self.timers[side.index()].available();
        let ask = MoveRequest {
            seat,
            side,
            limit: self.timers[side.index()].limit(),
            opponent_clock: self.timers[side.opponent().index()].limit().clock,
            allowed: available.map(|time| time + self.refereeing.time_margin),
            overtime: self.timers[side.index()].overtime,
        };
        player.catch_up(&self.situation(), &ask)?;
        let asked = Instant::now();
        let decision = player.choose(&self.situation(), &ask)?;
        let taken = asked.elapsed();
        if let Some(allowed) = ask.allowed.filter(|&allowed| taken > allowed) {
            let reason = format!("took {taken:.1?} for a move, with {allowed:.1?} allowed");
            return Err(Fault::forfeit(ForfeitCause::Time, reason));
        }
        self.timers[side.index()].charge(taken);
        let Some(text) = decision.choice else {
            let reason = format!("{} resigned", self.record.players[side.index()]);
            self.end(Some(side.opponent()), Cause::Resignation, reason);
            return Ok(None);
        };

        let mut thought = decision.thought;
        thought.score = thought
            .score
            .filter(|score| !matches!(score, Score::Value(value) if !value.is_finite()));
        thought.confidence = thought.confidence.filter(|confidence| confidence.is_finite());
        if let Some(details) = &mut self.details {
            let time_left = self.timers[side.index()].limit().clock.map(|clock| clock.remaining);
            let search = Search {
                side,
                chosen: &text,
                thought,
                info: player.take_move_info(),
                output: player.uci_output(),
                taken,
                time_left,
            };
            details.see(&*self.board, &self.record, search);
        }
        let standard = self
            .board
            .play(&text, thought.nodes.map_or(Effort::Unknown, Effort::Nodes))
            .map_err(|error| {
                let shown = quoted(&text);
                let message = format!("played {shown}, which is {error}");
                let text = shown[1..shown.len() - 1].to_owned();
                match error {
                    MoveError::Garbled => Fault::forfeit(ForfeitCause::GarbledMove(text), message),
                    _ => Fault::forfeit(ForfeitCause::IllegalMove(text), message),
                }
            })?;
        if let Some(session) = &mut self.session {
            session.play(&standard)?;
            self.board = session.board();
        }
        if !standard.eq_ignore_ascii_case(&text) {
            let name = &self.record.players[side.index()];
            self.warnings.push(format!("{name} wrote {} for `{standard}`", quoted(&text)));
        }
        let usage = &mut self.usage[side.index()];
        usage.moves += 1;
        usage.seconds += taken.as_secs_f64();
        usage.overruns += u32::from(available.is_some_and(|time| taken > time));
        if let Some(nodes) = thought.nodes {
            *usage.nodes.get_or_insert(0.0) += nodes as f64;
        }
        self.movers.push(Mover { side, forced: false });
        self.record.moves.push(RecordedMove { text: standard, time: Some(taken), thought });
        let score = thought.score.filter(|_| player.has_known_unit());
        Ok(self.adjudicator.see(
            self.refereeing,
            side,
            score,
            self.movers.len() as u64,
            self.board.counters(),
        ))
    }

    fn end(&mut self, winner: Option<Side>, cause: Cause, reason: String) {
        self.record.score = Some(Side::score_of(winner));
        self.record.termination = cause.termination();
        self.record.reason = reason;
        self.cause = Some(cause);
    }

    pub(super) fn forfeit(&mut self, seat: usize, forfeit: Forfeit) {
        let side = self.seats[seat];
        let reason = format!(
            "{} {}",
            self.record.players[side.index()],
            forfeit.to_string().replace('\n', " | ")
        );
        let cause = Cause::Forfeit(forfeit);
        if cause.termination() != Termination::Time || self.board.can_win(side.opponent()) {
            return self.end(Some(side.opponent()), cause, reason);
        }
        let reason = format!("{reason}; a draw, as its opponent has too little to win with");
        self.usage[side.index()].overruns += 1;
        self.warnings.push(reason.clone());
        self.end(None, cause, reason);
    }

    /// Notes a player's own count of the finished game, if it is not the referee's.
    pub(super) fn compare_count(&mut self, side: Side, margin: f64) {
        if let Some(details) = &mut self.details {
            details.compare_count(&self.record, side, margin);
        }
    }

    pub(super) fn finish(mut self, warnings: &mut Vec<String>) -> PlayedGame {
        warnings.append(&mut self.warnings);
        let details =
            self.details.map(|details| details.finish(&self.record, &self.movers, warnings));
        let by_the_rules = self.record.termination == Termination::Normal;
        let measures =
            if by_the_rules { self.board.measures(self.record.opening_length) } else { Vec::new() };
        let measures = measures.into_iter().filter(|measure| measure.value.is_finite()).collect();
        PlayedGame {
            record: self.record,
            cause: self.cause.expect("the game has ended"),
            usage: self.usage,
            measures,
            details,
            trace: self.session.map(Session::finish),
        }
    }
}
