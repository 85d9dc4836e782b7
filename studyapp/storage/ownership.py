"""Which database is this folder's own, and whether the folder is a copy of a running study.

From `publish` on, the folder's `.database` and the database hold the same key.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection

from studyapp.errors import StudyError
from studyapp.models import FrozenDesign, Item
from studyapp.storage.files import replacing

MARK, SQLITE_FILE = ".database", "study.sqlite3"
#: A folder with this file is deployed, and its database is on that host.
HOST_RECORD = ".host"


class WrongDatabase(StudyError):
    pass


class Mark(NamedTuple):
    engine: str
    key: str


def mark_in(folder: Path) -> Mark | None:
    with suppress(OSError):
        engine, _, key = (folder / MARK).read_text(encoding="utf-8-sig").strip().partition(" ")
        # Deleting study.sqlite3 is how a trial run is thrown away.
        if engine != "sqlite" or (folder / SQLITE_FILE).exists():
            return Mark(engine, key)
    return None


def key_of(design: FrozenDesign) -> str:
    return design.home_key or design.key


def claim(design: FrozenDesign, key: str = "") -> None:
    """Record, in the folder and in the database, that each belongs to the other."""
    folder, mark = settings.STUDY_FOLDER, Mark(connection.vendor, key or key_of(design))
    if mark_in(folder) != mark:
        with replacing(folder / MARK) as draft:
            draft.write_text(" ".join(mark) + "\n", encoding="utf-8")
    if (design.home_folder, design.home_key) != (str(folder), mark.key):
        design.home_folder, design.home_key = str(folder), mark.key
        design.save(update_fields=["home_folder", "home_key"])


def original_of(design: FrozenDesign) -> Path | None:
    """Return the folder that this one was copied from; None if it is the original or was moved."""
    home = Path(design.home_folder or settings.STUDY_FOLDER)
    mark = mark_in(home)
    is_there = mark is not None and mark.key == key_of(design)
    is_here = settings.STUDY_FOLDER.exists() and is_there and home.samefile(settings.STUDY_FOLDER)
    return home if is_there and not is_here else None


def refuse_a_copy(design: FrozenDesign) -> None:
    if original := original_of(design):
        raise WrongDatabase(
            f"This folder is a copy of the study in {original}, so nothing was done. Run this "
            "there. If the study now lives here, first move or delete that folder. To start a "
            f"new study from this copy, delete its {MARK} and give it a new database."
        )


def check_engine() -> None:
    mark = mark_in(settings.STUDY_FOLDER)
    if mark and mark.engine == "postgresql" != connection.vendor:
        raise WrongDatabase(
            "This study's database is on PostgreSQL, but DATABASE_URL is not set. Set it as it "
            "is for the server."
        )


def check_owner() -> None:
    """Refuse a database that is not this folder's, and adopt one that names no other."""
    design, mark = FrozenDesign.objects.first(), mark_in(settings.STUDY_FOLDER)
    if connection.vendor == "postgresql":
        if mark and mark.engine == "sqlite" and not (design and mark.key == key_of(design)):
            raise WrongDatabase(
                f"This study's database is {SQLITE_FILE}, but DATABASE_URL names another. Unset "
                "it. To move the study, `backup` without it and then `restore` with it."
            )
        if design:
            refuse_another_study(design)
        elif mark:
            raise WrongDatabase(
                "This study was published, but the database in DATABASE_URL holds no study. "
                f"Correct the variable, `restore` a backup, or delete {MARK} to start afresh."
            )
    if design and not original_of(design):
        claim(design)


def refuse_another_study(design: FrozenDesign) -> None:
    mark = mark_in(settings.STUDY_FOLDER)
    is_own = mark.key == key_of(design) if mark else not design.home_folder and has_its_texts()
    if not is_own:
        where = f"the study in {design.home_folder}" if design.home_folder else "another study"
        raise WrongDatabase(
            f"The database in DATABASE_URL belongs to {where}, and is not the one that this "
            "folder uses. Give each study a database of its own. If you are sure that it is this "
            f"folder's, write `postgresql {key_of(design)}` into {MARK}."
        )
    refuse_a_copy(design)


def has_its_texts() -> bool:
    """Whether explanations.jsonl holds the database's first text. Old databases name no folder."""
    path, item = settings.STUDY_FOLDER / "explanations.jsonl", Item.objects.first()
    return bool(item and path.exists() and item.text_id.encode() in path.read_bytes())
