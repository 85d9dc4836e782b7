import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocols import (
    ProtocolError,
    builtin,
    builtin_text,
    check_records,
    check_study,
    load_protocol,
    protocol_from,
)
from tests.protocols.samples import EVERYTHING, FACTORIAL, everything, record

ASKS_FIRST = '{ show = ["text"], ask = ["first"] }'
SURVEY = '[{ ask = ["age", "remarks"] }]'
FAULTS = {
    "decision": [
        ('"answer:first"', '"predicton"', "2 show: unknown fact; the nearest is `prediction`"),
        ('"answer:first"', '"answer:frist"', "unknown question `frist`; the nearest is `first`"),
        ('"answer:first"', '"answer:final"', "shows `answer:final` before it is given"),
        ('"final", "sure"', '"final", "first"', "main, screen 2: `first` is asked twice"),
        ('"final", "sure"', '"final"', "[questions.sure] is never asked"),
        ('"final", "sure"', '"final", "Sure"', "the nearest is `sure`"),
        (ASKS_FIRST, '{ show = ["gold"], ask = ["first"] }', "under `alone`: the key of `first`"),
        (ASKS_FIRST, ASKS_FIRST + ', { show = ["confidence"] }', "under `alone`: nothing is shown"),
        ('["advice", "explained"]', '["advise"]', "condition `advise`; the nearest is `advice`"),
        (SURVEY, '[{ show = ["text"], ask = ["age", "remarks"] }]', "`text` needs a text"),
        (SURVEY, '[{ ask = ["age", "remarks", "first"] }]', "`first` needs a text"),
        (SURVEY, '{ ask = ["age"] }', "survey, screens: should be a list of tables"),
        ('type = "text"', 'type = "txt"', "[questions.remarks] type: should be 'chat', 'choice'"),
        ('type = "text"', 'type = "text"\nmin = 1', "`min` is for a `number` or `slider` question"),
        ('type = "text"', 'type = "choice"', "a choice needs `options`"),
        ('type = "text"', 'type = "choice"\noptions = [1, 1]', "listed twice"),
        ('type = "text"', 'type = "text"\nitems = 1', "it belongs under [[phases]]"),
        ("optional", "optinal", "unknown key `optinal`; the nearest is `optional`"),
        ("remarks", "feedback", "the pages use the name `feedback`"),
        ("questions.remarks", 'questions."a b"', "[questions.a b]: a name takes up to 32"),
        ('key = "gold"\nbonus', "bonus", "`bonus` is paid for right answers"),
        ('"0.05"', '"0.055"', "[questions.final] bonus: should be an amount"),
        ('"0.05"', "-1", "bonus: should be an amount"),
        ("max = 110", "max = 1", "`min` must be less than `max`"),
        ("max = 110", "max = inf", "finite"),
        ("items = 18", "items = 201", "main, items: should be less than or equal to 200"),
        ("items = 18", 'items = 18\nrepeat = "practice"', "do not go together"),
        ("items = 18", 'repeat = "practise"', "the nearest is `practice`"),
        ("items = 18", 'repeat = "survey"', "not an earlier phase with `items`"),
        ("items = 18", 'repeat = "practice"', "which screen 3 of `practice` shows"),
        ('name = "survey"', 'name = "Main"', "two are named `main`"),
        ('name = "survey"', 'name = "survey"\nper_block = true', "needs [conditions] and assign"),
        ('"between"', '"within"', "2 cannot be split equally among 3 conditions; use 3"),
        ('explanation = "ss"', "", "`display` draws a method's scores"),
        ('explanation = "ss"', "explanation = “ss”", "Use straight quotes"),
        ("How old", "How\\u0000old", "remove the NUL"),
        ('second = "advice"', 'second = "advise"', "primary: unknown condition `advise`"),
        ('"accuracy"', '"mean"', "has no measure `mean` in `main`; choose accuracy or agreement"),
        ('question = "final", ', "", "add the `question`"),
        ('"main", initial', '"practice", initial', "`practice` is not scored"),
        ('initial = "first"', 'initial = "sure"', "`sure` must give a label"),
    ],
    "simulation": [
        ('repeat = "before"', 'repeat = "learn"', "which screen 1 of `learn` shows"),
        ('after = "after"', 'after = "learn"', "`learn` does not ask `guess`"),
    ],
    "comparison": [
        ('["loo", "ss"]', '"loo"', "`better` needs a condition with two methods"),
        ('["loo", "ss"]', '["loo", "ss", "lime"]', "takes at most 2 entries"),
        ('"prediction", "explanation"', '"prediction"', "needs A and B on its screen"),
        ('first = "loo"', 'first = "lime"', "no condition shows `lime` beside `ss`"),
    ],
    "rationales": [
        ("[conditions.everyone]", '[conditions.x]\nhide = "text"', "`reason` needs the text"),
        ("[[phases]]", "[phases]", "needs double brackets"),
    ],
    "uncertainty": [
        ("{ yes =", "{ yep =", "`confidence_rises` needs a choice"),
        ("[analysis]", "[conditions.x]\n[analysis]", "one method's uncertain words"),
        ('first = "q3"', 'first = "q2"', "`q2` has no accuracy"),
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [(name, *fault) for name, faults in FAULTS.items() for fault in faults],
)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, name, old, new, message):
    path = tmp_path / "mine.toml"
    path.write_text(builtin_text(name).replace(old, new), "utf-8")
    with pytest.raises(ProtocolError) as refusal:
        load_protocol(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        (b"", "there are no phases"),
        ("format = 1".encode("utf-16"), "not UTF-8"),
        (b"#" * 200_001, "over the limit"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
    ],
    ids=["absent", "empty", "utf-16", "large", "nested"],
)
def test_an_unreadable_file_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "p.toml").write_bytes(content)
    with pytest.raises(ProtocolError, match=message):
        load_protocol(tmp_path / "p.toml")


def test_a_byte_order_mark_and_letter_case_do_no_harm(tmp_path):
    text = builtin_text("decision").replace('"0.05"', "0.05").replace("prompt =", "Prompt =")
    for word in ('"heatmap"', '"gold"', '"label"', '"between"'):
        text = text.replace(word, word.upper())
    (tmp_path / "p.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert load_protocol(tmp_path / "p.toml") == builtin("decision")


def test_a_key_may_be_on_a_screen_if_every_condition_hides_it():
    table = {
        "phases": [{"name": "a", "items": 1, "screens": [{"show": ["text", "gold"], "ask": "q"}]}],
        "questions": {"q": {"prompt": "?", "type": "label", "key": "gold"}},
    }
    assert protocol_from(table | {"conditions": {"x": {"hide": ["gold"]}}}).paid_trials == 1
    with pytest.raises(ProtocolError, match="under `y`: the key of `q`"):
        protocol_from(table | {"conditions": {"x": {"hide": ["gold"]}, "y": {}}})


@pytest.mark.parametrize(("kind", "count"), [("text", 4), ("words", 2)])
def test_a_screen_whose_form_the_server_might_not_take_is_refused(kind, count):
    def asking(count):
        names = [f"q{number}" for number in range(count)]
        return {
            "phases": [{"name": "a", "items": 1, "screens": [{"ask": names}]}],
            "questions": {name: {"prompt": "?", "type": kind} for name in names},
        }

    protocol_from(asking(count - 1))
    with pytest.raises(ProtocolError, match="more than the server takes"):
        protocol_from(asking(count))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(derandomize=True, max_examples=600, deadline=None)
@given(
    text=st.sampled_from([EVERYTHING, FACTORIAL, FACTORIAL, *map(builtin_text, FAULTS)]),
    place=st.integers(0, 10_000),
    value=st.sampled_from([None, "", "main", "within", 0, 1.5, True, [], [[]], [{}], {}, {"a": 1}]),
)
def test_any_wrong_value_is_accepted_or_refused_but_never_crashes(text, place, value):
    table = tomllib.loads(text)
    found = list(places(table))
    holder, key = found[place % len(found)]
    if value is None:
        del holder[key]
    else:
        holder[key] = value
    try:
        assert protocol_from(table).paid_trials > 0
    except ProtocolError as error:
        assert str(error).startswith("protocol.toml: ")


STUDY = {
    "methods": ["loo", "ss"],
    "models": ["bert"],
    "columns": ["source", "stars", "rationale"],
    "texts": {"reviews": 8},
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"methods": ["loo"]},
            "[conditions.top] explanation: unknown method `ss`; use loo, or add",
        ),
        ({"columns": ["source", "star", "rationale"]}, "key: unknown column `stars`; the nearest"),
        ({"texts": {"reviews": 3}}, "takes 4 texts, but reviews has 3"),
        ({"texts": {"reviews": 10}}, "examples to 8 or 12"),
    ],
)
def test_a_study_that_cannot_run_the_protocol_is_refused(change, message):
    check_study(everything(), **STUDY | {"columns": None})
    with pytest.raises(ProtocolError) as refusal:
        check_study(everything(), **STUDY | change)
    assert message in str(refusal.value)


def test_a_fixed_model_must_be_the_studys():
    table = tomllib.loads(builtin_text("rationales")) | {"conditions": {"x": {"model": "brt"}}}
    with pytest.raises(ProtocolError, match="unknown model `brt`; the nearest is `bert`"):
        check_study(protocol_from(table), **STUDY)


def test_without_conditions_items_is_a_maximum_but_highlights_need_a_method():
    check_study(builtin("uncertainty"), **STUDY | {"texts": {"reviews": 3}})
    with pytest.raises(ProtocolError, match="`important` needs a method"):
        check_study(builtin("uncertainty"), **STUDY | {"methods": []})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"columns": {}}, "has no column `rationale`"),
        ({"scores": None}, "has no scores"),
        ({"columns": record()["columns"] | {"stars": "9"}}, "'9', which nobody can answer"),
        ({"columns": record()["columns"] | {"stars": " "}}, "is empty"),
        ({"text": "a " * 1001}, "over 1000 words"),
    ],
)
def test_a_record_that_cannot_be_asked_about_is_refused(fields, message):
    check_records(everything(), [record()])
    with pytest.raises(ProtocolError, match=message):
        check_records(everything(), [record(**fields)])
