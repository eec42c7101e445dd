//! `-pgnout`, `-epdout` and `-log`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use joust_core::archive::Tags;
use joust_core::erased::Rules;
use joust_core::{GameRecord, Invalid, Opening};

use super::endings;
use super::outputs::{OutputFile, Outputs};
use crate::error::{Error, Result};
use crate::report::annotations;
use crate::store::StoredGame;
use crate::system::files::create_folder;

pub(super) struct Writer {
    pub(super) path: PathBuf,
    file: File,
    /// Of the whole file, where that is wanted.
    checksum: Option<crc32fast::Hasher>,
}

impl Writer {
    /// Without a path, the file is named as the run is.
    pub(super) fn open(wanted: &OutputFile, run: &str, extension: &str) -> Result<Self> {
        let path = wanted.path.clone().unwrap_or_else(|| format!("{run}.{extension}").into());
        path.parent().map_or(Ok(()), create_folder)?;
        let mut options = File::options();
        options.create(true).write(true).append(!wanted.replaces).truncate(wanted.replaces);
        let file = options.open(&path).map_err(|cause| Error::writing(&path, cause))?;
        Ok(Self { path, file, checksum: None })
    }

    pub(super) fn keep_checksum(&mut self) -> Result<()> {
        let bytes = std::fs::read(&self.path).map_err(|cause| Error::reading(&self.path, cause))?;
        self.checksum.insert(crc32fast::Hasher::new()).update(&bytes);
        Ok(())
    }

    pub(super) fn checksum(&self) -> Option<u32> {
        self.checksum.clone().map(crc32fast::Hasher::finalize)
    }

    pub(super) fn write(&mut self, text: &str) -> Result<()> {
        self.checksum.iter_mut().for_each(|checksum| checksum.update(text.as_bytes()));
        self.file.write_all(text.as_bytes()).map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Copies the run's log and transcript, without the lines of some levels.
    pub(super) fn copy_logs(&mut self, folder: &Path, levels_left_out: &[&str]) -> Result<()> {
        let mut copy = |log: File| -> io::Result<()> {
            let mut out = io::BufWriter::new(&mut self.file);
            for line in BufReader::new(log).lines() {
                let line = line?;
                if !line.split_whitespace().take(3).any(|word| levels_left_out.contains(&word)) {
                    writeln!(out, "{line}")?;
                }
            }
            out.flush()
        };
        let mut logs = ["joust.log", "transcript.log"]
            .iter()
            .filter_map(|name| File::open(folder.join(name)).ok());
        logs.try_for_each(&mut copy).map_err(|cause| Error::writing(&self.path, cause))
    }
}

pub(super) fn pgn(
    game: &StoredGame,
    rules: &dyn Rules,
    outputs: &Outputs,
) -> Result<String, Invalid> {
    let mut annotations = annotations::of(rules, game);
    let mut record = GameRecord {
        event: outputs.event.clone().unwrap_or_else(|| game.record.event.clone()),
        round: (game.pair + 1).to_string(),
        reason: endings::reason(&game.record, &game.cause),
        ..game.record.clone()
    };
    let termination = endings::termination_tag(&game.record, &game.cause).map(str::to_owned);
    let own = [("Site", outputs.site.clone()), ("Termination", termination)];
    annotations
        .headers
        .extend(own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    (annotations.notation, annotations.minimal) = (outputs.notation, outputs.is_minimal);
    // OpenBench would take the words of a second comment for moves.
    annotations.remarks.resize(record.moves.len(), String::new());
    if let Some(last) = annotations.remarks[record.opening_length..].last_mut() {
        last.extend([if last.is_empty() { "" } else { ", " }, &std::mem::take(&mut record.reason)]);
    }
    rules.write_annotated("pgn", &record, &Tags::new(), &annotations)
}

/// The game's last position.
pub(super) fn epd(record: &GameRecord, rules: &dyn Rules) -> Result<String, Invalid> {
    let moves = record.moves.iter().map(|mv| mv.text.clone()).collect();
    let position = rules.open(&Opening { start: record.start.clone(), moves })?.position();
    let fields: Vec<&str> = position.split(' ').collect();
    Ok(format!("{} hmvc {}; fmvn {};\n", fields[..4].join(" "), fields[4], fields[5]))
}
