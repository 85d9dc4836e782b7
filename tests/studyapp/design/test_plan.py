import re
import tomllib
from collections import Counter
from itertools import permutations

import pytest
from django.core.management import CommandError

from analysis import Forecast, power
from analysis.inference.power import laid_out
from explain import write_records
from protocols import builtin
from studyapp.design.assignment.layout import item_lists
from studyapp.folder.participant_settings import Design
from tests.protocols.samples import FACTORIAL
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


def test_a_secondary_comparison_of_methods_is_planned_with_its_correction(new_lab):
    lab = new_lab(texts=60, design={"raters": 5, "items_per_sitting": 15, "methods": "crossed"})
    plan = lab.run("plan")
    assert "points between Q3 and Q1, the primary comparison" in plan
    secondary = figure(r"([\d.]+) points between two methods as a secondary one.* 5 tests", plan)
    design = {"texts": 60, "methods": 2, "raters": 5, "crossed": True, "items_per_person": 15}
    assert power(secondary / 100, **design, alpha=0.05 / 5) == pytest.approx(0.8, abs=0.01)
    lab.edit(analysis={"primary": {"question": "q1", "first": "ss", "second": "loo"}})
    primary = figure(r"([\d.]+) points between two methods, ss and loo", lab.run("plan"))
    assert power(primary / 100, **design) == pytest.approx(0.8, abs=0.01)


def test_between_people_on_few_texts_more_texts_buy_more(new_lab):
    plan = new_lab(protocol="decision", texts=20, design={"raters": 40}).run("plan")
    planned = Forecast(protocol=builtin("decision"), texts=20, raters=40).detectable()
    found = figure(r"([\d.]+) points between explained and advice in accuracy", plan)
    assert found == round(100 * planned, 1)
    assert "so more texts buy more power" in plan
    assert "unreliable" not in plan
    assert "over-reliance will have wide intervals" in plan


def test_detect_gives_a_protocol_whole_lists_that_suffice(new_lab):
    advice = new_lab(protocol="decision", texts=20, design={"raters": 5}).run("plan", "--detect", 8)
    texts = int(figure(r"examples = (\d+)", advice.split("\n\n")[-1]))
    found = [Forecast(protocol=builtin("decision"), texts=n, raters=5) for n in (texts, texts - 20)]
    assert texts % 20 == 0
    assert found[0].detectable() <= 0.08 < found[1].detectable()


def test_few_people_in_each_condition_draw_a_warning(new_lab):
    assert "unreliable" in new_lab(protocol="decision", texts=20, design={"raters": 14}).run("plan")


def test_a_protocol_that_compares_nothing_has_no_power_to_plan(new_lab):
    assert "nothing is compared" in new_lab(protocol="rationales", texts=10).run("plan")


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


@pytest.mark.parametrize(
    ("assign", "groups", "minutes"),
    [
        ("between", "3 groups of people who meet 2", 18),
        ("within", "1 group of people who meet 6", 17),
    ],
)
def test_a_factorial_design_with_a_tutorial_is_counted_alike_before_and_after_explaining(
    new_lab, assign, groups, minutes
):
    table = tomllib.loads(FACTORIAL)
    table["factors"]["forcing"]["assign"] = assign
    tutorial = {"name": "tutorial", "texts": {"part": "learn"}, "scored": False}
    table["phases"].insert(0, tutorial | {"screens": [{"show": ["text"], "ask": ["first"]}]})
    lab = new_lab(protocol=table, design={"raters": 5})
    (lab.folder / "explanations.jsonl").unlink()
    rows = [f"Text {n},{'ab'[n % 2]},a,So.,{'learn' if n < 2 else 'test'}\n" for n in range(40)]
    (lab.folder / "t.csv").write_text("text,label,advice,justification,part\n" + "".join(rows))
    lab.edit(
        datasets={"quiz": {"test": "t.csv"}},
        models={"adviser": {"columns": {"prediction": "advice"}}},
        explain={"methods": [], "examples": 24},
    )
    before = lab.run("plan")
    lab.run("explain")
    for plan in (before, lab.run("plan")):
        assert "24, in 1 dataset" in plan
        assert "reason: none, given, trial by trial" in plan
        assert f"6, in {groups}" in plan
        assert "2 texts in “tutorial”" in plan
        # 14 minutes of texts, 1 of introduction, 50 seconds of survey, and 12 or 4 waits of 10.
        assert f"60, each of up to 14 trials and about {minutes} minutes" in plan
        assert "at least 60" in plan
        assert "$4.20 a sitting" in plan

    table["phases"][1]["screens"][-1]["when"] = {"column:part": "Test"}
    lab.write_protocol(table)
    assert "screen 6 when column:part: unknown value `Test`; the nearest" in lab.fails("plan")


def quiz(new_lab, primary, examples=48):
    """A table of 50 texts, whose advice is wrong on every other one."""
    table = {
        "factors": {
            "reason": {"assign": "trial", "levels": {"none": {}, "given": {}}},
            "forcing": {"levels": {"none": {}, "wait": {}}},
        },
        "questions": {"final": {"prompt": "Which?", "type": "label", "key": "gold"}},
    }
    screens = [{"show": ["text", "prediction"], "ask": ["final"]}]
    table |= {"phases": [{"name": "main", "items": 12, "screens": screens}]}
    lab = new_lab(protocol=table | {"analysis": {"primary": primary}}, design={"raters": 5})
    (lab.folder / "explanations.jsonl").unlink()
    rows = "".join(f"Text {n},{'ab'[n % 2]},a\n" for n in range(50))
    (lab.folder / "t.csv").write_text("text,label,advice\n" + rows)
    lab.edit(
        datasets={"quiz": {"test": "t.csv"}},
        models={"adviser": {"columns": {"prediction": "advice"}}},
        explain={"methods": [], "examples": examples},
    )
    return lab


def test_no_plan_has_more_texts_than_the_table(new_lab):
    primary = {"question": "final", "effect": "reason"}
    possible = figure(r"Detects +([\d.]+) points", quiz(new_lab, primary).run("plan"))
    lab = quiz(new_lab, primary, examples=564)
    plan = lab.run("plan")
    assert figure(r"Detects +([\d.]+) points.*main effect of “reason”", plan) == possible
    assert "the table can supply only 50 texts, so this plan is for 48" in plan

    assert figure(r"examples = (\d+)", lab.run("plan", "--detect", 6)) <= 48
    advice = lab.run("plan", "--detect", 2)
    assert advice.startswith("No design detects 2.0 points")
    assert figure(r"examples = (\d+)", advice) == 48
    assert 2 < figure(r"; detects ([\d.]+)", advice) < possible
    assert figure(r"\$([\d.]+) with fees", advice) <= 400
    # Only 25 texts have wrong advice.
    lab.edit(explain={"right_share": 0.25})
    assert "can supply only 34 texts" in lab.run("plan")


def test_an_equivalence_is_planned_by_the_margin_that_it_can_show(new_lab):
    primary = {"question": "final", "effect": "reason", "margin": 0.03}
    plan = quiz(new_lab, primary).run("plan")
    assert "too small to show equivalence" in plan
    margin = figure(r"equivalence within ([\d.]+) points", plan)
    plan = quiz(new_lab, primary | {"margin": (margin + 0.1) / 100}).run("plan")
    assert "too small" not in plan
    assert 80 <= figure(r"in (\d+)% of studies", plan) <= 84


def test_an_effect_is_checked_against_the_values_that_the_drawn_texts_have(new_lab):
    primary = {"question": "final", "effect": "column:topic"}
    lab = quiz(new_lab, primary)
    rows = "".join(f"Text {n},{'ab'[n % 2]},a,{['art', 'law', 'sea'][n % 3]}\n" for n in range(50))
    (lab.folder / "t.csv").write_text("text,label,advice,topic\n" + rows)
    lab.run("explain")
    for command in ("plan", "publish"):
        assert 'has 3 values in this study; add two, such as first = "law"' in lab.fails(command)

    table = tomllib.loads((lab.folder / "protocol.toml").read_text())
    table["analysis"]["primary"] |= {"first": "lav", "second": "art"}
    lab.write_protocol(table)
    assert "unknown value `lav`" in lab.fails("plan")
    table["analysis"]["primary"]["first"] = "Law"
    lab.write_protocol(table)
    assert "Detects" in lab.run("plan")
