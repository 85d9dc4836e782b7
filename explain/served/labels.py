"""Reading a label, or each label's probability, from a served model's reply."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations, takewhile

import numpy as np

from explain.served.endpoint import IMPOSSIBLE, Reply

#: So many shared letters are often a whole token.
ALIKE_LETTERS = 3
#: A label that is not listed must lose a tie with one that is listed last.
UNLISTED = 1e-9
#: No temperature could move a probability of 0.
FLOOR = float(np.log(1e-15))


def check_apart(labels: Sequence[str]) -> None:
    """Refuse labels that a reply's first token cannot be expected to tell apart."""
    for first, second in combinations(labels, 2):
        one, other = first.casefold(), second.casefold()
        shared = "".join(
            a for a, _ in takewhile(lambda ab: ab[0] == ab[1], zip(one, other, strict=False))
        )
        is_a_word = shared and (
            shared in (one, other)
            or not shared.isalpha()
            or unicodedata.east_asian_width(shared[0]) == "W"
        )
        if is_a_word or len(shared) >= ALIKE_LETTERS:
            raise ValueError(
                f"labels: {first!r} and {second!r} begin alike, and a served model is read by its "
                "first token. Name the labels with letters, A and B, and say in the prompt what "
                "each means"
            )


def listed_labels(reply: Reply, labels: Sequence[str]) -> dict[str, float]:
    """Sum the log-probabilities of the first tokens that begin one label and no other."""
    found: dict[str, float] = {}
    for token, logprob in reply.first_tokens:
        start = token.lstrip().casefold()
        begun = [label for label in labels if start and label.casefold().startswith(start)]
        if len(begun) == 1 and logprob > IMPOSSIBLE:
            found[begun[0]] = float(np.logaddexp(found.get(begun[0], -np.inf), logprob))
    return found


def written_label(reply: Reply, labels: Sequence[str]) -> dict[str, float]:
    """Give all of the probability to the label that the reply is, or begins with as a clause."""
    for label in labels:
        # "B) Tibia" and "The answer is B." name B. "A good question" and "A/B" name nothing.
        pattern = rf"\W*(?:(?:the )?answer(?: is)?\W+)?{re.escape(label)} *(?:$|[^\w /'’-]|- )"
        if re.match(pattern, reply.text, re.IGNORECASE):
            return {label: 0.0}
    return {}


def label_logits(reply: Reply, named: dict[str, float], labels: Sequence[str]) -> np.ndarray:
    """Return each label's log-probability. One that is not `named` gets the lowest listed."""
    lowest = min((logprob for _, logprob in reply.first_tokens), default=FLOOR)
    row = np.array([named.get(label, lowest - UNLISTED) for label in labels])
    return np.maximum(row - row.max(), FLOOR)
