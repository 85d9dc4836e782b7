"""Taking addresses, codes and paths out of what the researcher wrote, such as a consent form."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from markupsafe import escape

from analysis.vocabulary import WITHHELD
from studyapp.design.published import Published
from studyapp.folder.study import Study
from studyapp.models import Attempt, Invitation, Participant, Posting
from studyapp.storage.database import SECRET

TOKEN = re.compile(r"\w(?:[\w@.+-]*\w)?", re.ASCII)


class Withholder:
    """A function that takes what is private out of a text, or of lists and tables of texts."""

    def __init__(
        self, study: Study, published: Published | None, names: Iterable[str], ids: set[str]
    ) -> None:
        """Gather what is private. `names`, of datasets, models and methods, may be paths."""
        self.renamed = short_names(names)
        ids = ids | stored_ids() if published else ids
        # In a link study people choose their ids, and "negative" must not blank that word.
        self.ids = {id_ for id_ in ids if len(id_) >= 8 and re.search(r"[\d@]", id_)}
        private = [*self.renamed, *filter(None, private_strings(study, published))]
        private += [str(escape(text)) for text in private]
        longest_first = sorted(map(re.escape, private), key=len, reverse=True)
        self.pattern = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(longest_first)})(?![A-Za-z0-9])")

    def __call__(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {self(key): self(entry) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return [self(entry) for entry in value]
        if not isinstance(value, str):
            return value
        text = self.pattern.sub(lambda found: self.renamed.get(found[0], WITHHELD), value)
        return TOKEN.sub(lambda found: WITHHELD if found[0] in self.ids else found[0], text)


def private_strings(study: Study, published: Published | None) -> Iterable[str | None]:
    for recruit in [study.file.recruit, *([published.rules.recruit] if published else [])]:
        yield from (recruit.url, recruit.return_url, recruit.endpoint_url, recruit.project)
        # A name without a dot, such as localhost, could be any word.
        if "." in (host := urlsplit(recruit.url).hostname or ""):
            yield host
    folders = (str(study.folder), str(Path.home()), *settings.LAPTOP_PATHS)
    yield from (path for path in folders if PureWindowsPath(path).name)
    if (secret := study.folder / SECRET).is_file():
        yield secret.read_text(encoding="utf-8").strip()
    if published:
        design = published.design
        yield from (design.completion_code, design.stop_code, design.key, design.home_key)


def stored_ids() -> set[str]:
    return {
        *Participant.objects.values_list("worker", flat=True),
        *Attempt.objects.values_list("submission_id", flat=True),
        *Invitation.objects.values_list("code", flat=True),
        *Posting.objects.values_list("platform_id", flat=True),
    }


def without_folders(location: str) -> str:
    """Cut a path from outside the study's folder to its last name. A Hub name stays whole."""
    # Windows' rules take either slash, so they serve for a path typed on any system.
    path = PureWindowsPath(location)
    is_outside = path.root or location.startswith("~") or ".." in path.parts
    return (path.name or WITHHELD) if is_outside else location


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Map each of `names` that is a path to a short name that no other has."""
    taken, renamed = set(names), dict[str, str]()
    for name in sorted(taken):
        if (short := without_folders(name)) != name:
            while short in taken:
                short += "+"
            taken.add(short)
            renamed[name] = short
    return renamed
