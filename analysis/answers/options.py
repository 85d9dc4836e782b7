"""A column of chosen options, read by one coding: their values, or their wording."""

import json
import re
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed
from analysis.doubts import doubt
from protocols.codings import Coding, codings, fitting

#: What `written_as` can be besides "value" and "wording", where nobody has said which it is.
#: OURS and FORMAT take values if they fit, as answers.csv holds; FORMAT warns if wording fits too.
OURS, FORMAT, UNKNOWN = "ours", "format", "unknown"
SEPARATOR = re.compile(r"([,;|])")


def option_key(text: str) -> str:
    """Return what two spellings of an option share. A spreadsheet saves +1 as 1."""
    return re.sub(r"^\+(?=\d)", "", cells.folded(text).replace("−", "-"))


def read_options(
    column: pd.Series,
    options: Mapping[str, str],
    *,
    several: bool = False,
    written_as: str = OURS,
    name: str = "",
) -> pd.Series:
    """Return each cell's value, or None. `name` is the column's key under a map's [written_as]."""
    split = splitter([*options, *options.values()]) if several else lambda text: [text]
    parts, lines = split_cells(column, split)
    coding = chosen_coding(options, lines, written_as, str(column.name), name)
    is_by_value = all(coding.get(value) == value for value in options)
    allowed = list(options if is_by_value else options.values())
    truths = {"true": "yes", "false": "no"} if options.keys() == {"yes", "no"} else {}

    def read_one(text: str) -> str | None:
        value = coding.get(text) or truths.get(cells.folded(text))
        if value is None and cells.folded(text) not in cells.BLANKS:
            raise ValueError(f"is {text[:80]!r}; give {cells.either(allowed[:20])}")
        return value

    def read_several(text: str) -> str | None:
        chosen = {read_one(part) for part in parts[text]}
        values = [value for value in options if value in chosen]
        return json.dumps(values, ensure_ascii=False) if values or text == "[]" else None

    return parsed(column, read_several if several else read_one)


def split_cells(
    column: pd.Series, split: Callable[[str], list[str]]
) -> tuple[dict[str, list[str]], dict[str, int]]:
    """Return each distinct cell's parts, and the first line on which each part stands."""
    distinct = column.drop_duplicates()
    parts = dict(zip(distinct, parsed(distinct, split), strict=True))
    lines: dict[str, int] = {}
    for line, text in distinct.items():
        for part in parts[text]:
            lines.setdefault(part, line)  # type: ignore[arg-type]
    return parts, lines


def chosen_coding(
    options: Mapping[str, str], lines: Mapping[str, int], written_as: str, what: str, name: str
) -> Coding:
    """Return the one coding for the cells in `lines`, which gives the first line of each."""
    both = codings(options, option_key)
    if written_as in both:
        return both[written_as]
    fits, value, wording = fitting(both, lines), both["value"], both["wording"]
    if not fits:
        one = next(cell for cell in lines if cell in value and cell not in wording)
        other = next(cell for cell in lines if cell in wording and cell not in value)
        raise ValueError(
            f"line {lines[one]}: {what} is {one!r}, which is only an option's value, but on line "
            f"{lines[other]} it is {other!r}, which is only an option's wording; write them all "
            f"one way, or say what each stands for under a map's [values.{name}]"
        )
    if len(fits) > 1 and written_as != OURS:
        cell = next(cell for cell in lines if value.get(cell) != wording.get(cell))
        fault = (
            f"line {lines[cell]}: {what} is {cell!r}, which is the value of the option worded "
            f"{options[value.get(cell) or '']!r} and also another option's wording"
        )
        fix = f'under [written_as] in the map, give {name} = "wording" or {name} = "value"'
        if written_as == UNKNOWN:
            raise ValueError(f"{fault}; {fix}")
        doubt(f"{fault}. It is read as a value. To settle it, use `import_results`: {fix}.")
    return fits[0]


def separated(text: str) -> list[str]:
    return [piece.strip() for piece in SEPARATOR.split(text)[::2]]


def splitter(known: Iterable[str]) -> Callable[[str], list[str]]:
    """Return a function that splits a JSON list, or a cell with survey tools' separators.

    A separator inside one of the `known` texts splits nothing.
    """
    texts: dict[tuple[str, ...], set[str]] = {}
    for text in known:
        texts.setdefault(tuple(map(option_key, SEPARATOR.split(text))), set()).add(text)
    lengths = {len(key) for key in texts}

    def split(text: str) -> list[str]:
        # Pieces stand at the even places, and separators at the odd ones.
        pieces = SEPARATOR.split(text)
        keys = tuple(map(option_key, pieces))
        ways: dict[int, list[dict[str, None]]] = {0: [{}]}
        for start in range(0, len(pieces), 2):
            before = ways.pop(start, [])[:2]
            for end in (start + n for n in lengths if start + n <= len(pieces)):
                if alike := texts.get(keys[start:end]):
                    is_respelled = end > start + 1 and len(alike) == 1
                    part = min(alike) if is_respelled else "".join(pieces[start:end]).strip()
                    ways.setdefault(end + 1, []).extend(way | {part: None} for way in before)
        found = [list(way) for way in ways.get(len(pieces) + 1, [])]
        if len(found) > 1:
            raise ValueError(
                f"is {text[:80]!r}, which may be {found[0]} or {found[1]}; write it as a JSON "
                "list, or give it one under a map's [values]"
            )
        if found:
            return found[0]
        return cells.label_list(text) if text.startswith("[") else separated(text)

    return split
