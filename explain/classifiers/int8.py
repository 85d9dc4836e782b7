"""Matrix products in int8, on x86.

Rounding to 255 levels fails as it stands, because a few channels are far wider than the rest. So
each channel is centred, and part of its width moves into the weights (after SmoothQuant, Xiao et
al., 2023), and the widest are computed in fp32. Scales follow the rows at hand, so nothing is
clipped, however unlike a text is to those on which the widths were measured.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear

from explain.classifiers.devices import has_bf16
from explain.classifiers.products import (
    Channels,
    FloatProducts,
    Product,
    Products,
    in_row_steps,
    weights_of,
)

# The share of a channel's width that moves into the weights, where rows have a scale each or one.
SMOOTHING_BY_ROW, SMOOTHING_BY_BATCH = 0.5, 0.7
# So many of a layer's widest channels are computed in fp32.
WIDE_CHANNELS = 32
GELU_MINIMUM = -0.17
# A smaller one, such as the router of a mixture of experts, has little time to save.
SMALLEST_LAYER = 64


class Int8Products(Products):
    """For any model. `seen` holds what each layer read on some texts."""

    is_rough = True

    def __init__(self, seen: dict[Any, Channels]) -> None:
        self._seen = seen

    def linear(self, *layers: Any) -> Product:
        weight, bias = weights_of(*layers)
        if layers[0] not in self._seen or min(weight.shape) < SMALLEST_LAYER:
            return super().linear(*layers)
        return in_row_steps(_scaled_by_row(weight, bias, self._seen[layers[0]]))


class FusedInt8Products(Int8Products):
    """Fewer passes over the rows, which BERT and its kin can afford: theirs are all of a size."""

    def linear(self, *layers: Any) -> Product:
        return in_row_steps(_scaled_by_batch(*weights_of(*layers), self._seen[layers[0]]))

    def feed_forward(self, up: Any, down: Any) -> Product:
        """The GELU and the rounding of its result happen inside the first product."""
        (up_weight, up_bias), (down_weight, down_bias) = weights_of(up), weights_of(down)
        peaks = self._seen[down].most
        step = (float(peaks.topk(WIDE_CHANNELS).values[-1].clamp(min=1)) - GELU_MINIMUM) / 255
        zero = round(-GELU_MINIMUM / step)
        first = _scaled_by_batch(up_weight, up_bias, self._seen[up], (step, zero))
        second = _Weights(down_weight)

        def block(rows: Tensor) -> Tensor:
            inner = first(rows)
            found = second.times(inner, step, zero, down_bias)
            # Whatever reached the top level is computed again, and its excess added.
            tokens, channels = ((inner.amax(dim=axis) == 255).nonzero()[:, 0] for axis in (1, 0))
            if len(tokens):
                true = linear(rows.index_select(0, tokens), up_weight[channels], up_bias[channels])
                excess = gelu(true).sub_((255 - zero) * step).clamp_(min=0)
                found.index_add_(0, tokens, linear(excess, down_weight.index_select(1, channels)))
            return found

        return in_row_steps(block)

    def in_floats(self) -> Products:
        return FloatProducts(torch.bfloat16 if has_bf16(torch.device("cpu")) else torch.float32)


def _scaled_by_batch(
    weight: Tensor, bias: Tensor, seen: Channels, gelu_levels: tuple[float, int] | None = None
) -> Product:
    """With one scale for all rows, oneDNN can undo it within the product."""
    centre, units, _ = _smoothing(weight, seen, SMOOTHING_BY_BATCH)
    factor, shift, bias = 1 / units, -centre / units, bias + weight @ centre
    weights = _Weights(weight * units)

    def product(rows: Tensor) -> Tensor:
        even = torch.addcmul(shift, rows, factor)
        step = max(-float(even.amin()), float(even.amax()), 1e-20) / 127
        return weights.times(_rounded(even, torch.tensor(step)), step, 128, bias, gelu_levels)

    return product


def _scaled_by_row(weight: Tensor, bias: Tensor, seen: Channels) -> Product:
    centre, units, widths = _smoothing(weight, seen, SMOOTHING_BY_ROW)
    wide = (widths / units).topk(WIDE_CHANNELS).indices
    wide_weight = weight[:, wide].T.contiguous()
    factor = (1 / units).index_fill_(0, wide, 0)
    shift, bias = -centre * factor, bias + weight @ centre.index_fill(0, wide, 0)
    weights, no_bias = _Weights(weight * units.index_fill(0, wide, 0)), torch.zeros_like(bias)

    def product(rows: Tensor) -> Tensor:
        even = torch.addcmul(shift, rows, factor)
        largest = torch.maximum(even.amax(dim=1, keepdim=True), -even.amin(dim=1, keepdim=True))
        steps = largest.clamp_(min=1e-20) / 127
        found = weights.times(_rounded(even, steps), 1.0, 128, no_bias)
        torch.addcmul(bias, found, steps, out=found)
        return found.addmm_(rows.index_select(1, wide).float(), wide_weight)

    return product


def _smoothing(weight: Tensor, seen: Channels, share: float) -> tuple[Tensor, Tensor, Tensor]:
    """Each channel's centre, the unit to measure it in, and its width."""
    widths = torch.maximum(seen.most - seen.mean, seen.mean - seen.least)
    # A channel that was quiet on these few texts need not be so on others.
    widths += widths.median() / 2 + 1e-12
    reach = weight.square().sum(dim=0).sqrt() + 1e-12
    return seen.mean, widths**share / reach ** (1 - share), widths


def _rounded(rows: Tensor, step: Tensor) -> Tensor:
    """Levels in which 128 stands for 0. The cast rounds down, and is quickest by way of int16."""
    # torch vectorises this with at most one scalar.
    torch.addcmul(torch.full_like(rows[0], 128.5), rows, 1 / step, out=rows)
    return rows.to(torch.int16).to(torch.uint8)


class _Weights:
    """Rounded with a step for each output, and laid out once for oneDNN."""

    def __init__(self, weight: Tensor, top: int | None = None) -> None:
        self._steps = weight.abs().amax(dim=1).clamp(min=1e-20) / (top or _top_level())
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
        """The product with rows of `(levels - zero) * step`.

        With `gelu_levels`, a step and a zero, the result goes through GELU and comes as levels too.
        """
        bias = bias - zero * step * self._sums
        in_floats = 1.0, 0, torch.float32, "none", [], ""
        result = (*gelu_levels, torch.uint8, "gelu", [], "none") if gelu_levels else in_floats
        return torch.ops.onednn.qlinear_pointwise(
            levels, step, 0, self._packed, self._steps, self._zeros, bias, *result
        )


@cache
def _top_level() -> int:
    """Without VNNI, two products are summed in 16 bits, which overflow unless weights have 7."""
    weights = _Weights(torch.full((32, 64), 127.0), top=127)
    found = weights.times(torch.full((32, 64), 255, dtype=torch.uint8), 1.0, 0, torch.zeros(32))
    return 127 if (found == 64 * 127 * 255).all() else 63
