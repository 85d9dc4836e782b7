"""Reading a protocol.toml, or a built-in one."""

import tomllib
from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from protocols import faults, limits
from protocols.analysis_plan import Analysis
from protocols.checks.analysis import check_analysis
from protocols.checks.branches import check_branches
from protocols.checks.factors import check_factors
from protocols.checks.keys import check_keys_unseen
from protocols.checks.phases import check_names, check_phases
from protocols.checks.questions import check_confidences, check_questions
from protocols.checks.screens import check_screens
from protocols.errors import ProtocolError, in_file, phase_place, require_known
from protocols.factors import Factor
from protocols.parts import Condition, Phase, Screen
from protocols.protocol import Protocol
from protocols.question import Question
from protocols.section import Section
from protocols.toml_files import TomlError, read_toml

BUILTIN = ("uncertainty", "simulation", "decision", "comparison", "rationales")
TABLES: dict[str, type[Section]] = {
    "the top of the file, above every [table]": Protocol,
    "[factors.NAME]": Factor,
    "[conditions.NAME] or a factor's level": Condition,
    "[[phases]]": Phase,
    "a phase's `screens`": Screen,
    "[questions.NAME]": Question,
    "[analysis]": Analysis,
}
#: Each may take for granted what those before it have checked.
CHECKS = (
    *(check_factors, check_names, check_questions, check_branches, check_phases),
    *(check_screens, check_keys_unseen, check_confidences, check_analysis),
)
#: The tables that are written [TABLE.NAME].
NAMED = ("factors", "conditions", "questions")


def load_protocol(path: str | PathLike[str]) -> Protocol:
    """Return the protocol in the file at `path`.

    Its first fault raises a ProtocolError that names the place and the fix.
    """
    try:
        table = read_toml(path, limits.FILE_BYTES)
    except TomlError as error:
        raise ProtocolError(f"{path}: {error}") from None
    return protocol_from(table, source=str(path))


def protocol_from(table: Mapping[str, Any], *, source: str = "protocol.toml") -> Protocol:
    """Return the protocol that `table` describes, as `tomllib` would give it.

    Its first fault raises a ProtocolError that names `source`, the place and the fix.

    >>> phase = {"name": "main", "items": 8, "screens": [{"show": ["text"], "ask": ["guess"]}]}
    >>> guess = {"prompt": "Which label?", "type": "label", "key": "gold"}
    >>> protocol_from({"phases": [phase], "questions": {"guess": guess}}).texts_per_sitting
    8
    """
    with in_file(source):
        try:
            protocol = Protocol.model_validate(dict(table))
        except ValidationError as error:
            raise ProtocolError(_invalid(error.errors()[0], table)) from None
        for check in CHECKS:
            check(protocol)
    return protocol


def builtin_text(name: str) -> str:
    """Return the TOML of the built-in protocol `name`, with its comments."""
    require_known("built-in protocols", "protocol", name, BUILTIN, "")
    return (Path(__file__).parent / "builtin" / f"{name}.toml").read_text("utf-8")


@cache
def builtin(name: str) -> Protocol:
    """Return the built-in protocol `name`, which is one of `BUILTIN`.

    >>> list(builtin("uncertainty").questions)
    ['q1', 'q2', 'q3', 'q4', 'q5']
    """
    return protocol_from(tomllib.loads(builtin_text(name)), source=f"{name}.toml")


def _invalid(fault: ErrorDetails, table: Mapping[str, Any]) -> str:
    path, context = fault["loc"], fault.get("ctx", {})
    if fault["type"] == "tuple_type" and path == ("phases",):
        return "[phases] needs double brackets: write [[phases]] above each phase."
    if fault["type"] == "tuple_type" and path[-1] == "screens":
        message = 'should be a list of tables, such as [{ show = ["text"], ask = ["first"] }]'
    elif fault["type"] in ("dict_type", "missing") and path[::2] == ("factors", "levels"):
        message = "give each level a line, such as levels.none = {}"
    elif fault["type"] == "model_type" and path[0] in NAMED and len(path) == 2:
        return f"[{path[0]}] needs a name: write [{path[0]}.NAME] above `{path[1]}`."
    elif fault["type"] == "missing" and len(path) == 1:
        return f"there are no {path[0]}; add some under {_heading(path[0])}."
    elif fault["type"] == "too_long":
        message = f"takes at most {context['max_length']} entries; remove some"
    elif fault["type"] == "too_short":
        message = f"needs at least {context['min_length']}; add some"
    else:
        message = faults.described(fault, TABLES)
    return f"{_place(path, table)}: {message}." if path else f"{message}."


def _heading(key: object) -> str:
    return "[[phases]]" if key == "phases" else f"[{key}.NAME]"


def _place(path: tuple[int | str, ...], table: Mapping[str, Any]) -> str:
    head, *rest = (part for part in path if part != "[key]")
    place = f"[{head}]" if head in ("analysis", "headings") else str(head)
    if head in NAMED and rest:
        place = f"[{head}.{rest.pop(0)}]"
    elif head == "phases" and rest:
        number = int(rest.pop(0))
        name = _typed(_typed(table, "phases")[number], "name") or f"number {number + 1}"
        screen = int(rest[1]) + 1 if rest[:1] == ["screens"] and len(rest) > 1 else 0
        place, rest = phase_place(name, screen), rest[2:] if screen else rest
        place += "," if rest and not screen else ""
    elif head == "analysis" and rest[:1] in (["secondary"], ["added"]) and len(rest) > 1:
        place, rest = f"[analysis] {rest[0]}, entry {int(rest[1]) + 1}", rest[2:]
        place += "," if rest else ""
    return f"{place} {'.'.join(part for part in rest if isinstance(part, str))}".strip()


def _typed(table: Any, key: str) -> Any:
    """A key's value in a table that may be faulty, whatever its letter case."""
    pairs = table.items() if isinstance(table, Mapping) else ()
    return next((value for typed, value in pairs if typed.strip().lower() == key), None)
