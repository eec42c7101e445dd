//! Engines that play a rules program's game in UCI, its dialects, XBoard or GTP.

use serde_json::json;

use crate::programs::write_script;
use crate::support::Sandbox;

/// A game of four moves, each `a` or `b`, which the first seat wins. Three protocols spell these
/// otherwise, and in XBoard's spelling each has the other's name. The file `more` may change it.
const RULES: &str = r#"
hello='' start=',"position":"startpos"' moves='"a","b"'
spellings='"usi":["7g7f","P*5e"],"ucci":["h2e2","b0c2 B0-C2"],"xboard":["b","a"]'
[ -f more ] && . ./more
while read -r line; do
    case $line in
    *'"quit"'*) exit ;;
    *'"hello"'*) echo "{\"name\":\"ab\"$hello}" && continue ;;
    *'"new_game"'*) ply=0 first=$start ;;
    *) ply=$((ply + 1)) first='' ;;
    esac
    [ $ply = 4 ] && echo '{"over":{"score":1}}' && continue
    turn="{\"seat\":$((ply % 2)),\"legal_moves\":[$moves],\"spellings\":{$spellings}}"
    echo "{\"turn\":[$turn$second]$first}"
done"#;

/// Answers in any protocol, and logs what it is sent. It declares $DECLARE and plays $REPLY.
const ENGINE: &str = r#"
while read -r command rest; do
    echo $command $rest >> $LOG
    case $command in
    uci | usi | uai | ucci) printf "$DECLARE\n${command}ok\n" ;;
    isready) echo readyok ;;
    protover) echo "feature ping=1 setboard=1 $DECLARE done=1" ;;
    ping) echo pong $rest ;;
    go) printf "$REPLY\n" ;;
    genmove) printf "= $REPLY\n\n" ;;
    list_commands) printf '= time_left\n\n' ;;
    time_left) case $rest in *' '*' '*) printf '? too many\n\n' ;; *) printf '=\n\n' ;; esac ;;
    name | version | boardsize | clear_board | play | komi) printf '=\n\n' ;;
    quit) exit ;;
    esac
done"#;

/// A table for an engine whose log has its name.
fn engine(name: &str, protocol: &str, declared: &str, reply: &str, rest: &str) -> String {
    let protocol =
        if protocol.is_empty() { String::new() } else { format!("protocol = '{protocol}'") };
    format!(
        "[[engine]]\nname = '{name}'\ncommand = ['./engine']\n{protocol}\n\
         env = {{ LOG = '{name}.log', DECLARE = '{declared}', REPLY = '{reply}' }}\n{rest}\n"
    )
}

/// One game, in which the first engine moves first.
fn one_game(more: &str, keys: &str, engines: [String; 2]) -> Sandbox {
    let sandbox = Sandbox::with(&format!(
        "game.command = ['./rules']\nschedule = {{ pairs = 1, seats = 'first' }}\n{keys}\n{}",
        engines.concat()
    ));
    write_script(&sandbox, "rules", RULES);
    write_script(&sandbox, "engine", ENGINE);
    sandbox.write("more", more);
    sandbox
}

fn random() -> String {
    "[[engine]]\nbot = 'random'\n".to_owned()
}

/// The lines that an engine was sent in its last process, with `|` between them.
fn sent(sandbox: &Sandbox, name: &str) -> String {
    let log = sandbox.read(&format!("{name}.log"));
    let lines =
        log.lines().filter(|line| !line.starts_with("ping") && !line.starts_with("accepted"));
    let all = lines.collect::<Vec<_>>().join("|");
    all.rsplit("quit|").next().unwrap().to_owned()
}

fn assert_sent(sandbox: &Sandbox, name: &str, parts: &[&str]) {
    let sent = sent(sandbox, name);
    for part in parts {
        assert!(sent.contains(part), "{name} was not sent {part}, but {sent}");
    }
}

#[test]
fn each_engine_of_a_game_reads_and_writes_its_own_notation() {
    let more = r#"start=',"position":"fen X w moves h2e2 h9g7","positions":{"xboard":"fen Y w"}'
        hello=',"protocols":[{"name":"ucci"},{"name":"xboard","variant":"xiangqi"}]'"#;
    let options = r"option usemillisec type check default false\noption newgame type button\noption hashsize type spin min 1 max 9 default 1";
    let reply = r"info depth 6 score -35 pv b0c2\nbestmove B0-C2 ponder h2e2";
    let red = engine("red", "", options, reply, "options.hashsize = 8");
    let black = engine("black", "xboard", "san=1 usermove=1", r"3 120 0 50 b\nmove b", "");
    let sandbox = one_game(more, "limit.clock = '600+2'", [red, black]);
    sandbox.ok("run t.toml --strict");
    let game = &sandbox.games("logs/t")[0];
    assert_eq!(game["moves"], json!(["b", "a", "b", "a"]));
    let figures = sandbox.ok("export logs/t --figures");
    assert!(figures.contains("-0.35") && figures.contains("1.2"), "{figures}");
    let start = "ucci|setoption usemillisec true|isready|setoption hashsize 8|isready|\
        setoption newgame|isready|position fen X w moves h2e2 h9g7|\
        go time 600000 increment 2000 opptime 600000 oppincrement 2000|\
        position fen X w moves h2e2 h9g7 b0c2 h2e2|go time 60";
    assert_sent(&sandbox, "red", &[start]);
    let start =
        "|new|variant xiangqi|force|easy|post|level 0 10 2|setboard Y w|usermove a|time 60000|";
    assert_sent(
        &sandbox,
        "black",
        &["rejected san", start, "|go|force|usermove a|time 60", "|result 1-0 "],
    );
}

#[test]
fn usi_has_black_first_and_byoyomi() {
    let usi = |name, rest: &str| engine(name, "usi", "", "bestmove P*5e", rest);
    let overtime = "overtime = { periods = 3, time = '10s' }";
    let sente =
        usi("sente", &format!("options.USI_Hash = 64\nlimit = {{ clock = '300', {overtime} }}"));
    let gote = usi("gote", &format!("limit = {{ {overtime} }}"));
    let sandbox = one_game(r#"start=',"position":"sfen 9/9 b - 1"'"#, "", [sente, gote]);
    sandbox.ok("run t.toml --strict");
    let start = "usi|setoption name USI_Hash value 64|isready|isready|usinewgame|\
        position sfen 9/9 b - 1|go btime 300000 wtime 0 byoyomi 10000|";
    assert_sent(&sandbox, "sente", &[start, "|gameover win"]);
    let parts =
        ["position sfen 9/9 b - 1 moves P*5e|go btime 2", " wtime 0 byoyomi 10000|gameover lose"];
    assert_sent(&sandbox, "gote", &parts);
}

#[test]
fn each_dialect_has_its_words_for_each_limit() {
    let fairy = "id name Fairy-Stockfish 11.1 LB 64";
    let new_fairy = "id name Fairy-Stockfish 14";
    for (protocol, declared, limit, go) in [
        (
            "uci",
            "",
            "clock = '40/90'",
            "ucinewgame|isready|position startpos|go wtime 90000 btime 70000 winc 0 binc 1000 movestogo 40|",
        ),
        (
            "uai",
            "",
            "clock = '90+2'",
            "uainewgame|isready|position startpos|go btime 90000 wtime 70000 binc 2000 winc 1000|",
        ),
        ("usi", "", "clock = '90+2'", "go btime 90000 wtime 70000 binc 2000 winc 1000|"),
        (
            "usi",
            new_fairy,
            "clock = '90+2'",
            "usinewgame|isready|position startpos|go btime 90000 wtime 70000 ",
        ),
        ("usi", fairy, "clock = '90+2'", "go wtime 90000 btime 70000 winc 2000 binc 1000|"),
        ("usi", "", "move_time = '30s'", "go btime 0 wtime 0 byoyomi 30000|"),
        ("usi", "", "nodes = 7", "go nodes 7|"),
        ("ucci", "", "clock = '40/90'", "go time 90 movestogo 40 opptime 70 oppincrement 1|"),
        ("ucci", "", "move_time = '30s'", "go time 30 movestogo 1 opptime"),
        (
            "ucci",
            fairy,
            "clock = '90+2'",
            "uccinewgame|isready|position startpos|go time 90000 increment 2000 opptime 70000 ",
        ),
        ("ucci", "", "depth = 3", "go depth 3|"),
    ] {
        let own =
            engine("own", protocol, declared, "bestmove a", &format!("limit = {{ {limit} }}"));
        let sandbox = one_game("spellings=''", "limit.clock = '70+1'", [own, random()]);
        sandbox.ok("run t.toml --strict");
        assert_sent(&sandbox, "own", &[go]);
    }
}

#[test]
fn gtp_is_told_the_size_the_start_and_the_time() {
    let more = r#"start=',"position":"komi 3; play w c3 moves d4 e5"' hello=',"protocols":[{"name":"gtp","board_size":7}]'"#;
    let engines = ["black", "white"].map(|name| engine(name, "", "", "A", ""));
    let sandbox = one_game(more, "limit.clock = '600'", engines);
    sandbox.ok("run t.toml --strict");
    assert_eq!(sandbox.games("logs/t")[0]["moves"], json!(["a", "a", "a", "a"]));
    let start = "boardsize 7|clear_board|komi 3|play w c3|play b d4|play w e5|play b a|\
        time_left w 600 0|time_left w 600|genmove w|play b a|";
    assert_sent(&sandbox, "white", &[start]);
}

#[test]
fn an_engine_may_resign_or_declare_but_not_use_another_notation() {
    let may_win = r#"moves='"a","win"' spellings=''"#;
    for (more, protocol, reply, termination, score) in [
        ("", "usi", "bestmove resign", "resign", 0.0),
        ("", "ucci", "bestmove h2e2 resign", "resign", 0.0),
        ("", "ucci", "bestmove h2e2 draw", "normal", 1.0),
        ("", "ucci", "nobestmove", "protocol", 0.0),
        ("", "usi", "bestmove a", "illegal", 0.0),
        ("", "usi", "bestmove win", "illegal", 0.0),
        ("", "xboard", "1-0 {impasse}", "protocol", 0.0),
        (may_win, "usi", "bestmove win", "normal", 1.0),
        (may_win, "xboard", "1-0 {impasse}", "normal", 1.0),
        (r#"moves='"a,b"' spellings=''"#, "xboard", r"move a,\nmove b", "normal", 1.0),
    ] {
        let sandbox =
            one_game(more, "limit.depth = 1", [engine("own", protocol, "", reply, ""), random()]);
        sandbox.ok("run t.toml");
        let game = &sandbox.games("logs/t")[0];
        assert_eq!(
            (&game["termination"], &game["score"]),
            (&json!(termination), &json!(score)),
            "{reply}"
        );
    }
}

#[test]
fn scores_end_a_game_and_a_threshold_in_centipawns_is_noticed() {
    let sente = engine("sente", "usi", "", r"info depth 9 score mate -6\nbestmove 7g7f", "");
    let gote = engine("gote", "ucci", "", r"info depth 9 score 900\nbestmove h2e2", "");
    let sandbox = one_game("", "referee.resign = { score = 8, moves = 1 }", [sente, gote]);
    sandbox.ok("run t.toml --strict");
    let game = &sandbox.games("logs/t")[0];
    assert_eq!((&game["termination"], &game["score"]), (&json!("adjudicated"), &json!(0.0)));
    sandbox
        .run("check t.toml --set referee.resign.score=800")
        .expect(0, &["for 800 centipawns, write 8"]);
}

#[test]
fn an_engine_is_told_the_variant_and_may_borrow_a_notation() {
    let more = r#"hello=',"protocols":[{"name":"uci","variant":"xiangqi"},{"name":"ucci","variant":"xiangqi"}]'"#;
    let choice = "option name UCI_Variant type combo default chess var chess var xiangqi";
    let many = engine("many", "", choice, "bestmove b", "");
    let single = engine("single", "", "", "bestmove h2e2", "notation = 'ucci'");
    let sandbox = one_game(more, "", [many, single]);
    let outcome = sandbox.run("run t.toml --strict").expect(0, &[]);
    assert!(!outcome.err.contains("without being told"), "{}", outcome.err);
    assert_sent(&sandbox, "many", &["uci|setoption name UCI_Variant value xiangqi|", "moves b a|"]);
    assert_sent(&sandbox, "single", &["uci|isready|", "moves b0c2 h2e2 b0c2|"]);

    let sandbox = one_game(more, "", [engine("single", "", "", "bestmove a", ""), random()]);
    assert!(sandbox.ok("check t.toml").contains("is taken to play `xiangqi` without being told"));
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let only_usi = r#"hello=',"protocols":[{"name":"usi","variant":"micro"},{"name":"xboard","variant":"micro"}]'"#;
    let others = "option name USI_Variant type combo default shogi var shogi";
    for (more, protocol, declared, rest, cause) in [
        (only_usi, "ucci", "", "", r#"protocol = "usi" or "xboard" or "jsonl""#),
        (only_usi, "usi", "", "notation = 'uai'", "the rules' notations are: `usi`, `xboard`"),
        (only_usi, "usi", others, "", "does not play `micro`"),
        (only_usi, "xboard", r#"variants="shogi""#, "", "does not play micro"),
        ("", "jsonl", "", "notation = 'uai'", "only the rules' own notation"),
        ("", "nboard", "", "", "must use protocol"),
        ("", "ucci", "", "limit = { depth = 1, nodes = 1 }", "only one of"),
        ("", "ucci", "", "limit.clock = '10+0.1'", "`usemillisec`"),
        (r#"hello=',"hidden":true'"#, "uci", "", "", "with nothing hidden"),
        (r#"hello=',"players":3'"#, "gtp", "", "", "for two seats"),
        (r#"hello=',"protocols":[{"name":"usb"}]'"#, "usi", "", "", "unknown variant `usb`"),
        (
            r#"hello=',"protocols":[{"name":"usi","variant":"a\\nb"}]'"#,
            "usi",
            "",
            "",
            "not one word",
        ),
        (r#"spellings='"usi":["x"]'"#, "usi", "", "", "`spellings` has 1 for `usi`"),
        (r#"spellings='"usi":["x y","y"]'"#, "usi", "", "", "`y` for `usi` is listed twice"),
        (r#"start=',"position":"a\\nquit"'"#, "usi", "", "", "not one line"),
    ] {
        let sandbox = one_game(more, "", [engine("own", protocol, declared, "", rest), random()]);
        sandbox.refuses("run t.toml", &[cause]);
    }
    let sandbox = Sandbox::new();
    write_script(&sandbox, "engine", ENGINE);
    sandbox.refuses("match chess ./engine:notation=ucci random", &["only with a rules program"]);
    sandbox.refuses("match chess ./engine:protocol=usi random", &["must use protocol"]);
}

#[test]
fn rules_that_an_engine_cannot_be_told_stop_the_run_and_cost_no_game() {
    let at_once = r#"second=',{"seat":1,"legal_moves":["a"]}'"#;
    let with_moves = r#"start=',"position":"startpos moves a"'"#;
    for (more, keys, cause) in [
        ("start=''", "openings.file = 'more'", "gave no `position` for the book's line"),
        (at_once, "", "have seats move at once"),
        (with_moves, "", "would count towards the period"),
    ] {
        let own = engine("own", "xboard", "", "move a", "limit.clock = '40/60'");
        let sandbox = one_game(more, keys, [random(), own]);
        sandbox.run("run t.toml").expect(1, &[cause]);
        assert_eq!(sandbox.stored("logs/t"), 0);
    }
}
