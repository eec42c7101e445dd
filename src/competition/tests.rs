//! How often verdicts are wrong, and how long they take, by seeded simulation.
//!
//! `cargo test --lib competition::tests -- --include-ignored --nocapture` prints the figures.

use joust_core::{Generator, Seed, Termination};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::simulation::{definition, pair, scheduler};
use super::{Evidence, SprtState, field, first_side};
use crate::history::History;
use crate::job::{GameResult, Job, PairResult};
use crate::plan::Definition;
use crate::stats::VerdictRule::{AnyTime, Fixed};
use crate::stats::{Counts, Samples, Scale, Sprt, Verdict, score_of};

const TWO_ENGINES: &str =
    "[[engine]]\nbot = 'random'\nname = 'a'\n[[engine]]\nbot = 'random'\nname = 'b'";

/// The score of two independent games, of which this share is drawn.
fn pair_score(elo: f64, draws: f64, generator: &mut Generator) -> f64 {
    let mut game = || match generator.random::<f64>() {
        luck if luck < draws => 0.5,
        luck => f64::from(luck < score_of(elo) + draws / 2.0),
    };
    game().midpoint(game())
}

/// Engines that go through a book, and repeat their first result from an opening with some chance.
struct Rematch {
    elo: f64,
    openings: u64,
    repeats: f64,
    firsts: Vec<f64>,
    generator: Generator,
    result: PairResult,
}

impl Rematch {
    fn new(elo: f64, openings: u64, repeats: f64, trial: u64) -> Self {
        let generator = Seed(trial).numbered(openings).numbered(repeats.to_bits()).generator();
        Self {
            elo,
            openings,
            repeats,
            firsts: Vec::new(),
            generator,
            result: pair(["a", "b"], 0.5),
        }
    }

    fn play(&mut self, round: u64) -> &PairResult {
        let opening = round % self.openings;
        let fresh = pair_score(self.elo, 0.4, &mut self.generator);
        if round < self.openings {
            self.firsts.push(fresh);
        }
        let is_repeat = self.generator.random_bool(self.repeats);
        self.result.score = if is_repeat { self.firsts[opening as usize] } else { fresh };
        self.result.opening_hash = opening;
        &self.result
    }

    /// The verdict of an SPRT at [0,5] that looks after every so many pairs, and the pairs that it took.
    fn test(&mut self, most_pairs: u64, discounts: bool) -> (Option<Verdict>, u64) {
        let mut evidence = Evidence::default();
        for pairs in 1..=most_pairs {
            evidence.add(&self.play(pairs - 1).duel());
            if pairs % 50 == 0 {
                let all = Samples::from(evidence.pentanomial());
                let samples = if discounts { evidence.samples(Scale::Score) } else { all };
                let verdict = Sprt::DEFAULT.verdict(Sprt::DEFAULT.llr(&samples, 2).unwrap());
                if verdict.is_some() {
                    return (verdict, pairs);
                }
            }
        }
        (None, most_pairs)
    }
}

fn share(trials: u64, happens: impl FnMut(&u64) -> bool) -> f64 {
    (0..trials).filter(happens).count() as f64 / trials as f64
}

/// The largest share of false verdicts in matches of 2, 5, 20 and 100 passes, up to so many.
fn false_verdicts(openings: u64, most_passes: u64, repeats: f64, trials: u64) -> f64 {
    let mut named = [0.0; 4];
    for trial in 0..trials {
        let mut engines = Rematch::new(0.0, openings, repeats, trial);
        let mut evidence = Evidence::default();
        for (index, passes) in [2, 5, 20, 100].into_iter().enumerate() {
            for round in evidence.pairs()..openings * passes.min(most_passes) {
                evidence.add(&engines.play(round).duel());
            }
            let stronger = evidence.samples(Scale::Score).stronger(Fixed).unwrap();
            named[index] += f64::from(stronger.is_some()) / trials as f64;
        }
    }
    println!("{openings} openings, {repeats} repeated: {named:.3?}");
    named.into_iter().fold(0.0, f64::max)
}

#[test]
fn a_reused_book_gives_few_false_verdicts() {
    for repeats in [0.3, 0.9] {
        assert!(false_verdicts(20, 20, repeats, 300) <= 0.06);
    }
}

#[test]
#[ignore = "takes minutes"]
fn slow_a_reused_book_gives_few_false_verdicts_in_matches() {
    for repeats in [0.0, 0.1, 0.3, 0.6, 0.9, 1.0] {
        for (openings, passes) in [(20, 100), (100, 20), (400, 5)] {
            assert!(false_verdicts(openings, passes, repeats, 2000) <= 0.06);
        }
    }
}

#[test]
#[ignore = "takes a minute"]
fn slow_a_large_book_gives_few_false_verdicts_after_100_passes() {
    assert!(false_verdicts(400, 100, 0.1, 1000) <= 0.06);
}

#[test]
#[ignore = "takes minutes"]
fn slow_a_reused_book_gives_few_false_passes() {
    for openings in [20, 400] {
        let mut total = 0.0;
        for repeats in [0.0, 0.1, 0.3, 0.9] {
            let test = |&trial: &u64| {
                Rematch::new(0.0, openings, repeats, trial).test(100 * openings, true)
            };
            let passed = share(250, |trial| test(trial).0 == Some(Verdict::H1));
            println!("{openings} openings, {repeats} repeated: {passed} pass");
            total += passed;
            // A cell of 250 trials at a true 5% exceeds this once in a thousand times.
            assert!(passed <= 0.095);
        }
        assert!(total / 4.0 <= 0.06);
    }
}

#[test]
#[ignore = "takes a minute"]
fn slow_a_book_without_repeated_results_costs_a_test_few_pairs() {
    // With 40% draws, one Elo is 1.29 normalized Elo.
    let pairs = |discounts| -> u64 {
        (0..150).map(|trial| Rematch::new(3.87, 400, 0.0, trial).test(200_000, discounts).1).sum()
    };
    let ratio = pairs(true) as f64 / pairs(false) as f64;
    println!("{ratio:.3} times the pairs");
    assert!(ratio <= 1.1);

    let endless = |&trial: &u64| Rematch::new(7.75, u64::MAX, 0.3, trial).test(100_000, true).0;
    let passed = share(300, |trial| endless(trial) == Some(Verdict::H1));
    println!("{passed} pass at 10 normalized Elo");
    assert!(passed >= 0.95);
}

/// Plays a competition out, unless it takes more than so many pairs.
fn play_out(
    definition: &Definition,
    most_pairs: usize,
    mut result: impl FnMut(&Job, u64) -> PairResult,
) -> Option<Vec<PairResult>> {
    let mut scheduler = scheduler(definition, History::default());
    let mut pairs = Vec::new();
    while !scheduler.is_over() {
        let job = scheduler.next().unwrap();
        let Job { number, matchup, opening, .. } = job.clone();
        let played = result(&job, opening);
        let played =
            PairResult { number, entrants: matchup.entrants, round: matchup.round, ..played };
        scheduler.count(&played).unwrap();
        pairs.push(played);
        if pairs.len() > most_pairs {
            return None;
        }
    }
    Some(pairs)
}

#[test]
fn a_test_that_its_book_cannot_decide_stops_within_a_few_passes() {
    for keys in ["sprt = {}", "schedule.until_clear = true\nschedule.precision = 5"] {
        let definition = definition(&format!("{keys}\n{TWO_ENGINES}"));
        for (openings, repeats, most_passes) in [(20, 1.0, 3), (100, 0.9, 3), (100, 0.5, 8)] {
            let mut engines = Rematch::new(0.0, openings, repeats, 1);
            let most_pairs = (openings * most_passes) as usize;
            let pairs = play_out(&definition, most_pairs, |_, round| engines.play(round).clone());
            assert!(pairs.is_some(), "{keys}: {openings} openings, {repeats} repeated");
        }
    }
}

/// The pairs after which a match of independent pairs is first clear, if it is within so many.
fn first_clear(elo: f64, draws: f64, most_pairs: u64, trial: u64) -> Option<u64> {
    let mut generator = Seed(trial).generator();
    let mut counts = Counts::default();
    (1..=most_pairs).find(|_| {
        counts.add(pair_score(elo, draws, &mut generator));
        // No smaller lead passes, and this spares most of the work.
        let leads = (0..5).map(|cell| (cell as f64 - 2.0, counts.0[cell] as f64));
        let [sum, squares] =
            [1, 2].map(|power| leads.clone().map(|(lead, n)| n * lead.powi(power)).sum::<f64>());
        sum * sum > 4.0 * squares && Samples::from(counts).stronger(AnyTime).unwrap().is_some()
    })
}

#[test]
fn stopping_at_the_first_clear_line_gives_few_false_verdicts() {
    for draws in [0.0, 0.6] {
        let named = share(200, |&trial| first_clear(0.0, draws, 3200, trial).is_some());
        println!("{draws} drawn: {named}");
        assert!(named <= 0.06);
    }
}

/// The first length is planned, and is judged as such. Each doubling must pass the any-time test.
#[test]
fn extending_a_match_until_it_is_decided_gives_few_false_verdicts() {
    for draws in [0.0, 0.1, 0.6] {
        let named = share(1000, |&trial| {
            let mut generator = Seed(trial).generator();
            let mut counts = Counts::default();
            (0..=6).any(|doublings| {
                while counts.total() < 50 << doublings {
                    counts.add(pair_score(0.0, draws, &mut generator));
                }
                let rule = if doublings == 0 { Fixed } else { AnyTime };
                Samples::from(counts).stronger(rule).unwrap().is_some()
            })
        });
        println!("{draws} drawn: {named}");
        assert!(named <= 0.06);
    }
}

#[test]
fn a_lead_of_50_elo_is_clear_within_250_pairs_on_average() {
    let pairs: u64 = (0..300).map(|trial| first_clear(50.0, 0.1, 10_000, trial).unwrap()).sum();
    println!("{} pairs", pairs / 300);
    assert!(pairs <= 250 * 300);
}

#[test]
fn engines_25_elo_apart_are_seldom_called_equal_and_equal_ones_are() {
    let is_called_equal = |elo: f64, trial: u64| {
        let mut generator = Seed(trial).generator();
        let mut counts = Counts::default();
        (1..=3000).any(|pairs| {
            counts.add(pair_score(elo, 0.3, &mut generator));
            pairs % 20 == 0 && Samples::from(counts).are_within(25.0, 2)
        })
    };
    assert!(share(200, |&trial| is_called_equal(25.0, trial)) <= 0.05);
    assert!(share(50, |&trial| is_called_equal(0.0, trial)) >= 0.9);
}

/// Margins of +1, but for a rare loss that makes their mean 0.
fn skewed(loss: f64, wins: u64, losses: u64) -> Samples {
    let mut samples = Samples::new(Scale::Margin { worst: loss, is_limit: true });
    samples.add(-loss, losses as f64, 0.0);
    samples.add(1.0, wins as f64, 0.0);
    samples
}

#[test]
fn skewed_margins_in_a_known_range_give_few_false_verdicts_at_every_size() {
    use statrs::distribution::{Binomial, Discrete};
    for loss in [4.0, 30.0] {
        let rate = |pairs: u64| -> f64 {
            let chances = Binomial::new(1.0 / (1.0 + loss), pairs).unwrap();
            let likely = (0..=pairs).filter(|&losses| chances.pmf(losses) > 1e-6);
            let is_named =
                |&losses: &u64| skewed(loss, pairs - losses, losses).stronger(Fixed) != Ok(None);
            likely.filter(is_named).map(|losses| chances.pmf(losses)).sum()
        };
        let worst = (1..=200).chain([500, 2000]).map(rate).fold(0.0, f64::max);
        println!("a loss of {loss}: {worst:.4}");
        assert!(worst <= 0.05);
    }
}

#[test]
fn skewed_margins_pass_few_tests_and_a_true_gain_passes_most() {
    let test = Sprt { elo1: 30.0, ..Sprt::DEFAULT };
    let passes = |loss: f64, chance: f64, trial: u64| {
        let mut generator = Seed(trial).generator();
        let mut losses = 0;
        let verdict = (1..).find_map(|pairs| {
            losses += u64::from(generator.random_bool(chance));
            test.verdict(test.llr(&skewed(loss, pairs - losses, losses), 2).unwrap())
        });
        verdict == Some(Verdict::H1)
    };
    for loss in [4.0, 99.0] {
        let passed = share(2000, |&trial| passes(loss, 1.0 / (1.0 + loss), trial));
        println!("a loss of {loss}: {passed} pass");
        assert!(passed <= 0.06);
    }
    // This is a lead of 30 normalized Elo.
    assert!(share(300, |&trial| passes(4.0, 0.156, trial)) >= 0.92);
}

/// How runs between two engines end, if a game gives the first this margin: how often it is named or
/// passes, and their mean length.
fn by_margins(
    definition: &Definition,
    trials: u64,
    game: impl Fn(&mut Generator) -> f64,
) -> (f64, f64) {
    let mut length = 0.0;
    let named = share(trials, |&trial| {
        let mut generator = Seed(trial).generator();
        let mut evidence = Evidence::default();
        let pairs = play_out(definition, 20_000, |_, opening_hash| {
            let games = [([0, 1], 1.0), ([1, 0], -1.0)].map(|(lineup, sign)| {
                let margin = sign * game(&mut generator);
                let score = if margin == 0.0 { 0.5 } else { f64::from(margin > 0.0) };
                GameResult { margin: Some(margin), ..GameResult::of_two(lineup, score) }
            });
            let played = PairResult::of_games(pair(["a", "b"], 0.5).entrants, games.into());
            let played = PairResult { opening_hash, ..played };
            evidence.add(&played.duel());
            played
        });
        length += pairs.expect("the run ends").len() as f64 / trials as f64;
        if let Some(test) = definition.goal.sprt() {
            let state = SprtState::of(test, &evidence, definition.measuring, 2).unwrap();
            return state.verdict == Some(Verdict::H1);
        }
        let stakes = evidence.stakes(definition.measuring, evidence.largest_margin());
        evidence.samples(Scale::Score).stronger(Fixed) == Ok(Some(0))
            && stakes.is_none_or(|stakes| stakes.objection() == Ok(None))
    });
    (named, length)
}

const GOALS: [&str; 6] = [
    "schedule.pairs = 10",
    "schedule.pairs = 25",
    "schedule.pairs = 100",
    "schedule.until_clear = true",
    "sprt.elo1 = 50",
    "sprt = { elo0 = -50, elo1 = 0 }",
];

fn check_bots_that_win_hands_and_lose_chips(trials: u64) {
    let kuhn = [(1.0, 0.56), (2.0, 0.05), (-1.0, 0.0), (-2.0, 0.39)];
    let wild = [(1.0, 0.8), (-10.0, 0.2), (0.0, 0.0), (0.0, 0.0)];
    let no_limit = [(1.0, 0.62), (40.0, 0.03), (-3.0, 0.3), (-40.0, 0.05)];
    for (name, hands) in [("Kuhn", kuhn), ("wild", wild), ("no-limit", no_limit)] {
        for goal in GOALS {
            let hand =
                |generator: &mut Generator| hands.choose_weighted(generator, |it| it.1).unwrap().0;
            let (named, pairs) =
                by_margins(&definition(&format!("{goal}\n{TWO_ENGINES}")), trials, hand);
            println!("{name}, {goal}: {named:.3} named, after {pairs:.0} pairs");
            assert!(named <= 0.06 + 3.0 / trials as f64, "{name}, {goal}");
        }
    }
}

#[test]
fn a_bot_that_wins_most_hands_and_loses_chips_is_seldom_named_and_seldom_passes() {
    check_bots_that_win_hands_and_lose_chips(20);
}

#[test]
#[ignore = "takes a minute"]
fn slow_a_bot_that_wins_most_hands_and_loses_chips_is_seldom_named_and_seldom_passes() {
    check_bots_that_win_hands_and_lose_chips(400);
}

/// In Othello a stronger engine also wins by more. In Go a margin may say nothing of strength, and
/// be half a point or the whole board.
#[test]
#[ignore = "takes a minute"]
fn slow_margins_that_agree_with_the_score_cost_few_pairs_and_few_verdicts() {
    let discs = |generator: &mut Generator| {
        let luck: f64 = (0..3).map(|_| generator.random_range(-24.0..24.0)).sum();
        (2.0 * (luck / 2.0 + 2.5).round()).clamp(-64.0, 64.0)
    };
    let stones = |generator: &mut Generator| {
        let size = 0.5 + generator.random_range(-1.0_f64..4.4).exp().floor();
        if generator.random_bool(0.58) { size } else { -size }
    };
    for (name, game) in [("Othello", discs as fn(&mut Generator) -> f64), ("Go", stones)] {
        for goal in &GOALS[2..] {
            let [unchosen, by_score] = ["", "measure = 'score'"].map(|measure| {
                by_margins(&definition(&format!("{measure}\n{goal}\n{TWO_ENGINES}")), 300, game)
            });
            println!("{name}, {goal}: {unchosen:.3?}, and by the score alone {by_score:.3?}");
            assert!(unchosen.0 >= by_score.0 - 0.05 && unchosen.1 <= 1.1 * by_score.1);
        }
    }
}

/// Two equal challengers meet ten weaker opponents. Each does well or badly from an opening, whoever
/// the opponent is.
#[test]
fn openings_that_pairings_share_give_few_false_winners() {
    let named = share(200, |&trial| {
        let mut generator = Seed(trial).generator();
        let pairings =
            (0..2).flat_map(|one| (2..12).map(move |other| ([one, other], Evidence::default())));
        let mut pairings = Vec::from_iter(pairings);
        for opening_hash in 0..30 {
            let form = [0, 1].map(|_| generator.random_range(-150.0..550.0));
            for ([challenger, _], evidence) in &mut pairings {
                let score = pair_score(form[*challenger], 0.0, &mut generator);
                evidence.add(&PairResult { opening_hash, ..pair(["", ""], score) }.duel());
            }
        }
        let field = field(12, pairings.iter().map(|(two, own)| (*two, own)), Scale::Score);
        field.rate(&[], &mut |_| {}).unwrap().winner(&field, Fixed).unwrap().is_some()
    });
    println!("shared openings: {named}");
    assert!(named <= 0.06);
}

/// Each opening favours one side, whoever plays it, and on average neither.
#[test]
fn the_first_movers_interval_allows_for_openings_that_pairings_share() {
    let missed = share(200, |&trial| {
        let mut generator = Seed(trial).generator();
        let mut pairings = vec![Evidence::default(); 10];
        for opening_hash in 0..20 {
            let chance = generator.random_range(0.1..0.9);
            for evidence in &mut pairings {
                let games = [[0, 1], [1, 0]]
                    .map(|lineup| GameResult::of_two(lineup, generator.random_bool(chance).into()));
                let played = PairResult::of_games(Vec::new(), games.into());
                evidence.add(&PairResult { opening_hash, ..played }.duel());
            }
        }
        first_side(&Vec::from_iter(&pairings)).stronger(Fixed) != Ok(None)
    });
    println!("the first mover: {missed}");
    assert!(missed <= 0.06);
}

/// A league of 3 to 6 engines. Some always play alike, some crash, and they may beat each other in a circle.
fn play_awkward_league(seed: u64) -> Vec<([usize; 2], Evidence)> {
    let dice = &mut Seed(seed).generator();
    let count = dice.random_range(3..=6);
    let openings = [1, 4, 20, 60, u64::MAX][dice.random_range(0..5)];
    let circle = [0.0, 150.0, 400.0][dice.random_range(0..3)];
    let engines = Vec::from_iter((0..count).map(|_| {
        let crashes = [0.0, 0.0, 0.0, 0.05, 0.6][dice.random_range(0..5)];
        (dice.random_range(0.0..200.0), dice.random_bool(0.6), crashes)
    }));
    let entries =
        (0..count).map(|engine| format!("[[engine]]\nbot = 'random'\nname = '{engine}'\n"));
    let keys = format!("seed = {seed}\nschedule = {{ format = 'league', precision = 50 }}\n");
    let definition = definition(&(keys + &String::from_iter(entries)));

    let mut pairings = Vec::from_iter(
        super::batch::all_pairings(count).into_iter().map(|two| (two, Evidence::default())),
    );
    let ended = play_out(&definition, 30_000, |job, opening| {
        let two @ [a, b] =
            [0, 1].map(|index| job.matchup.entrants[index].name.parse::<usize>().unwrap());
        let start = Seed(seed).numbered(opening % openings);
        let is_steady = engines[a].1 && engines[b].1;
        let luck = if is_steady { start.numbered((10 * a + b) as u64) } else { job.seed };
        let lead = engines[a].0 - engines[b].0 + circle * [0.0, 1.0, -1.0][(b - a) % 3];
        let crasher = two.iter().position(|&engine| dice.random_bool(engines[engine].2));
        let score =
            crasher.map_or_else(|| pair_score(lead, 0.0, &mut luck.generator()), |at| at as f64);
        let play_hash = Some(crasher.map_or(luck.0, |at| at as u64));
        let mut result = PairResult { opening_hash: start.0, play_hash, ..pair(["", ""], score) };
        if crasher.is_some() {
            result.games[0].termination = Termination::Crash;
        }
        pairings.iter_mut().find(|(engines, _)| *engines == two).unwrap().1.add(&result.duel());
        result
    });
    assert!(ended.is_some(), "league {seed} does not end");
    pairings
}

fn check_awkward_leagues(seeds: std::ops::Range<u64>) {
    let (mut winners, mut cycles, mut most_pairs) = (0, 0, 0);
    for seed in seeds {
        let pairings = play_awkward_league(seed);
        let count = pairings.last().unwrap().0[1] + 1;
        let field = field(count, pairings.iter().map(|(two, own)| (*two, own)), Scale::Score);
        let list = field.rate(&[], &mut |_| {}).unwrap();
        let winner = list.winner(&field, Fixed).unwrap();
        for (engines, evidence) in &pairings {
            let score = evidence.samples(Scale::Score).estimate().unwrap();
            let has_lost = [score.high.is_some_and(|high| high < 0.5), score.low > Some(0.5)];
            assert!((0..2).all(|at| !has_lost[at] || winner != Some(engines[at])), "league {seed}");
        }
        winners += u32::from(winner.is_some());
        cycles += u32::from(!list.cycles(&field).unwrap().is_empty());
        most_pairs = most_pairs.max(pairings.iter().map(|(_, own)| own.pairs()).sum());
    }
    println!("{winners} with a winner, {cycles} with a cycle, at most {most_pairs} pairs");
    assert!(winners > 0 && cycles > 0);
}

#[test]
fn awkward_leagues_end_and_name_no_winner_that_lost_a_match() {
    check_awkward_leagues(0..20);
}

#[test]
#[ignore = "takes a minute"]
fn slow_200_awkward_leagues_end_and_name_no_winner_that_lost_a_match() {
    check_awkward_leagues(20..220);
}
