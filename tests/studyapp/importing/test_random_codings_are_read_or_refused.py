"""Known answers, written as some tool might, come back the same or are refused."""

import csv
import json
import random
from io import StringIO

import pytest
from django.core.management import CommandError

from tests.studyapp.importing.importer import Importer, protocol_asking

WORDINGS = [
    ["-2", "-1", "0", "1", "2"],
    ["0", "1", "2", "3"],
    ["3", "2", "1"],
    ["2", "4", "8"],
    ["−1", "0", "+1"],
    ["Low", "Middle", "High"],
    ["b", "c", "a"],
    ["EU", "NA", "None"],
    ["Red", "Blue", "Red, blue"],
    ["Yes, often", "Yes, once", "No; never"],
]
PATTERNS = ["Q1_{n}", "Q{n}_1", "Q1{n}", "Q{n}", "q 1-{n}", "q{n}"]


def random_question(rng):
    """Return a question, and from each of its values to its wording."""
    wordings, kind = rng.choice(WORDINGS), rng.choice(["scale", "choice", "several", "number"])
    if kind == "number":
        return {"type": "number"}, {}
    numbered = [str(n) for n in range(1, len(wordings) + 1)]
    if kind == "scale":
        return {"type": "scale", "labels": wordings}, dict(zip(numbered, wordings, strict=True))
    options = dict(zip(rng.choice([numbered, "abcde"]), wordings, strict=False))
    return {"type": "choice", "options": options, "several": kind == "several"}, options


def random_coding(rng, options):
    """Return how the file spells each value, and the keys that a careful map would have."""
    way = rng.choice(["value", "wording", "codes"])
    if way != "codes":
        spelled = options if way == "wording" else {value: value for value in options}
        return spelled, {"written_as": {"q": way}} if rng.random() < 0.3 else {}
    codes = dict(zip(options, map(str, rng.sample(range(6), len(options))), strict=True))
    return codes, {"values": {"q": {code: value for value, code in codes.items()}}}


def random_answer(rng, question, spelled, mark):
    """Return an answer as answers.csv holds it, and as the file does."""
    if question["type"] == "number":
        number = rng.choice([rng.uniform(-9, 9), rng.randrange(1001, 9999, 2) / 1000])
        return repr(number), repr(number).replace(".", mark)
    if not question.get("several"):
        value = rng.choice(list(spelled))
        return value, rng.choice([str, str.upper])(spelled[value])
    chosen = rng.sample(list(spelled), rng.randint(1, 2))
    cell = rng.choice([",".join, ", ".join, ";".join, json.dumps])([spelled[v] for v in chosen])
    return json.dumps([value for value in spelled if value in chosen]), cell


def is_read(seed, folder):
    rng = random.Random(seed)
    question, options = random_question(rng)
    spelled, keys = random_coding(rng, options) if options else ({}, {})
    pattern, items, mark = rng.choice(PATTERNS), rng.choice([1, 2, 12]), rng.choice(".,")
    gap = rng.choice(["", "#N/A"] if "NA" in options.values() else ["", "NA", "#DIV/0!"])
    used = {pattern.format(n=n): n for n in range(1, items + 1)}
    names = sorted({*used, *(other.format(n=n) for other in PATTERNS for n in (1, 2, 11))})
    rng.shuffle(names)
    expected, text = {}, StringIO()
    writer = csv.writer(text)
    writer.writerow(names)
    for person in range(1, rng.randint(2, 4)):
        row = []
        for name in names:
            answer, cell = random_answer(rng, question, spelled, mark)
            is_met = person == 1 or rng.random() < 0.8
            row.append(cell if is_met else gap)
            if is_met and name in used:
                expected[str(person), str(used[name])] = answer
        writer.writerow(row)
    constants = {"participant": "{row}", "condition": "a", "text_id": "{n}"}
    columns = {"items_per_row": items, "constants": constants, "answers": {"q": pattern}, **keys}
    folder.mkdir()
    try:
        found = Importer(folder)(text.getvalue(), columns, protocol_asking(question))
    except CommandError as error:
        assert "the answer to `q`" in str(error), seed
        return False
    assert found.set_index(["participant", "text_id"])["answer"].to_dict() == expected, seed
    return True


@pytest.mark.parametrize(
    "seeds", [range(15), pytest.param(range(15, 315), marks=pytest.mark.full)], ids=["few", "many"]
)
def test_random_answers_come_back_the_same_or_are_refused(tmp_path, seeds):
    read = [is_read(seed, tmp_path / str(seed)) for seed in seeds]
    assert sum(read) >= 0.7 * len(read)
