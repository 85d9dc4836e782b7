from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=Path, metavar="FILE", help="default: the study's annotations"
        )
        parser.add_argument(
            "--out", type=Path, metavar="DIR", help="default: report, beside the annotations"
        )
        parser.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16")
        parser.add_argument(
            "--primary",
            nargs=3,
            metavar=("QUESTION", "FIRST", "SECOND"),
            help="with FILE, the primary contrast, such as: q1 ss loo (default: Q3 against Q1)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis import Contrast, write_report
        from studyapp.results.report import analyze_study, read_annotations

        file, encoding = options["file"], options["encoding"]
        if file:
            out = options["out"] or file.parent / "report"
            primary = Contrast(*options["primary"]) if options["primary"] else None
            summary = write_report(read_annotations(file, encoding), out, primary=primary)
        elif options["primary"]:
            raise StudyError("A study's primary contrast is [analysis] primary in study.toml.")
        else:
            out = options["out"] or self.study.report
            summary, warnings = analyze_study(self.study, out, encoding)
            for warning in warnings:
                self.warn(warning)
        self.stdout.write(f"{summary.rstrip()}\n\nThe report is {out / 'index.html'}")
