"""Reading a platform's results file, and setting it against our own record."""

from collections import Counter
from pathlib import Path

import pandas as pd

from hits import Export, Status, Submission, is_export, read_answers, read_export
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.tables import read_table
from studyapp.models import Attempt, Posting
from studyapp.recruiting.sync import reconcile
from studyapp.words import count

HEADERS = ("AssignmentId", "WorkerId", "AssignmentStatus", "Submission id", "Participant id")
#: One document holds one assignment's answers.
MOST_XML_BYTES = 1_000_000


def read_results(path: Path, encoding: str = "utf-8") -> Export:
    if path.suffix.lower() != ".xml":
        return export_in(read_table(path, encoding=encoding, expect=HEADERS), path)
    try:
        return read_xml(path)
    except ValueError as error:
        raise StudyError(f"{path}: {error}") from None


def export_in(table: pd.DataFrame, path: Path) -> Export:
    try:
        return read_export(table)
    except ValueError as error:
        advice = "" if is_export(list(table.columns)) else " For any other table, give --map FILE."
        raise StudyError(f"{path}: {error}{advice}") from None


def read_xml(path: Path) -> Export:
    if path.stat().st_size > MOST_XML_BYTES:
        raise ValueError("is over the limit of 1 MB for one assignment's answers.")
    answers = {f"Answer.{name}": text for name, text in read_answers(path.read_bytes()).items()}
    unnamed = {"submission_id": "", "posting_id": "", "worker": "", "status": Status.SUBMITTED}
    return Export("mturk", pd.DataFrame([unnamed | answers], pd.Index([1], name="line")))


def is_one_answer(export: Export) -> bool:
    return list(export.submissions["submission_id"]) == [""]


def describe(export: Export) -> str:
    rows = export.submissions
    fields = [name for name in rows if str(name).startswith(("Input.", "Answer."))]
    if is_one_answer(export):
        lines = [f"  {name}: {rows[name].iloc[0]!r}" for name in fields]
        return "\n".join([f"One assignment's answers, with {count(len(fields), 'field')}:", *lines])
    statuses = ", ".join(f"{n:,} {status}" for status, n in Counter(rows["status"]).most_common())
    return (
        f"{count(len(rows), 'submission')} on {export.platform}, by "
        f"{count(rows['worker'].nunique(), 'worker')}: {statuses or 'none'}.\n"
        f"Fields: {', '.join(map(str, fields)) or 'none'}"
    )


def unsent_rejections(export: Export) -> str:
    """Warn of work that MTurk's Reject column marks, which is not rejected until its upload."""
    rows = export.submissions
    if "reject" not in rows:
        return ""
    lines = rows.index[rows["reject"].ne("") & rows["status"].ne(Status.REJECTED)]
    if lines.empty:
        return ""
    places = ", ".join(map(str, lines[:10])) + (", ..." if len(lines) > 10 else "")
    noun = "lines" if len(lines) > 1 else "line"
    return (
        f"the Reject column is filled for {count(len(lines), 'submission')} that MTurk has not "
        f"rejected ({noun} {places}). That excludes nothing here. "
        'Upload the file to MTurk and download it again, or map exclusion_reason = "Reject".'
    )


def reconcile_results(study: Published, export: Export) -> str:
    if is_one_answer(export):
        return what_the_code_says(study, export)
    rows = export.submissions[["submission_id", "posting_id", "worker", "status"]]
    submissions = [Submission(*row) for row in rows.itertuples(index=False)]
    postings = set(Posting.objects.values_list("platform_id", flat=True))
    known = set(Attempt.objects.values_list("submission_id", flat=True))
    # Prolific's export does not name its study, so one submission of ours must vouch for it.
    vouched = any(submission.id in known for submission in submissions)
    ours = [s for s in submissions if (s.posting_id in postings if s.posting_id else vouched)]
    if export.platform != study.platform.name or not ours:
        raise StudyError(
            "None of these submissions belongs to this study, so nothing was changed. "
            "To turn another study's results into annotations, give --map FILE."
        )
    matched = reconcile(study, ours)
    return (
        f"{matched:,} match an attempt here, {len(ours) - matched:,} match none, and "
        f"{len(submissions) - len(ours):,} belong to other studies."
    )


def what_the_code_says(study: Published, export: Export) -> str:
    code = export.submissions.iloc[0].get("Answer.code")
    names = {study.design.completion_code: "completion", study.design.stop_code: "stop"}
    found = f"this study's {names[code]} code" if code in names else "no code of this study's"
    return f"It holds {found}. It names no assignment, so nothing was changed."
