//! The flags that say what is printed and written, and so are no part of a tournament file.

use std::path::PathBuf;

use joust_core::archive::Notation;

use super::flag::Flag;
use crate::config::Node;
use crate::error::{Error, Result};
use crate::system::own_files;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Fastchess,
    Cutechess,
}

#[derive(Clone, Default)]
pub(super) struct OutputFile {
    /// `None` leaves the name to the run.
    pub(super) path: Option<PathBuf>,
    pub(super) replaces: bool,
}

pub(super) struct Outputs {
    pub(super) style: Style,
    pub(super) counts_pairs: bool,
    pub(super) rating_interval: u32,
    pub(super) score_interval: u32,
    /// Whether a pair's second game is listed first.
    pub(super) is_reversed: bool,
    pub(super) recovers: bool,
    pub(super) pgn: Option<OutputFile>,
    pub(super) epd: Option<OutputFile>,
    pub(super) log: Option<OutputFile>,
    /// The levels of the run's log that are left out of `log`.
    pub(super) levels_left_out: &'static [&'static str],
    pub(super) notation: Notation,
    pub(super) is_minimal: bool,
    pub(super) prints_checksum: bool,
    pub(super) event: Option<String>,
    pub(super) site: Option<String>,
    /// A warning about how the flags were read.
    pub(super) remark: Option<String>,
}

impl Default for Outputs {
    fn default() -> Self {
        Self {
            style: Style::Fastchess,
            counts_pairs: true,
            rating_interval: 10,
            score_interval: 1,
            is_reversed: false,
            recovers: false,
            pgn: None,
            epd: None,
            log: None,
            levels_left_out: &["INFO"],
            notation: Notation::Short,
            is_minimal: false,
            prints_checksum: false,
            event: None,
            site: None,
            remark: None,
        }
    }
}

impl Outputs {
    /// A pair's games in the order in which they are listed.
    pub(super) fn in_order<T>(&self, games: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut games = Vec::from_iter(games);
        if self.is_reversed {
            games.reverse();
        }
        games
    }

    /// Refuses to write to a store, or to a file that the run reads, such as its book.
    pub(super) fn check_apart_from(&self, inputs: &[PathBuf]) -> Result<()> {
        for (flag, file) in [("-pgnout", &self.pgn), ("-epdout", &self.epd), ("-log", &self.log)] {
            let Some(path) = file.as_ref().and_then(|file| file.path.as_ref()) else { continue };
            own_files::check_named(path, inputs.iter().map(PathBuf::as_path))
                .map_err(|error| Error::input(format!("`{flag}`: {error}")))?;
        }
        Ok(())
    }

    /// Some of these flags also need the referee to keep more.
    pub(super) fn read(&mut self, flag: Flag, keys: &mut Node) -> Result<()> {
        match flag.name {
            "-ratinginterval" => self.rating_interval = flag.only()?.count()?,
            "-scoreinterval" => self.score_interval = flag.only()?.count()?,
            "-reverse" => self.is_reversed = flag.switch()?,
            "-recover" => self.recovers = flag.switch()?,
            "-event" => self.event = Some(flag.values.join(" ")),
            "-site" => self.site = Some(flag.values.join(" ")),
            // Every pair is saved, and every warning is on one line.
            "-autosaveinterval" => _ = flag.only()?.count()?,
            "-testEnv" => _ = flag.switch()?,
            "-output" | "-report" | "-crc32" => self.read_choices(flag)?,
            "-pgnout" => self.pgn = Some(self.read_file(flag, keys)?),
            "-epdout" => self.epd = Some(self.read_file(flag, keys)?),
            "-log" => self.log = Some(self.read_file(flag, keys)?),
            "-debug" => {
                return Err(flag.refuse("is not supported; use `-log file=NAME engine=true`"));
            }
            "--compliance" => {
                return Err(flag.refuse("is not supported; `joust check` tries an engine"));
            }
            _ => return Err(flag.refuse("is not supported")),
        }
        Ok(())
    }

    fn read_choices(&mut self, flag: Flag) -> Result<()> {
        for setting in flag.settings()? {
            match (flag.name, setting.key) {
                ("-output", "format") => {
                    self.style = setting.choice(&[
                        ("fastchess", Style::Fastchess),
                        ("cutechess", Style::Cutechess),
                    ])?;
                }
                ("-report", "penta") => self.counts_pairs = setting.is_true()?,
                ("-crc32", "pgn") => self.prints_checksum = setting.is_true()?,
                _ => return Err(setting.unsupported()),
            }
        }
        Ok(())
    }

    fn read_file(&mut self, mut flag: Flag, keys: &mut Node) -> Result<OutputFile> {
        let mut file = OutputFile::default();
        // cutechess names the file without a key.
        if let Some((path, rest)) =
            flag.values.split_first().filter(|(path, _)| !path.contains('='))
        {
            (file.path, flag.values) = (Some(path.into()), rest);
        }
        let (mut figures, mut patterns) = (Vec::new(), Vec::new());
        for setting in flag.settings()? {
            match (flag.name, setting.key) {
                (_, "file") => file.path = Some(setting.value.into()),
                (_, "append") => file.replaces = !setting.is_true()?,
                ("-pgnout", "min") => self.is_minimal = setting.is_true()?,
                ("-pgnout", "match_line") => patterns.push(setting.value),
                ("-pgnout", "notation") => {
                    let notations = [
                        ("san", Notation::Short),
                        ("lan", Notation::Long),
                        ("uci", Notation::Engine),
                    ];
                    self.notation = setting.choice(&notations)?;
                }
                (
                    "-pgnout",
                    "nodes" | "seldepth" | "nps" | "hashfull" | "tbhits" | "pv" | "timeleft"
                    | "latency",
                ) => {
                    figures.extend(setting.is_true()?.then_some(setting.key));
                }
                ("-log", "engine") => keys.set("referee.transcript", setting.is_true()?),
                ("-log", "compress" | "realtime") if !setting.is_true()? => {}
                ("-log", "level") => {
                    let (all, errors) = (&[][..], &["INFO", "WARN"][..]);
                    let levels = [
                        ("trace", all),
                        ("info", all),
                        ("warn", &["INFO"]),
                        ("err", errors),
                        ("fatal", errors),
                    ];
                    self.levels_left_out = setting.choice(&levels)?;
                }
                _ => return Err(setting.unsupported()),
            }
        }
        for (key, list) in [("referee.record", figures), ("referee.record_lines", patterns)] {
            if !list.is_empty() {
                keys.set(key, list);
            }
        }
        Ok(file)
    }
}
