"""The files that the laptop's folder and the host's have in common, and which way each must go."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from studyapp.design import analysis_plan
from studyapp.design.pilots import PILOT_RECORD
from studyapp.design.registration import RECORD
from studyapp.errors import StudyError
from studyapp.folder.own_sheets import INVITATIONS, PAYMENTS
from studyapp.maintenance.backup import FILES, PROTOCOL, study_files
from studyapp.storage.database import SECRET
from studyapp.storage.files import replacing
from studyapp.storage.ownership import SQLITE_FILE

Hashes = Mapping[str, str]
BACKUPS, DAILY = "backups", "backups/daily"
#: The study's own records. If the laptop lacks one, it is fetched and not deleted on the host.
RECORDS = (PAYMENTS, INVITATIONS, SECRET, analysis_plan.NAME)
#: No command deletes these, so a host that lacks one has lost it.
NEVER_DELETED = {*FILES, PROTOCOL} - {RECORD, PILOT_RECORD}
ANSWERS = ("answers.csv", "annotations.csv")
PSEUDONYM = re.compile(rb"\bp[0-9a-f]{12}\b")


def can_be_shared(name: str) -> bool:
    """Whether a name stays inside the folder on any system, and is not hidden or the database."""
    path = PureWindowsPath(name)
    is_hidden = any(part.startswith(".") for part in path.parts) and name != SECRET
    return bool(path.parts) and not (path.anchor or is_hidden or name.startswith(SQLITE_FILE))


def inside(folder: Path, name: str) -> Path:
    if not can_be_shared(name):
        raise StudyError(f"{name!r} is not a file that a laptop and its host share.")
    return folder / name


def names_in(folder: Path, paths: Iterable[Path]) -> set[str]:
    names = (path.relative_to(folder).as_posix() for path in paths if path.is_relative_to(folder))
    return set(filter(can_be_shared, names))


def needed_on_host(folder: Path) -> set[str]:
    """Name the laptop's files that a command may read or erase from. Data and models stay home."""
    paths = [*study_files(folder, folder).values(), *folder.glob("report/*")]
    paths += filter(holds_our_answers, folder.glob("*.csv"))
    return names_in(folder, paths) | {*RECORDS, *ANSWERS}


def holds_our_answers(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b"participant" in file.readline() and bool(PSEUDONYM.search(file.read(10_000)))


def all_on_host(folder: Path) -> set[str]:
    names = names_in(folder, folder.rglob("*"))
    return {name for name in names if not name.startswith(f"{BACKUPS}/")}


def hash_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hashes(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: found for name in sorted(names) if (found := hash_of(inside(folder, name)))}


def write(path: Path, content: bytes | None, *, is_private: bool = False) -> None:
    """Replace a file whole, or with None delete it."""
    if content is None:
        path.unlink(missing_ok=True)
        return
    with replacing(path) as draft:
        draft.touch(mode=0o600 if is_private else 0o666)
        draft.write_bytes(content)


@dataclass
class Edits:
    #: Files that the host must take from the laptop, or delete if the laptop has none.
    names: list[str] = field(default_factory=list)
    #: Those of them that the host has changed too.
    clashes: list[str] = field(default_factory=list)


def laptops_edits(laptop: Hashes, host: Hashes, agreed: Hashes) -> Edits:
    """Find what the laptop has changed. Any other difference is the host's, and comes back."""
    edits = Edits()
    for name in sorted({*laptop, *host}):
        ours, theirs, before = laptop.get(name), host.get(name), agreed.get(name)
        if name == SECRET:
            # Another secret would break every link that has been given out.
            is_edited = theirs is None
        elif theirs is None and name in NEVER_DELETED:
            is_edited = True
        elif ours is None:
            is_edited = theirs == before and name not in RECORDS
        else:
            is_edited = ours not in (before, theirs)
        if is_edited:
            edits.names.append(name)
            if theirs not in (None, before):
                edits.clashes.append(name)
    return edits
