//! Goes through the games as they were played, and models each player from earlier boards alone.

use std::collections::HashMap;

use joust_core::Observer;
use joust_core::text::normal_name;

use crate::bots::{Belief, Choice, Notebook, Style};
use crate::records::{Record, When};
use crate::{Seat, Solver, State};

/// The models whose foresight is measured.
pub(super) const MODELS: [&str; 6] = [
    "any legal card",
    "one set of rules",
    "class's rules",
    "no styles",
    "class's notebook",
    "own notebook",
];
pub(super) const ONE_RULE: usize = 1;
pub(super) const CLASS_RULES: usize = 2;
pub(super) const NO_STYLES: usize = 3;
pub(super) const CLASS_NOTEBOOK: usize = 4;
pub(super) const OWN_NOTEBOOK: usize = 5;

/// A record with play, and a name for someone who chose cards.
pub(super) struct Game {
    pub(super) state: State,
    /// Declarer's tricks, unless the play belies them.
    pub(super) tricks: Option<u8>,
    when: When,
    /// Empty for dummy, and where it is not known.
    names: [String; 4],
    /// The earlier boards on which each of those played.
    earlier: [usize; 4],
}

impl Game {
    pub(super) fn of(record: &Record) -> Option<Self> {
        let state = record.state().filter(|_| !record.cards.is_empty())?;
        let mut names = record.players.each_ref().map(|name| normal_name(name));
        names[state.play.dummy().index()].clear();
        let (won, left) = (state.play.declarer_tricks, state.play.tricks_left() as u8);
        let tricks = record.tricks.filter(|tricks| (won..=won + left).contains(tricks));
        let is_named = names.iter().any(|name| !name.is_empty());
        is_named.then_some(Self { state, tricks, when: record.when, names, earlier: [0; 4] })
    }

    fn defenders(&self) -> [Seat; 2] {
        [1, 3].map(|places| self.state.play.contract.declarer.after(places))
    }

    fn name(&self, seat: Seat) -> Option<&str> {
        Some(&*self.names[seat.index()]).filter(|name| !name.is_empty())
    }

    /// Whether this seat has a name, and so many earlier boards.
    fn knows(&self, seat: Seat, earlier: usize) -> bool {
        self.name(seat).is_some() && self.earlier[seat.index()] >= earlier
    }

    /// Whether it can be replayed after so many cards.
    pub(super) fn fits(&self, prelude: usize, earlier: usize) -> bool {
        let known = self.defenders().into_iter().all(|seat| self.knows(seat, earlier));
        known && self.tricks.is_some() && self.state.play.cards().len() > prelude
    }
}

/// A deal's tables play at the same time, so none of them is earlier than another.
fn same_deal(one: &Game, other: &Game) -> bool {
    one.state.deal == other.state.deal
}

/// Sorts the games by when they were played, or else as they came, and counts the earlier boards.
/// A deal's tables all go where its first is, or one would teach the models the cards of another.
pub(super) fn put_in_order(games: &mut [Game]) {
    games.sort_by_key(|game| game.when);
    let mut firsts = HashMap::new();
    for (at, game) in games.iter().enumerate() {
        firsts.entry(game.state.deal.0).or_insert(at);
    }
    games.sort_by_cached_key(|game| firsts[&game.state.deal.0]);
    let mut boards: HashMap<String, usize> = HashMap::new();
    for tables in games.chunk_by_mut(same_deal) {
        for game in tables.iter_mut() {
            game.earlier = game.names.each_ref().map(|name| *boards.get(name).unwrap_or(&0));
        }
        // An engine has one name for both its seats.
        let mut names: Vec<&String> = tables.iter().flat_map(|game| &game.names).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().for_each(|name| *boards.entry(name.clone()).or_default() += 1);
    }
}

/// What was known of a game's defenders before it.
pub(super) struct Prepared {
    /// Its place among the games.
    pub(super) at: usize,
    /// That of its deal among the deals.
    pub(super) deal: usize,
    /// For each declarer with a model, of the opening leader and of the other defender.
    pub(super) beliefs: [[Belief; 2]; 3],
    pub(super) class: Option<Style>,
}

/// How well each of the [`MODELS`] foresaw one player's cards in one game.
pub(super) struct Foresight {
    pub(super) deal: usize,
    pub(super) earlier: usize,
    pub(super) cards: usize,
    /// The mean surprise at a card, in bits.
    pub(super) bits: [f64; MODELS.len()],
    /// The share of cards that were its first guess.
    pub(super) hits: [f64; MODELS.len()],
}

impl Foresight {
    fn of(
        beliefs: &[Belief; MODELS.len()],
        choices: &[Choice],
        deal: usize,
        earlier: usize,
    ) -> Self {
        let mean = |figure: fn(&Belief, &Choice) -> f64| {
            let total = |belief| choices.iter().map(|it| figure(belief, it)).sum::<f64>();
            beliefs.each_ref().map(|belief| total(belief) / choices.len() as f64)
        };
        let bits = mean(|belief, choice| -belief.chance(choice, choice.card).log2());
        Self { deal, earlier, cards: choices.len(), bits, hits: mean(hit) }
    }
}

/// Guesses that tie share the credit.
fn hit(belief: &Belief, choice: &Choice) -> f64 {
    let own = belief.chance(choice, choice.card);
    let chances: Vec<f64> = choice.legal().iter().map(|it| belief.chance(choice, it)).collect();
    match chances.iter().any(|&chance| chance > own) {
        true => 0.0,
        false => 1.0 / chances.iter().filter(|&&chance| chance == own).count() as f64,
    }
}

struct Notebooks<'a> {
    own: HashMap<&'a str, Notebook>,
    /// Of all who were conservative at the time, all who were risky, and the rest.
    by_class: [Notebook; 3],
    of_all: Notebook,
}

impl<'a> Notebooks<'a> {
    fn class(&self, name: &str) -> Option<Style> {
        self.own.get(name).and_then(Notebook::class)
    }

    fn shelf(&self, name: &str) -> usize {
        self.class(name).map_or(2, |style| style as usize)
    }

    /// By each of the [`MODELS`].
    fn beliefs(&self, name: &str) -> [Belief; MODELS.len()] {
        let own = self.own.get(name).map_or_else(|| Notebook::new().belief(), Notebook::belief);
        let of_all = self.of_all.belief();
        [
            own.clone().by_class(None),
            of_all.clone().by_class(Some(Style::Conservative)),
            own.clone().by_class(self.class(name)),
            of_all,
            self.by_class[self.shelf(name)].belief(),
            own,
        ]
    }

    fn learn(&mut self, name: &'a str, choices: &[Choice], declared: bool) {
        self.by_class[self.shelf(name)].learn(choices, declared);
        self.of_all.learn(choices, declared);
        self.own.entry(name).or_insert_with(Notebook::new).learn(choices, declared);
    }

    fn prepare(&self, at: usize, deal: usize, game: &Game) -> Prepared {
        let names = game.defenders().map(|seat| &game.names[seat.index()]);
        let (beliefs, [left, right]) =
            (names.map(|it| self.beliefs(it)), names.map(|it| self.class(it)));
        let of_both = |model: usize| beliefs.each_ref().map(|all| all[model].clone());
        let beliefs = [CLASS_RULES, NO_STYLES, OWN_NOTEBOOK].map(of_both);
        Prepared { at, deal, beliefs, class: left.filter(|_| left == right) }
    }
}

/// Tests the models on each deal before they learn from it, and prepares the `chosen` games.
pub(super) fn follow(
    games: &[Game],
    chosen: &[usize],
    earlier: usize,
    observer: &dyn Observer,
) -> (Vec<Foresight>, Vec<Prepared>) {
    let (own, by_class) = (HashMap::new(), std::array::from_fn(|_| Notebook::new()));
    let mut notebooks = Notebooks { own, by_class, of_all: Notebook::new() };
    let (mut foresight, mut prepared, mut solver, mut at) = (vec![], vec![], Solver::new(), 0);
    for (nth, tables) in games.chunk_by(same_deal).enumerate() {
        let mut lessons = Vec::new();
        solver.forget();
        for game in tables {
            if chosen.get(prepared.len()) == Some(&at) {
                prepared.push(notebooks.prepare(at, nth, game));
            }
            at += 1;
            let State { deal, play, .. } = &game.state;
            for (seat, name) in Seat::ALL.into_iter().filter_map(|it| Some((it, game.name(it)?))) {
                let cards = play.history().filter(|(before, _)| before.chooser() == seat);
                let choices = Choice::all(cards, &deal.0, &mut solver);
                if game.knows(seat, earlier) && !choices.is_empty() {
                    let boards = game.earlier[seat.index()];
                    foresight.push(Foresight::of(&notebooks.beliefs(name), &choices, nth, boards));
                }
                lessons.push((name, choices, seat == play.contract.declarer));
            }
        }
        for (name, choices, declared) in lessons {
            notebooks.learn(name, &choices, declared);
        }
        observer.progress("games read", at as u64, games.len() as u64);
    }
    (foresight, prepared)
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::dealer;

    /// A board at one table, where each seat has its own player.
    fn game(board: u64, table: u64, date: &str) -> Game {
        let mut state = dealer::board(&mut Seed(board).generator());
        dealer::play_until(&mut state, 52 - 4 * table as usize);
        let names = Seat::ALL.map(|seat| format!("{seat}{table}"));
        Game { state, tricks: None, when: When::new(date, ""), names, earlier: [0; 4] }
    }

    /// The bits of each model for the players whom `follow` tests, by deal.
    fn bits(mut games: Vec<Game>) -> Vec<(usize, usize, [f64; MODELS.len()])> {
        put_in_order(&mut games);
        follow(&games, &[], 0, &()).0.iter().map(|it| (it.deal, it.earlier, it.bits)).collect()
    }

    #[test]
    fn later_boards_teach_nothing_even_if_they_are_listed_first() {
        let on = |date, boards: std::ops::Range<u64>| boards.map(move |it| game(it, 0, date));
        let alone = bits(on("2001", 0..8).collect());
        let among_later = bits(on("2002", 8..16).chain(on("2001", 0..8)).collect());
        let among_earlier = bits(on("2000", 8..16).chain(on("2001", 0..8)).collect());
        assert_eq!(among_later[..alone.len()], alone);
        assert_ne!(among_earlier.last().unwrap().2, alone.last().unwrap().2);
    }

    #[test]
    fn a_deals_tables_teach_nothing_to_each_other_wherever_they_are_listed() {
        let at = |table| (0..4).map(move |board| game(board, table, ""));
        let (alone, second) = (bits(at(1).collect()), bits(at(0).chain(at(1)).collect()));
        assert!(second.iter().all(|(deal, earlier, _)| deal == earlier));
        assert_eq!(second[3..6], alone[..3]);
    }
}
