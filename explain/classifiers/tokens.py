"""From texts to a model's tokens, and from tokens back to words."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, pre_tokenizers

from explain.text import Span


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: list[int]
    types: list[int] | None = None
    is_pair: bool = False

    def __len__(self) -> int:
        return len(self.ids)


# From texts' tokens to their logits, a row a text.
Forward = Callable[[list[Tokens]], torch.Tensor]


def special_tokens(tokenizer: Any) -> dict[int, Any]:
    return {i: token for i, token in tokenizer.added_tokens_decoder.items() if token.special}


def literal_copy(tokenizer: Any) -> Any:
    """Copy a tokenizer so that it reads a typed "[SEP]" or "</s>" as text, not as a signal."""
    literal = copy.deepcopy(tokenizer)
    literal.split_special_tokens = True
    if not literal.is_fast:
        return literal
    # Unigram and word-level vocabularies also hold their special tokens as ordinary pieces.
    # No piece reaches across a split, so one goes before the last character of each.
    leaking = [
        f"{_escaped(token.content[:-1])}(?={_escaped(token.content[-1])})"
        for index, token in special_tokens(literal).items()
        if len(token.content) > 1
        and index in literal(token.content, add_special_tokens=False)["input_ids"]
        and token.content in literal.tokenize(token.content)
    ]
    if leaking:
        backend = literal.backend_tokenizer
        split = pre_tokenizers.Split(Regex("|".join(leaking)), "merged_with_previous")
        before = [backend.pre_tokenizer] if backend.pre_tokenizer else []
        backend.pre_tokenizer = pre_tokenizers.Sequence([*before, split])
    return literal


def _escaped(text: str) -> str:
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def token_limit(model: Any, tokenizer: Any) -> int | None:
    positions = getattr(model.config, "max_position_embeddings", None) or 0
    # RoBERTa and its kin count positions from just past the padding id.
    padding = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", None)
    limits = (positions - (0 if padding is None else padding + 1), tokenizer.model_max_length)
    return min((limit for limit in limits if 0 < limit < 10**9), default=None)


def in_batches(forward: Forward, tokens: int, *, padding: float = np.inf) -> Forward:
    """Run batches of about so many `tokens`, shortest texts first, that need at most `padding`."""

    def batched(sequences: list[Tokens]) -> torch.Tensor:
        shapes = [(len(each), each.is_pair) for each in sequences]
        order = sorted(range(len(sequences)), key=shapes.__getitem__)
        batches = _batches([sequences[row] for row in order], tokens, padding)
        return torch.cat([forward(batch) for batch in batches])[torch.tensor(order).argsort()]

    return batched


def _batches(sequences: list[Tokens], tokens: int, padding: float) -> Iterator[list[Tokens]]:
    batch: list[Tokens] = []
    filled = 0
    for each in sequences:
        if batch and (
            filled + len(each) > tokens
            or len(batch) * len(each) - filled > padding
            # T5 and BART, which are never padded, want as many separators in each text of a batch.
            or (not padding and each.is_pair != batch[0].is_pair)
        ):
            yield batch
            batch, filled = [], 0
        batch.append(each)
        filled += len(each)
    yield batch


def word_shares(text: str, tokens: list[Span | None], words: list[Span]) -> np.ndarray:
    """How much of each token belongs to each word: a row a token, which sums to 1 or to 0.

    A token that reaches over several words is shared by their characters. One that holds only the
    space before a word belongs to that word.
    """
    starts, ends = np.array(words).T
    overlaps = np.zeros((len(tokens), len(words)))
    for row, span in zip(overlaps, tokens, strict=True):
        if span is not None:
            start, end = span if text[slice(*span)].strip(" ") else (span[1], span[1] + 1)
            row[:] = np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)
    return overlaps / np.maximum(overlaps.sum(axis=1, keepdims=True), 1)
