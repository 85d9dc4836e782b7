"""Rewrite the list in docs/commands.md: python -m tests.studyapp.manual.command_list"""

import os
from argparse import SUPPRESS
from pathlib import Path

import django
from django.core.management import load_command_class

from studyapp.cli import COMMANDS

PAGE = Path(__file__).parents[3] / "docs" / "commands.md"
MARK = "<!-- Generated from here on: python -m tests.studyapp.manual.command_list -->\n"
DJANGOS_OWN = {"help", "version", "verbosity", "settings", "pythonpath", "traceback"}
COMMON = DJANGOS_OWN | {"no_color", "force_color", "study"}


def spelled(action):
    if action.choices:
        return f"`{action.option_strings[0]} {'|'.join(action.choices)}`"
    values = action.metavar or action.dest.upper()
    values = [] if action.nargs == 0 else values if isinstance(values, tuple) else [values]
    words = " ".join([*action.option_strings, *values])
    return f"`[{words}]`" if action.nargs == "?" else f"`{words}`"


def meaning(text):
    return "" if not text else f" ({text})" if text.startswith("default") else f": {text}"


def page():
    lines = []
    for name, summary in COMMANDS.items():
        parser = load_command_class("studyapp", name).create_parser("secondguess", name)
        arguments = [action for action in parser._actions if action.dest not in COMMON]
        arguments = [action for action in arguments if action.help != SUPPRESS]
        lines += ["", f"## `{name}`", "", f"{summary}.", *[""] * bool(arguments)]
        lines += [f"- {spelled(action)}{meaning(action.help)}" for action in arguments]
    return PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
    django.setup()
    PAGE.write_text(page(), encoding="utf-8")
