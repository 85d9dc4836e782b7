"""Files that are written whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

DRAFT, IN_USE = ".draft-", ".in-use"


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Yield a private temporary folder, locked so that it is not taken for an abandoned one."""
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=DRAFT) as name,
        FileLock(Path(name) / IN_USE),
    ):
        yield Path(name)


def remove_abandoned_drafts(parent: Path) -> None:
    for folder in parent.glob(f"{DRAFT}*/"):
        with suppress(Timeout):
            FileLock(folder / IN_USE).acquire(blocking=False).lock.release()
            shutil.rmtree(folder)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_folder(path.parent) as folder:
        draft = folder / path.name
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
