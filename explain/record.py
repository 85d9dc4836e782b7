"""One line of explanations.jsonl."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    ValidationInfo,
    model_serializer,
    model_validator,
)

Name = Annotated[str, Field(min_length=1)]
Index = Annotated[int, Field(ge=0)]
Probability = Annotated[float, Field(ge=0, le=1)]
#: For each later format, the keys that it adds, and those that it lets be null.
ADDED_IN = {
    2: ("columns", "parts", "target"),
    3: ("options", "as_typed", "prose", "deleted", "label_after"),
}
NULLABLE_IN = {2: ("method", "scores", "confidence_after"), 3: ("predicted_label", "confidence")}


def text_id(text: str) -> str:
    """Return the id of `text`, which is its hash: a dataset's own ids can reveal the label.

    >>> text_id("abc")
    'ba7816bf8f01cfea'
    """
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def item_id(text: str, options: Mapping[str, str]) -> str:
    """Return the id of `text` with its `options`. Other options make another item."""
    return text_id(json.dumps([text, *options.items()]) if options else text)


class Part(BaseModel):
    """One text of a pair, such as a premise: its [start, end) in the record's text."""

    model_config = ConfigDict(frozen=True)

    name: Name
    start: Index
    end: Index


class Record(BaseModel):
    """One model's prediction on one text, with one method's word scores or prose."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    format: Literal[1, 2, 3] = Field(
        default=1,
        description="2 for columns, parts, target, or a null method, scores or confidence_after; "
        "3 for options, as_typed, prose, or a null predicted_label or confidence",
    )
    dataset: Name
    model: Name
    method: Name | None = Field(description="Null for a prediction with no explanation")
    text_id: Name = Field(description="The same wherever the text is; must not reveal the label")
    text: Name = Field(description="Exactly what the model saw")
    spans: list[tuple[Index, Index]] = Field(
        min_length=1, description="Each word's [start, end) in Unicode code points, in order"
    )
    labels: list[Name] = Field(min_length=2, description="The name of every class")
    gold_label: Name
    predicted_label: Name | None = Field(description="Null where the model abstains")
    confidence: Probability | None = Field(
        description="The calibrated probability of predicted_label; null where there is none"
    )
    scores: list[float] | None = Field(
        description="One a word; above 0 supports target, or else predicted_label"
    )
    std_errors: list[Annotated[float, Field(ge=0)]] | None = Field(
        default=None, description="One a word; null for a method without sampling error"
    )
    important: list[Index] = Field(description="Words that score above 0, strongest first")
    uncertain: list[Index] = Field(description="Words that score below 0, strongest first")
    confidence_after: Probability | None = Field(
        description="The confidence with the uncertain words deleted together"
    )
    provenance: dict[str, Any] = Field(
        default_factory=dict, description="Model revision, settings and library versions"
    )
    columns: dict[Name, str] = Field(
        default_factory=dict, description="Cells of the text's row in its table, by column"
    )
    parts: tuple[Part, Part] | None = Field(default=None, description="The two texts of a pair")
    target: Name | None = Field(
        default=None, description="The label that the scores explain; unset, predicted_label"
    )
    options: dict[Name, Name] = Field(
        default_factory=dict, description="The wording of each of labels, for this item alone"
    )
    as_typed: bool = Field(default=False, description="The text is shown with its line breaks")
    prose: Name | None = Field(
        default=None, description="The explanation in Markdown, in place of scores and words"
    )
    deleted: list[Index] = Field(
        default_factory=list, description="The words that a counterfactual's prose strikes out"
    )
    label_after: Name | None = Field(default=None, description="The label without those words")

    @property
    def words(self) -> list[str]:
        """The words, or other units, that `scores` belong to."""
        return [self.text[start:end] for start, end in self.spans]

    def changed(self, **fields: Any) -> Self:
        """Return a checked copy with new values for `fields`, in the format that they need."""
        return self.model_validate(dict(self) | fields)

    @model_validator(mode="before")
    @classmethod
    def _choose_format(cls, fields: Any, info: ValidationInfo) -> Any:
        if not isinstance(fields, dict) or fields.get("format", 1) not in (1, *ADDED_IN):
            return fields
        declared = fields.get("format", 1) if info.mode == "json" else max(ADDED_IN)
        for later in (number for number in ADDED_IN if number > declared):
            if null := [name for name in NULLABLE_IN[later] if fields.get(name, "") is None]:
                raise ValueError(f'{null[0]}: may be null only in a line with "format": {later}')
            # A format ignores unknown keys, so a user's file may have these with other meanings.
            fields = {name: value for name, value in fields.items() if name not in ADDED_IN[later]}
        return fields | {"format": _format_needed(fields)}

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A published design's hash covers these keys, so a format must never gain one."""
        added = [name for names in ADDED_IN.values() for name in names]
        fields = {k: v for k, v in serialize(self).items() if v or k not in added}
        if "format" in fields:
            fields["format"] = _format_needed(dict(self))
        return fields

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.parts:
            first, second = self.parts
            if not first.start < first.end <= second.start < second.end <= len(self.text):
                raise ValueError("parts: give two stretches of the text, in order and apart")
            for start, end in self.spans:
                if not any(part.start <= start and end <= part.end for part in self.parts):
                    raise ValueError(f"parts: the word at {start} lies in neither")
        return self

    @model_validator(mode="after")
    def _check_absences(self) -> Self:
        if self.method is None and (self.scores is not None or self.important or self.uncertain):
            raise ValueError("method: is null, but there are scores or chosen words; name it")
        if self.predicted_label is None and self.confidence is not None:
            raise ValueError("confidence: must be null where predicted_label is")
        if self.confidence is None and self.confidence_after is not None:
            raise ValueError("confidence_after: must be null where confidence is")
        if self.predicted_label is None and self.method is not None:
            raise ValueError(
                "predicted_label: is null, so there is nothing for a method to explain"
            )
        if self.scores is None and self.std_errors is not None:
            raise ValueError("std_errors: must be null where scores is")
        if self.scores is None and (both := set(self.important) & set(self.uncertain)):
            raise ValueError(f"uncertain: word {min(both)} is also important")
        return self

    @model_validator(mode="after")
    def _check_prose(self) -> Self:
        if self.prose and (self.method is None or self.scores or self.important or self.uncertain):
            raise ValueError("prose: needs a method, and takes the place of scores and words")
        if self.prose and (not self.prose.strip() or "\0" in self.prose):
            raise ValueError("prose: is blank, or holds a NUL character")
        if any(word >= len(self.spans) for word in self.deleted):
            raise ValueError(f"deleted: indices run from 0 to {len(self.spans) - 1}")
        return self

    @model_validator(mode="after")
    def _check_spans(self) -> Self:
        for start, end in self.spans:
            if not start < end <= len(self.text):
                raise ValueError(
                    f"spans: [{start}, {end}) is not a word of this {len(self.text)}-character text"
                )
        for (_, end), (start, _) in pairwise(self.spans):
            if start < end:
                raise ValueError(f"spans: the one at {start} overlaps or precedes the one before")
        return self

    @model_validator(mode="after")
    def _check_scores(self) -> Self:
        size = len(self.spans)
        for name, values in (("scores", self.scores), ("std_errors", self.std_errors)):
            if values is not None and len(values) != size:
                raise ValueError(f"{name}: {len(values)} values for {size} words; give one a word")
        shown = (("important", self.important, 1), ("uncertain", self.uncertain, -1))
        for name, indices, sign in shown:
            if len(set(indices)) < len(indices):
                raise ValueError(f"{name}: a word is listed twice")
            for index in indices:
                if index >= size:
                    raise ValueError(f"{name}: no word {index}; indices run from 0 to {size - 1}")
                if self.scores and self.scores[index] * sign <= 0:
                    raise ValueError(
                        f"{name}: word {index} scores {self.scores[index]}, but {name} words "
                        f"must score {'above' if sign > 0 else 'below'} 0"
                    )
        return self

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("labels: a name is listed twice")
        if self.options and list(self.options) != self.labels:
            raise ValueError(f"options: its keys must be the labels {self.labels}, in that order")
        for name in ("gold_label", "predicted_label", "target", "label_after"):
            if (label := getattr(self, name)) not in (*self.labels, None):
                raise ValueError(f"{name}: {label!r} is not one of the labels {self.labels}")
        return self


def _format_needed(fields: dict[str, Any]) -> int:
    for number in sorted(ADDED_IN, reverse=True):
        has_nulls = any(fields.get(name, "") is None for name in NULLABLE_IN[number])
        if has_nulls or any(map(fields.get, ADDED_IN[number])):
            return number
    return 1


def read_records(path: str | PathLike[str]) -> list[Record]:
    """Return the records of the explanations.jsonl at `path`, in order.

    A fault raises ValueError, with the number of its line.
    """
    try:
        # Only "\n" ends a line: JSON strings may hold other Unicode line breaks unescaped.
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise ValueError(f"{path}: cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
    records = []
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                records.append(Record.model_validate_json(line))
            except ValidationError as error:
                raise ValueError(f"{path}, line {number}: {first_fault(error)}") from None
    return records


def write_records(
    path: str | PathLike[str], records: Iterable[Record], *, append: bool = False
) -> None:
    """Write `records` to `path` as JSON lines, after those already there if `append`.

    A failure raises ValueError, and loses no earlier line.
    """
    lines = bytearray()
    for record in records:
        if not isinstance(record, Record):
            raise ValueError(
                f"{path}: can hold only Records, not {type(record).__name__}; "
                "make each with explanation.record(...)"
            )
        lines += record.model_dump_json().encode() + b"\n"
    target = Path(path)
    written = target if append else target.with_name(f"{target.name}.partial")
    try:
        with written.open("a+b" if append else "wb") as file:
            # An editor may have left the last line without its end.
            if file.tell():
                file.seek(-1, os.SEEK_END)
                file.write(b"" if file.read(1) == b"\n" else b"\n")
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
        if not append:
            written.replace(target)
    except OSError as error:
        raise ValueError(f"{path}: cannot be written ({error.strerror})") from error


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return "is not valid JSON; each line must hold one whole explanation"
    place = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
