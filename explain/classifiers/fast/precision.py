"""Choose the fastest forward passes that agree with transformers' own, for one model and device."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from explain.classifiers import probes
from explain.classifiers.devices import TOLERANCE, cpu_has, has_bf16, relative_error
from explain.classifiers.fast.int8 import Int8Products
from explain.classifiers.fast.products import FloatProducts, Products, RecordedProducts, has_onednn
from explain.classifiers.tokens import Forward

if TYPE_CHECKING:
    from explain.classifiers.network import Network

# The most that rounding may add to the logits, as a share of how much they vary between texts.
# A precision that is only a little faster than the next may add less than the last before fp32.
ROUGH_TOLERANCE, LAST_ROUGH_TOLERANCE = 0.05, 0.15
# Padding can leak into a model's logits only faintly, as through a convolution.
GUESS_TOLERANCE = 2e-5
# In a narrower model, rounding the rows to int8 takes longer than it saves. Its lead is large
# where VNNI meets fp32, and small without VNNI or against bf16.
INT8_WIDTH_WITH_LARGE_LEAD, INT8_WIDTH = 256, 512
_BF16 = FloatProducts(torch.bfloat16)


@dataclass(frozen=True)
class Pass:
    """A way to run a model, with any kind of products."""

    name: str
    build: Callable[[Products], Forward]
    exact_products: Products = field(default_factory=Products)
    int8_products: type[Int8Products] = Int8Products
    # True where a failed check is normal for many models, and so deserves no warning.
    is_a_guess: bool = False


@dataclass(frozen=True)
class Checked:
    forward: Forward
    way: Pass | None = None
    precision: str = "fp32"


def precisions_to_try(device: torch.device, width: int) -> list[str]:
    """Fastest first. No timing decides this, so that a machine always gives the same results."""
    halved = ["bf16"] if has_bf16(device) else []
    # AMX multiplies bf16 so fast that rounding to int8 takes as long as it saves.
    if not has_onednn(device) or cpu_has("amx_tile"):
        return halved
    has_large_lead = cpu_has("vnni") and not halved
    least = INT8_WIDTH_WITH_LARGE_LEAD if has_large_lead else INT8_WIDTH
    return ["int8", *halved] if width >= least else halved


@torch.inference_mode()
def checked_exact(network: "Network") -> Checked:
    """Return the first of the model's passes that gives the same logits as transformers."""
    for way in network.passes():
        try:
            sequences = network.encode(probes.short(network.probe_kinds))
            forward = way.build(way.exact_products)
            error = relative_error(forward(sequences), network.plain_forward(sequences))
            if error <= (GUESS_TOLERANCE if way.is_a_guess else TOLERANCE):
                return Checked(forward, way)
            fault = f"its logits differ by {error:.2g}"
        except Exception as cause:  # Each architecture fails in a way of its own.
            fault = str(cause)
        if not way.is_a_guess:
            _warn("fp32", fault)
    return Checked(network.plain_forward)


@torch.inference_mode()
def checked_rough(network: "Network") -> Checked:
    """That pass in the first precision that is accurate enough for this model."""
    exact = network.exact
    if (way := exact.way) is None:
        return exact
    width = getattr(network.model.config.get_text_config(), "hidden_size", 0)
    names = precisions_to_try(network.model.device, width)
    for name in names:
        try:
            sequences = network.encode(probes.for_checking(network.probe_kinds))
            forward = _in_int8(network, way) if name == "int8" else way.build(_BF16)
            error = _rounding_error(forward(sequences), exact.forward(sequences), network)
        except Exception as cause:  # As above, or the second copy of the weights finds no room.
            _warn(name, str(cause))
            continue
        if error <= (LAST_ROUGH_TOLERANCE if name == names[-1] else ROUGH_TOLERANCE):
            return Checked(forward, way, name)
        del forward
    return exact


def _in_int8(network: "Network", way: Pass) -> Forward:
    # The last bits of a sum depend on the threads, and here would decide how weights are rounded.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        recorded = RecordedProducts()
        way.build(recorded)(network.encode(probes.for_fitting(network.probe_kinds)))
        return way.build(way.int8_products(recorded))
    finally:
        torch.set_num_threads(threads)


def _rounding_error(found: Tensor, expected: Tensor, network: "Network") -> float:
    if not network.independent_outputs:
        # A softmax ignores what all classes share.
        found, expected = (each - each.mean(dim=1, keepdim=True) for each in (found, expected))
    return float((found - expected).norm() / (expected - expected.mean(dim=0)).norm())


def _warn(name: str, fault: str) -> None:
    warnings.warn(
        f"the fast {name} forward pass failed its check against transformers ({fault}); "
        "a slower one is used",
        stacklevel=2,
    )
