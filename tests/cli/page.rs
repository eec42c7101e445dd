//! Report pages, driven in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

const ODD_NAME: &str = "</script><img src=x onerror=alert(1)>&amp;\"";

/// Opens a page with a script added that returns what it saw. Any console message is an error.
fn drive(sandbox: &Sandbox, page: &str, script: &str) -> Value {
    let probe = format!(
        "<script>document.documentElement.dataset.seen = encodeURIComponent(JSON.stringify((() => {{ {script} }})()));</script></body>"
    );
    sandbox.write("driven.html", sandbox.read(page).replace("</body>", &probe));
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--enable-logging=stderr",
    ]);
    browser.args([
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--window-size=500,900",
        "--user-data-dir=profile",
        "--dump-dom",
    ]);
    let Outcome { out, err, .. } =
        Outcome::of(browser.arg(sandbox.path("driven.html")).current_dir(sandbox.path("")))
            .expect(0, &[]);
    assert!(!err.contains("CONSOLE"), "{err}");
    let seen = out
        .split("data-seen=\"")
        .nth(1)
        .and_then(|rest| rest.split('"').next())
        .expect("the script ran");
    serde_json::from_str(&percent_encoding::percent_decode_str(seen).decode_utf8().unwrap())
        .unwrap()
}

const HELPERS: &str = "
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
    const choose = (id, value) => { byId(id).value = value; byId(id).dispatchEvent(new Event('input', { bubbles: true })); };
    const count = (selector) => document.querySelectorAll(selector).length;";

#[test]
#[ignore = "needs chromium"]
fn the_replay_steps_the_filters_work_and_names_stay_text() {
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'othello'\nschedule.pairs = 3\nlimit.depth = 3\nopenings.plies = 4\n\
         engine = [{{ bot = 'mpc', name = '{ODD_NAME}' }}, {{ bot = 'random' }}]"
    ));
    sandbox.ok("run t.toml");
    let script = "
        const discs = [];
        for (const act of [() => {}, () => byId('forward').click(), () => press('ArrowRight'), () => press('ArrowLeft'), () => press('Home')]) {
            act();
            discs.push(count('#board .piece'));
        }
        press('End');
        const black = count('#board .piece[fill=\"#16181c\"]');
        const lead = 2 * black - count('#board .piece');
        const player = byId('players').firstChild.textContent;
        const curves = [...document.querySelectorAll('#evaluation polyline')].map((line) => line.points.length > 10);
        const listed = [count('#game-list option')];
        choose('filter-pair', '1');
        listed.push(count('#game-list option'));
        choose('filter-engine', 'random');
        choose('filter-result', '1');
        listed.push(count('#game-list option'));
        const fits = document.documentElement.scrollWidth <= innerWidth;
        return { discs, lead, player, curves, listed, fits, images: count('img'), verdict: byId('verdict').textContent };";
    let seen = drive(&sandbox, "logs/t/report.html", &format!("{HELPERS}{script}"));
    assert_eq!(seen["discs"], json!([8, 9, 10, 9, 4]));
    assert_eq!(
        seen["lead"].as_f64().unwrap().signum(),
        sandbox.games("logs/t")[0]["margin"].as_f64().unwrap().signum()
    );
    assert_eq!(
        (&seen["player"], &seen["images"]),
        (&json!(format!("{ODD_NAME} (Black)")), &json!(0))
    );
    assert_eq!(
        (&seen["curves"], &seen["listed"], &seen["fits"]),
        (&json!([true, false]), &json!([6, 2, 0]), &json!(true))
    );
    assert_eq!(seen["verdict"], sandbox.json("report logs/t")["verdict"]);
}

#[test]
#[ignore = "needs chromium"]
fn every_game_is_drawn_at_every_move() {
    let sandbox = Sandbox::new();
    let script = "
        press('Home');
        const drawings = new Set([byId('board').innerHTML]);
        for (let step = 0; step < count('#moves button'); step++) {
            press('ArrowRight');
            drawings.add(byId('board').innerHTML);
        }
        return { moves: count('#moves button'), drawings: drawings.size, blank: drawings.has('') };";
    for game in sandbox.json("list")["games"].as_array().unwrap() {
        let game = game["name"].as_str().unwrap();
        sandbox.ok(&format!(
            "match {game} random random --pairs 1 --set referee.move_limit=30 --out {game}"
        ));
        let (seen, record) = (
            drive(&sandbox, &format!("{game}/report.html"), &format!("{HELPERS}{script}")),
            &sandbox.games(game)[0],
        );
        let moves = ["opening", "moves"]
            .map(|key| record[key].as_array().unwrap().len() as u64)
            .iter()
            .sum::<u64>();
        assert_eq!((&seen["moves"], &seen["blank"]), (&json!(moves), &json!(false)), "{game}");
        assert!(seen["drawings"].as_u64() > Some(moves / 2), "{game}: {seen}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn an_sprt_a_tuning_run_and_a_calibration_have_their_charts() {
    let sandbox = Sandbox::new();
    sandbox.ok("match othello mpc random --depth 1 --sprt 0,100 --out sprt");
    sandbox.ok("tune tune-t --set schedule.pairs=2 --set tune.confirmation_pairs=2 --set limit.nodes=100 --out tune");
    sandbox.ok("calibrate --positions 20 --depth 8 --empties 12 --out fits.txt");
    let drawn = |page| {
        let script = "return ['polyline', 'polygon', 'circle'].map((shape) => document.querySelector('.chart').querySelectorAll(shape).length);";
        serde_json::from_value::<[u64; 3]>(drive(&sandbox, page, script)).unwrap()
    };
    assert_eq!(drawn("sprt/report.html")[0], 3);
    assert_eq!(drawn("tune/report.html"), [1, 1, 21]);
    assert!(matches!(drawn("fits.txt.html"), [lines, _, dots] if lines > 0 && dots > 10));
}

#[test]
fn a_long_run_embeds_a_stated_selection_and_any_pair_on_request() {
    let sandbox = Sandbox::new();
    sandbox.ok("match othello random random --pairs 600 --out run");
    let page = sandbox.read("run/report.html");
    assert!(page.contains("256 of the 600 pairs are here") && !page.contains("{\"pair\":599,"));
    sandbox.ok("report run --pair 599");
    assert!(sandbox.read("run/report.html").contains("{\"pair\":599,"));
    sandbox.refuses("report run --pair 600", &["no pair 600"]);
}
