"""The models and texts, and a cache outside the checkout for what is slow to compute."""

import hashlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from explain import Explainer
from explain.text import clean

CACHE = Path.home() / ".cache" / "secondguess" / "benchmarks"
BERT_BASE = "google-bert/bert-base-uncased"
LABELS = ["negative", "positive"]
HEAD_REVIEWS, HEAD_WORDS = 640, 35
TINY, SHORT, MEDIUM, LONG = 10, 35, 100, 230


@dataclass(frozen=True)
class Model:
    name: str
    source: str
    temperature: float
    short_texts: int
    prompt: str | None = None

    @property
    def settings(self) -> dict[str, Any]:
        prompted = {"prompt": self.prompt, "labels": LABELS} if self.prompt else {}
        return {"temperature": self.temperature, "max_tokens": 512, **prompted}

    def explainer(self) -> Explainer:
        return Explainer(self.source, device="cpu", **self.settings)

    def count_tokens(self, texts: list[str]) -> int:
        return sum(map(len, _tokenizer(self.source)(texts)["input_ids"]))


_tokenizer = cache(AutoTokenizer.from_pretrained)


DISTILBERT = Model(
    "DistilBERT", "distilbert/distilbert-base-uncased-finetuned-sst-2-english", 2.5, short_texts=4
)
# This is 100 of GPT-2's tokens.
PROMPT = (
    "Below are reviews of films, written by the people who saw them. Each is followed by its "
    "sentiment, which is either positive or negative.\n\n"
    "Review: A tender, funny film with a wonderful cast and a very fine score."
    "\nSentiment: positive\n\n"
    "Review: The plot drags, the jokes fall flat, and the ending makes no sense at all."
    "\nSentiment: negative\n\n"
    "Review: {text}\nIs this last review of the film positive or negative?\nSentiment:"
)
PROMPTED = Model("DistilGPT2", "distilbert/distilgpt2", 1.0, short_texts=2, prompt=PROMPT)


def bert_base() -> Model:
    folder = CACHE / "bert-base-imdb"
    if not folder.exists():
        note("fitting BERT-base's head")
        _train_head(folder.with_suffix(".partial"))
        folder.with_suffix(".partial").rename(folder)
    return Model("BERT-base", str(folder), 1.0, short_texts=2)


@torch.no_grad()
def _train_head(folder: Path) -> None:
    """Fit a logistic regression on the frozen encoder: minutes cheaper than fine-tuning."""
    rows = reviews("train").sample(HEAD_REVIEWS, random_state=0)
    endings = [" ".join(text.split()[-HEAD_WORDS:]) for text in rows["text"]]
    tokenizer = AutoTokenizer.from_pretrained(BERT_BASE)
    model = AutoModelForSequenceClassification.from_pretrained(BERT_BASE).eval()
    batches = (
        tokenizer(endings[start : start + 8], padding=True, return_tensors="pt")
        for start in range(0, len(endings), 8)
    )
    pooled = torch.cat([model.bert(**batch).pooler_output for batch in batches])
    fit = LogisticRegression(max_iter=1000).fit(pooled.numpy(), rows["label"])
    halves = torch.tensor([-0.5, 0.5])
    model.classifier.weight.copy_(halves[:, None] * torch.tensor(fit.coef_))
    model.classifier.bias.copy_(halves * torch.tensor(fit.intercept_))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@cache
def reviews(split: str) -> pd.DataFrame:
    path = Path(os.environ["SECONDGUESS_TEST_DATA"]) / "imdb" / f"{split}.csv.gz"
    table = pd.read_csv(path)
    return table.assign(text=table["text"].map(clean))


def texts(words: int, count: int) -> list[str]:
    """Take the ends of random test reviews. The estimator was tuned on the dev split."""
    shuffled = reviews("test")["text"].sample(frac=1, random_state=words).str.split()
    long_enough = shuffled[shuffled.str.len() >= words]
    return [" ".join(review[-words:]) for review in long_enough[:count]]


def cached(key: tuple[Any, ...], compute: Callable[[], Any]) -> np.ndarray:
    path = CACHE / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.npy"
    if not path.exists():
        note(f"computing {', '.join(str(part)[:30] for part in key)}")
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial.npy")
        np.save(partial, compute())
        partial.rename(path)
    return np.load(path)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
