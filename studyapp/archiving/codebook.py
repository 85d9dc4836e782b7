"""codebook.csv: what each column of the answers holds, and what each question asked."""

from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from analysis.vocabulary import WITHHELD
from protocols import Protocol, Question
from protocols.question import listed_options
from protocols.values import column_in
from studyapp.results.rows import FIVE

COLUMNS = {
    "participant": "A pseudonym, the same in every row of one person",
    "condition": "What the person was shown; the method, where the protocol has no conditions",
    "phase": "The part of the protocol in which the question was asked",
    "question": "The question's name; this codebook has a row for each",
    "answer": "The answer, in the values of its question's row; empty if skipped or late",
    "key": "The right answer, where the question has one",
    "dataset": "The dataset that the text is from",
    "model": "The classifier whose prediction the row is about",
    "method": "The method of explanation shown; two side by side are joined by |",
    "text_id": "Names the text in the explanations; by default, its SHA-256's first 16 digits",
    "labels": "The dataset's labels, as a JSON list",
    "gold_label": "The dataset's label for the text",
    "predicted_label": "The model's label for the text, or the condition's; empty for no advice",
    "confidence": "The model's calibrated probability of its label, from 0 to 1",
    "confidence_after": "The same, with the uncertain words deleted",
    "sitting": "The piece of work, done for one payment, that the row is part of",
    "list": "The set of texts that the sitting was made from",
    "block": "Where a person meets every condition, the block that the row is in",
    "position": "The place in the sitting, from 1; an attention check takes one too",
    "side_a": "Of two methods side by side, the one shown as A",
    "top_words": "Each method's important words as JSON, by their indices from 0",
    "seconds": "The time on the question's screen, by the server's clock",
    **{name: f"The answer to {name}; this codebook has a row for the question" for name in FIVE},
    **{f"seconds_{name}": f"The time on {name}'s screen, by the server's clock" for name in FIVE},
    "revealed": "true if the person pressed the button that shows more, on the question's screen",
    "clicks": "Times that the person followed a link from the question's screen",
    "timed_out": "true if the time limit of the question's screen left an answer empty",
    "order": "The question's options or rows in the order shown, as a JSON list, if shuffled",
    "turns": "In a chat's row, how many messages the person sent",
    "chat_failed": "In a chat's row, true if a request failed, or a message was left with no reply",
    "copies": "Times that the person copied text on the row's screens; empty if not counted",
    "tab_leaves": "Times that the person left the tab on the row's screens; empty if not counted",
    "sitting_copies": "Copies over the whole sitting; empty if not counted",
    "sitting_tab_leaves": "Leavings of the tab over the whole sitting; empty if not counted",
    "platform": "How the person was recruited",
    "consent_version": "The version of the consent form that the person agreed to",
    "excluded": "true if the row is left out of the analysis",
    "exclusion_reason": "Why; several reasons are joined by semicolons",
    "simulated": "true if a program gave the answer, and made up its time: it is no person's",
}


def own_columns(protocol: Protocol, *, with_texts: bool) -> dict[str, str]:
    """Describe the columns that the protocol names, and that may be published.

    A dataset's column can hold any part of a text, so without the texts only those of `by` stay.
    """
    split_by = {column_in(split) for split in protocol.analysis.by}
    return {
        f"factor:{name}": "The level of this factor, empty where it has none: "
        + listed_options({level: keys.title for level, keys in factor.levels.items()}, str)
        for name, factor in protocol.factors.items()
    } | {
        f"column:{name}": "The text's cell in this column of the dataset"
        for name in protocol.exported_columns
        if with_texts or name in split_by
    }


def codebook(
    columns: Mapping[str, Iterable[str]], protocol: Protocol, say: Callable[[str], str]
) -> pd.DataFrame:
    """Describe `columns`, by file name, and each question as `say` gives it to participants."""
    meanings = COLUMNS | own_columns(protocol, with_texts=True)
    rows = [
        (file, "column", name, meanings[name], "") for file in columns for name in columns[file]
    ]
    rows += [
        ("", "question", row, wording(question, row, say), values(question, say))
        for name, question in protocol.questions.items()
        for row in question.row_names(name)
    ]
    return pd.DataFrame(rows, columns=["file", "kind", "name", "meaning", "values"])


def wording(question: Question, row: str, say: Callable[[str], str]) -> str:
    """Return a question's prompt, and for a row named `QUESTION.PART`, that part's wording too."""
    part = row.partition(".")[2]
    return (
        f"{say(question.prompt)} — {say(question.listed(())[part])}"
        if part
        else say(question.prompt)
    )


def values(question: Question, say: Callable[[str], str]) -> str:
    stored = question.codebook_values(say)
    return stored if question.is_safe_to_publish else f"{stored}, replaced by {WITHHELD}"
