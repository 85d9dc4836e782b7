"""A fast forward pass for BERT, RoBERTa and DistilBERT.

A batch is one row a token, with no padding. The first layer projects each distinct token, type
and position once, and the last layer computes only the first token, which is all the head reads.
"""

from collections.abc import Iterator
from itertools import chain, groupby, repeat
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers.activations import GELUActivation

from explain.classifiers.fast.products import ROW_STEP, Products
from explain.classifiers.tokens import Tokens

# Each is: query, key, value, the attention's output and its norm, up, down and its norm.
_BERT_PARTS = attrgetter(
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT_PARTS = attrgetter(
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
ARCHITECTURES = ("bert", "distilbert", "roberta", "xlm-roberta")

# How many texts in a row have which number of tokens.
Runs = list[tuple[int, int]]


class Encoder:
    """Whatever the `products`, residual sums, norms and the head stay in fp32."""

    def __init__(self, model: Any, products: Products) -> None:
        base, kind = model.base_model, model.config.model_type
        _check_variant(model)
        self._device = model.device
        self._embeddings = base.embeddings
        self._first_position = base.embeddings.padding_idx + 1 if "roberta" in kind else 0
        if kind == "distilbert":
            parts = map(_DISTILBERT_PARTS, base.transformer.layer)
            self._head = torch.nn.Sequential(
                model.pre_classifier, torch.nn.ReLU(), model.classifier
            )
        else:
            parts = map(_BERT_PARTS, base.encoder.layer)
            pooler = [base.pooler] if kind == "bert" else []
            self._head = torch.nn.Sequential(*pooler, model.classifier)
        *inner, last = parts
        heads = model.config.num_attention_heads
        self._layers = [_Layer(each, heads, products) for each in inner]
        self._last = _LastLayer(last, heads, products.in_floats())

    def __call__(self, sequences: list[Tokens]) -> Tensor:
        count = len(sequences)
        # Filling up once, with one-token texts, spares every product a copy.
        sequences = sequences + [Tokens([0])] * (-sum(map(len, sequences)) % ROW_STEP)
        runs = [(len(list(run)), length) for length, run in groupby(map(len, sequences))]
        distinct, rows = self._embed(sequences)
        hidden = distinct.index_select(0, rows)
        for depth, layer in enumerate(self._layers):
            projected = layer.project(hidden if depth else distinct)
            hidden = layer(hidden, projected if depth else projected.index_select(0, rows), runs)
        return self._head(self._last(hidden, runs)[:count, None]).flatten(1)

    def _embed(self, sequences: list[Tokens]) -> tuple[Tensor, Tensor]:
        seen: dict[tuple[int, int, int], int] = {}
        first = self._first_position
        keys = chain.from_iterable(
            zip(range(first, first + len(each)), each.ids, each.types or repeat(0), strict=False)
            for each in sequences
        )
        rows = torch.tensor([seen.setdefault(key, len(seen)) for key in keys])
        positions, tokens, types = torch.tensor(list(seen), device=self._device).T
        table = self._embeddings
        summed = table.word_embeddings(tokens)
        if hasattr(table, "token_type_embeddings"):
            summed += table.token_type_embeddings(types)
        return table.LayerNorm(summed + table.position_embeddings(positions)), rows.to(self._device)


def _check_variant(model: Any) -> None:
    """These change the logits by so little on some texts that a comparison would miss them."""
    if getattr(model.config, "is_decoder", False):
        raise TypeError("it is a decoder")
    for name, module in model.base_model.named_modules():
        feeds_forward = name.endswith(("intermediate", "ffn"))
        activation = getattr(module, "intermediate_act_fn", getattr(module, "activation", None))
        if feeds_forward and not isinstance(activation, GELUActivation):
            raise TypeError("its activation is not the exact GELU")


class _FeedForward:
    """All of a layer that follows the attention."""

    def __init__(self, parts: tuple[Any, ...], products: Products) -> None:
        output, self._attention_norm, up, down, self._norm = parts
        self._output, self._block = products.linear(output), products.feed_forward(up, down)

    def __call__(self, hidden: Tensor, attended: Tensor) -> Tensor:
        hidden = self._attention_norm(hidden.add_(self._output(attended)))
        return self._norm(hidden.add_(self._block(hidden)))


class _Layer:
    def __init__(self, parts: tuple[Any, ...], heads: int, products: Products) -> None:
        self._heads = heads
        self.project = products.linear(*parts[:3])
        self._finish = _FeedForward(parts[3:], products)

    def __call__(self, hidden: Tensor, projected: Tensor, runs: Runs) -> Tensor:
        attended = []
        for texts in _by_run(projected, runs):
            by_head = texts.unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
            # On MPS, torch before 2.12 can attend wrongly over permuted views (pytorch#181133).
            query, key, value = by_head.contiguous() if by_head.is_mps else by_head
            mixed = scaled_dot_product_attention(query, key, value)
            attended.append(mixed.transpose(1, 2).reshape(-1, hidden.shape[1]))
        return self._finish(hidden, torch.cat(attended))


class _LastLayer:
    """With one query a text, it is cheaper to move the query than to project every token."""

    def __init__(self, parts: tuple[Any, ...], heads: int, products: Products) -> None:
        query, key, value = parts[:3]
        self._query = products.linear(query)
        self._key = key.weight.unflatten(0, (heads, -1))
        self._value = value.weight.unflatten(0, (heads, -1))
        self._value_bias = value.bias
        self._finish = _FeedForward(parts[3:], products)

    def __call__(self, hidden: Tensor, runs: Runs) -> Tensor:
        heads, width, _ = self._key.shape
        first = torch.cat([texts[:, 0] for texts in _by_run(hidden, runs)])
        query = self._query(first).float().unflatten(1, (heads, width)) / width**0.5
        # The key's bias adds the same to every token's score, so the softmax ignores it.
        moved = torch.einsum("thw,hwd->thd", query, self._key).split([count for count, _ in runs])
        pooled = [
            (queries @ texts.mT).softmax(dim=-1) @ texts
            for queries, texts in zip(moved, _by_run(hidden, runs), strict=True)
        ]
        attended = torch.einsum("thd,hwd->thw", torch.cat(pooled), self._value).flatten(1)
        return self._finish(first, attended + self._value_bias)


def _by_run(rows: Tensor, runs: Runs) -> Iterator[Tensor]:
    pieces = rows.split([count * length for count, length in runs])
    return (piece.unflatten(0, run) for piece, run in zip(pieces, runs, strict=True))
