"""Models that were made for another task, each refused with its way round."""

from collections.abc import Collection
from pathlib import Path

IN_A_FUNCTION = "wrap it in a function from texts to probabilities"
SETFIT = (
    "load it with the setfit package, and give the function `model.predict_proba` "
    '(in study.toml: function = "model.py:predict")'
)
OTHER_TASKS = {
    "ForMultipleChoice": (
        f"a multiple-choice model, which scores answers and has no classes; {IN_A_FUNCTION} of "
        "your choices"
    ),
    "ForTokenClassification": f"a model that labels each token, not the text; {IN_A_FUNCTION}",
    "ForQuestionAnswering": f"a model that finds answers in a text; {IN_A_FUNCTION}",
}
LANGUAGE_MODELS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
NEEDS_PROMPT = "is a language model; give it a `prompt` that holds {text}, and `labels`"


def refuse_setfit(source: str, folder: Path) -> None:
    if any((folder / name).is_file() for name in ("model_head.pkl", "config_setfit.json")):
        raise ValueError(
            f"{source}: is a SetFit model, whose head is a pickle and can run code; {SETFIT}"
        )


def refuse_other_tasks(source: str, architectures: list[str], *, prompted: bool) -> None:
    for name in architectures:
        for ending, what in OTHER_TASKS.items():
            if name.endswith(ending):
                raise ValueError(f"{source}: is {what}")
        if prompted and name.endswith("ForSequenceClassification"):
            raise ValueError(f"{source}: is a classifier, not a language model; give no `prompt`")
        if prompted and name.endswith(("ForMaskedLM", "ForPreTraining")):
            raise ValueError(
                f"{source}: fills in masks, and a `prompt` needs a causal or encoder-decoder model"
            )


def refuse_untrained(
    source: str, architectures: list[str], missing: Collection[str], *, prompted: bool
) -> None:
    if not missing:
        return
    lack = f"({min(missing)} is missing), so its predictions would be random"
    if prompted:
        raise ValueError(f"{source}: is not a whole language model {lack}; give one that is")
    if any(name.endswith(LANGUAGE_MODELS) for name in architectures):
        raise ValueError(f"{source}: has no trained classification head, and {NEEDS_PROMPT}")
    # Only a folder shows its files; on the Hub, SetFit looks like any bare encoder.
    on_hub = not Path(source).is_dir() and any(name.endswith("Model") for name in architectures)
    raise ValueError(
        f"{source}: has no trained classification head {lack}; fine-tune it first"
        + (f". If it is a SetFit model, {SETFIT}" if on_hub else "")
    )
