//! Deals drawn in proportion to how well they explain the opponents' cards.

use std::collections::HashMap;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::belief::{Belief, ByModel};
use super::competent::{Choice, Judge};
use super::monte_carlo::{Deals, merged};
use super::samples::{Samples, is_costly};
use crate::cards::{Card, Cards, Seat};
use crate::deal::Hands;
use crate::play::Play;
use crate::solver::Patience;
use crate::{Solver, View};

/// The fewest and the most deals weighed for each one that is solved. Where weighing needs the
/// solver, it is always the fewest.
const FEWEST: usize = 4;
const MOST: usize = 40;
const LARGEST: usize = 20_000;

/// How far a deal has been weighed.
#[derive(Clone, Copy)]
struct Weighed {
    /// The opponents' cards that are accounted for.
    cards: usize,
    /// For each seat, the chance of its cards by each model.
    chances: [ByModel; 4],
}

/// What is kept from card to card of one game, so that no deal is weighed twice for the same card.
#[derive(Default)]
pub(super) struct Pool {
    /// Deals that were drawn evenly. Those that still fit are as good as new.
    drawn: Vec<Hands>,
    weighed: HashMap<Hands, Weighed>,
}

/// The opponents' cards so far, and what is believed of the player in each seat.
pub(super) struct Clues<'a> {
    pub(super) observed: &'a [(Play, Card)],
    pub(super) beliefs: [&'a Belief; 4],
}

impl Pool {
    /// The chance that the opponents play their cards from these hands.
    fn weigh(&mut self, hands: &Hands, clues: &Clues, mut judge: Judge) -> Option<f64> {
        let unweighed = Weighed { cards: 0, chances: [[1.0; 3]; 4] };
        let weighed = self.weighed.entry(*hands).or_insert(unweighed);
        for (play, card) in clues.observed.iter().skip(weighed.cards) {
            let seat = play.chooser().index();
            let belief = clues.beliefs[seat];
            let sound =
                if belief.needs_solving() { judge.sound_cards(play, hands)? } else { Cards::PACK };
            if let Some(choice) = Choice::new(play, *card, hands, sound) {
                let chances = weighed.chances[seat].iter_mut().zip(belief.chances(&choice));
                chances.for_each(|(product, chance)| *product *= chance);
            }
            weighed.cards += 1;
        }
        let of_seat = |seat: Seat| clues.beliefs[seat.index()].mixed(weighed.chances[seat.index()]);
        Some(Seat::ALL.into_iter().map(of_seat).product())
    }

    /// Weighs deals until they are worth as many of equal weight as are to be solved, and picks
    /// those at even steps along them. Gives `None` if patience runs out before there are enough.
    pub(super) fn deals(
        &mut self,
        view: &View,
        clues: &Clues,
        samples: &mut Samples,
        solver: &mut Solver,
        patience: Patience,
    ) -> Option<Deals> {
        let count = samples.count();
        let solves = !is_costly(&view.play) && clues.beliefs.iter().any(|it| it.needs_solving());
        let most = (count * if solves { FEWEST } else { MOST }).min(LARGEST);
        self.drawn.retain(|hands| view.allows(hands));
        let (mut sampler, mut generator) = samples.source(view);
        let (mut pool, mut total, mut squares) = (Vec::new(), 0.0, 0.0);
        while pool.len() < most
            && (pool.len() < FEWEST * count || total * total < count as f64 * squares)
            && patience.is_none_or(|may_go_on| may_go_on(solver.nodes()))
        {
            if pool.len() == self.drawn.len() {
                self.drawn.push(sampler.draw(&mut generator));
            }
            let hands = self.drawn[pool.len()];
            let Some(weight) = self.weigh(&hands, clues, Judge::new(solver, patience)) else {
                break;
            };
            (total, squares) = (total + weight, squares + weight * weight);
            pool.push((weight, hands));
        }
        if pool.len() < count {
            return None;
        }
        // With like deals side by side, even steps give each kind its share.
        pool.sort_by_key(|(_, hands)| hands.0.map(|hand| (hand.lengths(), hand.points())));
        let mut reached = 0.0;
        for (weight, _) in &mut pool {
            reached += *weight;
            *weight = reached;
        }
        let offset: f64 = generator.random();
        let at = |number: usize| {
            let mark = (number as f64 + offset) * reached / count as f64;
            pool[pool.partition_point(|it| it.0 < mark).min(pool.len() - 1)].1
        };
        let mut deals = merged((0..count).map(at).collect());
        // The solving may end early.
        deals.shuffle(&mut generator);
        Some(deals)
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::State;
    use crate::bots::competent::Habits;
    use crate::bots::modelling::cards_of;

    /// The share of declarer's deals on which West holds a card, under these weights of the models.
    fn with_west(position: &str, unwatched: usize, card: &str, weights: ByModel) -> f64 {
        let (state, card): (State, _) = (position.parse().unwrap(), Card::parse(card).unwrap());
        let belief = Belief::new(weights, [0.02; 2], Habits::default());
        let observed = cards_of(&state.play, unwatched, false);
        let clues = Clues { observed: &observed, beliefs: [&belief; 4] };
        let (view, mut samples) = (View::of(&state, Seat::South), Samples::new(Seed(1), 400));
        let deals = Pool::default().deals(&view, &clues, &mut samples, &mut Solver::new(), None);
        let held = deals.unwrap().into_iter().filter(|it| it.0[Seat::West].contains(card));
        held.map(|it| it.1 as f64 / 400.0).sum()
    }

    /// The paper's example: a cautious West would have covered the jack with the king.
    #[test]
    fn a_cautious_player_who_does_not_cover_lacks_the_king() {
        let deal = "N:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 -";
        let position = format!("{deal}; N None; ; 2NT S; C5 C2 C6 C9 HJ H2");
        assert!(with_west(&position, 4, "HK", [1.0, 0.0, 0.0]) < 0.05);
        assert!((0.35..0.65).contains(&with_west(&position, 4, "HK", [0.0, 1.0, 0.0])));
    }

    /// West opens the spades, and would sooner have cashed a club.
    #[test]
    fn a_competent_player_is_taken_to_have_chosen_well() {
        let deal = "N:AJ2.7642.432.432 Q54.T985.765.765 KT3.KQ3.AKQJ.AKQ 9876.AJ.T98.JT98";
        let play = "D8 D2 D5 DA DK D9 D3 D6 DQ DT D4 D7 CA C8 C2 C5 CK C9 C3 C6 CQ CT C4 C7 \
                    HK HJ H2 H5 H3 HA H4 H8 S6";
        let position = format!("{deal}; N None; ; 3NT S; {play}");
        let [watching, blind] = [32, 33].map(|it| with_west(&position, it, "CJ", [0.0, 0.0, 1.0]));
        assert!(watching < blind - 0.1, "{watching} and {blind}");
    }
}
