//! Whether the first engine of a run has passed, for `--require` and for the queue.

use joust_core::Termination;

use super::Summary;
use super::prose::counted;
use super::text::verdict;
use crate::standings::{Figures, RunKind};
use crate::stats::Verdict;

impl Summary {
    /// The hypothesis that an SPRT has accepted.
    pub(crate) fn accepted(&self) -> Option<Verdict> {
        let RunKind::Sprt(sprt) = &self.figures.kind else { return None };
        sprt.verdict
    }

    /// The first engine's crashes, illegal moves and breaches of its protocol, in words.
    pub(crate) fn faults(&self) -> Option<String> {
        faults_of_tested_engine(&self.figures)
    }

    /// The forfeits of all engines in a sentence, if there are any.
    pub(crate) fn forfeits(&self) -> Option<String> {
        let sentence = verdict::forfeits(&self.figures);
        (!sentence.is_empty()).then(|| sentence.trim_start().to_owned())
    }

    /// Why the first engine does not pass, although the results favour it.
    pub(crate) fn disqualification(&self) -> Option<String> {
        let faults = self.faults()?;
        Some(format!(
            "The test accepted it, but {faults}, and an engine with such a fault does not pass."
        ))
    }
}

/// The first engine's forfeits in words, except those on time, which a busy machine can cause.
fn faults_of_tested_engine(figures: &Figures) -> Option<String> {
    // The opponent of a gauntlet may come first in the file.
    let tested = &figures.pairings.first()?.engines[0];
    let standing = figures.standings.iter().find(|standing| standing.engine == *tested)?;
    let causes = [
        (Termination::Crash, "a crash"),
        (Termination::Illegal, "an illegal move"),
        (Termination::Protocol, "breaking the protocol"),
    ];
    let faults = causes.into_iter().filter_map(|(termination, cause)| {
        let games = standing.forfeits.get(termination.name())?;
        Some(format!("{games} of {} by {cause}", counted(standing.games, "game")))
    });
    let faults = faults.reduce(|list, fault| format!("{list} and {fault}"))?;
    Some(format!("{tested} forfeited {faults}"))
}
