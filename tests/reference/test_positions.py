"""Training data against python-chess, which reads the same games from their PGN.

python-chess is under the GPL, so only `.ci/slow` installs it, and nothing else imports it.
"""

import io
import itertools
import subprocess

import pytest

RESULTS = {"1-0": "1.0", "1/2-1/2": "0.5", "0-1": "0.0"}


def joust(folder, arguments):
    command = ["joust", *arguments.split()]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def white_score(comment, is_white):
    """The score in a comment such as `+0.31/12` or `-M4/9`, where a mate is counted in plies."""
    score = comment.partition("/")[0]
    if "M" in score:
        own = (32000 - (int(score[2:]) + 1) // 2) * (1 if score[0] == "+" else -1)
    else:
        own = round(100 * float(score))
    return own if is_white else -own


def positions_in(pgn):
    """Each position's line, and the kinds that `--skip` should count it among."""
    import chess.pgn

    stream = io.StringIO(pgn)
    while game := chess.pgn.read_game(stream):
        assert not game.errors
        board = game.board()
        for node in game.mainline():
            comment = node.comments[0]
            is_scored = comment.startswith(("+", "-"))
            score = white_score(comment, board.turn) if is_scored else "-"
            kinds = {
                "book": comment.startswith("book"),
                "checks": board.is_check(),
                "captures": board.is_capture(node.move),
                "mates": comment.startswith(("+M", "-M")),
                "unscored": not is_scored,
            }
            yield f"{board.fen()} | {score} | {RESULTS[game.headers['Result']]}", kinds
            board.push(node.move)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["chess", "chess:variant=chess960"])
def test_positions_are_those_that_python_chess_finds(game, tmp_path):
    flags = "--nodes 300 --pairs 40 --random-moves 8 --set schedule.seats=first --out data"
    joust(tmp_path, f"match {game} stockfish stockfish {flags}")
    expected = list(positions_in(joust(tmp_path, "export data --format pgn")))

    for skipped in ("book", "checks", "captures", "mates", "unscored"):
        flags = "" if skipped == "unscored" else f"--unscored --skip {skipped}"
        lines = joust(tmp_path, f"export data --format positions {flags}").splitlines()
        assert lines == [line for line, kinds in expected if not kinds[skipped]]
        assert 0 < len(lines) < len(expected)
    # With one game for each opening, no two games have the same first scored position.
    pairs = itertools.pairwise(expected)
    firsts = [line for (_, before), (line, own) in pairs if before["book"] and not own["book"]]
    assert len({line.partition(" | ")[0] for line in firsts}) == 40
