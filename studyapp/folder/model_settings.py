"""The settings in study.toml for each model."""

from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    model_validator,
)

from explain.prompts import check_fields, check_reply
from explain.served.address import check_address
from protocols.section import Section
from studyapp.folder.dataset_settings import Location


def file_and_name(function: str) -> str:
    file, _, name = function.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise ValueError('give a Python file and a function in it, as in "model.py:predict"')
    return function


class Forest(Section):
    trees: int = Field(100, ge=1, le=10_000)
    depth: int = Field(10, ge=1)
    rare: int = Field(10, ge=0)


class Columns(Section):
    prediction: str = Field(min_length=1)
    confidence: str | None = Field(None, min_length=1)


class Model(Section):
    base: Location | None = Field(
        None,
        description="A Hub name or a folder, which `train` fine-tunes on each dataset that has no "
        "checkpoint.",
    )
    forest: Forest | None = Field(
        None,
        description="In place of `base`, TF-IDF and a random forest: `{ trees = 100, depth = 10, "
        "rare = 10 }`. A word seen at most `rare` times in training is replaced.",
    )
    checkpoints: dict[str, Location] = Field(
        {}, description="For each dataset, a Hugging Face Hub name or a folder."
    )
    endpoint: Annotated[str, AfterValidator(check_address)] | None = Field(
        None,
        description="In place of `checkpoints`, the address of a server that runs the model, such "
        "as `http://127.0.0.1:8080/v1`.",
    )
    served_as: str | None = Field(None, min_length=1, description="Its name on that server.")
    concurrency: int = Field(8, ge=1, le=256, description="Requests sent to the server at once.")
    max_requests: int = Field(
        50_000, ge=3, description="A command stops after so many requests, and can be run again."
    )
    prompt: Annotated[str, AfterValidator(check_fields)] | None = Field(
        None,
        description="Makes the served model, or each checkpoint, a language model that answers "
        "with a label's name. It holds `{text}`, or for pairs `{text[0]}` and `{text[1]}`, and "
        "`{options}` for items with their own.",
    )
    chat: bool = Field(
        True, description="`false` gives the model the `prompt` without its chat template."
    )
    reply: Annotated[str, AfterValidator(check_reply)] | None = Field(
        None,
        description="The words that begin the reply to the `prompt`, such as `Sentiment:`. The "
        "label follows them.",
    )
    function: Annotated[Location, AfterValidator(file_and_name)] | None = Field(
        None,
        description="`model.py:predict`, from texts to probabilities in the order of `labels`. "
        "**It is the one key that runs code from the study's folder.**",
    )
    target: str | None = Field(
        None,
        description="One of the model's own labels: for a multi-label model the one to study, and "
        "for any other the class to explain. Unset: the predicted class.",
    )
    columns: Columns | None = Field(
        None,
        description="In place of a model to run, its results in each dataset's `test` table: "
        '`{ prediction = "COLUMN", confidence = "COLUMN" }`. `confidence` is needed only if a '
        "screen shows it.",
    )
    abstains: list[str] = Field(
        [],
        description="Words in a column of predictions that are no advice, such as `unsure`. An "
        "empty cell is none either.",
    )
    labels: dict[str, list[str]] = Field(
        {},
        description="For a dataset, its label names in the order of the checkpoint's outputs. "
        "Unset: matched by name, or else by number.",
    )
    temperature: float | None = Field(
        None, gt=0, description="Unset: fitted on each dataset's `dev` table."
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.base and self.forest:
            raise ValueError("give `base` or `forest`, not both")
        loaded = ("base", "forest", "checkpoints", "prompt")
        if self.function and (unused := [key for key in loaded if getattr(self, key)]):
            raise ValueError(f"`function` is the model, so `{unused[0]}` has no use; remove one")
        if self.prompt and (self.base or self.forest):
            raise ValueError("`train` makes classifiers, which take no `prompt`; use `checkpoints`")
        if not self.prompt and self.reply_keys:
            raise ValueError(f"`{min(self.reply_keys)}` has no use without a `prompt`; remove it")
        others = (*loaded, "function", "target", "labels", "temperature")
        if self.columns and (unused := [key for key in others if getattr(self, key)]):
            raise ValueError(
                f"`columns` gives finished predictions, so `{unused[0]}` has no use; remove one"
            )
        return self

    @model_validator(mode="after")
    def _served_or_not(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if not self.endpoint:
            if unused := given & {"served_as", "concurrency", "max_requests"}:
                raise ValueError(f"`{min(unused)}` needs an `endpoint`, the server's address")
        elif not self.served_as:
            raise ValueError("`endpoint` needs `served_as`, the model's name on that server")
        elif unused := given & {"base", "forest", "checkpoints", "function", "columns"}:
            raise ValueError(f"`endpoint` is the model, so `{min(unused)}` has no use; remove one")
        elif self.reply_keys:
            raise ValueError(
                f"the server applies the chat template, so `{min(self.reply_keys)}` has no use; "
                "remove it"
            )
        return self

    @property
    def reply_keys(self) -> dict[str, Any]:
        """The keys `chat` and `reply` with their values, if these are not the defaults."""
        return self.model_dump(include={"chat", "reply"}, exclude_defaults=True)

    @property
    def predicts(self) -> bool:
        """False for a served model with no `prompt`, which can only be talked to."""
        return bool(self.prompt or not self.endpoint)

    def trains_on(self, dataset: str) -> bool:
        return bool(self.base or self.forest) and dataset not in self.checkpoints

    def reads(self, dataset: str) -> bool:
        return (
            bool(self.columns or self.function or (self.endpoint and self.prompt))
            or dataset in self.checkpoints
            or self.trains_on(dataset)
        )
