"""Matrix products in int8, on x86.

Rounding a whole row to 255 levels fails because a few of its channels are far wider than the rest.
So each channel is centred, part of its width moves into the weights (after SmoothQuant, Xiao et
al., 2023), and the widest stay in fp32. Each row then gets a scale of its own, so that no text is
clipped, however unlike those on which the widths were measured.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor

from explain.classifiers.products import (
    FloatProducts,
    Product,
    Products,
    in_row_steps,
    weights_of,
)

# The share of a channel's width that moves into the weights.
SMOOTHING = 0.6
WIDE_CHANNELS = 32
WIDE2 = 0


class Int8Products(Products):
    """`rows` holds what each layer read on some texts, and `floats` is the type for the rest."""

    is_rough = True

    def __init__(self, rows: dict[Any, list[Tensor]], floats: torch.dtype) -> None:
        self._rows, self._floats = rows, FloatProducts(floats)

    def linear(self, *layers: Any) -> Product:
        if layers[0] not in self._rows:
            return Products().linear(*layers)
        return _Int8Product(*weights_of(*layers), torch.cat(self._rows[layers[0]]))

    def in_floats(self) -> Products:
        return self._floats


class _Int8Product:
    def __init__(self, weight: Tensor, bias: Tensor, rows: Tensor) -> None:
        centre = rows.mean(dim=0)
        widths = (rows - centre).abs().amax(dim=0)
        # A channel that was quiet on these few texts need not be so on others.
        widths += widths.median() / 2 + 1e-12
        reach = weight.square().sum(dim=0).sqrt() + 1e-12
        units = widths**SMOOTHING / reach ** (1 - SMOOTHING)
        # Wide channels do most harm in the product that ends a feed-forward block.
        is_narrowing = weight.shape[1] > weight.shape[0]
        self._wide = (widths / units).topk(WIDE_CHANNELS if is_narrowing else WIDE2).indices
        self._wide_weight = weight[:, self._wide].T.contiguous()
        centre[self._wide] = 0
        self._factor = (1 / units).index_fill_(0, self._wide, 0)
        self._shift = -centre * self._factor
        self._bias = bias + weight @ centre
        self._product = _whole_number_product(weight * units.index_fill_(0, self._wide, 0))

    def __call__(self, rows: Tensor) -> Tensor:
        even = torch.addcmul(self._shift, rows, self._factor)
        largest = torch.maximum(even.amax(dim=1, keepdim=True), -even.amin(dim=1, keepdim=True))
        step = largest.clamp_(min=1e-20) / 127
        # The cast rounds down, and is quickest by way of int16.
        levels = even.mul_(1 / step).add_(128.5).to(torch.int16).to(torch.uint8)
        found = self._product(levels)
        torch.addcmul(self._bias, found, step, out=found)
        if len(self._wide):
            found.addmm_(rows.index_select(1, self._wide).float(), self._wide_weight)
        return found


def _whole_number_product(weight: Tensor) -> Product:
    """The product with rows of uint8, in which 128 stands for 0."""
    steps = weight.abs().amax(dim=1).clamp(min=1e-20) / _largest_weight()
    levels = (weight / steps[:, None]).round_()
    return in_row_steps(_onednn_product(levels, steps, -128 * levels.sum(dim=1) * steps))


@cache
def _largest_weight() -> int:
    """Without VNNI, two products are summed in 16 bits, which overflow unless weights have 7."""
    ones = torch.ones(32, 64)
    found = _onednn_product(127 * ones, ones[:, 0].clone(), None)((255 * ones).to(torch.uint8))
    return 127 if (found == 64 * 127 * 255).all() else 63


def _onednn_product(levels: Tensor, steps: Tensor, bias: Tensor | None) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8).contiguous(), None)
    zeros = torch.zeros(len(levels), dtype=torch.long)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, 0, packed, steps, zeros, bias, 1.0, 0, torch.float32, "none", [], ""
    )
