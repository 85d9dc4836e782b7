"""A hash of all that a database holds, by which a copy is known to be whole and current."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

#: A login or a health check changes the other tables, and loses nothing.
TABLES = (
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'studyapp_*' "
    "AND name != 'studyapp_probe' ORDER BY name"
)


def digest_of(database: Path) -> str:
    """Read the file itself, not through the models, so that any two versions agree."""
    digest = hashlib.sha256()
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True, timeout=30)) as opened:
        opened.execute("BEGIN")
        digest.update(repr(opened.execute("PRAGMA integrity_check").fetchall()).encode())
        for (table,) in opened.execute(TABLES).fetchall():
            digest.update(table.encode())
            for row in opened.execute(f'SELECT * FROM "{table}" ORDER BY rowid'):
                digest.update(ascii(row).encode())
    return digest.hexdigest()
