//! The figures of a stored run, in one pass over its results.

use joust_core::erased::{GameInfo, Rules};

use super::withdrawn::Withdrawn;
use super::workers::Workers;
use super::{Belief, Figures, RunDetails, RunKind, Totals, Tuning, fixed_seats};
use crate::competition::State;
use crate::error::Result;
use crate::plan::{Definition, EngineKind};
use crate::store::Store;

const PATH_POINTS: u64 = 400;
const COLLAPSES_LISTED: u64 = 10;
const FORFEITS_LISTED: usize = 50;

impl Figures {
    /// A run of a game whose rules this program lacks still has most of its figures.
    pub(crate) fn of_run(store: &Store, rules: Option<&dyn Rules>) -> Result<Self> {
        let (definition, game) = (&store.definition, rules.map(Rules::info));
        let (mut totals, mut workers) = (Totals::default(), Workers::default());
        let mut withdrawn = Withdrawn::of(store)?;
        if definition.tune.is_none() {
            definition
                .all_engines()
                .filter(|engine| !withdrawn.has(&engine.name))
                .for_each(|engine| _ = totals.enter(&engine.name));
        }
        let mut run =
            RunDetails { is_stored: true, llr_path: vec![[0.0; 2]], ..RunDetails::default() };
        let stride = store.counted.div_ceil(PATH_POINTS).max(1);
        let is_match = definition.all_engines().count() == 2 && definition.tune.is_none();
        let competition = store.replay(|mut pair, competition| {
            if withdrawn.take(&pair) {
                return;
            }
            let seen = pair.number + 1;
            if definition.sprt.is_some()
                && (seen % stride == 0 || seen == store.counted)
                && let Ok(State::Sprt(sprt)) = competition.state()
            {
                run.llr_path.push([seen as f64, sprt.llr]);
            }
            let forfeited = pair.has_forfeit();
            if forfeited && run.forfeited_pairs.len() < FORFEITS_LISTED {
                run.forfeited_pairs.push(pair.number);
            }
            if let Some(margin) = pair.margin.filter(|_| is_match) {
                *run.margins.entry(i64::from((2.0 * margin).round() as i32)).or_default() += 1;
            }
            let (worker, scale) = (pair.worker.take(), pair.scale);
            let (pairing, score) = totals.add(pair);
            if let Some(worker) = worker {
                workers.add(worker, pairing, score, forfeited.into(), scale);
            }
        })?;

        let complete = competition.is_over();
        let oracles = definition.all_engines().filter(|engine| engine.is_oracle());
        // A revision that has played nothing in a finished run is of no concern.
        let revision_changes = definition
            .revision_changes
            .iter()
            .filter(|change| !complete || change.pair < store.counted);
        let run = RunDetails {
            workers: workers.compare(),
            collapses: store.collapses(COLLAPSES_LISTED)?,
            beliefs: game.map(|game| beliefs(store, game)).transpose()?.unwrap_or_default(),
            oracles: oracles.map(|engine| engine.name.clone()).collect(),
            openings: definition.openings.count,
            revision_changes: revision_changes.cloned().collect(),
            ..run
        };
        let (state, mut given) = (competition.state()?, definition.given_ratings());
        given.retain(|(engine, _)| !withdrawn.has(engine));
        if let State::League(league) = &state
            && given.is_empty()
        {
            given.extend(league.anchor.clone().map(|anchor| (anchor, 0.0)));
        }
        let mut figures = Self {
            game: Some(definition.game.clone()),
            complete,
            run,
            ..Self::of_totals(&definition.name, &totals, &given, game, &mut |_| {})?
        };
        figures.withdrawn = withdrawn.standings(store, figures.groups.len())?;
        for standing in &mut figures.standings {
            let Some(engine) =
                engine_behind(definition, &standing.engine).map(|name| definition.engine(name))
            else {
                continue;
            };
            standing.oracle = engine.is_oracle();
            standing.commit = engine.build().map(|build| build.commit.clone());
            standing.retired = definition.retired.iter().any(|retired| retired.name == engine.name);
        }
        figures.kind = match state {
            State::League(league) => RunKind::League(league),
            State::Ratings => rules
                .and_then(|rules| fixed_seats::rank_by_margin(&mut figures, definition, rules))
                .unwrap_or(RunKind::Ratings),
            State::Sprt(sprt) => RunKind::Sprt(sprt),
            State::Swiss(places) => RunKind::Swiss(places),
            State::Knockout(bracket) => RunKind::Knockout(bracket),
            State::Tuning(tuner) => {
                RunKind::Tuning(Box::new(Tuning::new(*tuner, definition, &figures)))
            }
        };
        // Ratings do not compare values or challengers in the way that these runs do.
        if matches!(figures.kind, RunKind::Tuning(_) | RunKind::FixedSeats { .. }) {
            figures.winner = None;
        }
        Ok(figures)
    }
}

/// The engine that played under a name. Any name but an engine's own was made up by the tuner.
fn engine_behind<'a>(definition: &'a Definition, entrant: &'a str) -> Option<&'a str> {
    let own = definition.all_engines().any(|engine| engine.name == entrant);
    if own { Some(entrant) } else { definition.tune.as_ref().map(|tune| tune.engine.as_str()) }
}

fn beliefs(store: &Store, game: &GameInfo) -> Result<Vec<Belief>> {
    let read = |([engine, opponent], memory): ([String; 2], _)| {
        let behind = store.definition.engine(engine_behind(&store.definition, &engine)?);
        let EngineKind::Builtin { bot, .. } = &behind.kind else { return None };
        let table =
            game.bot(bot).ok()?.beliefs?(&memory).map_err(|error| store.damaged_memory(error));
        Some(table.map(|table| Belief { engine, opponent, table }))
    };
    store.memories()?.into_iter().filter_map(read).collect()
}
