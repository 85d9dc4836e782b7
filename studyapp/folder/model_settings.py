"""The settings in study.toml for datasets, models, training, explaining and diagnosing."""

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
from explain.prompts import check_fields, check_reply
from explain.served.address import check_address
from explain.units import Units
from protocols.section import Section
from studyapp.folder.spelling import column_key, label_key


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


def column_name(column: Any) -> Any:
    return str(column) if type(column) is int else column


def one_or_two_columns(columns: Any) -> Any:
    if not isinstance(columns, list):
        if not isinstance(name := column_name(columns), str | None):
            raise ValueError('give a column, or two for pairs: ["premise", "hypothesis"]')
        return name
    names = list(map(column_name, columns))
    if len(names) != 2 or names[0] == names[1] or not all(isinstance(n, str) for n in names):
        raise ValueError('a pair takes two different columns, as in ["premise", "hypothesis"]')
    return names


def option_columns(options: Any) -> Any:
    if isinstance(name := column_name(options), str) and name.strip():
        return name
    columns = list(map(column_name, options.values())) if isinstance(options, dict) else []
    if len(columns) < 2 or not all(isinstance(column, str) for column in columns):
        raise ValueError(
            'give a column for each of two or more labels, as in { A = "optionA", B = "optionB" }, '
            'or the one column that holds a list, as in "choices"'
        )
    if len({label_key(label) for label in options} - {""}) < len(options):
        raise ValueError("a label is empty, or listed twice")
    if len(set(map(column_key, columns))) < len(columns):
        raise ValueError("two labels have the same column")
    return dict(zip(map(str.strip, options), columns, strict=True))


def file_and_name(function: str) -> str:
    file, _, name = function.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise ValueError('give a Python file and a function in it, as in "model.py:predict"')
    return function


Column = Annotated[str, BeforeValidator(column_name)]
Location = Annotated[str, AfterValidator(location)]
Labels = Annotated[dict[str, str], BeforeValidator(numbered), AfterValidator(distinct_labels)]


class Dataset(Section):
    train: Location | None = Field(None, description="The table of texts that `train` learns from.")
    dev: Location | None = Field(
        None, description="The table to calibrate on. Unset: a tenth of `train` is held out."
    )
    test: Location | None = Field(
        None,
        description="The table that examples are drawn from. Unset: a quarter of `train` is held "
        "out.",
    )
    hub: Location | None = Field(
        None, description="A dataset on the Hugging Face Hub, for the splits that have no table."
    )
    hub_config: str | None = Field(None, description="Its configuration, if it has several.")
    hub_revision: str | None = Field(
        None,
        description="Its branch or commit. One that is a script needs `refs/convert/parquet`.",
    )
    labels: Labels = Field(
        {},
        description="Each value of the label column, with the name that participants see. "
        "Unset: the values themselves, in lower case.",
    )
    text_column: Annotated[str | list[str] | None, BeforeValidator(one_or_two_columns)] = Field(
        None,
        description="Unset: `text`, or a usual name for it. For pairs, two columns, whose names "
        'participants see: `["premise", "hypothesis"]`.',
    )
    label_column: Column | None = Field(None, description="Unset: `label`, or a usual name for it.")
    options: Annotated[dict[str, str] | str | None, BeforeValidator(option_columns)] = Field(
        None,
        description='Each item\'s own options: a column for each label, `{ A = "optionA", B = '
        '"optionB" }`, or one column of lists, whose labels are A, B, C and so on.',
    )
    as_typed: bool = Field(
        False,
        description="Keep line breaks and angle brackets, and pass over a text that is too long "
        "in place of cutting it. `options` implies it.",
    )
    rationale_column: Column | None = Field(
        None,
        description="The words that people marked in the `test` table, for `diagnose`: the text "
        "with `*stars*` round them, or a JSON list of 0 and 1.",
    )
    header: bool = Field(True, description="Without one, columns go by number, from 1.")
    encoding: str = Field("utf-8", description="That of the files, such as `cp1252` or `utf-16`.")
    content_warning: str = Field("", description="Shown before anyone sees this dataset's texts.")
    deleted_words: int | None = Field(
        None,
        ge=1,
        description="The most uncertain words that `diagnose` deletes. Unset: 10 where the test "
        "texts average over 100 words, otherwise 5.",
    )

    @model_validator(mode="after")
    def _options_are_the_labels(self) -> Self:
        if self.options and self.labels:
            raise ValueError("the keys of `options` are the labels, so remove `labels`")
        if self.options and "as_typed" in self.model_fields_set and not self.as_typed:
            raise ValueError("texts with `options` are always kept as typed; remove `as_typed`")
        return self

    @property
    def is_as_typed(self) -> bool:
        return self.as_typed or bool(self.options)

    @property
    def option_columns(self) -> list[str]:
        chosen = self.options or {}
        return [chosen] if isinstance(chosen, str) else list(chosen.values())

    @property
    def text_columns(self) -> list[str]:
        chosen = self.text_column or []
        return [chosen] if isinstance(chosen, str) else chosen

    @property
    def part_names(self) -> list[str]:
        """What participants read above each part of a pair; empty for single texts."""
        names = self.text_columns if len(self.text_columns) == 2 else []
        return names if self.header or not names else ["first text", "second text"]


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
