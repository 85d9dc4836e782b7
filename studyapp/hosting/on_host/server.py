"""The host's server, which a command can stop for a while without being root.

systemd starts a server again as soon as it ends, and the new one waits here until the command is
done. So however that command ends, the server comes back.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from studyapp import cli

PAUSE, RUNNING, PROCESS = ".lock-pause", ".lock-running", ".lock-process-id"


def serve(folder: Path, listen: str) -> None:
    # A first `deploy` sends the study only after it has started the service.
    while not (folder / "study.toml").exists():
        time.sleep(0.2)
    with FileLock(folder / PAUSE):
        running = FileLock(folder / RUNNING).acquire()
        (folder / PROCESS).write_text(str(os.getpid()))
    address, _, port = listen.rpartition(":")
    sys.argv[1:] = ["serve", "--host", address, "--port", port]
    with running:
        cli.main()


@contextmanager
def stopped(folder: Path) -> Iterator[None]:
    with FileLock(folder / PAUSE):
        running = FileLock(folder / RUNNING)
        try:
            running.acquire(blocking=False)
        except Timeout:
            with suppress(ProcessLookupError):
                os.kill(int((folder / PROCESS).read_text()), signal.SIGTERM)
            running.acquire()
        running.release()
        yield
