"""The games of an export as pairs, and the pairs that are evidence."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

FORFEITS = ("time", "illegal", "crash", "protocol")
DUPLICATE_GAMES = ("bridge", "krk")


def read_export(text):
    """The games that `joust export` printed."""
    return [json.loads(line) for line in text.splitlines()]


def points(game, engine):
    return game["score"] if game["players"][0] == engine else 1 - game["score"]


def forfeiter(game):
    """The engine that forfeited the game, if one did."""
    if game["termination"] not in FORFEITS or game["score"] == 0.5:
        return None
    return game["players"][0 if game["score"] == 0 else 1]


@dataclass
class Pair:
    """One sample: an opening from both sides, or from one where the seats are fixed."""

    number: int
    games: list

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
    def situation(self):
        """What deterministic play depends on: the opening, who starts, and the bots' revisions."""
        starters = frozenset(game["players"][0] for game in self.games)
        return self.opening, starters, self.games[0].get("revisions")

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
    return [Pair(number, by_number[number]) for number in sorted(by_number)]


def by_pairing(pairs):
    """The pairs of each two engines that met, under the set of their names."""
    pairings = defaultdict(list)
    for pair in pairs:
        pairings[frozenset(pair.engines)].append(pair)
    return dict(pairings)


def evidence(pairs):
    """One pairing's pairs without the replays."""
    firsts = {}
    completed_plays = defaultdict(set)
    for pair in pairs:
        firsts.setdefault(pair.situation, pair)
        if not pair.has_forfeit:
            completed_plays[pair.situation].add(pair.play)
    is_known_to_vary = any(pair.games[0]["repeats_count"] for pair in pairs)
    is_seen_to_vary = any(len(plays) > 1 for plays in completed_plays.values())
    plays = {(pair.situation, pair.play, pair.has_forfeit) for pair in pairs}
    mostly_differ = len(plays) - len(firsts) > len(pairs) - len(plays)
    return pairs if is_known_to_vary or is_seen_to_vary or mostly_differ else list(firsts.values())


def is_exhausted(pairs):
    """Whether there are at least 50 replays, and at least as many as pairs that count."""
    counted = len(evidence(pairs))
    return len(pairs) - counted >= max(counted, 50)


def pentanomial(scores):
    """How many of the scores are 0, 1/4, 1/2, 3/4 and 1."""
    counts = Counter(scores)
    return tuple(counts[quarters / 4] for quarters in range(5))
