//! Whether an engine that leads by the score may be losing by the margin, as a bot does that wins
//! most hands and loses its chips on the others.
//!
//! More wins than losses mean a better margin too, unless the losses are larger than the wins. So
//! the score decides alone while there is no sign of that. Once there is one, the margin must first
//! show that the leader loses little or nothing by it.
//!
//! An engine that leads by the margin may be losing too, if it gives up the games that would cost
//! it most. Only a range of points says how much that could have been.

use joust_core::Sample;

use crate::job::Duel;
use crate::stats::{Estimate, Samples, Solved, VerdictRule};

/// Losses count as larger than wins once they are so by this many standard errors.
const SIGNIFICANT: f64 = 2.0;
/// A margin that is worse by less than this many normalized Elo holds up no verdict.
const SMALL_LOSS: f64 = 10.0;
/// Sizes whose logarithms scatter less than this differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// What the margin has against the engine that leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Objection {
    /// The leader's mean margin.
    pub(crate) margin: Estimate,
    pub(crate) ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ground {
    /// It leads by the score, and its margin may be the worse one. More pairs would settle that.
    MayBeWorse,
    /// It leads by the score, and its margin is clearly the worse one.
    IsWorse,
    /// It leads by the margin, but gave up more often than an opponent, at a cost that nothing bounds.
    GaveUpMore,
}

/// The logarithms of the sizes of an engine's wins and losses. Without logarithms, a few large pots
/// would hide what all the others show.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sizes {
    wins: Sample,
    losses: Sample,
}

impl Sizes {
    pub(super) fn add(&mut self, pair: &Duel) {
        for margin in pair.known_margins {
            if margin > 0.0 {
                self.wins.add(margin.ln());
            } else if margin < 0.0 {
                self.losses.add((-margin).ln());
            }
        }
    }

    /// Whether all the margins so far went to one engine, so that nothing shows how large its losses are.
    pub(super) fn are_one_sided(&self) -> bool {
        (self.wins.count() == 0) != (self.losses.count() == 0)
    }

    /// The standard errors by which the losses are larger, if any game could as well have been one
    /// of them. That holds even for a single loss.
    fn excess_of_losses(&self) -> f64 {
        let mut all = self.wins;
        all.merge(self.losses);
        let [wins, losses] = [self.wins, self.losses].map(|sizes| sizes.count() as f64);
        if wins == 0.0 || losses == 0.0 || all.scatter() < ROUNDING {
            return 0.0;
        }
        let variance = all.scatter() / (wins + losses - 1.0);
        (self.losses.mean() - self.wins.mean()) / (variance * (1.0 / wins + 1.0 / losses)).sqrt()
    }
}

/// An engine's results against one opponent or several, by both measures.
#[derive(Clone, Debug)]
pub(crate) struct Stakes {
    pub(super) scores: Samples,
    pub(super) margins: Samples,
    pub(super) sizes: Sizes,
    /// The pairs that `sizes` come from, replays included.
    pub(super) pairs: u64,
    pub(super) games_per_sample: u32,
    /// Set where the run goes by margins without a range: whether the engine forfeited or resigned
    /// more often than some opponent, and whether some opponent did so more often than it.
    pub(super) gave_up_more: Option<[bool; 2]>,
}

impl Stakes {
    /// The same results from the opponent's side.
    pub(crate) fn reversed(self) -> Self {
        Self {
            scores: self.scores.reversed(),
            margins: self.margins.reversed(),
            sizes: Sizes { wins: self.sizes.losses, losses: self.sizes.wins },
            gave_up_more: self.gave_up_more.map(|[own, other]| [other, own]),
            ..self
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.sizes.wins.merge(other.sizes.wins);
        self.sizes.losses.merge(other.sizes.losses);
        let gave_up_more = self.gave_up_more.zip(other.gave_up_more);
        Self {
            scores: self.scores.merged(other.scores),
            margins: self.margins.merged(other.margins),
            sizes: self.sizes,
            pairs: self.pairs + other.pairs,
            games_per_sample: self.games_per_sample.max(other.games_per_sample),
            gave_up_more: gave_up_more.map(|(one, other)| [one[0] || other[0], one[1] || other[1]]),
        }
    }

    /// The same results from the side of whichever engine leads.
    pub(crate) fn of_leader(self) -> Self {
        let is_behind = match self.gave_up_more {
            Some(_) => self.margins.mean() < 0.0,
            None => self.scores.mean() < 0.5,
        };
        if is_behind { self.reversed() } else { self }
    }

    /// Why the engine may not be preferred for its lead.
    pub(crate) fn objection(&self) -> Solved<Option<Objection>> {
        let Some(ground) = self.ground()? else { return Ok(None) };
        Ok(Some(Objection { margin: self.margins.estimate()?, ground }))
    }

    fn ground(&self) -> Solved<Option<Ground>> {
        if let Some([own, _]) = self.gave_up_more {
            return Ok(own.then_some(Ground::GaveUpMore));
        }
        if self.scores.mean() <= 0.5 {
            return Ok(None);
        }
        if self.margins.stronger(VerdictRule::Fixed)? == Some(1) {
            return Ok(Some(Ground::IsWorse));
        }
        Ok((self.has_warning_sign()? && !self.loses_little()?).then_some(Ground::MayBeWorse))
    }

    fn has_warning_sign(&self) -> Solved<bool> {
        // Games prove as little of their sizes as their pairs do of the margin.
        let discount = self.margins.total() / self.pairs as f64;
        if self.sizes.excess_of_losses() * discount.sqrt() > SIGNIFICANT {
            return Ok(true);
        }
        Ok(self.margins.mean() < 0.0 && self.scores.stronger(VerdictRule::Fixed)? == Some(0))
    }

    fn loses_little(&self) -> Solved<bool> {
        self.margins.is_shown_to_lose_less_than(SMALL_LOSS, self.games_per_sample)
    }
}
