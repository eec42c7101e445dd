//! `joust train othello`: rounds of self-play and fitting.

use std::collections::VecDeque;
use std::sync::Arc;

use joust_core::archive::{BadRecords, Skipped};
use joust_core::{Findings, Invalid, Observer, OptionSpec, Table, Tool, ToolCall, ToolKind};
use joust_search::alphabeta::{Cuts, Domain, Sampling};
use rand::seq::SliceRandom;
use serde_json::json;

use crate::domain::{discs, with_domain};
use crate::eval::{Named, Weights};
use crate::formats::{self, GAME_EXTENSIONS, MAX_FILE_BYTES};
use crate::setup::{self, count, count_option};
use crate::train::file;
use crate::train::fit::Model;
use crate::train::games::{Example, Method, calibrate_by_self_play};
use crate::train::rounds::{HOLD_OUT, Round};

/// The empty squares in a row of the error table.
const BAND: u32 = 6;

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Train,
        name: "othello",
        about: "Improves the evaluation by self-play, or from game records",
        inputs: Some("Labelled games, records (.wtb, .ggf, .pgn, .txt) or folders of records"),
        product: Some("othello-weights.bin"),
        options: vec![
            count_option("games", 20_000, 0..=5_000_000, "Games of self-play, in all rounds"),
            count_option(
                "rounds",
                1,
                1..=20,
                "Rounds, each played by the weights of the one before",
            ),
            count_option(
                "refine",
                0,
                0..=5_000_000,
                "Games of a further round, which only adjusts the weights made",
            ),
            count_option("depth", 5, 1..=16, "The depth of their searches"),
            count_option("exact", 12, 0..=22, "Games are solved from this many empty squares on"),
            count_option("epochs", 2, 1..=100, "Passes of the fit over all positions"),
            OptionSpec::real(
                "pace",
                0.3,
                0.001..=2.0,
                "The size of the fit's steps; 1 suits a fresh start",
            ),
            OptionSpec::flag(
                "fresh",
                false,
                "Fit from nothing, rather than from the weights that play",
            ),
            OptionSpec::flag(
                "label",
                false,
                "Fit nothing: write the labelled games for later fits",
            ),
            BadRecords::option(),
            setup::weights_option(),
            OptionSpec::seed(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let options = &call.options;
    let rounds = Round::all(call)?;
    let from_nothing =
        count(options, "rounds") > 1 && options.flag("fresh") && options.file("weights").is_none();
    let mut teacher =
        if from_nothing { unnamed(Weights::blank()) } else { setup::weights(options)? };
    let (mut recent, mut findings) = (VecDeque::new(), Findings::default());
    for (index, round) in rounds.iter().enumerate() {
        let games = call.on_threads(|| {
            // Weights that know nothing cannot be calibrated.
            let is_plain = round.games == 0 || (index == 0 && from_nothing);
            let cuts = if is_plain { Cuts::none() } else { quick_cuts(&teacher, round, observer)? };
            let exact = count(options, "exact");
            let method =
                Method { weights: &teacher.weights, cuts: &cuts, depth: round.depth, exact };
            let mut games = if index == 0 { read_games(call, method, observer)? } else { vec![] };
            let task = round.task("self-play");
            games.extend(method.self_play(
                round.games,
                round.seed.labelled("games"),
                &task,
                observer,
            )?);
            Ok(games)
        })?;
        if options.flag("label") {
            let notes = vec![format!("The file holds {} labelled games.", games.len())];
            return Ok(Findings { notes, product: Some(file::encode(&games)), ..findings });
        }
        if games.len() < HOLD_OUT {
            let reason =
                format!("training needs at least {HOLD_OUT} games, but has {}", games.len());
            return Err(Invalid::new(reason));
        }
        recent.truncate(round.earlier);
        recent.push_front(games);

        let (mut examples, mut held_out, mut total) = (Vec::new(), Vec::new(), 0);
        for games in &recent {
            for (number, game) in (1..).zip(games) {
                if number % HOLD_OUT == 0 { &mut held_out } else { &mut examples }.extend(game);
            }
            total += games.len();
        }
        let held: usize = recent.iter().map(|games| games.len() / HOLD_OUT).sum();
        let trained = fit(examples, &teacher.weights, round, observer);
        findings = Findings {
            tables: vec![errors(&held_out, &teacher.weights, &trained)],
            notes: vec![format!("{total} games, of which {held} were held out.")],
            product: Some(trained.encode()),
            ..findings
        };
        teacher = unnamed(trained);
    }
    Ok(findings)
}

fn unnamed(weights: Weights) -> Arc<Named> {
    Arc::new(Named { name: String::new(), weights })
}

fn fit(
    mut examples: Vec<Example>,
    teacher: &Weights,
    round: &Round,
    observer: &dyn Observer,
) -> Weights {
    let mut generator = round.seed.labelled("fit").generator();
    let mut model =
        if round.fresh { Model::untrained(&mut generator) } else { Model::from_weights(teacher) };
    let (mut done, total) = (0, examples.len() as u64 * u64::from(round.epochs));
    let task = round.task("fitting");
    while done < total {
        examples.shuffle(&mut generator);
        for batch in examples.chunks(1 << 12) {
            model.learn(batch, (round.pace * (1.0 - done as f64 / total as f64)) as f32);
            done += batch.len() as u64;
            observer.progress(&task, done, total);
        }
    }
    model.to_weights()
}

/// The labelled games of the inputs, and then their records as `method` labels them.
fn read_games(
    call: &ToolCall,
    method: Method,
    observer: &dyn Observer,
) -> Result<Vec<Vec<Example>>, Invalid> {
    let (mut all, mut records) = (Vec::new(), Vec::new());
    let mut skipped = Skipped::new(BadRecords::from_options(&call.options));
    for input in &call.inputs {
        let before = all.len() + records.len();
        skipped.read_files(input, &GAME_EXTENSIONS, MAX_FILE_BYTES, |path, bytes, skip| {
            match file::decode(bytes)? {
                Some(games) => all.extend(games),
                None => records.extend(formats::finished_games(path, bytes, skip)?),
            }
            Ok(())
        })?;
        if all.len() + records.len() == before {
            skipped.report(observer);
            return Err(Invalid::new("no finished game was found").in_file(input));
        }
    }
    skipped.report(observer);
    all.extend(method.replay(&records, observer)?);
    Ok(all)
}

/// Cuts for weights that have no calibration yet. They make self-play several times as fast.
fn quick_cuts(teacher: &Named, round: &Round, observer: &dyn Observer) -> Result<Cuts, Invalid> {
    let sampling = Sampling { positions: 200, depth: round.depth.min(8), endgame: 0 };
    Ok(setup::tool_cuts(&calibrate_by_self_play(teacher, sampling, round.seed, observer)?.0))
}

fn errors(held_out: &[Example], before: &Weights, after: &Weights) -> Table {
    let title = "Root-mean-square error on held-out games, in discs";
    let mut table = Table::new(title, &["empties", "positions", "before", "after"]);
    for from in (1..=60).step_by(BAND as usize) {
        let in_band = |example: &&Example| (from..from + BAND).contains(&example.board.empties());
        let band: Vec<&Example> = held_out.iter().filter(in_band).collect();
        let error = |weights| {
            let squared = |&&Example { ref board, label }: &&Example| {
                let value = with_domain!(weights, domain => domain.evaluate(board, &domain.features(board)));
                (discs(value) - f64::from(label)).powi(2)
            };
            Table::rounded((band.iter().map(squared).sum::<f64>() / band.len() as f64).sqrt(), 2)
        };
        let empties = format!("{from}-{}", from + BAND - 1);
        table.rows.push(vec![json!(empties), json!(band.len()), error(before), error(after)]);
    }
    table
}
