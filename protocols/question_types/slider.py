"""A question that is answered by moving a slider, or by typing its number."""

from decimal import Decimal

from pydantic import Field

from protocols.answers import number_wanted
from protocols.numerals import Numeral, written
from protocols.phrases import Phrase
from protocols.question import KEYED, Say
from protocols.question_types.number import Number


class Slider(Number):
    step: float = Field(1, gt=0)

    takes = (*KEYED, "min", "max", "ends", "confidence_in", "describe")
    is_safe_while_blind = True
    is_safe_to_publish = True

    @property
    def wanted(self) -> str:
        if self.step == 1 and self.bounds[0].is_integer():
            return number_wanted(self.model_copy(update={"whole": True}))
        return Phrase(
            "{a_number}, in steps of {step}",
            a_number=number_wanted(self),
            step=Numeral(written(self.step)),
        )

    @property
    def written_ends(self) -> list[str]:
        return [written(end) for end in self.bounds]

    def fault(self) -> str | None:
        if self.min is None or self.max is None:
            return "a slider needs `min` and `max`, such as min = 0 and max = 100"
        if fault := super().fault():
            return fault
        if not self.accepts(self.max) or self._steps_to(self.max) < 2:
            return (
                f"steps of {written(self.step)} must lead from `min` to `max`, with a stop between "
                "them; set a `step` that divides the range"
            )
        if max(map(len, self.written_ends)) + len(written(self.step)) > self.max_length:
            return "its numbers would be too long to type; use a larger `step` or a smaller unit"
        return None

    def accepts(self, number: float) -> bool:
        steps = self._steps_to(number)
        return super().accepts(number) and steps == steps.to_integral_value()

    def nearest(self, number: float, spread: float) -> float:
        return float(_exact(self.bounds[0]) + round(self._steps_to(number)) * _exact(self.step))

    def codebook_values(self, say: Say) -> str:
        ends = self.written_ends
        if self.ends:
            ends = [f"{end} ({say(text)})" for end, text in zip(ends, self.ends, strict=True)]
        return f"A number from {ends[0]} to {ends[1]}, in steps of {written(self.step)}"

    def _steps_to(self, number: float) -> Decimal:
        return (_exact(number) - _exact(self.bounds[0])) / _exact(self.step)


def _exact(number: float) -> Decimal:
    """Return a number as it was written: in binary, 0.3 is no multiple of 0.1."""
    return Decimal(written(number))
