"""A question that is answered with one point of a scale, stored as its number from 1."""

from typing import ClassVar

from protocols.keys import key_of
from protocols.phrases import Phrase
from protocols.question import KEYED, Question, Say, listed_options
from protocols.records import Records
from protocols.simulated import Habits


class Scale(Question):
    takes: ClassVar[tuple[str, ...]] = (*KEYED, "points", "ends", "labels", "describe")
    measures = ("mean",)
    is_safe_while_blind = True
    is_safe_to_publish = True
    is_numeric = True
    is_rating = True

    def fault(self) -> str | None:
        if bool(self.ends) == bool(self.labels):
            return (
                f"a {self.type} needs either `ends`, for its two ends, or `labels`, for every point"
            )
        if self.labels and self.scale_points != len(self.labels):
            return f"{len(self.labels)} labels for {self.points} points; give one for each"
        return None

    def offered(self, records: Records) -> dict[str, str]:
        values = [str(point + 1) for point in range(self.scale_points)]
        return dict(zip(values, self.labels or values, strict=True))

    def recalled(self, answer: str, records: Records) -> list[str]:
        if self.ends:
            return [Phrase("{number} of {total}", number=answer, total=self.scale_points)]
        return super().recalled(answer, records)

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        if records and (right := key_of(self, records[0])):
            return [habits.guess(right, list(self.offered(records)))]
        return [str(round(habits.along(*self.bounds)))]

    @property
    def bounds(self) -> tuple[float, float]:
        return 1, self.scale_points

    def codebook_values(self, say: Say) -> str:
        options = self.offered(())
        if self.ends:
            options["1"], options[str(self.scale_points)] = self.ends
        return listed_options(options, say)
