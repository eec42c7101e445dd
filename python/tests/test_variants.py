"""pyffish's games: their rules against other libraries, and games between real engines."""

import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import ataxx
import pytest
import shogi

import support
from joust import Result
from joust._protocol import RefusalError
from joust._runs import Record
from joust.variants import _games
from joust.variants._variant import Variant


def begin(name: str, line: str | None = None) -> Variant:
    game = _games.named(name)
    game.start(random.Random(0))
    if line:
        game.set_up(line)
    return game


def legal(game: Variant) -> list[str]:
    return sorted(game.legal_moves(0))


def play(game: Variant, text: str) -> None:
    game.play(game.board.seat, next(move for move in game.legal_moves(0) if move == text))


@pytest.mark.parametrize("seed", range(2))
def test_shogi_has_the_moves_and_positions_of_python_shogi(seed: int) -> None:
    rng, game, board = random.Random(seed), begin("shogi"), shogi.Board()
    while not isinstance(game.turn(), Result) and board.move_number < 150:
        moves = legal(game)
        assert moves == sorted(move.usi() for move in board.legal_moves)
        assert game.view(0) == {"position": board.sfen()}
        if board.move_number % 25 == 0:
            assert legal(begin("shogi", f"sfen {board.sfen()}")) == moves
        move = rng.choice(moves)
        play(game, move)
        board.push_usi(move)
    assert board.is_game_over() == isinstance(game.turn(), Result)


@pytest.mark.parametrize(
    "start",
    [
        "x5o/7/2-1-2/7/2-1-2/7/o5x x 0 1",
        "x5o/7/7/7/7/7/o5x o 97 60",
        "xo1----/1o1----/3----/-------/-------/-------/6- x 0 1",
        "xoo4/ooo4/ooo4/7/7/7/7 x 0 1",
    ],
)
def test_ataxx_has_the_moves_and_results_of_python_ataxx(start: str) -> None:
    rng, game, board = random.Random(1), begin("ataxx", start), ataxx.Board(start)
    while not board.gameover():
        assert legal(game) == sorted(map(str, board.legal_moves()))
        assert game.view(0) == {"position": board.get_fen()}
        move = rng.choice(legal(game))
        play(game, move)
        board.makemove(ataxx.Move.from_san(move))
    result = game.turn()
    assert isinstance(result, Result)
    assert result.score == {"1-0": 1, "0-1": 0, "1/2-1/2": 0.5}[board.result()]


SHOGI_CHECKS = "4k4/9/9/9/9/9/9/9/3R4K b - 1 moves 6i5i" + " 5a4a 5i4i 4a5a 4i5i" * 3
XIANGQI_CHECKS = "4k4/9/9/9/9/9/9/9/R8/3K5 w moves a1e1" + " e9f9 e1f1 f9e9 f1e1" * 2
XIANGQI_CHASE = "4k4/9/c8/9/9/9/9/9/1R7/3K5 w moves" + " b1a1 a7b7 a1b1 b7a7" * 2
ENTERED = "+R+BGG1SS2/+P+P+P+P5/4K4/9/9/9/9/9/4k4"


@pytest.mark.parametrize(
    ("name", "line", "score", "reason"),
    [
        ("shogi", "2h3h 8b7b 3h2h 7b8b " * 3, 0.5, "repetition"),
        ("shogi", SHOGI_CHECKS, 0, "perpetual check"),
        ("shogi", "8k/9/7G1/9/9/9/9/9/K7L b G 1 moves G*1b", 1, "checkmate"),
        ("shogi", "8k/6G2/8P/9/9/9/9/9/K8 w - 1", 1, "stalemate"),
        ("shogi", f"{ENTERED} b 10P 1 moves win", 1, "declaration"),
        ("shogi", "4K4/9/9/9/9/9/4k4/+p+p+p+p5/+r+bgg1ss2 w 9p 1 moves win", 0, "declaration"),
        ("minishogi", "2e3d 4a3b 3d2e 3b4a " * 3, 0, "repetition"),
        ("xiangqi", "b0c2 b9c7 c2b0 c7b9 " * 2, 0.5, "repetition"),
        ("xiangqi", XIANGQI_CHECKS, 0, "perpetual check"),
        ("xiangqi", XIANGQI_CHASE, 0, "perpetual chase"),
        ("xiangqi", "3k5/R8/9/9/9/9/9/9/9/4K4 b", 1, "stalemate"),
        ("xiangqi", "3k5/9/9/9/9/9/9/9/R8/4K4 w - - 99 80 moves a1a2", 0.5, "no progress"),
        ("xiangqi", "3k5/9/9/9/9/9/9/9/4r4/4K4 w moves e0e1", 0.5, "insufficient material"),
        ("crazyhouse", "6k1/5ppp/8/8/8/8/8/K7[R] w - - 0 1 moves R@a8", 1, "checkmate"),
        ("crazyhouse", "7k/5Q2/8/8/8/8/8/K7[] b - - 0 1", 0.5, "stalemate"),
        ("antichess", "8/8/8/8/8/8/p7/R7 w - - 0 1 moves a1a2", 0, "the rules of antichess"),
    ],
)
def test_a_game_ends_as_its_rules_say(name: str, line: str, score: float, reason: str) -> None:
    # A line with a move after the end would be refused, so the game ends no earlier.
    assert begin(name, line).turn() == Result(score, reason=reason)


def test_a_dropped_pawn_may_check_but_not_mate() -> None:
    assert "P*1b" in legal(begin("shogi", "8k/9/7G1/9/9/9/9/9/K8 b P 1"))
    for mate, drop in [
        ("7nk/9/7G1/9/9/9/9/9/K8 b P 1", "P*1b"),
        ("8k/9/9/9/9/9/1g7/9/KN7 w p 1", "P*9h"),
    ]:
        moves = legal(begin("shogi", mate))
        assert drop not in moves
        assert moves == sorted(move.usi() for move in shogi.Board(mate).legal_moves)


@pytest.mark.parametrize(
    "sfen",
    [
        f"{ENTERED} b 9P 1",
        "+R+BGG1SS2/+P+P+P6/4K4/9/9/9/9/9/4k4 b 14P 1",
        "+R+BGG1SS2/+P+P+P+P5/9/4K4/9/9/9/9/4k4 b 14P 1",
        "+R+BGG1SS2/+P+P+P+P5/4K3r/9/9/9/9/9/4k4 b 14P 1",
    ],
    ids=["27 points", "nine pieces", "outside the camp", "in check"],
)
def test_a_declaration_needs_every_condition(sfen: str) -> None:
    moves = legal(begin("shogi", sfen))
    assert moves
    assert "win" not in moves


@pytest.mark.parametrize(
    ("name", "line", "spelled"),
    [
        ("shogi", "7g7f 3c3d", {"usi": "8h2b+", "uci": "b2h8+", "xboard": "b2h8+"}),
        ("shogi", "7g7f 3c3d 8h2b+ 3a2b", {"usi": "B*4e", "uci": "B@f5", "xboard": "B@f5"}),
        ("xiangqi", None, {"ucci": "h2h9", "uci": "h3h10", "xboard": "h2h9"}),
        ("ataxx", None, {"uai": "b6", "uci": "P@b6"}),
        ("janggi", None, {"uci": "e2e2", "xboard": "@@@@ e1e1"}),
    ],
)
def test_each_protocol_spells_a_move_in_its_way(
    name: str, line: str | None, spelled: dict[str, str]
) -> None:
    game = begin(name, line)
    moves = [{key: game.spell(move, key) for key in spelled} for move in game.legal_moves(0)]
    assert spelled in moves


def test_a_books_line_is_sent_in_each_notation() -> None:
    for line in ["position startpos moves 7g7f", "moves 7g7f ; a comment", "7g7f"]:
        game = begin("shogi", line)
        assert game.start_for("usi") == "startpos moves 7g7f"
        assert game.start_for("uci") == "startpos moves c3c4"
    rows = "lnsgkgsnl/1r5b1/ppppppppp/9/9/2P6/PP1PPPPPP/1B5R1/LNSGKGSNL"
    assert game.start_for("xboard") == f"fen {rows}[-] b 0 1"
    game = begin("shogi", "4k4/9/9/9/9/9/9/9/4K4[PPRp] b 0 7")
    assert game.start_for("usi") == "sfen 4k4/9/9/9/9/9/9/9/4K4 w R2Pp 14"
    game = begin("xiangqi", "rheakaehr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RHEAKAEHR r")
    assert game.start_for("uci") == "startpos"
    assert game.start_for("ucci").startswith("fen rnbakabnr/")


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("shogi", "c3c4", "not a legal move there, in USI's notation"),
        ("shogi", "9/9/9 b - 1", "not a position of shogi"),
        ("xiangqi", "fen é/9 w", "not a position"),
        ("Shogi", None, "did you mean `shogi`"),
        ("bughouse", None, "two boards"),
    ],
)
def test_a_mistake_is_named(name: str, line: str | None, cause: str) -> None:
    with pytest.raises(RefusalError, match=cause):
        begin(name, line)


@pytest.mark.slow
@pytest.mark.parametrize("name", _games.names())
def test_every_game_passes_the_check(name: str, tmp_path: Path) -> None:
    rules = support.command("-m", "joust.variants", name)
    file = support.write(
        tmp_path, rules, f"referee.move_limit = 30\nschedule.pairs = 1\n{support.RANDOM}"
    )
    assert len(support.play(file).games) == 2


def test_a_file_defines_more_games(tmp_path: Path) -> None:
    file = tmp_path / "variants.ini"
    file.write_bytes(
        b"\xef\xbb\xbf[nopawns:chess]\r\nstartFen = 4k3/8/8/8/8/8/8/R3K3 w - - 0 1\r\n"
    )
    assert support.greeting("-m", "joust.variants", "nopawns", "--file", file)["name"] == "nopawns"


def test_the_package_does_not_need_pyffish() -> None:
    code = "import sys, runpy; sys.modules['pyffish'] = None\n"
    code += "runpy.run_module('joust.variants', run_name='__main__')"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ended.returncode, "pip install pyffish" in ended.stderr) == (1, True)


FAIRY = "/usr/games/fairy-stockfish"
HOI = "/usr/games/hoixiangqi"
MATCHES = {
    "shogi": ("shogi", (FAIRY, "usi"), (FAIRY, "usi")),
    "xiangqi": ("xiangqi", (FAIRY, "ucci"), (FAIRY, "ucci")),
    "hoixiangqi": ("xiangqi", (FAIRY, "ucci"), (HOI, "xboard")),
    "xboard xiangqi": ("xiangqi", (FAIRY, "ucci"), (FAIRY, "xboard")),
    "mixed shogi": ("minishogi", (FAIRY, "uci"), (FAIRY, "usi")),
    "crazyhouse": ("crazyhouse", (FAIRY, "uci"), (FAIRY, "xboard")),
}


def match(folder: Path, key: str, keys: str) -> list[Record]:
    """Games between real engines, in which any forfeit is an error."""
    name, *engines = MATCHES[key]
    tables = "".join(
        f"[[engine]]\nname = '{label}'\ncommand = ['{program}']\nprotocol = '{protocol}'\n"
        for label, (program, protocol) in zip("ab", engines, strict=True)
    )
    rules = support.command("-m", "joust.variants", name)
    file = support.write(folder, rules, f"openings.random_moves = 2\n{keys}\n{tables}")
    games = support.play(file, concurrency=2).games
    assert {game["termination"] for game in games} <= {
        "normal",
        "resign",
        "adjudicated",
        "move-limit",
    }
    return games


@pytest.mark.parametrize("key", MATCHES)
def test_real_engines_play_until_their_scores_agree(key: str, tmp_path: Path) -> None:
    keys = """schedule.pairs = 3
        limit.depth = 2
        referee.resign = { score = 3, moves = 2 }
        referee.move_limit = 150"""
    games = match(tmp_path, key, keys)
    assert all(len(game["moves"]) >= 4 for game in games)
    assert "adjudicated" in [game["termination"] for game in games]


def test_xboard_engines_take_the_start_of_a_xiangqi_book(tmp_path: Path) -> None:
    (tmp_path / "book.txt").write_text("h2e2\n")
    keys = "openings.file = 'book.txt'\nschedule.pairs = 1\nlimit.depth = 1\nreferee.move_limit = 8"
    for key in ("hoixiangqi", "xboard xiangqi"):
        assert len(match(tmp_path, key, keys)) == 2
        shutil.rmtree(tmp_path / "run")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "limit"),
    [
        ("shogi", "{ clock = '0.5', overtime = { periods = 1, time = '50ms' } }"),
        ("xiangqi", "{ clock = '1+0.02' }"),
        ("hoixiangqi", "{ clock = '2+0.02' }"),
    ],
)
def test_forty_games_under_a_clock_have_no_forfeit(key: str, limit: str, tmp_path: Path) -> None:
    keys = f"schedule.pairs = 20\nlimit = {limit}"
    # The margin is for a busy machine.
    games = match(tmp_path, key, f"{keys}\nreferee.time_margin = '5s'")
    print(key, Counter(game["reason"] for game in games))
    assert len(games) == 40
