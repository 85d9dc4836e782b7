"""Running a rehearsal on a throwaway copy of the study."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from explain import write_records
from studyapp.design.draft import draft_design
from studyapp.errors import StudyError
from studyapp.explaining import load_explanations
from studyapp.folder.study import Study
from studyapp.results.export import people_in
from studyapp.storage.files import replacing

MOST_POINTS = 30


def rehearse(
    study: Study,
    out: Path,
    *,
    platform: str | None = None,
    effects: Mapping[str, float] | None = None,
    seed: int | None = None,
) -> str:
    """Write simulated annotations to `out`, and return an account of the run."""
    methods = {item.method for item in draft_design(study).items}
    for method, points in (effects or {}).items():
        if method not in methods or not abs(points) <= MOST_POINTS:
            raise StudyError(
                f"--effect takes one of {', '.join(sorted(methods))}, and -{MOST_POINTS} to "
                f"{MOST_POINTS} points, as in --effect {max(methods)}=15."
            )
    refuse_to_overwrite(out)
    with tempfile.TemporaryDirectory(prefix="rehearsal-") as name:
        copy = Study(Path(name), study.file)
        shutil.copy(study.toml, copy.toml)
        write_records(copy.explanations, load_explanations(study))
        if study.consent.exists():
            shutil.copy(study.consent, copy.consent)
        script = {
            "platform": platform or study.file.recruit.platform,
            "effects": dict(effects or {}),
            "seed": study.file.study.seed if seed is None else seed,
        }
        account = perform(copy.folder, script)
        refuse_to_overwrite(out)
        with replacing(out) as draft:
            shutil.copy(copy.annotations, draft)
    return account


def refuse_to_overwrite(out: Path) -> None:
    if people_in(out):
        raise StudyError(f"{out} holds people's answers. Rehearse with --out FILE instead.")


def perform(folder: Path, script: Mapping[str, object]) -> str:
    """In a process of its own, whose settings cannot name the real database or any real token."""
    private = ("DATABASE_URL", "PROLIFIC_", "AWS_")
    environment = {name: v for name, v in os.environ.items() if not name.startswith(private)}
    environment |= {"SECONDGUESS_STUDY": str(folder), "PYTHONUTF8": "1"}
    # From the package's own parent, so that no file of the user's can shadow a module.
    done = subprocess.run(
        [sys.executable, "-m", "studyapp.rehearsal", json.dumps(script)],
        cwd=Path(__file__).parents[2],
        env=environment,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=False,
    )
    if done.returncode:
        raise StudyError(f"The rehearsal failed. {done.stdout.strip()}")
    return done.stdout
