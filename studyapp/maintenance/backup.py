"""A backup is a zip of the study's own files, with the database as SQLite whatever it runs on."""

import json
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.models import Model
from django.utils import timezone

from studyapp.design.pilots import PILOT_RECORD
from studyapp.design.registration import DOCUMENTS, RECORD
from studyapp.errors import StudyError
from studyapp.folder.study import Study, load_study
from studyapp.languages import po_files
from studyapp.storage.database import SECRET, migrate
from studyapp.storage.files import draft_folder, replacing

FORMAT = 4
MANIFEST, DATABASE = "backup.json", "study.sqlite3"
#: The protocol file's name inside a backup, whatever the study calls it.
PROTOCOL = "protocol.toml"
FILES = (
    "study.toml",
    "consent.md",
    "explanations.jsonl",
    "explanations.run.json",
    "explanations.unused.jsonl",
    "plan.json",
    PILOT_RECORD,
    RECORD,
    SECRET,
)
#: Files of which a study may have any number.
PATTERNS = (po_files.PATTERN, DOCUMENTS)
MOST_BYTES = 10 * 1024**3


def tables() -> list[type[Model]]:
    return [User, *apps.get_app_config("studyapp").get_models()]


@contextmanager
def archive_at(path: Path) -> Iterator[None]:
    """Point the "archive" database at this SQLite file, and migrate it to the present format."""
    archive = connections["archive"]
    archive.close()
    archive.settings_dict["NAME"] = str(path)
    try:
        migrate("archive")
        yield
    finally:
        archive.close()


def copy_rows(source: str, target: str) -> None:
    """Replace the target's rows with the source's, all or nothing."""
    operations = connections[target].ops
    with transaction.atomic(target), connections[target].cursor() as cursor:
        for table in tables():
            cursor.execute(f"DELETE FROM {operations.quote_name(table._meta.db_table)}")
        for table in tables():
            rows = table._default_manager.using(source).order_by("pk").iterator()
            while batch := list(islice(rows, 1000)):
                table._default_manager.using(target).bulk_create(batch)
        for statement in operations.sequence_reset_sql(no_style(), tables()):
            cursor.execute(statement)


def snapshot(path: Path) -> None:
    """Copy the database as it is at one instant to a SQLite file, without blocking the server."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
        return
    with archive_at(path), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        copy_rows("default", "archive")


def study_files(folder: Path, described_in: Path) -> dict[str, Path]:
    """Map each name in a backup to its path in `folder`, by the study.toml in `described_in`."""
    matches = [path.name for pattern in PATTERNS for path in sorted(described_in.glob(pattern))]
    files = {name: folder / name for name in (*FILES, *matches, PROTOCOL)}
    with suppress(StudyError):
        study = Study(folder, load_study(described_in).file)
        files[PROTOCOL] = study.path(study.file.study.protocol or PROTOCOL)
        files |= function_files(study)
    return files


def function_files(study: Study) -> dict[str, Path]:
    """Map names in a backup to the Python files of [models]. An outside file loses its folder."""
    files: dict[str, Path] = {}
    functions = [model.function for model in study.file.models.values() if model.function]
    for location in dict.fromkeys(Path(function.rpartition(":")[0]) for function in functions):
        is_outside = location.is_absolute() or location.parts[0] == "~" or ".." in location.parts
        name = location.name if is_outside else location.as_posix()
        files[f"{len(files)}-{location.name}" if name in files else name] = study.path(
            str(location)
        )
    return files


def new_backup_path(folder: Path) -> Path:
    return folder / "backups" / f"{timezone.now():%Y-%m-%d-%H%M%S-%f}.zip"


def backup(folder: Path, path: Path) -> None:
    if path.exists():
        raise StudyError(f"{path} exists already. Choose another name.")
    with replacing(path) as draft:
        database = draft.with_name(f"{draft.name}.sqlite3")
        snapshot(database)
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
            manifest = {"format": FORMAT, "made": f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC"}
            zipped.writestr(MANIFEST, json.dumps(manifest))
            zipped.write(database, DATABASE)
            for name, source in study_files(folder, folder).items():
                if source.exists():
                    zipped.write(source, name)


@contextmanager
def opened(path: Path, beside: Path) -> Iterator[tuple[Path, str]]:
    """Unpack a backup as the "archive" database. Yield its folder, and when it was made."""
    with draft_folder(beside) as folder:
        try:
            with zipfile.ZipFile(path) as zipped:
                if sum(member.file_size for member in zipped.infolist()) > MOST_BYTES:
                    raise StudyError(f"{path} unpacks to more than the limit of 10 GB.")
                manifest = json.loads(zipped.read(MANIFEST))
                if manifest["format"] > FORMAT:
                    raise StudyError(f"A newer secondguess wrote {path}. Upgrade to restore it.")
                zipped.extractall(folder, {DATABASE, *zipped.namelist()})
        except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
            raise StudyError(f"{path} is not a whole backup: {error}") from None
        with archive_at(folder / DATABASE):
            yield folder, manifest["made"]
