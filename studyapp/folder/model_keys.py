"""The tables of study.toml that lead to explanations."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from studyapp.folder.section import Section
from studyapp.folder.spelling import label_key

Method = Literal["loo", "ss", "lime", "random"]


def location(path: str) -> str:
    # TOML reads the "\t" of "data\test.csv" as a tab.
    if re.search(r"[\x00-\x1f]", path):
        raise ValueError("write the path with / in place of \\")
    if not path.strip():
        raise ValueError("is empty; give a path")
    return path.strip()


def numbered(labels: Any) -> Any:
    return {str(i): name for i, name in enumerate(labels)} if isinstance(labels, list) else labels


def distinct_labels(labels: dict[str, str]) -> dict[str, str]:
    if len({label_key(value) for value in labels}) < len(labels):
        raise ValueError("a value is listed twice")
    if labels and len({label_key(name) for name in labels.values()}) < max(len(labels), 2):
        raise ValueError("give two or more labels, each with a name of its own")
    if not all(name.strip() for name in labels.values()):
        raise ValueError("a name is empty")
    return {value: name.strip() for value, name in labels.items()}


def distinct_methods(methods: list[Method]) -> list[Method]:
    if len(set(methods)) < len(methods):
        raise ValueError("a method is listed twice")
    return methods


def finds_words(pattern: str) -> str:
    try:
        matches_nothing = re.fullmatch(pattern, "")
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    if matches_nothing:
        raise ValueError("a word must have at least one character; write + in place of *")
    return pattern


Location = Annotated[str, AfterValidator(location)]
Labels = Annotated[dict[str, str], BeforeValidator(numbered), AfterValidator(distinct_labels)]


class Dataset(Section):
    dev: Location | None = Field(
        None, description="The table of texts to calibrate on. Needed unless `temperature` is set."
    )
    test: Location | None = Field(None, description="The table that examples are drawn from.")
    labels: Labels = Field(
        {},
        description="Each value of the label column, with the name that participants see. "
        "Unset: the values themselves, in lower case.",
    )
    text_column: str | None = Field(None, description="Unset: `text`, or a usual name for it.")
    label_column: str | None = Field(None, description="Unset: `label`, or a usual name for it.")
    encoding: str = Field("utf-8", description="That of the files, such as `cp1252` or `utf-16`.")
    content_warning: str = Field("", description="Shown before anyone sees this dataset's texts.")


class Model(Section):
    checkpoints: dict[str, Location] = Field(
        {}, description="For each dataset, a Hugging Face Hub name or a folder."
    )
    labels: dict[str, list[str]] = Field(
        {},
        description="For a dataset, its label names in the order of the checkpoint's outputs. "
        "Unset: matched by name, or else by number.",
    )
    temperature: float | None = Field(
        None, gt=0, description="Unset: fitted on each dataset's `dev` table."
    )


class Explain(Section):
    examples: int = Field(30, ge=1, le=10_000, description="Texts drawn from each dataset.")
    methods: Annotated[list[Method], AfterValidator(distinct_methods)] = Field(
        ["loo", "ss"],
        min_length=1,
        description="What `explain` computes. Methods of your own need no entry.",
    )
    stratify: bool = Field(
        False, description="Draw evenly by predicted class, and by whether the model is right."
    )
    max_tokens: int = Field(256, ge=8, description="A text is cut once, at a word, to this length.")
    shown: int = Field(3, ge=1, le=20, description="The most words highlighted of each kind.")
    samples: int = Field(
        200, ge=2, le=100_000, description="`ss` is as accurate as this many permutations."
    )
    estimator: Literal["regression", "permutation"] = Field(
        "regression", description="For `ss`. `permutation` is the paper's own, and slower."
    )
    lime_samples: int = Field(5000, ge=10, le=100_000, description="Deletions that `lime` tries.")
    num_features: int = Field(10, ge=2, description="The most words that `lime` gives a score.")
    word_pattern: Annotated[str, AfterValidator(finds_words)] = Field(
        r"\S+", description="A regular expression; `'\\S'` makes each character a word."
    )
    calibration_rows: int = Field(
        2000, ge=10, description="A larger `dev` table is sampled down to this many rows."
    )
    device: str = Field("auto", description="Or `cpu`, `cuda`, `cuda:1`, `mps`.")
    precision: Literal["auto", "fp32"] = Field(
        "auto", description="`auto` lets `ss` and `lime` use bf16 where the hardware has it."
    )
