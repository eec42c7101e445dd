"""The games of an export as pairs."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

from .seats import Job

FORFEITS = ("time", "illegal", "crash", "protocol")
DUPLICATE_GAMES = ("bridge", "krk")


def read_export(text):
    """The games that `joust export` printed."""
    return [json.loads(line) for line in text.splitlines()]


def points(game, engine):
    return game["score"] if game["players"][0] == engine else 1 - game["score"]


def is_head_to_head(game):
    return "payoffs" not in game


def forfeiters(game):
    """The engines that forfeited the game."""
    return set(forfeits_in(game))


def forfeits_in(game):
    """The kind of each engine's forfeit."""
    players, kind = game["players"], game["termination"]
    if not is_head_to_head(game):
        return {name: own for name, own in zip(players, game["forfeited"], strict=True) if own}
    if kind not in FORFEITS:
        return {}
    if game["score"] == 0.5:
        # A flag may fall to a draw. Otherwise a referee has reported both players.
        return {} if kind == "time" else dict.fromkeys(players, kind)
    return {players[0 if game["score"] == 0 else 1]: kind}


@dataclass(eq=False)
class Pair:
    """One sample: an opening from both sides, or from one where the seats are fixed."""

    number: int
    games: list

    # These matter only with more seats.
    company = level = round = None
    weight = 1

    @property
    def duels(self):
        return [self]

    @property
    def engines(self):
        """The two engines, with the one that is listed first in front."""
        game = self.games[0]
        return tuple(reversed(game["players"]) if game["seats"] == "second" else game["players"])

    @property
    def opening(self):
        game = self.games[0]
        return (game["start"], *game["opening"])

    @property
    def start(self):
        """A new revision of a bot plays an opening anew."""
        return self.opening, self.games[0].get("revisions")

    @property
    def situation(self):
        """What deterministic play depends on: the start, and who moves first."""
        return self.start, frozenset(game["players"][0] for game in self.games)

    @property
    def play(self):
        """What tells it from another pair in the same situation."""
        return frozenset(
            (game["players"][0], *game["moves"], game["score"], game.get("views"))
            for game in self.games
        )

    @property
    def has_forfeit(self):
        return any(game["termination"] in FORFEITS for game in self.games)

    def score(self, engine):
        return fmean(points(game, engine) for game in self.games)

    def results(self, engine):
        return [points(game, engine) for game in self.games]

    @property
    def largest_margin(self):
        return max(abs(game["margin"] or 0) for game in self.games)

    def side(self, engine):
        """1 if the engine moved first in a single game, -1 if it did not, and 0 for two games."""
        return 0 if len(self.games) == 2 else 1 if self.games[0]["players"][0] == engine else -1

    def full_margin(self, engine, worst):
        """The margin, where a game without one costs its loser the worst."""
        return fmean(
            (worst * (2 * game["score"] - 1) if game["margin"] is None else game["margin"])
            * (1 if game["players"][0] == engine else -1)
            for game in self.games
        )

    def given_up(self, engine):
        """The share of the games that it lost without a margin, less the share that it won so."""
        return self.full_margin(engine, 0) - self.full_margin(engine, 1)

    @property
    def games_per_sample(self):
        return len(self.games)

    def known_margins(self, engine):
        known = (game for game in self.games if game["margin"] is not None)
        return [game["margin"] * (1 if game["players"][0] == engine else -1) for game in known]

    def margin(self, engine):
        if any(game["margin"] is None for game in self.games):
            return None
        return fmean(
            game["margin"] if game["players"][0] == engine else -game["margin"]
            for game in self.games
        )


def pairs_of(games):
    """The pairs, in job order."""
    by_number = defaultdict(list)
    for game in games:
        if game["kind"] in DUPLICATE_GAMES:
            raise ValueError(f"the reference cannot judge the pairs of {game['kind']}")
        by_number[game["pair"]].append(game)
    kind = Pair if not games or is_head_to_head(games[0]) else Job
    return [kind(number, by_number[number]) for number in sorted(by_number)]


def duels_of(games):
    """The sample of each two engines in each pair."""
    return [duel for pair in pairs_of(games) for duel in pair.duels]


def by_pairing(pairs):
    """The samples of each two engines that met, under the set of their names."""
    pairings = defaultdict(list)
    for duel in (duel for pair in pairs for duel in pair.duels):
        pairings[frozenset(duel.engines)].append(duel)
    return dict(pairings)


def pentanomial(scores):
    """How many of the scores are nearest to 0, 1/4, 1/2, 3/4 and 1. A tie goes to the middle."""

    def nearest(score):
        return min(range(5), key=lambda cell: (round(abs(cell - 4 * score), 9), abs(cell - 2)))

    counts = Counter(map(nearest, scores))
    return tuple(counts[quarters] for quarters in range(5))
