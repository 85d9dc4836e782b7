"""Small protocols, as the tables that protocol.toml would hold."""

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
