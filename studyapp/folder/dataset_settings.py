"""The settings in study.toml for each dataset."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from protocols.section import Section
from studyapp.folder.spelling import column_key, label_key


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
