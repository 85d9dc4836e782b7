from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.freeze import changed_rules
from studyapp.design.published import Published, require_published
from studyapp.design.rules import Rules
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.money import paying, statement
from studyapp.money.ledger import last_batch
from studyapp.money.owed import Due, debts
from studyapp.storage.database import alone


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
        study, yes = require_published(self.study), options["yes"]
        for change in changed_rules(study.rules, Rules.of(self.study.file)):
            self.warn(f"{change}, but pay keeps to the frozen design.")
        with alone():
            owed = paying.current_debts(study, resend_unknown=yes and options["resend_unknown"])
            dues = paying.within_budget(study, owed.due)
            problems = owed.unchecked + statement.over_budget(study, owed.due[len(dues) :])
            if not owed.due and not owed.unchecked:
                self.stdout.write("Nothing is due.")
            if not yes:
                self.print_plan(study, dues)
            elif study.platform.pays:
                problems += self.pay(study, dues, options["request_returns"])
            else:
                self.hand_over(study, dues)
            for note in statement.loose_ends(study, debts(study.terms)):
                self.stdout.write(note)
        if problems:
            raise StudyError("\n".join(problems))

    def print_plan(self, study: Published, dues: list[Due]) -> None:
        if dues:
            self.stdout.write(f"Due for {statement.summed(study, dues)}.")
            if not study.platform.pays:
                self.stdout.write(statement.by_person(study, dues))
            self.stdout.write("Nothing was paid. Add --yes to go ahead.")

    def pay(self, study: Published, dues: list[Due], request_returns: bool) -> list[str]:
        study.save_adjustments()
        outcome = paying.pay_on_platform(study, dues)
        if outcome.paid:
            self.stdout.write(f"Paid {statement.summed(study, outcome.paid)}.")
        failures = outcome.problems + paying.ask_for_returns(study, without_work=request_returns)
        if not failures:
            return []
        return [*failures[:10], f"Calls that failed: {len(failures)}. It is safe to run pay again."]

    def hand_over(self, study: Published, dues: list[Due]) -> None:
        from studyapp.money.sheet import record_batch, write_sheet

        study.save_adjustments()
        batch = record_batch(dues)
        sheet = write_sheet(study, self.study.folder)
        if dues:
            self.stdout.write(
                f"Batch {batch} of {sheet} is for {statement.summed(study, dues)}. No money has "
                "moved: pay that batch yourself. It will not come up as due again."
            )
        elif latest := last_batch():
            # The run that recorded it may have failed before it could say so.
            self.stdout.write(f"Batch {latest} is the last in {sheet}. See that you have paid it.")
