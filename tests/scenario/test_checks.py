"""Each check passes on a sound scene, and fails once something in that scene is falsified."""

import copy
import re
from dataclasses import replace
from functools import cache

import pytest

from .checks import CHECKS
from .judge import judge
from .play import Player
from .story import Engine, Setup, Step

FIELD = (
    Engine("ada", strength=4),
    Engine("bo", strength=2),
    Engine("cy", fault="illegal", forfeit_percent=10),
)
CLOSE = tuple(Engine(name) for name in ("ada", "bo", "cy"))
CRASHER = Engine("dot", fault="crash", forfeit_percent=100)
CONTEST = Setup((*FIELD, CRASHER), is_contest=True, pairs=10)
STORIES = {
    "contest": [Step(CONTEST), Step(replace(CONTEST, pairs=16), "more pairs")],
    "close": [Step(Setup(CLOSE, has_retries=True))],
    "sprt": [Step(Setup(FIELD[:2], "sprt", pairs=None))],
    "clear": [Step(Setup(FIELD[:2], "until clear", pairs=None, measure="margin by the rules"))],
    "random moves": [Step(Setup(FIELD[:2], pairs=12, random_moves=1))],
    "othello": [
        Step(Setup((Engine("ada", "deterministic", is_builtin=True), FIELD[2]), game="othello"))
    ],
    "swiss": [Step(Setup(FIELD, "swiss"))],
    "knockout": [Step(Setup(FIELD, "knockout"))],
    "tuning": [Step(Setup((Engine("ada"),), "tune sweep"))],
    "values": [Step(Setup((Engine("ada"),), "tune round-robin", pairs=4))],
    "table": [Step(Setup(FIELD, pairs=8, table=(4, "opposed")))],
    "field": [Step(Setup(CLOSE, "gauntlet", table=(3, "opposed"), against=("cy",)))],
    "alone": [Step(Setup(CLOSE, game="bids with chance", table=(1, "own"), has_range=True))],
    "referee": [Step(Setup(CLOSE[::2], game="refereed bids", table=(2, "shared"), pairs=4))],
}


def falsify(scene, path, new):
    """Sets what a dotted path leads to. `new` is a value, or a function of the old one."""
    old = scene
    for word in path.split("."):
        holder = old if isinstance(old, dict | list) else vars(old)
        key = int(word) if word.lstrip("-").isdigit() else word
        old = holder[key]
    holder[key] = new(old) if callable(new) else new


def nudged(figure):
    return figure + 0.01


def without_last_pair(games):
    return [game for game in games if game["pair"] != games[-1]["pair"]]


def with_a_further_pair(games):
    return games + [game | {"pair": game["pair"] + 1} for game in games[-2:]]


def with_each(key, change):
    """Changes what every game has under a key."""
    return lambda games: [game | {key: change(game[key])} for game in games]


def other_digits(text):
    return re.sub(r"\.\d", lambda found: ".1" if found[0] != ".1" else ".7", text)


PAIRING = "now.summary.pairings.0"
SECOND = "now.summary.standings.1"
# For each check: the story, the place that is falsified in its last scene, and how.
FALSEHOODS = {
    "no_stored_game_is_lost_or_changes": [
        ("contest", "now.games", lambda games: games[2:]),
        ("contest", "now.games.0.builds", ["a", "b"]),
        ("contest", "now.uncounted", []),
    ],
    "mishaps_change_no_game": [
        ("contest", "now.games.3.seed", 0),
        ("contest", "now.games", without_last_pair),
        ("contest", "now.games", with_a_further_pair),
    ],
    "mishaps_change_no_result": [("contest", f"{SECOND}.withdrawn", "why")],
    "a_grown_run_has_the_games_of_a_fresh_one": [("contest", "fresh.games.0.seed", 0)],
    "the_schedule_is_played_out": [
        ("close", "now.games", without_last_pair),
        ("close", "now.games.1.players", lambda players: players[::-1]),
        ("close", "now.summary.complete", False),
    ],
    "games_are_played_by_the_engines_named": [
        ("sprt", "now.games.0.players", lambda players: players[::-1]),
        ("sprt", "now.games.0.termination", "crash"),
        ("tuning", "now.games.0.options.0.skill", 5),
        ("table", "now.games", with_each("players", lambda players: players[::-1])),
        ("table", "now.games", with_each("forfeited", lambda _: ["crash"] * 4)),
        ("referee", "now.games.0.reason", "bids 50 50"),
    ],
    "a_rerun_gives_the_stored_games_and_stores_nothing": [
        ("contest", "now.rerun.games.0.moves", []),
        ("tuning", "now.rerun.games", []),
        ("sprt", "now.changed_by_rerun", ["games.sqlite"]),
    ],
    "no_file_of_a_users_is_replaced": [
        ("contest", "now.users_files", lambda files: dict.fromkeys(files, "rank,entrant")),
    ],
    "retries_and_nodes_are_those_that_the_bids_show": [
        *(("close", f"{SECOND}.{key}", nudged) for key in ("retries", "illegal_retries", "nodes")),
        ("sprt", f"{SECOND}.retries", 1),
    ],
    "results_follow_from_the_moves": [("sprt", "now.games.0.margin", nudged)],
    "starts_are_book_lines_and_random_moves": [
        ("random moves", "now.games.0.opening", ["99"]),
        ("random moves", "now.games.0.moves", []),
        ("random moves", "now.games", lambda games: [game | {"opening": []} for game in games]),
        ("random moves", "now.games", lambda games: [game | {"opening": ["00"]} for game in games]),
        ("close", "now.games", lambda games: [game | {"opening": ["00"]} for game in games]),
    ],
    "seats_get_their_points_and_forfeits_come_last": [
        *((story, "now.games.0.points.0", 99) for story in ("table", "alone", "referee")),
        ("field", "now.games.0.scores.2", nudged),
        ("field", "now.games.0.moves", lambda moves: moves[:-1]),
        ("table", "now.games", with_each("forfeited", lambda _: [None] * 4)),
    ],
    "every_engine_has_every_seat_equally_often": [
        ("table", "now.games", lambda games: games[1:]),
        ("field", "now.games.0.players", lambda players: players[1:] + players[:1]),
        ("alone", "now.games.0.seed", 0),
    ],
    "all_that_are_due_have_met": [
        *((story, "now.games", without_last_pair) for story in ("table", "field", "referee")),
        ("alone", "now.games", with_a_further_pair),
    ],
    "pairings_match_the_reference": [
        *(
            (story, f"{PAIRING}.{key}", nudged)
            for story in ("table", "field", "alone", "referee")
            for key in ("score", "score_low", "wins", "margin", "effective_pairs")
        ),
        *(("field", f"now.summary.pairings.{number}.elo", nudged) for number in range(3)),
        *(("close", f"{PAIRING}.{key}", nudged) for key in ("elo", "elo_low", "nelo", "los")),
        *(("close", f"{PAIRING}.{key}", nudged) for key in ("score_high", "margin_low", "wins")),
        ("close", f"{PAIRING}.stronger", "ada"),
        ("close", f"{PAIRING}.elo_high", None),
        ("close", f"{PAIRING}.effective_pairs", nudged),
        ("clear", f"{PAIRING}.margin_low", lambda old: old + 0.2),
    ],
    "the_terms_are_those_due": [
        ("close", "now.summary.verdict_rule", "any-time"),
        ("contest", "now.games.-1.verdict_rule", "fixed"),
        ("clear", "now.games.-1.points_range", [-1, 1]),
        ("alone", "now.games.-1.points_range", [0, 12]),
        ("referee", "now.summary.measure", "score"),
    ],
    "pairs_that_differ_all_count": [("close", f"{PAIRING}.pentanomial", [0, 0, 1, 0, 0])],
    "the_right_engines_are_listed": [
        ("contest", "now.summary.standings.3.withdrawn", None),
        ("contest", f"{SECOND}.retired", True),
    ],
    "ratings_match_the_reference": [
        *(("contest", f"{SECOND}.{key}", nudged) for key in ("elo", "elo_low", "score", "group")),
        ("contest", "now.summary.standings", lambda standings: standings[::-1]),
        ("contest", "now.summary.winner", None),
        ("close", "now.summary.winner", "ada"),
        ("close", "now.summary.first_mover.elo", nudged),
        ("close", "now.summary.cycles", [["ada", "bo", "cy"]]),
        ("clear", "now.summary.standings.0.margin", nudged),
        *((story, f"{SECOND}.points", nudged) for story in ("table", "alone", "referee")),
        *((story, f"{SECOND}.score", nudged) for story in ("table", "field")),
        *((story, f"{SECOND}.elo_low", lambda old: old - 1) for story in ("table", "field")),
        ("alone", f"{SECOND}.margin_high", lambda old: old + 0.1),
    ],
    "the_anchor_is_the_one_due": [("close", "setup", lambda setup: replace(setup, anchor="cy"))],
    "the_test_matches_the_reference": [
        ("clear", "now.summary.clear", None),
        ("clear", "now.games", with_a_further_pair),
        ("sprt", "now.summary.sprt.llr", nudged),
        ("sprt", "now.summary.sprt.verdict", "H0"),
        ("sprt", "now.games", with_a_further_pair),
    ],
    "the_swiss_matches_the_reference": [
        ("swiss", "now.summary.swiss.0.buchholz", nudged),
        ("swiss", "now.summary.swiss", lambda table: table[::-1]),
    ],
    "the_knockout_matches_the_reference": [("knockout", "now.summary.knockout.winner", "cy")],
    "an_interval_holds_the_pick_or_says_that_it_is_the_whole_range": [
        ("values", "now.summary.best", {"skill": -1}),
        ("values", "now.summary.undetermined", lambda old: {} if old else {"skill": 9}),
    ],
    "a_sweep_says_if_its_pick_did_worse_than_promised": [
        ("tuning", "now.summary.notes", ["The pick did worse than the search promised."]),
    ],
    "a_sweep_picks_the_highest_score": [("tuning", "now.summary.best", {"skill": 0})],
    "the_pick_is_confirmed_on_unused_openings": [
        ("tuning", "now.summary.best", {"skill": 0}),
        ("tuning", "now.games", lambda games: [game | {"start": "0"} for game in games]),
    ],
    "the_pick_is_recommended_just_if_it_won": [
        ("tuning", "now.summary.recommended", {"skill": 2}),
        ("tuning", "now.games", lambda games: [game | {"score": 0.5} for game in games]),
    ],
    "the_terminal_matches_the_json": [
        *(("contest", f"{SECOND}.{key}", lambda old: old + 1) for key in ("elo_low", "games")),
        ("contest", f"{PAIRING}.los", 0.5),
        ("sprt", "now.summary.sprt.llr", lambda old: old + 0.02),
        ("swiss", "now.summary.swiss.0.points", 9),
        ("contest", "now.terminal", ""),
        ("alone", f"{SECOND}.margin", lambda old: old + 1),
    ],
    "the_brief_matches_the_json": [
        *((story, "now.brief", other_digits) for story in ("close", "sprt", "clear", "tuning")),
        *(("sprt", f"{PAIRING}.{key}", lambda old: (old or 0) + 1) for key in ("elo_low", "wins")),
        ("sprt", f"{PAIRING}.pentanomial", lambda counts: counts[::-1]),
        ("sprt", "now.summary.sprt.verdict", "H0"),
        ("sprt", "now.summary.standings.0.forfeits", {"crash": 1}),
        ("clear", f"{PAIRING}.stronger", None),
        ("contest", f"{SECOND}.elo_low", lambda old: old + 1),
        ("contest", "now.summary.complete", False),
    ],
    "positions_are_those_of_the_games": [
        ("othello", "now.positions", lambda lines: lines[1:]),
        ("othello", "now.positions.0", lambda line: line.replace("X", "O", 1)),
        (
            "othello",
            "now.positions",
            lambda lines: [re.sub(r"\| -(?=\d)", "| ", it) for it in lines],
        ),
        ("othello", "now.games", lambda games: [game | {"score": 0.5} for game in games]),
        ("close", "now.positions", []),
    ],
    "the_marks_match_the_json": [
        ("contest", "now.marks.1.rank", "1"),
        ("contest", "now.marks.1.elo_high", other_digits),
        ("contest", "now.marks.3.withdrawn", ""),
        ("contest", "now.marks", lambda marks: marks[1:]),
    ],
    "the_marks_rank_the_winner_first": [("contest", "now.marks.0.rank", "2")],
    "rate_matches_the_json": [
        ("contest", "now.rated.standings.1.elo", nudged),
        ("contest", "now.rated.pairings.0.elo_low", nudged),
        ("contest", "now.rated.anchor", "cy"),
        ("table", "now.rated.standings.1.points", nudged),
    ],
    "the_verdict_agrees_with_the_figures": [
        *((story, "now.summary.verdict", other_digits) for story in ("close", "sprt", "tuning")),
        ("contest", "now.summary.winner", "bo"),
        ("close", "now.summary.winner", "bo"),
        ("sprt", "now.summary.sprt.verdict", "H0"),
        ("swiss", "now.summary.swiss.0.points", 9),
        ("knockout", "now.summary.knockout.winner", "cy"),
        ("contest", "now.summary.standings.0.forfeits", {"crash": 1}),
        ("contest", "now.summary.verdict", "All is well."),
    ],
    "the_top_rating_is_a_rating_above_the_others": [
        ("close", "now.summary.standings.0.elo", None),
        ("close", "now.games", lambda games: games[:2]),
    ],
    "the_winner_clearly_lost_no_match": [("contest", f"{PAIRING}.stronger", "bo")],
    "a_far_weaker_engine_is_never_called_stronger": [("sprt", f"{PAIRING}.stronger", "bo")],
}


@pytest.fixture(scope="session")
def last_scene(new_shell):
    return cache(lambda story: list(Player(new_shell(story)).play(STORIES[story]))[-1])


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_a_check_finds_what_is_falsified(check, last_scene):
    for story, path, new in FALSEHOODS[check.__name__]:
        scene = copy.deepcopy(last_scene(story))
        assert list(check(scene)) == []
        falsify(scene, path, new)
        assert list(check(scene)), f"{path} in {story}"


@pytest.mark.parametrize("mishap", ["kill", "interrupt"])
def test_a_run_is_stopped_with_some_of_its_games_stored(mishap, new_shell):
    step = Step(Setup(FIELD, pairs=30), mishap=mishap, moment=0.4, concurrency=1)
    midway, end = Player(new_shell(mishap)).play([step])
    assert 0 < len(midway.now.games) < len(end.now.games)


def test_a_worker_plays_the_games(new_shell):
    (scene,) = Player(new_shell("worker")).play([Step(Setup(FIELD[:2]), mishap="worker")])
    assert [worker["pairs"] for worker in scene.now.summary["workers"]] == [6]


def test_an_unexpected_exit_status_is_a_failure(new_shell):
    ((failure,),) = judge([Step(Setup(FIELD, anchor="nobody"))], new_shell("status"))
    assert failure.check == "exit_status"
