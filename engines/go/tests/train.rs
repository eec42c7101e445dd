//! `joust train go` from self-play.

use joust_core::erased::GameKind;
use joust_core::{Findings, Invalid, Options, ToolCall, ToolKind, Value};

fn train(options: &[(&str, Value)], threads: usize) -> Result<Findings, Invalid> {
    let kind = GameKind::from(joust_go::package());
    let tool = kind.info().tools.iter().find(|it| it.kind == ToolKind::Train).unwrap();
    let options = Options::from_iter(options.iter().cloned()).resolve(&tool.options)?;
    (tool.run)(&ToolCall::new(options, Vec::new(), threads), &())
}

fn self_play(seed: i64) -> Vec<(&'static str, Value)> {
    let counts = [("games", 20), ("playouts", 40), ("size", 5), ("epochs", 2), ("seed", seed)];
    counts.map(|(name, count)| (name, Value::Integer(count))).to_vec()
}

#[test]
fn self_play_follows_from_its_seed_and_the_weights_that_it_starts_from() {
    let weights = |options: &[_], threads| train(options, threads).unwrap().product.unwrap();
    let first = weights(&self_play(1), 1);
    assert!(first == weights(&self_play(1), 2));
    assert!(first != weights(&self_play(2), 2));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), &first).unwrap();
    let start = ("weights", Value::Text(file.path().display().to_string()));
    assert!(first != weights(&[self_play(1), vec![start]].concat(), 2));
}

#[test]
fn an_option_needs_the_source_that_it_is_for() {
    let refusal = |options: &[_]| train(options, 1).unwrap_err().reason;
    assert!(refusal(&[]).contains("name SGF files"));
    let ignored = ("ignore_moves_of", Value::Text("gogol".to_owned()));
    assert!(refusal(&[self_play(1), vec![ignored]].concat()).contains("is for records"));
}
