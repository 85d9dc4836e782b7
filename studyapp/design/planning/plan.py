"""What `plan` prints: the size of a study, and whether it can answer its own question."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from explain import Record
from hits import money
from protocols import confidence_rises
from studyapp.design.draft import draft_design
from studyapp.design.planning import sizing
from studyapp.design.planning.detection import power_rows, power_warnings, what_the_table_has
from studyapp.design.planning.sizing import FEWEST_CLUSTERS, Size
from studyapp.design.planning.summary import design_rows, money_rows
from studyapp.design.planning.supply import most_examples
from studyapp.design.terms import Terms
from studyapp.design.text_warnings import text_warnings
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.jobs.explaining import (
    check_protocol,
    estimate_seconds,
    estimate_usage,
    load_explanations,
)
from studyapp.words import aligned, count, duration

#: When one constant answer is right this often, accuracy has no room to show anything.
LOPSIDED = 0.85
#: Prolific's floor, in cents, as a yardstick where a platform has none.
LOW_HOURLY_PAY = {"USD": 800, "GBP": 600}


@dataclass(frozen=True)
class Plan:
    size: Size
    #: Empty until `explain` has finished.
    records: Sequence[Record]
    text_warnings: Sequence[str] = ()


def make_plan(study: Study) -> Plan:
    check_protocol(study)
    try:
        records = load_explanations(study)
    except ValueError:
        # Planning comes before explaining, and again after each change to the study file.
        if study.explanations.exists() and not study.file.models:
            raise
        return plan_from_file(study)
    # Drafting gives the same refusals and warnings here as at `preview` and `publish`.
    of_texts = text_warnings(study, draft_design(study)) if study.protocol else []
    size = replace(sizing.size_from_records(study, records), supply=most_examples(study))
    return Plan(size, records, of_texts)


def plan_from_file(study: Study) -> Plan:
    size = replace(sizing.size_from_file(study), supply=most_examples(study))
    wanted, most = study.file.explain.examples, size.most_examples
    if size.supply is None or wanted <= size.supply:
        return Plan(size, [])
    shortage = f"[explain] examples is {wanted:,}, but {what_the_table_has(size)}"
    if not most:
        raise StudyError(f"{study.toml}: {shortage}, and a sitting takes {size.step}. Add texts.")
    warning = f"{shortage}, so this plan is for {most:,}. Add texts, or set examples = {most}."
    return Plan(size.changed(most), [], [warning])


def time_to_explain(study: Study) -> str:
    with suppress(ValueError):
        if (seconds := estimate_seconds(study)) is not None:
            return f"about {duration(seconds)} on this machine"
    return "not known until the texts and models can be loaded"


def explaining_rows(study: Study) -> list[tuple[str, str]]:
    models = study.file.predictors
    if not any(model.endpoint for model in models.values()):
        return [("Explaining", time_to_explain(study))]
    rows = [("Explaining", "as fast as the server answers")]
    if not all(model.endpoint or model.columns for model in models.values()):
        rows = [("Explaining", f"{time_to_explain(study)}, and the server's time")]
    try:
        usages = estimate_usage(study)
    except ValueError as error:
        return [*rows, ("Requests", f"not known yet: {error}")]
    for name, usage in usages.items():
        over = ""
        if usage.requests > (most := models[name].max_requests):
            over = f"; one run stops at max_requests = {most:,}"
        tokens = f"{usage.tokens_read:,.0f} tokens in and up to {usage.tokens_written:,.0f} out"
        rows.append(("Requests", f"about {usage.requests:,.0f} to {name}, with {tokens}{over}"))
    return rows


def overview(study: Study, plan: Plan) -> str:
    size, measured = plan.size, plan.size.terms.at_measured_pace()
    people = f"at least {size.fewest_people:,}"
    if size.likely_people > size.fewest_people:
        people += f"; {size.likely_people:,} are assumed below"
    return aligned(
        [
            ("Texts", f"{size.texts:,}, in {count(len(size.grids), 'dataset')}"),
            *design_rows(measured, size.items),
            ("People", people),
            *pace_rows(size.terms),
            *money_rows(measured),
            *([("Explaining", "done")] if plan.records else explaining_rows(study)),
            *power_rows(size),
        ]
    )


def pace_rows(terms: Terms) -> list[tuple[str, str]]:
    if (measured := terms.at_measured_pace()) is terms:
        return []
    seconds = count(measured.rules.design.seconds_per_item, "second")
    return [("Time", f"{seconds} an item, the pilot's median, for the minutes and hourly pay here")]


def pace_warnings(terms: Terms) -> Iterator[str]:
    if (measured := terms.at_measured_pace()).minutes != terms.minutes:
        yield (
            f"participants are told {count(terms.minutes, 'minute')}, but at the pilot's pace a "
            f"sitting takes {measured.minutes:,}. To tell them that, set [design] seconds_per_item "
            f"= {measured.rules.design.seconds_per_item}."
        )


def five_questions_warnings(study: Study, plan: Plan) -> Iterator[str]:
    methods = {record.method for record in plan.records} or set(study.file.explain.methods)
    yield from lopsided_keys(plan.records)
    if "random" not in methods:
        yield (
            "there is no control. Deleting uncertain words nearly always raises confidence, so "
            'always answering yes wins Q3. Add "random" to [explain] methods.'
        )
    if len(methods) == 1:
        yield "with one method, nothing says whether it helps more than another."


def warnings(study: Study, plan: Plan) -> Iterator[str]:
    size, rules = plan.size, plan.size.rules
    if size.terms.has_annotations:
        yield from five_questions_warnings(study, plan)
    yield from plan.text_warnings
    yield from power_warnings(size)
    protocol = size.terms.protocol
    if protocol.markdown and not protocol.markdown_columns & set(protocol.columns):
        yield (
            "no screen shows a column that `markdown` names, so it changes only the prompts. "
            "The text itself is never drawn as Markdown."
        )
    if size.fewest_clusters < FEWEST_CLUSTERS:
        yield f"intervals are unreliable with under {FEWEST_CLUSTERS} texts or people."
    if rules.design.raters == 1 and size.measures_agreement:
        yield "with one rater, agreement cannot be measured."
    if 0 < rules.design.attention_checks < rules.exclusions.failed_checks:
        yield "[exclusions] failed_checks is above [design] attention_checks, so it never applies."
    if size.terms.cost_with_pilots() > rules.pay.budget:
        yield "the cost is over [pay] budget, so `publish` will refuse."
    yield from pace_warnings(size.terms)
    if size.terms.at_measured_pace().hourly_pay < (
        floor := LOW_HOURLY_PAY.get(rules.pay.currency, 0)
    ):
        yield f"the pay is under Prolific's floor of {money(floor, rules.pay.currency)} an hour."


def lopsided_keys(records: Sequence[Record]) -> Iterator[str]:
    for method in sorted({r.method for r in records if r.method} - {"random"}):
        rises = [
            confidence_rises(r.confidence, r.confidence_after)
            for r in records
            if r.method == method
        ]
        if (share := sum(rises) / len(rises)) >= LOPSIDED:
            yield (
                f"Q3's key is yes for {share:.0%} of {method}'s items, so its accuracy measures "
                "only how readily people say yes. Read it against a `random` arm's yes-rate."
            )
    for dataset in sorted({record.dataset for record in records}):
        labels = Counter(r.predicted_label for r in records if r.dataset == dataset)
        label, number = labels.most_common(1)[0]
        if (share := number / labels.total()) >= LOPSIDED:
            yield (
                f"Q1's key is {label!r} for {share:.0%} of {dataset}'s items, so a constant answer "
                "wins it. Set [explain] stratify = true."
            )
