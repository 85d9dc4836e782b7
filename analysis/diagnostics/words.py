"""Which words are important and which uncertain, over many explanations."""

import re
from collections.abc import Mapping
from unicodedata import category

import numpy as np
import pandas as pd

from analysis.diagnostics.removal import mean_over_texts
from analysis.rendering.wording import each
from analysis.vocabulary import CELL

KINDS = ["important", "uncertain"]
TOP = 10
NEGATION = re.compile(r"no|not|never|none|nothing|nobody|nowhere|neither|nor|cannot|\w+n't")


def plain(word: str) -> str:
    """Return a word in lower case, without the punctuation around it."""
    marks = "".join(c for c in set(word) if category(c).startswith("P"))
    return word.strip(marks).lower().replace("’", "'")


def occurrences(explanations: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each word that an explanation picked, unless it is only punctuation."""
    rows = [
        (e.model, e.dataset, e.method, e.text_id, kind, e.predicted_label, word)
        for e in each(explanations)
        for kind in KINDS
        for start, end in getattr(e, kind)
        if (word := plain(e.text[start:end]))
    ]
    return pd.DataFrame(rows, columns=[*CELL, "text_id", "kind", "label", "word"])


def lmi(words: pd.DataFrame, frequencies: Mapping[str, Mapping[str, int]]) -> pd.DataFrame:
    """p(word, label) × ln(p(label | word) / p(label)), within each cell and kind."""
    group = [*CELL, "kind"]
    table = words.groupby([*group, "label", "word"]).size().rename("count").reset_index()
    total, of_word, of_label = (
        table.groupby(group + extra)["count"].transform("sum")
        for extra in ([], ["word"], ["label"])
    )
    table["lmi"] = table["count"] / total * np.log(table["count"] * total / (of_word * of_label))
    table["frequency"] = [frequencies[row.dataset].get(row.word, 0) for row in each(table)]
    order = [*group, "label", "lmi", "word"]
    return table.sort_values(order, ascending=[name != "lmi" for name in order], ignore_index=True)


def top_words(table: pd.DataFrame, most: int = TOP) -> pd.DataFrame:
    """Return the top words, without any that tie across the cut: nothing says which belong."""
    positive = table[table["lmi"] > 0]
    # Rounding keeps equal values tied when their terms were multiplied in another order.
    rounded = positive.assign(lmi=positive["lmi"].round(12))
    ranks = rounded.groupby([*CELL, "kind", "label"])["lmi"].rank("max", ascending=False)
    return positive[ranks <= most]


def crossover(table: pd.DataFrame) -> pd.DataFrame:
    """Count each label's top important words that are top uncertain words, and of which label."""
    rows = []
    for cell, part in top_words(table).groupby(CELL):
        important, uncertain = (part[part["kind"] == kind] for kind in KINDS)
        pairs = important.reset_index().merge(uncertain, on="word")
        same = pairs["label_x"] == pairs["label_y"]
        rows.append((*cell, len(important), pairs["index"][~same].nunique(), int(same.sum())))
    return pd.DataFrame(rows, columns=[*CELL, "important", "of_another_label", "of_the_same_label"])


def negations(words: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Tabulate the share of English negations in each kind, over explanations with both kinds."""
    marked = words.assign(negation=[bool(NEGATION.fullmatch(word)) for word in words["word"]])
    shares = marked.groupby([*CELL, "text_id", "kind"])["negation"].mean().unstack("kind")
    shares = shares.reindex(columns=KINDS).dropna().reset_index()
    rows = [
        (
            *names,
            *(mean_over_texts(part[kind], part)[0] for kind in KINDS),
            *mean_over_texts(part["uncertain"] - part["important"], part),
        )
        for names, part in shares.groupby(by)
    ]
    return pd.DataFrame(rows, columns=[*by, *KINDS, "difference", "low", "high"])
