//! End-to-end tests of the `joust` binary.

mod files;
mod resume;
mod statistics;
mod support;
