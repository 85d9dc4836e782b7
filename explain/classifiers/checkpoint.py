"""Load a Hugging Face checkpoint from a folder, the cache or the Hub, or say why not."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from transformers.utils import logging

from explain.classifiers import heads

HUB_TIMEOUT_SECONDS = 10
MODEL_SUFFIXES = {".safetensors", ".bin", ".json", ".txt", ".model"}


@dataclass(frozen=True)
class Checkpoint:
    model: Any
    tokenizer: Any
    name: str
    revision: str
    # The weights that the files lack, which transformers has drawn at random.
    missing: frozenset[str] = frozenset()


def load_checkpoint(source: str, *, prompted: bool, **overrides: Any) -> Checkpoint:
    """Load a model from a folder or the Hub. `overrides` replace keys of its configuration."""
    folder = Path(source).expanduser()
    if source and folder.is_dir():
        heads.refuse_setfit(source, folder)
        if not (folder / "config.json").is_file():
            raise ValueError(f"{source}: has no config.json; give a folder made by save_pretrained")
        model, tokenizer, missing = _load(str(folder), prompted, overrides, offline=True)
        return Checkpoint(model, tokenizer, folder.resolve().name, content_hash(folder), missing)
    try:
        # The cached copy comes first: it needs no network, and cannot change in mid-study.
        model, tokenizer, missing = _load(source, prompted, overrides, offline=True)
    except _Unreadable:
        find_on_hub(source)
        model, tokenizer, missing = _load(source, prompted, overrides, offline=False)
    config = str(huggingface_hub.try_to_load_from_cache(source, "config.json"))
    return Checkpoint(model, tokenizer, source, Path(config).parent.name, missing)


class _Unreadable(ValueError):
    pass


def find_on_hub(name: str) -> None:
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


def _load(
    source: str, prompted: bool, overrides: dict[str, Any], *, offline: bool
) -> tuple[Any, Any, frozenset[str]]:
    options: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
    kind = "a language model" if prompted else "a text classifier"
    with reading(source, kind, progress=not offline):
        config = transformers.AutoConfig.from_pretrained(source, **options, **overrides)
    heads.refuse_other_tasks(source, config.architectures or [], prompted=prompted)
    loader: Any = transformers.AutoModelForSequenceClassification
    if prompted and config.is_encoder_decoder:
        loader = transformers.AutoModelForSeq2SeqLM
    elif prompted:
        loader = transformers.AutoModelForCausalLM
    with reading(source, kind, progress=not offline):
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        model, report = loader.from_pretrained(
            source,
            config=config,
            dtype=torch.float32,
            output_loading_info=True,
            # On a GPU, transformers would otherwise fetch code from the Hub.
            use_kernels=False,
            **options,
        )
    # Without its files, transformers builds an empty tokenizer and says nothing.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise _Unreadable(f"{source}: has no tokenizer; save it there with save_pretrained")
    return model, tokenizer, frozenset(report["missing_keys"])


@contextmanager
def reading(source: str, kind: str, *, progress: bool = False) -> Iterator[None]:
    try:
        with quiet(progress=progress):
            yield
    except Exception as error:  # Each file format has errors of its own.
        cause = str(error).strip().split("\n")[0]
        raise _Unreadable(f"{source}: cannot be loaded as {kind}: {cause}") from error


@contextmanager
def quiet(*, progress: bool) -> Iterator[None]:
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


def content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in MODEL_SUFFIXES and path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
