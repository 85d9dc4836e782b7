from collections import Counter

import pytest

from explain import Explainer, text_id
from studyapp.errors import StudyError
from studyapp.jobs.explaining import (
    estimate_seconds,
    explain_study,
    load_explanations,
    replaced_texts,
)
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import sentences


def explained(study):
    explain_study(study)
    return load_explanations(study)


def test_records_equal_the_python_apis(new_study, bert):
    for record in explained(new_study(examples=2)):
        explainer = Explainer(bert, temperature=record.provenance["temperature"], precision="fp32")
        direct = explainer.explain(record.text, record.method, seed=13, samples=8)
        assert (record.scores, record.predicted_label) == (direct.scores, direct.predicted_label)


def test_the_seed_decides_the_draw_and_the_order_of_rows_does_not(new_study, pool):
    first = explained(new_study("a"))
    assert explained(new_study("b", test=pool[::-1])) == first
    assert {r.text for r in explained(new_study("c", seed=14))} != {r.text for r in first}


def test_models_with_different_tokenizers_share_one_cut(new_study, bert, tmp_path):
    roberta = save_tiny_model(tmp_path / "roberta", architecture="roberta")
    texts = [(text, 0) for text in sentences(40, words=(30, 30))]
    checkpoints = {"bert": bert, "roberta": roberta}
    records = explained(new_study("s", checkpoints, test=texts, max_tokens=24, methods=["loo"]))
    assert list(Counter(record.text for record in records).values()) == [2] * 6
    narrower = Explainer(roberta, max_tokens=24)
    assert {record.text for record in records} <= {narrower.prepare(text) for text, _ in texts}


def test_a_text_without_both_kinds_of_word_is_replaced_and_counted(new_study, bert, pool):
    study = new_study(methods=["loo"], model={"temperature": 1})
    run = explain_study(study)
    explanations = [Explainer(bert).explain(text, "loo") for text, _ in pool]
    lacking = {text_id(e.text) for e in explanations if not (e.important and e.uncertain)}
    assert set() < set(run.replaced["reviews"]) <= lacking
    assert replaced_texts(study) == len(set(run.replaced["reviews"]))
    assert len({record.text_id for record in load_explanations(study)} - lacking) == 6


def test_repeats_count_once_and_too_few_texts_are_refused(new_study):
    texts = [(f"good plot bad cast{'<br />' * i}", 0) for i in range(9)]
    with pytest.raises(StudyError, match=r"test\.csv: has too few usable texts .* at most 1\."):
        explain_study(new_study(test=texts))


def test_a_text_with_two_labels_is_never_drawn(new_study, pool):
    disputed = pool[:40]
    records = explained(new_study(test=pool + [(text, 1 - label) for text, label in disputed]))
    assert not {record.text for record in records} & {text for text, _ in disputed}


def test_stratified_examples_are_even_by_prediction_and_correctness(new_study):
    records = explained(new_study(stratify=True, examples=8, methods=["loo"]))
    strata = Counter((r.predicted_label, r.predicted_label == r.gold_label) for r in records)
    assert list(strata.values()) == [2, 2, 2, 2]


def test_an_empty_stratum_is_made_up_from_the_others_with_a_warning(new_study, pool):
    correct = [row for i, row in enumerate(pool[:60]) if i % 4 != 3]
    run = explain_study(new_study(test=correct, stratify=True, methods=["loo"]))
    assert len(run.examples["reviews"]) == 6
    assert ["wrongly" in warning for warning in run.warnings] == [True, True]


def test_random_shows_as_many_words_as_the_method_beside_it(new_study):
    counts = {"loo": [], "random": []}
    for record in explained(new_study(methods=["random", "loo"])):
        counts[record.method].append((len(record.important), len(record.uncertain)))
    assert counts["random"] == counts["loo"]
    assert len(set(counts["loo"])) > 1


def test_no_shapley_time_goes_to_a_text_that_loo_rules_out(new_study, pool, monkeypatch):
    calls, explain = [], Explainer.explain

    def watched(self, text, method, **options):
        calls.append(explain(self, text, method, **options))
        return calls[-1]

    monkeypatch.setattr(Explainer, "explain", watched)
    texts = [(text, 0) for text in sentences(60, words=(2, 4))]
    explain_study(new_study(test=texts, methods=["ss", "loo"]))
    ruled_out = {e.text for e in calls if e.method == "loo" and not (e.important and e.uncertain)}
    assert ruled_out
    assert not ruled_out & {e.text for e in calls if e.method == "ss"}


def test_there_is_an_estimate_of_time_unless_a_model_is_missing(new_study):
    assert estimate_seconds(new_study()) > 0
    assert estimate_seconds(new_study("other", {"bert": "./absent"})) is None
