//! Servers that start late, fail one by one, or limit their accounts.

use std::time::Duration;

use crate::cluster::{LONG_MATCH, LONG_MATCH_GAMES, MATCH, hire, logged, plays_with, succeeds};
use crate::nats::Server;
use crate::store::counted;
use crate::support::{Sandbox, wait_until};

/// The server that leads the queue of jobs, and the replicas of each stream.
fn streams(server: &Server) -> (Option<String>, Vec<usize>) {
    use futures_util::TryStreamExt;

    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let jetstream =
            async_nats::jetstream::new(async_nats::connect(server.url()).await.unwrap());
        let streams: Vec<_> = jetstream.streams().try_collect().await.unwrap();
        let jobs = streams.iter().find(|stream| stream.config.name.ends_with("JOBS"));
        let leader = jobs.and_then(|stream| stream.cluster.clone()?.leader);
        (leader, streams.iter().map(|stream| stream.config.num_replicas).collect())
    })
}

#[test]
#[ignore = "needs nats-server"]
fn slow_a_cluster_of_three_loses_a_node_and_the_run_ends_with_the_games_of_a_local_one() {
    let sandbox = Sandbox::with(LONG_MATCH);
    let mut nodes = Server::start_cluster(&sandbox);
    let urls = nodes.each_ref().map(Server::url);
    let cluster = format!("--cluster {}", urls.join(","));
    // One worker is sure to be on the node that fails.
    let workers: Vec<_> = (0..3)
        .map(|node| {
            logged(
                &sandbox,
                &format!("worker t.toml --cluster {}", urls[node]),
                &format!("w{node}"),
            )
        })
        .collect();
    let coordinator = logged(&sandbox, &format!("run t.toml {cluster}"), "coordinator");
    wait_until("it has played", || counted(&sandbox, "logs/t") > 0);
    let (leader, replicas) = streams(&nodes[0]);
    assert_eq!(replicas, [3; 3]);
    nodes[leader.unwrap()[1..].parse::<usize>().unwrap()].kill();
    assert!(counted(&sandbox, "logs/t") < LONG_MATCH_GAMES as u64, "the run is over too soon");
    succeeds(coordinator);
    workers.into_iter().for_each(succeeds);
    sandbox.ok("run t.toml --out local --concurrency 2");
    assert_eq!(sandbox.games("logs/t"), sandbox.games("local"));

    // With two nodes left, a new run does without replicas.
    let flags = format!("{cluster} --set name=second --set schedule.pairs=2");
    let _worker = hire(&sandbox, &flags, &["w1"]);
    assert_eq!(sandbox.json(&format!("run t.toml {flags}"))["games"], 4);
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_and_a_run_wait_for_a_server_that_starts_after_them() {
    let sandbox = Sandbox::with(MATCH);
    let mut server = Server::start(&sandbox, "");
    server.kill();
    let cluster = format!("--cluster {}", server.url());
    let workers = hire(&sandbox, &cluster, &["w1"]);
    assert!(sandbox.read("w1").contains("waiting for the NATS server"));
    std::thread::sleep(Duration::from_secs(6));
    let coordinator = logged(&sandbox, &format!("run t.toml {cluster}"), "coordinator");
    wait_until("it waits too", || {
        sandbox.read("coordinator").contains("waiting for the NATS server")
    });
    server.revive();
    succeeds(coordinator);
    workers.into_iter().for_each(succeeds);
    sandbox
        .run(&format!("run t.toml {cluster} --replicas 3 --set name=other"))
        .expect(1, &["cannot set up the queues", "--replicas"]);
}

#[test]
#[ignore = "needs nats-server"]
fn an_account_that_requires_max_bytes_works() {
    // The last makes a queue too small for the results of one order.
    for limits in ["", ", max_file: 4MB", ", disk_max_stream_bytes: 64000"] {
        let sandbox = Sandbox::with(MATCH);
        let account = format!(
            "accounts {{ team {{ jetstream {{ max_bytes_required: true{limits} }}, users: [{{ user: me, password: pw }}] }} }}"
        );
        let server = Server::start(&sandbox, &account);
        plays_with(&sandbox, &format!("--cluster nats://me:pw@127.0.0.1:{}", server.port));
    }
}
