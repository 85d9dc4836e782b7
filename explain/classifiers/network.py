"""What a sequence classifier and a prompted language model share."""

from collections.abc import Callable
from importlib.metadata import version
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from explain.classifiers.base import Aim, Classifier, Internals, Need
from explain.classifiers.checkpoint import Checkpoint
from explain.classifiers.devices import move
from explain.classifiers.internals import NetworkInternals
from explain.classifiers.tokens import Tokens, batches, literal_copy, token_limit
from explain.text import Span, Text

Forward = Callable[[list[Tokens]], Tensor]

TOKENS_A_BATCH = {"cpu": 1024, "mps": 8192, "cuda": 16384}


class Network(Classifier):
    probe_text: Text = "It is not bad at all."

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
        """Run texts of one length together: that needs no padding, which not every model has."""
        # T5 and BART want as many separators in each text of a batch.
        runs = groupby(sequences, lambda each: (len(each), each.is_pair))
        return torch.cat([self.run(list(run)) for _, run in runs])

    @torch.inference_mode()
    def logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        forward = self._rough if rough else self._exact
        sequences = self.encode(texts)
        rows = list(batches(sequences, self.tokens_a_batch))
        logits = torch.cat([forward([sequences[row] for row in batch]) for batch in rows])
        return logits.cpu().numpy().astype(float)[np.argsort(np.concatenate(rows))]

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
