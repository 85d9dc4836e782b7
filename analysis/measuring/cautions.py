"""Sentences on what may mislead in the splits, the effects and the means of an analysis."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from analysis.measuring.attrition import FEWEST_LOST, is_uneven
from analysis.measuring.comparisons import Comparison
from analysis.measuring.effects import Cell
from analysis.measuring.measures import Measure
from analysis.measuring.results import Results
from analysis.measuring.splits import MOST_VALUES, is_of_the_text
from protocols import Protocol
from protocols.values import question_of

#: Both in median absolute deviations: how far the mean is from the median, and one answer is.
PULLED, FAR = 2, 10
MOST_NAMED = 6


def cautions(results: Results) -> list[str]:
    """List every caution, a sentence or two each."""
    return [
        *several_primaries(results),
        *empty_cells(results.tests, results.protocol),
        *on_splits(results),
        *unanswered(results),
        *abstentions(results.found),
        *pulled_means(results),
        *failed_chats(results),
    ]


def several_primaries(results: Results) -> Iterator[str]:
    primary = results.protocol.analysis.primary
    if primary and primary.effect and not any(c.test.primary for c in results.tests):
        yield (
            f"The primary comparison must be one contrast, but {' × '.join(primary.effect)} has "
            "several in these answers, so all are under Holm’s correction. Name two levels with "
            "`first` and `second`."
        )


def empty_cells(comparisons: Sequence[Comparison], protocol: Protocol) -> Iterator[str]:
    """Name the cells that leave comparisons without an estimate, once for each question."""
    found: dict[tuple[str, str], list[Comparison]] = {}
    for c in comparisons:
        if not c.samples:
            places = joined(list(dict.fromkeys(cell_name(protocol, cell) for cell in c.empty)))
            found.setdefault((c.test.question, places), []).append(c)
    for (question, places), missing in found.items():
        measures = joined(list(dict.fromkeys(c.test.measure for c in missing)))
        what = joined(list(dict.fromkeys(contrast_name(c) for c in missing)))
        reason = f"there is an empty cell, with no answers that count, in {places}"
        if not places:
            reason = "the answers do not have both of its sides"
        on = f" of “{question}”" if question else ""
        yield f"There is no estimate for {what} on {measures}{on}: {reason}."


def contrast_name(comparison: Comparison) -> str:
    test = comparison.test
    if test.effect:
        return f"the effect of {' × '.join(test.effect)}"
    return f"“{test.first}” against “{test.second}”"


def cell_name(protocol: Protocol, cell: Cell) -> str:
    values = " and ".join(f"{split} is “{value}”" for split, value in cell.values)
    return condition_name(protocol, cell.condition) + (f" where {values}" if values else "")


def condition_name(protocol: Protocol, condition: str) -> str:
    return f"“{protocol.condition(condition).title or condition}”" if condition else "everyone"


def on_splits(results: Results) -> Iterator[str]:
    for split in results.protocol.analysis.by:
        if count := results.splits.too_fine.get(split):
            yield (
                f"The split {split} has {count:,} values, and the most is {MOST_VALUES}, so it is "
                "left out. trials.csv has them."
            )
        elif not results.splits.values[split]:
            yield f"No answer has a value of the split {split}, so it is left out."
        elif not is_of_the_text(split):
            yield (
                f"People chose {split} themselves, after assignment, so a difference by it does "
                "not show a cause: those who chose differently may differ in other ways."
            )


def unanswered(results: Results) -> Iterator[str]:
    """Warn where conditions differ in the answers that timed out, or that were skipped."""
    protocol, rows = results.protocol, results.rows
    if not rows["answer"].eq("").any():
        return
    names = rows["question"].map({name: question_of(name) for name in rows["question"].unique()})
    table = rows[["phase", "condition", "trial"]].assign(
        question=names, is_empty=rows["answer"].eq(""), is_late=rows.get("timed_out", "") == "true"
    )
    trials = table.groupby(["phase", "question", "condition", "trial"], sort=False).all()
    lost = pd.DataFrame({"late": trials["is_empty"] & trials["is_late"]})
    lost["skipped"] = trials["is_empty"] & ~trials["is_late"]
    for (_, name), part in lost.groupby(["phase", "question"], sort=False):
        if protocol.questions[str(name)].is_free_text:
            continue
        by_condition = part.groupby("condition", sort=False)
        asked = by_condition.size()
        for kind, verb in {"late": "timed out", "skipped": "were skipped"}.items():
            missing = by_condition[kind].sum()
            order = (missing / asked).sort_values(ascending=False, kind="stable").index
            counts = [
                f"{missing[c]:,} of {asked[c]:,} in {condition_name(protocol, c)}" for c in order
            ]
            if is_uneven(missing, asked):
                yield (
                    f"Conditions differ in how many answers to “{name}” {verb}: {joined(counts)}. "
                    "Those are left out, so the answers that remain may differ too, which can "
                    "pass for an effect."
                )
            elif missing.sum() >= max(FEWEST_LOST, asked.sum() / 2):
                yield (
                    f"Of {asked.sum():,} answers to “{name}”, {missing.sum():,} {verb}. Its "
                    "figures describe only the rest."
                )


def failed_chats(results: Results) -> Iterator[str]:
    rows = results.rows
    for name in results.protocol.conversations() if "chat_failed" in rows else ():
        flags = rows.loc[rows["question"].eq(name), "chat_failed"]
        if failed := flags.eq("true").sum():
            yield (
                f"In {failed:,} of the {len(flags):,} trials of “{name}”, the model failed or the "
                "person went on without its reply. They are analysed with the rest, and "
                "`chat_failed` marks them in the answers."
            )


def abstentions(measures: Sequence[Measure]) -> Iterator[str]:
    left_out = {m.condition: len(m.unadvised) for m in measures if m.unadvised is not None}
    if count := sum(left_out.values()):
        trials = "1 trial" if count == 1 else f"{count:,} trials"
        yield f"Reliance leaves out {trials} in which the model abstained, and gave no advice."


def pulled_means(results: Results) -> Iterator[str]:
    """Warn where a few extreme numbers carry a mean, naming the worst condition of a question."""
    protocol, tested = results.protocol, {c.test.subject for c in results.tests}
    worst: dict[tuple[str, str, str], tuple[float, str]] = {}
    for m in results.found:
        is_typed = m.name == "mean" and not protocol.questions[question_of(m.question)].is_rating
        if not (is_typed or (m.name == "seconds" and m.subject in tested)):
            continue
        values = m.samples[0].totals
        middle = float(np.median(values))
        gaps = np.abs(values - middle)
        usual = float(np.median(gaps)) or max(abs(middle), 1)
        pull = abs(m.value - middle) / usual
        if pull > worst.get(m.subject, (PULLED,))[0] and gaps.max() > FAR * usual:
            what = "time on" if m.name == "seconds" else "answer to"
            where = f" in {condition_name(protocol, m.condition)}" if m.condition else ""
            sentence = (
                f"The mean {what} “{m.question}”{where} is {plain(m.value)}, but its median is "
                f"{plain(middle)}: extreme values, such as {plain(values[gaps.argmax()])}, pull "
                "the mean. Check them before you report it."
            )
            worst[m.subject] = pull, sentence
    yield from (sentence for _, sentence in worst.values())


def plain(number: float) -> str:
    return f"{number:,.2f}".rstrip("0").removesuffix(".")


def joined(names: Sequence[str]) -> str:
    shown = list(names)
    if len(shown) > MOST_NAMED:
        shown[MOST_NAMED - 1 :] = [f"{len(shown) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
