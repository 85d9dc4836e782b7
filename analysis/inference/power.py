"""The power of a design, in closed form, before any money is spent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import inf, sqrt
from statistics import NormalDist

from scipy.special import stdtr, stdtrit

from analysis.inference.jackknife import ALPHA

# Standard deviations of the assumed effects, in log odds.
TEXT, TEXT_BY_METHOD, PERSON, PERSON_BY_METHOD = 1.0, 0.6, 0.6, 0.3
# A normal curve with a standard deviation of 1.7 is within 0.01 of the logistic everywhere.
LATENT_VARIANCE = 1.7**2 + TEXT**2 + TEXT_BY_METHOD**2 + PERSON**2 + PERSON_BY_METHOD**2
#: The assumed standard deviation of the logarithm of a time.
SKEW = 0.8
BUSIEST = 10
NORMAL = NormalDist()


@dataclass(frozen=True)
class Overlap:
    """For one annotation of a method: how many others share its text, or its person."""

    same_method: float
    other_method: float


@dataclass(frozen=True)
class Design:
    per_method: float
    text: Overlap
    person: Overlap
    clusters: float
    pooled: int = 0
    """If not 0, the comparison is of Q3 with Q1, over this many methods."""


def power(
    effect: float,
    *,
    texts: int,
    methods: int,
    raters: int,
    crossed: bool,
    models: int = 1,
    items_per_person: float | None = None,
    participants: int | None = None,
    baseline: float = 0.7,
    alpha: float = ALPHA,
    questions_over: int = 0,
) -> float:
    """Return the chance of finding one method's accuracy `effect` above another's `baseline`.

    `texts` counts distinct texts over all datasets; each is explained for `models` models. Give
    `items_per_person` for equal sittings balanced over methods, or `participants` for open work
    where ten people do half. With one method, the comparison is Q3 against Q1; so it is with
    `questions_over`, which says how many of the methods are pooled.
    """
    if not (0 < baseline < 1 and 0 < baseline + effect < 1):
        raise ValueError("baseline, and baseline + effect, must lie between 0 and 1")
    workload = items_per_person, participants
    design = laid_out(texts, methods, raters, crossed, models, *workload, questions_over)
    return chance(design, baseline, effect, alpha)


def detectable_effect(
    *,
    texts: int,
    methods: int,
    raters: int,
    crossed: bool,
    models: int = 1,
    items_per_person: float | None = None,
    participants: int | None = None,
    baseline: float = 0.7,
    power: float = 0.8,
    alpha: float = ALPHA,
    questions_over: int = 0,
) -> float:
    """Return the smallest gain, as a fraction of 1, found with this `power`; `math.inf` if none is.

    The design is described as for `analysis.power`.

    >>> round(detectable_effect(texts=90, methods=2, raters=5, crossed=True, participants=60), 3)
    0.091
    """
    if not (0 < baseline < 1 and 0 < power < 1):
        raise ValueError("baseline and power must lie between 0 and 1")
    workload = items_per_person, participants
    design = laid_out(texts, methods, raters, crossed, models, *workload, questions_over)
    largest = (1 - baseline) * (1 - 1e-6)
    return smallest_effect(lambda effect: chance(design, baseline, effect, alpha), power, largest)


def smallest_effect(power_at: Callable[[float], float], power: float, largest: float) -> float:
    """Find by bisection the least effect with this power; `math.inf` if `largest` lacks it."""
    low, high = 0.0, largest
    if power_at(high) < power:
        return inf
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (low, middle) if power_at(middle) >= power else (middle, high)
    return high


def t_power(effect: float, true: float, tested: float, df: float, alpha: float) -> float:
    """Return a two-sided t test's power, given the `true` standard error and the `tested` one."""
    margin = stdtrit(df, 1 - alpha / 2) * tested
    return float(stdtr(df, (effect - margin) / true) + stdtr(df, (-effect - margin) / true))


def expected_variance(row: float, text: float, person: float, texts: float, people: float) -> float:
    """Return the mean of the jackknife's variance, which drops a negative `text` or `person` part.

    Each part is estimated with noise, so one near 0 adds to the variance on average.
    """

    def kept(part: float, clusters: float) -> float:
        noise = (row + part) * sqrt(2 / (clusters - 1))
        return part * NORMAL.cdf(part / noise) + noise * NORMAL.pdf(part / noise)

    return row + kept(text, texts) + kept(person, people)


def equivalence_power(margin: float, true: float, tested: float, df: float, alpha: float) -> float:
    """Return the power of two one-sided tests against `margin`, where there is no difference."""
    room = margin - stdtrit(df, 1 - alpha) * tested
    return max(float(2 * stdtr(df, room / true) - 1), 0)


def laid_out(
    texts: int,
    methods: int,
    raters: int,
    crossed: bool,
    models: int,
    items_per_person: float | None,
    participants: int | None,
    questions_over: int = 0,
) -> Design:
    workload = participants if items_per_person is None else items_per_person
    if workload is None or (items_per_person is not None and participants is not None):
        raise ValueError("give either items_per_person or participants")
    if min(texts, methods, raters, models, workload) < 1:
        raise ValueError("texts, methods, raters, models and the workload must be at least 1")
    if not 0 <= questions_over <= methods:
        raise ValueError("questions_over must lie between 0 and methods")
    per_text = models * raters * (methods if crossed else 1)
    total = texts * per_text
    # A split design turns a text to the next method from one model to the next.
    items = spread(per_text / raters, methods)
    text = Overlap((items.same_method + 1) * raters - 1, items.other_method * raters)
    if items_per_person is None:
        people = min(max(workload, per_text), total)
        others = total * concentration(people, texts, total) - 1
        person = Overlap(others / methods, others / methods)
    else:
        # Nobody sees a text twice.
        load = min(workload, texts)
        people, person = total / load, spread(load, methods)
    turns = methods if crossed else min(models, methods)
    if pooled := questions_over or int(methods == 1):
        shown = min(texts, texts * (turns + pooled - 1) / methods)
        return Design(total * pooled / methods, text, person, min(shown, people), pooled)
    shown, either = (texts * count / methods for count in (turns, turns + 1))
    compared = min(texts, either, people) if shown >= 2 else 0
    return Design(total / methods, text, person, compared)


def spread(count: float, methods: int) -> Overlap:
    """Deal `count` things as evenly as possible among the methods."""
    each, spare = divmod(count, methods)
    same = (spare * (each + 1) ** 2 + (methods - spare) * each**2) / count
    return Overlap(same - 1, (count - same) / max(methods - 1, 1))


def concentration(people: float, texts: int, total: int) -> float:
    """Sum the squared shares of the work, when ten people do half of it, or every text."""
    if people <= 2 * BUSIEST:
        return 1 / people
    busy = min(0.5, BUSIEST * texts / total, 1 - (people - BUSIEST) / total)
    return busy**2 / BUSIEST + (1 - busy) ** 2 / (people - BUSIEST)


def chance(design: Design, baseline: float, effect: float, alpha: float) -> float:
    if not 0 < alpha < 1:
        raise ValueError("alpha must lie between 0 and 1")
    if design.clusters < 2:
        return 0.0
    a, b = baseline, baseline + effect

    def shared(overlap: Overlap, main: float, by_method: float) -> float:
        within = sum(covariance(p, p, main**2 + by_method**2) for p in (a, b))
        if design.pooled:
            # A text or a person that is good for Q1 is not assumed to be good for Q3.
            across = (design.pooled - 1) * sum(covariance(p, p, main**2) for p in (a, b))
            return overlap.same_method * within + overlap.other_method * across
        return overlap.same_method * within - 2 * overlap.other_method * covariance(a, b, main**2)

    row = a * (1 - a) + b * (1 - b)
    text = shared(design.text, TEXT, TEXT_BY_METHOD)
    person = shared(design.person, PERSON, PERSON_BY_METHOD)
    # The test uses the jackknife's variance, which is never below either one-way variance.
    tested = sqrt((row + max(text + person, text, person)) / design.per_method)
    true = sqrt((row + text + person) / design.per_method)
    return t_power(effect, true, tested, design.clusters - 1, alpha)


@lru_cache(maxsize=256)
def covariance(p: float, q: float, shared_variance: float) -> float:
    """Return the covariance of two marks with these accuracies and shared variance (Mehler)."""
    x, y, rho = NORMAL.inv_cdf(p), NORMAL.inv_cdf(q), shared_variance / LATENT_VARIANCE
    return NORMAL.pdf(x) * NORMAL.pdf(y) * (rho + rho**2 * x * y / 2)
