"""What a screen shows under a condition."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from protocols.parts import Condition, Screen

if TYPE_CHECKING:
    from protocols.protocol import Protocol

WORD_KINDS = ("important", "uncertain")


def shown_facts(protocol: "Protocol", screen: Screen, condition: str) -> tuple[str, ...]:
    """The facts that a page may be given, in the screen's order.

    The text comes with whatever is drawn on it, listed or not. It goes if the condition hides it,
    or if the screen has words that the condition displays without it.
    """
    rules = protocol.condition(condition)
    absent = set(rules.hide)
    if not rules.explanation:
        absent.add("explanation")
    if not rules.methods:
        absent.update(WORD_KINDS)
    facts = [fact for fact in screen.show if fact not in absent]

    highlights = highlighted_kinds(rules, facts)
    if "text" in absent or (highlights and rules.display == "words"):
        return tuple(fact for fact in facts if fact != "text")
    has_heatmap = "explanation" in facts and rules.display == "heatmap"
    marks_words = any(protocol.questions[name].type == "words" for name in screen.ask)
    if "text" not in facts and (highlights or has_heatmap or marks_words):
        return ("text", *facts)
    return tuple(facts)


def highlighted_kinds(condition: Condition, facts: Collection[str]) -> tuple[str, ...]:
    """The kinds of word that these facts pick out. The top words are the important ones."""
    top = "explanation" in facts and condition.methods and condition.display in ("top", "words")
    return tuple(kind for kind in WORD_KINDS if kind in facts or (top and kind == "important"))
