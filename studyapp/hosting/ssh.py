"""Reaching a host through the system's `ssh`, so that keys, aliases and known hosts work as usual.

A command line holds only fixed words and the study's name. All else goes on standard input.
"""

import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from studyapp.errors import StudyError

OPTIONS = ("-T", "-oConnectTimeout=20", "-oServerAliveInterval=15", "-oServerAliveCountMax=4")
SCRIPTS = Path(__file__).parent / "scripts"
#: What `ssh` exits with when the fault is its own, and not the remote command's.
SSH_FAILED = 255


@dataclass(frozen=True)
class Connection:
    destination: str
    process: subprocess.Popen[bytes]
    to_host: IO[bytes]
    from_host: IO[bytes]
    errors: IO[bytes]

    def last_words(self) -> str:
        """Wait for `ssh` to end, and return the end of what it or the host complained of."""
        with suppress(OSError):
            self.to_host.close()
        self.process.wait()
        self.errors.seek(0)
        lines = self.errors.read().decode(errors="replace").strip().splitlines()
        return "\n".join(lines[-1:] if self.process.returncode == SSH_FAILED else lines[-15:])

    def why_nothing_ran(self, otherwise: str) -> StudyError:
        words = self.last_words().rstrip(".")
        if self.process.returncode == SSH_FAILED:
            return StudyError(
                f"Cannot reach {self.destination} ({words}). Nothing was done. See that "
                f"`ssh {self.destination}` works, then try again."
            )
        if "sudo" in words:
            return StudyError(
                f"{self.destination} is not root, and cannot use sudo without a password "
                f"({words}). Nothing was done. Log in as root, or ask for passwordless sudo."
            )
        return StudyError(f"{otherwise} It said: {words}" if words else otherwise)


def ssh(destination: str, *options: str) -> list[str]:
    if not re.fullmatch(r"[\w\[][\w.@:/%\[\]-]*", destination):
        raise StudyError(f"{destination!r} is not a host. Give USER@HOST, as you would to ssh.")
    if not (program := shutil.which("ssh")):
        raise StudyError("This needs the `ssh` program. Install OpenSSH's client.")
    return [program, *options, "--", destination]


def address_dialled(destination: str) -> str:
    """Return the name or address that `ssh` connects to, once the user's aliases are applied."""
    settings = subprocess.run(ssh(destination, "-G"), capture_output=True, text=True, check=False)
    found = re.search(r"^hostname (\S+)", settings.stdout, re.MULTILINE)
    return found[1] if found else ""


@contextmanager
def as_root(destination: str, command: str) -> Iterator[Connection]:
    either = f"[ $(id -u) = 0 ] && exec {command}; exec sudo -n {command}"
    line = [*ssh(destination, *OPTIONS), f"sh -c {shlex.quote(either)}"]
    with tempfile.TemporaryFile() as errors:
        pipe = subprocess.PIPE
        process = subprocess.Popen(line, stdin=pipe, stdout=pipe, stderr=errors)
        assert process.stdin and process.stdout
        try:
            yield Connection(destination, process, process.stdin, process.stdout, errors)
        finally:
            process.kill()
            process.wait()
            process.stdout.close()
            with suppress(OSError):
                process.stdin.close()


def run_script(destination: str, name: str, values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Run one of scripts/ as root, with these variables. Yield each fact that it tells."""
    lines = [f"{key}={shlex.quote(value)}" for key, value in values.items()]
    lines += [(SCRIPTS / f"{part}.sh").read_text(encoding="utf-8") for part in ("common", name)]
    # Bash runs none of a group until it has read all of it, so half a script does nothing.
    script = "\n".join(["{", *lines, "tell done", "} </dev/null", ""])
    with as_root(destination, "bash -s") as connection:
        with suppress(OSError):
            connection.to_host.write(script.encode())
            connection.to_host.close()
        has_begun = False
        for line in connection.from_host:
            found = re.match(r"secondguess>(\w+) ?(.*)", line.decode(errors="replace"))
            if found and found[1] == "done":
                return
            if found:
                has_begun = True
                yield found[1], found[2]
        if not has_begun:
            raise connection.why_nothing_ran(f"{destination} could not run a script of bash.")
        words = connection.last_words()
        raise StudyError(
            f"The work on {destination} stopped. It is safe to run the same command again.\n{words}"
        )
