//! The search over all deals at once. The defenders see every card, and declarer only its own.
//!
//! Each deal carries a target, which declarer could reach double dummy. A defender's card cannot
//! lower that, so the solver is asked only after declarer's, and mostly just once.

use std::collections::HashMap;

use super::front::{ANY, Front, Tricks, worse_of};
use crate::Solver;
use crate::bots::race::{Entrant, Worth};
use crate::cards::{Card, Cards, Seat, Suit};
use crate::deal::Hands;
use crate::play::Play;

/// The fronts that are remembered start again at about this size.
const MOST_BYTES: usize = 64 << 20;

/// A sampled deal, part played. The defenders' small cards may differ from one to the next.
#[derive(Clone, Copy)]
struct World {
    deal: usize,
    play: Play,
    /// Declarer's tricks beyond these are of no use.
    target: u8,
}

/// What declarer learns from a defender's card: its suit, how many of declarer's own cards are
/// higher, and who is then winning. The card itself would tell the few sampled deals apart, as it
/// never could all the possible ones.
type Signal = (Suit, usize, Seat);

/// A position between tricks: the leader, declarer's tricks, and each deal's cards and target.
type Key = (usize, u8, Vec<(usize, Cards, u8)>);

pub(super) struct Plan {
    pub(super) card: Card,
    /// What it is worth, over all copies of the deals.
    pub(super) total: i64,
    /// Whether a deeper search would find the same.
    pub(super) is_complete: bool,
}

pub(super) struct Search<'a> {
    solver: &'a mut Solver,
    may_go_on: &'a dyn Fn(u64) -> bool,
    deals: &'a [(Hands, i64)],
    worth: &'a Worth,
    /// With so many tricks left, the targets count as reached.
    horizon: usize,
    met_horizon: bool,
    /// Each front, with the slack that it was found under.
    known: HashMap<Key, (i64, Front)>,
    known_bytes: usize,
    /// The cards played on some deal outside the solver.
    steps: u64,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        solver: &'a mut Solver,
        may_go_on: &'a dyn Fn(u64) -> bool,
        deals: &'a [(Hands, i64)],
        worth: &'a Worth,
    ) -> Self {
        Self {
            solver,
            may_go_on,
            deals,
            worth,
            horizon: 0,
            met_horizon: false,
            known: HashMap::new(),
            known_bytes: 0,
            steps: 0,
        }
    }

    /// The solver's count, with this search's own nodes.
    pub(super) fn nodes(&self) -> u64 {
        self.solver.nodes() + self.steps
    }

    /// The card that begins the best plan for so many tricks, or `None` if there was no time. The
    /// cards come in the order of their double-dummy totals, and the first wins a tie.
    pub(super) fn best(&mut self, now: &Play, cards: &[&Entrant], depth: usize) -> Option<Plan> {
        (self.horizon, self.met_horizon) = (now.tricks_left() - depth, false);
        self.forget();
        let mut best: Option<(i64, Card)> = None;
        for entrant in cards {
            let mut play = *now;
            play.push(entrant.card);
            let world = |(deal, &target)| World { deal, play, target };
            let worlds: Vec<World> = entrant.results.iter().enumerate().map(world).collect();
            let most: i64 = worlds.iter().map(|it| self.value(it.deal, it.target)).sum();
            let slack = best.map_or(i64::MAX, |(total, _)| most - total);
            if slack <= 0 {
                break;
            }
            if let Some(loss) = self.front(&worlds, slack)?.least_loss().filter(|&it| it < slack) {
                best = Some((most - loss, entrant.card));
            }
        }
        best.map(|(total, card)| Plan { card, total, is_complete: !self.met_horizon })
    }

    fn value(&self, deal: usize, tricks: u8) -> i64 {
        self.deals[deal].1 * self.worth[usize::from(tricks)]
    }

    fn loss(&self, worlds: &[World], tricks: &[u8]) -> i64 {
        let short = worlds.iter().filter(|it| tricks[it.deal] < it.target);
        short.map(|it| self.value(it.deal, it.target) - self.value(it.deal, tricks[it.deal])).sum()
    }

    fn targets(&self, worlds: &[World]) -> Tricks {
        let mut tricks = vec![ANY; self.deals.len()];
        worlds.iter().for_each(|world| tricks[world.deal] = world.target);
        tricks
    }

    fn hand(&self, world: &World, seat: Seat) -> Cards {
        self.deals[world.deal].0[seat] - world.play.played[seat]
    }

    /// Declarer's plans that lose less than `slack` against the targets.
    fn front(&mut self, worlds: &[World], slack: i64) -> Option<Front> {
        self.steps += worlds.len() as u64;
        if !(self.may_go_on)(self.nodes()) {
            return None;
        }
        let play = &worlds[0].play;
        let open = worlds.iter().filter(|it| it.target > play.declarer_tricks);
        // With one deal to play for, or one trick, there is nothing to guess.
        if open.count() < 2 || play.tricks_left() == 1 || self.can_claim(worlds) {
            return Some(Front::of(self.targets(worlds)));
        }
        if play.tricks_left() <= self.horizon {
            self.met_horizon = true;
            return Some(Front::of(self.targets(worlds)));
        }
        let key = play.trick().is_empty().then(|| {
            let deals = worlds.iter().map(|it| (it.deal, it.play.played.all(), it.target));
            (play.leader.index(), play.declarer_tricks, deals.collect())
        });
        let known = key.as_ref().and_then(|key| self.known.get(key));
        if let Some((_, front)) = known.filter(|known| known.0 >= slack) {
            return Some(front.clone());
        }
        let front = match play.declarer_moves() {
            true => self.declare(worlds, slack)?,
            false => self.defend(worlds, slack)?,
        };
        if let Some(key) = key {
            let holds_under = if front.least_loss() == Some(0) { i64::MAX } else { slack };
            self.remember(key, holds_under, front.clone());
        }
        Some(front)
    }

    fn remember(&mut self, key: Key, slack: i64, front: Front) {
        if self.known_bytes > MOST_BYTES {
            self.forget();
        }
        let plans = front.plans().count() * (size_of::<(i64, Tricks)>() + self.deals.len());
        self.known_bytes += size_of::<(Key, i64, Front)>() + size_of_val(&key.2[..]) + plans;
        self.known.insert(key, (slack, front));
    }

    fn forget(&mut self) {
        self.known.clear();
        self.known_bytes = 0;
    }

    /// Whether declarer is on lead, and reaches every target by cashing winners.
    fn can_claim(&self, worlds: &[World]) -> bool {
        let play = &worlds[0].play;
        let cashes = |world: &World| {
            let needed = world.target.saturating_sub(play.declarer_tricks);
            needed == 0 || world.play.position(&self.deals[world.deal].0).cashes(needed)
        };
        play.trick().is_empty() && play.declarer_moves() && worlds.iter().all(cashes)
    }

    /// Declarer's legal cards, with one for those that touch on every deal.
    fn distinct_cards(&self, worlds: &[World]) -> Vec<Card> {
        let (first, mover) = (&worlds[0], worlds[0].play.mover());
        let hand = self.hand(first, mover);
        let parting = worlds.iter().fold(Cards::NONE, |cards, it| {
            cards | (Cards::PACK - it.play.played.all()) | it.play.trick().iter().copied().collect()
        });
        let is_lowest =
            |&card: &Card| parting.below(card).highest().is_none_or(|next| !hand.contains(next));
        first.play.legal(hand).iter().filter(is_lowest).collect()
    }

    /// The deals after one of declarer's cards, with their targets lowered to what is still
    /// possible, and the loss from that. It breaks off once the loss reaches `slack`.
    fn after(&mut self, worlds: &[World], card: Card, slack: i64) -> Option<(i64, Vec<World>)> {
        let (steps, may_go_on) = (self.steps, self.may_go_on);
        let patience = |nodes: u64| may_go_on(nodes + steps);
        let (mut loss, mut after) = (0, Vec::with_capacity(worlds.len()));
        for &(mut world) in worlds {
            world.play.push(card);
            let (play, asked) = (&world.play, world.target);
            let (position, declarer) =
                (play.position(&self.deals[world.deal].0), play.contract.declarer);
            while world.target > play.declarer_tricks {
                let needed = world.target - play.declarer_tricks;
                if self.solver.takes(&position, declarer, needed, Some(&patience))? {
                    break;
                }
                world.target -= 1;
            }
            self.steps += 1;
            loss += self.value(world.deal, asked) - self.value(world.deal, world.target);
            if loss >= slack {
                break;
            }
            after.push(world);
        }
        Some((loss, after))
    }

    /// The union of the fronts after each card. Those that lose nothing double dummy go first,
    /// since one of them usually ends the search.
    fn declare(&mut self, worlds: &[World], slack: i64) -> Option<Front> {
        let (mut front, mut cards) = (Front::default(), self.distinct_cards(worlds));
        for allowed in [1, slack] {
            let mut postponed = Vec::new();
            for card in cards {
                let (loss, after) = self.after(worlds, card, allowed)?;
                if loss >= allowed {
                    postponed.push(card);
                } else if !front.covers(&self.targets(&after)) {
                    for plan in self.front(&after, slack - loss)?.plans() {
                        let loss = self.loss(worlds, plan);
                        if loss < slack {
                            front.add(loss, plan.clone());
                        }
                    }
                    if front.least_loss() == Some(0) {
                        return Some(front);
                    }
                }
            }
            cards = postponed;
        }
        Some(front)
    }

    /// For each signal that the defender can give, the deals after the lowest card that gives it.
    fn signals(&self, worlds: &[World]) -> Vec<(Signal, Vec<World>)> {
        let (first, mover) = (&worlds[0], worlds[0].play.mover());
        let dealt = &self.deals[first.deal].0;
        let earlier = first.play.played.all() - first.play.trick().iter().copied().collect();
        let declarers = (dealt[mover.after(1)] | dealt[mover.after(3)]) - earlier;
        let mut signals: Vec<(Signal, Vec<World>)> = Vec::new();
        for world in worlds {
            for card in world.play.legal(self.hand(world, mover)).iter() {
                let mut next = *world;
                next.play.push(card);
                let winner = next.play.winning().map_or(next.play.leader, |(seat, _)| seat);
                let signal = (card.suit(), declarers.above(card).len(), winner);
                match signals.iter_mut().find(|it| it.0 == signal) {
                    Some((_, alike)) => {
                        alike.pop_if(|higher| higher.deal == world.deal);
                        alike.push(next);
                    }
                    None => signals.push((signal, vec![next])),
                }
            }
        }
        signals.sort_by_key(|(_, alike)| std::cmp::Reverse(alike.len()));
        signals
    }

    /// Declarer needs a plan for each signal, and each deal scores the worst that it can be led into.
    fn defend(&mut self, worlds: &[World], slack: i64) -> Option<Front> {
        let mut front = Front::of(self.targets(worlds));
        for (_, mut alike) in self.signals(worlds) {
            let most: Tricks = (0..self.deals.len()).map(|deal| front.most(deal)).collect();
            alike.iter_mut().for_each(|world| world.target = most[world.deal]);
            let answers = self.front(&alike, slack - self.loss(worlds, &most))?;
            let mut joined = Front::default();
            for plan in front.plans() {
                for tricks in answers.plans().map(|answer| worse_of(plan, answer)) {
                    let loss = self.loss(worlds, &tricks);
                    if loss < slack {
                        joined.add(loss, tricks);
                    }
                }
            }
            front = joined;
            if front.least_loss().is_none() {
                break;
            }
        }
        Some(front)
    }
}
