"""One line of explanations.jsonl."""

import hashlib
import os
from collections.abc import Iterable
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

Name = Annotated[str, Field(min_length=1)]
Index = Annotated[int, Field(ge=0)]
Probability = Annotated[float, Field(ge=0, le=1)]


def text_id(text: str) -> str:
    """Name a text by its hash: a dataset's own ids can reveal the label."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Record(BaseModel):
    """One method's word scores for one model's prediction on one text."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    format: Literal[1] = Field(default=1, description="The version of this format")
    dataset: Name
    model: Name
    method: Name
    text_id: Name = Field(description="The same wherever the text is; must not reveal the label")
    text: Name = Field(description="Exactly what the model saw")
    spans: list[tuple[Index, Index]] = Field(
        min_length=1, description="Each word's [start, end) in Unicode code points, in order"
    )
    labels: list[Name] = Field(min_length=2, description="The name of every class")
    gold_label: Name
    predicted_label: Name
    confidence: Probability = Field(description="The calibrated probability of predicted_label")
    scores: list[float] = Field(description="One a word; above 0 supports predicted_label")
    std_errors: list[Annotated[float, Field(ge=0)]] | None = Field(
        default=None, description="One a word; null for a method without sampling error"
    )
    important: list[Index] = Field(description="Words that score above 0, strongest first")
    uncertain: list[Index] = Field(description="Words that score below 0, strongest first")
    confidence_after: Probability = Field(
        description="The confidence with the uncertain words deleted together"
    )
    provenance: dict[str, Any] = Field(
        default_factory=dict, description="Model revision, settings and library versions"
    )

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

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
                if self.scores[index] * sign <= 0:
                    raise ValueError(
                        f"{name}: word {index} scores {self.scores[index]}, but {name} words "
                        f"must score {'above' if sign > 0 else 'below'} 0"
                    )
        return self

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("labels: a name is listed twice")
        given = (("gold_label", self.gold_label), ("predicted_label", self.predicted_label))
        for name, label in given:
            if label not in self.labels:
                raise ValueError(f"{name}: {label!r} is not one of the labels {self.labels}")
        return self


def read_records(path: str | PathLike[str]) -> list[Record]:
    """Read an explanations.jsonl, naming the line of the first fault."""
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
    """Write an explanations.jsonl, or add to one. A failure loses no earlier line."""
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
