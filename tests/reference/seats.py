"""The samples of a game that is not two seats against each other, as the manual defines them."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean


def compared(own, other):
    return 1.0 if own > other else 0.0 if own < other else 0.5


@dataclass(frozen=True)
class Seat:
    game: int
    number: int
    score: float
    # Minus infinity if it gave up, infinity if all others did, and None in a tie without points.
    points: float | None
    has_table_to_itself: bool


def seats_in(game, engine):
    for number, player in enumerate(game["players"]):
        score, points = game["scores"][number], game["points"][number]
        if points is None and (game["forfeited"][number] or score != 0.5):
            points = math.inf if score > 0.5 else -math.inf
        if player == engine:
            yield Seat(game["game"], number, score, points, len(set(game["players"])) == 1)


def withdrawn_from(game):
    return {game["players"][seat] for seat in game.get("withdrawn", ())}


@dataclass(eq=False)
class Job:
    """The games of one opening and one seed, in which each engine has every seat equally often."""

    number: int
    games: list

    @cached_property
    def entrants(self):
        """In the order of the tournament file, as far as the games show it."""
        places = {}
        for game in self.games:
            places |= zip(game["players"], game.get("order", itertools.repeat(0)), strict=False)
        return sorted(places, key=places.get)

    @cached_property
    def engines(self):
        """The entrants that were not withdrawn."""
        gone = set().union(*map(withdrawn_from, self.games))
        return [engine for engine in self.entrants if engine not in gone]

    @property
    def opening(self):
        game = self.games[0]
        return (game["start"], *game["opening"])

    @property
    def start(self):
        return self.opening, self.games[0].get("revisions")

    @property
    def goes_by_points(self):
        return len(self.games[0]["players"]) == 1 or self.games[0]["payoffs"] != "opposed"

    @property
    def points_range(self):
        return self.games[0].get("points_range")

    def seats_of(self, engine):
        return [seat for game in self.games for seat in seats_in(game, engine)]

    @cached_property
    def duels(self):
        return [Duel(self, two) for two in itertools.combinations(self.engines, 2)]


class Part:
    """What a sample takes from its job. It stands in for a `Pair`."""

    def __init__(self, job, engines):
        self.job, self.engines = job, engines
        self.number, self.games, self.start = job.number, job.games, job.start
        self.situation = job.start
        self.round = job.games[0]["round"]
        self.has_forfeit = any(any(game["forfeited"]) for game in job.games)
        self.play = tuple(
            (*game["moves"], *game["points"], game.get("views")) for game in job.games
        )

    def side(self, engine):
        return 0


class Solo(Part):
    """An engine's own points in a game of one seat."""

    company = None

    def __init__(self, job, engine):
        super().__init__(job, (engine,))
        (seat,) = job.seats_of(engine)
        self.points = seat.points


class Duel(Part):
    """How two engines of a job did against each other."""

    def __init__(self, job, engines):
        super().__init__(job, engines)
        self.company = tuple(tuple(game["players"]) for game in job.games)
        both = [job.seats_of(engine) for engine in engines]
        shared = {seat.game for seat in both[0]} & {seat.game for seat in both[1]}
        own = [[seat for seat in seats if seat.has_table_to_itself] or seats for seats in both]
        self.level = None
        if shared and job.games[0]["payoffs"] != "shared":
            couples = itertools.product(*both)
            self.comparisons = [compared(a.score, b.score) for a, b in couples if a.game == b.game]
        elif job.goes_by_points:
            couples = ((a, b) for a, b in itertools.product(*own) if a.number == b.number)
            self.comparisons = [
                0.5 if None in (a.points, b.points) else compared(a.points, b.points)
                for a, b in couples
            ]
        else:
            couples = ((a, b) for a, b in itertools.product(*both) if a.number == b.number)
            self.comparisons = [compared(a.score, b.score) for a, b in couples]
            against_field = [fmean(seat.score for seat in seats) for seats in both]
            self.level = fmean(against_field)
        self.first_score = fmean(self.comparisons)
        if self.level is not None:
            self.first_score = round(0.5 + (against_field[0] - against_field[1]) / 2, 12)

        if shared and not job.goes_by_points:
            own = [[seat for seat in seats if seat.game in shared] for seats in own]
        self.games_per_sample = len({seat.game for seats in own for seat in seats})
        self.points = [[seat.points for seat in seats] for seats in own]
        most_in_a_game = max(2, *(len(set(game["players"])) for game in job.games))
        self.weight = 2 / (len(job.entrants) if job.goes_by_points else most_in_a_game)

    def sign(self, engine):
        return 1 if engine == self.engines[0] else -1

    def score(self, engine):
        return 0.5 + self.sign(engine) * (self.first_score - 0.5)

    def results(self, engine):
        return [0.5 + self.sign(engine) * (own - 0.5) for own in self.comparisons]

    @cached_property
    def differences(self):
        """Those of each seat's points from the other's. One that nothing bounds is infinite."""
        least, most = self.job.points_range or (-math.inf, math.inf)
        bounded = [
            [own if own is None else min(max(own, least), most) for own in points]
            for points in self.points
        ]
        couples = itertools.product(*bounded)
        return [0 if a == b or None in (a, b) else a - b for a, b in couples]

    @property
    def largest_margin(self):
        return max((abs(own) for own in self.differences if math.isfinite(own)), default=0)

    def full_margin(self, engine, worst):
        return self.sign(engine) * fmean(min(max(it, -worst), worst) for it in self.differences)

    def given_up(self, engine):
        first, second = (fmean(it == -math.inf for it in own) for own in self.points)
        return self.sign(engine) * (first - second)

    def margin(self, engine):
        is_known = all(it is not None and math.isfinite(it) for own in self.points for it in own)
        return self.sign(engine) * fmean(self.differences) if is_known else None

    def known_margins(self, engine):
        return [] if self.margin(engine) is None else [round(self.margin(engine), 12)]
