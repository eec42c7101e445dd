//! Games in PBN's export form.

use joust_core::archive::{Tags, long_tag_name};
use joust_core::text::printable;
use joust_core::{Game, GameRecord, Invalid, Termination};

use crate::state::{State, read_card};
use crate::{Bridge, Seat};

fn tag(name: &str, value: impl ToString) -> String {
    format!("[{name} \"{}\"]\n", value.to_string())
}

/// Someone's text as a tag's value. A space keeps it from being read as "unknown" or "as before".
fn escaped(text: &str) -> String {
    let lead = if text == "?" || text.starts_with('#') { " " } else { "" };
    format!("{lead}{}", printable(text).replace('\\', "\\\\").replace('"', "\\\""))
}

pub(crate) fn write(game: &Bridge, record: &GameRecord, tags: &Tags) -> Result<String, Invalid> {
    let mut state = game.start(record.start.as_deref())?;
    for played in &record.moves {
        state.play_card(read_card(&played.text)?).map_err(Invalid::new)?;
    }
    let (State { auction, play, .. }, declarer) = (&state, state.play.contract.declarer);
    let pair =
        record.round.split('.').next().and_then(|number| number.parse::<u32>().ok()).map(u64::from);
    let mut text = tag("Event", escaped(&record.event)) + &tag("Site", "?") + &tag("Date", "?");
    text += &tag("Board", pair.map_or("?".to_owned(), |pair| (pair + 1).to_string()));
    for seat in [Seat::West, Seat::North, Seat::East, Seat::South] {
        text +=
            &tag(seat.name(), escaped(&record.players[usize::from(!seat.sides_with(declarer))]));
    }
    text += &(tag("Dealer", auction.dealer) + &tag("Vulnerable", state.vulnerability));
    text += &(tag("Deal", state.deal) + &tag("Scoring", "IMP"));
    text += &(tag("Declarer", declarer) + &tag("Contract", play.contract));
    text += &tag(
        "Result",
        if play.is_over() { play.declarer_tricks.to_string() } else { "?".to_owned() },
    );
    text += &tag("Round", escaped(&record.round));
    if play.is_over() {
        let side = if declarer.sides_with(Seat::North) { "NS" } else { "EW" };
        text += &tag("Score", format!("{side} {}", state.score()));
    }
    if let Some(score) = record.score.filter(|_| record.termination != Termination::Normal) {
        text += &(tag("Termination", record.termination.name()) + &tag("DeclarerAward", score));
        text += &tag("TerminationDetails", escaped(&record.reason));
    }
    text.extend(tags.iter().map(|(name, value)| tag(&long_tag_name(name), escaped(value))));
    if !auction.is_empty() {
        text += &tag("Auction", auction.dealer);
        text.extend(auction.texts().chunks(4).map(|round| round.join(" ") + "\n"));
    }
    text += &tag("Play", declarer.after(1));
    for trick in play.cards().chunks(4) {
        let card_of =
            |places| trick.iter().find(|&&it| play.played[declarer.after(places)].contains(it));
        let cards =
            [1, 2, 3, 4].map(|places| card_of(places).map_or("-".to_owned(), |it| it.to_string()));
        text += &(cards.join(" ") + "\n");
    }
    Ok(text + if play.is_over() { "\n" } else { "*\n\n" })
}
