"""The [analysis] table: what is declared before anyone answers."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, field_validator

from protocols.parts import Phase
from protocols.section import Section

RELIANCE_MEASURES = ("agreement", "over_reliance", "under_reliance")
MEASURES_WITH_INITIAL = ("switch", "rair", "rsr")


class Primary(Section):
    """Two conditions on a `question`; two keyed questions, without one; or a preference."""

    measure: str = "accuracy"
    phase: str = ""
    question: str | None = None
    first: str | None = None
    second: str | None = None

    @field_validator("measure")
    @classmethod
    def _lower(cls, measure: str) -> str:
        name, colon, value = measure.strip().partition(":")
        return name.lower() + colon + value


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

    def added_measures(self, phase: str, question: str | None) -> list[str]:
        """List the measures that `gain` and `reliance` add to a question in a phase."""
        gain, reliance = self.gain, self.reliance
        measures = ["gain"] if gain and (gain.after, gain.question) == (phase, question) else []
        if reliance and (reliance.phase, reliance.final) == (phase, question):
            measures += RELIANCE_MEASURES + (MEASURES_WITH_INITIAL if reliance.initial else ())
        return measures

    def completed(self, phases: Sequence[Phase]) -> Self:
        """Fill in each phase and question that was left out and can be only one."""

        def phase_asking(question: str | None) -> str:
            names = [p.name for p in phases if p.is_analysed and question in p.asked]
            return names[0] if len(names) == 1 else ""

        filled: dict[str, Section] = {}
        reliance, primary = self.reliance, self.primary
        if reliance and not reliance.phase:
            reliance = reliance.model_copy(update={"phase": phase_asking(reliance.final)})
            filled["reliance"] = reliance
        if primary:
            implied = {"phase": phase_asking(primary.question or primary.first)}
            if self.gain and primary.measure == "gain":
                implied = {"phase": self.gain.after, "question": self.gain.question}
            elif reliance and primary.measure in RELIANCE_MEASURES + MEASURES_WITH_INITIAL:
                implied = {"phase": reliance.phase, "question": reliance.final}
            missing = {key: value for key, value in implied.items() if not getattr(primary, key)}
            filled["primary"] = primary.model_copy(update=missing)
        return self.model_copy(update=filled)
