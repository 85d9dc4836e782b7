"""Making a study's database and secret ready for use."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

from studyapp.errors import StudyError
from studyapp.storage.ownership import HOST_RECORD, check_engine, check_owner

SECRET = ".secret"
_writer = threading.Lock()


def database_exists() -> bool:
    return connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]).exists()


def open_database() -> None:
    """Make this folder's own database ready, or refuse another."""
    check_engine()
    create_or_migrate()
    check_owner()


def create_or_migrate() -> None:
    """Create or migrate the database, and load the secret that signs participants' links."""
    if (settings.STUDY_FOLDER / HOST_RECORD).exists() and not database_exists():
        raise StudyError(
            "This study is deployed, and its server and database are on its host. To try it here, "
            "use `secondguess preview` or `secondguess rehearse`."
        )
    settings.SECRET_KEY = folder_secret(settings.STUDY_FOLDER)
    with FileLock(settings.STUDY_FOLDER / ".lock-database"):
        if not database_exists():
            write_private(Path(connection.settings_dict["NAME"]), b"")
        migrate("default")


def folder_secret(folder: Path) -> str:
    path = folder / SECRET
    with FileLock(folder / ".lock-secret"):
        if not path.exists() or not path.stat().st_size:
            write_private(path, secrets.token_urlsafe(50).encode())
        return path.read_text(encoding="utf-8").strip()


def write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)


def migrate(alias: str) -> None:
    executor = MigrationExecutor(connections[alias])
    graph = executor.loader.graph
    applied = executor.loader.applied_migrations
    if any(app == "studyapp" and (app, name) not in graph.nodes for app, name in applied):
        raise StudyError("A newer secondguess wrote this database. Upgrade secondguess to open it.")
    if executor.migration_plan(graph.leaf_nodes()):
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)


@contextmanager
def writing() -> Iterator[None]:
    """Run a transaction that many pages may want at once.

    SQLite has one writer at a time, and the others sleep for up to 100 ms between tries, even once
    it is free. So this process's threads queue here, where the next is woken at once.
    """
    must_queue = connection.vendor == "sqlite" and not connection.in_atomic_block
    # If another process keeps the database locked, each thread is to find that out for itself.
    has_turn = must_queue and _writer.acquire(timeout=1)
    try:
        with transaction.atomic():
            yield
    finally:
        if has_turn:
            _writer.release()


@contextmanager
def alone() -> Iterator[None]:
    """Keep out every other command that changes postings or money, from any machine."""
    busy = StudyError("Another command is changing this study. Wait for it, then try again.")
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(hashtext('secondguess'))")
            if not cursor.fetchone()[0]:
                raise busy
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(hashtext('secondguess'))")
        return
    try:
        lock = FileLock(settings.STUDY_FOLDER / ".lock-money").acquire(timeout=0)
    except Timeout:
        raise busy from None
    with lock:
        yield


@contextmanager
def being_served(port: int) -> Iterator[None]:
    """Let other commands see that a server is running, for as long as it does."""
    try:
        lock = FileLock(settings.STUDY_FOLDER / f".lock-serve-{port}").acquire(timeout=2)
    except Timeout:
        raise StudyError(f"This study is already being served on port {port}.") from None
    with lock:
        yield


def is_being_served() -> bool:
    try:
        for path in settings.STUDY_FOLDER.glob(".lock-serve-*"):
            FileLock(path).acquire(blocking=False).lock.release()
    except Timeout:
        return True
    return False
