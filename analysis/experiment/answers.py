"""The one place where a table of answers is checked against its protocol."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from analysis import cells
from analysis.annotations import MOST_METHODS
from analysis.columns import by_line, first_lines, one_spelling, parsed
from analysis.experiment import replies
from analysis.labels import label_reader
from analysis.vocabulary import METHOD_NAMES
from protocols import Phase, Protocol, Question, confidence_rises

REQUIRED = ["participant", "condition", "phase", "question", "answer"]
OPTIONAL = ["text_id", "gold_label", "predicted_label", "key", "dataset", "model", "method"]
OPTIONAL += ["confidence", "confidence_after", "labels", "sitting", "list", "block", "position"]
OPTIONAL += ["side_a", "top_words", "seconds", "excluded", "exclusion_reason", "simulated"]
ANSWER_COLUMNS = (*REQUIRED, *OPTIONAL)
TRIAL = ["participant", "sitting", "condition", "phase", "dataset", "model", "text_id"]
KEY_COLUMNS = {"gold": "gold_label", "prediction": "predicted_label"}


def check_answers(table: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Return the known columns of answers.csv with standard spellings, indexed by file line.

    An index named "line" gives the line numbers; otherwise the first row is line 2. The first
    fault raises a ValueError that names its line. A missing value is "".
    """
    _, given = by_line(table, REQUIRED, OPTIONAL)
    if given.empty:
        raise ValueError("there are no answers, only a header")
    rows = given.assign(**{name: "" for name in OPTIONAL if name not in given})
    rows.attrs["restored"] = True
    settle_names(rows, protocol)
    rows["simulated"] = parsed(rows["simulated"], cells.flag).astype(bool)
    rows["exclusion_reason"] = without_blanks(rows["exclusion_reason"])
    has_reason = rows["exclusion_reason"].ne("")
    flags = parsed(rows["excluded"], cells.flag).astype(bool)
    rows["excluded"] = flags if "excluded" in given else has_reason
    rows["seconds"] = parsed(rows["seconds"], cells.seconds).astype(float)
    for name in ("confidence", "confidence_after"):
        rows[name] = parsed(without_blanks(rows[name]), probability).astype(float)
    answers, keys = rows["answer"].to_numpy(object, copy=True), np.full(len(rows), "", object)
    by = ["phase", "question", "condition"]
    for places in rows.groupby(by).indices.values():
        part = rows.iloc[places]
        phase_name, name, condition = part[by].iloc[0]
        phase = protocol.phase(phase_name)
        check_place(part, protocol, phase, name, condition)
        if phase.is_analysed:
            question = protocol.questions[name]
            for column in columns_needed(protocol, phase, name):
                require(part, column, given.columns, f"`{name}` in `{phase.name}`")
            methods = protocol.condition(condition).methods
            answers[places] = read_answers(part, rows, question, methods)
            keys[places] = read_keys(part, question, given.columns)
    rows["answer"], rows["key"] = (pd.array(x, "str").fillna("") for x in (answers, keys))
    check_duplicates(rows[~rows["excluded"]])
    by_gold = [name for name, question in protocol.questions.items() if question.key == "gold"]
    check_gold(rows[rows["question"].isin(by_gold) & rows["key"].ne("")])
    return rows


def without_blanks(column: pd.Series) -> pd.Series:
    return parsed(column, lambda t: "" if cells.folded(t) in cells.BLANKS else t).astype("str")


def probability(text: str) -> float | None:
    return cells.probability(text) if text else None


def settle_names(rows: pd.DataFrame, protocol: Protocol) -> None:
    rows["participant"] = one_spelling(parsed(rows["participant"], cells.name), cells.composed)
    for column in ("dataset", "model"):
        rows[column] = one_spelling(rows[column], cells.folded)
    known = {"phase": [p.name for p in protocol.phases], "question": list(protocol.questions)}
    for column, names in known.items():
        rows[column] = parsed(rows[column], one_of(names)).astype("str")
    has_text = rows["phase"].isin([phase.name for phase in protocol.phases if phase.has_text])
    rows["text_id"] = one_spelling(rows["text_id"].where(has_text, ""), cells.composed)
    if not protocol.conditions:
        methods = without_blanks(rows["condition"])
        rows["condition"] = one_spelling(methods, cells.folded, METHOD_NAMES)
        if len(set(rows["condition"].unique()) - {""}) > MOST_METHODS:
            raise ValueError(
                f"there are over {MOST_METHODS} conditions; without [conditions] in the protocol, "
                "the condition column holds methods such as loo and ss"
            )
        return
    conditions = parsed(rows["condition"], one_of(protocol.conditions, cells.BLANKS)).astype("str")
    if len(protocol.conditions) == 1 and not protocol.in_blocks:
        conditions = conditions.fillna(next(iter(protocol.conditions)))
    elif not protocol.in_blocks:
        own = conditions.groupby(rows["participant"].to_numpy()).transform("first")
        conditions = pd.Series(np.where(conditions.notna(), conditions, own), rows.index, "str")
    elif once := [p.name for p in protocol.phases if not (p.has_text or p.per_block)]:
        conditions = conditions.mask(rows["phase"].isin(once), "")
    rows["condition"] = conditions.fillna("")


def one_of(names: Collection[str], gaps: Collection[str] = ()) -> Callable[[str], str | None]:
    spellings = {cells.folded(name): name for name in names}

    def read(text: str) -> str | None:
        if cells.folded(text) not in spellings and cells.folded(text) not in gaps:
            raise ValueError(f"is {text[:80]!r}; the protocol has {cells.either(list(names))}")
        return text if text in names else spellings.get(cells.folded(text))

    return read


def check_place(
    part: pd.DataFrame, protocol: Protocol, phase: Phase, question: str, condition: str
) -> None:
    line, met = part.index[0], protocol.conditions_of(phase)
    if question not in phase.asked:
        raise ValueError(
            f"line {line}: the protocol does not ask `{question}` in `{phase.name}`; correct the "
            "phase, or add the question to one of its screens"
        )
    if not (protocol.conditions and phase.is_analysed):
        return
    if not condition and (phase.has_text or phase.per_block or not protocol.in_blocks):
        raise ValueError(f"line {line}: condition is empty; give {cells.either(met)}")
    if condition and condition not in met:
        raise ValueError(
            f"line {line}: in the protocol, `{condition}` skips `{phase.name}`; correct the row, "
            "or add the condition to that phase's `conditions`"
        )


def columns_needed(protocol: Protocol, phase: Phase, name: str) -> list[str]:
    needed = ["text_id"] * phase.has_text
    if (key := protocol.questions[name].key) in KEY_COLUMNS:
        needed.append(KEY_COLUMNS[key])
    reliance = protocol.analysis.reliance
    if reliance and (reliance.phase, reliance.final) == (phase.name, name):
        needed += KEY_COLUMNS.values()
    return needed


def require(part: pd.DataFrame, column: str, header: pd.Index, user: str) -> None:
    if column not in header:
        raise ValueError(f"the header lacks {column}, which {user} needs")
    if (empty := part[column].eq("")).any():
        raise ValueError(f"line {part.index[empty][0]}: {column} is empty, and {user} needs it")


def read_answers(
    part: pd.DataFrame, rows: pd.DataFrame, question: Question, methods: tuple[str, ...]
) -> np.ndarray:
    typed = part["answer"].rename(f"the answer to `{part['question'].iloc[0]}`")
    if question.type == "words":
        parsed(part["top_words"], replies.top_words)
    if question.type != "label":
        return parsed(typed, replies.reader(question, methods)).to_numpy()
    labels = np.empty(len(part), object)
    for dataset, places in part.groupby("dataset").indices.items():
        # The whole dataset says which labels there are: one condition may not meet them all.
        known = rows.loc[rows["dataset"].eq(str(dataset)), ["labels", *KEY_COLUMNS.values()]]
        known = known.drop_duplicates()
        if known.ne("").any(axis=None):
            read = label_reader(known, typed.iloc[places])
        else:
            asked = rows.loc[rows["question"].eq(part["question"].iloc[0]), "answer"]
            read = replies.option_reader(commonest_spellings(asked))
        labels[places] = parsed(typed.iloc[places], read).to_numpy()
    return labels


def commonest_spellings(answers: pd.Series) -> dict[str, str]:
    spelled = one_spelling(without_blanks(answers), cells.folded)
    return {label: label for label in spelled.unique() if label}


def read_keys(part: pd.DataFrame, question: Question, header: pd.Index) -> np.ndarray:
    if question.key is None:
        return np.full(len(part), "", object)
    if question.key in KEY_COLUMNS:
        return part[KEY_COLUMNS[question.key]].to_numpy(object)
    keys = part["key"]
    if question.key == "confidence_rises":
        measured = part[["confidence", "confidence_after"]].notna().all(axis="columns")
        rose = confidence_rises(part["confidence"], part["confidence_after"])
        keys = keys.mask(keys.eq("") & measured, np.where(rose, "yes", "no"))
    if keys.eq("").all():
        place = f"line {part.index[0]}: key is empty" if "key" in header else "the header lacks key"
        raise ValueError(f"{place}; give the right answer to `{part['question'].iloc[0]}` there")
    if question.type == "label":
        return keys.to_numpy(object)
    return parsed(keys, replies.reader(question, ())).to_numpy()


def check_gold(rows: pd.DataFrame) -> None:
    """Two gold labels for one id mean that it numbers places in a sitting, and not texts."""
    text = ["phase", "dataset", "text_id"]
    labelled = rows[text].assign(gold=parsed(rows["key"], cells.folded).to_numpy())
    clash = labelled.duplicated(text) & ~labelled.duplicated()
    if clash.any():
        first = first_lines(rows, text)[clash.to_numpy()]
        raise ValueError(
            f"line {first.index[0]}: is the same text as line {first.iloc[0]} with another "
            "gold_label; make them agree, or give each text its own text_id"
        )


def check_duplicates(rows: pd.DataFrame) -> None:
    columns = [*TRIAL, "question"]
    if (again := rows.duplicated(columns)).any():
        repeats = first_lines(rows, columns)[again.to_numpy()]
        raise ValueError(
            f"line {repeats.index[0]}: duplicates line {repeats.iloc[0]}, with the same "
            "participant, phase, question and text; delete one of them"
        )
