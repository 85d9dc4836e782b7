"""A `when` must turn on something that is known by then, and that can have its values."""

from protocols.branching import may_meet
from protocols.errors import BadAnswer, ProtocolError, phase_place, require_known
from protocols.parts import Phase
from protocols.protocol import Protocol
from protocols.values import When, column_in, question_in


def check_branches(protocol: Protocol) -> None:
    for phase in protocol.phases:
        _check_when(protocol, phase, phase.when, 0)
        if not protocol.conditions_of(phase):
            raise ProtocolError(f"{when_place(phase, 0)}: nobody meets this phase; widen `when`.")
        for number, screen in enumerate(phase.screens, start=1):
            _check_when(protocol, phase, screen.when, number)
        _check_screens_are_met(protocol, phase)


def when_place(phase: Phase, screen: int) -> str:
    return f"{phase_place(phase.name, screen)}{'' if screen else ','} when"


def _check_when(protocol: Protocol, phase: Phase, when: When, screen: int) -> None:
    """Check the `when` of the phase's `screen`, counted from 1, or with 0 that of the phase."""
    place = when_place(phase, screen)
    for key, values in when.items():
        if name := question_in(key):
            require_known(place, "question", name, protocol.questions, "")
            _require_answered(protocol, phase, screen, name)
            for value in values:
                _require_possible(protocol, place, name, value)
        elif not column_in(key):
            _check_factor(protocol, phase, place, key, values)
        elif not screen:
            raise ProtocolError(
                f"{place}: `{key}` differs from text to text; put it on the screens, "
                "or choose the phase's rows with `texts`."
            )
        elif not phase.has_text:
            raise ProtocolError(
                f"{place}: `{key}` needs a text, and this phase has none; "
                "remove it, or give the phase `items`, `repeat` or `texts`."
            )


def _check_factor(
    protocol: Protocol, phase: Phase, place: str, name: str, levels: tuple[str, ...]
) -> None:
    if name in protocol.questions and name not in protocol.all_factors:
        raise ProtocolError(f'{place}: `{name}` is a question; write "answer:{name}", in quotes.')
    require_known(place, "factor", name, protocol.all_factors, 'write "column:NAME" for a column')
    factor = protocol.all_factors[name]
    for level in levels:
        require_known(f"{place}.{name}", "level", level, factor.levels, "")
    if name not in protocol.levels(protocol.name_in(phase, next(iter(protocol.conditions)))):
        other_fix = ", or add per_block = true" if factor.assign == "within" else ""
        raise ProtocolError(
            f"{place}: each person meets every level of `{name}`, so this questionnaire has none. "
            f"Remove it from `when`{other_fix}."
        )


def _require_answered(protocol: Protocol, phase: Phase, screen: int, name: str) -> None:
    if screen and name in phase.asked:
        is_answered = any(name in earlier.ask for earlier in phase.screens[: screen - 1])
    else:
        is_answered = any(
            name in earlier.asked and not (earlier.has_text or earlier.per_block)
            for earlier in protocol.phases[: protocol.phases.index(phase)]
        )
    if not is_answered:
        in_trial = "on an earlier screen of this phase, or " if screen else ""
        raise ProtocolError(
            f"{when_place(phase, screen)}: `{name}` has no one answer by then; "
            f"ask it {in_trial}in an earlier phase that has neither texts nor `per_block`."
        )


def _require_possible(protocol: Protocol, place: str, name: str, value: str) -> None:
    question, place = protocol.questions[name], f"{place} answer:{name}"
    if question.parts or question.marks_words or (question.is_open and not question.is_numeric):
        raise ProtocolError(
            f"{place}: a `{question.type}` answer cannot be compared with a value; "
            "branch on a choice, a label, a scale or a number."
        )
    if question.is_open:
        try:
            stored = question.read([value], ())
        except BadAnswer as error:
            raise ProtocolError(f"{place}: nobody can answer `{value}`. {error}") from None
        if stored != value:
            raise ProtocolError(f"{place}: write `{value}` as it is stored, `{stored}`.")
    # The labels are the dataset's, and so are checked with its texts.
    elif known := question.share_values(protocol.methods):
        require_known(place, "answer", value, known, "")


def _check_screens_are_met(protocol: Protocol, phase: Phase) -> None:
    levels = {name: protocol.levels(name) for name in protocol.conditions_of(phase)}
    for number, screen in enumerate(phase.screens, start=1):
        if not any(may_meet(screen.when, each) for each in levels.values()):
            raise ProtocolError(
                f"{when_place(phase, number)}: nobody who goes through this phase meets it; "
                "widen `when`, or remove the screen."
            )
    for name in levels if phase.has_text and not phase.example else ():
        if not protocol.screens_under(phase, name):
            raise ProtocolError(
                f"{phase_place(phase.name)}: under `{name}`, no screen is met, so its texts would "
                "go unseen. Add a screen for it, or leave it out with `when` on the phase."
            )
