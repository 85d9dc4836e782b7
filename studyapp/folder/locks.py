from contextlib import AbstractContextManager

from filelock import FileLock, Timeout

from studyapp.errors import StudyError
from studyapp.folder.study import Study


def only_one(study: Study, command: str) -> AbstractContextManager[object]:
    """Let one run of a long command work in a folder at a time."""
    try:
        return FileLock(study.folder / f".lock-{command}").acquire(blocking=False)
    except Timeout:
        raise StudyError(
            f"Another `secondguess {command}` is running in {study.folder}. Wait for it, or stop "
            "it."
        ) from None
