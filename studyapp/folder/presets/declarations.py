"""What `init` adds to its copy of a built-in protocol: titles, and the comparisons it is about.

They are not in the built-in files, since answers that are analysed under `protocols.builtin` must
keep their p values.
"""

import re

#: By preset, and then by table: the lines that go at that table's end.
DECLARATIONS = {
    "decision": {
        "conditions.alone": 'title = "No advice"           # for the report',
        "conditions.advice": 'title = "Advice"',
        "conditions.explained": 'title = "Explained advice"',
        "questions.age": "describe = true               # describes the sample; never tested",
        "analysis": """\
secondary = [                 # Holm's correction covers these; anything else is exploratory
  { measure = "over_reliance", first = "explained", second = "advice" },
  { measure = "under_reliance", first = "explained", second = "advice" },
  { question = "final", first = "advice", second = "alone" },
  { question = "final", first = "explained", second = "alone" },
  { question = "trust", measure = "mean", first = "explained", second = "advice" },
]""",
    },
    "simulation": {
        "conditions.control": 'title = "No explanation"      # for the report',
        "conditions.loo": 'title = "Leave-one-out"',
        "conditions.ss": 'title = "Shapley values"',
        "analysis": """\
secondary = [                 # Holm's correction covers these; anything else is exploratory
  { measure = "gain", first = "loo", second = "control" },
  { measure = "gain", first = "ss", second = "loo" },
]""",
    },
}


def with_declarations(name: str, protocol: str) -> str:
    """Return the text of a built-in protocol with its preset's lines added."""
    for table, lines in DECLARATIONS.get(name, {}).items():
        up_to_a_blank_line = rf"(?m)^\[{re.escape(table)}\].*\n(?:.+\n)*"
        protocol = re.sub(up_to_a_blank_line, rf"\g<0>{lines}\n", protocol)
    return protocol
