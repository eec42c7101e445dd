//! A finished game in full, and how its end gives each seat its score.

use joust_core::{GameRecord, Measure, Side, Termination};
use serde::{Deserialize, Serialize};

use super::{
    Cause, ForfeitCause, GameDetails, GameResult, Matchup, Seat, Trace, Usage, share_beaten,
};
use crate::plan::Players;

/// One seat of a game. In a game of partnerships, such as bridge, it is a side.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayedSeat {
    /// The name of the entrant that had it.
    pub name: String,
    /// The share of the other seats that it finished ahead of, with a tie as half.
    pub score: f64,
    /// Its own points in the game's unit, if the game gave it any.
    pub points: Option<f64>,
    pub(crate) usage: Usage,
    /// Why it left the game, if it did: a forfeit, a resignation or a walkover.
    pub(crate) exit: Option<Cause>,
}

impl PlayedSeat {
    /// The seats of a lineup before its game.
    pub(crate) fn of_lineup(matchup: &Matchup, lineup: &[usize]) -> Vec<Self> {
        let name = |entrant: usize| matchup.entrants[entrant].name.clone();
        lineup.iter().map(|&entrant| Self { name: name(entrant), ..Self::default() }).collect()
    }

    /// The name and the points of each seat, as in `a 3`, or `b -` for one that has none.
    pub(crate) fn listed(seats: &[Self]) -> Vec<String> {
        let text = |Self { name, points, .. }: &Self| match points {
            Some(points) => format!("{name} {points}"),
            None => format!("{name} -"),
        };
        seats.iter().map(text).collect()
    }

    /// Whether its entrant forfeited the game, in this seat or in another.
    pub fn has_forfeited(&self) -> bool {
        matches!(self.exit, Some(Cause::Forfeit(_)))
    }

    /// The kind of its forfeit.
    pub(crate) fn forfeit(&self) -> Option<Termination> {
        self.exit.as_ref().and_then(Cause::forfeit_cause).map(ForfeitCause::termination)
    }

    /// Why it left the game, in words.
    pub(crate) fn exit_reason(&self) -> Option<String> {
        self.exit.as_ref().map(|cause| cause.of_exit_by(&self.name))
    }
}

/// What the end of a game gives to its seats.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Payout {
    /// One of two sides has won, or else all seats tie. The margin is the first side's.
    Winner { winner: Option<Side>, margin: Option<f64> },
    /// Each seat has its points, and more is better.
    Points(Vec<f64>),
}

impl Payout {
    /// All seats tie, with no points.
    pub(crate) const TIE: Self = Self::Winner { winner: None, margin: None };

    /// A number by which the seat finishes ahead of those with a lower one.
    pub(crate) fn standing(&self, seat: usize) -> f64 {
        match self {
            Self::Winner { winner, .. } => f64::from(winner.is_some_and(|it| it.index() == seat)),
            Self::Points(points) => points[seat],
        }
    }
}

/// How a game ended for the seats that had not left it.
#[derive(Clone, Debug)]
pub(crate) struct Conclusion {
    pub(crate) payout: Payout,
    pub(crate) cause: Cause,
    pub(crate) reason: String,
}

impl Conclusion {
    /// The end of a game by the rule with this name.
    pub(crate) fn by_rule(payout: Payout, rule: &str) -> Self {
        Self { payout, cause: Cause::Rule(rule.to_owned()), reason: rule.to_owned() }
    }
}

/// A finished game in full.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PlayedGame {
    /// Its `players` and `score` are filled in only for two seats, and its `margin` only head to head.
    pub(crate) record: GameRecord,
    /// The first seat's forfeit if any has one, else any other exit, and else what ended the game.
    pub(crate) cause: Cause,
    pub(crate) seats: Vec<PlayedSeat>,
    pub(crate) measures: Vec<Measure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) details: Option<GameDetails>,
    /// Where the rules are a program. A worker sends it only if there are no moves, from which the
    /// coordinator's replay would give it.
    #[serde(default, skip_serializing_if = "follows_from_moves")]
    pub(crate) trace: Option<Trace>,
}

fn follows_from_moves(trace: &Option<Trace>) -> bool {
    trace.as_ref().is_none_or(|trace| !trace.seats.is_empty())
}

impl PlayedGame {
    /// A game with the start and the moves of `record`. The seats that have an exit come last, and
    /// get no points. There is no `conclusion` if their leaving ended the game.
    pub(crate) fn concluded(
        players: Players,
        mut record: GameRecord,
        mut seats: Vec<PlayedSeat>,
        conclusion: Option<Conclusion>,
    ) -> Self {
        let cause = settle(players, &mut record, &mut seats, conclusion.as_ref());
        let measures = Vec::new();
        Self { record, cause, seats, measures, details: None, trace: None }
    }

    /// A game that something else has played whole, such as a referee. `exits` has the seats that
    /// forfeited, and each takes its entrant's other seats with it. The `conclusion` has
    /// finite points for each seat.
    pub(crate) fn without_moves(
        players: Players,
        matchup: &Matchup,
        lineup: &[usize],
        start: Option<String>,
        conclusion: Conclusion,
        exits: impl IntoIterator<Item = (usize, Cause)>,
    ) -> Self {
        let mut seats = PlayedSeat::of_lineup(matchup, lineup);
        for (seat, cause) in exits {
            leave(&mut seats, lineup, seat, &cause);
        }
        let record = GameRecord { start, ..GameRecord::default() };
        Self::concluded(players, record, seats, Some(conclusion))
    }

    /// What its result says that its end gave to the seats.
    pub(crate) fn claimed_payout(&self) -> Payout {
        if self.seats.iter().any(|seat| seat.points.is_some()) {
            return Payout::Points(self.seats.iter().map(|it| it.points.unwrap_or(0.0)).collect());
        }
        let has_won = |side: &Side| self.seats.len() == 2 && self.seats[side.index()].score == 1.0;
        Payout::Winner { winner: Side::BOTH.into_iter().find(has_won), margin: self.record.margin }
    }

    /// Whether its result is the one that its exits and this payout give.
    pub(crate) fn follows_from(&self, players: Players, payout: Payout) -> bool {
        let mut exits = self.seats.iter().filter_map(|seat| seat.exit.as_ref());
        if self.seats.len() != players.count || !exits.all(Cause::is_exit) {
            return false;
        }
        let conclusion = Conclusion { payout, cause: self.cause.clone(), reason: String::new() };
        let (mut record, mut seats) = (GameRecord::default(), self.seats.clone());
        let cause = settle(players, &mut record, &mut seats, Some(&conclusion));
        let result = |it: &GameRecord| (it.players.clone(), it.score, it.margin, it.termination);
        cause == self.cause && seats == self.seats && result(&record) == result(&self.record)
    }

    /// The game as statistics see it, with these entrants in its seats.
    pub(crate) fn result(&self, lineup: &[usize]) -> GameResult {
        let seat = |(seat, &entrant): (&PlayedSeat, &usize)| Seat {
            entrant,
            score: seat.score,
            points: seat.points,
            has_forfeited: seat.has_forfeited(),
            forfeit: seat.forfeit(),
            usage: seat.usage,
        };
        GameResult {
            seats: self.seats.iter().zip(lineup).map(seat).collect(),
            margin: self.record.margin,
            termination: self.record.termination,
            measures: self.measures.clone(),
        }
    }
}

/// Takes a seat out of a game together with its entrant's other seats, or the entrant could gain by
/// giving one of them up. Only a forfeit replaces an earlier cause, and not another forfeit.
pub(crate) fn leave(seats: &mut [PlayedSeat], lineup: &[usize], seat: usize, cause: &Cause) {
    for (own, &entrant) in seats.iter_mut().zip(lineup) {
        let is_graver = cause.forfeit_cause().is_some() && !own.has_forfeited();
        if entrant == lineup[seat] && (own.exit.is_none() || is_graver) {
            own.exit = Some(cause.clone());
        }
    }
}

/// Writes the result into the record and the seats, in place of any that they have, and gives
/// [`PlayedGame::cause`].
pub(crate) fn settle(
    players: Players,
    record: &mut GameRecord,
    seats: &mut [PlayedSeat],
    conclusion: Option<&Conclusion>,
) -> Cause {
    let payout = conclusion.map_or(&Payout::TIE, |conclusion| &conclusion.payout);
    pay(seats, payout);
    if let [first, second] = &*seats {
        record.players = [first.name.clone(), second.name.clone()];
        record.score = Some(first.score);
    }
    let forfeiter = seats.iter().find(|seat| seat.has_forfeited());
    let exit = forfeiter.into_iter().chain(&*seats).find_map(|seat| seat.exit.as_ref());
    record.margin = match payout {
        _ if exit.is_some() || !players.is_head_to_head() => None,
        Payout::Winner { margin, .. } => *margin,
        Payout::Points(points) => Some(points[0] / 2.0 - points[1] / 2.0),
    };

    let mut reasons = Vec::new();
    for reason in seats.iter().filter_map(PlayedSeat::exit_reason) {
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    if exit.is_none() || !players.is_head_to_head() {
        reasons.extend(conclusion.map(|conclusion| conclusion.reason.clone()));
    }
    record.reason = reasons.join("; ");
    let cause = exit.or(conclusion.map(|conclusion| &conclusion.cause));
    let cause = cause.expect("a game without a conclusion has an exit");
    record.termination = cause.termination();
    cause.clone()
}

/// Gives each seat its score and its points.
fn pay(seats: &mut [PlayedSeat], payout: &Payout) {
    let standing = |(index, seat): (usize, &PlayedSeat)| match seat.exit {
        Some(_) => None,
        None => Some(payout.standing(index)),
    };
    let standings: Vec<Option<f64>> = seats.iter().enumerate().map(standing).collect();
    let has_points = matches!(payout, Payout::Points(_));
    for (index, seat) in seats.iter_mut().enumerate() {
        seat.score = share_beaten(&standings, index);
        seat.points = if has_points { standings[index] } else { None };
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Termination;

    use super::*;
    use crate::job::{Entrant, Forfeit, Stage};

    fn game(lineup: &[usize], points: &[f64], crashed: &[usize]) -> PlayedGame {
        let entrants = ["a", "b", "c"].map(Entrant::plain).into();
        let matchup = Matchup { entrants, lineups: Vec::new(), stage: Stage::Main, round: 0 };
        let players = Players { count: lineup.len(), ..Players::default() };
        let conclusion = Conclusion::by_rule(Payout::Points(points.to_vec()), "over");
        let crash = Cause::Forfeit(Forfeit::new(ForfeitCause::Crash, "exited"));
        let exits = crashed.iter().map(|&seat| (seat, crash.clone()));
        PlayedGame::without_moves(players, &matchup, lineup, None, conclusion, exits)
    }

    #[test]
    fn a_forfeit_puts_all_of_an_entrants_seats_last() {
        let game = game(&[0, 1, 0, 2], &[9.0, 1.0, 8.0, 2.0], &[2]);
        let seats = game.seats.iter().map(|seat| (seat.score, seat.points, seat.has_forfeited()));
        let last = (0.5 / 3.0, None, true);
        let expected = [last, (2.0 / 3.0, Some(1.0), false), last, (1.0, Some(2.0), false)];
        assert_eq!(Vec::from_iter(seats), expected);
        assert_eq!(game.record.termination, Termination::Crash);
        assert_eq!(game.record.reason, "a exited; over");
    }

    #[test]
    fn head_to_head_the_margin_is_half_the_difference_of_the_points() {
        let record = game(&[1, 0], &[2.0, 7.0], &[]).record;
        assert_eq!((record.score, record.margin), (Some(0.0), Some(-2.5)));
        assert_eq!(record.players, ["b", "a"]);
        let record = game(&[1, 0], &[2.0, 7.0], &[1]).record;
        assert_eq!((record.score, record.margin), (Some(1.0), None));
    }
}
