"""The one reader of TOML files: study.toml, protocols, maps and training records."""

import re
import tomllib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from protocols import faults, limits

#: A comment, or a string of any of TOML's four kinds. One that is never closed matches too, so
#: that no part of the file is scanned twice.
COMMENT_OR_STRING = re.compile(
    r"#[^\n]*"
    r'|"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?",
    re.DOTALL,
)
#: Once strings are taken out: a bracket, or a key with its "=", or a value.
PIECE = re.compile(r"[\[\]{}]|[^\[\]{}=,\n]+=?")


class TomlError(ValueError):
    """A fault in a TOML file. The caller puts the file's name before it."""


def read_toml(path: str | PathLike[str], most_bytes: int = limits.TOML_BYTES) -> dict[str, Any]:
    """Return the file's tables, or raise `TomlError` with the place and the fix of a fault."""
    text = _text_of(Path(path), most_bytes)
    _check_shape(text)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise TomlError(faults.syntax(error, text)) from None
    for key, value in _strings(table, ""):
        if fault := faults.too_much_markdown(value):
            raise TomlError(f"`{key[:80]}` {fault}")
    return table


def _text_of(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise TomlError(f"cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > most_bytes:
        size = f"{most_bytes / 1e6:g} MB" if most_bytes >= 1e6 else f"{most_bytes / 1e3:g} KB"
        raise TomlError(f"is over the limit of {size}. Texts belong in a table of their own.")
    try:
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise TomlError("is not UTF-8 text. Save it as UTF-8.") from None


def _check_shape(text: str) -> None:
    """Refuse what tomllib cannot bear, before it starts.

    It recurses into brackets, takes memory by the square of a dotted key's parts, and lets
    Python's own error about a huge integer through.
    """
    bare = COMMENT_OR_STRING.sub(lambda found: '"' + "\n" * found[0].count("\n"), text)
    depth = 0
    for found in PIECE.finditer(bare):
        piece = found[0].strip(' \t"')
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if depth > limits.TOML_DEPTH:
            fault = f"brackets are nested too deeply, over {limits.TOML_DEPTH} levels. Close them."
        elif piece.count(".") >= limits.TOML_KEY_PARTS:
            fault = (
                f"a key has over {limits.TOML_KEY_PARTS} parts between dots. Shorten it, or if it "
                'is text, put it in "quotes".'
            )
        elif len(piece) > limits.TOML_DIGITS and re.fullmatch(r"[+-]?\d[\w.+-]*", piece):
            fault = f"a number has over {limits.TOML_DIGITS} digits. Shorten it."
        else:
            continue
        line = bare.count("\n", 0, found.start()) + 1
        raise TomlError(f"line {line}: {fault}")


def _strings(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Yield every string value below a key, each with its own dotted key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for entry in value:
            yield from _strings(entry, key)
    elif isinstance(value, dict):
        for name, entry in value.items():
            yield from _strings(entry, f"{key[:80]}.{name}" if key else name)
