"""The reference lists exactly the keys, commands and flags that the program has."""

import json
import re

from manual_help import commands_under, flags_in, help_of_game_tools, is_game_tool, joust
from manual_pages import DOCS, names_in_tables

REFERENCE = DOCS / "reference"


def keys_in(schema, prefix=""):
    """Every table and key of a JSON schema, as a dotted path."""
    schema = schema.get("items", schema)
    children = dict(schema.get("properties", {}))
    any_name = schema.get("additionalProperties")
    if isinstance(any_name, dict) and "properties" in any_name:
        children["NAME"] = any_name
    for name, child in children.items():
        yield prefix + name
        yield from keys_in(child, f"{prefix}{name}.")


def flags_among(names):
    return {flag for name in names for flag in re.findall(r"^--[a-z0-9-]+", name)}


def flags_of(command):
    """Its flags and those of its subcommands, but for those on the page of game tools."""
    if is_game_tool(command):
        return set()
    paths = [[command], *([command, action] for action in commands_under(command))]
    return set().union(*(flags_in(joust(*path, "--help")) for path in paths))


def test_the_keys_are_those_of_the_schema():
    documented = set()
    for heading, keys in names_in_tables(REFERENCE / "tournament-file.md").items():
        if heading == "Top-level keys":
            documented |= keys
        for table in re.findall(r"`\[+([\w.]+)\]+`", heading):
            documented |= {table} | {f"{table}.{key}" for key in keys}
    # The page says once that an engine's own limit has the keys of the shared one.
    documented |= {f"engine.{key}" for key in documented if key.startswith("limit.")}
    # A stage's tables have the keys of the file's.
    documented |= {
        f"stage.{key}" for key in documented if f"stage.{key.split('.')[0]}" in documented
    }

    assert documented == set(keys_in(json.loads(joust("schema"))))


def test_the_commands_and_their_flags_are_those_of_the_help():
    documented = {}
    for heading, names in names_in_tables(REFERENCE / "commands.md").items():
        for command in re.findall(r"`(?:joust )?([a-z-]+)`", heading):
            documented.setdefault(command, set()).update(flags_among(names))

    assert documented == {command: flags_of(command) for command in commands_under()}


def test_the_game_tools_and_their_flags_are_those_of_the_help():
    sections = names_in_tables(REFERENCE / "game-tools.md")
    del sections["Game tools"]
    documented = {heading: flags_among(names) for heading, names in sections.items()}

    assert documented == {
        f"`joust {command}`": flags_in(help_text)
        for command, help_text in help_of_game_tools().items()
    }, "run tests/manual/refresh.py game-tools"
