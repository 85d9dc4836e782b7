from typing import Any

from django.core.management.base import CommandParser

from studyapp.design import ethics_stamp
from studyapp.design.consent import consent_fault, written_consent
from studyapp.design.draft import Draft, draft_design
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        either = parser.add_mutually_exclusive_group()
        either.add_argument(
            "--amend", action="store_true", help="after a change, write a version beside the last"
        )
        either.add_argument(
            "--ethics-only", action="store_true", help="write only the ethics board's document"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.preregistering import ethics
        from studyapp.preregistering.versions import write_page

        draft, path = draft_design(self.study), self.study.folder / ethics_stamp.NAME
        for_the_board = ethics.ethics_page(self.study, draft)
        if not options["ethics_only"]:
            self.preregister(draft, options["amend"])
        write_page(path, for_the_board)
        self.stdout.write(
            f"Wrote {path} for an ethics board: pay, what is stored, and the screens."
        )
        if unfit := consent_fault(written_consent(self.study)):
            self.warn(f"before a board reads it: {unfit}")

    def preregister(self, draft: Draft, amend: bool) -> None:
        from studyapp.preregistering.versions import preregister

        version, is_new = preregister(self.study, draft, amend=amend)
        path = self.study.folder / version.document
        if not is_new:
            self.stdout.write(f"{path} was written {version.when}, and still describes the study.")
            return
        self.stdout.write(
            f"Wrote {path}, for design {version.design.hash[:12]}. File it with a registry, such "
            "as AsPredicted or OSF: only that proves its date."
        )
        if version.people:
            self.warn(f"it says that it was written {version.when}, and so will the report.")
