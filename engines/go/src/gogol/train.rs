//! `joust train go`: learns groups' prospects and the interest of moves from game records.

use std::sync::atomic::{AtomicU64, Ordering};

use joust_core::archive::{BadRecords, Skipped};
use joust_core::{
    Findings, Generator, Invalid, Observer, OptionSpec, Table, Tool, ToolCall, ToolKind,
};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde_json::json;

use super::Style;
use super::analysis::Analysis;
use super::interest::{self, Scene};
use super::network::{Network, Weights};
use super::ownership;
use super::prospects::{self, Case};
use crate::bits::{Bits, NARROW, NARROW_SIZE, WIDE};
use crate::board::Board;
use crate::sgf;
use crate::state::State;
use crate::tactics::Reader;
use crate::vertex::Move;

/// Every game with a number that this divides is kept out of training, to measure the result.
const HELD_OUT: usize = 20;
/// The move played is compared with so many others, drawn anew each time.
const RIVALS: usize = 64;

pub(crate) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Train,
        name: "go",
        about: "Learns gogol's weights: which groups survive, and which moves are interesting",
        inputs: Some("SGF files, or folders of them, with results; some must have been counted"),
        product: Some("go-weights.bin"),
        options: vec![
            OptionSpec::text(
                "ignore_moves_of",
                "",
                "Learn no moves from players whose name begins so",
            ),
            OptionSpec::integer("epochs", 4, 1..=1000, "The passes over the positions"),
            BadRecords::option(),
            OptionSpec::seed(),
        ],
        run: |call, observer| call.on_threads(|| train(call, observer)),
    }
}

struct Record {
    end: State,
    /// Whether each side's moves are learnt.
    teaches: [bool; 2],
    margin: Option<f64>,
}

/// The groups of a position, each with the share of its stones that its side held in the end.
type GroupSample = (Vec<Case>, Vec<f32>);
/// A position, and which of its candidates was played.
type MoveSample = (Scene, usize);

fn read_records(call: &ToolCall, observer: &dyn Observer) -> Result<Vec<Record>, Invalid> {
    let ignored = call.options.text("ignore_moves_of");
    let record = |game: &sgf::SgfGame| {
        let (heading, end) = (game.heading(), game.replay(game.own_rules()?, usize::MAX)?);
        let teaches = heading.players.map(|name| ignored.is_empty() || !name.starts_with(ignored));
        Ok(Record { end, teaches, margin: heading.margin })
    };
    let (mut records, mut skipped) =
        (Vec::new(), Skipped::new(BadRecords::from_options(&call.options)));
    for input in &call.inputs {
        skipped.read_files(input, sgf::EXTENSIONS, 1 << 30, |_, bytes, skip| {
            sgf::each_game(bytes, |game| {
                game.and_then(|game| record(&game).map_err(|error: Invalid| error.at(game.place)))
                    .map(|record| records.push(record))
                    .or_else(&mut *skip)
            })
        })?;
    }
    skipped.report(observer);
    Ok(records)
}

fn train(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let records = read_records(call, observer)?;
    let epochs = call.options.integer("epochs") as usize;
    let mut generator = call.seed().generator();

    let [mut groups, held_groups] =
        collect(&records, "Reading groups", observer, |record| match record.end.rules.size {
            ..=NARROW_SIZE => group_samples::<NARROW>(record),
            _ => group_samples::<WIDE>(record),
        });
    if groups.is_empty() {
        return Err(Invalid::new("no game ends in a position that bears out its margin"));
    }
    let mut prospects = Network::random(prospects::INPUTS, &mut generator);
    descend(
        &mut groups,
        epochs,
        &mut generator,
        ("Fitting prospects", observer),
        |sample, rate, _| {
            fit_groups(&mut prospects, sample, 0.01 * rate);
        },
    );

    let [moves, held_moves] =
        collect(&records, "Reading moves", observer, |record| match record.end.rules.size {
            ..=NARROW_SIZE => move_samples::<NARROW>(record, &prospects),
            _ => move_samples::<WIDE>(record, &prospects),
        });
    let mut interest = Network::random(interest::INPUTS, &mut generator);
    // A game on a small board has few moves, so they are shown as often as makes up for that.
    let repeated =
        moves.iter().flat_map(|it| std::iter::repeat_n(it, 361 / it.0.size().pow(2).max(81)));
    descend(
        &mut repeated.collect::<Vec<_>>(),
        epochs,
        &mut generator,
        ("Fitting interest", observer),
        |sample, rate, generator| {
            fit_move(&mut interest, sample, generator, 0.008 * rate);
        },
    );

    let weights = Weights { prospects, interest };
    let notes = vec![format!(
        "Learnt from {} games, with every {HELD_OUT}th held out: {} groups and {} moves.",
        records.len(),
        groups.iter().map(|(cases, _)| cases.len()).sum::<usize>(),
        moves.len()
    )];
    let tables = vec![measure(&weights, &held_groups, &held_moves)];
    Ok(Findings { tables, notes, product: Some(weights.to_bytes()), ..Findings::default() })
}

/// The samples to learn from, and those held out.
fn collect<T: Send>(
    records: &[Record],
    task: &str,
    observer: &dyn Observer,
    samples: impl Fn(&Record) -> Vec<T> + Sync,
) -> [Vec<T>; 2] {
    let (done, mut sets) = (AtomicU64::new(1), [Vec::new(), Vec::new()]);
    let read = |record| {
        observer.progress(task, done.fetch_add(1, Ordering::Relaxed), records.len() as u64);
        samples(record)
    };
    for (number, samples) in (1..).zip(records.par_iter().map(read).collect::<Vec<_>>()) {
        sets[usize::from(number % HELD_OUT == 0)].extend(samples);
    }
    sets
}

/// Calls `visit` with each position of a game and the move played there.
fn each_move(record: &Record, mut visit: impl FnMut(&State, Move)) {
    let mut state = record.end.restarted();
    for &mv in &record.end.moves {
        visit(&state, mv);
        state.play(mv).expect("the game has been replayed before");
    }
}

fn group_samples<const W: usize>(record: &Record) -> Vec<GroupSample> {
    let style = Style::default();
    let (mut samples, mut reader) = (Vec::new(), Reader::<W>::new(style.proof_nodes));
    let Some(areas) = record.margin.and_then(|margin| ownership::areas(&record.end, margin)) else {
        return samples;
    };
    let areas = areas.map(Bits::resized::<W>);
    // Neighbouring positions say much the same. An odd stride sees both sides to move.
    let stride = (record.end.rules.size / 3) | 1;
    each_move(record, |state, _| {
        if state.moves.len() % stride == 0 {
            let analysis = Analysis::tactical(
                &state.now.board.resized(),
                state.now.mover,
                &mut reader,
                &style,
            );
            let cases = analysis.cases();
            let groups = cases.iter().map(|case| &analysis.groups[case.group]);
            let kept = groups.map(|it| {
                (it.stones & areas[it.side.index()]).len() as f32 / it.stones.len() as f32
            });
            let kept = kept.collect();
            samples.push((cases, kept));
        }
    });
    samples
}

fn move_samples<const W: usize>(record: &Record, network: &prospects::Net) -> Vec<MoveSample> {
    let style = Style::default();
    let (mut samples, mut reader) = (Vec::new(), Reader::<W>::new(style.proof_nodes));
    each_move(record, |state, mv| {
        let mover = state.now.mover;
        if mv != Move::Pass && record.teaches[mover.index()] {
            let board: Board<W> = state.now.board.resized();
            let analysis = Analysis::new(&board, mover, &mut reader, &style, network);
            let scene = Scene::new(&analysis, &board, state.recent());
            let played = scene.candidates.iter().position(|it| Some(it.vertex) == mv.vertex());
            samples.extend(played.map(|played| (scene, played)));
        }
    });
    samples
}

/// Stochastic gradient descent, at a rate that falls from 1 to 0.
fn descend<T>(
    samples: &mut [T],
    epochs: usize,
    generator: &mut Generator,
    (task, observer): (&str, &dyn Observer),
    mut step: impl FnMut(&T, f32, &mut Generator),
) {
    for epoch in 0..epochs {
        samples.shuffle(generator);
        for (at, sample) in samples.iter().enumerate() {
            let done = (epoch as f32 + at as f32 / samples.len() as f32) / epochs as f32;
            step(sample, 1.0 - done, generator);
        }
        observer.progress(task, epoch as u64 + 1, epochs as u64);
    }
}

fn fit_groups(network: &mut prospects::Net, (cases, kept): &GroupSample, rate: f32) {
    let mut estimates = Vec::new();
    for _round in 0..2 {
        let fit = |(case, kept): (&Case, &f32)| {
            let inputs = case.inputs(&estimates);
            let hidden = network.hidden(&inputs);
            let chance = prospects::chance(network.output(&hidden));
            network.nudge(&inputs, &hidden, rate * (kept - chance));
            chance
        };
        estimates = cases.iter().zip(kept).map(fit).collect();
    }
}

fn fit_move(
    network: &mut interest::Net,
    (scene, played): &MoveSample,
    generator: &mut Generator,
    rate: f32,
) {
    let (symmetry, others) = (generator.random_range(0..8), scene.candidates.len() - 1);
    let rivals = rand::seq::index::sample(generator, others, others.min(RIVALS));
    let rivals = rivals.into_iter().map(|at| at + usize::from(at >= *played));
    let compared = [*played].into_iter().chain(rivals);
    let inputs: Vec<_> = compared.map(|at| scene.inputs(&scene.candidates[at], symmetry)).collect();
    let hidden: Vec<_> = inputs.iter().map(|inputs| network.hidden(inputs)).collect();
    let outputs: Vec<f32> = hidden.iter().map(|hidden| network.output(hidden)).collect();
    let greatest = outputs.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let odds: Vec<f32> = outputs.iter().map(|output| (output - greatest).exp()).collect();
    let total: f32 = odds.iter().sum();
    for (at, odds) in odds.iter().enumerate() {
        let error = f32::from(at == 0) - odds / total;
        // Most moves are so unlikely that their step is not worth its time.
        if error.abs() > 0.002 {
            network.nudge(&inputs[at], &hidden[at], rate * error);
        }
    }
}

fn measure(weights: &Weights, groups: &[GroupSample], moves: &[MoveSample]) -> Table {
    let mut table = Table::new("On the games held out", &["measure", "share", "samples"]);
    let mut add = |name: &str, hits: Vec<bool>| {
        let share = hits.iter().filter(|&&hit| hit).count() as f64 / hits.len() as f64;
        table.rows.push(vec![
            json!(name),
            json!((share * 1000.0).round() / 1000.0),
            json!(hits.len()),
        ]);
    };
    let fates = groups.iter().flat_map(|(cases, kept)| {
        prospects::estimate(&weights.prospects, cases).into_iter().zip(kept)
    });
    let fates: Vec<(f32, &f32)> = fates.collect();
    add("groups that survive", fates.iter().map(|it| *it.1 > 0.5).collect());
    add(
        "groups whose fate is foreseen",
        fates.iter().map(|it| (it.0 > 0.5) == (*it.1 > 0.5)).collect(),
    );
    let rank = |(scene, played): &MoveSample| {
        scene
            .ranked(&weights.interest)
            .iter()
            .position(|it| it.0 == scene.candidates[*played].vertex)
    };
    let ranks: Vec<usize> = moves.iter().filter_map(rank).collect();
    for (name, most) in
        [("moves ranked first", 1), ("moves in the first 3", 3), ("moves in the first 12", 12)]
    {
        add(name, ranks.iter().map(|&rank| rank < most).collect());
    }
    table
}
