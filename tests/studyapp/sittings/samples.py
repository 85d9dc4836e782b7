"""Small protocols, as the tables that protocol.toml would hold."""

from tests.studyapp import made_up

LABEL = {"prompt": "Which label?", "type": "label", "key": "gold"}
THREE_CONDITIONS = {
    "alone": {"hide": ["prediction"], "instructions": "Trust your own reading."},
    "advised": {"instructions": "A program gives advice."},
    "explained": {"explanation": "ss", "instructions": "A program gives reasons."},
}


def advice(items=2, *, assign="between", bonus="0.05", before=(), after=(), **questions):
    """Answer, see the advice, and answer again."""
    screens = [
        {"show": ["text"], "ask": ["first"]},
        {"show": ["text", "answer:first", "prediction", "explanation"], "ask": ["final"]},
    ]
    final = LABEL | {"prompt": "And finally?", "bonus": bonus}
    return {
        "instructions": "Label each text.",
        "assign": assign,
        "conditions": THREE_CONDITIONS,
        "phases": [*before, {"name": "main", "items": items, "screens": screens}, *after],
        "questions": {"first": LABEL, "final": final, **questions},
    }


def one_phase(*screens, items=2, before=(), after=(), conditions=None, **questions):
    """These screens for every text, with the questions `first` and `final` where they are asked."""
    phases = [*before, {"name": "main", "items": items, "screens": list(screens)}, *after]
    asked = {name for phase in phases for s in phase["screens"] for name in s.get("ask", ())}
    known = {"first": LABEL, "final": LABEL | {"prompt": "And finally?"}} | questions
    return {
        "instructions": "Label each text.",
        "conditions": conditions or {"everyone": {}},
        "phases": phases,
        "questions": {name: question for name, question in known.items() if name in asked},
    }


def with_columns(texts, **columns):
    """Made-up explanations, in which text N has entry N of each column's list."""
    return [
        record.model_copy(
            update={"columns": {name: cells[n % len(cells)] for name, cells in columns.items()}}
        )
        for n, record in enumerate(made_up.records(texts, methods=("ss",)))
    ]
