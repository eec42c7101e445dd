"""Checks of `export --format positions`, by replaying the exported games with rules of its own."""

import itertools

OTHELLO_START = "-" * 27 + "OX" + "-" * 6 + "XO" + "-" * 27 + " X"
DIRECTIONS = [step for step in itertools.product((-1, 0, 1), repeat=2) if step != (0, 0)]
OTHER = {"X": "O", "O": "X"}
FORFEITS = ("time", "illegal", "crash", "protocol")


def square(move):
    """The row and the column of a move such as `c4`."""
    return int(move[1:]) - 1, ord(move[0]) - ord("a")


def othello(start, moves):
    """The position before each move, and the mark of its mover."""
    text, mover = (start or OTHELLO_START).split()
    cells = {divmod(index, 8): mark for index, mark in enumerate(text)}
    for move in moves:
        yield f"{''.join(cells.values())} {mover}", mover
        if move != "pass":
            row, column = square(move)
            cells[row, column] = mover
            for down, right in DIRECTIONS:
                ray = [(row + far * down, column + far * right) for far in range(1, 9)]
                turned = list(
                    itertools.takewhile(lambda at, own=mover: cells.get(at) == OTHER[own], ray)
                )
                if cells.get(ray[len(turned)]) == mover:
                    cells.update(dict.fromkeys(turned, mover))
        mover = OTHER[mover]


def tictactoe(start, moves):
    rows = [list(row) for row in (start or ".../.../...").split("/")]
    for move in moves:
        text = "/".join(map("".join, rows))
        mover = "X" if text.count("X") == text.count("O") else "O"
        yield text, mover
        row, column = square(move)
        rows[row][column] = mover


def score_of(figures, mover):
    """The score that the first side has by the mover's figures."""
    own = figures.get("score")
    if figures.get("mate") is not None:
        own = (32000 - abs(figures["mate"])) * (1 if figures["mate"] > 0 else -1)
    return own if own is None or mover == "X" else -own


def lines_due(scene):
    replay = {"othello": othello, "tictactoe": tictactoe}[scene.setup.game]
    for game, figures in zip(scene.now.games, scene.now.move_figures, strict=True):
        if game["termination"] not in FORFEITS:
            positions = replay(game["start"], game["opening"] + game["moves"])
            all_figures = [{}] * len(game["opening"]) + figures
            for (position, mover), own in zip(positions, all_figures, strict=True):
                yield position, score_of(own, mover), game["score"]


def positions_are_those_of_the_games(scene):
    if scene.setup.has_rules_program:
        if scene.now.positions is not None:
            yield "a rules program's positions were exported, though only it knows them"
        return
    due = list(lines_due(scene))
    if len(scene.now.positions) != len(due):
        yield f"there are {len(scene.now.positions)} positions, and should be {len(due)}"
        return
    for line, (position, score, result) in zip(scene.now.positions, due, strict=True):
        shown, text, outcome = line.split(" | ")
        has_score = (
            text == "-" if score is None else text != "-" and abs(float(text) - score) < 1e-4
        )
        if shown != position or not has_score or outcome != f"{result:.1f}":
            yield f"a position is `{line}`, and should be {position, score, result}"
            return


CHECKS = (positions_are_those_of_the_games,)
