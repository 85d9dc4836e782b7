"""Counting what `explain` will ask of each served model, without asking it anything."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from explain import Explainer, NoExplanation
from explain.methods.registry import row_of, settings_of
from explain.prompts import fill, listed
from explain.text import Text, joined
from studyapp.folder.job_settings import Explain
from studyapp.folder.study import Study
from studyapp.jobs.explaining.drawing import Candidate, candidates
from studyapp.jobs.explaining.pool import WordReader
from studyapp.jobs.explaining.sources import Source, read_sources

#: The first so many examples stand for all.
TEXTS = 5
#: OpenAI's rule of thumb for English.
CHARACTERS_A_TOKEN = 4


@dataclass
class Usage:
    requests: float = 0
    tokens_read: float = 0
    tokens_written: float = 0

    def add(self, prompt: str, written: int, times: float) -> None:
        self.requests += times
        self.tokens_read += times * len(prompt) / CHARACTERS_A_TOKEN
        self.tokens_written += times * written


def estimate_usage(study: Study) -> dict[str, Usage]:
    """Estimate each served model's requests and tokens, if no text is replaced."""
    found: dict[str, Usage] = {}
    for source in read_sources(study):
        for model, checkpoint in source.checkpoints.items():
            if checkpoint.server:
                usage = found.setdefault(model, Usage())
                _add(usage, source, checkpoint.prompt or "", study.file.explain)
    return found


def _add(usage: Usage, source: Source, prompt: str, settings: Explain) -> None:
    readers = [WordReader(settings, source.as_typed)]
    for each in candidates(source.dev, readers):
        usage.add(fill(prompt, each.text, listed(dict(each.options)))[0], 1, 1)
    sample = list(islice(candidates(source.test, readers), min(TEXTS, settings.examples)))
    for example in sample:
        times = (settings.examples + len(source.fixed)) / len(sample)
        for text, request, written in _asked(example, settings, source.as_typed):
            usage.add(
                fill(prompt, text, listed(dict(example.options)))[0] + request, written, times
            )


def _asked(
    example: Candidate, settings: Explain, as_typed: bool
) -> Iterator[tuple[Text, str, int]]:
    """Yield each request's text, what follows its prompt, and the most tokens of its reply."""
    texts = {example.text}

    def never_changing_label(batch: list[Text]) -> list[list[float]]:
        texts.update(batch)
        doubts = [zlib.crc32(joined(text).encode()) / 2**34 for text in batch]
        return [[1 - doubt, doubt] for doubt in doubts]

    words = settings.model_dump(include={"max_tokens", "unit", "word_pattern"})
    explainer = Explainer(never_changing_label, as_typed=as_typed, **words)
    for method in settings.methods:
        row, options = row_of(method), settings.options(method)
        if row.needs == "prompt":
            chosen = settings_of(method, options)
            yield example.text, chosen["justification_prompt"], chosen["justification_tokens"]
        elif not (row.needs or row.needs_labelled):
            with suppress(NoExplanation):
                explainer.explain(example.text, method, **options)
    yield from ((text, "", 1) for text in texts)
