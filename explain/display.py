"""An explanation as highlighted text, and as bars."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from explain.text import PAIR_BREAK

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from explain.explanation import Explanation

BLUE, GREEN = "#1d5fbf", "#1b7a43"
_MARK = "color:#111;padding:0 .15em;border-radius:.2em;"
IMPORTANT = f"{_MARK}background:#d6e6ff;border-bottom:2px solid {BLUE}"
UNCERTAIN = f"{_MARK}background:#d3f2dd;border-bottom:2px dashed {GREEN}"
LONGEST_TICK = 24


def highlighted_html(explanation: "Explanation") -> str:
    styles = dict.fromkeys(explanation.important, IMPORTANT)
    styles |= dict.fromkeys(explanation.uncertain, UNCERTAIN)
    text, pieces, done = explanation.text, [], 0
    for word in sorted(styles):
        start, end = explanation.spans[word]
        pieces += [
            escape(text[done:start]),
            f'<mark style="{styles[word]}" title="{explanation.scores[word]:+.3g}">',
            f"{escape(text[start:end])}</mark>",
        ]
        done = end
    paragraphs = ("".join(pieces) + escape(text[done:])).replace(PAIR_BREAK, '</p><p dir="auto">')
    warning = f"<p><small>{escape(explanation.warning)}</small></p>" if explanation.warning else ""
    # The two classes keep a notebook from typesetting what lies between dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.8;overflow-wrap:anywhere">'
        f'<p dir="auto">{paragraphs}</p>'
        f"<p><small>{escape(_title(explanation))}; {explanation.confidence_after:.1%} without the "
        f'uncertain words. <span style="{IMPORTANT}">important</span> '
        f'<span style="{UNCERTAIN}">uncertain</span></small></p>{warning}</div>'
    )


def prose_html(explanation: "Explanation", prose: str) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero", {"breaks": True})
    parser.enable(["emphasis", "escape", "list", "newline", "backticks", "strikethrough"])
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" dir="auto">{parser.render(prose)}'
        f"<p><small>{escape(_title(explanation))}</small></p></div>"
    )


def plot_scores(explanation: "Explanation", top: int, ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt

    scores, words = np.array(explanation.scores), explanation.words
    strongest = np.argsort(-np.abs(scores), kind="stable")[:top].tolist()
    rows = sorted({*strongest, *explanation.important, *explanation.uncertain})
    rows.sort(key=scores.__getitem__)
    if ax is None:
        _, ax = plt.subplots(figsize=(6, 1.2 + 0.28 * len(rows)), layout="constrained")
    errors = explanation.std_errors
    ax.barh(
        range(len(rows)),
        scores[rows],
        xerr=None if errors is None else 1.96 * np.array(errors)[rows],
        color=[BLUE if scores[row] > 0 else GREEN for row in rows],
    )
    ticks = [_shortened(words[row]) for row in rows]
    ax.set_yticks(range(len(rows)), ticks, parse_math=False)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_xlabel("score" if errors is None else "score ± 1.96 standard errors")
    ax.set_title(_title(explanation), parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _shortened(word: str) -> str:
    return word if len(word) <= LONGEST_TICK else f"{word[: LONGEST_TICK - 1]}…"


def _title(explanation: "Explanation") -> str:
    prediction = explanation.predicted_label
    if explanation.confidence is not None:
        prediction += f", {explanation.confidence:.1%}"
    if explanation.explained_label == explanation.predicted_label:
        return f"{explanation.method}: {prediction}"
    return f"{explanation.method} for {explanation.target}; predicted: {prediction}"
