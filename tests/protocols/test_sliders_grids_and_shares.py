import json
import random
import re
from collections import Counter
from statistics import correlation, mean

import pytest

from protocols import (
    BadAnswer,
    Protocol,
    ProtocolError,
    Question,
    check_records,
    protocol_from,
    read_form,
    simulated_form,
)
from protocols.answers import is_right, shown_order
from tests.protocols.samples import record

ITEM = record(
    labels=["A", "B", "C"], gold_label="B", options={"A": "Yes", "B": "Two\nlines", "C": "<b>"}
)
SLIDER = {"prompt": "How sure?", "type": "slider", "min": 0, "max": 100}
TENTHS = SLIDER | {"min": -0.5, "max": 1, "step": 0.1}
WHOLE = {"prompt": "How many?", "type": "number", "whole": True}
SHARES = {"prompt": "How likely?", "type": "probabilities", "key": "gold"}
ROWS = {"relied": "I relied on it.", "wary": "I was {wary}.", "again": "I would use it again."}
GRID = {"prompt": "Agree?", "type": "grid", "ends": ["No", "Yes"], "rows": ROWS}
LABEL = {"prompt": "Which?", "type": "label", "key": "gold"}
CHOICE = {"prompt": "Which?", "type": "choice", "options": ["C", "A", "B", "none"]}


def read(table, sent):
    parts = sent if isinstance(sent, dict) else {"": sent}
    form = {f"q.{part}".rstrip("."): [value] for part, value in parts.items()}
    return read_form(Question(**table), form, "q", [ITEM])


def asking(table, final=LABEL, order=("final", "q")):
    screens = [{"show": ["text"], "ask": [name]} for name in order]
    phases = [{"name": "main", "items": 2, "screens": screens}]
    return protocol_from({"phases": phases, "questions": {"q": table, "final": final}})


def simulated(table, right_chance=0.7, lean=0.0):
    question, rng = Question(**table), random.Random(1)
    forms = [simulated_form(question, "q", [ITEM], rng, right_chance, lean) for _ in range(400)]
    return [read_form(question, form, "q", [ITEM]) for form in forms]


@pytest.mark.parametrize(
    ("table", "sent", "stored"),
    [
        (SLIDER, "0", "0"),
        (SLIDER, "٧٣", "73"),
        (TENTHS, "0,3", "0.3"),
        (WHOLE, "4.0", "4"),
        (SHARES, {"C": "7", "A": "93", "B": " "}, '{"A": 0.93, "B": 0.0, "C": 0.07}'),
        (SHARES | {"optional": True}, {"A": ""}, ""),
        (GRID, dict(zip(ROWS, "152", strict=True)), '{"relied": "1", "wary": "5", "again": "2"}'),
        (GRID | {"optional": True}, {"wary": "2", "again": ""}, '{"wary": "2"}'),
    ],
)
def test_a_form_is_stored(table, sent, stored):
    assert read(table, sent) == stored


@pytest.mark.parametrize(
    ("table", "sent", "plea"),
    [
        (SLIDER, "", "Please type a number in digits"),
        (SLIDER, "101", "a whole number from 0 to 100."),
        (SLIDER, "50.5", "a whole number from 0 to 100."),
        (TENTHS, "0.25", "a number from -0.5 to 1, in steps of 0.1."),
        (WHOLE | {"min": 1}, "2.5", "a whole number of at least 1."),
        (SHARES, {"A": "60", "B": "30", "Z": "10"}, "add up to 90."),
        (SHARES, {}, "add up to 0."),
        (SHARES, {"A": "110", "B": "-10"}, "whole number of points"),
        (SHARES, {"A": "99.5", "B": "0.5"}, "whole number of points"),
        (GRID, {}, "for each statement"),
        (GRID, {"relied": "1", "again": "6"}, "answer: I was {wary}. · I would use it again."),
        (GRID | {"optional": True}, {"again": "6"}, "answer: I would use it again."),
    ],
)
def test_a_form_is_refused(table, sent, plea):
    with pytest.raises(BadAnswer, match=re.escape(plea)):
        read(table, sent)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"prompt": "?", "type": "slider", "min": 0}, "needs `min` and `max`"),
        (SLIDER | {"step": 30}, "steps of 30 must lead from `min` to `max`"),
        (SLIDER | {"max": 1}, "with a stop between them"),
        (SLIDER | {"whole": True}, "`whole` is for a `number` question"),
        (WHOLE | {"min": 0.5}, "must be whole numbers too"),
        (GRID | {"reversed": ["weary"]}, "unknown row `weary`; the nearest is `wary`"),
        ({"prompt": "?", "type": "grid", "labels": ["a", "b"]}, "a grid needs `rows`"),
        ({"prompt": "?", "type": "grid", "rows": ROWS}, "a grid needs either `ends`"),
        (GRID | {"rows": {"a.b": "One", "c": "Two"}}, "a name takes"),
        (SLIDER | {"shuffle": True}, "`shuffle` is for"),
        (SLIDER | {"confidence_in": "finale"}, "unknown question `finale`"),
        (SLIDER | {"confidence_in": "q"}, "`q` has no right answer"),
        (SLIDER | {"confidence_in": "final", "min": -5}, "a share of `max`"),
        (WHOLE | {"confidence_in": "final", "min": 0}, "a share of `max`"),
        (CHOICE | {"describe": True}, "`main` repeats it"),
        (CHOICE | {"describe": True, "correct": "A"}, "remove it or `correct`"),
        (CHOICE | {"penalty": "0.01"}, "`penalty` is taken for wrong answers; add a key"),
        (LABEL | {"penalty": "0.01"}, "there is none; add `bonus`"),
        (LABEL | {"bonus_steps": {"0.9": "0.50"}}, "`0.9` is no whole percentage"),
        (LABEL | {"bonus_steps": {"90%": "0.20", "50%": "0.50"}}, 'raise "90%"'),
    ],
)
def test_a_faulty_question_is_refused(table, message):
    with pytest.raises(ProtocolError, match=rf"\[questions\.q.*{re.escape(message)}"):
        asking(table)


def test_a_confidence_follows_the_one_answer_that_it_is_in():
    sure = SLIDER | {"confidence_in": "final"}
    assert asking(sure).questions["q"].confidence_in == "final"
    with pytest.raises(ProtocolError, match="asks `q` before any answer to `final`"):
        asking(sure, order=("q", "final"))
    with pytest.raises(ProtocolError, match="a confidence already"):
        asking(sure, final=SHARES)


def test_the_key_of_shared_points_must_be_a_label():
    check_records(asking(SHARES), [ITEM])
    with pytest.raises(ProtocolError, match="none of its labels"):
        check_records(asking(SHARES | {"key": "column:source"}), [ITEM])


def test_a_stored_protocol_keeps_the_order_of_its_rows():
    protocol = asking(GRID, final=LABEL | {"bonus_steps": {"90%": "0.50"}, "penalty": "0.02"})
    again = Protocol.from_stored(json.loads(json.dumps(protocol.stored(), sort_keys=True)))
    assert again == protocol
    assert list(again.questions["q"].rows) == list(ROWS)


def test_shared_points_are_right_when_the_key_alone_has_most():
    answers = [read(SHARES, {"A": a, "B": b}) for a, b in (("49", "51"), ("50", "50"))]
    verdicts = [is_right(Question(**SHARES), answer, ITEM) for answer in (*answers, "")]
    assert verdicts == [True, False, None]


def test_a_grid_exports_each_statement_as_it_was_answered():
    grid = Question(**GRID, reversed=["wary"])
    assert grid.exported("t", '{"wary": "2"}') == {"t.relied": "", "t.wary": "2", "t.again": ""}
    assert grid.rows_of("t", "") == {"t.relied": "", "t.wary": "", "t.again": ""}


def test_a_files_shares_may_be_points_or_rounded_but_not_incomplete():
    read_cell = Question(**SHARES).cell_reader([])
    assert read_cell('{"A": 70, "B": 30}') == read_cell('{"A": 0.7, "B": 0.3}')
    assert json.loads(read_cell('{"A": 0.33, "B": 0.66}'))["A"] == pytest.approx(1 / 3)
    for cell in ('{"A": 0.7}', '{"A": 2, "B": -1}', '{"A": NaN}', '{"A": true}', "[1]", "{}", "A"):
        with pytest.raises(ValueError, match=r"^is "):
            read_cell(cell)


def test_shuffled_questions_agree_in_a_trial_and_every_order_is_as_likely():
    label, choice = Question(**LABEL, shuffle=True), Question(**CHOICE, shuffle=True)
    orders = Counter()
    for seed in map(str, range(1200)):
        order = shown_order(label, [ITEM], seed)
        assert [value for value in shown_order(choice, [ITEM], seed) if value != "none"] == order
        orders["".join(order)] += 1
    assert len(orders) == 6
    assert all(160 < count < 240 for count in orders.values())
    assert shown_order(Question(**CHOICE), [], "1") == CHOICE["options"]
    assert shown_order(Question(**GRID), [], "1") == list(ROWS)


@pytest.mark.parametrize("table", [SLIDER, TENTHS, WHOLE | {"min": 1, "max": 6}])
def test_a_simulated_number_is_accepted_and_follows_the_lean(table):
    low, high = (mean(map(float, simulated(table, lean=lean))) for lean in (0, 0.2))
    assert (high - low) / (table["max"] - table["min"]) == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("chance", [0.3, 0.7])
def test_simulated_points_and_confidence_follow_the_chance_of_being_right(chance):
    verdicts = [is_right(Question(**SHARES), answer, ITEM) for answer in simulated(SHARES, chance)]
    assert mean(verdicts) == pytest.approx(chance, abs=0.06)
    confidences = simulated(SLIDER | {"confidence_in": "final"}, chance)
    assert mean(map(float, confidences)) == pytest.approx(100 * chance, abs=5)


def test_a_simulated_grid_hangs_together_once_reversed():
    answers = [json.loads(answer) for answer in simulated(GRID | {"reversed": ["wary"]}, lean=0.2)]
    relied, wary, again = ([int(answer[row]) for answer in answers] for row in ROWS)
    assert correlation(relied, again) > 0.5 > -0.5 > correlation(relied, wary)
    assert mean(relied) > 3.5 > 2.5 > mean(wary)
