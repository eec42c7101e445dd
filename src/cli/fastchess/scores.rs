//! The running scores, worded and computed as fastchess prints them.

use std::f64::consts::{LN_10, SQRT_2};
use std::path::Path;

use statrs::function::erf::erfc;

use super::outputs::{Outputs, Style};
use crate::competition::Evidence;
use crate::job::PairResult;
use crate::plan::{Definition, Engine};
use crate::report::annotations::time_control;
use crate::stats::{Counts, Scale, Solved, Sprt, Verdict};

const Z95: f64 = 1.959963984540054;

/// One engine's results, over every pair.
#[derive(Clone, Copy, Default)]
struct Results {
    games: Counts,
    pairs: Counts,
    /// The pairs of a win and a loss.
    split_pairs: u64,
}

impl Results {
    fn add(&mut self, pair: &PairResult) {
        pair.game_scores().for_each(|score| self.games.add(score));
        self.pairs.add(pair.score);
        self.split_pairs +=
            u64::from(pair.score == 0.5 && pair.game_scores().any(|score| score == 1.0));
    }
}

/// Figures by the normal approximation, each with half the width of its interval.
struct Strength {
    elo: [f64; 2],
    normalized: [f64; 2],
    los: f64,
    draws: f64,
}

impl Strength {
    fn of(counts: Counts, games_per_sample: f64) -> Self {
        let (total, mean) = (counts.total() as f64, counts.mean());
        let squares = (0..5).map(|cell| counts.0[cell] as f64 * (cell as f64 / 4.0 - mean).powi(2));
        let deviation = (squares.sum::<f64>() / total).sqrt();
        let error = deviation / total.sqrt();
        let with_error = |scale: &dyn Fn(f64) -> f64| {
            [scale(mean), (scale(mean + Z95 * error) - scale(mean - Z95 * error)) / 2.0]
        };
        let lead = (mean - 0.5) / error;
        Self {
            elo: with_error(&|score| -400.0 * (1.0 / score - 1.0).log10()),
            normalized: with_error(&|score| {
                (score - 0.5) / (deviation * games_per_sample.sqrt()) * 800.0 / LN_10
            }),
            los: if lead.is_nan() { lead } else { 50.0 * erfc(-lead / SQRT_2) },
            draws: 100.0 * counts.0[2] as f64 / total,
        }
    }
}

fn fixed(figure: f64) -> String {
    format!("{figure:.2}").to_lowercase()
}

fn with_error(figure: [f64; 2]) -> String {
    figure.map(fixed).join(" +/- ")
}

pub(super) struct Scores<'a> {
    definition: &'a Definition,
    style: Style,
    counts_pairs: bool,
    /// For each engine, its results against each other.
    results: Vec<Vec<Results>>,
    /// The engines of the last pair.
    last: [usize; 2],
    evidence: std::collections::HashMap<[usize; 2], Evidence>,
}

impl<'a> Scores<'a> {
    pub(super) fn new(definition: &'a Definition, outputs: &Outputs) -> Self {
        let (style, engines) = (outputs.style, definition.engines.len());
        let counts_pairs = outputs.counts_pairs
            && style == Style::Fastchess
            && definition.schedule.seats.games() == 2;
        let results = vec![vec![Results::default(); engines]; engines];
        Self {
            definition,
            style,
            counts_pairs,
            results,
            last: [0, 1],
            evidence: Default::default(),
        }
    }

    pub(super) fn counts_pairs(&self) -> bool {
        self.counts_pairs
    }

    pub(super) fn add(&mut self, pair: &PairResult) {
        let index = |name| self.definition.engine_names().position(|own| own == name);
        let [first, second] = pair.names().map(|name| index(name).unwrap_or(0));
        self.last = [first, second];
        self.evidence.entry(self.last).or_default().add(&pair.duel());
        self.results[first][second].add(pair);
        self.results[second][first].add(&pair.clone().reversed());
    }

    /// The pairs that prove nothing new: the replays, or else those that a used-up book has discounted.
    pub(super) fn repeats(&self) -> u64 {
        let repeats = |evidence: &Evidence| match evidence.room(Scale::Score) {
            Some(room) => evidence.pairs() - room.now.round() as u64,
            None => evidence.replays(),
        };
        self.evidence.values().map(repeats).sum()
    }

    fn strength(&self, results: Results) -> Strength {
        if self.counts_pairs {
            Strength::of(results.pairs, 2.0)
        } else {
            Strength::of(results.games, 1.0)
        }
    }

    /// cutechess's line for the last pairing.
    pub(super) fn score(&self) -> String {
        let [first, second] = self.last.map(|engine| &self.definition.engines[engine].name);
        let games = self.results[self.last[0]][self.last[1]].games;
        let ([losses, _, draws, _, wins], mean, total) = (games.0, games.mean(), games.total());
        format!("Score of {first} vs {second}: {wins} - {losses} - {draws}  [{mean:.3}] {total}")
    }

    pub(super) fn ratings(&self, verdict: Option<Verdict>) -> Solved<Vec<String>> {
        let mut lines = match &self.definition.engines[..] {
            [first, second] => self.match_lines([first, second]),
            _ => self.ranking(),
        };
        lines.extend(
            self.definition.goal.sprt().map(|test| self.sprt_line(test, verdict)).transpose()?,
        );
        if self.style == Style::Fastchess {
            lines.insert(0, "-".repeat(50));
            lines.push("-".repeat(50));
        }
        Ok(lines)
    }

    fn match_lines(&self, engines: [&Engine; 2]) -> Vec<String> {
        let Results { games, pairs, split_pairs } = self.results[0][1];
        let Strength { elo, normalized, los, draws } = self.strength(self.results[0][1]);
        let (elo, chances) =
            (with_error(elo), format!("LOS: {} %, DrawRatio: {draws:.2} %", fixed(los)));
        if self.style == Style::Cutechess {
            return vec![format!("Elo difference: {elo}, {chances}")];
        }
        let ([losses, _, draws, _, wins], total) = (games.0, games.total());
        let (points, percent) = (wins as f64 + draws as f64 / 2.0, 100.0 * games.mean());
        let mut lines = vec![
            format!(
                "Results of {} vs {} ({}):",
                engines[0].name,
                engines[1].name,
                self.conditions(engines)
            ),
            format!("Elo: {elo}, nElo: {}", with_error(normalized)),
            chances,
            format!(
                "Games: {total}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({percent:.2} %)"
            ),
        ];
        if self.counts_pairs {
            let ratio = |one: u64, other: u64| fixed(one as f64 / other as f64);
            let cells = pairs.0;
            lines[2] +=
                &format!(", PairsRatio: {}", ratio(cells[3] + cells[4], cells[0] + cells[1]));
            lines.push(format!(
                "Ptnml(0-2): {cells:?}, WL/DD Ratio: {}",
                ratio(split_pairs, cells[2] - split_pairs)
            ));
        }
        lines
    }

    fn conditions(&self, engines: [&Engine; 2]) -> String {
        let option = |engine: &Engine, name, unit| {
            engine.options.get(name).map_or("NULL".to_owned(), |value| format!("{value}{unit}"))
        };
        let [own, other] = engines.map(|engine| {
            let limit = match (engine.limit.depth, engine.limit.nodes) {
                _ if engine.limit.is_timed() => time_control(&engine.limit),
                (Some(depth), _) => format!("{depth} plies"),
                (None, nodes) => format!("{} nodes", nodes.unwrap_or(0)),
            };
            [limit, option(engine, "Threads", "t"), option(engine, "Hash", "MB")]
        });
        let both = own
            .into_iter()
            .zip(other)
            .map(|(own, other)| if own == other { own } else { format!("{own} - {other}") });
        let book = self.definition.openings.file.as_deref().filter(|&file| file != "none");
        let book =
            book.and_then(|file| Some(Path::new(file).file_name()?.to_string_lossy().into_owned()));
        both.chain(book).collect::<Vec<_>>().join(", ")
    }

    fn ranking(&self) -> Vec<String> {
        let total = |against: &Vec<Results>| {
            against.iter().fold(Results::default(), |sum, next| Results {
                games: sum.games.merged(next.games),
                pairs: sum.pairs.merged(next.pairs),
                split_pairs: 0,
            })
        };
        let names = self.definition.engines.iter().map(|engine| &engine.name);
        let width = names.clone().map(String::len).fold(25, usize::max);
        let mut rows: Vec<_> = names.zip(self.results.iter().map(total)).collect();
        let order = |results: &Results| results.games.mean().max(-1.0);
        rows.sort_by(|(_, one), (_, other)| order(other).total_cmp(&order(one)));
        let line = |rank: &str, name: &str, cells: [String; 7], pairs: &str| {
            let cells = cells.map(|cell| format!("{cell:>10}")).join(" ");
            let pairs = if self.style == Style::Fastchess {
                format!(" {pairs:>20}")
            } else {
                String::new()
            };
            format!("{rank:>4} {name:<width$} {cells}{pairs}")
        };
        let headings = ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"].map(str::to_owned);
        let ranked = (1..).zip(rows).map(|(rank, (name, results)): (u32, _)| {
            let Strength { elo, normalized, draws, .. } = self.strength(results);
            let ([elo, error], [normalized, normalized_error]) =
                (elo.map(fixed), normalized.map(fixed));
            let [score, draws] = [100.0 * results.games.mean(), draws]
                .map(|share| format!("{share:.1}%").to_lowercase());
            let cells = [
                elo,
                error,
                normalized,
                normalized_error,
                results.games.total().to_string(),
                score,
                draws,
            ];
            let pairs =
                if self.counts_pairs { format!("{:?}", results.pairs.0) } else { String::new() };
            line(&rank.to_string(), name, cells, &pairs)
        });
        std::iter::once(line("Rank", "Name", headings, "Ptnml(0-2)")).chain(ranked).collect()
    }

    fn sprt_line(&self, test: Sprt, verdict: Option<Verdict>) -> Solved<String> {
        let llr =
            test.llr(&self.results[0][1].pairs.into(), self.definition.schedule.seats.games())?;
        let ([lower, upper], Sprt { elo0, elo1, .. }) = (test.bounds(), test);
        let percent = 100.0 * llr / if llr < 0.0 { -lower } else { upper };
        Ok(match self.style {
            Style::Fastchess => {
                format!(
                    "LLR: {llr:.2} ({percent:.1}%) ({lower:.2}, {upper:.2}) [{elo0:.2}, {elo1:.2}]"
                )
            }
            Style::Cutechess => {
                let end =
                    verdict.map_or(String::new(), |verdict| format!(" - {verdict:?} was accepted"));
                format!(
                    "SPRT: llr {llr:.2} ({:.1}%), lbound {lower:.2}, ubound {upper:.2}{end}",
                    percent.abs()
                )
            }
        })
    }
}
