"""One model's rows: this checkout beside the first release and the peers."""

from contextlib import ExitStack
from functools import partial

import numpy as np
import torch

from benchmarks.explainers import accuracy, peers
from benchmarks.explainers.errors import Pooled
from benchmarks.explainers.inputs import DISTILBERT, LONG, MEDIUM, PROMPTED, SHORT, Model, texts
from benchmarks.explainers.references import KERNEL_EVALUATIONS, References
from benchmarks.explainers.tables import Tables, seconds, times
from benchmarks.explainers.timing import Peer, PeerTime
from benchmarks.explainers.versions import HERE, RELEASE, Run, Version, released, scaled_seconds

FEW_PERMUTATIONS = 4
SEEDS, MEDIUM_TEXTS, ODDSHAP_SEEDS = 3, 2, {SHORT: 3, MEDIUM: 1}
CAPTUM = "captum `ShapleyValueSampling`"
AS_IT_IS, CAPPED = f"{RELEASE}, on this CPU as it is", f"{RELEASE}, both capped to VNNI"


class Speed(ExitStack):
    def __init__(self, model: Model, tables: Tables) -> None:
        super().__init__()
        self._model, self._tables, self._peer = model, tables, Peer(model)
        self._is_main = model == DISTILBERT
        self._references = self.enter_context(References(model))
        self._ours = self.enter_context(Version(HERE, model))
        self._ours_fp32 = self.enter_context(Version(HERE, model, "fp32"))
        self._old = self.enter_context(Version(released(), model))
        # The release has no use for VNNI: without bf16, it runs in fp32.
        self._old_fp32 = self.enter_context(Version(released(), model, "fp32"))
        self._capped = []
        if torch.cpu._is_vnni_supported():
            self._capped = [self.enter_context(Version(HERE, model, vnni_only=True))]

    def measure(self) -> None:
        short = self._short_shapley()
        self._long_shapley()
        self._leave_one_out()
        self._lime()
        versions = [self._ours, *self._capped]
        if self._is_main:
            self._against_oddshap(short)
            self._against_oddshap(self._medium_shapley())
            for row in accuracy.exact_rows(self._references, versions):
                self._tables.checks.add(*row)
            for row in accuracy.lime_rows(self._references):
                self._tables.checks.add(*row)
        peak = max(version.peak_gigabytes() for version in versions)
        name = f"Peak memory ({self._model.name}, all of its rows)"
        self._tables.checks.add(name, f"{peak:.2f} GB", "under 2 GB")

    def _short_shapley(self) -> Pooled:
        sample, work = texts(SHORT, self._model.short_texts), f"`ss`, {SHORT} words"
        seeds = {self._ours: SEEDS, self._old: 2, self._ours_fp32: 1, self._old_fp32: 1}
        seeds |= dict.fromkeys(self._capped, 2)
        found = {version: Pooled(self._model, self._references, []) for version in seeds}
        for text in sample:
            for seed in range(SEEDS):
                for version in (each for each, count in seeds.items() if seed < count):
                    found[version].runs.append((text, version.explain(text, seed=seed)))
        captum = _captum(self._peer, sample)
        kernel = self._peer.time(
            lambda predict: [peers.kernel_shap(predict, t, KERNEL_EVALUATIONS) for t in sample]
        )
        kernel_error = np.mean([self._references.kernel_error(text) for text in sample])
        for version, old in self._pairs():
            ours, before = found[version], found[old].seconds
            self._errors(work, version, ours)
            row = partial(self._time, work, version, ours.seconds, before)
            row(CAPTUM, captum)
            # KernelExplainer's squared error falls in proportion to its evaluations.
            equal = kernel.seconds / len(sample) * kernel_error / ours.squared_error
            row("shap `KernelExplainer`", PeerTime(equal, kernel.batch_size))
            self._against_release(work, version, before / ours.seconds, 1.7)
        self._errors(f"{work}, by {RELEASE}", self._old, found[self._old])
        ratio = captum.seconds / found[self._ours].seconds
        self._tables.target(f"{work}, {self._model.name}", "captum", ratio, 50)
        return found[self._ours]

    def _medium_shapley(self) -> Pooled:
        sample = texts(MEDIUM, MEDIUM_TEXTS)
        runs = [(t, self._ours.explain(t, seed=seed)) for t in sample for seed in range(SEEDS)]
        found = Pooled(self._model, self._references, runs)
        self._errors(f"`ss`, {MEDIUM} words", self._ours, found)
        return found

    def _against_oddshap(self, ours: Pooled) -> None:
        sample = list(dict.fromkeys(text for text, _ in ours.runs))
        words = len(sample[0].split())
        seeds = range(ODDSHAP_SEEDS[words])
        error, tokens = np.mean([self._references.oddshap(t, s) for t in sample for s in seeds], 0)
        # Its squared error is taken to fall in proportion to its tokens.
        ratio = tokens * error / ours.squared_error / ours.tokens
        against = f"shapiq's `OddSHAP` (RMS error {np.sqrt(error):.4f} from {tokens:,.0f} tokens)"
        self._tables.target(f"`ss`, {words} words, in tokens at equal error", against, ratio, 1.8)

    def _long_shapley(self) -> None:
        """BERT-base would take too long to run whole more than once."""
        text, work = texts(LONG, 1)[0], f"`ss`, {LONG} words"
        whole = [self._ours, self._old, *self._capped] if self._is_main else [self._ours]
        runs = {version: version.explain(text) for version in whole}
        spent = {version: run.seconds for version, run in runs.items()}
        old_run = runs.get(self._old) or self._old.explain(text, dry=True)
        jobs = {self._ours_fp32: runs[self._ours], self._old: old_run, self._old_fp32: old_run}
        spent |= _scaled({version: run for version, run in jobs.items() if version not in runs})
        captum = _captum(self._peer, [text])
        for version, old in self._pairs():
            if version in spent:
                self._time(work, version, spent[version], spent[old], CAPTUM, captum)
            if self._is_main and version in runs:
                pooled = Pooled(self._model, self._references, [(text, runs[version])], False)
                self._errors(work, version, pooled)
                self._against_release(work, version, spent[old] / spent[version], 2.5)

    def _leave_one_out(self) -> None:
        text = texts(LONG, 1)[0]
        peer = self._peer.time(partial(peers.captum_ablation, text=text))
        versions = self._ours_fp32, self._old_fp32
        ours, old = scaled_seconds([(v, v.explain(text, "loo", dry=True)) for v in versions])
        self._time(f"`loo`, {LONG} words", versions[0], ours, old, "captum `FeatureAblation`", peer)

    def _lime(self) -> None:
        text = texts(SHORT, 1)[0]
        peer = self._peer.time(partial(peers.lime_package, text=text))
        versions = dict.fromkeys(version for pair in self._pairs() for version in pair)
        spent = _scaled({version: version.explain(text, "lime", dry=True) for version in versions})
        for ours, old in self._pairs():
            self._time(f"`lime`, {SHORT} words", ours, spent[ours], spent[old], "`lime`", peer)

    def _pairs(self) -> list[tuple[Version, Version]]:
        without_bf16 = [*self._capped, self._ours_fp32]
        return [(self._ours, self._old), *((ours, self._old_fp32) for ours in without_bf16)]

    def _precision(self, version: Version) -> str:
        return version.precision + (", capped" if version in self._capped else "")

    def _against_release(self, work: str, version: Version, ratio: float, target: float) -> None:
        if version is not self._ours_fp32:
            against = AS_IT_IS if version is self._ours else CAPPED
            self._tables.target(f"{work}, {self._model.name}", against, ratio, target)

    def _errors(self, work: str, version: Version, found: Pooled) -> None:
        self._tables.errors.add(self._model.name, work, self._precision(version), *found.cells())

    def _time(
        self, work: str, version: Version, ours: float, old: float, name: str, peer: PeerTime
    ) -> None:
        self._tables.times.add(
            *(self._model.name, work, self._precision(version)),
            *(seconds(ours), seconds(old), times(old / ours)),
            *_peer_cells(name, peer, ours),
        )


def measure_prompted(tables: Tables) -> None:
    sample, work = texts(SHORT, PROMPTED.short_texts), f"`ss`, {SHORT} words, prompted"
    with Version(HERE, PROMPTED) as version, References(PROMPTED) as references:
        runs = [(text, version.explain(text)) for text in sample]
        ours, captum = Pooled(PROMPTED, references, runs, False), _captum(Peer(PROMPTED), sample)
        start = PROMPTED.name, work, version.precision
        tables.times.add(
            *start, seconds(ours.seconds), "", "", *_peer_cells(CAPTUM, captum, ours.seconds)
        )
        tables.errors.add(*start, *ours.cells())
        tables.target(f"{work} {PROMPTED.name}", "captum", captum.seconds / ours.seconds, 30)


def _scaled(jobs: dict[Version, Run]) -> dict[Version, float]:
    return dict(zip(jobs, scaled_seconds(list(jobs.items())), strict=True))


def _captum(peer: Peer, sample: list[str]) -> PeerTime:
    few = peer.time(
        lambda predict: [peers.captum_shapley(predict, text, FEW_PERMUTATIONS) for text in sample]
    )
    return PeerTime(few.seconds / len(sample) * 200 / FEW_PERMUTATIONS, few.batch_size)


def _peer_cells(name: str, peer: PeerTime, ours: float) -> list[str]:
    ratio = times(peer.seconds / ours)
    return [f"{name} ({peer.batch_size})", f"{peer.seconds:,.0f}", f"**{ratio}**"]
