import numpy as np
import pytest
import torch

from explain import Explainer
from tests.explain.games import REVIEW, Spy
from tests.explain.networks import PAIR, TEXT, build, by_word, load, owners

TEMPERATURE = 1.5
CASES = [("bert", PAIR), ("distilbert", TEXT), ("roberta", PAIR), ("gpt2", TEXT)]


class Plain:
    """One class's probability as a function of the word embeddings, through `inputs_embeds`."""

    def __init__(self, folder, text, target):
        self.model, self.tokenizer = load(folder, attn_implementation="eager")
        self.inputs = dict(self.tokenizer([text], return_tensors="pt"))
        self.ids, self.target = self.inputs.pop("input_ids"), target
        self.embed, self.owner = self.model.get_input_embeddings(), owners(self.tokenizer, text)
        self.embeddings = self.embed(self.ids).detach()

    def value_and_slope(self, embeddings):
        embeddings = embeddings.clone().requires_grad_()
        logits = self.model(inputs_embeds=embeddings, **self.inputs).logits
        value = (logits[0] / TEMPERATURE).softmax(0)[self.target]
        return float(value.detach()), torch.autograd.grad(value, embeddings)[0]


@pytest.mark.parametrize(("architecture", "text"), CASES)
def test_gradient_equals_autograd(tiny_folder, architecture, text):
    plain = Plain(tiny_folder(architecture), text, 0)
    expected = (plain.embeddings * plain.value_and_slope(plain.embeddings)[1])[0].sum(1)
    explainer = Explainer(tiny_folder(architecture), temperature=TEMPERATURE)
    found = explainer.explain(text, "gradient", target="negative")
    assert np.abs(found.scores).max() > 1e-3
    assert found.scores == pytest.approx(by_word(expected, plain.owner), abs=1e-5)


@pytest.mark.parametrize(("architecture", "text"), CASES[::3])
def test_ig_equals_a_quadrature_and_meets_its_sum(tiny_folder, architecture, text):
    explainer = Explainer(tiny_folder(architecture), temperature=TEMPERATURE)
    found = explainer.explain(text, "ig", target="positive")
    plain = Plain(tiny_folder(architecture), text, 1)
    padding, start = plain.tokenizer.pad_token_id, plain.embeddings.clone()
    start[0, plain.owner >= 0] = 0 if padding is None else plain.embed.weight[padding].detach()
    way = plain.embeddings - start
    nodes, weights = np.polynomial.legendre.leggauss(found.provenance["steps"])
    slopes = [plain.value_and_slope(start + (node + 1) / 2 * way)[1] for node in nodes]
    expected = (way * sum(w / 2 * s for w, s in zip(weights, slopes, strict=True)))[0].sum(1)
    assert found.scores == pytest.approx(by_word(expected, plain.owner), abs=1e-4)
    change = plain.value_and_slope(plain.embeddings)[0] - plain.value_and_slope(start)[0]
    assert abs(change) > 0.02
    assert sum(found.scores) == pytest.approx(change, abs=0.01)
    assert found.warning is None


def test_ig_says_so_when_it_misses_its_sum(tiny_folder):
    explainer = Explainer(tiny_folder("roberta"), temperature=0.1)
    with pytest.warns(UserWarning, match="after 2 steps"):
        found = explainer.explain(TEXT, "ig", max_steps=2)
    assert abs(found.provenance["gap"]) > 0.01
    assert "not converged" in found._repr_html_()


@pytest.mark.parametrize(("architecture", "text"), CASES)
def test_attention_comes_from_the_token_that_the_head_reads(tiny_folder, architecture, text):
    plain = Plain(tiny_folder(architecture), text, 0)
    last = plain.model(plain.ids, **plain.inputs, output_attentions=True).attentions[-1]
    expected = last[0, :, -1 if architecture == "gpt2" else 0].mean(0).detach()
    found = Explainer(tiny_folder(architecture)).explain(text, "attention")
    assert found.scores == pytest.approx(by_word(expected, plain.owner), abs=1e-5)
    assert (len(found.important), found.uncertain) == (3, [])


def test_a_t5_classifiers_words_count_in_its_decoder_too():
    model, tokenizer = build("t5", "SequenceClassification")
    ids, outputs = tokenizer([TEXT], return_tensors="pt").input_ids, []
    explainer = Explainer(model, tokenizer=tokenizer)
    for stack in (model.transformer.encoder, model.transformer.decoder):
        stack.embed_tokens.register_forward_hook(lambda _, __, output: outputs.append(output))
    value = model(ids).logits[0].softmax(0).max()
    slopes = torch.autograd.grad(value, outputs)
    read, shifted = ((e * s)[0].sum(1).detach() for e, s in zip(outputs, slopes, strict=True))
    read[:-1] += shifted[1:]
    expected = by_word(read, owners(tokenizer, TEXT))
    assert explainer.explain(TEXT, "gradient").scores == pytest.approx(expected, abs=1e-5)
    assert "attention" in explainer.methods


def test_a_token_over_several_characters_is_shared_between_them(tiny_folder):
    (whole,) = Explainer(tiny_folder()).explain("good", "gradient").scores
    shares = Explainer(tiny_folder(), unit="character").explain("good", "gradient").scores
    assert shares == pytest.approx([whole / 4] * 4)


@pytest.mark.parametrize("method", ["gradient", "ig", "attention"])
def test_a_function_is_refused_by_the_methods_name_before_any_work(method):
    spy = Spy()
    with pytest.raises(ValueError, match=f"method {method} needs .* loo, ss, lime, random$"):
        Explainer(spy).explain_all([REVIEW], method)
    assert not spy.calls


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_gradients_work_where_the_caller_has_turned_them_off(tiny_folder, mode):
    explainer, methods = Explainer(tiny_folder()), ["gradient", "ig", "attention"]
    with mode():
        found = [explainer.explain(TEXT, method).scores for method in methods]
    assert found == [explainer.explain(TEXT, method).scores for method in methods]
