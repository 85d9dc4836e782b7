"""The templates here are written for the tests, and act as those of the models that they name."""

import warnings

import numpy as np
import pytest
import torch

from explain import Explainer
from tests.explain.networks import build
from tests.explain.test_prompts import causal_logits

pytestmark = pytest.mark.filterwarnings("ignore:the model would hardly")

LABELS = ["no", "ok"]
END = "<|endoftext|>"
ASKED = f"user:is so bad ok?{END}"


def template(*, opening="", finished="", content="{{ m.content }}", first=""):
    """`opening` begins a new reply, and `finished` stands before an earlier reply's content."""
    return (
        first
        + "{% for m in messages %}{{ m.role }}:{% if m.role == 'assistant' %}"
        + f"{{{{ {finished!r} }}}}{{% endif %}}{content}{END}{{% endfor %}}"
        + f"{{% if add_generation_prompt %}}assistant:{opening}{{% endif %}}"
    )


TYPED = (
    "{% for part in m.content %}{% if part.type == 'text' %}{{ part.text }}{% endif %}{% endfor %}"
)
NO_STRINGS = "{% if m.content is string %}{{ raise_exception('give a list') }}{% endif %}"
NO_REPLIES = "{% if messages|length > 1 %}{{ raise_exception('one turn only') }}{% endif %}"
EMPTY = "<think>\n\n</think>\n\n"
SWITCH = "{% if enable_thinking is false %}{{ " + repr(EMPTY) + " }}{% endif %}"
LLAMA = (
    "{% if date_string is not defined %}{% if strftime_now is defined %}"
    "{% set date_string = strftime_now('%d %b %Y') %}{% endif %}{% endif %}{{ date_string }} "
)
YESTERDAY = "{% macro day() %}{{ strftime_now('%-d')|int - 1 }}{% endmacro %}{{ day() }} "
TEMPLATES = {
    "plain": (template(), f"{ASKED}assistant:", False),
    "Qwen3": (template(opening=SWITCH, finished=EMPTY), f"{ASKED}assistant:{EMPTY}", False),
    "Gemma 4": (template(opening="<c>thought<e>"), f"{ASKED}assistant:<c>thought<e>", False),
    "one turn": (template(first=NO_REPLIES), f"{ASKED}assistant:", False),
    "a first line break": (template(first="\n"), f"\n{ASKED}assistant:", False),
    "Qwen3-Thinking": (
        template(opening="<think>\n", finished=EMPTY),
        f"{ASKED}assistant:{EMPTY}",
        True,
    ),
    "DeepSeek-R1": (template(opening="<think>\n"), f"{ASKED}assistant:{EMPTY}", True),
    "gpt-oss": (
        template(finished=f"{END}final{END}", first="{{ strftime_now('%Y-%m-%d') }} "),
        f"2024-07-26 {ASKED}assistant:{END}final{END}",
        True,
    ),
    "Llama 3.2": (template(first=LLAMA), f"26 Jul 2024 {ASKED}assistant:", True),
    "sums on the date": (template(first=YESTERDAY), f"25 {ASKED}assistant:", True),
    "drops a string": (template(content=TYPED), f"{ASKED}assistant:", True),
    "refuses a string": (template(content=NO_STRINGS + TYPED), f"{ASKED}assistant:", True),
}


@pytest.fixture(scope="module")
def gpt2():
    return build("gpt2", "CausalLM")


def prompted(gpt2, chat_template, **keys):
    model, tokenizer = gpt2
    tokenizer.chat_template = chat_template
    keys = {"prompt": "is {text} ok?", "labels": LABELS} | keys
    return Explainer(model, tokenizer=tokenizer, **keys)


@torch.no_grad()
def after(gpt2, words, gap=""):
    model, tokenizer = gpt2
    answers = [tokenizer.encode(gap + label) for label in LABELS]
    return pytest.approx(causal_logits(model, tokenizer.encode(words), answers), abs=1e-4)


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_label_follows_all_that_comes_before_a_replys_content(gpt2, name):
    chat_template, expected, is_adjusted = TEMPLATES[name]
    explainer = prompted(gpt2, chat_template)
    assert explainer.logits(["so bad"])[0] == after(gpt2, expected)
    assert ("template_adjustments" in explainer.provenance["model"]) == is_adjusted


@pytest.mark.parametrize(
    ("keys", "words", "gap"),
    [
        ({"chat": False}, "is so bad ok?", " "),
        ({"chat": False, "reply": "it is"}, "is so bad ok? it is", " "),
        ({"reply": "it is:"}, f"{ASKED}assistant:{EMPTY}it is:", " "),
        ({"reply": "it is "}, f"{ASKED}assistant:{EMPTY}it is", " "),
        ({"reply": "**it is:**"}, f"{ASKED}assistant:{EMPTY}**it is:**", " "),
        ({"reply": "it is **"}, f"{ASKED}assistant:{EMPTY}it is **", ""),
        ({"reply": '{"label": "'}, f'{ASKED}assistant:{EMPTY}{{"label": "', ""),
    ],
)
def test_chat_leaves_the_template_out_and_reply_begins_the_reply(gpt2, keys, words, gap):
    explainer = prompted(gpt2, template(opening="<think>\n"), **keys)
    assert explainer.logits(["so bad"])[0] == after(gpt2, words, gap)
    assert keys.items() <= explainer.provenance["model"].items()


@torch.no_grad()
def test_an_encoder_decoders_reply_goes_to_its_decoder():
    model, tokenizer = build("t5", "Seq2SeqLM")
    labels, expected = ["good", "so bad"], []
    for label in labels:
        ids = torch.tensor([tokenizer.encode(f"it is {label}", add_special_tokens=False)])
        steps = model(**tokenizer("the film", return_tensors="pt"), labels=ids).logits[0]
        expected.append(steps.log_softmax(-1).gather(1, ids.T)[2:].sum().item())
    explainer = Explainer(model, tokenizer=tokenizer, prompt="{text}", labels=labels, reply="it is")
    assert explainer.logits(["the film"])[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("chat_template", "keys", "cause"),
    [
        ("{{ raise_exception('needs a system turn') }}", {}, '"needs a system turn".*`chat`'),
        ("{% for %}", {}, "chat template cannot take the prompt: it raises"),
        ("{{ 1 / 0 }}", {}, "division by zero"),
        (template(content=""), {}, "leaves {text} out"),
        (template(content=NO_STRINGS + "{{ m.content }}"), {}, "prints a Python list"),
        (None, {"reply": "{text} is"}, "fixed words with no {text}"),
        (None, {"chat": "false"}, "chat must be True or False"),
        (None, {"prompt": None, "chat": False}, "`chat` has no use without a `prompt`"),
        (None, {"prompt": None, "reply": "it is"}, "`reply` has no use without a `prompt`"),
    ],
)
def test_a_template_or_key_that_cannot_work_is_refused(gpt2, chat_template, keys, cause):
    with pytest.raises(ValueError, match=cause):
        prompted(gpt2, chat_template, **keys)


def giving_the_labels(share, chat_template=None, **keys):
    model, tokenizer = build("gpt2", "CausalLM")
    tokenizer.chat_template = chat_template
    # With no weights, the head's bias is the log-probability of each token.
    model.lm_head = torch.nn.Linear(16, len(tokenizer)).requires_grad_(False)
    model.lm_head.weight.zero_()
    model.lm_head.bias.fill_(-50)
    model.lm_head.bias[tokenizer.encode(" a i t")] = torch.tensor(
        [share / 2, share / 2, 1 - share]
    ).log()
    return Explainer(model, tokenizer=tokenizer, prompt="{text}", labels=["a", "i"], **keys)


@pytest.mark.parametrize(
    ("share", "shown"),
    [(0.012, None), (0.008, "0.8%"), (0.00012, "0.012%"), (6.1e-9, "less than 0.01%")],
)
def test_a_model_that_would_hardly_reply_with_a_label_gets_a_warning(share, shown):
    with warnings.catch_warnings(record=True, action="always") as caught:
        explainer = giving_the_labels(share)
    assert [str(each.message) for each in caught] == ([explainer.warning] if shown else [])
    if shown:
        assert all(part in explainer.warning for part in (f"hold {shown} of", "' t'", "`reply`"))


@pytest.mark.parametrize(
    ("chat_template", "chat", "is_advised"),
    [(template(), True, True), (template(), False, False), (None, True, False)],
    ids=["in use", "left out", "absent"],
)
def test_leaving_out_the_template_is_advised_only_if_one_is_used(chat_template, chat, is_advised):
    warning = giving_the_labels(0.008, chat_template, chat=chat).warning
    assert ("set `chat` to false" in warning) == is_advised


REVIEWS = [
    *("A warm and funny film.", "Dull, slow and far too long."),
    *("I loved every minute.", "The worst script of the year."),
    *("A great cast and a lovely story.", "A boring mess."),
]
QUESTION = "Review: {text}\nIs the review positive or negative?"
FEW_SHOT = (
    "Review: A delight.\nSentiment: positive\n\nReview: A waste of time.\nSentiment: negative\n\n"
    "Review: {text}\nSentiment:"
)


@pytest.mark.full
@pytest.mark.parametrize(
    ("prompt", "keys", "share", "predicted"),
    [
        (QUESTION, {}, 0.00009, [0] * 6),
        (QUESTION, {"reply": "The review is"}, 0.66, [1, 0] * 3),
        (FEW_SHOT, {}, 0.00022, [1] * 6),
        (FEW_SHOT, {"chat": False}, 0.92, [1, 0] * 3),
    ],
)
def test_smollm2_needs_one_of_the_keys(prompt, keys, share, predicted):
    explainer = Explainer(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        prompt=prompt,
        labels=["negative", "positive"],
        **keys,
    )
    logits = explainer.logits(REVIEWS)
    assert logits.argmax(axis=1).tolist() == predicted
    assert np.exp(logits).sum(axis=1).mean() == pytest.approx(share, rel=0.05)
    assert (explainer.warning is None) == bool(keys)
