//! The built-in players. They are one search, and differ only in its cuts.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use joust_core::{BotSpec, Decision, Invalid, OptionSpec, Options, Request, Score, Thought};
use joust_search::alphabeta::players::{self, Engine, Searcher, Thresholds, count, count_option};
use joust_search::alphabeta::{Calibration, Cuts};

use crate::domain::{discs, with_domain};
use crate::eval::{self, Named};
use crate::{Move, Othello, Position, setup};

const THRESHOLDS: Thresholds = Thresholds::new([1.0, 1.1], 36, "empty squares");

pub(crate) fn all() -> [BotSpec<Othello>; 4] {
    let full_width = players::searching::<Players>(
        "full-width",
        "Alpha-beta without cuts, and an exact endgame",
        |_, _| Ok(Cuts::none()),
    );
    let mpc = players::selective::<Players>(
        "mpc",
        "Multi-ProbCut: cuts at every height, fitted by game stage",
        multi_cuts,
    );
    let endcut = players::selective::<Players>(
        "endcut",
        "Multi-ProbCut, then selective solving: the strongest",
        |calibration, options| {
            let gap = 64 - count(options, "switch");
            multi_cuts(calibration, options)?.with_endcut(calibration, gap)
        },
    );
    let switch =
        count_option("switch", 61, 40..=64, "Solving begins when discs plus depth reach this");
    [
        full_width,
        players::probcut::<Players>(0.5, 4, 8),
        mpc.options(multi_options()),
        endcut.options(multi_options()).options([switch]),
    ]
    .map(|bot| bot.revision(2))
}

fn multi_options() -> impl Iterator<Item = OptionSpec> {
    THRESHOLDS.options().into_iter().chain([setup::sigma_option()])
}

fn multi_cuts(calibration: &Calibration, options: &Options) -> Result<Cuts, Invalid> {
    let cuts = THRESHOLDS.cuts(calibration, options);
    if setup::is_sigma_by_position(options) {
        cuts.with_sigma_by_position(calibration)
    } else {
        Ok(cuts)
    }
}

pub(crate) struct Players;

impl Engine for Players {
    type Game = Othello;
    type Weights = Named;

    const HAS_THREADS: bool = true;

    fn weights(file: Option<&Path>) -> Result<Arc<Named>, Invalid> {
        eval::load(file)
    }

    fn name(evaluation: &Named) -> &str {
        &evaluation.name
    }

    fn calibration() -> Result<Arc<Calibration>, Invalid> {
        static BUILT_IN: LazyLock<Result<Arc<Calibration>, Invalid>> =
            LazyLock::new(|| include_str!("../data/calibration.txt").parse().map(Arc::new));
        BUILT_IN.clone()
    }

    fn decide(
        _: &Othello,
        evaluation: &Named,
        seen: &Position,
        searcher: &mut Searcher,
        request: &Request,
    ) -> Decision<Move> {
        let threads = searcher.threads();
        let found = with_domain!(&evaluation.weights, domain => {
            searcher.search(domain, request).on_threads(threads, |search| search.think(&seen.board))
        });
        searcher.count_cuts(&found);
        let thought = Thought {
            nodes: Some(found.nodes),
            depth: Some(found.depth),
            score: Some(Score::Value(discs(found.value))),
            confidence: found.confidence,
        };
        Decision { choice: Some(Move(found.best)), thought }
    }
}
