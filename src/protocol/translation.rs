//! The game of a rules program as one engine writes it.
//!
//! The record holds each move as the rules name it. An engine's client is shown a copy in that
//! engine's notation, so it need not know who has the rules, nor what its opponent speaks.

use joust_core::text::quoted;
use joust_core::{GameRecord, RecordedMove, Side};

use crate::plan::Protocol;
use crate::player::{Fault, MoveRequest, Mover, Situation, not_among_legal_moves};

pub(super) struct Translation {
    notation: Protocol,
    /// The moves that the rules gave with the start come first, as its opening.
    record: GameRecord,
    movers: Vec<Mover>,
    has_start: bool,
}

impl Translation {
    /// That of a game that has not begun.
    pub(super) fn new(notation: Protocol) -> Self {
        Self { notation, record: GameRecord::default(), movers: Vec::new(), has_start: false }
    }

    pub(super) fn restart(&mut self) {
        *self = Self::new(self.notation);
    }

    /// The same request, about the game in this notation.
    pub(super) fn of<'a>(
        &'a mut self,
        request: &MoveRequest<'a>,
    ) -> Result<MoveRequest<'a>, Fault> {
        let Situation { position, record, movers } = request.situation;
        if position.prompt(request.seat).history != Some(movers.len()) {
            return Err(Fault::Rules(format!(
                "have seats move at once, which an engine of `{}` cannot be told",
                self.notation.name()
            )));
        }
        if !std::mem::replace(&mut self.has_start, true) {
            self.begin(request)?;
        }
        let known = self.movers.len() - self.record.opening_length;
        for (index, mv) in record.moves.iter().enumerate().skip(known) {
            let text = position.move_in(self.notation, index).unwrap_or(&mv.text);
            self.record.moves.push(RecordedMove::bare(text.to_owned()));
            self.movers.push(movers[index]);
        }
        let situation = Situation { position, record: &self.record, movers: &self.movers };
        Ok(MoveRequest { situation, ..*request })
    }

    fn begin(&mut self, request: &MoveRequest) -> Result<(), Fault> {
        let Situation { position, record, .. } = request.situation;
        let start = match (position.start_in(self.notation), &record.start) {
            (Some(start), _) => start,
            (None, None) => "startpos",
            (None, Some(line)) => {
                return Err(Fault::Rules(format!(
                    "gave no `position` for the book's line {}, which an engine of `{}` needs",
                    quoted(line),
                    self.notation.name()
                )));
            }
        };
        let words: Vec<&str> = start.split_whitespace().collect();
        let mut parts = words.splitn(2, |&word| word == "moves");
        self.record.start = match parts.next().unwrap_or_default() {
            [] | ["startpos"] => None,
            ["fen" | "sfen", position @ ..] | position => Some(position.join(" ")),
        };
        let sides = Side::BOTH.into_iter().cycle();
        for (&text, side) in parts.flatten().zip(sides) {
            self.record.moves.push(RecordedMove::bare(text.to_owned()));
            self.movers.push(Mover { side, forced: false });
        }
        self.record.opening_length = self.movers.len();
        let has_period = request.limit.clock.is_some_and(|clock| clock.moves_to_go.is_some());
        if self.notation == Protocol::Xboard && has_period && !self.movers.is_empty() {
            return Err(Fault::Rules(format!(
                "gave the `position` {}, whose moves an XBoard engine would count towards the \
                 period of its clock; give it the position after them",
                quoted(start)
            )));
        }
        Ok(())
    }

    /// The rules' name for the move that the engine has chosen.
    pub(super) fn read(&self, request: &MoveRequest, text: &str) -> Result<String, Fault> {
        let prompt = request.situation.position.prompt(request.seat);
        let spellings = prompt.spellings.get(&self.notation).unwrap_or(&prompt.legal_moves);
        match find(spellings, text) {
            Some(index) => Ok(prompt.legal_moves[index].clone()),
            None => Err(Fault::refused_move(text, &not_among_legal_moves())),
        }
    }
}

/// The move that has this among its spellings. Case counts only where it tells moves apart.
fn find(spellings: &[String], text: &str) -> Option<usize> {
    let matching = |is_same: fn(&str, &str) -> bool| {
        let has_text = move |spelled: &String| spelled.split(' ').any(|it| is_same(it, text));
        (0..spellings.len()).filter(move |&index| has_text(&spellings[index]))
    };
    matching(str::eq).next().or_else(|| {
        let mut alike = matching(str::eq_ignore_ascii_case);
        alike.next().filter(|_| alike.next().is_none())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_found_by_any_spelling_and_case_counts_only_where_it_must() {
        let spellings = ["0000 pass", "B@c3", "bxc3", "Bxc3"].map(str::to_owned);
        let found = ["pass", "PASS", "b@C3", "Bxc3", "BXC3", "000", ""];
        let expected = [Some(0), Some(0), Some(1), Some(3), None, None, None];
        assert_eq!(found.map(|text| find(&spellings, text)), expected);
    }
}
