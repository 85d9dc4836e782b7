"""Sharing a rehearsal's work with one more process."""

import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import Self

from hits import PlatformError
from studyapp.errors import StudyError
from studyapp.rehearsal.stage import set_stage

#: One job under way and one waiting, so that it is not idle while this process does one itself.
ROOM = 2


class SecondCore:
    """A process that takes jobs whenever it has room. Leaving the block waits for them.

    It sends a message for each job that it has room for: nothing, or why a job failed.
    """

    def __init__(self, *, is_used: bool) -> None:
        self._is_used = is_used

    def __enter__(self) -> Self:
        if self._is_used:
            context = get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=take_jobs, args=[theirs], daemon=True)
            self._process.start()
            theirs.close()
        return self

    def share(self, job: Callable[[], None]) -> None:
        """Have the other process do a job or, if it has no room, do it now."""
        if self._is_used and self._pipe.poll():
            self._await_room()
            self._pipe.send(job)
        else:
            job()

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if not self._is_used:
            return
        try:
            for _job in range(0 if failure else ROOM):
                self._await_room()
        finally:
            self._process.kill()
            self._process.join()

    def _await_room(self) -> None:
        try:
            fault = self._pipe.recv()
        except (EOFError, OSError):
            fault = "Its second process has stopped."
        if fault:
            raise StudyError(fault)


def take_jobs(pipe: Connection) -> None:
    # Ctrl-C reaches both processes, and the first ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    set_stage()
    with suppress(EOFError, ConnectionError):
        for _ in range(ROOM):
            pipe.send("")
        while True:
            job = pipe.recv()
            try:
                job()
            except (ValueError, PlatformError) as error:
                pipe.send(str(error) or repr(error))
            else:
                pipe.send("")
