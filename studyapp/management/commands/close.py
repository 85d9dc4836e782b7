from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import changing_published
from studyapp.management.base import StudyCommand
from studyapp.recruiting.publishing import close


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--pause", action="store_true", help="until the next `publish --yes`")
        parser.add_argument(
            "--yes", action="store_true", help="not needed: `publish --reopen` undoes closing"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        # study.toml is not read, so that a slip in it cannot keep a study open.
        with changing_published() as published:
            close(published, pause=options["pause"])
        self.stdout.write(
            f"The study is {published.design.state}. People at work can still finish, so keep the "
            "server running for now, and run `secondguess pay` afterwards."
        )
