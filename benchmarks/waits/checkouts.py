"""Running one version of the project, always in processes of its own."""

import os
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

HERE = Path(__file__).parents[2]
RELEASED = "643966f"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class Checkout:
    name: str
    path: Path

    def python(self, folder: Path, *arguments: object) -> subprocess.Popen[str]:
        environment = {name: v for name, v in os.environ.items() if name != "DATABASE_URL"} | {
            "PYTHONPATH": str(self.path),
            "SECONDGUESS_STUDY": str(folder),
            "DJANGO_SETTINGS_MODULE": "studyapp.settings",
        }
        command = [sys.executable, *map(str, arguments)]
        with (folder.parent / "errors.log").open("w") as log:
            return subprocess.Popen(
                command, cwd=folder, env=environment, text=True, stdout=subprocess.PIPE, stderr=log
            )

    def script(self, folder: Path, *arguments: object) -> Cost:
        began, before = time.perf_counter(), children_cpu()
        process = self.python(folder, *arguments)
        process.communicate()
        if process.returncode:
            raise SystemExit(f"{self.name}: {(folder.parent / 'errors.log').read_text()}")
        return Cost(time.perf_counter() - began, children_cpu() - before)

    def run(self, folder: Path, *arguments: object) -> Cost:
        return self.script(folder, self.path / "manage.py", *arguments)

    def prepare(self, folder: Path, *arguments: object) -> None:
        self.script(folder, Path(__file__).with_name("preparing.py"), *arguments)

    @contextmanager
    def serving(self, folder: Path) -> Iterator[psutil.Process]:
        server = self.python(folder, self.path / "manage.py", "serve")
        try:
            if not (server.stdout and server.stdout.readline().startswith("Serving")):
                raise SystemExit(f"{self.name}: {(folder.parent / 'errors.log').read_text()}")
            yield psutil.Process(server.pid)
        finally:
            server.kill()
            server.communicate()


def released(folder: Path) -> Path:
    folder.mkdir()
    files = subprocess.check_output(["git", "archive", RELEASED], cwd=HERE)
    subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
    return folder


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cpu_of(process: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children()])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
