"""Counting the rows that cannot be drawn, in a dataset whose texts are kept as typed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from explain.text import joined
from studyapp.folder.options import flaw_of
from studyapp.folder.splits import Example
from studyapp.jobs.explaining.drawing import Reader, common_cut
from studyapp.jobs.explaining.sources import Source
from studyapp.words import count

TOO_LONG = "a text that is longer than [explain] max_tokens"


def why_passed_over(example: Example, readers: Sequence[Reader]) -> str | None:
    """Say what the row of `example` has that keeps it from being shown; None if it has nothing."""
    if flaw := flaw_of(example.options, example.label):
        return flaw
    return None if common_cut(example.text, readers, example.options) else TOO_LONG


def passed_over_warnings(source: Source, readers: Sequence[Reader]) -> Iterator[str]:
    """Yield a warning for each reason to pass rows over, with their number and one of them."""
    by_reason = defaultdict(list)
    labels = defaultdict(set)
    for example in source.test if source.as_typed else ():
        labels[example.key].add(example.label)
        if reason := why_passed_over(example, readers):
            by_reason[reason].append(example)
    for example in source.test if source.as_typed else ():
        if len(labels[example.key]) > 1:
            by_reason["a twin with another right answer"].append(example)
    for reason, examples in sorted(by_reason.items()):
        yield (
            f"passed over {count(len(examples), 'row')} of {source.name} for having {reason}, "
            f"such as {joined(examples[0].text)[:40]!r}"
        )
