"""The labelled texts that `similar` chooses from."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from explain.methods.similar import spelling
from explain.text import Text, clean_parts
from studyapp.errors import StudyError
from studyapp.folder.splits import Example
from studyapp.jobs.explaining.drawing import Reader, candidates


def labelled_texts(
    rows: list[Example], tested: list[Example], readers: Sequence[Reader], most: int
) -> list[tuple[Text, str]]:
    """Return up to `most` of `rows`, cut as the models read them, each with its label.

    A text that begins one of those `tested` is left out: once cut, the two could be the same, and
    its label would give an answer away.
    """
    taken = sorted(spelling(clean_parts(each.text)) for each in tested)

    def is_free(text: Text) -> bool:
        start = spelling(clean_parts(text))
        place = bisect_left(taken, start)
        return place == len(taken) or not taken[place].startswith(start)

    # A letter says nothing without its options, so the right option stands for it.
    usable = (
        (each.text, dict(each.options).get(each.label, each.label))
        for each in candidates(rows, readers)
        if is_free(each.text)
    )
    if not (found := list(islice(usable, most))):
        raise StudyError(
            "`similar` has no labelled text to show, since all are in the `test` table too. Give "
            "the dataset a `train` or `dev` table of other texts."
        )
    return found
