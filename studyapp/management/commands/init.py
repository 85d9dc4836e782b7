from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.pilots import PILOT_RECORD, read_pilots
from studyapp.design.planning.summary import pilot_rows
from studyapp.errors import StudyError
from studyapp.folder.presets import PRESETS, write_preset
from studyapp.folder.study import load_study
from studyapp.management.base import StudyCommand
from studyapp.piloting.main_study import start_from_pilot
from studyapp.words import aligned, as_argument


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path)
        source = parser.add_mutually_exclusive_group()
        source.add_argument(
            "--preset",
            type=str.lower,
            choices=list(PRESETS),
            help="the design to start from (default: controlled)",
        )
        source.add_argument(
            "--from",
            dest="pilot",
            metavar="PILOT",
            type=Path,
            help="start from a closed pilot's folder, and keep its people out",
        )

    def from_pilot(self, folder: Path, pilot: Path) -> None:
        if not (pilot / "study.toml").is_file():
            raise StudyError(f"{pilot} holds no study.toml. Give --from the pilot's folder.")
        names, notes = start_from_pilot(folder, load_study(pilot))
        self.stdout.write(f"Copied {', '.join(names)} to {folder}, and wrote {PILOT_RECORD}.\n\n")
        self.stdout.write(aligned(pilot_rows(read_pilots(load_study(folder)))) + "\n\n")
        for note in notes:
            self.warn(note)
        self.stdout.write(
            "[pay] budget must cover the pilot too. Edit study.toml if need be, then:\n\n"
            f"  cd {as_argument(folder)}\n  secondguess plan"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["folder"]
        if options["pilot"]:
            self.from_pilot(folder, options["pilot"])
            return
        written = write_preset(folder, options["preset"] or "controlled")
        names = ", ".join(path.name for path in written) or "nothing new"
        models = load_study(folder).file.models.values()
        first = "train" if any(model.base or model.forest for model in models) else "plan"
        self.stdout.write(
            f"Wrote {names} in {folder}.\n"
            "Edit study.toml, fill in consent.md, then:\n\n"
            f"  cd {as_argument(folder)}\n  secondguess {first}\n  secondguess explain"
        )
