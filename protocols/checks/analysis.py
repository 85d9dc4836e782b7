"""[analysis] must name measures that the answers will give."""

from protocols.analysis_plan import Primary
from protocols.answers import measures_of
from protocols.errors import ProtocolError, require_known
from protocols.protocol import Protocol
from protocols.question import Question

PRIMARY = "[analysis] primary"


def check_analysis(protocol: Protocol) -> None:
    plan = protocol.analysis
    if reliance := plan.reliance:
        place = "[analysis] reliance"
        names = [name for name in (reliance.initial, reliance.final) if name is not None]
        for name in names:
            question = _asked(protocol, place, reliance.phase, name)
            if not question.gives_label and question.key not in ("gold", "prediction"):
                raise ProtocolError(f'{place}: `{name}` must give a label; use type = "label".')
        order = [protocol.phase(reliance.phase).asked.index(name) for name in names]
        if order != sorted(set(order)):
            raise ProtocolError(f"{place}: `initial` must be a question asked before `final`.")
    if gain := plan.gain:
        place = "[analysis] gain"
        for phase in (gain.before, gain.after):
            _require_key(protocol, place, phase, gain.question)
        phases = [phase.name for phase in protocol.phases]
        if phases.index(gain.before) >= phases.index(gain.after):
            raise ProtocolError(f"{place}: `before` must be an earlier phase than `after`.")
    if plan.primary:
        _check_primary(protocol, plan.primary)
    _check_options(protocol)


def _check_options(protocol: Protocol) -> None:
    # The five questions are loaded, and so checked, by this module's callers.
    from protocols.wording import has_five_answers

    plan = protocol.analysis
    asked = [set(phase.asked) for phase in protocol.phases if phase.is_analysed]
    for key, names in {"tested": plan.tested, "between_questions": plan.between_questions}.items():
        place = f"[analysis] {key}"
        for name in names or ():
            require_known(place, "question", name, protocol.questions, "")
            if not (measures_of(protocol.questions[name]) and any(name in a for a in asked)):
                raise ProtocolError(f"{place}: `{name}` has no measure to compare; remove it.")
        if names and len(set(names)) < len(names):
            raise ProtocolError(f"{place}: a question is listed twice; keep one.")
    if pair := plan.between_questions:
        has_keys = all(protocol.questions[name].key for name in pair)
        if not (has_keys and any(set(pair) <= names for names in asked)):
            raise ProtocolError(
                "[analysis] between_questions: name two questions of one phase that have a `key`."
            )
    if plan.paper and not has_five_answers(protocol):
        raise ProtocolError("[analysis] paper: its tables are for the five questions; remove it.")


def _check_primary(protocol: Protocol, primary: Primary) -> None:
    pair = [name for name in (primary.first, primary.second) if name is not None]
    if len(set(pair)) != 2 and (pair or primary.measure != "preference"):
        raise ProtocolError(f"{PRIMARY}: give `first` and `second`, two different names.")
    if primary.question is None:
        names_conditions = set(pair) & (protocol.conditions.keys() - protocol.questions.keys())
        if primary.measure != "accuracy" or names_conditions:
            raise ProtocolError(f"{PRIMARY}: add the `question` that it is measured on.")
        for name in pair:
            _require_key(protocol, PRIMARY, primary.phase, name)
        return
    question = _asked(protocol, PRIMARY, primary.phase, primary.question)
    measures = _measures(protocol, primary, question)
    if primary.measure not in measures:
        raise ProtocolError(
            f"{PRIMARY}: `{primary.question}` has no measure `{primary.measure}` in "
            f"`{primary.phase}`; choose {' or '.join(measures) or 'another question'}."
        )
    phase = protocol.phase(primary.phase)
    met = protocol.conditions_of(phase)
    if primary.measure == "preference":
        pairs = [set(protocol.condition(name).methods) for name in met]
        if pair and set(pair) not in pairs and not set(pair) <= set(met):
            raise ProtocolError(
                f"{PRIMARY}: no condition shows `{pair[0]}` beside `{pair[1]}`; "
                f"name two methods that one does, such as {' and '.join(sorted(pairs[0]))}."
            )
        return
    if not (phase.has_text or phase.per_block) and (protocol.in_blocks or not protocol.conditions):
        raise ProtocolError(
            f"{PRIMARY}: `{phase.name}` is asked once, under no condition; choose another phase."
        )
    for name in pair if protocol.conditions else ():
        require_known(PRIMARY, "condition", name, protocol.conditions, "")
        if name not in met:
            raise ProtocolError(
                f"{PRIMARY}: `{name}` skips `{phase.name}`; add it to that phase's `conditions`."
            )


def _measures(protocol: Protocol, primary: Primary, question: Question) -> list[str]:
    measures, plan = list(measures_of(question)), protocol.analysis
    if "share" in measures:
        measures.remove("share")
        values = question.share_values(protocol.methods)
        # The labels are the dataset's, and so not known here.
        measures += [f"share:{v}" for v in values or [primary.measure.partition(":")[2] or "LABEL"]]
    return measures + plan.added_measures(primary.phase, primary.question)


def _asked(protocol: Protocol, place: str, phase: str, question: str) -> Question:
    require_known(place, "question", question, protocol.questions, "")
    if not phase:
        raise ProtocolError(f"{place}: add `phase`, naming a scored one that asks `{question}`.")
    require_known(place, "phase", phase, [known.name for known in protocol.phases], "")
    if not protocol.phase(phase).is_analysed:
        raise ProtocolError(f"{place}: `{phase}` is not scored, so not analysed; name another.")
    if question not in protocol.phase(phase).asked:
        raise ProtocolError(f"{place}: `{phase}` does not ask `{question}`; name one that does.")
    return protocol.questions[question]


def _require_key(protocol: Protocol, place: str, phase: str, question: str) -> None:
    if not _asked(protocol, place, phase, question).key:
        raise ProtocolError(f"{place}: `{question}` has no accuracy; give it a `key`.")
