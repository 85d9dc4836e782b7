"""Starting a study's folder from that of its pilot."""

import filecmp
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from studyapp.design.pilots import PILOT_RECORD
from studyapp.errors import StudyError
from studyapp.folder.presets import ignore_private_files
from studyapp.folder.study import Study
from studyapp.languages import po_files
from studyapp.storage.files import replacing

#: Besides the files that study.toml names. A model's function may import its neighbours.
DESIGN_FILES = (
    *("consent.md", "DATA.md", "models", "*.py", po_files.PATTERN),
    *("explanations.jsonl", "explanations.run.json", "explanations.unused.jsonl"),
)


def start_from_pilot(folder: Path, pilot: Study) -> tuple[list[str], list[str]]:
    """Fill `folder` with the pilot's design and its record. Return what was written, and notes.

    study.toml comes last, so that an interrupted copy is no study, and can be run again.
    """
    if folder.is_file():
        raise StudyError(f"{folder} is a file. Give a folder for the study.")
    if (folder / "study.toml").exists():
        raise StudyError(f"{folder} already holds a study.toml. Choose another folder.")
    names, notes = design_files(pilot), files_left_behind(folder, pilot)
    for name in names:
        if (there := folder / name).exists() and not filecmp.cmp(pilot.folder / name, there, False):
            raise StudyError(f"{there} differs from the pilot's. Choose another folder.")
    with tempfile.TemporaryDirectory() as scratch:
        notes += ask_for_record(pilot, record := Path(scratch) / PILOT_RECORD)
        copy(record, folder / PILOT_RECORD, mode=0o600)
    ignore_private_files(folder / ".gitignore")
    for name in [*names, Path("study.toml")]:
        copy(pilot.folder / name, folder / name)
    return ["study.toml", *sorted({name.parts[0] for name in names})], notes


def ask_for_record(pilot: Study, path: Path) -> list[str]:
    """Have the pilot write its record, and return its notes.

    A process opens one study's database. `status` also knows how to reach it on a host.
    """
    command = ["status", "--study", str(pilot.folder.resolve()), "--pilot-record", str(path)]
    # From the package's own parent, so that no file of the user's can shadow a module.
    done = subprocess.run(
        [sys.executable, "-m", "studyapp", *command],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode:
        why = done.stderr.strip().replace("CommandError: ", "")
        raise StudyError(f"{pilot.folder} cannot serve as a pilot, so nothing was written. {why}")
    return [line.removeprefix("Warning: ") for line in done.stderr.splitlines()]


def named_locations(study: Study) -> Iterator[str]:
    """Yield each value of study.toml that may be a path. Some are names on a hub."""
    locations = [study.file.study.protocol]
    for dataset in study.file.datasets.values():
        locations += [dataset.train, dataset.dev, dataset.test, dataset.hub]
    for model in study.file.models.values():
        locations += [model.base, *model.checkpoints.values()]
        locations.append(model.function and model.function.rpartition(":")[0])
    return filter(None, dict.fromkeys(locations))


def is_inside(location: str) -> bool:
    path = Path(os.path.normpath(Path(location).expanduser()))
    return bool(path.parts) and not path.anchor and path.parts[0] != ".."


def design_files(pilot: Study) -> list[Path]:
    """List the files to copy besides study.toml, relative to the pilot's folder."""
    paths = [path for pattern in DESIGN_FILES for path in pilot.folder.glob(pattern)]
    paths += [pilot.path(location) for location in named_locations(pilot) if is_inside(location)]
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return sorted({file.relative_to(pilot.folder) for file in files})


def files_left_behind(folder: Path, pilot: Study) -> list[str]:
    """Note each file outside the pilot's folder that the same path would miss from `folder`."""
    new, notes = Study(folder, pilot.file), []
    for location in named_locations(pilot):
        path = pilot.path(location).resolve()
        if not is_inside(location) and path.exists() and path != new.path(location).resolve():
            notes.append(
                f"study.toml names {location}, outside its folder, and from {folder} that no "
                f"longer leads to {path}. Copy it there, or put the study beside the pilot."
            )
    return notes


def copy(source: Path, target: Path, mode: int = 0o666) -> None:
    with replacing(target) as draft:
        draft.touch(mode=mode)
        shutil.copyfile(source, draft)
