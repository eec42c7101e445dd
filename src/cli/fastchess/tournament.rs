//! fastchess's flags as the keys of a tournament file, with fastchess's defaults.

use super::engines;
use super::flag::{Flag, Setting};
use super::length::{Length, Rounds};
use super::outputs::Outputs;
use crate::config::Node;
use crate::error::{Error, Result};
use crate::system::cores;

const DEFAULT_WAIT_MS: u32 = 60_000;
/// What `-quick` stands for, beside its engines and its book.
const QUICK: &str = "-each tc=10+0.1 -rounds 25000 -recover -output format=cutechess -draw movenumber=30 movecount=8 score=8";

#[derive(Default)]
struct Reader<'a> {
    keys: Node,
    outputs: Outputs,
    engines: Vec<Vec<Setting<'a>>>,
    each: Vec<Setting<'a>>,
    length: Length,
    seeds: u32,
    is_gauntlet: bool,
    keeps_colours: bool,
    waits: Vec<u32>,
}

/// The arguments with any `-quick` spelt out.
pub(super) fn without_shortcut(flags: &[Flag]) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for &flag in flags {
        if flag.name != "-quick" {
            words.extend([flag.name.to_owned()].into_iter().chain(flag.values.to_vec()));
            continue;
        }
        for setting in flag.settings()? {
            let value = setting.value;
            words.extend(match setting.key {
                "cmd" => ["-engine".to_owned(), format!("cmd={value}"), format!("name={value}")],
                "book" => {
                    ["-openings".to_owned(), format!("file={value}"), "order=random".to_owned()]
                }
                _ => return Err(setting.unsupported()),
            });
        }
        words.extend(QUICK.split(' ').chain(["-concurrency", "-2"]).map(str::to_owned));
    }
    Ok(words)
}

/// The keys of the tournament, and the flags that are no part of it.
pub(super) fn read(flags: &[Flag]) -> Result<(Node, Outputs)> {
    let defaults = toml::toml! {
        game.kind = "chess"
        schedule.concurrency = 1
        openings = { file = "none", order = "sequential", keep_repeats = true }
        referee = { max_failures = 0, check_variations = "all" }
    };
    let mut reader = Reader { keys: defaults.into(), seeds: 1, ..Reader::default() };
    flags.iter().try_for_each(|&flag| reader.read(flag))?;
    reader.finish()
}

impl<'a> Reader<'a> {
    fn read(&mut self, flag: Flag<'a>) -> Result<()> {
        let keys = &mut self.keys;
        match flag.name {
            "-engine" => self.engines.push(flag.settings()?),
            "-each" => self.each.extend(flag.settings()?),
            "-games" | "-repeat" | "-rounds" => self.length.read(flag)?,
            "-seeds" => self.seeds = flag.only()?.count()?,
            "-noswap" => self.keeps_colours = flag.switch()?,
            "-tournament" => {
                let kinds = [("roundrobin", false), ("round-robin", false), ("gauntlet", true)];
                self.is_gauntlet = flag.only()?.choice(&kinds)?;
            }
            "-concurrency" => {
                // A number below 1 is that of the cores to leave free.
                let games: i32 = flag.only()?.parse("a whole number")?;
                let spare = || (cores() as i32).saturating_add(games).max(1);
                keys.set("schedule.concurrency", if games > 0 { games } else { spare() });
            }
            // joust never holds the concurrency down.
            "-force-concurrency" => _ = flag.switch()?,
            "-srand" => {
                let seed: u64 = flag.only()?.parse("a whole number")?;
                // A tournament file's integers have 63 bits.
                keys.set("seed", seed.cast_signed() & i64::MAX);
            }
            "-variant" => {
                let variants = [("standard", None), ("fischerandom", Some("chess960"))];
                keys.set_optional("game.variant", flag.only()?.choice(&variants)?);
            }
            "-openings" => {
                self.length.has_policy |=
                    flag.values.iter().any(|word| word.starts_with("policy="));
                read_openings(flag, keys)?;
            }
            "-sprt" => keys.set("sprt", sprt(flag)?),
            "-startup-ms" | "-ucinewgame-ms" | "-ping-ms" => self.waits.push(flag.only()?.count()?),
            "-wait" if flag.only()?.count()? == 0 => {}
            _ if read_referee(flag, keys)? => {}
            _ => self.outputs.read(flag, keys)?,
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(Node, Outputs)> {
        let Rounds { rounds, games, remark } = self.length.rounds()?;
        self.outputs.remark = remark;
        let seats = match (games, self.keeps_colours, self.outputs.is_reversed) {
            (2, false, _) => "swap",
            (1, false, false) => "alternate",
            (1, true, false) => "first",
            (1, true, true) => "second",
            (2, true, _) => return Err(Error::input("`-noswap` needs `-games 1`")),
            (1, false, true) => {
                return Err(Error::input("`-reverse` with `-games 1` needs `-noswap`"));
            }
            _ => return Err(Error::input("`-games` must be 1 or 2; `-rounds` sets the length")),
        };
        let keys = &mut self.keys;
        keys.set("schedule.seats", seats);
        // An SPRT of no rounds goes on until it has a verdict.
        let is_endless = rounds == 0 && keys.get("sprt").is_some();
        keys.set("schedule.pairs", if is_endless { 500_000 } else { rounds });
        if self.is_gauntlet && (self.seeds as usize) + 1 < self.engines.len() {
            if self.seeds != 1 {
                let reason = "`-seeds` must be 1, as challengers in a gauntlet do not meet";
                return Err(Error::input(reason));
            }
            keys.set("schedule.format", "gauntlet");
        }
        if keys.get("referee.tablebases").is_some_and(|tables| tables.get("path").is_none()) {
            return Err(Error::input("`-tbpieces`, `-tbignore50` and `-tbadjudicate` need `-tb`"));
        }
        let wait = self.waits.into_iter().max().unwrap_or(DEFAULT_WAIT_MS);
        let (engines, margin) = engines::tables(&self.engines, &self.each, wait)?;
        // fastchess rounds each move's time down to a millisecond.
        keys.set("referee.time_margin", format!("{}ms", u64::from(margin) + 1));
        keys.set("engine", engines);
        Ok((self.keys, self.outputs))
    }
}

fn read_openings(flag: Flag, keys: &mut Node) -> Result<()> {
    for setting in flag.settings()? {
        let path = format!("openings.{}", setting.key);
        match setting.key {
            "file" | "format" | "order" => keys.set(&path, setting.value),
            "plies" if setting.value == "-1" => keys.set_optional(&path, None::<u32>),
            "plies" | "start" => keys.set(&path, setting.count()?),
            "policy" => setting.choice(&[("round", ())])?,
            _ => return Err(setting.unsupported()),
        }
    }
    Ok(())
}

fn sprt(flag: Flag) -> Result<Node> {
    let mut sprt = Node::default();
    sprt.set("elo0", 0.0);
    sprt.set("elo1", 0.0);
    let models = [("normalized", "normalized"), ("logistic", "logistic")];
    for setting in flag.settings()? {
        match setting.key {
            "elo0" | "elo1" | "alpha" | "beta" => sprt.set(setting.key, setting.real()?),
            "model" => sprt.set("model", setting.choice(&models)?),
            _ => return Err(setting.unsupported()),
        }
    }
    Ok(sprt)
}

/// Reads a flag if it is one of `[referee]`, and says whether it was.
fn read_referee(flag: Flag, keys: &mut Node) -> Result<bool> {
    match flag.name {
        "-draw" => keys.set("referee.draw", adjudication(flag)?),
        "-resign" => keys.set("referee.resign", adjudication(flag)?),
        "-maxmoves" => keys.set("referee.move_limit", 2 * i64::from(flag.only()?.count()?)),
        "-tb" => keys.set("referee.tablebases.path", flag.only()?.value),
        "-tbpieces" => keys.set_optional("referee.tablebases.pieces", flag.only()?.limit()?),
        "-tbignore50" => keys.set("referee.tablebases.fifty_moves", !flag.switch()?),
        "-tbadjudicate" => {
            let results = [("BOTH", "both"), ("WIN_LOSS", "wins"), ("DRAW", "draws")];
            keys.set("referee.tablebases.results", flag.only()?.choice(&results)?);
        }
        "-check-mate-pvs" => keys.set("referee.check_variations", flag.switch().map(|_| "mates")?),
        "-strict" => keys.set("referee.strict", flag.switch()?),
        "-use-affinity" if flag.values.is_empty() => keys.set("referee.pin", true),
        "-use-affinity" => {
            return Err(flag.refuse("takes no list of CPUs; choose them with `taskset`"));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// The rule of `-draw` or `-resign`.
fn adjudication(flag: Flag) -> Result<Node> {
    let mut rule = Node::default();
    rule.set("score", 0);
    rule.set("moves", 1);
    match flag.name {
        "-draw" => rule.set("reset", true),
        _ => rule.set("two_sided", false),
    }
    for setting in flag.settings()? {
        match (flag.name, setting.key) {
            (_, "score") => rule.set("score", f64::from(setting.count()?) / 100.0),
            (_, "movecount") => rule.set("moves", setting.count()?),
            ("-draw", "movenumber") => rule.set("after_move", setting.count()?),
            ("-resign", "twosided") => {
                rule.set("two_sided", setting.is_true()?);
                rule.set_optional("magnitude", setting.is_true()?.then_some(true));
            }
            _ => return Err(setting.unsupported()),
        }
    }
    Ok(rule)
}
