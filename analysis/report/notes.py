"""What a reader must know before trusting an experiment's findings."""

from collections.abc import Iterator

import pandas as pd

from analysis.facts import Preregistration, StudyFacts
from analysis.inference.jackknife import ALPHA, FEW_CLUSTERS
from analysis.measuring.attrition import as_assigned, attrition, is_uneven
from analysis.measuring.cautions import cautions
from analysis.measuring.planned import primary_of
from analysis.measuring.results import Results
from analysis.paper import notes as paper_notes
from analysis.paper.tables import Tables
from analysis.rendering.wording import counted, each, listed, percent
from analysis.report.wording import TITLES, in_prose, kind_of, question_name
from protocols import Protocol, shown_facts
from protocols.analysis_plan import ONLY_IF_DECLARED
from protocols.values import question_of

ONE_SIDED_KEY = 0.9


def notes(results: Results, paper: Tables | None, study: StudyFacts, declared: bool) -> list[str]:
    everything, rows = results.everything, results.rows
    found = [*against_preregistration(study.preregistration), *study.interim_looks]
    if 0 < (simulated := everything["simulated"].sum()) < len(everything):
        found.append(f"{simulated:,} of the {len(everything):,} answers are simulated.")
    if rows.empty:
        return [*found, "Every answer is excluded or unscored, so there are no results."]
    if excluded := everything["excluded"].sum():
        adds_up = len(everything) - excluded == rows["answer"].ne("").sum()
        counting = "" if adds_up else ", counting any that are empty or not scored"
        found.append(f"Excluded: {excluded:,} of {len(everything):,} answers{counting}.")
    measures, questions = results.measures, results.protocol.questions
    describes = measures["question"].isin([name for name, q in questions.items() if q.describe])
    with_text = rows[rows["text_id"].ne("")]
    return [
        *found,
        *plan(results, declared),
        *null_results(results),
        *chosen_texts(results, study),
        *losses(results, study),
        *sizes(measures[~(measures["measure"].isin(ONLY_IF_DECLARED) | describes)]),
        *dominance(with_text),
        *easy_keys(paper.accuracy if paper else results.measures, results.protocol),
        *keys(results),
        *design(results),
        *gaps(results),
        *cautions(results),
        *(paper_notes.notes(paper) if paper else ()),
    ]


def plan(results: Results, declared: bool) -> Iterator[str]:
    primary, comparisons = primary_of(results.protocol), results.comparisons
    if primary is None:
        corrected = " Every comparison is under Holm’s correction." if len(comparisons) else ""
        yield f"No primary comparison was declared.{corrected}"
    elif primary.effect and not comparisons["primary"].any():
        return
    elif not comparisons["primary"].any():
        sides = f" of {primary.first} with {primary.second}" if primary.first else ""
        yield f"The primary comparison{sides} cannot be made: a side has no such answers."
    elif results.protocol.analysis.primary is None:
        yield "No primary comparison was declared. Q3 against Q1 stands in, with its p uncorrected."
    elif not declared:
        yield (
            "The main comparison was not declared before the answers were collected, and its p is "
            "not corrected. Read it as exploratory."
        )


def null_results(results: Results) -> Iterator[str]:
    table = results.comparisons
    is_null = table["p"].ge(ALPHA) & table["margin"].isna()
    if results.protocol.analysis.secondary is not None and is_null.any():
        yield (
            "“No detectable difference” is not evidence of none: the interval shows what remains "
            "possible."
        )


def chosen_texts(results: Results, study: StudyFacts) -> Iterator[str]:
    if study.materials.sets_accuracy and results.measures["model_accuracy"].notna().any():
        yield (
            "The texts were chosen by whether the model gets them right, so neither its accuracy "
            "here nor people’s is what the whole dataset would give."
        )


def losses(results: Results, study: StudyFacts) -> Iterator[str]:
    protocol = results.protocol
    if len(protocol.groups) < 2:
        return
    table = attrition(*as_assigned(results.everything, results.conditions, results.protocol), study)
    for column, what in {"dropped_out": "Drop-out", "excluded": "Exclusion"}.items():
        if is_uneven(table[column], table["started"]):
            counts = [
                f"{getattr(r, column):,} of {r.started:,} in {in_prose(protocol, r.condition)}"
                for r in each(table)
            ]
            yield (
                f"{what} differs between conditions: {listed(counts, len(counts))}. The people "
                "who remain may differ too, which can pass for an effect."
            )


def sizes(measures: pd.DataFrame) -> Iterator[str]:
    fewest = measures[["participants", "texts"]].astype(float).min(axis="columns")

    def named(part: pd.DataFrame) -> str:
        if len(part) == len(measures):
            return "every measure"
        names = [
            f"{TITLES.get(r.measure) if kind_of(r.measure) == 'reliance' else kind_of(r.measure)}"
            f" of “{r.question}”"
            for r in each(part)
        ]
        return listed(list(dict.fromkeys(names)), 8)

    if len(few := measures[fewest.between(2, FEW_CLUSTERS - 1)]):
        yield (
            f"Intervals are rough for {named(few)}: in some condition, fewer than {FEW_CLUSTERS} "
            f"texts or participants (as few as {fewest[few.index].min():.0f}) are behind them."
        )
    if len(single := measures[measures["low"].isna()]):
        yield (
            f"An interval is missing for {named(single)}: there are too few texts or participants, "
            "or the answers do not vary."
        )


def easy_keys(accuracies: pd.DataFrame, protocol: Protocol) -> Iterator[str]:
    easy = accuracies[accuracies["baseline"] >= ONE_SIDED_KEY]
    for question, baselines in easy.groupby("question", sort=False)["baseline"]:
        yield (
            f"A constant answer nearly wins {question_name(protocol, str(question))}: it scores up "
            f"to {percent(baselines.max())}. High accuracy there is no sign of understanding."
        )


def keys(results: Results) -> Iterator[str]:
    protocol, rows = results.protocol, results.rows
    for name, asked in protocol.questions.items():
        own = rows[rows["question"].eq(name)] if asked.key else rows.head(0)
        if asked.key == "confidence_rises":
            items = own.drop_duplicates(["text", "model", "condition"])
            yield from confidence_ties(items, question_name(protocol, name))
        if unkeyed := (own["key"].eq("") & own["answer"].ne("")).sum():
            yield (
                f"The key is empty for {counted(unkeyed, 'answer')} to "
                f"{question_name(protocol, name)}, which accuracy leaves out."
            )


def design(results: Results) -> Iterator[str]:
    protocol, rows = results.protocol, results.rows
    if reliance := protocol.analysis.reliance:
        phase = protocol.phase(reliance.phase)
        unaided = [
            condition
            for condition in protocol.conditions_of(phase)
            if not any("prediction" in shown_facts(protocol, s, condition) for s in phase.screens)
        ]
        if unaided and protocol.conditions:
            names = listed([in_prose(protocol, name) for name in unaided])
            yield (
                f"The model’s answer was not shown in {names}, so reliance there is how "
                "often people matched it unaided."
            )
        found = set(results.measures["measure"])
        if "over_reliance" not in found and not protocol.questions[reliance.final].gives_shares:
            yield "The model is wrong on no text that was answered, so over-reliance is undefined."
    is_between = len(protocol.groups) == len(protocol.conditions) and not protocol.in_blocks
    if is_between and (several := rows.groupby("person")["condition"].nunique().gt(1).sum()):
        yield (
            "The protocol gives each person one condition, but the answers show "
            f"{counted(several, 'participant')} in several. If that is the design, set "
            'assign = "within".'
        )
    elif protocol.factors and len(protocol.groups) > 1:
        groups = rows["condition"].map(
            {c: protocol.group_of(c) for c in rows["condition"].unique()}
        )
        if several := groups.groupby(rows["person"]).nunique().gt(1).sum():
            yield (
                "The protocol gives each person one level of a factor that varies between people, "
                f"but the answers show {counted(several, 'participant')} in several. Check those "
                "rows, or the factor’s `assign`."
            )
    present = set(rows["condition"].unique())
    if absent := [in_prose(protocol, c) for c in results.conditions if c not in present]:
        yield f"There are no answers to analyse under {listed(absent)}."


def gaps(results: Results) -> Iterator[str]:
    protocol, rows = results.protocol, results.rows
    required = [name for name, question in protocol.questions.items() if not question.optional]
    missing = rows.loc[rows["answer"].eq("") & rows["question"].isin(required), "question"]
    if len(missing):
        counts = [f"{n:,} to “{name}”" for name, n in missing.value_counts().items()]
        yield f"Answers are missing: {listed(counts)}. Each leaves its question’s denominator."
    answered = set(each(rows.loc[rows["answer"].ne(""), ["phase", "question"]].drop_duplicates()))
    answered = {(phase, question_of(name)) for phase, name in answered}
    unanswered = [
        f"“{name}” in {phase.name}"
        for phase in protocol.phases
        for name in phase.asked
        if phase.is_analysed and (phase.name, name) not in answered
    ]
    if unanswered:
        yield f"There are no answers to {listed(unanswered)}."
    if untested := results.comparisons.dropna(subset="difference")["p"].isna().sum():
        yield (
            f"There is no interval or test for {counted(untested, 'comparison')}: a side has one "
            "text or one participant, or the answers do not vary."
        )


def against_preregistration(plan: Preregistration | None) -> Iterator[str]:
    if plan and not plan.predates_answers:
        yield "The preregistration was written after people had begun to answer."
    if plan and plan.departures:
        yield (
            f"The study departs from its preregistration in {counted(len(plan.departures), 'way')}"
            ", listed under Methods and ethics."
        )


def dominance(rows: pd.DataFrame) -> Iterator[str]:
    """Warn where a few people or texts carry the answers, by Kish's effective number."""
    for column, noun in {"person": "participant", "text": "text"}.items():
        shares = rows[column].value_counts(normalize=True)
        effective = 1 / (shares**2).sum() if len(shares) else 0
        if effective < min(FEW_CLUSTERS, len(shares) / 2):
            yield (
                f"One {noun} accounts for {percent(shares.max())} of the answers, so the "
                f"{len(shares):,} {noun}s weigh like about {effective:.0f}. The intervals may be "
                "too narrow, and the p values too small."
            )


def confidence_ties(items: pd.DataFrame, question: str) -> Iterator[str]:
    if ties := int(items["confidence"].eq(items["confidence_after"]).sum()):
        yield (
            f"For {ties:,} of {counted(len(items), 'item')}, confidence and confidence_after are "
            f"equal, so the key to {question} is “no”. If they were rounded, some of these keys "
            "are wrong: give both in full."
        )
