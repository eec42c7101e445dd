//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::sync::Arc;

use joust_core::erased::{AnyBot, GameKind, Rules};
use joust_core::{Options, Sample, Value};
use nix::sys::resource::{Usage, UsageWho, getrusage};
use nix::sys::time::TimeValLike;

pub(crate) fn usage() -> Usage {
    getrusage(UsageWho::RUSAGE_SELF).expect("a process can measure itself")
}

pub(crate) fn cpu_seconds() -> f64 {
    (usage().user_time() + usage().system_time()).num_microseconds() as f64 / 1e6
}

/// The numbers on the command line, in place of these defaults, and its other words.
pub(crate) fn arguments<const N: usize>(mut numbers: [u64; N]) -> ([u64; N], Vec<String>) {
    let words = std::env::args().skip(1).filter(|it| !it.starts_with("--"));
    let (given, words): (Vec<_>, _) = words.partition(|it| it.parse::<u64>().is_ok());
    numbers.iter_mut().zip(given).for_each(|(number, given)| *number = given.parse().unwrap());
    (numbers, words)
}

/// Options written as `name=value`.
fn options<'a>(texts: impl Iterator<Item = &'a str>) -> Options {
    let pairs = texts.filter_map(|text| text.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), Value::Text(value.to_owned()))).collect()
}

pub(crate) fn rules(tricks: u64) -> Arc<dyn Rules> {
    let settings = options([&*format!("tricks={tricks}")].into_iter());
    GameKind::from(joust_bridge::package()).configure(&settings).unwrap()
}

/// A bot written as `name:option=value`.
pub(crate) fn bot_named(rules: &dyn Rules, text: &str) -> AnyBot {
    rules.bot(text.split(':').next().unwrap(), &options(text.split(':'))).unwrap()
}

/// A mean with its 95% interval.
pub(crate) fn interval(values: &[f64]) -> String {
    let sample: Sample = values.iter().copied().collect();
    format!("{:.3} ± {:.3}", sample.mean(), sample.margin().expect("two boards or more"))
}
