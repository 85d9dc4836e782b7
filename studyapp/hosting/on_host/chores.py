"""What the host does with no laptop listening. Whatever these print goes to its journal."""

import logging
import sys
from importlib import import_module
from io import StringIO
from pathlib import Path

from django.core.management import call_command, load_command_class
from django.utils import timezone
from filelock import FileLock

from studyapp.design.published import find_published
from studyapp.hosting.digest import digest_of
from studyapp.hosting.shared_files import DAILY
from studyapp.maintenance.backup import backup as write_backup
from studyapp.storage.database import open_database
from studyapp.storage.files import remove_abandoned_drafts, replacing
from studyapp.storage.ownership import SQLITE_FILE

DAYS_KEPT = 14


def turn(folder: Path) -> FileLock:
    """Return the lock by which the timers and the laptop's commands wait for one another."""
    return FileLock(folder / ".lock-turn")


def sync(folder: Path) -> None:
    with turn(folder):
        if not find_published():
            return
        # Its notes, its errors and the client's warnings can all name people.
        logging.disable()
        try:
            call_command("sync", stdout=StringIO(), stderr=StringIO())
        except Exception as error:
            sys.exit(f"sync failed ({type(error).__name__}). Run `secondguess sync` to see why.")


def backup(folder: Path, occasion: str = "") -> None:
    with turn(folder):
        if not find_published():
            return
        now, daily = timezone.now(), folder / DAILY
        name = f"{now:%Y-%m-%d-%H%M%S}-{occasion}" if occasion else f"{now:%Y-%m-%d}"
        with replacing(daily / f"{name}.zip") as draft:
            write_backup(folder, draft)
        remove_abandoned_drafts(daily)
        days = sorted({path.name[:10] for path in daily.glob("*.zip")})
        for day in days[:-DAYS_KEPT]:
            for path in daily.glob(f"{day}*.zip"):
                path.unlink()


def digest(folder: Path) -> None:
    with turn(folder):
        open_database()
        print(digest_of(folder / SQLITE_FILE))


def load(folder: Path) -> None:
    """Import what the server and its commands need, to show that the install is whole."""
    for name in ("serve", "publish", "pay", "export", "status"):
        load_command_class("studyapp", name)
    for module in ("urls", "archiving.archive", "hosting.on_host.answering"):
        import_module(f"studyapp.{module}")
