from typing import Any

from django.core.management.base import CommandParser
from django.db import DatabaseError

from studyapp.design.freeze import changed_skips
from studyapp.design.published import find_published
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.recruiting.launch import refuse_once_open


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to work on")
        parser.add_argument(
            "--restart",
            action="store_true",
            help="begin again; the present file is kept as explanations.oldN.jsonl",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.jobs.explaining import explain_study, load_explanations
        from studyapp.jobs.explaining.one_label import one_label_warnings
        from studyapp.jobs.explaining.replacements import skipped_for
        from studyapp.jobs.explaining.unanswered import faint_label_warnings

        if self.study.file.explain.skip or self.study.explanations_unused.exists():
            self.refuse_skips_once_open()
        run = explain_study(self.study, cluster=options["cluster"], restart=options["restart"])
        for each in run.calibrations:
            pair = f"{each.model} on {each.dataset}"
            ece = ""
            if each.ece_before is not None:
                ece = f", ECE {each.ece_before:.3f} before and {each.ece_after:.3f} after"
            measured = (
                f", accuracy {each.accuracy:.1%}{ece}, on {each.n:,} dev texts" if each.n else ""
            )
            self.stdout.write(f"{pair}: temperature {each.temperature:g}{measured}.")
            for warning in each.warnings:
                self.stderr.write(f"Warning: {pair}: {warning}.")
        for warning in run.warnings:
            self.stderr.write(f"Warning: {warning}.")
        records = load_explanations(self.study)
        for warning in (*one_label_warnings(records), *faint_label_warnings(records)):
            self.warn(warning)
        texts = sum(map(len, (run.examples or {}).values()))
        self.stdout.write(
            f"{self.study.explanations} holds {texts:,} texts. {run.describe_replaced()}"
        )
        for record in {record.text_id: record for record in records}.values():
            if skipped := skipped_for(record.provenance):
                self.stdout.write(f"Skipped {', '.join(skipped)}. In its place: {record.text_id}.")

    def refuse_skips_once_open(self) -> None:
        try:
            published = find_published()
        except (StudyError, DatabaseError):
            # The database is on the server, where `publish` refuses changed items in any case.
            return
        if published:
            refuse_once_open(published, changed_skips(self.study.file.explain.skip))
