"""How a heatmap and bars turn an explanation's scores into what people see."""

from collections.abc import Sequence

BARS = 10
#: The least share of the largest score that earns each of a heatmap's three strengths.
STRENGTHS = (0.1, 0.35, 0.65)


def heatmap_strengths(scores: Sequence[float]) -> dict[int, int]:
    """Map each shaded word's index to its strength, 1 to 3, negative if it is against the label.

    The strongest word comes first.
    """
    return {
        word: strength if share > 0 else -strength
        for word, share in _strongest_first(scores)
        if (strength := sum(abs(share) >= least for least in STRENGTHS))
    }


def bar_lengths(scores: Sequence[float]) -> dict[int, int]:
    """Map the strongest words' indices to their bars' lengths, negative if against the label.

    A length is a percentage of the longest bar, which comes first.
    """
    return {
        word: max(round(abs(share) * 100), 1) * (1 if share > 0 else -1)
        for word, share in _strongest_first(scores)[:BARS]
    }


def _strongest_first(scores: Sequence[float]) -> list[tuple[int, float]]:
    """Pair the index of each word that scores with its score, as a share of the largest."""
    largest = max(map(abs, scores))
    shares = [(word, score / largest) for word, score in enumerate(scores) if score]
    return sorted(shares, key=lambda pair: -abs(pair[1]))
