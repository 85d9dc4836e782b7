"""The words that tell a researcher who meets a screen, and when."""

from collections.abc import Collection
from math import prod

from protocols import Protocol, Screen
from protocols.values import When, column_in, question_in
from studyapp.words import count

#: From the heading of each page that turns someone away, to when that happens.
REFUSALS = {
    "This study is not open yet": "Before the study is published",
    "This study is paused": "While recruiting is paused",
    "This study has closed": "After recruiting has ended",
    "All places are taken": "When no place is free",
    "You have already seen these texts": "When only texts that they have seen are left",
    "You have already taken part": "When they may do no more sittings",
    "This study is by invitation": "Without an invitation",
    "This invitation has been used": "With a used invitation",
    "This link is for another study": "With another study’s link",
    "We could not check your place": "When the platform cannot be reached",
    "We are checking your place": "When the platform is slow",
    "This link holds no place in the study": "From the platform’s own preview",
    "This task is no longer kept": "After declining, or being erased",
    "Your time ran out": "When the platform has given their place up",
    "Too many people are arriving": "During a flood of arrivals",
    "This link is not valid": "With a damaged link",
    "This link has expired": "With an old link",
    "We could not read that request": "After sending something unreadable",
    "There is no such page": "At a wrong address",
    "Something went wrong": "When the server fails",
}


def title_of(protocol: Protocol, condition: str) -> str:
    """Return a condition's `title`, or else its name."""
    return protocol.condition(condition).title or condition


def who_meets(protocol: Protocol, conditions: Collection[str]) -> str:
    """Describe some conditions by the levels that set them apart, or return "" if none does."""
    met = [protocol.levels(name) for name in conditions]
    found = {
        name: [level for level in factor.levels if any(m.get(name, level) == level for m in met)]
        for name, factor in protocol.all_factors.items()
    }
    covered = [
        name
        for name in protocol.conditions
        if any(levels.items() <= protocol.levels(name).items() for levels in met)
    ]
    if len(covered) < prod(map(len, found.values())):
        return " or ".join(title_of(protocol, name) for name in conditions)
    return "; ".join(
        f"{name}: " + " or ".join(factor.levels[level].title or level for level in found[name])
        for name, factor in protocol.all_factors.items()
        if len(found[name]) < len(factor.levels)
    )


def screen_notes(screen: Screen, phase_when: When, *, revealed: bool | None) -> list[str]:
    """List what a picture of a screen cannot show. `revealed` is None where it has no button."""
    notes = []
    for key, values in (*phase_when.items(), *screen.when.items()):
        wanted = " or ".join(f"“{value}”" for value in values)
        if name := question_in(key):
            notes.append(f"if the answer to {name} is {wanted}")
        elif name := column_in(key):
            notes.append(f"if the text’s {name} is {wanted}")
    if screen.wait:
        notes.append(f"with a wait of {count(screen.wait, 'second')}")
    if screen.time_limit:
        notes.append(f"with a limit of {count(screen.time_limit, 'second')}")
    if revealed is not None:
        notes.append("after the button is pressed" if revealed else "before the button is pressed")
    return notes
