//! A file format whose reader goes on after a bad record.

use super::{Annotations, Entry, EntrySink, Reading, Tags};
use crate::{Format, FormatInfo, Game, GameRecord, Invalid};

type Read<G> = dyn Fn(&G, &[u8], Reading, &mut EntrySink) -> Result<(), Invalid> + Send + Sync;
type Write<G> =
    dyn Fn(&G, &GameRecord, &Tags, &Annotations) -> Result<String, Invalid> + Send + Sync;

/// A format for books and game records. Unlike a plain [`Format`], it can pass over bad records,
/// leave the later moves of a game unread, and carry [`Tags`].
pub struct ArchiveFormat<G: Game> {
    pub(crate) info: FormatInfo,
    pub(crate) read: Box<Read<G>>,
    pub(crate) write: Option<Box<Write<G>>>,
}

impl<G: Game> ArchiveFormat<G> {
    /// A format with its name, its extensions in lower case, and its reader. The reader itself
    /// fails only if the sink does, or if the file as a whole is of another kind.
    pub fn new(
        name: &'static str,
        extensions: &'static [&'static str],
        read: impl Fn(&G, &[u8], Reading, &mut EntrySink) -> Result<(), Invalid> + Send + Sync + 'static,
    ) -> Self {
        let info =
            FormatInfo { name, extensions, writable: false, by_line: false, only_openings: false };
        Self { info, read: Box::new(read), write: None }
    }

    /// Lets games be exported. The writer gives one record, ending in a line break.
    #[must_use]
    pub fn writer(
        self,
        write: impl Fn(&G, &GameRecord, &Tags) -> Result<String, Invalid> + Send + Sync + 'static,
    ) -> Self {
        self.annotating_writer(move |game, record, tags, _| write(game, record, tags))
    }

    /// Says that each line is a record by itself, unless it is blank or starts with `#`. A large
    /// book in such a format is read only as far as it is played.
    #[must_use]
    pub fn by_line(mut self) -> Self {
        self.info.by_line = true;
        self
    }

    /// Says that the format holds no games. In a folder, its files yield to those of other formats.
    #[must_use]
    pub fn only_openings(mut self) -> Self {
        self.info.only_openings = true;
        self
    }

    /// As [`ArchiveFormat::writer`], for a format with a place for [`Annotations`].
    #[must_use]
    pub fn annotating_writer(
        mut self,
        write: impl Fn(&G, &GameRecord, &Tags, &Annotations) -> Result<String, Invalid>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.info.writable = true;
        self.write = Some(Box::new(write));
        self
    }
}

impl<G: Game> From<Format<G>> for ArchiveFormat<G> {
    fn from(Format { name, extensions, read, write }: Format<G>) -> Self {
        let format = Self::new(name, extensions, move |game, bytes, reading, sink| {
            read(game, bytes, reading.detail, &mut |place, mut record| {
                record.moves.truncate(reading.plies);
                sink(Ok(Entry::new(place, record)))
            })
        });
        match write {
            Some(write) => format.writer(move |game, record, _| write(game, record)),
            None => format,
        }
    }
}
