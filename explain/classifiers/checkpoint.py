"""Load a Hugging Face checkpoint from a folder, the cache or the Hub, or say why not."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

HUB_TIMEOUT_SECONDS = 10
MODEL_SUFFIXES = {".safetensors", ".bin", ".json", ".txt", ".model"}


@dataclass(frozen=True)
class Checkpoint:
    model: Any
    tokenizer: Any
    name: str
    revision: str


def load_checkpoint(source: str) -> Checkpoint:
    folder = Path(source).expanduser()
    if source and folder.is_dir():
        if not (folder / "config.json").is_file():
            raise ValueError(f"{source}: has no config.json; give a folder made by save_pretrained")
        model, tokenizer = _load(str(folder), offline=True)
        return Checkpoint(model, tokenizer, folder.resolve().name, _content_hash(folder))
    try:
        # The cached copy comes first: it needs no network, and cannot change in mid-study.
        model, tokenizer = _load(source, offline=True)
    except _Unreadable:
        _find_on_hub(source)
        model, tokenizer = _load(source, offline=False)
    config = str(huggingface_hub.try_to_load_from_cache(source, "config.json"))
    return Checkpoint(model, tokenizer, source, revision=Path(config).parent.name)


class _Unreadable(ValueError):
    pass


def _find_on_hub(name: str) -> None:
    """Ask once, with a time limit: transformers would retry for minutes."""
    unknown = f"{name}: is neither a folder nor a model on the Hugging Face Hub"
    try:
        url = huggingface_hub.hf_hub_url(name, "config.json")
        huggingface_hub.get_hf_file_metadata(url, timeout=HUB_TIMEOUT_SECONDS)
    except HFValidationError:
        raise ValueError(f"{unknown}; check the path") from None
    except Exception as error:  # The types of network errors change with the Hub's HTTP client.
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise ValueError(
                f"{unknown}; check the spelling, or run `hf auth login` if it is private"
            ) from error
        raise ValueError(
            f"{name}: is neither a folder nor a cached model, and the Hugging Face Hub cannot be "
            "reached; connect once to download it"
        ) from error


def _load(source: str, *, offline: bool) -> tuple[Any, Any]:
    options: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
    try:
        with _quiet(progress=not offline):
            config = AutoConfig.from_pretrained(source, **options)
            # A "[SEP]" that someone typed is text, not a signal to the model.
            tokenizer = AutoTokenizer.from_pretrained(source, split_special_tokens=True, **options)
            model, report = AutoModelForSequenceClassification.from_pretrained(
                source, config=config, dtype=torch.float32, output_loading_info=True, **options
            )
    except Exception as error:  # Each file format has errors of its own.
        cause = str(error).strip().split("\n")[0]
        raise _Unreadable(f"{source}: cannot be loaded as a text classifier: {cause}") from error
    # Without its files, transformers builds an empty tokenizer and says nothing.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise _Unreadable(f"{source}: has no tokenizer; save it there with save_pretrained")
    if report["missing_keys"]:
        raise ValueError(
            f"{source}: has no trained classification head ({min(report['missing_keys'])} is "
            "missing), so its predictions would be random; fine-tune it first"
        )
    if config.num_labels < 2 or config.problem_type not in (None, "single_label_classification"):
        raise ValueError(
            f"{source}: is a regression or multi-label model; wrap it in a function that returns "
            "the probabilities of two or more exclusive classes"
        )
    return model.eval().requires_grad_(False), tokenizer


@contextmanager
def _quiet(*, progress: bool) -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if bars and not progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars and not progress:
            logging.enable_progress_bar()


def _content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in MODEL_SUFFIXES and path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
