//! Players of known strength, for tests.

use joust_core::Seed;

use crate::Registry;
use crate::competition::{self, Bracket, Next, State, SwissPlace, TunerState};
use crate::job::{Entrant, GameResult, Matchup, PairResult};
use crate::plan::{Definition, Plan};
use crate::stats::simulation::pair_score;

/// A pair in which the first entrant scored this much.
pub(crate) fn pair(names: [&str; 2], score: f64) -> PairResult {
    let first = (2.0 * score).min(1.0);
    let game = |score, swapped| GameResult { score, swapped, ..GameResult::default() };
    let games = vec![game(first, false), game(1.0 - (2.0 * score - first), true)];
    PairResult::of_games(names.map(str::to_owned), games)
}

/// An Othello tournament with these further keys.
pub(crate) fn definition(keys: &str) -> Definition {
    Plan::from_text(&Registry::builtin(), format!("game.kind = 'othello'\n{keys}"), &[])
        .unwrap()
        .definition
}

/// Plays a competition out between entrants of known Elo, with up to `ahead` jobs in play.
pub(crate) fn play_out(
    definition: &Definition,
    ahead: usize,
    elo: impl Fn(&Entrant) -> f64,
) -> (State, Vec<Matchup>) {
    let (mut competition, mut matchups, mut recorded) =
        (competition::of(definition), Vec::new(), 0);
    while !competition.is_over() {
        while matchups.len() < recorded + ahead
            && let Next::Play(matchup) = competition.next()
        {
            matchups.push(*matchup);
        }
        let [first, second] = &matchups[recorded].entrants;
        let luck = &mut Seed::numbered(definition.seed, recorded as u64).generator();
        competition
            .record(&pair([&first.name, &second.name], pair_score(elo(first) - elo(second), luck)));
        assert_eq!(competition.failure(), None);
        recorded += 1;
    }
    matchups.truncate(recorded);
    (competition.state().unwrap(), matchups)
}

impl State {
    pub(crate) fn swiss(self) -> Vec<SwissPlace> {
        if let Self::Swiss(places) = self { places } else { panic!("{self:?}") }
    }

    pub(crate) fn knockout(self) -> Bracket {
        if let Self::Knockout(bracket) = self { bracket } else { panic!("{self:?}") }
    }

    pub(crate) fn tune(self) -> TunerState {
        if let Self::Tuning(tuner) = self { *tuner } else { panic!("{self:?}") }
    }
}
