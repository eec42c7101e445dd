"""Compares figures."""

from scipy.special import expit

from reference.ratings import KEYS, MARGIN_KEYS

# joust's interval is exact up to this many pairs, and a saddlepoint approximation beyond.
MOST_EXACT_PAIRS = 64


RATING_KEYS = (*KEYS, *MARGIN_KEYS)


def differences(what, actual, expected, tolerance=None):
    """A sentence for each key of `expected` under which `actual` has something else."""
    for key, value in expected.items():
        found = actual.get(key)
        if tolerance and tolerance.get(key, 0) is None:
            # Near a score of 0 or 1 it is the score that is compared.
            is_same = None in (found, value) or abs(expit(found / 174) - expit(value / 174)) < 8e-3
        elif isinstance(value, float) and isinstance(found, int | float):
            allowed = (tolerance or {}).get(key, 1e-6)
            is_same = abs(found - value) <= max(allowed, 1e-6 * abs(value))
        else:
            is_same = found == value
        if not is_same:
            yield f"{what}: {key} is {found}, and should be {value}"


def interval_tolerance(pairs, is_whole=True):
    """How far the approximation may be from the exact interval of so many effective pairs.

    It is also taken for few pairs, unless each of them counts as a whole one.
    """
    if pairs <= MOST_EXACT_PAIRS and is_whole:
        return {"elo_low": 1e-3, "elo_high": 1e-3}
    if pairs <= MOST_EXACT_PAIRS:
        return {
            "score_low": 8e-3,
            "score_high": 8e-3,
            "los": 0.03,
            "elo_low": None,
            "elo_high": None,
        }
    return {"score_low": 5e-4, "score_high": 5e-4, "los": 3e-3, "elo_low": 3, "elo_high": 3}


def is_undiscounted(pairing):
    pairs = sum(pairing["pentanomial"])
    return pairing["effective_pairs"] == pairs and (
        not pairing["replays"] or pairs == pairing["openings"]
    )


def tolerance_of(pairing, terms):
    """That of an entry of the JSON's `pairings`."""
    pairs = pairing["effective_pairs"]
    # Under the margin, the scores may be discounted though the margins are not.
    is_whole = is_undiscounted(pairing) and not terms.is_by_margin
    tolerance = interval_tolerance(min(pairs, 64) if terms.is_by_margin else pairs, is_whole)
    tolerance["effective_pairs"] = 5e-4 * pairs
    # joust has Student's quantiles to 0.02%, and a discount rests on one.
    share = 1e-3 if is_whole else 0.02 if terms.limit else 2e-3
    width = (pairing["margin_high"] or 0) - (pairing["margin_low"] or 0)
    tolerance |= dict.fromkeys(("margin_low", "margin_high"), 1e-9 + share * width)
    return tolerance if is_whole else tolerance | {"elo": 0.05, "nelo": 0.05}


def ranked(summary):
    """The standings without the entrants that were withdrawn, by name."""
    return {own["engine"]: own for own in summary["standings"] if not own["withdrawn"]}


def rating_of(standing):
    return {key: standing.get(key) for key in RATING_KEYS}


def negated(elo):
    return None if elo is None else -elo


def lead_of(summary, engine, opponent):
    """A pairing's Elo from this engine's side, and who is stronger, if the two have met."""
    for pairing in summary["pairings"]:
        lead = {"stronger": pairing["stronger"], **rating_of(pairing)}
        if pairing["engines"] == [engine, opponent]:
            return lead
        if pairing["engines"] == [opponent, engine]:
            mirrored = (lead[RATING_KEYS[index]] for index in (0, 2, 1, 3, 5, 4))
            return lead | dict(zip(RATING_KEYS, map(negated, mirrored), strict=True))
    return None
