"""A folder of PEFT adapter weights, merged into the model that they were trained on."""

import hashlib
import json
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

from explain.classifiers.checkpoint import Checkpoint, content_hash, load_checkpoint, reading

ADAPTER_CONFIG = "adapter_config.json"
# The layer with a row for each class, under each of its names, the outermost first.
OUTPUT_LAYERS = ("out_proj.weight", "classifier.weight", "score.weight")


def load_adapter(folder: Path, *, prompted: bool) -> Checkpoint:
    try:
        import peft
    except ImportError:
        raise ValueError(
            f"{folder}: is a PEFT adapter, which needs the `peft` extra (docs/installing.md)"
        ) from None
    with reading(str(folder), "a PEFT adapter"):
        config = peft.PeftConfig.from_pretrained(str(folder))
        weights = peft.load_peft_weights(str(folder), device="cpu", local_files_only=True)
        head = {} if prompted else _head_settings(folder, weights)
    if config.is_prompt_learning:
        raise ValueError(
            f"{folder}: holds a learnt prompt, which cannot be merged into its base; wrap the "
            "model in a function from texts to probabilities"
        )
    if not config.base_model_name_or_path:
        raise ValueError(f"{folder}: {ADAPTER_CONFIG} needs a base_model_name_or_path")
    try:
        base = load_checkpoint(config.base_model_name_or_path, prompted=prompted, **head)
    except ValueError as error:
        raise ValueError(f"{folder}: is an adapter, and its base is {error}") from error
    with reading(str(folder), "a PEFT adapter"):
        adapted: Any = peft.PeftModel.from_pretrained(base.model, str(folder), torch_device="cpu")
        model, tokenizer = adapted.merge_and_unload(), base.tokenizer
        if (folder / "tokenizer_config.json").is_file():
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    digest = hashlib.sha256(f"{base.revision} {content_hash(folder)}".encode()).hexdigest()
    missing = base.missing - {name.removeprefix("base_model.model.") for name in weights}
    return Checkpoint(model, tokenizer, folder.resolve().name, f"sha256:{digest}", missing)


def _head_settings(folder: Path, weights: dict[str, Any]) -> dict[str, Any]:
    """Find an adapter's classes, from a config.json beside it or else from its head's size."""
    if (folder / "config.json").is_file():
        saved = json.loads((folder / "config.json").read_bytes())
        if "id2label" in saved:
            labels = {int(index): name for index, name in saved["id2label"].items()}
            return {"id2label": labels, "problem_type": saved.get("problem_type")}
    sizes = (len(weights[key]) for end in OUTPUT_LAYERS for key in weights if key.endswith(end))
    return {"num_labels": size} if (size := next(sizes, 0)) else {}
