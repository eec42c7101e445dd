//! The built-in players. They are one search, and differ only in its cuts.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use joust_core::{BotSpec, Decision, Invalid, Request, Score, Thought};
use joust_search::alphabeta::players::{self, Engine, Searcher, Thresholds, count, count_option};
use joust_search::alphabeta::{Calibration, Cuts};

use crate::domain::{discs, with_domain};
use crate::eval::{self, Named};
use crate::{Move, Othello, Position};

const THRESHOLDS: Thresholds = Thresholds::new([1.0, 1.5], 36, "empty squares");

pub(crate) fn all() -> [BotSpec<Othello>; 4] {
    let full_width = players::searching::<Players>(
        "full-width",
        "Alpha-beta without cuts, and an exact endgame",
        |_, _| Ok(Cuts::none()),
    );
    let endcut = players::selective::<Players>(
        "endcut",
        "Multi-ProbCut, then selective solving: the strongest",
        |calibration, options| {
            let gap = 64 - count(options, "switch");
            THRESHOLDS.cuts(calibration, options).with_endcut(calibration, gap)
        },
    );
    let switch =
        count_option("switch", 61, 40..=64, "Solving begins when discs plus depth reach this");
    [
        full_width,
        players::probcut::<Players>(0.5, 4, 8),
        THRESHOLDS.bot::<Players>(),
        endcut.options(THRESHOLDS.options()).options([switch]),
    ]
}

pub(crate) struct Players;

impl Engine for Players {
    type Game = Othello;
    type Weights = Named;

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
        let found = with_domain!(&evaluation.weights, domain => {
            searcher.search(domain, request).think(&seen.board)
        });
        let thought = Thought {
            nodes: Some(found.nodes),
            depth: Some(found.depth),
            score: Some(Score::Value(discs(found.value))),
            confidence: found.confidence,
        };
        Decision { choice: Some(Move(found.best)), thought }
    }
}
