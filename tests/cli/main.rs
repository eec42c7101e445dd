//! End-to-end tests of the `joust` binary.

mod bridge;
mod cluster;
mod comparison;
mod engines;
mod files;
mod fixtures;
mod go;
mod krk;
mod layout;
mod library;
mod manual;
mod misbehaving;
mod nats;
mod othello;
mod page;
mod play;
mod programs;
mod released_interface;
mod released_runs;
mod resume;
mod rules_program;
mod statistics;
mod support;
mod support_tests;
mod tictactoe;
mod verdicts;
