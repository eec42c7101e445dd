//! A page's list of games and its replay, driven in real browsers.

use regex::Regex;
use serde_json::{Value, json};

use crate::browser::{Browser, PHONE, Tab, WIDE, in_both_browsers};
use crate::go::{WALLS, scripted};
use crate::page::{ODD_NAME, embedded_games, opened, saved};
use crate::report_server::ReportServer;
use crate::support::Sandbox;

in_both_browsers!(
    the_address_holds_the_view_and_names_stay_text,
    every_game_is_drawn_at_every_move_and_copied_as_it_is_exported,
    chess_has_both_squares_clocks_variations_and_the_mistake,
    go_has_star_points_dead_stones_and_its_own_results,
    bridge_has_its_auction_both_tables_and_the_cards_that_lost_tricks,
);

/// All that an address stands for.
const VIEW: &str = "[all('#filters select, #filters input').map((own) => own.value), texts('#game-list .entry'), \
    chosen(), text('#outcome'), one('#board').innerHTML, text('#figures')]";
/// Whether the players with their scores, the board and the controls are all in view.
const IS_IN_VIEW: &str = "['#far', '#board', '#near', '.controls'].map(box).every(({ top, bottom }) => top >= 0 && bottom <= innerHeight)";

fn the_address_holds_the_view_and_names_stay_text(browser: Browser) {
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'othello'\nschedule.pairs = 3\nlimit.depth = 3\nopenings.plies = 4\n\
         engine = [{{ bot = 'mpc', name = '{ODD_NAME}' }}, {{ bot = 'random' }}]"
    ));
    sandbox.ok("run t.toml");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Tab::new(browser));
    for (address, screen) in [(saved(&sandbox, "logs/t"), PHONE), (server.address.clone(), WIDE)] {
        tab.resize(screen);
        tab.open(&address);
        assert_eq!(tab.eval("text('#verdict')"), sandbox.json("report logs/t")["verdict"]);
        assert_eq!(tab.eval("texts('#near :is(b, .side)')"), json!([ODD_NAME, "Black"]));
        assert_eq!(tab.eval("texts('#game-list .which')[3]"), "pair 1, game 1");
        let discs = [
            ("#filter-pair", "ArrowRight"),
            ("nav a", "ArrowRight"),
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
        assert_eq!(tab.eval("count('#board .first')"), position[..64].matches('X').count());
        assert_eq!(tab.eval("text('#evaluation .axis')"), "discs for Black");

        let first = tab.eval(VIEW);
        let loss = "text('#filter-result [value=lost]')";
        assert_eq!(tab.eval(loss), "Black lost");
        tab.filter("opponent", ODD_NAME);
        assert_eq!(tab.eval(loss), format!("lost to {ODD_NAME}"));
        tab.filter("result", "lost");
        tab.press("#game-list", "ArrowDown");
        tab.until("location.hash.includes('game=0.1')");
        tab.click("#moves [data-ply='20']");
        tab.until("location.hash.includes('move=20')");
        let second = tab.eval(VIEW);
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

        // A link leads to its game, wherever the reader had been and however it is opened.
        tab.click("nav a[href='#reproduce']");
        tab.until("location.hash.includes('at=reproduce')");
        let link = tab.copied_by("#copy-link");
        tab.open(&link);
        tab.until(IS_IN_VIEW);
        assert_eq!(tab.eval(VIEW), first);
        tab.eval("scrollTo(0, 1e6); location.hash = 'game=2.1'");
        tab.until(&format!("chosen() === '2.1' && {IS_IN_VIEW}"));
        tab.open(&format!("{address}#game=77.0&move=x"));
        let trouble = tab.eval("text('#trouble')").to_string();
        assert!(trouble.contains("pair 77, game 0"), "{trouble}");
        assert_eq!(trouble.contains("joust report . --serve"), address.starts_with("file:"));
    }
}

fn every_game_is_drawn_at_every_move_and_copied_as_it_is_exported(browser: Browser) {
    let sandbox = Sandbox::new();
    let mut tab = Tab::new(browser);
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
        tab.open(&format!("{}#game=0.0", saved(&sandbox, game)));
        tab.until(IS_IN_VIEW);
        let (seen, record) = (tab.eval(script), &sandbox.games(game)[0]);
        let moves: usize =
            ["opening", "moves"].map(|key| record[key].as_array().unwrap().len()).iter().sum();
        assert_eq!((&seen["moves"], &seen["blank"]), (&json!(moves), &json!(false)), "{game}");
        assert!(seen["drawings"].as_u64() > Some(moves as u64 / 2), "{game}: {seen}");

        let format =
            tab.eval("text('#copy-record').slice(5).toLowerCase().replace('game', 'jsonl')");
        let exported = sandbox.ok(&format!("export {game} --format {}", format.as_str().unwrap()));
        let first = tab.copied_by("#copy-record");
        tab.press("#viewer", "n");
        tab.until("chosen() === '0.1'");
        assert_eq!(first + &tab.copied_by("#copy-record"), exported, "{game}");
    }
}

/// Mocks that shuffle their knights. White's second move loses three pawns, which Black sees first.
/// Far more is lost later, when it no longer matters.
fn with_a_mistake() -> Sandbox {
    let before = "set -- 0 0 0 300 -310 320 -900 2500; shift $ply; score=$1; \
        set -- g1f3 g8f6 f3g1 f6g8 g1f3 g8f6; shift $((ply % 4)); \
        echo info depth 1 score cp $score pv $1 $2 $3";
    let engine = |name| {
        format!(
            "[[engine]]\nname = '{name}'\ncommand = ['sh', 'mock.sh']\nprotocol = 'uci'\nenv.BEFORE = '{before}'\n"
        )
    };
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'chess'\nschedule.pairs = 1\nopenings.plies = 0\nlimit.clock = '2/600+10'\n\
         referee.record = ['pv', 'timeleft']\n{}",
        ["a", "b"].map(engine).concat()
    ));
    sandbox.write("mock.sh", include_str!("mock.sh"));
    sandbox.ok("run t.toml");
    sandbox
}

#[test]
fn the_clocks_of_a_replay_are_those_that_the_referee_recorded() {
    let sandbox = with_a_mistake();
    let exported = sandbox.ok("export logs/t --format pgn");
    let pattern = Regex::new(r"tl=([\d.]+)s").unwrap();
    let recorded = pattern.captures_iter(&exported).map(|found| found[1].parse::<f64>().unwrap());
    let games = embedded_games(&sandbox, "logs/t");
    let shown = games.iter().flat_map(|(_, frames)| &frames[1..]).map(|frame| &frame["clock"]);
    let errors = Vec::from_iter(recorded.zip(shown).map(|(due, own)| due - own.as_f64().unwrap()));
    assert!(errors.len() == 16 && errors.iter().all(|it| it.abs() < 0.0025), "{errors:?}");
}

fn chess_has_both_squares_clocks_variations_and_the_mistake(browser: Browser) {
    let sandbox = with_a_mistake();
    let mut tab = opened(browser, &sandbox, "logs/t");
    assert_eq!(tab.eval("texts('.clock')"), json!(["10:00", "10:00"]));
    assert_eq!(tab.eval("texts('#swings button')"), json!(["2. Ng1? 0 → -3.1"]));
    assert_eq!(tab.eval("[count('.swing'), one('.mistake').dataset.ply]"), json!([1, "3"]));
    let heights =
        "const [level, , three, nine] = [...one('#evaluation polyline').points].map(({ y }) => y);
        three - level > 3 * (nine - three)";
    assert_eq!(tab.eval(heights), true, "the decisive fall takes most of the chart");
    tab.click("#moves [data-ply='2']");
    assert_eq!(tab.eval("text('#variation')"), "1... Nf6 2. Ng1 Ng8");
    let marked = "all('#board .moved').map((mark) => mark.parentNode.dataset.cell)";
    assert_eq!(tab.eval(marked), json!(["g8", "f6"]));
    tab.click("#swings button");
    let clocks = "texts('.clock').map((clock) => parseInt(clock))";
    assert_eq!(tab.eval(&format!("[{clocks}, text('#near .score')]")), json!([[10, 20], "0"]));
    let sides = "[text('#near b'), box('[data-cell=a1]').y > box('[data-cell=a8]').y]";
    assert_eq!(tab.eval(sides), json!(["a", true]));
    tab.click("#flip");
    assert_eq!(tab.eval(sides), json!(["b", false]));
    tab.point_at("#evaluation svg", [0.98, 0.85]);
    tab.until("text('#tip') === '4... Ng8\\nb: -25'");

    sandbox.write("book.pgn", "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. O-O *\n");
    sandbox.ok("match chess random random --pairs 1 --openings book.pgn --set referee.move_limit=10 --out chess");
    tab.open(&saved(&sandbox, "chess"));
    let rows =
        "all('#moves tr').slice(0, 3).map((row) => [...row.cells].map((cell) => cell.textContent))";
    assert_eq!(
        tab.eval(rows),
        json!([["", "White", "Black"], ["1", "e4", "e5"], ["2", "Nf3", "Nc6"]])
    );
    assert_eq!(tab.eval("text('#figures')"), "4. O-O by White, from the book");
    let fen = "r1bqkbnr/1ppp1ppp/p1n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQ1RK1 b kq - 1 4";
    assert_eq!(tab.copied_by("#copy-position"), fen);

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

fn go_has_star_points_dead_stones_and_its_own_results(browser: Browser) {
    let cells = |mark: &str| format!("all('{mark}').map((mark) => mark.parentNode.dataset.cell)");
    let results = "[text('#outcome b'), text('#game-list .result')]";
    let (_, sandbox) = scripted("size = 5", WALLS, [&["", "a3"], &["", "A4 A3"]]);
    let mut tab = opened(browser, &sandbox, "logs/t");
    assert_eq!(tab.eval(&cells(".dead")), json!([]));
    tab.click("#last");
    assert_eq!(tab.eval(&cells(".dead")), json!(["A4", "A3"]));
    assert_eq!(tab.eval(results), json!(["B+4.5", "B+4.5"]));

    for (size, stars) in [(9, "C7 G7 E5 C3 G3"), (19, "D16 K16 Q16 D10 K10 Q10 D4 K4 Q4")] {
        let (_, sandbox) = scripted(&format!("size = {size}"), "", [&["resign"], &[""]]);
        tab.open(&saved(&sandbox, "logs/t"));
        assert_eq!(tab.eval(&cells(".star")), Value::from_iter(stars.split(' ')));
        assert_eq!(tab.eval(results), json!(["W+R", "W+R"]));
    }
}

fn bridge_has_its_auction_both_tables_and_the_cards_that_lost_tricks(browser: Browser) {
    let sandbox = Sandbox::with(
        "game = { kind = 'bridge', tricks = 7 }\nschedule.pairs = 8\n\
         engine = [{ name = 'a', bot = 'random' }, { name = 'b', bot = 'random' }]",
    );
    let summary = sandbox.json("run t.toml");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Tab::new(browser));
    for address in [saved(&sandbox, "logs/t"), server.address.clone()] {
        tab.open(&format!("{address}#engine=a"));
        for (result, key) in [("won", "wins"), ("drawn", "draws"), ("lost", "losses")] {
            tab.filter("result", result);
            let listed = tab.eval("count('#game-list .entry')");
            assert_eq!(listed, summary["pairings"][0][key], "{result}");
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
        tab.until(&format!("chosen() === '{}.{}'", game["pair"], game["game"]));
        let start = Vec::from_iter(game["start"].as_str().unwrap().split(';'));
        let calls = start[2].split_whitespace().count();
        assert_eq!(tab.eval("texts('#auction td').filter(Boolean).length"), calls);
        assert_eq!(
            tab.eval("[/^Contract \\d/.test(text('#auction p')), count('#tables tbody tr')]"),
            json!([true, 2])
        );
        // The opening lead is made from the declarer's left.
        let declarer = "NESW".find(start[3].trim().chars().last().unwrap()).unwrap();
        let leader = ["East", "South", "West", "North"][declarer];
        let lead = "one('#moves .lead').click();
            [text('#figures').match(/by (\\w+)/)[1], texts('#moves th')[one('#moves .lead').parentNode.cellIndex]]";
        assert_eq!(tab.eval(lead), json!([leader, leader]));
        let lost = "all('#moves .mistake').reduce((sum, card) => sum + Number(card.title.split(' ')[2]), 0)";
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
    let red = "const colour = (node) => getComputedStyle(node).color;
        const red = all('#viewer *').filter((node) => colour(node) === colour(one('#moves .red')));
        [...new Set(red.map((node) => node.textContent))].sort()";
    assert_eq!(tab.eval(red), json!(["♥", "♦"]));
    tab.click("#tables button");
    tab.until("chosen() === '7.0'");
}
