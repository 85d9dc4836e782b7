"""Whether a file's column holds options by their values or by their wording."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from protocols.file_numbers import is_number

#: Gives what two spellings of one text share.
Fold = Callable[[str], str]


class Coding:
    """A look-up from a text to its meaning. A spelling that has two meanings has none."""

    def __init__(self, pairs: Iterable[tuple[str, str]], fold: Fold) -> None:
        self.fold = fold
        self.exact: dict[str, set[str]] = defaultdict(set)
        self.folded: dict[str, set[str]] = defaultdict(set)
        for text, meaning in pairs:
            self.exact[text].add(meaning)
            self.folded[fold(text)].add(meaning)

    def get(self, cell: str) -> str | None:
        meanings = self.exact.get(cell) or self.folded.get(self.fold(cell), set())
        return next(iter(meanings)) if len(meanings) == 1 else None

    def __contains__(self, cell: str) -> bool:
        return self.get(cell) is not None


def codings(options: Mapping[str, str], fold: Fold) -> dict[str, Coding]:
    """Return the "value" and "wording" codings of `options`, which maps values to wording.

    Where no wording could be taken for a value, the two are one, and a column may mix them.
    """
    values = [(value, value) for value in options]
    wordings = [(wording, value) for value, wording in options.items()]
    by_value = Coding(values, fold)
    if any(
        (is_number(wording) or wording in by_value) and by_value.get(wording) != value
        for wording, value in wordings
    ):
        return {"value": by_value, "wording": Coding(wordings, fold)}
    return dict.fromkeys(["value", "wording"], Coding([*values, *wordings], fold))


def fitting(candidates: Mapping[str, Coding], column: Collection[str]) -> list[Coding]:
    """Return the codings that read the whole column, less any that reads it as an earlier one does.

    A cell that no coding reads is passed over, so that the caller can name it.
    """
    known = [cell for cell in column if any(cell in coding for coding in candidates.values())]
    by_result: dict[tuple[str | None, ...], Coding] = {}
    for coding in candidates.values():
        if None not in (result := tuple(map(coding.get, known))):
            by_result.setdefault(result, coding)
    return list(by_result.values())
