//! The calls after an `Auction` tag, and the cards after a `Play` tag.

use joust_core::{Invalid, Place};

use super::tags::Tag;
use crate::Deal;
use crate::auction::{Auction, Call};
use crate::cards::{Card, Cards, Seat};
use crate::state::{State, read_card, revoke};

/// A section's words up to its end mark, without notes, annotations and the star of an alert.
fn words<'a>(tag: &Tag<'a>) -> impl Iterator<Item = (Place, &'a str)> {
    let bare = |&(place, word): &(Place, &'a str)| {
        let word = word.split(['=', '$', '!', '?', '^']).next()?;
        let word = if word == "*" { word } else { word.trim_end_matches('*') };
        Some((place, word)).filter(|_| !word.is_empty())
    };
    let mut words = tag.section.iter().filter_map(bare).peekable();
    std::iter::from_fn(move || match words.next()? {
        // A star that calls follow is an alert too.
        (_, "*") => words.next_if(|(_, next)| *next == "AP" || Call::parse(next).is_ok()),
        (_, "+") => None,
        word => Some(word),
    })
    .fuse()
}

pub(super) fn auction(tag: &Tag, first: Seat) -> Result<Auction, Invalid> {
    let mut auction = Auction::new(first);
    for (place, word) in words(tag) {
        if word == "-" && auction.is_empty() {
            auction.dealer = auction.dealer.after(1);
        } else if word.eq_ignore_ascii_case("AP") {
            while auction.push(Call::Pass).is_ok() {}
        } else {
            Call::parse(word).and_then(|call| auction.push(call)).map_err(|it| it.at(place))?;
        }
    }
    Ok(auction)
}

/// Plays the cards. Files often list a trick out of seat order, so each goes by who holds it.
pub(super) fn play(tag: &Tag, state: &mut State, plies: usize) -> Result<(), Invalid> {
    let words: Vec<_> = words(tag).collect();
    let (mut listed, mut broken_off) = (Cards::NONE, false);
    for trick in words.chunks(4).take(plies.div_ceil(4)) {
        let mut by_seat: [Option<(Place, Card)>; 4] = [None; 4];
        for &(place, word) in trick.iter().filter(|(_, word)| !matches!(*word, "-" | "--")) {
            let refuse = |reason: String| Err(Invalid::new(reason).at(place));
            let card = read_card(word).map_err(|it| it.at(place))?;
            let holder = state.deal.0.holder(card).expect("a full deal has every card");
            if listed.contains(card) {
                return refuse(format!("{card} is played twice"));
            }
            if let Some((_, other)) = by_seat[holder.index()].replace((place, card)) {
                return refuse(format!(
                    "{} plays both {other} and {card} to a trick",
                    holder.name()
                ));
            }
            listed.insert(card);
        }
        // Cards after a gap cannot be replayed, but must still follow suit.
        if let Some((_, led)) = by_seat[state.play.leader.index()].filter(|_| !broken_off) {
            for (seat, (place, card)) in
                Seat::ALL.into_iter().zip(by_seat).filter_map(|(seat, it)| Some((seat, it?)))
            {
                if card.suit() != led.suit() && !state.hand(seat).in_suit(led.suit()).is_empty() {
                    return Err(Invalid::new(revoke(seat, card, led)).at(place));
                }
            }
        }
        for _ in 0..4.min(plies - state.play.cards().len()) {
            match by_seat[state.play.mover().index()].take().filter(|_| !broken_off) {
                Some((place, card)) => {
                    state.play_card(card).map_err(|it| Invalid::new(it).at(place))?
                }
                None => broken_off = true,
            }
        }
    }
    Ok(())
}

/// A warning if no card lies in its holder's column. That is what a deal looks like whose hands
/// were written down one seat off, and its play would otherwise be taken with another lead.
pub(super) fn check_columns(tag: &Tag, first_column: Seat, deal: &Deal) -> Option<String> {
    let cards = words(tag).enumerate().filter_map(|(index, (_, word))| {
        Some((first_column.after(index), deal.0.holder(Card::parse(word)?)?))
    });
    let seats: Vec<(Seat, Seat)> = cards.collect();
    let &(column, holder) = seats.first()?;
    seats.iter().all(|(column, holder)| column != holder).then(|| {
        format!(
            "no card of the play lies in its holder's column, so the deal may be turned by a seat: \
             {} holds the first card in {}'s column; each card is taken as its holder's",
            holder.name(),
            column.name()
        )
    })
}
