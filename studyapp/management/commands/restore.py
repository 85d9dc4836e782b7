import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import DatabaseError, connection

from studyapp.design.published import load_published
from studyapp.errors import StudyError
from studyapp.folder.own_sheets import set_aside
from studyapp.maintenance import backup
from studyapp.maintenance.restore import check_target, is_of_another_study, restore
from studyapp.management.base import StudyCommand
from studyapp.models import FrozenDesign, Payment, Trial
from studyapp.storage.database import alone, create_or_migrate, database_exists
from studyapp.storage.ownership import mark_in, original_of
from studyapp.words import count


def contents(alias: str) -> str:
    trials = count(Trial.objects.using(alias).count(), "trial")
    return f"{trials} and {count(Payment.objects.using(alias).count(), 'payment')}"


def present_contents() -> str:
    try:
        create_or_migrate()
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
        if options["yes"] and options["file"].is_file():
            folder.mkdir(parents=True, exist_ok=True)
        beside = folder if folder.exists() else Path(tempfile.gettempdir())
        with backup.opened(options["file"], beside) as (unpacked, made):
            self.stdout.write(f"The backup of {made} holds {contents('archive')}.")
            if folder.exists() and database_exists():
                present = present_contents()
                check_target(folder)
                which = "a different study" if is_of_another_study() else "the study"
                self.stdout.write(f"It replaces {which} in {folder}, with {present}.")
            archived = FrozenDesign.objects.using("archive").first()
            if archived and (original := original_of(archived)):
                self.warn(f"this study is still in {original}. Never run `pay` in both folders.")
            if (mark := mark_in(folder)) and mark.engine != connection.vendor:
                self.stdout.write(f"The study moves from {mark.engine} to {connection.vendor}.")
            if not options["yes"]:
                self.stdout.write("Nothing was restored. Add --yes to go ahead.")
                return
            create_or_migrate()
            check_target(folder)
            with alone():
                for note in set_aside(folder) if is_of_another_study() else []:
                    self.stdout.write(note)
                if replaced := restore(unpacked, folder):
                    self.stdout.write(f"What was here is now in {replaced}.")
        first = "The server is starting: now" if settings.LAPTOP_PATHS else "Start the server, then"
        self.stdout.write(f"Restored. {first} run `secondguess sync`.")
        if (published := load_published()) and not published.platform.pays:
            self.stdout.write(
                "Put your latest payments.csv in this folder before you run `pay`: it learns from "
                "that file who has been paid since."
            )
