"""How long a sitting takes, given how long a trial and a question do."""

from typing import TYPE_CHECKING

from protocols.branching import most_on_one_path
from protocols.parts import Phase, Screen

if TYPE_CHECKING:
    from protocols.protocol import Protocol


def sitting_seconds(
    protocol: "Protocol", *, per_trial: float, per_question: float, texts: int, has_intro: bool
) -> float:
    """Return the seconds that the phases take, in the group and on the branches that take longest.

    A trial with a text takes `per_trial`. In a questionnaire, a question or a row of a grid takes
    `per_question`. Each `wait` is added. `texts` is the number of trials with a text that are
    dealt, which can be below the protocol's most, and `has_intro` counts the example phases.
    """

    def once(phase: Phase, condition: str) -> float:
        def worth(screen: Screen) -> float:
            rows = sum(len(protocol.questions[name].row_names(name)) for name in screen.ask)
            return (screen.wait or 0) + (0 if phase.has_text else rows * per_question)

        screens = protocol.screens_under(phase, condition).values()
        longest = most_on_one_path(protocol, [(screen.when, worth(screen)) for screen in screens])
        return longest + (per_trial if phase.has_text else 0)

    def in_all(phase: Phase, group: str) -> float:
        names = protocol.conditions_open_to(group, phase)
        if phase.example:
            return max((once(phase, name) for name in names if has_intro), default=0)
        if phase.has_text:
            return share * sum(once(phase, n) * protocol.texts_under(phase, n) for n in names)
        return sum({protocol.name_in(phase, name): once(phase, name) for name in names}.values())

    share = texts / protocol.paid_trials
    longest = max(
        most_on_one_path(
            protocol, [(phase.when, in_all(phase, group)) for phase in protocol.phases]
        )
        for group in protocol.groups
    )
    # Rounded, so that an error in the last binary digit cannot add a minute.
    return round(longest, 6)


def each_phase_once(
    protocol: "Protocol", *, per_trial: float, per_question: float, texts: int, has_intro: bool
) -> float:
    """Return the seconds that earlier releases advertised, given `sitting_seconds`' arguments.

    They counted every questionnaire and example once, whoever meets it and however often.
    """
    questions = sum(len(phase.asked) for phase in protocol.phases if not phase.has_text)
    practice = sum(phase.example for phase in protocol.phases) if has_intro else 0
    return (texts + practice) * per_trial + questions * per_question
