"""The settings in study.toml for training, explaining and diagnosing."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    WrapValidator,
    create_model,
    model_validator,
)

from explain.methods.method import Option
from explain.methods.registry import REGISTRY, row_of, settings_of
from explain.units import Units
from protocols.section import Section


def method_or_variant(typed: Any, known: Callable[[Any], str]) -> str:
    if not isinstance(typed, str):
        return known(typed)
    method, colon, variant = (part.strip() for part in typed.partition(":"))
    name = known(method.lower()) + colon + variant
    row_of(name)
    return name


if TYPE_CHECKING:
    Method = str
else:
    Method = Annotated[
        Literal[tuple(REGISTRY)], WrapValidator(method_or_variant), PlainSerializer(str)
    ]


def distinct_methods(methods: list[Method]) -> list[Method]:
    if len(set(methods)) < len(methods):
        raise ValueError("a method is listed twice")
    return methods


def text_ids(typed: Any) -> Any:
    ids = [typed] if isinstance(typed, str) else typed
    if not (isinstance(ids, list) and all(isinstance(text, str) for text in ids)):
        raise ValueError('give ids in quotes, as in ["3f2a9c0d1e4b5a67"]')
    return list(dict.fromkeys(text.strip().lower() for text in ids))


def finds_words(pattern: str) -> str:
    try:
        matches_nothing = re.fullmatch(pattern, "")
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    if matches_nothing:
        raise ValueError("a word must have at least one character; write + in place of *")
    return pattern


class Train(Section):
    rows: int | None = Field(
        None, ge=1, description="A larger `train` table is sampled down to this. Unset: all of it."
    )
    epochs: int = Field(3, ge=1, le=1000, description="The one most accurate on `dev` is kept.")
    learning_rate: float = Field(
        1e-5, gt=0, lt=1, description="AdamW's, at the start. It falls in a line to 0."
    )
    batch_size: int = Field(8, ge=1, description="Texts in one step.")
    max_tokens: int = Field(256, ge=8, description="Longer texts are cut. A forest reads all.")
    max_grad_norm: float = Field(1.0, gt=0, description="Gradients are clipped to this norm.")
    dev_rows: int = Field(2000, ge=10, description="The most `dev` texts that judge an epoch.")
    device: str = Field("auto", description="Or `cpu`, `cuda`, `cuda:1`, `mps`.")
    precision: Literal["auto", "fp32"] = Field(
        "auto", description="`auto` uses bf16 where the hardware has it."
    )


class Diagnose(Section):
    examples: int = Field(
        1000, ge=1, le=100_000, description="Test texts of each dataset to explain."
    )
    test_rows: int = Field(
        2000, ge=10, description="The most test texts on which accuracy and ECE are measured."
    )


class ExplainKeys(Section):
    examples: int = Field(30, ge=1, le=10_000, description="Texts drawn from each dataset.")
    methods: Annotated[list[Method], AfterValidator(distinct_methods)] = Field(
        ["loo", "ss"],
        description="What `explain` computes. Methods of your own need no entry. With a protocol "
        "file, `[]` computes no scores.",
    )
    stratify: bool = Field(
        False, description="Draw evenly by predicted class, and by whether the model is right."
    )
    right_share: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Draw so that every model is right on this share of the examples, and wrong "
        "on the rest. Unset: as they come.",
    )
    skip: Annotated[list[str], BeforeValidator(text_ids)] = Field(
        [],
        description="The ids of texts to drop, from `preview`. `explain` replaces each, and the "
        "other items stay as they were.",
    )
    max_tokens: int = Field(256, ge=8, description="A text is cut once, at a word, to this length.")
    shown: int = Field(3, ge=1, le=20, description="The most words highlighted of each kind.")
    unit: Literal["word", "sentence", "character"] = Field(
        "word", description="What gets a score: also `sentence` or `character`."
    )
    word_pattern: Annotated[str, AfterValidator(finds_words)] | None = Field(
        None,
        description="A regular expression for a word. Unset: what lies between spaces, and ICU's "
        "words in scripts without them.",
    )
    calibration_rows: int = Field(
        2000, ge=10, description="A larger `dev` table is sampled down to this many rows."
    )
    similar_rows: int = Field(
        2000, ge=1, description="The most `train` texts, or else `dev`, that `similar` searches."
    )
    device: str = Field("auto", description="Or `cpu`, `cuda`, `cuda:1`, `mps`.")
    precision: Literal["auto", "fp32"] = Field(
        "auto", description="`auto` lets `ss` and `lime` use bf16 or int8 where that is faster."
    )

    @property
    def units(self) -> Units:
        return Units(self.unit, self.word_pattern)

    def options(self, method: str) -> dict[str, Any]:
        return {option.name: getattr(self, option.key) for option in row_of(method).options}

    @property
    def prose_methods(self) -> list[str]:
        return [method for method in self.methods if row_of(method).in_prose]

    @property
    def needs_labelled(self) -> bool:
        return any(row_of(method).needs_labelled for method in self.methods)

    @model_validator(mode="after")
    def _variants_exist(self) -> Self:
        for method in self.methods:
            settings_of(method, self.options(method))
        return self

    @property
    def recorded_methods(self) -> list[str | None]:
        """The methods in explanations.jsonl: [None] if it holds only predictions."""
        return [*self.methods] or [None]

    @model_validator(mode="after")
    def _one_way_to_draw(self) -> Self:
        if self.stratify and self.right_share is not None:
            raise ValueError(
                "`stratify` draws as many wrong predictions as right ones, so it cannot go with "
                "`right_share`; remove one"
            )
        return self

    @model_validator(mode="after")
    def _pattern_finds_the_unit(self) -> Self:
        Units(self.unit, self.word_pattern)
        return self


def option_key(option: Option) -> tuple[Any, Any]:
    if option.choices:
        return Literal[option.choices], Field(option.default, description=option.description)
    if not isinstance(option.default, int):
        kind = str if isinstance(option.default, str) else dict[str, str]
        return kind, Field(option.default, description=option.description)
    least = option.study_least or option.least
    return int, Field(option.default, ge=least, le=option.most, description=option.description)


if TYPE_CHECKING:
    Explain = ExplainKeys
else:
    Explain = create_model(
        "Explain",
        __base__=ExplainKeys,
        __module__=__name__,
        **{each.key: option_key(each) for row in REGISTRY.values() for each in row.options},
    )
