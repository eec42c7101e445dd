"""What a story is, and how one is drawn from a seed."""

import random
from dataclasses import dataclass, replace

GAMES = ("tictactoe", "othello", "bids", "bids with chance", "hidden bids")
# With other than two opposed seats, a referee may also play the whole game.
SEATED_GAMES = ("bids", "bids with chance", "hidden bids", "refereed bids")
# The number of seats, and how their points relate.
PAYOFFS = ("opposed", "own", "shared")
HEAD_TO_HEAD = (2, "opposed")
TABLES = (
    (4, "opposed"),
    (1, "own"),
    (3, "opposed"),
    (3, "own"),
    (2, "shared"),
    (2, "own"),
    (16, "opposed"),
    HEAD_TO_HEAD,
)
# At these, a test or a league is soon decided.
OPEN_ENDED_TABLES = ((3, "opposed"), (4, "opposed"))
FIRST_SEATED_SEED = 10_000
FORMATS = ("round-robin", "gauntlet", "swiss", "knockout", "league")
TUNERS = ("tune sweep", "tune round-robin", "tune race", "tune spsa", "tune model")
TESTS = ("sprt", "until clear")
GOALS = (*FORMATS, *TESTS, *TUNERS)
SEATED_GOALS = tuple(goal for goal in GOALS if goal not in ("swiss", "knockout"))
BOOKS = ("book", "short book", "no book")
PACKINGS = ("", ".gz", ".zip", ".zst")
# What the file chooses, or the rules do. They also give their range of points.
MEASURES = (None, "score", "margin", "margin by the rules")
SEATS = ("swap", "first", "second", "alternate")
STYLES = ("deterministic", "random", "learning", "unstartable")
FAULTS = ("crash", "illegal", "protocol")
EDITS = ("none", "more pairs", "add", "remove", "change", "undo")
# Damage is done before a step's launch or after it, and is then repaired.
MISHAPS = ("none", "kill", "interrupt", "damage before", "damage after", "worker")
FIRST_MISHAPS = tuple(mishap for mishap in MISHAPS if mishap != "damage before")
RATED_FROM = ("jsonl", "folder", "jsonl with figures", "csv")
HYPOTHESES = ((0, 100, "normalized"), (-80, 0, "normalized"), (-60, 60, "logistic"))
STRENGTHS = range(6)
NAMES = ("ada", "bo", "cy", "dot", "eve", "fay", "gus", "hal", "ivy")
SCRIPTS = ("bo", "dot")  # The first engine is none, since its option is tuned.
# What these engines speak where they can. Each protocol spells a bid in another way.
DIALECTS = {"ada": "usi", "bo": "ucci", "cy": "uci"}
MAX_FAILURES = 3

# For these, `pairs` is the length of the whole run, and not of each match.
LONG_GOALS = (*TESTS, "league", "tune spsa", "tune model")
GROWING = ("round-robin", "gauntlet", "league")
# The goals that go on after each edit. Any other must refuse it.
GOALS_THAT_ALLOW = {
    "more pairs": (*GROWING, *TESTS, "tune sweep", "tune round-robin", "tune spsa", "tune model"),
    "add": GROWING,
    "remove": GROWING,
    "change": ("league",),
}


@dataclass(frozen=True)
class Engine:
    name: str
    style: str = "random"
    strength: int = 2
    is_builtin: bool = False
    fault: str | None = None
    forfeit_percent: int = 0

    @property
    def is_script(self):
        """Whether its strength is in a module that it imports, and not in an option."""
        return self.name in SCRIPTS and not self.is_builtin


@dataclass(frozen=True)
class Setup:
    """What the tournament file says."""

    engines: tuple[Engine, ...]
    goal: str = "round-robin"
    game: str = "bids"
    book: str = "book"
    pairs: int | None = 6  # Without a number, a test or a league runs until it is decided.
    seats: str = "swap"
    is_contest: bool = False
    anchor: str | None = None
    hypotheses: tuple[int, int, str] = HYPOTHESES[0]
    precision: int = 120
    measure: str | None = None
    seed: int = 1
    random_moves: int = 0
    table: tuple[int, str] = HEAD_TO_HEAD
    has_range: bool = False  # Whether a game of other seats gives the range of its points.
    against: tuple[str, ...] = ()  # The field of a gauntlet, if the file names one.
    has_retries: bool = False  # Whether programs put off some moves, and get some wrong at first.

    @property
    def is_head_to_head(self):
        return self.table == HEAD_TO_HEAD

    @property
    def has_referee(self):
        return self.game == "refereed bids"

    @property
    def is_tuning(self):
        return self.goal in TUNERS

    @property
    def has_rules_program(self):
        return "bids" in self.game

    def protocol_of(self, engine):
        """A dialect of UCI has no seed to be random by, and cannot hide anything."""
        is_open = self.game in ("bids", "bids with chance") and self.is_head_to_head
        is_plain = engine.style == "deterministic" and not engine.fault and not self.has_retries
        return DIALECTS.get(engine.name, "jsonl") if is_open and is_plain else "jsonl"

    @property
    def is_by_margin(self):
        return "margin" in (self.measure or ("" if self.table[1] == "opposed" else "margin"))

    @property
    def packing(self):
        """The ending of a packed book. It changes with the length, as it changes no game."""
        return PACKINGS[(self.seed // 7 + (self.pairs or 0)) % len(PACKINGS)]

    @property
    def starters(self):
        return [engine for engine in self.engines if engine.style != "unstartable"]


@dataclass(frozen=True)
class Step:
    """One launch of a file, and what befalls it."""

    setup: Setup
    edit: str = "none"
    mishap: str = "none"
    moment: float = 0.5  # How far into the run the mishap strikes.
    concurrency: int = 2
    rated_from: str = "jsonl"  # What `joust rate` is given.

    @property
    def is_refused(self):
        if self.edit == "change" and self.setup.is_contest:
            return self.setup.goal not in GROWING
        return self.setup.goal not in GOALS_THAT_ALLOW.get(self.edit, GOALS)


def cast_of(steps):
    """Every engine that has entered so far, under its name in the run, such as `ada#2`."""
    cast = {}
    for step in steps:
        for engine in () if step.is_refused else step.setup.starters:
            versions = [known for known in cast.values() if known.name == engine.name]
            if engine not in versions:
                cast[f"{engine.name}#{len(versions) + 1}" if versions else engine.name] = engine
    return cast


def draw_story(seed):
    """The steps of a story.

    Seeds take the goals in turn, and then the first mishaps, so that each goal soon meets each.
    """
    dice = random.Random(seed)
    goals = (*GOALS, *GROWING, "league", "sprt", "swiss")
    turn, goal = divmod(seed, len(goals))
    setup = draw_setup(dice, goals[goal]) if seed < FIRST_SEATED_SEED else draw_seated(dice, seed)
    history = [setup]
    mishap = FIRST_MISHAPS[(turn + goal) % len(FIRST_MISHAPS)]
    steps = [replace(draw_step(dice, setup, "none"), mishap=mishap)]
    for _ in range(dice.randint(1, 3) if setup.goal in GROWING else dice.randint(0, 1)):
        edit, edited = draw_edit(dice, history)
        step = draw_step(dice, edited, edit)
        steps.append(replace(step, mishap="none") if step.is_refused else step)
        if not step.is_refused:
            history.append(edited)
    return steps


def draw_step(dice, setup, edit):
    mishap = dice.choices(MISHAPS, weights=(3, 4, 2, 4, 2, 2))[0]
    # The exports that show builds rightly make a player of each value that SPSA tried.
    rated_from = dice.choice(RATED_FROM[:2] if setup.goal == "tune spsa" else RATED_FROM)
    return Step(setup, edit, mishap, round(dice.random(), 2), dice.randint(1, 3), rated_from)


def draw_setup(dice, goal, game=None):
    game = game or dice.choices(GAMES, weights=(5, 3, 4, 2, 1))[0]
    setup = Setup(
        engines=(),
        goal=goal,
        game=game,
        book="no book" if game == "tictactoe" else dice.choices(BOOKS, weights=(3, 2, 1))[0],
        pairs=draw_pairs(dice, goal),
        seats="swap" if goal in ("league", *TUNERS) else dice.choices(SEATS, (7, 1, 1, 1))[0],
        is_contest=goal in FORMATS and dice.random() < 0.45,
        hypotheses=dice.choice(HYPOTHESES),
        precision=dice.choice([100, 150, 250]),
        seed=dice.randrange(1, 10**9),
    )
    setup = with_measure(setup)
    if goal == "until clear" and setup.seats != "swap":
        setup = replace(setup, seats="alternate")
    if setup.seed % 3 == 0:
        # A game of bids has only two moves.
        setup = replace(setup, random_moves=1 if setup.has_rules_program else 2)
    if setup.seed % 4 == 1 and setup.has_rules_program and not setup.has_referee:
        setup = replace(setup, has_retries=True)
    if (setup.game, setup.book) == ("othello", "no book"):
        # Whole games take long.
        setup = replace(setup, pairs=min(setup.pairs or 12, 12 if goal in LONG_GOALS else 3))
    if setup.is_tuning:
        count = 1 if goal == "tune round-robin" else dice.randint(1, 2)
    else:
        count = 2 if goal in TESTS else dice.randint(2, 4 if goal in GROWING else 6)
    engines = [draw_engine(dice, setup, name) for name in NAMES[:count]]
    if setup.is_tuning and engines[0].is_builtin and setup.has_rules_program:
        engines[0] = replace(engines[0], is_builtin=False)
    # joust does not start a referee's players, so it cannot find one unstartable.
    if setup.is_contest and dice.random() < 0.3 and not setup.has_referee:
        engines.append(Engine(NAMES[count], "unstartable"))
    has_anchor = not setup.is_tuning and dice.random() < 0.25
    anchor = dice.choice(NAMES[:count]) if has_anchor else None
    return replace(setup, engines=in_order_of_entry(setup, engines), anchor=anchor)


def draw_seated(dice, seed):
    """A setup with other seats, or with a referee. Seeds take the goals and the tables in turn."""
    goals = (*SEATED_GOALS, *GROWING)
    goal, table = goals[seed % len(goals)], TABLES[seed % len(TABLES)]
    game = "refereed bids" if table == HEAD_TO_HEAD else dice.choice(SEATED_GAMES)
    setup = draw_setup(dice, goal, game)
    most_pairs = 30 if goal in (*TESTS, "league") else 12 if setup.is_tuning else 6
    if table[0] > 4:
        # Each game starts a process for each seat.
        most_pairs //= 3
    is_open_ended = setup.pairs is None and table in OPEN_ENDED_TABLES and not setup.has_referee
    is_by_rules = setup.measure == "margin by the rules"
    setup = replace(
        setup,
        table=table,
        pairs=None if is_open_ended else min(setup.pairs or most_pairs, most_pairs),
        seats=setup.seats if table == HEAD_TO_HEAD else "swap",
        measure="margin" if is_by_rules and setup.has_referee else setup.measure,
        has_range=table != HEAD_TO_HEAD and (is_by_rules or dice.random() < 0.4),
        random_moves=0 if table[0] == 1 or setup.has_referee else setup.random_moves,
    )
    if setup.is_by_margin and setup.hypotheses[2] == "logistic":
        setup = replace(setup, hypotheses=HYPOTHESES[0])
    if goal == "gauntlet" and len(setup.starters) > 2 and table != HEAD_TO_HEAD:
        field = setup.starters[-dice.randint(1, len(setup.starters) - 2) :]
        setup = replace(setup, against=tuple(engine.name for engine in field))
    return setup


def with_measure(setup):
    """The setup with a measure that its game allows."""
    dice = random.Random(setup.seed)
    allowed = 4 if setup.has_rules_program else 3 if setup.game == "othello" else 2
    setup = replace(setup, measure=dice.choices(MEASURES[:allowed], (5, 1, 2, 2)[:allowed])[0])
    if setup.is_by_margin and setup.hypotheses[2] == "logistic":
        return replace(setup, hypotheses=HYPOTHESES[0])
    return setup


def draw_pairs(dice, goal):
    if goal in (*TESTS, "league"):
        return dice.choice([None, 20, 60])
    if goal in ("swiss", "knockout"):
        return dice.randint(1, 6)
    if goal == "tune round-robin":
        return dice.randint(1, 4)
    if goal in ("tune spsa", "tune model", "tune race"):
        return dice.randint(8, 24)
    return dice.randint(2, 12)


def draw_engine(dice, setup, name):
    strength = dice.choice(STRENGTHS)
    if setup.game == "tictactoe" and dice.random() < 0.3:
        return Engine(name, "learning", strength, is_builtin=True)
    style = dice.choice(["deterministic", "random"])
    if dice.random() < 0.25:
        percent = dice.choice([10, 30, 30, 100] if setup.is_contest else [10, 30])
        return Engine(name, style, strength, fault=dice.choice(FAULTS), forfeit_percent=percent)
    has_bot = (style == "random" or setup.game == "othello") and not setup.has_referee
    is_builtin = has_bot and dice.random() < (0.15 if setup.has_rules_program else 0.7)
    return Engine(name, style, strength, is_builtin)


def in_order_of_entry(setup, engines):
    """A contest's programs come from a folder, and so enter last and by name."""
    if not setup.is_contest:
        return tuple(engines)
    programs = [engine for engine in engines if not engine.is_builtin]
    bots = [engine for engine in engines if engine.is_builtin]
    return (*bots, *sorted(programs, key=lambda engine: engine.name))


def draw_edit(dice, history):
    """An edit of the latest setup, with its result. Most are ones that the goal allows."""
    setup = history[-1]
    engines = list(setup.engines)
    possible = ["none", "add", "change"]
    if setup.pairs is not None:
        possible.append("more pairs")
    removable = [engine for engine in setup.starters[1:] if engine.name != setup.anchor]
    removable = [engine for engine in removable if engine.name not in setup.against]
    if len(setup.starters) > max(2, len(setup.against) + 1) and removable:
        possible.append("remove")
    if len(history) > 1 and history[-2].engines != setup.engines:
        possible += ["undo", "undo"]
    if setup.goal == "league":
        possible.append("change")
    allowed = [edit for edit in possible if setup.goal in GOALS_THAT_ALLOW.get(edit, GOALS)]
    weights = [4 if edit in allowed and edit != "none" else 1 for edit in possible]
    edit = dice.choices(possible, weights)[0]
    if edit == "add" and setup.is_contest and setup.goal not in GROWING:
        # A latecomer is then listed as withdrawn, which no story follows.
        edit = "none"

    if edit == "more pairs":
        return edit, replace(setup, pairs=setup.pairs + dice.randint(1, setup.pairs))
    if edit == "undo":
        engines = history[-2].engines
    elif edit == "add":
        used = {engine.name for earlier in history for engine in earlier.engines}
        newcomer = draw_engine(dice, setup, next(name for name in NAMES if name not in used))
        if newcomer.is_builtin and setup.is_contest and setup.goal == "gauntlet":
            # A contest enters its bots first, so one would take the place of the engine under test.
            newcomer = Engine(newcomer.name, strength=newcomer.strength)
        engines.insert(dice.randint(1, len(engines)), newcomer)
    elif edit == "remove":
        engines.remove(dice.choice(removable))
    elif edit == "change":
        old = dice.choice(setup.starters)
        strength = dice.choice([other for other in STRENGTHS if other != old.strength])
        # The one bot of a rules program has no strength to change.
        is_builtin = old.is_builtin and not setup.has_rules_program
        engines[engines.index(old)] = replace(old, strength=strength, is_builtin=is_builtin)
    return edit, replace(setup, engines=in_order_of_entry(setup, engines))
