"""The findings on Q4 and Q5, which are described and not compared."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import pandas as pd

from analysis.paper import opinions
from analysis.paper.scoring import explained
from analysis.rendering.blocks import Finding
from analysis.rendering.wording import counted, each, interval, number, percent
from analysis.vocabulary import POOLED

#: Two of Q5's three options include the uncertain words.
Q5_CHANCE = 2 / 3


def opinion_findings(rows: pd.DataFrame) -> Iterator[Finding]:
    shown = explained(rows)
    scope = " The random control is left out." if len(shown) < len(rows) else ""
    for row in pooled(opinions.confidence_change(shown)):
        if not isnan(row.rho_low):
            link = "There was no detectable link between"
            if row.rho_low > 0 or row.rho_high < 0:
                link = f"There was a {'positive' if row.rho > 0 else 'negative'} link between"
            yield Finding(
                f"{link} the change in confidence that people expected (Q4) and the real one.",
                f"Spearman’s correlation is {number(row.rho, 2, 1)} "
                f"({interval(row.rho_low, row.rho_high, 2, 1)}, outside Holm’s correction).{scope}",
            )
    answers, people = (pooled(opinions.preference(shown, person)) for person in (False, True))
    controls = list(pooled(opinions.preference(rows.drop(shown.index))))
    for row, person in zip(answers, people, strict=True):
        beside, control = "", ""
        for c in controls:
            beside = f", and random words got {percent(c.wanted)}"
            control = f" Random words: {interval(c.wanted_low, c.wanted_high)}."
        yield Finding(
            f"{percent(row.wanted)} of answers chose the uncertain words (Q5), alone or with the "
            f"important ones. Chance gives {percent(Q5_CHANCE)}, since there is no “neither”"
            f"{beside}.",
            f"Of {counted(row.n, 'answer')} ({interval(row.wanted_low, row.wanted_high)}). With "
            f"one vote a person it is {percent(person.wanted)} "
            f"({interval(person.wanted_low, person.wanted_high)}).{control}",
        )


def pooled(table: pd.DataFrame) -> Iterator[Any]:
    return each(table[table["method"] == POOLED].head(1))
