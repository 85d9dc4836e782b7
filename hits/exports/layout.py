"""What a platform's results file looks like."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import tzinfo

from hits.platform import Status


@dataclass(frozen=True)
class Layout:
    platform: str
    #: Our column names, each with the headers that the platform has used for it.
    columns: Mapping[str, tuple[str, ...]]
    #: By the platform's own spelling.
    statuses: Mapping[str, Status]
    #: Undoes a change of letter case in an id.
    spell_id: Callable[[str], str]
    #: The zone of a time that names none; None where that cannot be known.
    zone: tzinfo | None
