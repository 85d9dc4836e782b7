"""Any long or wide table, as answers.csv."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from analysis import ANSWER_COLUMNS, check_answers
from protocols import Protocol
from studyapp.folder.spelling import label_key
from studyapp.importing.column_map import ColumnMap, Part
from studyapp.importing.merging import merge_into, with_pseudonyms
from studyapp.importing.source import Source, translated

SAME_ANSWER = ["participant", "sitting", "phase", "condition", "dataset", "model", "text_id"]
SAME_ANSWER += ["question"]


def import_answers(source: Source, columns: ColumnMap, protocol: Protocol | None, out: Path) -> int:
    """Add the file's answers to `out`, replacing any that were imported before."""
    pieces = [
        piece
        for part in columns.readings
        for number in range(1, part.items_per_row + 1)
        for piece in answers_to_item(source, part, number, columns)
    ]
    new = pd.concat(pieces).fillna("").sort_index(kind="stable").rename_axis("line")
    if new.empty:
        raise ValueError("the columns that the map names hold no answers")
    new = new.assign(condition=new.get("condition", ""), phase=new.get("phase", ""))
    new["answer"] = meanings(new, columns)
    if protocol:
        new["phase"] = new["phase"].mask(new["phase"].eq(""), only_phases(new, protocol))
    for name in ("participant", "phase", "question"):
        if (empty := new[name].eq("")).any():
            raise ValueError(
                f"line {new.index[empty][0]}: has no {name}; fill it in, or give it under "
                "[columns] or [constants]"
            )
    if protocol:
        checked = check_answers(new, protocol)
        for name in ("condition", "phase", "question", "answer"):
            new[name] = checked[name].to_numpy()
    if columns.pseudonyms:
        new = with_pseudonyms(new, out.parent)
    merge_into(out, new, ANSWER_COLUMNS, SAME_ANSWER)
    return len(new)


def answers_to_item(
    source: Source, part: Part, number: int, columns: ColumnMap
) -> Iterator[pd.DataFrame]:
    item = source.item(part, number, columns.values)
    if not part.answers:
        yield item[item["answer"].ne("")] if part.items_per_row > 1 else item
        return
    given = {name: source.column(pattern, number) for name, pattern in part.answers.items()}
    # A wide table has columns for every item, and leaves empty those that a person never met.
    met = pd.DataFrame(given).ne("").any(axis="columns")
    for question, answers in given.items():
        yield item.assign(question=question, answer=answers)[met]


def meanings(table: pd.DataFrame, columns: ColumnMap) -> pd.Series:
    """A question's own [values] table comes before that of `answer`."""
    answers = table["answer"].copy()
    for question in table["question"].unique():
        own = columns.values.get(question.lower(), columns.values.get("answer"))
        if own:
            asked = table["question"].eq(question).to_numpy()
            answers[asked] = translated(answers[asked], own).to_numpy()
    return answers


def only_phases(table: pd.DataFrame, protocol: Protocol) -> pd.Series:
    """Each row's phase, where its question is asked in only one that is analysed."""
    phases = {}
    for name in protocol.questions:
        asking = [p.name for p in protocol.phases if p.is_analysed and name in p.asked]
        phases[label_key(name)] = asking[0] if len(asking) == 1 else ""
    found = {name: phases.get(label_key(name), "") for name in table["question"].unique()}
    return table["question"].map(found)
