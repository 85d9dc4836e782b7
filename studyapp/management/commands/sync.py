from collections import Counter
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import changing_published
from studyapp.management.base import StudyCommand
from studyapp.models import Failure
from studyapp.money.forecast import forecast
from studyapp.money.statement import loose_ends, over_budget, withdrawals
from studyapp.recruiting.advice import recruiting_advice
from studyapp.recruiting.failures import clear_failure, failure_notes
from studyapp.recruiting.publishing import repair
from studyapp.recruiting.sync import fetch


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--accept-unknown-work",
            action="store_true",
            help="go on although the platform shows finished work that this database lacks",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with changing_published() as study:
            if not study.platform.pays:
                self.stdout.write("A link study has no platform to reconcile with.")
                return
            state_before = study.design.state
            record = fetch(study, accept_unknown_work=options["accept_unknown_work"])
            statuses = Counter(submission.status for submission in record.submissions)
            shown = ", ".join(f"{number:,} {status}" for status, number in statuses.items())
            self.stdout.write(f"The platform shows {shown or 'no submissions'}.")
            if study.design.state != state_before:
                self.stdout.write("The study was stopped on the platform, and is now closed here.")
            done = repair(study, record)
            figures = forecast(study)
            if not figures.debts.due:
                clear_failure(Failure.Work.PAYING)
            notes = done + failure_notes() + recruiting_advice(study, figures)
            notes += over_budget(study, figures) + withdrawals(study)
            for note in notes + loose_ends(study, figures.debts):
                self.stdout.write(note)
