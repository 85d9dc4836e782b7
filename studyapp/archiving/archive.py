"""Writing the zip. Its report is made from its other files, and so can hold nothing more."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from django.template.loader import render_to_string

from analysis.vocabulary import WITHHELD
from studyapp.archiving.answers import answer_files
from studyapp.archiving.members import members
from studyapp.design.draft import draft_design
from studyapp.design.published import find_published
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.results.answer_files import AnswerFile
from studyapp.results.background import background_of
from studyapp.results.progress import is_over
from studyapp.results.report import analyze_file
from studyapp.storage.files import replacing


@dataclass(frozen=True)
class Written:
    people: int
    has_simulated: bool
    warnings: list[str]


def archive(study: Study, path: Path, *, with_texts: bool) -> Written:
    if path.exists():
        raise StudyError(f"{path} exists already. Move it, or give another FILE.")
    published = find_published()
    files = answer_files(study, published)
    known = background_of(files[0], study.folder, None)
    frozen = known.facts.design_hash
    if not published and frozen and frozen != draft_design(study).hash:
        raise StudyError(
            f"The study's files have changed since it was published, and {study.folder} has no "
            "database to say how they were. Put them back, or run this where the study was served."
        )
    # A fault in a user's file must be named there, and not in the copy that the report reads.
    rows = files[0].table if published else files[0].checked(known.protocol)
    has_simulated = "simulated" in rows and bool(rows["simulated"].isin([True, "true"]).any())
    contents, answers = members(study, published, files, known, with_texts)
    context = {"names": list(contents), "simulated": has_simulated, "withheld": WITHHELD}
    contents["README.md"] = render_to_string("documents/archive.md", context) + "\n"
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in contents.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(text.encode())
        analyze_file(AnswerFile(folder / files[0].path.name, answers), folder / "report", folder)
        report = [f"report/{file.name}" for file in (folder / "report").iterdir()]
        with (
            replacing(path) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as zipped,
        ):
            for name in [*sorted(contents), *sorted(report)]:
                zipped.write(folder / name, name)
    warnings = known.warnings
    if published and not is_over(published):
        warnings.append("the study is still open, so later answers will not be in this archive.")
    return Written(rows["participant"].nunique(), has_simulated, warnings)
