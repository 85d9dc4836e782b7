from typing import Any

from django.core.management.base import CommandParser

from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to work on")

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis import write_diagnosis
        from studyapp.jobs.diagnosing.job import diagnose_study

        out = self.study.report
        summary = write_diagnosis(diagnose_study(self.study, cluster=options["cluster"]), out)
        self.stdout.write(f"{summary.rstrip()}\n\nThe page is {out / 'diagnosis.html'}")
