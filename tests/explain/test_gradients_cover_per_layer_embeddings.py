import numpy as np
import pytest
import torch

from explain import Explainer
from tests.explain.networks import by_word, owners
from tests.explain.test_other_architectures import tiny

pytestmark = pytest.mark.filterwarnings("ignore:the model would hardly")

TEXT = "so bad a film"


def tiny_gemma4():
    return tiny(
        "gemma4_text",
        "CausalLM",
        num_key_value_heads=1,
        head_dim=16,
        global_head_dim=16,
        vocab_size_per_layer_input=300,
        hidden_size_per_layer_input=8,
        layer_types=["sliding_attention", "full_attention"],
    )


@pytest.fixture(scope="module")
def gemma():
    model, tokenizer = tiny_gemma4()
    tokenizer.pad_token = tokenizer.eos_token
    # transformers starts the padding row at zero, where a norm has no useful slope.
    with torch.no_grad():
        for table in (model.model.embed_tokens, model.model.embed_tokens_per_layer):
            table.weight[0] = table.weight[1]
    keys = {"prompt": "{text}", "labels": ["a", "i"], "target": "a"}
    return model, tokenizer, Explainer(model, tokenizer=tokenizer, **keys)


def test_gradient_equals_autograd_over_both_tables(gemma):
    model, tokenizer, explainer = gemma
    ids = tokenizer(TEXT, return_tensors="pt").input_ids
    main, per_layer = model.model.embed_tokens(ids), model.model.get_per_layer_inputs(ids, None)
    logits = model(inputs_embeds=main, per_layer_inputs=per_layer).logits
    value = logits[0, -1, tokenizer.encode(" a i")].softmax(0)[0]
    slopes = torch.autograd.grad(value, [main, per_layer])
    first, second = (
        (rows * slope)[0].flatten(1).sum(1).detach()
        for rows, slope in zip((main, per_layer), slopes, strict=True)
    )
    assert second.abs().max() > 1e-3
    expected = by_word(first + second, owners(tokenizer, TEXT))
    assert explainer.explain(TEXT, "gradient").scores == pytest.approx(expected, abs=1e-5)


@torch.no_grad()
def test_ig_sums_to_the_change_from_a_text_of_padding(gemma):
    model, tokenizer, explainer = gemma
    ids = tokenizer(TEXT, return_tensors="pt").input_ids
    logits = model(torch.cat([ids, torch.zeros_like(ids)])).logits
    whole, blank = logits[:, -1, tokenizer.encode(" a i")].softmax(1)[:, 0].tolist()
    assert abs(whole - blank) > 0.05
    assert np.sum(explainer.explain(TEXT, "ig").scores) == pytest.approx(whole - blank, abs=0.01)
