//! Report pages, saved and served, driven in a real browser.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::chromium::Chromium;
use crate::cluster::{self, hire};
use crate::report_server::ReportServer;
use crate::support::{Sandbox, wait_until};
use crate::{misbehaving, nats};

const ODD_NAME: &str = "</script><img src=x onerror=alert(1)>&amp;\"";
/// All that an address stands for.
const VIEW: &str = "[all('#filters select, #filters input').map((box) => box.value), texts('#game-list option'), \
    one('#game-list').value, text('#outcome'), one('#board').innerHTML, text('#figures')]";

pub(crate) fn saved(sandbox: &Sandbox, folder: &str) -> String {
    format!("file://{}/report.html", sandbox.path(folder).display()).replace(' ', "%20")
}

fn opened(sandbox: &Sandbox, folder: &str) -> Chromium {
    let mut tab = Chromium::start(sandbox);
    tab.open(&saved(sandbox, folder));
    tab
}

/// The facts and frames of the games in a saved page.
fn embedded_games(sandbox: &Sandbox, folder: &str) -> Vec<(Value, Vec<Value>)> {
    let page = sandbox.read(&format!("{folder}/report.html"));
    let json = page.split("type=\"application/json\">").nth(1).unwrap().split("</script>").next();
    serde_json::from_str::<(Value, _)>(json.unwrap()).unwrap().1
}

fn embedded(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    embedded_games(sandbox, folder).into_iter().map(|(facts, _)| facts).collect()
}

/// Engines `e0`, `e1` and so on, which play at random.
fn field(engines: usize, schedule: &str) -> Sandbox {
    let engines: String = (0..engines)
        .map(|number| format!("[[engine]]\nname = 'e{number}'\nbot = 'random'\n"))
        .collect();
    Sandbox::with(&format!("game.kind = 'tictactoe'\nschedule = {{ {schedule} }}\n{engines}"))
}

#[test]
#[ignore = "needs chromium"]
fn the_address_holds_the_view_and_names_stay_text_saved_or_served() {
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'othello'\nschedule.pairs = 3\nlimit.depth = 3\nopenings.plies = 4\n\
         engine = [{{ bot = 'mpc', name = '{ODD_NAME}' }}, {{ bot = 'random' }}]"
    ));
    sandbox.ok("run t.toml");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Chromium::start(&sandbox));
    for address in [saved(&sandbox, "logs/t"), server.address.clone()] {
        tab.open(&address);
        assert_eq!(tab.eval("text('#verdict')"), sandbox.json("report logs/t")["verdict"]);
        assert_eq!(tab.eval("text('#players b')"), format!("{ODD_NAME} (Black)"));
        let discs = [
            ("#filter-pair", "ArrowRight"),
            ("nav a", "End"),
            ("#viewer", "ArrowRight"),
            ("#game-list", "ArrowRight"),
            ("#ply", "ArrowLeft"),
            ("#viewer", "Home"),
        ]
        .map(|(place, key)| {
            tab.press(place, key);
            tab.eval("count('#board .piece')")
        });
        assert_eq!(discs, [8, 8, 9, 10, 9, 4]);
        tab.press("#viewer", "End");
        let position = tab.copied_by("#copy-position");
        let black = tab.eval("count('#board .piece[fill=\"#16181c\"]')");
        assert_eq!(black, position[..64].matches('X').count(), "{position}");
        assert_eq!(tab.eval("text('#evaluation .axis')"), "discs for Black");
        let swings = tab.eval("[count('#evaluation .swing'), count('#swings button')]");
        assert!(swings[0] == swings[1] && swings[0] != 0, "{swings}");

        let first = tab.eval(VIEW);
        tab.filter("opponent", ODD_NAME);
        tab.filter("result", "lost");
        tab.press("#viewer", "n");
        tab.until("location.hash.includes('game=0.1')");
        tab.click("#moves > span:nth-child(20) button");
        tab.until("location.hash.includes('move=20')");
        let (second, link) = (tab.eval(VIEW), tab.copied_by("#copy-link"));
        assert_eq!(
            tab.eval("[text('#count'), text('#figures').slice(0, 4)]"),
            json!(["6 games", "20. "])
        );
        tab.reload();
        assert_eq!(tab.eval(VIEW), second);
        tab.filter("result", "won");
        assert_eq!(
            tab.eval("[/^No game.* matches/.test(text('#count')), one('#viewer').hidden]"),
            json!([true, true])
        );
        for (steps, view) in [(1, &second), (3, &first)] {
            tab.eval(&format!("history.go(-{steps})"));
            tab.until(&format!("JSON.stringify({VIEW}) === JSON.stringify({view})"));
        }
        tab.open(&link);
        assert_eq!(tab.eval(VIEW), second);
        tab.open(&format!("{address}#game=77.0&move=x"));
        tab.until("text('#trouble').startsWith('There is no game 77.0')");
    }
}

#[test]
#[ignore = "needs chromium"]
fn every_game_is_drawn_at_every_move_and_what_is_copied_is_read_again() {
    let sandbox = Sandbox::new();
    let mut tab = Chromium::start(&sandbox);
    let script = "
        one('#first').click();
        const drawings = new Set([one('#board').innerHTML]);
        for (const _ of all('#moves button')) {
            one('#forward').click();
            drawings.add(one('#board').innerHTML);
        }
        ({ moves: count('#moves button'), drawings: drawings.size, blank: drawings.has('') })";
    for game in sandbox.json("list")["games"].as_array().unwrap() {
        let game = game["name"].as_str().unwrap();
        sandbox.ok(&format!(
            "match {game} random random --pairs 1 --set referee.move_limit=30 --out {game}"
        ));
        tab.open(&saved(&sandbox, game));
        let (seen, record) = (tab.eval(script), &sandbox.games(game)[0]);
        let moves: usize =
            ["opening", "moves"].map(|key| record[key].as_array().unwrap().len()).iter().sum();
        assert_eq!((&seen["moves"], &seen["blank"]), (&json!(moves), &json!(false)), "{game}");
        assert!(seen["drawings"].as_u64() > Some(moves as u64 / 2), "{game}: {seen}");
        if let Some(format) =
            tab.eval("text('#copy-record').match(/\\((.*)\\)/)?.[1].toLowerCase()").as_str()
        {
            sandbox.write(&format!("copied.{format}"), tab.copied_by("#copy-record"));
            assert_eq!(sandbox.json(&format!("rate copied.{format}"))["games"], 1, "{game}");
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn chess_is_in_numbered_san_and_krk_charts_the_distance_to_mate() {
    let sandbox = Sandbox::new();
    sandbox.write("book.pgn", "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. O-O *\n");
    sandbox.ok("match chess random random --pairs 1 --openings book.pgn --set referee.move_limit=10 --out chess");
    let mut tab = opened(&sandbox, "chess");
    assert_eq!(
        tab.eval("texts('#moves > span').slice(0, 3)"),
        json!(["1.e4e5", "2.Nf3Nc6", "3.Bb5a6"])
    );
    assert_eq!(tab.eval("text('#figures')"), "4. O-O by White, from the book");
    let fen = "r1bqkbnr/1ppp1ppp/p1n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQ1RK1 b kq - 1 4";
    assert_eq!(tab.copied_by("#copy-position"), fen);
    assert!(tab.copied_by("#copy-record").contains("O-O"));

    sandbox.write("book.epd", "8/8/8/4k3/8/8/8/R3K3 w - - 0 1\n");
    sandbox.ok("match krk optimal optimal --pairs 1 --openings book.epd --out krk");
    tab.open(&saved(&sandbox, "krk"));
    let heights = "new Set([...one('#evaluation polyline').points].map((point) => point.y)).size";
    assert_eq!(tab.eval(heights).as_f64(), sandbox.games("krk")[0]["margin"].as_f64());
    assert_eq!(
        tab.eval("[texts('#evaluation .axis'), count('.swing')]"),
        json!([["moves to mate"], 0])
    );
}

#[test]
#[ignore = "needs chromium"]
fn bridge_has_its_auction_both_tables_and_the_cards_that_lost_tricks() {
    let sandbox = Sandbox::with(
        "game = { kind = 'bridge', tricks = 7 }\nschedule.pairs = 8\n\
         engine = [{ name = 'a', bot = 'random' }, { name = 'b', bot = 'random' }]",
    );
    let summary = sandbox.json("run t.toml");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Chromium::start(&sandbox));
    for address in [saved(&sandbox, "logs/t"), server.address.clone()] {
        tab.open(&format!("{address}#engine=a"));
        for (result, key) in [("won", "wins"), ("drawn", "draws"), ("lost", "losses")] {
            tab.filter("result", result);
            assert_eq!(
                tab.eval("count('#game-list option')"),
                summary["pairings"][0][key],
                "{result}"
            );
        }
        tab.until(
            "/^b wins the pair by (1 IMP|([2-9]|\\d\\d+) IMPs)\\./.test(text('#pair-result'))",
        );
        let units = "[unitFor(1, 'IMPs'), unitFor(-1, 'plies'), unitFor(2, 'IMPs')].join()";
        assert_eq!(tab.eval(units), "IMP,ply,IMPs");
    }
    tab.open(&saved(&sandbox, "logs/t"));
    let (games, mut marked) = (sandbox.games("logs/t"), 0.0);
    for game in &games {
        tab.until(&format!(
            "text('#outcome').startsWith('Game {}.{},')",
            game["pair"], game["game"]
        ));
        let calls =
            game["start"].as_str().unwrap().split(';').nth(2).unwrap().split_whitespace().count();
        assert_eq!(tab.eval("texts('#auction td').filter(Boolean).length"), calls);
        assert_eq!(
            tab.eval("[/^Contract \\d/.test(text('#auction p')), count('#tables tbody tr')]"),
            json!([true, 2])
        );
        let lost =
            "all('#moves .lost').reduce((sum, card) => sum + Number(card.title.split(' ')[2]), 0)";
        marked += tab.eval(lost).as_f64().unwrap();
        tab.press("#viewer", "n");
    }
    let measures = summary["standings"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|own| own["measures"].as_object().unwrap().values());
    assert_eq!(marked, 8.0 * measures.map(|mean| mean.as_f64().unwrap()).sum::<f64>());
    assert!(marked > 0.0);
    tab.click("#tables button");
    tab.until("text('#outcome').startsWith('Game 7.0,')");
}

#[test]
#[ignore = "needs chromium"]
fn a_large_field_can_be_read_on_a_phone() {
    let sandbox = field(24, "format = 'round-robin', pairs = 2");
    sandbox.ok("run t.toml");
    let mut tab = opened(&sandbox, "logs/t");
    assert_eq!(
        tab.eval("all('nav a').filter((link) => !one(link.getAttribute('href'))).length"),
        0
    );
    tab.click("nav a[href='#table-crosstable']");
    tab.until("Math.abs(one('#table-crosstable').getBoundingClientRect().top) < 1");
    let headers = "
        const box = one('#table-crosstable .scroll');
        box.scrollTo(9999, 9999);
        const [frame, name, top] = [box, one('.crosstable tr:last-child td'), one('.crosstable th:last-child')].map((node) => node.getBoundingClientRect());
        [box.scrollLeft > 0, box.scrollTop > 0, Math.abs(name.left - frame.left) < 1, Math.abs(top.top - frame.top) < 1, top.right < frame.right + 1]";
    assert_eq!(tab.eval(headers), json!([true, true, true, true, true]));
    let shades = "[texts('.crosstable .figure'), all('.crosstable .figure').map((cell) => getComputedStyle(cell).backgroundColor)].map((list) => new Set(list).size)";
    let shades = tab.eval(shades);
    assert!(shades[0] == shades[1] && shades[0].as_u64() > Some(4), "{shades}");

    assert_eq!(tab.eval("count('#table-pairings tbody tr')"), 276);
    tab.enter("#table-pairings .row-filter", "e23");
    assert_eq!(tab.eval("count('#table-pairings tbody tr:not([hidden])')"), 23);
    tab.click(".crosstable a[href='#engine=e20&opponent=e13']");
    tab.until("one('#filter-opponent').value === 'e13' && one('#browser').getBoundingClientRect().top < 400");
    assert_eq!(tab.eval("[...new Set(texts('#game-list option').map((game) => game.match(/e\\d+/g).sort().join()))]"), json!(["e13,e20"]));
}

#[test]
#[ignore = "needs chromium"]
fn a_served_page_follows_its_run_and_keeps_the_readers_place() {
    let sandbox = field(3, "format = 'round-robin', pairs = 50");
    sandbox.ok("run t.toml");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Chromium::start(&sandbox));
    tab.open(&format!("{}#game=99.1", server.address));
    tab.press("#viewer", "n");
    tab.until(
        "text('#count') === '201 to 300 of 300 games' && location.hash.includes('game=100.0')",
    );
    tab.press("#viewer", "End");
    let place = "[text('#outcome'), one('#board').innerHTML, one('#game-list').value, document.activeElement.id, \
        Math.round(one('#browser').getBoundingClientRect().top / 4)]";
    let before = tab.eval(place);
    let _running =
        sandbox.start("run t.toml --set schedule.pairs=1000000 --set schedule.concurrency=1");
    tab.until(
        "text('header p').includes('not finished') && text('#count').startsWith('201 to 400 of')",
    );
    assert_eq!(tab.eval(place), before);
}

#[test]
#[ignore = "needs chromium and nats-server"]
fn the_pages_of_an_unfinished_run_a_knockout_a_cluster_run_and_forfeits() {
    let unfinished = field(2, "pairs = 1000000, concurrency = 1");
    let running = unfinished.start("run t.toml");
    wait_until("it has games", || unfinished.stored_if_begun("logs/t") > Some(0));
    drop(running);
    unfinished.ok("report logs/t");
    let mut tab = opened(&unfinished, "logs/t");
    tab.until("text('header p').endsWith('not finished') && count('#moves button') > 4");

    let knockout = field(5, "format = 'knockout', pairs = 2");
    knockout.ok("run t.toml");
    tab.open(&saved(&knockout, "logs/t"));
    tab.until(
        "text('#verdict').includes('wins the knockout') && count('#table-knockout tbody tr') >= 4",
    );

    let clustered = field(2, "pairs = 4, concurrency = 1");
    let server = nats::Server::start(&clustered, "");
    let flag = format!("--cluster {}", server.url());
    let workers = hire(&clustered, &flag, &["only"]);
    clustered.ok(&format!("run t.toml {flag}"));
    workers.into_iter().for_each(cluster::succeeds);
    tab.open(&saved(&clustered, "logs/t"));
    tab.until("text('#table-workers td') === 'only' && text('#count') === '8 games'");

    let forfeits = misbehaving::against_mock("env = { BEFORE = 'move=a1a3' }");
    misbehaving::play(&forfeits, "");
    tab.open(&saved(&forfeits, "logs/t"));
    tab.filter("ending", "illegal");
    tab.filter("engine", "bad");
    tab.filter("result", "lost");
    tab.until("text('#verdict').includes('bad forfeited 2') && text('#count') === '2 games' && text('#outcome').includes('a1a3')");
}

#[test]
#[ignore = "needs chromium"]
fn an_sprt_a_tuning_run_and_a_calibration_have_their_charts() {
    let sandbox = Sandbox::new();
    sandbox.ok("match othello mpc random --depth 1 --sprt 0,100 --out sprt");
    // No search is deep enough for a cut, so all values are level and the first, which is the start, is picked.
    let never_cuts = "--set engine.probcut.options.d=8 --set engine.probcut.options.t=0";
    sandbox.ok(&format!("tune tune-t --set schedule.pairs=2 --set tune.confirmation_pairs=2 --set limit.nodes=100 {never_cuts} --out tune"));
    sandbox.ok("calibrate othello --positions 20 --depth 8 --empties 12 --out fits.txt");
    let shapes = |chart: usize| {
        format!(
            "['polyline', 'polygon', 'circle', '.bar'].map((shape) => all('.chart')[{chart}].querySelectorAll(shape).length)"
        )
    };
    let mut tab = opened(&sandbox, "sprt");
    assert_eq!(tab.eval(&shapes(0))[0], 3);
    let margins = tab.eval(&shapes(1));
    assert!(margins[0] == 0 && margins[3].as_u64() > Some(2), "{margins}");
    tab.open(&saved(&sandbox, "tune"));
    assert_eq!(tab.eval(&shapes(0)), json!([2, 1, 11, 0]));
    tab.until("text('.chart').includes('starting value, ') && text('#table-against-the-starting-values').includes('picked the starting values')");
    assert_eq!(tab.eval("texts('#table-candidates td').filter((cell) => cell.endsWith('starting values')).length"), 1);
    tab.open(&saved(&sandbox, "fits.txt").replace("/report.html", ".html"));
    let fits = tab.eval(&shapes(0));
    assert!(fits[0] != 0 && fits[2].as_u64() > Some(10), "{fits}");
}

#[test]
fn a_long_run_embeds_every_pairing_and_outcome_and_any_pair_on_request() {
    let sandbox = field(5, "format = 'gauntlet', pairs = 256");
    sandbox.ok("run t.toml");
    let strata = |games: &[Value], names: &str| -> BTreeSet<String> {
        let score = |game: &Value| game["score"].as_f64().unwrap();
        games
            .chunks(2)
            .map(|pair| format!("{} {}", pair[0][names], score(&pair[0]) - score(&pair[1])))
            .collect()
    };
    let shown = embedded(&sandbox, "logs/t");
    assert_eq!(strata(&shown, "engines"), strata(&sandbox.games("logs/t"), "players"));
    let page = sandbox.read("logs/t/report.html");
    assert!(
        page.contains("This page has 256 of the 1024 pairs")
            && page.contains("Every result of every pairing has an example")
    );
    let absent = (0..).find(|&pair| shown.iter().all(|game| game["pair"] != pair)).unwrap_or(0_u64);
    sandbox.ok(&format!("report logs/t --pair {absent}"));
    assert!(embedded(&sandbox, "logs/t").iter().any(|game| game["pair"] == absent));
    sandbox.refuses("report logs/t --pair 1024", &["no pair 1024"]);
}

#[test]
fn the_server_filters_every_game_only_reads_and_answers_only_to_its_own_name() {
    let sandbox = field(3, "format = 'round-robin', pairs = 150");
    sandbox.ok("run t.toml");
    std::fs::remove_file(sandbox.path("logs/t/report.html")).unwrap();
    let files = || -> BTreeSet<_> {
        let entries = std::fs::read_dir(sandbox.path("logs/t")).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.path(), entry.metadata().unwrap().modified().unwrap())).collect()
    };
    let (before, games) = (files(), sandbox.games("logs/t"));
    let server = ReportServer::start(&sandbox, "logs/t");
    let port = server.host().strip_prefix("127.0.0.1:").unwrap();

    let id = |game: &Value| json!([game["pair"], game["game"]]);
    let is_lost = |game: &&Value| {
        [json!([["e2", "e0"], 0.0]), json!([["e0", "e2"], 1.0])]
            .contains(&json!([game["players"], game["score"]]))
    };
    let listed = server.json("/games?engine=e2&opponent=e0&result=lost");
    let listed: Vec<Value> = listed["games"].as_array().unwrap().iter().map(id).collect();
    assert_eq!(listed, games.iter().filter(is_lost).map(id).collect::<Vec<_>>());
    let last = server.json("/games?game=449.1");
    assert_eq!([&last["total"], &last["from"]], [900, 800]);
    assert_eq!(server.json("/games?engine=nobody&index=5")["total"], 0);
    assert_eq!(server.json("/pairs/449")[1][0]["players"], games[899]["players"]);

    for (request, host, status) in [
        ("GET /", &*format!("localhost:{port}"), 200),
        ("GET /", "other.invalid", 403),
        ("GET /pairs/0", "localhost.invalid", 403),
        ("GET /games", "", 403),
        ("POST /", server.host(), 405),
        ("GET /games.sqlite", server.host(), 404),
        ("GET /pairs/450", server.host(), 404),
        ("GET /games?result=maybe", server.host(), 400),
    ] {
        assert_eq!(server.ask(request, host).0, status, "{request} of {host}");
    }
    sandbox.refuses(&format!("report logs/t --serve {port}"), &["cannot serve on port"]);
    sandbox.refuses("report logs/t --serve --out site", &["--out"]);
    sandbox.refuses("report logs --serve", &["holds no run"]);
    assert_eq!(files(), before);
}

#[test]
fn a_study_of_two_seeds_claims_no_trend_and_its_bands_stop_at_zero() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok("study krk-error --sigma 1,8 --plies 0,20 --seeds 2 --out study");
    assert!(printed.contains("the error cannot be judged from fewer than 3 seeds"), "{printed}");
    let charts = (1..=13).map(|number| sandbox.read(&format!("study/chart-{number}.svg")));
    let errors: Vec<String> = charts.filter(|chart| chart.contains("RMSE in")).collect();
    assert!(errors.len() == 8 && errors.iter().all(|chart| !chart.contains("dy=\"4\">-")));
}

#[test]
fn no_card_of_a_perfect_player_is_marked() {
    let sandbox = Sandbox::new();
    sandbox.ok("match bridge double-dummy random --pairs 4 --out run");
    let mut culprits = Vec::new();
    for (facts, frames) in embedded_games(&sandbox, "run") {
        let marked = frames.iter().filter(|frame| !frame["lost"].is_null());
        culprits.extend(
            marked.map(|frame| facts["engines"][frame["side"].as_u64().unwrap() as usize].clone()),
        );
    }
    assert!(culprits.len() > 8 && culprits.iter().all(|engine| engine == "random"), "{culprits:?}");
}

#[test]
fn a_tuning_page_calls_the_pick_better_only_when_its_match_proves_it() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 30\n\
         tune = { engine = 'f', method = 'sweep', against = 'random', options.attention = { from = 0, to = 1, step = 0.5 } }\n\
         engine = [{ name = 'f', bot = 'fallible', options.attention = 0 }, { bot = 'random' }]",
    );
    for (pairs, finding) in [(60, "is better"), (2, "is not proven better")] {
        sandbox.ok(&format!("tune t.toml --set tune.confirmation_pairs={pairs} --out {pairs}"));
        let page = sandbox.read(&format!("{pairs}/report.html"));
        assert!(page.contains(&format!("The pick {finding} than the starting values")), "{pairs}");
    }
}
