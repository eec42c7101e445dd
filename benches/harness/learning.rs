//! A bot that learns, with its memory stored after every game.

use crate::process::measure;
use crate::scale::show;
use crate::support::Sandbox;

pub(crate) fn bayes() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(
        "match tictactoe bayes fallible:attention=0.8 --pairs 2000 --set schedule.seats=second --out run",
    );
    show("2000 games from an empty memory", measure(&mut command));
    println!("  bayes won {}", sandbox.json("report run")["pairings"][0]["wins"]);
}
