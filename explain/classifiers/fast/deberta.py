"""The attention that DeBERTa-v2 and v3 pay to the distance between two tokens."""

from typing import Any

import torch
from torch import Tensor


class PositionScores:
    """Stands in for transformers' `disentangled_attention_bias`, with the same results.

    That projects all 512 distances at every call, and copies them for each text of the batch.
    Here they are projected once, and only those that occur in the texts are scored.
    """

    def __init__(self, attention: Any) -> None:
        self._heads, self._span = attention.num_attention_heads, attention.pos_ebd_size
        self._layers = {
            kind: getattr(attention, name if attention.share_att_key else f"pos_{name}")
            for kind, name in (("c2p", "key_proj"), ("p2c", "query_proj"))
            if kind in attention.pos_att_type
        }
        self._projected: dict[str, Tensor] = {}

    def __call__(
        self, query: Tensor, key: Tensor, distances: Tensor, embeddings: Tensor, scale_factor: int
    ) -> Tensor:
        """Score relative positions. `query` and `key` have one matrix for each text and head."""
        length, width = query.shape[1:]
        scores = query.new_zeros(len(query), length, length)
        for kind, layer in self._layers.items():
            if kind not in self._projected:
                by_head = layer(embeddings[: 2 * self._span]).unflatten(1, (self._heads, width))
                self._projected[kind] = by_head / (width * scale_factor) ** 0.5
            content, sign = (query, 1) if kind == "c2p" else (key, -1)
            rows = (self._span + sign * distances.reshape(length, length)).clamp(
                0, 2 * self._span - 1
            )
            used, places = rows.unique(return_inverse=True)
            texts = content.unflatten(0, (-1, self._heads))
            by_distance = torch.einsum("thlw,dhw->thld", texts, self._projected[kind][used])
            found = by_distance.gather(3, places.expand(*texts.shape[:2], -1, -1)).flatten(0, 1)
            scores += found if kind == "c2p" else found.mT
        return scores
