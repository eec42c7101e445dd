//! What the pairs of two engines prove. Every verdict, test, list, tuner and import asks here.
//!
//! The pairs from one start are a cluster, and are discounted by how alike they are. Engines that
//! never vary thus count once for each start, and independent pairs count in full.

mod company;
mod plays;
mod stakes;
mod starts;
mod tally;
#[cfg(test)]
mod tests;

use self::company::Companies;
use self::plays::Plays;
use self::stakes::Sizes;
pub(crate) use self::stakes::{Ground, Objection, Stakes};
use self::starts::{Quantity, Starts, first_side_clusters};
use self::tally::Tally;
use crate::job::Duel;
use crate::plan::Measuring;
use crate::stats::{Counts, Encounter, Field, Samples, Scale, Shared, StartResult, elo_of};

/// Engines that vary may still play a few pairs alike by chance. So a book is judged only after so
/// many pairs without a new start, and after a whole further pass through it.
const FEWEST_RETURNS: u64 = 30;
/// A book that has given this share of all that it can give is used up.
const USED_UP: f64 = 0.9;
/// An engine may move first so many more times than second before that is allowed for. So few games
/// can give no verdict, and would tell too little of the advantage.
const MOST_EXTRA_FIRST_MOVES: i64 = 5;
/// A list goes by the scatter of the rounds alone once each pairing has so many, and they count for at
/// least this share of their number.
const MANY_ROUNDS: f64 = 30.0;
const INDEPENDENT: f64 = 0.9;
/// Two engines that are no partners finish as if they were in at most about two pairs of three.
const PAIRS_TO_SHOW_PARTNERS: u64 = 20;
/// Sums of shares of seats that differ by less than this are equal, but for rounding.
const SAME_SHARE: f64 = 1e-6;

/// The evidence of one pairing, from the side of its first entrant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    all: Tally,
    /// The same without replays, from the first replay on, and until the engines are seen to vary.
    without_replays: Option<Box<Tally>>,
    plays: Plays,
    starts: Starts,
    /// Unless the game is two seats against each other.
    companies: Option<Box<Companies>>,
    most_games: u32,
    largest_margin: f64,
    sizes: Sizes,
    /// By how many pairs the first entrant forfeited or resigned more than the second.
    given_up: f64,
    /// The pairs in which the two did not finish as partners would, and those in which they did.
    like_partners: [u64; 2],
}

impl Evidence {
    /// Takes a pair, and says whether it is a replay, unless the engines turn out to vary.
    pub(crate) fn add(&mut self, pair: &Duel) -> bool {
        let is_repeat = self.plays.add(pair);
        if self.plays.vary {
            self.without_replays = None;
        } else if is_repeat {
            self.without_replays.get_or_insert_with(|| Box::new(self.all.clone()));
        } else if let Some(tally) = &mut self.without_replays {
            tally.add(pair);
        }
        self.all.add(pair);
        self.starts.add(pair.start, pair);
        if let Some(company) = pair.company {
            self.companies.get_or_insert_default().add(company, pair);
        }
        self.most_games = self.most_games.max(pair.games);
        self.largest_margin = self.largest_margin.max(pair.largest_margin);
        self.sizes.add(pair);
        self.given_up += pair.given_up;
        if let Some(like_partners) = pair.like_partners
            && !is_repeat
        {
            self.like_partners[usize::from(like_partners)] += 1;
        }
        is_repeat
    }

    fn new_pairs(&self) -> &Tally {
        self.without_replays.as_deref().unwrap_or(&self.all)
    }

    /// The pairs that the samples are made of. Once pairs from one start differ, even if only by a
    /// forfeit, each result must weigh as often as it happened.
    fn tally(&self) -> &Tally {
        if self.is_steady() { self.new_pairs() } else { &self.all }
    }

    /// Whether no two pairs from one start have differed.
    pub(crate) fn is_steady(&self) -> bool {
        self.plays.are_steady()
    }

    /// All its pairs, replays included.
    pub(crate) fn pairs(&self) -> u64 {
        self.all.scores().total()
    }

    /// The scores of the pairs that are no replays.
    pub(crate) fn pentanomial(&self) -> Counts {
        self.new_pairs().scores()
    }

    pub(crate) fn replays(&self) -> u64 {
        self.pairs() - self.pentanomial().total()
    }

    /// The pairs, apart from replays, in which every game ended with a margin.
    pub(crate) fn pairs_with_margin(&self) -> u64 {
        self.new_pairs().with_margin
    }

    pub(crate) fn largest_margin(&self) -> f64 {
        self.largest_margin
    }

    /// The number of different starts.
    pub(crate) fn starts(&self) -> u64 {
        self.starts.count()
    }

    /// Whether starts were too few to stand for others, and yet count more than once each.
    pub(crate) fn holds_only_for_its_starts(&self) -> bool {
        self.starts.are_few() && !self.is_steady() && self.pairs() > self.starts()
    }

    /// The games of a sample: 2 if two engines changed sides within it.
    pub(crate) fn games_per_sample(&self) -> u32 {
        self.most_games.max(1)
    }

    /// The lead in Elo that a mean score of its samples stands for.
    pub(crate) fn elo_of(&self, score: f64) -> f64 {
        match self.companies.as_ref().and_then(|companies| companies.level()) {
            // Two challengers' scores against their field lie so far to either side of this level.
            Some(level) => {
                // Without the rounding, a clean sweep could miss 1 and so get a finite Elo.
                let against_field = |own: f64| elo_of((own * 1e12).round() / 1e12);
                against_field(level + (score - 0.5)) - against_field(level - (score - 0.5))
            }
            None => elo_of(score),
        }
    }

    pub(crate) fn is_head_to_head(&self) -> bool {
        self.companies.is_none()
    }

    /// Whether every team seems to have had both engines, so that no game could tell them apart.
    pub(crate) fn are_partners(&self) -> bool {
        let [apart, together] = self.like_partners;
        apart == 0 && together >= PAIRS_TO_SHOW_PARTNERS
    }

    /// The same, or whether its first few pairs look so.
    pub(crate) fn may_be_partners(&self) -> bool {
        let is_early = self.pairs() < PAIRS_TO_SHOW_PARTNERS;
        self.are_partners()
            || (is_early && matches!(self.like_partners, [0, together] if together > 0))
    }

    /// Whether its two engines only played the same field.
    pub(crate) fn is_between_challengers(&self) -> bool {
        self.weight() == 0.0
    }

    /// What each of its samples counts for in a list, beside those of the pairings that share its games.
    fn weight(&self) -> f64 {
        self.companies.as_ref().map_or(1.0, |companies| companies.weight())
    }

    /// The single games in which the first entrant moved first, less those in which the other did.
    pub(crate) fn extra_first_moves(&self) -> i64 {
        let [_, first, second] = self.tally().sizes();
        first as i64 - second as i64
    }

    /// Whether one engine had the first side so much more often that it must be allowed for.
    pub(crate) fn has_unequal_sides(&self) -> bool {
        self.extra_first_moves().abs() > MOST_EXTRA_FIRST_MOVES
    }

    /// Whether each engine had one side only, so that the side's advantage cannot be told from strength.
    pub(crate) fn is_one_sided(&self) -> bool {
        self.has_unequal_sides() && matches!(self.tally().sizes(), [0, 0, _] | [0, _, 0])
    }

    /// The number of independent pairs that would prove as much of a quantity, if `all` are its samples.
    fn effective_pairs(&self, quantity: Quantity, all: &Samples) -> f64 {
        let clusters = self.starts.clusters(quantity, all);
        let by_results = clusters.map_or(all.total(), |clusters| clusters.effective_samples());
        let share = all.total() / self.pairs() as f64;
        self.plays.most_pairs().map_or(by_results, |pairs| by_results.min(share * pairs as f64))
    }

    /// What each pair of the samples counts for, from 0 to 1.
    pub(crate) fn discount(&self, scale: Scale) -> f64 {
        if self.is_steady() {
            return 1.0;
        }
        let all = self.all.samples(scale);
        self.effective_pairs(Quantity::Result(scale), &all) / all.total()
    }

    /// The discounted samples in which neither engine moved first more often, then those in which
    /// the first entrant did, and those in which the other did.
    fn by_side(&self, scale: Scale) -> [Samples; 3] {
        let discount = self.discount(scale);
        self.tally().by_side(scale).map(|samples| {
            let total = discount * samples.total();
            samples.worth(total)
        })
    }

    /// The samples that every figure of the pairing is made from. If the engines had the sides
    /// unequally often, the two sides are given the same weight.
    pub(crate) fn samples(&self, scale: Scale) -> Samples {
        let [fair, mut first, mut second] = self.by_side(scale);
        if self.has_unequal_sides() && !self.is_one_sided() {
            // The mean of the two sides' means is as certain as one of twice so many samples.
            let each = 2.0 * first.total() * second.total() / (first.total() + second.total());
            first = first.worth(each);
            second = second.worth(each);
        }
        fair.merged(first).merged(second)
    }

    /// Its results by both measures, if it has margins and nobody has chosen a measure, or if it goes
    /// by margins without a range. Margins up to `largest_seen` have been seen in the run.
    pub(crate) fn stakes(&self, measuring: Measuring, largest_seen: f64) -> Option<Stakes> {
        let is_open = measuring.measure.is_none() && self.largest_margin > 0.0;
        let is_unbounded = measuring.is_by_margin() && measuring.largest_margin.is_none();
        let gave_up_more = [self.given_up > SAME_SHARE, self.given_up < -SAME_SHARE];
        (is_open || is_unbounded).then(|| Stakes {
            gave_up_more: is_unbounded.then_some(gave_up_more),
            scores: self.samples(Scale::Score),
            margins: self.samples(measuring.margin_scale(largest_seen)),
            sizes: self.sizes,
            pairs: self.pairs(),
            games_per_sample: self.games_per_sample(),
        })
    }

    /// Whether one engine has won every game that had a margin.
    pub(crate) fn has_one_sided_margins(&self) -> bool {
        self.sizes.are_one_sided()
    }

    /// The scores of whoever moved first, in the pairs in which both engines did.
    fn first_side(&self) -> Samples {
        let samples = Samples::from(self.tally().first_side);
        if self.is_steady() || samples.total() == 0.0 {
            return samples;
        }
        let total = self.effective_pairs(Quantity::FirstSide, &samples);
        samples.worth(total)
    }

    /// What more pairs from the same book could add, once it is clear that there is a limit.
    pub(crate) fn room(&self, scale: Scale) -> Option<Room> {
        let has_come_round = self.starts.have_come_round();
        let runs_dry = self.plays.have_run_dry();
        if !(has_come_round || runs_dry) {
            return None;
        }
        let now = self.discount(scale) * self.tally().scores().total() as f64;
        if runs_dry {
            return Some(Room { now, most: now });
        }
        let clusters = self.starts.clusters(Quantity::Result(scale), &self.all.samples(scale))?;
        let most = clusters.most_effective_samples().filter(|_| !self.is_steady())?;
        Some(Room { now, most: most.max(now) })
    }

    /// Its samples as a list takes them, between the engines with these numbers.
    fn encounter(&self, engines: [usize; 2], scale: Scale) -> Encounter {
        Encounter { engines, samples: self.samples(scale), side: self.side() }
    }

    fn side(&self) -> f64 {
        if self.is_one_sided() { self.extra_first_moves().signum() as f64 } else { 0.0 }
    }

    /// Its results by start, unless it says nothing of other starts anyway.
    fn by_start(&self, engines: [usize; 2], scale: Scale) -> Vec<StartResult> {
        if self.starts.each(scale).nth(1).is_none() || self.holds_only_for_its_starts() {
            return Vec::new();
        }
        self.surpluses(&self.starts, engines, scale)
    }

    fn by_round(&self, engines: [usize; 2], scale: Scale) -> Vec<StartResult> {
        let rounds = self.companies.as_ref().map(|companies| &companies.rounds);
        rounds.map_or(Vec::new(), |rounds| self.surpluses(rounds, engines, scale))
    }

    /// Whether it has so many independent samples that their scatter can be trusted by itself.
    fn has_many_rounds(&self, scale: Scale) -> bool {
        let samples = self.samples(scale).total();
        samples >= MANY_ROUNDS && samples >= INDEPENDENT * self.pairs() as f64
    }

    fn surpluses(&self, clusters: &Starts, engines: [usize; 2], scale: Scale) -> Vec<StartResult> {
        let mean = self.all.samples(scale).mean();
        let weight = self.weight() * self.samples(scale).total() / self.pairs() as f64;
        let result = |(start, pairs, own): (u64, f64, f64)| StartResult {
            start,
            engines,
            side: self.side(),
            surplus: weight * pairs * (own - mean),
        };
        clusters.each(scale).map(result).collect()
    }
}

/// The independent pairs that a pairing is worth, and the most that its book can make it worth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub(crate) now: f64,
    pub(crate) most: f64,
}

impl Room {
    pub(crate) fn is_used_up(self) -> bool {
        self.now >= USED_UP * self.most
    }

    /// About what one more pair would add.
    pub(crate) fn next_pair(self) -> f64 {
        (1.0 - self.now / self.most).powi(2)
    }
}

/// The scores of whoever moved first in any of these pairings, discounted for the starts that they share.
pub(crate) fn first_side(pairings: &[&Evidence]) -> Samples {
    let merged =
        |each: Vec<Samples>| each.into_iter().fold(Samples::new(Scale::Score), Samples::merged);
    let apart = merged(pairings.iter().map(|own| own.first_side()).collect());
    let shows_all =
        |own: &&Evidence| own.starts.are_all_known() && own.all.first_side.total() == own.pairs();
    if pairings.len() < 2 || !pairings.iter().all(shows_all) {
        return apart;
    }
    let all = merged(pairings.iter().map(|own| own.all.first_side.into()).collect());
    let clusters = first_side_clusters(pairings.iter().map(|own| &own.starts), &all);
    let total = clusters.map_or(f64::INFINITY, |clusters| clusters.effective_samples());
    let total = total.min(apart.total());
    apart.worth(total)
}

/// The results of so many engines, from the evidence of each two that met.
pub(crate) fn field<'a>(
    engines: usize,
    pairings: impl Iterator<Item = ([usize; 2], &'a Evidence)> + Clone,
    scale: Scale,
) -> Field {
    let pairings =
        pairings.filter(|(_, evidence)| evidence.pairs() > 0 && !evidence.is_between_challengers());
    let mut extra_first_moves = vec![0; engines];
    for ([first, second], evidence) in pairings.clone() {
        extra_first_moves[first] += evidence.extra_first_moves();
        extra_first_moves[second] -= evidence.extra_first_moves();
    }
    let has_unequal_sides =
        extra_first_moves.iter().any(|extra| extra.abs() > MOST_EXTRA_FIRST_MOVES)
            || pairings.clone().any(|(_, evidence)| evidence.has_unequal_sides());
    let by_side = pairings.clone().flat_map(|(engines, evidence)| {
        let each = evidence.by_side(scale).into_iter().zip([0.0, 1.0, -1.0]);
        let played = each.filter(|(samples, _)| samples.total() > 0.0);
        played.map(move |(samples, side)| {
            let total = evidence.weight() * samples.total();
            Encounter { engines, samples: samples.worth(total), side }
        })
    });
    let share_games = pairings.clone().any(|(_, evidence)| evidence.weight() < 1.0);
    let several = pairings.clone().filter(|_| engines > 2);
    Field {
        shared: Shared {
            by_start: several
                .clone()
                .flat_map(|(engines, own)| own.by_start(engines, scale))
                .collect(),
            by_round: several
                .clone()
                .flat_map(|(engines, own)| own.by_round(engines, scale))
                .collect(),
            has_many_rounds: several
                .clone()
                .all(|(_, own)| own.companies.is_some() && own.has_many_rounds(scale)),
        },
        engines,
        scale,
        weighted: (has_unequal_sides || share_games).then(|| by_side.collect()),
        pairings: pairings.map(|(engines, evidence)| evidence.encounter(engines, scale)).collect(),
    }
}
