"""Every method. The Python API, study.toml's keys, the work order and the manual follow this."""

from collections.abc import Iterable

from explain.methods.attention import last_attention
from explain.methods.gradient import gradient_times_input
from explain.methods.ig import integrated_gradients
from explain.methods.lime import lime
from explain.methods.loo import leave_one_out
from explain.methods.method import Method, Option
from explain.methods.random import random_scores
from explain.methods.shapley import ESTIMATORS, shapley, shapley_cost

# A backward pass takes about as long as two forward ones.
WITH_GRADIENT = 3
TYPICAL_WORDS, TYPICAL_IG_STEPS = 200, 100

_ROWS = (
    Method(
        "loo",
        "LOO",
        "Confidence minus the confidence without the word",
        leave_one_out,
        cost=lambda words: words,
    ),
    Method(
        "ss",
        "SS",
        "Its Shapley value. Scores sum to the confidence minus the empty text's",
        shapley,
        cost=shapley_cost,
        options=(
            Option("samples", 200, "`ss` is as accurate as this many permutations.", least=2),
            Option(
                "estimator",
                "regression",
                "For `ss`. `permutation` is the paper's own, and slower.",
                choices=ESTIMATORS,
            ),
        ),
        seeded=True,
    ),
    Method(
        "lime",
        "LIME",
        "Its weight in a sparse linear fit on random deletions, with the `lime` package's kernel "
        "and selection. Words outside the fit score 0",
        lime,
        cost=lambda words, samples, num_features: min(samples, 2**words) / 2,
        options=(
            Option(
                "samples",
                5000,
                "Deletions that `lime` tries.",
                least=2,
                study_key="lime_samples",
                study_least=10,
            ),
            Option("num_features", 10, "The most words that `lime` gives a score.", study_least=2),
        ),
        seeded=True,
    ),
    Method(
        "random",
        "Random",
        "The control: random words, with scores that mean nothing",
        random_scores,
        cost=lambda words: 0,
        seeded=True,
        control=True,
    ),
    Method(
        "gradient",
        "Gradient",
        "Its embedding times the gradient, by it, of the confidence",
        gradient_times_input,
        cost=lambda words: WITH_GRADIENT,
        needs="gradients",
    ),
    Method(
        "ig",
        "IG",
        "Integrated gradients of the confidence, from padding in place of every word",
        integrated_gradients,
        cost=lambda words, max_steps: WITH_GRADIENT * min(max_steps, TYPICAL_IG_STEPS),
        options=(
            Option("max_steps", 512, "The most steps that `ig` takes to meet its sum.", 2, 4096),
        ),
        needs="gradients",
    ),
    Method(
        "attention",
        "Attention",
        "The last layer's attention to it from the token that the head reads, averaged over heads",
        last_attention,
        cost=lambda words: 1,
        needs="attention",
        signed=False,
    ),
)
REGISTRY = {method.name: method for method in _ROWS}
LABELS = {method.name: method.label for method in _ROWS}


def working_order(names: Iterable[str]) -> list[str]:
    """Order methods cheapest first, so that a text fails early, and the copying control last."""

    def rank(name: str) -> tuple[bool, float]:
        method = REGISTRY[name]
        return method.control, method.cost(TYPICAL_WORDS, **method.settings({}))

    return sorted(names, key=rank)
