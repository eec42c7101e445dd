//! Checkouts from every kind of repository have all their files, and give away no password.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde_json::{Value, json};

use crate::git::{commit, git, git_in, joust, repository};
use crate::support::{Outcome, Sandbox};

const PASSWORD: &str = "open-sesame";

/// A repository whose build tells what the file `weights` holds. That is `old` on the branch `old`
/// and `new` on `my/branch`. `prepare` comes before both commits.
fn with_weights(prepare: impl FnOnce(&Sandbox)) -> Sandbox {
    let (sandbox, _) = repository();
    prepare(&sandbox);
    let tell = "cat weights nets/weights > \"$BUILDS\" 2> /dev/null";
    sandbox.write("repo/build.sh", format!("{tell}\ncp source.sh engine && chmod +x engine"));
    sandbox.write("repo/weights", "old");
    commit(&sandbox, "false");
    git(&sandbox, "branch old");
    sandbox.write("repo/weights", "new");
    commit(&sandbox, "false");
    git(&sandbox, "config uploadpack.allowFilter true");
    sandbox
}

fn with_large_weights() -> Sandbox {
    with_weights(|sandbox| {
        git(sandbox, "lfs install --local");
        git(sandbox, "lfs track weights");
    })
}

fn address(sandbox: &Sandbox, folder: &str) -> String {
    format!("file://{}", sandbox.path(folder).display()).replace(' ', "%20")
}

/// Plays a revision of a repository with an empty cache.
fn play(sandbox: &Sandbox, repo: &str, revision: &str) -> Outcome {
    for folder in ["cache", "logs"] {
        let _ = std::fs::remove_dir_all(sandbox.path(folder));
    }
    sandbox.write("builds", "");
    let engine = format!("from = 'repo/engine.toml@{revision}', name = 'e', git.repo = '{repo}'");
    let file = format!("game.kind = 'tictactoe'\nengine = [{{ {engine} }}, {{ bot = 'random' }}]");
    sandbox.write("t.toml", file + "\nschedule.pairs = 1");
    Outcome::of(&mut joust(sandbox, "run t.toml"))
}

#[track_caller]
fn weights(sandbox: &Sandbox, repo: &str, revision: &str) -> String {
    play(sandbox, repo, revision).expect(0, &[]);
    sandbox.read("builds")
}

#[test]
#[ignore = "needs git"]
fn partial_and_shallow_clones_give_whole_checkouts() {
    let sandbox = with_weights(|_| {});
    let origin = address(&sandbox, "repo");
    for (clone, flags) in [
        ("shallow", "--depth=1 --no-single-branch"),
        ("treeless", "--filter=tree:0"),
        ("blobless", "--filter=blob:none"),
    ] {
        git_in(&sandbox, "", &format!("clone --quiet {flags} {origin} {clone}"));
        assert_eq!(weights(&sandbox, clone, "old"), "old", "{clone}");
        assert_eq!(weights(&sandbox, clone, "HEAD"), "new", "{clone}");
    }
    assert_eq!(weights(&sandbox, &address(&sandbox, "shallow"), "HEAD"), "new");
    git(&sandbox, "worktree add --quiet ../linked old");
    assert_eq!(weights(&sandbox, "linked", "HEAD"), "old");

    git_in(&sandbox, "blobless", "remote set-url origin ../gone");
    play(&sandbox, "blobless", "old").expect(2, &["cannot check out"]);
    git_in(&sandbox, "blobless", "config --unset remote.origin.partialclonefilter");
    git_in(&sandbox, "blobless", "config --unset remote.origin.promisor");
    play(&sandbox, "blobless", "old").expect(2, &["weights"]);
    assert_eq!(sandbox.read("builds"), "");
}

#[test]
#[ignore = "needs git"]
fn a_build_sees_the_tags() {
    let sandbox = with_weights(|_| {});
    git(&sandbox, "tag --annotate --message first v1 old");
    let script = sandbox.read("repo/build.sh") + "\ngit describe --abbrev=0 > \"$BUILDS\"";
    sandbox.write("repo/build.sh", script);
    commit(&sandbox, "false");
    assert_eq!(weights(&sandbox, "repo", "HEAD"), "v1\n");
}

#[test]
#[ignore = "needs git"]
fn another_users_repository_works_if_git_is_told_that_it_is_safe() {
    let sandbox = with_weights(|_| {});
    let top = sandbox.path("repo").canonicalize().unwrap();
    // With this variable git takes every repository for another user's.
    let play = || {
        let mut play = joust(&sandbox, "match tictactoe repo/engine.toml@old random --pairs 1");
        Outcome::of(play.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"))
    };
    let own = format!("[safe]\ndirectory = {}/cache/*\n", top.parent().unwrap().display());
    sandbox.write("gitconfig", &own);
    play().expect(2, &["safe.directory"]);
    sandbox.write("gitconfig", format!("{own}directory = {}\n", top.display()));
    play().expect(0, &[]);
    assert_eq!(sandbox.read("builds"), "old");
}

#[test]
#[ignore = "needs git-lfs"]
fn large_files_are_fetched_or_nothing_is_built() {
    let sandbox = with_large_weights();
    assert_eq!(weights(&sandbox, "repo", "old"), "old");
    git_in(&sandbox, "", "clone --quiet repo clone");
    assert!(sandbox.read("clone/weights").contains("git-lfs"));
    assert_eq!(weights(&sandbox, "clone", "HEAD"), "new");

    std::fs::remove_dir_all(sandbox.path("repo/.git/lfs/objects")).unwrap();
    play(&sandbox, "repo", "old").expect(2, &["weights", "Git LFS"]);
    assert_eq!(sandbox.read("builds"), "");
}

#[test]
#[ignore = "needs git-lfs"]
fn submodules_come_from_the_users_copy_or_from_their_address() {
    let sandbox = with_weights(|sandbox| {
        sandbox.write("nets/weights", ", pushed");
        for command in
            ["init --quiet", "lfs install --local", "lfs track weights", "add .", "commit -qm net"]
        {
            git_in(sandbox, "nets", command);
        }
        git(sandbox, "-c protocol.file.allow=always submodule --quiet add ../nets");
    });
    git_in(&sandbox, "", "clone --quiet repo clone");
    assert_eq!(weights(&sandbox, "clone", "old"), "old, pushed");

    git_in(&sandbox, "repo/nets", "lfs install --local");
    sandbox.write("repo/nets/weights", ", not pushed");
    git_in(&sandbox, "repo/nets", "commit -qam net");
    commit(&sandbox, "false");
    assert_eq!(weights(&sandbox, "repo", "HEAD"), "new, not pushed");
    git_in(&sandbox, "clone", "pull --quiet");
    play(&sandbox, "clone", "HEAD").expect(2, &["cannot check out"]);
}

/// Serves a repository's files and Git LFS's batch call on loopback, to those with the password.
fn serve(repository: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            // A client may hang up at any time.
            let _ = answer(&stream.unwrap(), &repository);
        }
    });
    host
}

fn answer(mut stream: &TcpStream, repository: &Path) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("Content-Length: ").map_or(0, |size| size.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let target = header("").and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();
    let login = format!("Basic {}", BASE64_STANDARD.encode(format!("me:{PASSWORD}")));

    let (status, reply) = if header("Authorization: ") != Some(&login) {
        ("401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"test\"", Vec::new())
    } else if target.ends_with("/objects/batch") {
        let mut batch: Value = serde_json::from_slice(&body)?;
        for object in batch["objects"].as_array_mut().unwrap() {
            let id = object["oid"].as_str().unwrap();
            let folder = format!("{}/e.git/lfs/objects", stream.local_addr()?);
            let link = format!("http://{folder}/{}/{}/{id}", &id[..2], &id[2..4]);
            object["actions"] =
                json!({"download": {"href": link, "header": {"Authorization": login}}});
        }
        let reply = json!({"objects": batch["objects"]}).to_string();
        ("200 OK\r\nContent-Type: application/vnd.git-lfs+json", reply.into())
    } else {
        let file = std::fs::read(repository.join(target.trim_start_matches("/e.git/")));
        file.map_or(("404 Not Found", Vec::new()), |bytes| ("200 OK", bytes))
    };
    let size = reply.len();
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {size}\r\nConnection: close\r\n\r\n")?;
    stream.write_all(&reply)
}

#[track_caller]
fn assert_no_password(sandbox: &Sandbox, outcome: &Outcome) {
    assert!(!format!("{outcome:?}").contains("sesame"), "{outcome:?}");
    let mut search = std::process::Command::new("grep");
    search.args(["-rl", "sesame", "--exclude=t.toml", "."]).current_dir(sandbox.path(""));
    assert_eq!(Outcome::of(&mut search).expect(1, &[]).out, "");
}

#[test]
#[ignore = "needs git-lfs"]
fn an_address_gives_its_large_files_and_its_password_stays_secret() {
    let sandbox = with_large_weights();
    git(&sandbox, "update-server-info");
    let host = serve(sandbox.path("repo/.git"));
    let repo = format!("http://me:{PASSWORD}@{host}/e.git");
    let played = play(&sandbox, &repo, "old").expect(0, &[]);
    assert_eq!(sandbox.read("builds"), "old");
    assert_no_password(&sandbox, &played);
    assert!(sandbox.read("logs/t/report.html").contains(&host));

    let setting = format!("engine.e.git.repo={repo}");
    for (flags, status) in [
        (format!("--set {setting}"), 0),
        (format!("--set {setting} --set engine.e.git.revision=nowhere"), 2),
        (format!("--set engine.e.git={repo}"), 2),
        (format!("--set engine.e.git.rope={repo}"), 2),
        (format!("--set {repo}"), 2),
        (format!("--set {}", setting.replace("open", "wrong")), 2),
        (format!("--set {}", setting.replace("http", "unknown")), 2),
    ] {
        let outcome = Outcome::of(&mut joust(&sandbox, &format!("run t.toml {flags}")));
        assert_no_password(&sandbox, &outcome.expect(status, &[]));
    }
    // An earlier release stored the password.
    let store = rusqlite::Connection::open(sandbox.path("logs/t/games.sqlite")).unwrap();
    store.execute("UPDATE run SET file = ?", [&repo]).unwrap();
    store.execute("UPDATE launches SET command = ?", [&repo]).unwrap();
    drop(store);
    sandbox.ok("report logs/t");
    assert!(!sandbox.read("logs/t/report.html").contains(PASSWORD));

    for mistake in ["nowhere", "old', broken '"] {
        assert_no_password(&sandbox, &play(&sandbox, &repo, mistake).expect(2, &["t.toml"]));
    }
}
