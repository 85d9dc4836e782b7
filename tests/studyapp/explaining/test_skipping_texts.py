import random
from collections import Counter

import pytest
from bs4 import BeautifulSoup

from explain import read_records, write_records
from studyapp.design.draft import draft_design
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import load_explanations, skipping
from studyapp.jobs.explaining.run import read_run
from tests.studyapp.explaining.studies import write_table

MODEL = """
def predict(texts):
    leads = [text.count("good") - text.count("bad") * 0.7 for text in texts]
    return [[1 / (1 + 2**lead), 1 / (1 + 2**-lead)] for lead in leads]
"""
#: The model calls the even ones negative, and is wrong on every fifth.
ROWS = [(f"n{n} good bad {'good' if n % 2 else 'bad'}", n % 2 ^ (n % 5 == 0)) for n in range(90)]
FULL = pytest.mark.full


@pytest.fixture
def explained_lab(new_lab):
    def make(rows=ROWS, *, protocol=None, design=None, examples=8, **explain):
        lab = new_lab(
            protocol=protocol,
            design=design or {},
            datasets={"reviews": {"test": "test.csv", "labels": ["negative", "positive"]}},
            models={"mine": {"function": "model.py:predict", "temperature": 1}},
            explain={"examples": examples, "methods": ["loo", "random"]} | explain,
        )
        (lab.folder / "explanations.jsonl").unlink()
        (lab.folder / "model.py").write_text(MODEL)
        write_table(lab.folder / "test.csv", rows)
        lab.run("explain")
        return lab

    return make


def lines(lab):
    return read_records(lab.folder / "explanations.jsonl")


def ids(lab):
    return list(dict.fromkeys(record.text_id for record in lines(lab)))


def skip(lab, *texts):
    """Return the ids that came in."""
    before = ids(lab)
    lab.edit(explain={"skip": list(texts)})
    lab.printed = lab.run("explain")
    return [text for text in ids(lab) if text not in before]


def files(lab):
    return {path.name: path.read_bytes() for path in lab.folder.glob("explanations*")}


def layout(lab, renamed=None):
    draft = draft_design(load_study(lab.folder))
    items = [((renamed or {}).get(r.text_id, r.text_id), r.method) for r in draft.records]
    return [
        (s.list_number, t.phase, t.condition, t.block, t.check, [items[i] for i in t.records])
        for s in draft.sittings
        for t in s.trials
    ]


def is_right(record):
    return record.predicted_label == record.gold_label


@pytest.mark.parametrize(
    "keys",
    [
        {"design": {"items_per_sitting": 3, "attention_checks": 1}},
        {"design": {"methods": "crossed", "items_per_sitting": 2}},
        {"protocol": "uncertainty"},
        {"protocol": "simulation", "examples": 20, "methods": ["loo", "ss"], "samples": 8},
    ],
    ids=["split", "crossed", "no conditions", "conditions"],
)
def test_the_replacement_takes_the_skipped_texts_place_and_nothing_else_moves(explained_lab, keys):
    lab = explained_lab(**keys)
    before, bad = layout(lab), ids(lab)[2]
    others = [record for record in lines(lab) if record.text_id != bad]
    (new,) = skip(lab, bad)
    assert [record for record in lines(lab) if record.text_id != new] == others
    assert layout(lab, {new: bad}) == before != layout(lab)
    assert f"Skipped {bad}. In its place: {new}." in lab.printed

    (lab.folder / "explanations.run.json").unlink()
    assert layout(lab, {new: bad}) == before


@FULL
def test_nothing_moves_when_no_text_is_left_that_the_model_also_gets_wrong(explained_lab):
    rows = [row for n, row in enumerate(ROWS[:25]) if n % 5 or n == 0]
    lab = explained_lab(rows, protocol="simulation", examples=20, methods=["loo", "ss"], samples=8)
    (wrong,) = {record.text_id for record in lines(lab) if not is_right(record)}
    before = layout(lab)
    (new,) = skip(lab, wrong)
    assert all(map(is_right, lines(lab)))
    assert layout(lab, {new: wrong}) == before

    lab.edit(explain={"skip": [wrong, new]})
    saved = files(lab)
    assert f"no usable text left to take the place of {new}" in lab.fails("explain")
    assert files(lab) == saved


@pytest.mark.parametrize("keys", [{"stratify": True}, {"right_share": 0.5}])
def test_the_replacement_comes_from_the_same_stratum(explained_lab, keys):
    def strata():
        return Counter(("stratify" in keys and r.predicted_label, is_right(r)) for r in lines(lab))

    lab = explained_lab(**keys)
    before = strata()
    assert len(skip(lab, *ids(lab)[1:])) == 7
    assert strata() == before


def test_only_the_replacement_is_explained(explained_lab, monkeypatch):
    lab, tasks, explain_text = explained_lab(), [], skipping.explain_text
    for module in ("skipping", "job"):
        monkeypatch.setattr(
            f"studyapp.jobs.explaining.{module}.explain_text",
            lambda task: tasks.append(task.example.id) or explain_text(task),
        )
    assert skip(lab, ids(lab)[0]) == tasks
    lab.run("explain")
    assert len(tasks) == 1


@FULL
def test_skips_can_be_added_and_removed_in_any_order(explained_lab):
    lab, rng, skipped = explained_lab(), random.Random(1), []
    first = files(lab)["explanations.jsonl"]
    places = [[text] for text in ids(lab)]
    for _ in range(10):
        if len(skipped) > 3:
            skipped.remove(rng.choice(skipped))
        else:
            skipped.insert(0, rng.choice(ids(lab)[:2]))
        skip(lab, *skipped)
        for held_by, text in zip(places, ids(lab), strict=True):
            held_by += [text] * (text not in held_by)
            assert text == next(each for each in held_by if each not in skipped)
    assert max(map(len, places)) > 2
    skip(lab)
    assert files(lab)["explanations.jsonl"] == first


@FULL
def test_a_run_from_nothing_repeats_one_that_grew_id_by_id(explained_lab):
    lab = explained_lab()
    first, second = ids(lab)[5], ids(lab)[1]
    (new,) = skip(lab, first)
    skip(lab, first, second)
    skip(lab, first, second, new)
    grown = lines(lab)
    lab.run("explain", "--restart")
    assert lines(lab) == grown == lines(explained_lab(skip=[first, second, new]))


@pytest.mark.parametrize("step", [pytest.param(0, marks=FULL), 1, pytest.param(2, marks=FULL)])
def test_a_kill_between_the_files_loses_nothing(explained_lab, monkeypatch, step):
    lab, whole, steps = explained_lab(), explained_lab(), iter(range(3))
    bad = ids(lab)[0]
    skip(whole, bad)
    lab.use()

    def write_then_die(path, records):
        write_records(path, records)
        if next(steps) == step:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(skipping, "write_records", write_then_die)
        skip(lab, bad)
    lab.run("explain")
    assert lines(lab) == lines(whole)
    assert skip(lab) == [bad]


@pytest.mark.parametrize("more", [(), ("--restart",)])
def test_an_unknown_id_is_refused_and_changes_nothing(explained_lab, more):
    lab = explained_lab()
    before, (good, typo) = files(lab), (ids(lab)[0], ids(lab)[1][:-1])
    lab.edit(explain={"skip": [good, typo]})
    assert f"[explain] skip: `{typo}` is not the id of any" in lab.fails("explain", *more)
    assert files(lab) == before


def test_other_commands_wait_for_explain(explained_lab):
    lab = explained_lab()
    bad = ids(lab)[0]
    lab.edit(explain={"skip": f" {bad.upper()}"})
    for command in ("preview", "publish"):
        assert f"skip has gained {bad}. Run `secondguess explain`" in lab.fails(command)
    lab.run("explain")
    lab.edit(explain={"skip": None})
    assert f"skip has lost {bad}. Run `secondguess explain`" in lab.fails("preview")


def test_ones_own_file_has_nothing_to_draw_from(new_lab):
    lab = new_lab()
    lab.edit(explain={"skip": ids(lab)[:1]})
    assert "skip cannot replace" in lab.fails("preview")


def test_ones_own_scores_are_asked_for_the_replacement_and_survive_an_undo(explained_lab):
    def add_own(records):
        own = [r.changed(method="own", provenance={}) for r in records if r.method == "loo"]
        write_records(lab.folder / "explanations.jsonl", own, append=True)

    lab = explained_lab()
    add_own(lines(lab))
    before, first, bad = layout(lab), lines(lab), ids(lab)[0]
    lab.edit(explain={"skip": [bad]})
    assert "under mine and own, is missing" in lab.fails("explain")
    with pytest.raises(StudyError, match="is missing"):
        load_explanations(load_study(lab.folder))
    add_own([record for record in lines(lab) if record.text_id == ids(lab)[0]])
    assert layout(lab, {ids(lab)[0]: bad}) == before
    skip(lab)
    assert sorted(map(repr, lines(lab))) == sorted(map(repr, first))


def test_an_open_study_keeps_its_texts_and_its_report_counts_the_skipped(explained_lab):
    lab = explained_lab(examples=3)
    bad = ids(lab)[0]
    (worse,) = skip(lab, bad)
    (new,) = skip(lab, bad, worse)
    lab.publish().complete("p1", "p2", "p3")
    before = files(lab)
    for texts, change in [([bad, worse, new], f"gained {new}"), ([worse], f"lost {bad}")]:
        lab.edit(explain={"skip": texts})
        for command in ("explain", "publish"):
            assert f"frozen at publish, but [explain] skip has {change}" in lab.fails(command)
        assert f"{change}, but the study keeps to the frozen design" in lab.run("status")
    assert files(lab) == before
    lab.run("export")
    lab.run("analyze")
    page = BeautifulSoup((lab.folder / "report/index.html").read_text(), "html.parser").get_text()
    assert "2 texts, dropped by the researchers" in page


def test_a_replacement_in_an_earlier_releases_file_says_what_it_mixes(explained_lab):
    lab = explained_lab(methods=["loo", "ss"])
    lab.edit(explain={"skip": ids(lab)[:1]})
    assert "earlier release" not in lab.run("explain")
    study = load_study(lab.folder)
    run = read_run(study)
    run.hardware = {}
    run.save(study)
    lab.edit(explain={"skip": [*run.skip, *ids(lab)[1:3]]})
    assert lab.run("explain").count("an earlier release began") == 1
