//! Runs on many workers, with a real server.

use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use futures_util::StreamExt;
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::nats::Server;
use crate::support::{Outcome, Running, Sandbox, wait_until};

pub(crate) const MATCH: &str = r#"
game.kind = "othello"
schedule = { pairs = 40, concurrency = 1 }
limit.nodes = 1000
engine = [{ bot = "mpc", options.table_mb = 1 }, { bot = "full-width", options.table_mb = 1 }]
"#;
/// Cheap games, but enough of them for faults to come in between.
pub(crate) const LONG_MATCH: &str = r#"
game.kind = "othello"
schedule = { pairs = 3000, concurrency = 1 }
limit.depth = 1
engine = [{ bot = "full-width", options.table_mb = 1 }, { bot = "random" }]
"#;
pub(crate) const LONG_MATCH_GAMES: usize = 6000;
pub(crate) const MOCKS: &str = r#"
game.kind = "chess"
schedule = { pairs = 1, concurrency = 1 }
openings.plies = 0
engine = [
    { name = "a", command = ["sh", "../mock.sh"], dir = "home", protocol = "uci" },
    { name = "b", command = ["sh", "../mock.sh"], dir = "home", protocol = "uci" },
]
"#;

/// Starts `joust` with its standard error in a file.
pub(crate) fn logged(sandbox: &Sandbox, arguments: &str, log: &str) -> Running {
    sandbox.start_logged(arguments, &sandbox.path(log))
}

pub(crate) fn succeeds(mut process: Running) {
    wait_until("it exits", || process.0.try_wait().unwrap().is_some());
    assert!(process.0.wait().unwrap().success());
}

/// Starts workers, and waits until they are ready.
pub(crate) fn hire(sandbox: &Sandbox, flags: &str, names: &[&str]) -> Vec<Running> {
    let workers = names
        .iter()
        .map(|name| logged(sandbox, &format!("worker t.toml {flags} --name {name}"), name))
        .collect();
    wait_until("the workers are ready", || {
        names.iter().all(|name| sandbox.read(name).contains('\n'))
    });
    workers
}

pub(crate) fn with_mocks() -> Sandbox {
    let sandbox = Sandbox::with(MOCKS);
    sandbox.write("mock.sh", include_str!("mock.sh"));
    sandbox.write("home/.keep", "");
    sandbox
}

#[test]
#[ignore = "needs nats-server"]
fn three_workers_play_the_games_of_a_local_run() {
    let sprt = "sprt = { elo0 = 100, elo1 = 200 }";
    let tune = "tune = { method = 'spsa', confirmation_pairs = 5, options.t_middle = { from = 0, to = 2 } }";
    for extra in ["", sprt, tune] {
        let sandbox = Sandbox::with(&format!("{MATCH}{extra}"));
        let server = Server::start(&sandbox, "");
        let cluster = format!("--cluster {}", server.url());
        let workers = hire(&sandbox, &cluster, &["w1", "w2", "w3"]);
        let report = sandbox.json(&format!("run t.toml {cluster}"));
        workers.into_iter().for_each(succeeds);
        assert_eq!(report["verdict"], sandbox.json("run t.toml --out local")["verdict"]);
        assert_eq!(sandbox.games("logs/t"), sandbox.games("local"));
        let pairs: u64 = report["workers"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|it| it["pairs"].as_u64())
            .sum();
        assert_eq!(report["games"], 2 * pairs);
        assert!(sandbox.ok("export logs/t --figures").contains(r#""worker":"w"#));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn nothing_is_lost_or_doubled_when_a_worker_the_coordinator_or_the_server_is_killed() {
    let sandbox = Sandbox::with(LONG_MATCH);
    let mut server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let coordinate = || logged(&sandbox, &format!("run t.toml {cluster}"), "coordinator");
    let progresses = || {
        let before = sandbox.stored("logs/t");
        assert!(before < LONG_MATCH_GAMES, "the run is over too soon");
        wait_until("more games are stored", || sandbox.stored("logs/t") > before);
    };
    let coordinator = coordinate();
    wait_until("it says what it waits for", || {
        sandbox.read("coordinator").contains("waiting for a worker")
    });
    let mut workers = hire(&sandbox, &cluster, &["w1"]);
    progresses();
    drop(coordinator);
    let coordinator = coordinate();
    progresses();
    // The second time, the server has lost its disk too.
    for wiped in [false, true] {
        server.kill();
        if wiped {
            std::fs::remove_dir_all(sandbox.path("nats")).unwrap();
        } else {
            wait_until("it says so", || {
                sandbox.read("coordinator").contains("waiting for the server")
            });
        }
        server.revive();
        progresses();
    }
    workers.clear();
    workers = hire(&sandbox, &cluster, &["w2", "w3"]);
    succeeds(coordinator);
    workers.into_iter().for_each(succeeds);
    sandbox.ok("run t.toml --out local --concurrency 2");
    assert_eq!(sandbox.games("logs/t"), sandbox.games("local"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_long_game_keeps_its_lease() {
    let sandbox = with_mocks();
    let server = Server::start(&sandbox, "");
    sandbox.write(
        "t.toml",
        MOCKS.replacen(
            "protocol",
            "env.BEFORE = '[ $ply != 0 ] || { echo >> begun; sleep 12; }', protocol",
            1,
        ),
    );
    let cluster = format!("--cluster {}", server.url());
    let _workers = hire(&sandbox, &cluster, &["w1", "w2"]);
    sandbox.ok(&format!("run t.toml {cluster}"));
    assert_eq!(sandbox.read("home/begun"), "\n");
}

#[test]
#[ignore = "needs nats-server"]
fn a_job_that_fails_again_and_again_stops_the_run_with_the_cause() {
    let (sandbox, elsewhere) = (with_mocks(), with_mocks());
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let workers = hire(&elsewhere, &cluster, &["w1"]);
    std::fs::remove_dir_all(elsewhere.path("home")).unwrap();
    sandbox
        .run(&format!("run t.toml {cluster}"))
        .expect(1, &["pair 0 failed 4 times", "on w1: engine `a`", "can no longer be read"]);
    workers.into_iter().for_each(succeeds);
    assert_eq!(sandbox.stored("logs/t"), 0);
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_or_a_second_run_that_differs_is_refused() {
    let sandbox = Sandbox::with(MATCH);
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let _coordinator = sandbox.start(&format!("run t.toml {cluster}"));
    sandbox.write("other.toml", MATCH.replace("1000", "999"));
    sandbox.refuses(
        &format!("worker other.toml {cluster}"),
        &["limit.nodes is there 1000, and here 999"],
    );
    sandbox.write("book.txt", "f5");
    sandbox.refuses(
        &format!("worker t.toml {cluster} --set openings.file=book.txt"),
        &["the book has other openings"],
    );
    sandbox.refuses(&format!("run t.toml {cluster} --out second"), &["another run named `t`"]);
    sandbox
        .run(&format!("worker t.toml {cluster} --set name=x --set engine.mpc.name=y --wait 1s"))
        .expect(1, &["no coordinator"]);
}

#[test]
#[ignore = "needs nats-server"]
fn a_malformed_result_is_rejected_and_its_job_played_again() {
    let sandbox = Sandbox::with(&MATCH.replace("pairs = 40", "pairs = 2"));
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let coordinator = logged(&sandbox, &format!("run t.toml {cluster}"), "coordinator");
    wait_until("its queues stand", || sandbox.read("coordinator").contains("waiting for a worker"));
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let server = async_nats::jetstream::new(async_nats::connect(server.url()).await.unwrap());
        let notice = server.get_stream("JOUST_RUNS").await.unwrap().get_last_raw_message_by_subject("joust.runs.*").await.unwrap();
        let key = notice.subject.rsplit('.').next().unwrap();
        let run = serde_json::from_slice::<Value>(&notice.payload).unwrap()["run"].clone();
        let queue = server.get_stream(format!("JOUST_{}_JOBS", key.to_uppercase())).await.unwrap();
        let consumer: async_nats::jetstream::consumer::PullConsumer = queue.get_consumer("joust").await.unwrap();
        let orders: Vec<_> = consumer.batch().max_messages(2).messages().await.unwrap().map(Result::unwrap).collect().await;
        let job = serde_json::from_slice::<Value>(&orders[0].payload).unwrap()["jobs"][0].clone();
        let no_games = json!({"run": run, "worker": "odd", "seconds_per_job": 1, "failed": [], "played": [{"job": job, "games": [], "warnings": []}]});
        for (order, answer) in orders.iter().zip([no_games.to_string(), "{not json".to_owned()]) {
            server.publish(format!("joust.{key}.results"), answer.into()).await.unwrap().await.unwrap();
            order.double_ack().await.unwrap();
        }
    });
    let _workers = hire(&sandbox, &cluster, &["w1"]);
    succeeds(coordinator);
    let log = sandbox.read("logs/t/joust.log");
    assert!(
        log.contains("the result from odd was rejected")
            && log.contains("a malformed result was rejected"),
        "{log}"
    );
    sandbox.ok("run t.toml --out local");
    assert_eq!(sandbox.games("logs/t"), sandbox.games("local"));
}

/// Plays a short run with these flags on both ends.
pub(crate) fn plays_with(sandbox: &Sandbox, flags: &str) {
    let _workers = hire(sandbox, flags, &["w1"]);
    assert_eq!(sandbox.json(&format!("run t.toml {flags}"))["games"], 80);
}

#[test]
#[ignore = "needs nats-server"]
fn a_token_works_and_is_never_written_down() {
    let sandbox = Sandbox::with(MATCH);
    let mut server = Server::start(&sandbox, "authorization { token: \"s3cret!\" }");
    let address = format!("127.0.0.1:{}", server.port);
    let wrong = sandbox
        .run(&format!("run t.toml --cluster nats://wr0ng@{address}"))
        .expect(2, &["refused the token", &address]);
    assert!(!wrong.err.contains("wr0ng"));
    plays_with(&sandbox, &format!("--cluster nats://s3cret%21@{address}"));
    Outcome::of(
        sandbox
            .command(&format!("run t.toml --cluster={address}"))
            .env("JOUST_NATS_TOKEN", "s3cret!"),
    )
    .expect(0, &[]);
    for file in std::fs::read_dir(sandbox.path("logs/t"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .chain([sandbox.path("w1")])
    {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("s3cret"),
            "{}",
            file.display()
        );
    }
    server.kill();
    for command in ["run", "worker --wait 1s"] {
        sandbox
            .run(&format!("{command} t.toml --cluster {address}"))
            .expect(1, &["cannot reach the NATS server", &address]);
    }
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn tls_works_and_an_unknown_certificate_is_refused() {
    let sandbox = Sandbox::with(MATCH);
    let leaf = "-addext basicConstraints=critical,CA:FALSE -addext subjectAltName=IP:127.0.0.1 -CA ca.pem -CAkey ca.key";
    for (name, more) in [("ca", ""), ("stranger", ""), ("leaf", leaf)] {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"
        );
        Outcome::of(
            Command::new("openssl")
                .args(arguments.split_whitespace())
                .current_dir(sandbox.path("")),
        )
        .expect(0, &[]);
    }
    let server = Server::start(
        &sandbox,
        "tls { cert_file: leaf.pem, key_file: leaf.key, ca_file: ca.pem, verify: true, timeout: 30 }",
    );
    let cluster =
        format!("--cluster tls://127.0.0.1:{} --tls-cert leaf.pem --tls-key leaf.key", server.port);
    sandbox.run(&format!("run t.toml {cluster} --tls-ca stranger.pem")).expect(1, &["certificate"]);
    plays_with(&sandbox, &format!("{cluster} --tls-ca ca.pem"));
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut claims: Value) -> String {
    claims["version"] = 2.into();
    let body = json!({"jti": "0", "iat": 1, "iss": issuer.public_key(), "sub": subject.public_key(), "name": "test", "nats": claims});
    let signed = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), body]
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
#[ignore = "needs nats-server"]
fn a_credentials_file_works() {
    let sandbox = Sandbox::with(MATCH);
    let (operator, system, account, user) = (
        KeyPair::new_operator(),
        KeyPair::new_account(),
        KeyPair::new_account(),
        KeyPair::new_user(),
    );
    let limits = json!({"subs": -1, "data": -1, "payload": -1, "conn": -1, "mem_storage": -1, "disk_storage": -1, "streams": -1, "consumer": -1});
    let configuration = format!(
        "operator: {}\nsystem_account: {1}\nresolver: MEMORY\nresolver_preload: {{ {1}: {2}, {3}: {4} }}",
        jwt(&operator, &operator, json!({"type": "operator"})),
        system.public_key(),
        jwt(&operator, &system, json!({"type": "account"})),
        account.public_key(),
        jwt(&operator, &account, json!({"type": "account", "limits": limits})),
    );
    let block = |label, text| format!("-----BEGIN {label}-----\n{text}\n------END {label}------\n");
    let token =
        jwt(&account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
    sandbox.write(
        "user.creds",
        block("NATS USER JWT", token) + &block("USER NKEY SEED", user.seed().unwrap()),
    );
    let server = Server::start(&sandbox, &configuration);
    let cluster = format!("--cluster {}", server.url());
    sandbox.refuses(&format!("run t.toml {cluster}"), &["refused the token or credentials"]);
    sandbox.refuses(
        &format!("run t.toml {cluster} --credentials t.toml"),
        &["not a NATS credentials file"],
    );
    plays_with(&sandbox, &format!("{cluster} --credentials user.creds"));
}
