"""Explain the texts that were drawn, and turn down those that the study cannot use."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from explain import Record
from explain.text import joined
from protocols import Phase
from protocols.pointless_trials import compares_identical_sides, shows_empty_prose
from studyapp.errors import StudyError
from studyapp.folder.columns import Table, read_test_table
from studyapp.folder.study import Study
from studyapp.jobs.explaining.drawing import Candidate
from studyapp.jobs.explaining.pool import Pool
from studyapp.jobs.explaining.run import REASONS, Reason, Run
from studyapp.jobs.explaining.sources import Source
from studyapp.jobs.explaining.task import Task, task_for
from studyapp.jobs.explaining.unanswered import ADVICE

#: Takes tasks, and yields each one's records, or why it has none, in the same order.
ExplainAll = Callable[[list[Task]], Iterator[list[Record] | Reason]]


class Screener:
    """Explains one dataset's texts, and notes in the run each that must be replaced."""

    def __init__(
        self, study: Study, run: Run, source: Source, pool: Pool, explain_all: ExplainAll
    ) -> None:
        self._study, self._run, self._source = study, run, source
        self._pool, self._explain_all = pool, explain_all
        self._phases = {example.key: phase for example, phase in source.fixed.items()}

    def explain(self, examples: Sequence[Candidate]) -> Iterator[list[Record]]:
        """Yield each text's records in turn, or an empty list for one that must be replaced."""
        for example, result in zip(examples, self._screened(examples), strict=True):
            if isinstance(result, str):
                self._run.note_replaced(self._source.name, example.id, result)
            yield [] if isinstance(result, str) else result

    def explain_fixed(self, example: Candidate) -> list[Record]:
        """Return the records of a row of a `texts` phase, which no other text can replace."""
        result = next(self._screened([example]))
        if isinstance(result, str):
            otherwise = f" If the model is at fault, {ADVICE}" if result == "no answer" else ""
            raise StudyError(
                f"{self._source.test_origin}: the phase `{self._phases[example.key]}` takes the "
                f"row {joined(example.raw)[:40]!r}, which cannot be shown for {REASONS[result]}. "
                f"Mend the row, or take it out of the phase.{otherwise}"
            )
        return result

    def _screened(self, examples: Sequence[Candidate]) -> Iterator[list[Record] | Reason]:
        # An empty cell is known at once, so no time goes into explaining its text.
        without_prose = {example.id for example in examples if self._lacks_prose(example)}
        tasks = [
            task_for(self._study, self._source, self._pool, example)
            for example in examples
            if example.id not in without_prose
        ]
        results = self._explain_all(tasks)
        for example in examples:
            if example.id in without_prose:
                yield "empty prose"
            elif isinstance(records := next(results), str):
                yield records
            elif self._has_identical_sides(example, records):
                yield "identical sides"
            else:
                yield records

    @cached_property
    def _table(self) -> Table:
        return read_test_table(self._study, self._source.name)

    def _trials(self, example: Candidate) -> Iterator[tuple[Phase, str]]:
        """Yield each phase and condition under which a text may come to be shown."""
        if protocol := self._study.protocol:
            for phase in protocol.phases:
                origin = protocol.phase(phase.repeat) if phase.repeat else phase
                is_its_own = origin.name == self._phases.get(example.key)
                if is_its_own or (origin.items and example.key not in self._phases):
                    yield from ((phase, name) for name in protocol.conditions_of(phase))

    def _lacks_prose(self, example: Candidate) -> bool:
        protocol = self._study.protocol
        if not (protocol and protocol.columns):
            return False
        cells = self._table.cells(example.key, protocol.columns)
        return any(shows_empty_prose(protocol, *trial, cells) for trial in self._trials(example))

    def _has_identical_sides(self, example: Candidate, records: list[Record]) -> bool:
        if not (protocol := self._study.protocol):
            return False
        lines = {(r.model, r.method): r for r in records}
        for phase, condition in self._trials(example):
            rules = protocol.condition(condition)
            for model in [rules.model] if rules.model else self._pool.models:
                sides = [lines[model, m].model_dump() for m in rules.methods if (model, m) in lines]
                # A side is missing where it is the researcher's own method, to be added later.
                if len(sides) == 2 and compares_identical_sides(protocol, phase, condition, sides):
                    return True
        return False
