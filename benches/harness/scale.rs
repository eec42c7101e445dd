//! A million games: playing, reporting and rating them.

use crate::dice;
use crate::process::{Cost, measure};
use crate::support::Sandbox;

pub(crate) fn show(what: &str, Cost { seconds, own_cpu, peak_mib, .. }: Cost) {
    println!("{what}: {seconds:.2} s, {own_cpu:.2} s of CPU, {peak_mib:.0} MiB");
}

pub(crate) fn million() {
    for games in [100_000, 1_000_000] {
        let sandbox = Sandbox::new();
        show(
            &format!("{games} games"),
            measure(
                &mut sandbox.command(&format!(
                    "match othello random random --pairs {} --out run",
                    games / 2
                )),
            ),
        );
        show("  report", measure(&mut sandbox.command("report run")));
        let megabytes = |name| sandbox.path(name).metadata().unwrap().len() as f64 / 1e6;
        println!(
            "  store {:.0} MB, page {:.1} MB",
            megabytes("run/games.sqlite"),
            megabytes("run/report.html")
        );
    }
}

pub(crate) fn rating() {
    let engine = |number| {
        format!(
            "[[engine]]\nname = '{number}'\nbot = 'thrower'\noptions = {{ t = {number}, steepness = 0.04 }}\n"
        )
    };
    let engines: String = (0..100).map(engine).collect();
    let sandbox = Sandbox::with(&format!("game.kind = 'dice'\nschedule.pairs = 102\n{engines}"));
    measure(&mut dice::command(&sandbox, "run t.toml"));
    show("rating 100 engines", measure(&mut dice::command(&sandbox, "rate logs/t")));
    let list = dice::json(&sandbox, "rate logs/t --anchor 0");
    let errors = list["standings"].as_array().unwrap().iter().map(|standing| {
        let truth = dice::elo(standing["engine"].as_str().unwrap().parse().unwrap(), 0.0, 0.04);
        (standing["elo"].as_f64().unwrap() - truth).abs()
    });
    println!(
        "  {} games; the worst rating is {:.1} Elo from the truth",
        list["games"],
        errors.fold(0.0, f64::max)
    );
}

/// A tournament of so many throwers, a little apart in strength.
fn throwers(count: usize, schedule: &str) -> Sandbox {
    let engine = |number| {
        format!(
            "[[engine]]\nname = '{number}'\nbot = 'thrower'\noptions = {{ t = {number}, steepness = 0.0004 }}\n"
        )
    };
    let engines: String = (0..count).map(engine).collect();
    Sandbox::with(&format!("game.kind = 'dice'\nschedule = {{ pairs = 1, {schedule} }}\n{engines}"))
}

pub(crate) fn swiss() {
    for rounds in [30, 99] {
        let sandbox = throwers(100, &format!("format = 'swiss', rounds = {rounds}"));
        show(
            &format!("100 engines over {rounds} rounds"),
            measure(&mut dice::command(&sandbox, "run t.toml")),
        );
        show("  report", measure(&mut dice::command(&sandbox, "report logs/t")));
    }
}

pub(crate) fn wide_report() {
    let sandbox = throwers(1000, "format = 'round-robin'");
    show("a round-robin of 1,000 engines", measure(&mut dice::command(&sandbox, "run t.toml")));
    for command in ["report logs/t", "report logs/t --json"] {
        show(&format!("  {command}"), measure(&mut dice::command(&sandbox, command)));
    }
}
