"""Signs that someone may be asking a chatbot: how often they copied text, and left the tab."""

from collections.abc import Mapping, Sequence

from studyapp.models import Attempt

#: Each is a field of `Attempt` and `Answer`, a key of [exclusions] and a column of the export.
COUNTS = ("copies", "tab_leaves")
#: For one screen. The form can send any number, and the database cannot hold any.
MOST = 999


def counts_in(form: Mapping[str, Sequence[str]]) -> dict[str, int | None]:
    """Read each count, or None if the page's script did not run. No question begins with "_"."""
    sent = {name: "".join(form.get(f"_{name}", ())[:1]) for name in COUNTS}
    return {
        name: min(int(text[:9]), MOST) if text.isdecimal() else None for name, text in sent.items()
    }


def add_counts(attempt: Attempt, counts: Mapping[str, int | None]) -> None:
    for name, number in counts.items():
        if number is not None:
            setattr(attempt, name, (getattr(attempt, name) or 0) + number)
