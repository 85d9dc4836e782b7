"""A language model behind a server, as a classifier."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import numpy as np

from explain import prompts
from explain.classifiers.base import Classifier, Need, NoExplanation, Written
from explain.served.endpoint import Reply
from explain.served.labels import check_apart, label_logits, listed_labels, written_label
from explain.served.replies import FEW_WORDS, FIRST_TOKEN, KeptReply, Replies, today
from explain.text import Text, joined


class ServedModel(Classifier):
    labels: list[str]
    is_served = True

    def __init__(self, replies: Replies, asking: prompts.Prompt | None, labels: Any) -> None:
        if asking is None:
            raise ValueError("a served model needs a `prompt` that holds {text}")
        if asking.reply or not asking.chat:
            raise ValueError(
                "the server applies the chat template, so leave out `chat` and `reply`"
            )
        self.labels = prompts.check_labels(labels)
        check_apart(self.labels)
        self._replies, self._prompt = replies, asking.text
        self.takes_options, self.concurrency = prompts.OPTIONS in asking.text, replies.concurrency
        # Each thread works on an item of its own.
        self._item = threading.local()
        self.has_probabilities = bool(replies.check.first_tokens)
        self._sampling: dict[str, Any] = FIRST_TOKEN if self.has_probabilities else FEW_WORDS
        self.provenance = {
            "name": replies.name,
            "revision": replies.reported_name,
            "fingerprint": replies.check.fingerprint,
            "date": today(),
            "prompt": asking.text,
            "labels": self.labels,
            "sampling": self._sampling,
            "device": "server",
            "precision": "unknown",
            "libraries": {"openai": version("openai")},
        }

    @contextmanager
    def offering(self, listing: str) -> Iterator[None]:
        self._item.listing = listing
        try:
            yield
        finally:
            del self._item.listing

    def count_tokens(self, text: Text) -> int:
        """Count words, since the tokenizer is on the server. The text must fit the prompt."""
        self._filled(text)
        return len(joined(text).split())

    def doubt(self) -> str | None:
        asked, reported = self._replies.name, self._replies.reported_name
        # A hosted model adds its date to its name. llama.cpp answers to any name at all.
        if asked.casefold() in reported.casefold():
            return None
        return f"the server answers as {reported!r}, not {asked!r}; check that it is the same model"

    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        rows = [label_logits(each, self._named(each), self.labels) for each in self._ask(texts)]
        return np.array(rows)

    def answered(self, text: Text, labels: Sequence[str] = ()) -> dict[str, Any]:
        (reply,) = self._ask([text])
        named = self._named(reply)
        logprobs = [named[label] for label in labels or self.labels if label in named]
        if not (logprobs and reply.text):
            raise NoExplanation(
                f"the model's reply to {joined(text)[:40]!r} names no label; it begins "
                f"{reply.text[:40]!r}. Ask for the label alone in the prompt",
            )
        share = {"label_share": float(np.exp(logprobs).sum())} if self.has_probabilities else {}
        return _facts(reply) | share

    def lacks(self, need: Need) -> str | None:
        return None if need == "prompt" else "it is behind a server"

    def write(self, text: Text, request: str, max_tokens: int) -> Written:
        sampling = {"temperature": 0, "max_tokens": max_tokens}
        (reply,) = self._replies.to([f"{self._filled(text)}\n\n{request}"], sampling)
        return Written(reply.text, reply.is_cut, _facts(reply) | {"sampling": sampling})

    def _filled(self, text: Text) -> str:
        return prompts.fill(self._prompt, text, getattr(self._item, "listing", prompts.OPTIONS))[0]

    def _ask(self, texts: list[Text]) -> list[KeptReply]:
        replies = self._replies.to(list(map(self._filled, texts)), self._sampling)
        for text, reply in zip(texts, replies, strict=True):
            if not (reply.first_tokens if self.has_probabilities else reply.text):
                raise NoExplanation(
                    f"the model's reply to {joined(text)[:40]!r} was a refusal, filtered or empty",
                )
        return replies

    def _named(self, reply: Reply) -> dict[str, float]:
        return (listed_labels if self.has_probabilities else written_label)(reply, self.labels)


def _facts(reply: KeptReply) -> dict[str, Any]:
    return {"fingerprint": reply.fingerprint, "date": reply.date}
