"""A question that is answered by rating several statements on one scale."""

import json

from pydantic import Field

from protocols import limits
from protocols.errors import BadAnswer
from protocols.faults import nearest
from protocols.phrases import Phrase, joined
from protocols.question import Parts, Say
from protocols.question_types.scale import Scale
from protocols.records import Records
from protocols.simulated import Habits
from protocols.values import Name, Names, Wording


class Grid(Scale):
    """It stores a JSON object from each answered row to its point, and exports a row for each."""

    #: From each statement's name to its wording.
    rows: dict[Name, Wording] = Field({}, min_length=2, max_length=limits.OPTIONS)
    #: The rows on which a high point means less of what the grid measures.
    reversed: Names = ()

    takes = ("points", "ends", "labels", "shuffle", "describe")
    is_safe_while_blind = True
    is_safe_to_publish = True

    def fault(self) -> str | None:
        if not self.rows:
            return 'a grid needs `rows`, such as { easy = "It was easy.", dull = "It was dull." }'
        if len({row.lower() for row in self.rows}) < len(self.rows):
            return "two `rows` have names that differ only in letter case; rename one"
        for row in self.reversed:
            if row not in self.rows:
                return f"`reversed` names the unknown row `{row}`; {nearest(row, list(self.rows))}"
        return super().fault()

    def longest_values(self) -> list[int]:
        return [len(f".{row}{self.scale_points}") for row in self.rows]

    def listed(self, records: Records) -> dict[str, str]:
        return dict(self.rows)

    @property
    def is_radio_group(self) -> bool:
        return False

    @property
    def wordings(self) -> list[str]:
        return [*super().wordings, *self.rows.values()]

    def unanswered(self, parts: Parts) -> list[str]:
        """Name the rows that still need one of the scale's points."""
        allowed = [[point] for point in self.offered(())]
        if self.optional:
            allowed += [[], [""]]
        return [row for row in self.rows if parts.get(row, []) not in allowed]

    def read_parts(self, parts: Parts, records: Records, decimal_mark: str) -> str:
        missing = self.unanswered(parts)
        if len(missing) == len(self.rows):
            raise BadAnswer("Please choose an answer for each statement.")
        if missing:
            statements = joined(" · ", [Phrase(self.rows[row]) for row in missing])
            raise BadAnswer(Phrase("Please also answer: {statements}", statements=statements))
        points = {row: parts[row][0] for row in self.rows if parts.get(row)}
        return json.dumps(points) if points else ""

    def recalled(self, answer: str, records: Records) -> list[str]:
        recalled: list[str] = []
        for row, point in json.loads(answer).items():
            (given,) = super().recalled(point, records)
            texts = [Phrase(self.rows[row]), given if self.ends else Phrase(given)]
            recalled.append(joined(" — ", texts))
        return recalled

    def simulate_parts(self, records: Records, habits: Habits) -> Parts:
        # One opinion lies behind all the rows, so that they agree as a real scale's do.
        opinion, top, parts = habits.along(*self.bounds), self.scale_points, {}
        for row in self.rows:
            point = min(max(round(habits.rng.gauss(opinion, (top - 1) / 8)), 1), top)
            parts[row] = [str(top + 1 - point if row in self.reversed else point)]
        return parts

    @property
    def reversed_parts(self) -> tuple[str, ...]:
        return self.reversed

    def codebook_values(self, say: Say) -> str:
        points = super().codebook_values(say)
        if not self.reversed:
            return points
        return f"{points}. Stored as given; the scale's mean reverses {', '.join(self.reversed)}"

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.rows)

    def exported(self, name: str, answer: str) -> dict[str, str]:
        points = json.loads(answer)
        return {f"{name}.{row}": points.get(row, "") for row in self.rows}
