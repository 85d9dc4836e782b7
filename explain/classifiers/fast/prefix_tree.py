"""A causal model on many sequences, with each beginning that they share computed once.

The sequences form a tree, a node a token. The nodes go through transformers as one long row, in
depth-first order, each at its own position and attending only to its ancestors. A pass takes a
stretch of that row, and the cache keeps the ancestors that the next stretch needs. So a prompt, the
words before a deletion, and the text before each label's tokens all run once.
"""

import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache

# Past one of these, a model attends or counts positions in another way, which the mask would undo.
_WINDOWS = (
    *("sliding_window", "window_size", "attention_chunk_size"),
    *("max_position_embeddings", "original_max_position_embeddings"),
)
_ATTENDING = ("full_attention", "sliding_attention", "chunked_attention")


def can_run_trees(model: Any) -> bool:
    takes = inspect.signature(model.forward).parameters
    return (
        {"position_ids", "logits_to_keep"} <= takes.keys()
        and not model.config.is_encoder_decoder
        # A recurrent layer would carry one branch into the next.
        and all(kind in _ATTENDING for kind in getattr(model.config, "layer_types", None) or ())
    )


def window(model: Any) -> float:
    """The most tokens that a pass and its cache may hold together."""
    config = model.config.get_text_config()
    return min((size for name in _WINDOWS if (size := getattr(config, name, None))), default=np.inf)


class PrefixTree:
    def __init__(self, sequences: list[list[int]]) -> None:
        self.tokens: list[int] = []
        depths: list[int] = []
        # The node of each token of each sequence.
        self.paths: list[list[int]] = [[]] * len(sequences)
        # The first node that does not descend from each.
        ends: dict[int, int] = {}
        path: list[int] = []
        before: list[int] = []
        for row in sorted(range(len(sequences)), key=sequences.__getitem__):
            ids, count = sequences[row], len(self.tokens)
            differing = (at for at, (a, b) in enumerate(zip(before, ids, strict=False)) if a != b)
            shared = next(differing, len(before))
            ends |= dict.fromkeys(path[shared:], count)
            path = [*path[:shared], *range(count, count + len(ids) - shared)]
            self.tokens += ids[shared:]
            depths += range(shared, len(ids))
            self.paths[row], before = path, ids
        self._depths = torch.tensor(depths)
        self._ends = torch.tensor([ends.get(node, len(depths)) for node in range(len(depths))])

    def logits(
        self, trunk_model: Any, branch_model: Any, read: Tensor, size: int
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Run `size` nodes a pass, and yield those among `read` with their next-token logits.

        The trunk is the beginning that all sequences share. An error there would reach them all.
        """
        takes = inspect.signature(trunk_model.forward).parameters
        cache: Any = DynamicCache()
        cached = read.new_empty(0)
        options = {"cache" if "cache" in takes else "past_key_values": cache, "use_cache": True}
        tokens, device = torch.tensor(self.tokens), trunk_model.device
        count = len(tokens)
        on_trunk = (self._ends == count) & (self._depths == torch.arange(count))
        trunk = max(int(on_trunk.sum()), 1)
        for start, end in pairwise([*range(0, trunk, size), *range(trunk, count, size), count]):
            nodes, model = torch.arange(start, end), trunk_model if start < trunk else branch_model
            needed = self._ends[cached] > start
            for layer in cache.layers:
                layer.keys, layer.values = layer.keys[:, :, needed], layer.values[:, :, needed]
            cached = torch.cat([cached[needed], nodes])
            is_ancestor = (cached <= nodes[:, None]) & (nodes[:, None] < self._ends[cached])
            mask = torch.where(is_ancestor, 0.0, torch.finfo(torch.float32).min)
            wanted = torch.isin(nodes, read).nonzero()[:, 0]
            output = model(
                tokens[nodes][None].to(device),
                attention_mask=mask[None, None].to(device),
                position_ids=self._depths[nodes][None].to(device),
                logits_to_keep=wanted.to(device),
                **options,
            )
            if len(wanted):
                yield nodes[wanted], output.logits[0]
