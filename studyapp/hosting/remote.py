"""Running one thing on the host: the laptop's edits go there, and what it wrote comes back.

The exchange, over one connection, whose other end is on_host/answering.py:

    host    the hashes of its files
    laptop  its edits, and the call
    host    that it has taken them; what the call prints; then its outcome, and changed files
    laptop  that it has stored them
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from studyapp.design.pilots import PILOT_RECORD
from studyapp.errors import StudyError
from studyapp.hosting import release, shared_files, wire
from studyapp.hosting.record import Host
from studyapp.hosting.shared_files import BACKUPS, DAILY, Edits, hash_of, inside
from studyapp.hosting.ssh import Connection, as_root
from studyapp.storage.database import SECRET

Write = Callable[[str], object]


@dataclass(frozen=True)
class Call:
    #: A command, or one of the tasks in on_host/tasks.py.
    name: str
    options: Mapping[str, object] = field(default_factory=dict)
    standard_input: str = ""
    takes_edits: bool = True
    stops_the_server: bool = False
    #: Names of files that go along from beside each file that the options name.
    companions: tuple[str, ...] = ()


@dataclass
class Remote:
    folder: Path
    host: Host
    #: Where the host's standard output and standard error go.
    out: Write
    err: Write

    def run(self, call: Call) -> Any:
        """Return what the call returns on the host, or raise its error here."""
        host = self.host
        program = f"${{SECONDGUESS_HOST_ROOT:-}}/opt/secondguess/studies/{host.name}/run"
        with as_root(host.destination, f"runuser -u {host.user} -- {program} answer") as connection:
            replies = wire.messages(connection.from_host)
            if not (greeting := next(replies, None)):
                raise connection.why_nothing_ran(
                    f"The study cannot be run on {host.destination}, so nothing was done. "
                    "`secondguess deploy --yes` repairs it."
                )
            try:
                outcome = self.converse(connection, replies, greeting, call)
            except KeyboardInterrupt:
                self.err("\nThat does not stop the host: what it was sent runs to its end.")
                raise
        if outcome["error"]:
            raise StudyError(outcome["error"])
        return outcome["result"]

    def converse(
        self,
        connection: Connection,
        replies: Iterator[wire.Message],
        greeting: wire.Message,
        call: Call,
    ) -> wire.Message:
        if greeting["code"] != release.code_id():
            self.err(
                "Warning: the host runs another version of secondguess. `secondguess deploy --yes` "
                "puts this one there.\n"
            )
        theirs = greeting["files"]
        if greeting["calls"] < self.host.calls:
            # The host was rebuilt, or put back to a snapshot. Its files are not the newer ones.
            self.agree({})
        names = shared_files.needed_on_host(self.folder) | {*theirs, *self.host.agreed}
        ours = shared_files.hashes(self.folder, names)
        edits = shared_files.laptops_edits(ours, theirs, self.host.agreed)
        held_back, edits = ([], edits) if call.takes_edits else (edits.names, Edits())
        lent = LentFiles(self.folder, {*ours, *theirs}, call.companions)
        request = {
            "name": call.name,
            "options": {key: lent.travelling(value) for key, value in call.options.items()},
            "standard_input": call.standard_input,
            "stops_the_server": call.stops_the_server,
            "edits": {name: contents(self.folder / name) for name in edits.names},
            "clashes": edits.clashes,
            "laptop_has": ours,
            "laptop_paths": [str(self.folder), str(Path.home())],
        }
        with suppress(OSError):
            wire.send(connection.to_host, **request)
        for reply in replies:
            if "taken" in reply:
                self.host.calls = reply["taken"]
                self.agree({**self.host.agreed, **{name: ours.get(name) for name in edits.names}})
            elif "out" in reply:
                self.out(reply["out"])
            elif "err" in reply:
                self.err(reply["err"])
            else:
                self.store(reply, ours, held_back)
                lent.take_back(reply["lent"])
                with suppress(OSError):
                    wire.send(connection.to_host, stored=True)
                connection.last_words()
                return reply
        raise StudyError(
            f"The connection to {self.host.destination} was lost. What had begun there runs to its "
            "end. It is safe to run the same command again: nobody is paid twice, and any files "
            "come back then."
        )

    def store(self, outcome: wire.Message, ours: Mapping[str, str], held_back: list[str]) -> None:
        """Write the host's changes, except over a file that was edited here in the meantime."""
        agreed = {**self.host.agreed, **outcome["files"]}
        for name, text in outcome["changes"].items():
            path = inside(self.folder, name)
            if name in held_back or hash_of(path) != ours.get(name):
                agreed[name] = self.host.agreed.get(name)
            else:
                content = None if text is None else wire.unpacked(text)
                shared_files.write(path, content, is_private=name in (SECRET, PILOT_RECORD))
                agreed[name] = outcome["files"].get(name)
        for name, text in outcome["backups"].items():
            path = inside(self.folder / BACKUPS, name)
            shared_files.write(path, wire.unpacked(text), is_private=True)
        self.agree({name: agreed[name] for name in agreed.keys() & {*ours, *outcome["files"]}})

    def agree(self, hashes: Mapping[str, str | None]) -> None:
        self.host.agreed = {name: found for name, found in hashes.items() if found}
        self.host.save(self.folder)


def contents(path: Path) -> str | None:
    return wire.packed(path.read_bytes()) if path.is_file() else None


@dataclass
class LentFiles:
    """The files that a call's options name. Each is on the host only for as long as the call."""

    folder: Path
    #: The names that the host's own folder has, and that therefore need no lending.
    shared: set[str]
    companions: tuple[str, ...]
    paths: list[Path] = field(default_factory=list)

    def travelling(self, value: object) -> object:
        """Return an option's value as JSON, with a file's contents in place of its path."""
        if isinstance(value, list):
            return [self.travelling(each) for each in value]
        if not isinstance(value, Path):
            return value
        if value.is_dir():
            raise StudyError(f"{value} is a folder. Give a file.")
        for name in shared_files.names_in(self.folder, [value.resolve()]):
            if name in self.shared or (name.startswith(f"{DAILY}/") and not value.exists()):
                return {"shared": name}
        self.paths.append(value)
        files = {name: contents(value.parent / name) for name in (value.name, *self.companions)}
        return {"lent": value.name, "shown": str(value), "files": files}

    def take_back(self, written: list[wire.Message | None]) -> None:
        for path, file in zip(self.paths, written, strict=False):
            if file:
                # The host keeps every file private, so only the kind says which must stay so.
                shared_files.write(path, wire.unpacked(file["content"]), is_private=file["private"])
