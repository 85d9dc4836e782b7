import re
from collections import Counter
from itertools import permutations

import pytest
from django.core.management import CommandError

from analysis.planning import laid_out
from explain import write_records
from studyapp.design.layout import item_lists
from studyapp.folder.people_keys import Design
from tests.studyapp.made_up import METHODS, records


def figure(pattern, text):
    return float(re.search(pattern, text)[1].replace(",", ""))


def test_the_papers_design_is_counted_before_anything_is_explained(new_lab):
    lab = new_lab("mturk", design={"raters": 5})
    (lab.folder / "explanations.jsonl").unlink()
    names = ["imdb", "toxics", "politics"]
    lab.edit(
        datasets={name: {"dev": "absent.csv", "test": "absent.csv"} for name in names},
        models={model: {"checkpoints": dict.fromkeys(names, "./absent")} for model in "ab"},
    )
    plan = lab.run("plan")
    assert "180, each with 5 raters: 900 annotations" in plan
    assert "$270.00 plus $54.00 in fees: $324.00" in plan
    assert "$18.00 an hour" in plan
    assert 8 < figure(r"([\d.]+) points between two methods", plan) < 13
    assert figure(r"([\d.]+) points within one model", plan) > 18
    assert "there is no control" in plan
    assert lab.sandbox.requests == []


def test_a_key_that_is_nearly_always_one_answer_draws_a_warning(new_lab):
    lab = new_lab(records=records(30, methods=METHODS[:3]))
    assert "key is" not in lab.run("plan")
    same = {"confidence_after": 0.9, "predicted_label": "gloomy"}
    lopsided = [r.model_copy(update=same) for r in records(30, methods=METHODS[:3])]
    write_records(lab.folder / "explanations.jsonl", lopsided)
    plan = lab.run("plan")
    assert "Q3's key is yes for 100% of loo's items" in plan
    assert "Q1's key is 'gloomy' for 100%" in plan
    assert "there is no control" not in plan


def test_the_design_that_detect_gives_does_detect_it_and_a_smaller_one_does_not(new_lab):
    design = {"raters": 5, "items_per_sitting": 15}
    advice = new_lab(texts=30, design=design).run("plan", "--detect", 8)
    cheapest, kept = advice.split("\n\n")
    assert figure(r"\$([\d,.]+) with", cheapest) <= figure(r"\$([\d,.]+) with", kept)

    examples = int(figure(r"examples = (\d+)", kept))
    design["methods"] = re.search(r'methods = "(\w+)"', kept)[1]
    for texts, suffices in [(examples, True), (examples - 16, False)]:
        plan = new_lab(texts=texts, design=design).run("plan")
        assert (figure(r"([\d.]+) points between", plan) <= 8) == suffices


def test_detect_takes_points_not_a_fraction(new_lab):
    with pytest.raises(CommandError, match="percentage points"):
        new_lab().run("plan", "--detect", 0.05)


@pytest.mark.parametrize("way", ["split", "crossed"])
@pytest.mark.parametrize("methods", [2, 3])
@pytest.mark.parametrize("models", ["a", "ab", "abcd"])
def test_power_assumes_the_sharing_of_texts_that_the_layout_gives(way, methods, models):
    explanations = records(12, models=tuple(models), methods=METHODS[:methods])
    lists = item_lists(explanations, Design(methods=way), seed=1)
    answers = [(item.text_id, item.method) for listed in lists for item in listed] * 2
    pairs = Counter(a[1] == b[1] for a, b in permutations(answers, 2) if a[0] == b[0])

    assumed = laid_out(12, methods, 2, way == "crossed", len(models), 1, None).text
    assert assumed.same_method == pytest.approx(pairs[True] / len(answers))
    assert assumed.other_method == pytest.approx(pairs[False] / len(answers) / (methods - 1))
