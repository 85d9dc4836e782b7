"""A platform's results file, as one row a submission."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hits.amounts import cents
from hits.exports.layout import Layout
from hits.mturk.export import LAYOUT as MTURK
from hits.prolific.export import LAYOUT as PROLIFIC

if TYPE_CHECKING:
    import pandas as pd

REQUIRED = ("submission_id", "worker", "status")
# R and pandas write these into an empty cell.
MISSING = ("", "na", "n/a", "nan", "nat")
AS_DOWNLOADED = "Use the file as it was downloaded."


@dataclass(frozen=True, eq=False)
class Export:
    """A results file from `platform`. `submissions` has a row for each, indexed by line number.

    Its columns are `submission_id`, `posting_id`, `worker`, `status` (a `Status`), `started` and
    `submitted` (UTC), `seconds` and `reward` (cents), then `Input.NAME` and `Answer.NAME` as text,
    and `reject` where the file has MTurk's Reject column. What the file does not give is empty or
    missing.
    """

    platform: str
    submissions: "pd.DataFrame"


def read_export(table: "pd.DataFrame") -> Export:
    """Return the `Export` in `table`, which is MTurk's Batch Results or Prolific's export.

    Give the cells as text, indexed by line number. A fault raises ValueError with its line.

    >>> import pandas as pd
    >>> row = {"AssignmentId": "3A", "WorkerId": "A1", "AssignmentStatus": "Approved"}
    >>> export = read_export(pd.DataFrame([row | {"Reward": "$0.30"}], index=[2]))
    >>> export.submissions.loc[2, ["worker", "reward"]].astype(str).tolist()
    ['A1', '30']
    """
    import pandas as pd

    from hits.exports.fields import read_fields
    from hits.exports.times import is_day_first, read_time

    layout, headers = _recognise(list(table.columns))
    table = table.fillna("").astype("str")
    table = table[table.map(str.strip).ne("").any(axis=1)].drop_duplicates()

    def texts(name: str) -> pd.Series:
        return table[headers[name]].str.strip() if name in headers else pd.Series("", table.index)

    def column(name: str, read: Callable[[str], Any], dtype: str) -> pd.Series:
        values = []
        for line, text in texts(name).items():
            try:
                is_missing = text.casefold() in MISSING and name not in REQUIRED
                values.append(None if is_missing else read(text))
            except ValueError as error:
                raise ValueError(f"line {line}, {headers[name]}: {error}") from error
        return pd.Series(values, table.index, dtype)

    statuses = {_plain(word): status for word, status in layout.statuses.items()}
    for line, text in texts("status").items():
        if _plain(text) not in statuses:
            row = table[table.index == line].iloc[0].to_dict()
            raise ValueError(f"line {line}: {_bad_status(row, headers['status'], layout)}")
    day_first = is_day_first([*texts("started"), *texts("submitted")])
    columns = {
        **{
            name: column(name, lambda text: _id(text, layout), "str").fillna("")
            for name in ("submission_id", "posting_id", "worker")
        },
        "status": column("status", lambda text: statuses[_plain(text)], "object"),
        **{
            name: column(
                name, lambda t: read_time(t, layout.zone, day_first), "datetime64[us, UTC]"
            )
            for name in ("started", "submitted")
        },
        "seconds": column("seconds", _seconds, "float64"),
        "reward": column("reward", cents, "Int64"),
        **({"reject": column("reject", str, "str").fillna("")} if "reject" in headers else {}),
        **{name: texts(name) for name in headers if name.startswith("Answer.")},
    }
    submissions = pd.DataFrame(columns | read_fields(table))
    _refuse_repeats(submissions)
    return Export(layout.platform, submissions)


def is_export(headers: list[str]) -> bool:
    """Return whether `headers` has the columns that every results file of some platform has."""
    return any(set(REQUIRED) <= _found(layout, headers).keys() for layout in (MTURK, PROLIFIC))


def _found(layout: Layout, headers: list[str]) -> dict[str, str]:
    by_plain = {_plain(header): header for header in reversed(headers)}
    return {
        name: by_plain[_plain(spelling)]
        for name, spellings in layout.columns.items()
        for spelling in reversed(spellings)
        if _plain(spelling) in by_plain
    }


def _recognise(headers: list[str]) -> tuple[Layout, dict[str, str]]:
    layout = max(MTURK, PROLIFIC, key=lambda each: len(_found(each, headers)))
    found = _found(layout, headers)
    if len(found) < 2:
        raise ValueError(
            "this is neither MTurk's Batch Results (AssignmentId, WorkerId, AssignmentStatus) nor "
            "Prolific's export (Submission id, Participant id, Status): it lacks those columns."
        )
    for name in REQUIRED:
        if name not in found:
            raise ValueError(f"the column {layout.columns[name][0]} is missing. {AS_DOWNLOADED}")
    if repeated := [header for header, count in Counter(headers).items() if header and count > 1]:
        raise ValueError(f"two columns are named {min(repeated)}. Rename or delete one.")
    return layout, found


def _bad_status(row: dict[Any, str], header: str, layout: Layout) -> str:
    known = set(map(_plain, layout.statuses))
    for other, text in row.items():
        if _plain(text) in known:
            return (
                f"the columns have shifted, so values stand under the wrong header: the status "
                f"{text!r} is under {other}, not {header}. {AS_DOWNLOADED}"
            )
    return f"{header} is {row[header]!r}, not one of {', '.join(layout.statuses)}. {AS_DOWNLOADED}"


def _id(text: str, layout: Layout) -> str:
    if re.fullmatch(r"\d[.,]?\d*E\+\d+", text, re.IGNORECASE):
        raise ValueError(
            f"a spreadsheet has turned this id into the number {text}. {AS_DOWNLOADED}"
        )
    if not re.fullmatch(r"[\w-]{1,64}", text):
        raise ValueError(f"{text!r} is not an id. {AS_DOWNLOADED}")
    return layout.spell_id(text)


def _seconds(text: str) -> float:
    try:
        return (
            float(text) if re.fullmatch(r"\d+(\.\d+)?([Ee]\+?\d\d?)?", text) else cents(text) / 100
        )
    except ValueError:
        raise ValueError(f"{text!r} is not a plain number of seconds, such as 1250.") from None


def _refuse_repeats(submissions: "pd.DataFrame") -> None:
    first_line: dict[tuple[str, str], Any] = {}
    keys = zip(submissions["submission_id"], submissions["worker"], strict=True)
    for line, key in zip(submissions.index, keys, strict=True):
        if key in first_line:
            raise ValueError(
                f"line {line}: submission {key[0]} is also on line {first_line[key]}, with other "
                "values. Keep only the newer row."
            )
        first_line[key] = line


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
