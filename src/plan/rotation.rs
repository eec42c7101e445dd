//! Who has which seat in the games of one job.

use joust_core::Seed;

use super::{Definition, Lineup, Payoffs, Players, Seating};

/// The way in which a run's entrants change seats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rotation {
    /// It applies head to head only.
    pub(crate) seating: Seating,
    pub(crate) players: Players,
    /// So many of a job's last entrants are a field, which each of the others challenges by itself.
    pub(crate) field: usize,
}

impl From<Seating> for Rotation {
    fn from(seating: Seating) -> Self {
        Self { seating, players: Players::default(), field: 0 }
    }
}

impl Definition {
    pub(crate) fn rotation(&self) -> Rotation {
        let field = self.goal.format().map_or(0, |format| format.against.len());
        let has_opponent = self.goal.tune().is_some_and(|tune| tune.against.is_some());
        Rotation {
            seating: self.schedule.seats,
            players: self.players,
            field: self.players.field_seats(field).max(usize::from(has_opponent)),
        }
    }

    /// The games of a job of two entrants.
    pub(crate) fn games_of_two(&self) -> u32 {
        self.rotation().lineups(2, 0).len() as u32
    }

    /// The games of a job, as the run usually has them.
    pub(crate) fn games_per_job(&self) -> u64 {
        let rotation = self.rotation();
        let entrants = match self.goal.format() {
            _ if self.players.is_head_to_head() || self.goal.tune().is_some() => 2,
            Some(format) if rotation.field > 0 => {
                self.engines.len() - format.against.len() + rotation.field
            }
            _ => self.players.group_size(self.engines.len()),
        };
        rotation.lineups(entrants, 0).len() as u64
    }
}

impl Players {
    /// How many of so many engines meet in one job. Points can be compared only if all engines got
    /// them from the same seed and in like company.
    pub(crate) fn group_size(self, engines: usize) -> usize {
        if self.goes_by_points() { engines } else { engines.min(self.count) }
    }

    /// How many engines of a field take part in one job.
    fn field_seats(self, engines: usize) -> usize {
        if self.goes_by_points() { engines } else { engines.min(self.count - 1) }
    }
}

impl Rotation {
    /// The same game between equals, each of which has every seat.
    pub(crate) fn among_equals(self) -> Self {
        Self { seating: Seating::Swap, field: 0, ..self }
    }

    /// Whether it matters which of two entrants comes first.
    pub(crate) fn is_one_sided(self) -> bool {
        if self.players.is_head_to_head() {
            matches!(self.seating, Seating::First | Seating::Second)
        } else {
            self.field > 0
        }
    }

    /// The lineup of each game that so many entrants play in a round. Each entrant has every seat
    /// equally often.
    pub(crate) fn lineups(self, entrants: usize, round: u64) -> Vec<Lineup> {
        if self.players.is_head_to_head() {
            return self.seating.lineups(round);
        }
        let seats = self.players.count;
        let alone = |entrant| vec![entrant; seats];
        if self.field == 0 && self.players.payoffs == Payoffs::Shared {
            return (0..entrants).map(alone).collect();
        }
        if self.field == 0 {
            // Turning the ring changes nothing, so its first entrant stays in place.
            let ring = Vec::from_iter([0].into_iter().chain(shuffled(1..entrants, round)));
            return turns(&ring, seats);
        }
        let first_of_field = entrants.saturating_sub(self.field);
        let field = shuffled(first_of_field..entrants, round);
        let mut lineups = Vec::new();
        for challenger in 0..first_of_field {
            let others = field.iter().copied().cycle().take(seats - 1);
            lineups.extend(turns(&Vec::from_iter([challenger].into_iter().chain(others)), seats));
        }
        // Such points are compared with those that the field gets without a challenger.
        if self.players.goes_by_points() {
            lineups.extend((first_of_field..entrants).map(alone));
        }
        lineups
    }
}

/// The lineups that a ring of entrants gives as it is turned past so many seats.
fn turns(ring: &[usize], seats: usize) -> Vec<Lineup> {
    let lineup = |turn: usize| (0..seats).map(|seat| ring[(turn + seat) % ring.len()]).collect();
    (0..ring.len()).map(lineup).collect()
}

/// An order that changes with the round, since it can matter whom an engine follows.
fn shuffled(entrants: std::ops::Range<usize>, round: u64) -> Vec<usize> {
    let seed = Seed(round).labelled("neighbours");
    let mut order = Vec::from_iter(entrants);
    order.sort_by_key(|&entrant| seed.numbered(entrant as u64).0);
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entrant_has_every_seat_equally_often() {
        for payoffs in [Payoffs::Opposed, Payoffs::Own, Payoffs::Shared] {
            for count in 1..=Players::MOST {
                let players = Players { count, payoffs, points_range: None };
                let sizes = (2..=players.group_size(20))
                    .flat_map(|all| [(all, 0), (all, 1), (all, all - 1)]);
                for (entrants, field) in sizes {
                    let rotation = Rotation { seating: Seating::Swap, players, field };
                    let mut times = vec![vec![0; count]; entrants];
                    for lineup in rotation.lineups(entrants, entrants as u64) {
                        assert_eq!(lineup.len(), count);
                        lineup.iter().enumerate().for_each(|(seat, &own)| times[own][seat] += 1);
                    }
                    let is_even =
                        |own: &Vec<u32>| own.iter().all(|&times| times == own[0] && times > 0);
                    assert!(times.iter().all(is_even), "{rotation:?} with {entrants}: {times:?}");
                }
            }
        }
    }
}
