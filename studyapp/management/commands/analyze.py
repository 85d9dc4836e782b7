import gc
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=Path, metavar="FILE", help="default: the study's answers"
        )
        parser.add_argument(
            "--out", type=Path, metavar="DIR", help="default: report, beside the answers"
        )
        parser.add_argument(
            "--protocol", type=Path, metavar="FILE", help="for answers that have no plan.json"
        )
        parser.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16")
        parser.add_argument(
            "--primary",
            nargs=3,
            metavar=("QUESTION", "FIRST", "SECOND"),
            help="with FILE, a main contrast of the five questions, such as: q1 ss loo",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.results.report import analyze, study_answers

        if options["primary"] and not options["file"]:
            raise StudyError("A study's primary contrast is [analysis] primary in study.toml.")
        file = options["file"] or study_answers(settings.STUDY_FOLDER)
        out = options["out"] or file.parent / "report"
        # At Python's default of 700, looking for cycles takes a tenth of a large report's time.
        gc.set_threshold(100_000)
        summary, warnings = analyze(
            file,
            out,
            settings.STUDY_FOLDER,
            encoding=options["encoding"],
            protocol_file=options["protocol"],
            primary=options["primary"],
        )
        for warning in warnings:
            self.warn(warning)
        self.stdout.write(f"{summary.rstrip()}\n\nThe report is {out / 'index.html'}")
