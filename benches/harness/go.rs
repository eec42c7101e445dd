//! A Go bot's time for a move, beside GNU Go's in the same games.

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::process::measure;
use crate::support::{Sandbox, project};

/// The processor seconds of every program that has been run so far, and of those that they ran.
fn spent() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// With `nodes` the bot is gogol-search, and otherwise gogol.
pub(crate) fn against_gnugo(size: &str, level: &str, pairs: &str, nodes: Option<&str>) {
    let bot = if nodes.is_some() { "gogol-search" } else { "gogol" };
    let limit = nodes.map(|nodes| format!("limit.nodes = {nodes}\n")).unwrap_or_default();
    let sandbox = Sandbox::with(&format!(
        "[game]\nkind = 'go'\nsize = {size}\n[schedule]\npairs = {pairs}\nconcurrency = 1\n\
         [[engine]]\nbot = '{bot}'\n{limit}[[engine]]\nfrom = {:?}\noptions = {{ level = {level} }}",
        project("configs/go/gnugo.toml")
    ));
    // All of the harness's own time is put down to the bot.
    let own = measure(&mut sandbox.command("run t.toml")).own_cpu;
    let outside = spent() - own;
    let games = sandbox.games("logs/t");
    let plies: usize = games.iter().map(|game| game["moves"].as_array().unwrap().len()).sum();
    let [own, outside] = [own, outside].map(|seconds| 2000.0 * seconds / plies as f64);
    println!("{}", sandbox.ok("report logs/t"));
    println!("Processor time for a move: {bot} {own:.1} ms, GNU Go {outside:.1} ms");
}
