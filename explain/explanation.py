"""One method's word scores, or its prose, for one model's prediction on one text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from explain.display import highlighted_html, plot_scores, prose_html
from explain.record import Record, first_fault, item_id
from explain.text import PAIR_BREAK, Span

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Explanation:
    """One method's scores for the words of one text, as `Explainer.explain` returns them.

    `scores` has a value for each of `words`. `important` and `uncertain` are indices into `words`,
    strongest first. The scores explain `target_confidence` if a `target` was asked for.
    `confidence` is always that of `predicted_label`, and so is `confidence_after`, which is
    measured with the uncertain words deleted. A pair's `text` holds its parts with a line break
    between them.

    A method in prose gives `prose`, in Markdown, and no scores. A counterfactual also gives the
    indices of the `deleted` words, and the `label_after` deleting them. `confidence` is None for
    a served model that gives no log-probabilities.
    """

    method: str
    text: str
    spans: list[Span] = field(repr=False)
    labels: list[str]
    predicted_label: str
    confidence: float | None
    scores: list[float]
    std_errors: list[float] | None
    important: list[int]
    uncertain: list[int]
    confidence_after: float | None
    provenance: dict[str, Any] = field(repr=False)
    target: str | None = None
    target_confidence: float | None = None
    options: dict[str, str] = field(default_factory=dict, repr=False)
    as_typed: bool = field(default=False, repr=False)
    prose: str | None = None
    deleted: list[int] = field(default_factory=list)
    label_after: str | None = None

    @property
    def explained_label(self) -> str:
        """The label that the scores explain: `target`, or else the predicted one."""
        return self.predicted_label if self.target is None else self.target

    @property
    def parts(self) -> list[Span] | None:
        """The start and end in `text` of each part of a pair; None for a single text."""
        place = self.text.find(PAIR_BREAK)
        return None if place < 0 or self.as_typed else [(0, place), (place + 1, len(self.text))]

    @property
    def warning(self) -> str | None:
        """Why the scores are less exact than the method promises, if they are."""
        return self.provenance.get("warning")

    @property
    def words(self) -> list[str]:
        """The words, or other units, that `scores` belong to."""
        return [self.text[start:end] for start, end in self.spans]

    def record(
        self,
        *,
        dataset: str,
        model: str,
        gold_label: str,
        part_names: Sequence[str] = ("first text", "second text"),
    ) -> Record:
        """Return this explanation as a `Record`, which is one line of explanations.jsonl.

        `dataset` and `model` are their names in the study, and `gold_label` is the text's true
        label. `part_names` are the headings that participants see above the parts of a pair.
        """
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        del own["target_confidence"]
        own["scores"] = self.scores or None
        try:
            if self.parts:
                own["parts"] = [
                    {"name": name, "start": start, "end": end}
                    for name, (start, end) in zip(part_names, self.parts, strict=False)
                ]
            return Record(
                dataset=dataset,
                model=model,
                gold_label=gold_label,
                text_id=item_id(self.text, self.options),
                **own,
            )
        except ValidationError as error:
            raise ValueError(first_fault(error)) from None

    def plot(self, *, top: int = 15, ax: "Axes | None" = None) -> "Axes":
        """Draw the `top` strongest scores and every word shown as bars, with 95% intervals.

        It draws on `ax`, or else on a new figure, and returns the matplotlib axes.
        """
        self.check_scored()
        return plot_scores(self, top, ax)

    def check_scored(self) -> None:
        """Raise ValueError if this explanation is in prose, and so has no scores."""
        if self.prose:
            raise ValueError(f"{self.method} gives no scores; read its `prose`")

    def _repr_html_(self) -> str:
        return prose_html(self, self.prose) if self.prose else highlighted_html(self)
