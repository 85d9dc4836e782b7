"""Runs of `ss` on several texts, and their errors pooled."""

from dataclasses import dataclass

import numpy as np

from benchmarks.explainers.inputs import Model
from benchmarks.explainers.references import References
from benchmarks.explainers.versions import Run


@dataclass(frozen=True)
class Pooled:
    """Every text has as many runs. Without a reference, only the standard errors can judge."""

    model: Model
    references: References
    runs: list[tuple[str, Run]]
    has_reference: bool = True

    @property
    def seconds(self) -> float:
        return float(np.mean([run.seconds for _, run in self.runs]))

    @property
    def tokens(self) -> float:
        return float(np.mean([self.model.count_tokens(run.texts) for _, run in self.runs]))

    @property
    def squared_error(self) -> float:
        error = self.references.mean_squared_error
        return float(np.mean([error(text, run.scores) for text, run in self.runs]))

    def cells(self) -> list[str]:
        promise = np.mean([self.references.promise(text) for text, _ in self.runs])
        variance = np.mean([run.std_errors**2 for _, run in self.runs])
        outside = np.mean([run.own_seconds for _, run in self.runs]) / self.seconds
        return [
            *(f"{self.tokens:,.0f}", f"{outside:.0%}", f"{np.sqrt(promise):.4f}"),
            f"{np.sqrt(self.squared_error / promise):.2f}" if self.has_reference else "",
            f"{np.sqrt(variance / promise):.2f}",
            f"{self._covered():.1%}" if self.has_reference else "",
        ]

    def _covered(self) -> float:
        covered = []
        for text, run in self.runs:
            scores, std_errors = self.references.reference(text)
            covered.append(abs(run.scores - scores) <= 1.96 * np.hypot(run.std_errors, std_errors))
        return float(np.mean(covered))
