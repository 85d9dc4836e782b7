"""The finding on a difference in accuracy that is also tested net of baselines."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import Any

from analysis.measuring.planned import NET, YES_RATE
from analysis.rendering.blocks import Finding
from analysis.rendering.verdicts import detected, is_shown, sentence, standing, tested_size, verdict
from analysis.rendering.wording import percent
from analysis.report.wording import preposition, question_name, ranked, side_names
from protocols import Protocol


def net_finding(tests: Mapping[str, Any], protocol: Protocol) -> Finding:
    """Tell one pair's rows of comparisons.csv, given by measure, as one statement."""
    raw, net = tests["accuracy"], tests[NET]
    first, second = side_names(raw, protocol, prose=True)

    def figures(c: Any) -> str:
        sides = f"{first} {percent(c.first_value)} against {second} {percent(c.second_value)}"
        return f"{sides}, a difference of {tested_size(c, 1, 100, ' points')}."

    said, evidence = list(accuracy_claims(raw, net, protocol)), figures(raw)
    if abs(net.difference - raw.difference) > 1e-9 or abs(net.p - raw.p) > 1e-9:
        evidence += f" Net of baselines: {tested_size(net, 1, 100, ' points')}."
    else:
        evidence += f" The best constant answer scores {percent(raw.first_baseline)}."
    if c := tests.get(YES_RATE):
        what = "people expected confidence to rise"
        found = f"{what} more often {ranked(c, protocol)}"
        said.append(verdict(c, found, f"between {first} and {second} in how often {what}"))
        evidence += f" Yes-rate: {figures(c)}"
    return Finding(" ".join(map(sentence, said)), evidence, raw.primary)


def accuracy_claims(raw: Any, net: Any, protocol: Protocol) -> Iterator[str]:
    """Yield what may be said. A side is "better" only if it beats its baseline and leads net."""
    first, second = side_names(raw, protocol, prose=True)
    between, at = f"between {first} and {second}", preposition(protocol)
    ahead = net.first_value if raw.difference >= 0 else net.second_value
    agree = outcome(raw) == outcome(net)
    is_plain = not (is_shown(raw) or is_shown(net)) or (agree and ahead > 0)
    leads = standing(net.first_value), standing(net.second_value)
    if raw.between == "questions":
        task, compared = "", f"{between}, raw or net of those baselines"
        yield (
            f"people scored {leads[0]} the best constant answer on "
            f"{question_name(protocol, raw.first)}, and {leads[1]} it on "
            f"{question_name(protocol, raw.second)}"
        )
    else:
        task = f" at {question_name(protocol, raw.question, raw.phase)}"
        compared = between + task
        if not is_plain:
            yield (
                f"{task.strip()}, people scored {leads[0]} the best constant answer {at} {first}, "
                f"and {leads[1]} it {at} {second}"
            )
    if is_plain:
        yield verdict(raw, f"people were better{task} {ranked(raw, protocol)}", compared)
        return
    found = f"raw accuracy was higher {ranked(raw, protocol)}"
    plain = verdict(raw, found, f"{between} in raw accuracy")
    if agree:
        yield f"{plain}, and the same holds net of those baselines"
    else:
        found = f"accuracy was higher {ranked(net, protocol)}"
        yield f"net of those baselines, {verdict(net, found, between)}"
        yield plain


def outcome(c: Any) -> tuple[bool, ...]:
    return isnan(c.p), detected(c), is_shown(c), is_shown(c) and c.difference > 0
