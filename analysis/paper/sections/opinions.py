"""Ratings, preferences and agreement."""

from collections.abc import Sequence

import pandas as pd

from analysis.facts import StudyFacts
from analysis.paper import opinions
from analysis.paper.figures import bars
from analysis.paper.tables import Tables, without_echo
from analysis.paper.wording import OPTION_NAMES, TOPICS
from analysis.rendering.blocks import Figure, Grid, Section, Table
from analysis.rendering.wording import NONE, each, method_name, number, with_interval
from analysis.vocabulary import OPTIONS


def ratings(tables: Tables, study: StudyFacts) -> Section:
    table = opinions.ratings(tables.rows)
    q2, q4 = (table[table["question"] == question] for question in ("q2", "q4"))
    means = q2.drop_duplicates("method")[["method", "n", "mean", "mean_low", "mean_high"]]
    mean_rows = [
        [method_name(m.method), f"{m.n:,}", with_interval(m.mean, m.mean_low, m.mean_high, 2, 1)]
        for m in each(without_echo(means))
    ]
    every_option = [
        [
            TOPICS[r.question],
            method_name(r.method),
            str(r.option),
            f"{r.count:,}/{r.n:,}",
            with_interval(r.share, r.low, r.high),
        ]
        for r in each(without_echo(table))
    ]
    blocks: list[Table | Figure] = [
        chart("sense", "Q2: how much sense the important words made.", table, "q2", study),
        Table(
            "sense",
            "Mean rating of how much sense the important words made (Q2, from 1 to 5), with its "
            "95% interval.",
            means,
            Grid(["Method"], ["Answers", "Mean"], mean_rows),
            terminal="Q2. How much sense the important words made, from 1 to 5 [95% interval]",
        ),
        chart("expected_change", "Q4: the change in confidence expected.", table, "q4", study),
        Table(
            "expected_change",
            "How much people expected confidence to change without the uncertain words (Q4): "
            "shares of answers (%), with 95% intervals.",
            q4,
            shares(q4, "q4", "Answers"),
            terminal="Q4. The change in confidence that people expected, in % [95% interval]",
        ),
        measured_change(opinions.confidence_change(tables.rows)),
        Table(
            "ratings",
            "Every option of Q2 and Q4: its count, and its share (%) with a 95% interval.",
            table,
            Grid(["Question", "Method", "Option"], ["Count", "Share"], every_option),
            folded="Every option with its count and interval",
        ),
    ]
    return Section("ratings", "Ratings", blocks)


def measured_change(change: pd.DataFrame) -> Table:
    rows = []
    for method, part in without_echo(change).groupby("method", sort=False):
        shown = {c.option: with_interval(c.change, c.low, c.high) for c in each(part)}
        first = next(each(part))
        rho = with_interval(first.rho, first.rho_low, first.rho_high, 2, 1)
        rows.append([method_name(str(method)), *(shown.get(o, NONE) for o in OPTIONS["q4"]), rho])
    columns = [("Real change when people said", name) for name in OPTION_NAMES["q4"]]
    return Table(
        "confidence_change",
        "The mean size of the real change in confidence (percentage points) behind each answer to "
        "Q4, and Spearman’s correlation between the two, with 95% intervals.",
        change,
        Grid(["Method"], [*columns, "Correlation"], rows),
    )


def preferences(tables: Tables, study: StudyFacts) -> Section:
    answers, people = opinions.preference(tables.rows), opinions.preference(tables.rows, True)
    blocks: list[Table | Figure] = [
        chart("preference", "Q5: which words helped.", answers, "q5", study),
        Table(
            "preference",
            "Which explanation helped (Q5): the important words (Label), the uncertain words "
            "(Uncertainty) or both. Shares of answers (%), with 95% intervals.",
            answers,
            shares(answers, "q5", "Answers"),
            terminal="Q5. Which explanation helped, in % of answers [95% interval]",
        ),
        Table(
            "preference_by_person",
            "Q5 with one vote a person, divided among that person’s answers, so that the busiest "
            "participants count no more than the rest. Shares of people (%), with 95% intervals.",
            people,
            shares(people, "q5", "People"),
        ),
    ]
    return Section("preferences", "Preferences", blocks)


def agreement(tables: Tables) -> Section:
    rows = [
        [TOPICS[a.question], a.level, f"{a.items:,}", number(a.alpha, 3, 1)]
        for a in each(tables.agreement)
        if a.n
    ]
    table = Table(
        "agreement",
        "Krippendorff’s alpha over items with at least two answers: 1 is full agreement, and 0 is "
        "what chance gives. Alpha is low whenever nearly all answers are the same, and undefined "
        f"({NONE}) when all are.",
        tables.agreement,
        Grid(["Question", "Level"], ["Items", "Alpha"], rows),
    )
    return Section("agreement", "Agreement", [table])


def shares(table: pd.DataFrame, question: str, unit: str) -> Grid:
    rows = [
        [
            method_name(str(method)),
            f"{part['n'].iloc[0]:,}",
            *(with_interval(option.share, option.low, option.high) for option in each(part)),
        ]
        for method, part in without_echo(table).groupby("method", sort=False)
    ]
    return Grid(["Method"], [unit, *OPTION_NAMES[question]], rows)


def chart(name: str, caption: str, table: pd.DataFrame, question: str, study: StudyFacts) -> Figure:
    names: Sequence[str] = OPTION_NAMES[question]
    if len(study.options.get(question, ())) == len(names):
        names = study.options[question]
    elif question == "q2":
        names = ("1 (least)", *names[1:-1], "5 (most)")
    alt = (
        f"Stacked bars of the answers to {question.upper()}, by method. The tables give the shares."
    )
    return Figure(name, caption, alt, lambda: bars(without_echo(table), question, names))
