//! What Go engines are told of rules and clocks, and what is read of their analysis.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::patterns::found;
use crate::support::{JOUST, Outcome, Sandbox, json_lines, project};

/// Lists `$COMMANDS`, logs what it is sent, plays `$MOVES` and then passes, after `$PAUSE` seconds.
const ENGINE: &str = r#"
moves="$MOVES "
while read -r line; do
    echo "$line" >> "$LOG"
    reply=
    case $line in
        name) reply=$NAME ;;
        list_commands) reply="time_left final_status_list $COMMANDS" ;;
        final_score) reply=$SCORE ;;
        *genmove*)
            [ -n "$PAUSE" ] && sleep "$PAUSE"
            reply=${moves%% *}; moves=${moves#* }; reply=${reply:-pass} ;;
    esac
    case $line in
        *_analyze*) printf '=\ninfo move A1 visits 1\ninfo move %s %s pv %s C3\nplay %s\n\n' \
            "$reply" "$INFO" "$reply" "$reply" ;;
        *) printf '= %s\n\n' "$reply" ;;
    esac
done
"#;

/// One game between `b` and `w`, each with its variables, as in `COMMANDS = 'kgs-rules'`.
fn tournament(keys: &str, [black, white]: [&str; 2]) -> Sandbox {
    let engine = |name: &str, variables: &str| {
        format!(
            "[[engine]]\nname = '{name}'\ncommand = ['sh', 'engine.sh']\n\
             [engine.env]\nLOG = '{name}.log'\n{}\n",
            variables.replace(", ", "\n")
        )
    };
    let sandbox = Sandbox::with(&format!(
        "schedule = {{ pairs = 1, seats = 'first' }}\n{keys}\n{}{}",
        engine("b", black),
        engine("w", white)
    ));
    sandbox.write("engine.sh", ENGINE);
    sandbox
}

fn go(settings: &str) -> String {
    format!("game = {{ kind = 'go', komi = 0.5, random_moves = 0{settings} }}\n")
}

/// The commands of its game that begin with one of these words.
fn sent(sandbox: &Sandbox, engine: &str, starts: &[&str]) -> Vec<String> {
    let log = sandbox.read(&format!("{engine}.log"));
    let lines = log.rsplit("clear_board\n").next().unwrap().lines();
    lines
        .filter(|line| starts.iter().any(|start| line.starts_with(start)))
        .map(str::to_owned)
        .collect()
}

#[test]
fn an_engine_is_told_the_rules_or_given_the_komi_that_makes_up_for_them() {
    // The last two count as GNU Go does with and without `--chinese-rules`.
    let kgs = "COMMANDS = 'kgs-rules set_free_handicap'";
    let plain = "COMMANDS = 'set_free_handicap'";
    let by_area = "COMMANDS = 'set_free_handicap final_score', SCORE = 'B+3.0'";
    let by_territory = "COMMANDS = 'set_free_handicap final_score', SCORE = 'B+1.0'";
    for (rules, engine, expected) in [
        ("compensation = 'none'", kgs, "komi 0.5|kgs-rules chinese|komi -3.5"),
        ("rules = 'chinese'", kgs, "komi 0.5|kgs-rules chinese"),
        ("rules = 'aga'", kgs, "komi 0.5|kgs-rules aga"),
        ("rules = 'japanese'", kgs, "komi 0.5|kgs-rules japanese"),
        ("rules = 'chinese'", "COMMANDS = 'kgs-rules'", "komi 0.5|kgs-rules chinese|komi 4.5"),
        ("compensation = 'none'", plain, "komi 0.5"),
        ("rules = 'aga'", plain, "komi 0.5|komi 3.5"),
        ("compensation = 'none'", by_area, "komi 0.5|komi -3.5"),
        ("rules = 'chinese'", by_area, "komi 0.5"),
        ("rules = 'japanese'", by_territory, "komi 0.5"),
    ] {
        let sandbox = tournament(&go(&format!(", handicap = 4, {rules}")), [engine, ""]);
        sandbox.ok("run t.toml");
        assert_eq!(
            sent(&sandbox, "b", &["komi", "kgs-rules"]).join("|"),
            expected,
            "{rules}, {engine}"
        );
    }

    let katago = "COMMANDS = 'kata-set-rules kgs-rules set_free_handicap'";
    let sandbox = tournament(&go(", handicap = 4, rules = 'aga', suicide = true"), [katago, ""]);
    sandbox.ok("run t.toml");
    let [komi, rules] = &sent(&sandbox, "b", &["k"])[..] else { panic!() };
    let rules: Value = serde_json::from_str(&rules["kata-set-rules".len()..]).unwrap();
    let told = ["ko", "scoring", "suicide", "whiteHandicapBonus"].map(|key| &rules[key]);
    assert_eq!(json!([komi, told]), json!(["komi 0.5", ["SITUATIONAL", "AREA", true, "N-1"]]));
}

#[test]
fn a_count_that_is_not_the_referees_draws_a_warning() {
    let counting = |score| format!("COMMANDS = 'final_score', SCORE = '{score}'");
    let sandbox = tournament(&go(""), [&counting("W+0.5"), &counting("B+3.5")]);
    let err = sandbox.run("run t.toml").expect(0, &["w counts B+3.5 and the referee W+0.5"]).err;
    assert!(!err.contains("b counts"), "{err}");
    assert!(sandbox.ok("export logs/t --format sgf").contains("C[white_counts=B+3.5]"));
}

#[test]
fn a_clock_is_sent_in_the_best_words_that_the_engine_knows() {
    let japanese = "clock = '60', overtime = { periods = 5, time = '30s' }";
    let canadian = "overtime = { stones = 25, time = '5min' }";
    for (limit, command, settings, left, sgf) in [
        (japanese, "kata-", "byoyomi 60 30 5", "60 0", "TM[60]OT[5x30 byo-yomi]"),
        (japanese, "kgs-", "byoyomi 60 30 5", "60 0", "TM[60]OT[5x30 byo-yomi]"),
        (japanese, "", "60 30 1", "60 0", "TM[60]OT[5x30 byo-yomi]"),
        (canadian, "kgs-", "canadian 0 300 25", "300 25", "TM[0]OT[25/300 Canadian]"),
        (canadian, "", "0 300 25", "300 25", "TM[0]OT[25/300 Canadian]"),
        ("clock = '40/60'", "", "0 60 40", "60 40", "TM[60]OT[40/60 repeating]"),
        ("clock = '10.5+0.25'", "kata-", "fischer 10.5 0.25", "10.5 0", "TM[10.5]OT[0.25 fischer]"),
        ("clock = '10.5+0.25'", "kgs-", "absolute 10", "10 0", "TM[10.5]OT[0.25 fischer]"),
        ("clock = '10'", "", "10 0 0", "10 0", "TM[10]"),
    ] {
        let engine = format!("COMMANDS = 'time_settings {command}time_settings'");
        let sandbox = tournament(&format!("{}limit = {{ {limit} }}", go("")), [&engine, &engine]);
        sandbox.ok("run t.toml --strict");
        let expected =
            [format!("{command}time_settings {settings}"), format!("time_left b {left}")];
        assert_eq!(sent(&sandbox, "b", &["k", "time"])[1..], expected, "{limit}");
        assert!(sandbox.ok("export logs/t --format sgf").contains(sgf), "{limit}");
    }
}

#[test]
fn a_slow_engine_uses_up_its_periods_and_loses_on_time() {
    let limit = "limit.overtime = { periods = 3, time = '300ms' }\nreferee.time_margin = '1ms'";
    let slow = "COMMANDS = 'kata-time_settings', MOVES = 'A1 B1 C1 D1', PAUSE = '0.31'";
    let sandbox = tournament(&format!("{}{limit}", go("")), [slow, "MOVES = 'A9 B9 C9 D9'"]);
    sandbox.run("run t.toml").expect(0, &["`w` will not be told its limit on `overtime`"]);
    assert_eq!(sandbox.games("logs/t")[0]["termination"], "time");
    assert_eq!(sent(&sandbox, "b", &["time_left"])[0], "time_left b 0.3 3");
}

#[test]
fn overtime_is_checked_and_belongs_to_the_run() {
    let sandbox = Sandbox::new();
    let play = "match chess random random --pairs 1 --out run --set limit.overtime.time=1s";
    sandbox.refuses(play, &["either `periods` or `stones`"]);
    let play = format!("{play} --set limit.overtime.periods=3");
    sandbox.refuses(&format!("{play} --clock 10+1"), &["plain `clock`"]);
    sandbox.ok(&play);
    assert!(sandbox.ok("export run --format pgn").contains("[Overtime \"3x1 byo-yomi\"]"));
    sandbox.refuses(&play.replace("periods=3", "periods=4"), &["overtime"]);
}

#[test]
fn edax_hears_nothing_of_time_under_a_fixed_depth() {
    let edax = "COMMANDS = 'time_settings', NAME = 'Edax', MOVES = 'resign'";
    for (limit, expected) in [
        ("clock = '40/60'", "time_settings 60 0 0|time_left b 60 0"),
        ("clock = '60', depth = 4", ""),
    ] {
        let keys = format!("game.kind = 'othello'\nopenings.file = 'none'\nlimit = {{ {limit} }}");
        let sandbox = tournament(&keys, [edax, edax]);
        sandbox.ok("run t.toml");
        assert_eq!(sent(&sandbox, "b", &["time"]).join("|"), expected);
    }
}

#[test]
fn analysis_reaches_the_exports_the_page_and_adjudication() {
    let katago = "COMMANDS = 'kata-genmove_analyze lz-genmove_analyze', MOVES = 'E5 E6 E7', \
        INFO = 'visits 40 winrate 0.99 scoreLead 21.5'";
    let leela =
        "COMMANDS = 'lz-genmove_analyze', MOVES = 'A1 A2 A3', INFO = 'visits 900 winrate 100'";
    let keys = format!("{}referee.resign = {{ score = 20, moves = 2 }}", go(""));
    let sandbox = tournament(&keys, [katago, leela]);
    sandbox.ok("run t.toml --strict");
    let game = &json_lines(&sandbox.ok("export logs/t --figures"))[0];
    assert_eq!(json!([game["termination"], game["score"]]), json!(["adjudicated", 1.0]));
    let figures = |ply: usize| {
        json!(["score", "nodes", "winrate", "pv"].map(|key| &game["figures"][ply][key]))
    };
    assert_eq!(figures(0), json!([21.5, 40, 0.99, ["E5", "C3"]]));
    assert_eq!(figures(3), json!([-22.98, 900, 0.01, ["A2", "C3"]]));
    let sgf = sandbox.ok("export logs/t --format sgf");
    assert!(sgf.contains(";B[ee]C[score=+21.5, n=40, winrate=0.9900, pv=\"E5 C3\"]"), "{sgf}");
    sandbox.write("games.sgf", sgf);
    sandbox.ok("explain go games.sgf");
    let page = sandbox.read("logs/t/report.html");
    // The chart's scores are Black's.
    assert!([r#""score":21.5"#, r#""score":22.98"#].iter().all(|score| page.contains(score)));
}

#[test]
fn sgf_states_the_rules_that_were_used() {
    for (settings, stated) in [
        ("rules=japanese", "RU[Japanese]"),
        ("rules=aga,handicap=2", "RU[AGA]"),
        ("rules=tromp-taylor", "RU[Tromp-Taylor]"),
        ("komi=7", "RU[Chinese]"),
        ("handicap=2", "RU[koPOSITIONALscoreAREAtaxNONEsui0]"),
        ("rules=japanese,ko=positional", "RU[koPOSITIONALscoreTERRITORYtaxSEKIsui0]"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("match go:{settings} random random --pairs 1 --out run"));
        assert!(sandbox.ok("export run --format sgf").contains(stated), "{settings}");
    }
    Sandbox::new().refuses("match go:rules=korean random random", &["chinese, japanese"]);
}

#[test]
fn a_served_bot_learns_the_rules_from_the_referee() {
    let sandbox = Sandbox::with(&format!(
        "game = {{ kind = 'go', size = 7, handicap = 3, rules = 'japanese' }}\nschedule.pairs = 1\n\
         engine = [{{ bot = 'gogol' }}, {{ command = [{JOUST:?}, 'engine', 'go'] }}]"
    ));
    let err = sandbox.run("run t.toml --strict").expect(0, &[]).err;
    assert!(!err.contains(" counts "), "{err}");
    assert!(sandbox.games("logs/t").iter().any(|game| game["margin"].is_number()));
}

#[test]
#[ignore = "needs gnugo"]
fn gnugo_counts_as_the_referee_does_under_any_rules() {
    for (rules, file) in [
        ("compensation=none", "gnugo"),
        ("rules=chinese", "gnugo"),
        ("compensation=n-1", "gnugo"),
        ("rules=japanese", "gnugo-japanese"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("e.toml", std::fs::read(project(&format!("configs/go/{file}.toml"))).unwrap());
        let play = format!(
            "match go:handicap=2,komi=15.5,{rules} e.toml:level=1 e.toml:level=2 --pairs 2 --strict --out run"
        );
        let err = sandbox.run(&play).expect(0, &[]).err;
        assert!(!err.contains(" counts "), "{rules}: {err}");
        assert!(sandbox.games("run").iter().any(|game| game["margin"].is_number()), "{rules}");
    }
}

#[test]
fn katagos_own_limits_are_lifted_unless_its_options_set_them() {
    let katago = "COMMANDS = 'kata-set-param kata-time_settings'";
    let in_force = |limit: &str, flags: &[&str]| {
        let sandbox = tournament(&format!("{}{limit}", go("")), [katago; 2]);
        Outcome::of(sandbox.command("run t.toml").args(flags)).expect(0, &[]);
        let commands = found(r"kata-set-param (\w+ \S+)", &sandbox.read("b.log"));
        let values = commands.iter().filter_map(|command| command.split_once(' '));
        BTreeMap::from_iter(values.map(|(name, value)| (name.to_owned(), value.parse().unwrap())))
    };
    let timed: BTreeMap<String, f64> = in_force("limit.clock = '60'", &[]);
    assert!(["maxVisits", "maxPlayouts", "maxTime"].iter().all(|name| timed[*name] > 1e12));
    assert!(timed["lagBuffer"] < 0.1);
    let counted = in_force("limit.nodes = 900", &[]);
    assert!(counted["maxVisits"] == 900.0 && counted["maxPlayouts"] > 1e12);
    let own = ["--set", "engine.b.options.kata-set-param=maxVisits 7"];
    assert_eq!(in_force("limit.clock = '60'", &own)["maxVisits"], 7.0);
    assert!(in_force("", &[]).is_empty());
}

#[test]
fn a_clock_is_announced_again_for_each_new_period() {
    let engine = "COMMANDS = 'kata-time_settings', MOVES = 'A1 B1'";
    let keys = format!("{}limit.clock = ['1/600', '300+5']", go(""));
    let sandbox = tournament(&keys, [engine, ""]);
    sandbox.ok("run t.toml");
    let announced = sent(&sandbox, "b", &["kata-time_settings"]).join("\n");
    assert_eq!(
        found(r"(canadian 0 600 1|fischer 89)", &announced),
        ["canadian 0 600 1", "fischer 89"]
    );
}

#[test]
fn analysis_from_blacks_side_loses_no_game_that_is_being_won() {
    let engine = |moves| {
        format!(
            "COMMANDS = 'kata-genmove_analyze', MOVES = '{moves}', INFO = 'winrate 0.01 scoreLead -40'"
        )
    };
    let keys = format!("{}referee.resign = {{ score = 20, moves = 2, two_sided = false }}", go(""));
    let sandbox = tournament(&keys, [&engine("A1 B1 C1"), &engine("A9 B9 C9")]);
    sandbox.run("run t.toml").expect(0, &["both said that they were losing", "`white_pov`"]);
    assert_ne!(sandbox.games("logs/t")[0]["termination"], "adjudicated");
    sandbox.ok("run t.toml --set engine.w.white_pov=true --strict --out told");
    let game = &sandbox.games("told")[0];
    assert_eq!(json!([game["score"], game["termination"]]), json!([0.0, "adjudicated"]));
    assert!(sandbox.ok("export told --format sgf").contains("winrate=0.9900"));
}
