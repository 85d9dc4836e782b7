"""The answers as an archive holds them: known columns, pseudonyms, and no free text."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from analysis import restore_text
from analysis.answers.cells import composed, folded
from analysis.answers.columns import standard_headers
from analysis.vocabulary import WITHHELD
from explain import text_id
from protocols import Protocol
from protocols.values import question_of
from studyapp.archiving.codebook import COLUMNS, own_columns
from studyapp.archiving.withholding import Withholder
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.models import Answer
from studyapp.results.answer_files import AnswerFile
from studyapp.results.exclusions import WITHDRAWN
from studyapp.results.export import as_read, files_for
from studyapp.results.report import study_answers
from studyapp.results.rows import FIVE

ANSWERS, ANNOTATIONS = "answers.csv", "annotations.csv"
NAMES = ["dataset", "model", "method", "condition", "side_a"]
#: What `export` and `import_results` write in these columns.
PSEUDONYMS = {
    "participant": r"p[0-9a-f]{12}",
    "sitting": r"\d{0,6}|s[0-9a-f]{12}",
    "list": r"\d{0,6}",
}
#: Anything else in an imported table's `text_id` may be the text itself.
TEXT_ID = re.compile(r"|[0-9a-f]{16}|(?=.*\d)[\w./:-]{1,64}", re.ASCII)


def answer_files(study: Study, published: Published | None) -> list[AnswerFile]:
    """Return the answers that may be published. `analyze` reads the first file."""
    return [without_withdrawn(file) for file in stored_files(study, published)]


def without_withdrawn(file: AnswerFile) -> AnswerFile:
    """Drop the rows of the people who withdrew their consent."""
    if (why := known_columns(file).get("exclusion_reason")) is None:
        return file
    kept = file.table[~why.str.contains(WITHDRAWN).to_numpy(dtype=bool)]
    if kept.empty:
        raise StudyError("Everyone who answered has withdrawn, so there is nothing to archive.")
    return replace(file, table=kept)


def stored_files(study: Study, published: Published | None) -> list[AnswerFile]:
    """Read the answers from any database, since an export may be stale, or else from the folder."""
    if published:
        if not Answer.objects.exists():
            raise StudyError("Nobody has answered this study yet, so there is nothing to archive.")
        read = [
            AnswerFile(path, as_read(table.rows(published), table.columns))
            for table, path in files_for(published.terms, study.folder)
        ]
        return sorted(read, key=lambda file: not file.is_annotations)
    paths = [path for name in (ANNOTATIONS, ANSWERS) if (path := study.folder / name).is_file()]
    if not paths:
        raise StudyError(
            f"{study.folder} holds no answers, in a database or in {ANSWERS}, so there is nothing "
            "to archive. Run this where the study was served, or try it after `rehearse`."
        )
    main = AnswerFile.read(study_answers(study.folder))
    # The other layout may be left from a rehearsal, or from an earlier protocol.
    others = [AnswerFile.read(path) for path in paths if path != main.path]
    return [main, *(file for file in others if people_of(file) == people_of(main))]


def known_columns(file: AnswerFile, own: Collection[str] = ()) -> pd.DataFrame:
    """Keep only the columns that the codebook explains, since another could hold anything.

    `own` are those that it explains for this protocol alone.
    """
    table = standard_headers(restore_text(file.table), [], [*COLUMNS, *own])
    # Beside `question` and `answer`, nothing checks what q1 to q5 hold.
    known = COLUMNS.keys() if file.is_annotations else COLUMNS.keys() - FIVE
    return table[[name for name in table if name in known or name in own]]


def people_of(file: AnswerFile) -> set[str]:
    return distinct(known_columns(file), ["participant"])


def distinct(table: pd.DataFrame, columns: Collection[str]) -> set[str]:
    """Return the values in those of `columns` that the table has."""
    return {value for name in columns if name in table for value in table[name].unique()}


def ids_in(file: AnswerFile) -> set[str]:
    return {name for name in people_of(file) if not re.fullmatch(PSEUDONYMS["participant"], name)}


def public_tables(
    files: list[AnswerFile],
    protocol: Protocol,
    withhold: Withholder,
    *,
    with_texts: bool,
) -> dict[str, pd.DataFrame]:
    """Return each file's table by its name."""
    safe = [folded(name) for name, q in protocol.questions.items() if q.is_safe_to_publish]
    tables, own = {}, own_columns(protocol, with_texts=with_texts)
    for file in files:
        table = known_columns(file, own)
        for name in table.columns.intersection([*NAMES, *own, "exclusion_reason"]):
            table[name] = table[name].map({x: withhold(x) for x in table[name].unique()})
        if not file.is_annotations:
            asked = table["question"]
            is_safe = asked.isin([q for q in asked.unique() if question_of(folded(q)) in safe])
            table["answer"] = table["answer"].where(is_safe | table["answer"].eq(""), WITHHELD)
        tables[file.path.name] = table
    for column, pattern in PSEUDONYMS.items():
        give_pseudonyms([table for table in tables.values() if column in table], column, pattern)
    return tables


def hash_texts_used_as_ids(table: pd.DataFrame) -> None:
    if "text_id" in table:
        ids = table["text_id"]
        table["text_id"] = ids.map({x: x if TEXT_ID.fullmatch(x) else text_id(x) for x in {*ids}})


def give_pseudonyms(tables: list[pd.DataFrame], column: str, pattern: str) -> None:
    """Replace the platform's own ids, which a table has if imported with `pseudonyms = false`."""
    if all(table[column].drop_duplicates().str.fullmatch(pattern).all() for table in tables):
        return
    ids = sorted(
        {composed(id_.strip()) for table in tables for id_ in table[column].unique()} - {""}
    )
    names = {id_: f"{column[0]}{number:012}" for number, id_ in enumerate(ids, start=1)}
    for table in tables:
        table[column] = table[column].str.strip().map(composed).map(names).fillna("")
