//! A `joust` command with a game and a bot of its own:
//!
//! ```sh
//! cargo run --example nim -- match nim perfect:slips=0.1 random
//! ```

use joust::joust_core::{
    Bot, BotSpec, Briefing, Decision, Game, Generator, Invalid, MoveError, Opening, OptionSpec,
    Options, Outcome, Package, Request, Seed, Side, Turn,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};

const MOST_TAKEN: u32 = 3;

/// Players take one to three stones in turn, and whoever takes the last wins.
#[derive(Clone)]
struct Nim;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Heap {
    stones: u32,
    first_to_move: bool,
}

impl Game for Nim {
    type State = Heap;
    type View = Heap;
    type Move = u32;

    const NAME: &'static str = "nim";
    const ABOUT: &'static str = "Take one to three stones; the last one wins";
    const SIDES: [&'static str; 2] = ["First", "Second"];

    fn new(_: &Options) -> Result<Self, Invalid> {
        Ok(Self)
    }

    fn start(&self, position: Option<&str>) -> Result<Heap, Invalid> {
        let text = position.unwrap_or("21 true");
        let read = |(stones, mover): (&str, &str)| {
            Some(Heap { stones: stones.parse().ok()?, first_to_move: mover.parse().ok()? })
        };
        text.split_once(' ')
            .and_then(read)
            .ok_or_else(|| Invalid::new("a position is like `21 true`"))
    }

    fn position(&self, heap: &Heap) -> String {
        format!("{} {}", heap.stones, heap.first_to_move)
    }

    fn turn(&self, heap: &Heap) -> Turn {
        let mover = if heap.first_to_move { Side::First } else { Side::Second };
        match heap.stones {
            0 => Turn::Over(Outcome {
                winner: Some(mover.opponent()),
                margin: None,
                reason: "took the last stone",
            }),
            _ => Turn::Seat(mover.index()),
        }
    }

    fn view(&self, heap: &Heap, _seat: usize) -> Heap {
        *heap
    }

    fn legal_moves(&self, heap: &Heap) -> Vec<u32> {
        (1..=heap.stones.min(MOST_TAKEN)).collect()
    }

    fn play(&self, heap: &mut Heap, taken: u32) -> Result<(), MoveError> {
        if !self.legal_moves(heap).contains(&taken) {
            return Err(MoveError::Illegal("take one to three of the stones left".to_owned()));
        }
        *heap = Heap { stones: heap.stones - taken, first_to_move: !heap.first_to_move };
        Ok(())
    }

    fn parse_move(&self, _: &Heap, text: &str) -> Result<u32, MoveError> {
        text.parse().map_err(|_| MoveError::Garbled)
    }

    fn format_move(&self, taken: u32) -> String {
        taken.to_string()
    }

    fn deal(&self, seed: Seed) -> Option<Opening> {
        let heap = Heap { stones: seed.generator().random_range(10..40), first_to_move: true };
        Some(Opening { start: Some(self.position(&heap)), moves: Vec::new() })
    }
}

/// Leaves a multiple of four, unless it slips.
struct Perfect {
    slips: f64,
    luck: Generator,
}

impl Bot<Nim> for Perfect {
    fn new_game(&mut self, briefing: &Briefing) {
        self.luck = briefing.seed.generator();
    }

    fn choose(&mut self, heap: &Heap, _: &Request) -> Decision<u32> {
        let slipped = self.luck.random_bool(self.slips);
        Decision::play(if slipped { 1 } else { (heap.stones % (MOST_TAKEN + 1)).max(1) })
    }
}

fn main() -> std::process::ExitCode {
    let build = |_: &Nim, options: &Options| {
        Ok(Perfect { slips: options.real("slips"), luck: Seed(0).generator() })
    };
    let perfect = BotSpec::new("perfect", "Leaves a multiple of four", build)
        .options([OptionSpec::real(
            "slips",
            0.0,
            0.0..=1.0,
            "The chance of taking one stone without thought",
        )])
        .randomised();
    joust::main(joust::Registry::builtin().with(Package::new().bot(perfect)))
}
