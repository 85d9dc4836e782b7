"""One method's word scores for one model's prediction on one text."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from explain.display import highlighted_html, plot_scores
from explain.record import Record, first_fault, text_id
from explain.text import Span

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Explanation:
    """`important` and `uncertain` are indices into `words`, strongest first."""

    method: str
    text: str
    spans: list[Span] = field(repr=False)
    labels: list[str]
    predicted_label: str
    confidence: float
    scores: list[float]
    std_errors: list[float] | None
    important: list[int]
    uncertain: list[int]
    confidence_after: float
    provenance: dict[str, Any] = field(repr=False)

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def record(self, *, dataset: str, model: str, gold_label: str) -> Record:
        """Make the line of explanations.jsonl, under the names that the study uses."""
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        try:
            return Record(
                dataset=dataset,
                model=model,
                gold_label=gold_label,
                text_id=text_id(self.text),
                **own,
            )
        except ValidationError as error:
            raise ValueError(first_fault(error)) from None

    def plot(self, *, top: int = 15, ax: "Axes | None" = None) -> "Axes":
        """Draw the `top` strongest scores and every word shown as bars, with 95% intervals."""
        return plot_scores(self, top, ax)

    def _repr_html_(self) -> str:
        return highlighted_html(self)
