"""Turning another study's results into annotations.csv, by a map of its columns."""

import hmac
import tomllib
from pathlib import Path

import pandas as pd
from pydantic import Field, ValidationError

from analysis import check_annotations, restore_text, write_csv
from explain import text_id
from hits import Export, Status
from studyapp.errors import StudyError
from studyapp.folder import faults
from studyapp.folder.section import Section
from studyapp.folder.spelling import column_key, label_key
from studyapp.folder.tables import read_table
from studyapp.results.export import people_in
from studyapp.results.rows import ANNOTATION_COLUMNS as COLUMNS
from studyapp.results.rows import FIVE as QUESTIONS
from studyapp.results.rows import KEY, SECONDS
from studyapp.storage.database import folder_secret
from studyapp.storage.files import replacing

TARGETS = ["participant", "text", *KEY, *QUESTIONS, "gold_label", "labels", *SECONDS]
SAME_ANNOTATION = ["participant", "dataset", "model", "method", "text_id"]


class ColumnMap(Section):
    #: Where a row holds several items, `{n}` in a column's name runs from 1 to this.
    items_per_row: int = Field(1, ge=1, le=1000)
    columns: dict[str, str] = {}
    constants: dict[str, str] = {}
    #: For a column of annotations.csv, what each of the file's values stands for.
    values: dict[str, dict[str, str]] = {}


def load_map(path: Path) -> ColumnMap:
    try:
        found = ColumnMap.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise StudyError(f"{path}: is not TOML in UTF-8 ({error}).") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise StudyError(f"{path}: {' '.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    tables = {
        name: {k.lower(): v for k, v in table.items()}
        for name, table in found
        if name != "items_per_row"
    }
    found = found.model_copy(update=tables)
    for name in (*found.columns, *found.constants, *found.values):
        if name not in TARGETS:
            raise StudyError(f"{path}: unknown column `{name}`; {faults.nearest(name, TARGETS)}.")
    given = {*found.columns, *found.constants}
    missing = [n for n in KEY if n not in given and not (n == "text_id" and "text" in given)]
    if missing or given.isdisjoint(QUESTIONS):
        wanted = ", ".join(missing) or "any of q1 to q5"
        raise StudyError(f"{path}: give {wanted} under [columns] or [constants].")
    return found


def mapped(export: Export, columns: ColumnMap, number: int) -> pd.DataFrame:
    rows = export.submissions
    spelling = {column_key(str(name)): name for name in rows}
    table = pd.DataFrame({"participant": rows["worker"], **dict.fromkeys(QUESTIONS, "")})
    for target, constant in columns.constants.items():
        table[target] = constant
    for target, pattern in columns.columns.items():
        source = pattern.replace("{n}", str(number))
        if column_key(source) not in spelling:
            raise ValueError(
                f"there is no column {source}; {faults.nearest(source, map(str, rows))}"
            )
        table[target] = rows[spelling[column_key(source)]].astype("str").fillna("").str.strip()
    for target in columns.values.keys() & set(table):
        meanings = {label_key(typed): meant for typed, meant in columns.values[target].items()}
        table[target] = [meanings.get(label_key(value), value) for value in table[target]]
    if "text" in table:
        hashes = table.pop("text").map(lambda text: text_id(text) if text else "")
        table["text_id"] = table.get("text_id", hashes)
    rejected = rows["status"] == Status.REJECTED
    table = table.assign(
        sitting=rows["submission_id"],
        platform=export.platform,
        excluded=rejected.map({True: "true", False: "false"}),
        exclusion_reason=rejected.map({True: "rejected on the platform", False: ""}),
        simulated="false",
    )
    return table[table[list(QUESTIONS)].ne("").any(axis="columns")]


def import_annotations(export: Export, columns: ColumnMap, out: Path) -> int:
    """Add the file's annotations to `out`, replacing any that were imported before."""
    parts = [mapped(export, columns, n) for n in range(1, columns.items_per_row + 1)]
    new = pd.concat(parts).sort_index(kind="stable").rename_axis("line")
    check_annotations(new)
    out.parent.mkdir(parents=True, exist_ok=True)
    secret = folder_secret(out.parent).encode()
    for name in ("participant", "sitting"):
        # Keyed, since worker ids are public enough for a plain hash to be looked up.
        digests = [hmac.digest(secret, id_.encode(), "sha256").hex() for id_ in new[name]]
        new[name] = [f"{name[0]}{digest[:12]}" for digest in digests]
    earlier = [restore_text(read_table(out, expect=COLUMNS))] if people_in(out) else []
    both = pd.concat([*earlier, new], ignore_index=True).fillna("")
    both = both.drop_duplicates(SAME_ANNOTATION, keep="last").sort_values(SAME_ANNOTATION)
    order = [name for name in COLUMNS if name in both] + [n for n in both if n not in COLUMNS]
    with replacing(out) as draft:
        write_csv(both[order], draft)
    return len(new)
