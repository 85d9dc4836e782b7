import random
from collections import Counter, defaultdict

import pytest

from protocols import protocol_from
from studyapp.design.assignment.dealing import count_with_a_text, lay_out
from studyapp.folder.participant_settings import Design
from tests.studyapp import drawn_protocols as drawn
from tests.studyapp.design.test_dealing import assert_mistakes_are_shared, predictions, protocol


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(12, 100))]
)
def test_texts_get_their_raters_and_people_meet_their_conditions_equally(seed):
    rng = random.Random(seed)
    while not drawn.factors_of(table := drawn.random_protocol(rng, most_conditions=18)):
        pass
    table["balance_predictions"] = rng.random() < 0.5
    lists, raters, chosen = rng.randint(1, 3), rng.randint(1, 3), protocol_from(table)
    made, conditions = drawn.random_records(rng, table, lists), drawn.conditions_in(table)
    sittings = lay_out(chosen, made, Design(raters=raters), seed)

    assert len(sittings) == lists * raters * len(conditions)
    counted = chosen.with_fixed_texts({p["name"]: 2 for p in table["phases"] if "texts" in p})
    assert max(count_with_a_text(sitting.trials) for sitting in sittings) == counted.paid_trials
    for phase in (phase for phase in table["phases"] if "items" in phase or "texts" in phase):
        met, wanted = Counter(), [name for name in conditions if drawn.suits(phase, table, name)]
        for sitting in sittings:
            trials = [trial for trial in sitting.trials if trial.phase == phase["name"]]
            group = drawn.levels_in(table, sitting.condition).items()
            own = [name for name in wanted if group <= drawn.levels_in(table, name).items()]
            texts = [made[trial.records[0]] for trial in trials]
            assert len({text.text_id for text in texts}) == phase.get("items", 2) * bool(own)
            assert {text.columns["part"] == "fixed" for text in texts} <= {"texts" in phase}
            if "items" in phase and not any(":" in key for key in phase.get("when", ())):
                shares = {name: phase["items"] // len(own) for name in own}
                assert Counter(trial.condition for trial in trials) == shares
                met.update((made[t.records[0]].text_id, t.condition) for t in trials)
            blocks = [(t.block, chosen.block_of(t.condition)) for t in trials]
            assert blocks == sorted(blocks)
            assert len(set(blocks)) == len({number for number, _ in blocks})
        if met:
            assert len(met) == lists * phase["items"] * len(wanted)
            assert min(met.values()) >= raters
            assert wanted != conditions or max(met.values()) == raters


def test_trials_are_mixed_afresh_for_each_sitting_and_each_level_has_its_share_of_mistakes():
    made = predictions(24, wrong=8)
    chosen = protocol({"a": {}, "b": {}}, {"items": 12}, assign="trial")
    sittings = lay_out(chosen, made, Design(raters=3), 0)
    assert len({tuple(trial.condition for trial in s.trials) for s in sittings}) > 9
    for sitting in sittings:
        by_level = defaultdict(list)
        for trial in sitting.trials:
            by_level[trial.condition] += trial.records
        shown = [trial.records[0] for trial in sitting.trials]
        for places in (*by_level.values(), shown[:6], shown[6:]):
            assert_mistakes_are_shared(made, places, 1 / 3)
    mistakes = {
        tuple(made[t.records[0]].predicted_label != made[t.records[0]].gold_label for t in s.trials)
        for s in sittings
    }
    assert len(mistakes) > 9
