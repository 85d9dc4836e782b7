from typing import Any

from django.core.management.base import CommandParser

from studyapp.management.base import StudyCommand
from studyapp.words import duration


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--restart",
            action="store_true",
            help="train again each model whose settings or texts have changed",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.jobs.training.job import train_study

        for fitting, training in train_study(self.study, self.warn, restart=options["restart"]):
            accuracies = training.dev_accuracies
            detail = f"after epoch {training.best_epoch} of {len(accuracies)}"
            if training.dev_f1 is not None:
                detail = f"and F1 {training.dev_f1:.1%}"
            self.stdout.write(
                f"{fitting.model} on {fitting.dataset}: dev accuracy {max(accuracies):.1%} "
                f"{detail}, from {training.rows:,} texts in {duration(training.seconds)} "
                f"({training.hardware}). It is in {fitting.folder}."
            )
