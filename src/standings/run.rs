//! The figures of a stored run, in one pass over its results.

use std::collections::HashSet;

use joust_core::erased::{GameInfo, Rules};

use super::withdrawn::Withdrawn;
use super::workers::Workers;
use super::{Belief, Clear, Figures, RunDetails, RunKind, Terms, Totals, Tuning, fixed_seats};
use crate::competition::{Evidence, SprtState};
use crate::error::Result;
use crate::history::Outcome;
use crate::job::{Duel, Stage};
use crate::plan::{Definition, Engine, Goal, Question};
use crate::stats::VerdictRule;
use crate::store::Store;

const PATH_POINTS: u64 = 400;
const COLLAPSES_LISTED: u64 = 10;
const FORFEITS_LISTED: usize = 50;

/// What the pass over a run's results gathers.
#[derive(Default)]
struct Pass {
    totals: Totals,
    run: RunDetails,
}

impl Pass {
    fn over(store: &Store, withdrawn: &mut Withdrawn) -> Result<Self> {
        let definition = &store.definition;
        let mut pass = Self::default();
        let mut workers = Workers::default();
        let mut searched = HashSet::new();
        let Self { totals, run } = &mut pass;
        for engine in store.rated_engines() {
            totals.enter(&engine.name);
        }
        totals.players = definition.players;
        run.llr_path.push([0.0; 2]);
        let stride = store.counted.div_ceil(PATH_POINTS).max(1);
        let is_match = store.rated_engines().count() == 2;
        store.each_result(0..store.counted, |mut pair| {
            withdrawn.see(&pair);
            let counts = |engine: &str| !store.history.is_withdrawn(engine);
            let Some((pairing, score)) = totals.add_among(&pair, counts) else { return Ok(()) };
            match pair.stage {
                Stage::Search | Stage::Profile => _ = searched.insert(pair.opening_hash),
                Stage::Confirmation => {
                    run.checks_on_used_starts[0] +=
                        u64::from(searched.contains(&pair.opening_hash));
                    run.checks_on_used_starts[1] += 1;
                }
                Stage::Main | Stage::Round(_) => {}
            }
            let forfeited = pair.has_forfeit();
            if forfeited && run.forfeited_pairs.len() < FORFEITS_LISTED {
                run.forfeited_pairs.push(pair.number);
            }
            if is_match && let duel @ Duel { has_margin: true, .. } = pair.duel() {
                let margin = duel.margin.known;
                *run.margins.entry(i64::from((2.0 * margin).round() as i32)).or_default() += 1;
            }
            let worker = pair.worker.take();
            let scale = pair.scale;
            let seen = pair.number + 1;
            if let Some((test, evidence)) = definition.goal.sprt().zip(totals.evidence().next())
                && (seen % stride == 0 || seen == store.counted)
            {
                let samples =
                    evidence.samples(definition.measuring.scale(evidence.largest_margin()));
                let llr = test.llr(&samples, definition.games_of_two())?;
                run.llr_path.push([seen as f64, llr]);
            }
            if let Some(worker) = worker {
                workers.add(worker, pairing, score, forfeited.into(), scale);
            }
            Ok(())
        })?;
        run.workers = workers.compare();
        Ok(pass)
    }
}

impl Figures {
    /// A run of a game whose rules this program lacks still has most of its figures.
    pub(crate) fn of_run(store: &Store, rules: Option<&dyn Rules>) -> Result<Self> {
        let Store { definition, history, .. } = store;
        let game = rules.map(Rules::info);
        let mut withdrawn = Withdrawn::of(store);
        let Pass { totals, mut run } = Pass::over(store, &mut withdrawn)?;
        let terms = Terms {
            given: store.given_ratings(),
            measuring: definition.measuring,
            rule: history.verdict_rule(definition, store.counted),
        };
        let mut figures = Self::of_totals(&definition.name, &totals, terms, game, &mut |_| {})?;
        figures.game = Some(definition.game.clone());
        figures.complete = history.is_complete;
        figures.may_have_deals = definition.may_have_deals();
        figures.withdrawn = withdrawn.standings(figures.groups.len())?;
        for standing in &mut figures.standings {
            if let Some(engine) = engine_behind(store, &standing.engine) {
                standing.oracle = engine.is_oracle();
                standing.commit = engine.build().map(|build| build.commit.clone());
                standing.retired = history.is_retired(&engine.name);
            }
        }
        figures.kind = match (&definition.goal, history.outcome.clone()) {
            (Goal::Test { question, .. }, _) => {
                let none = Evidence::default();
                let evidence = totals.evidence().next().unwrap_or(&none);
                answer(*question, evidence, definition, &mut figures)?
            }
            (Goal::Tuning(tune), Outcome::Tuning(tuner)) => {
                RunKind::Tuning(Box::new(Tuning::new(*tuner, tune, definition, &figures)))
            }
            (_, Outcome::League(league)) => RunKind::League(league),
            (_, Outcome::Swiss(places)) => RunKind::Swiss(places),
            (_, Outcome::Knockout(bracket)) => RunKind::Knockout(bracket),
            (_, Outcome::Ratings | Outcome::Tuning(_)) => rules
                .and_then(|rules| fixed_seats::rank_by_margin(&mut figures, definition, rules))
                .unwrap_or(RunKind::Ratings),
        };
        // Ratings do not compare values or challengers in the way that these runs do.
        if matches!(figures.kind, RunKind::Tuning(_) | RunKind::FixedSeats { .. }) {
            figures.winner = None;
            figures.first_mover.take_if(|mover| mover.is_fitted);
        }
        if definition.contest.is_some() {
            figures.rank_entrants();
        }

        if let ([only], None) = (&figures.pairings[..], definition.goal.tune())
            && !definition.is_refereed()
            && definition.caller_game.is_none()
        {
            let engines = only.engines.iter().filter_map(|name| engine_behind(store, name));
            run.limits = engines.cloned().collect();
        }
        let oracles = store.engines().filter(|engine| engine.is_oracle());
        // A revision that has played nothing in a finished run is of no concern.
        let changes = history.revision_changes.iter();
        let changes = changes.filter(|change| !figures.complete || change.pair < store.counted);
        let anchors = definition.ratings_in_file().into_iter().map(|(anchor, _)| anchor);
        figures.run = RunDetails {
            withdrawn_anchors: anchors
                .filter(|anchor| history.is_withdrawn(anchor) || definition.is_unstarted(anchor))
                .collect(),
            is_refereed: definition.is_refereed(),
            is_by_caller: definition.caller_game.is_some(),
            is_stored: true,
            collapses: store.collapses(COLLAPSES_LISTED)?,
            beliefs: game.map(|game| beliefs(store, game)).transpose()?.unwrap_or_default(),
            oracles: oracles.map(|engine| engine.name.clone()).collect(),
            revision_changes: changes.cloned().collect(),
            ..run
        };
        Ok(figures)
    }
}

/// Where a sequential test stands.
fn answer(
    question: Question,
    evidence: &Evidence,
    definition: &Definition,
    figures: &mut Figures,
) -> Result<RunKind> {
    let scale = definition.measuring.scale(evidence.largest_margin());
    let games = definition.games_of_two();
    Ok(match question {
        Question::Sprt(test) => {
            let state = SprtState::of(test, evidence, definition.measuring, games)?;
            figures.complete |= state.verdict.is_some();
            figures.verdict_rule = VerdictRule::Sprt;
            RunKind::Sprt(state)
        }
        Question::Clear { precision } => {
            let is_equal =
                !evidence.may_be_partners() && evidence.samples(scale).are_within(precision, games);
            let stronger = figures.winner.as_ref().map(|_| Clear::Stronger);
            RunKind::UntilClear { precision, clear: stronger.or(is_equal.then_some(Clear::Equal)) }
        }
    })
}

/// The engine that played under a name. Any name but an engine's own was made up by the tuner.
fn engine_behind<'a>(store: &'a Store, entrant: &str) -> Option<&'a Engine> {
    let named = |name: &str| store.engines().find(|engine| engine.name == name);
    named(entrant).or_else(|| named(&store.definition.goal.tune()?.engine))
}

fn beliefs(store: &Store, game: &GameInfo) -> Result<Vec<Belief>> {
    let read = |([engine, opponent], memory): ([String; 2], _)| {
        let (bot, _) = engine_behind(store, &engine)?.bot_revision()?;
        let table =
            game.bot(bot).ok()?.beliefs?(&memory).map_err(|error| store.damaged_memory(error));
        Some(table.map(|table| Belief { engine, opponent, table }))
    };
    store.memories()?.into_iter().filter_map(read).collect()
}
