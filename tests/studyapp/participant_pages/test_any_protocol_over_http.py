"""Seeded random protocols, walked as people would, and checked against a plain reading of them."""

import json
import random
import re
from collections import Counter

import pytest

from studyapp.design.published import find_published
from studyapp.models import Attempt, Item, Sitting
from studyapp.money import owed
from tests.studyapp import drawn_protocols as drawn

#: How each fact shows in a page's HTML.
TRACES = {
    "gold": "The right answer",
    "prediction": "<dt>The program’s label",
    "confidence": "73%|61%",
    "column:genre": "GENREWORD",
    "earnings": "Your bonus so far",
    "verdict:truth": "Your answer was|You gave no answer",
    "explanation": 'REASONWORD|<mark|class="bars"',
}
TYPED = {"age": ["", "41", "2.5"], "dial": ["0", "7.5"], "why": ['a, "b"\nc', "<i>ñ 字</i>", "007"]}
REWARD = 240


def random_form(rng, tab):
    """The form's values, and the cells that answers.csv should hold for them."""
    form, cells, boxes = {}, {}, {}
    for box in tab.page.select("form.question input[type=radio], form.question [type=checkbox]"):
        boxes.setdefault((box["name"], box["type"]), []).append(box["value"])
    for (name, kind), values in boxes.items():
        if kind == "radio":
            form[name] = cells[name] = rng.choice(values)
        else:
            form[name] = [value for value in values if rng.random() < 0.4] or values[:1]
            cells[name] = json.dumps([int(v) if name == "marks" else v for v in form[name]])
    for name, values in TYPED.items():
        if tab.page.select(f"[name={name}]"):
            form[name] = cells[name] = rng.choice(values)
    if fields := [field["name"] for field in tab.page.select("[name^='odds.']")]:
        points = dict(zip(fields, rng.sample([70, 30, 0][: len(fields)], len(fields)), strict=True))
        form |= points
        cells["odds"] = json.dumps({name[5:]: share / 100 for name, share in points.items()})
    return form, cells


def is_met(part, values):
    return all(set(values.get(key, ())) & set(want) for key, want in part.get("when", {}).items())


class Person:
    """Works out each screen from the protocol's table, and compares the page with it."""

    def __init__(self, lab, table, rng, name):
        self.lab, self.table, self.rng, self.tab = lab, table, rng, lab.arrive(name)
        self.attempt = Attempt.objects.latest("pk")
        phases = {phase["name"]: phase for phase in table["phases"]}
        self.trials = [(phases[trial[0]], *trial[1:4]) for trial in self.attempt.sitting.order]
        #: The rows expected in answers.csv, and each scored answer's question and rightness.
        self.rows, self.scored = [], []

    def walk(self, stop_after=None):
        """Return the pay that is due for the whole sitting, or for so many screens of it."""
        once, screens_done = {}, 0
        for place, (phase, condition, _, items) in enumerate(self.trials):
            records = [Item.objects.get(pk=pk).record for pk in items]
            known = {f: [level] for f, level in drawn.levels_in(self.table, condition).items()}
            if not is_met(phase, known | once):
                continue
            known |= {f"column:{k}": [v] for r in records for k, v in r["columns"].items()}
            own = {f"answer:{name}": [] for screen in phase["screens"] for name in screen["ask"]}
            for number, screen in enumerate(phase["screens"]):
                if not is_met(screen, known | once | own):
                    continue
                self.reach_a_real_screen()
                if screens_done == stop_after:
                    self.tab.stop()
                    return self.pay_for_stopping(place, number)
                screens_done += 1
                cells = self.answer(phase, screen, condition, records, own)
                for name, cell in cells.items():
                    own[f"answer:{name}"] = json.loads(cell or "[]") if name == "likes" else [cell]
            if not records:
                once |= {key: value for key, value in own.items() if value}
        self.reach_a_real_screen()
        assert self.tab.heading.startswith("Thank you")
        return REWARD + self.bonus(to_come=0)

    def reach_a_real_screen(self):
        tab = self.tab
        while "step" in tab.hidden:
            assert not re.search(r"secret(arm|model|factor)", tab.html)
            if tab.page.select("form.question") and not tab.heading.startswith("Practice"):
                return
            form = tab.hidden | random_form(self.rng, tab)[0]
            if tab.open(tab.url, form).status != 200:
                self.lab.let_time_pass(seconds=9)
                assert tab.open(tab.url, form).status == 200

    def answer(self, phase, screen, condition, records, own):
        tab, rng, rules = self.tab, self.rng, drawn.rules_in(self.table, condition)
        if not drawn.factors_of(self.table):
            rules = {"explanation": condition}
        self.check_page(screen["show"], rules, own)
        form, cells = random_form(rng, tab)
        assert {name.partition(".")[0] for name in cells} == set(screen["ask"])
        if revealed := bool(tab.page.select("[name=reveal]")) and rng.random() < 0.6:
            tab.open(tab.url, tab.hidden | form | {"reveal": "1"})
        self.check_page(screen["show"] + screen.get("reveal", []) * revealed, rules, own)
        if cells.get("better") in ("A", "B"):
            cells["better"] = records["AB".index(form["better"])]["method"]
        if "wait" in screen:
            assert "too soon" in tab.open(tab.url, tab.hidden | form).text
            self.lab.let_time_pass(seconds=screen["wait"])
        if is_late := "time_limit" in screen and rng.random() < 0.3:
            self.lab.let_time_pass(seconds=screen["time_limit"] + 6)
            cells = dict.fromkeys(cells, "")
        assert tab.open(tab.url, tab.hidden | form).status == 200
        for name, cell in cells.items():
            text = records[0]["text_id"] if records else ""
            self.rows.append((phase["name"], condition, text, name, cell, revealed, is_late))
            if phase.get("scored", True) and name in ("truth", "final", "guess", "shelf"):
                keys = {
                    "shelf": records[0]["columns"]["shelf"],
                    "guess": records[0]["predicted_label"],
                }
                if "prediction" in rules:
                    keys["guess"] = records[0]["columns"]["told"]
                key = keys.get(name, records[0]["gold_label"])
                self.scored.append((name, cell == key if cell else None))
        return cells

    def check_page(self, facts, rules, own):
        allowed, html = set(facts) - set(rules.get("hide", [])), self.tab.html
        if "explanation" not in rules:
            allowed -= {"explanation", "important"}
        if not own.get("answer:truth"):
            allowed -= {"verdict:truth"}
        for fact, trace in TRACES.items():
            if fact != "explanation":
                assert (fact in allowed) == bool(re.search(trace, html)), fact
        assert allowed & {"explanation", "important"} or not re.search(TRACES["explanation"], html)
        assert ("73%" if "confidence" in rules else "61%") not in html
        assert not re.search(r"secret(arm|model|factor)|\b(loo|ss|88|reviews)\b", html)

    def bonus(self, to_come):
        counts = Counter(self.scored)
        total = 5 * counts["truth", True] - 3 * counts["truth", False]
        total += 2 * counts["guess", True] + 7 * counts["shelf", True]
        if asked := sum(name == "final" for name, _ in self.scored):
            share = counts["final", True] / (asked + to_come)
            total += 50 if share >= 0.75 else 20 if share >= 0.3 else 0
        return max(total, 0)

    def pay_for_stopping(self, place, number):
        to_come = sum(
            any(
                "final" in screen["ask"] and drawn.suits(screen, self.table, condition)
                for screen in phase["screens"][number if later == 0 else 0 :]
            )
            for later, (phase, condition, *_) in enumerate(self.trials[place:])
            if phase.get("scored", True)
        )
        texts = [bool(items) for *_, items in self.trials]
        done = sum(texts[:place])
        return REWARD * done // sum(texts) + self.bonus(to_come) if done else 0


def as_compared(row):
    phase, condition, text, name, cell, *flags = row
    is_shares = name == "odds" and cell
    return (
        phase,
        condition,
        text,
        name,
        str(sorted(json.loads(cell).items())) if is_shares else cell,
        *flags,
    )


#: Between them, these three draw every type of question, kind of phase and way to assign.
QUICK = (22, 29, 49)


@pytest.mark.parametrize(
    "seed", [n if n in QUICK else pytest.param(n, marks=pytest.mark.full) for n in range(50)]
)
def test_pages_hide_what_they_should_and_answers_and_pay_are_those_earned(new_lab, seed):
    rng = random.Random(seed)
    table = drawn.random_protocol(rng, most_conditions=6)
    records = drawn.random_records(rng, table)
    pay = {"per_sitting": REWARD / 100}
    lab = new_lab(protocol=table, records=records, pay=pay)
    planned = int(re.search(r"People +at least (\d+)", lab.run("plan"))[1])
    lab.publish()
    assert planned == Sitting.objects.count()

    people, finishers, pay_due = [], [], []
    while len(finishers) < planned:
        people.append(person := Person(lab, table, rng, f"p{len(people)}"))
        pay_due.append(person.walk(stop_after=rng.randint(0, 6) if len(people) in (1, 3) else None))
        if Attempt.objects.get(pk=person.attempt.pk).finished:
            finishers.append(person)

    assert len({person.attempt.sitting_id for person in finishers}) == planned
    main = next(phase for phase in table["phases"] if phase["name"] == "phase0")
    met = {(row[2], row[1]) for person in finishers for row in person.rows if row[0] == "phase0"}
    if drawn.factors_of(table):
        assert len({text for text, _ in met}) == main["items"]
        assert len(met) == main["items"] * len(drawn.conditions_in(table))
    columns = ("phase", "condition", "text_id", "question", "answer")
    exported = [
        (
            *(row[name] for name in columns),
            *(row.get(f) == "true" for f in ("revealed", "timed_out")),
        )
        for row in lab.answers()
    ]
    sent = [row for person in people for row in person.rows]
    assert Counter(map(as_compared, exported)) == Counter(map(as_compared, sent))
    terms = find_published().terms
    assert [owed.earned(attempt, terms) for attempt in Attempt.objects.order_by("pk")] == pay_due
    assert max(pay_due) <= terms.sitting_cost.pay
