"""Justifications, counterfactuals and similar texts, against plain transformers and brute force."""

import csv
import gzip
import random
from itertools import combinations, islice

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from explain import Explainer, NoExplanation, Record, to_frame
from explain.text import clean
from tests.explain.networks import build
from tests.explain.test_prompts import CHAT
from tests.explain.tiny import WORDS, save_tiny_model

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def plain(name):
    model = AutoModelForSequenceClassification.from_pretrained(name).eval()
    tokenizer = AutoTokenizer.from_pretrained(name)

    @torch.no_grad()
    def labels(texts):
        logits = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits
        return [model.config.id2label[index] for index in logits.argmax(dim=1).tolist()]

    return labels


def without(text, deleted):
    return " ".join(word for index, word in enumerate(text.split()) if index not in deleted)


def fewest(labels, text):
    size, (first,) = len(text.split()), labels([text])
    for count in range(1, size):
        if {*labels([without(text, each) for each in combinations(range(size), count)])} - {first}:
            return count
    return None


def counterfactuals(name, texts, **options):
    """Return the size of each, or None, once plain transformers has confirmed it."""
    explainer, labels, sizes = Explainer(name), plain(name), []
    for text in texts:
        try:
            found = explainer.explain(text, "counterfactual", **options)
        except NoExplanation:
            sizes.append(None)
            continue
        before, after = labels([text, without(text, found.deleted)])
        assert found.predicted_label == before != after == found.label_after
        sizes.append(len(found.deleted))
    return sizes


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("bert"), labels=("bad", "mixed", "good"))


def sentences(count, words):
    rng = random.Random(1)
    return [" ".join(rng.sample(WORDS.split(), words)) for _ in range(count)]


def test_a_counterfactual_changes_the_label_and_is_as_short_as_any(bert):
    texts, labels = sentences(12, 6), plain(bert)
    sizes = counterfactuals(bert, texts)
    assert sizes == [fewest(labels, text) for text in texts] and len(set(sizes)) > 1


@pytest.mark.full
@pytest.mark.parametrize(("words", "options"), [(40, {"max_tries": 400}), (10, {})])
def test_counterfactuals_of_real_reviews(outside_data, words, options):
    with gzip.open(outside_data / "imdb" / "test.csv.gz", "rt", encoding="utf-8") as file:
        reviews = [clean(row["text"]) for row in islice(csv.DictReader(file), 20)]
    texts = [" ".join(review.split()[:words]) for review in reviews]
    sizes = counterfactuals(DISTILBERT, texts, **options)
    print(f"Words deleted of {words}: {sizes}")
    assert sizes.count(None) <= 5
    if words <= 10:
        labels = plain(DISTILBERT)
        same = [size == fewest(labels, text) for size, text in zip(sizes, texts, strict=True)]
        print(f"As short as an exhaustive search's: {sum(same)} of {len(same)}")
        assert np.mean(same) >= 0.9


def test_the_search_leaves_a_greedy_path_keeps_to_its_limits_and_quotes_the_text():
    def predict(texts):
        gone = [{"x", "y", "z", "*a*", "b"} - set(text.split()) for text in texts]
        good = [0.1 if {"*a*", "b"} <= g else 0.9 - 0.15 * len(g - {"*a*", "b"}) for g in gone]
        return [[1 - chance, chance] for chance in good]

    explainer, text = Explainer(predict, labels=["no", "yes"]), "1. x *a* b y z"
    found = explainer.explain(text, "counterfactual", names=["non", "oui"])
    assert (found.deleted, found.label_after, found.scores) == ([2, 3], "no", [])
    assert found.prose == "1\\. x ~~\\*a\\* b~~ y z\n→ **non**"
    assert found.provenance["is_shortest"] and "<s>*a* b</s>" in found._repr_html_()
    hurried = explainer.explain(text, "counterfactual", max_tries=15)
    assert hurried.deleted == [1, 4, 5] and not hurried.provenance["is_shortest"]
    with pytest.raises(NoExplanation, match="up to 1 words"):
        explainer.explain(text, "counterfactual", max_deleted=1)
    record = found.record(dataset="d", model="m", gold_label="yes")
    assert record.format == 3 and Record.model_validate_json(record.model_dump_json()) == record
    with pytest.raises(ValueError, match="no scores"):
        to_frame(found)


def test_similar_texts_are_the_nearest_in_the_last_layer_and_never_the_text_itself(bert):
    model = AutoModelForSequenceClassification.from_pretrained(bert)
    tokenizer, (text, *others) = AutoTokenizer.from_pretrained(bert), sentences(20, 5)

    def vector(text):
        return model.bert(**tokenizer(text, return_tensors="pt"))[0][0].mean(dim=0).detach()

    nearest = sorted(others, key=lambda o: -torch.cosine_similarity(vector(o), vector(text), 0))
    labelled = [(each, "kind") for each in [text.upper(), *others, *others]]
    found = Explainer(bert).explain(text, "similar", labelled=labelled, neighbours=2)
    assert found.prose == "\n\n".join(f"- {each}\n  → **kind**" for each in nearest[:2])


def test_a_model_without_layers_finds_similar_texts_by_their_words():
    explainer = Explainer(lambda texts: [[0.4, 0.6]] * len(texts))
    labelled = [("The dull plot", "bad"), ("Fine, warm acting", "good"), ("the end", "bad")]
    found = explainer.explain("the acting is fine", "similar", labelled=labelled, neighbours=1)
    assert found.prose == "- Fine, warm acting\n  → **good**"
    with pytest.raises(NoExplanation):
        explainer.explain("nothing alike", "similar", labelled=labelled)
    with pytest.raises(ValueError, match="labelled="):
        explainer.explain("fine", "similar")
    with pytest.raises(ValueError, match="justification needs the model's prompt"):
        explainer.explain("fine", "justification")


@pytest.mark.filterwarnings("ignore:the model would hardly ever")
@pytest.mark.parametrize(("kind", "chat"), [("gpt2", True), ("gpt2", False), ("t5", False)])
def test_a_local_model_justifies_as_plain_generation_does(kind, chat):
    model, tokenizer = build(kind, "Seq2SeqLM" if kind == "t5" else "CausalLM")
    tokenizer.chat_template = CHAT if chat else None
    model.generation_config.suppress_tokens = tokenizer.all_special_ids
    explainer = Explainer(model, tokenizer=tokenizer, prompt="is {text} ok?", labels=["no", "ok"])
    keys = {"prompts": {"short": "so why {label}"}, "justification_tokens": 6}
    found = explainer.explain("a good film", "justification:short", **keys)
    asked = f"is a good film ok?\n\nso why {found.predicted_label}"
    asked = f"<|endoftext|>user\n{asked}<|endoftext|>reply\n" if chat else asked
    ids = tokenizer(asked if chat or kind == "t5" else f"{asked}\n", return_tensors="pt").input_ids
    output = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=6)
    assert found.prose == f"{tokenizer.decode(output[0, -6:]).strip()} …"
    assert found.provenance["model_written"] and found.method == "justification:short"
    with pytest.raises(ValueError, match="it has only short"):
        explainer.explain("a good film", "justification:long", **keys)
    labelled = [("a bad plot", "no"), ("a good cast", "ok")]
    similar = explainer.explain("a good film", "similar", labelled=labelled)
    assert similar.provenance["space"] == "last layer"
