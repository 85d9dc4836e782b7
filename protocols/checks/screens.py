"""Each screen must be answerable under each condition that meets it."""

from protocols import limits
from protocols.branching import go_together
from protocols.checks.factors import placed_levels
from protocols.conversation import OPTIONS
from protocols.errors import ProtocolError, phase_place, require_known
from protocols.facts import shown_facts
from protocols.parts import Phase, Screen
from protocols.protocol import Protocol
from protocols.values import question_in, verdict_in


def check_screens(protocol: Protocol) -> None:
    _check_named_questions(protocol)
    for phase in protocol.phases:
        for number, screen in enumerate(phase.screens):
            place = phase_place(phase.name, number + 1)
            _check_asked_once(protocol, phase, number, place)
            _check_facts(protocol, screen, phase.screens[:number], place)
            _check_form_size(protocol, screen, place)
            _check_clock(screen, place)
            if not phase.has_text:
                _check_without_text(protocol, screen, place)
        for condition in protocol.conditions_of(phase):
            asked: set[str] = set()
            for number, screen in protocol.screens_under(phase, condition).items():
                place = phase_place(phase.name, number + 1)
                where = f"{place}, under `{condition}`" if condition else place
                _check_answerable(protocol, screen, condition, asked, where)
                _check_system_messages(protocol, screen, condition, where)
                asked.update(screen.ask)
    for name in protocol.questions:
        if not any(name in phase.asked for phase in protocol.phases):
            raise ProtocolError(
                f"[questions.{name}] is never asked; add it to a screen's `ask`, or remove it."
            )


def _question_behind(fact: str) -> str | None:
    return question_in(fact) or verdict_in(fact)


def _check_named_questions(protocol: Protocol) -> None:
    facts = {"[headings]": list(protocol.headings or ())}
    for _, place, level in placed_levels(protocol):
        facts |= {f"{place}hide": list(level.hide), f"{place}headings": list(level.headings)}
    for place, listed in facts.items():
        for name in filter(None, map(_question_behind, listed)):
            require_known(place, "question", name, protocol.questions, "")


def _check_asked_once(protocol: Protocol, phase: Phase, number: int, place: str) -> None:
    screen = phase.screens[number]
    for name in screen.ask:
        require_known(f"{place} ask", "question", name, protocol.questions, "")
        for other, earlier in enumerate(phase.screens[:number]):
            if name not in earlier.ask or not go_together(protocol, [earlier.when, screen.when]):
                continue
            met = (protocol.screens_under(phase, each) for each in protocol.conditions_of(phase))
            if any(other in screens and number in screens for screens in met):
                raise ProtocolError(
                    f"{place}: `{name}` is asked twice in one trial, here and on screen "
                    f"{other + 1}; give the second a [questions.NAME] of its own, or give each "
                    "screen a `when` that rules out the other."
                )


def _check_facts(
    protocol: Protocol, screen: Screen, earlier: tuple[Screen, ...], place: str
) -> None:
    asked = {
        n
        for other in earlier
        if go_together(protocol, [other.when, screen.when])
        for n in other.ask
    }
    for fact in screen.facts:
        key = "reveal" if fact in screen.reveal else "show"
        if fact in screen.show and fact in screen.reveal:
            raise ProtocolError(f"{place}: `{fact}` is in both `show` and `reveal`; keep one.")
        if fact == "earnings" and not any(q.affects_bonus for q in protocol.questions.values()):
            raise ProtocolError(
                f"{place} {key}: `earnings` is the bonus for right answers, and there is none; "
                "give a question a `bonus`."
            )
        if not (name := _question_behind(fact)):
            continue
        require_known(f"{place} {key}", "question", name, protocol.questions, "")
        if name not in asked:
            raise ProtocolError(
                f"{place}: shows `{fact}` before it is given; "
                f"ask `{name}` on an earlier screen of this phase."
            )
        question = protocol.questions[name]
        if verdict_in(fact) and not question.key and question.correct is None:
            raise ProtocolError(
                f'{place} {key}: `{name}` has no right answer; give it a key, such as key = "gold".'
            )


def _check_clock(screen: Screen, place: str) -> None:
    if screen.wait and screen.time_limit and screen.wait >= screen.time_limit and screen.ask:
        raise ProtocolError(
            f"{place}: time would be up before anyone could go on; "
            f"raise `time_limit` above the `wait` of {screen.wait} seconds."
        )


def _check_without_text(protocol: Protocol, screen: Screen, place: str) -> None:
    needy = [fact for fact in screen.facts if not _question_behind(fact) and fact != "earnings"]
    for name in screen.ask:
        question = protocol.questions[name]
        if question.needs_text or question.key:
            needy.append(name)
    if needy:
        raise ProtocolError(
            f"{place}: `{needy[0]}` needs a text, and this phase has none; "
            "give the phase `items` or `repeat`."
        )


def _check_answerable(
    protocol: Protocol, screen: Screen, condition: str, asked: set[str], place: str
) -> None:
    facts = shown_facts(protocol, screen, condition)
    methods = protocol.condition(condition).methods
    if not screen.ask and all(_question_behind(fact) not in (None, *asked) for fact in facts):
        raise ProtocolError(f"{place}: nothing is shown or asked; add to `show` or `ask`.")
    if "text" in screen.reveal and "text" in shown_facts(
        protocol, screen, condition, revealed=False
    ):
        raise ProtocolError(
            f"{place}: words are marked on the text, so it cannot wait behind the button; "
            "move `text` from `reveal` to `show`."
        )
    for name in screen.ask:
        question = protocol.questions[name]
        fault = question.fault_on_screen(facts, methods)
        if not fault and question.key == "confidence_rises" and len(methods) != 1:
            fault = "is about one method's uncertain words; name one in `explanation`"
        if fault:
            other_fix = " Or keep the phase to other `conditions`." if condition else ""
            if protocol.factors:
                other_fix = " Or keep the screen to other levels, with `when`."
            raise ProtocolError(f"{place}: `{name}` {fault}.{other_fix}")


def _check_system_messages(protocol: Protocol, screen: Screen, condition: str, place: str) -> None:
    shown = shown_facts(protocol, screen, condition, revealed=False)
    for name, conversation in protocol.conversations(screen.ask).items():
        for field in conversation.fields:
            if (fact := "text" if field == OPTIONS else field) not in shown:
                raise ProtocolError(
                    f"{place}: the `system` of `{name}` names {{{field}}}, but the screen does not "
                    f"show `{fact}` outside `reveal`, and people can get a model to repeat it. "
                    "Show it, or take it out of `system`."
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
