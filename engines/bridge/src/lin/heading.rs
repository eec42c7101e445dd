//! What holds for the boards that follow: the match, its results and the players.

use joust_core::Invalid;

use super::Command;
use crate::records::{LONGEST_VALUE, Room};
use crate::{Contract, Seat};

/// LIN's order of seats, for names, hands and the dealer's digit.
pub(super) const SEATS: [Seat; 4] = [Seat::South, Seat::West, Seat::North, Seat::East];

#[derive(Default)]
pub(super) struct Heading<'a> {
    /// The event, the segment, the scoring, the first and last board, then each team and its carry-over.
    vugraph: Vec<&'a str>,
    /// For each board in turn, the open room's and the closed room's.
    results: Vec<&'a str>,
    /// The open room's, then any closed room's.
    names: Vec<&'a str>,
}

/// A board's line in the list of results.
pub(super) enum Listed {
    PassedOut,
    Played(Contract, u8),
}

impl<'a> Heading<'a> {
    pub(super) fn take(&mut self, (place, name, value): Command<'a>) -> Result<(), Invalid> {
        let mut cells: Vec<&str> = value.split(',').map(str::trim).collect();
        let is_too_long = cells.iter().any(|cell| cell.len() > LONGEST_VALUE);
        cells.retain(|_| !is_too_long);
        match &name {
            b"vg" => *self = Self { vugraph: cells, ..Self::default() },
            b"rs" => self.results = cells,
            _ => self.names = cells,
        }
        match is_too_long {
            true => {
                Err(Invalid::new(format!("a name is over {LONGEST_VALUE} bytes long")).at(place))
            }
            false => Ok(()),
        }
    }

    pub(super) fn cell(&self, index: usize) -> &'a str {
        self.vugraph.get(index).copied().unwrap_or_default()
    }

    /// IMPs or board-a-match, rather than a pairs event.
    fn is_match(&self) -> bool {
        ["I", "B"].iter().any(|scoring| scoring.eq_ignore_ascii_case(self.cell(2)))
    }

    pub(super) fn teams(&self) -> Option<[String; 2]> {
        let [home, visitors] = [5, 7].map(|index| self.cell(index));
        (self.is_match() && !home.is_empty() && !visitors.is_empty() && home != visitors)
            .then(|| [home, visitors].map(str::to_owned))
    }

    /// The players in a room, from North to West.
    pub(super) fn players(&self, room: Option<Room>) -> [&'a str; 4] {
        let first = if room == Some(Room::Closed) && self.names.len() >= 8 { 4 } else { 0 };
        let mut players = [""; 4];
        for (seat, &name) in SEATS.into_iter().zip(self.names.iter().skip(first)) {
            // An empty seat goes by its own name.
            players[seat.index()] = if name == seat.name() { "" } else { name };
        }
        players
    }

    /// A result such as `4SWx-1`, `3NN=` or `PASS`.
    pub(super) fn result(&self, number: u32, room: Room) -> Option<Listed> {
        let board = number.checked_sub(self.cell(3).parse().ok()?).filter(|_| self.is_match())?;
        let text = self.results.get(2 * board as usize + usize::from(room == Room::Closed))?;
        if text.eq_ignore_ascii_case("pass") {
            return Some(Listed::PassedOut);
        }
        let (contract, outcome) = text.split_at(text.find(['=', '+', '-'])?);
        let bid = contract.trim_end_matches(['x', 'X']);
        let (bid_and_strain, declarer) = bid.split_at_checked(bid.len().checked_sub(1)?)?;
        let doubled = format!("{bid_and_strain}{}", &contract[bid.len()..]);
        let contract = Contract::parse(&doubled, Seat::parse(declarer)?).ok()?;
        let over = if outcome == "=" { 0 } else { outcome.parse().ok()? };
        let tricks = contract.target().checked_add_signed(over).filter(|&tricks| tricks <= 13)?;
        Some(Listed::Played(contract, tricks))
    }
}
