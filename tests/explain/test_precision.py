import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from explain import Explainer
from explain.classifiers.fast import int8, int8_weights
from explain.classifiers.fast.precision import precisions_to_try
from explain.classifiers.fast.products import RecordedProducts, has_onednn
from tests.explain.games import REVIEW
from tests.explain.networks import build, plain_logits
from tests.explain.test_hugging_face import DISTILBERT
from tests.explain.tiny import WORDS, _tokenizer

CPU = torch.device("cpu")
on_x86 = pytest.mark.skipif(not has_onednn(CPU), reason="int8 products are for x86")


def pretend(monkeypatch, *, vnni=True, bf16=False, amx=False):
    monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: vnni)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: bf16)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: amx)


def wide_model(kind):
    """Just wide enough for int8."""
    tokenizer = _tokenizer("bert")
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        hidden_size=256,
        intermediate_size=512,
        num_hidden_layers=2,
        num_attention_heads=4,
        initializer_range=0.05,
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return transformers.AutoModelForSequenceClassification.from_config(config).eval(), tokenizer


def relative(found, expected):
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(0)))


@on_x86
@pytest.mark.parametrize(
    ("instructions", "width", "expected"),
    [
        ({}, 768, ["int8"]),
        ({}, 128, []),
        ({"vnni": False}, 768, ["int8"]),
        ({"vnni": False}, 384, []),
        ({"bf16": True}, 768, ["int8", "bf16"]),
        ({"bf16": True}, 384, ["bf16"]),
        ({"bf16": True, "amx": True}, 768, ["bf16"]),
    ],
)
def test_int8_is_tried_only_where_it_is_faster(monkeypatch, instructions, width, expected):
    pretend(monkeypatch, **instructions)
    assert precisions_to_try(CPU, width) == expected


def test_a_gpu_gets_no_int8(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
    assert precisions_to_try(torch.device("cuda"), 768) == ["bf16"]
    assert precisions_to_try(torch.device("mps"), 768) == []


@on_x86
@pytest.mark.parametrize("growth", [1, 30])
@pytest.mark.parametrize("kind", [int8.Int8Products, int8.FusedInt8Products])
@torch.no_grad()
def test_int8_products_survive_wide_channels_and_rows_larger_than_any_measured(kind, growth):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        up, down = torch.nn.Linear(128, 512), torch.nn.Linear(512, 128)
        measured, rows = torch.randn(2, 75, 128) * (1 + 50 * (torch.arange(128) == 7))
    up.weight[:, 7] /= 50
    rows *= growth
    recorded = RecordedProducts()
    recorded.feed_forward(up, down)(measured)
    inner = torch.nn.functional.gelu(up(rows))
    products = kind(recorded)
    assert relative(products.linear(up)(rows), up(rows)) < 0.03
    assert relative(products.feed_forward(up, down)(rows), down(inner)) < 0.03
    assert products.linear(up)(rows[:0]).shape == (0, 512)


@on_x86
@pytest.mark.parametrize("kind", ["bert", "deberta-v2"])
def test_int8_is_recorded_stays_near_transformers_and_leaves_exact_results_alone(monkeypatch, kind):
    pretend(monkeypatch)
    model, tokenizer = wide_model(kind)
    auto, full = (Explainer(model, tokenizer=tokenizer, precision=p) for p in ("auto", "fp32"))
    assert [e.provenance["model"]["precision"] for e in (auto, full)] == ["int8", "fp32"]
    texts = [" ".join(WORDS.split()[start::7]) for start in range(7)]
    expected = np.stack([plain_logits(model, tokenizer, text) for text in texts])
    assert 1e-4 < relative(auto._classifier.logits(texts, rough=True), expected) < 0.1
    assert full._classifier.logits(texts, rough=True) == pytest.approx(expected, abs=1e-4)
    assert auto.logits(texts) == pytest.approx(expected, abs=1e-4)


@on_x86
def test_int8_results_depend_on_the_seed_and_not_on_earlier_texts(monkeypatch):
    pretend(monkeypatch)
    model, tokenizer = wide_model("bert")
    fresh, used = (Explainer(model, tokenizer=tokenizer) for _ in range(2))
    used.explain("a good film, not too slow", "lime", samples=20)
    assert fresh.explain(REVIEW, "lime", samples=40) == used.explain(REVIEW, "lime", samples=40)


@on_x86
def test_a_model_that_int8_would_distort_gets_the_next_precision(monkeypatch):
    pretend(monkeypatch)
    monkeypatch.setattr(int8_weights, "top_level", lambda: 2)
    model, tokenizer = wide_model("bert")
    assert Explainer(model, tokenizer=tokenizer).provenance["model"]["precision"] == "fp32"


@on_x86
@pytest.mark.full
def test_int8_does_not_overflow_on_a_cpu_without_vnni():
    tests = [__file__, "-q", "-k", "survive or is_recorded"]
    without_vnni = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-m", "pytest", *tests], env=without_vnni, check=True)


@on_x86
@pytest.mark.full
def test_int8_moves_a_fine_tuned_models_probabilities_little(monkeypatch):
    pretend(monkeypatch)
    explainer = Explainer(DISTILBERT)
    assert explainer.provenance["model"]["precision"] == "int8"
    rng = np.random.default_rng(0)
    texts = [" ".join(w for w in REVIEW.split() if rng.random() < 0.5) for _ in range(100)]
    assert relative(explainer._classifier.logits(texts, rough=True), explainer.logits(texts)) < 0.05


@on_x86
@pytest.mark.full
def test_int8_is_fitted_alike_on_any_number_of_threads(monkeypatch):
    pretend(monkeypatch)
    before, found = torch.get_num_threads(), []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        network = Explainer(DISTILBERT)._classifier
        assert network.provenance["precision"] == "int8"
        assert torch.get_num_threads() == threads
        torch.set_num_threads(before)
        found.append(network.logits(WORDS.splitlines(), rough=True).tolist())
    assert found[0] == found[1]


def test_an_explainer_can_be_pickled_for_another_process():
    model, tokenizer = build("gpt2", "CausalLM")
    explainer = Explainer(model, tokenizer=tokenizer, prompt="{text}?", labels=["a", "i"])
    sent = pickle.loads(pickle.dumps(explainer))
    assert sent.explain(REVIEW, "lime", samples=20) == explainer.explain(REVIEW, "lime", samples=20)
