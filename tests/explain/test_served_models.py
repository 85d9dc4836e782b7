"""A served model as a classifier, against the stand-in."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from explain import Explainer, NoExplanation, ServerError
from explain.classifiers.base import DoubtfulModelWarning
from tests.model_server import ModelServer, Says

PROMPT, LABELS = "Is it positive or negative? {text}", ["negative", "positive"]
TEXT = "a fine but slow film"


def good(text):
    return 0.5 + 0.3 * ("fine" in text) - 0.1 * ("slow" in text)


def by_words(messages):
    chance = good(messages[0]["content"])
    return {"Positive": 0.9 * chance, " neg": 0.9 * (1 - chance), "It": 0.1}


@pytest.fixture
def server():
    with ModelServer(by_words) as running:
        yield running


def served(server, **keys):
    keys = {"prompt": PROMPT, "labels": LABELS} | keys
    return Explainer("stand-in", endpoint=server.address, **keys)


def prompts(server):
    asked = [request["messages"][0]["content"] for request in server.requests]
    return [prompt for prompt in asked if prompt != "Say hello."]


@pytest.mark.parametrize("method", ["loo", "ss", "lime"])
def test_scores_are_those_of_the_same_function_and_no_request_is_repeated(server, method):
    own = Explainer(lambda texts: [[1 - good(text), good(text)] for text in texts], labels=LABELS)
    found = served(server).explain(TEXT, method)
    assert found.scores == pytest.approx(own.explain(TEXT, method).scores, abs=1e-9)
    assert len(set(prompts(server))) == len(prompts(server))
    assert server.requests[1]["messages"] == [{"role": "user", "content": PROMPT.format(text=TEXT)}]


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ({"neg": 0.1, " Negative": 0.2, "neutral": 0.1, "P": 0.2, "ne": 0.4}, [0.3, 0.1, 0.2]),
        ({"It": 0.5, "positive": 0.3, " ": 0.15, "negatively": 0.05}, [0.05, 0.05, 0.3]),
        ({"positive": 1.0, "negative": 0.0}, [0, 0, 1]),
    ],
)
def test_a_label_has_the_tokens_that_begin_it_alone_or_else_the_lowest(server, tokens, expected):
    server.answer = lambda messages: tokens
    found = served(server, labels=["negative", "neutral", "positive"]).probabilities([TEXT])[0]
    assert found == pytest.approx([each / sum(expected) for each in expected], abs=1e-8)


def test_a_label_that_is_listed_last_beats_one_that_is_not_listed(server):
    server.answer = lambda messages: {"It": 0.9, "positive": 0.1}
    assert served(server).predict([TEXT]) == ["positive"]


@pytest.mark.parametrize("labels", [["very bad", "very good"], ["1", "10"], ["不好", "不错"]])
def test_labels_that_begin_alike_are_refused_before_any_request(server, labels):
    with pytest.raises(ValueError, match=r"begin alike.*letters"):
        served(server, labels=labels)
    assert not server.requests


@pytest.mark.parametrize(
    "says",
    [Says(refusal="No."), Says(""), Says("", {"</s>": 0.9, "pos": 0.1}), "Hmm, hard to say."],
)
def test_a_text_without_an_answer_has_no_label_and_no_explanation(server, says):
    explainer = served(server)
    server.answer = lambda m: says if m[0]["content"].endswith(TEXT) else by_words(m)
    assert explainer.predict([TEXT, "fine"]) == [None, "positive"]
    with pytest.raises(NoExplanation):
        explainer.explain(TEXT, "loo")


def test_a_deletion_that_names_no_label_counts_as_even_odds_and_changes_no_label(server):
    server.answer = lambda m: by_words(m) if "fine" in m[0]["content"] else {"What": 1.0}
    explainer = served(server)
    assert explainer.explain("fine film", "loo").scores == pytest.approx([0.3, 0])
    with pytest.raises(NoExplanation, match="no deletion"):
        explainer.explain("fine film", "counterfactual")


@pytest.mark.parametrize("logprobs", ["ignored", "refused"])
def test_without_log_probabilities_there_are_labels_and_prose(server, logprobs):
    server.logprobs = logprobs
    server.answer = lambda m: m[0]["content"].rpartition("|")[2]
    explainer = served(server, prompt="|{text}", labels=["A", "B"], as_typed=True)
    replies = ["**B**", "a.", "The answer is (B) Tibia", "A good question", "A/B", "Not A."]
    assert explainer.predict(replies) == ["B", "A", "B", None, None, None]
    found = explainer.explain("B", "justification", justification_prompt="|Because of {label}.")
    assert (found.prose, found.confidence) == ("Because of B.", None)
    sent = len(server.requests)
    with pytest.raises(ValueError, match=r"method loo needs .* no log-probabilities"):
        explainer.explain("A", "loo")
    with pytest.raises(ValueError, match="no log-probabilities"):
        explainer.probabilities(["A"])
    assert len(server.requests) == sent


def test_max_requests_stops_it_and_the_cache_resumes_it_even_when_torn(server, tmp_path):
    cache = tmp_path / "replies.jsonl"
    with pytest.raises(ServerError, match="max_requests = 4"):
        served(server, cache=cache, max_requests=4, concurrency=1).explain(TEXT, "loo")
    assert len(server.requests) == 4
    cache.write_bytes(cache.read_bytes() + b'{"text": "cut sh')
    for _ in range(2):
        found = served(server, cache=cache).explain(TEXT, "loo")
    assert found.scores == pytest.approx([0, 0.3, 0, -0.1, 0])
    assert len(prompts(server)) == len(set(prompts(server))) == 6


def test_a_reply_with_a_log_probability_of_minus_infinity_is_kept(server, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.model_server.NO_PROBABILITY", -math.inf)
    server.answer = lambda messages: {"positive": 1.0, "negative": 0.0}
    for _ in range(2):
        assert served(server, cache=tmp_path / "replies.jsonl").predict([TEXT]) == ["positive"]
    assert len(prompts(server)) == 1


def test_provenance_says_what_the_server_reported_and_a_change_of_model_is_refused(server):
    server.reported_model, server.fingerprint = "stand-in-2026", "fp_1"
    explainer = served(server)
    server.fingerprint = "fp_2"
    provenance = explainer.explain(TEXT, "loo").provenance
    model = provenance["model"]
    assert (model["revision"], model["fingerprint"]) == ("stand-in-2026", "fp_2")
    assert model["prompt"] == PROMPT and model["sampling"]["temperature"] == 0 and model["date"]
    assert "127.0.0.1" not in json.dumps(provenance)
    server.reported_model = "another"
    with pytest.raises(ServerError, match="now answers as 'another'"):
        explainer.explain("a new text", "loo")
    with pytest.warns(DoubtfulModelWarning, match="answers as 'another'"):
        served(server)


def test_items_with_their_own_options_keep_the_server_busy_and_never_swap_them(server):
    def longer_option(messages):
        _, first, second = messages[0]["content"].split("\n")
        return {"A": len(first) / 100, "B": len(second) / 100, "C": 0.5}

    explainer = served(server, prompt="{text}\n{options}", labels=list("ABC"), concurrency=4)
    server.answer, server.delay = longer_option, 0.1
    items = [explainer.with_options({"A": "x" * size, "B": "y"}) for size in range(1, 13)]
    with ThreadPoolExecutor(12) as pool:
        logits = list(pool.map(lambda item: item.logits(["Which?"])[0], items))
    assert [a - b for a, b in logits] == pytest.approx([math.log(n / 4) for n in range(4, 16)])
    assert server.most_at_once == 4
