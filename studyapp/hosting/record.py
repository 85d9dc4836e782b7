"""A deployed folder's private `.host`: where its study is, and what the two last had in common."""

import filecmp
import re
import secrets
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from studyapp.errors import StudyError
from studyapp.storage.database import SECRET
from studyapp.storage.files import replacing
from studyapp.storage.numbered import read_numbered
from studyapp.storage.ownership import HOST_RECORD, SQLITE_FILE

FORMAT = 1


class HomeCopy(BaseModel):
    """The checked backup that `deploy --remove` made before it began to erase."""

    name: str
    digest: str


class Host(BaseModel):
    format: int = FORMAT
    #: What `ssh` is given, such as root@203.0.113.7.
    destination: str
    #: The study's name on the host, in its user, folders and services.
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,27}$")
    url: str = Field(pattern=r"^[A-Za-z0-9_.:/~\[\]-]*$")
    #: The address and port of the server itself.
    listen: str = Field("", pattern=r"^([0-9.]+:[0-9]+)?$")
    is_behind_proxy: bool = False
    #: The laptop's folder, by which a copy of it is known.
    folder: str = ""
    #: Whether a `deploy` has ever run to the point at which the host holds the study.
    is_ready: bool = False
    home_copy: HomeCopy | None = None
    #: Each file's hash when the laptop and the host last agreed on it.
    agreed: dict[str, str] = {}
    #: How many calls the host had taken by then.
    calls: int = 0

    @property
    def user(self) -> str:
        return f"sg-{self.name}"

    def save(self, folder: Path) -> None:
        self.folder = str(folder)
        with replacing(folder / HOST_RECORD) as draft:
            draft.touch(mode=0o600)
            draft.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def new_name(folder: Path) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", folder.name.lower()))[:20].rstrip("-")
    return f"{words or 'study'}-{secrets.token_hex(3)}"


def read_host(folder: Path) -> Host | None:
    fix = "is not as `deploy` writes it. Put the folder's own back."
    return read_numbered(folder / HOST_RECORD, Host.model_validate, FORMAT, fix)


def own_host(folder: Path) -> Host | None:
    """Return the folder's host, refusing a copy, whose edits would reach the original's study."""
    if not (host := read_host(folder)):
        return None
    original = Path(host.folder or folder)
    if holds_the_same_study(original, folder, host):
        raise StudyError(
            f"This folder is a copy of the study in {original}, so nothing was done. Run "
            f"this there. To start a new study, delete this copy's {HOST_RECORD} and plan.json."
        )
    return host


def holds_the_same_study(original: Path, folder: Path, host: Host) -> bool:
    """Whether another folder is deployed as `host`, or has since brought that study home."""
    with suppress(StudyError, OSError):
        if original.samefile(folder):
            return False
        if (theirs := read_host(original)) and theirs.name == host.name:
            return True
        has_a_study = bool(theirs) or (original / SQLITE_FILE).exists()
        return has_a_study and filecmp.cmp(original / SECRET, folder / SECRET, shallow=False)
    return False


def refuse_while_leaving(host: Host) -> None:
    if host.home_copy:
        raise StudyError(
            f"This study is on its way home from {host.destination}. Finish that first: "
            "`secondguess deploy --remove --yes`."
        )
