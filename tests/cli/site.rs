//! A folder of runs as one site.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpStream;

use regex::Regex;
use serde_json::json;

use crate::browser::{Browser, PHONE, Tab, WIDE, in_both_browsers};
use crate::page::ODD_NAME;
use crate::report_server::ReportServer;
use crate::support::{Sandbox, wait_until};

in_both_browsers!(
    every_page_is_reached_from_the_home_and_leads_back,
    an_open_home_follows_its_runs
);

const QUICK: &str = "match tictactoe patient random --pairs 5";

/// The texts of the cells of the table with an id, row by row.
fn rows(page: &str, id: &str) -> Vec<Vec<String>> {
    let Some((_, rest)) = page.split_once(&format!("<section id=\"table-{id}\"")) else {
        return Vec::new();
    };
    let body = rest.split("<tbody>").nth(1).unwrap().split("</tbody>").next().unwrap();
    let tags = Regex::new("<[^>]*>").unwrap();
    let cells = |row: &str| -> Vec<String> {
        let cells = row.split("<td").skip(1).map(|cell| format!("<{cell}"));
        cells.map(|cell| tags.replace_all(&cell, "").trim().to_owned()).collect()
    };
    body.split("<tr>").skip(1).map(cells).collect()
}

/// The address of the first link with a text.
fn link(page: &str, text: &str) -> String {
    let link = Regex::new(&format!("href=\"([^\"]*)\">{}</a>", regex::escape(text))).unwrap();
    link.captures(page).unwrap_or_else(|| panic!("no link is called {text}"))[1].to_owned()
}

fn files(folder: &std::path::Path) -> BTreeSet<(std::path::PathBuf, std::time::SystemTime)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let own = (folder.to_owned(), folder.metadata().unwrap().modified().unwrap());
    entries.flat_map(|path| files(&path)).chain([own]).collect()
}

#[test]
fn the_served_site_has_the_saved_pages_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.toml", "name = '<b>odd'\nbot = 'random'");
    sandbox.ok(&format!("{QUICK} --out logs/a"));
    sandbox.ok("match tictactoe patient odd.toml --pairs 2 --out logs/b%#?");
    sandbox.ok("rate logs/a --out logs/list");
    sandbox.write("logs/notes/report.html", "private");
    sandbox.write("report.html", sandbox.read("logs/list/report.html"));
    sandbox.ok("report logs --out site");
    let before = files(&sandbox.path("logs"));
    let server = ReportServer::start(&sandbox, "logs");

    let (home, saved) = (server.page(""), sandbox.read("site/index.html"));
    for table in ["runs", "lists-and-studies", "engines"] {
        assert_eq!(rows(&home, table), rows(&saved, table));
    }
    let runs = rows(&home, "runs");
    assert_eq!([&runs[0][0], &runs[0][3], &runs[1][0], &runs[1][3]], ["b%#?", "4", "a", "10"]);
    assert_eq!(rows(&home, "lists-and-studies")[0][..2], ["list", "ratings"]);
    assert!(!home.contains("<b>odd") && !home.contains("notes/"));

    let run = link(&home, "b%#?");
    assert!(server.page(&run).contains("class=\"home\" href=\"../index.html\">"));
    assert_eq!(server.json(&format!("/{}", run.replace("report.html?home", "games")))["total"], 4);
    assert_eq!(server.page(&link(&home, "list")), sandbox.read("site/list/report.html"));
    let engine = link(&home, "patient");
    assert_eq!(server.page(&engine), sandbox.read(&format!("site/{engine}")));
    for path in ["/notes/report.html", "/a/games.sqlite", "/%2E%2E/report.html", "/a%2F..%2F../"] {
        assert_eq!(server.ask(&format!("GET {path}"), server.host()).0, 404, "{path}");
    }
    assert_eq!(files(&sandbox.path("logs")), before);
}

#[test]
fn a_saved_site_drops_the_pages_of_engines_that_are_gone_and_is_no_record() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{QUICK} --out logs/a"));
    sandbox.ok("match othello random mpc --depth 1 --pairs 1 --out logs/b");
    sandbox.ok("report logs");
    let count = || std::fs::read_dir(sandbox.path("logs/index-engines")).unwrap().count();
    assert_eq!(count(), 4);
    sandbox.write("logs/index-engines/mine.html", "mine");
    std::fs::remove_dir_all(sandbox.path("logs/b")).unwrap();
    sandbox.ok("report logs");
    assert_eq!(count(), 3);
    assert_eq!(sandbox.json("rate logs/a logs/index-engines logs/index.html")["games"], 10);
}

#[test]
fn the_home_follows_a_run_from_its_start_to_its_stop_and_its_end() {
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nschedule.concurrency = 1\nlimit.depth = 5\n\
         engine = [{ bot = 'probcut' }, { bot = 'random' }]",
    );
    std::fs::create_dir(sandbox.path("logs")).unwrap();
    let server = ReportServer::start(&sandbox, "logs");
    assert!(server.page("").contains("0 runs"));
    let table = |id| rows(&server.page(""), id);

    let running = sandbox.start("run t.toml --set schedule.pairs=1000000");
    wait_until("it has a rate", || table("running").first().is_some_and(|row| row[3] != "-"));
    let row = &table("running")[0];
    assert!(row[2].ends_with(" of 2000000") && row[7].starts_with("probcut: W-D-L"), "{row:?}");
    assert!(row[4] != "-" && table("runs").is_empty(), "{row:?}");
    let total = || server.json("/t/games")["total"].as_u64().unwrap();
    let first = total();
    wait_until("its page has more games", || total() > first);

    drop(running);
    let stored = sandbox.json("report logs/t --out elsewhere");
    let games = stored["games"].to_string();
    wait_until("it is stopped", || table("runs").first().is_some_and(|row| row[3] == games));
    assert!(table("runs")[0][1] == "Stopped" && table("running").is_empty());
    // What was read bit by bit is what a reading of the whole gives.
    wait_until("its page is whole", || server.page("t/").contains("data-state=\"stopped\""));
    let (followed, whole) = (server.page("t/"), sandbox.read("elsewhere/report.html"));
    assert_eq!(total(), stored["games"]);
    assert!(!rows(&whole, "pairings").is_empty());
    assert_eq!(rows(&followed, "pairings"), rows(&whole, "pairings"));

    std::fs::remove_dir_all(sandbox.path("logs/t")).unwrap();
    sandbox.ok("run t.toml --set schedule.pairs=1");
    wait_until("another run has its place", || total() == 2);
    wait_until("the home has it", || table("runs").first().is_some_and(|row| row[3] == "2"));
}

#[test]
fn an_engines_versions_are_rated_through_the_engines_that_link_them() {
    let sandbox = Sandbox::new();
    let elo = |folder: &str, [dev, main]: [u32; 2], seed: u32| {
        for (name, nodes) in [("dev", dev), ("main", main)] {
            sandbox
                .write(&format!("{name}.toml"), format!("bot = 'uct'\noptions.playouts = {nodes}"));
        }
        let flags = format!("--pairs 150 --seed {seed} --out logs/{folder}");
        let summary = sandbox.json(&format!("match tictactoe dev.toml main.toml {flags}"));
        summary["pairings"][0]["elo"].as_f64().unwrap()
    };
    // Each branch is merged, and so is the next version of `main`. The last is linked to no other.
    let gains = [elo("1", [6, 2], 1), elo("2", [20, 6], 2)];
    elo("3", [40, 20], 3);
    elo("4", [51, 50], 4);
    // The same games again are no further evidence.
    elo("5", [6, 2], 1);
    sandbox.ok("report logs");
    let page = sandbox.read(&format!("logs/{}", link(&sandbox.read("logs/index.html"), "main")));

    let versions = rows(&page, "versions");
    let listed = Vec::from_iter(versions.iter().map(|row| [&*row[0], &*row[1], &*row[4]]));
    let expected = [("1", "5", 2), ("4", "4", 50), ("3", "3", 20), ("2", "2", 6), ("1", "1", 2)];
    for (row, (version, run, playouts)) in listed.iter().zip(expected) {
        assert_eq!(*row, [version, run, &format!("exploration=0.7, playouts={playouts}")]);
    }
    assert!(versions[4][7].starts_with(&format!("{:+.1} Elo", -gains[0])), "{versions:?}");

    // In a chain, the likeliest rating is the sum of the gains.
    let ratings = rows(&page, "rating-over-time");
    assert_eq!(Vec::from_iter(ratings.iter().map(|row| &row[0])), ["3", "2"]);
    for (row, sum) in ratings.iter().zip([gains[0] + gains[1], gains[0]]) {
        assert!((row[3].parse::<f64>().unwrap() - sum).abs() < 0.1, "{row:?} is not {sum}");
    }
    let pairing = &sandbox.json("report logs/1")["pairings"][0];
    let reversed = format!("{}-{}-{}", pairing["losses"], pairing["draws"], pairing["wins"]);
    assert_eq!(rows(&page, "opponents")[4][..4], ["dev", "1", "1", &reversed]);
}

#[test]
fn only_the_printed_address_is_let_in() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{QUICK} --seed 987654321 --out logs/a"));
    let [server, other] = ["logs/a"; 2].map(|folder| ReportServer::start(&sandbox, folder));
    assert!(server.page("").contains("987654321"));
    let cut = &server.root()[..server.root().len() - 1];
    for path in
        ["/", "/games", "//", "/report.html", &format!("{}/", other.root()), &format!("{cut}/")]
    {
        let (status, content) = server.ask_as_written(&format!("GET {path}"), server.host());
        assert!(status == 403 && content.contains("the whole address"), "{path}: {content}");
    }
}

#[test]
fn no_client_holds_up_another() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{QUICK} --out logs/a"));
    let server = ReportServer::start(&sandbox, "logs/a");
    let head = format!("POST {}/ HTTP/1.1\r\nHost: localhost\r\n", server.root());
    let connect = |request: &str| {
        let mut stream = TcpStream::connect(server.host()).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    };
    let mut huge = connect(&format!("{head}Content-Length: 9000000000000000000\r\n\r\n"));
    let _unfinished = [connect(&format!("{head}Content-Length: 5000\r\n\r\na")), connect(&head)];
    let mut idle = Vec::from_iter((0..600).map(|_| connect("")));
    assert_eq!(server.json("/games")["total"], 10);
    let mut status = [0; 12];
    huge.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 405");
    // The server closes a connection that stays silent.
    idle[0].set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    idle[0].read_to_end(&mut Vec::new()).unwrap();
}

fn every_page_is_reached_from_the_home_and_leads_back(browser: Browser) {
    let sandbox = Sandbox::new();
    for playouts in [2, 9] {
        let file = format!(
            "name = 't{playouts}'\ngame.kind = 'tictactoe'\nschedule.pairs = 20\n\
             [[engine]]\nname = '{ODD_NAME}'\nbot = 'uct'\noptions.playouts = {playouts}\n\
             [[engine]]\nbot = 'random'"
        );
        sandbox.write("t.toml", file);
        sandbox.ok(&format!("run t.toml --out logs/run{playouts}"));
    }
    sandbox.ok("rate logs/run2 --out logs/list");
    sandbox.ok("report logs");
    let server = ReportServer::start(&sandbox, "logs");
    let saved = format!("file://{}", sandbox.path("logs/index.html").display());
    let mut tab = Tab::new(browser);
    for (address, size) in [(saved.replace(' ', "%20"), PHONE), (server.address.clone(), WIDE)] {
        tab.resize(size);
        tab.open(&address);
        tab.enter("#table-runs .row-filter", "run9");
        assert_eq!(tab.eval("texts('#table-runs tbody tr:not([hidden]) a')"), json!(["run9"]));
        for (link, title) in [("run9", "t9"), ("list", "ratings"), (ODD_NAME, ODD_NAME)] {
            tab.follow(link, title);
            tab.follow("All runs", "Runs in logs");
        }
        tab.follow(ODD_NAME, ODD_NAME);
        let shown = "[count('#charts svg[data-values]'), texts('#table-versions a')]";
        assert_eq!(tab.eval(shown), json!([1, ["run9", "run2"]]));
        tab.follow("random", "random");
        tab.follow("run2", "t2");
        tab.follow("All runs", "Runs in logs");
    }
}

fn an_open_home_follows_its_runs(browser: Browser) {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{QUICK} --out logs/early"));
    sandbox.ok(&format!("{QUICK} --out logs/other"));
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs"), Tab::new(browser));
    tab.open(&server.address);
    tab.enter("#table-runs .row-filter", "early");
    tab.press("#table-runs .row-filter", "End");
    let flags = "--depth 5 --pairs 1000000 --concurrency 1 --out logs/nearly";
    let running = sandbox.start(&format!("match othello probcut random {flags}"));
    tab.until("text('#table-running a') === 'nearly'");
    drop(running);
    tab.until("!one('#table-running') && text('#table-runs tbody').includes('Stopped')");
    let place = "[texts('#table-runs tbody tr:not([hidden]) a'), document.activeElement.value]";
    assert_eq!(tab.eval(place), json!([["nearly", "early"], "early"]));
}
