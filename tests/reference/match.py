"""The figures of two engines' pairs. What is unbounded or unknown is `None`."""

import math
from functools import cache

import numpy as np

from . import evidence
from .evidence import SCORES, Terms
from .means import NORMALIZED_ELO, TAIL, Leads
from .samples import pentanomial

EMPTY_COUNT = 0.001


def elo(score):
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def score_leads(counts):
    """`counts` are the weights of evenly spaced scores from 0 to 1."""
    return Leads(np.linspace(-0.5, 0.5, len(counts)), np.array(counts, dtype=float))


@cache
def lower_bound(counts):
    """The lower end of the mean score's 95% interval."""
    return 0.5 + score_leads(counts).lower_bound()


def interval(counts):
    return lower_bound(counts), 1 - lower_bound(counts[::-1])


def mean_and_deviation(counts):
    """Fishtest's, in which no count is quite empty, unless all the samples are alike."""
    if np.count_nonzero(counts) == 1:
        return float(np.argmax(counts) / (len(counts) - 1)), 0.0
    if len(counts) != len(SCORES):
        leads = score_leads(counts)
        return 0.5 + leads.mean, math.sqrt(leads.scatter / leads.total)
    weights = [count or EMPTY_COUNT for count in counts]
    mean = float(np.average(SCORES, weights=weights))
    return mean, math.sqrt(np.average((SCORES - mean) ** 2, weights=weights))


def elo_figures(counts, level=None):
    """Two challengers differ as they do against their field, where their mean score is `level`."""

    def lead(score):
        if level is None:
            return elo(score)
        own, other = elo(level + score - 0.5), elo(level - score + 0.5)
        return None if None in (own, other) else own - other

    low, high = interval(counts)
    return {
        "elo": lead(mean_and_deviation(counts)[0]),
        "elo_low": lead(low),
        "elo_high": lead(high),
    }


def counts_of(pairs, engine):
    """What the pairs of one pairing count for at each score, from this engine's side."""
    return evidence.cells(*evidence.weighted(pairs, Terms().result(engine), engine))


def margins_of(pairs, engine, terms):
    weighted = evidence.weighted(pairs, terms.margin(engine), engine)
    return Leads(*weighted, terms.worst, is_bounded=terms.limit is not None)


def leads_of(pairs, engine, terms):
    """The results by the run's measure."""
    if terms.is_by_margin:
        return margins_of(pairs, engine, terms)
    return score_leads(counts_of(pairs, engine))


def margin_figures(margins):
    low, high = margins.interval()
    return {"margin": margins.mean, "margin_low": low, "margin_high": high}


def beats(pairs, engine, terms, rule=None):
    """Whether a pairing shows this engine to be the stronger, by the measure alone."""
    rule = rule or terms.rule
    if rule == "sprt":
        rule = "fixed" if engine == pairs[0].engines[0] else "any-time"
    return not evidence.is_one_sided(pairs) and leads_of(pairs, engine, terms).is_clearly_ahead(
        rule
    )


def losses_excess(pairs, engine):
    """The standard errors by which the engine's lost games are larger than its won ones."""
    margins = np.array(
        [margin for pair in pairs for margin in pair.known_margins(engine) if margin]
    )
    sizes, is_loss = np.log(np.abs(margins)), margins < 0
    if len(set(is_loss)) < 2 or np.ptp(sizes) < 1e-9:
        return 0.0
    return np.corrcoef(sizes, is_loss)[0, 1] * math.sqrt(len(margins) - 1)


def objection(pairings, engine, terms):
    """What these pairings' margins have against the engine's lead: "clear", "open" or None."""
    if terms.is_by_margin and terms.limit is None:
        excess = (sum(pair.given_up(engine) for pair in met) for met in pairings)
        return "clear" if any(own > 1e-6 for own in excess) else None
    pairings = [met for met in pairings if any(any(it.known_margins(engine)) for it in met)]
    if terms.measure or not pairings:
        return None
    scores = Leads.merged([leads_of(met, engine, terms) for met in pairings])
    margins = Leads.merged([margins_of(met, engine, terms) for met in pairings])
    if scores.mean <= 1e-12:
        return None
    if (-margins).is_clearly_ahead():
        return "clear"
    pairs = [pair for met in pairings for pair in met]
    has_large_losses = losses_excess(pairs, engine) * math.sqrt(margins.total / len(pairs)) > 2
    if not (has_large_losses or (margins.mean < 0 and scores.is_clearly_ahead())):
        return None
    small_loss = 10 * margins.normalized_unit(evidence.games_per_sample(pairs))
    return None if margins.chance_at_most(-small_loss) < TAIL else "open"


def objection_to_leader(pairs, terms):
    """The objection to an engine that is clearly ahead."""
    leaders = (own for own in pairs[0].engines if beats(pairs, own, terms, "fixed"))
    return next((objection([pairs], own, terms) for own in leaders), None)


def stronger(pairs, terms):
    shown = (engine for engine in pairs[0].engines if beats(pairs, engine, terms))
    return None if objection_to_leader(pairs, terms) else next(shown, None)


def are_within(pairs, precision, terms):
    leads = leads_of(pairs, pairs[0].engines[0], terms)
    floor = 1 / (1 + 10 ** (precision / 400)) - 0.5
    if terms.is_by_margin:
        floor = -precision * leads.normalized_unit(evidence.games_per_sample(pairs))
    is_enough = not terms.is_by_margin or leads.total >= 30
    return is_enough and leads.is_shown_above(floor) and (-leads).is_shown_above(floor)


def pairing(pairs, engine, opponent, terms):
    """An entry of the JSON's `pairings`."""
    results = [result for pair in pairs for result in pair.results(engine)]
    sizes = [len(pair.results(engine)) for pair in pairs]
    level = np.mean([pair.level for pair in pairs]) if evidence.are_of_challengers(pairs) else None
    counted = evidence.without_replays(pairs)
    counts = counts_of(pairs, engine)
    low, high = interval(counts)
    leads = leads_of(pairs, engine, terms)
    mean, deviation = mean_and_deviation(counts)
    lead = mean - 0.5
    if terms.is_by_margin:
        lead, deviation = leads.mean, math.sqrt(leads.scatter / leads.total)
    game_deviation = deviation * math.sqrt(evidence.games_per_sample(pairs))
    with_margin = sum(pair.margin(engine) is not None for pair in counted)
    margins = margin_figures(margins_of(pairs, engine, terms))
    return {
        "engines": [engine, opponent],
        "wins": results.count(1),
        "draws": results.count(0.5),
        "losses": results.count(0),
        "score": float(np.average([pair.score(engine) for pair in pairs], weights=sizes)),
        "score_low": low,
        "score_high": high,
        "pentanomial": list(pentanomial(pair.score(engine) for pair in counted)),
        "replays": len(pairs) - len(counted),
        "openings": len({pair.start for pair in pairs}),
        "effective_pairs": leads.total,
        **elo_figures(counts, level),
        "nelo": lead / game_deviation * NORMALIZED_ELO if deviation > 1e-12 else None,
        "los": leads.likelihood_of_superiority(),
        "stronger": stronger(pairs, terms),
        **(
            margins if terms.is_by_margin or with_margin == len(counted) else dict.fromkeys(margins)
        ),
        "margins": with_margin,
    }


def first_mover(pairings):
    """How the first side did, over the pairs in which both engines had it."""

    def first_side(pair):
        return sum(game["score"] for game in pair.games) / 2

    both_sides = [
        met for met in pairings.values() if met[0].company is None and len(met[0].games) == 2
    ]
    if not both_sides:
        return None
    each = [evidence.cells(*evidence.weighted(met, first_side, None)) for met in both_sides]
    counts = np.sum(each, axis=0)
    pooled = [pair for met in both_sides for pair in met]
    if 1 < len(both_sides) == len(pairings):
        counts *= min(1, len(pooled) / evidence.design_effect(pooled, first_side) / counts.sum())
    counts = tuple(counts)
    return {"score": mean_and_deviation(counts)[0], **elo_figures(counts)}
