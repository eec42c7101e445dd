//! The built-in players. They are one search, and differ only in its cuts.

use std::sync::Arc;

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Game, Invalid, OptionSpec, Options, Request, Score, Thought,
};
use joust_search::alphabeta::{Calibration, Cuts, Search, Table};

use crate::domain::{discs, with_domain};
use crate::eval::Named;
use crate::setup::{self, count, count_option};
use crate::{Move, Othello, Position};

/// A position with more empty squares than this is in the opening.
const MIDDLE_GAME_EMPTIES: u32 = 36;

pub(crate) fn all() -> [BotSpec<Othello>; 4] {
    let probcut = selective(
        "probcut",
        "Buro's ProbCut: one shallow search predicts one deep one",
        |calibration, options| {
            Cuts::probcut(calibration, options.real("t"), count(options, "s"), count(options, "d"))
        },
    )
    .options([
        threshold("t", 0.5, "The cut threshold, in standard deviations"),
        count_option("s", 4, 0..=10, "The depth of the shallow search"),
        count_option("d", 8, 2..=30, "The height at which it stands in for the deep one"),
    ]);
    let mpc = selective(
        "mpc",
        "Multi-ProbCut: cuts at every height, fitted by game stage",
        |calibration, options| Ok(multi_probcut(calibration, options)),
    );
    let endcut = selective(
        "endcut",
        "Multi-ProbCut, then selective solving: the strongest",
        |calibration, options| {
            multi_probcut(calibration, options)
                .with_endcut(calibration, 64 - count(options, "switch"))
        },
    );
    let thresholds = [
        threshold("t_opening", 1.0, "The cut threshold with over 36 empty squares"),
        threshold("t_middle", 1.5, "The cut threshold from then on"),
    ];
    let switch =
        count_option("switch", 61, 40..=64, "Solving begins when discs plus depth reach this");
    [
        searching("full-width", "Alpha-beta without cuts, and an exact endgame", |_, _| {
            Ok(Cuts::none())
        }),
        probcut,
        mpc.options(thresholds.clone()),
        endcut.options(thresholds).options([switch]),
    ]
}

fn threshold(name: &str, default: f64, help: &str) -> OptionSpec {
    OptionSpec::real(name, default, 0.0..=f64::INFINITY, help)
}

fn multi_probcut(calibration: &Calibration, options: &Options) -> Cuts {
    Cuts::multi(calibration, |empties| {
        options.real(if empties > MIDDLE_GAME_EMPTIES { "t_opening" } else { "t_middle" })
    })
}

fn searching(
    name: &'static str,
    about: &'static str,
    cuts: impl Fn(&Named, &Options) -> Result<Cuts, Invalid> + Send + Sync + 'static,
) -> BotSpec<Othello> {
    BotSpec::new(name, about, move |_, options| {
        let evaluation = setup::weights(options)?;
        Ok(Player {
            cuts: cuts(&evaluation, options)?,
            table: setup::table(options)?,
            cpu_time: options.flag("cpu_time"),
            evaluation,
        })
    })
    .options([
        setup::table_option(16),
        OptionSpec::flag("cpu_time", false, "Count `move_time` in CPU time, for a busy machine"),
        setup::weights_option(),
    ])
}

fn selective(
    name: &'static str,
    about: &'static str,
    cuts: fn(&Calibration, &Options) -> Result<Cuts, Invalid>,
) -> BotSpec<Othello> {
    searching(name, about, move |weights, options| {
        cuts(&*setup::calibration(options, weights)?, options)
    })
    .options([setup::calibration_option()])
}

struct Player {
    evaluation: Arc<Named>,
    cuts: Cuts,
    table: Table,
    cpu_time: bool,
}

impl Bot<Othello> for Player {
    fn new_game(&mut self, _: &Briefing) {
        self.table.clear();
    }

    fn choose(&mut self, seen: &Position, request: &Request) -> Decision<Move> {
        let request = request.or_limit(Othello.default_limit());
        let found = with_domain!(&self.evaluation.weights, domain => {
            let search = Search::new(domain, &mut self.table, &self.cuts, &request);
            if self.cpu_time { search.on_cpu_time() } else { search }.think(&seen.board)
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
