"""The names that every table shares."""

from collections.abc import Iterable, Sequence

QUESTIONS = ["q1", "q2", "q3", "q4", "q5"]
SCORED = ["q1", "q3"]
OPTIONS: dict[str, Sequence[int] | Sequence[str]] = {
    "q2": (1, 2, 3, 4, 5),
    "q3": ("yes", "no"),
    "q4": (1, 2, 3),
    "q5": ("label", "uncertainty", "both"),
}
CELL = ["model", "dataset", "method"]
ITEM = [*CELL, "text_id"]
CONTROL = "random"
POOLED = "all"
#: What a published archive holds in place of a free-text answer, an address or a code.
WITHHELD = "[withheld]"
#: How reports print the built-in methods. Any other method goes by its own name.
METHOD_NAMES = {"loo": "LOO", "ss": "SS", "lime": "LIME", CONTROL: "Random"}
METHOD_NAMES |= {"gradient": "Gradient", "ig": "IG", "attention": "Attention"}
METHOD_NAMES |= {name: name.title() for name in ("justification", "counterfactual", "similar")}
#: What a paper's reader must be told of each name. Each text follows the name in a sentence.
METHOD_MEANINGS = {
    "loo": "(leave-one-out) scores a word by the confidence that is lost when it alone is deleted",
    "ss": "(sampling Shapley) scores a word by its Shapley value for the model’s confidence",
    "lime": "scores a word by its weight in a sparse linear fit to random deletions",
    CONTROL: "is a control, which picks words by chance",
    "gradient": "scores a word by its embedding times the gradient of the confidence",
    "ig": "scores a word by integrated gradients of the confidence",
    "attention": "scores a word by the last layer’s attention to it",
    "justification": "is the model’s own reason for its label",
    "counterfactual": "strikes out words so that the model’s label changes",
    "similar": "shows the nearest labelled texts",
}


def in_order(methods: Iterable[str]) -> list[str]:
    """Sort methods: `loo`, `ss` and `lime`, then others by name, then the control."""
    rank = {"loo": 0, "ss": 1, "lime": 2, CONTROL: 4}
    return sorted(set(methods), key=lambda method: (rank.get(method, 3), method))
