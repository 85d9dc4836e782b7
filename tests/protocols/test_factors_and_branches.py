# ruff: noqa: E501
import json
import tomllib

import pytest

from protocols import Protocol, ProtocolError, check_records, check_study, protocol_from
from protocols.checks.study import check_cells
from protocols.workload import sitting_seconds
from tests.protocols.samples import FACTORIAL, record

WAIT, NONE = "levels.wait = {}", "levels.none = {}"
FIRST, SURE = '{ show = ["text"], ask = ["first"], time_limit = 90 }', '{ ask = ["sure"] }'
FEEDBACK = '{ show = ["verdict:final", "earnings"] }'
ITEMS, SURVEY, IF_USED = "items = 12", 'name = "survey"', '"answer:used" = "yes"'
STUDY = {"methods": ["ss"], "models": ["m"], "texts": {"quiz": 24}}
COLUMNS = ["justification", "kind", "why_none", "why_wait", "why_demand"]


def changed(*edits):
    text = FACTORIAL
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return protocol_from(tomllib.loads(text))


def again(screens, keys=""):
    """Edits that put a repeat of the main phase before the survey."""
    phase = f'name = "again"\nrepeat = "main"\nscreens = [{screens}]\n{keys}\n[[phases]]\n'
    return SURVEY, phase + SURVEY


def when_on(screen, when):
    return screen, screen.replace("{", f"{{ when = {{ {when} }},", 1)


FAULTS = [
    ("the place of [conditions]", "[factors.reason]", "[conditions.a]\n[factors.reason]"),
    ("assign: each factor has its own", "[headings]", 'assign = "within"\n[headings]'),
    ("into 38 conditions", WAIT, "\n".join(f"levels.n{n} = {{}}" for n in range(17))),
    ("[factors.Gold]: the analysis uses", "factors.reason", "factors.Gold"),
    ("[factors.revealed]: the analysis", "factors.reason", "factors.revealed"),
    ("[factors.advice_right]: the analysis", "factors.reason", "factors.advice_right"),
    ("[factors]: two are named `Forcing`", "factors.reason", "factors.Forcing"),
    ("[factors.forcing] levels: two are named", WAIT, "levels.None = {}"),
    ("[factors.forcing] levels.a.b: a name takes", WAIT, 'levels."a.b" = {}'),
    ("[factors.reason] assign: should be 'between', 'within' or 'trial'", '"trial"', '"mixed"'),
    ("[factors.x] levels: give each level a line", "[headings]", "[factors.x]\n[headings]"),
    ("[factors.x] levels: give each", "[headings]", '[factors.x]\nlevels = ["a"]\n[headings]'),
    ("[factors] needs a name", "[headings]", '[factors]\nassign = "trial"\n[headings]'),
    ("[factors.reason]: unknown key `none`; use `assign` or `levels`.", NONE, "none = {}"),
    ("levels.wait: unknown key `reveal`; it belongs under a phase's", WAIT, "levels.wait.reveal = 1"),
    ("key `delay`; use `show`, `ask`, `when`, `reveal`, `wait` or `time_limit`", "wait = 10", "delay = 1"),
    ("key `zzz`; use `prompt`, `type`, `optional` or `describe`", '"text"\n', '"text"\nzzz = 1\n'),
    ("[factors.reason] levels.none.instructions: what changes", NONE, 'levels.none.instructions = "Hi"'),
    ("levels.wait.explanation: [factors.reason] sets", WAIT, 'levels.wait.explanation = "ss"'),
    ("sets `model` too", WAIT, 'levels.wait.model = "a"', NONE, 'levels.none.model = "b"'),
    ("sets `headings.text` too", WAIT, 'levels.wait.headings.text = "a"', NONE, 'levels.none.headings.text = ""'),
    ("levels.wait.display: it draws a method's scores", WAIT, 'levels.wait.display = "bars"'),
    ("[factors], under `none.wait`: a heatmap is drawn on the text", WAIT, 'levels.wait.hide = "text"', NONE, 'levels.none = { explanation = "ss", display = "heatmap" }'),
    ("levels.wait.prediction: unknown source; the nearest is `column:NAME`", WAIT, 'levels.wait.prediction = "column"'),
    ("levels.wait.hide: unknown question `fnal`", WAIT, 'levels.wait.hide = "verdict:fnal"'),
    ("[headings] txt: unknown fact; the nearest is `text`", 'text = "Question"', 'txt = "Q"'),
    ("[headings]: unknown question `frst`", 'text = "Question"', '"answer:frst" = "Q"'),
    ("main, items: 11 cannot be split equally among 2 conditions; use 10 or 12", ITEMS, "items = 11"),
    ("among 6 conditions; use 6 or 12", ITEMS, "items = 8", '"between"', '"within"'),
    ("no phase gives people a text, apart from `texts`", ITEMS, 'texts = { kind = "easy" }'),
    ("`items` and `texts` do not go together", ITEMS, ITEMS + '\ntexts = { kind = "easy" }'),
    ('write when = { forcing = "wait" }', SURVEY, SURVEY + '\nconditions = ["wait"]'),
    ("goes through this phase once", SURVEY, SURVEY + '\nconditions = ["none.wait"]'),
    ('needs a factor with assign = "within"', SURVEY, SURVEY + "\nper_block = true", "describe = true", ""),
    ("`main` has no texts under `none.wait`", ITEMS, ITEMS + '\nwhen.reason = "given"', *again(FIRST, 'conditions = "none.wait"')),
    ("screen 2 when: unknown factor `forcng`; the nearest is `forcing`", '{ forcing = "none"', '{ forcng = "none"'),
    ("when.forcing: unknown level `waits`; the nearest is `wait`", '= "wait"', '= "waits"'),
    ("screen 3 when.forcing: needs at least 1", '= "wait"', "= []"),
    ('`used` is a question; write "answer:used"', IF_USED, 'used = "yes"'),
    ("unknown question `usd`", IF_USED, '"answer:usd" = "yes"'),
    ("answer:used: unknown answer `Yes`; the nearest is `yes`", IF_USED, '"answer:used" = "Yes"'),
    ("`which` has no one answer by then", IF_USED, '"answer:which" = "x"'),
    ("`first` has no one answer by then", IF_USED, '"answer:first" = "A"'),
    ("main, when: `used` has no one answer", ITEMS, ITEMS + f"\nwhen = {{ {IF_USED} }}"),
    ("a `grid` answer cannot be compared", IF_USED, '"answer:trust" = 1'),
    ("nobody can answer `101`", *when_on(FEEDBACK, '"answer:sure" = 101')),
    ("write `50.0` as it is stored, `50`", *when_on(FEEDBACK, '"answer:sure" = "50.0"')),
    ("meets every level of `reason`", IF_USED, 'reason = "given"'),
    ("or add per_block = true", IF_USED, 'reason = "given"', '"trial"', '"within"'),
    ("`column:kind` needs a text", IF_USED, '"column:kind" = "a"'),
    ("main, when: `column:kind` differs from text", ITEMS, ITEMS + '\nwhen."column:kind" = "a"'),
    ("screen 2 when: nobody who goes through", ITEMS, ITEMS + '\nwhen.forcing = "wait"'),
    ("again, when: nobody meets this phase", *again(SURE, 'when.forcing = "wait"\nconditions = "none.none"')),
    ("under `none.none`, no screen is met", *again('{ when.forcing = "wait", show = "text" }')),
    ("screen 3: `final` is asked twice in one trial, here and on screen 2", '= "wait"', '= ["wait", "none"]'),
    ("screen 4: `final` is asked twice", 'forcing = "demand"', 'reason = "given"'),
    ("`prediction` is in both `show` and `reveal`", '"text", reveal', '"prediction", reveal'),
    ("screen 4 reveal: unknown question `frist`", 'reveal = ["prediction"]', 'reveal = "answer:frist"'),
    ("move `text` from `reveal` to `show`", NONE, 'levels.none.explanation = "ss"', FEEDBACK, '{ show = "explanation", reveal = "text" }'),
    ("`gold` needs a text", 'ask = ["which"]', 'reveal = "gold", ask = ["which"]'),
    ("the pages use the name `reveal`", '["which"]', '["reveal"]', "questions.which", "questions.reveal"),
    ("raise `time_limit` above the `wait` of 90", "time_limit = 90", "time_limit = 90, wait = 90"),
    ("screen 3 wait: should be greater than or equal to 1", "wait = 10", "wait = 0"),
    ("shows `verdict:final` before it is given", '["text"], ask', '["verdict:final"], ask'),
    ("markdown: is not true or false", '["justification"]', "true"),
    ("`sure` has no right answer", "verdict:final", "verdict:sure"),
    ("`earnings` is the bonus for right answers, and there is none", 'bonus = "0.05"\npenalty = "0.02"', ""),
    ("screen 4, under `none.demand`: the key of `final` is `gold`", 'reveal = ["prediction"]', 'reveal = "gold"'),
    ("screen 2 of `main` shows for the same text, through `verdict:first`", FIRST, FIRST + ', { show = "verdict:first" }'),
    ("through `earnings`", FIRST, FIRST + ', { show = "earnings" }', 'key = "gold"', 'key = "gold"\nbonus = 1'),
    ("through `earnings`", FEEDBACK, '{ show = "text" }', '["text"], ask', '["text", "earnings"], ask', *again(FIRST)),
    ("is `prediction`, which screen 1", '["text"], ask', '["column:x"], ask', 'key = "gold"', 'key = "prediction"', WAIT, 'levels.wait.prediction = "column:x"'),
]  # fmt: skip


@pytest.mark.parametrize("fault", FAULTS, ids=range(len(FAULTS)))
def test_a_fault_gets_one_line_with_its_place(fault):
    with pytest.raises(ProtocolError) as refusal:
        changed(*fault[1:])
    assert fault[0] in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "edits",
    [
        # A running score says nothing of a text that has not been answered.
        ('["text"], ask', '["text", "earnings"], ask'),
        # Only those who are not asked again see the key.
        (FIRST, FIRST + ', { when.forcing = "none", show = "gold" }', 'ask = "final" }', "}", "], }", "] }", SURE, '{ when.forcing = "wait", ask = "sure" }'),
        ('{ forcing = "none" }', '{ forcing = "none", "answer:first" = "A" }', SURE, '{ when = { forcing = "none", "answer:first" = "B" }, ask = "final" }, ' + SURE),
        (IF_USED, 'forcing = "wait"'),
        (IF_USED, 'reason = "given"', '"trial"', '"within"', SURVEY, SURVEY + "\nper_block = true", "describe = true", ""),
        (SURVEY, SURVEY + '\nconditions = ["none.wait", "given.wait"]'),
        ('reveal = ["prediction"], ', "", '["which"]', '["reveal"]', "questions.which", "questions.reveal"),
        ('ask = ["which"]', 'show = "earnings", ask = ["which"]'),
        (WAIT, 'levels.wait.display = "bars"', NONE, 'levels.none.explanation = "ss"'),
        (*when_on(FEEDBACK, '"answer:sure" = [0, 100]'),),
    ],
)  # fmt: skip
def test_what_only_looks_like_a_fault_is_accepted(edits):
    assert changed(*edits).paid_trials == 12


def test_levels_cross_in_order_and_add_up():
    protocol = changed(
        *('"trial"', '"within"', "column:justification", "column:why_{forcing}"),
        *(NONE, 'levels.none = { hide = "gold", instructions = "Alone." }'),
        *("levels.demand = {", 'levels.demand = { hide = "confidence",'),
        *('["justification"]', '["why_{forcing}"]'),
    )
    assert list(protocol.conditions) == [
        f"{reason}.{forcing}"
        for reason in ("none", "given")
        for forcing in ("none", "wait", "demand")
    ]
    both = protocol.conditions["none.demand"]
    assert both.hide == ("gold", "confidence")
    assert both.instructions == "Alone.\n\nPress the button if you want advice."
    assert protocol.conditions["given.wait"].prose_column == "why_wait"
    assert protocol.markdown_columns == {"why_none", "why_wait", "why_demand"}
    check_study(protocol, columns=COLUMNS, **STUDY)


def test_a_stored_protocol_keeps_its_order_and_holds_no_key_that_was_not_set():
    protocol = changed()
    stored = json.loads(json.dumps(protocol.stored(), sort_keys=True))
    assert Protocol.from_stored(stored) == protocol
    assert list(Protocol.from_stored(stored).conditions) == list(protocol.conditions)
    assert "conditions" not in stored
    assert stored["phases"][0]["screens"][4] == {"ask": ["sure"]}
    assert stored["phases"][1].keys() == {"name", "screens"}


def test_a_group_that_skipped_a_phase_still_meets_its_repeat():
    edits = 'name = "main"', 'name = "main"\nrepeat = "learn"', ITEMS, ""
    learn = 'name = "learn"\nitems = 2\nwhen.forcing = "wait"\nscreens = [{ show = "text" }]\n'
    protocol = changed(*edits, "[[phases]]", f"[[phases]]\n{learn}[[phases]]")
    assert protocol.conditions_of(protocol.phase("main")) == tuple(protocol.conditions)


@pytest.mark.parametrize(
    ("message", "old", "new"),
    [
        ("[factors.reason] levels.given.explanation: unknown method `lime`", "column:justification", "lime"),
        ("levels.given.explanation: unknown column `wy_none`", "column:justification", "column:wy_{forcing}"),
        ("unknown factor `forcng`; the nearest is `forcing`", "column:justification", "column:why_{forcng}"),
        ("`{forcing}` stands for a level only in", '["text"], ask', '["column:why_{forcing}"], ask'),
        ("levels.wait.confidence: unknown column `knd`", WAIT, 'levels.wait.confidence = "column:knd"'),
        ("levels.wait.model: unknown model", WAIT, 'levels.wait.model = "other"'),
        ('is a column; write "column:justification"', "column:justification", "justification"),
        ("markdown: unknown column `Justification`", '["justification"]', '["Justification"]'),
        ("[headings]: unknown column `knd`", 'text = "Question"', '"column:knd" = "Kind"'),
        ("screen 4 reveal: unknown column `knd`", 'reveal = ["prediction"]', 'reveal = "column:knd"'),
        ("screen 6 when: unknown column `knd`", *when_on(FEEDBACK, '"column:knd" = "a"')),
    ],
)  # fmt: skip
def test_a_name_that_the_study_lacks_is_refused_where_it_was_written(message, old, new):
    with pytest.raises(ProtocolError) as refusal:
        check_study(changed(old, new), columns=COLUMNS, **STUDY)
    assert message in str(refusal.value)


def test_a_when_on_a_value_that_the_data_lack_is_refused():
    protocol = changed(*when_on(FEEDBACK, '"column:kind" = "hard", "answer:first" = "glomy"'))
    check_cells(protocol, [{"kind": "easy"}, {"kind": " hard "}])
    with pytest.raises(ProtocolError, match="unknown value `hard`; the nearest is `Hard`"):
        check_cells(protocol, [{"kind": "Hard"}])
    with pytest.raises(ProtocolError, match="unknown label `glomy`; the nearest is `gloomy`"):
        check_records(protocol, [record(columns={"kind": "hard", "justification": "So."})])


def test_a_sittings_time_is_that_of_its_longest_path():
    def seconds(*edits):
        keys = {"per_trial": 30, "per_question": 10, "has_intro": True}
        protocol = changed(*edits)
        return sitting_seconds(protocol, texts=protocol.paid_trials, **keys)

    survey = (3 + 1 + 1) * 10
    assert seconds() == 12 * (30 + 10) + survey
    assert (
        seconds('"between"', '"trial"', "demand = { instructions", "demand = { title")
        == 12 * 30 + 4 * 10 + survey
    )
    in_blocks = '"between"', '"within"', SURVEY, SURVEY + "\nper_block = true"
    assert seconds(*in_blocks, "describe = true", "") == 12 * 30 + 4 * 10 + 3 * survey
    either = '{ when."answer:first" = "A", wait = 5, show = "text" }, '
    either += '{ when."answer:first" = "B", wait = 7, show = "text" }, '
    assert seconds(SURE, either + SURE) == 12 * (30 + 10 + 7) + survey
    phases = "".join(
        f'[[phases]]\nname = "{answer}"\nitems = {items}\nwhen."answer:used" = "{answer}"\n'
        f"screens = [{FIRST}]\n"
        for answer, items in [("yes", 3), ("no", 5)]
    )
    assert seconds("[questions", phases + "[questions") == 12 * 40 + survey + 5 * 30
