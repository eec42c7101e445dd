//! A finished job as competitions and statistics see it: no moves, only figures.

use joust_core::{GameRecord, Measure, Seed, Termination};

use super::{Matchup, PlayedPair, Usage};
use crate::plan::Plan;

/// Scores, margins and the order of `usage` go by side.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GameResult {
    /// Whether the pair's first entrant had the second side.
    pub(crate) swapped: bool,
    pub(crate) score: f64,
    pub(crate) margin: Option<f64>,
    pub(crate) termination: Termination,
    pub(crate) usage: [Usage; 2],
    pub(crate) measures: Vec<Measure>,
}

impl GameResult {
    /// The index of the entrant that had the side with this index, and the other way round.
    pub(crate) fn entrant(&self, side: usize) -> usize {
        side ^ usize::from(self.swapped)
    }

    /// The score of the pair's first entrant.
    pub(crate) fn entrant_score(&self) -> f64 {
        if self.swapped { 1.0 - self.score } else { self.score }
    }

    /// The index of the entrant that forfeited. A flag that falls to a draw is no forfeit.
    pub(crate) fn forfeiter(&self) -> Option<usize> {
        (self.termination.is_forfeit() && self.score != 0.5)
            .then(|| usize::from(self.entrant_score() > 0.5))
    }
}

/// Figures are the first entrant's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PairResult {
    pub(crate) number: u64,
    pub(crate) names: [String; 2],
    /// The job's, which tells its round from the pairing's others.
    pub(crate) seed: Seed,
    pub(crate) score: f64,
    /// The mean margin of the games, or the pair's own in a duplicate game.
    pub(crate) margin: Option<f64>,
    /// Whether the games were judged against each other.
    pub(crate) duplicate: bool,
    pub(crate) opening_hash: u64,
    /// A hash of every move, or `None` where an engine is known to vary its play.
    pub(crate) play_hash: Option<u64>,
    pub(crate) worker: Option<String>,
    /// What its times were multiplied by, under `limit.scale`.
    pub(crate) scale: Option<f64>,
    pub(crate) games: Vec<GameResult>,
}

impl PairResult {
    /// Games that count each by itself.
    pub(crate) fn of_games(names: [String; 2], games: Vec<GameResult>) -> Self {
        let (score, margin) = Self::mean_of(&games);
        Self { names, score, margin, games, ..Self::default() }
    }

    /// The first entrant's mean score and margin.
    pub(crate) fn mean_of(games: &[GameResult]) -> (f64, Option<f64>) {
        let count = games.len() as f64;
        let margin = |game: &GameResult| {
            game.margin.map(|margin| if game.swapped { -margin } else { margin })
        };
        (
            games.iter().map(GameResult::entrant_score).sum::<f64>() / count,
            games.iter().map(margin).sum::<Option<f64>>().map(|sum| sum / count),
        )
    }

    pub(crate) fn judge(played: &PlayedPair, plan: &Plan) -> Self {
        let matchup = &played.job.matchup;
        let games = played.games.iter().zip(matchup.seats.swaps());
        let games = games
            .map(|(game, &swapped)| {
                let GameRecord { score, margin, termination, .. } = game.record;
                let (usage, measures) = (game.usage, game.measures.clone());
                GameResult {
                    swapped,
                    score: score.unwrap_or(0.5),
                    margin,
                    termination,
                    usage,
                    measures,
                }
            })
            .collect();
        let records = || played.games.iter().map(|game| &game.record);
        let varies = matchup
            .entrants
            .iter()
            .any(|entrant| plan.definition.engine(&entrant.engine).is_known_to_vary());
        let mut result = Self {
            number: played.job.number,
            seed: played.job.seed,
            // A new revision of a bot plays an opening anew, and is no sign that the bot varies.
            opening_hash: records()
                .take(1)
                .fold(Seed(plan.definition.revision_changes.len() as u64), |seed, record| {
                    hash(seed, record, record.opening_length)
                })
                .0,
            play_hash: (!varies).then(|| {
                let moves = Self::hash_of_moves(records());
                let traces = played.games.iter().filter_map(|game| game.trace.as_ref());
                traces.fold(moves, |seed, trace| seed.numbered(trace.digest.0)).0
            }),
            worker: played.worker.clone(),
            scale: played.scale,
            ..Self::of_games(matchup.entrants.each_ref().map(|entrant| entrant.name.clone()), games)
        };
        result.compare_tables(|margins| plan.rules.duplicate_margin(margins));
        result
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

    pub(crate) fn is_of(&self, matchup: &Matchup) -> bool {
        matchup.entrants.iter().map(|entrant| &entrant.name).eq(&self.names)
    }

    pub(crate) fn has_forfeit(&self) -> bool {
        self.games.iter().any(|game| game.termination.is_forfeit())
    }

    /// What each game counts for the first entrant.
    pub(crate) fn game_scores(&self) -> impl Iterator<Item = f64> {
        self.games.iter().map(|game| if self.duplicate { self.score } else { game.entrant_score() })
    }

    /// Adds its games to counts of the first entrant's losses, draws and wins.
    pub(crate) fn count_games(&self, counts: &mut [u64; 3]) {
        self.game_scores().for_each(|score| counts[((2.0 * score).round() as usize).min(2)] += 1);
    }

    /// The same result with the entrants exchanged.
    pub(crate) fn reversed(mut self) -> Self {
        self.names.reverse();
        self.games.iter_mut().for_each(|game| game.swapped = !game.swapped);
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
        let game = |((score, margin, termination), swapped)| GameResult {
            swapped,
            score,
            margin,
            termination,
            ..GameResult::default()
        };
        let mut pair = PairResult::of_games(
            Default::default(),
            tables.into_iter().zip([false, true]).map(game).collect(),
        );
        pair.compare_tables(|[one, other]| Some(one - other));
        (pair.score, pair.margin)
    }

    #[test]
    fn duplicate_games_are_judged_against_each_other() {
        let made = |points| (1.0, Some(points), Termination::Normal);
        assert_eq!(duplicate([made(450.0), made(420.0)]), (1.0, Some(30.0)));
        assert_eq!(duplicate([made(420.0), made(420.0)]), (0.5, Some(0.0)));
        assert_eq!(duplicate([made(420.0), (1.0, None, Termination::Crash)]), (0.0, None));
    }
}
