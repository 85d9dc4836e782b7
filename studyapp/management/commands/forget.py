from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from studyapp.design import analysis_plan
from studyapp.design.published import Published, find_published, require_published
from studyapp.errors import StudyError
from studyapp.maintenance.forget import (
    find_participant,
    finish_forgetting,
    forget,
    still_owed,
    unconfirmed_bonuses,
)
from studyapp.management.base import StudyCommand
from studyapp.results.export import stored_count
from studyapp.storage.database import alone
from studyapp.storage.ownership import original_of
from studyapp.words import count

ONLY_A_PLAN = "Nothing was erased. Add --yes to go ahead."
WHAT_REMAINS = (
    "If the report in report/ listed them, it is removed: `analyze` writes it again. Backups, "
    "archives and copies of the answers or the report made earlier still hold their data: make "
    "those anew."
)


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "who", metavar="ID", help="their id on the platform or in an import, or pseudonym"
        )
        parser.add_argument(
            "--file",
            type=Path,
            action="append",
            metavar="FILE",
            help="also erase them from this file, which `import_results --out` wrote",
        )
        parser.add_argument("--yes", action="store_true", help="do it, not only print the plan")

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.maintenance.forget_imported import own_files

        name, files, yes = options["who"].strip(), options["file"] or [], options["yes"]
        folder = settings.STUDY_FOLDER
        if published := find_published():
            if original := original_of(published.design):
                self.warn(
                    f"this is a copy. Run `forget` in {original} too, which keeps their data."
                )
            with alone():
                return self.in_a_study(published, name, files, yes)
        if not (files or own_files(folder)):
            require_published()
        if (folder / analysis_plan.NAME).exists():
            self.warn("the study's database is not here. Run `forget` where it was served too.")
        if not self.in_files(name, files, yes):
            raise nobody(name)
        self.stdout.write(WHAT_REMAINS if yes else ONLY_A_PLAN)

    def in_a_study(self, published: Published, name: str, files: list[Path], yes: bool) -> None:
        person = find_participant(name)
        was_in_files = self.in_files(person.worker if person else name, files, yes)
        if person:
            answers = stored_count(published.terms, attempt__participant=person)
            self.stdout.write(f"{person.worker} ({person.pseudonym}) has {answers}.")
            if owed := still_owed(published, person):
                self.warn(f"they are owed {published.money(owed)}, which `pay` cannot send after.")
            if sent := unconfirmed_bonuses(person):
                self.warn(
                    f"a bonus of {published.money(sent)} to them is in doubt. If it never arrived "
                    "they are owed it, and `pay` cannot send it after. Run `secondguess pay` first."
                )
            if yes:
                forget(self.study, published, person)
                self.stdout.write("Erased, and their places are open again.")
        elif yes and finish_forgetting(self.study, name):
            self.stdout.write("Erased from payments.csv, which still named them.")
        elif not was_in_files:
            finished = " If a `forget` was interrupted, it is now finished." if yes else ""
            raise nobody(name, finished)
        self.stdout.write(WHAT_REMAINS if yes else ONLY_A_PLAN)

    def in_files(self, name: str, files: list[Path], yes: bool) -> bool:
        """List a person's imported rows, erase them if `yes`, and return whether there were any."""
        from studyapp.maintenance.forget_imported import find_imported, forget_imported

        found = find_imported(settings.STUDY_FOLDER, name, files)
        for each in found:
            self.stdout.write(f"{each.path} has {count(each.rows, 'row')} of {each.participant}.")
        if found and yes:
            forget_imported(settings.STUDY_FOLDER, found)
            self.stdout.write(
                "Those rows are erased. If you imported them, delete them from that table too, "
                "or importing it again brings them back."
            )
        return bool(found)


def nobody(name: str, note: str = "") -> StudyError:
    return StudyError(
        f"No participant has the id or pseudonym {name!r}. If `import_results --out FILE` holds "
        f"their answers, add --file FILE.{note}"
    )
