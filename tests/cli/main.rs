//! End-to-end tests of the `joust` binary.

mod bridge;
mod chess;
mod chromium;
mod clocks;
mod cluster;
mod cluster_games;
mod cluster_servers;
mod comparison;
#[cfg(target_os = "linux")]
mod contest;
#[cfg(target_os = "linux")]
mod contest_launches;
mod contest_marks;
#[cfg(target_os = "linux")]
mod contest_runtimes;
#[cfg(target_os = "linux")]
mod contest_sandbox;
#[cfg(target_os = "linux")]
mod contest_submissions;
mod disturbed;
mod engines;
mod evidence;
mod fastchess;
mod fastchess_files;
mod fastchess_flags;
mod files;
mod fixtures;
mod git;
mod git_isolation;
mod git_sources;
mod go;
mod go_engines;
mod growth;
mod hidden_deals;
mod history;
mod identity;
mod identity_routes;
mod json_lines;
mod krk;
mod layout;
mod library;
mod manual;
mod misbehaving;
mod nats;
mod openings;
mod othello;
mod own_files;
mod page;
mod patterns;
mod play;
mod programs;
mod rate;
mod rate_seats;
mod referee;
mod released_api;
mod released_interface;
mod released_runs;
mod released_stores;
mod report_server;
mod rerun;
mod resume;
mod rules_program;
mod rules_search;
mod samples;
mod served;
mod sprt;
mod statistics;
mod store;
mod support;
mod support_tests;
mod tictactoe;
mod tuning;
mod tuning_results;
mod verdicts;
mod wording;
mod xboard;
