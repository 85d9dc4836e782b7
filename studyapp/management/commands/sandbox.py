import time
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from hits.sandbox import Sandbox
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8001, metavar="N", help="default: 8001")
        parser.add_argument(
            "--currency",
            type=str.upper,
            choices=["USD", "GBP"],
            help="of the Prolific workspace; without it, this study's, or else USD",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with Sandbox(options["port"]) as sandbox, suppress(KeyboardInterrupt):
            with suppress(StudyError):
                sandbox.currency = self.study.file.pay.currency
            sandbox.currency = options["currency"] or sandbox.currency
            self.stdout.write(
                f"Open {sandbox.url} to take part as a worker would. No real money moves.\n"
                "To publish here, set one of these under [recruit] in a copy of your study:\n\n"
                f'  platform = "mturk"\n  endpoint_url = "{sandbox.url}"\n\n'
                f'  platform = "prolific"\n  endpoint_url = "{sandbox.prolific_url}"\n\n'
                f"The Prolific workspace pays in {sandbox.currency}; --currency changes that.\n"
                "Ctrl-C stops the stand-ins, and they forget everything."
            )
            self.stdout.flush()
            while True:
                time.sleep(60)
