from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import Published, changing_published, require_published
from studyapp.errors import StudyError
from studyapp.folder.own_sheets import PAYMENTS
from studyapp.management.base import StudyCommand
from studyapp.models import Attempt, Failure
from studyapp.money import paying, returns, statement
from studyapp.money.adjustment import Adjustment, store_a_lower_bonus
from studyapp.money.forecast import Forecast, forecast
from studyapp.money.ledger import last_batch, quote_bonuses
from studyapp.money.owed import Due, debts, pay_for_finishing
from studyapp.money.paying_anyway import forecast_if_paid, restore_pay, withdrawn_attempts
from studyapp.recruiting.failures import note_failure, remembering_failure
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
        parser.add_argument(
            "--withdrawn",
            action="append",
            metavar="ID",
            help="Prolific: also pay this finisher who withdrew, who stays out of the analysis",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        yes = options["yes"]
        with changing_published() as stored:
            self.warn_of_unused_keys(stored)
            if yes:
                stored, lines = store_a_lower_bonus(stored, self.study.file)
                self.write(lines)
            submissions = fetch(stored).submissions
            if not stored.platform.pays:
                self.read_sheet(stored)
            adjustment = self.checked_adjustment(stored)
            study = adjustment.after
            self.withdrawn = withdrawn_attempts(options["withdrawn"] or [])
            if self.withdrawn:
                self.write([self.work_of(study, attempt) for attempt in self.withdrawn])
                restore_pay(study, self.withdrawn, store=yes)
            asks = returns.returns_to_request(
                study, submissions, without_work=options["request_returns"]
            )
            if options["request_returns"] and not asks:
                self.stdout.write("There is no submission whose return is still to be asked for.")
            if yes:
                problems = self.carry_out(adjustment, asks, options["resend_unknown"])
            else:
                dues, problems = self.dues_to_pay(study, resend_unknown=False)
                self.print_plan(study, dues, list(asks), bool(adjustment.changes()))

            figures = self.figures(study)
            problems += statement.over_budget(study, figures)
            if yes and not problems:
                adjustment.store()
            elif yes and study.rules.pay.bonus > stored.rules.pay.bonus:
                problems.append("The server keeps the earlier bonus until a `pay --yes` succeeds.")
                study = require_published()
                figures = forecast(study)
            self.write(statement.withdrawals(study) + statement.loose_ends(study, figures.debts))
            self.stdout.write(statement.outlook(study, figures))
        if problems:
            raise StudyError("\n".join(problems))

    def write(self, lines: list[str]) -> None:
        for line in lines:
            self.stdout.write(line)

    def work_of(self, study: Published, attempt: Attempt) -> str:
        pay = study.money(pay_for_finishing(attempt, study.terms) + attempt.answer_bonus)
        return f"{attempt.participant.worker} withdrew, and their work comes to {pay}."

    def figures(self, study: Published) -> Forecast:
        """Return the forecast, with the pay that `--withdrawn` adds even if it is only a plan."""
        return forecast_if_paid(study, self.withdrawn) if self.withdrawn else forecast(study)

    def checked_adjustment(self, stored: Published) -> Adjustment:
        adjustment = Adjustment.of(stored, self.study.file)
        if adjustment.changes():
            quote_bonuses(adjustment.after, debts(adjustment.after))
        self.write(adjustment.describe())
        adjustment.check()
        return adjustment

    def dues_to_pay(self, study: Published, *, resend_unknown: bool) -> tuple[list[Due], list[str]]:
        """Return what can be paid now, and why the platform would not vouch for other bonuses."""
        unchecked = paying.check_bonuses(study, resend_unknown=resend_unknown)
        figures = self.figures(study)
        if not figures.debts.due:
            self.stdout.write("Nothing is due.")
        dues = [due for due in figures.payable if due.attempt.pk not in unchecked]
        return dues, list(unchecked.values())

    def carry_out(self, adjustment: Adjustment, asks: dict[str, str], resend: bool) -> list[str]:
        """Pay what is due and ask for the returns. Return the problems, which `status` repeats."""
        study = adjustment.after
        adjustment.store_all_but_a_higher_bonus()
        with remembering_failure(Failure.Work.PAYING):
            dues, problems = self.dues_to_pay(study, resend_unknown=resend)
            if study.platform.pays:
                problems += self.pay(study, dues, asks)
            else:
                self.hand_over(study, dues)
        if problems:
            note_failure(Failure.Work.PAYING, problems[0])
        return problems

    def read_sheet(self, study: Published) -> None:
        from studyapp.money.sheet import learn_lost_batches

        self.write(learn_lost_batches(study, self.study.folder))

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
