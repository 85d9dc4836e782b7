"""Any long or wide table, as answers.csv."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from analysis import ANSWER_COLUMNS
from analysis.answers.checking import check_answers, label_options, spellings_of
from analysis.answers.columns import without_missing
from analysis.answers.labels import listed_labels
from analysis.doubts import doubt
from protocols import Protocol, Question
from protocols.file_numbers import is_number
from protocols.values import question_of
from studyapp.folder.spelling import label_key
from studyapp.importing.column_map import OPTION_COLUMNS, ColumnMap, Part, check_names
from studyapp.importing.merging import AS_THEY_ARE, Layout, Merge, add_rows
from studyapp.importing.recoding import recoded
from studyapp.importing.settling import settled
from studyapp.importing.several_columns import rows_of_parts
from studyapp.importing.source import Source

SAME_ANSWER = ["participant", "sitting", "phase", "condition", "dataset", "model", "text_id"]
SAME_ANSWER += ["question"]
JSPSYCH_COLUMNS = {"trial_type", "trial_index"}


def import_answers(
    source: Source,
    columns: ColumnMap,
    protocol: Protocol | None,
    out: Path,
    merge: Merge = AS_THEY_ARE,
) -> int:
    """Add the file's answers to `out`, and return how many it has."""
    new = settled(gathered(source, columns, protocol), columns.values, known_options(protocol))
    new = new.assign(condition=new.get("condition", ""), phase=new.get("phase", ""))
    new["answer"] = meanings(new, columns, protocol)
    if protocol:
        new["phase"] = new["phase"].mask(new["phase"].eq(""), only_phases(new, protocol))
    for name in ("participant", "phase", "question"):
        if (empty := new[name].eq("")).any():
            raise ValueError(
                f"line {new.index[empty][0]}: has no {name}; fill it in, or give it under "
                "[columns] or [constants]"
            )
    if protocol:
        if set(source.header) >= JSPSYCH_COLUMNS:
            warn_of_scales_from_zero(new, columns, protocol)
        new = in_standard_spellings(new, columns, protocol)
    elif columns.written_as:
        raise ValueError(
            "[written_as] needs the options; give `protocol` in the map, or --protocol"
        )
    layout = Layout(ANSWER_COLUMNS, SAME_ANSWER, ["answer"])
    if protocol and protocol.conditions and not protocol.in_blocks:
        # A person has one condition, so another one is a difference and not a further answer.
        same = [name for name in SAME_ANSWER if name != "condition"]
        layout = Layout(ANSWER_COLUMNS, same, ["answer", "condition"])
    add_rows(out, new, layout, merge, pseudonyms=columns.pseudonyms, own_ids=not source.export)
    return len(new)


def gathered(source: Source, columns: ColumnMap, protocol: Protocol | None) -> pd.DataFrame:
    """Return one answer a row, with each cell as the file has it."""
    people = source.without_previews(columns)
    pieces = [
        piece
        for part in columns.readings
        for rows in [people.chosen_by(part)]
        for number in range(1, part.items_per_row + 1)
        for piece in answers_to_item(rows, part, number, columns, protocol)
    ]
    table = pd.concat(pieces).sort_index(kind="stable").rename_axis("line")
    if table.empty:
        raise ValueError("the columns that the map names hold no answers")
    return table


def answers_to_item(
    source: Source, part: Part, number: int, columns: ColumnMap, protocol: Protocol | None
) -> Iterator[pd.DataFrame]:
    item = source.item(part, number)
    labels = listed_labels(item)

    def is_given(answers: pd.Series, names: Iterable[str]) -> pd.Series:
        real = [text for name in names for text in values_for(name, columns)[1]]
        real += [text for name in names for text in options_for(name, protocol, labels)]
        given = without_missing(answers, real).ne("")
        if not protocol and answers[~given].ne("").any():
            doubt(
                "NA and a spreadsheet's errors are taken as no answer. If one is an option, give "
                "`protocol` in the map."
            )
        return given

    if not part.answers:
        given = is_given(item["answer"], list(item["question"].unique()))
        yield item[given] if part.items_per_row > 1 else item
        return
    answers = {}
    for name, entry in part.answers.items():
        if isinstance(entry, str):
            answers[name] = source.column(entry, number)
        else:
            parts = {own: source.column(pattern, number) for own, pattern in entry.items()}
            values = columns.values.get(name.lower(), {})
            answers |= rows_of_parts(name, question_named(name, protocol), parts, values)
    # A wide table has columns for every item, and leaves empty those that a person never met.
    met = pd.DataFrame({q: is_given(answers[q], [q]) for q in answers}).any(axis="columns")
    for question, column in answers.items():
        yield item.assign(question=question, answer=column)[met]


def known_options(protocol: Protocol | None) -> dict[str, list[str]]:
    """Map each column to the names that the protocol has for it, of which NA may be one."""
    if not protocol:
        return {}
    options = [text for question in protocol.questions.values() for text in spellings_of(question)]
    return dict.fromkeys(OPTION_COLUMNS, label_options(protocol)) | {
        **{f"factor:{name}": list(factor.levels) for name, factor in protocol.factors.items()},
        "key": options,
        "condition": list(protocol.conditions),
        "phase": [phase.name for phase in protocol.phases],
        "question": list(protocol.questions),
    }


def question_named(name: str, protocol: Protocol | None) -> Question | None:
    questions = protocol.questions if protocol else {}
    by_key = {label_key(own): question for own, question in questions.items()}
    return by_key.get(label_key(question_of(name)))


def options_for(name: str, protocol: Protocol | None, labels: list[str]) -> list[str]:
    question = question_named(name, protocol)
    return labels if question is None or question.gives_label else spellings_of(question)


def values_for(question: str, columns: ColumnMap) -> tuple[str, dict[str, str]]:
    """Return the name and contents of a question's own [values] table, or else of `answer`'s."""
    own = (question.lower(), question_of(question).lower())
    name = next((name for name in own if name in columns.values), "answer")
    return name, columns.values.get(name, {})


def meanings(table: pd.DataFrame, columns: ColumnMap, protocol: Protocol | None) -> pd.Series:
    answers, labels = table["answer"].copy(), listed_labels(table)
    for name in table["question"].unique():
        asked, question = table["question"].eq(name).to_numpy(), question_named(name, protocol)
        table_name, values = values_for(name, columns)
        answers[asked] = recoded(
            answers[asked].rename(f"the answer to `{name}`"),
            values,
            table_name,
            options=options_for(name, protocol, labels),
            several=question.several if question else None,
            is_open=bool(question and question.is_open),
        ).to_numpy()
    return answers


def warn_of_scales_from_zero(table: pd.DataFrame, columns: ColumnMap, protocol: Protocol) -> None:
    """Warn that jsPsych counts from 0: if nobody chose that point, its numbers pass for ours."""
    for name, answers in table.groupby("question")["answer"]:
        question = question_named(str(name), protocol)
        is_said = values_for(str(name), columns)[1] or question_of(str(name)) in columns.written_as
        is_numbered = any(map(is_number, answers.unique()))
        if question and question.is_rating and is_numbered and not is_said:
            doubt(
                f"jsPsych numbers a scale's buttons from 0, and `{name}` counts from 1. If it "
                f"was asked so, give 0 = 1, 1 = 2 and so on under [values.{name}]."
            )


def in_standard_spellings(
    table: pd.DataFrame, columns: ColumnMap, protocol: Protocol
) -> pd.DataFrame:
    """Check the answers, and write each option as its value, which is how `analyze` reads it."""
    names = {name.lower(): name for name in [*protocol.questions, *OPTION_COLUMNS]}
    check_names([name.lower() for name in columns.written_as], list(names))
    written_as = {names[name.lower()]: way for name, way in columns.written_as.items()}
    checked = check_answers(table, protocol, written_as=written_as, unscored_too=True)
    table = table.copy()
    for name in ("condition", "phase", "question", "answer"):
        table[name] = checked[name].to_numpy()
    table["simulated"] = checked["simulated"].map({True: "true", False: "false"}).to_numpy()
    for name in table.columns.intersection(OPTION_COLUMNS):
        # A question that is not scored has no key in the checked table, and keeps the file's.
        table[name] = table[name].mask(checked[name].ne("").to_numpy(), checked[name].to_numpy())
    return table


def only_phases(table: pd.DataFrame, protocol: Protocol) -> pd.Series:
    """Return each row's phase, where its question is asked in only one that is analysed."""
    phases = {}
    for name in protocol.questions:
        asking = [p.name for p in protocol.phases if p.is_analysed and name in p.asked]
        phases[label_key(name)] = asking[0] if len(asking) == 1 else ""
    asked = table["question"].unique()
    found = {name: phases.get(label_key(question_of(name)), "") for name in asked}
    return table["question"].map(found)
