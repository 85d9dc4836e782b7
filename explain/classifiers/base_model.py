"""A pretrained Hugging Face model, with a head for a dataset's labels."""

import re
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from explain.classifiers.checkpoint import find_on_hub, quiet


def load_base(source: str, labels: list[str], seed: int) -> tuple[Any, Any]:
    """Load a model to fine-tune, and its tokenizer. A trained head must have the same labels."""
    try:
        model, tokenizer, trained = _load(source, len(labels), seed, offline=True)
    except ValueError:
        if Path(source).is_dir():
            raise
        find_on_hub(source)
        model, tokenizer, trained = _load(source, len(labels), seed, offline=False)
    by_name = {label.casefold(): label for label in labels}
    if sorted(name.casefold() for name in trained) == sorted(by_name):
        labels = [by_name[name.casefold()] for name in trained]
    elif trained and not (
        len(trained) == len(labels) and all(re.fullmatch(r"LABEL_\d+", name) for name in trained)
    ):
        raise ValueError(
            f"{source}: is already a classifier of {', '.join(trained[:12])}, which do not match "
            f"the dataset's labels ({', '.join(labels[:12])}); give the model that it was "
            "fine-tuned from, or correct the dataset's `labels`"
        )
    model.config.id2label = dict(enumerate(labels))
    model.config.label2id = {label: index for index, label in enumerate(labels)}
    model.config.problem_type = "single_label_classification"
    # GPT-style models come without a padding token.
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    model.config.pad_token_id = tokenizer.pad_token_id
    return model, tokenizer


def _load(source: str, classes: int, seed: int, *, offline: bool) -> tuple[Any, Any, list[str]]:
    options: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
    try:
        with quiet(progress=not offline):
            config = AutoConfig.from_pretrained(source, **options)
            has_head = any("ForSequenceClassification" in a for a in config.architectures or ())
            trained = [str(config.id2label[i]) for i in range(config.num_labels) if has_head]
            if not has_head:
                config.num_labels = classes
            tokenizer = AutoTokenizer.from_pretrained(source, split_special_tokens=True, **options)
            torch.manual_seed(seed)
            model = AutoModelForSequenceClassification.from_pretrained(
                source, config=config, dtype=torch.float32, use_kernels=False, **options
            )
    except Exception as error:  # Each file format has errors of its own.
        cause = str(error).strip().split("\n")[0]
        raise ValueError(f"{source}: cannot be loaded for fine-tuning: {cause}") from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError(f"{source}: has no tokenizer; save it there with save_pretrained")
    return model, tokenizer, trained
