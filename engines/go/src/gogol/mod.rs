//! A player after Tristan Cazenave's Gogol ("Strategic Evaluation in Complex Domains", 1998).
//!
//! Tactical proofs make groups, attributes give each group a degree of life and a value, and the
//! move that most improves the sum of their products is played.

mod analysis;
mod choice;
mod chores;
pub(crate) mod explain;
mod groups;
mod integer;
mod interest;
mod life;
mod main_line;
mod network;
pub(crate) mod openings;
mod outlook;
mod prospects;
pub(crate) mod search;
pub(crate) mod train;
mod zones;

use std::sync::Arc;
use std::time::Instant;

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Invalid, OptionSpec, Options, Request, Score, Side, Thought,
};

use self::analysis::Analysis;
use self::choice::{Budget, Thinker};
use self::life::Curves;
use self::network::Weights;
use crate::bits::{NARROW, NARROW_SIZE, WIDE};
use crate::rules::Go;
use crate::state::State;
use crate::tactics::Reader;
use crate::vertex::Move;

const MOST_PLIES: i64 = 12;

fn options() -> Vec<OptionSpec> {
    let degree = |name, default, help| OptionSpec::real(name, default, 0.0..=1.0, help);
    vec![
        degree("unsettled_life_base", 0.5, "The degree of life from an unsettled life base"),
        degree("won_eye", 0.33, "The degree of life from one won eye"),
        degree("unsettled_eye", 0.16, "The degree of life from each unsettled eye"),
        degree("living_friend", 0.4, "The degree of life from one connection to a living friend"),
        OptionSpec::flag(
            "prospects",
            true,
            "Whether learnt prospects add to the paper's attributes",
        ),
        degree("hopeless", 0.12, "The prospects below which a group is given up for dead"),
        degree("lean", 0.5, "How far a shared intersection leans to the nearer side"),
        OptionSpec::integer("reach", 4, 1..=12, "The steps that a group reaches into the open"),
        OptionSpec::integer("proof_nodes", 200, 2..=100_000, "The budget of each tactical search"),
        OptionSpec::integer("moves", 12, 1..=361, "The interesting moves, besides tactical ones"),
        OptionSpec::integer(
            "plies",
            6,
            1..=MOST_PLIES,
            "The length of the lines; 1 ignores replies",
        ),
        OptionSpec::integer("finalists", 6, 1..=361, "The moves that are checked against replies"),
        OptionSpec::integer("replies", 3, 1..=361, "The most replies tried in a position"),
        OptionSpec::real("allowance", 3.2, 0.0..=100.0, "The most surprise in a line of replies"),
        OptionSpec::real("habit", 1.5, 0.0..=100.0, "The points that a unit of surprise must gain"),
        OptionSpec::real(
            "urgency",
            0.1,
            0.0..=10.0,
            "How much each point at stake lessens surprise",
        ),
        OptionSpec::real("blend", 0.2, 0.0..=0.9, "The weight of a position against its replies"),
        weights_option(),
    ]
}

fn weights_option() -> OptionSpec {
    OptionSpec::file("weights", "A file from `joust train go`, in place of the built-in one")
}

/// The checked options.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    curves: Curves,
    prospects: bool,
    hopeless: f32,
    lean: f32,
    reach: usize,
    proof_nodes: usize,
    moves: usize,
    plies: usize,
    finalists: usize,
    replies: usize,
    allowance: f32,
    habit: f32,
    urgency: f32,
    blend: f32,
}

impl Style {
    fn new(options: &Options) -> Self {
        let (real, count) =
            (|name| options.real(name) as f32, |name| options.integer(name) as usize);
        Self {
            curves: Curves {
                unsettled_life_base: real("unsettled_life_base"),
                won_eye: real("won_eye"),
                unsettled_eye: real("unsettled_eye"),
                living_friend: real("living_friend"),
            },
            prospects: options.flag("prospects"),
            hopeless: real("hopeless"),
            lean: real("lean"),
            reach: count("reach"),
            proof_nodes: count("proof_nodes"),
            moves: count("moves"),
            plies: count("plies"),
            finalists: count("finalists"),
            replies: count("replies"),
            allowance: real("allowance"),
            habit: real("habit"),
            urgency: real("urgency"),
            blend: real("blend"),
        }
    }
}

impl Default for Style {
    fn default() -> Self {
        Self::new(&Options::default().resolve(&options()).expect("the defaults are valid"))
    }
}

pub(crate) fn spec() -> BotSpec<Go> {
    let about = "Proves tactics, then weighs each group by its degree of life (Cazenave)";
    BotSpec::new("gogol", about, |_, options| Gogol::new(options)).options(options())
}

struct Gogol {
    style: Style,
    weights: Arc<Weights>,
    narrow: Reader<NARROW>,
    wide: Reader<WIDE>,
}

impl Gogol {
    fn new(options: &Options) -> Result<Self, Invalid> {
        let weights = Weights::named(options)?.unwrap_or_else(Weights::built_in);
        let style = Style::new(options);
        let budget = style.proof_nodes;
        Ok(Self { style, weights, narrow: Reader::new(budget), wide: Reader::new(budget) })
    }
}

/// What is added to a side's lead in area to give its margin. The bots read komi nowhere else.
pub(crate) fn bonus(state: &State, side: Side) -> f64 {
    seen_by(side, -state.area_komi())
}

/// Turns a figure for Black into one for a side, or back.
fn seen_by(side: Side, figure: f64) -> f64 {
    if side == Side::First { figure } else { -figure }
}

fn score(margin: f64) -> Score {
    Score::Value((margin * 10.0).round() / 10.0)
}

fn budget<'a>(style: &Style, request: &Request<'a>) -> Budget<'a> {
    let limit = request.limit;
    let share = limit.clock.map(|clock| {
        let moves = clock.moves_to_go.map_or(40, |moves| moves.saturating_add(1));
        (clock.remaining / moves.max(2) + clock.increment / 2).min(clock.remaining / 2)
    });
    let time = limit.move_time.map(|time| time.mul_f32(0.9)).into_iter().chain(share).min();
    Budget {
        plies: limit
            .depth
            .map_or(style.plies, |depth| i64::from(depth).clamp(1, MOST_PLIES) as usize),
        positions: limit.nodes.unwrap_or(u64::MAX),
        deadline: time.and_then(|time| Instant::now().checked_add(time)),
        stop: request.stop,
    }
}

fn decide<const W: usize>(
    reader: &mut Reader<W>,
    style: &Style,
    weights: &Weights,
    state: &State,
    request: &Request,
) -> Decision<Move> {
    let budget = budget(style, request);
    let mut thinker = Thinker { reader, style, weights, budget, thorough: false, positions: 0 };
    let choice = thinker.choose(state);
    let thought = Thought {
        nodes: Some(thinker.positions),
        score: Some(score(f64::from(choice.lead) + bonus(state, state.now.mover))),
        ..Thought::default()
    };
    Decision { choice: Some(choice.chosen), thought }
}

impl Bot<Go> for Gogol {
    fn new_game(&mut self, _: &Briefing) {
        let budget = self.style.proof_nodes;
        (self.narrow, self.wide) = (Reader::new(budget), Reader::new(budget));
    }

    fn choose(&mut self, state: &State, request: &Request) -> Decision<Move> {
        if state.rules.size <= NARROW_SIZE {
            decide(&mut self.narrow, &self.style, &self.weights, state, request)
        } else {
            decide(&mut self.wide, &self.style, &self.weights, state, request)
        }
    }

    fn dead_stones(&mut self, state: &State) -> Option<Vec<Move>> {
        let (now, prospects) = (&state.now, &self.weights.prospects);
        let analysis = Analysis::new(&now.board, now.mover, &mut self.wide, &self.style, prospects);
        Some(analysis.dying().vertices().map(Move::Stone).collect())
    }
}
