from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import require_published
from studyapp.errors import StudyError
from studyapp.maintenance.forget import find_participant, finish_forgetting, forget, still_owed
from studyapp.management.base import StudyCommand
from studyapp.results.export import stored_count
from studyapp.storage.database import alone
from studyapp.storage.ownership import original_of


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("who", metavar="ID", help="their id on the platform, or pseudonym")
        parser.add_argument("--yes", action="store_true", help="do it, not only print the plan")

    def handle(self, *args: Any, **options: Any) -> None:
        published = require_published()
        if original := original_of(published.design):
            self.warn(f"this is a copy. Run `forget` in {original} too, which keeps their data.")
        with alone():
            name = options["who"].strip()
            if (person := find_participant(name)) is None:
                if options["yes"] and finish_forgetting(self.study, name):
                    self.stdout.write("Erased from payments.csv, the only place that named them.")
                    return
                done = " If a `forget` was interrupted, it is now finished." * options["yes"]
                raise StudyError(f"No participant has the id or pseudonym {name!r}.{done}")
            answers = stored_count(published.terms, attempt__participant=person)
            self.stdout.write(f"{person.worker} ({person.pseudonym}) has {answers}.")
            if owed := still_owed(published, person):
                self.warn(f"they are owed {published.money(owed)}, which `pay` cannot send after.")
            if not options["yes"]:
                self.stdout.write("Nothing was erased. Add --yes to go ahead.")
                return
            forget(self.study, published, person)
        self.stdout.write(
            "Erased, and their places are open again. If the report in report/ listed them, it is "
            "removed: `analyze` writes it again. Backups, archives and copies of the answers or "
            "the report made earlier still hold their data: make those anew."
        )
