"""The rows of the speed table, for one model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.explainers import peers
from benchmarks.explainers.inputs import DISTILBERT, Model
from benchmarks.explainers.references import KERNEL_EVALUATIONS, References
from benchmarks.explainers.timing import Peer, PeerTime, scaled_seconds, seconds
from explain import Explainer, Explanation

HEADER = ["Model", "Work", "Peer (its best batch)", "Precision", "Peer, s", "Ours, s"]
HEADER += ["Speed-up", "Target", "Peer's RMSE", "Our RMSE"]
FEW_PERMUTATIONS = 4
Row = list[str]


class Speed:
    def __init__(self, model: Model) -> None:
        self._name, self._peer = model.name, Peer(model)
        first = model.explainer()
        self._references = References(model, first)
        self._ours: dict[str, Explainer] = {first.provenance["model"]["precision"]: first}
        if "fp32" not in self._ours:
            self._ours["fp32"] = model.explainer("fp32")

    def rows(self) -> Iterator[Row]:
        yield from self._short_shapley()
        yield self._leave_one_out()
        yield from self._lime()
        yield from self._long_shapley()

    def _short_shapley(self) -> Iterator[Row]:
        references, texts = self._references, self._references.short
        captum = self._captum(texts)
        captum_error = np.mean([references.permutation_variance(text) for text in texts])
        kernel = self._peer.time(
            lambda predict: [peers.kernel_shap(predict, text, KERNEL_EVALUATIONS) for text in texts]
        )
        kernel_error = np.mean([references.kernel_error(text) for text in texts])
        work = "`ss`, 35 words"
        for precision, explainer in self._ours.items():
            found: list[Explanation] = []
            spent = seconds(partial(found.extend, map(explainer.explain, texts))) / len(texts)
            error = np.mean(
                [references.mean_squared_error(e.text, np.array(e.scores)) for e in found]
            )
            row = partial(self._row, work, precision, spent)
            yield row("captum `ShapleyValueSampling`", captum, (20, 10), captum_error, error)
            # KernelExplainer's squared error falls in proportion to its evaluations.
            equal = PeerTime(kernel.seconds / len(texts) * kernel_error / error, kernel.batch_size)
            yield row("shap `KernelExplainer`", equal, (7, 4), error, error)

    def _leave_one_out(self) -> Row:
        text = self._references.long
        peer = self._peer.time(partial(peers.captum_ablation, text=text))
        spent = seconds(partial(self._ours["fp32"].explain, text, "loo"))
        name = "captum `FeatureAblation`"
        return self._row("`loo`, 230 words", "fp32", spent, name, peer, (1.4, 1.4))

    def _lime(self) -> Iterator[Row]:
        text = self._references.short[0]
        peer = self._peer.time(partial(peers.lime_package, text=text))
        for precision, explainer in self._ours.items():
            spent = scaled_seconds(explainer, text, "lime", every=5)
            yield self._row("`lime`, 35 words", precision, spent, "`lime`", peer, (4, 2.5))

    def _long_shapley(self) -> Iterator[Row]:
        references, text = self._references, self._references.long
        peer, name = self._captum([text]), "captum `ShapleyValueSampling`"
        errors = []
        # For BERT-base these would add a quarter of an hour.
        if self._name == DISTILBERT.name:
            errors = [references.permutation_variance(text), references.long_variance()]
        for precision, explainer in self._ours.items():
            spent = scaled_seconds(explainer, text, "ss", every=30)
            yield self._row("`ss`, 230 words", precision, spent, name, peer, (20, 10), *errors)

    def _captum(self, texts: list[str]) -> PeerTime:
        few = self._peer.time(
            lambda predict: [
                peers.captum_shapley(predict, text, FEW_PERMUTATIONS) for text in texts
            ]
        )
        return PeerTime(few.seconds / len(texts) * 200 / FEW_PERMUTATIONS, few.batch_size)

    def _row(
        self,
        work: str,
        precision: str,
        spent: float,
        name: str,
        peer: PeerTime,
        targets: tuple[float, float],
        *squared_errors: float,
    ) -> Row:
        ratio, target = peer.seconds / spent, targets[precision == "fp32"]
        return [
            *(self._name, work, f"{name} ({peer.batch_size})", precision),
            *(f"{peer.seconds:,.0f}", f"{spent:.1f}", f"**{ratio:.{2 if ratio < 2 else 1}f}×**"),
            f"{target:g}×" if ratio >= target else f"{target:g}×, missed",
            *([f"{np.sqrt(error):.4f}" for error in squared_errors] or ["", ""]),
        ]
