"""Fine-tuning, a step at a time. A step depends only on the seed, its number and the state."""

import math
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError
from time import perf_counter
from typing import Any

import numpy as np
import torch

from explain.classifiers.base_model import load_base
from explain.classifiers.checkpoint import quiet
from explain.classifiers.devices import choose_device, has_bf16, move
from explain.classifiers.tokens import literal_copy, token_limit
from explain.text import Text, joined

# A text or a pair, and the name of its label.
Row = tuple[Text, str]


@dataclass(frozen=True)
class Recipe:
    epochs: int
    learning_rate: float
    batch_size: int
    max_tokens: int
    max_grad_norm: float
    device: str
    precision: str
    seed: int


class FineTuning:
    def __init__(
        self, base: str, labels: list[str], train: list[Row], dev: list[Row], recipe: Recipe
    ) -> None:
        self._train, self._dev, self._recipe = train, dev, recipe
        self._device = choose_device(recipe.device)
        self._bf16 = recipe.precision == "auto" and has_bf16(self._device)
        model, self._tokenizer = load_base(base, labels, recipe.seed)
        self._literal_tokenizer = literal_copy(self._tokenizer)
        self._model = move(model, self._device)
        self._max_tokens = min(recipe.max_tokens, token_limit(model, self._tokenizer) or 10**9)
        self._optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0, fused=True)
        self._order = np.empty(0, dtype=int)
        self._best: dict[str, torch.Tensor] = {}
        self.steps_an_epoch = math.ceil(len(train) / recipe.batch_size)
        self.parameters = sum(each.numel() for each in model.parameters())
        self.hardware = f"{self._device.type}, {'bf16' if self._bf16 else 'fp32'}"
        self.steps = 0
        self.seconds = 0.0
        self.accuracies: list[float] = []

    @property
    def finished(self) -> bool:
        return len(self.accuracies) == self._recipe.epochs

    @property
    def texts_seen(self) -> int:
        epoch, place = divmod(self.steps, self.steps_an_epoch)
        return epoch * len(self._train) + place * self._recipe.batch_size

    def step(self) -> None:
        """Learn from one batch; after an epoch's last, measure the accuracy on dev."""
        recipe, start = self._recipe, perf_counter()
        epoch, place = divmod(self.steps, self.steps_an_epoch)
        if not (place and len(self._order)):
            self._order = np.random.default_rng([recipe.seed, epoch]).permutation(len(self._train))
        batch = self._order[place * recipe.batch_size :][: recipe.batch_size]
        torch.manual_seed(int(np.random.default_rng([recipe.seed, epoch, place]).integers(2**62)))
        self._model.train()
        try:
            loss = torch.nn.functional.cross_entropy(*self._run([self._train[i] for i in batch]))
            loss.backward()
        except torch.OutOfMemoryError:
            raise ValueError("the GPU is out of memory; lower batch_size or max_tokens") from None
        norm = torch.nn.utils.clip_grad_norm_(self._model.parameters(), recipe.max_grad_norm)
        if not norm.isfinite():
            raise ValueError("the gradients are no longer finite; lower learning_rate")
        left = 1 - self.steps / (self.steps_an_epoch * recipe.epochs)
        self._optimizer.param_groups[0]["lr"] = recipe.learning_rate * left
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.steps += 1
        self.seconds += perf_counter() - start
        if place + 1 == self.steps_an_epoch:
            self._judge()

    def _run(self, rows: list[Row]) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = self._literal_tokenizer(
            [text for text, _ in rows], padding=True, truncation=True, max_length=self._max_tokens
        )
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
            logits = self._model(**{k: self._tensor(v) for k, v in inputs.items()}).logits
        gold = [self._model.config.label2id[label] for _, label in rows]
        return logits.float(), self._tensor(gold)

    def _tensor(self, values: list[Any]) -> torch.Tensor:
        return torch.tensor(values, device=self._device)

    @torch.no_grad()
    def _judge(self) -> None:
        self._model.eval()
        rows = sorted(self._dev, key=lambda row: len(joined(row[0])))
        size = self._recipe.batch_size
        batches = (self._run(rows[start : start + size]) for start in range(0, len(rows), size))
        accuracy = sum(int((out.argmax(dim=1) == gold).sum()) for out, gold in batches) / len(rows)
        if accuracy > max(self.accuracies, default=-1):
            self._best = {k: v.to("cpu", copy=True) for k, v in self._model.state_dict().items()}
        self.accuracies.append(accuracy)

    def save_state(self, path: Path) -> None:
        state = {
            "model": self._model.state_dict(),
            "optimizer": self._optimizer.state_dict(),
            "best": self._best,
            "progress": (self.steps, self.seconds, self.accuracies),
        }
        try:
            torch.save(state, path)
        except RuntimeError as error:
            raise OSError(str(error)) from error

    def load_state(self, path: Path) -> None:
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            self._model.load_state_dict(state["model"])
            self._optimizer.load_state_dict(state["optimizer"])
        except (EOFError, KeyError, OSError, RuntimeError, UnpicklingError) as error:
            raise ValueError(f"{path} is damaged; delete it to begin this model again") from error
        self._best = state["best"]
        self.steps, self.seconds, self.accuracies = state["progress"]

    def save_best(self, folder: Path) -> None:
        self._model.load_state_dict(self._best)
        try:
            with quiet(progress=False):
                self._model.save_pretrained(folder)
                self._tokenizer.save_pretrained(folder)
        except Exception as error:  # safetensors and tokenizers report a full disk in own types.
            raise OSError(str(error)) from error
