import pytest

from protocols import builtin_text
from studyapp.errors import StudyError
from studyapp.folder.study import load_study

NAMED = '[study]\nprotocol = "protocol.toml"\n'
COLUMNS = '[models.m]\ncolumns = { prediction = "p", confidence = "c" }\n'


def study(folder, toml, protocol="decision"):
    (folder / "study.toml").write_text(toml)
    (folder / "protocol.toml").write_text(builtin_text(protocol), encoding="utf-8")
    return load_study(folder)


def test_a_protocol_file_counts_only_when_it_is_named(tmp_path):
    assert study(tmp_path, "").protocol is None
    named = study(tmp_path, NAMED + '[pay]\nper_sitting = "2.50"')
    assert (named.protocol.texts_per_sitting, named.file.pay.per_sitting) == (20, 250)


def test_a_broken_protocol_stops_only_what_asks_for_it(tmp_path):
    study(tmp_path, NAMED)
    (tmp_path / "protocol.toml").write_text("format = ")
    loaded = load_study(tmp_path)
    with pytest.raises(StudyError, match=r"protocol\.toml: "):
        _ = loaded.protocol


def test_design_methods_goes_only_with_a_protocol_that_has_no_conditions(tmp_path):
    toml = NAMED + '[design]\nmethods = "split"'
    assert study(tmp_path, toml, "uncertainty").protocol.conditions == {}
    with pytest.raises(StudyError, match=r"\[design\] methods .* `assign`"):
        _ = study(tmp_path, toml).protocol


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (NAMED + '[wording]\nq1 = "Which?"', r"\[wording\] adjusts .* `prompt`"),
        (NAMED + "[design]\nitems_per_sitting = 1", "items_per_sitting adjusts .* `items`"),
        (NAMED + "[design]\npractice = false", "practice adjusts .* `example = true`"),
        (NAMED + "[analysis]", r"in protocol.toml use \[analysis\]"),
        (NAMED + COLUMNS, r"no model for `loo` to run. Set \[explain\] methods = \[\]"),
        (NAMED + COLUMNS + "temperature = 2", "`temperature` has no use"),
        ("[explain]\nmethods = []", "the five questions need at least one"),
        ("[explain]\nstratify = true\nright_share = 0", "cannot go with `right_share`"),
        ("[explain]\nright_share = 80", "right_share: should be less than or equal to 1"),
    ],
)
def test_keys_that_cannot_go_together_are_refused(tmp_path, toml, message):
    with pytest.raises(StudyError, match=message):
        study(tmp_path, toml)
