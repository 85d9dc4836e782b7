"""The conditions and how people are assigned to them, in a few sentences."""

from collections.abc import Iterator

from analysis.rendering.wording import listed, method_name
from protocols import Protocol
from protocols.parts import Level
from studyapp.design.draft import Draft

ASSIGNED = {
    "between": "varies between people",
    "within": "varies within people, in blocks whose order is counterbalanced",
    "trial": "varies within people, at random from trial to trial",
}
ROTATION = (
    "People are assigned as they arrive, in a rotation that was shuffled beforehand, so that the "
    "groups are planned to be equal."
)
FACTS = {"prediction": "the model’s answer", "gold": "the right answer"}


def assignment(draft: Draft) -> Iterator[str]:
    protocol, methods = draft.terms.protocol, sorted({i.method for i in draft.items if i.method})
    if len(protocol.conditions or methods) < 2:
        yield "There is one condition, which everyone meets."
    elif protocol.conditions:
        yield from factors(protocol)
    else:
        names = listed(list(map(method_name, methods)), len(methods))
        is_crossed = draft.terms.rules.design.methods == "crossed"
        yield (
            f"The conditions are {len(methods)} methods of explanation: {names}. Each model’s text "
            f"is shown under {'every method' if is_crossed else 'one method'}. People get the next "
            "free sitting, laid out beforehand from a random seed, and nobody meets a text twice."
        )


def factors(protocol: Protocol) -> Iterator[str]:
    sizes = [str(len(factor.levels)) for factor in protocol.factors.values()]
    crossing = f" ({' × '.join(sizes)})" if sizes[1:] else ""
    yield f"There are {len(protocol.conditions)} conditions{crossing}."
    for name, factor in protocol.all_factors.items():
        subject = f"The factor “{name}”" if protocol.factors else "The condition"
        levels = "; ".join(level_name(key, level) for key, level in factor.levels.items())
        yield f"{subject} {ASSIGNED[factor.assign]}: {levels}."
    yield "The first that is listed is the reference."
    if len(protocol.groups) > 1:
        yield ROTATION


def level_name(name: str, level: Level) -> str:
    """Name a level, with its title or else with what it shows."""
    if level.title:
        return f"“{name}” ({' '.join(level.title.split())})"
    parts = [" beside ".join(map(method_name, level.methods))] if level.methods else []
    parts += ["a written explanation"] if level.prose_column else []
    hidden = [FACTS.get(fact, fact.rpartition(":")[2]) for fact in level.hide]
    parts += [f"without {' or '.join(hidden)}"] if hidden else []
    return f"“{name}” ({', '.join(parts)})" if parts else f"“{name}”"
