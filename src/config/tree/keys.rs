//! Every key of a tournament file.

use serde_json::json;

use super::shape::Shape::{
    Clock, Duration, Flag, List, Open, Real, Scalar, Table, Text, Texts, Whole, Word,
};
use super::shape::{Shape, key};
use crate::competition::formats::FORMATS;
use crate::plan::{LEAGUE, Players, defaults};
use crate::stats::{MOST_ELO, Sprt};

const PAIRS: Shape = Whole(1, 1_000_000_000);
const PLIES: Shape = Whole(1, 1_000_000);
const PROTOCOL: Shape = Word(&["uci", "usi", "uai", "ucci", "xboard", "gtp", "nboard", "jsonl"]);
const NOTATION: Shape = Word(&["uci", "usi", "uai", "ucci", "xboard", "gtp"]);
const NUMBER: Shape = Real(-1e15, 1e15);

pub(crate) const TOURNAMENT: Shape = Table(&[
    key("name", Text, "The run's name. Default: the file's stem"),
    key("seed", Whole(0, i64::MAX), "The source of all randomness")
        .or(|| format!("{}, or in a contest a secret one", defaults::SEED).into()),
    key(
        "measure",
        Word(&["score", "margin"]),
        "What engines are compared by. Default: the game's choice, or else the score",
    ),
    key("game", GAME, "The game and its settings"),
    key("schedule", SCHEDULE, "Who plays whom, and how often"),
    key("openings", OPENINGS, "Where games begin"),
    key("limit", LIMIT, "The limit for every engine without its own"),
    key("referee", REFEREE, "How games are judged"),
    key("sprt", SPRT, "Stop a match of two engines as soon as there is a verdict"),
    key("rating", RATING, "The rating list"),
    key("tune", TUNE, "Find the best values of an engine's options"),
    key("contest", CONTEST, "Entrants that are not trusted to work or to behave"),
    key("stage", List(&STAGE), "For `joust queue`: the runs that a test must pass, in order"),
    key("engine", List(&ENGINE), "The players"),
    key(
        "engines",
        Table(&[key("dir", Text, "Enters every NAME.toml and NAME/engine.toml in this folder")]),
        "More players",
    ),
]);

const STAGE: Shape = Table(&[
    key("name", Text, "The stage's name"),
    key("alone", Flag, "Play this stage only when `--stage` names it"),
    key("limit", LIMIT, "In place of the file's [limit]"),
    key("sprt", SPRT, "Changes to the file's [sprt]"),
    key("schedule", SCHEDULE, "Changes to the file's [schedule]"),
    key("openings", OPENINGS, "Changes to the file's [openings]"),
    key("referee", REFEREE, "Changes to the file's [referee]"),
    key("options", Open(&[], &Scalar), "Changes to the engine's options"),
]);

const GAME: Shape = Open(
    &[
        key("kind", Text, "A built-in game"),
        key("command", Texts, "In place of `kind`: a rules program and its arguments"),
        key(
            "play",
            Texts,
            "In place of `kind`: a referee that plays whole games, and its arguments",
        ),
        key("players", Scalar, "With `play`: the seats. Default: 2"),
        key("payoffs", Scalar, "With `play`: opposed, own or shared. Default: opposed"),
        key(
            "points_range",
            Texts,
            "With `play`: the least and the most points that a seat can get",
        ),
        key(
            "varies",
            Scalar,
            "With `play`: every seed gives a new game, even with the same result",
        ),
        key(
            "files",
            Texts,
            "A list of further files and folders that make up the rules program or the referee",
        ),
        key(
            "writes",
            Texts,
            "A list of files and folders that the rules program or the referee writes",
        ),
    ],
    &Scalar,
);

/// `[game]` once it is known to have a referee. Otherwise these names are free for settings.
pub(crate) const REFEREED_GAME: Shape = Open(
    &[
        key("players", Whole(1, Players::MOST as i64), ""),
        key("payoffs", Word(&["opposed", "own", "shared"]), ""),
        key("varies", Flag, ""),
    ],
    &Texts,
);

const CONTEST: Shape = Table(&[
    key("memory", Text, "The most memory that an entrant may use")
        .or(|| json!(defaults::CONTEST_MEMORY)),
    key("processes", Whole(1, 4096), "The most processes that an entrant may have at once")
        .or(|| json!(defaults::CONTEST_PROCESSES)),
    key("size", Text, "The most that an entrant may hand in, both packed and unpacked")
        .or(|| json!(defaults::CONTEST_SIZE)),
    key(
        "languages",
        Open(&[], &LANGUAGE),
        "For an entrant with no engine.toml: the first pattern that one of its files matches",
    ),
    key("read", Texts, "More files or folders that every entrant may read"),
    key("sandbox", Flag, "Whether entrants are confined").or(|| json!(true)),
]);

const LANGUAGE: Shape = Table(&[
    key("command", Texts, "The program and its arguments. {file} is the file that matches"),
    key("build", Texts, "The command that builds it. {file} is each file that matches"),
    key("protocol", PROTOCOL, "What it speaks. Default: jsonl"),
    key("env", Open(&[], &Scalar), "Variables added to the program's environment"),
]);

/// The formats of a fixed schedule, and then the league.
const FORMAT_NAMES: [&str; FORMATS.len() + 1] = {
    let mut names = [LEAGUE; FORMATS.len() + 1];
    let mut index = 0;
    while index < FORMATS.len() {
        names[index] = FORMATS[index].name;
        index += 1;
    }
    names
};

const SCHEDULE: Shape = Table(&[
    key("format", Word(&FORMAT_NAMES), "Who plays whom").or(|| json!(defaults::FORMAT)),
    key("pairs", PAIRS, "Openings per pairing").or(|| {
        format!(
            "{}, or {} with [sprt], or no limit with `until_clear`. In a league: the total, unlimited by default",
            defaults::PAIRS,
            defaults::SPRT_PAIRS
        )
        .into()
    }),
    key("seats", Word(&["swap", "first", "second", "alternate"]), "The first engine's side")
        .or(|| json!(defaults::SEATS)),
    key("against", Texts, "Gauntlet: the engines that every other one challenges"),
    key("rounds", Whole(1, 1000), "Swiss: the rounds. Default: log2 of the engines, rounded up"),
    key("tie_break_pairs", Whole(0, 1_000_000), "Knockout: the most extra pairs that break a tie")
        .or(|| json!(defaults::TIE_BREAK_PAIRS)),
    key("until_clear", Flag, "Play two engines until one is stronger, or both are within `precision`"),
    key(
        "precision",
        Real(0.1, 1000.0),
        "The Elo either way to which a league knows each rating, or within which `until_clear` calls two engines equal",
    )
    .or(|| json!(defaults::PRECISION)),
    key(
        "concurrency",
        Whole(1, 1024),
        "Games at once. Default: the cores available, divided by the most threads of an engine",
    ),
]);

const RATING: Shape = Table(&[
    key("anchor", Text, "The engine rated 0"),
    key(
        "anchors",
        Open(&[], &Real(-MOST_ELO, MOST_ELO)),
        "Engines with known ratings, which pin the list",
    ),
]);

const GIT: Shape = Table(&[
    key("repo", Text, "A folder or an address. Default: the folder of the file"),
    key("revision", Text, "A branch, tag or commit").or(|| json!(defaults::GIT_REVISION)),
]);

const OPENINGS: Shape = Table(&[
    key("file", Text, "The book, a folder of records, or `none`. Default: the game's own"),
    key("format", Text, "The book's format. Default: by its extension"),
    key("order", Word(&["random", "sequential"]), "The order of play")
        .or(|| json!(defaults::OPENING_ORDER)),
    key("seed", Whole(0, i64::MAX), "The seed that shuffles the book. Default: the run's"),
    key("start", Whole(1, i64::MAX), "Begin with this opening, in the order of play. Default: 1"),
    key("keep_repeats", Flag, "Play an opening as often as the book lists it"),
    key("index", Flag, "Read a book of over 100,000 lines only as it is played. Default: true"),
    key("plies", Whole(0, 1_000_000), "Use only this many moves of each record"),
    key("skip_invalid", Flag, "Leave out the book's bad records, rather than refuse it"),
    key("random_moves", Whole(0, 1000), "Plies played at random after each opening. Default: 0"),
]);

const LIMIT: Shape = Table(&[
    key("nodes", Whole(1, 1_000_000_000_000_000), "Nodes per move"),
    key("depth", Whole(1, 1000), "Plies per move"),
    key("move_time", Duration, "Time per move"),
    key("clock", Clock, "A game clock: [moves/]seconds[+increment], or a list of such periods"),
    key(
        "overtime",
        Table(&[
            key("periods", Whole(1, 1000), "Japanese: the periods, each for one move"),
            key("stones", Whole(1, 1000), "Canadian: the moves in each period"),
            key("time", Duration, "The length of a period"),
        ]),
        "Byo-yomi, which follows the `clock`",
    ),
    key(
        "scale",
        Flag,
        "For the whole tournament, on a cluster: scale times to each worker's speed",
    ),
]);

const REFEREE: Shape = Table(&[
    key("time_margin", Duration, "How far an engine may exceed its time without losing")
        .or(|| format!("{:?}", defaults::TIME_MARGIN).into()),
    key("move_limit", PLIES, "Plies after the opening until a game is drawn")
        .or(|| json!(defaults::MOVE_LIMIT)),
    key(
        "illegal_retries",
        Whole(0, 1000),
        "JSON lines: how often a move is asked for again after an illegal one",
    )
    .or(|| json!(0)),
    key(
        "retry_timeout",
        Duration,
        "JSON lines: how long an engine may put off one move with `retry`, before the run stops",
    )
    .or(|| format!("{:?}", defaults::RETRY_TIMEOUT).into()),
    key("resign", ADJUDICATION, "End a game that an engine sees as lost"),
    key("draw", ADJUDICATION, "End a game that is seen as level"),
    key("tablebases", TABLEBASES, "Chess: end a game by Syzygy tables"),
    key(
        "check_variations",
        Word(&["none", "last", "all", "mates"]),
        "UCI: which variations are checked. Default: last",
    ),
    key("record", List(&FIGURE), "UCI: more figures to keep of each move"),
    key(
        "record_lines",
        Texts,
        "UCI: keep the last line of each search that matches these patterns",
    ),
    key(
        "max_failures",
        Whole(0, 1_000_000),
        "Forfeits in a row that stop the run, or withdraw an entrant",
    )
    .or(|| json!(defaults::MAX_FAILURES)),
    key(
        "rules_timeout",
        Duration,
        "The wait for each answer of a rules program, or for a referee's whole game",
    )
    .or(|| {
        format!("{:?}, or {:?} for a referee", defaults::RULES_TIMEOUT, defaults::GAME_TIMEOUT)
            .into()
    }),
    key("strict", Flag, "Stop at the first forfeit or warning"),
    key("transcript", Flag, "Write all that is said to and by engines to transcript.log"),
    key("pin", Flag, "Keep each game on one CPU"),
]);

const FIGURE: Shape =
    Word(&["nodes", "seldepth", "pv", "nps", "hashfull", "tbhits", "timeleft", "latency"]);

const TABLEBASES: Shape = Table(&[
    key("path", Text, "The folders, separated by colons"),
    key("pieces", Whole(3, 32), "The most pieces. Default: as the largest table"),
    key("fifty_moves", Flag, "Whether a win that takes over fifty moves is a draw. Default: true"),
    key("results", Word(&["both", "wins", "draws"]), "Which results end a game. Default: both"),
]);

const ADJUDICATION: Shape = Table(&[
    key("score", Real(0.0, 1e9), "The threshold, in the game's unit, such as pawns or discs"),
    key("moves", PLIES, "An engine's moves in a row with such a score")
        .or(|| json!(defaults::ADJUDICATION_MOVES)),
    key("after", Whole(0, 1_000_000), "Plies before which the rule does not apply")
        .or(|| json!(defaults::ADJUDICATION_AFTER)),
    key(
        "after_move",
        Whole(0, 1_000_000),
        "Chess: the same in whole moves, by the position's number",
    ),
    key("reset", Flag, "Chess: count again after a capture or a pawn move"),
    key("magnitude", Flag, "Resign as fastchess does: scores count by size alone"),
    key("two_sided", Flag, "Whether both engines must agree")
        .or(|| json!(defaults::ADJUDICATION_TWO_SIDED)),
]);

const SPRT: Shape = Table(&[
    key("elo0", NUMBER, "The Elo difference under H0").or(|| json!(Sprt::DEFAULT.elo0)),
    key("elo1", NUMBER, "The Elo difference under H1").or(|| json!(Sprt::DEFAULT.elo1)),
    key("model", Word(&["normalized", "logistic"]), "The scale of `elo0` and `elo1`")
        .or(|| json!(Sprt::DEFAULT.model)),
    key("alpha", NUMBER, "The chance of accepting H1 when H0 holds")
        .or(|| json!(Sprt::DEFAULT.alpha)),
    key("beta", NUMBER, "The chance of accepting H0 when H1 holds")
        .or(|| json!(Sprt::DEFAULT.beta)),
]);

const TUNE: Shape = Table(&[
    key("engine", Text, "The engine to tune. Default: the first"),
    key("method", Word(&["sweep", "round-robin", "race", "spsa", "model"]), "How values are tried")
        .or(|| json!(defaults::TUNE_METHOD)),
    key("against", Text, "The fixed opponent"),
    key(
        "measure",
        Word(&["score", "margin"]),
        "What the search maximizes. Default: the run's `measure`",
    ),
    key("options", Open(&[], &RANGE), "The options to tune"),
    key("options_file", Text, "More of them, as in OpenBench's list for SPSA"),
    key("confirmation_pairs", PAIRS, "Pairs in the confirmation match. Default: as `pairs`"),
    key("rate", Real(0.001, 1000.0), "SPSA: scales its steps").or(|| json!(defaults::TUNE_RATE)),
]);

const RANGE: Shape = Table(&[
    key("from", NUMBER, "The lowest value"),
    key("to", NUMBER, "The highest value"),
    key("step", NUMBER, "The distance or the factor between values, or SPSA's perturbation"),
    key("scale", Word(&["linear", "log"]), "How values are spaced")
        .or(|| json!(crate::plan::Scale::default())),
    key("values", Texts, "The values to try, in place of a range"),
]);

pub(crate) const ENGINE: Shape = Table(&[
    key("name", Text, "Its name. Default: that of its bot, program or file"),
    key("from", Text, "An engine file, or FILE.toml@REVISION; keys given here override it"),
    key("bot", Text, "A built-in bot"),
    key("command", Texts, "A program and its arguments; never run through a shell"),
    key(
        "git",
        GIT,
        "The revision to check out. `command` and `dir` are then relative to the checkout",
    ),
    key(
        "build",
        Texts,
        "Builds the checkout, the working tree or an entrant; never run through a shell",
    ),
    key("bench", Texts, "Runs its own benchmark, which must match a commit's `Bench: N`"),
    key("protocol", PROTOCOL, "What it speaks. Default: the usual one"),
    key(
        "notation",
        NOTATION,
        "With a rules program: the protocol whose moves it writes. Default: its own",
    ),
    key("options", Open(&[], &Scalar), "Its options"),
    key("limit", LIMIT, "Its own limit"),
    key("memory", Text, "A bot that learns: the run folder whose memories it starts from"),
    key("frozen", Flag, "A bot that learns: keep its memory as it is"),
    key("dir", Text, "The program's working folder. Default: that of the file"),
    key("files", Texts, "Further files and folders that make the program what it is"),
    key("writes", Texts, "Files and folders that the program writes, and that are no part of it"),
    key("env", Open(&[], &Scalar), "Variables added to the program's environment"),
    key(
        "skip_invalid_options",
        Flag,
        "Leave out options that the program does not take, with a note",
    ),
    key("white_pov", Flag, "The program's scores are the first side's, whichever side it has"),
    key("restart", Flag, "Start the program anew for each game"),
    key("startup_timeout", Duration, "The wait for a start or a new game")
        .or(|| format!("{:?}", defaults::STARTUP_TIMEOUT).into()),
    key("move_timeout", Duration, "The wait for a move with no time limit")
        .or(|| format!("{:?}", defaults::MOVE_TIMEOUT).into()),
]);
