//! Plain Monte Carlo tree search (UCT), the baseline for every game with nothing hidden.
//!
//! A game implements [`Domain`], usually with an empty body, and adds [`spec`] to its package.
//! The search knows the rules and nothing else: UCB1 in the tree, one new position and one random
//! playout per iteration, and the most visited move at the end.

mod outside;
mod settings;

use std::ops::Range;

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Game, Generator, Options, Request, Seed, Side, Thought, Turn,
};
use rand::seq::{IndexedRandom, SliceRandom};

pub use self::outside::add_to;
use self::settings::Settings;

const NAME: &str = "uct";
const ABOUT: &str = "Plain Monte Carlo tree search with random playouts";

/// The tree stops growing at about 50 MiB; the playouts go on from its leaves.
const MOST_NODES: usize = 1 << 21;

/// A game with nothing hidden, in which random play always comes to an end.
pub trait Domain: Game<View = <Self as Game>::State> {
    /// The most playouts that a limit on nodes buys, for a game whose playouts are so long that
    /// a limit meant for other engines would take minutes. The `playouts` option is not bound.
    const PLAYOUT_CEILING: Option<u64> = None;

    /// A playout's move in an unfinished game: by default any legal one, each equally likely.
    fn playout_move(&self, state: &Self::State, generator: &mut Generator) -> Self::Move {
        *self.legal_moves(state).choose(generator).expect("an unfinished game has a legal move")
    }

    /// The winner of a playout. A game can replace it with one on a lighter board of its own.
    fn play_out(&self, mut state: Self::State, generator: &mut Generator) -> Option<Side> {
        loop {
            if let Turn::Over(outcome) = self.turn(&state) {
                return outcome.winner;
            }
            let mv = self.playout_move(&state, generator);
            self.play(&mut state, mv).expect("a game accepts its own legal moves");
        }
    }
}

/// The `uct` bot.
pub fn spec<G: Domain>() -> BotSpec<G> {
    let build = |game: &G, options: &Options| {
        Ok(Uct {
            game: game.clone(),
            settings: Settings::new(options, G::PLAYOUT_CEILING),
            generator: Seed::default().generator(),
            tree: Vec::new(),
        })
    };
    BotSpec::new(NAME, ABOUT, build).options(Settings::options(G::PLAYOUT_CEILING)).randomised()
}

struct Node<M> {
    /// The move that leads here; `None` at the root.
    mv: Option<M>,
    /// Empty until the node is expanded.
    children: Range<u32>,
    visits: u32,
    /// Two for a win and one for a draw, for the side that played `mv`.
    half_points: u32,
}

impl<M> Node<M> {
    fn new(mv: Option<M>) -> Self {
        Self { mv, children: 0..0, visits: 0, half_points: 0 }
    }

    fn children(&self) -> Range<usize> {
        self.children.start as usize..self.children.end as usize
    }
}

struct Uct<G: Domain> {
    game: G,
    settings: Settings,
    generator: Generator,
    tree: Vec<Node<G::Move>>,
}

impl<G: Domain> Bot<G> for Uct<G> {
    fn new_game(&mut self, briefing: &Briefing) {
        self.generator = briefing.seed.generator();
    }

    fn choose(&mut self, root: &G::State, request: &Request) -> Decision<G::Move> {
        let budget = self.settings.budget(request.or_limit(self.game.default_limit()));
        self.tree.clear();
        self.tree.push(Node::new(None));
        self.expand(0, root);
        let has_choice = self.tree[0].children.len() > 1;

        let (mut playouts, mut path) = (0, Vec::new());
        while has_choice && budget.allows_more_than(playouts) {
            self.iterate(root.clone(), &mut path);
            playouts += 1;
        }
        let best = self.tree[self.tree[0].children()].iter();
        let choice = best.max_by_key(|node| (node.visits, node.half_points)).and_then(|it| it.mv);
        Decision { choice, thought: Thought { nodes: Some(playouts), ..Thought::default() } }
    }
}

impl<G: Domain> Uct<G> {
    /// Adds a node's children, shuffled so that neither first tries nor ties favour a move.
    fn expand(&mut self, at: usize, state: &G::State) {
        let mut moves = self.game.legal_moves(state);
        moves.shuffle(&mut self.generator);
        let first = self.tree.len() as u32;
        self.tree.extend(moves.into_iter().map(|mv| Node::new(Some(mv))));
        self.tree[at].children = first..self.tree.len() as u32;
    }

    /// Goes down to a new position, plays it out, and credits the result to the moves on the way.
    fn iterate(&mut self, mut state: G::State, path: &mut Vec<(usize, Side)>) {
        let mut at = 0;
        while let Turn::Seat(seat) = self.game.turn(&state) {
            if self.tree[at].children.is_empty() {
                if self.tree[at].visits == 0 || self.tree.len() >= MOST_NODES {
                    break;
                }
                self.expand(at, &state);
            }
            at = self.select(at);
            self.play(&mut state, self.tree[at].mv.expect("only the root has no move"));
            path.push((at, G::SEATS[seat]));
        }
        let winner = self.game.play_out(state, &mut self.generator);
        self.tree[0].visits += 1;
        for (at, side) in path.drain(..) {
            self.tree[at].visits += 1;
            self.tree[at].half_points += winner.map_or(1, |winner| 2 * u32::from(winner == side));
        }
    }

    /// The first child not yet tried, or else the one with the highest upper confidence bound.
    fn select(&self, parent: usize) -> usize {
        // The platform's logarithm may round differently, and runs must agree between machines.
        let log_visits = libm::log(self.tree[parent].visits.into());
        let mut best = (parent, f64::NEG_INFINITY);
        for at in self.tree[parent].children() {
            let node = &self.tree[at];
            if node.visits == 0 {
                return at;
            }
            let visits = f64::from(node.visits);
            let mean = f64::from(node.half_points) / (2.0 * visits);
            let bound = self.settings.upper_bound(mean, visits, log_visits);
            if bound > best.1 {
                best = (at, bound);
            }
        }
        best.0
    }

    fn play(&self, state: &mut G::State, mv: G::Move) {
        self.game.play(state, mv).expect("a game accepts its own legal moves");
    }
}
