//! The block with which a run's page opens: how the run has come out, and under what conditions.

use joust_core::text::printable;

use crate::plan::Definition;
use crate::report::text::brief::conditions;
use crate::report::text::prose::{listed, rounded, short_commit};
use crate::report::text::tables::is_match;
use crate::report::{Summary, brief, kinds};
use crate::standings::Standing;
use crate::stats::Verdict;

#[derive(Default)]
pub(super) struct Headline {
    /// The outcome in a word or a few.
    pub(super) word: String,
    /// The class that gives it its colour.
    pub(super) tone: &'static str,
    pub(super) verdict: String,
    /// Why an engine does not pass, although the verdict favours it.
    pub(super) objection: String,
    /// Each with its label.
    pub(super) facts: Vec<(&'static str, String)>,
    /// How far a test has come from its lower bound to its upper one, in percent.
    pub(super) progress: Option<f64>,
    /// What its button copies.
    pub(super) brief: String,
}

impl Headline {
    /// Only a sentence, for a page that is not about a tournament's result.
    pub(super) fn saying(verdict: &str) -> Self {
        Self { verdict: printable(verdict), ..Self::default() }
    }

    /// A list that was rated from records has no `definition`.
    pub(super) fn of(summary: &Summary, definition: Option<&Definition>) -> Self {
        let figures = &summary.figures;
        let (word, tone) = kinds::outcome(summary);
        let mut headline = Self {
            word: printable(&word),
            tone,
            brief: brief(summary, definition),
            ..Self::saying(&summary.verdict)
        };
        if let Some(sprt) = kinds::sprt(figures) {
            let [llr, lower, upper] = [sprt.llr, sprt.lower, sprt.upper].map(|it| rounded(it, 2));
            headline.add("LLR", &format!("{llr} ({lower}, {upper})"));
            let share = (sprt.llr - sprt.lower) / (sprt.upper - sprt.lower);
            headline.progress = Some((100.0 * share.clamp(0.0, 1.0)).round());
            if summary.accepted() == Some(Verdict::H1) {
                headline.objection = printable(&summary.disqualification().unwrap_or_default());
            }
        }
        if let ([pairing], true) = (&figures.pairings[..], is_match(figures)) {
            let (wins, draws, losses) = (pairing.wins, pairing.draws, pairing.losses);
            headline.add("W-D-L", &format!("{wins}-{draws}-{losses}"));
        }
        if let Some(definition) = definition {
            headline.add("Limit", &conditions(definition));
        }
        let commit = |own: &Standing| {
            Some(format!("{} {}", own.engine, short_commit(own.commit.as_deref()?)))
        };
        // A tuner's candidates all have the commit of the engine that the file names.
        let is_named = |own: &&Standing| {
            kinds::shows_ratings(figures)
                || definition.is_none_or(|it| it.engine_names().any(|name| name == own.engine))
        };
        let commits = figures.standings.iter().filter(is_named).filter_map(commit);
        headline.add("Commits", &listed(commits));
        headline
    }

    fn add(&mut self, label: &'static str, fact: &str) {
        if !fact.is_empty() {
            self.facts.push((label, printable(fact)));
        }
    }
}
