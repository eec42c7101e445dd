//! Portable Bridge Notation.

mod read;
mod sections;
mod tags;
mod write;

use joust_core::{Detail, Format, GameRecord, Invalid, Place, RecordedMove, Sink, Termination};
pub use read::read;

use crate::auction::Auction;
use crate::{Bridge, Card, Contract, Deal, Seat, State, Vulnerability, bidding};

/// One board at one table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// Where it begins in the file.
    pub place: Place,
    /// The event, or empty.
    pub event: String,
    /// The round, or empty.
    pub round: String,
    /// The names from North to West, empty where unknown.
    pub players: [String; 4],
    /// The four hands.
    pub deal: Deal,
    /// Who is vulnerable.
    pub vulnerability: Vulnerability,
    /// Whether everyone passed.
    pub passed_out: bool,
    /// The contract, unless the board is passed out or the file does not say.
    pub contract: Option<Contract>,
    /// The cards in the order of play, up to a claim or the first that is not known.
    pub cards: Vec<Card>,
    /// Declarer's tricks, those claimed included.
    pub tricks: Option<u8>,
    /// North-South's score as the file gives it.
    pub score: Option<i32>,
    auction: Auction,
    termination: Termination,
    /// For a game that did not end by the rules: declarer's share of the point.
    award: Option<f64>,
}

impl Record {
    /// The board after the recorded play, if it has a contract.
    pub(crate) fn state(&self) -> Option<State> {
        let mut state =
            State::new(self.deal, self.vulnerability, self.auction.clone(), self.contract?);
        self.cards.iter().for_each(|&card| state.play.push(card));
        Some(state)
    }

    fn side_name(&self, seat: Seat) -> String {
        let mut names =
            [seat, seat.partner()].map(|seat| self.players[seat.index()].as_str()).to_vec();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| !name.is_empty());
        names.join(" & ")
    }

    /// A board with no contract is bid by the natural system. One that is passed out has no play.
    fn into_game(mut self) -> Option<GameRecord> {
        if self.contract.is_none() && !self.passed_out {
            self.auction = bidding::bid(&self.deal, self.auction.dealer);
            (self.contract, self.tricks) = (self.auction.contract(), None);
        }
        let (contract, opening) = (self.contract?, self.state()?.opening());
        let margin =
            self.tricks.map(|tricks| f64::from(contract.score(tricks, self.vulnerability)));
        Some(GameRecord {
            players: [0, 1].map(|places| self.side_name(contract.declarer.after(places))),
            event: self.event,
            round: self.round,
            start: opening.start,
            moves: opening.moves.into_iter().map(RecordedMove::bare).collect(),
            score: self.award.or(margin.map(|margin| f64::from(margin > 0.0))),
            margin,
            termination: self.termination,
            ..GameRecord::default()
        })
    }
}

pub(crate) fn format() -> Format<Bridge> {
    Format { name: "pbn", extensions: &["pbn"], read: read_games, write: Some(write::write) }
}

fn read_games(_: &Bridge, bytes: &[u8], _: Detail, sink: &mut Sink) -> Result<(), Invalid> {
    read(bytes, &mut |record| {
        let place = record.place;
        record.into_game().map_or(Ok(()), |game| sink(place, game))
    })
}
