//! Where a setting was written, so that an error can point at it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use joust_core::text::{decode, printable, read_file};

use crate::error::{self, Error, Result};
use crate::system::git::{masked, without_logins};

pub(crate) const MAX_FILE_BYTES: u64 = 4 << 20;

/// The texts of files, by their paths.
pub(crate) type Texts = BTreeMap<PathBuf, String>;

#[derive(Debug, Default)]
pub(crate) struct Source {
    /// What to call it in errors; `None` for keys that come from flags.
    pub(crate) label: Option<String>,
    pub(crate) text: String,
    /// The folder that its paths are relative to.
    pub(crate) folder: PathBuf,
    /// Whether it is built into the program, as the files that it names are then too.
    pub(crate) is_bundled: bool,
    /// In a queued test, the files as they were first read. They are not read again.
    pub(crate) pinned: Option<Rc<RefCell<Texts>>>,
}

impl Source {
    /// Text whose paths start at the working folder.
    pub(crate) fn labelled(label: &str, text: String) -> Self {
        Self { label: Some(label.to_owned()), text, ..Self::default() }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::of_bytes(path, &read_file(path, MAX_FILE_BYTES)?)
    }

    /// Whether a file that this one names has been read already, and so need no longer exist.
    pub(crate) fn has_pinned(&self, path: &Path) -> bool {
        self.pinned.as_ref().is_some_and(|texts| texts.borrow().contains_key(path))
    }

    /// Reads a file that this one names.
    pub(crate) fn read_named(&self, path: &Path) -> Result<Self> {
        let Some(texts) = &self.pinned else { return Self::read(path) };
        if !self.has_pinned(path) {
            texts.borrow_mut().insert(path.to_owned(), Self::read(path)?.text);
        }
        let source = Self::of_bytes(path, texts.borrow()[path].as_bytes())?;
        Ok(Self { pinned: self.pinned.clone(), ..source })
    }

    pub(crate) fn of_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        let text = decode(bytes).map_err(|error| error.in_file(path))?;
        // Word processors put in no-break spaces, which TOML refuses in words that mislead.
        let lines: Vec<&str> = text.lines().map(|line| line.trim_matches('\u{a0}')).collect();
        let text = lines.join("\n") + "\n";
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { folder, ..Self::labelled(&path.to_string_lossy(), text) })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) source: Rc<Source>,
    pub(crate) span: Range<usize>,
}

impl Location {
    pub(crate) fn refuse(&self, reason: impl Into<error::Source>) -> Error {
        let source = reason.into();
        let Some(label) = &self.source.label else {
            return Error::Located { excerpt: without_logins(&source.to_string()), source };
        };
        let (reason, text) = (without_logins(&source.to_string()), &masked(&self.source.text));
        let start = text.floor_char_boundary(self.span.start);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(self.span.end).clamp(start, line_end);
        // Later lines of the reason, such as an engine's last words, go below the excerpt.
        let (title, more) = reason.split_once('\n').unwrap_or((&reason, ""));
        let excerpt = Snippet::source(text)
            .path(printable(label))
            .annotation(AnnotationKind::Primary.span(start..end));
        let shown = Renderer::plain().render(&[Level::ERROR.primary_title(title).element(excerpt)]);
        let excerpt = format!("{}\n{more}", shown.trim_start_matches("error: "));
        Error::Located { excerpt: excerpt.trim_end().to_owned(), source }
    }
}
