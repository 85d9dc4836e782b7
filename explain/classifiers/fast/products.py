"""The matrix products of a model's linear layers, which take nearly all of its time."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear, pad
from transformers.pytorch_utils import Conv1D

from explain.classifiers.devices import cpu_has

LINEAR_LAYERS = (torch.nn.Linear, Conv1D)
# oneDNN keeps a kernel for each shape that it meets: gigabytes, unless the shapes are few.
ROW_STEP = 32

# From a row a token to a row a token. The result may be in bf16.
Product = Callable[[Tensor], Tensor]


class Products:
    """Plain fp32, on the model's own weights. Each subclass computes the same in another way."""

    is_rough = False

    def linear(self, *layers: Any) -> Product:
        """Build one product for layers that read the same rows, with results side by side."""
        weight, bias = weights_of(*layers)
        return lambda rows: linear(rows, weight, bias)

    def feed_forward(self, up: Any, down: Any) -> Product:
        """Two layers with the exact GELU between them."""
        first, second = self.linear(up), self.linear(down)
        return lambda rows: second(gelu(first(rows)))

    def in_floats(self) -> "Products":
        """The products for a small part of a model whose errors would weigh heavily."""
        return self


class Channels:
    """The mean, least and most of each channel in the rows that a layer has read."""

    def __init__(self) -> None:
        self._count = 0
        self.mean = torch.tensor(0.0)
        self.least, self.most = torch.tensor(torch.inf), torch.tensor(-torch.inf)

    def add(self, rows: Tensor) -> None:
        self._count += len(rows)
        self.mean = self.mean + (rows - self.mean).sum(dim=0) / self._count
        self.least = self.least.minimum(rows.amin(dim=0))
        self.most = self.most.maximum(rows.amax(dim=0))

    def widths(self) -> Tensor:
        """How far each may stray from its mean. One that was quiet here may not be elsewhere."""
        widths = torch.maximum(self.most - self.mean, self.mean - self.least)
        return widths + widths.median() / 2 + 1e-12


class RecordedProducts(Products):
    """Notes what each layer has `seen`, and the rows that were `fed` to each feed-forward block."""

    def __init__(self) -> None:
        self.seen: dict[Any, Channels] = defaultdict(Channels)
        self.fed: dict[Any, list[Tensor]] = defaultdict(list)

    def linear(self, *layers: Any) -> Product:
        product = super().linear(*layers)

        def recorded(rows: Tensor) -> Tensor:
            if len(rows):
                self.seen[layers[0]].add(rows)
            return product(rows)

        return recorded

    def feed_forward(self, up: Any, down: Any) -> Product:
        block = super().feed_forward(up, down)

        def recorded(rows: Tensor) -> Tensor:
            self.fed[up].append(rows.clone())
            return block(rows)

        return recorded

    def in_floats(self) -> Products:
        return Products()


class FloatProducts(Products):
    """On a copy of the weights in `dtype`, which on x86 is laid out once for oneDNN."""

    def __init__(self, dtype: torch.dtype) -> None:
        self._dtype, self.is_rough = dtype, dtype != torch.float32

    def linear(self, *layers: Any) -> Product:
        return float_product(*weights_of(*layers), self._dtype)

    def feed_forward(self, up: Any, down: Any) -> Product:
        first, second = (
            float_product(*weights_of(up), self._dtype, then_gelu=True),
            self.linear(down),
        )
        return lambda rows: second(first(rows))


def weights_of(*layers: Any) -> tuple[Tensor, Tensor]:
    """Join the layers' weights, a row an output, and biases. A single layer's are not copied."""
    weights = [each.weight.T if isinstance(each, Conv1D) else each.weight for each in layers]
    biases = [
        weight.new_zeros(len(weight)) if layer.bias is None else layer.bias
        for layer, weight in zip(layers, weights, strict=True)
    ]
    return torch.cat(weights) if len(weights) > 1 else weights[0], torch.cat(biases)


def has_onednn(device: torch.device) -> bool:
    is_x86 = device.type == "cpu" and cpu_has("avx2")
    return is_x86 and torch.backends.mkldnn.is_available()


def float_product(
    weight: Tensor, bias: Tensor, dtype: torch.dtype, *, then_gelu: bool = False
) -> Product:
    weight, bias = weight.to(dtype).contiguous(), bias.to(dtype)
    if has_onednn(weight.device):
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, 1024)
        then: tuple[str, list[float], str] = ("gelu", [], "none") if then_gelu else ("none", [], "")
        return in_row_steps(
            lambda rows: torch.ops.mkldnn._linear_pointwise(rows.to(dtype), packed, bias, *then)
        )
    if then_gelu:
        return lambda rows: gelu(linear(rows.to(dtype), weight, bias))
    return lambda rows: linear(rows.to(dtype), weight, bias)


def in_row_steps(product: Product) -> Product:
    def padded(rows: Tensor) -> Tensor:
        # An expert in a mixture may get no row at all.
        missing = -len(rows) % ROW_STEP if len(rows) else ROW_STEP
        return product(pad(rows, (0, 0, 0, missing)))[:-missing] if missing else product(rows)

    return padded
