"""A Hugging Face sequence classifier."""

import warnings
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import groupby
from typing import Any

import numpy as np
import torch

from explain.classifiers.checkpoint import load_checkpoint
from explain.classifiers.encoder import ARCHITECTURES, Encoder

Forward = Callable[[list[list[int]]], torch.Tensor]

TOKENS_A_BATCH = {"cpu": 1024, "mps": 8192, "cuda": 16384}
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 0.1}
PROBES = ["Good.", "Awful.", "It is not bad at all, but I would not see it twice.", "Why now?"]


class HuggingFaceClassifier:
    def __init__(self, source: str, *, device: str, precision: str) -> None:
        self._device = _choose_device(device)
        checkpoint = load_checkpoint(source)
        model, self._tokenizer = checkpoint.model.to(self._device), checkpoint.tokenizer
        config = model.config
        self.labels: list[str] | None = [str(config.id2label[i]) for i in range(config.num_labels)]
        self.token_limit: int | None = _token_limit(model, self._tokenizer)
        fast = self._checked_encoder(model, torch.float32)
        halved = None
        if fast and precision == "auto" and _has_bf16(self._device):
            halved = self._checked_encoder(model, torch.bfloat16)
        self._exact = fast or _plain_forward(model)
        self._rough = halved or self._exact
        self.provenance: dict[str, Any] = {
            "name": checkpoint.name,
            "revision": checkpoint.revision,
            "device": self._device.type,
            "forward": "fast" if fast else "transformers",
            "precision": "bf16" if halved else "fp32",
            "libraries": {name: version(name) for name in ("torch", "transformers", "tokenizers")},
        }

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer(text, verbose=False)["input_ids"])

    @torch.inference_mode()
    def logits(self, texts: list[str], rough: bool) -> np.ndarray:
        forward = self._rough if rough else self._exact
        sequences = self._encode(texts)
        batches = list(_batches(sequences, TOKENS_A_BATCH[self._device.type]))
        logits = torch.cat([forward([sequences[row] for row in batch]) for batch in batches])
        return logits.cpu().numpy().astype(float)[np.argsort(np.concatenate(batches))]

    def _encode(self, texts: list[str]) -> list[list[int]]:
        # A deletion can add a token, as when a new first word loses its leading space.
        sequences = self._tokenizer(
            texts,
            truncation=self.token_limit is not None,
            max_length=self.token_limit,
            return_attention_mask=False,
            return_token_type_ids=False,
        )["input_ids"]
        # GPT-style tokenizers give the empty text no token, and a model needs one.
        return [sequence or [self._tokenizer.eos_token_id or 0] for sequence in sequences]

    @torch.inference_mode()
    def _checked_encoder(self, model: Any, dtype: torch.dtype) -> Forward | None:
        if model.config.model_type not in ARCHITECTURES:
            return None
        probes = sorted(self._encode(PROBES), key=len)
        expected = _plain_forward(model)(probes)
        try:
            encoder = Encoder(model, dtype)
            error = float((encoder(probes) - expected).abs().max() / (1 + expected.abs().max()))
            fault = f"its logits differ by {error:.2g}"
        except (AttributeError, RuntimeError, TypeError) as cause:
            error, fault = np.inf, str(cause)
        if error <= TOLERANCE[dtype]:
            return encoder
        warnings.warn(
            f"the fast {dtype} forward pass failed its check against transformers ({fault}); "
            "a slower one is used",
            stacklevel=2,
        )
        return None


def _plain_forward(model: Any) -> Forward:
    """Run texts of one length together: that needs no padding, which not every model has."""
    # Decoders refuse a batch without a padding id, even where nothing is padded.
    if getattr(model.config, "pad_token_id", None) is None:
        model.config.pad_token_id = -1

    def forward(sequences: list[list[int]]) -> torch.Tensor:
        runs = (torch.tensor(list(run), device=model.device) for _, run in groupby(sequences, len))
        return torch.cat(
            [model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits for ids in runs]
        )

    return forward


def _batches(sequences: list[list[int]], tokens: int) -> Iterator[list[int]]:
    batch: list[int] = []
    filled = 0
    for row in sorted(range(len(sequences)), key=lambda row: len(sequences[row])):
        if batch and filled + len(sequences[row]) > tokens:
            yield batch
            batch, filled = [], 0
        batch.append(row)
        filled += len(sequences[row])
    yield batch


def _token_limit(model: Any, tokenizer: Any) -> int | None:
    positions = getattr(model.config, "max_position_embeddings", None) or 0
    # RoBERTa and its kin count positions from just past the padding id.
    padding = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1)
    limits = (positions - padding - 1, tokenizer.model_max_length)
    return min((limit for limit in limits if 0 < limit < 10**9), default=None)


def _choose_device(name: str) -> torch.device:
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda", *present] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name != "auto" and name not in present:
        raise ValueError(f"device: {name!r} is not available here; use auto, {', '.join(present)}")
    return torch.device(present[0] if name == "auto" else name)


def _has_bf16(device: torch.device) -> bool:
    """Count only instructions in the hardware: emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
