from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import Published, changing_published
from studyapp.errors import StudyError
from studyapp.folder.own_sheets import PAYMENTS
from studyapp.management.base import StudyCommand
from studyapp.money import paying, returns, statement
from studyapp.money.adjustment import Adjustment
from studyapp.money.ledger import last_batch
from studyapp.money.owed import Due, debts
from studyapp.recruiting.sync import fetch
from studyapp.words import count, some


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--yes", action="store_true", help="do it, not only print the plan")
        parser.add_argument(
            "--request-returns",
            action="store_true",
            help="Prolific: ask for the return of submissions that have no finished work",
        )
        parser.add_argument(
            "--resend-unknown",
            action="store_true",
            help="send again a bonus in doubt that the platform has not shown for an hour",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with changing_published() as stored:
            self.warn_of_unused_keys(stored)
            submissions = fetch(stored).submissions
            if not stored.platform.pays:
                self.read_sheet(stored)
            adjustment, yes = Adjustment.of(stored, self.study.file), options["yes"]
            for line in adjustment.describe():
                self.stdout.write(line)
            adjustment.check()
            study = adjustment.after

            owed = paying.checked_debts(study, resend_unknown=yes and options["resend_unknown"])
            dues = paying.within_budget(study, owed.due)
            problems = owed.unchecked + statement.over_budget(study, owed.due[len(dues) :])
            asks = returns.returns_to_request(
                study, submissions, without_work=options["request_returns"]
            )
            if not owed.due and not owed.unchecked:
                self.stdout.write("Nothing is due.")
            if options["request_returns"] and not asks:
                self.stdout.write("There is no submission whose return is still to be asked for.")
            if not yes:
                self.print_plan(study, dues, list(asks), bool(adjustment.changes()))
            elif study.platform.pays:
                problems += self.pay(study, dues, asks)
            else:
                self.hand_over(study, dues)

            if yes and not problems:
                adjustment.store()
            elif yes and adjustment.changes():
                problems.append(
                    "The server keeps the earlier settings until a `pay --yes` succeeds."
                )
            for note in statement.loose_ends(study, debts(study)):
                self.stdout.write(note)
        if problems:
            raise StudyError("\n".join(problems))

    def read_sheet(self, study: Published) -> None:
        from studyapp.money.sheet import learn_lost_batches

        for note in learn_lost_batches(study, self.study.folder):
            self.stdout.write(note)

    def print_plan(self, study: Published, dues: list[Due], asks: list[str], adjusts: bool) -> None:
        if dues:
            self.stdout.write(f"Due for {statement.summed(study, dues)}.")
            if not study.platform.pays:
                self.stdout.write(statement.by_person(study, dues))
        if asks:
            self.stdout.write(
                f"To ask for the return of {count(len(asks), 'submission')}: {some(asks)}."
            )
        if dues or asks or adjusts:
            self.stdout.write("Nothing was paid. Add --yes to go ahead.")

    def pay(self, study: Published, dues: list[Due], asks: dict[str, str]) -> list[str]:
        outcome = paying.pay_on_platform(study, dues)
        if outcome.paid:
            self.stdout.write(f"Paid {statement.summed(study, outcome.paid)}.")
        asked, failures = returns.request_returns(study, asks)
        if asked:
            self.stdout.write(
                f"Asked for the return of {count(len(asked), 'submission')}: {some(asked)}. Each "
                "keeps its place until it is returned."
            )
        if not (failures := outcome.problems + failures):
            return []
        return [*failures[:10], "Not everything was done. It is safe to run pay again."]

    def hand_over(self, study: Published, dues: list[Due]) -> None:
        from studyapp.money.sheet import add_batches, record_batch

        batch = record_batch(study, dues)
        sheet = self.study.folder / PAYMENTS
        if earlier := [str(n) for n in add_batches(study, self.study.folder) if n != batch]:
            self.stdout.write(
                f"{sheet} lacked batch {some(earlier)}, which is now in it. See that it is paid, "
                "and only once."
            )
        if dues:
            self.stdout.write(
                f"Batch {batch} of {sheet} is for {statement.summed(study, dues)}. No money has "
                "moved: pay that batch yourself. It will not come up as due again."
            )
        elif latest := last_batch():
            # The run that recorded it may have failed before it could say so.
            self.stdout.write(f"Batch {latest} is the last in {sheet}. See that you have paid it.")
