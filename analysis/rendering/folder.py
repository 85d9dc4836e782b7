"""A report's files, and their arrival in a folder: all of them or none."""

import io
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis.rendering.blocks import MAIN_PAGE, Report
from analysis.rendering.figures import rendered
from analysis.rendering.latex import latex
from analysis.rendering.page import page
from analysis.spreadsheet import write_csv

LISTING = ".files"


def illustrated(report: Report) -> Report:
    """Return the report with its figures drawn, and a note if a script had no font."""
    drawn = {figure.name: rendered(figure, report.simulated) for figure in report.figures}
    images = {name: image for name, image in drawn.items() if image}
    notes = list(report.notes)
    if lacking := sorted({c for image in images.values() for c in image.lacking}):
        notes.append(
            f"No installed font has {' '.join(lacking[:8])}{' …' if lacking[8:] else ''}, so the "
            "PDF figures show boxes there. Install one for that script, such as Noto Sans, and "
            "write the report again."
        )
    return replace(report, images=images, notes=notes)


def files(report: Report, name: str = MAIN_PAGE) -> dict[str, bytes | None]:
    """Map each file's name to its content, or to None if an earlier report's must be removed."""
    contents: dict[str, bytes | None] = {}
    for table in report.tables:
        csv = io.StringIO()
        write_csv(table.data.assign(simulated=True) if report.simulated else table.data, csv)
        contents[f"{table.name}.csv"] = csv.getvalue().encode()
        tex = latex(table, report.simulated).encode() if table.grid.rows else None
        contents[f"{table.name}.tex"] = tex
    for figure in report.figures:
        image = report.images.get(figure.name)
        contents[f"{figure.name}.pdf"] = image.pdf if image else None
    return contents | {name: page(report).encode()}


def listed_files(out: Path) -> list[str]:
    """List the tables and figures of the report in `out`."""
    listing = out / LISTING
    names = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
    return [name for name in names if re.fullmatch(r"[\w-]+\.(csv|tex|pdf|R)", name)]


def with_stale_removed(contents: dict[str, bytes | None], out: Path) -> dict[str, bytes | None]:
    """Add the list of this report's files, and mark the last report's others for removal."""
    written = "".join(f"{name}\n" for name, content in contents.items() if content is not None)
    return dict.fromkeys(listed_files(out)) | {LISTING: written.encode()} | contents


def save(contents: Mapping[str, bytes | None], out: Path) -> None:
    """Replace the named files in `out`, and no others."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out, prefix=".writing-") as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            for name, content in contents.items():
                if content is not None:
                    (new / name).write_bytes(content)
                if (out / name).exists():
                    shutil.copy2(out / name, old / name)
            swap(list(contents), new, old, out)
    except OSError as error:
        raise ValueError(
            f"{out}: the report cannot be written ({error}); close any program that has its files "
            "open, or choose another folder"
        ) from error


def swap(names: list[str], new: Path, old: Path, out: Path) -> None:
    def bring(source: Path, name: str) -> None:
        if (source / name).exists():
            (source / name).replace(out / name)
        else:
            (out / name).unlink(missing_ok=True)

    done = []
    try:
        for name in names:
            bring(new, name)
            done.append(name)
    except BaseException:
        for name in done:
            bring(old, name)
        raise
