//! Opening a file of records, which may be packed as `.gz`, `.zst` or `.zip`.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use super::files::{extension_of, is_hidden, is_wanted, packing_of};
use super::zstd;
use crate::Invalid;
use crate::text::read_file;

type Archive = ZipArchive<BufReader<File>>;
type Unpack = fn(BufReader<&File>, &mut dyn Write) -> io::Result<()>;

enum Source {
    Plain,
    Stream(File, Unpack),
    /// With the number and the size that the archive gives each part.
    Zip(Archive, Vec<(usize, u64)>),
}

/// A file of records, with a part for each file that it unpacks to. Only a `.zip` has several.
pub struct RecordFile {
    names: Vec<PathBuf>,
    source: Source,
    max_bytes: u64,
}

impl RecordFile {
    /// Opens a file, and refuses one that unpacks to more than `max_bytes` before any of that is
    /// kept. Of several files in a `.zip`, those with one of these extensions are taken.
    pub fn open(path: &Path, extensions: &[&str], max_bytes: u64) -> Result<Self, Invalid> {
        let opened = match packing_of(path) {
            None => Ok((vec![path.to_owned()], Source::Plain)),
            Some("zip") => open_zip(path, extensions, max_bytes),
            Some("gz") => open_stream(path, gunzip, max_bytes),
            Some(_) => open_stream(path, zstd::unpack, max_bytes),
        };
        let (names, source) = opened.map_err(|cause| failed(path, &cause))?;
        Ok(Self { names, source, max_bytes })
    }

    /// The parts, in the order of their names. Those of a `.zip` look like `games.zip/1.pgn`.
    pub fn names(&self) -> &[PathBuf] {
        &self.names
    }

    /// The bytes of a part.
    pub fn read(&mut self, part: usize) -> Result<Vec<u8>, Invalid> {
        if let Source::Plain = self.source {
            return read_file(&self.names[part], self.max_bytes);
        }
        let mut bytes = Vec::new();
        self.unpack(part, &mut bytes).map(|()| bytes)
    }

    /// Writes out a part, without holding it in memory if it is packed.
    pub fn unpack(&mut self, part: usize, to: &mut dyn Write) -> Result<(), Invalid> {
        let name = &self.names[part];
        let unpacked = match &mut self.source {
            Source::Plain => to.write_all(&read_file(name, self.max_bytes)?),
            Source::Stream(file, unpack) => unpack_stream(file, *unpack, self.max_bytes, to),
            Source::Zip(archive, members) => unpack_member(archive, members[part], to),
        };
        unpacked.map_err(|cause| failed(name, &cause))
    }
}

fn failed(path: &Path, cause: &io::Error) -> Invalid {
    let advice = match cause.kind() {
        io::ErrorKind::UnexpectedEof => "; it may have been cut short",
        _ => "",
    };
    Invalid::new(format!("cannot unpack the file: {cause}{advice}")).in_file(path)
}

fn over_limit(max_bytes: u64) -> io::Error {
    io::Error::other(format!("unpacked, it is over the limit of {} MiB", max_bytes >> 20))
}

/// A writer that fails once it is given more than `max_bytes`.
struct Limited<'a> {
    to: &'a mut dyn Write,
    written: u64,
    max_bytes: u64,
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len() as u64;
        if self.written > self.max_bytes {
            return Err(over_limit(self.max_bytes));
        }
        self.to.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

/// Copies through a large buffer, with which a decoder is several times as fast.
pub(super) fn copy(from: impl Read, to: &mut dyn Write) -> io::Result<u64> {
    io::copy(&mut BufReader::with_capacity(1 << 18, from), to)
}

fn gunzip(from: BufReader<&File>, to: &mut dyn Write) -> io::Result<()> {
    copy(MultiGzDecoder::new(from), to).map(drop)
}

fn unpack_stream(
    mut file: &File,
    unpack: Unpack,
    max_bytes: u64,
    to: &mut dyn Write,
) -> io::Result<()> {
    file.rewind()?;
    unpack(BufReader::new(file), &mut Limited { to, written: 0, max_bytes })
}

fn open_stream(path: &Path, unpack: Unpack, max_bytes: u64) -> io::Result<(Vec<PathBuf>, Source)> {
    if extension_of(path) == "tar" {
        return Err(io::Error::other("joust reads no tar archive; unpack it, or make it a .zip"));
    }
    let file = File::open(path)?;
    // A stream does not say how large it is, so it is unpacked once just to be measured.
    unpack_stream(&file, unpack, max_bytes, &mut io::sink())?;
    Ok((vec![path.to_owned()], Source::Stream(file, unpack)))
}

struct Member {
    name: PathBuf,
    index: usize,
    bytes: u64,
}

/// An archive and its files that are not hidden, in the order of their names.
fn list_zip(path: &Path) -> io::Result<(Archive, Vec<Member>)> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        // The name is only ever shown, so it does not matter where it leads.
        let name = crate::text::printable(&String::from_utf8_lossy(entry.name_raw()));
        let name = path.join(name.trim_start_matches('/'));
        if entry.is_file() && !is_hidden(&name) {
            members.push(Member { name, index, bytes: entry.size() });
        }
    }
    members.sort_by(|one, other| one.name.cmp(&other.name));
    Ok((archive, members))
}

/// Whether a `.zip` has a file with one of these extensions. One that is damaged may have.
pub(super) fn zip_may_hold(path: &Path, extensions: &[&str]) -> bool {
    let Ok((_, members)) = list_zip(path) else { return true };
    members.iter().any(|member| is_wanted(&member.name, extensions))
}

fn open_zip(
    path: &Path,
    extensions: &[&str],
    max_bytes: u64,
) -> io::Result<(Vec<PathBuf>, Source)> {
    let (archive, mut members) = list_zip(path)?;
    if members.len() != 1 {
        members.retain(|member| is_wanted(&member.name, extensions));
    }
    if members.is_empty() {
        return Err(io::Error::other(match extensions {
            [] => "it must hold exactly one file".to_owned(),
            _ => format!("it holds no .{} file", extensions.join(" or .")),
        }));
    }
    if members.iter().map(|member| member.bytes).fold(0, u64::saturating_add) > max_bytes {
        return Err(over_limit(max_bytes));
    }
    let (names, members) = members.into_iter().map(|it| (it.name, (it.index, it.bytes))).unzip();
    Ok((names, Source::Zip(archive, members)))
}

fn unpack_member(
    archive: &mut Archive,
    (index, bytes): (usize, u64),
    to: &mut dyn Write,
) -> io::Result<()> {
    match copy(archive.by_index(index)?.take(bytes.saturating_add(1)), to)? > bytes {
        true => Err(io::Error::other("it is larger than the archive says")),
        false => Ok(()),
    }
}
