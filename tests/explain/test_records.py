import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from explain import Explainer, Record, read_records, write_records
from tests.explain.games import REVIEW, sentiment

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "explanations.schema.json").read_text())
EXPLAINER = Explainer(sentiment, labels=["bad", "good"])


def record(method="loo"):
    explanation = EXPLAINER.explain(f"{REVIEW} 😍", method, samples=20)
    return explanation.record(dataset="reviews", model="lexicon", gold_label="good")


def test_the_published_schema_is_the_records():
    assert Record.model_json_schema() == SCHEMA


def test_every_methods_record_meets_the_schema_and_reads_back_the_same(tmp_path):
    methods = Explainer(sentiment).methods
    path, records = tmp_path / "explanations.jsonl", [record(method) for method in methods]
    write_records(path, records)
    assert read_records(path) == records
    for line in path.read_bytes().splitlines():
        jsonschema.validate(json.loads(line), SCHEMA)


def test_appending_keeps_a_last_line_that_lost_its_end(tmp_path):
    path = tmp_path / "explanations.jsonl"
    write_records(path, [record()], append=True)
    path.write_bytes(path.read_bytes().rstrip())
    write_records(path, [record("random")], append=True)
    assert [each.method for each in read_records(path)] == ["loo", "random"]


def test_a_refused_write_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "explanations.jsonl"
    write_records(path, [record()])
    with pytest.raises(ValueError, match=r"explanation\.record"):
        write_records(path, [record("random"), EXPLAINER.explain("warm")])
    assert read_records(path) == [record()]


def test_a_fault_in_a_file_is_named_with_its_line(tmp_path):
    path, good = tmp_path / "explanations.jsonl", record().model_dump()
    path.write_text(f"{json.dumps(good)}\n\n{json.dumps(good | {'scores': [1.0]})}\n")
    with pytest.raises(ValueError, match="line 3: scores: 1 values for 13 words"):
        read_records(path)


def test_an_unknown_gold_label_is_refused():
    with pytest.raises(ValueError, match="gold_label: 'nice' is not one of"):
        EXPLAINER.explain("warm").record(dataset="d", model="m", gold_label="nice")


def test_own_scores_get_highlights_of_the_right_sign_and_a_measured_confidence():
    scores = np.array([[0.2, 0, -0.1, 0.5, -0.3]])
    found = EXPLAINER.from_scores("warm but<br>slow great drags", scores, method="captum")
    assert (found.method, found.important, found.uncertain) == ("captum", [3, 0], [4, 2])
    assert found.confidence_after == pytest.approx(sentiment(["warm but great"])[0, 1])


@pytest.mark.parametrize(
    ("scores", "cause"), [([1], "has 2 words"), ([1, np.nan], "NaN"), (["a", "b"], "numbers")]
)
def test_own_scores_that_do_not_fit_are_refused(scores, cause):
    with pytest.raises(ValueError, match=cause):
        EXPLAINER.from_scores("warm plot", scores, method="mine")
