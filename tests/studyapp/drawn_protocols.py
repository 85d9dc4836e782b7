"""Seeded random protocols, and a plain reading of their tables that uses none of our code."""

from itertools import product

from protocols import ProtocolError, protocol_from
from tests.studyapp import made_up

LABELS = ["A", "B", "C"]
FACTS = ["text", "gold", "prediction", "confidence", "explanation", "important", "column:genre"]
FEEDBACK = ["verdict:truth", "answer:truth", "earnings"]
QUESTIONS = {
    "truth": {"type": "label", "key": "gold", "bonus": "0.05", "penalty": "0.03", "shuffle": True},
    "final": {"type": "label", "key": "gold", "bonus_steps": {"30%": "0.20", "75%": "0.50"}},
    "guess": {"type": "label", "key": "prediction", "bonus": "0.02"},
    "shelf": {"type": "choice", "options": ["one", "two"], "key": "column:shelf", "bonus": "0.07"},
    "used": {"type": "choice", "options": ["yes", "no"], "shuffle": True},
    "likes": {"type": "choice", "options": ["x", "y", "z"], "several": True},
    "sure": {"type": "scale", "points": 3, "ends": ["No", "Yes"]},
    "age": {"type": "number", "optional": True},
    "dial": {"type": "slider", "min": 0, "max": 10, "step": 0.5},
    "odds": {"type": "probabilities"},
    "trust": {
        "type": "grid",
        "labels": ["No", "Yes"],
        "rows": {"p": "P", "q": "Q"},
        "shuffle": True,
    },
    "why": {"type": "text"},
    "marks": {"type": "words"},
    "better": {"type": "side"},
}
#: The levels of one family set the same keys, so each factor takes a family of its own.
FAMILIES = [
    [
        {"explanation": "column:reason"},
        {"explanation": ["loo", "ss"]},
        *({"explanation": "ss", "display": name} for name in ("top", "heatmap", "bars", "words")),
    ],
    [{"prediction": "column:told", "confidence": "column:told_sure"}],
    [{"hide": ["prediction", "confidence"]}, {"hide": ["column:genre", "earnings"]}],
]
BRANCHES = [
    *({"answer:truth": ["A", "B"]}, {"answer:truth": ["C"]}, {"answer:used": ["yes"]}),
    *({"answer:used": ["no"]}, {"answer:likes": ["x"]}, {"answer:sure": ["1", "2"]}),
    {"column:shelf": ["one"]},
]


def random_protocol(rng, most_conditions):
    """Grown a screen at a time, keeping those that leave it valid."""
    table = {"phases": []} | random_factors(rng, most_conditions)
    if rng.random() < 0.5:
        table |= {"markdown": ["reason"], "headings": {"column:genre": "Kind"}}
    per_group = len(conditions_in(table)) // len(conditions_in(table, ["between"]))
    items = {"items": per_group * (1 if per_group > 2 else 2)}
    first = {"name": "phase0", "screens": [{"show": ["text"], "ask": ["truth"]}]} | items
    table["phases"].append(first)
    for _ in range(6):
        grow(rng, table, first)
    kinds = [items, {"repeat": "phase0"}, {}, {}, {"example": True}, {"per_block": True}]
    kinds += [{"texts": {"part": "fixed"}, "scored": rng.random() < 0.5}]
    for number, kind in enumerate(rng.sample(kinds, 4), start=1):
        phase = {"name": f"phase{number}", "screens": [], **kind}
        table["phases"].insert(place := rng.randint(0, len(table["phases"])), phase)
        for _ in range(8):
            if not phase["screens"]:
                phase["when"] = random_when(rng, table) if rng.random() < 0.6 else {}
            if len(phase["screens"]) < 2:
                grow(rng, table, phase)
        if not phase["screens"]:
            del table["phases"][place]
    return with_questions(table)


def random_factors(rng, most_conditions):
    while True:
        factors = {
            f"secretfactor{number}": {
                "assign": rng.choice(["between", "within", "trial"]),
                "levels": {
                    f"secretarm{number}{n}": rng.choice(family) if n or rng.random() < 0.3 else {}
                    for n in range(rng.choice([2, 2, 3]))
                },
            }
            for number, family in enumerate(rng.sample(FAMILIES, rng.choice([0, 1, 1, 2, 2, 2, 3])))
        }
        if len(factors) == 1 and rng.random() < 0.5:
            (only,) = factors.values()
            return {"assign": only["assign"], "conditions": only["levels"]}
        if len(conditions_in({"factors": factors})) <= most_conditions:
            return {"factors": factors} if factors else {}


def random_when(rng, table):
    choices = [{name: rng.sample(list(f["levels"]), 1)} for name, f in factors_of(table).items()]
    return rng.choice(choices * 2 + BRANCHES) | rng.choice([{}] * 20 + choices + BRANCHES)


def grow(rng, table, phase):
    has_text = phase.keys() & {"items", "repeat", "example", "texts"}
    facts = rng.sample(FACTS + FEEDBACK, rng.randint(1, 4)) if has_text else []
    shown = rng.randint(0, len(facts)) if rng.random() < 0.4 else len(facts)
    names = list(QUESTIONS) if has_text else ["used", "used", "likes", "sure", "dial", "trust"]
    screen = {"show": facts[:shown], "reveal": facts[shown:]}
    screen["ask"] = list(dict.fromkeys(rng.sample(names, rng.randint(0, 3))))
    for key, value in {"when": random_when(rng, table), "wait": 9, "time_limit": 60}.items():
        if rng.random() < (0.5 if key == "when" else 0.25):
            screen[key] = value
    phase["screens"].append(screen)
    try:
        protocol_from(with_questions(table))
    except ProtocolError:
        phase["screens"].pop()


def with_questions(table):
    asked = {name for phase in table["phases"] for s in phase["screens"] for name in s["ask"]}
    return table | {
        "questions": {n: QUESTIONS[n] | {"prompt": "Well?"} for n in QUESTIONS if n in asked}
    }


def random_records(rng, table, lists=1):
    """Whole lists of texts, and two more where a phase has `texts`. Each fact is a unique word."""
    dealt = lists * sum(phase.get("items", 0) for phase in table["phases"])
    count = dealt + 2 * any("texts" in phase for phase in table["phases"])
    options = rng.choice([None, {"A": "Mars", "B": "Venus", "C": "Pluto"}])
    fields = [
        {"labels": LABELS, "options": options, "gold_label": rng.choice(LABELS[:2])}
        | {"predicted_label": rng.choice(LABELS[:2])}
        | {
            "columns": {"genre": "GENREWORD", "reason": "**REASONWORD**", "told_sure": "0.61"}
            | {"shelf": ["one", "two"][number % 2], "told": rng.choice(LABELS)}
            | {"part": "dealt" if number < dealt else "fixed"}
        }
        for number in range(count)
    ]
    made = made_up.records(count, models=["secretmodel"])
    return [record.model_copy(update=fields[place % count]) for place, record in enumerate(made)]


def factors_of(table):
    if "conditions" in table:
        return {"condition": {"assign": table["assign"], "levels": table["conditions"]}}
    return table.get("factors", {})


def conditions_in(table, assigns=("between", "within", "trial")):
    chosen = [f["levels"] for f in factors_of(table).values() if f["assign"] in assigns]
    return [".".join(levels) for levels in product(*chosen)]


def levels_in(table, condition):
    """From each factor to its level, which a level's name alone tells here."""
    names = condition.split(".")
    return {f: n for f, keys in factors_of(table).items() for n in names if n in keys["levels"]}


def rules_in(table, condition):
    rules = {}
    for factor, level in levels_in(table, condition).items():
        rules |= factors_of(table)[factor]["levels"][level]
    return rules


def suits(part, table, condition):
    """Whether a phase's or a screen's `when` allows the levels of `condition`."""
    when = part.get("when", {})
    return all(level in when.get(f, [level]) for f, level in levels_in(table, condition).items())
