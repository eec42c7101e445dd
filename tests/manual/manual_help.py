"""Asks the program for its commands and flags."""

import re
import subprocess


def joust(*arguments):
    call = ["joust", *arguments]
    return subprocess.run(call, check=True, stdout=subprocess.PIPE, text=True).stdout


def commands_under(*path):
    """The subcommands that `joust help PATH` lists."""
    names = re.findall(r"^  ([a-z][a-z-]*)(?:  +\S.*)?$", joust("help", *path), re.MULTILINE)
    return [name for name in names if name != "help"]


def flags_in(help_text):
    flags = re.findall(r"^ {2,6}(?:-\w, )?(--[a-z0-9-]+)", help_text, re.MULTILINE)
    return set(flags) - {"--help"}


def is_game_tool(command):
    return f"\n  {command} " in joust("help").partition("Game tools:")[2]


def help_of_game_tools():
    """The help of each game tool, such as `solve othello`."""
    return {
        f"{command} {tool}": joust(command, tool, "--help")
        for command in commands_under()
        if is_game_tool(command)
        for tool in commands_under(command)
    }
