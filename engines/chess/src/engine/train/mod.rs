//! `joust train chess`: rounds of self-play and fitting, from the values of the pieces alone.

mod fit;
pub(super) mod games;

use std::sync::Arc;

use joust_core::{Findings, Invalid, Observer, OptionSpec, Table, Tool, ToolCall, ToolKind};
use joust_search::alphabeta::players::{count, count_option};
use serde_json::json;

use self::games::{Example, SelfPlay};
use super::weights::{self, Ending, Weights};

/// One game in this many is kept out of the fit, to measure it.
const HOLD_OUT: usize = 25;

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Train,
        name: "chess",
        about: "Fits the evaluation to its own games; the defaults give the built-in weights",
        inputs: None,
        product: Some("chess-weights.txt"),
        options: vec![
            count_option("games", 6000, 100..=500_000, "Games of self-play in all"),
            count_option("rounds", 10, 1..=100, "Fits; each round has more games than the last"),
            count_option("nodes", 800, 100..=10_000_000, "The nodes of each search"),
            OptionSpec::file("weights", "Weights to start from, in place of the pieces' values"),
            OptionSpec::seed(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let options = &call.options;
    let (total, rounds) = (count(options, "games"), count(options, "rounds"));
    // Round n has a share that grows as n, since the first rounds only have to find the way.
    let games_until = |round: u32| {
        (u64::from(total) * u64::from(round * (round + 1)) / u64::from(rounds * (rounds + 1)))
            as u32
    };
    if games_until(1) < 10 {
        let least = 5 * rounds * (rounds + 1);
        return Err(Invalid::new(format!(
            "{rounds} rounds need at least {least} games, not {total}"
        )));
    }
    let mut weights = match options.file("weights") {
        Some(file) => weights::load(Some(file))?,
        None => Arc::new(Weights::untrained()),
    };
    let title = "Root-mean-square error of the expected score, on each round's held-out games";
    let mut table = Table::new(title, &["round", "games", "positions", "before", "after"]);
    let mut by_round: Vec<Vec<Example>> = Vec::new();
    for round in 1..=rounds {
        let (seed, games) =
            (call.seed().numbered(round.into()), games_until(round) - games_until(round - 1));
        let player = SelfPlay {
            weights: &weights,
            nodes: count(options, "nodes").into(),
            threads: call.threads,
        };
        let task = format!("round {round} of {rounds}");
        let (mut kept, mut held_out) = (Vec::new(), Vec::new());
        for (number, game) in player.games(&task, games, seed, observer)?.into_iter().enumerate() {
            let examples = game.into_iter().filter(is_instructive);
            if number % HOLD_OUT == 0 { &mut held_out } else { &mut kept }.extend(examples);
        }
        by_round.push(kept);
        // The games of the first half of the rounds were played too badly.
        by_round.drain(..by_round.len() - round.div_ceil(2) as usize);
        let mut examples: Vec<&Example> = by_round.iter().flatten().collect();
        let fitted = fit::fit(&weights, &mut examples, &mut seed.labelled("fit").generator());
        let [before, after] =
            [&*weights, &fitted].map(|it| Table::rounded(error(it, &held_out), 4));
        table.rows.push(vec![json!(round), json!(games), json!(examples.len()), before, after]);
        weights = Arc::new(fitted);
    }
    Ok(Findings {
        tables: vec![table],
        notes: vec![format!("The file holds the weights {}.", weights.name)],
        product: Some(weights.to_string().into_bytes()),
        ..Findings::default()
    })
}

fn is_instructive(example: &Example) -> bool {
    let mover = example.board.side_to_move();
    let leader = if example.value > 0 { mover } else { !mover };
    example.is_quiet && Ending::of(&example.board, leader).is_none()
}

fn error(weights: &Weights, examples: &[Example]) -> f64 {
    let squared = |example: &Example| {
        f64::from(fit::expectation(weights.value(&example.board) as f32) - example.label).powi(2)
    };
    (examples.iter().map(squared).sum::<f64>() / examples.len() as f64).sqrt()
}
