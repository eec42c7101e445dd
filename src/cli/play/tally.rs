//! How a person's games have gone, in words.

use joust_core::Side;

use super::venue::Venue;
use crate::job::Payout;
use crate::player::Ending;

/// How a game ended.
pub(super) enum End {
    ByRule(Ending),
    /// This seat gave up.
    Resignation(usize),
}

impl End {
    /// A number by which the seat finishes ahead of those with a lower one.
    fn standing(&self, seat: usize) -> f64 {
        match self {
            Self::ByRule(ending) => ending.payout.standing(seat),
            Self::Resignation(loser) => f64::from(seat != *loser),
        }
    }

    /// The winner of a game of two seats.
    pub(super) fn winner(&self) -> Option<Side> {
        let standing = |side: Side| self.standing(side.index());
        Side::BOTH.into_iter().find(|&side| standing(side) > standing(side.opponent()))
    }
}

pub(super) struct Tally<'a> {
    venue: &'a Venue,
    seat: usize,
    bot: &'a str,
    won: u32,
    drawn: u32,
    lost: u32,
}

impl<'a> Tally<'a> {
    pub(super) fn new(venue: &'a Venue, seat: usize, bot: &'a str) -> Self {
        Self { venue, seat, bot, won: 0, drawn: 0, lost: 0 }
    }

    /// Counts a game, and says how it went. A game in which each plays for points has no winner.
    pub(super) fn add(&mut self, end: &End) -> String {
        let circumstances = self.circumstances(end);
        if self.venue.players.goes_by_points() {
            return format!("The game is over ({circumstances}).");
        }
        let others = (0..self.venue.players.count).filter(|&seat| seat != self.seat);
        let best_other = others.map(|seat| end.standing(seat)).fold(f64::NEG_INFINITY, f64::max);
        let own = end.standing(self.seat);
        let (count, verdict) = if own > best_other {
            (&mut self.won, "You win".to_owned())
        } else if own < best_other {
            (&mut self.lost, format!("{} wins", self.bot))
        } else {
            (&mut self.drawn, "A draw".to_owned())
        };
        *count += 1;
        let Self { won, drawn, lost, .. } = self;
        format!("{verdict} ({circumstances}).\nYou have won {won}, drawn {drawn} and lost {lost}.")
    }

    fn circumstances(&self, end: &End) -> String {
        let End::ByRule(Ending { payout, rule }) = end else { return "resignation".to_owned() };
        match (payout, self.venue.rules.info().margin_unit) {
            (Payout::Points(points), unit) => {
                format!("{rule}; your {}: {}", unit.unwrap_or("points"), points[self.seat])
            }
            (Payout::Winner { margin: Some(margin), .. }, Some(unit)) => {
                format!("{rule}; {unit}: {}", margin.abs())
            }
            (Payout::Winner { .. }, _) => rule.clone(),
        }
    }
}
