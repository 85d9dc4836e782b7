import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studyapp.design.assignment.layout import item_lists, sitting_order
from studyapp.design.planning.sizing import size_from_records
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import Design
from studyapp.folder.study import Study, StudyFile
from tests.studyapp.made_up import METHODS, records


def spread(values, kinds):
    counts = Counter(values)
    return max(counts[kind] for kind in kinds) - min(counts[kind] for kind in kinds)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    texts=st.integers(1, 31),
    models=st.sampled_from([("a",), ("a", "b"), ("a", "b", "c")]),
    methods=st.sampled_from([METHODS[:1], METHODS[:2], METHODS[:3]]),
    way=st.sampled_from(["split", "crossed"]),
    size=st.integers(1, 20),
)
def test_lists_hold_each_item_once_and_are_balanced(texts, models, methods, way, size):
    explanations = records(texts, datasets=("x", "y"), models=models, methods=methods)
    design = Design(methods=way, items_per_sitting=size)
    lists = item_lists(explanations, design, seed=1)

    items = [(i.dataset, i.model, i.text_id, i.method) for listed in lists for i in listed]
    assert len(set(items)) == len(items)
    per_text = len(methods) if way == "crossed" else 1
    assert list(Counter(item[:3] for item in items).values()) == [per_text] * (
        2 * texts * len(models)
    )
    for model in models:
        assert spread([i[3] for i in items if i[:2] == ("x", model)], methods) <= 1
    for listed in lists:
        assert len({item.text_id for item in listed}) == len(listed) <= size
        assert len({item.dataset for item in listed}) == 1
        assert spread([item.method for item in listed], methods) <= 1
        assert spread([item.model for item in listed], models) <= (
            2 if way == "crossed" else len(methods)
        )
    assert max(map(len, lists)) - min(map(len, lists)) <= 1

    planned = size_from_records(Study(Path(), StudyFile(design=design)), explanations)
    assert (planned.items, planned.terms.lists) == (len(items), len(lists))
    assert planned.terms.sitting_size == max(map(len, lists))


def test_the_papers_shape_gives_180_items_with_15_in_each_cell():
    explanations = records(30, datasets=("x", "y", "z"), models=("a", "b"))
    lists = item_lists(explanations, Design(), seed=13)
    assert len(lists) == 180
    assert list(Counter((i.dataset, i.model, i.method) for (i,) in lists).values()) == [15] * 12
    assert len({(item.text_id, item.method) for (item,) in lists}) == 180


def test_a_sitting_interleaves_its_methods_and_never_opens_with_a_check():
    design = Design(methods="crossed", items_per_sitting=15)
    items = item_lists(records(15, methods=METHODS[:3]), design, seed=0)[0]
    orders = [sitting_order(items, 2, random.Random(seed)) for seed in range(20)]
    assert len(set(map(tuple, orders))) == 20
    for order in orders:
        places = [value for kind, value in order if kind == "item"]
        assert (sorted(places), len(order), order[0][0]) == (list(range(15)), 17, "item")
        for start in range(0, 15, 3):
            assert len({items[place].method for place in places[start : start + 3]}) == 3


def test_a_missing_explanation_is_named():
    with pytest.raises(StudyError, match="has no ss explanation for bert"):
        item_lists(records(2)[:-1], Design(), seed=0)
