"""The two tries that a comprehension check allows."""

from collections.abc import Mapping

from protocols import Protocol
from protocols.phrases import Phrase
from studyapp.models import Attempt

TRY_AGAIN = Phrase("That is not right. Please read the instructions again, and try once more.")


def note_first_tries(protocol: Protocol, attempt: Attempt, wrong: Mapping[str, str]) -> None:
    """Store each wrong answer as NAME:PLACE, since an option's value may hold spaces."""
    attempt.retrying = " ".join(
        f"{name}:{list(protocol.questions[name].options).index(answer)}"
        for name, answer in wrong.items()
    )
    attempt.save(update_fields=["retrying"])


def first_tries(protocol: Protocol, attempt: Attempt) -> dict[str, str]:
    """Map each check that awaits its second try to its wrong answer, or "" if none was stored."""
    entries = (entry.partition(":") for entry in attempt.retrying.split())
    return {
        name: place and list(protocol.questions[name].options)[int(place)]
        for name, _, place in entries
    }


def repeats_first_try(protocol: Protocol, attempt: Attempt, wrong: Mapping[str, str]) -> bool:
    """Return whether each of these wrong answers is the first try's again, and so uses no try.

    A check with two options is the exception: it has no other way to be failed. Its first answer
    comes back unticked, so the person has chosen it anew.
    """
    has_other_options = all(len(protocol.questions[name].options) > 2 for name in wrong)
    are_repeats = wrong.items() <= first_tries(protocol, attempt).items()
    return bool(wrong) and has_other_options and are_repeats
