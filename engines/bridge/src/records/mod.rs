//! Boards as files record them, whatever their format.

mod teams;
mod when;

use joust_core::archive::{ArchiveFormat, Entry, EntrySink, Reading, Tags};
use joust_core::text::normal_name;
use joust_core::{Detail, GameRecord, Invalid, Place, RecordedMove, Side, Termination};

pub(crate) use self::teams::{Room, Table};
pub(crate) use self::when::When;
use crate::auction::Auction;
use crate::{Bridge, Card, Contract, Deal, Seat, State, Vulnerability, bidding, lin, pbn};

/// The most bytes in a value that holds for many boards, such as an event's name.
pub(crate) const LONGEST_VALUE: usize = 1000;

/// Takes each record of a file, or what is wrong with it and where. An error ends the reading.
pub(crate) type RecordSink<'a> = dyn FnMut(Result<Record, Invalid>) -> Result<(), Invalid> + 'a;

/// Reads a file's records, with at most so many cards of the play of each. A deal may be an ending.
pub(crate) type Read = fn(&[u8], usize, &mut RecordSink) -> Result<(), Invalid>;

/// One board at one table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// Where it begins in the file.
    pub place: Place,
    /// The event, or empty.
    pub event: String,
    /// The round, or empty.
    pub(crate) round: String,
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
    pub(crate) auction: Auction,
    pub(crate) termination: Termination,
    /// For a game that did not end by the rules: declarer's share of the point.
    pub(crate) award: Option<f64>,
    pub(crate) table: Table,
    pub(crate) when: When,
    pub(crate) tags: Tags,
    pub(crate) warning: Option<String>,
}

impl Record {
    /// A board that has only been dealt.
    pub(crate) fn new(
        place: Place,
        deal: Deal,
        dealer: Seat,
        vulnerability: Vulnerability,
    ) -> Self {
        Self {
            place,
            event: String::new(),
            round: String::new(),
            players: Default::default(),
            deal,
            vulnerability,
            passed_out: false,
            contract: None,
            cards: Vec::new(),
            tricks: None,
            score: None,
            auction: Auction::new(dealer),
            termination: Termination::Normal,
            award: None,
            table: Table::default(),
            when: When::default(),
            tags: Tags::new(),
            warning: None,
        }
    }

    /// Refuses an ending, which can be solved but not played.
    pub(crate) fn with_full_deal(self) -> Result<Self, Invalid> {
        match self.deal.size() {
            13 => Ok(self),
            size => Err(Invalid::new(format!(
                "the deal has the wrong number of cards in a hand ({size} in each); \
                 an ending is only for `joust solve bridge`"
            ))
            .at(self.place)),
        }
    }

    /// The board after the recorded play, if it has a contract.
    pub(crate) fn state(&self) -> Option<State> {
        let mut state =
            State::new(self.deal, self.vulnerability, self.auction.clone(), self.contract?);
        self.cards.iter().for_each(|&card| state.play.push(card));
        Some(state)
    }

    /// The partnership that has a seat.
    fn pair_name(&self, seat: Seat) -> String {
        let mut names =
            [seat, seat.partner()].map(|seat| normal_name(&self.players[seat.index()])).to_vec();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| !name.is_empty());
        names.join(" & ")
    }

    /// North-South's name and East-West's.
    fn pair_names(&self) -> [String; 2] {
        [Seat::North, Seat::East].map(|seat| self.pair_name(seat))
    }

    /// A board with no contract is bid by the natural system. One that is passed out has no play.
    fn into_game(mut self) -> Option<Entry> {
        if self.contract.is_none() && !self.passed_out {
            self.auction = bidding::bid(&self.deal, self.auction.dealer);
            (self.contract, self.tricks) = (self.auction.contract(), None);
        }
        let (opening, names) = (self.state()?.opening(), self.pair_names());
        let mut entry = self.into_entry(names);
        entry.record.start = opening.start;
        entry.record.moves = opening.moves.into_iter().map(RecordedMove::bare).collect();
        Some(entry)
    }

    /// The result between those who sit North-South and East-West.
    fn into_result(self, names: [String; 2]) -> Entry {
        // The two tables of a board share no more than this, except in joust's own games.
        let start = match self.state().filter(|_| !self.tags.is_empty()) {
            Some(state) => state.opening().start,
            None => Some(format!("{} {}", self.deal, self.vulnerability)),
        };
        let cards = self.cards.clone();
        let mut entry = self.into_entry(names);
        entry.transcript.start = start;
        cards.iter().for_each(|card| entry.transcript.push(&card.to_string()));
        entry
    }

    fn into_entry(self, mut players: [String; 2]) -> Entry {
        let east_west_declare =
            self.contract.is_some_and(|contract| contract.declarer.sides_with(Seat::East));
        if east_west_declare {
            players.reverse();
        }
        let points = self
            .contract
            .zip(self.tricks)
            .map(|(contract, tricks)| contract.score(tricks, self.vulnerability));
        let made = points.map(|points| f64::from(points > 0));
        let record = GameRecord {
            players,
            event: self.event,
            round: self.round,
            score: self.award.or(made).or(self.passed_out.then_some(0.5)),
            margin: points.or(self.passed_out.then_some(0)).map(f64::from),
            termination: self.termination,
            ..GameRecord::default()
        };
        let mut entry = Entry::new(self.place, record);
        entry.seated_first = if east_west_declare { Side::Second } else { Side::First };
        (entry.tags, entry.warning) = (self.tags, self.warning);
        entry
    }
}

pub(crate) fn formats() -> [ArchiveFormat<Bridge>; 2] {
    let format = |name, extensions, read: Read| {
        ArchiveFormat::new(name, extensions, move |_, bytes, reading, sink| {
            read_entries(read, bytes, reading, sink)
        })
    };
    [format("pbn", &["pbn"], pbn::read_all).writer(pbn::write), format("lin", &["lin"], lin::read)]
}

fn read_entries(
    read: Read,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    if reading.detail == Detail::Moves {
        return read(bytes, reading.plies, &mut |record| {
            let game = record.and_then(Record::with_full_deal).map(Record::into_game);
            game.transpose().map_or(Ok(()), &mut *sink)
        });
    }
    // Who a table's teams are may only show at the other table.
    let mut records = Vec::new();
    let read = read(bytes, usize::MAX, &mut |record| {
        records.push(record.and_then(Record::with_full_deal));
        Ok(())
    });
    let mut names = teams::names(&records.iter().flatten().collect::<Vec<_>>()).into_iter();
    for record in records {
        sink(record.map(|record| record.into_result(names.next().unwrap_or_default())))?;
    }
    read
}
