import tomllib
from collections import Counter, defaultdict

import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from protocols import builtin, builtin_text, protocol_from
from studyapp.design.assignment.dealing import lay_out
from studyapp.design.draft import digest, draft_design
from studyapp.folder.participant_settings import Design
from studyapp.folder.study import load_study
from tests.studyapp.design.test_dealing import (
    assert_mistakes_are_shared,
    plain,
    protocol,
    quick,
    texts_in,
)
from tests.studyapp.made_up import records

#: Right and wrong, for each predicted label: what [explain] stratify draws.
STRATA = [(0, 0), (1, 1), (1, 0), (0, 1)]


def labelled(pairs, **keys):
    """Each text takes one pair of numbers: those of its gold label and of its predicted one."""
    names = ["gloomy", "cheerful", "calm"]
    return [
        record.model_copy(
            update={
                "labels": names,
                "gold_label": names[pairs[place % len(pairs)][0]],
                "predicted_label": names[pairs[place % len(pairs)][1]],
            }
        )
        for place, record in enumerate(records(len(pairs), **keys))
    ]


def as_released(name):
    table = tomllib.loads(builtin_text(name))
    del table["balance_predictions"]
    return table


def best_constant_guess(chosen, made, seed):
    sitting = lay_out(chosen, made, Design(raters=1), seed)[0]
    return max(Counter(made[i].predicted_label for i in texts_in(sitting, "after")).values())


def test_in_the_simulation_a_constant_guess_gets_six_of_twelve():
    made, chosen = labelled(STRATA * 5), builtin("simulation")
    assert {best_constant_guess(chosen, made, seed) for seed in range(100)} == {6}


@quick
@given(
    data=st.data(),
    assign=st.sampled_from(["between", "within", None]),
    sizes=st.tuples(st.integers(1, 4), st.integers(1, 6)),
    lists=st.integers(1, 3),
    seed=st.integers(0, 99),
)
def test_every_list_phase_and_block_has_its_share(data, assign, sizes, lists, seed):
    texts = 2 * sum(sizes) * lists - (0 if assign else 1)
    made = labelled(
        data.draw(st.lists(st.sampled_from(STRATA), min_size=texts, max_size=texts)),
        methods=["loo"],
    )
    phases = ({"items": 2 * size} for size in sizes)
    keys = {"assign": assign} if assign else {}
    chosen = protocol(plain(2) if assign else {}, *phases, balance_predictions=True, **keys)
    cells = Counter((each.gold_label, each.predicted_label) for each in made)
    wrong = sum(each.gold_label != each.predicted_label for each in made) / texts
    gloomy = sum(each.predicted_label == "gloomy" for each in made) / texts
    met = set()
    for sitting in lay_out(chosen, made, Design(raters=1), seed):
        parts = defaultdict(list)
        for trial in sitting.trials:
            for part in ("list", trial.phase, (trial.phase, trial.block)):
                parts[part] += trial.records
        for part in parts.values():
            assert_mistakes_are_shared(made, part, wrong)
            off = abs(sum(made[i].predicted_label == "gloomy" for i in part) - gloomy * len(part))
            # A rare kind of text can leave no choice that evens both mistakes and labels.
            assert off < (1 if len(cells) == 4 and min(cells.values()) >= texts / 6 else 2)
        met.update(parts["list"])
    assert met == set(range(texts))


def test_three_labels_and_two_models_are_balanced_too():
    pairs = [(gold, said) for said in range(3) for gold in (said, (said + 1) % 3)]
    made = labelled(pairs * 4, models=("a", "b"))
    chosen = protocol(plain(1), {"items": 3}, {"items": 9}, balance_predictions=True)
    for seed in range(10):
        for sitting in lay_out(chosen, made, Design(raters=1), seed):
            for phase, each in (("p0", 1), ("p1", 3)):
                said = Counter(made[i].predicted_label for i in texts_in(sitting, phase))
                assert list(said.values()) == [each] * 3


def released_cases():
    return {
        "simulation": protocol_from(as_released("simulation")),
        "decision": protocol_from(as_released("decision")),
        "within": protocol(plain(2), {"items": 4}, {"items": 6}, assign="within"),
        "no conditions": protocol({}, {"items": 2}, {"items": 5}),
        **{name: builtin(name) for name in ("comparison", "rationales", "uncertainty")},
    }


def order_of(chosen):
    made = labelled([*STRATA * 8, *STRATA[:2] * 4], datasets=("x", "y"), models=("a", "b"))
    design = Design(raters=2, attention_checks=1)
    return digest([repr(lay_out(chosen, made, design, seed)) for seed in range(2)])[:12]


def test_a_protocol_without_the_key_is_dealt_as_released():
    # These are the orders that 643966f deals.
    assert {name: order_of(each) for name, each in released_cases().items()} == {
        "simulation": "95132fd3c27d",
        "decision": "a9c63ccc6925",
        "within": "c95f66a68ac5",
        "no conditions": "e480d68f4e72",
        "comparison": "a410a839f04a",
        "rationales": "14a171de5d8c",
        "uncertainty": "30b0cfede62f",
    }


def test_the_key_is_part_of_the_design_and_a_lopsided_phase_is_warned_of(new_lab):
    made, released = labelled(STRATA * 5), as_released("simulation")
    seed = next(s for s in range(99) if best_constant_guess(protocol_from(released), made, s) == 8)
    lab = new_lab(protocol=released, records=made)
    lab.edit(study={"seed": seed})
    before = draft_design(load_study(lab.folder)).hash
    assert "scores 67% in the phase `after`" in lab.run("plan")
    lab.write_protocol("simulation")
    assert "always guessing" not in lab.run("plan")
    assert draft_design(load_study(lab.folder)).hash != before
    lab.write_protocol(released)
    lab.publish()
    lab.write_protocol("simulation")
    with pytest.raises(CommandError, match="balance_predictions was None and is now True"):
        lab.publish()
