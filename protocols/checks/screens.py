"""Each screen must be answerable under each condition, and must not give a key away."""

from collections import defaultdict

from protocols import limits
from protocols.errors import ProtocolError, phase_place, require_known
from protocols.facts import shown_facts
from protocols.parts import Phase, Screen
from protocols.protocol import Protocol
from protocols.values import question_in


def check_screens(protocol: Protocol) -> None:
    for name in protocol.conditions:
        for asked in filter(None, map(question_in, protocol.condition(name).hide)):
            require_known(f"[conditions.{name}] hide", "question", asked, protocol.questions, "")
    # By the phase that drew the texts, and the condition: a text keeps its condition in a repeat.
    first_shown: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for phase in protocol.phases:
        for number, screen in enumerate(phase.screens, start=1):
            place = phase_place(phase.name, number)
            _check_order(protocol, screen, phase.screens[: number - 1], place)
            _check_form_size(protocol, screen, place)
            if not phase.has_text:
                _check_without_text(protocol, screen, place)
            for condition in protocol.conditions_of(phase):
                shown = first_shown[phase.repeat or phase.name, condition]
                for fact in shown_facts(protocol, screen, condition):
                    prose = fact == "explanation" and protocol.condition(condition).prose_column
                    source = f"column:{prose}" if prose else fact
                    shown.setdefault(source, f"screen {number} of `{phase.name}`")
                where = f"{place}, under `{condition}`" if condition else place
                _check_answerable(protocol, screen, condition, where)
                _check_keys_unseen(protocol, phase, screen, shown, where)
    for name in protocol.questions:
        if not any(name in phase.asked for phase in protocol.phases):
            raise ProtocolError(
                f"[questions.{name}] is never asked; add it to a screen's `ask`, or remove it."
            )


def _check_order(
    protocol: Protocol, screen: Screen, earlier: tuple[Screen, ...], place: str
) -> None:
    asked = [name for other in earlier for name in other.ask]
    for name in screen.ask:
        require_known(f"{place} ask", "question", name, protocol.questions, "")
        if name in asked:
            raise ProtocolError(
                f"{place}: `{name}` is asked twice in one trial; "
                "give the second a [questions.NAME] of its own."
            )
    for name in filter(None, map(question_in, screen.show)):
        require_known(f"{place} show", "question", name, protocol.questions, "")
        if name not in asked:
            raise ProtocolError(
                f"{place}: shows `answer:{name}` before it is given; "
                f"ask `{name}` on an earlier screen of this phase."
            )


def _check_without_text(protocol: Protocol, screen: Screen, place: str) -> None:
    needy = [fact for fact in screen.show if not question_in(fact)]
    for name in screen.ask:
        question = protocol.questions[name]
        if question.needs_text or question.key:
            needy.append(name)
    if needy:
        raise ProtocolError(
            f"{place}: `{needy[0]}` needs a text, and this phase has none; "
            "give the phase `items` or `repeat`."
        )


def _check_answerable(protocol: Protocol, screen: Screen, condition: str, place: str) -> None:
    facts = shown_facts(protocol, screen, condition)
    methods = protocol.condition(condition).methods
    if not facts and not screen.ask:
        raise ProtocolError(f"{place}: nothing is shown or asked; add to `show` or `ask`.")
    for name in screen.ask:
        question = protocol.questions[name]
        fault = question.fault_on_screen(facts, methods)
        if not fault and question.key == "confidence_rises" and len(methods) != 1:
            fault = "is about one method's uncertain words; name one in `explanation`"
        if fault:
            other_fix = " Or keep the phase to other `conditions`." if condition else ""
            raise ProtocolError(f"{place}: `{name}` {fault}.{other_fix}")


def _check_keys_unseen(
    protocol: Protocol, phase: Phase, screen: Screen, shown: dict[str, str], place: str
) -> None:
    for name in screen.ask if phase.is_analysed else ():
        if (key := protocol.questions[name].key) in shown:
            raise ProtocolError(
                f"{place}: the key of `{name}` is `{key}`, which {shown[key]} shows for the same "
                "text. Show it only after the question, or set scored = false."
            )


def _check_form_size(protocol: Protocol, screen: Screen, place: str) -> None:
    sizes = [
        len(f"{name}=&") + size
        for name in screen.ask
        for size in protocol.questions[name].longest_values()
    ]
    if len(sizes) > limits.FORM_FIELDS or sum(sizes) > limits.FORM_BYTES:
        raise ProtocolError(
            f"{place}: its answers could be more than the server takes in one form; "
            "move a `text`, `words` or `several` question to a screen of its own."
        )
