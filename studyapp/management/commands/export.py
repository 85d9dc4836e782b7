from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import require_published
from studyapp.management.base import StudyCommand
from studyapp.results.export import export, files_for, stored_count


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--out",
            type=Path,
            metavar="FILE",
            help="only answers.csv, or the five questions' annotations.csv, to this path",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study = require_published()
        files = files_for(study.terms, self.study.folder, options["out"])
        export(study, files)
        paths = " and ".join(str(path) for _, path in files)
        self.stdout.write(f"Wrote {stored_count(study.terms)} to {paths}.")
