"""Every method. The Python API, study.toml's keys, the work order and the manual follow this."""

from collections.abc import Iterable
from typing import Any

from explain import arguments
from explain.methods.attention import last_attention
from explain.methods.counterfactual import counterfactual
from explain.methods.gradient import gradient_times_input
from explain.methods.ig import integrated_gradients
from explain.methods.justification import REQUEST, justification
from explain.methods.lime import lime
from explain.methods.loo import leave_one_out
from explain.methods.method import Method, Option
from explain.methods.random import random_scores
from explain.methods.shapley import ESTIMATORS, shapley, shapley_cost
from explain.methods.similar import similar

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
    Method(
        "justification",
        "Justification",
        "The model's own reason for the label that it gave",
        justification,
        # Writing a token takes about as long as reading ten.
        cost=lambda words, justification_tokens, **_: 1 + 5 * justification_tokens / words,
        options=(
            Option(
                "justification_prompt",
                REQUEST,
                "What `justification` asks, after the model's `prompt`.",
            ),
            Option("prompts", {}, "Other requests by name, for the methods `justification:NAME`."),
            Option("justification_tokens", 300, "A longer reason is cut.", most=4096),
        ),
        needs="prompt",
        in_prose=True,
        variants=("prompts", "justification_prompt"),
    ),
    Method(
        "counterfactual",
        "Counterfactual",
        "The text with the fewest words struck out that changes the label, and the new label",
        counterfactual,
        cost=lambda words, max_deleted, max_tries: min(max_tries, 2**words),
        options=(
            Option("max_deleted", 10, "The most words that `counterfactual` strikes out."),
            Option("max_tries", 2000, "The most deletions that it tries on a text."),
        ),
        in_prose=True,
    ),
    Method(
        "similar",
        "Similar",
        "The nearest labelled texts, each with its label",
        similar,
        cost=lambda words, neighbours: 1,
        options=(Option("neighbours", 3, "The texts that `similar` lists.", most=10),),
        in_prose=True,
        needs_labelled=True,
    ),
)
REGISTRY = {method.name: method for method in _ROWS}
LABELS = {method.name: method.label for method in _ROWS}
#: The methods that give each word a score.
SCORING = tuple(method.name for method in _ROWS if not method.in_prose)


def row_of(name: str) -> Method:
    """Return the row of a method, or of one of its variants, such as `justification:hedged`."""
    base, _, variant = str(name).partition(":")
    if variant and base in REGISTRY and REGISTRY[base].variants:
        return REGISTRY[base]
    return REGISTRY[arguments.one_of("method", name, tuple(REGISTRY))]


def settings_of(name: str, given: dict[str, Any]) -> dict[str, Any]:
    """Return the checked options of the method or variant `name`, from among those `given`."""
    return row_of(name).settings(given, name.partition(":")[2])


def working_order(names: Iterable[str]) -> list[str]:
    """Order methods cheapest first, so that a text fails early, and the copying control last."""

    def rank(name: str) -> tuple[bool, float]:
        method = row_of(name)
        return method.control, method.cost(TYPICAL_WORDS, **method.settings({}))

    return sorted(names, key=rank)
