import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.folder.presets import write_preset
from studyapp.folder.study import load_study
from studyapp.management.base import StudyCommand
from studyapp.words import as_argument


def as_started() -> str:
    """Return the words that start this program, which need not be installed or on the PATH."""
    started = {"secondguess": [sys.argv[0]], "manage": [sys.executable, sys.argv[0]]}
    return " ".join(map(as_argument, started.get(Path(sys.argv[0]).stem, ["secondguess"])))


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, default="demo", metavar="DIR", help="default: demo"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.jobs.explaining import explain_study
        from studyapp.rehearsal.throwaway import refuse_to_overwrite, rehearse
        from studyapp.results.report import analyze

        folder = options["folder"]
        refuse_to_overwrite(folder / "annotations.csv")
        write_preset(folder, "demo")
        study = load_study(folder.resolve())
        self.stderr.write("Explaining 30 model-written reviews. The model downloads once.", str)
        explain_study(study)
        self.stdout.write(rehearse(study, platform="mturk")[0] + "\n")
        self.stdout.write(analyze(study.annotations, study.report, study.folder)[0])

        run, here = f"  {as_started()}", f"--study {as_argument(folder)}"
        self.stdout.write(
            f"\nThe report is {folder / 'report' / 'index.html'}\n\n"
            f"To read every page that a participant sees:\n{run} preview {here}\n"
            f"To answer them yourself at {study.file.recruit.url}, in two terminals:\n"
            f"{run} serve {here}\n{run} publish --yes {here}"
        )
