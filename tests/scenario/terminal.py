"""Reads what joust prints for people. No other file here knows its wording or its layout."""

import json
import re
from dataclasses import dataclass

MOST_NAMED = 6  # A longer list of engines ends in "and 3 more".
NUMBER = r"[+-]?\d+(?:\.\d+)?"
ELO = rf"(?P<elo>{NUMBER}) Elo \(95%: (?P<interval>[^)]*)\)"
MARGIN = rf"(?P<margin>{NUMBER}) \w+ a game( \((approximate )?95%: (?P<margins>[^)]*)\))?"
LEAD = f"({ELO}|{MARGIN})"
SWEEP = r"it scored 100%, which is a lead of (?P<interval>at least \S+) Elo with 95%(?P<elo>)"

# What a verdict may say. ENGINE and OTHER stand for names.
CLAIMS = {
    "games": r"(?i:after) (?P<count>\d+) games?",
    "no games": r"No game (has finished|counts)",
    "winner": r"ENGINE is stronger than each of the others(, scoring (?P<score>[\d.]+%))?",
    "no winner": r"no engine is clearly ahead|do not show any engine to be clearly ahead",
    "top rating": r"ENGINE has the top rating(, scoring (?P<score>[\d.]+%)| by margin)",
    "stronger": rf"ENGINE is stronger than OTHER: {LEAD}",
    "far stronger": rf"ENGINE is stronger than OTHER: {SWEEP}",
    "level": rf"ENGINE and OTHER cannot be told apart: (?P=engine) is measured at {LEAD}",
    "equal": r"ENGINE and OTHER are within \d+ (normalized )?Elo of each other",
    "doubted": r", but (that is not clear yet|margins whose range|.* in every game, so the first)",
    "guessed": r"the lead rests on a guess at what a forfeit",
    "contested": r"score and margin disagree, so there is no winner|losses are larger than its",
    "cycle": r"The results form a cycle",
    "few starts": r"This holds for the (one|(?P<count>\d+)) starts? that",
    "lucky": r"ENGINE has scored 100% against OTHER, but \d+ pairs? cannot rule out luck",
    "sweep": r"ENGINE has scored 100% against OTHER",
    "measures": rf"(?<=[.,:] )ENGINE is measured at {LEAD}",
    "passed": r"ENGINE passed the test",
    "failed": r"ENGINE failed the test",
    "undecided": r"The SPRT has no verdict",
    "swiss": rf"ENGINE (wins|leads) the Swiss with (?P<count>{NUMBER}) points?",
    "first": r"(ENGINE|more) (ranks|rank joint) first of (?P<count>\d+) engine",
    "knockout": r"ENGINE wins the knockout",
    "best values": r"Best for ENGINE(, though not proven [^:]*)?: \w+=(?P<value>[\d.]*\d)",
    "best so far": r"Best for ENGINE so far",
    "starting values": r"Keep the starting values of ENGINE: \w+=(?P<value>[\d.]*\d)",
    "forfeits": r"ENGINE forfeited (?P<count>\d+) of (?P<games>\d+) games?",
}

# For each table that is checked: its title, and the JSON's key for each of its headings.
MARGIN_UNITS = ("discs", "pips", "points", "margin")
INTERVAL = {"95% interval": ("elo_low", "elo_high")}
RESULTS = {
    "W-D-L": ("wins", "draws", "losses"),
    "score": "score",
    "nElo": "nelo",
    "LOS": "los",
    "pentanomial": "pentanomial",
}
TABLES = {
    "standings": ("Standings", {"Elo": "elo", "score": "score", "games": "games", **INTERVAL}),
    "pairings": ("Pairings|Confirmation.*", {**RESULTS, "Elo": "elo", **INTERVAL}),
    "match": ("Pairings", RESULTS),  # Its Elo is in the verdict.
    "margins": ("Mean margins", {"95% interval": ("margin_low", "margin_high")}),
    "sprt": ("SPRT", {"LLR": "llr", "fails at": "lower", "passes at": "upper"}),
    "swiss": (
        "Swiss",
        {"points": "points", "Buchholz": "buchholz", "Sonneborn-Berger": "sonneborn_berger"},
    ),
}


@dataclass
class Shown:
    """A printed number, which equals any figure that it is a rounding of."""

    text: str

    def __eq__(self, figure):
        digits = self.text.removesuffix("%")
        scale = 100 if self.text.endswith("%") else 1
        half_unit = 0.501 * 10 ** -len(digits.partition(".")[2]) if "." in digits else 0
        return figure is not None and abs(float(digits) - figure * scale) <= half_unit


@dataclass
class OpenToLuck:
    """An end of an interval that is not printed, since it does not rule out equal strength."""

    sign: int

    def __eq__(self, end):
        return end is None or end * self.sign >= 0


def figure(text):
    return None if text in ("-", "", None) else Shown(text)


def interval(text):
    if text == "too few games":
        return [OpenToLuck(-1), OpenToLuck(1)]
    ends = [Shown(end) for end in re.findall(NUMBER, text)]
    if text.startswith("at least"):
        return [*ends, None]
    if text.startswith("at most"):
        return [None, *ends]
    return ends or [None, None]


def cells(lines):
    """The rows of a table, whose columns are two or more spaces apart in every line."""
    width = max(map(len, lines))
    used = "".join(
        "x" if any(line[at : at + 1].strip() for line in lines) else " " for at in range(width)
    )
    spans = [column.span() for column in re.finditer(r"x+( x+)*", used)]
    headings, *rows = ([line[start:end].strip() for start, end in spans] for line in lines)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def table(text, name):
    """The rows of one of `TABLES`, under the JSON's keys. There are none if it is not printed."""
    title, keys = TABLES[name]
    found = re.search(rf"^(?:{title})\n(.*)\n-+\n((?: .+\n)+)", text, re.MULTILINE)
    rows = cells([found[1], *found[2].splitlines()]) if found else []
    return [figures_of(row, keys) for row in rows]


def figures_of(row, keys):
    figures = {}
    if "against" in row:
        figures["engines"] = [row["engine"], row["against"]]
    elif "engine" in row:
        figures["engine"] = row["engine"].removesuffix(" (retired)")
    for heading, key in keys.items():
        # Under the margin, the list is in the game's unit, and the pairings give no Elo.
        unit = next((own for own in row if own in MARGIN_UNITS), None)
        unit = unit or (None if "Elo" in row or "against" in row else "mean points")
        text = row.get(unit if heading == "Elo" and unit else heading)
        if text is None:
            continue
        if text == "anchor":
            figures.update(dict.fromkeys(key, figures["elo"]))
        elif heading == "pentanomial":
            figures[key] = [int(count) for count in text.split("/")]
        elif heading == "W-D-L":
            figures.update(zip(key, map(int, text.split("-")), strict=True))
        elif isinstance(key, tuple):
            figures.update(zip(key, interval(text), strict=True))
        else:
            figures[key] = figure(text)
    return figures


def claims(verdict, names):
    """What a verdict says, as `(kind, parts)`. Figures among the parts are `Shown`."""
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    for kind, pattern in CLAIMS.items():
        pattern = pattern.replace("ENGINE", rf"\b(?P<engine>{name})")
        for found in re.finditer(pattern.replace("OTHER", f"(?P<other>{name})"), verdict):
            parts = found.groupdict()
            if "margin" in parts:
                unused = ("elo", "interval") if parts["margin"] else ("margin", "margins")
                parts = {key: parts[key] for key in parts if key not in unused}
            if "interval" in parts:
                parts["elo_low"], parts["elo_high"] = interval(parts.pop("interval"))
            if "margins" in parts:
                parts["margin_low"], parts["margin_high"] = interval(parts.pop("margins") or "-")
            numbers = parts.keys() & {"elo", "margin", "score", "count", "games", "value"}
            yield kind, parts | {key: figure(parts[key]) for key in numbers}


# The lines of `--brief`, by their labels. A group has the name of the JSON's key.
BRIEF = {
    "Limit": r"(?P<limit>.*)",
    "Test": r"(?P<engines>.*)",
    "Elo": rf"((?P<elo>{NUMBER})|none, .*) \(95%: (?P<elo_interval>.*)\)",
    "Margin": rf"(?P<margin>{NUMBER}|-) [\w ]+(\((approximate )?95%: (?P<margin_interval>.*)\))?",
    "LLR": rf"(?P<llr>{NUMBER}) \((?P<lower>{NUMBER}), (?P<upper>{NUMBER})\) for "
    rf"\[(?P<elo0>{NUMBER}), (?P<elo1>{NUMBER})\] (?P<model>\w+) Elo: "
    r"(?P<state>passed|failed|not passed|no verdict).*",
    "Result": r"(?P<verdict>(?P<stronger>\S+) is stronger|(?P<is_equal>within \d).*|.*)",
    "Games": r"(?P<games>\d+)(, W-D-L (?P<wins>\d+)-(?P<draws>\d+)-(?P<losses>\d+), "
    r"pentanomial (?P<pentanomial>.*)|, with .*)?",
}
BRIEF_RATING = rf"(\S+)(?: \(retired\))?: (?:({NUMBER}) [\w ]+ \((?:95%: )?(.*?)\).*|no rating.*)"


def brief(text):
    """What `--brief` says, under the JSON's keys. `top` has the rating of each engine of a list."""
    said = {"notes": "", "top": {}}
    for line in text.splitlines():
        label, rest = (part.strip() for part in line.split(" | ", 1))
        if label in BRIEF:
            said |= re.fullmatch(BRIEF[label], rest).groupdict()
        elif label == "Note":
            said["notes"] += rest
        elif label in ("Top", "") and not re.fullmatch(r"and \d+ more", rest):
            name, elo, ends = re.fullmatch(BRIEF_RATING, rest).groups()
            said["top"][name] = {"elo": figure(elo)}
            if ends not in (None, "anchor"):
                said["top"][name].update(zip(INTERVAL["95% interval"], interval(ends), strict=True))
    for key in said.keys() & {"elo", "margin"}:
        said[f"{key}_low"], said[f"{key}_high"] = interval(said.pop(f"{key}_interval") or "-")
    numbers = "elo margin llr lower upper elo0 elo1 games wins draws losses"
    said |= {key: figure(said[key]) for key in said.keys() & numbers.split()}
    if "engines" in said:
        said["engines"] = said["engines"].split(" vs ")
        said["pentanomial"] = json.loads(said["pentanomial"] or "null")
        said["is_equal"] = bool(said.get("is_equal"))
    return said
