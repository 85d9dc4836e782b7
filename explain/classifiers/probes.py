"""Texts on which a faster forward pass is fitted and checked. A language model wrote them."""

import random
from itertools import cycle
from typing import Literal

from explain.text import Text

_SHORT = ["Good.", "Awful.", "It is not bad at all, but I would not see it twice.", "Why now?"]
_FOR_FITTING = [
    "I loved this film! The acting is superb, and its end made me cry. Highly recommended, 10/10.",
    "What a boring, stupid mess (don't waste your money): the WORST script since 1987... Avoid it.",
    "The room was clean and the staff were kind, although breakfast cost $25 and nobody told us.",
    'Shares fell 3.5% on Tuesday after the minister said that "no new tax" would pass the Senate.',
    "@sam lol you're such an idiot, why would anyone believe that?? #fail http://t.co/x1",
    "A man in a red shirt plays with two dogs. Patients who took the drug had fewer symptoms.",
    "La comida no estaba mal. Das war leider schlecht. Очень хорошо! 房间很大但是太吵。",
]
_FOR_CHECKING = [
    "The cast is warm and often funny, but the plot drags and I never cared who would win.",
    "My order came late, so I called twice; they were polite, and it works well enough now.",
    "Voters may not like the plan, yet he thinks that it is the best hope for poor families.",
    "Shut up, you pathetic liar: this team has played terribly all year.",
]

# Whether a model takes single texts, pairs, or both by turns.
Kinds = tuple[Literal["single", "pair"], ...]


def short(kinds: Kinds) -> list[Text]:
    return _with_deletions(_SHORT, (1,), kinds)


def for_fitting(kinds: Kinds) -> list[Text]:
    return _with_deletions(_FOR_FITTING, (1, 0.5, 0.1), kinds)


def for_checking(kinds: Kinds) -> list[Text]:
    return _with_deletions(_FOR_CHECKING, (0.9, 0.7, 0.5, 0.3), kinds)


def _with_deletions(texts: list[str], shares: tuple[float, ...], kinds: Kinds) -> list[Text]:
    """Return each text once for each share of its words to keep, as sampling would send it."""
    draw = random.Random(0).random
    kept = [[word for word in text.split() if draw() < share] for text in texts for share in shares]
    return [
        " ".join(words) if kind == "single" else _halves(words)
        for words, kind in zip(kept, cycle(kinds))
    ]


def _halves(words: list[str]) -> Text:
    middle = len(words) // 2
    return " ".join(words[:middle]), " ".join(words[middle:])
