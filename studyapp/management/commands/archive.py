from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.management.base import StudyCommand
from studyapp.words import count


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=Path, metavar="FILE", help="default: archive.zip"
        )
        parser.add_argument(
            "--without-texts", action="store_true", help="for texts that you may not pass on"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.archiving.archive import archive

        path = options["file"] or self.study.folder / "archive.zip"
        written = archive(self.study, path, with_texts=not options["without_texts"])
        for warning in written.warnings:
            self.warn(warning)
        self.stdout.write(
            f"Wrote {path}, with the answers of {count(written.people, 'participant')} under "
            "pseudonyms. It holds no platform id, comment or free-text answer."
        )
        if written.has_simulated:
            self.stdout.write("It holds simulated answers, which are marked as such.")
        self.stdout.write(
            "The texts are left out."
            if options["without_texts"]
            else "If you may not pass the texts on, make it again with --without-texts."
        )
