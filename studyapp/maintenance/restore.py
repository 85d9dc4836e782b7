"""Putting a backup in the place of a study. Killed at any point, it can be run again."""

import shutil
from contextlib import suppress
from pathlib import Path

from django.db import connection

from studyapp.design.pilots import PILOT_RECORD
from studyapp.design.registration import RECORD, read_registrations
from studyapp.errors import StudyError
from studyapp.maintenance import backup
from studyapp.maintenance.later_facts import add_later_facts_to_archive
from studyapp.models import FrozenDesign, new_key
from studyapp.storage import ownership
from studyapp.storage.database import SECRET, is_being_served
from studyapp.storage.files import remove_abandoned_drafts, replacing


def check_target(folder: Path) -> None:
    """Refuse to restore over a running server, or over another folder's PostgreSQL database."""
    design = FrozenDesign.objects.first()
    if design and connection.vendor == "postgresql" and design.home_folder != str(folder):
        ownership.refuse_another_study(design)
    if is_being_served():
        raise StudyError("A server is running on this study. Stop it, then restore.")


def is_of_another_study() -> bool:
    """Whether the folder holds a study, and not the one in the "archive" database."""
    keys = set(FrozenDesign.objects.values_list("key", flat=True))
    return bool(keys) and not FrozenDesign.objects.using("archive").filter(key__in=keys).exists()


def restore(unpacked: Path, folder: Path) -> Path | None:
    """Put an unpacked backup in the study's place. Return the backup made of what was there."""
    for parent in (folder, folder / "backups"):
        remove_abandoned_drafts(parent)
    present, replaced = FrozenDesign.objects.first(), None
    if present or any((folder / name).exists() for name in backup.FILES if name != SECRET):
        backup.backup(folder, replaced := backup.new_backup_path(folder))
    # A new key for a new database, so that the one left behind is refused from now on.
    key = ownership.key_of(present) if present and connection.vendor == "postgresql" else new_key()
    with backup.archive_at(unpacked / backup.DATABASE):
        # With no database here, only its preregistration can show that this is the same study.
        is_amended = has_later_versions(folder, than=unpacked) and (unpacked / RECORD).exists()
        if replaced and (is_of_another_study() or not (present or is_amended)):
            remove_leftovers(folder)
        newer_here = add_later_facts_to_archive()
        if has_later_versions(folder, than=unpacked):
            newer_here.add(RECORD)
        FrozenDesign.objects.using("archive").update(home_folder=str(folder), home_key=key)
        for name, target in backup.study_files(folder, unpacked).items():
            if not target.resolve().is_relative_to(folder.resolve()):
                # A backup writes nothing outside the study's folder.
                target = folder / name
            # Keep a file changed since the backup: the older one would undo that at the next --yes.
            stays = name in newer_here and target.exists()
            if (unpacked / name).exists() and not stays:
                with replacing(target) as draft:
                    draft.touch(mode=0o600 if name in (SECRET, PILOT_RECORD) else 0o666)
                    shutil.copyfile(unpacked / name, draft)
        backup.copy_rows("archive", "default")
    if design := FrozenDesign.objects.first():
        ownership.claim(design)
    if connection.vendor != "sqlite":
        retire_sqlite(folder)
    return replaced


def remove_leftovers(folder: Path) -> None:
    """Delete the replaced study's preregistration, pilots and translations, lest they stay."""
    for pattern in (RECORD, PILOT_RECORD, *backup.PATTERNS):
        for path in list(folder.glob(pattern)):
            path.unlink()


def has_later_versions(folder: Path, than: Path) -> bool:
    """Whether the folder's preregistration is the backup's, amended since."""
    with suppress(StudyError):
        present, earlier = read_registrations(folder), read_registrations(than)
        return len(present) > len(earlier) and present[: len(earlier)] == earlier
    return False


def retire_sqlite(folder: Path) -> None:
    """Move the old database into backups/, so that no command opens it by mistake."""
    stem = backup.new_backup_path(folder).with_suffix("")
    for path in list(folder.glob(f"{ownership.SQLITE_FILE}*")):
        stem.parent.mkdir(exist_ok=True)
        path.rename(f"{stem}{path.suffix}")
