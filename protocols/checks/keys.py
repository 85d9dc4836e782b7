"""No screen may give away the key of a scored question on the same text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from protocols.branching import go_together
from protocols.errors import ProtocolError, phase_place
from protocols.facts import shown_facts
from protocols.parts import Phase
from protocols.protocol import Protocol
from protocols.values import When, column_in, verdict_in


class Telling(NamedTuple):
    """A fact on a screen that gives a key away."""

    phase: Phase
    #: The screen's index.
    number: int
    fact: str
    #: The index of a screen that must also be met: for `earnings`, the one with the paid question.
    source: int


def check_keys_unseen(protocol: Protocol) -> None:
    # By the phase that first dealt the texts, the condition (which a repeat keeps) and the key.
    told: dict[tuple[str, str, str], list[Telling]] = defaultdict(list)
    for phase in protocol.phases:
        texts = phase.repeat or phase.name
        for condition in protocol.conditions_of(phase):
            for key, telling in _tellings(protocol, phase, condition):
                told[texts, condition, key].append(telling)
            for number, screen in protocol.screens_under(phase, condition).items():
                keys = {own: name for name in screen.ask if (own := protocol.questions[name].key)}
                for key, name in keys.items():
                    for telling in told[texts, condition, key] if phase.is_analysed else ():
                        if _is_met_by(protocol, telling, phase, number):
                            place = phase_place(phase.name, number + 1)
                            raise _refusal(place, condition, name, key, telling)


def _tellings(protocol: Protocol, phase: Phase, condition: str) -> Iterator[tuple[str, Telling]]:
    """Yield each key that the phase's screens give away under a condition, with where they do."""
    screens = protocol.screens_under(phase, condition)
    paid = {
        (number, protocol.questions[name].key): name
        for number, screen in screens.items()
        for name in screen.ask
        if phase.is_analysed and protocol.questions[name].affects_bonus
    }
    # Earnings tell as much as a verdict on each paid question.
    verdicts = [(source, f"verdict:{name}") for (source, _), name in paid.items()]
    for number, screen in screens.items():
        for fact in shown_facts(protocol, screen, condition):
            for source, like in verdicts if fact == "earnings" else [(number, fact)]:
                for key in _given_away(protocol, like, condition):
                    yield key, Telling(phase, number, fact, source)


def _is_met_by(protocol: Protocol, telling: Telling, phase: Phase, number: int) -> bool:
    """Return whether someone at the phase's screen `number` may have met `telling` for its text."""
    when = phase.screens[number].when
    if telling.phase is not phase:
        # Even earnings that come before the answer tell of it, on the next text.
        when = _on_columns(when)
    elif telling.number > number or (
        telling.fact == "earnings" and telling.source >= telling.number
    ):
        return False
    screens = (telling.phase.screens[place] for place in {telling.number, telling.source})
    return all(go_together(protocol, [screen.when, when]) for screen in screens)


def _on_columns(when: When) -> When:
    """Keep the part of a `when` that cannot change between two trials of one text."""
    return {key: values for key, values in when.items() if column_in(key)}


def _given_away(protocol: Protocol, fact: str, condition: str) -> list[str]:
    """List the keys that showing `fact` tells."""
    rules = protocol.condition(condition)
    if name := verdict_in(fact):
        told = protocol.questions[name].key
    elif fact == "explanation" and rules.prose_column:
        told = f"column:{rules.prose_column}"
    else:
        told = rules.confidence if fact == "confidence" else fact
    if rules.prediction and told in ("prediction", rules.prediction):
        return ["prediction", rules.prediction]
    return [told] if told else []


def _refusal(place: str, condition: str, name: str, key: str, telling: Telling) -> ProtocolError:
    under = f", under `{condition}`" if condition else ""
    through = "" if telling.fact == key else f", through `{telling.fact}`"
    return ProtocolError(
        f"{place}{under}: the key of `{name}` is `{key}`, which screen {telling.number + 1} of "
        f"`{telling.phase.name}` shows for the same text{through}. Show it only after the "
        "question, or set scored = false."
    )
