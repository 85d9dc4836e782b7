from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import require_published
from studyapp.management.base import StudyCommand
from studyapp.models import Participant
from studyapp.results.export import export, files_for, safe_to_write, stored_count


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
        people = set(Participant.objects.values_list("pseudonym", flat=True))
        files, warnings = safe_to_write(
            files_for(study.terms, self.study.folder, options["out"]), people
        )
        for warning in warnings:
            self.warn(warning)
        export(study, files)
        paths = " and ".join(str(path) for _, path in files)
        self.stdout.write(f"Wrote {stored_count(study.terms)} to {paths}.")
