//! `joust train othello`: one round of self-play and fitting.

use joust_core::archive::{BadRecords, Skipped};
use joust_core::{Findings, Invalid, Observer, OptionSpec, Seed, Table, Tool, ToolCall, ToolKind};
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

/// One game in this many is kept out of the fit, to measure it.
const HOLD_OUT: usize = 50;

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
            count_option("games", 20_000, 0..=5_000_000, "Games of self-play"),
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
    let teacher = setup::weights(options)?;
    let games = call.on_threads(|| collect_games(call, &teacher, observer))?;
    if options.flag("label") {
        let notes = vec![format!("The file holds {} labelled games.", games.len())];
        return Ok(Findings { notes, product: Some(file::encode(&games)), ..Findings::default() });
    }
    if games.len() < HOLD_OUT {
        let reason = format!("training needs at least {HOLD_OUT} games, but has {}", games.len());
        return Err(Invalid::new(reason));
    }
    let note = format!("{} games, of which {} were held out.", games.len(), games.len() / HOLD_OUT);
    let (mut examples, mut held_out) = (Vec::new(), Vec::new());
    for (number, game) in (1..).zip(games) {
        if number % HOLD_OUT == 0 { &mut held_out } else { &mut examples }.extend(game);
    }

    let mut generator = call.seed().labelled("fit").generator();
    let mut model = if options.flag("fresh") {
        Model::untrained(&mut generator)
    } else {
        Model::from_weights(&teacher.weights)
    };
    let (mut done, total) = (0, examples.len() as u64 * u64::from(count(options, "epochs")));
    while done < total {
        examples.shuffle(&mut generator);
        for batch in examples.chunks(1 << 12) {
            model.learn(batch, (options.real("pace") * (1.0 - done as f64 / total as f64)) as f32);
            done += batch.len() as u64;
            observer.progress("fitting", done, total);
        }
    }
    let trained = model.to_weights();
    Ok(Findings {
        tables: vec![errors(&held_out, &teacher.weights, &trained)],
        notes: vec![note],
        product: Some(trained.encode()),
        ..Findings::default()
    })
}

fn collect_games(
    call: &ToolCall,
    teacher: &Named,
    observer: &dyn Observer,
) -> Result<Vec<Vec<Example>>, Invalid> {
    let (options, mut all, mut records) = (&call.options, Vec::new(), Vec::new());
    let mut skipped = Skipped::new(BadRecords::from_options(options));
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
    let (games, depth, seed) =
        (count(options, "games") as usize, count(options, "depth"), call.seed());
    let cuts = if games == 0 { Cuts::none() } else { quick_cuts(teacher, depth, seed, observer)? };
    let method =
        Method { weights: &teacher.weights, cuts: &cuts, depth, exact: count(options, "exact") };
    all.extend(method.replay(&records, observer)?);
    all.extend(method.self_play(games, seed.labelled("games"), observer)?);
    Ok(all)
}

/// Cuts for weights that have no calibration yet. They make self-play several times as fast.
fn quick_cuts(
    teacher: &Named,
    depth: u32,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Cuts, Invalid> {
    let sampling = Sampling { positions: 200, depth: depth.min(8), endgame: 0 };
    Ok(setup::tool_cuts(&calibrate_by_self_play(teacher, sampling, seed, observer)?.0))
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
