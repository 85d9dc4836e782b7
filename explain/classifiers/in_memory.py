"""A transformers model or pipeline that the caller already holds."""

import copy
import hashlib
from pathlib import PurePath
from typing import Any

import torch
import transformers

from explain.classifiers import heads
from explain.classifiers.checkpoint import Checkpoint, reading

CLASSIFYING = ("text-classification", "sentiment-analysis")


def copy_checkpoint(model: Any, tokenizer: Any, *, prompted: bool) -> Checkpoint:
    """Work on a copy, so that neither the caller's model nor later training affects the other."""
    if isinstance(model, transformers.Pipeline):
        if not prompted and model.task not in CLASSIFYING and not model.model.can_generate():
            raise ValueError(
                f"a {model.task} pipeline has no classes of its own; give a text-classification "
                f"one, or {heads.IN_A_FUNCTION}"
            )
        model, tokenizer = model.model, model.tokenizer if tokenizer is None else tokenizer
    kind = type(model).__name__
    if not isinstance(model, torch.nn.Module) or not hasattr(model, "config"):
        raise ValueError(f"{kind} is not a transformers model; {heads.IN_A_FUNCTION}")
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
        raise ValueError(
            f"{kind} needs its tokenizer: Explainer(model, tokenizer=AutoTokenizer"
            f".from_pretrained(...)), not {type(tokenizer).__name__}"
        )
    with reading(kind, "a model in fp32"):
        own: Any = copy.deepcopy(model).float()
        own = own.merge_and_unload() if hasattr(own, "merge_and_unload") else own
    _check_head(own, prompted)
    name = PurePath(own.name_or_path).name or kind
    return Checkpoint(own, tokenizer, name, _weights_hash(own))


def _check_head(model: Any, prompted: bool) -> None:
    kind = type(model).__name__
    heads.refuse_other_tasks(kind, [kind], prompted=prompted)
    if prompted and not model.can_generate():
        raise ValueError(f"{kind}: a `prompt` needs a causal or encoder-decoder language model")
    if not prompted and model.can_generate():
        raise ValueError(f"{kind}: {heads.NEEDS_PROMPT}")
    is_stock = type(model).__module__.startswith("transformers.")
    if not prompted and is_stock and not kind.endswith("ForSequenceClassification"):
        raise ValueError(
            f"{kind}: has no classification head; load it with AutoModelForSequenceClassification"
        )


def _weights_hash(model: Any) -> str:
    digest = hashlib.sha256()
    for weights in model.parameters():
        digest.update(weights.detach().cpu().contiguous().numpy().data)
    return f"sha256:{digest.hexdigest()}"
