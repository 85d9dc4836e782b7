"""Every word of the text, shaded by its score."""

from protocols.display import Display
from protocols.records import Record, strongest_first

#: The least share of the largest score that earns each of the three strengths.
STRENGTHS = (0.1, 0.35, 0.65)


class Heatmap(Display):
    description = "scores as a heatmap"
    shades_text = True

    def shading(self, record: Record) -> dict[int, str]:
        return {
            word: f"{'important' if share > 0 else 'uncertain'} strength-{strength}"
            for word, share in strongest_first(record)
            if (strength := sum(abs(share) >= least for least in STRENGTHS))
        }
