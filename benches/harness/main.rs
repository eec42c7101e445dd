//! The harness's benchmarks: `cargo bench --bench harness -- NAME [PATH]`.

mod book;
mod cluster;
mod dice;
mod from_python;
mod go;
mod league;
mod learning;
mod model;
mod overhead;
mod players;
mod process;
mod queue;
mod race;
mod reading;
mod referee;
mod rules;
mod sandbox;
mod scale;
mod serve;
mod threshold;

#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/cli/nats.rs"]
mod nats;
#[path = "../../tests/cli/queue_branches.rs"]
mod queue_branches;
#[path = "../../tests/cli/report_server.rs"]
mod report_server;
#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/cli/support.rs"]
mod support;

use std::process::ExitCode;

const USAGE: &str = "name one of: book, past-the-limit, million, serve GAME, folder, watched, rating, players, league, swiss, wide-report, race, model, model-six, tune-t, overhead PATH_OF_FASTCHESS, cluster, \
    go SIZE LEVEL PAIRS [NODES], bayes, rules, examples, from-python, referee, sandbox, queue, reading";

fn main() -> ExitCode {
    if std::env::var_os(dice::AS_JOUST).is_some() {
        return joust::main(dice::registry());
    }
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["book"] => book::large(),
        ["past-the-limit"] => book::past_the_limit(),
        ["million"] => scale::million(),
        ["serve", game] => serve::million(game),
        ["rating"] => scale::rating(),
        ["reading"] => reading::scaling(),
        ["swiss"] => scale::swiss(),
        ["wide-report"] => scale::wide_report(),
        ["league"] => league::against_round_robin(),
        ["players"] => players::rate(),
        ["model"] => model::against_sweep(),
        ["model-six"] => model::against_spsa(),
        ["tune-t"] => threshold::over_ten_seeds(),
        ["folder"] => serve::folder(),
        ["watched"] => serve::watched(),
        ["race"] => race::against_sweep(),
        ["overhead", fastchess] => overhead::against(fastchess),
        ["queue"] => queue::idle_time_and_list(),
        ["rules"] => rules::overhead(),
        ["from-python"] => from_python::against_a_plain_loop(),
        ["referee"] => referee::overhead(),
        ["examples"] => rules::examples(),
        ["sandbox"] => sandbox::overhead(),
        ["cluster"] => cluster::scaling(),
        ["go", size, level, pairs] => go::against_gnugo(size, level, pairs, None),
        ["go", size, level, pairs, nodes] => go::against_gnugo(size, level, pairs, Some(nodes)),
        ["bayes"] => learning::bayes(),
        [] => println!("{USAGE}"),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
