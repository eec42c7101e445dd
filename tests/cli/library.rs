//! Runs from Rust, and runs that outlast a version of their bot.

use std::error::Error as _;

use joust::{Canceller, Error, Event, Plan, Registry, Run, RunKind, Summary, Verdict};
use joust_core::{Bot, BotSpec, Decision, Game, OptionSpec, Request};
use joust_othello::Othello;
use serde_json::json;

use crate::support::{Sandbox, json_lines};

const MATCH: &str = "game.kind = 'tictactoe'\nschedule.pairs = 30\nengine = [{ bot = 'patient' }, { bot = 'random' }]\n";

fn plan(text: &str, settings: &[&str]) -> Plan {
    let settings: Vec<String> = settings.iter().map(|&setting| setting.to_owned()).collect();
    Plan::from_text(&Registry::builtin(), text, &settings).unwrap()
}

#[test]
fn a_run_from_rust_is_that_of_the_command_line() {
    let sandbox = Sandbox::with(&format!("{MATCH}sprt.elo1 = 100"));
    let plan = Plan::from_file(&Registry::builtin(), sandbox.path("t.toml"), &[]).unwrap();
    let summary = Run::new(plan).folder(sandbox.path("rust")).play().unwrap();
    assert!(
        matches!(&summary.figures.kind, RunKind::Sprt(sprt) if sprt.verdict == Some(Verdict::H1))
    );
    assert_eq!(json!(summary), sandbox.json("report rust"));
    assert_eq!(summary.to_string(), sandbox.ok("report rust"));
    assert_eq!(
        json!(summary),
        json!(Summary::read(&Registry::builtin(), sandbox.path("rust")).unwrap())
    );
    sandbox.ok("run t.toml");
    assert_eq!(sandbox.games("rust"), sandbox.games("logs/t"));
}

#[test]
fn a_run_is_watched_and_cancelled_and_each_has_its_own_log() {
    let (sandbox, canceller, mut seen) = (Sandbox::new(), Canceller::default(), 0);
    let watch = |event: Event| {
        if let Event::Progress(progress) = event {
            assert_eq!(progress.planned_games, 2_000_000_000);
            seen = progress.games;
            if seen > 0 {
                canceller.cancel();
            }
        }
    };
    let endless =
        Run::new(plan(MATCH, &["schedule.pairs=1000000000"])).folder(sandbox.path("long"));
    let figures = endless.on_event(watch).cancelled_by(&canceller).play().unwrap().figures;
    assert!(seen > 0 && !figures.complete);
    assert_eq!(figures.games as usize, sandbox.games("long").len());

    Run::new(plan(MATCH, &["schedule.pairs=2"])).folder(sandbox.path("short")).play().unwrap();
    assert_eq!(sandbox.games_logged("short"), 4);
}

#[test]
fn each_pair_is_told_once_with_its_games_and_a_resumed_run_tells_the_earlier_ones() {
    let sandbox = Sandbox::new();
    let mut moves = Vec::new();
    let mut play = |setting| {
        let (mut earlier, mut new) = (Vec::new(), Vec::new());
        let watch = |event: Event| match event {
            Event::CountedEarlier(pair) => earlier.push(pair.number()),
            Event::Counted(pair) => {
                new.push(pair.number());
                for game in pair.games() {
                    moves.push(json!(Vec::from_iter(game.moves.iter().map(|mv| &mv.text))));
                }
            }
            _ => {}
        };
        let run = Run::new(plan(MATCH, &[setting])).folder(sandbox.path("run"));
        run.telling_pairs().on_event(watch).play().unwrap();
        (earlier, new)
    };
    assert_eq!(play("schedule.pairs=3"), (vec![], vec![0, 1, 2]));
    assert_eq!(play("schedule.pairs=5"), (vec![0, 1, 2], vec![3, 4]));
    let exported = sandbox.games("run");
    assert_eq!(moves, Vec::from_iter(exported.iter().map(|game| game["moves"].clone())));
}

#[test]
fn errors_are_typed_and_keep_their_source() {
    let sandbox = Sandbox::with(MATCH);
    let play =
        |folder, settings| Run::new(plan(MATCH, settings)).folder(sandbox.path(folder)).play();
    let unwritable = play("t.toml/inside", &[]).unwrap_err();
    let source = unwritable.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!((source.kind(), unwritable.status()), (std::io::ErrorKind::NotADirectory, 1));
    play("run", &[]).unwrap();
    assert!(
        matches!(play("run", &["seed=2"]), Err(Error::RunDiffers { changes, .. }) if changes == ["seed was 1, is now 2"])
    );
    // A program that uses the library has none of the command's flags.
    let differs = play("run", &["seed=2"]).unwrap_err().to_string();
    assert!(differs.ends_with("seed was 1, is now 2"), "{differs}");
    sandbox.refuses("run t.toml --out run --set seed=2", &["start another with --out"]);
    let refused = Plan::from_text(&Registry::builtin(), "game.kind = 'ches'", &[]).err().unwrap();
    assert!(refused.source().unwrap().is::<joust_core::Invalid>() && refused.status() == 2);
}

/// Plays the legal move with this index.
struct Nth(usize);

impl Bot<Othello> for Nth {
    fn choose(
        &mut self,
        view: &<Othello as Game>::View,
        _: &Request,
    ) -> Decision<<Othello as Game>::Move> {
        let moves = Othello.legal_moves(view);
        Decision::play(moves[self.0 % moves.len()])
    }
}

#[test]
fn a_run_goes_on_across_revisions_with_the_options_that_it_had() {
    let sandbox = Sandbox::new();
    let play = |revision, default, pairs, folder| {
        let bot = BotSpec::new("nth", "", |_, options| Ok(Nth(options.integer("n") as usize)));
        let bot = bot.options([OptionSpec::integer("n", default, 0..=9, "")]).revision(revision);
        let registry = Registry::builtin().with(joust_othello::package().bot(bot));
        let text = format!(
            "game.kind = 'othello'\nschedule.pairs = {pairs}\nengine = [{{ bot = 'nth' }}, {{ bot = 'random' }}]"
        );
        Run::new(Plan::from_text(&registry, text, &[]).unwrap())
            .folder(sandbox.path(folder))
            .play()
            .unwrap()
            .notes
    };
    assert_eq!(play(1, 0, 3, "run"), [""; 0]);
    let first_games = sandbox.ok("export run --figures");
    assert_eq!(play(2, 1, 3, "run"), [""; 0]);
    let note = "The revision of the bot nth changed from 1 to 2: nth plays with the new one from pair 3 on.";
    assert_eq!(play(2, 1, 5, "run"), [note]);
    assert_eq!(play(2, 1, 6, "run"), [note]);
    let all_games = sandbox.ok("export run --figures");
    assert!(all_games.starts_with(&first_games), "a stored game has changed");
    let games = json_lines(&all_games);
    assert_ne!(games[0]["builds"], games[10]["builds"]);
    play(1, 0, 6, "old");
    play(2, 1, 6, "new");
    let moves = |folder| -> Vec<_> {
        sandbox.games(folder).iter().map(|game| game["moves"].clone()).collect()
    };
    assert_eq!(moves("run"), moves("old"));
    assert_ne!(moves("run"), moves("new"));
    assert_eq!(sandbox.games("run").last().unwrap()["revisions"], 1);
}

#[test]
fn a_match_goes_on_in_its_folder_after_its_bot_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("e.toml", "bot = 'probcut'");
    let play =
        |pairs| sandbox.json(&format!("match othello e.toml random --depth 1 --pairs {pairs}"));
    let name = play(1)["name"].as_str().unwrap().to_owned();
    // As a version would have left it that lacked one option and had another default for `t`.
    let store =
        rusqlite::Connection::open(sandbox.path(&format!("logs/{name}/games.sqlite"))).unwrap();
    let change = "UPDATE run SET definition = json_set(\
        json_remove(definition, '$.engines[0].options.cpu_time'), \
        '$.engines[0].revision', 0, '$.engines[0].options.t', 1.5)";
    store.execute(change, []).unwrap();
    drop(store);
    for pairs in [2, 3] {
        let resumed = play(pairs);
        assert_eq!((&resumed["name"], &resumed["games"]), (&json!(name), &json!(2 * pairs)));
        assert!(resumed["notes"].to_string().contains("probcut changed from 0 to"), "{resumed}");
    }

    // An option that is taken out of a file makes another match.
    sandbox.write("e.toml", "bot = 'mpc'\noptions.t_middle = 2");
    let with_option = play(1)["name"].clone();
    sandbox.write("e.toml", "bot = 'mpc'");
    assert_ne!(play(1)["name"], with_option);
}
