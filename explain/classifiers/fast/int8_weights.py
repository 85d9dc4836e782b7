"""A layer's weights in int8, and oneDNN's product with them."""

from functools import cache

import torch
from torch import Tensor


class Int8Weights:
    """Each output's weights are rounded to whole steps, of which the largest weight has `top`."""

    def __init__(self, weight: Tensor, top: int | None = None) -> None:
        self._steps = weight.abs().amax(dim=1).clamp(min=1e-20) / (top or top_level())
        levels = (weight / self._steps[:, None]).round_()
        self._packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8).contiguous(), None)
        self._sums = levels.sum(dim=1) * self._steps
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def times(
        self,
        levels: Tensor,
        step: float,
        zero: int,
        bias: Tensor,
        gelu_levels: tuple[float, int] | None = None,
    ) -> Tensor:
        """Multiply by rows of `(levels - zero) * step`, where the levels are uint8.

        With `gelu_levels`, a step and a zero, the result goes through GELU and comes as levels too.
        """
        bias = bias - zero * step * self._sums
        result = (*gelu_levels, torch.uint8) if gelu_levels else (1.0, 0, torch.float32)
        then: tuple[object, ...] = ("gelu", [], "none") if gelu_levels else ("none", [], "")
        return torch.ops.onednn.qlinear_pointwise(
            levels, step, 0, self._packed, self._steps, self._zeros, bias, *result, *then
        )


@cache
def top_level() -> int:
    """Return the largest safe weight: 127, or 63 where sums overflow 16 bits, as without VNNI."""
    weights = Int8Weights(torch.full((32, 64), 127.0), top=127)
    found = weights.times(torch.full((32, 64), 255, dtype=torch.uint8), 1.0, 0, torch.zeros(32))
    return 127 if (found == 64 * 127 * 255).all() else 63
