import json
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from explain import Explainer
from tests.explain.games import REVIEW
from tests.explain.tiny import save_tiny_model

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def plain_loop(source, texts, temperature=1.0):
    model = AutoModelForSequenceClassification.from_pretrained(source).eval()
    tokenizer = AutoTokenizer.from_pretrained(source)
    with torch.no_grad():
        logits = [model(**tokenizer(text, return_tensors="pt")).logits for text in texts]
    return (torch.cat(logits) / temperature).softmax(dim=1).numpy()


def assert_loo_equals_a_plain_loop(source, forward):
    words = REVIEW.split()
    without_each = [" ".join(words[:index] + words[index + 1 :]) for index in range(len(words))]
    whole, *others = plain_loop(source, [REVIEW, *without_each], 2.5)
    found = Explainer(source, temperature=2.5).explain(REVIEW, "loo")
    assert found.provenance["model"]["forward"] == forward
    assert found.confidence == pytest.approx(whole.max(), abs=1e-5)
    assert found.scores == pytest.approx((whole - others)[:, whole.argmax()], abs=1e-5)
    return found


@pytest.mark.parametrize("architecture", ["bert", "distilbert", "roberta"])
def test_loo_on_the_fast_path_equals_a_plain_loop(tiny_folder, architecture):
    assert_loo_equals_a_plain_loop(tiny_folder(architecture), "fast")


@pytest.mark.parametrize("architecture", ["electra", "gpt2"])
def test_other_architectures_run_on_plain_transformers(tiny_folder, architecture):
    assert_loo_equals_a_plain_loop(tiny_folder(architecture), "transformers")
    assert np.isfinite(Explainer(tiny_folder(architecture)).explain("a good film").scores).all()


def test_a_model_from_the_hub_equals_a_plain_loop_and_names_its_commit():
    found = assert_loo_equals_a_plain_loop(DISTILBERT, "fast")
    assert len(bytes.fromhex(found.provenance["model"]["revision"])) == 20


@pytest.mark.parametrize("change", [{"hidden_act": "relu"}, {"is_decoder": True}])
def test_a_variant_that_the_fast_path_gets_wrong_falls_back(tiny_folder, tmp_path, change):
    config = shutil.copytree(tiny_folder(), tmp_path / "variant") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.warns(UserWarning, match="failed its check"):
        assert_loo_equals_a_plain_loop(config.parent, "transformers")


def test_the_products_that_gpus_and_arm_use_agree_too(tiny_folder, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    assert_loo_equals_a_plain_loop(tiny_folder(), "fast")


def test_many_texts_of_three_classes_come_back_in_their_order(tmp_path):
    folder = save_tiny_model(tmp_path, architecture="roberta", labels=["a", "b", "c"])
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(REVIEW.split(), size)) for size in rng.integers(0, 30, 60)]
    explainer = Explainer(folder)
    assert explainer.labels == ["a", "b", "c"]
    assert explainer.probabilities(texts) == pytest.approx(plain_loop(folder, texts), abs=1e-5)


def test_bf16_barely_moves_scores_and_never_the_confidence(tiny_folder):
    auto, full = (
        Explainer(tiny_folder(), precision=precision).explain(REVIEW, estimator="permutation")
        for precision in ("auto", "fp32")
    )
    assert full.provenance["model"]["precision"] == "fp32"
    assert auto.scores == pytest.approx(full.scores, abs=2e-3)
    assert auto.confidence == full.confidence
