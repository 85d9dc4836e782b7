"""Matrix products in int8, on x86.

Plain rounding to 255 levels fails, because a few channels are far wider than the rest. So each
channel is centred, part of its width moves into the weights (after SmoothQuant, Xiao et al., 2023),
and the widest get more room. Scales follow the rows at hand, so nothing is clipped, however unlike
a text is to those on which the widths were measured.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear

from explain.classifiers.devices import has_bf16
from explain.classifiers.fast.int8_weights import Int8Weights
from explain.classifiers.fast.products import (
    Channels,
    FloatProducts,
    Product,
    Products,
    RecordedProducts,
    in_row_steps,
    weights_of,
)

# The share of a channel's width that moves into the weights, where rows have a scale each or one.
SMOOTHING_BY_ROW, SMOOTHING_BY_BATCH = 0.5, 0.8
# So many of a layer's widest channels are computed in fp32, or so many copies of them are added.
WIDE_CHANNELS = 32
GELU_MINIMUM = -0.17
# A smaller one, such as the router of a mixture of experts, has little time to save.
SMALLEST_LAYER = 64


class Int8Products(Products):
    """For any model."""

    is_rough = True

    def __init__(self, recorded: RecordedProducts) -> None:
        self._seen, self._fed = recorded.seen, recorded.fed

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
        """Build a feed-forward block whose first product also applies and rounds the GELU."""
        (up_weight, up_bias), (down_weight, down_bias) = weights_of(up), weights_of(down)
        peak = self._seen[down].most.topk(WIDE_CHANNELS).values[-1].clamp(min=1)
        step = (float(peak) - GELU_MINIMUM) / 255
        zero = round(-GELU_MINIMUM / step)
        first = _scaled_by_batch(up_weight, up_bias, self._seen[up], (step, zero))
        second, bias = Int8Weights(down_weight), down_bias.clone()

        @in_row_steps
        def block(rows: Tensor) -> Tensor:
            inner = first(rows)
            found = second.times(inner, step, zero, bias)
            # Whatever reached the top level is computed again in fp32, and its excess added.
            tokens, channels = ((inner.amax(dim=axis) == 255).nonzero()[:, 0] for axis in (1, 0))
            true = linear(rows.index_select(0, tokens), up_weight[channels], up_bias[channels])
            # torch's gelu keeps a kernel for each new shape, and memory would grow with every text.
            excess = (true * torch.special.ndtr(true)).sub_((255 - zero) * step).clamp_(min=0)
            return found.index_add_(0, tokens, excess @ down_weight.index_select(1, channels).T)

        # Most of GELU's results lie just below 0 and round up, so their errors do not cancel.
        fed = torch.cat(self._fed[up])
        bias += linear(self._seen[down].mean, down_weight, down_bias) - block(fed).mean(dim=0)
        return block

    def in_floats(self) -> Products:
        return FloatProducts(torch.bfloat16 if has_bf16(torch.device("cpu")) else torch.float32)


def _scaled_by_row(weight: Tensor, bias: Tensor, seen: Channels) -> Product:
    """Build an int8 product that scales each row by itself, and keeps wide channels in fp32."""
    widths = seen.widths()
    units = _units(widths, weight, SMOOTHING_BY_ROW)
    wide = (widths / units).topk(WIDE_CHANNELS).indices
    wide_weight = weight[:, wide].T.contiguous()
    factor = (1 / units).index_fill_(0, wide, 0)
    shift, bias = -seen.mean * factor, bias + weight @ seen.mean.index_fill(0, wide, 0)
    weights, no_bias = Int8Weights(weight * units.index_fill(0, wide, 0)), torch.zeros_like(bias)
    offsets = torch.full_like(widths, 128.5)

    def product(rows: Tensor) -> Tensor:
        even = torch.addcmul(shift, rows, factor)
        largest = torch.maximum(even.amax(dim=1, keepdim=True), -even.amin(dim=1, keepdim=True))
        steps = largest.clamp_(min=1e-20) / 127
        levels = _rounded_down(torch.addcmul(offsets, even, 1 / steps, out=even))
        found = weights.times(levels, 1.0, 128, no_bias)
        torch.addcmul(bias, found, steps, out=found)
        return found.addmm_(rows.index_select(1, wide), wide_weight)

    return product


def _scaled_by_batch(
    weight: Tensor, bias: Tensor, seen: Channels, gelu_levels: tuple[float, int] | None = None
) -> Product:
    """All rows share a scale, which oneDNN undoes within the product, and nothing is added after.

    So a wide channel is repeated, and shares its weights among its copies. Each of k copies is
    rounded at another k-th of a step, which makes their sum k times as fine.
    """
    widths, count = seen.widths(), weight.shape[1]
    columns, turns, copies = list(range(count)), [0.0] * count, torch.ones(count)
    for _ in range(WIDE_CHANNELS):
        widest = int((widths / copies).argmax())
        columns.append(widest)
        turns.append(float(copies[widest]))
        copies[widest] += 1
    offsets = 128 + (torch.tensor(turns) + 0.5) / copies[columns]
    units = _units(widths / copies, weight, SMOOTHING_BY_BATCH)
    weights, repeated = Int8Weights((weight * units)[:, columns]), torch.tensor(columns[count:])
    factor = 1 / (units * copies)
    shift, bias = -seen.mean * factor, bias + weight @ seen.mean

    def product(rows: Tensor) -> Tensor:
        even = torch.empty(len(rows), len(columns))
        torch.addcmul(shift, rows, factor, out=even[:, :count])
        even[:, count:] = even.index_select(1, repeated)
        step = max(-float(even.amin()), float(even.amax()), 1e-20) / 127
        levels = _rounded_down(torch.add(offsets, even, alpha=1 / step, out=even))
        return weights.times(levels, step, 128, bias, gelu_levels)

    return product


def _units(widths: Tensor, weight: Tensor, smoothing: float) -> Tensor:
    """Return the divisor of each channel, which moves part of its range into the weights."""
    reach = weight.square().sum(dim=0).sqrt() + 1e-12
    return widths**smoothing / reach ** (1 - smoothing)


def _rounded_down(rows: Tensor) -> Tensor:
    """Round down to uint8, by way of int16, which is quicker than the direct cast."""
    return rows.to(torch.int16).to(torch.uint8)
