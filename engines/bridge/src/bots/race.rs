//! The cards' totals over the deals solved so far, and which of them may still come first.

use std::cmp::Reverse;

use joust_core::Sample;

use super::forecast::Prospect;
use super::{Sight, Style};
use crate::cards::Cards;
use crate::play::TRICKS;
use crate::{Card, View};

/// Shares are whole hundredths, so that cards that do equally well tie exactly.
pub(super) const WHOLE: i64 = 100;

/// No card is dropped on fewer deals.
const FEWEST_DEALS: usize = 4;
/// A card is dropped once its final total is expected to trail by this many standard deviations.
const DEVIATIONS: f64 = 1.7;

/// What each number of declarer's tricks is worth to the mover's side.
pub(super) type Worth = [i64; TRICKS + 1];

pub(super) struct Entrant {
    pub(super) card: Card,
    /// Declarer's tricks on each deal, double dummy.
    pub(super) results: Vec<u8>,
    /// What each deal added to the total that is aimed at.
    gains: Vec<i64>,
    /// That total, and the other, which breaks ties.
    totals: [i64; 2],
}

pub(super) struct Race {
    /// The cards still in it, in the order of the hand.
    entrants: Vec<Entrant>,
    by_rule: Card,
    /// By the aim, and by the other measure.
    worth: [Worth; 2],
    aims_at_score: bool,
    /// The share of each deal in which the opponent follows its rules, and does not play its best.
    trust: i64,
    /// The copies of the deals so far.
    copies: i64,
    /// The sum of the squares of what one trick was worth on each.
    stakes: f64,
}

impl Race {
    pub(super) fn new(view: &View, aims_at_score: bool, trust: i64) -> Self {
        let (play, sight) = (&view.play, Sight::new(&view.play, &view.visible));
        let sign = if play.declarer_moves() { 1 } else { -1 };
        let points = |taken: usize| play.contract.score(taken as u8, view.vulnerability);
        let score: Worth = std::array::from_fn(|taken| sign * i64::from(points(taken)));
        let tricks: Worth = std::array::from_fn(|taken| sign * taken as i64);
        let by_rule = Style::Conservative.card(&sight);
        // Touching cards do alike, so one stands for them all.
        let stands_for_its_run = |&card: &Card| {
            let run = sight.lowest_equal(card);
            if run == sight.lowest_equal(by_rule) { card == by_rule } else { card == run }
        };
        let enter = |card| Entrant { card, results: Vec::new(), gains: Vec::new(), totals: [0; 2] };
        Self {
            entrants: view.legal().iter().filter(stands_for_its_run).map(enter).collect(),
            by_rule,
            worth: if aims_at_score { [score, tricks] } else { [tricks, score] },
            aims_at_score,
            trust,
            copies: 0,
            stakes: 0.0,
        }
    }

    pub(super) fn cards(&self) -> Cards {
        self.entrants.iter().map(|it| it.card).collect()
    }

    pub(super) fn worth(&self) -> &Worth {
        &self.worth[0]
    }

    /// Adds so many copies of a deal, given the prospects of each of [`Self::cards`].
    pub(super) fn add(&mut self, prospects: &[Prospect], copies: i64) {
        for (entrant, &Prospect { at_best, by_rule }) in self.entrants.iter_mut().zip(prospects) {
            let gains = self.worth.each_ref().map(|worth| {
                let [at_best, by_rule] = [at_best, by_rule].map(|it| worth[usize::from(it)]);
                copies * ((WHOLE - self.trust) * at_best + self.trust * by_rule)
            });
            entrant.totals = [0, 1].map(|measure| entrant.totals[measure] + gains[measure]);
            entrant.results.push(at_best);
            entrant.gains.push(gains[0]);
        }
        let taken = usize::from(prospects[0].at_best).clamp(1, TRICKS - 1);
        let stake = copies * WHOLE * (self.worth[0][taken + 1] - self.worth[0][taken - 1]) / 2;
        self.stakes += (stake as f64).powi(2);
        self.copies += copies;
    }

    /// The cards from the best. Of those that do equally well, the one that the rules would play
    /// comes first, and then the lowest.
    pub(super) fn standings(&self) -> Vec<&Entrant> {
        let mut standings: Vec<&Entrant> = self.entrants.iter().rev().collect();
        standings.sort_by_key(|it| (Reverse(it.totals), it.card != self.by_rule, it.card.rank()));
        standings
    }

    /// The cards with the best totals.
    pub(super) fn winners(&self) -> Cards {
        let best = self.standings()[0].totals;
        self.entrants.iter().filter(|it| it.totals == best).map(|it| it.card).collect()
    }

    /// The side's mean score after a card, once a deal is solved.
    pub(super) fn score(&self, entrant: &Entrant) -> Option<f64> {
        let total = entrant.totals[usize::from(!self.aims_at_score)];
        (self.copies > 0).then(|| total as f64 / (self.copies * WHOLE) as f64)
    }

    /// The mean of a total of [`Self::worth`] over the deals, if that is a score.
    pub(super) fn mean_score(&self, total: i64) -> Option<f64> {
        self.aims_at_score.then(|| total as f64 / self.copies as f64)
    }

    /// Drops the cards that would hardly overtake the leader on so many more deals. Gives whether
    /// that settles the choice: one is left, or those left have tied on each of half the deals.
    pub(super) fn thin_out(&mut self, to_come: usize) -> bool {
        let leader = self.standings()[0];
        let (first, gains) = (leader.card, leader.gains.clone());
        if gains.len() < FEWEST_DEALS || to_come == 0 {
            return false;
        }
        let (solved, to_come) = (gains.len() as f64, to_come as f64);
        // So far a card may have been lucky, so each is charged with one swing of a trick.
        let swing = self.stakes / solved;
        self.entrants.retain(|other| {
            let gaps = gains.iter().zip(&other.gains).map(|(own, others)| (own - others) as f64);
            let gaps: Sample = gaps.collect();
            let variance = (gaps.scatter() + swing) / solved;
            // Both the deals to come and the doubt about the mean gap spread the final total.
            let spread = (variance * (to_come + to_come * to_come / solved)).sqrt();
            other.card == first || gaps.mean() * (solved + to_come) <= DEVIATIONS * spread
        });
        let all_tie = self.entrants.iter().all(|it| it.gains == gains);
        self.entrants.len() == 1 || all_tie && solved >= to_come
    }
}
