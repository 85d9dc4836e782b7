"""The [analysis] table: what is declared before anyone answers."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field, field_validator

from protocols import limits
from protocols.parts import Phase
from protocols.section import Section
from protocols.values import (
    EachOnce,
    FactorOrSplit,
    OneOrSeveral,
    Split,
    Wording,
    column_in,
    is_split,
    question_of,
)

RELIANCE_MEASURES = ("agreement", "over_reliance", "under_reliance")
MEASURES_WITH_INITIAL = ("switch", "rair", "rsr")
WEIGHT_ON_ADVICE = "weight_on_advice"
ON_ADVICE = (*RELIANCE_MEASURES, *MEASURES_WITH_INITIAL, WEIGHT_ON_ADVICE)
#: From each measure of what happened on a screen to its column of answers.csv.
SCREEN_MEASURES = {"revealed": "revealed", "clicked": "clicks", "timed_out": "timed_out"}
#: These measures are in Holm's family only where `secondary` names them.
ONLY_IF_DECLARED = ("seconds", "brier", "overconfidence", WEIGHT_ON_ADVICE, *SCREEN_MEASURES)
#: The measures that are no share of answers, so that a difference is not in percentage points.
IN_OWN_UNITS = ("mean", "overlap", "turns", "seconds", "brier", WEIGHT_ON_ADVICE)
#: The measures that exist only where the advice is right ("true"), or only where it is wrong.
NEEDS_ADVICE = {"over_reliance": "false", "under_reliance": "true", "rair": "true", "rsr": "false"}


class Primary(Section):
    """A declared comparison: the primary one, or an entry of `secondary`.

    It is of an `effect` or of two conditions on a `question`; of two keyed questions, without
    one; or a preference.
    """

    measure: str = "accuracy"
    phase: str = ""
    question: str | None = None
    #: With several effects, each holds one level of each, joined by a colon.
    first: str | None = None
    second: str | None = None
    #: One factor or split, or several for their interaction.
    effect: Annotated[tuple[FactorOrSplit, ...], OneOrSeveral, EachOnce] = Field(
        (), max_length=limits.FACTORS
    )
    #: The two sides are alike if they differ by less than this, on the measure's own scale.
    margin: float | None = Field(None, gt=0)

    @field_validator("measure")
    @classmethod
    def _lower(cls, measure: str) -> str:
        name, colon, value = measure.strip().partition(":")
        return name.lower() + colon + value

    @field_validator("first", "second", mode="before")
    @classmethod
    def _true_as_text(cls, level: Any) -> Any:
        return str(level).lower() if isinstance(level, bool) else level

    def levels(self, side: str) -> list[str]:
        """Cut `first` or `second` into one level for each name in `effect`."""
        return [level.strip() for level in side.split(":", max(len(self.effect) - 1, 0))]


class Reliance(Section):
    phase: str = ""
    initial: str | None = None
    final: str


class Gain(Section):
    question: str
    before: str
    after: str


class Analysis(Section):
    """The [analysis] table: the measures to add, and the comparisons to make."""

    primary: Primary | None = None
    reliance: Reliance | None = None
    gain: Gain | None = None
    # The options below are None until set, which keeps them out of the design's hash.
    # `protocols.as_meant` says what an unset one means.
    #: The questions on which conditions are compared, in the order of the report's rows.
    tested: tuple[str, ...] | None = None
    #: Compare every pair of conditions, and not only each with the control.
    all_pairs: bool | None = None
    #: Two questions with keys whose accuracies are compared, first minus second.
    between_questions: tuple[str, ...] | None = Field(None, min_length=2, max_length=2)
    #: Repeat each comparison of accuracy with each side's best constant answer subtracted.
    net_of_baseline: bool | None = None
    #: Compare two sides only on the models and datasets that have both.
    shared_cells: bool | None = None
    #: Add the five questions' own tables, and count the jackknife's clusters as they do.
    paper: bool | None = None
    #: The splits: each measure is also given for each of their values.
    by: Annotated[tuple[Split, ...], OneOrSeveral, EachOnce] = Field((), max_length=limits.SPLITS)
    #: More columns of the dataset to copy into answers.csv and trials.csv.
    columns: Annotated[tuple[Wording, ...], OneOrSeveral, EachOnce] = ()
    #: The family that Holm's correction covers. An empty one leaves only the primary comparison.
    secondary: tuple[Primary, ...] | None = Field(None, max_length=limits.SECONDARY)
    #: More comparisons for the family, with or without `secondary`.
    added: tuple[Primary, ...] = ()

    @field_validator("columns")
    @classmethod
    def _bare(cls, columns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column_in(name) or name for name in columns))

    @field_validator("secondary", "added", mode="before")
    @classmethod
    def _one_or_several(cls, entries: Any) -> Any:
        return [entries] if isinstance(entries, dict) else entries

    @property
    def declared(self) -> dict[str, Primary]:
        """The primary comparison and those of `secondary` and `added`, each under its place."""
        primary = {"[analysis] primary": self.primary} if self.primary else {}
        return primary | {
            f"[analysis] {key}, entry {number}": entry
            for key, entries in {"secondary": self.secondary or (), "added": self.added}.items()
            for number, entry in enumerate(entries, start=1)
        }

    @property
    def names(self) -> set[str]:
        """The splits, and the measures of the declared comparisons."""
        return {*self.by, *(entry.measure for entry in self.declared.values())}

    @property
    def is_extended(self) -> bool:
        """Whether it declares more than one plain comparison of two conditions or questions."""
        entries = self.declared.values()
        is_new = any(e.effect or e.margin or e.measure in ONLY_IF_DECLARED for e in entries)
        return is_new or bool(self.by) or self.secondary is not None

    @property
    def dataset_columns(self) -> tuple[str, ...]:
        """The dataset's columns that `by` and `columns` name."""
        return (*filter(None, map(column_in, self.by)), *self.columns)

    def added_measures(self, phase: str, question: str | None) -> list[str]:
        """List the measures that `gain` and `reliance` add to a question in a phase."""
        gain, reliance = self.gain, self.reliance
        measures = ["gain"] if gain and (gain.after, gain.question) == (phase, question) else []
        if reliance and (reliance.phase, reliance.final) == (phase, question):
            measures += RELIANCE_MEASURES + (MEASURES_WITH_INITIAL if reliance.initial else ())
        return measures

    def completed(self, phases: Sequence[Phase]) -> Self:
        """Fill in each phase and question that was left out and can be only one.

        A split that only an `effect` names is added to `by`.
        """

        def phase_asking(question: str | None) -> str:
            asked = question_of(question or "")
            names = [p.name for p in phases if p.is_analysed and asked in p.asked]
            return names[0] if len(names) == 1 else ""

        def whole(entry: Primary) -> Primary:
            implied = {"phase": phase_asking(entry.question or entry.first)}
            if self.gain and entry.measure == "gain":
                implied = {"phase": self.gain.after, "question": self.gain.question}
            elif reliance and entry.measure in ON_ADVICE:
                implied = {"phase": reliance.phase, "question": reliance.final}
            missing = {key: value for key, value in implied.items() if not getattr(entry, key)}
            return entry.model_copy(update=missing)

        filled: dict[str, object] = {}
        reliance = self.reliance
        if reliance and not reliance.phase:
            reliance = reliance.model_copy(update={"phase": phase_asking(reliance.final)})
            filled["reliance"] = reliance
        if self.primary:
            filled["primary"] = whole(self.primary)
        if self.secondary:
            filled["secondary"] = tuple(map(whole, self.secondary))
        if self.added:
            filled["added"] = tuple(map(whole, self.added))
        named = [name for entry in self.declared.values() for name in entry.effect]
        if splits := list(filter(is_split, named)):
            filled["by"] = tuple(dict.fromkeys([*self.by, *splits]))
        return self.model_copy(update=filled)
