//! fastchess's flags as a tournament file, with fastchess's defaults.

use serde_json::{Value, json};

use super::engines;
use super::flag::{Flag, Setting};
use super::outputs::Outputs;
use crate::cli::quick_match::without_nulls;
use crate::error::{Error, Result};
use crate::system::cores;

const DEFAULT_WAIT_MS: u32 = 60_000;
/// What `-quick` stands for, beside its engines and its book.
const QUICK: &str = "-each tc=10+0.1 -rounds 25000 -recover -output format=cutechess -draw movenumber=30 movecount=8 score=8";

pub(super) struct Tournament {
    /// The text of the file.
    pub(super) file: String,
    pub(super) outputs: Outputs,
}

#[derive(Default)]
struct Reader<'a> {
    file: Value,
    outputs: Outputs,
    engines: Vec<Vec<Setting<'a>>>,
    each: Vec<Setting<'a>>,
    games: u32,
    rounds: u32,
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

pub(super) fn read(flags: &[Flag]) -> Result<Tournament> {
    let file = json!({
        "seed": null,
        "game": {"kind": "chess"},
        "schedule": {"concurrency": 1},
        "openings": {"file": "none", "order": "sequential", "keep_repeats": true},
        "referee": {"max_failures": 0, "check_variations": "all"},
    });
    let mut reader = Reader { file, games: 2, rounds: 2, seeds: 1, ..Reader::default() };
    flags.iter().try_for_each(|&flag| reader.read(flag))?;
    reader.finish()
}

impl<'a> Reader<'a> {
    fn read(&mut self, flag: Flag<'a>) -> Result<()> {
        let file = &mut self.file;
        match flag.name {
            "-engine" => self.engines.push(flag.settings()?),
            "-each" => self.each.extend(flag.settings()?),
            "-games" => self.games = flag.only()?.count()?,
            "-repeat" if flag.values.is_empty() => self.games = 2,
            "-repeat" => self.games = flag.only()?.count()?,
            "-rounds" => self.rounds = flag.only()?.count()?,
            "-seeds" => self.seeds = flag.only()?.count()?,
            "-noswap" => self.keeps_colours = flag.switch()?,
            "-tournament" => {
                let kinds = [("roundrobin", false), ("round-robin", false), ("gauntlet", true)];
                self.is_gauntlet = flag.only()?.choice(&kinds)?;
            }
            "-concurrency" => {
                let games: i32 = flag.only()?.parse("a whole number")?;
                let spare = || (cores() as i32).saturating_add(games).max(1);
                file["schedule"]["concurrency"] = json!(if games > 0 { games } else { spare() });
            }
            // joust never holds the concurrency down.
            "-force-concurrency" => _ = flag.switch()?,
            // A tournament file's integers have 63 bits.
            "-srand" => {
                file["seed"] = json!(flag.only()?.parse::<u64>("a whole number")? & (u64::MAX >> 1))
            }
            "-variant" => {
                let variants = [("standard", None), ("fischerandom", Some("chess960"))];
                file["game"]["variant"] = json!(flag.only()?.choice(&variants)?);
            }
            "-openings" => read_openings(flag, &mut file["openings"])?,
            "-sprt" => file["sprt"] = sprt(flag)?,
            "-startup-ms" | "-ucinewgame-ms" | "-ping-ms" => self.waits.push(flag.only()?.count()?),
            "-wait" if flag.only()?.count()? == 0 => {}
            _ if read_referee(flag, &mut file["referee"])? => {}
            _ => self.outputs.read(flag, &mut file["referee"])?,
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Tournament> {
        // fastchess takes cutechess's `-games 100` in this way.
        if self.games > 2 {
            std::mem::swap(&mut self.games, &mut self.rounds);
        }
        let seats = match (self.games, self.keeps_colours, self.outputs.is_reversed) {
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
        let file = &mut self.file;
        file["schedule"]["seats"] = json!(seats);
        // An SPRT of no rounds goes on until it has a verdict.
        let is_endless = self.rounds == 0 && !file["sprt"].is_null();
        file["schedule"]["pairs"] = json!(if is_endless { 500_000 } else { self.rounds });
        if self.is_gauntlet && (self.seeds as usize) + 1 < self.engines.len() {
            if self.seeds != 1 {
                return Err(Error::input(
                    "`-seeds` must be 1, as challengers in a gauntlet do not meet",
                ));
            }
            file["schedule"]["format"] = json!("gauntlet");
        }
        if file["referee"].get("tablebases").is_some_and(|tables| tables.get("path").is_none()) {
            return Err(Error::input("`-tbpieces`, `-tbignore50` and `-tbadjudicate` need `-tb`"));
        }
        let wait = self.waits.into_iter().max().unwrap_or(DEFAULT_WAIT_MS);
        let (mut engines, margin) = engines::tables(&self.engines, &self.each, wait)?;
        engines.iter_mut().for_each(without_nulls);
        // fastchess rounds each move's time down to a millisecond.
        file["referee"]["time_margin"] = json!(format!("{}ms", u64::from(margin) + 1));
        file["engine"] = json!(engines);
        without_nulls(file);
        let file = toml::to_string(file).map_err(|cause| Error::input(cause.to_string()))?;
        Ok(Tournament { file, outputs: self.outputs })
    }
}

fn read_openings(flag: Flag, openings: &mut Value) -> Result<()> {
    for setting in flag.settings()? {
        match setting.key {
            "file" | "format" | "order" => openings[setting.key] = json!(setting.value),
            "plies" | "start" => openings[setting.key] = json!(setting.count()?),
            "policy" => setting.choice(&[("round", ())])?,
            _ => return Err(setting.unsupported()),
        }
    }
    Ok(())
}

fn sprt(flag: Flag) -> Result<Value> {
    let mut sprt = json!({"elo0": 0.0, "elo1": 0.0});
    for setting in flag.settings()? {
        sprt[setting.key] = match setting.key {
            "elo0" | "elo1" | "alpha" | "beta" => json!(setting.real()?),
            "model" => {
                json!(setting.choice(&[("normalized", "normalized"), ("logistic", "logistic")])?)
            }
            _ => return Err(setting.unsupported()),
        };
    }
    Ok(sprt)
}

/// Whether the flag was one of `[referee]`.
fn read_referee(flag: Flag, referee: &mut Value) -> Result<bool> {
    match flag.name {
        "-draw" => {
            referee["draw"] = adjudication(flag, json!({"score": 0, "moves": 1, "reset": true}))?
        }
        "-resign" => {
            referee["resign"] =
                adjudication(flag, json!({"score": 0, "moves": 1, "two_sided": false}))?
        }
        "-maxmoves" => referee["move_limit"] = json!(2 * u64::from(flag.only()?.count()?)),
        "-tb" => referee["tablebases"]["path"] = json!(flag.only()?.value),
        "-tbpieces" => {
            referee["tablebases"]["pieces"] =
                json!(Some(flag.only()?.count()?).filter(|&pieces| pieces > 0))
        }
        "-tbignore50" => referee["tablebases"]["fifty_moves"] = json!(!flag.switch()?),
        "-tbadjudicate" => {
            let results = [("BOTH", "both"), ("WIN_LOSS", "wins"), ("DRAW", "draws")];
            referee["tablebases"]["results"] = json!(flag.only()?.choice(&results)?);
        }
        "-check-mate-pvs" => referee["check_variations"] = json!(flag.switch().map(|_| "mates")?),
        "-strict" => referee["strict"] = json!(flag.switch()?),
        "-use-affinity" if flag.values.is_empty() => referee["pin"] = json!(true),
        "-use-affinity" => {
            return Err(flag.refuse("takes no list of CPUs; choose them with `taskset`"));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn adjudication(flag: Flag, mut rule: Value) -> Result<Value> {
    for setting in flag.settings()? {
        match (flag.name, setting.key) {
            (_, "score") => rule["score"] = json!(f64::from(setting.count()?) / 100.0),
            (_, "movecount") => rule["moves"] = json!(setting.count()?),
            ("-draw", "movenumber") => rule["after_move"] = json!(setting.count()?),
            ("-resign", "twosided") => {
                rule["two_sided"] = json!(setting.is_true()?);
                rule["magnitude"] = json!(setting.is_true()?.then_some(true));
            }
            _ => return Err(setting.unsupported()),
        }
    }
    Ok(rule)
}
