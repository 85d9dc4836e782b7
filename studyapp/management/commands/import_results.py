from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from studyapp.design.published import find_published
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.money.owed import debts
from studyapp.money.statement import loose_ends
from studyapp.storage.database import alone
from studyapp.words import count


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--map", type=Path, metavar="FILE", help="another study's columns, as TOML"
        )
        parser.add_argument(
            "--out", type=Path, metavar="FILE", help="with --map (default: annotations.csv)"
        )
        parser.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16")

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.importing.mapping import import_annotations, load_map
        from studyapp.importing.results import describe, read_results, reconcile_results

        export = read_results(options["file"], options["encoding"])
        self.stdout.write(describe(export))
        in_a_study = (settings.STUDY_FOLDER / "study.toml").exists()
        published = find_published() if in_a_study else None
        if options["map"]:
            if published and not options["out"]:
                raise StudyError(
                    "annotations.csv is for this study's own answers. Give --out FILE."
                )
            columns = load_map(options["map"])
            out = options["out"] or settings.STUDY_FOLDER / "annotations.csv"
            try:
                number = import_annotations(export, columns, out)
            except ValueError as error:
                raise StudyError(f"{options['file']}, by {options['map']}: {error}") from None
            self.stdout.write(f"{out} now holds its {count(number, 'annotation')}.")
        elif published:
            with alone():
                self.stdout.write(reconcile_results(published, export))
            for note in loose_ends(published, debts(published)):
                self.stdout.write(note)
        else:
            self.stdout.write("To turn these into annotations.csv, give --map FILE.")
