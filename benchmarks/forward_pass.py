"""The speed of each kind of model's forward pass, against plain transformers in the same run.

    python -m benchmarks.forward_pass [--instructions AVX2] [MODEL ...]

Needs SECONDGUESS_TEST_DATA, as `benchmarks.explainers` does.
"""

import argparse
import os
from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.explainers.inputs import DISTILBERT, LABELS, PROMPT, PROMPTED, SHORT, texts
from explain import Explainer

DELETIONS, PLAIN_DELETIONS_WITH_A_PROMPT, ROUNDS = 160, 12, 2


def with_random_head(name: str) -> Explainer:
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(name)
    return Explainer(model, tokenizer=AutoTokenizer.from_pretrained(name), device="cpu")


def prompted(name: str) -> Explainer:
    return Explainer(name, prompt=PROMPT, labels=LABELS, device="cpu")


MODELS: dict[str, Callable[[], Explainer]] = {
    "DistilBERT": DISTILBERT.explainer,
    "DeBERTa-v3-small": lambda: Explainer("cross-encoder/nli-deberta-v3-small", device="cpu"),
    "ModernBERT-base": lambda: with_random_head("answerdotai/ModernBERT-base"),
    "DistilGPT2": PROMPTED.explainer,
    "SmolLM2-135M": lambda: prompted("HuggingFaceTB/SmolLM2-135M-Instruct"),
    "Flan-T5-small": lambda: prompted("google/flan-t5-small"),
}


def cap_instructions(name: str) -> None:
    """Make oneDNN, and the choice of precision, act as on an older CPU."""
    os.environ["ONEDNN_MAX_CPU_ISA"] = name
    torch.cpu._is_vnni_supported = lambda: name != "AVX2"
    torch.cpu._is_amx_tile_supported = lambda: False
    torch.cpu._is_avx512_bf16_supported = lambda: name.endswith("BF16")


@torch.inference_mode()
def row(name: str) -> str:
    network: Any = MODELS[name]()._classifier
    rng, words = np.random.default_rng(0), texts(SHORT, 1)[0].split()
    kept = rng.random((DELETIONS, SHORT)) < rng.random((DELETIONS, 1))
    sequences = network.encode([" ".join(np.compress(each, words)) for each in kept])
    few = sequences[:PLAIN_DELETIONS_WITH_A_PROMPT] if "prompt" in network.provenance else sequences
    checked = network.exact, network.rough
    jobs = (network.plain_forward, few), *((each.forward, sequences) for each in checked)
    seconds, logits = np.full(3, np.inf), {}
    for _ in range(ROUNDS):
        for index, (forward, given) in enumerate(jobs):
            start = process_time()
            found = forward(given)
            seconds[index] = min(seconds[index], (process_time() - start) / sum(map(len, given)))
            logits[index] = found - found.mean(dim=1, keepdim=True)
    error = (logits[2] - logits[1]).norm() / (logits[1] - logits[1].mean(dim=0)).norm()
    exact, rough = seconds[0] / seconds[1:]
    precision = network.provenance["precision"]
    return f"| {name} | {exact:.1f}× | {precision} | {rough:.1f}× | {error:.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help=", ".join(MODELS))
    parser.add_argument("--instructions", choices=["AVX2", "AVX512_CORE_VNNI", "AVX512_CORE_BF16"])
    arguments = parser.parse_args()
    if unknown := set(arguments.models) - MODELS.keys():
        parser.error(f"no model is named {min(unknown)}; there are {', '.join(MODELS)}")
    if arguments.instructions:
        cap_instructions(arguments.instructions)
    print("| Model | fp32 | Reduced precision | Its speed | Its error |\n" + "| --- " * 5 + "|")
    for name in arguments.models:
        print(row(name), flush=True)


if __name__ == "__main__":
    main()
