"""Models with swapped layers, and causal ones on a prefix tree, against plain transformers."""

import numpy as np
import pytest
import torch
import transformers

from explain import Explainer
from explain.classifiers.devices import has_bf16
from tests.explain.networks import plain_logits
from tests.explain.test_prompts import causal_logits
from tests.explain.tiny import WORDS, _tokenizer

# A pass that fails its check gives way to a right one, which would hide the fault from these tests.
pytestmark = pytest.mark.filterwarnings("error:the fast")

SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.2,
}
DEBERTA = {"relative_attention": True, "position_buckets": 16, "position_biased_input": False}
PROMPT = "is the story of this film good or bad? {text} so it is"
# One token, several, and one label that begins another.
LABELS = ["a", "good", "good film", "so bad"]


def tiny(kind, loader, **settings):
    tokenizer = _tokenizer("gpt2" if loader == "CausalLM" else "bert")
    ids = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), **ids | SIZES | settings
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return getattr(transformers, f"AutoModelFor{loader}").from_config(config).eval(), tokenizer


def deletions(count, words):
    rng = np.random.default_rng(0)
    return [" ".join(w for w in WORDS.split()[:words] if rng.random() < 0.8) for _ in range(count)]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("deberta-v2", DEBERTA | {"pos_att_type": ["p2c", "c2p"], "share_att_key": True}),
        ("deberta-v2", DEBERTA | {"pos_att_type": ["p2c", "c2p"], "max_relative_positions": 32}),
        ("deberta-v2", DEBERTA | {"pos_att_type": ["c2p"], "position_buckets": -1}),
        ("modernbert", {"local_attention": 8, "cls_token_id": 2, "sep_token_id": 3}),
        ("gpt2", {}),
        # These two would be misled by padding.
        ("convbert", {"embedding_size": 32}),
        ("fnet", {}),
    ],
)
def test_a_classifier_with_swapped_layers_equals_plain_transformers(kind, settings):
    model, tokenizer = tiny(kind, "SequenceClassification", **settings)
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    texts = ["", *deletions(6, 5), *deletions(3, 50)]
    expected = np.stack([plain_logits(model, tokenizer, text) for text in texts])
    assert Explainer(model, tokenizer=tokenizer).logits(texts) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "settings", "forward"),
    [
        ("gpt2", {}, "shared prefixes"),
        ("llama", {"num_key_value_heads": 1}, "shared prefixes"),
        # Its window holds the texts of the check, and not the longer ones here.
        ("mistral", {"num_key_value_heads": 1, "sliding_window": 110}, "shared prefixes"),
        ("bloom", {}, "transformers"),
    ],
)
@pytest.mark.parametrize("words", [12, 40])
@torch.no_grad()
def test_a_causal_model_equals_a_pass_for_each_text_and_label(kind, settings, forward, words):
    model, tokenizer = tiny(kind, "CausalLM", **settings)
    explainer = Explainer(model, tokenizer=tokenizer, prompt=PROMPT, labels=LABELS)
    assert explainer.provenance["model"]["forward"] == forward
    texts = ["", "the", "the", *deletions(5, words)]
    answers = [tokenizer.encode(f" {label}") for label in LABELS]
    prompts = [tokenizer.encode(PROMPT.format(text=text)) for text in texts]
    expected = np.stack([causal_logits(model, prompt, answers) for prompt in prompts])
    assert explainer.logits(texts) == pytest.approx(expected, abs=2e-4)


def test_the_prompt_and_the_words_before_a_deletion_run_once_for_all_labels(monkeypatch):
    model, tokenizer = tiny("gpt2", "CausalLM")
    explainer = Explainer(model, tokenizer=tokenizer, prompt=PROMPT, labels=["good", "bad"])
    explainer.logits(["the passes are checked at their first use"])
    run, usual = [], type(model).forward

    def counted(self, ids, **options):
        run.append(ids.numel())
        return usual(self, ids, **options)

    counted.__wrapped__ = usual
    monkeypatch.setattr(type(model), "forward", counted)
    texts = deletions(20, 8)
    explainer.logits(texts)
    rows = [
        tokenizer.encode(f"{PROMPT.format(text=text)} {label}")[:-1]
        for text in texts
        for label in ("good", "bad")
    ]
    assert sum(run) == len({tuple(row[: end + 1]) for row in rows for end in range(len(row))})


@pytest.mark.parametrize("labels", [["a", "i", "o"], ["ga", "gi"], ["good", "bad"]])
def test_rough_arithmetic_keeps_a_prompted_models_probabilities(monkeypatch, labels):
    monkeypatch.setattr("explain.classifiers.fast.precision.precisions_to_try", lambda *_: ["bf16"])
    if not has_bf16(torch.device("cpu")):
        # oneDNN refuses bf16 on a CPU with only AVX2, where torch's own products emulate it.
        monkeypatch.setattr("explain.classifiers.fast.products.has_onednn", lambda _: False)
    model, tokenizer = tiny("llama", "CausalLM")
    explainer = Explainer(model, tokenizer=tokenizer, prompt=PROMPT, labels=labels)
    assert explainer.provenance["model"]["precision"] == "bf16"
    texts = deletions(8, 12)
    rough = torch.tensor(explainer._classifier.logits(texts, rough=True)).softmax(dim=1)
    assert rough.numpy() == pytest.approx(explainer.probabilities(texts), abs=0.02)
