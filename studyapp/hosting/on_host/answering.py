"""The host's end of the exchange that hosting/remote.py describes.

Once a call has arrived whole, it runs to its end whether or not the laptop is still there. No lock
is held while waiting on the laptop, since a dead connection can look alive for hours.
"""

import io
import sys
import traceback
import zipfile
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, load_command_class
from filelock import Timeout

from studyapp.errors import StudyError
from studyapp.hosting import release, shared_files, wire
from studyapp.hosting.on_host import server
from studyapp.hosting.on_host.chores import turn
from studyapp.hosting.on_host.tasks import TASKS
from studyapp.hosting.shared_files import BACKUPS, hash_of, inside
from studyapp.maintenance.backup import MANIFEST, new_backup_path
from studyapp.storage.files import draft_folder, remove_abandoned_drafts

CALLS = ".calls"


def answer(folder: Path) -> None:
    requests, shown = wire.messages(sys.stdin.buffer), present_files(folder)
    tell(code=release.code_id(), files=shown, calls=calls_taken(folder))
    if not (request := next(requests, None)):
        return
    lock = turn(folder)
    try:
        lock.acquire(timeout=3)
    except Timeout:
        tell(err="Waiting for another command, which is still running on the host.\n")
        lock.acquire()
    try:
        remove_abandoned_drafts(folder)
        with draft_folder(folder) as scratch:
            outcome = Answer(folder, scratch, request).outcome(shown)
    finally:
        lock.release()
    tell(**outcome)
    if next(requests, None):
        for name in outcome["backups"]:
            (folder / BACKUPS / name).unlink(missing_ok=True)


def tell(**message: object) -> None:
    # By its number, since `sys.stdout` is the command's by now.
    with suppress(OSError), open(1, "wb", closefd=False) as stream:
        wire.send(stream, **message)


def calls_taken(folder: Path) -> int:
    return int((folder / CALLS).read_text()) if (folder / CALLS).exists() else 0


def present_files(folder: Path) -> dict[str, str]:
    return shared_files.hashes(folder, shared_files.all_on_host(folder))


class Relay(io.TextIOBase):
    """A stream that prints on the laptop, with the laptop's paths in place of the host's."""

    def __init__(self, kind: str, answer: "Answer") -> None:
        self.kind, self.answer = kind, answer

    def write(self, text: str) -> int:
        tell(**{self.kind: self.answer.for_laptop(text)})
        return len(text)


class Answer:
    def __init__(self, folder: Path, scratch: Path, request: wire.Message) -> None:
        self.folder, self.scratch, self.request = folder, scratch, request
        #: Each lent file's path here, with its path on the laptop and its hash on arrival.
        self.lent: dict[Path, tuple[str, str | None]] = {}

    def outcome(self, shown: dict[str, str]) -> wire.Message:
        result, error = None, ""
        try:
            with redirect_stdout(Relay("out", self)), redirect_stderr(Relay("err", self)):
                self.take_edits(shown)
                result = self.run()
        except (CommandError, StudyError) as fault:
            error = str(fault)
        except Exception:
            error = f"It failed on the host:\n{traceback.format_exc()}"
        return {"result": result, "error": self.for_laptop(error), **self.files_to_return()}

    def take_edits(self, shown: dict[str, str]) -> None:
        edits = self.request["edits"]
        # study.toml is last, since a new server starts once it is there.
        for name in sorted(edits, key=lambda name: name == "study.toml"):
            path, text = inside(self.folder, name), edits[name]
            has_just_changed = hash_of(path) not in (None, shown.get(name))
            if name in self.request["clashes"] or has_just_changed:
                kept = Path(f"{new_backup_path(self.folder).with_suffix('')}-{path.name}")
                shared_files.write(kept, path.read_bytes())
                print(
                    f"Warning: {name} had changed on the host too. Yours is used, and the host's "
                    f"is now {kept}.",
                    file=sys.stderr,
                )
            shared_files.write(path, None if text is None else wire.unpacked(text))
        calls = calls_taken(self.folder) + 1
        shared_files.write(self.folder / CALLS, str(calls).encode())
        tell(taken=calls)

    def run(self) -> object:
        name = self.request["name"]
        if name in TASKS:
            return TASKS[name](self.folder)
        command = load_command_class("studyapp", name)
        options = {key: self.arrived(value) for key, value in self.request["options"].items()}
        actions = command.create_parser("secondguess", name)._actions
        defaults = {action.dest: action.default for action in actions}
        if unknown := options.keys() - defaults:
            raise StudyError(
                f"The host's version of `{name}` has no --{min(unknown).replace('_', '-')}, so "
                "nothing was done. Run `secondguess deploy --yes` first."
            )
        settings.LAPTOP_PATHS = self.request["laptop_paths"]
        sys.stdin = io.StringIO(self.request["standard_input"])
        with server.stopped(self.folder) if self.request["stops_the_server"] else nullcontext():
            return command.execute(**defaults | options)

    def arrived(self, value: Any) -> object:
        """Return an option's value, with each file as a path on this machine."""
        if isinstance(value, list):
            return [self.arrived(each) for each in value]
        if not isinstance(value, dict):
            return value
        if "shared" in value:
            return inside(self.folder, value["shared"])
        (place := self.scratch / str(len(self.lent))).mkdir()
        for name, text in value["files"].items():
            if text is not None:
                (place / Path(name).name).write_bytes(wire.unpacked(text))
        path = place / Path(value["lent"]).name
        self.lent[path] = value["shown"], hash_of(path)
        return path

    def for_laptop(self, text: str) -> str:
        for path, (shown, _) in self.lent.items():
            text = text.replace(str(path), shown)
        return text.replace(str(self.folder), self.request["laptop_paths"][0])

    def files_to_return(self) -> wire.Message:
        def contents(path: Path) -> str:
            return wire.packed(path.read_bytes())

        ours, theirs = present_files(self.folder), self.request["laptop_has"]
        changes = {
            name: contents(self.folder / name) if name in ours else None
            for name in {*ours, *theirs}
            if ours.get(name) != theirs.get(name)
        }
        lent = [
            {"content": contents(path), "private": is_a_backup(path)}
            if hash_of(path) not in (None, before)
            else None
            for path, (_, before) in self.lent.items()
        ]
        waiting = filter(Path.is_file, self.folder.glob(f"{BACKUPS}/[!.]*"))
        backups = {path.name: contents(path) for path in waiting}
        return {"files": ours, "changes": changes, "lent": lent, "backups": backups}


def is_a_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, MANIFEST).exists()
