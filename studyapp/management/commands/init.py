from pathlib import Path
from shlex import quote
from typing import Any

from django.core.management.base import CommandParser

from studyapp.folder.presets import PRESETS, write_preset
from studyapp.folder.study import load_study
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path)
        parser.add_argument(
            "--preset",
            type=str.lower,
            choices=list(PRESETS),
            default="controlled",
            help="the design to start from (default: controlled)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["folder"]
        written = write_preset(folder, options["preset"])
        names = ", ".join(path.name for path in written) or "nothing new"
        models = load_study(folder).file.models.values()
        first = "train" if any(model.base or model.forest for model in models) else "plan"
        self.stdout.write(
            f"Wrote {names} in {folder}.\n"
            "Edit study.toml, fill in consent.md, then:\n\n"
            f"  cd {quote(str(folder))}\n  secondguess {first}\n  secondguess explain"
        )
