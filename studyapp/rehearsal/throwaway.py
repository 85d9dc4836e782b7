"""Running a rehearsal on a throwaway database."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from studyapp.design.draft import draft_design
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.rehearsal.effects import check_effects, described
from studyapp.results.export import files_for, people_in, safe_to_write
from studyapp.storage.files import replacing

#: With fewer to be answered, a rehearsal is over by the time that a second process has started.
TEXTS_FOR_TWO_CORES = 80


def rehearse(
    study: Study,
    out: Path | None = None,
    *,
    platform: str | None = None,
    effects: Mapping[str, float] | None = None,
    seed: int | None = None,
    people: int | None = None,
) -> tuple[str, list[Path]]:
    """Write simulated answers as `export` would. Return an account of the run, and the files.

    With `people`, the rehearsal ends once that many have taken part.
    """
    if people is not None and people < 1:
        raise StudyError("--people takes a number from 1, as in --people 20.")
    draft = draft_design(study)
    check_effects(draft, effects or {})
    files, _ = safe_to_write(files_for(draft.terms, study.folder, out))
    with tempfile.TemporaryDirectory(prefix="rehearsal-") as name:
        script = {
            "source": str(study.folder.resolve()),
            "platform": platform or study.file.recruit.platform,
            "effects": dict(effects or {}),
            "seed": study.file.study.seed if seed is None else seed,
            "people": people,
            "on_two_cores": is_for_two_cores(draft.terms, people),
        }
        account = perform(Path(name), script)
        for table, path in files:
            refuse_to_overwrite(path)
            with replacing(path) as target:
                shutil.copy(Path(name) / f"{table.name}.csv", target)
    for effect, points in (effects or {}).items():
        account += described(draft.terms.protocol, effect, points) + "\n"
    return account, [path for _, path in files]


def is_for_two_cores(terms: Terms, people: int | None) -> bool:
    # Chats stay in one process, which counts the requests to their models.
    if terms.rules.chat_models or os.cpu_count() == 1:
        return False
    return sittings_for(terms, people) * terms.sitting_size >= TEXTS_FOR_TWO_CORES


def sittings_for(terms: Terms, people: int | None) -> int:
    """Return the most sittings that so many people can fill, or without a number, all of them."""
    if people and terms.sittings_per_person:
        return min(terms.sittings, people * terms.sittings_per_person)
    return terms.sittings


def refuse_to_overwrite(out: Path) -> None:
    if people_in(out):
        raise StudyError(f"{out} holds people's answers. Rehearse with --out FILE instead.")


def perform(folder: Path, script: Mapping[str, object]) -> str:
    """Rehearse in another process, whose settings cannot name the real database or a token."""
    private = ("DATABASE_URL", "PROLIFIC_", "AWS_")
    environment = {name: v for name, v in os.environ.items() if not name.startswith(private)}
    environment |= {"SECONDGUESS_STUDY": str(folder), "PYTHONUTF8": "1"}
    # From the package's own parent, so that no file of the user's can shadow a module.
    with subprocess.Popen(
        [sys.executable, "-m", "studyapp.rehearsal", json.dumps(script)],
        cwd=Path(__file__).parents[2],
        env=environment,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            account, _ = process.communicate()
        except KeyboardInterrupt:
            process.kill()
            # Its output ends only when its second process has too, and has let go of the folder.
            process.communicate()
            raise
    if process.returncode:
        raise StudyError(f"The rehearsal failed. {account.strip()}")
    return account
