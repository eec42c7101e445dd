//! What a run's page says of its results, and which games it has.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::browser::{Browser, PHONE, Tab, WIDE, in_both_browsers};
use crate::cluster::{self, hire};
use crate::report_server::ReportServer;
use crate::support::Sandbox;
use crate::{git, misbehaving, nats};

in_both_browsers!(
    a_test_opens_with_its_outcome_its_conditions_and_its_brief,
    a_large_field_can_be_read_sorted_and_clicked,
    the_pages_of_a_swiss_a_knockout_a_cluster_run_and_forfeits,
    an_sprt_a_tuning_run_and_a_calibration_have_their_charts,
);

pub(crate) const ODD_NAME: &str = "</script><img src=x onerror=alert(1)>&amp;\"";

pub(crate) fn saved(sandbox: &Sandbox, folder: &str) -> String {
    format!("file://{}/report.html", sandbox.path(folder).display()).replace(' ', "%20")
}

pub(crate) fn opened(browser: Browser, sandbox: &Sandbox, folder: &str) -> Tab {
    let mut tab = Tab::new(browser);
    tab.open(&saved(sandbox, folder));
    tab
}

/// The facts and frames of the games in a saved page.
pub(crate) fn embedded_games(sandbox: &Sandbox, folder: &str) -> Vec<(Value, Vec<Value>)> {
    let page = sandbox.read(&format!("{folder}/report.html"));
    let json = page.split("type=\"application/json\">").nth(1).unwrap().split("</script>").next();
    serde_json::from_str::<(Value, _)>(json.unwrap()).unwrap().1
}

pub(crate) fn embedded(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    embedded_games(sandbox, folder).into_iter().map(|(facts, _)| facts).collect()
}

/// Engines `e0`, `e1` and so on, which play at random.
pub(crate) fn field(engines: usize, schedule: &str) -> Sandbox {
    let engines: String = (0..engines)
        .map(|number| format!("[[engine]]\nname = 'e{number}'\nbot = 'random'\n"))
        .collect();
    Sandbox::with(&format!("game.kind = 'tictactoe'\nschedule = {{ {schedule} }}\n{engines}"))
}

fn a_test_opens_with_its_outcome_its_conditions_and_its_brief(browser: Browser) {
    let (sandbox, [resigns, plays]) = git::repository();
    let mut tab = Tab::new(browser);
    tab.resize(WIDE);
    let mut colours = BTreeSet::new();
    for (word, [new, old], flags) in [
        ("Passed", [&plays, &resigns], "--sprt 0,100"),
        ("Failed", [&resigns, &plays], "--sprt 0,100"),
        ("Undecided", [&plays, &resigns], "--sprt 0,5 --pairs 2"),
    ] {
        let engines = format!("repo/engine.toml@{new} repo/engine.toml@{old}");
        git::json(&sandbox, &format!("match othello {engines} {flags} --nodes 77 --out {word}"));
        tab.open(&saved(&sandbox, word));
        assert_eq!(tab.eval("text('#word')"), word);
        colours.insert(tab.eval("getComputedStyle(one('#word')).color").to_string());
        let facts = tab.eval("text('#facts')").to_string();
        let due = ["77 nodes", &plays[..10], &resigns[..10]];
        assert!(due.iter().all(|fact| facts.contains(fact)), "{facts}");
        assert_eq!(tab.copied_by("#copy-brief"), sandbox.ok(&format!("report {word} --brief")));
    }
    assert_eq!(colours.len(), 3);

    let summary = sandbox.json("match tictactoe patient random --pairs 60 --out match");
    tab.open(&saved(&sandbox, "match"));
    let elo = format!("{:+.1}", summary["pairings"][0]["elo"].as_f64().unwrap());
    assert_eq!(tab.eval(&format!("document.body.innerText.split('{elo}').length - 1")), 1);
    assert_eq!(
        tab.eval("[text('#word'), box('#browser').top < 400]"),
        json!(["patient is stronger", true])
    );
}

/// WCAG 2 asks for a contrast of 4.5 to 1 between text and its background.
#[test]
fn text_and_links_have_enough_contrast_in_both_themes() {
    let styles = std::fs::read_to_string(crate::support::project("templates/base.css")).unwrap();
    for theme in styles.split(":root").skip(1) {
        let luminance = |name: &str| {
            let code = theme.split(&format!("--{name}: #")).nth(1).unwrap().split(';').next();
            let code = code.unwrap().replace("fff", "ffffff");
            let channel = |at: usize| {
                let share = f64::from(u8::from_str_radix(&code[at..at + 2], 16).unwrap()) / 255.0;
                if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) }
            };
            0.2126 * channel(0) + 0.7152 * channel(2) + 0.0722 * channel(4)
        };
        for text in ["ink", "quiet", "link", "red", "good", "bad", "open"] {
            for ground in ["page", "card", "wash", "good-wash", "bad-wash", "open-wash"] {
                let [one, other] = [text, ground].map(|name| luminance(name) + 0.05);
                let contrast = one.max(other) / one.min(other);
                assert!(contrast >= 4.5, "{text} on {ground} has {contrast}");
            }
        }
    }
}

fn a_large_field_can_be_read_sorted_and_clicked(browser: Browser) {
    let sandbox = field(24, "format = 'round-robin', pairs = 2");
    sandbox.ok("run t.toml");
    let mut tab = opened(browser, &sandbox, "logs/t");
    assert_eq!(
        tab.eval("all('nav a').filter((link) => !one(link.getAttribute('href'))).length"),
        0
    );
    tab.click("nav a[href='#table-crosstable']");
    tab.until("Math.abs(one('#table-crosstable').getBoundingClientRect().top) < 1");
    let headers = "
        const scroll = one('#table-crosstable .scroll');
        scroll.scrollTo(9999, 9999);
        const [frame, name, top] = [scroll, one('.crosstable tr:last-child td'), one('.crosstable th:last-child')].map((node) => node.getBoundingClientRect());
        [scroll.scrollLeft > 0, scroll.scrollTop > 0, Math.abs(name.left - frame.left) < 1, Math.abs(top.top - frame.top) < 1, top.right < frame.right + 1]";
    assert_eq!(tab.eval(headers), json!([true, true, true, true, true]));
    let shades = "[texts('.crosstable .figure'), all('.crosstable .figure').map((cell) => getComputedStyle(cell).backgroundColor)].map((list) => new Set(list).size)";
    let shades = tab.eval(shades);
    assert!(shades[0] == shades[1] && shades[0].as_u64() > Some(4), "{shades}");

    assert_eq!(tab.eval("count('#table-pairings tbody tr')"), 276);
    tab.enter("#table-pairings .row-filter", "e23");
    assert_eq!(tab.eval("count('#table-pairings tbody tr:not([hidden])')"), 23);
    tab.point_at(".crosstable td:has(a[href='#engine=e20&opponent=e13'])", [0.9, 0.1]);
    tab.click_there();
    tab.until("one('#filter-opponent').value === 'e13' && Math.abs(box('#browser').top) < 400");
    let players = "[...new Set(texts('#game-list .players').map((names) => names.split(' – ').sort().join()))]";
    assert_eq!(tab.eval(players), json!(["e13,e20"]));

    let column = |number| format!("texts('#table-standings td:nth-child({number})')");
    tab.click("#table-standings th:nth-child(2)");
    assert_eq!(tab.eval(&column(2)), Value::from_iter((0..24).map(|number| format!("e{number}"))));
    let summary = sandbox.json("report logs/t");
    let standings = summary["standings"].as_array().unwrap().iter();
    let mut ratings =
        Vec::from_iter(standings.map(|own| format!("{:+.1}", own["elo"].as_f64().unwrap())));
    for _ in ["descending", "ascending"] {
        tab.press("#table-standings th:nth-child(3)", "Enter");
        assert_eq!(tab.eval(&column(3)), json!(ratings));
        ratings.reverse();
    }
}

fn the_pages_of_a_swiss_a_knockout_a_cluster_run_and_forfeits(browser: Browser) {
    let swiss = field(6, "format = 'swiss', pairs = 2");
    let winner = swiss.json("run t.toml")["swiss"][0]["engine"].take();
    let mut tab = opened(browser, &swiss, "logs/t");
    let first =
        tab.eval("[text('section h2'), text('section td.name'), text('#word').split(' ')[0]]");
    assert_eq!(first, json!(["Swiss", winner, winner]));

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

fn an_sprt_a_tuning_run_and_a_calibration_have_their_charts(browser: Browser) {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 100\n\
         engine = [{ name = 'f', bot = 'fallible', options.attention = 0.1 }, { bot = 'random' }]\n\
         [tune]\nmethod = 'model'\nconfirmation_pairs = 2\n\
         options.attention = { from = 0.01, to = 1, step = 1.12, scale = 'log' }\n\
         options.taste.values = ['none', 'attack', 'defence']",
    );
    let sprt =
        sandbox.json("match othello mpc random --depth 1 --sprt 0,100 --out sprt")["sprt"].take();
    let mut tab = opened(browser, &sandbox, "sprt");
    let shapes = "[count('.chart .pass polyline'), count('.chart .fail polyline'), count('.chart .bar') > 2]";
    assert_eq!(tab.eval(shapes), json!([1, 1, true]));
    for screen in [WIDE, PHONE] {
        tab.resize(screen);
        tab.point_at(".chart", [0.96, 0.2]);
        tab.until("!one('#tip').hidden && box('#tip span').right <= innerWidth");
        let tip = tab
            .eval("text('#tip').split('\\n').slice(1).map((line) => Number(line.split(': ')[1]))");
        assert_eq!(tip[0], sprt["pairs"]);
        assert!((tip[1].as_f64().unwrap() - sprt["llr"].as_f64().unwrap()).abs() < 0.001, "{tip}");
    }

    let tuning = sandbox.json("tune t.toml --out tune");
    tab.open(&saved(&sandbox, "tune"));
    let marks = "all('.chart').map((chart) => [...chart.querySelectorAll('.pick text, .start text')].map((mark) => mark.textContent))";
    let (best, interval) = (&tuning["best"], &tuning["intervals"]["attention"]);
    let [pick, low, high] =
        [&best["attention"], &interval[0], &interval[1]].map(|it| it.as_f64().unwrap());
    let due = json!([
        [format!("pick, {pick} ({low} to {high})"), "starting value, 0.1"],
        [format!("pick, {}", best["taste"].as_str().unwrap()), "starting value, none"],
    ]);
    assert_eq!(tab.eval(marks), due);
    let place = "const x = (label) => Number(all('.x-axis text').find((tick) => tick.textContent === label).getAttribute('x'));
        [Math.abs(x('0.01') + x('1') - 2 * x('0.1')) < 0.3, one('.start polyline').points[0].x.toFixed(1) === x('0.1').toFixed(1), count('.pick polygon')]";
    assert_eq!(tab.eval(place), json!([true, true, 1]));
    assert_eq!(
        tab.eval("texts('.chart:last-child .x-axis text')"),
        json!(["none", "attack", "defence"])
    );
    tab.until("/^\\d+ of 41 values of attention$/.test(text('.part'))");

    // No search is deep enough for a cut, so all values are level and the first, which is the start, is picked.
    let never_cuts = "--set engine.probcut.options.d=8 --set engine.probcut.options.t=0";
    sandbox.ok(&format!("tune tune-t --set schedule.pairs=2 --set tune.confirmation_pairs=2 --set limit.nodes=100 {never_cuts} --out level"));
    tab.open(&saved(&sandbox, "level"));
    assert_eq!(
        tab.eval("['polyline', 'polygon', 'circle'].map((shape) => count(`.series ${shape}`))"),
        json!([1, 1, 9])
    );
    tab.until("text('#table-against-the-starting-values').includes('picked the starting values')");
    assert_eq!(tab.eval("texts('#table-candidates td').filter((cell) => cell.endsWith('starting values')).length"), 1);

    sandbox.ok("calibrate othello --positions 20 --depth 8 --empties 12 --out fits.txt");
    tab.open(&saved(&sandbox, "fits.txt").replace("/report.html", ".html"));
    assert_eq!(
        tab.eval("[count('.chart polyline') > 0, count('.chart circle') > 10]"),
        json!([true, true])
    );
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
    sandbox.refuses("report nowhere --serve", &["holds no run"]);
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
fn the_band_of_a_share_stays_within_0_and_1() {
    let sandbox = Sandbox::new();
    sandbox.ok("study krk-play --sigma 4,16 --plies 0,2 --seeds 2 --out study");
    let page = sandbox.read("study/report.html");
    let band = regex::Regex::new(r"share of games: \S+ \((\S+) to (\S+)\)").unwrap();
    let ends = band.captures_iter(&page).flat_map(|found| found.extract::<2>().1);
    let ends = Vec::from_iter(ends.map(|end| end.parse::<f64>().unwrap()));
    assert!(ends.len() == 8 && ends.iter().all(|end| (0.0..=1.0).contains(end)), "{ends:?}");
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
