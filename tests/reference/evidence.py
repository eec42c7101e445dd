"""What each pair of a pairing counts for, and the terms on which a run is judged."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy import special, stats

from .samples import duels_of, is_head_to_head

SCORES = np.linspace(0, 1, 5)
MOST_EXTRA_FIRST_MOVES = 5


@dataclass(frozen=True)
class Terms:
    rule: str = "fixed"
    measure: str | None = None
    limit: float | None = None  # The largest margin that the rules allow.
    largest_seen: float = 0

    @classmethod
    def of(cls, games):
        last = games[-1] if games else {}
        least, limit = last.get("points_range", [None, None])
        if limit is not None and not is_head_to_head(last):
            limit = limit - least if last.get("measure") == "margin" else None
        return cls(
            last.get("verdict_rule", "fixed"),
            last.get("measure"),
            limit,
            max((duel.largest_margin for duel in duels_of(games)), default=0),
        )

    @property
    def is_by_margin(self):
        return self.measure == "margin"

    @property
    def worst(self):
        return self.limit or self.largest_seen or 1

    def margin(self, engine):
        return lambda pair: pair.full_margin(engine, self.worst)

    def result(self, engine):
        """The function that gives a pair's result by the run's measure."""
        return self.margin(engine) if self.is_by_margin else lambda pair: pair.score(engine)


def grouped(pairs, key):
    groups = defaultdict(list)
    for pair in pairs:
        groups[key(pair)].append(pair)
    return list(groups.values())


def situations(pairs):
    return grouped(pairs, lambda pair: pair.situation)


def is_known_to_vary(pairs):
    return any(pair.games[0]["repeats_count"] for pair in pairs)


def varies(pairs):
    """Whether two pairs differ from one start, in the same company, and not through a forfeit."""
    alike = grouped(pairs, lambda pair: (pair.situation, pair.company))
    completed = ({pair.play for pair in own if not pair.has_forfeit} for own in alike)
    return is_known_to_vary(pairs) or any(len(plays) > 1 for plays in completed)


def new_pairs(pairs):
    """Of engines that do not vary: the pairs that repeat neither the first nor a completed one."""
    new = []
    for first, *later in situations(pairs):
        seen = {first.play}
        new.append(first)
        for pair in (pair for pair in later if pair.play not in seen):
            new.append(pair)
            if not pair.has_forfeit:
                seen.add(pair.play)
    return new


def is_steady(pairs):
    return not varies(pairs) and len(new_pairs(pairs)) == len(situations(pairs))


def without_replays(pairs):
    return pairs if varies(pairs) else new_pairs(pairs)


def sampled(pairs):
    """The pairs whose results are weighted: all of them, once any two from one start differ."""
    return new_pairs(pairs) if is_steady(pairs) else pairs


def start_sizes(pairs):
    return np.array(list(Counter(pair.start for pair in pairs).values()))


def has_few_starts(pairs):
    return len(start_sizes(pairs)) < 10


def mean_squares(pairs, result):
    """Those between and within the starts, if they are enough and any was played twice."""
    clusters = [np.array(list(map(result, own))) for own in grouped(pairs, lambda it: it.start)]
    if has_few_starts(pairs) or len(clusters) == len(pairs):
        return None
    mean = np.concatenate(clusters).mean()
    between = sum(len(own) * (own.mean() - mean) ** 2 for own in clusters) / (len(clusters) - 1)
    within = sum(len(own) * own.var() for own in clusters) / (len(pairs) - len(clusters))
    return between, within


def correlation(pairs, result):
    """That of two results from one start, with the starts' variance widened to Student's."""
    between, within = mean_squares(pairs, result) or (0, 0)
    sizes = start_sizes(pairs)
    if between > 1e-20:
        between *= (special.stdtrit(len(sizes) - 1, 0.975) / special.ndtri(0.975)) ** 2
    if between <= max(within, 1e-20):
        return 0
    usual_size = (len(pairs) - sizes @ sizes / len(pairs)) / (len(sizes) - 1)
    return (between - within) / (between + (usual_size - 1) * within)


def design_effect(pairs, result):
    sizes = start_sizes(pairs)
    return 1 + (sizes @ sizes / len(pairs) - 1) * correlation(pairs, result)


def discount(pairs, result):
    """What each sampled pair counts for."""
    if is_steady(pairs):
        return 1.0
    most = 1 if varies(pairs) else len(new_pairs(pairs)) / len(pairs)
    return min(1 / design_effect(pairs, result), most)


def extra_first_moves(pairs, engine):
    return sum(pair.side(engine) for pair in sampled(pairs))


def is_one_sided(pairs):
    sides = [pair.side(pairs[0].engines[0]) for pair in sampled(pairs)]
    return abs(sum(sides)) == len(sides) > MOST_EXTRA_FIRST_MOVES


def weighted(pairs, result, engine):
    """The results that count, and their weights, by which unequal sides weigh the same."""
    counted = sampled(pairs)
    weights = np.full(len(counted), discount(pairs, result))
    sides = [pair.side(engine) for pair in counted]
    if abs(sum(sides)) > MOST_EXTRA_FIRST_MOVES and not is_one_sided(pairs):
        sizes = Counter(sides)
        harmonic_mean = 2 / (1 / sizes[1] + 1 / sizes[-1])
        weights *= [harmonic_mean / sizes[side] for side in sides]
    return np.array(list(map(result, counted))), weights


def surpluses_by_start(pairs, result, engine):
    """What the pairs from each start took beyond the pairing's mean, as far as they count."""
    starts = grouped(pairs, lambda pair: pair.start)
    holds_only_for_them = (
        has_few_starts(pairs) and not is_steady(pairs) and len(pairs) > len(starts)
    )
    if len(starts) < 2 or holds_only_for_them:
        return {}
    return surpluses(pairs, result, engine, lambda pair: pair.start)


def surpluses(pairs, result, engine, key):
    mean = np.mean(list(map(result, pairs)))
    weight = share_in_list(pairs) * weighted(pairs, result, engine)[1].sum() / len(pairs)
    return {
        key(own[0]): weight * sum(result(it) - mean for it in own) for own in grouped(pairs, key)
    }


def are_of_challengers(pairs):
    """Whether the two engines only played the same field."""
    return all(pair.level is not None for pair in pairs)


def share_in_list(pairs):
    """What a pairing's samples count for beside those that share their games."""
    return np.mean([pair.weight if pair.level is None else 0 for pair in pairs])


def games_per_sample(pairs):
    return max(pair.games_per_sample for pair in pairs)


def cells(scores, weights):
    """The weight of each score from 0 to 1, in steps of 1/4 or in finer ones if they need those."""
    steps = math.lcm(
        4, *(Fraction(score).limit_denominator(10_000).denominator for score in scores)
    )
    return tuple(np.bincount(np.rint(scores * steps).astype(int), weights, steps + 1).tolist())


def most_effective_pairs(pairs, result):
    """The most that the pairs of this book can be worth, once a further pass has shown a limit."""
    now = discount(pairs, result) * len(sampled(pairs))

    def latest(groups):
        """The pairs since the last new group, if they are a whole pass and at least 30."""
        since = pairs[max(pairs.index(own[0]) for own in groups) + 1 :]
        return since if len(since) >= max(30, len(groups)) else []

    if not varies(pairs) and (returns := latest(situations(pairs))):
        new = {pair.number for pair in new_pairs(pairs)}
        if 10 * sum(pair.number in new for pair in returns) < len(returns):
            return now
    starts = grouped(pairs, lambda pair: pair.start)
    between, within = mean_squares(pairs, result) or (0, 0)
    if is_steady(pairs) or not latest(starts) or between <= max(within, 1e-20):
        return None
    ratio = between / within if within > 1e-20 else math.inf
    is_sure = stats.f.sf(ratio, len(starts) - 1, len(pairs) - len(starts)) < 1e-5
    return max(now, len(starts) / correlation(pairs, result)) if is_sure else None
