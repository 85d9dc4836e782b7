"""A file's bytes, decompressed, within the limit on size."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

from studyapp.folder.tables import limits
from studyapp.folder.tables.limits import TableError

COMPRESSIONS: dict[str, tuple[bytes, Callable[[BytesIO], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}
UNPACK, EXPORT = "Unpack it first", "Export the table as CSV or Parquet"
REFUSED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected workbook. Save it as xlsx or CSV",
    rb"\x28\xb5\x2f\xfd": f"compressed with Zstandard. {UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[ \0]": f"an archive of files. {UNPACK}",
    rb"SQLite format 3\0": f"a SQLite database. {EXPORT}",
    rb"\x80[\x02-\x05]": f"a Python pickle, which could run code. {EXPORT}",
    rb"\x93NUMPY|\x89HDF": f"a NumPy or HDF5 file. {EXPORT}",
    rb"%PDF-": f"a PDF. {EXPORT}",
}


def contents(path: Path) -> bytes:
    limits.check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        data = file.read(limits.MAX_BYTES + 1)
    for name, (signature, unpack) in COMPRESSIONS.items():
        if re.match(signature, data):
            try:
                with unpack(BytesIO(data)) as file:
                    # Seeking measures the contents without holding them in memory.
                    limits.check_bytes(file.seek(limits.MAX_BYTES + 1))
                    file.seek(0)
                    data = file.read()
            except (OSError, EOFError, zlib.error, lzma.LZMAError):
                raise TableError(f"is a damaged {name} file. Fetch or compress it again.") from None
    limits.check_bytes(len(data))
    for signature, what in REFUSED.items():
        if re.match(signature, data):
            raise TableError(f"is {what}.")
    return data
