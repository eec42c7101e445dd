"""The reference against closed forms, simulation and tables that were worked out on paper."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from reference import evidence, formats, match, run
from reference.fit import Fit, Row
from reference.means import Leads
from reference.samples import pairs_of


def games_of(*pairs):
    """An export of pairs, each as `(engine, opponent, its two scores, opening, moves)`."""
    games = []
    for number, (engine, opponent, scores, opening, moves) in enumerate(pairs):
        common = {"pair": number, "kind": "mock", "seats": "swap", "repeats_count": False}
        common |= {"start": opening, "opening": [], "moves": [moves]}
        common |= {"termination": "normal", "margin": None}
        games.append({**common, "players": [engine, opponent], "score": scores[0]})
        games.append({**common, "players": [opponent, engine], "score": 1 - scores[1]})
    return games


@pytest.mark.parametrize(("losses", "wins"), [(0, 1), (1, 1), (3, 9), (0, 500), (4000, 4100)])
def test_the_bound_of_wins_and_losses_is_clopper_and_pearsons(losses, wins):
    expected = stats.beta.ppf(0.025, wins, losses + 1)
    assert match.lower_bound((losses, 0, 0, 0, wins)) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("counts", [(0, 0, 1, 0, 0), (1, 0, 4, 2, 0), (12, 85, 190, 93, 14)])
def test_the_bound_is_a_quantile_of_means_under_dirichlet_weights(counts):
    weights = np.random.default_rng(1).gamma(np.add(counts, [1, 0, 0, 0, 0]), size=(200_000, 5))
    means = weights @ match.SCORES / weights.sum(axis=1)
    assert np.mean(means < match.lower_bound(counts)) == pytest.approx(0.025, abs=0.001)


def test_ratings_add_up_along_a_chain():
    rows = [Row("a", "b", 0, match.score_leads((10, 0, 0, 0, 30)))]
    rows.append(Row("b", "c", 0, match.score_leads((10, 0, 0, 0, 20))))
    fit = Fit(rows, ["a", "b", "c"], anchor="c")
    assert fit.lead("a", "c")[0] == pytest.approx(400 * math.log10(3 * 2))
    assert fit.clear_leader("fixed") == "a"


def test_a_long_match_has_the_same_interval_in_a_list():
    counts = (1200, 8500, 19000, 9900, 1400)
    fit = Fit([Row("a", "b", 0, match.score_leads(counts))], ["a", "b"], anchor="b")
    assert fit.lead("a", "b") == pytest.approx(tuple(match.elo_figures(counts).values()), abs=0.01)


def test_the_first_movers_advantage_is_told_from_strength_only_with_both_sides():
    rows = [Row("a", "b", 1, match.score_leads((54, 0, 0, 0, 126)))]
    assert Fit(rows, ["a", "b"], anchor="b").is_confounded
    fit = Fit([*rows, Row("a", "b", -1, match.score_leads((14, 0, 0, 0, 6)))], ["a", "b"], "b")
    assert (fit.lead("a", "b")[0], fit.advantage()[0]) == pytest.approx((0, 147.2), abs=0.05)


def test_a_gambler_on_even_results_keeps_its_wealth_on_average():
    def is_shown(wins, losses):
        return Leads(np.array([0.5, -0.5]), np.array([wins, losses])).is_shown_above(0)

    # The chance of each number of wins, among the matches that have not been stopped yet.
    chances = np.ones(1)
    for pairs in range(1, 151):
        chances = np.convolve(chances, [0.5, 0.5])
        chances[[wins for wins in range(pairs // 2, pairs + 1) if is_shown(wins, pairs - wins)]] = 0
    assert 0.01 < 1 - chances.sum() <= 0.025


def test_replays_count_once_the_engines_have_varied():
    same = [("a", "b", (1, 0), opening, "x") for opening in "pqpq"]
    assert len(evidence.without_replays(pairs_of(games_of(*same)))) == 2
    assert (
        len(evidence.without_replays(pairs_of(games_of(*same, ("a", "b", (1, 0), "p", "y"))))) == 5
    )


def test_a_swiss_of_three():
    games = games_of(("a", "b", (1, 0.5), "p", "x"), ("a", "c", (1, 0), "q", "x"))
    table = formats.swiss(pairs_of(games), run.engines_of(games), pairs_per_match=1)
    assert [tuple(place.values()) for place in table] == [
        ("a", 1.5, 2.5, 1.75, 0.625, 0),
        ("c", 1.5, 1.5, 0.75, 0.5, 1),
        ("b", 1, 1.5, 0, 0.25, 1),
    ]


def job_of(lineups, points, payoffs="opposed"):
    """An export of one pair. A seat without points has forfeited."""

    def game(number, players, own):
        ranks = stats.rankdata([-math.inf if it is None else it for it in own])
        common = {"pair": 0, "round": 0, "kind": "mock", "start": None, "opening": [], "moves": []}
        scores = list((ranks - 1) / (len(own) - 1))
        forfeited = ["crash" if it is None else None for it in own]
        by_seat = {"points": own, "scores": scores, "forfeited": forfeited}
        return common | by_seat | {"game": number, "players": list(players), "payoffs": payoffs}

    return pairs_of(
        [game(number, *own) for number, own in enumerate(zip(lineups, points, strict=True))]
    )[0]


def test_two_engines_at_three_seats_are_compared_seat_by_seat():
    (duel,) = job_of(["aba", "bab"], [[5, 3, 3], [0, 4, 9]]).duels
    assert sorted(duel.results("a")) == [0, 0.5, 1, 1]
    assert (duel.margin("a"), duel.games_per_sample, duel.weight) == (0, 2, 1)
    (duel,) = job_of(["ab", "ba"], [[None, 3], [1, 2]], "own").duels
    assert (duel.score("a"), duel.margin("a"), duel.full_margin("a", 10)) == (0.5, None, -5)


def test_challengers_are_compared_through_their_field():
    job = job_of(
        ["aff", "ffa", "faf", "bff", "ffb", "fbf"],
        [[2, 1, 0]] * 3 + [[1, 0, 0], [1, 1, 0], [1, 0, 1]],
    )
    duel = next(duel for duel in job.duels if "f" not in duel.engines)
    assert (duel.score("a"), duel.level) == pytest.approx((7 / 12, 5 / 12))


def test_it_runs_by_hand_on_an_export(tmp_path):
    def output(*command, **more):
        return subprocess.run(command, check=True, capture_output=True, text=True, **more).stdout

    command = ("joust", "match", "tictactoe:size=3", "fallible", "random", "--sprt", "0,100")
    summary = json.loads(output(*command, "--out", tmp_path, "--json"))
    export = output("joust", "export", tmp_path)
    command = (sys.executable, "-m", "reference", "--sprt", "0", "100", "--marks")
    figures = json.loads(output(*command, input=export, cwd=Path(__file__).parent.parent))
    assert figures["sprt"]["llr"] == pytest.approx(summary["sprt"]["llr"], abs=1e-4)
    assert figures["marks"][0]["entrant"] == summary["winner"] == "fallible"
    assert figures["marks"][0]["elo"] == pytest.approx(summary["pairings"][0]["elo"])
