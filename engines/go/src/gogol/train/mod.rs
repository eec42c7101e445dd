//! `joust train go`: learns groups' prospects and the interest of moves, from records or self-play.

mod fit;
mod ownership;
mod records;
mod samples;
mod self_play;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use joust_core::archive::BadRecords;
use joust_core::{
    Findings, Invalid, Observer, OptionSpec, Options, Table, Tool, ToolCall, ToolKind, Value,
};
use rayon::prelude::*;
use serde_json::json;

use self::fit::{descend, fit_groups, fit_move};
use self::samples::{GroupSample, Lesson, MoveSample};
use super::network::{Network, Weights};
use super::{interest, prospects};
use crate::rules::Go;

/// Every game with a number that this divides is kept out of training, to measure the result.
const HELD_OUT: usize = 20;
/// The first rates of descent, for prospects and for interest.
const RATES: [f32; 2] = [0.01, 0.008];

pub(crate) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Train,
        name: "go",
        about: "Learns the Go players' weights: which groups survive, and which moves are interesting",
        inputs: Some("SGF files, or folders of them, with results; some must have been counted"),
        product: Some("go-weights.bin"),
        options: vec![
            OptionSpec::integer(
                "games",
                0,
                0..=100_000,
                "The games that gogol-search plays against itself to learn from",
            ),
            OptionSpec::integer("playouts", 600, 1..=1_000_000, "For each move of those games"),
            OptionSpec::integer("size", 9, 5..=19, "The board of those games"),
            OptionSpec::file(
                "weights",
                "The weights to start from; otherwise gogol-search's for self-play, and random ones for records alone",
            ),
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

fn train(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let games = call.options.integer("games") as u64;
    check_sources(call)?;
    let own = || Weights::for_search(call.options.integer("size") as usize);
    let start = Weights::named(&call.options)?.or_else(|| (games > 0).then(own));
    let records = records::read(call, observer)?;
    let mut lessons = each(&records, "Finding the dead stones", observer, records::Record::lesson);
    if let Some(weights) = &start {
        lessons.extend(own_games(call, weights, observer)?);
    }
    let epochs = call.options.integer("epochs") as usize;
    let mut generator = call.seed().generator();

    let [mut groups, held_groups] =
        split(each(&lessons, "Reading groups", observer, Lesson::groups));
    if groups.is_empty() {
        return Err(Invalid::new("no game ends in a position that bears out its margin"));
    }
    let mut prospects = match &start {
        Some(weights) => weights.prospects.clone(),
        None => Network::random(prospects::INPUTS, &mut generator),
    };
    descend(
        &mut groups,
        epochs,
        &mut generator,
        ("Fitting prospects", observer),
        |sample, rate, _| fit_groups(&mut prospects, sample, RATES[0] * rate),
    );

    let [moves, held_moves] =
        split(each(&lessons, "Reading moves", observer, |lesson| lesson.moves(&prospects)));
    let mut interest = match &start {
        Some(weights) => weights.interest.clone(),
        None => Network::random(interest::INPUTS, &mut generator),
    };
    // A game on a small board has few moves, so they are shown as often as makes up for that.
    let repeated =
        moves.iter().flat_map(|it| std::iter::repeat_n(it, 361 / it.scene.size().pow(2).max(81)));
    descend(
        &mut repeated.collect::<Vec<_>>(),
        epochs,
        &mut generator,
        ("Fitting interest", observer),
        |sample, rate, generator| fit_move(&mut interest, sample, generator, RATES[1] * rate),
    );

    let weights = Weights { prospects, interest };
    let notes = vec![format!(
        "Learnt from {} games, with every {HELD_OUT}th held out: {} groups and {} moves.",
        lessons.len(),
        groups.iter().map(|(cases, _)| cases.len()).sum::<usize>(),
        moves.len()
    )];
    let tables = vec![measure(&weights, &held_groups, &held_moves)];
    Ok(Findings { tables, notes, product: Some(weights.to_bytes()), ..Findings::default() })
}

/// Refuses a call with nothing to learn from, or with options for a source that it lacks.
fn check_sources(call: &ToolCall) -> Result<(), Invalid> {
    let (options, defaults) = (&call.options, Options::default().resolve(&tool().options)?);
    let (plays, reads) = (options.integer("games") > 0, !call.inputs.is_empty());
    let is_changed = |name: &&str| options.integer(name) != defaults.integer(name);
    let reason = if !plays && !reads {
        "name SGF files to learn from, or ask for `games` of self-play".to_owned()
    } else if !plays && let Some(name) = ["playouts", "size"].into_iter().find(is_changed) {
        format!("`{name}` is for self-play, but `games` is 0")
    } else if !reads && !options.text("ignore_moves_of").is_empty() {
        "`ignore_moves_of` is for records, but none are named".to_owned()
    } else {
        return Ok(());
    };
    Err(Invalid::new(reason))
}

fn own_games(
    call: &ToolCall,
    weights: &Arc<Weights>,
    observer: &dyn Observer,
) -> Result<Vec<Lesson>, Invalid> {
    let [games, playouts] = ["games", "playouts"].map(|name| call.options.integer(name) as u64);
    let size = Value::Integer(call.options.integer("size"));
    let rules = Go::with(&Options::from_iter([("size", size)]))?;
    let seeds: Vec<_> = (0..games).map(|game| call.seed().numbered(game)).collect();
    Ok(each(&seeds, "Playing", observer, |&seed| self_play::play(rules, weights, playouts, seed)))
}

/// Works on every item, on all threads.
fn each<I: Sync, T: Send>(
    items: &[I],
    task: &str,
    observer: &dyn Observer,
    work: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let done = AtomicU64::new(1);
    let step = |item| {
        observer.progress(task, done.fetch_add(1, Ordering::Relaxed), items.len() as u64);
        work(item)
    };
    items.par_iter().map(step).collect()
}

/// The games' samples to learn from, and those held out.
fn split<T>(games: Vec<Vec<T>>) -> [Vec<T>; 2] {
    let mut sets = [Vec::new(), Vec::new()];
    for (number, samples) in (1..).zip(games) {
        sets[usize::from(number % HELD_OUT == 0)].extend(samples);
    }
    sets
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
    let rank = |MoveSample { scene, shares }: &MoveSample| {
        scene
            .ranked(&weights.interest)
            .iter()
            .position(|it| it.0 == scene.candidates[shares[0].0].vertex)
    };
    let ranks: Vec<usize> = moves.iter().filter_map(rank).collect();
    for (name, most) in
        [("moves ranked first", 1), ("moves in the first 3", 3), ("moves in the first 12", 12)]
    {
        add(name, ranks.iter().map(|&rank| rank < most).collect());
    }
    table
}
