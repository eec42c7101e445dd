//! What a standing worker refuses to take from the network.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::git::{git, git_in, json};
use crate::nats::Server;
use crate::standing::{hire, machine, origin, start};

/// Notes each command in `$BUILDS.heard`.
pub(crate) const UCI_ENGINE: &str = r#"echo "started $*" >> "$BUILDS.heard"
while read -r line; do
    echo "$line" >> "$BUILDS.heard"
    case $line in
    uci) printf '%s\n' 'option name Hash type spin default 1 min 1 max 64' \
        'option name Margin type string default 0.5' \
        'option name Style type combo default solid var solid var wild' \
        'option name Log type string default <empty>' \
        'option name Net type string default small.nnue' uciok ;;
    isready) echo readyok ;;
    go*) echo "bestmove e2e4" ;;
    quit) exit ;;
    esac
done
"#;
const UCI_TESTS: &str = r#"
game.kind = "chess"
schedule.concurrency = 1
engine = [{ command = ["sh", "uci.sh", "{mode}"], protocol = "uci", options.mode = "fast" }]
"#;

/// A coordinator that posts whatever it is given.
struct MockCoordinator {
    client: async_nats::Client,
    key: String,
    notice: Value,
}

impl MockCoordinator {
    /// Posts the notice with a change, and gives the worker's refusal, or null once it plays.
    async fn post(&mut self, change: impl FnOnce(&mut Value)) -> Value {
        self.notice["launch"] = json!(self.notice["launch"].as_u64().unwrap() / 2 + 1);
        let mut notice = self.notice.clone();
        change(&mut notice["test"]);
        let name = format!("mock-{}", notice["launch"]);
        notice["name"] = json!(name);
        let digest = ring::digest::digest(&ring::digest::SHA256, name.as_bytes());
        self.key = digest.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        let subject = format!("joust.{}.workers", self.key);
        let mut greetings = self.client.subscribe(subject).await.unwrap();
        // Like a real one, it posts again and again, as the worker may not be listening yet.
        for _ in 0..240 {
            let subject = format!("joust.runs.{}", self.key);
            self.client.publish(subject, notice.to_string().into()).await.unwrap();
            let heard = tokio::time::timeout(Duration::from_millis(500), next(&mut greetings));
            let Ok(greeting) = heard.await else { continue };
            if !greeting["refusal"].is_null() || greeting["slots"] == 1 {
                return greeting["refusal"].clone();
            }
        }
        panic!("the worker neither plays {notice} nor refuses it");
    }
}

async fn next(messages: &mut async_nats::Subscriber) -> Value {
    let message = tokio::time::timeout(Duration::from_secs(120), messages.next()).await;
    serde_json::from_slice(&message.unwrap().unwrap().payload).unwrap()
}

#[test]
#[ignore = "needs nats-server and git"]
fn a_test_or_a_job_that_names_another_repository_a_command_or_a_file_is_refused() {
    let origin = origin();
    let (home, away, stranger) = (machine(&origin), machine(&origin), machine(&origin));
    git_in(&stranger, "repo", "commit --quiet --allow-empty --message foreign");
    let foreign = git(&stranger, "rev-parse HEAD");
    home.write("repo/tests.toml", UCI_TESTS);
    away.write("repo/tests.toml", UCI_TESTS);
    let server = Server::start(&home, "");
    let touch = json!(["touch", away.path("touched")]);
    let book = away.path("book.epd");
    let log = away.path("written.log");

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        // The mock starts from the notice and a job of a real coordinator.
        let client = async_nats::connect(server.url()).await.unwrap();
        let mut notices = client.subscribe("joust.runs.*").await.unwrap();
        let mut orders = client.subscribe("joust.*.jobs").await.unwrap();
        client.flush().await.unwrap();
        json(&home, "queue add repo/tests.toml main --set limit.nodes=1");
        let coordinator = start(&home, &format!("queue run --cluster {}", server.url()));
        let (notice, order) = (next(&mut notices).await, next(&mut orders).await);
        drop(coordinator);
        let _worker = hire(&away, &server, "w1");
        let mut mock = MockCoordinator { client: client.clone(), key: String::new(), notice };

        let not_allowed = "cannot be set over the network";
        let not_a_number = "not known to be a number";
        let changes = [
            ("engine/0/git/repo", json!(stranger.path("repo")), not_allowed),
            ("engine/0/git/revision", json!(foreign), "is on no branch or tag"),
            ("engine/0/git/revision", json!("main"), "not the full hash"),
            ("engine/0/git/revision", json!("--upload-pack=touch"), "not the full hash"),
            ("engine/0/command", touch.clone(), not_allowed),
            ("engine/0/build", touch.clone(), not_allowed),
            ("engine/0/bench", touch.clone(), not_allowed),
            ("engine/0/from", json!("other.toml"), not_allowed),
            ("engine/0/dir", json!("/"), not_allowed),
            ("engine/0/env/LD_PRELOAD", json!("x.so"), not_allowed),
            ("game/command", touch.clone(), not_allowed),
            ("openings/file", json!(book), not_allowed),
            ("referee/tablebases/path", json!("/"), not_allowed),
            ("engine/0/options/Log", json!(log), not_a_number),
            ("engine/0/options/log", json!(5), not_a_number),
            ("engine/0/options/Net", json!("other"), not_a_number),
            ("engine/0/options/Margin", json!("other"), not_a_number),
            ("engine/0/options/Hash", json!("1\nsetoption name Log value x"), not_a_number),
            ("engine/0/options/Hash value 1\nquit", json!(1), "on one line"),
            ("engine/0/options/Unknown", json!(1), not_a_number),
            ("engine/0/options/mode", json!("other"), not_a_number),
            ("engine/0/options/mode", json!(5), not_a_number),
            // These are taken, and then differ from the run that the notice describes.
            ("engine/0/options/Hash", json!(8), "options.Hash is there not set, and here 8"),
            ("engine/0/options/Margin", json!(0.7), "options.Margin is there not set"),
            ("engine/0/options/Style", json!("wild"), "options.Style is there not set"),
        ];
        for (path, value, cause) in changes {
            let refusal = mock.post(|test| {
                let place = path.split('/').fold(&mut test["keys"], |node, key| match key {
                    "0" => &mut node[0],
                    key => &mut node[key],
                });
                *place = value;
            });
            let refusal = refusal.await;
            assert!(refusal.to_string().contains(cause), "{path}: {refusal}");
        }
        let tuned = json!({"name": "Log", "from": 0, "to": 9, "step": 1, "integer": true});
        let tune = json!({"engine": "main", "method": "spsa", "options": [tuned], "confirmation_pairs": 1, "rate": 1});
        let refusal = mock.post(|test| test["tune"] = tune).await;
        assert!(refusal.to_string().contains(not_a_number), "{refusal}");

        // The worker takes the test as it was, but no job that goes beyond it.
        assert_eq!(mock.post(|_| {}).await, Value::Null);
        let streams = async_nats::jetstream::new(client.clone());
        let subjects = ["jobs", "results"].map(|queue| format!("joust.{}.{queue}", mock.key));
        for subject in &subjects {
            let name = subject.replace('.', "_").to_uppercase();
            let config = async_nats::jetstream::stream::Config { name, subjects: vec![subject.clone()], ..Default::default() };
            let consumer = async_nats::jetstream::consumer::pull::Config { durable_name: Some("joust".to_owned()), ..Default::default() };
            streams.create_stream(config).await.unwrap().create_consumer(consumer).await.unwrap();
        }
        let mut results = client.subscribe(subjects[1].clone()).await.unwrap();
        let mut jobs = [order["jobs"][0].clone(), order["jobs"][0].clone()];
        jobs[0]["matchup"]["entrants"][0]["engine"] = json!("touch");
        jobs[1]["matchup"]["entrants"][0]["options"] = json!({"Log": log});
        let order = json!({"launch": mock.notice["launch"], "jobs": jobs});
        client.publish(subjects[0].clone(), order.to_string().into()).await.unwrap();
        let failed = next(&mut results).await["failed"].to_string();
        assert!(failed.contains("has no engine `touch`") && failed.contains("does not let `Log` be"), "{failed}");
    });
    let heard = away.read("builds.heard");
    let is_sound = |line: &str| {
        ["started fast", "uci", "isready", "quit"].contains(&line)
            || ["Hash value 8", "Margin value 0.7", "Style value wild"]
                .contains(&line.trim_start_matches("setoption name "))
    };
    assert!(heard.lines().all(is_sound), "{heard}");
    assert!(!away.path("touched").exists());
}
