"""What a sequence classifier and a prompted language model share."""

import copy
from importlib.metadata import version
from typing import Self

import numpy as np
import torch
from torch import Tensor

from explain.classifiers.base import Aim, Classifier, Internals, Need
from explain.classifiers.checkpoint import Checkpoint
from explain.classifiers.devices import move
from explain.classifiers.internals import NetworkInternals
from explain.classifiers.precision import Build, checked_exact, checked_rough
from explain.classifiers.probes import Kinds
from explain.classifiers.products import Products
from explain.classifiers.swapping import swapped
from explain.classifiers.tokens import Forward, Tokens, in_batches, literal_copy, token_limit
from explain.text import Span, Text

TOKENS_A_BATCH = {"cpu": 1024, "mps": 8192, "cuda": 16384}


class Network(Classifier):
    probe_text: Text = "It is not bad at all."
    probe_kinds: Kinds = ("single", "single", "single", "pair")

    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        self.model = move(checkpoint.model.eval().requires_grad_(False), device)
        self.tokenizer = literal_copy(checkpoint.tokenizer)
        self.tokens_a_batch = TOKENS_A_BATCH.get(device.type, TOKENS_A_BATCH["cpu"])
        self.token_limit = token_limit(self.model, self.tokenizer)
        self._exact: Forward = self.plain_forward
        self._rough: Forward = self.plain_forward
        self._lacking: dict[Need, str | None] = {}
        self.provenance = {
            "name": checkpoint.name,
            "revision": checkpoint.revision,
            "device": device.type,
            "forward": "transformers",
            "precision": "fp32",
            "libraries": {name: version(name) for name in ("torch", "transformers", "tokenizers")},
        }

    def encode(self, texts: list[Text]) -> list[Tokens]:
        raise NotImplementedError

    def shares(self, text: Text, spans: list[Span]) -> np.ndarray:
        """How much of each of the text's tokens belongs to each word."""
        raise NotImplementedError

    def run(self, sequences: list[Tokens]) -> Tensor:
        """The logits of sequences of one length."""
        raise NotImplementedError

    def last_attention(self, tokens: Tokens) -> Tensor:
        """The last layer's attention to each token, from where the prediction is read."""
        raise NotImplementedError

    def plain_forward(self, sequences: list[Tokens]) -> Tensor:
        return in_batches(self.run, self.tokens_a_batch, alike=True)(sequences)

    def with_layers(self, products: Products) -> Self:
        """This classifier on a second model, which shares its weights and has faster layers."""
        second = copy.copy(self)
        second.model = swapped(self.model, products)
        return second

    def speed_up(self, precision: str, own: tuple[str, Build, Products] | None) -> None:
        """`own` is a forward pass written for this kind of model: its name, and how to make it."""

        def general(products: Products) -> Forward:
            return self.with_layers(products).plain_forward

        for name, build, products in filter(None, (own, ("transformers", general, Products()))):
            if exact := checked_exact(self, build, products):
                self._exact = self._rough = exact
                self.provenance["forward"] = name
                if precision == "auto":
                    self.provenance["precision"], self._rough = checked_rough(self, build, exact)
                return

    @torch.inference_mode()
    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        forward = self._rough if rough else self._exact
        return forward(self.encode(texts)).cpu().numpy().astype(float)

    def internals(self, text: Text, spans: list[Span], aim: Aim) -> Internals:
        return NetworkInternals(self, self.encode([text])[0], self.shares(text, spans), aim)

    def lacks(self, need: Need) -> str | None:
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
