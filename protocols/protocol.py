"""A whole experiment, and the counts that follow from it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from math import prod
from typing import Any, Literal, Self

from pydantic import (
    Field,
    PrivateAttr,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from protocols import bonuses, limits
from protocols.analysis_plan import Analysis
from protocols.branching import may_meet
from protocols.conversation import Conversation
from protocols.factors import CONDITION, Assign, Factor, Levels, combined, crossing, filled
from protocols.facts import highlighted_kinds, shown_facts
from protocols.parts import Condition, Phase, Screen
from protocols.question import Question
from protocols.section import Section
from protocols.values import Headings, Markdown, Name, Names, column_in

#: Without [conditions], an item is shown under its own method, whichever that is.
OWN_METHOD = Condition(explanation=("the item's method",))


class Protocol(Section):
    """An experiment: its conditions, phases and questions, and what is analysed.

    Make one with `load_protocol`, `protocol_from` or `builtin`, which also check its rules.
    """

    format: Literal[1] = 1
    instructions: Markdown = ""
    assign: Assign = "between"
    #: Off unless set, so that a study that was designed without it keeps its lists and its hash.
    balance_predictions: bool = False
    #: Columns that are drawn as Markdown. None where the key is absent, and prompts stay plain.
    markdown: Names | None = None
    #: None where the table is absent, and facts keep their fixed places on the page.
    headings: Headings | None = None
    factors: dict[Name, Factor] = Field({}, max_length=limits.FACTORS)
    #: The first is the control. With [factors], these are their crossing.
    conditions: dict[Name, Condition] = Field({}, max_length=limits.CONDITIONS)
    phases: tuple[Phase, ...] = Field(min_length=1, max_length=limits.PHASES)
    questions: dict[Name, SerializeAsAny[Question]] = Field(
        min_length=1, max_length=limits.QUESTIONS
    )
    analysis: Analysis = Analysis()

    #: How many texts each phase with `texts` has, which only the study's data can tell.
    _fixed_texts: dict[str, int] = PrivateAttr({})
    _has_own_options: bool = PrivateAttr(False)
    _prose_methods: tuple[str, ...] = PrivateAttr(())

    @field_validator("analysis")
    @classmethod
    def _complete(cls, analysis: Analysis, info: ValidationInfo) -> Analysis:
        return analysis.completed(info.data.get("phases", ()))

    @model_validator(mode="after")
    def _cross_the_factors(self) -> Self:
        if not self.factors:
            return self
        if "conditions" in self.model_fields_set:
            raise ValueError("[factors] take the place of [conditions]; remove one of the two")
        if (count := prod(len(f.levels) for f in self.factors.values())) > limits.CONDITIONS:
            raise ValueError(
                f"[factors] cross into {count} conditions, and the most is {limits.CONDITIONS}; "
                "remove a level or a factor"
            )
        # The model is frozen, and the crossing is no key of the file.
        self.__dict__["conditions"] = {
            name: combined(self.factors, levels) for name, levels in crossing(self.factors).items()
        }
        return self

    @model_serializer(mode="wrap")
    def _without_the_crossing(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        derived = "conditions" if self.factors else None
        return {key: value for key, value in serialize(self).items() if key != derived}

    @cached_property
    def all_factors(self) -> dict[str, Factor]:
        """The [factors], or the one factor named `condition` that [conditions] amount to."""
        if self.factors or not self.conditions:
            return self.factors
        return {CONDITION: Factor(assign=self.assign, levels={**self.conditions})}

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """Name each combination of the levels that are assigned between people, or else ""."""
        return tuple(crossing(self.all_factors, ["between"]))

    @property
    def in_blocks(self) -> bool:
        """Whether each person meets several conditions, a block at a time."""
        return any(factor.assign == "within" for factor in self.all_factors.values())

    def levels(self, condition: str) -> Levels:
        """Return the level of each factor in a condition, or in a name from `name_in`."""
        return self._levels_by_name[condition] if self.conditions else {}

    def name_in(self, phase: Phase, condition: str) -> str:
        """Return the `condition` that is stored with a trial of `phase`.

        A questionnaire leaves out the levels that change within what it asks about.
        """
        if phase.has_text or not self.conditions:
            return condition
        return self.block_of(condition) if phase.per_block else self.group_of(condition)

    def group_of(self, condition: str) -> str:
        """Name the one of `groups` whose people meet a condition."""
        return self._name_among(condition, ["between"])

    def block_of(self, condition: str) -> str:
        """Name the levels of a condition that stay the same through a block."""
        return self._name_among(condition, ["between", "within"])

    def conditions_open_to(self, group: str, phase: Phase) -> tuple[str, ...]:
        """Name the conditions under which one of `groups` goes through a phase, in order."""
        met = self.conditions_of(phase)
        return tuple(name for name in self._conditions_by_group[group] if name in met)

    def phase(self, name: str) -> Phase:
        return {phase.name: phase for phase in self.phases}[name]

    def condition(self, name: str) -> Condition:
        """Look up a condition. Its name is "" outside any block, and free without [conditions]."""
        if not self.conditions:
            return OWN_METHOD
        return self._conditions_by_name[name]

    def conditions_of(self, phase: Phase) -> tuple[str, ...]:
        """Name the conditions that go through a phase, in order; ("",) without [conditions]."""
        return self._conditions_by_phase[phase.name]

    def screens_under(self, phase: Phase, condition: str) -> dict[int, Screen]:
        """Return, by index, the screens of a phase that someone may meet under a condition."""
        levels = self.levels(condition)
        return {
            n: screen for n, screen in enumerate(phase.screens) if may_meet(screen.when, levels)
        }

    def texts_under(self, phase: Phase, condition: str) -> int:
        """How many of a phase's texts one person meets under a condition.

        Fixed texts need not divide equally, and then the first conditions get one more. They
        count as none, except in what `with_fixed_texts` returns.
        """
        if condition not in self.conditions_of(phase):
            return 0
        source = self.phase(phase.repeat) if phase.repeat else phase
        sharing = self.conditions_sharing(self.group_of(condition), phase)
        each, over = divmod(source.items or self._fixed_texts.get(source.name, 0), len(sharing))
        return each + (condition in sharing[:over])

    def conditions_sharing(self, group: str, phase: Phase) -> tuple[str, ...]:
        """Name the conditions among which a phase's texts are divided, for one of `groups`.

        A repeated text keeps its condition, unless the group skipped the earlier phase.
        """
        source = self.phase(phase.repeat or phase.name)
        return self.conditions_open_to(group, source) or self.conditions_open_to(group, phase)

    def with_fixed_texts(self, counts: Mapping[str, int]) -> Self:
        """Return a copy that knows, by phase, how many rows each `texts` matches."""
        counted = self.model_copy()
        counted._fixed_texts = dict(counts)
        # A copy keeps what was cached, and fixed texts can earn a bonus too.
        counted.__dict__.pop("largest_bonuses", None)
        return counted

    def with_own_options(self) -> Self:
        """Return a copy that knows that the study's items have options of their own."""
        known = self.model_copy()
        known._has_own_options = True
        return known

    @property
    def has_own_options(self) -> bool:
        return self._has_own_options

    def with_prose_methods(self, methods: Iterable[str]) -> Self:
        """Return a copy that knows which of the study's methods give prose, and no scores."""
        known = self.model_copy()
        known._prose_methods = tuple(methods)
        return known

    @property
    def prose_methods(self) -> tuple[str, ...]:
        return self._prose_methods

    def fixed_phase_of(self, columns: Mapping[str, str]) -> str | None:
        """Name the phase whose `texts` match a row's `columns`, or None for an example."""
        fixed = (phase for phase in self.phases if phase.texts)
        return next((p.name for p in fixed if p.texts.items() <= columns.items()), None)

    @property
    def texts_per_sitting(self) -> int:
        """How many examples a sitting takes; without [conditions], the most that it may."""
        return sum(phase.items or 0 for phase in self.phases)

    @property
    def paid_trials(self) -> int:
        return self._most_in_a_sitting({phase.name: 1 for phase in self.phases})

    @property
    def largest_bonus(self) -> int:
        """The most that one sitting can earn for right answers, in cents."""
        return max(self.largest_bonuses.values())

    @cached_property
    def largest_bonuses(self) -> dict[str, int]:
        """The same, for each of `groups`."""
        return bonuses.largest_bonuses(self)

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods that the conditions name."""
        return tuple(dict.fromkeys(m for c in self.conditions.values() for m in c.methods))

    @property
    def exported_columns(self) -> tuple[str, ...]:
        """The dataset's columns that answers.csv holds, each as `column:NAME`."""
        uses = [key for phase in self.phases for screen in phase.screens for key in screen.when]
        return tuple(sorted({*filter(None, map(column_in, uses)), *self.analysis.dataset_columns}))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column of the dataset that a screen, a phase, a condition or a key uses."""
        screens = [screen for phase in self.phases for screen in phase.screens]
        conditions = map(self.condition, self.conditions)
        uses = [
            *(use for screen in screens for use in (*screen.facts, *screen.when)),
            *(f"column:{name}" for phase in self.phases for name in phase.texts),
            *(use for c in conditions for use in (*c.explanation, c.prediction, c.confidence)),
            *(question.key for question in self.questions.values()),
            *(f"column:{name}" for name in self.analysis.dataset_columns),
        ]
        return tuple(sorted({column for use in uses if (column := column_in(use))}))

    @cached_property
    def markdown_columns(self) -> frozenset[str]:
        """The columns that `markdown` names, with `{FACTOR}` standing for each of its levels."""
        every = crossing(self.all_factors).values()
        return frozenset(filled(name, levels) for name in self.markdown or () for levels in every)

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

    def conversations(self, names: Iterable[str] | None = None) -> dict[str, Conversation]:
        """Pick out the conversations among the named questions, or among all."""
        among = self.questions if names is None else names
        return {name: chat for name in among if (chat := self.questions[name].conversation)}

    def screens_met(self) -> Iterator[tuple[Phase, Screen, str]]:
        """Yield every screen with its phase, once for each condition that meets it."""
        for phase in self.phases:
            for screen in phase.screens:
                for condition in self.conditions_of(phase):
                    if may_meet(screen.when, self.levels(condition)):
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
        for factor in table.get("factors", {}).values():
            factor["levels"] = [list(pair) for pair in factor["levels"].items()]
        for key in table.keys() & {"conditions", "factors", "questions"}:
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
        if "factors" in table:
            table["factors"] = {
                name: keys | {"levels": dict(keys["levels"])} for name, keys in table["factors"]
            }
        table["questions"] = {name: Question.from_stored(keys) for name, keys in table["questions"]}
        return cls.model_validate(table)

    @cached_property
    def _levels_by_name(self) -> dict[str, Levels]:
        factors = self.all_factors
        partial = crossing(factors, ["between"]) | crossing(factors, ["between", "within"])
        return {"": {}} | partial | crossing(factors)

    @cached_property
    def _conditions_by_group(self) -> dict[str, list[str]]:
        names = tuple(self.conditions) or ("",)
        return {group: [n for n in names if self.group_of(n) == group] for group in self.groups}

    @cached_property
    def _conditions_by_phase(self) -> dict[str, tuple[str, ...]]:
        met: dict[str, tuple[str, ...]] = {}
        for phase in self.phases:
            names = tuple(self.conditions) or ("",)
            if phase.repeat and not phase.conditions:
                # A text keeps its condition, except in a group that skipped the earlier phase.
                earlier = met[phase.repeat]
                groups = set(map(self.group_of, earlier))
                names = tuple(n for n in names if n in earlier or self.group_of(n) not in groups)
            named = tuple(name for name in names if name in phase.conditions) or names
            met[phase.name] = tuple(n for n in named if may_meet(phase.when, self.levels(n)))
        return met

    @cached_property
    def _conditions_by_name(self) -> dict[str, Condition]:
        named = self._levels_by_name.items()
        return {name: combined(self.all_factors, levels) for name, levels in named}

    def _name_among(self, condition: str, assigns: list[str]) -> str:
        levels = self.levels(condition).items()
        return ".".join(level for f, level in levels if self.all_factors[f].assign in assigns)

    def _facts_of_real_texts(self) -> Iterator[tuple[Condition, tuple[str, ...]]]:
        for phase, screen, condition in self.screens_met():
            if not phase.example:
                yield self.condition(condition), shown_facts(self, screen, condition)

    def _most_in_a_sitting(self, per_trial: Mapping[str, int]) -> int:
        return max(
            sum(
                per_trial[phase.name] * self.texts_under(phase, condition)
                for phase in self.phases
                for condition in self.conditions_open_to(group, phase)
            )
            for group in self.groups
        )
