"""A whole experiment, and the counts that follow from it."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator

from protocols import limits
from protocols.analysis_plan import Analysis
from protocols.facts import highlighted_kinds, shown_facts
from protocols.parts import Condition, Phase, Screen
from protocols.question import Question
from protocols.section import Section
from protocols.values import Markdown, Name, column_in

#: Without [conditions], an item is shown under its own method, whichever that is.
OWN_METHOD = Condition(explanation=("the item's method",))
NO_CONDITION = Condition()


class Protocol(Section):
    """An experiment: its conditions, phases and questions, and what is analysed.

    Make one with `load_protocol`, `protocol_from` or `builtin`, which also check its rules.
    """

    format: Literal[1] = 1
    instructions: Markdown = ""
    assign: Literal["between", "within"] = "between"
    #: Off unless set, so that a study that was designed without it keeps its lists and its hash.
    balance_predictions: bool = False
    #: The first is the control.
    conditions: dict[Name, Condition] = Field({}, max_length=limits.CONDITIONS)
    phases: tuple[Phase, ...] = Field(min_length=1, max_length=limits.PHASES)
    questions: dict[Name, SerializeAsAny[Question]] = Field(
        min_length=1, max_length=limits.QUESTIONS
    )
    analysis: Analysis = Analysis()

    @field_validator("analysis")
    @classmethod
    def _complete(cls, analysis: Analysis, info: ValidationInfo) -> Analysis:
        return analysis.completed(info.data.get("phases", ()))

    @property
    def in_blocks(self) -> bool:
        """Whether each person meets every one of the [conditions]."""
        return bool(self.conditions) and self.assign == "within"

    def phase(self, name: str) -> Phase:
        return {phase.name: phase for phase in self.phases}[name]

    def condition(self, name: str) -> Condition:
        """Look up a condition. Its name is "" outside any block, and free without [conditions]."""
        if not self.conditions:
            return OWN_METHOD
        return self.conditions[name] if name else NO_CONDITION

    def conditions_of(self, phase: Phase) -> tuple[str, ...]:
        """Name the conditions that go through a phase, in order; ("",) without [conditions]."""
        if self.in_blocks and phase.repeat and not phase.conditions:
            return self.conditions_of(self.phase(phase.repeat))
        named = tuple(name for name in self.conditions if name in phase.conditions)
        return named or tuple(self.conditions) or ("",)

    def texts_under(self, phase: Phase, condition: str) -> int:
        """How many of a phase's texts one person meets under a condition."""
        if condition not in self.conditions_of(phase):
            return 0
        source = self.phase(phase.repeat) if phase.repeat else phase
        return (source.items or 0) // (len(self.conditions_of(source)) if self.in_blocks else 1)

    @property
    def texts_per_sitting(self) -> int:
        """How many distinct texts a sitting takes; without [conditions], the most that it may."""
        return sum(phase.items or 0 for phase in self.phases)

    @property
    def paid_trials(self) -> int:
        return self._most_in_a_sitting({phase.name: 1 for phase in self.phases})

    @property
    def largest_bonus(self) -> int:
        """The most that one sitting can earn for right answers, in cents."""
        return self._most_in_a_sitting(
            {
                phase.name: sum(self.questions[name].bonus for name in phase.asked) * phase.scored
                for phase in self.phases
            }
        )

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods that the conditions name."""
        return tuple(dict.fromkeys(m for c in self.conditions.values() for m in c.methods))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column of the dataset that a screen, an explanation or a key uses."""
        uses = [
            *(fact for phase in self.phases for screen in phase.screens for fact in screen.show),
            *(name for condition in self.conditions.values() for name in condition.explanation),
            *(question.key for question in self.questions.values()),
        ]
        return tuple(sorted({column for use in uses if (column := column_in(use))}))

    @property
    def uses_scores(self) -> bool:
        """Whether a screen draws every word's score, and not only the strongest words."""
        return any(
            "explanation" in facts and not condition.drawing.draws_top_words
            for condition, facts in self._facts_of_real_texts()
        )

    def words_needed(self, method: str) -> frozenset[str]:
        """Which of "important" and "uncertain" words a text must have under a method."""
        return frozenset(
            kind
            for condition, facts in self._facts_of_real_texts()
            if method in condition.methods or not self.conditions
            for kind in highlighted_kinds(condition, facts)
        )

    def screens_met(self) -> Iterator[tuple[Phase, Screen, str]]:
        """Yield every screen with its phase, once for each condition that meets it."""
        for phase in self.phases:
            for screen in phase.screens:
                for condition in self.conditions_of(phase):
                    yield phase, screen, condition

    def stored(self) -> dict[str, Any]:
        """Return the keys that differ from their defaults, ready to be stored as JSON.

        Ordered tables become pairs, since PostgreSQL's jsonb reorders keys.
        """
        table = self.model_dump(mode="json", exclude_defaults=True)
        for question in table["questions"].values():
            for key, value in question.items():
                if isinstance(value, dict):
                    question[key] = [list(pair) for pair in value.items()]
        for key in table.keys() & {"conditions", "questions"}:
            table[key] = [list(pair) for pair in table[key].items()]
        return table

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a protocol from what `stored` returned.

        Its rules are not checked again: a running study must outlive a stricter release.
        """
        table = dict(stored)
        if "conditions" in table:
            table["conditions"] = dict(table["conditions"])
        table["questions"] = {name: Question.from_stored(keys) for name, keys in table["questions"]}
        return cls.model_validate(table)

    def _facts_of_real_texts(self) -> Iterator[tuple[Condition, tuple[str, ...]]]:
        for phase, screen, condition in self.screens_met():
            if not phase.example:
                yield self.condition(condition), shown_facts(self, screen, condition)

    def _most_in_a_sitting(self, per_trial: Mapping[str, int]) -> int:
        totals = [
            sum(per_trial[phase.name] * self.texts_under(phase, condition) for phase in self.phases)
            for condition in self.conditions or [""]
        ]
        return sum(totals) if self.in_blocks else max(totals)
