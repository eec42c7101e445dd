//! The figures of each two engines that met.

use std::collections::HashMap;

use super::totals::Outcomes;
use super::{Doubt, Pairing};
use crate::competition::{Evidence, Stakes};
use crate::plan::Measuring;
use crate::stats::{Estimate, Samples, Scale, Solved, VerdictRule};

/// How a run's results are judged.
#[derive(Clone, Copy)]
pub(super) struct Judge {
    /// The scale that verdicts go by.
    pub(super) scale: Scale,
    /// That of margins, whether or not verdicts go by them, if they all have one unit.
    pub(super) margins: Option<Scale>,
    pub(super) measuring: Measuring,
    /// The largest margin of any game.
    pub(super) largest_seen: f64,
    pub(super) rule: VerdictRule,
}

/// The scores' intervals so far, by their weights. A large field has few different results, and an
/// interval takes a search.
#[derive(Default)]
pub(super) struct KnownScores(HashMap<[u64; 5], (Estimate, Option<f64>)>);

impl KnownScores {
    /// The mean score and the likelihood of superiority.
    fn of(&mut self, scores: &Samples) -> Solved<(Estimate, Option<f64>)> {
        if !scores.is_pentanomial() {
            return Ok((scores.estimate()?, scores.los()?));
        }
        let key = scores.cells().map(f64::to_bits);
        if let Some(&known) = self.0.get(&key) {
            return Ok(known);
        }
        Ok(*self.0.entry(key).or_insert((scores.estimate()?, scores.los()?)))
    }
}

impl Judge {
    /// `of_seats` is the lead that the first engine would have from its seats alone.
    pub(super) fn pairing(
        &self,
        engines: [String; 2],
        outcomes: Outcomes,
        evidence: &Evidence,
        of_seats: f64,
        known: &mut KnownScores,
    ) -> Solved<Pairing> {
        let [losses, draws, wins] = outcomes.counts;
        let samples = evidence.samples(self.scale);
        let (score, margin, los);
        if self.scale == Scale::Score {
            (score, los) = known.of(&samples)?;
            // Games that were resigned, adjudicated or forfeited are no fair sample, and nor are the rest.
            let are_all_known = evidence.pairs_with_margin() == evidence.pentanomial().total();
            let margins =
                self.margins.filter(|_| are_all_known).map(|it| evidence.samples(it).estimate());
            margin = margins.transpose()?.unwrap_or_default();
        } else {
            (score, _) = known.of(&evidence.samples(Scale::Score))?;
            margin = samples.estimate()?;
            los = samples.los()?;
        }
        let measured = if self.scale == Scale::Score { score } else { margin };
        let doubt = self.doubt(measured, &samples, evidence, of_seats)?;
        let stronger = ahead(measured, self.scale).filter(|_| doubt.is_none());
        let elo = score.map(|score| evidence.elo_of(score));
        Ok(Pairing {
            stronger: stronger.map(|index| engines[index].clone()),
            engines,
            wins,
            draws,
            losses,
            score: outcomes.score(),
            score_low: score.low,
            score_high: score.high,
            pentanomial: evidence.pentanomial().0,
            elo: elo.value,
            elo_low: elo.low,
            elo_high: elo.high,
            nelo: samples.normalized(measured, evidence.games_per_sample()).value,
            los,
            margin: margin.value,
            margin_low: margin.low,
            margin_high: margin.high,
            replays: evidence.replays(),
            openings: evidence.starts(),
            effective_pairs: samples.total(),
            margins: evidence.pairs_with_margin(),
            is_head_to_head: evidence.is_head_to_head(),
            are_challengers: evidence.is_between_challengers(),
            doubt,
            holds_only_for_its_starts: evidence.holds_only_for_its_starts(),
            extra_first_moves: if evidence.has_unequal_sides() {
                evidence.extra_first_moves()
            } else {
                0
            },
            most_effective_pairs: evidence.room(self.scale).map(|room| room.most),
            samples,
        })
    }

    /// A pairing's results by both measures, if its margins have a say beside its scores.
    pub(super) fn stakes(&self, evidence: &Evidence) -> Option<Stakes> {
        self.margins.and_then(|_| evidence.stakes(self.measuring, self.largest_seen))
    }

    /// Why no engine may be called stronger, even if the interval of what was `measured` says so.
    fn doubt(
        &self,
        measured: Estimate,
        samples: &Samples,
        evidence: &Evidence,
        of_seats: f64,
    ) -> Solved<Option<Doubt>> {
        if evidence.is_one_sided() {
            return Ok(Some(Doubt::OneSided));
        }
        if evidence.are_partners() {
            return Ok(Some(Doubt::Partners));
        }
        let Some(leader) = ahead(measured, self.scale) else { return Ok(None) };
        if ahead(measured.map(|result| result - of_seats), self.scale) != Some(leader) {
            return Ok(Some(Doubt::Seats));
        }
        if let Some(stakes) = self.stakes(evidence)
            && let Some(objection) = stakes.of_leader().objection()?
        {
            return Ok(Some(Doubt::Margin(objection)));
        }
        Ok(if !self.scale.is_enough(samples.total()) {
            Some(Doubt::TooFewMargins)
        } else if self.rule != VerdictRule::Fixed && samples.stronger(self.rule)?.is_none() {
            Some(Doubt::UnplannedLength)
        } else {
            None
        })
    }
}

/// The engine that an interval puts ahead.
fn ahead(measured: Estimate, scale: Scale) -> Option<usize> {
    let is_ahead = measured.low.is_some_and(|low| low > scale.even());
    let is_behind = measured.high.is_some_and(|high| high < scale.even());
    [is_ahead, is_behind].iter().position(|&is_shown| is_shown)
}
