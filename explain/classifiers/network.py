"""What a sequence classifier and a prompted language model share."""

from collections.abc import Iterator
from functools import cached_property
from importlib.metadata import version
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from explain.classifiers.base import Aim, Classifier, Internals, Need
from explain.classifiers.checkpoint import Checkpoint
from explain.classifiers.devices import move
from explain.classifiers.fast.precision import Checked, Pass, checked_exact, checked_rough
from explain.classifiers.fast.products import Products
from explain.classifiers.fast.swapping import swapped
from explain.classifiers.internals import NetworkInternals, per_layer_tables
from explain.classifiers.probes import Kinds
from explain.classifiers.tokens import Tokens, in_batches, literal_copy, token_limit
from explain.text import Span, Text

TOKENS_A_BATCH = {"cpu": 1024, "mps": 8192, "cuda": 16384}


class Network(Classifier):
    probe_text: Text = "It is not bad at all."
    probe_kinds: Kinds = ("single", "single", "single", "pair")
    has_layers = True

    def __init__(self, checkpoint: Checkpoint, device: torch.device, precision: str) -> None:
        self.model = move(checkpoint.model.eval().requires_grad_(False), device)
        self.tokenizer = literal_copy(checkpoint.tokenizer)
        self.tokens_a_batch = TOKENS_A_BATCH.get(device.type, TOKENS_A_BATCH["cpu"])
        self.token_limit = token_limit(self.model, self.tokenizer)
        self._lacking: dict[Need, str | None] = {}
        self._precision = precision
        self._facts: dict[str, Any] = {
            "name": checkpoint.name,
            "revision": checkpoint.revision,
            "device": device.type,
            "libraries": {name: version(name) for name in ("torch", "transformers", "tokenizers")},
        }
        if per_layer_tables(self.model):
            self._facts["per_layer_embeddings"] = True

    def encode(self, texts: list[Text]) -> list[Tokens]:
        raise NotImplementedError

    def shares(self, text: Text, spans: list[Span]) -> np.ndarray:
        """How much of each of the text's tokens belongs to each word."""
        raise NotImplementedError

    def run(self, sequences: list[Tokens]) -> Tensor:
        """The logits of one batch."""
        raise NotImplementedError

    def last_attention(self, tokens: Tokens) -> Tensor:
        """The last layer's attention to each token, from where the prediction is read."""
        raise NotImplementedError

    def last_states(self, sequences: list[Tokens]) -> Tensor:
        """The last layer's output for a batch of texts of one length, as a vector for each."""
        raise NotImplementedError

    @torch.inference_mode()
    def last_layer(self, texts: list[Text]) -> np.ndarray:
        states = in_batches(self.last_states, self.tokens_a_batch, padding=0)(self.encode(texts))
        return states.float().cpu().numpy()

    def plain_forward(self, sequences: list[Tokens]) -> Tensor:
        """Run texts of one length together: that needs no padding, which not every model has."""
        return in_batches(self.run, self.tokens_a_batch, padding=0)(sequences)

    def with_layers(self, products: Products) -> Self:
        """This classifier on a second model, which shares its weights and has faster layers."""
        second = object.__new__(type(self))
        vars(second).update(vars(self), model=swapped(self.model, products))
        return second

    def passes(self) -> Iterator[Pass]:
        """The ways to run this model, fastest first."""
        yield Pass("transformers", lambda products: self.with_layers(products).plain_forward)

    @cached_property
    def exact(self) -> Checked:
        """The fastest correct fp32 pass. It is found lazily, so bad arguments fail sooner."""
        return checked_exact(self)

    @cached_property
    def rough(self) -> Checked:
        return checked_rough(self) if self._precision == "auto" else self.exact

    @cached_property
    def provenance(self) -> dict[str, Any]:  # type: ignore[override]
        name = self.exact.way.name if self.exact.way else "transformers"
        return self._facts | {"forward": name, "precision": self.rough.precision}

    def __getstate__(self) -> dict[str, Any]:
        """Leave the passes out of a pickle: weights laid out for one CPU cannot be pickled."""
        return {k: v for k, v in vars(self).items() if k not in ("exact", "rough", "provenance")}

    @torch.inference_mode()
    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        forward = (self.rough if rough else self.exact).forward
        return forward(self.encode(texts)).cpu().numpy().astype(float)

    def internals(self, text: Text, spans: list[Span], aim: Aim) -> Internals:
        return NetworkInternals(self, self.encode([text])[0], self.shares(text, spans), aim)

    def lacks(self, need: Need) -> str | None:
        if need == "prompt":
            return "it is a classifier, which writes nothing"
        if need not in self._lacking:
            self._lacking[need] = self._try(need)
        return self._lacking[need]

    def _try(self, need: Need) -> str | None:
        if not self.tokenizer.is_fast:
            return "its tokenizer does not tell which word a token comes from"
        aim = Aim(0, 1.0, 0 if self.independent_outputs else None)
        try:
            probe = self.internals(self.probe_text, [(0, 2)], aim)
            probe.attention() if need == "attention" else probe.attribute("InputXGradient")
        except Exception as error:  # Each architecture fails in a way of its own.
            cause = str(error).strip().split("\n")[0]
            return f"{type(self.model).__name__} does not expose its {need} ({cause})"
        return None
