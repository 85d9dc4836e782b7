"""[analysis] must name measures that the answers will give."""

from math import inf

from protocols.analysis_plan import Primary
from protocols.answers import measures_of
from protocols.checks.effects import check_effect, check_splits
from protocols.errors import ProtocolError, require_known
from protocols.measures import (
    conditions_with,
    has_screen_for,
    measures_in,
    names_in,
    row_names,
)
from protocols.protocol import Protocol
from protocols.question import Question
from protocols.values import question_of

#: What a screen needs, for the study to record each of these.
RECORDED_BY = {
    "revealed": "a `reveal` button",
    "clicked": "a column that is listed in `markdown`",
    "timed_out": "a `time_limit`",
}


def check_analysis(protocol: Protocol) -> None:
    plan = protocol.analysis
    if reliance := plan.reliance:
        place = "[analysis] reliance"
        names = [name for name in (reliance.initial, reliance.final) if name is not None]
        asked = {name: _asked(protocol, place, reliance.phase, name) for name in names}
        shares = [name for name in names if asked[name].gives_shares]
        if shares and len(shares) < 2:
            raise ProtocolError(
                f"{place}: the weight on advice needs `initial` and `final` both of the type "
                "`probabilities`; change the other, or name two `label` questions."
            )
        for name, question in asked.items():
            if not (shares or question.gives_label or question.key in ("gold", "prediction")):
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
    check_splits(protocol)
    for place, entry in plan.declared.items():
        _check_comparison(protocol, place, entry)
    _check_options(protocol)


def check_recorded(protocol: Protocol) -> None:
    """Refuse to run a study whose screens do not record all that [analysis] names."""
    for name in sorted(protocol.analysis.names & RECORDED_BY.keys()):
        if not has_screen_for(protocol, name):
            raise ProtocolError(
                f"[analysis] names `{name}`, but no screen has {RECORDED_BY[name]}; add one, or "
                f"remove `{name}`."
            )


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
            _refuse_description(protocol, place, name)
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
    if plan.paper and plan.is_extended:
        raise ProtocolError(
            "[analysis] paper: its tables have the paper's own comparisons, without splits, "
            "effects, margins, times or `secondary`; remove `paper`, or those."
        )


def _check_comparison(protocol: Protocol, place: str, entry: Primary) -> None:
    pair = [name for name in (entry.first, entry.second) if name is not None]
    is_primary = entry is protocol.analysis.primary
    is_implied = entry.effect or entry.measure == "preference" or not is_primary
    if len(set(pair)) != 2 and (pair or not is_implied):
        other = ", or an `effect`" if protocol.factors and not pair else ""
        raise ProtocolError(f"{place}: give `first` and `second`, two different names{other}.")
    if entry.question is None:
        names_conditions = set(pair) & (protocol.conditions.keys() - protocol.questions.keys())
        if entry.measure != "accuracy" or names_conditions or entry.effect or not pair:
            raise ProtocolError(f"{place}: add the `question` that it is measured on.")
        for name in pair:
            _require_key(protocol, place, entry.phase, name)
        _check_margin(place, entry, 1)
        return
    question = _asked(protocol, place, entry.phase, entry.question, statements=True)
    _refuse_description(protocol, place, question_of(entry.question))
    measures = _measures(protocol, entry, question)
    if entry.measure not in measures:
        raise ProtocolError(
            f"{place}: `{entry.question}` has no measure `{entry.measure}` in "
            f"`{entry.phase}`; choose {' or '.join(measures) or 'another question'}."
        )
    low, high = question.bounds
    spans = {"mean": high - low, "seconds": inf, "turns": inf}
    _check_margin(place, entry, spans.get(entry.measure, 1))
    if entry.effect:
        check_effect(protocol, place, entry)
    elif entry.measure == "preference":
        _check_preference(protocol, place, entry.phase, pair)
    else:
        _check_conditions(protocol, place, entry, pair)


def _check_margin(place: str, entry: Primary, span: float) -> None:
    if entry.margin is not None and entry.margin >= span:
        fix = "write 5 points as 0.05" if span == 1 else f"give one under {span:g}"
        raise ProtocolError(
            f"{place}: a `margin` of {entry.margin:g} spans all that the measure can be; {fix}."
        )


def _check_preference(protocol: Protocol, place: str, phase: str, pair: list[str]) -> None:
    met = protocol.conditions_of(protocol.phase(phase))
    pairs = [set(protocol.condition(name).methods) for name in met]
    if pair and set(pair) not in pairs and not set(pair) <= set(met):
        raise ProtocolError(
            f"{place}: no condition shows `{pair[0]}` beside `{pair[1]}`; "
            f"name two methods that one does, such as {' and '.join(sorted(pairs[0]))}."
        )


def _check_conditions(protocol: Protocol, place: str, entry: Primary, pair: list[str]) -> None:
    phase = protocol.phase(entry.phase)
    met = names_in(protocol, phase)
    if met == [""] and (protocol.conditions or not (phase.has_text or phase.per_block)):
        raise ProtocolError(
            f"{place}: `{phase.name}` is asked once, under no condition; choose another phase."
        )
    known = dict.fromkeys(protocol.name_in(phase, name) for name in protocol.conditions)
    having = conditions_with(protocol, entry.measure, phase, entry.question or "")
    for name in pair if protocol.conditions else ():
        factors = [f for f, factor in protocol.factors.items() if name in factor.levels]
        if factors and name not in known:
            raise ProtocolError(
                f'{place}: `{name}` is a level, not a condition; add effect = "{factors[0]}".'
            )
        require_known(place, "condition", name, known, "")
        if name not in met:
            raise ProtocolError(
                f"{place}: `{name}` skips `{phase.name}`; add it to that phase's `conditions`."
            )
        if name not in having:
            raise ProtocolError(
                f"{place}: the screens of `{name}` do not give `{entry.measure}` on "
                f"`{entry.question}`; name another condition."
            )


def _measures(protocol: Protocol, entry: Primary, question: Question) -> list[str]:
    measures = measures_in(protocol, protocol.phase(entry.phase), entry.question or "")
    if "share" in measures:
        values = question.share_values(protocol.methods)
        # The labels are the dataset's, and so not known here.
        shares = [f"share:{v}" for v in values or [entry.measure.partition(":")[2] or "LABEL"]]
        own = [measure for measure in measures_of(question) if measure != "share"]
        return [*own, *shares, *(m for m in measures if m not in measures_of(question))]
    return measures


def _refuse_description(protocol: Protocol, place: str, name: str) -> None:
    if protocol.questions[name].describe:
        raise ProtocolError(
            f"{place}: `{name}` has `describe`, so it is never tested; remove one of the two."
        )


def _asked(
    protocol: Protocol, place: str, phase: str, name: str, *, statements: bool = False
) -> Question:
    """Return a question that `phase` asks. With `statements`, a grid's row names the grid."""
    rows = [row for known in protocol.questions if statements for row in row_names(protocol, known)]
    require_known(place, "question", name, dict.fromkeys([*protocol.questions, *rows]), "")
    question = question_of(name)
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
