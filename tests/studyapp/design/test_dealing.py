import random
from collections import Counter, defaultdict
from itertools import groupby, pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocols import builtin, five_questions, protocol_from
from studyapp.design.assignment.dealing import lay_out
from studyapp.design.assignment.layout import item_lists, sitting_order
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import Design
from tests.studyapp.made_up import METHODS, records

quick = settings(derandomize=True, max_examples=40, deadline=None)


def protocol(conditions, *phases, **keys):
    screens = [{"ask": ["sure"]}]
    return protocol_from(
        {
            "conditions": conditions,
            "phases": [{"name": f"p{n}", "screens": screens} | p for n, p in enumerate(phases)],
            "questions": {"sure": {"prompt": "Sure?", "type": "scale", "ends": ["No", "Yes"]}},
            **keys,
        }
    )


def plain(count):
    return {f"c{number}": {} for number in range(count)}


def predictions(texts, wrong, **keys):
    """With no method, and the model wrong on `wrong` of each dataset's texts."""
    return [
        record.model_copy(
            update={"method": None, "predicted_label": record.labels[place % texts < wrong]}
        )
        for place, record in enumerate(records(texts, methods=["loo"], **keys))
    ]


def spread(values, kinds):
    counts = Counter(values)
    return max(counts[kind] for kind in kinds) - min(counts[kind] for kind in kinds)


def texts_in(sitting, phase):
    return [trial.records[0] for trial in sitting.trials if trial.phase == phase]


def assert_mistakes_are_shared(explanations, places, share):
    wrong = sum(explanations[p].predicted_label != explanations[p].gold_label for p in places)
    assert abs(wrong - share * len(places)) < 1 - 1e-9


@quick
@given(
    texts=st.integers(1, 20),
    size=st.integers(1, 12),
    methods=st.integers(1, 3),
    way=st.sampled_from(["split", "crossed"]),
    checks=st.integers(0, 3),
    seed=st.integers(0, 99),
)
def test_the_five_questions_are_laid_out_as_released(texts, size, methods, way, checks, seed):
    made = records(texts, datasets=("x", "y"), models=("a", "b"), methods=METHODS[:methods])
    design = Design(raters=2, methods=way, items_per_sitting=size, attention_checks=checks)
    rng, lists = random.Random(seed), item_lists(made, design, seed)
    released = [
        (
            number,
            [items[n] if kind == "item" else n for kind, n in sitting_order(items, checks, rng)],
        )
        for _ in range(2)
        for number, items in enumerate(lists)
    ]
    sittings = lay_out(five_questions({}, items=size, practice=True), made, design, seed)
    dealt = [(s.list_number, [t.check or made[t.records[0]] for t in s.trials]) for s in sittings]
    assert dealt == released
    trials = [trial for sitting in sittings for trial in sitting.trials if trial.records]
    assert all(trial.condition == made[trial.records[0]].method for trial in trials)


@quick
@given(
    conditions=st.integers(1, 4),
    lists=st.integers(1, 4),
    raters=st.integers(1, 3),
    sizes=st.tuples(st.integers(1, 5), st.integers(1, 8)),
    share=st.floats(0, 1),
    seed=st.integers(0, 99),
)
def test_between_people_everything_is_balanced(conditions, lists, raters, sizes, share, seed):
    texts = lists * sum(sizes)
    made = predictions(texts, wrong := round(share * texts), datasets=("x", "y"))
    phases = {"items": sizes[0]}, {"items": sizes[1]}, {"repeat": "p1"}, {}
    design = Design(raters=raters, attention_checks=2)
    sittings = lay_out(protocol(plain(conditions), *phases), made, design, seed)

    places = Counter((s.list_number, s.condition) for s in sittings)
    assert list(places.values()) == [raters] * (2 * lists * conditions)
    for end in range(len(sittings)):
        assert spread([s.condition for s in sittings[:end]], plain(conditions)) <= 1
        assert spread([s.list_number for s in sittings[:end]], range(2 * lists)) <= 1
    met = Counter()
    for sitting in sittings:
        first, second, again = (texts_in(sitting, name) for name in ("p0", "p1", "p2"))
        assert (len(set(first)), len(set(second) - set(first))) == sizes
        assert sorted(again) == sorted(second)
        assert {made[place].dataset for place in first + second} == {sitting.dataset}
        for part in (first, second, first + second):
            assert_mistakes_are_shared(made, part, wrong / texts)
        assert sum(trial.check > 0 for trial in sitting.trials) == 2
        assert (sitting.trials[0].phase, sitting.trials[-1].phase) == ("p0", "p3")
        assert {t.condition for t in sitting.trials if t.phase} == {sitting.condition}
        met.update((place, sitting.condition) for place in first + second)
    assert list(met.values()) == [raters] * (len(made) * conditions)


@quick
@given(
    count=st.integers(2, 5),
    lists=st.integers(1, 3),
    size=st.integers(1, 3),
    share=st.floats(0, 1),
    seed=st.integers(0, 99),
)
def test_within_people_blocks_follow_a_williams_order(count, lists, size, share, seed):
    texts, names = lists * size * count, plain(count)
    made = predictions(texts, wrong := round(share * texts))
    phases = {"items": size * count}, {"per_block": True}, {"repeat": "p0"}, {}
    sittings = lay_out(protocol(names, *phases, assign="within"), made, Design(raters=2), seed)

    assert len(sittings) == lists * 2 * count
    met, follows, positions = Counter(), Counter(), Counter()
    for sitting in sittings:
        runs = [run for run, _ in groupby((t.phase, t.block, t.condition) for t in sitting.trials)]
        order = [name for phase, _, name in runs if phase == "p0"]
        blocks = list(enumerate(order, start=1))
        assert runs == [
            *((phase, *block) for block in blocks for phase in ("p0", "p1")),
            *(("p2", *block) for block in blocks),
            ("p3", None, ""),
        ]
        shown = defaultdict(set)
        for trial in sitting.trials:
            shown[trial.phase, trial.condition].update(trial.records)
        for name in names:
            assert shown["p0", name] == shown["p2", name]
            assert_mistakes_are_shared(made, shown["p0", name], wrong / texts)
            met.update((place, name) for place in shown["p0", name])
        assert len(set(texts_in(sitting, "p0"))) == size * count
        follows.update(pairwise(order))
        positions.update(blocks)
    assert list(met.values()) == [2] * (texts * count)
    assert spread(follows.elements(), list(permutations(names, 2))) == 0
    assert list(positions.values()) == [2 * lists] * count**2
    for end in range(len(sittings)):
        assert spread([s.trials[0].condition for s in sittings[:end]], names) <= 1


def test_within_people_a_phase_may_be_for_some_conditions():
    some = {"conditions": ["c0", "c2"]}
    phases = {"items": 4} | some, {"per_block": True, "conditions": ["c2"]}, {"repeat": "p0"}
    chosen = protocol(plain(3), *phases, {"items": 1, "conditions": ["c1"]}, assign="within")
    sittings = lay_out(chosen, predictions(5, 1), Design(raters=2), 0)
    for sitting in sittings:
        assert Counter((trial.phase, trial.condition) for trial in sitting.trials) == {
            **{(phase, name): 2 for phase in ("p0", "p2") for name in ("c0", "c2")},
            ("p1", "c2"): 1,
            ("p3", "c1"): 1,
        }
    met = Counter((t.records, t.condition) for s in sittings for t in s.trials if t.phase == "p0")
    assert list(met.values()) == [3] * 8


def test_conditions_choose_methods_and_models():
    conditions = {
        "none": {},
        "one": {"explanation": "ss"},
        "pair": {"explanation": ["loo", "ss"]},
        "fixed": {"model": "b"},
    }
    made = records(12, models=("a", "b"))
    chosen = protocol(conditions, {"items": 12}, {"conditions": ["one"]})
    sittings = {s.condition: s for s in lay_out(chosen, made, Design(raters=1), 0)}

    def seen(name, field):
        trials = sittings[name].trials
        return Counter(" ".join(getattr(made[p], field) for p in t.records) for t in trials)

    assert seen("one", "method") == {"ss": 12, "": 1}
    assert set(seen("pair", "method")) == {"loo ss", "ss loo"}
    assert seen("pair", "model") == {"a a": 6, "b b": 6}
    assert (seen("none", "model"), seen("fixed", "model")) == ({"a": 6, "b": 6}, {"b": 12})


def test_the_seed_fixes_the_layout_and_breaks_ties():
    def dealt(seed):
        return lay_out(builtin("simulation"), records(20), Design(raters=1), seed)

    assert dealt(1) == dealt(1)
    assert {dealt(seed)[0].condition for seed in range(12)} == {"control", "loo", "ss"}


@quick
@given(texts=st.integers(2, 30), share=st.floats(0, 1), seed=st.integers(0, 99))
def test_without_conditions_lists_are_shared_among_phases(texts, share, seed):
    made = predictions(texts, wrong := round(share * texts))
    chosen = protocol({}, {"items": 2}, {"items": 6}, {"repeat": "p1"}, {})
    met = []
    for sitting in lay_out(chosen, made, Design(raters=1), seed):
        first, second, again = (texts_in(sitting, name) for name in ("p0", "p1", "p2"))
        assert len(first) <= 2 and 1 <= len(second) <= 6 and sorted(again) == sorted(second)
        assert {trial.condition for trial in sitting.trials} == {""}
        for part in (first, second, first + second):
            assert_mistakes_are_shared(made, part, wrong / texts)
        met += first + second
    assert sorted(met) == list(range(texts))


def test_without_conditions_a_crossed_design_shows_every_explanation():
    made, design = records(10, models=("a", "b")), Design(raters=1, methods="crossed")
    sittings = lay_out(protocol({}, {"items": 2}, {"items": 4}), made, design, 0)
    assert sorted(t.records[0] for s in sittings for t in s.trials) == list(range(40))
    assert all(len({made[t.records[0]].text for t in s.trials}) == 5 for s in sittings)


@pytest.mark.parametrize(
    ("made", "message"),
    [(records(30), "examples to 20 or 40"), (records(20)[:-1], "has no ss explanation for bert")],
)
def test_explanations_that_do_not_fit_are_refused(made, message):
    with pytest.raises(StudyError, match=message):
        lay_out(builtin("simulation"), made, Design(), 0)
