//! How two entrants of a job did against each other. Every statistic is made of these, so games of
//! any number of seats are judged as games of two are.

use joust_core::Seed;

use super::result::score_against;
use super::{FullMargin, GameResult, PairResult, Seat};
use crate::plan::Payoffs;

/// One sample of a pairing, from the side of the first of its two entrants.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Duel {
    /// Their indices among the job's entrants.
    pub(crate) entrants: [usize; 2],
    pub(crate) score: f64,
    /// How often the first finished behind the second, level with it, and ahead of it.
    pub(crate) outcomes: [u64; 3],
    pub(crate) margin: FullMargin,
    /// Whether no game lacks its margin.
    pub(crate) has_margin: bool,
    /// The size of the largest margin among its games.
    pub(crate) largest_margin: f64,
    /// Head to head the margins of its games, and otherwise its own. One that is missing is 0.
    pub(crate) known_margins: [f64; 2],
    pub(crate) has_forfeit: bool,
    /// The share of its seats in which the first forfeited or resigned, less that of the second.
    pub(crate) given_up: f64,
    /// Whether the two finished as partners would, if any of its games can show that.
    pub(crate) like_partners: Option<bool>,
    /// The games that it rests on.
    pub(crate) games: u32,
    pub(crate) sides: Sides,
    /// A hash of its start, if the record shows that.
    pub(crate) start: Option<u64>,
    /// A hash of every move of the job, or `None` where its play is known to vary.
    pub(crate) play_hash: Option<u64>,
    /// A hash of what else shapes the play, such as the limits and the other entrants.
    pub(crate) conditions: u64,
    /// Set unless the game is two seats against each other.
    pub(crate) company: Option<Company>,
}

/// Who moved first in a game of two seats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Sides {
    /// That is not known, or the game has no first mover.
    #[default]
    Unknown,
    /// There was a single game, in which this one of the two did.
    First(usize),
    /// Each did once, and whoever did scored this much.
    Both(f64),
}

/// How a duel stands to the others of its job, which share its luck.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Company {
    /// The jobs of one round have the same seed.
    pub(crate) round: u64,
    /// What it counts for in a rating list. Each entrant's luck is in all its duels, so those of `k`
    /// entrants together say as much of each two as `k - 1` separate ones would.
    pub(crate) weight: f64,
    /// Set for two challengers of a field, which never meet: the mean of their scores against it.
    /// The duel's own score is a half, plus half the difference of those.
    pub(crate) level: Option<f64>,
}

impl Duel {
    /// The duel as its second entrant sees it.
    pub(crate) fn reversed(mut self) -> Self {
        self.entrants.reverse();
        self.outcomes.reverse();
        self.score = 1.0 - self.score;
        self.margin = FullMargin { known: -self.margin.known, worsts: -self.margin.worsts };
        self.known_margins = self.known_margins.map(|margin| -margin);
        self.given_up = -self.given_up;
        if let Sides::First(entrant) = &mut self.sides {
            *entrant = 1 - *entrant;
        }
        self
    }

    /// What its games began from: the start and, for a single game, who had the first side.
    /// Engines that never vary play alike whenever it comes round again.
    pub(crate) fn situation(&self) -> Option<Seed> {
        let start = Seed(self.start?);
        Some(if let Sides::First(entrant) = self.sides {
            start.numbered(entrant as u64)
        } else {
            start
        })
    }

    /// Whether its two entrants only played the same field.
    pub(crate) fn is_between_challengers(&self) -> bool {
        self.company.is_some_and(|company| company.level.is_some())
    }
}

/// Counts a score as a loss, a draw or a win.
fn count(outcomes: &mut [u64; 3], score: f64) {
    outcomes[((2.0 * score).round() as usize).min(2)] += 1;
}

impl PairResult {
    /// The duel of each two entrants, beginning with those of the first.
    pub(crate) fn duels(&self) -> impl Iterator<Item = Duel> {
        let is_head_to_head = self.players.is_head_to_head();
        let among_many = (!is_head_to_head).then(|| Company::duels(self));
        is_head_to_head
            .then(|| self.head_to_head())
            .into_iter()
            .chain(among_many.into_iter().flatten())
    }

    /// The duel of a job of two entrants.
    pub(crate) fn duel(&self) -> Duel {
        self.duels().next().unwrap_or_default()
    }

    /// A sample of its start that has only this margin.
    pub(crate) fn duel_of_margin(&self, known: f64) -> Duel {
        Duel {
            score: 0.5,
            margin: FullMargin { known, worsts: 0.0 },
            has_margin: true,
            largest_margin: known.abs(),
            ..self.duel_without_result()
        }
    }

    /// What the duels of a job have in common.
    fn duel_without_result(&self) -> Duel {
        Duel {
            entrants: [0, 1],
            games: self.games.len() as u32,
            has_forfeit: self.has_forfeit(),
            start: (!self.has_unknown_start).then_some(self.opening_hash),
            play_hash: self.play_hash,
            conditions: self.conditions,
            ..Duel::default()
        }
    }

    fn head_to_head(&self) -> Duel {
        let mut outcomes = [0; 3];
        self.game_scores().for_each(|score| count(&mut outcomes, score));
        let mut margins = self.known_margins();
        let margin = self.full_margin();
        Duel {
            known_margins: [(); 2].map(|()| margins.next().unwrap_or(0.0)),
            score: self.score,
            outcomes,
            margin,
            given_up: -margin.worsts,
            has_margin: self.margin.is_some(),
            largest_margin: self.largest_margin(),
            sides: match &self.games[..] {
                [only] if !self.has_unknown_sides => Sides::First(only.seats[0].entrant),
                [one, other] => Sides::Both(one.score().midpoint(other.score())),
                _ => Sides::Unknown,
            },
            ..self.duel_without_result()
        }
    }
}

/// What a seat got, in the order of merit.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Takings {
    /// It forfeited or resigned.
    Worst,
    /// Its points. A game that was stopped as a tie has none.
    Points(Option<f64>),
    /// The game ended early, since every other engine was out.
    Best,
}

impl Takings {
    fn of(seat: &Seat, game: &GameResult) -> Self {
        match seat.points {
            Some(_) => Self::Points(seat.points),
            None if game.is_given_up_by(seat) => Self::Worst,
            None if seat.score > 0.5 => Self::Best,
            None => Self::Points(None),
        }
    }

    /// Its points, where the range tells what the worst and the best are.
    fn within(self, range: Option<[f64; 2]>) -> Self {
        match (self, range) {
            (Self::Worst, Some([least, _])) => Self::Points(Some(least)),
            (Self::Best, Some([_, most])) => Self::Points(Some(most)),
            _ => self,
        }
    }

    /// What it scores against another. Nothing can be said against a game that was stopped as a tie.
    fn score_against(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Points(None), Self::Points(_)) | (Self::Points(_), Self::Points(None)) => 0.5,
            _ => score_against(self, other),
        }
    }
}

/// One seat that an entrant had in one game.
#[derive(Clone, Copy)]
struct Sitting {
    game: usize,
    seat: usize,
    score: f64,
    takings: Takings,
    /// Whether the entrant had every seat of that game.
    is_alone: bool,
}

/// Each seat of one entrant with each seat of another, where the two go together.
fn couples(
    [own, other]: [&[Sitting]; 2],
    go_together: impl Fn(&Sitting, &Sitting) -> bool + Copy,
) -> impl Iterator<Item = (&Sitting, &Sitting)> {
    let all = own.iter().flat_map(move |one| other.iter().map(move |another| (one, another)));
    all.filter(move |(one, another)| go_together(one, another))
}

/// The seats that show an entrant's own points. A field also plays by itself, and then only those games do.
fn own_seats(all: &[Sitting]) -> Vec<Sitting> {
    let plays_alone = all.iter().any(|sitting| sitting.is_alone);
    all.iter().filter(|sitting| sitting.is_alone == plays_alone).copied().collect()
}

fn mean_score(sittings: &[Sitting]) -> f64 {
    sittings.iter().map(|sitting| sitting.score).sum::<f64>() / sittings.len() as f64
}

fn share_given_up(sittings: &[Sitting]) -> f64 {
    let given_up = sittings.iter().filter(|sitting| sitting.takings == Takings::Worst);
    given_up.count() as f64 / sittings.len().max(1) as f64
}

/// Whether each seat of one entrant tied with a seat of the other in every game, as happens if each
/// team has both of them. Games in which all seats tied, or any gave up, show nothing.
fn finished_like_partners(both: [&[Sitting]; 2], games: usize) -> Option<bool> {
    let in_game = |game| {
        let [own, other] = both.map(|all| Vec::from_iter(all.iter().filter(|it| it.game == game)));
        let seats = || own.iter().chain(&other);
        let is_played_out = seats().all(|it| matches!(it.takings, Takings::Points(Some(_))));
        let is_decided = seats().any(|it| it.score != 0.5);
        let scores = |seats: &[&Sitting]| {
            let mut scores = Vec::from_iter(seats.iter().map(|it| it.score));
            scores.sort_by(f64::total_cmp);
            scores
        };
        (is_played_out && is_decided).then(|| own.len() > 1 && scores(&own) == scores(&other))
    };
    (0..games).filter_map(in_game).reduce(|all, next| all && next)
}

impl Company {
    fn duels(pair: &PairResult) -> Vec<Duel> {
        let mut sittings = vec![Vec::new(); pair.entrants.len()];
        let mut most_in_a_game = 2;
        for (index, game) in pair.games.iter().enumerate() {
            let mut present = game.lineup();
            present.sort_unstable();
            present.dedup();
            most_in_a_game = most_in_a_game.max(present.len());
            for (number, seat) in game.seats.iter().enumerate() {
                sittings[seat.entrant].push(Sitting {
                    game: index,
                    seat: number,
                    score: seat.score,
                    takings: Takings::of(seat, game),
                    is_alone: present.len() == 1,
                });
            }
        }
        let rivals = if pair.players.goes_by_points() { sittings.len() } else { most_in_a_game };
        let company = Self { round: pair.round, weight: 2.0 / rivals as f64, level: None };
        let common = Duel {
            conditions: conditions(pair),
            company: Some(company),
            ..pair.duel_without_result()
        };
        let present = Vec::from_iter((0..sittings.len()).filter(|&own| !sittings[own].is_empty()));
        let mut duels = Vec::new();
        for (place, &one) in present.iter().enumerate() {
            for &other in &present[place + 1..] {
                let mut duel = Duel { entrants: [one, other], ..common };
                duel.compare([&sittings[one], &sittings[other]], pair);
                duels.push(duel);
            }
        }
        duels
    }
}

/// Engines that never vary may still play otherwise in other company, or in another order.
fn conditions(pair: &PairResult) -> u64 {
    let seats = pair.games.iter().flat_map(|game| &game.seats);
    let names = seats.map(|seat| &pair.entrants[seat.entrant].name);
    names.fold(Seed(pair.conditions), |seed, name| seed.labelled(name)).0
}

impl Duel {
    /// Fills in the result, from the seats that each of the two had.
    fn compare(&mut self, both: [&[Sitting]; 2], pair: &PairResult) {
        let players = pair.players;
        let in_one_game = |one: &Sitting, other: &Sitting| one.game == other.game;
        let in_like_seats = |one: &Sitting, other: &Sitting| one.seat == other.seat;
        let have_met = couples(both, in_one_game).next().is_some();
        let own = both.map(own_seats);
        let own = [&own[0][..], &own[1][..]];

        if have_met && players.payoffs != Payoffs::Shared {
            self.like_partners = finished_like_partners(both, pair.games.len());
            self.tally(couples(both, in_one_game).map(|(a, b)| score_against(a.score, b.score)));
        } else if players.goes_by_points() {
            self.tally(
                couples(own, in_like_seats).map(|(a, b)| a.takings.score_against(b.takings)),
            );
        } else {
            self.tally(couples(both, in_like_seats).map(|(a, b)| score_against(a.score, b.score)));
            let [first, second] = both.map(mean_score);
            self.score = 0.5 + (first - second) / 2.0;
            let level = Some(first.midpoint(second));
            self.company = self.company.map(|company| Company { weight: 0.0, level, ..company });
        }

        // Where points are opposed, a field's own depend on which challenger it has met.
        let has_game = |own: &[Sitting], game| own.iter().any(|sitting| sitting.game == game);
        let counted = [0, 1].map(|index| {
            let is_counted = |sitting: &&Sitting| {
                players.goes_by_points() || !have_met || has_game(both[1 - index], sitting.game)
            };
            Vec::from_iter(own[index].iter().filter(is_counted).copied())
        });
        let games = 0..pair.games.len();
        let games = games.filter(|&game| counted.iter().any(|own| has_game(own, game)));
        self.games = games.count() as u32;
        self.weigh_points([&counted[0], &counted[1]], players.points_range);
    }

    /// Takes the scores of all comparisons between two seats.
    fn tally(&mut self, scores: impl Iterator<Item = f64>) {
        scores.for_each(|score| count(&mut self.outcomes, score));
        let [losses, draws, wins] = self.outcomes.map(|count| count as f64);
        let all = losses + draws + wins;
        self.score = if all > 0.0 { (wins + draws / 2.0) / all } else { 0.5 };
    }

    /// The margin is the difference of the two entrants' mean points.
    fn weigh_points(&mut self, both: [&[Sitting]; 2], range: Option<[f64; 2]>) {
        let [first, second] = both.map(share_given_up);
        self.given_up = first - second;
        self.has_margin = true;
        let mut sum = FullMargin::default();
        for (one, other) in couples(both, |_, _| true) {
            let takings = [one.takings, other.takings];
            self.has_margin &=
                matches!(takings, [Takings::Points(Some(_)), Takings::Points(Some(_))]);
            match takings.map(|own| own.within(range)) {
                [Takings::Points(Some(first)), Takings::Points(Some(second))] => {
                    sum.known += first - second;
                    self.largest_margin = self.largest_margin.max((first - second).abs());
                }
                [first, second] => sum.worsts += 2.0 * first.score_against(second) - 1.0,
            }
        }
        let count = (both[0].len() * both[1].len()).max(1) as f64;
        self.margin = FullMargin { known: sum.known / count, worsts: sum.worsts / count };
        if self.has_margin {
            self.known_margins[0] = self.margin.known;
        }
    }
}
