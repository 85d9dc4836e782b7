"""Sharing a rehearsal's work with one more process."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from typing import Self

from hits import PlatformError
from studyapp.errors import StudyError
from studyapp.rehearsal.stage import set_stage

#: Jobs under way or waiting, so that it is not idle while this process does a long one itself.
ROOM = 4


class SecondCore:
    """A process that takes jobs whenever it has room, for as long as a `with` block lasts.

    It sends a message each time that it gains room for a job: nothing, or why a job failed.
    Outside such a block, every job is done at once, by the caller.
    """

    def __init__(self) -> None:
        self._pipe: Connection | None = None
        self._room = 0

    def __enter__(self) -> Self:
        context = get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=take_jobs, args=[theirs], daemon=True)
        self._process.start()
        theirs.close()
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe = None
        self._process.kill()
        self._process.join()

    def share(self, job: Callable[[], None]) -> None:
        """Have the other process do a job or, if it has no room, do it now."""
        while self._pipe and self._pipe.poll():
            self._await_room(self._pipe)
        if self._pipe and self._room:
            self._room -= 1
            self._pipe.send(job)
        else:
            job()

    def wait(self) -> None:
        """Wait until every job that was shared is done."""
        while self._pipe and self._room < ROOM:
            self._await_room(self._pipe)

    def _await_room(self, pipe: Connection) -> None:
        try:
            fault = pipe.recv()
        except (EOFError, OSError):
            fault = "Its second process has stopped."
        if fault:
            raise StudyError(fault)
        self._room += 1


def take_jobs(pipe: Connection) -> None:
    # Ctrl-C reaches every process, and this one is to end with the first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_first, daemon=True).start()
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


def end_with_the_first() -> None:
    """End this process, even in the middle of a job, as soon as the one that started it has."""
    if first := parent_process():
        first.join()
        os._exit(0)
