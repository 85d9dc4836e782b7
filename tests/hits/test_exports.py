import csv
import io

import pandas as pd
import pytest

from hits import Status, read_export

MTURK = (
    "HITId,Reward,AssignmentId,WorkerId,AssignmentStatus,AcceptTime,SubmitTime,"
    "WorkTimeInSeconds,Input.text,Answer.q3.yes,Answer.q3.no\n"
    "3H,$0.30,3A,A1,Approved,Mon Mar 02 14:05:09 PST 2020,Mon Mar 02 14:06:09 PST 2020,"
    "60, Dull ,false,true\n"
)
PROLIFIC = (
    "Submission id,Participant id,Status,Started at,Time taken,Completion code,Age\n"
    "5e1,5f1,AWAITING REVIEW,2024-04-26T07:47:00.000000Z,2464.0,DONE,23\n"
)


def table(text):
    header, *rows = csv.reader(io.StringIO(text))
    padded = [row + [""] * (len(header) - len(row)) for row in rows]
    return pd.DataFrame(padded, columns=header, index=range(2, len(rows) + 2))


def rows(text):
    return read_export(table(text)).submissions.to_dict("records")


def test_an_mturk_row_is_read_in_utc_and_cents_with_its_radio_buttons_as_one_answer():
    assert rows(MTURK) == [
        {
            "submission_id": "3A",
            "posting_id": "3H",
            "worker": "A1",
            "status": Status.APPROVED,
            "started": pd.Timestamp("2020-03-02 22:05:09Z"),
            "submitted": pd.Timestamp("2020-03-02 22:06:09Z"),
            "seconds": 60,
            "reward": 30,
            "Input.text": " Dull ",
            "Answer.q3": "no",
            "Answer.q3.yes": "false",
            "Answer.q3.no": "true",
        }
    ]


def test_a_prolific_row_keeps_its_code_and_leaves_demographics_behind():
    (row,) = rows(PROLIFIC)
    assert row["status"] is Status.SUBMITTED
    assert (row["started"], row["seconds"]) == (pd.Timestamp("2024-04-26 07:47Z"), 2464)
    assert row["Answer.code"] == "DONE"
    assert "Age" not in row


@pytest.mark.parametrize(
    ("clean", "old", "new"),
    [
        (MTURK, "AssignmentId,WorkerId", "assignment_id, WORKERID "),
        (MTURK, "Input.text", "input.text"),
        (MTURK, "3A,A1,Approved", "3a, a1 ,APPROVED"),
        (MTURK, "$0.30", '"0,3 $"'),
        (MTURK, "Mon Mar 02 14:05:09 PST 2020", "2020-03-02 22:05:09 UTC"),
        (MTURK, "Mon Mar 02 14:05:09 PST 2020", "mon mar 02 15:05:09 pdt 2020"),
        (MTURK, "Mon Mar 02 14:05:09 PST 2020", "2020-03-02T14:05:09-08:00"),
        (MTURK, "true\n", "true\n,,,\n" + MTURK.splitlines()[1]),
        (PROLIFIC, "AWAITING REVIEW", "awaiting_review"),
        (PROLIFIC, "2024-04-26T07:47:00.000000Z", "4/26/2024 7:47 AM"),
        (PROLIFIC, "2024-04-26T07:47:00.000000Z", "26/04/24 07:47"),
        (PROLIFIC, "2024-04-26T07:47:00.000000Z", "26 April 2024 07:47"),
        (PROLIFIC, "2464.0", '"2464,0"'),
        (PROLIFIC, "2464.0", "2.4640E+03"),
        (PROLIFIC.replace("2464.0", ""), ",,", ",NA,"),
    ],
    ids=lambda value: value[:12],
)
def test_another_spelling_gives_the_same_rows(clean, old, new):
    assert old in clean
    first, second = (read_export(table(t)).submissions for t in (clean, clean.replace(old, new)))
    pd.testing.assert_frame_equal(first, second)


def test_one_clear_date_settles_the_order_of_day_and_month_for_the_file():
    text = PROLIFIC.replace("2024-04-26T07:47:00.000000Z", "03/04/2024 07:47")
    text += "5e2,5f2,RETURNED,26/04/2024 08:00\n"
    assert rows(text)[0]["started"] == pd.Timestamp("2024-04-03 07:47Z")


def test_a_spreadsheets_capital_true_still_ticks_the_option():
    assert rows(MTURK.replace("false,true", "TRUE,FALSE"))[0]["Answer.q3"] == "yes"


def test_a_form_packed_as_json_is_unpacked():
    (row,) = rows(
        "AssignmentId,WorkerId,AssignmentStatus,Answer.taskAnswers\n"
        '3A,A1,Submitted,"[{""q2"":4,""q3"":{""yes"":true,""no"":false}}]"'
    )
    assert (row["Answer.q2"], row["Answer.q3"]) == ("4", "yes")


def test_a_file_with_only_a_header_has_no_submissions():
    assert rows(MTURK.splitlines()[0]) == []


@pytest.mark.parametrize(
    ("clean", "old", "new", "message"),
    [
        (MTURK, "Approved", "Paid", "line 2: AssignmentStatus is 'Paid', not one of Submitted"),
        (MTURK, "A1,Approved", "Approved,", "line 2: the columns have shifted"),
        (MTURK, ",A1,", ",,", "line 2, WorkerId: '' is not an id"),
        (MTURK, "WorkerId", "Who", "column WorkerId is missing"),
        (MTURK, "Input.text", "Reward", "two columns are named Reward"),
        (MTURK, "14:05:09 PST", "14:05:09", "line 2, AcceptTime: .* names no time zone"),
        (MTURK, "14:05:09 PST", "14:05:09 XYZ", "line 2, AcceptTime: .* not a date"),
        (MTURK, "true\n", "true\n3H,,3A,A1,Rejected", "line 3: submission 3A is also on line 2"),
        (PROLIFIC, "2024-04-26T07:47:00.000000Z", "03/04/2024 7:47", "the day or the month"),
        (PROLIFIC, "2024-04-26T07:47:00.000000Z", "47:40.6", "line 2, Started at: .* not a date"),
        (PROLIFIC, "5f1", "5.61E+23", "spreadsheet has turned this id into the number"),
        (PROLIFIC, "2464.0", "soon", "line 2, Time taken: 'soon'"),
        ("text,label\nDull,0", "", "", "neither MTurk's Batch Results"),
    ],
    ids=lambda value: value[:12],
)
def test_a_damaged_or_ambiguous_file_is_refused_with_its_cause(clean, old, new, message):
    with pytest.raises(ValueError, match=message):
        rows(clean.replace(old, new))


def real(outside_data, name):
    return read_export(table((outside_data / "exports" / name).read_text(encoding="utf-8-sig")))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("mturk_2019_Batch_3537650_batch_results.csv", {"submitted": 51}),
        ("mturk_2019_rejections.csv", {"submitted": 46, "rejected": 4}),
        ("mturk_2019_spreadsheet_resaved.csv", {"submitted": 30}),
        ("prolific_export.csv", {"approved": 53, "returned": 104, "rejected": 6, "timed out": 2}),
    ],
)
def test_real_exports_give_their_known_counts(outside_data, name, counts):
    export = real(outside_data, name)
    assert export.platform == name.split("_")[0]
    assert export.submissions["status"].value_counts().to_dict() == counts
    if export.platform == "mturk":
        found = export.submissions
        assert (found.submitted - found.started).dt.total_seconds().tolist() == list(found.seconds)
        assert set(found.reward) == {1}


def test_real_radio_buttons_become_one_answer(outside_data):
    answers = real(outside_data, "mturk_2019_rejections.csv").submissions["Answer.isRhyming"]
    assert answers.iloc[0] == "Poem 2"
    assert [answers.str.contains(f"Poem {n}").sum() for n in (1, 2)] == [30, 14]


def test_the_real_shifted_file_is_refused(outside_data):
    with pytest.raises(ValueError, match=r"line 2: .*shifted.*'Submitted' is under SubmitTime"):
        real(outside_data, "mturk_2019_shifted_columns.csv")
