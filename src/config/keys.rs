//! Every key of a tournament file.

use super::shape::Shape::{
    Clock, Duration, Flag, List, Open, Real, Scalar, Table, Text, Texts, Whole, Word,
};
use super::shape::{Key, Shape};

const PAIRS: Shape = Whole(1, 1_000_000_000);
const PLIES: Shape = Whole(1, 1_000_000);
const NUMBER: Shape = Real(-1e15, 1e15);

pub(super) const TOURNAMENT: Shape = Table(&[
    Key("name", Text, "The run's name. Default: the file's stem"),
    Key("seed", Whole(0, i64::MAX), "The source of all randomness. Default: 1"),
    Key("game", Open(&[Key("kind", Text, "The game")], &Scalar), "The game and its settings"),
    Key("schedule", SCHEDULE, "Who plays whom, and how often"),
    Key("openings", OPENINGS, "Where games begin"),
    Key("limit", LIMIT, "The limit for every engine without its own"),
    Key("referee", REFEREE, "How games are judged"),
    Key("sprt", SPRT, "Stop a match of two engines as soon as there is a verdict"),
    Key("rating", Table(&[Key("anchor", Text, "The engine rated 0")]), "The rating list"),
    Key("tune", TUNE, "Find the best values of an engine's options"),
    Key("engine", List(&ENGINE), "The players"),
]);

const SCHEDULE: Shape = Table(&[
    Key("format", Word(&["round-robin", "gauntlet", "swiss", "knockout"]), "Default: round-robin"),
    Key("pairs", PAIRS, "Openings per pairing. Default: 50, or 100,000 with [sprt]"),
    Key("seats", Word(&["swap", "first", "second"]), "The first engine's side. Default: swap"),
    Key("against", Texts, "Gauntlet: the engines that every other one challenges"),
    Key("rounds", Whole(1, 1000), "Swiss: the rounds. Default: log2 of the engines, rounded up"),
    Key("tie_break_pairs", Whole(0, 1_000_000), "Knockout: most extra pairs. Default: 10"),
    Key("concurrency", Whole(1, 1024), "Games at once. Default: the cores available"),
]);

const OPENINGS: Shape = Table(&[
    Key("file", Text, "The book. Default: the game's own"),
    Key("format", Text, "The book's format. Default: by its extension"),
    Key("order", Word(&["random", "sequential"]), "Default: random"),
    Key("plies", Whole(0, 1_000_000), "Use only this many moves of each record"),
]);

const LIMIT: Shape = Table(&[
    Key("nodes", Whole(1, 1_000_000_000_000_000), "Nodes per move"),
    Key("depth", Whole(1, 1000), "Plies per move"),
    Key("move_time", Duration, "Time per move"),
    Key("clock", Clock, "A game clock: [moves/]seconds[+increment]"),
]);

const REFEREE: Shape = Table(&[
    Key("time_margin", Duration, "The overrun that is forgiven. Default: 200ms"),
    Key("move_limit", PLIES, "Plies after the opening until a game is drawn. Default: 10,000"),
    Key("resign", ADJUDICATION, "End a game that an engine sees as lost"),
    Key("draw", ADJUDICATION, "End a game that is seen as level"),
    Key("max_failures", Whole(0, 1_000_000), "Forfeits in a row that stop the run. Default: 10"),
    Key("strict", Flag, "Stop at the first forfeit or warning"),
    Key("transcript", Flag, "Write all that is said to and by engines to transcript.log"),
    Key("pin", Flag, "Keep each game on one CPU"),
]);

const ADJUDICATION: Shape = Table(&[
    Key("score", Real(0.0, 1e9), "The threshold, in the game's unit, such as pawns or discs"),
    Key("moves", PLIES, "An engine's moves in a row with such a score. Default: 3"),
    Key("after", Whole(0, 1_000_000), "Plies before which the rule does not apply. Default: 0"),
    Key("two_sided", Flag, "Whether both engines must agree. Default: true"),
]);

const SPRT: Shape = Table(&[
    Key("elo0", NUMBER, "The Elo difference under H0. Default: 0"),
    Key("elo1", NUMBER, "The Elo difference under H1. Default: 5"),
    Key("model", Word(&["normalized", "logistic"]), "The scale of both. Default: normalized"),
    Key("alpha", NUMBER, "The chance of accepting H1 when H0 holds. Default: 0.05"),
    Key("beta", NUMBER, "The chance of accepting H0 when H1 holds. Default: 0.05"),
]);

const TUNE: Shape = Table(&[
    Key("engine", Text, "The engine to tune. Default: the first"),
    Key("method", Word(&["sweep", "round-robin", "race", "spsa"]), "Default: sweep"),
    Key("against", Text, "The fixed opponent"),
    Key("options", Open(&[], &RANGE), "The options to tune"),
    Key("confirmation_pairs", PAIRS, "Pairs in the confirmation match. Default: as `pairs`"),
    Key("rate", Real(0.001, 1000.0), "SPSA: scales its steps. Default: 1"),
]);

const RANGE: Shape = Table(&[
    Key("from", NUMBER, "The lowest value"),
    Key("to", NUMBER, "The highest value"),
    Key("step", NUMBER, "The distance between values, or SPSA's perturbation"),
]);

pub(super) const ENGINE: Shape = Table(&[
    Key("name", Text, "Its name. Default: that of its bot, program or file"),
    Key("from", Text, "An engine file; keys given here override it"),
    Key("bot", Text, "A built-in bot"),
    Key("command", Texts, "A program and its arguments; never run through a shell"),
    Key("protocol", Word(&["uci", "gtp", "nboard", "jsonl"]), "What the program speaks"),
    Key("options", Open(&[], &Scalar), "Its options"),
    Key("limit", LIMIT, "Its own limit"),
    Key("memory", Text, "A bot that learns: the run folder whose memories it starts from"),
    Key("frozen", Flag, "A bot that learns: keep its memory as it is"),
    Key("dir", Text, "The program's working folder. Default: that of the file"),
    Key("env", Open(&[], &Scalar), "Variables added to the program's environment"),
    Key("restart", Flag, "Start the program anew for each game"),
    Key("startup_timeout", Duration, "The wait for a start or a new game. Default: 10s"),
    Key("move_timeout", Duration, "The wait for a move with no time limit. Default: 60s"),
]);
