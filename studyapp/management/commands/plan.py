import math
from typing import Any

from django.core.management.base import CommandParser

from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--detect",
            type=float,
            metavar="POINTS",
            help="find the cheapest design that detects this in the primary comparison; "
            "for a mean or a time, in hundredths of a standard deviation; for an equivalence, "
            "the margin",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.design.planning.detection import advice
        from studyapp.design.planning.plan import make_plan, overview, warnings

        plan, wanted = make_plan(self.study), options["detect"]
        if wanted is not None:
            most = math.floor(100 * plan.size.forecast.largest_effect)
            if not 1 <= wanted < most + 1:
                raise StudyError(f"--detect takes percentage points from 1 to {most}, such as 5.")
            self.stdout.write(advice(plan.size, wanted / 100))
            return
        self.warn_of_unused_keys()
        self.stdout.write(overview(self.study, plan))
        for warning in warnings(self.study, plan):
            self.stdout.write(f"\nWarning: {warning}")
