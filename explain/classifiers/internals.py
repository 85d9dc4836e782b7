"""Gradients and attention, for one text and one class."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from explain.classifiers.base import Aim
from explain.classifiers.checkpoint import quiet
from explain.classifiers.tokens import Tokens

if TYPE_CHECKING:
    from explain.classifiers.network import Network

# A notebook may call from within that mode, whose tensors can have no gradient.
outside_inference_mode = torch.inference_mode(False)


class NetworkInternals:
    @outside_inference_mode
    def __init__(self, network: "Network", tokens: Tokens, shares: np.ndarray, aim: Aim) -> None:
        self._network, self._tokens, self._shares, self._aim = network, tokens, shares, aim
        self._model = network.model
        self._tables = [self._model.get_input_embeddings(), *per_layer_tables(self._model)]
        self._ids = torch.tensor([tokens.ids], device=self._model.device)
        self._widths = [table(self._ids).shape[-1] for table in self._tables]
        self._embeddings = self._embed(self._ids)

    def _embed(self, ids: Tensor) -> Tensor:
        """Give each token's rows in all the tables, side by side."""
        return torch.cat([table(ids) for table in self._tables], dim=-1)

    @cached_property
    @outside_inference_mode
    def baseline(self) -> Tensor:
        padding = self._network.tokenizer.pad_token_id
        if padding is None or padding >= self._tables[0].num_embeddings:
            blank = torch.zeros_like(self._embeddings)
        else:
            blank = self._embed(torch.full_like(self._ids, padding))
        in_a_word = torch.tensor(self._shares.any(axis=1), device=blank.device)
        return torch.where(in_a_word[:, None], blank, self._embeddings)

    @torch.no_grad()
    def baseline_confidence(self) -> float:
        return float(self._confidence(self.baseline))

    @outside_inference_mode
    def attribute(self, algorithm: str, **options: Any) -> np.ndarray:
        import captum.attr

        if "n_steps" in options:
            options["internal_batch_size"] = max(
                self._network.tokens_a_batch // len(self._tokens), 1
            )
        inputs = self._embeddings.clone().requires_grad_()
        found = getattr(captum.attr, algorithm)(self._confidence).attribute(inputs, **options)
        return self._by_word(found[0].sum(dim=1))

    @outside_inference_mode
    def attention(self) -> np.ndarray:
        # Only the eager implementation keeps the weights.
        usual = self._model.config._attn_implementation
        with quiet(progress=False), torch.enable_grad():
            self._model.set_attn_implementation("eager")
            try:
                with self._embedded_as(self._embeddings.clone().requires_grad_()):
                    weights = self._network.last_attention(self._tokens)
            finally:
                self._model.set_attn_implementation(usual)
        return self._by_word(weights)

    def _by_word(self, by_token: Tensor) -> np.ndarray:
        return by_token.detach().cpu().numpy().astype(float) @ self._shares

    def _confidence(self, embeddings: Tensor) -> Tensor:
        with self._embedded_as(embeddings):
            # In fp32 a confident softmax rounds to 1, and its gradient to noise.
            logits = self._network.run([self._tokens] * len(embeddings)).cpu().double()
        if self._aim.output is not None:
            logits = torch.nn.functional.pad(logits[:, self._aim.output, None], (1, 0))
        return (logits / self._aim.temperature).softmax(dim=1)[:, self._aim.target]

    @contextmanager
    def _embedded_as(self, embeddings: Tensor) -> Iterator[None]:
        """Swap the embeddings in by hooks: many heads need the ids, and refuse `inputs_embeds`."""
        ids, length = self._ids[0], len(self._tokens)

        def swap(rows: Tensor, _: Any, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
            given = inputs[0][0]
            # A label's tokens may follow the text's.
            if torch.equal(given[:length], ids):
                return torch.cat([rows, output[:, length:]], dim=1)
            # The decoder of a T5 or BART classifier reads the text too, one place later.
            if torch.equal(given[1:], ids[:-1]):
                return torch.cat([output[:, :1], rows[:, :-1]], dim=1)
            return output

        by_table = embeddings.split(self._widths, dim=-1)
        with ExitStack() as hooks:
            for table, rows in zip(self._tables, by_table, strict=True):
                for module in self._model.modules():
                    if type(module) is type(table) and _same(module.weight, table.weight):
                        hooks.enter_context(module.register_forward_hook(partial(swap, rows)))
            yield


def per_layer_tables(model: Any) -> list[Any]:
    """Find the second table in which Gemma 3n and Gemma 4 look each token up, for every layer."""
    return [each for name, each in model.named_modules() if name.endswith("embed_tokens_per_layer")]


def _same(first: Tensor, second: Tensor) -> bool:
    return first is second or (first.shape == second.shape and torch.equal(first, second))
