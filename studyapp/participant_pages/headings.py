"""The headings that a protocol gives its facts, in place of the built-in ones."""

from protocols import Protocol
from studyapp.languages import say


def own_heading(protocol: Protocol, condition: str, fact: str) -> str | None:
    """Return a fact's translated heading: the condition's, else the protocol's, else None."""
    heading = {**(protocol.headings or {}), **protocol.condition(condition).headings}.get(fact)
    return None if heading is None else say(heading)


def texts_are_questions(protocol: Protocol) -> bool:
    """Return whether pages should speak of questions: in a quiz, or under that heading."""
    heading = (protocol.headings or {}).get("text", "")
    return protocol.has_own_options or heading.rstrip(" :").lower() == "question"


def text_place(protocol: Protocol, condition: str, number: int, total: int) -> str:
    """Return "Text 3 of 12", or the same with the text's own heading."""
    if heading := own_heading(protocol, condition, "text"):
        name = heading.rstrip(" :：")
        return say("{heading} {number} of {total}", heading=name, number=number, total=total)
    return say("Text {number} of {total}", number=number, total=total)
