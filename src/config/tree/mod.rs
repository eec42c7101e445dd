//! The keys of a tournament as they were written, and the shape that they must have.

mod building;
pub(super) mod keys;
mod node;
pub(super) mod overrides;
mod shape;
mod source;

pub(super) use self::node::Item;
pub(crate) use self::node::Node;
pub(super) use self::shape::MAX_ENTRIES;
pub(super) use self::source::{MAX_FILE_BYTES, Source, Texts};

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Tournament,
    Engine,
}

/// The JSON schema of a kind of file.
pub(crate) fn schema(file: FileKind) -> serde_json::Value {
    let (shape, title) = match file {
        FileKind::Tournament => (keys::TOURNAMENT, "joust tournament"),
        FileKind::Engine => (keys::ENGINE, "joust engine"),
    };
    let mut schema = shape.schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = title.into();
    schema
}
