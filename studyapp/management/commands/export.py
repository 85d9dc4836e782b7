from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import require_published
from studyapp.management.base import StudyCommand
from studyapp.models import Annotation
from studyapp.results.export import export
from studyapp.words import count


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--out", type=Path, metavar="FILE", help="default: annotations.csv")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["out"] or self.study.annotations
        export(require_published(), path)
        self.stdout.write(f"Wrote {count(Annotation.objects.count(), 'annotation')} to {path}.")
