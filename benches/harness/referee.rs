//! The harness's own cost for a game that a referee plays.

use crate::process::measure;
use crate::support::Sandbox;

const PAIRS: u32 = 500;

pub(crate) fn overhead() {
    for (what, script) in [("no replay", ""), ("a replay of 4 kB", "seq 1000 > {replay};")] {
        let sandbox = Sandbox::with(&format!(
            "game.play = ['sh', '-c', '{script} echo $(($0 % 7)) 1 2 3', '{{seed}}', '{{players}}']
            game.players = 4
            schedule = {{ pairs = {PAIRS}, concurrency = 1 }}
            engine = [{{ name = 'a', command = 'true' }}, {{ name = 'b', command = 'true' }}]"
        ));
        let cost = measure(&mut sandbox.command("run t.toml"));
        let games = sandbox.stored("logs/t");
        let micros = 1e6 * cost.own_cpu / games as f64;
        println!(
            "four seats, {what}: joust's own CPU time is {micros:.0} µs a game ({games} games)"
        );
    }
}
