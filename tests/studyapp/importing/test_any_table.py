from pathlib import Path

import pandas as pd
import pytest
from django.core.management import CommandError

import analysis

EXAMPLES = Path(__file__).parents[3] / "examples"
PROTOCOL = """
[conditions.plain]
[conditions.helped]
[[phases]]
name = "main"
items = 2
screens = [{ show = ["text"], ask = ["label"] }]
[[phases]]
name = "survey"
screens = [{ ask = ["trust", "why"] }]
[questions.label]
prompt = "Which?"
type = "label"
key = "gold"
[questions.trust]
prompt = "Trust?"
type = "scale"
labels = ["No", "Some", "Full"]
[questions.why]
prompt = "Why?"
type = "text"
"""
WIDE = """\
ResponseId,Finished,Group,Q1,Q2,Trust,Why
R_first,True,0,Up,Down,Full,=it was clear
R_second,False,1,down,,,
"""
WIDE_MAP = """
protocol = "design.toml"
[columns]
participant = "ResponseId"
condition = "Group"
exclusion_reason = "Finished"
[[parts]]
items_per_row = 2
constants = { text_id = "t{n}", gold_label = "{n}" }
answers = { label = "Q{n}" }
[[parts]]
answers = { trust = "Trust", why = "Why" }
[values]
condition = { 0 = "plain", 1 = "helped" }
exclusion_reason = { true = "", false = "unfinished sitting" }
gold_label = { 1 = "good", 2 = "bad" }
label = { up = "good", down = "bad" }
"""
LONG = "who,arm,trial,asked,said,gold\nann,plain,1,label,1,good\nann,plain,,trust,2,\n"
LONG_MAP = """
pseudonyms = false
[columns]
participant = "who"
condition = "arm"
text_id = "trial"
phase = "trial"
question = "asked"
answer = "said"
gold_label = "gold"
[values]
phase = { "1..20" = "main", "" = "survey" }
label = { 1 = "good" }
"""


@pytest.fixture
def imported(new_lab):
    lab = new_lab()

    def run(table, columns):
        for name, text in {"in.csv": table, "map.toml": columns, "design.toml": PROTOCOL}.items():
            (lab.folder / name).write_text(text)
        lab.run("import_results", lab.folder / "in.csv", "--map", lab.folder / "map.toml")
        return pd.read_csv(lab.folder / "answers.csv", dtype=str, keep_default_na=False)

    return run


def test_a_wide_table_becomes_answers_and_twice_changes_nothing(imported):
    found = imported(WIDE, WIDE_MAP)
    columns = ["condition", "phase", "question", "text_id", "answer", "excluded"]
    assert sorted(map(" ".join, found[columns].to_numpy())) == [
        "helped main label t1 bad true",
        "plain main label t1 good false",
        "plain main label t2 bad false",
        "plain survey trust  3 false",
        "plain survey why  '=it was clear false",
    ]
    assert not found["participant"].str.contains("R_").any()
    assert imported(WIDE, WIDE_MAP).equals(found)


WORDING = "Response ID,Finished,Group,First text,Second text,Do you trust it?,Why?\n"
IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(7)) + "\n"


@pytest.mark.parametrize(
    "extra", [WORDING + IDS, WORDING, WORDING.replace("Response", "Antwort") + IDS]
)
def test_qualtrics_extra_header_rows_are_not_data(imported, extra):
    assert len(imported(WIDE.replace("\n", f"\n{extra}", 1), WIDE_MAP)) == 5


def test_a_long_table_needs_no_protocol_and_a_second_is_added(imported):
    imported(LONG, LONG_MAP)
    found = imported(LONG.replace("ann", "bo"), LONG_MAP)
    assert found[["participant", "phase", "answer"]].to_numpy().tolist() == [
        *([name, *rest] for name in ("ann", "bo") for rest in (["main", "good"], ["survey", "2"]))
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('participant = "ResponseId"', "", "the map must give `participant`"),
        ('"Q{n}"', '"Qq{n}"', "no column Qq1; the nearest is `Q1`"),
        (', 1 = "helped"', "", "line 3: condition is '1'; the protocol has 'plain' or 'helped'"),
        ('condition = "Group"', 'conditon = "Group"', "the nearest is `condition`"),
        ('protocol = "design.toml"', "", "line 2: has no phase"),
        ('text_id = "t{n}"', 'text_id = "t"', "duplicates line 2"),
        ('answers = { label = "Q{n}" }', "", r"name each question's column under \[answers\]"),
    ],
)
def test_a_wrong_map_is_refused_with_its_cause(imported, right, wrong, message):
    with pytest.raises(CommandError, match=message):
        imported(WIDE, WIDE_MAP.replace(right, wrong))


BATCH = """\
AssignmentId,WorkerId,AssignmentStatus,Answer.trust,Approve,Reject
S1,AFIRST,Submitted,2,x,
S2,ASECOND,Submitted,3,,did not read
S3,ATHIRD,Rejected,1,,spam
"""


def test_a_filled_reject_column_is_reported(new_lab):
    lab = new_lab()
    (lab.folder / "batch.csv").write_text(BATCH)
    printed = lab.run("import_results", lab.folder / "batch.csv")
    assert (
        "Reject column is filled for 1 submission that MTurk has not rejected (line 3)" in printed
    )


def test_a_batch_becomes_answers_and_its_reject_column_can_exclude(imported):
    columns = """
    protocol = "design.toml"
    columns = { exclusion_reason = "Reject" }
    constants = { condition = "plain" }
    answers = { trust = "Answer.trust" }
    """
    found = imported(BATCH, columns).set_index("answer")["exclusion_reason"]
    assert found.to_dict() == {"1": "spam; rejected on the platform", "2": "", "3": "did not read"}


def real(new_lab, file, example):
    lab = new_lab()
    lab.run("import_results", file, "--map", EXAMPLES / example / "map.toml")
    return pd.read_csv(lab.folder / "answers.csv"), EXAMPLES / example / "protocol.toml"


def test_lu_and_yins_workers_give_the_authors_own_fractions(new_lab, outside_data):
    folder = outside_data / "answers"
    study = real(new_lab, folder / "lu_yin_2021_trials.csv", "lu_yin_2021")
    ours = analysis.people(*study).query("question == 'final'").astype({"participant": int})
    ours = ours.pivot(index="participant", columns="measure", values="estimate")
    theirs = pd.read_csv(folder / "lu_yin_2021_people.csv", index_col="workerId").sort_index()
    assert len(ours) == len(theirs) == 301
    for name in ("agreement", "switch"):
        assert ours[name].tolist() == pytest.approx(theirs[f"{name}Fraction"].tolist())
    pooled = analysis.measures(*study).query("question == 'final'").groupby("condition")
    assert pooled["estimate"].agg(lambda shares: shares.round(4).tolist()).to_dict() == {
        "40": [0.5963, 0.5981, 0.5031, 0.3611, 0.2170, 0.2377, 0.8197],
        "70": [0.5850, 0.6566, 0.6195, 0.3274, 0.3071, 0.3354, 0.7532],
        "100": [0.6125, 0.6725, 0.6000, 0.2964, 0.3874, 0.4292, 0.6935],
    }


def test_schuff_et_als_ratings_give_their_three_means(new_lab, outside_data):
    file = outside_data / "answers" / "schuff_2022_ratings.csv.gz"
    found = analysis.measures(*real(new_lab, file, "schuff_2022"))
    assert found["estimate"].round(4).tolist() == [3.7577, 3.5857, 4.3580]
    assert found["n"].sum() == 9000
