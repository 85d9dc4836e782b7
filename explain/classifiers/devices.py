"""Where a model runs."""

import warnings
from typing import Any

import torch

from explain.classifiers.checkpoint import quiet

TOLERANCE = 1e-3
# Many short texts and a few longer ones: MPS picks its kernels by shape.
PROBE_SHAPES = ((84, 3), (4, 8), (2, 16))


def choose_device(name: str) -> torch.device:
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda", *present] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name != "auto" and name not in present:
        raise ValueError(f"device: {name!r} is not available here; use auto, {', '.join(present)}")
    return torch.device(present[0] if name == "auto" else name)


def cpu_has(instructions: str) -> bool:
    """Ask torch for a set of instructions. Its checks are private, so a release may drop one."""
    try:
        return bool(getattr(torch.cpu, f"_is_{instructions}_supported")())
    except Exception as cause:
        warnings.warn(
            f"torch {torch.__version__} does not tell whether the CPU has {instructions} "
            f"({cause}); a slower pass may be used",
            stacklevel=1,
        )
        return False


def has_bf16(device: torch.device) -> bool:
    """Count only instructions in the hardware: emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and cpu_has("avx512_bf16")


def move(model: Any, device: torch.device) -> Any:
    """Move a model to a device. MPS can be silently wrong, so there it must match the CPU."""
    if device.type != "mps":
        return model.to(device)
    if torch.__version__ < "2.12":
        # transformers hands permuted views to the kernel that pytorch#181133 describes.
        with quiet(progress=False):
            model.set_attn_implementation("eager")
    expected = _probe(model.cpu())
    error = relative_error(_probe(model.to(device)), expected)
    if not error <= TOLERANCE:
        raise ValueError(
            f"device: on mps this model's results differ from the CPU's by {error:.2g}; "
            'upgrade torch, or set device = "cpu"'
        )
    return model


def relative_error(found: torch.Tensor, expected: torch.Tensor) -> float:
    return float((found - expected).abs().max() / (1 + expected.abs().max()))


@torch.no_grad()
def _probe(model: Any) -> torch.Tensor:
    vocabulary, states = model.get_input_embeddings().num_embeddings, []
    for shape in PROBE_SHAPES:
        ids = torch.randint(vocabulary, shape, generator=torch.Generator().manual_seed(0))
        inputs = {"input_ids": ids.to(model.device)}
        if model.config.is_encoder_decoder:
            inputs["decoder_input_ids"] = inputs["input_ids"]
        states.append(model.base_model(**inputs)[0].flatten().cpu())
    return torch.cat(states)
