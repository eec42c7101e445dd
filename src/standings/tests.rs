//! Whole runs of games with other than two seats, between simulated engines of known strength.

use std::f64::consts::LN_10;

use joust_core::{Seed, Termination};
use rand::RngExt;

use super::{Figures, Terms, Totals};
use crate::competition::simulation::{definition, scheduler};
use crate::history::{History, Outcome};
use crate::job::{Entrant, GameResult, Job, PairResult};
use crate::plan::{Definition, Payoffs, Players};
use crate::stats::{Criterion, VerdictRule};

/// A game in which each seat's points are its engine's strength and some luck. The luck is Gumbel's,
/// so that without the other terms one engine finishes ahead of another just as their Elo says.
#[derive(Clone, Copy)]
struct Game {
    /// What each seat has over the next.
    seat_advantage: f64,
    /// The size of the luck that comes with the seed, whoever has the seat.
    deal: f64,
    elo: fn(&Entrant) -> f64,
    /// The size of an engine's own luck.
    spread: fn(&Entrant) -> f64,
}

const FAIR: Game = Game { seat_advantage: 0.0, deal: 0.0, elo: |_| 0.0, spread: |_| 1.0 };
const UNFAIR: Game = Game { seat_advantage: 1.0, deal: 2.0, ..FAIR };
const FIRST_IS_AHEAD: Game = Game { elo: |own| if own.name == "e0" { 100.0 } else { 0.0 }, ..FAIR };
const EULER: f64 = 0.577_215_664_9;

impl Game {
    fn play(self, job: &Job, players: Players) -> PairResult {
        let mut luck = job.seed.numbered(job.number).generator();
        let entrants = &job.matchup.entrants;
        let game = |lineup: &Vec<usize>| {
            let mut deal = job.seed.labelled("deal").generator();
            let points = lineup.iter().enumerate().map(|(seat, &entrant)| {
                let own = -(-luck.random::<f64>().ln()).ln() - EULER;
                let entrant = &entrants[entrant];
                (self.elo)(entrant) * LN_10 / 400.0 + (self.spread)(entrant) * own
                    - self.seat_advantage * seat as f64
                    + self.deal * deal.random::<f64>()
            });
            let mut points = Vec::from_iter(points);
            if players.payoffs == Payoffs::Shared {
                points = vec![points.iter().sum(); points.len()];
            }
            let points = Vec::from_iter(points.into_iter().map(Some));
            GameResult::of_points(lineup, &points, &vec![false; points.len()])
        };
        let games = job.matchup.lineups.iter().map(game).collect();
        PairResult {
            number: job.number,
            players,
            stage: job.matchup.stage,
            round: job.matchup.round,
            seed: job.seed,
            ..PairResult::of_games(entrants.clone(), games)
        }
    }
}

fn run_of(engines: usize, count: usize, payoffs: Payoffs, keys: &str) -> Definition {
    let engine = |number| format!("{{ name = 'e{number}', bot = 'random' }}");
    let engines = Vec::from_iter((0..engines).map(engine)).join(", ");
    let mut run = definition(&format!("engine = [{engines}]\n{keys}"));
    run.players = Players { count, payoffs, points_range: None };
    if run.players.goes_by_points() {
        run.measuring.measure = Some(Criterion::Margin);
    }
    run
}

/// Plays a run to its end after some earlier results, with up to `ahead` jobs in play.
fn play_on(
    run: &Definition,
    game: Game,
    ahead: usize,
    mut results: Vec<PairResult>,
) -> (Vec<PairResult>, Outcome) {
    let history = History { inherited: results.len() as u64, ..History::default() };
    let mut scheduler = scheduler(run, history);
    results.iter().for_each(|pair| assert!(scheduler.follow(pair).unwrap()));
    let mut in_play = std::collections::VecDeque::new();
    while !scheduler.is_over() {
        in_play.extend(std::iter::from_fn(|| scheduler.next()).take(ahead - in_play.len()));
        let result = game.play(&in_play.pop_front().unwrap(), run.players);
        scheduler.count(&result).unwrap();
        results.push(result);
    }
    (results, scheduler.sum_up().unwrap().outcome.clone())
}

fn play(run: &Definition, game: Game, seed: u64) -> Vec<PairResult> {
    play_on(&Definition { seed: Seed(seed), ..run.clone() }, game, 1, Vec::new()).0
}

/// The figures of some results, with the second engine as the anchor.
fn figures(run: &Definition, results: &[PairResult]) -> Figures {
    let mut totals = Totals::default();
    results.iter().for_each(|pair| _ = totals.add(pair));
    let given = vec![("e1".to_owned(), 0.0)];
    let terms = Terms { given, measuring: run.measuring, rule: VerdictRule::Fixed };
    Figures::of_totals("", &totals, terms, None, &mut |_| {}).unwrap()
}

impl Figures {
    /// The first engine's lead over the second, with the ends of its interval.
    fn lead(&self) -> [f64; 3] {
        let rating = self.standings.iter().find(|own| own.engine == "e0").unwrap().rating;
        let ends = [rating.low.unwrap_or(f64::MIN), rating.high.unwrap_or(f64::MAX)];
        [rating.value.unwrap_or(f64::NAN), ends[0], ends[1]]
    }
}

/// The shares of so many runs that name a winner, and whose interval holds the true lead.
fn verdicts_and_coverage(run: &Definition, game: Game, lead: f64, runs: u64) -> [f64; 2] {
    let mut counts = [0.0; 2];
    for seed in 0..runs {
        let figures = figures(run, &play(run, game, seed));
        let [_, low, high] = figures.lead();
        counts[0] += f64::from(figures.winner.is_some());
        counts[1] += f64::from(low <= lead && lead <= high);
    }
    counts.map(|count| count / runs as f64)
}

#[test]
#[ignore = "it simulates 32,000 runs"]
fn slow_equal_engines_get_no_verdict_from_their_seats() {
    for (seats, engines) in [1, 3, 4, 6].into_iter().flat_map(|seats| [(seats, 2), (seats, 5)]) {
        for pairs in [8, 40] {
            let run =
                run_of(engines, seats, Payoffs::Opposed, &format!("schedule.pairs = {pairs}"));
            let [verdicts, coverage] = verdicts_and_coverage(&run, UNFAIR, 0.0, 2000);
            println!(
                "{seats} seats, {engines} engines, {pairs} pairs: {verdicts} named, {coverage} covered"
            );
            // Student's interval is at exactly 5%, so the count may be two standard errors above that.
            let most = if seats == 1 { 0.06 } else { 0.05 };
            assert!(verdicts <= most && coverage >= 0.93);
        }
    }
}

#[test]
fn intervals_hold_where_two_engines_vary_far_more_than_the_others() {
    let spread = |own: &Entrant| if own.name.as_str() < "e2" { 1.0 } else { 0.05 };
    let run = run_of(6, 1, Payoffs::Opposed, "schedule.pairs = 20");
    let [_, coverage] = verdicts_and_coverage(&run, Game { spread, ..UNFAIR }, 0.0, 300);
    assert!(coverage >= 0.93, "{coverage}");
}

#[test]
fn an_engine_that_is_100_elo_ahead_is_rated_so_and_named() {
    for (seats, engines) in [3, 4, 6].into_iter().flat_map(|seats| [(seats, 2), (seats, 8)]) {
        let pairs = if engines == 2 { 2000 } else { 300 };
        let run = run_of(engines, seats, Payoffs::Opposed, &format!("schedule.pairs = {pairs}"));
        let figures = figures(&run, &play(&run, FIRST_IS_AHEAD, 1));
        let [lead, low, high] = figures.lead();
        println!("{seats} seats, {engines} engines: {lead:.1} Elo ({low:.1} to {high:.1})");
        assert!((lead - 100.0).abs() < 15.0 && high - low < 35.0);
        assert_eq!(figures.winner.as_deref(), Some("e0"));
    }
}

#[test]
#[ignore = "it simulates 6,000 runs"]
fn slow_intervals_hold_a_true_lead_of_100_elo() {
    for (seats, engines) in [3, 4, 6].into_iter().flat_map(|seats| [(seats, 2), (seats, 8)]) {
        let run = run_of(engines, seats, Payoffs::Opposed, "schedule.pairs = 35");
        let [verdicts, coverage] = verdicts_and_coverage(&run, FIRST_IS_AHEAD, 100.0, 1000);
        println!("{seats} seats, {engines} engines: {verdicts} named, {coverage} covered");
        assert!(coverage >= 0.93);
    }
}

fn meetings(figures: &Figures) -> Vec<u64> {
    figures.pairings.iter().map(|pairing| pairing.pairs()).collect()
}

#[test]
fn all_engines_meet_about_equally_often_and_a_new_one_catches_up() {
    for (seats, engines) in [(3, 4), (4, 8), (6, 11)] {
        let run = run_of(engines, seats, Payoffs::Opposed, "schedule.pairs = 30");
        let results = play(&run, FAIR, 1);
        let met = meetings(&figures(&run, &results));
        assert_eq!(met.len(), engines * (engines - 1) / 2);
        assert!(met.iter().all(|times| (28..=32).contains(times)), "{met:?}");

        let grown = run_of(engines + 1, seats, Payoffs::Opposed, "schedule.pairs = 30");
        let (all, _) = play_on(&grown, FAIR, 1, results.clone());
        assert_eq!(all.len() - results.len(), (30 * engines).div_ceil(seats - 1));
        let met = meetings(&figures(&grown, &all));
        assert!(met.iter().all(|&times| times >= 28), "{met:?}");
    }
}

#[test]
fn challengers_are_compared_by_their_differences_even_if_added_later() {
    let lucky = Game { deal: 30.0, elo: |own| if own.name == "e0" { 400.0 } else { 0.0 }, ..FAIR };
    let keys = "schedule = { pairs = 200, against = ['e2'] }";
    let run = run_of(3, 4, Payoffs::Opposed, keys);
    let together = figures(&run, &play(&run, lucky, 1));
    let direct = together.pairings.iter().find(|pairing| pairing.are_challengers).unwrap();
    assert_eq!(direct.stronger.as_deref(), Some("e0"));
    assert!((direct.elo.unwrap() - together.lead()[0]).abs() < 1e-6);

    let mut without_first = run.clone();
    without_first.engines.remove(0);
    let earlier = play(&without_first, lucky, 1);
    let (all, _) = play_on(&run, lucky, 1, earlier.clone());
    let seeds = |pairs: &[PairResult]| Vec::from_iter(pairs.iter().map(|pair| pair.seed));
    assert_eq!(seeds(&all[200..]), seeds(&earlier));
    assert!(all[200..].iter().all(|pair| pair.entrants.len() == 2));
    assert!(figures(&run, &all).lead()[1] > 0.0);
}

#[test]
fn shared_points_are_compared_between_games() {
    let one_elo = LN_10 / 400.0;
    for (keys, seats_had) in [("", 3.0), ("schedule.against = ['e1']", 1.0)] {
        let run = run_of(2, 3, Payoffs::Shared, &format!("schedule.pairs = 5000\n{keys}"));
        let figures = figures(&run, &play(&run, Game { deal: 30.0, ..FIRST_IS_AHEAD }, 1));
        let [lead, low, high] = figures.lead();
        // The deals alone would make the interval several times as wide.
        assert!((lead - seats_had * 100.0 * one_elo).abs() < 0.15 && high - low < 0.2, "{lead}");
        assert_eq!(figures.winner.as_deref(), Some("e0"));
    }
}

#[test]
fn a_league_ends_at_its_precision_with_the_same_jobs_at_any_concurrency() {
    let game = Game { elo: |own| 40.0 * own.name[1..].parse::<f64>().unwrap(), ..FAIR };
    let run = run_of(
        9,
        4,
        Payoffs::Opposed,
        "schedule = { format = 'league', precision = 30 }\nrating.anchor = 'e1'",
    );
    let (results, _) = play_on(&run, game, 1, Vec::new());
    assert_eq!(results, play_on(&run, game, 7, Vec::new()).0);
    assert!(results.iter().all(|pair| pair.entrants.len() == 4));
    for standing in figures(&run, &results).standings {
        let truth = (game.elo)(&Entrant::plain(&standing.engine)) - 40.0;
        assert!(standing.rating.radius() <= Some(30.0));
        assert!((standing.elo.unwrap() - truth).abs() < 45.0, "{standing:?}");
    }
}

#[test]
#[ignore = "it simulates 3,600 tests"]
fn slow_an_sprt_keeps_its_error_rates_with_more_seats() {
    let ahead = Game { elo: |own| if own.name == "e0" { 30.0 } else { 0.0 }, ..FAIR };
    let cases =
        [("normalized", UNFAIR, "H1"), ("logistic", UNFAIR, "H1"), ("logistic", ahead, "H0")];
    for ((model, game, wrong), seats) in cases.into_iter().flat_map(|case| [(case, 4), (case, 6)]) {
        let run = run_of(
            2,
            seats,
            Payoffs::Opposed,
            &format!("sprt = {{ elo1 = 30, model = '{model}' }}"),
        );
        let test = run.goal.sprt().unwrap();
        let is_wrong = |&seed: &u64| {
            let samples = &figures(&run, &play(&run, game, seed)).pairings[0].samples;
            let verdict = test.verdict(test.llr(samples, run.games_of_two()).unwrap());
            format!("{:?}", verdict.unwrap()) == wrong
        };
        let share = (0..600).filter(is_wrong).count() as f64 / 600.0;
        println!("{model}, {seats} seats: {share} accept {wrong}");
        assert!(share <= 0.06);
    }
}

#[test]
fn an_engine_that_gives_up_never_does_better_than_by_playing_on() {
    let mut generator = Seed(3).generator();
    for trial in 0..2000 {
        let payoffs = [Payoffs::Opposed, Payoffs::Own][trial % 2];
        let players = Players { count: 1 + trial % 5, payoffs, points_range: Some([0.0, 9.0]) };
        let entrants = 2 + trial % 3;
        let rotation = crate::plan::Rotation { players, ..crate::plan::Seating::Swap.into() };
        if players.is_head_to_head() || entrants > players.group_size(entrants) {
            continue;
        }
        let lineups = rotation.lineups(entrants, trial as u64);
        let mut draw = || Some(f64::from(generator.random_range(0..10_u8)));
        let points =
            Vec::from_iter(lineups.iter().map(|own| Vec::from_iter(own.iter().map(|_| draw()))));
        let result = |gives_up: bool| {
            let game = |(index, lineup): (usize, &Vec<usize>)| {
                let out =
                    Vec::from_iter(lineup.iter().map(|&own| gives_up && index == 0 && own == 0));
                let points = points[index].iter().zip(&out).map(|(own, out)| own.filter(|_| !out));
                let game = GameResult::of_points(lineup, &Vec::from_iter(points), &out);
                GameResult {
                    termination: if gives_up { Termination::Crash } else { Termination::Normal },
                    ..game
                }
            };
            let names = (0..entrants).map(|own| Entrant::plain(&own.to_string())).collect();
            PairResult {
                players,
                ..PairResult::of_games(names, lineups.iter().enumerate().map(game).collect())
            }
        };
        for (played, given_up) in result(false).duels().zip(result(true).duels()) {
            let results = [played, given_up].map(|duel| [duel.score, duel.margin.at(9.0)]);
            if played.entrants[0] == 0 {
                assert!(results[1][0] <= results[0][0] && results[1][1] <= results[0][1] + 1e-12);
            } else {
                assert_eq!(results[0], results[1]);
            }
        }
    }
}
