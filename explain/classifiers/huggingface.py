"""The way in for every transformers model, wherever it is kept."""

import os
from pathlib import Path
from typing import Any

from explain.classifiers import heads
from explain.classifiers.adapter import ADAPTER_CONFIG, load_adapter
from explain.classifiers.checkpoint import Checkpoint, load_checkpoint
from explain.classifiers.devices import choose_device
from explain.classifiers.in_memory import copy_checkpoint
from explain.classifiers.network import Network
from explain.classifiers.prompted import PromptedModel
from explain.classifiers.sequence import SequenceClassifier
from explain.prompts import Prompt, check_labels


def load_transformer(
    model: Any, tokenizer: Any, prompt: Prompt | None, labels: Any, device: str, precision: str
) -> Network:
    chosen = choose_device(device)
    prompted = prompt is not None
    names = check_labels(labels) if prompted else []
    if not isinstance(model, str | os.PathLike):
        checkpoint = copy_checkpoint(model, tokenizer, prompted=prompted)
        if device == "auto" and checkpoint.model.device.type != "cpu":
            chosen = checkpoint.model.device
    elif tokenizer is None:
        checkpoint = _read(os.fspath(model), prompted)
    else:
        raise ValueError(f"`tokenizer` is for a model in memory; {model} brings its own")
    if prompt is not None:
        return PromptedModel(checkpoint, chosen, prompt, names, precision)
    return SequenceClassifier(checkpoint, chosen, precision)


def _read(source: str, prompted: bool) -> Checkpoint:
    folder = Path(source).expanduser()
    if source and (folder / ADAPTER_CONFIG).is_file():
        checkpoint = load_adapter(folder, prompted=prompted)
    else:
        checkpoint = load_checkpoint(source, prompted=prompted)
    architectures = checkpoint.model.config.architectures or []
    heads.refuse_untrained(source, architectures, checkpoint.missing, prompted=prompted)
    return checkpoint
