//! The rating list of some results, and what it shows.

use super::pairing::Judge;
use super::{Doubt, FirstMover, Pairing, Standing, Totals};
use crate::competition::{Objection, first_side};
use crate::stats::{
    Anchor, Estimate, Field, FirstMove, Group, Misfit, RatingList, Scale, Solved, VerdictRule,
    elo_of, score_of,
};

pub(super) struct List<'a> {
    totals: &'a Totals,
    judge: Judge,
    field: Field,
    /// By the run's measure.
    rated: RatingList,
    /// The list of scores, where the measure is the margin.
    in_elo: Option<RatingList>,
    /// The list that the games alone give, where several ratings were given.
    of_games: Option<RatingList>,
}

impl<'a> List<'a> {
    /// `progress` gets the fraction done.
    pub(super) fn of(
        totals: &'a Totals,
        judge: &Judge,
        given: &[(String, f64)],
        progress: &mut dyn FnMut(f64),
    ) -> Solved<Self> {
        let anchor = |(name, rating): &(String, f64)| {
            Some(Anchor { engine: totals.number(name)?, rating: *rating })
        };
        let field = totals.field(judge.scale);
        let rated = field.rate(&Vec::from_iter(given.iter().filter_map(anchor)), progress)?;
        let mut in_elo = None;
        if judge.scale != Scale::Score {
            let anchors = rated.groups.iter().filter_map(|group| group.anchor).take(1);
            let anchors = Vec::from_iter(anchors.map(|engine| Anchor { engine, rating: 0.0 }));
            in_elo = Some(totals.field(Scale::Score).rate(&anchors, &mut |_| {})?);
        }
        let of_games = (given.len() > 1).then(|| field.rate(&[], &mut |_| {})).transpose()?;
        Ok(Self { totals, judge: *judge, field, rated, in_elo, of_games })
    }

    fn name(&self, engine: usize) -> String {
        self.totals.name(engine).to_owned()
    }

    pub(super) fn anchor(&self) -> Option<String> {
        self.rated.anchor.map(|engine| self.name(engine))
    }

    /// The engine that the ratings show to be ahead of each of the others. Given ratings prove
    /// nothing, so the games must show the same without them.
    fn leader(&self, rule: VerdictRule) -> Solved<Option<usize>> {
        let leader = self.rated.winner(&self.field, rule)?;
        match &self.of_games {
            Some(list) if list.winner(&self.field, rule)? != leader => Ok(None),
            _ => Ok(leader),
        }
    }

    /// What all its margins have against the leader, though no single pairing may show it.
    pub(super) fn objection(&self, rule: VerdictRule) -> Solved<Option<Objection>> {
        if self.judge.largest_seen == 0.0 {
            return Ok(None);
        }
        let stakes = self.leader(rule)?.and_then(|leader| self.totals.stakes(leader, &self.judge));
        stakes.map_or(Ok(None), |stakes| stakes.objection())
    }

    /// Whether the leader is not clearly ahead of some engine, beside what their seats are worth.
    pub(super) fn lead_may_be_of_seats(
        &self,
        rule: VerdictRule,
        pairings: &[Pairing],
    ) -> Solved<bool> {
        let Some(of_seats) = self.totals.seating.ratings(self.field.engines, self.field.scale)
        else {
            return Ok(false);
        };
        let Some(leader) = self.leader(rule)? else { return Ok(false) };
        let name = self.name(leader);
        let is_in_doubt =
            |own: &Pairing| own.doubt == Some(Doubt::Seats) && own.engines.contains(&name);
        if self.field.engines == 2 {
            return Ok(pairings.iter().any(is_in_doubt));
        }
        let list = self.field.rate(&[Anchor { engine: leader, rating: 0.0 }], &mut |_| {})?;
        let is_within_reach = |other: usize| {
            let gain = of_seats[leader] - of_seats[other];
            let high = list.ratings[other].high.filter(|_| list.anchor == Some(leader));
            gain > 0.0 && high.is_some_and(|high| high + gain >= 0.0)
        };
        // Ratings bound no lead over an engine that was swept, so its own pairing must show that.
        let is_sweep_in_doubt = |own: &Pairing| is_in_doubt(own) && list.groups.len() > 1;
        Ok((0..self.field.engines).any(is_within_reach) || pairings.iter().any(is_sweep_in_doubt))
    }

    /// The engine that is shown to be stronger than each of the others.
    pub(super) fn winner(&self, rule: VerdictRule, pairings: &[Pairing]) -> Solved<Option<String>> {
        let Some(leader) = self.leader(rule)?.map(|engine| self.name(engine)) else {
            return Ok(None);
        };
        let mut own = pairings.iter().filter(|pairing| pairing.engines.contains(&leader));
        if let [only] = pairings
            && only.stronger.as_ref() != Some(&leader)
        {
            return Ok(None);
        }
        let is_contested = own.any(Pairing::is_contested) || self.objection(rule)?.is_some();
        Ok((!is_contested && !self.lead_may_be_of_seats(rule, pairings)?).then_some(leader))
    }

    /// Group by group, the best first.
    pub(super) fn standings(&self) -> Solved<Vec<Standing>> {
        let mut standings = Vec::new();
        for (index, group) in self.rated.groups.iter().enumerate() {
            for &engine in &group.members {
                standings.push(self.standing(engine, index)?);
            }
        }
        // Equal ratings keep the order of entry. The fit leaves them equal only up to its rounding.
        standings.sort_by_key(|own| (own.group, -(1e6 * own.merit()).round() as i64));
        Ok(standings)
    }

    fn standing(&self, engine: usize, index: usize) -> Solved<Standing> {
        let rating = self.rated.listed(engine);
        let (elo, mut margin) = match &self.in_elo {
            None => (rating, Estimate::default()),
            // Ratings in Elo have groups of their own, which the list does not show.
            Some(list) if list.groups.len() > 1 => (Estimate::default(), rating),
            Some(list) => (list.ratings[engine], rating),
        };
        if self.totals.players.count == 1 && self.in_elo.is_some() {
            margin = self.totals.points_alone(engine)?;
        }
        Ok(Standing {
            rating,
            score: self.totals.score(engine),
            elo: elo.value,
            elo_low: elo.low,
            elo_high: elo.high,
            margin: margin.value,
            margin_low: margin.low,
            margin_high: margin.high,
            ..self.totals.unrated(self.totals.name(engine), index)
        })
    }

    pub(super) fn one_elo(&self) -> f64 {
        self.rated.fits.first().map_or(1.0, |(_, fit)| fit.one_elo())
    }

    /// The pairing that the ratings explain worst, if they fail to explain the results.
    pub(super) fn misfit(&self) -> Option<Misfit> {
        self.rated.fits.iter().find_map(|(_, fit)| fit.misfit()).filter(|_| self.field.engines > 2)
    }

    pub(super) fn cycles(&self) -> Solved<Vec<Vec<String>>> {
        let named = |cycle: Vec<usize>| cycle.into_iter().map(|engine| self.name(engine)).collect();
        Ok(self.rated.cycles(&self.field)?.into_iter().map(named).collect())
    }

    /// Whether some rating includes an advantage of the sides that could not be told from strength.
    pub(super) fn includes_first_move(&self) -> bool {
        self.field.engines > 2
            && self.rated.fits.iter().any(|(_, fit)| fit.first_move() == FirstMove::Unknown)
    }

    /// How the first side did: as fitted where the engines had it unequally often, and otherwise in
    /// the pairs in which both had it.
    pub(super) fn first_mover(&self) -> Solved<Option<FirstMover>> {
        let fits = self.in_elo.as_ref().unwrap_or(&self.rated).fits.iter();
        let fitted = fits.filter_map(|(_, fit)| match fit.first_move() {
            FirstMove::Worth(elo) => Some(elo),
            FirstMove::Shared | FirstMove::Unknown => None,
        });
        let fitted = fitted.min_by_key(|elo| elo.radius().map(|radius| (1e3 * radius) as u64));
        let score = match fitted {
            Some(elo) => elo.map(score_of),
            None => first_side(&Vec::from_iter(self.totals.evidence())).estimate()?,
        };
        let elo = fitted.unwrap_or(score.map(elo_of));
        Ok(score.value.is_some().then_some(FirstMover {
            score: score.value,
            elo: elo.value,
            elo_low: elo.low,
            elo_high: elo.high,
            is_fitted: fitted.is_some(),
        }))
    }

    pub(super) fn into_groups(self) -> Vec<Group> {
        self.rated.groups
    }
}
