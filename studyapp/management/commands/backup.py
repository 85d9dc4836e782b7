from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.published import require_published
from studyapp.maintenance.backup import backup, new_backup_path
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=Path, metavar="FILE", help="default: backups/TIME.zip"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        require_published()
        path = options["file"] or new_backup_path(self.study.folder)
        backup(self.study.folder, path)
        self.stdout.write(f"Wrote {path}. It holds participants' ids, so keep it private.")
