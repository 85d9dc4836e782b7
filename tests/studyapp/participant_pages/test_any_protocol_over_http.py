"""Seeded random protocols, walked as a person would. Every fact is a word found nowhere else."""

import json
import random
import re

import pytest

from protocols import ProtocolError, protocol_from
from studyapp.models import Attempt, Item
from tests.studyapp import made_up

FACTS = ["text", "gold", "prediction", "confidence", "explanation", "important", "column:genre"]
QUESTIONS = {
    "truth": {"type": "label", "key": "gold"},
    "guess": {"type": "label", "key": "prediction"},
    "shelf": {"type": "choice", "options": ["one", "two"], "key": "column:shelf"},
    "likes": {"type": "choice", "options": ["x", "y", "z"], "several": True},
    "sure": {"type": "scale", "points": 7, "ends": ["No", "Yes"]},
    "age": {"type": "number", "optional": True},
    "why": {"type": "text"},
    "marks": {"type": "words"},
    "better": {"type": "side"},
}
CONDITIONS = [
    {},
    {"hide": ["prediction", "confidence"]},
    {"explanation": "column:reason", "hide": ["column:genre"]},
    {"explanation": ["loo", "ss"]},
    *({"explanation": "ss", "display": name} for name in ("top", "heatmap", "bars", "words")),
]
#: How each fact shows in a page's HTML.
TRACES = {
    "gold": "The right answer",
    "prediction": "<dt>The program’s label",
    "confidence": "73%",
    "column:genre": "GENREWORD",
    "explanation": 'REASONWORD|<mark|class="bars"',
}


def random_protocol(rng):
    """Drawn until one is valid."""
    while True:
        conditions = {f"secretarm{n}": rng.choice(CONDITIONS) for n in range(rng.randint(0, 3))}
        phases = []
        for number in range(rng.randint(1, 3)):
            kind = rng.choice(
                [{"items": 6}, {"items": 6}, {"repeat": "phase0"}, {}, {"example": True}]
            )
            asked = iter(rng.sample(list(QUESTIONS), len(QUESTIONS)))
            screens = [
                {
                    "show": rng.sample(FACTS, rng.randint(1, 4)) if kind else [],
                    "ask": [next(asked) for _ in range(rng.randint(0, 2))],
                }
                for _ in range(rng.randint(1, 2))
            ]
            phases.append({"name": f"phase{number}", "screens": screens, **kind})
        names = {name for phase in phases for screen in phase["screens"] for name in screen["ask"]}
        table = {
            "phases": phases,
            "questions": {n: QUESTIONS[n] | {"prompt": "Well?"} for n in QUESTIONS if n in names},
        }
        if conditions:
            table |= {"conditions": conditions, "assign": rng.choice(["between", "within"])}
        try:
            return table, protocol_from(table).texts_per_sitting
        except ProtocolError:
            continue


def random_form(rng, tab):
    """The form's values, and the cells that answers.csv should hold for them."""
    form, cells = {}, {}
    for group in tab.page.select("form.question fieldset"):
        boxes = group.select("input")
        name, values = boxes[0]["name"], [box["value"] for box in boxes]
        if boxes[0]["type"] == "radio":
            form[name] = cells[name] = rng.choice(values)
        else:
            form[name] = [value for value in values if rng.random() < 0.4] or values[:1]
            cells[name] = json.dumps([int(v) if name == "marks" else v for v in form[name]])
    if tab.page.select("[name=age]"):
        form["age"] = cells["age"] = rng.choice(["", "41", "2.5"])
    if tab.page.select("[name=why]"):
        form["why"] = cells["why"] = rng.choice(['a, "b"\nc', "<i>ñ 字</i>", "NA", "007"])
    return form, cells


def check_page(tab, table, trial, screen):
    condition = table.get("conditions", {}).get(trial[1], {})
    allowed = set(screen["show"]) - set(condition.get("hide", []))
    if table.get("conditions") and "explanation" not in condition:
        allowed -= {"explanation", "important"}
    if "important" in allowed:
        allowed.add("explanation")
    for fact, trace in TRACES.items():
        assert fact in allowed or not re.search(trace, tab.html), fact
    assert not re.search(r"secretarm|secretmodel|\b(loo|ss|88|reviews)\b", tab.html)


@pytest.mark.parametrize(
    "seed", [*range(10), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(10, 60))]
)
def test_no_page_holds_a_hidden_fact_and_the_answers_are_those_sent(new_lab, seed):
    rng = random.Random(seed)
    table, texts = random_protocol(rng)
    columns = {"genre": "GENREWORD", "reason": "REASONWORD", "shelf": "two"}
    records = [
        r.model_copy(update={"columns": columns})
        for r in made_up.records(texts, models=["secretmodel"])
    ]
    lab = new_lab(protocol=table, records=records).publish()
    phases, sent = {phase["name"]: phase for phase in table["phases"]}, []
    for person in ("p1", "p2")[: max(len(table.get("conditions", {})), 1)]:
        tab = lab.arrive(person)
        order = Attempt.objects.latest("pk").sitting.order
        to_come = [(trial, screen) for trial in order for screen in phases[trial[0]]["screens"]]
        while "step" in tab.hidden:
            form, cells = random_form(rng, tab)
            if tab.page.select("form.question") and not tab.heading.startswith("Practice"):
                trial, screen = to_come.pop(0)
                check_page(tab, table, trial, screen)
                assert sorted(form) == sorted(screen["ask"])
                if cells.get("better") in ("A", "B"):
                    cells["better"] = Item.objects.get(
                        pk=trial[3]["AB".index(form["better"])]
                    ).method
                sent += [(trial[0], trial[1], name, cells[name]) for name in screen["ask"]]
            assert tab.open(tab.url, tab.hidden | form).status == 200
        assert to_come == []
    assert [(r["phase"], r["condition"], r["question"], r["answer"]) for r in lab.answers()] == sent
