//! The commands of one board, and the record that they make.

use joust_core::text::quoted;
use joust_core::{Invalid, Place};

use super::Command;
use super::heading::{Heading, Listed, SEATS};
use crate::auction::{Auction, Call};
use crate::records::{Record, Room, Table};
use crate::state::read_card;
use crate::{Deal, Seat, Vulnerability};

/// A value with its place.
type Field<'a> = (Place, &'a str);

#[derive(Default)]
pub(super) struct Board<'a> {
    place: Option<Place>,
    number: Option<u32>,
    room: Option<Room>,
    players: [&'a str; 4],
    has_own_names: bool,
    deal: Option<Field<'a>>,
    vulnerability: Option<Field<'a>>,
    calls: Vec<Field<'a>>,
    cards: Vec<Field<'a>>,
    claim: Option<Field<'a>>,
    fault: Option<Invalid>,
}

impl<'a> Board<'a> {
    pub(super) fn is_ended_by(&self, &(place, name, _): &Command) -> bool {
        let has_play = !self.calls.is_empty() || !self.cards.is_empty();
        match &name {
            b"qx" | b"vg" => self.deal.is_some() || has_play || self.fault.is_some(),
            b"md" => self.deal.is_some() || has_play,
            b"sv" => self.deal.is_some() && self.vulnerability.is_some(),
            // A vugraph operator may correct the names in the middle of a board.
            b"pn" if self.room.is_some() => false,
            b"pn" => self.deal.is_some_and(|(dealt_at, _)| self.has_own_names || dealt_at != place),
            _ => false,
        }
    }

    /// Notes a command that the heading has taken.
    pub(super) fn note_names(&mut self, (place, name, _): Command, heading: &Heading<'a>) {
        if &name == b"pn" && self.room.is_none() {
            self.has_own_names = true;
            self.players = heading.players(None);
            self.place.get_or_insert(place);
        }
    }

    pub(super) fn take(&mut self, (place, name, value): Command<'a>, heading: &Heading<'a>) {
        let number = |text: &str| {
            text.split(|c: char| !c.is_ascii_digit())
                .find(|digits| !digits.is_empty())?
                .parse()
                .ok()
        };
        match &name {
            b"qx" => {
                let is_closed = value.starts_with(['c', 'C']);
                self.room = Some(if is_closed { Room::Closed } else { Room::Open });
                (self.number, self.place) = (number(value), Some(place));
            }
            b"md" if !value.is_empty() => {
                (self.deal, self.players) = (Some((place, value)), heading.players(self.room));
                self.place.get_or_insert(place);
            }
            b"ah" => self.number = self.number.or(number(value)),
            b"sv" => self.vulnerability = Some((place, value)),
            b"mb" if !value.is_empty() => self.calls.push((place, value)),
            b"pc" if !value.is_empty() => self.cards.push((place, value)),
            b"up" => {
                self.cards.truncate(self.cards.len().saturating_sub(value.parse().unwrap_or(1)))
            }
            b"mc" if !value.is_empty() => self.claim = Some((place, value)),
            _ => {}
        }
    }

    pub(super) fn spoil(&mut self, error: Invalid) {
        self.fault.get_or_insert(error);
    }

    /// The record, if there was a board at all.
    pub(super) fn finish(self, heading: &Heading, plies: usize) -> Option<Result<Record, Invalid>> {
        if let Some(fault) = self.fault {
            return Some(Err(fault));
        }
        match (self.deal, self.calls.first().or(self.cards.first())) {
            (Some(deal), _) => Some(self.record(deal, heading, plies)),
            (None, Some(&(place, _))) => {
                Some(Err(Invalid::new("this board has no deal (`md`)").at(place)))
            }
            (None, None) => None,
        }
    }

    fn record(&self, deal: Field, heading: &Heading, plies: usize) -> Result<Record, Invalid> {
        let (number, place) = (self.number.unwrap_or(1), self.place.unwrap_or(deal.0));
        let (dealer, deal) = parse(deal, read_deal)?;
        let dealer = dealer.unwrap_or(Seat::dealer_of_board(number));
        let vulnerability = self.vulnerability.map(|field| parse(field, read_vulnerability));
        let vulnerability = vulnerability.transpose()?.unwrap_or(Vulnerability::of_board(number));
        let mut record = Record {
            event: heading.cell(0).to_owned(),
            round: heading.cell(1).to_owned(),
            players: self.players.map(str::to_owned),
            table: Table { teams: heading.teams(), room: self.room },
            ..Record::new(place, deal, dealer, vulnerability)
        };
        if deal.size() < 13 {
            return Ok(record);
        }
        let mut auction = Auction::new(dealer);
        for &field in &self.calls {
            parse(field, |text| calls(text).try_for_each(|call| auction.push(Call::parse(call)?)))?;
        }
        let listed = self.room.and_then(|room| heading.result(number, room));
        match listed {
            _ if auction.is_over() => {
                (record.contract, record.passed_out) =
                    (auction.contract(), auction.contract().is_none());
                record.auction = auction;
            }
            Some(Listed::Played(contract, _)) => record.contract = Some(contract),
            Some(Listed::PassedOut) => record.passed_out = true,
            None => {}
        }
        self.play(&mut record, plies)?;
        // The list has the director's rulings, and the boards whose play the operator missed.
        if let Some(Listed::Played(contract, tricks)) = listed
            && record.contract == Some(contract)
        {
            record.tricks = Some(tricks);
        }
        Ok(record)
    }

    fn play(&self, record: &mut Record, plies: usize) -> Result<(), Invalid> {
        let mut cards = self.cards.iter().take(plies);
        let Some(mut state) = record.state() else {
            let lacking = |&(place, _): &Field| {
                Err(Invalid::new("cards are played without a contract").at(place))
            };
            return cards.next().map_or(Ok(()), lacking);
        };
        for &field in cards {
            parse(field, |text| state.play_card(read_card(text)?).map_err(Invalid::new))?;
        }
        record.cards = state.play.cards().to_vec();
        let claimed =
            self.claim.filter(|_| record.cards.len() < plies).map(|field| parse(field, read_claim));
        record.tricks =
            claimed.transpose()?.or(state.play.is_over().then_some(state.play.declarer_tricks));
        Ok(())
    }
}

fn parse<T>(
    (place, text): Field,
    read: impl FnOnce(&str) -> Result<T, Invalid>,
) -> Result<T, Invalid> {
    read(text).map_err(|error| error.at(place))
}

/// The dealer's digit, and the hands from South on. One of them may be left out.
fn read_deal(text: &str) -> Result<(Option<Seat>, Deal), Invalid> {
    let hands = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let dealer = match &text[..text.len() - hands.len()] {
        "" | "0" => None,
        digit @ ("1" | "2" | "3" | "4") => Some(SEATS[usize::from(digit.as_bytes()[0] - b'1')]),
        other => return Err(Invalid::new(format!("the dealer {} is not 1 to 4", quoted(other)))),
    };
    let mut hands: Vec<&str> = hands.trim_end_matches(',').split(',').map(str::trim).collect();
    hands.resize(hands.len().max(4), "");
    Ok((dealer, Deal::from_hands(Seat::South, &hands)?))
}

fn read_vulnerability(text: &str) -> Result<Vulnerability, Invalid> {
    match &*text.to_ascii_lowercase() {
        "o" | "0" => Ok(Vulnerability::Neither),
        "n" => Ok(Vulnerability::NorthSouth),
        "e" => Ok(Vulnerability::EastWest),
        "b" => Ok(Vulnerability::Both),
        _ => Vulnerability::parse(text),
    }
}

fn read_claim(text: &str) -> Result<u8, Invalid> {
    let tricks = text.parse().ok().filter(|&tricks| tricks <= 13);
    tricks.ok_or_else(|| Invalid::new(format!("the claim {} is not 0 to 13 tricks", quoted(text))))
}

/// The calls in a value: one, perhaps with `!` for an alert, or in old files a run such as `-1Sp2Hppp`.
fn calls(text: &str) -> impl Iterator<Item = &str> {
    let is_filler = |c: char| c.is_whitespace() || "-!*".contains(c);
    let mut rest = text.trim_matches(is_filler);
    std::iter::from_fn(move || {
        let length = match rest.as_bytes() {
            [] => return None,
            _ if rest.len() <= 4 && Call::parse(rest).is_ok() => rest.len(),
            [b'1'..=b'7', _, b't' | b'T', ..] => 3,
            [b'1'..=b'7', ..] => 2,
            _ => 1,
        };
        let (call, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        rest = after.trim_start_matches(is_filler);
        Some(call)
    })
}
