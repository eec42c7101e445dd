"""A user's script that compares or tunes objects. Its one argument is a launch as JSON."""

import json
import os
import random
import sys
import warnings

import joust


def main(strengths, keywords, ignores_seed, mishap=None, mishap_at=None, tuned=None):
    script = os.getpid()
    games = 0

    def play(seated, seed):
        nonlocal games
        games += 1
        if games == mishap_at and mishap == "exception":
            raise LookupError
        if games == mishap_at:
            os.kill(script, mishap)
        rng = random.Random(f"{0 if ignores_seed else seed} {seated}")
        first, second = (strength + rng.randrange(8) for strength in seated)
        return [first - second, second - first]

    warnings.simplefilter("ignore")
    if tuned:
        result = joust.tune(play, lambda skill: skill, tuned, against=2, **keywords)
    else:
        result = joust.compare(play, strengths, **keywords)
    print(json.dumps([str(result), result.summary]))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
