"""The quick seeds reach every feature, and the places where two features meet."""

import itertools

import pytest

from . import story
from .test_stories import QUICK_SEEDS

STEPS = [step for seed in QUICK_SEEDS for step in story.draw_story(seed)]
EITHER = (False, True)


def features(step):
    """The values that a step has of each feature."""
    setup = step.setup
    return {
        "goal": [setup.goal],
        "game": [setup.game],
        "rules program": [setup.has_rules_program],
        "book": [setup.book],
        "packing": [] if setup.book == "no book" else [setup.packing],
        "random moves": [setup.random_moves > 0],
        "seats": [setup.seats],
        "table": [setup.table],
        "head to head": [setup.is_head_to_head],
        "payoffs": [] if setup.is_head_to_head else [setup.table[1]],
        "referee": [setup.has_referee],
        "range": [setup.has_range],
        "field": [bool(setup.against)],
        "crowded": [not setup.is_head_to_head and len(setup.starters) > setup.table[0]],
        "retries": [setup.has_retries],
        "contest": [setup.is_contest],
        "anchor": [setup.anchor is not None],
        "open-ended": [setup.pairs is None],
        "hypotheses": [setup.hypotheses],
        "measure": [setup.measure],
        "by margin": [setup.is_by_margin],
        "style": [engine.style for engine in setup.engines],
        "built-in bot": [engine.is_builtin for engine in setup.engines],
        "protocol": [setup.protocol_of(engine) for engine in setup.engines],
        "fault": [engine.fault for engine in setup.engines],
        "edit": [] if step.is_refused else [step.edit],
        "refused edit": [step.edit] if step.is_refused else [],
        "mishap": [step.mishap],
        "rated from": [step.rated_from],
    }


# In each, every combination of the values must occur in one step.
COMBINATIONS = [
    {"goal": story.GOALS, "mishap": story.FIRST_MISHAPS},
    {"goal": story.GOALS, "rules program": EITHER},
    {"goal": story.GOALS, "style": ("deterministic", "random")},
    {"goal": story.FORMATS, "contest": EITHER},
    {"goal": (*story.TESTS, "league"), "open-ended": EITHER},
    {"goal": ("sprt",), "hypotheses": story.HYPOTHESES},
    {"goal": story.GROWING, "edit": ("add", "remove", "undo")},
    {"goal": story.GOALS_THAT_ALLOW["more pairs"], "edit": ("more pairs",)},
    {"goal": ("league",), "edit": ("change",), "contest": EITHER},
    {"edit": ("more pairs", "add"), "mishap": story.MISHAPS},
    {"refused edit": tuple(story.GOALS_THAT_ALLOW)},
    {"game": [game for game in story.GAMES if game != "tictactoe"], "book": story.BOOKS},
    {"packing": story.PACKINGS, "rules program": EITHER},
    {"packing": story.PACKINGS, "mishap": story.MISHAPS},
    {"contest": EITHER, "mishap": story.MISHAPS},
    {"contest": EITHER, "fault": story.FAULTS},
    {"style": story.STYLES, "mishap": story.FIRST_MISHAPS},
    {"built-in bot": EITHER, "rules program": EITHER},
    {"protocol": tuple(story.DIALECTS.values())},
    {"protocol": ("ucci",), "contest": EITHER},
    {"protocol": ("ucci",), "random moves": EITHER},
    {"protocol": ("ucci",), "mishap": story.FIRST_MISHAPS},
    {"seats": story.SEATS},
    {"goal": story.GOALS, "by margin": EITHER},
    {"measure": story.MEASURES, "contest": EITHER},
    {"random moves": EITHER, "mishap": story.MISHAPS, "rules program": EITHER},
    {"random moves": EITHER, "book": story.BOOKS},
    {"random moves": EITHER, "goal": story.GROWING},
    {"anchor": EITHER, "rated from": story.RATED_FROM},
    {"retries": EITHER, "mishap": story.FIRST_MISHAPS},
    {"retries": EITHER, "contest": EITHER},
    {"retries": EITHER, "fault": story.FAULTS},
    {"retries": EITHER, "head to head": EITHER},
    {"table": story.TABLES},
    {"head to head": EITHER, "goal": story.SEATED_GOALS},
    {"head to head": EITHER, "mishap": story.MISHAPS},
    {"head to head": EITHER, "edit": story.EDITS},
    {"head to head": EITHER, "rated from": story.RATED_FROM},
    {"head to head": (False,), "game": story.SEATED_GAMES},
    {"head to head": EITHER, "contest": EITHER},
    {"head to head": EITHER, "fault": story.FAULTS},
    {"payoffs": story.PAYOFFS, "range": EITHER},
    {"payoffs": story.PAYOFFS, "by margin": EITHER},
    {"payoffs": story.PAYOFFS, "referee": EITHER},
    {"payoffs": story.PAYOFFS, "field": EITHER},
    {"payoffs": ("opposed",), "crowded": EITHER, "goal": ("round-robin", "league")},
    {"referee": EITHER, "head to head": EITHER},
    {"referee": EITHER, "mishap": story.FIRST_MISHAPS},
    {"referee": EITHER, "contest": EITHER},
]


@pytest.mark.parametrize("wanted", COMBINATIONS, ids=" and ".join)
def test_the_quick_seeds_have_every(wanted):
    missing = set(itertools.product(*wanted.values()))
    for own in map(features, STEPS):
        missing -= set(itertools.product(*(own[name] for name in wanted)))
    assert not missing
