//! The pages of runs that go on, stop, or give way to another.

use std::collections::BTreeSet;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::browser::{Browser, Tab, WIDE, in_both_browsers};
use crate::page::{embedded, field, saved};
use crate::report_server::ReportServer;
use crate::seats::{random, script};
use crate::support::{Sandbox, wait_until};

in_both_browsers!(
    a_served_page_follows_its_run_and_keeps_the_readers_place,
    an_open_page_takes_nothing_from_another_run,
);

fn a_served_page_follows_its_run_and_keeps_the_readers_place(browser: Browser) {
    let engines = script("slow", "[ -f slowly ] && sleep 0.1") + &random(2);
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'tictactoe'\nschedule = {{ format = 'round-robin', pairs = 50 }}\n{engines}"
    ));
    sandbox.write("bot.sh", include_str!("bot.sh"));
    sandbox.ok("run t.toml");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Tab::new(browser));
    tab.resize(WIDE);
    tab.open(&format!("{}#game=99.1", server.address));
    assert_eq!(tab.eval("[count('#state'), one('#latest').hidden]"), json!([0, true]));
    tab.click("#table-standings th:nth-child(2)");
    tab.press("#game-list", "ArrowDown");
    tab.until("text('#count') === '201 to 300 of 300 games' && chosen() === '100.0'");
    tab.press("#game-list", "End");
    tab.eval("one('#game-list').scrollTop = 700; getSelection().selectAllChildren(one('#game-list .which'))");
    let place = "[text('#outcome'), one('#board').innerHTML, chosen(), document.activeElement.id, String(getSelection()), \
        one('#game-list').scrollTop, texts('#table-standings td.name')]";
    let before = tab.eval(place);
    let top = tab.eval("box('#viewer').top");

    sandbox.write("slowly", "");
    let mut running =
        sandbox.start("run t.toml --set schedule.pairs=1000000 --set schedule.concurrency=1");
    tab.until("text('#state') === 'running' && !one('#latest').hidden");
    let latest = tab.eval("one('#latest a').hash");
    tab.until(&format!("one('#latest a').hash !== {latest} && count('#game-list .entry') > 100"));
    assert_eq!(tab.eval(place), before);
    assert_eq!(tab.eval(&format!("Math.abs(box('#viewer').top - {top}) < 2")), true);

    let page = saved(&sandbox, "logs/t");
    wait_until("the saved page says that it runs", || {
        sandbox.read("logs/t/report.html").contains("data-state=\"running\"")
    });
    let mut other = Tab::new(browser);
    other.open(&page);
    other.until("text('#state').startsWith('running at') && count('#latest a') === 4");

    kill(Pid::from_raw(running.0.id() as i32), Signal::SIGINT).unwrap();
    running.0.wait().unwrap();
    tab.until("text('#state') === 'stopped' && one('#latest').hidden");
    other.open(&page);
    other.until("text('#state') === 'stopped' && count('#moves button') > 4");
}

fn an_open_page_takes_nothing_from_another_run(browser: Browser) {
    let sandbox = field(2, "pairs = 2");
    sandbox.ok("run t.toml");
    sandbox.ok("match tictactoe patient random --pairs 5 --out other");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Tab::new(browser));
    tab.open(&server.address);
    std::fs::rename(sandbox.path("logs/t"), sandbox.path("earlier")).unwrap();
    std::fs::rename(sandbox.path("other"), sandbox.path("logs/t")).unwrap();
    tab.until("text('#offline').startsWith('Another run')");
    tab.press("#viewer", "n");
    tab.until("text('#trouble').includes('another run')");
    let shown = "[text('#count'), document.body.innerText.includes('patient')]";
    assert_eq!(tab.eval(shown), json!(["4 games", false]));
    tab.click("#offline a");
    tab.until("text('#count') === '10 games' && one('#offline').hidden");
    drop(server);
    tab.until("text('#offline').startsWith('The server does not answer')");
}

#[test]
fn the_sample_of_an_unfinished_run_and_a_pair_that_was_asked_for_stay_in_its_page() {
    let sandbox = field(2, "pairs = 1000000, concurrency = 1");
    let play_until = |games: usize| {
        let _running = sandbox.start("run t.toml");
        wait_until("it has games", || sandbox.stored_if_begun("logs/t") > Some(games));
    };
    let shown = |flags: &str| -> BTreeSet<u64> {
        sandbox.ok(&format!("report logs/t {flags}"));
        embedded(&sandbox, "logs/t").iter().map(|game| game["pair"].as_u64().unwrap()).collect()
    };
    play_until(100);
    let mut first = shown("");
    // The two latest pairs give way to later ones.
    first.pop_last();
    first.pop_last();
    let absent = (0..50).find(|pair| !first.contains(pair)).unwrap();
    first.insert(absent);
    assert!(first.len() > 10 && shown(&format!("--pair {absent}")).is_superset(&first));
    play_until(10 * sandbox.stored("logs/t"));
    let later = shown("");
    assert!(later.is_superset(&first) && later.len() < 40, "{first:?} and then {later:?}");
    assert!(later.last() > Some(&400), "{later:?}");
}
