//! End-to-end tests of the `joust` binary.

mod engines;
mod files;
mod misbehaving;
mod resume;
mod statistics;
mod support;
