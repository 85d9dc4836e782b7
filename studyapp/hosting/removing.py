"""Bringing a study home from its host. Killed at any point, it can be run again."""

import sqlite3
import zipfile
import zlib
from pathlib import Path

from studyapp.errors import StudyError
from studyapp.hosting.commands import check_edits
from studyapp.hosting.digest import digest_of
from studyapp.hosting.record import HomeCopy
from studyapp.hosting.remote import Call, Remote
from studyapp.hosting.shared_files import BACKUPS, inside
from studyapp.hosting.ssh import run_script
from studyapp.hosting.survey import survey
from studyapp.maintenance.backup import DATABASE
from studyapp.maintenance.restore import retire_sqlite
from studyapp.storage.files import draft_folder
from studyapp.storage.ownership import HOST_RECORD, SQLITE_FILE

AGAIN = "Nothing was erased. Run the same command again."


def has_a_database(remote: Remote) -> bool:
    """Whether there is a study to fetch. A first `deploy` may have stopped before there was."""
    host = remote.host
    if host.is_ready:
        return True
    found = survey(host.destination, host.name, remote.out)
    return bool(found.facts["database"] or found.facts["backup"])


def describe_removal(remote: Remote) -> str:
    """Return what removing would do, refusing a study that is open or owes money."""
    host = remote.host
    if not host.home_copy and has_a_database(remote):
        remote.run(Call("check_it_is_over", takes_edits=False))
    return (
        f"The study's database and files come to {remote.folder}, and the copy is checked.\n"
        f"Then {host.destination} loses its server, user, folder, token and daily backups, and "
        f"{host.url} stops answering."
    )


def remove(remote: Remote) -> Path | None:
    """Fetch the study, check the copy, and erase it on the host. Return the final backup."""
    folder, host = remote.folder, remote.host
    if not host.home_copy and has_a_database(remote):
        if host.is_ready:
            check_edits(folder, host)
        host.home_copy = HomeCopy(**remote.run(Call("pack", takes_edits=host.is_ready)))
    copy = host.home_copy
    with draft_folder(folder) as scratch:
        database = checked_database(remote, copy, scratch) if copy else None
        host.save(folder)
        erase(remote, copy.digest if copy else "")
        # An unpublished database holds nothing, and must not displace a study that never left.
        if database and is_published(database):
            retire_sqlite(folder)
            database.replace(folder / SQLITE_FILE)
    (folder / HOST_RECORD).unlink()
    return folder / BACKUPS / copy.name if copy else None


def checked_database(remote: Remote, copy: HomeCopy, scratch: Path) -> Path:
    """Unpack the stored backup's database, and see that it holds just what the host's held."""
    path = inside(remote.folder / BACKUPS, copy.name)
    try:
        with zipfile.ZipFile(path) as zipped:
            database = Path(zipped.extract(DATABASE, scratch))
            database.chmod(0o600)
            if zipped.testzip() is None and digest_of(database) == copy.digest:
                return database
    except (OSError, KeyError, zipfile.BadZipFile, zlib.error, sqlite3.Error):
        pass
    stay(remote)
    raise StudyError(f"{path} does not match the database on the host. {AGAIN}")


def is_published(database: Path) -> bool:
    opened = sqlite3.connect(database)
    try:
        return bool(opened.execute("SELECT 1 FROM studyapp_frozendesign").fetchall())
    finally:
        opened.close()


def erase(remote: Remote, digest: str) -> None:
    host = remote.host
    for kind, words in run_script(host.destination, "erase", {"name": host.name, "digest": digest}):
        if kind == "step":
            remote.err(f"{words}.\n")
        elif kind == "changed":
            stay(remote)
            raise StudyError(f"The study changed on the host while it was being copied. {AGAIN}")


def stay(remote: Remote) -> None:
    remote.host.home_copy = None
    remote.host.save(remote.folder)
