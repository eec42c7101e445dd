//! A finished job as competitions and statistics see it: its scores, without its moves.

use joust_core::{GameRecord, Measure, Seed, Termination};

use super::{Entrant, Matchup, PlayedPair, Stage, Usage};
use crate::plan::{Lineup, Method, Plan, Players};

/// How a game went for one seat.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Seat {
    /// The index of the pair's entrant that had the seat.
    pub(crate) entrant: usize,
    /// The share of the other seats that it finished ahead of, with a tie as half.
    pub(crate) score: f64,
    /// Its own points in the game's unit, if the game gave it any.
    pub(crate) points: Option<f64>,
    pub(crate) has_forfeited: bool,
    /// The kind of its forfeit, where that is known. A game with several has only the first one's.
    pub(crate) forfeit: Option<Termination>,
    pub(crate) usage: Usage,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GameResult {
    pub(crate) seats: Vec<Seat>,
    /// By how much the first seat was ahead.
    pub(crate) margin: Option<f64>,
    pub(crate) termination: Termination,
    pub(crate) measures: Vec<Measure>,
}

impl GameResult {
    /// A game of two that ended normally, with this score for the first seat.
    pub(crate) fn of_two(lineup: [usize; 2], score: f64) -> Self {
        let seat = |(entrant, score)| Seat { entrant, score, ..Seat::default() };
        let seats = lineup.into_iter().zip([score, 1.0 - score]).map(seat).collect();
        Self { seats, ..Self::default() }
    }

    /// A game in which the seats got these points. A seat without points has given up or
    /// forfeited, and comes last.
    pub(crate) fn of_points(lineup: &[usize], points: &[Option<f64>], forfeited: &[bool]) -> Self {
        let seat = |(index, &entrant): (usize, &usize)| Seat {
            entrant,
            score: share_beaten(points, index),
            points: points[index],
            has_forfeited: forfeited[index],
            ..Seat::default()
        };
        Self { seats: lineup.iter().enumerate().map(seat).collect(), ..Self::default() }
    }

    pub(crate) fn lineup(&self) -> Lineup {
        self.seats.iter().map(|seat| seat.entrant).collect()
    }

    /// The first seat's score.
    pub(crate) fn score(&self) -> f64 {
        self.seats[0].score
    }

    /// The score of the pair's first entrant.
    pub(crate) fn entrant_score(&self) -> f64 {
        self.seats.iter().filter(|seat| seat.entrant == 0).map(|seat| seat.score).sum()
    }

    /// By how much the pair's first entrant was ahead.
    fn entrant_margin(&self) -> Option<f64> {
        self.margin.map(|margin| if self.seats[0].entrant == 0 { margin } else { -margin })
    }

    /// Whether a seat got no points because its engine forfeited or resigned.
    pub(crate) fn is_given_up_by(&self, seat: &Seat) -> bool {
        let is_alone = self.seats.iter().all(|other| other.entrant == seat.entrant);
        let has_resigned = is_alone && self.termination == Termination::Resign;
        seat.points.is_none() && (seat.has_forfeited || has_resigned || seat.score < 0.5)
    }

    /// A half for a seat that shares first place with another entrant or has none to beat, 1 for any
    /// other in first place, and otherwise 0.
    pub(crate) fn outcome(&self, seat: &Seat) -> f64 {
        if self.is_given_up_by(seat) || self.seats.iter().any(|other| other.score > seat.score) {
            return 0.0;
        }
        let rivals = self.seats.iter().filter(|other| other.entrant != seat.entrant);
        let best = rivals.map(|rival| rival.score).reduce(f64::max);
        best.map_or(0.5, |best| score_against(seat.score, best))
    }

    /// The index of each entrant that forfeited, once, and how it did. A flag that falls to a draw is no forfeit.
    pub(crate) fn forfeiters(&self) -> impl Iterator<Item = (usize, Termination)> {
        let seats = self.seats.iter().enumerate().filter(|(_, seat)| seat.has_forfeited);
        let is_first = |(index, seat): &(usize, &Seat)| {
            self.seats[..*index].iter().all(|earlier| earlier.entrant != seat.entrant)
        };
        seats
            .filter(is_first)
            .map(|(_, seat)| (seat.entrant, seat.forfeit.unwrap_or(self.termination)))
    }
}

/// What finishing with `own` scores against finishing with `other`.
pub(super) fn score_against<T: PartialOrd>(own: T, other: T) -> f64 {
    if own == other { 0.5 } else { f64::from(own > other) }
}

/// The share of the other seats that one seat finished ahead of. It is a half for a seat that is alone.
pub(crate) fn share_beaten<T: Copy + PartialOrd>(points: &[T], seat: usize) -> f64 {
    if points.len() == 1 {
        return 0.5;
    }
    let with_itself: f64 = points.iter().map(|&other| score_against(points[seat], other)).sum();
    (with_itself - 0.5) / (points.len() - 1) as f64
}

/// A margin in which each game that has none counts as the worst result for its loser. What that is
/// may not be known until the run ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FullMargin {
    pub(crate) known: f64,
    /// How often the worst result is added. It is negative for the entrant that lost such games.
    pub(crate) worsts: f64,
}

impl FullMargin {
    fn of(margin: Option<f64>, score: f64) -> Self {
        let worsts = if margin.is_some() { 0.0 } else { 2.0 * score - 1.0 };
        Self { known: margin.unwrap_or(0.0), worsts }
    }

    /// Adds another margin so many times.
    pub(crate) fn add(&mut self, other: Self, times: f64) {
        self.known += times * other.known;
        self.worsts += times * other.worsts;
    }

    pub(crate) fn at(self, worst: f64) -> f64 {
        self.known + self.worsts * worst
    }
}

/// The result of a job. The score and the margin are the first entrant's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PairResult {
    pub(crate) number: u64,
    pub(crate) entrants: Vec<Entrant>,
    /// The seats of its game.
    pub(crate) players: Players,
    pub(crate) stage: Stage,
    pub(crate) round: u64,
    pub(crate) seed: Seed,
    pub(crate) score: f64,
    /// The mean margin of the games, or the pair's own in a duplicate game.
    pub(crate) margin: Option<f64>,
    /// Whether the games were judged against each other.
    pub(crate) duplicate: bool,
    pub(crate) opening_hash: u64,
    /// A hash of every move, or `None` where an engine is known to vary its play.
    pub(crate) play_hash: Option<u64>,
    /// Among pooled results, a hash of what else shapes the play, such as the limits.
    pub(crate) conditions: u64,
    /// Whether its record does not show its start, which then counts as one of its own.
    pub(crate) has_unknown_start: bool,
    /// Whether it comes from a table of results that does not say who moved first.
    pub(crate) has_unknown_sides: bool,
    pub(crate) worker: Option<String>,
    /// What its times were multiplied by, under `limit.scale`.
    pub(crate) scale: Option<f64>,
    pub(crate) games: Vec<GameResult>,
}

impl PairResult {
    /// Games that count each by itself.
    pub(crate) fn of_games(entrants: Vec<Entrant>, games: Vec<GameResult>) -> Self {
        let (score, margin) = Self::mean_of(&games);
        Self { entrants, score, margin, games, ..Self::default() }
    }

    /// The first entrant's mean score and margin.
    pub(crate) fn mean_of(games: &[GameResult]) -> (f64, Option<f64>) {
        let count = games.len() as f64;
        let score: f64 = games.iter().map(GameResult::entrant_score).sum();
        let margin: Option<f64> = games.iter().map(GameResult::entrant_margin).sum();
        (score / count, margin.map(|sum| sum / count))
    }

    /// Scores a played job. `revisions` is how often a bot's revision has changed during the run.
    pub(crate) fn judge(played: &PlayedPair, plan: &Plan, revisions: usize) -> Self {
        let Matchup { entrants, lineups, stage, round } = &played.job.matchup;
        let games = played.games.iter().zip(lineups).map(|(game, lineup)| game.result(lineup));
        let varies = entrants
            .iter()
            .any(|entrant| plan.definition.engine(&entrant.engine).is_known_to_vary());
        let first = &played.games[0].record;
        let mut result = Self {
            number: played.job.number,
            players: plan.definition.players,
            stage: *stage,
            round: *round,
            seed: played.job.seed,
            // A new revision of a bot plays an opening anew, and is no sign that the bot varies.
            opening_hash: hash(Seed(revisions as u64), first, first.opening_length).0,
            play_hash: (!varies).then(|| {
                let mut games = Vec::from_iter(&played.games);
                // A model's candidates meet in either order, and then play the same two games.
                let tune = plan.definition.goal.tune().filter(|tune| tune.against.is_none());
                let has_either_order = tune.is_some_and(|tune| tune.method == Method::Model);
                if has_either_order
                    && *stage == Stage::Search
                    && plan.definition.players.is_head_to_head()
                    && entrants[0].name > entrants[1].name
                {
                    games.reverse();
                }
                let moves = Self::hash_of_moves(games.iter().map(|game| &game.record));
                let traces = games.iter().filter_map(|game| game.trace.as_ref());
                traces.fold(moves, |seed, trace| seed.numbered(trace.digest.0)).0
            }),
            worker: played.worker.clone(),
            // This machine plays with the file's times.
            scale: played.scale.or(plan.definition.scale.then_some(1.0)),
            ..Self::of_games(entrants.clone(), games.collect())
        };
        result.compare_tables(|margins| plan.rules.duplicate_margin(margins));
        result
    }

    /// The names of the two entrants.
    pub(crate) fn names(&self) -> [&str; 2] {
        [0, 1].map(|entrant| self.entrants[entrant].name.as_str())
    }

    pub(crate) fn hash_of_moves<'a>(records: impl Iterator<Item = &'a GameRecord>) -> Seed {
        records.fold(Seed(0), |seed, record| hash(seed, record, usize::MAX))
    }

    /// In a duplicate game, judges the two games against each other.
    pub(crate) fn compare_tables(&mut self, duplicate_margin: impl Fn([f64; 2]) -> Option<f64>) {
        let ([one, other], Some(_)) = (&self.games[..], duplicate_margin([0.0; 2])) else { return };
        self.margin =
            one.margin.zip(other.margin).and_then(|margins| duplicate_margin(margins.into()));
        // A game that was given up has no margin, and costs the pair whatever the other game did.
        let given_up = |game: &&GameResult| {
            game.termination.is_forfeit() || game.termination == Termination::Resign
        };
        let conceded: f64 =
            self.games.iter().filter(given_up).map(|game| game.entrant_score() - 0.5).sum();
        let any_given_up = self.games.iter().any(|game| given_up(&game));
        let lead = self.margin.unwrap_or(if any_given_up { conceded } else { self.score - 0.5 });
        self.score = if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) };
        self.duplicate = true;
    }

    /// The first entrant's margin, with no game left out.
    pub(super) fn full_margin(&self) -> FullMargin {
        if self.duplicate || self.margin.is_some() {
            return FullMargin::of(self.margin, self.score);
        }
        let mut mean = FullMargin::default();
        for game in &self.games {
            let own = FullMargin::of(game.entrant_margin(), game.entrant_score());
            mean.add(own, 1.0 / self.games.len() as f64);
        }
        mean
    }

    /// The first entrant's margin in each game that has one, or the pair's own in a duplicate game.
    pub(super) fn known_margins(&self) -> impl Iterator<Item = f64> {
        let games = self.games.iter().filter(|_| !self.duplicate);
        games.filter_map(GameResult::entrant_margin).chain(self.margin.filter(|_| self.duplicate))
    }

    /// The size of its largest margin: that of a game, or its own in a duplicate game.
    pub(super) fn largest_margin(&self) -> f64 {
        let of_games = self.games.iter().filter(|_| !self.duplicate).map(|game| game.margin);
        of_games.chain([self.margin]).flatten().map(f64::abs).fold(0.0, f64::max)
    }

    /// Whether it was played for this very matchup.
    pub(crate) fn is_of(&self, matchup: &Matchup) -> bool {
        let mut entrants = self.entrants.iter().zip(&matchup.entrants);
        self.round == matchup.round
            && self.entrants.len() == matchup.entrants.len()
            && entrants.all(|(own, other)| own.is_same_as(other))
    }

    pub(crate) fn has_forfeit(&self) -> bool {
        self.games.iter().any(|game| game.termination.is_forfeit())
    }

    /// What each game counts for the first entrant.
    pub(crate) fn game_scores(&self) -> impl Iterator<Item = f64> {
        self.games.iter().map(|game| if self.duplicate { self.score } else { game.entrant_score() })
    }

    /// The result as the second entrant sees it.
    pub(crate) fn reversed(mut self) -> Self {
        self.entrants.reverse();
        for seat in self.games.iter_mut().flat_map(|game| &mut game.seats) {
            seat.entrant = 1 - seat.entrant;
        }
        Self { score: 1.0 - self.score, margin: self.margin.map(|margin| -margin), ..self }
    }
}

fn hash(seed: Seed, record: &GameRecord, plies: usize) -> Seed {
    let start = seed.labelled(record.start.as_deref().unwrap_or(""));
    record.moves.iter().take(plies).fold(start, |seed, mv| seed.labelled(&mv.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn duplicate(tables: [(f64, Option<f64>, Termination); 2]) -> (f64, Option<f64>) {
        let game = |((score, margin, termination), lineup)| GameResult {
            margin,
            termination,
            ..GameResult::of_two(lineup, score)
        };
        let mut pair = PairResult::of_games(
            Default::default(),
            tables.into_iter().zip([[0, 1], [1, 0]]).map(game).collect(),
        );
        pair.compare_tables(|[one, other]| Some(one - other));
        (pair.score, pair.margin)
    }

    #[test]
    fn a_seat_scores_the_share_of_the_others_that_it_beat() {
        let points = [Some(-3.0), Some(7.0), None, Some(7.0), Some(0.0)];
        let game = GameResult::of_points(&[0, 1, 2, 3, 4], &points, &points.map(|it| it.is_none()));
        let scores: Vec<f64> = game.seats.iter().map(|seat| seat.score).collect();
        assert_eq!(scores, [0.25, 0.875, 0.0, 0.875, 0.5]);
    }

    #[test]
    fn duplicate_games_are_judged_against_each_other() {
        let made = |points| (1.0, Some(points), Termination::Normal);
        assert_eq!(duplicate([made(450.0), made(420.0)]), (1.0, Some(30.0)));
        assert_eq!(duplicate([made(420.0), made(420.0)]), (0.5, Some(0.0)));
        assert_eq!(duplicate([made(420.0), (1.0, None, Termination::Crash)]), (0.0, None));
    }
}
