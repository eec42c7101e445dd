//! The one ranking of a contest, which its verdict, its tables, its pages and its marks all show.

use super::{Figures, RunKind, Standing};
use crate::history::{Bracket, SwissPlace};

impl Figures {
    /// The entrants of a contest that have a rank, in its order. Any other run has none.
    pub(crate) fn ranked(&self) -> impl Iterator<Item = &Standing> {
        let mut ranked = Vec::from_iter(self.standings.iter().filter(|own| own.rank.is_some()));
        ranked.sort_by_key(|own| own.rank);
        ranked.into_iter()
    }

    /// Gives a rank to each entrant that still takes part. Those with equal results share one.
    pub(super) fn rank_entrants(&mut self) {
        let places = self.standings.iter().map(|own| (!own.retired).then(|| self.place(own)));
        let places = Vec::from_iter(places);
        for (standing, own) in self.standings.iter_mut().zip(&places) {
            let is_ahead = |other: &&Option<_>| other.is_some() && *other < own;
            standing.rank = own.map(|_| 1 + places.iter().filter(is_ahead).count());
        }
        if matches!(
            self.kind,
            RunKind::Swiss(_) | RunKind::Knockout(Bracket { winner: Some(_), .. })
        ) {
            self.standings.sort_by_key(|standing| standing.rank);
        }
        let is_retired = |winner: &mut String| {
            self.standings.iter().any(|standing| standing.retired && standing.engine == *winner)
        };
        self.winner.take_if(is_retired);
    }

    /// A number that is lower for a better result.
    fn place(&self, own: &Standing) -> usize {
        match &self.kind {
            RunKind::Swiss(places) => swiss_place(places, &own.engine),
            RunKind::Knockout(Bracket { winner: Some(_), matches }) => {
                let lost = matches.iter().find(|it| it.loser.as_ref() == Some(&own.engine));
                lost.map_or(0, |lost| matches.len() + 1 - lost.round as usize)
            }
            RunKind::FixedSeats { .. } => {
                let results = |standing: &Standing| {
                    let pairing = self.pairings.iter().find(|it| it.engines[0] == standing.engine);
                    (pairing.map(|it| it.margin), standing.forfeits.values().sum::<u64>())
                };
                self.standings.iter().take_while(|other| results(other) != results(own)).count()
            }
            _ if own.games == 0 => self.standings.len(),
            _ => {
                // The fit leaves equal ratings equal only up to its rounding.
                let step = 1e-3 * self.one_elo.max(f64::EPSILON);
                let merit = |standing: &Standing| (standing.merit() / step).round();
                let group = self.standings.iter().filter(|other| other.group == own.group);
                let above_in_group = group.filter(|other| merit(other) > merit(own)).count();
                self.groups[own.group].engines_above + above_in_group
            }
        }
    }
}

fn swiss_place(places: &[SwissPlace], engine: &str) -> usize {
    let own = places.iter().find(|place| place.engine == engine).map(SwissPlace::merits);
    places.iter().take_while(|place| Some(place.merits()) != own).count()
}
