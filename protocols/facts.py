"""What a screen shows under a condition."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from protocols.displays import DEFAULT_DISPLAY
from protocols.parts import Condition, Screen
from protocols.records import WORD_KINDS

if TYPE_CHECKING:
    from protocols.protocol import Protocol


def shown_facts(
    protocol: "Protocol", screen: Screen, condition: str, *, revealed: bool = True
) -> tuple[str, ...]:
    """Return the facts that `screen` shows under the named `condition`, in the screen's order.

    Those behind its `reveal` button come last, and only if `revealed`. The text comes with whatever
    is drawn on it, listed or not. It goes if the condition hides it, or if the screen has words
    that the condition displays without it.

    >>> from protocols import builtin
    >>> shown_facts(builtin("uncertainty"), Screen(show=["important"]), "")
    ('text', 'important')
    """
    rules = protocol.condition(condition)
    absent = set(rules.hide)
    if not rules.explanation:
        absent.add("explanation")
    if not rules.methods:
        absent.update(WORD_KINDS)
    listed = screen.facts if revealed else screen.show
    facts = [fact for fact in listed if fact not in absent]

    highlights = highlighted_kinds(rules, facts)
    if "text" in absent or (highlights and rules.drawing.hides_text):
        return tuple(fact for fact in facts if fact != "text")
    is_shaded = "explanation" in facts and rules.drawing.shades_text
    marks_words = any(protocol.questions[name].marks_words for name in screen.ask)
    if "text" not in facts and (highlights or is_shaded or marks_words):
        return ("text", *facts)
    return tuple(facts)


def shown_display(condition: Condition, facts: Collection[str]) -> str:
    """Name the display that draws `facts`: the default, unless the explanation is among them."""
    return condition.display if "explanation" in facts else DEFAULT_DISPLAY


def highlighted_kinds(condition: Condition, facts: Collection[str]) -> tuple[str, ...]:
    """Return the kinds of word that `facts` pick out. The top words are the important ones."""
    top = "explanation" in facts and condition.methods and condition.drawing.draws_top_words
    return tuple(kind for kind in WORD_KINDS if kind in facts or (top and kind == "important"))
