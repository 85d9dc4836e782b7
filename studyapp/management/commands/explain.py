from typing import Any

from django.core.management.base import CommandParser

from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to work on")
        parser.add_argument(
            "--restart",
            action="store_true",
            help="begin again; the present file is kept as explanations.oldN.jsonl",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.explaining import explain_study

        run = explain_study(self.study, cluster=options["cluster"], restart=options["restart"])
        for each in run.calibrations:
            pair = f"{each.model} on {each.dataset}"
            measured = (
                f", accuracy {each.accuracy:.1%}, ECE {each.ece_before:.3f} before and "
                f"{each.ece_after:.3f} after, on {each.n:,} dev texts"
                if each.n
                else ""
            )
            self.stdout.write(f"{pair}: temperature {each.temperature:g}{measured}.")
            for warning in each.warnings:
                self.stderr.write(f"Warning: {pair}: {warning}.")
        for warning in run.warnings:
            self.stderr.write(f"Warning: {warning}.")
        texts = sum(map(len, (run.examples or {}).values()))
        self.stdout.write(
            f"{self.study.explanations} holds {texts:,} texts. Replaced for lacking important or "
            f"uncertain words: {run.replaced_count:,}."
        )
