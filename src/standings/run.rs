//! The figures of a stored run.

use joust_core::erased::{GameInfo, Rules};

use super::{
    Belief, Clear, Figures, Pairing, Reading, RunDetails, RunKind, Terms, Tuning, fixed_seats,
};
use crate::competition::{Evidence, SprtState};
use crate::error::Result;
use crate::history::Outcome;
use crate::plan::{Definition, Engine, Goal, Question};
use crate::stats::VerdictRule;
use crate::store::Store;

const COLLAPSES_LISTED: u64 = 10;

impl Figures {
    /// A run of a game whose rules this program lacks still has most of its figures.
    pub(crate) fn of_run(store: &Store, rules: Option<&dyn Rules>) -> Result<Self> {
        let mut reading = Reading::begin(store);
        reading.catch_up(store, |_| {})?;
        Self::of_reading(&reading, store, rules)
    }

    /// The reading must have caught up with the store.
    pub(crate) fn of_reading(
        reading: &Reading,
        store: &Store,
        rules: Option<&dyn Rules>,
    ) -> Result<Self> {
        let Store { definition, history, .. } = store;
        let game = rules.map(Rules::info);
        let Reading { totals, withdrawn, .. } = reading;
        let mut run = reading.details(store)?;
        let terms = Terms {
            given: store.given_ratings(),
            measuring: definition.measuring,
            rule: history.verdict_rule(definition, store.counted),
        };
        let mut figures = Self::of_totals(&definition.name, totals, terms, game, &mut |_| {})?;
        figures.game = Some(definition.game.clone());
        figures.complete = history.is_complete;
        figures.may_have_deals = definition.may_have_deals();
        figures.withdrawn = withdrawn.standings(store, figures.groups.len())?;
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
            let mut state = SprtState::of(test, evidence, definition.measuring, games)?;
            figures.complete |= state.verdict.is_some();
            if figures.pairings.iter().any(Pairing::needs_more_than_a_lead) {
                state.verdict = None;
            }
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
