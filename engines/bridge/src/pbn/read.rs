//! From tags to checked records.

use std::collections::BTreeMap;

use joust_core::archive::short_tag_name;
use joust_core::text::{decode, normal_name, quoted};
use joust_core::{Invalid, Place, Termination};

use super::sections;
use super::tags::{GameText, Games, Tag};
use crate::auction::Auction;
use crate::contract::Doubling;
use crate::play::TRICKS;
use crate::records::{LONGEST_VALUE, Record, RecordSink, Room, Table, When};
use crate::state::read_seat;
use crate::{Contract, Deal, Seat, Vulnerability};

/// The tags that hold until a later game gives them again.
const CARRIED: [&str; 8] =
    ["Event", "Round", "Board", "Dealer", "Vulnerable", "Deal", "HomeTeam", "VisitTeam"];
/// A group of tags with none of these is only a heading for the games after it.
const OF_A_GAME: [&str; 5] = ["Deal", "Contract", "Result", "Auction", "Play"];

pub(crate) fn read_all(bytes: &[u8], plies: usize, sink: &mut RecordSink) -> Result<(), Invalid> {
    let mut reader = Reader::default();
    Games::new(&decode(bytes)?)
        .filter_map(|game| reader.game(game, plies).transpose())
        .try_for_each(sink)
}

#[derive(Default)]
struct Reader {
    /// The latest value of each tag, by its name in lower case.
    latest: BTreeMap<String, (Place, String)>,
    /// The last game's deal, and how many games before it in a row had the same.
    table: Option<(Deal, usize)>,
    /// The players at each table. A match names them once, and then lists each board's tables in turn.
    players: Vec<[String; 4]>,
}

/// The known values of one game's tags.
struct Values<'a> {
    tags: &'a [Tag<'a>],
    latest: &'a BTreeMap<String, (Place, String)>,
}

impl Values<'_> {
    fn tag(&self, name: &str) -> Option<&Tag<'_>> {
        self.tags.iter().find(|tag| tag.is(name))
    }

    fn get(&self, name: &str) -> Option<(Place, &str)> {
        let applies = CARRIED.contains(&name) || self.tag(name).is_some();
        let (place, value) = self.latest.get(&name.to_ascii_lowercase()).filter(|_| applies)?;
        (!matches!(&**value, "" | "?")).then(|| (*place, value.trim()))
    }

    /// The value that this game or an earlier one last gave a tag, named in lower case.
    fn last(&self, name: &str) -> &str {
        self.latest.get(name).map_or("", |(_, value)| value.trim())
    }

    fn text(&self, name: &str) -> String {
        self.get(name).map(|(_, value)| value.to_owned()).unwrap_or_default()
    }

    fn parse<T>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, Invalid>,
    ) -> Result<Option<T>, Invalid> {
        // A `^` marks an irregularity at the table, and leaves the value as it is.
        let value = |(place, text): (Place, &str)| {
            parse(text.trim_start_matches('^')).map_err(|it| it.at(place))
        };
        self.get(name).map(value).transpose()
    }
}

impl Reader {
    /// Even a bad game's tags hold for those after it.
    fn game(&mut self, text: GameText, plies: usize) -> Result<Option<Record>, Invalid> {
        let GameText { mut tags, mut fault } = text;
        // Later games copy a value, so a long one would make the work grow with its square.
        for tag in tags
            .iter_mut()
            .filter(|tag| tag.value.len() > LONGEST_VALUE && short_tag_name(tag.name).is_none())
        {
            tag.value.truncate(tag.value.floor_char_boundary(LONGEST_VALUE));
            if CARRIED.into_iter().chain(Seat::ALL.map(Seat::name)).any(|name| tag.is(name)) {
                let reason = format!("`{}` is over {LONGEST_VALUE} bytes long", tag.name);
                fault.get_or_insert(Invalid::new(reason).at(tag.place));
            }
        }
        if fault.is_some() {
            // The line that could not be read may have been the deal.
            self.latest.remove("deal");
        }
        let record = tags.first().map_or(Ok(None), |first| {
            self.record(&tags, first.place, plies).map_err(|error| error.at(first.place))
        });
        fault.map_or(record, Err)
    }

    fn record(
        &mut self,
        tags: &[Tag],
        place: Place,
        plies: usize,
    ) -> Result<Option<Record>, Invalid> {
        let board = |latest: &BTreeMap<_, (Place, String)>| {
            latest.get("board").map(|(_, number)| number.clone())
        };
        let earlier_board = board(&self.latest);
        // Another event is not between the same teams.
        let event = tags.iter().find(|tag| tag.is("Event") && tag.value != "#");
        if event
            .zip(self.latest.get("event"))
            .is_some_and(|(tag, (_, earlier))| tag.value != *earlier)
        {
            self.latest.remove("hometeam");
        }
        for tag in tags.iter().filter(|tag| tag.value != "#") {
            let value = tag.value.strip_prefix("##").unwrap_or(&tag.value).to_owned();
            self.latest.insert(tag.name.to_ascii_lowercase(), (tag.place, value));
        }
        let has = |name: &str| tags.iter().any(|tag| tag.is(name));
        if board(&self.latest) != earlier_board && !has("Deal") {
            self.latest.remove("deal");
        }
        let values = Values { tags, latest: &self.latest };
        let is_blank = has("Deal") && OF_A_GAME.iter().all(|name| values.get(name).is_none());
        if is_blank || !OF_A_GAME.into_iter().any(has) {
            return Ok(None);
        }
        let deal = values.parse("Deal", str::parse::<Deal>)?;
        let deal = deal.ok_or_else(|| Invalid::new("this game has no Deal tag"))?;

        let table = self.table.filter(|&(last, _)| last == deal).map_or(0, |(_, it)| it + 1);
        self.table = Some((deal, table));
        let mut players =
            self.players.get(table).or(self.players.last()).cloned().unwrap_or_default();
        for seat in Seat::ALL.into_iter().filter(|seat| has(seat.name())) {
            players[seat.index()] = values.text(seat.name());
        }
        // New players at one table mean a new match at the later ones too.
        if self.players.get(table) != Some(&players) {
            self.players.truncate(table);
            self.players.push(players.clone());
        }
        record(&values, deal, players, place, plies).map(Some)
    }
}

fn record(
    values: &Values,
    deal: Deal,
    players: [String; 4],
    place: Place,
    plies: usize,
) -> Result<Record, Invalid> {
    let number = values.get("Board").and_then(|(_, text)| text.parse().ok()).unwrap_or(1);
    let vulnerability = values.parse("Vulnerable", Vulnerability::parse)?;
    let dealer = values.parse("Dealer", read_seat)?.unwrap_or(Seat::dealer_of_board(number));
    let dealt =
        Record::new(place, deal, dealer, vulnerability.unwrap_or(Vulnerability::of_board(number)));
    if deal.size() < TRICKS {
        return Ok(dealt);
    }
    let first = values.parse("Auction", read_seat)?.unwrap_or(dealer);
    let auction = values.tag("Auction").map(|tag| sections::auction(tag, first)).transpose()?;
    let mut auction = auction.filter(Auction::is_over).unwrap_or_else(|| Auction::new(dealer));
    if let Some(declarer) = values.parse("Declarer", read_seat)? {
        auction.restore_passes(declarer);
    }
    let (contract, passed_out) = contract(values, &auction)?;
    let named = |kind: &Termination| kind.name() == values.text("Termination");
    let own_tag = |tag: &Tag| Some((short_tag_name(tag.name)?, tag.value.trim().to_owned()));
    let mut record = Record {
        event: values.text("Event"),
        round: values.text("Round"),
        players,
        passed_out,
        contract,
        auction,
        termination: Termination::ALL.into_iter().find(named).unwrap_or_default(),
        award: values
            .text("DeclarerAward")
            .parse()
            .ok()
            .filter(|share| [0.0, 0.5, 1.0].contains(share)),
        table: table(values),
        when: When::new(values.last("date"), values.last("stage")),
        tags: values.tags.iter().filter_map(own_tag).collect(),
        ..dealt
    };
    let north_south_declare = contract.is_none_or(|it| it.declarer.sides_with(Seat::North));
    record.score = side_figure(&values.text("Score"), north_south_declare)
        .map(|(north_south, score)| if north_south { score } else { score.saturating_neg() });

    let play = values.tag("Play");
    let Some(mut state) = record.state() else {
        return match play
            .and_then(|tag| tag.section.first())
            .filter(|it| !["*", "-"].contains(&it.1))
        {
            Some(&(place, _)) => Err(Invalid::new("cards are played without a contract").at(place)),
            None => Ok(record),
        };
    };
    if let Some(tag) = play {
        let first_column = Seat::parse(&values.text("Play")).unwrap_or(state.play.leader);
        record.warning = sections::check_columns(tag, first_column, &deal);
        sections::play(tag, &mut state, plies).map_err(|mut error| {
            error.reason.extend(record.warning.iter().map(|warning| format!("; {warning}")));
            error
        })?;
    }
    record.cards = state.play.cards().to_vec();
    let played_out = state.play.is_over().then_some(state.play.declarer_tricks);
    record.tricks =
        values.parse("Result", |text| tricks(text, north_south_declare))?.or(played_out);
    Ok(record)
}

fn table(values: &Values) -> Table {
    let teams = ["HomeTeam", "VisitTeam"].map(|name| normal_name(&values.text(name)));
    let is_named = teams[0] != teams[1] && teams.iter().all(|team| !matches!(&**team, "" | "-"));
    let room = match &*values.text("Room").to_ascii_lowercase() {
        "open" => Some(Room::Open),
        "closed" => Some(Room::Closed),
        _ => None,
    };
    Table { teams: is_named.then_some(teams), room }
}

/// The contract, from its tag or else the auction, and whether the board was passed out.
fn contract(values: &Values, auction: &Auction) -> Result<(Option<Contract>, bool), Invalid> {
    let stated = values.parse("Contract", |text| {
        let contract = if ["pass", "ap", "p", "all pass"].contains(&&*text.to_ascii_lowercase()) {
            None
        } else {
            let on_lead = values.parse("Play", read_seat)?.map(|leader| leader.after(3));
            let declarer = values.parse("Declarer", read_seat)?;
            let declarer = declarer.or(auction.contract().map(|it| it.declarer)).or(on_lead);
            let lacking = || Invalid::new(format!("the contract {} has no declarer", quoted(text)));
            Some(Contract::parse(text, declarer.ok_or_else(lacking)?)?)
        };
        // Some archives show a double only in the auction.
        let plain = auction.contract().map(|it| Contract { doubling: Doubling::Undoubled, ..it });
        let contract = if contract == plain { auction.contract() } else { contract };
        auction.check(contract).map(|()| contract)
    })?;
    let known = stated.or(auction.is_over().then(|| auction.contract()));
    Ok((known.flatten(), known == Some(None)))
}

/// A figure such as `NS 420` or `420`, and whether it is North-South's. A bare one is declarer's.
fn side_figure(text: &str, north_south_declare: bool) -> Option<(bool, i32)> {
    match text.to_ascii_uppercase().split_whitespace().collect::<Vec<_>>()[..] {
        [figure] => Some((north_south_declare, figure.parse().ok()?)),
        [side @ ("NS" | "EW"), figure, ..] => Some((side == "NS", figure.parse().ok()?)),
        _ => None,
    }
}

/// Declarer's tricks. They need not fit the play, since a director's ruling can move some.
fn tricks(text: &str, north_south_declare: bool) -> Result<u8, Invalid> {
    let (north_south, count) = side_figure(text, north_south_declare)
        .filter(|&(_, count)| (0..=TRICKS as i32).contains(&count) && !text.starts_with('+'))
        .ok_or_else(|| {
            Invalid::new(format!("the result {} is not 0 to 13 tricks", quoted(text)))
        })?;
    Ok(if north_south == north_south_declare { count } else { TRICKS as i32 - count } as u8)
}
