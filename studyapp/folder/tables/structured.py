"""JSON, Parquet, Arrow and xlsx: the formats whose cells have types."""

import json
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from studyapp.folder.spelling import column_key
from studyapp.folder.tables import limits
from studyapp.folder.tables.header import find_header
from studyapp.folder.tables.limits import Row, TableError


def as_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def json_rows(text: str, expect: Collection[str]) -> list[Row]:
    """Read JSON with one object a line, or with all rows in one array or object."""
    objects: Iterable[tuple[int, Any]]
    if text.lstrip().startswith("["):
        limits.check(len(text), limits.MAX_ARRAY_CHARACTERS, "characters in a JSON array")
        objects = enumerate(_json(text, 1), start=1)
    elif (records := _records_in_one_object(text, expect)) is not None:
        objects = enumerate(records, start=1)
    else:
        lines = enumerate(limits.lines(text), start=1)
        objects = ((n, _json(line.rstrip(), n) if line.strip() else {}) for n, line in lines)
    names: dict[str, str] = {}
    rows = list(limits.filled(_align(objects, names)))
    return [(0, list(names.values())), *rows] if names else []


def _records_in_one_object(text: str, expect: Collection[str]) -> list[Any] | None:
    """Return the rows of a JSON object in any of pandas' layouts; None for one object a line."""
    if re.search(r"\}[ \t]*\n\s*\{", text) or not text.lstrip().startswith("{"):
        return None
    limits.check(len(text), limits.MAX_ARRAY_CHARACTERS, "characters in a JSON object")
    try:
        whole = json.loads(text)
    except (json.JSONDecodeError, RecursionError):
        return None
    values, data = list(whole.values()), whole.get("data")
    if isinstance(data, list) and all(isinstance(row, dict) for row in data):
        return data
    if isinstance(data, list) and isinstance(names := whole.get("columns"), list):
        cells = (row if isinstance(row, list) else [row] for row in data)
        return [dict(zip(map(str, names), row, strict=False)) for row in cells]
    if values and all(isinstance(each, list) for each in values):
        if len(set(map(len, values))) > 1:
            raise TableError("has columns of different lengths. Give each one value a row.")
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(each, dict) for each in values):
        inner = dict.fromkeys(key for each in values for key in each)
        named = set(map(column_key, expect)).intersection(map(column_key, inner))
        if named or (all(map(str.isdigit, whole)) and not all(map(str.isdigit, inner))):
            return values
        limits.check(len(inner) * len(values), limits.MAX_CELLS, "cells")
        return [{name: column.get(row) for name, column in whole.items()} for row in inner]
    return [whole]


def _json(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise TableError(
            f"line {line + error.lineno - 1} is not valid JSON ({error.msg}). "
            "Write one whole object a line."
        ) from None
    except RecursionError:
        raise TableError(f"line {line} is nested too deeply. Write flat objects.") from None


def _align(objects: Iterable[tuple[int, Any]], names: dict[str, str]) -> Iterator[Row]:
    for line, fields in objects:
        if not isinstance(fields, dict):
            raise TableError(f'line {line} is not an object. Write {{"column": value, ...}}.')
        cells = {column_key(name): as_text(value) for name, value in fields.items()}
        if len(cells) < len(fields):
            raise TableError(f"line {line} has two spellings of one key. Keep one.")
        for name in fields:
            names.setdefault(column_key(name), name.strip())
        try:
            "".join(cells.values()).encode()
        except UnicodeEncodeError:
            raise TableError(f"line {line} has half of a \\u pair. Mend or remove it.") from None
        yield line, [cells.get(key, "") for key in names]


def parquet_rows(file: IO[bytes]) -> list[Row]:
    """Read a Parquet file's rows, numbered from 1."""
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(file)
        facts = parquet.metadata
        limits.check(facts.num_rows, limits.MAX_ROWS, "rows")
        limits.check(facts.num_rows * facts.num_columns, limits.MAX_CELLS, "cells")
        groups = map(facts.row_group, range(facts.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        # Small batches, because one repeated value is stored once and can unpack to any size.
        values = (
            [as_text(value) for value in row.values()]
            for batch in parquet.iter_batches(batch_size=256)
            for row in batch.to_pylist()
        )
        return [(0, parquet.schema_arrow.names), *limits.filled(enumerate(values, start=1))]
    except (pyarrow.ArrowException, OSError) as error:
        raise TableError(f"is a damaged Parquet file ({error}). Save it again.") from None


def arrow_rows(data: bytes) -> list[Row]:
    """Read the rows of a Feather file or a stream that `datasets` saved, numbered from 1."""
    import pyarrow.ipc

    try:
        if data.startswith(b"ARROW1"):
            file = pyarrow.ipc.open_file(data)
            batches = map(file.get_batch, range(file.num_record_batches))
        else:
            batches = file = pyarrow.ipc.open_stream(data)
        values = (
            [as_text(value) for value in row.values()]
            for batch in batches
            for start in range(0, len(batch), 256)
            for row in batch.slice(start, 256).to_pylist()
        )
        return [(0, file.schema.names), *limits.filled(enumerate(values, start=1))]
    except (pyarrow.ArrowException, OSError) as error:
        raise TableError(f"is a damaged Arrow file ({error}). Save it again.") from None


def workbook_rows(file: IO[bytes], expect: Collection[str]) -> list[Row]:
    """Read the rows of the xlsx sheet that has the most of the expected columns."""
    import openpyxl

    try:
        limits.check_bytes(sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: _sheet_rows(sheet) for sheet in book.worksheets}
    except (zipfile.BadZipFile, KeyError, OSError, ParseError):
        raise TableError(
            "is a zip archive, but not a whole xlsx workbook. Unzip it, or save it as xlsx or CSV."
        ) from None
    found = {name: find_header(rows, expect).names_found for name, rows in sheets.items() if rows}
    best = [name for name in found if found[name] == max(found.values())]
    if len(best) > 1 and (found[best[0]] or not expect):
        raise TableError(
            f"has a table on several sheets ({', '.join(best)}). Save the one you mean by itself."
        )
    return sheets[best[0]] if best else []


def _sheet_rows(sheet: Any) -> list[Row]:
    # Some programs record a wrong size, and the rows beyond it would be dropped.
    sheet.reset_dimensions()
    values = ([_cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True))
    return list(limits.filled(enumerate(values, start=1)))


def _cell_text(value: Any) -> str:
    """Return a cell as text, undoing Excel's escapes, such as _x000D_ for a carriage return."""
    return re.sub(r"_x(00[01][0-9A-Fa-f])_", lambda code: chr(int(code[1], 16)), as_text(value))
