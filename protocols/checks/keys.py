"""No screen may give away the key of a scored question on the same text."""

from collections.abc import Iterator

from protocols.branching import go_together
from protocols.errors import ProtocolError, phase_place
from protocols.facts import shown_facts
from protocols.parts import Phase, Screen
from protocols.protocol import Protocol
from protocols.values import When, column_in, verdict_in


def check_keys_unseen(protocol: Protocol) -> None:
    for phase in protocol.phases:
        for condition in protocol.conditions_of(phase) if phase.is_analysed else ():
            for number, screen in protocol.screens_under(phase, condition).items():
                _check_screen(protocol, phase, number, screen, condition)


def _check_screen(
    protocol: Protocol, phase: Phase, number: int, screen: Screen, condition: str
) -> None:
    keys = {key: name for name in screen.ask if (key := protocol.questions[name].key)}
    for other, place, before in _met_by(protocol, phase, number, condition) if keys else ():
        for fact in shown_facts(protocol, other.screens[place], condition):
            for key in _given_away(protocol, fact, condition, before):
                if key in keys:
                    under = f", under `{condition}`" if condition else ""
                    through = "" if fact == key else f", through `{fact}`"
                    raise ProtocolError(
                        f"{phase_place(phase.name, number + 1)}{under}: the key of `{keys[key]}` "
                        f"is `{key}`, which screen {place + 1} of `{other.name}` shows for the "
                        f"same text{through}. Show it only after the question, or set "
                        "scored = false."
                    )


def _met_by(
    protocol: Protocol, phase: Phase, number: int, condition: str
) -> Iterator[tuple[Phase, int, list[str]]]:
    """Yield each screen that someone may have met for a text, up to the phase's screen `number`.

    Each comes as its phase, its index, and the questions whose bonus its `earnings` would count.
    A text keeps its condition in a repeat.
    """
    when = phase.screens[number].when
    for other in protocol.phases[: protocol.phases.index(phase) + 1]:
        has_same_texts = (other.repeat or other.name) == (phase.repeat or phase.name)
        if not has_same_texts or condition not in protocol.conditions_of(other):
            continue
        is_own = other is phase
        met = {
            place: screen
            for place, screen in protocol.screens_under(other, condition).items()
            if not is_own or place <= number
            if go_together(protocol, [screen.when, when if is_own else _on_columns(when)])
        }
        asked = [screen.ask if other.is_analysed else () for screen in met.values()]
        for count, place in enumerate(met):
            # Before a repeat, the next text's earnings tell of all the answers to this one.
            answered = asked[:count] if is_own else asked
            yield other, place, [name for ask in answered for name in ask]


def _on_columns(when: When) -> When:
    """Keep the part of a `when` that cannot change between two trials of one text."""
    return {key: values for key, values in when.items() if column_in(key)}


def _given_away(protocol: Protocol, fact: str, condition: str, answered: list[str]) -> list[str]:
    """List the keys that showing `fact` tells, where the named questions have been `answered`."""
    rules, questions = protocol.condition(condition), protocol.questions
    if name := verdict_in(fact):
        told = [questions[name].key]
    elif fact == "earnings":
        told = [questions[name].key for name in answered if questions[name].affects_bonus]
    elif fact == "explanation" and rules.prose_column:
        told = [f"column:{rules.prose_column}"]
    else:
        told = [rules.confidence if fact == "confidence" else fact]
    if rules.prediction and {"prediction", rules.prediction} & set(told):
        told += ["prediction", rules.prediction]
    return [key for key in told if key]
