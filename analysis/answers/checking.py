"""The one place where a table of answers is checked against its protocol."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import nullcontext

import numpy as np
import pandas as pd

from analysis.answers import cells, replies
from analysis.answers.added_columns import added_columns, settle_added_columns
from analysis.answers.annotations import MOST_METHODS
from analysis.answers.columns import by_line, first_lines, one_spelling, parsed, without_missing
from analysis.answers.conditions import conditions_of
from analysis.answers.label_columns import (
    check_label_columns,
    check_share_labels,
    choice_labels,
    warn_of_other_advice,
)
from analysis.answers.labels import (
    LIST_THEM,
    check_same_terms,
    label_reader,
    label_set,
    listed_labels,
)
from analysis.answers.options import FORMAT, OURS, UNKNOWN, read_options
from analysis.doubts import doubts_to
from analysis.vocabulary import METHOD_NAMES
from protocols import Phase, Protocol, Question, confidence_rises
from protocols.measures import names_in, row_names
from protocols.values import question_of

REQUIRED = ["participant", "condition", "phase", "question", "answer"]
OPTIONAL = ["text_id", "gold_label", "predicted_label", "key", "dataset", "model", "method"]
OPTIONAL += ["confidence", "confidence_after", "labels", "sitting", "list", "block", "position"]
OPTIONAL += ["side_a", "top_words", "seconds", "excluded", "exclusion_reason", "simulated"]
ANSWER_COLUMNS = (*REQUIRED, *OPTIONAL)
TRIAL = ["participant", "sitting", "condition", "phase", "dataset", "model", "text_id"]
KEY_COLUMNS = {"gold": "gold_label", "prediction": "predicted_label"}


def check_answers(
    table: pd.DataFrame,
    protocol: Protocol,
    *,
    written_as: Mapping[str, str] | None = None,
    unscored_too: bool = False,
) -> pd.DataFrame:
    """Return the known columns of answers.csv with standard spellings, indexed by file line.

    An index named "line" gives the line numbers; otherwise the first row is line 2. The first
    fault raises a ValueError that names its line. A missing value is "". Answers in a phase that
    is not analysed are not checked, unless `unscored_too`.

    `written_as` is a map's table of that name, for another tool's file. Without it, options are
    read by their values wherever those fit, as answers.csv holds them.
    """
    required = [name for name in REQUIRED if name != "condition" or not protocol.factors]
    usual = [name for name in ANSWER_COLUMNS if name not in required]
    _, given = by_line(table, required, [*usual, *added_columns(protocol)])
    if given.empty:
        raise ValueError("there are no answers, only a header")
    rows = given.assign(**{name: "" for name in usual if name not in given})
    rows.attrs["restored"] = True
    empty_missing_cells(rows, protocol)
    settle_names(rows, protocol)
    rows["simulated"] = parsed(rows["simulated"], cells.flag).astype(bool)
    rows["exclusion_reason"] = without_blanks(rows["exclusion_reason"])
    has_reason = rows["exclusion_reason"].ne("")
    flags = parsed(rows["excluded"], cells.flag).astype(bool)
    rows["excluded"] = flags if "excluded" in given else has_reason
    rows["seconds"] = parsed(rows["seconds"], cells.seconds).astype(float)
    for name in ("confidence", "confidence_after"):
        rows[name] = parsed(without_blanks(rows[name]), probability).astype(float)
    settle_added_columns(rows, protocol)
    check_places(rows, protocol, given.columns)
    # Only secondguess fills `simulated`, and only where it has written each option as its value.
    is_ours = "simulated" in given and given["simulated"].ne("").all()
    # A program that writes NA into empty cells leaves none empty, so here a person typed it.
    if not (is_ours and given.eq("").any(axis=None)):
        empty_missing_texts(rows, protocol)
    unsaid = UNKNOWN if written_as is not None else OURS if is_ours else FORMAT
    codings = defaultdict(lambda: unsaid, written_as or {})
    # The report checks its rows again, and must not repeat each warning.
    with doubts_to(lambda _: None) if table.attrs.get("warned") else nullcontext():
        settle_answers(rows, protocol, codings, given.columns, unscored_too)
    check_duplicates(rows[~rows["excluded"]])
    by_gold = [name for name, question in protocol.questions.items() if question.key == "gold"]
    check_gold(rows[rows["question"].isin(by_gold) & rows["key"].ne("")])
    rows.attrs["warned"] = True
    return rows


def settle_answers(
    rows: pd.DataFrame,
    protocol: Protocol,
    codings: Mapping[str, str],
    header: pd.Index,
    unscored_too: bool,
) -> None:
    """Read the answers and their keys, a whole question at a time."""
    is_analysed = rows["phase"].isin([p.name for p in protocol.phases if p.is_analysed]).to_numpy()
    questions = {str(q): np.asarray(asked) for q, asked in rows.groupby("question").indices.items()}
    answers, keys = rows["answer"].to_numpy(object, copy=True), np.full(len(rows), "", object)
    for asked in questions.values():
        if len(places := asked if unscored_too else asked[is_analysed[asked]]):
            answers[places] = read_answers(rows.iloc[places], rows, protocol, codings)
    rows["answer"] = pd.array(answers, "str").fillna("")
    for name, asked in questions.items():
        if len(places := asked[is_analysed[asked]]):
            settle_labels(rows, places, protocol, codings)
            question = protocol.questions[question_of(name)]
            keys[places] = read_keys(rows.iloc[places], question, header, codings["key"])
    rows["key"] = pd.array(keys, "str").fillna("")


def empty_missing_cells(rows: pd.DataFrame, protocol: Protocol) -> None:
    """Empty R's NA and a spreadsheet's errors, in the columns that no reader of their own does."""
    for name in ("participant", "text_id", "dataset", "model", "method", "labels", "sitting"):
        rows[name] = without_missing(rows[name])
    labels = [*listed_labels(rows), *label_options(protocol)]
    for name in KEY_COLUMNS.values():
        rows[name] = without_missing(rows[name], labels)


def empty_missing_texts(rows: pd.DataFrame, protocol: Protocol) -> None:
    """Empty R's NA and a spreadsheet's errors among the free-text answers."""
    names = [name for name, question in protocol.questions.items() if question.is_free_text]
    is_free = rows["question"].isin(names).to_numpy()
    rows.loc[is_free, "answer"] = without_missing(rows.loc[is_free, "answer"]).to_numpy()


def label_options(protocol: Protocol) -> list[str]:
    """Return the values and the wording of the choices whose right answer is a label."""
    keyed = [question for question in protocol.questions.values() if question.key in KEY_COLUMNS]
    return [text for question in keyed for text in spellings_of(question)]


def spellings_of(question: Question) -> list[str]:
    return [*question.options, *question.options.values(), *question.labels]


def without_blanks(column: pd.Series) -> pd.Series:
    return parsed(column, lambda t: "" if cells.folded(t) in cells.BLANKS else t).astype("str")


def probability(text: str) -> float | None:
    return cells.probability(text) if text else None


def settle_names(rows: pd.DataFrame, protocol: Protocol) -> None:
    rows["participant"] = one_spelling(parsed(rows["participant"], cells.name), cells.composed)
    for column in ("dataset", "model"):
        rows[column] = one_spelling(rows[column], cells.folded)
    questions = [row for name in protocol.questions for row in row_names(protocol, name)]
    known = {"phase": [p.name for p in protocol.phases], "question": questions}
    for column, names in known.items():
        rows[column] = parsed(rows[column], cells.name_among(names)).astype("str")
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
    rows["condition"] = conditions_of(rows, protocol)


def check_places(rows: pd.DataFrame, protocol: Protocol, header: pd.Index) -> None:
    """Check that the protocol asks each question where it stands, and has what it needs there."""
    by, has_advice = ["phase", "question", "condition"], rows["predicted_label"].ne("").any()
    used = rows[[*by, "text_id", *KEY_COLUMNS.values()]]
    for places in used.groupby(by).indices.values():
        part = used.iloc[places]
        phase_name, name, condition = part[by].iloc[0]
        phase = protocol.phase(phase_name)
        check_place(part, protocol, phase, question_of(name), condition)
        if phase.is_analysed:
            is_key = protocol.questions[question_of(name)].key == "prediction"
            for column in columns_needed(protocol, phase, name):
                # An empty prediction is no advice, so one anywhere shows that the column is filled.
                is_advice = column == "predicted_label" and not is_key
                if not (is_advice and has_advice):
                    require(part, column, header, f"`{name}` in `{phase.name}`")


def check_place(
    part: pd.DataFrame, protocol: Protocol, phase: Phase, question: str, condition: str
) -> None:
    line, met = part.index[0], names_in(protocol, phase)
    if question not in phase.asked:
        raise ValueError(
            f"line {line}: the protocol does not ask `{question}` in `{phase.name}`; correct the "
            "phase, or add the question to one of its screens"
        )
    if not (protocol.conditions and phase.is_analysed):
        return
    if not condition and condition not in met:
        raise ValueError(f"line {line}: condition is empty; give {cells.either(met)}")
    if condition and condition not in met:
        raise ValueError(
            f"line {line}: in the protocol, `{condition}` skips `{phase.name}`; correct the row, "
            "or add the condition to that phase's `conditions`"
        )


def columns_needed(protocol: Protocol, phase: Phase, name: str) -> list[str]:
    needed = ["text_id"] if phase.has_text else []
    question = protocol.questions[question_of(name)]
    if (key := question.key) in KEY_COLUMNS:
        needed.append(KEY_COLUMNS[key])
    if "agreement" in protocol.analysis.added_measures(phase.name, name):
        needed += ["predicted_label"] if question.gives_shares else KEY_COLUMNS.values()
    return needed


def require(part: pd.DataFrame, column: str, header: pd.Index, user: str) -> None:
    if column not in header:
        raise ValueError(f"the header lacks {column}, which {user} needs")
    if (empty := part[column].eq("")).any():
        advice = f". If NA is a label, {LIST_THEM}" if column in KEY_COLUMNS.values() else ""
        raise ValueError(
            f"line {part.index[empty][0]}: {column} is empty or NA, and {user} needs it{advice}"
        )


def read_answers(
    part: pd.DataFrame, rows: pd.DataFrame, protocol: Protocol, codings: Mapping[str, str]
) -> np.ndarray:
    """Read `part`, which is all of one question's rows, so that they get one reading."""
    name = part["question"].iloc[0]
    question = protocol.questions[question_of(name)]
    typed = part["answer"].rename(f"the answer to `{name}`")
    if question.marks_words:
        parsed(part["top_words"], replies.top_words)
    if not (question.gives_label or question.compares_methods):
        return replies.read_column(typed, question, codings[name], name).to_numpy()
    answers = np.empty(len(part), object)
    by = "condition" if question.compares_methods else "dataset"
    for group, places in part.groupby(by).indices.items():
        if question.compares_methods:
            read = replies.read_sides(typed.iloc[places], protocol.condition(str(group)).methods)
        else:
            read = read_labels(typed.iloc[places], rows[rows["dataset"].eq(str(group))], typed)
        answers[places] = read.to_numpy()
    return answers


def read_labels(typed: pd.Series, dataset: pd.DataFrame, everywhere: pd.Series) -> pd.Series:
    """Read label answers against the labels in the `dataset`, or else those given `everywhere`."""
    known = dataset[["labels", *KEY_COLUMNS.values()]].drop_duplicates()
    if known.ne("").any(axis=None):
        return parsed(typed, label_reader(known, typed))
    return read_options(typed, commonest_spellings(everywhere))


def commonest_spellings(answers: pd.Series) -> dict[str, str]:
    spelled = one_spelling(without_blanks(answers), cells.folded)
    return {label: label for label in spelled.unique() if label}


def settle_labels(
    rows: pd.DataFrame, places: np.ndarray, protocol: Protocol, codings: Mapping[str, str]
) -> None:
    """Check the gold labels and predictions with which one question's answers are compared."""
    name = rows["question"].iloc[places[0]]
    question, phases = protocol.questions[question_of(name)], rows["phase"].iloc[places].unique()
    needed = [c for phase in phases for c in columns_needed(protocol, protocol.phase(phase), name)]
    needed = [column for column in dict.fromkeys(needed) if column in KEY_COLUMNS.values()]
    if not needed:
        return
    if question.gives_shares:
        check_share_labels(rows.iloc[places], needed)
        return
    if question.gives_label:
        known = rows[["dataset", "question", "answer", "labels", *KEY_COLUMNS.values()]]
        known = known.drop_duplicates()
        for dataset, asked in known[known["question"].eq(name)].groupby("dataset"):
            check_label_columns(asked, known[known["dataset"].eq(str(dataset))], needed)
        return
    for column in KEY_COLUMNS.values():
        labels = rows[column].to_numpy(object, copy=True)
        # Advice that is no key may hold other values, such as "unsure".
        is_key = column in needed and (column == "gold_label" or question.key == "prediction")
        own = rows[column].iloc[places]
        labels[places] = choice_labels(own, question, codings[column], is_key=is_key).to_numpy()
        rows[column] = pd.array(labels, "str")
    if "gold_label" in needed:
        options = set(map(cells.folded, question.options))
        if "predicted_label" in needed:
            check_same_terms(rows["predicted_label"].iloc[places], options)
        warn_of_other_advice(rows["predicted_label"].iloc[places], options)


def read_keys(
    part: pd.DataFrame, question: Question, header: pd.Index, written_as: str
) -> np.ndarray:
    if question.key is None:
        return np.full(len(part), "", object)
    if question.key in KEY_COLUMNS:
        return part[KEY_COLUMNS[question.key]].to_numpy(object)
    keys = without_missing(part["key"], [*listed_labels(part), *spellings_of(question)])
    if question.key == "confidence_rises":
        measured = part[["confidence", "confidence_after"]].notna().all(axis="columns")
        rose = confidence_rises(part["confidence"], part["confidence_after"])
        keys = keys.mask(keys.eq("") & measured, np.where(rose, "yes", "no"))
    groups = [part[name].to_numpy() for name in ("phase", "condition")]
    if (keyless := keys.eq("").groupby(groups).transform("all")).any():
        line = part.index[keyless.to_numpy()][0]
        place = f"line {line}: key is empty" if "key" in header else "the header lacks key"
        raise ValueError(f"{place}; give the right answer to `{part['question'].iloc[0]}` there")
    if question.gives_shares:
        check_share_labels(part.assign(key=keys), ["key"])
        return keys.to_numpy(object)
    if question.gives_label:
        if not listed_labels(part):
            check_same_terms(keys, label_set(part["answer"]))
        return keys.to_numpy(object)
    return replies.read_column(keys, question, written_as, "key").to_numpy()


def check_gold(rows: pd.DataFrame) -> None:
    """Refuse two gold labels for one id, which mean that it numbers places, and not texts."""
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
