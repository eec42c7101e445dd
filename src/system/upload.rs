//! Files as somebody else has handed them in: a folder, a zip archive or a single file.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use zip::ZipArchive;

use super::files::path_text;
use super::hash::{hashed, short_hash};

const MOST_FILES: usize = 10_000;
/// What archivers, file managers, git and Python leave behind.
const LITTER: [&str; 6] =
    ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", "__pycache__"];
/// The extensions of reports and the like, which are often handed in beside a project.
const DOCUMENTS: [&str; 10] =
    ["pdf", "doc", "docx", "odt", "rtf", "ppt", "pptx", "md", "rst", "tex"];

/// A list of files that is within the limits. Making it reads none of their contents.
#[derive(Clone)]
pub(crate) struct Upload {
    path: PathBuf,
    files: Vec<Member>,
}

#[derive(Clone)]
struct Member {
    /// Its path within the upload.
    name: PathBuf,
    bytes: u64,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    File(PathBuf),
    /// A link with this target.
    Link(PathBuf),
    /// The archive's entry with this index.
    Packed(usize),
}

pub(crate) fn is_litter(name: &Path) -> bool {
    name.iter().any(|part| LITTER.iter().any(|litter| part == *litter))
}

pub(crate) fn is_zip(path: &Path) -> bool {
    path.is_file() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"))
}

/// Whether a file is meant for people to read, and so says nothing of where a project's top is.
pub(crate) fn is_document(name: &Path) -> bool {
    let is_among = |part: Option<&OsStr>, words: &[&str]| {
        part.is_some_and(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
    };
    is_among(name.extension(), &DOCUMENTS)
        || is_among(name.file_name(), &["readme", "readme.txt", "report.txt", "license"])
}

impl Upload {
    /// `most_bytes` bounds both an archive and all that it holds.
    pub(crate) fn open(path: &Path, most_bytes: u64) -> io::Result<Self> {
        let check_size = |bytes: u64, state: &str| {
            if bytes <= most_bytes {
                return Ok(());
            }
            let [size, most] = [bytes, most_bytes].map(ByteSize);
            Err(io::Error::other(format!("it has {size}{state}, and `contest.size` allows {most}")))
        };
        let (mut files, state) = if path.is_dir() {
            (list_folder(path)?, "")
        } else if is_zip(path) {
            check_size(path.metadata()?.len(), "")?;
            (list_archive(path)?, " when unpacked")
        } else {
            let name = path.file_name().unwrap_or_default().into();
            let origin = Origin::File(path.to_owned());
            (vec![Member { name, bytes: path.metadata()?.len(), origin }], "")
        };
        check_size(files.iter().map(|file| file.bytes).fold(0, u64::saturating_add), state)?;
        files.sort_by_key(|file| (file.name.iter().count(), file.name.clone()));
        Ok(Self { path: path.to_owned(), files })
    }

    /// The files without the folders that hold all but the documents, as those of most archives do.
    pub(crate) fn tidied(self) -> Self {
        let names = || self.names().filter(|name| !is_document(name));
        let holds_all = |folder: &&Path| names().all(|name| name.starts_with(folder));
        let wrapper = names().next().and_then(|first| first.ancestors().skip(1).find(holds_all));
        self.within(wrapper.unwrap_or(Path::new("")))
    }

    /// The files in one of its folders, with names that are UTF-8, so that a command can name them.
    pub(crate) fn within(&self, folder: &Path) -> Self {
        let inner = |file: &Member| {
            let name = path_text(file.name.strip_prefix(folder).ok()?).into();
            Some(Member { name, ..file.clone() })
        };
        Self { path: self.path.clone(), files: self.files.iter().filter_map(inner).collect() }
    }

    /// The paths of its files, those in the outermost folders first.
    pub(crate) fn names(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.name.as_path())
    }

    /// The contents of a small file, if there is one of this name.
    pub(crate) fn read(&self, name: &str, most_bytes: u64) -> io::Result<Option<Vec<u8>>> {
        let Some(file) = self.files.iter().find(|file| file.name == Path::new(name)) else {
            return Ok(None);
        };
        if file.bytes > most_bytes {
            return Err(io::Error::other(format!("its {name} is over {}", ByteSize(most_bytes))));
        }
        let mut contents = Vec::new();
        file.copy(&mut self.archive()?, &mut contents).map(|()| Some(contents))
    }

    /// A text that changes whenever any of the files does.
    pub(crate) fn digest(&self) -> io::Result<String> {
        let sha256 =
            |path| hashed(path).map(|it| it.sha256).map_err(|it| io::Error::other(it.reason));
        let mut lines = Vec::from_iter(is_zip(&self.path).then(|| sha256(&self.path)).transpose()?);
        for Member { name, origin, .. } in &self.files {
            match origin {
                Origin::File(path) => lines.push(format!("{name:?} {}", sha256(path)?)),
                Origin::Link(target) => lines.push(format!("{name:?} {target:?}")),
                Origin::Packed(_) => lines.push(format!("{name:?}")),
            }
        }
        Ok(short_hash(&lines.join("\n"), 32))
    }

    /// Fills an empty folder. Every file is executable, since many archives do not say which are.
    pub(crate) fn copy_to(&self, folder: &Path) -> io::Result<()> {
        let mut archive = self.archive()?;
        for file in &self.files {
            let path = folder.join(&file.name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            if path.symlink_metadata().is_ok() {
                let name = path_text(&file.name);
                return Err(io::Error::other(format!(
                    "two of them are read as {name}; rename one"
                )));
            } else if let Origin::Link(target) = &file.origin {
                symlink(target, path)?;
            } else {
                let mut copy =
                    OpenOptions::new().write(true).create_new(true).mode(0o755).open(path)?;
                file.copy(&mut archive, &mut copy)?;
            }
        }
        Ok(())
    }

    fn archive(&self) -> io::Result<Option<Archive>> {
        is_zip(&self.path).then(|| open_archive(&self.path)).transpose()
    }
}

type Archive = ZipArchive<BufReader<File>>;

impl Member {
    fn copy(&self, archive: &mut Option<Archive>, to: &mut impl io::Write) -> io::Result<()> {
        let name = path_text(&self.name);
        let contents: Box<dyn Read> = match (&self.origin, archive) {
            (Origin::File(path), _) => Box::new(File::open(path)?),
            (&Origin::Packed(index), Some(archive)) => Box::new(archive.by_index(index)?),
            _ => return Err(io::Error::other(format!("{name} is not a plain file"))),
        };
        // An archive's list may understate a size.
        if io::copy(&mut contents.take(self.bytes + 1), to)? > self.bytes {
            return Err(io::Error::other(format!("{name} is larger than it was said to be")));
        }
        Ok(())
    }
}

fn check_count(files: usize) -> io::Result<()> {
    if files > MOST_FILES {
        return Err(io::Error::other(format!("it has more than {MOST_FILES} files")));
    }
    Ok(())
}

/// Links are not followed, though one to a file counts at that file's size.
fn list_folder(folder: &Path) -> io::Result<Vec<Member>> {
    let mut files = Vec::new();
    let mut pending = vec![PathBuf::new()];
    let mut seen = 0;
    while let Some(inner) = pending.pop() {
        for entry in fs::read_dir(folder.join(&inner))? {
            let entry = entry?;
            seen += 1;
            check_count(seen)?;
            let (name, path, kind) =
                (inner.join(entry.file_name()), entry.path(), entry.file_type()?);
            let bytes = path.metadata().ok().filter(|it| it.is_file()).map_or(0, |it| it.len());
            if is_litter(&name) {
                continue;
            } else if kind.is_dir() {
                pending.push(name);
            } else if kind.is_symlink() {
                files.push(Member { name, bytes, origin: Origin::Link(path.read_link()?) });
            } else if kind.is_file() {
                files.push(Member { name, bytes, origin: Origin::File(path) });
            }
        }
    }
    Ok(files)
}

fn open_archive(path: &Path) -> io::Result<Archive> {
    Ok(ZipArchive::new(BufReader::new(File::open(path)?))?)
}

/// Links are left out, since a later entry could be written through one.
fn list_archive(path: &Path) -> io::Result<Vec<Member>> {
    let mut archive = open_archive(path)?;
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        let Some(name) = entry.enclosed_name() else {
            let name = String::from_utf8_lossy(entry.name_raw());
            return Err(io::Error::other(format!("the path {name} leads out of the archive")));
        };
        if entry.is_file() && !is_litter(&name) {
            files.push(Member { name, bytes: entry.size(), origin: Origin::Packed(index) });
            check_count(files.len())?;
        }
    }
    Ok(files)
}
