import numpy as np
import pytest
import torch

from explain import Explainer
from tests.explain.networks import CHAT, PAIR, PROMPT, TEXT, build, loo

LABELS = ["no", "ok"]


def causal_logits(model, prompt, answers):
    logits = []
    for answer in answers:
        steps = model(torch.tensor([prompt + answer])).logits[0].log_softmax(-1)
        logits.append(sum(steps[len(prompt) - 1 + i, token] for i, token in enumerate(answer)))
    return torch.stack(logits)


@pytest.mark.parametrize("chat", [False, True])
def test_a_causal_model_equals_a_plain_loop(chat):
    model, tokenizer = build("gpt2", "CausalLM")
    tokenizer.chat_template = CHAT if chat else None
    answers = [tokenizer.encode(label if chat else f" {label}") for label in LABELS]

    def probabilities(text):
        filled = PROMPT.format(text=text)
        filled = f"<|endoftext|>user\n{filled}<|endoftext|>reply\n" if chat else filled
        return causal_logits(model, tokenizer.encode(filled), answers).softmax(0).detach()

    explainer = Explainer(model, tokenizer=tokenizer, prompt=PROMPT, labels=LABELS)
    found = explainer.explain(TEXT, "loo")
    assert found.words == TEXT.split()
    assert np.abs(found.scores).max() > 1e-3
    assert found.scores == pytest.approx(loo(probabilities, TEXT), abs=1e-5)


def test_a_special_token_counts_in_the_template_and_not_in_the_text():
    model, tokenizer = build("gpt2", "CausalLM")
    tokenizer.chat_template, end = CHAT, [tokenizer.eos_token_id]
    inner = tokenizer.encode("user\na <|endoftext|>", split_special_tokens=True)
    answers = [tokenizer.encode(label) for label in LABELS]
    expected = causal_logits(model, end + inner + end + tokenizer.encode("reply\n"), answers)
    explainer = Explainer(model, tokenizer=tokenizer, prompt="{text}", labels=LABELS)
    assert explainer.logits(["a <|endoftext|>"])[0] == pytest.approx(expected.detach(), abs=1e-4)


def test_an_encoder_decoder_from_a_folder_equals_a_plain_loop_on_pairs(tmp_path):
    model, tokenizer = build("t5", "Seq2SeqLM")
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    prompt, labels = "{text[1]} or {text[0]}?", ["very good", "so bad"]

    @torch.no_grad()
    def probabilities(pair):
        inputs = tokenizer(prompt.format(text=pair), return_tensors="pt")
        answers = tokenizer(labels, add_special_tokens=False, return_tensors="pt").input_ids
        losses = [model(**inputs, labels=answer[None]).loss * len(answer) for answer in answers]
        return (-torch.stack(losses)).softmax(0)

    found = Explainer(tmp_path, prompt=prompt, labels=labels).explain(PAIR, "loo")
    assert found.scores == pytest.approx(loo(probabilities, PAIR), abs=1e-5)
    with pytest.raises(ValueError, match="is a language model; give it a `prompt`"):
        Explainer(tmp_path)


@pytest.mark.parametrize(("kind", "loader"), [("t5", "Seq2SeqLM"), ("gpt2", "CausalLM")])
def test_gradient_and_attention_fall_on_the_texts_own_tokens(kind, loader):
    model, tokenizer = build(kind, loader)
    explainer = Explainer(model, tokenizer=tokenizer, prompt="it is {text} or", labels=["a", "i"])
    model.set_attn_implementation("eager")
    ids = tokenizer("it is so bad or", return_tensors="pt").input_ids
    embeddings = model.get_input_embeddings()(ids)
    start = {"decoder_input_ids": torch.tensor([[0]])} if kind == "t5" else {}
    output = model(inputs_embeds=embeddings, output_attentions=True, **start)
    value = output.logits[0, -1, tokenizer.encode(" a i")[:2]].softmax(0)[0]
    edges = [len(tokenizer.tokenize(each)) for each in ("it is", "it is so", "it is so bad")]
    by_token = {
        "gradient": (torch.autograd.grad(value, embeddings)[0] * embeddings)[0].sum(1),
        "attention": output["cross_attentions" if start else "attentions"][-1][0, :, -1].mean(0),
    }
    for method, scores in by_token.items():
        expected = [scores[edges[i] : edges[i + 1]].sum().item() for i in range(2)]
        found = explainer.explain("so bad", method, target="a")
        assert found.scores == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"prompt": "good or bad?"}, "must hold {text} once"),
        ({"labels": None}, "needs `labels`"),
        ({"labels": ["good", "好"]}, "cannot spell '好'"),
        ({"max_tokens": 8}, "prompt alone takes"),
    ],
)
def test_a_prompt_that_cannot_work_is_refused(settings, cause):
    model, tokenizer = build("t5", "Seq2SeqLM")
    with pytest.raises(ValueError, match=cause):
        Explainer(model, tokenizer=tokenizer, **{"prompt": PROMPT, "labels": LABELS} | settings)
