from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import DatabaseError

from studyapp.design.published import load_published
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.models import Annotation, Payment
from studyapp.money.ledger import last_batch
from studyapp.storage import backup
from studyapp.storage.database import alone, database_exists, open_database
from studyapp.words import count


def contents(alias: str) -> str:
    annotations = count(Annotation.objects.using(alias).count(), "annotation")
    return f"{annotations} and {count(Payment.objects.using(alias).count(), 'payment')}"


def present_contents() -> str:
    try:
        open_database()
        return contents("default")
    except DatabaseError as error:
        raise StudyError(
            f"The database to be replaced cannot be read: {error}. Restore into a new folder with "
            "--study DIR or, on PostgreSQL, into a new database."
        ) from error


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--yes", action="store_true", help="do it, not only print the plan")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = settings.STUDY_FOLDER
        with backup.opened(options["file"]) as (unpacked, made):
            self.stdout.write(f"The backup of {made} holds {contents('archive')}.")
            if folder.exists() and database_exists():
                self.stdout.write(f"It replaces the study in {folder}, with {present_contents()}.")
            if not options["yes"]:
                self.stdout.write("Nothing was restored. Add --yes to go ahead.")
                return
            folder.mkdir(parents=True, exist_ok=True)
            open_database()
            with alone():
                if kept := backup.restore(unpacked, folder):
                    self.stdout.write(f"What was here is now in {kept}.")
        self.stdout.write("Restored. Start the server anew, then run `secondguess sync`.")
        if (published := load_published()) and not published.platform.pays:
            self.stdout.write(
                f"The ledger has {count(last_batch(), 'batch', 'batches')}. If you have paid a "
                "later one, `pay` will list its people again: compare with your records."
            )
