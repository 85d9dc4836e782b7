from protocols import protocol_from
from studyapp.participant_pages.screens import screen_view
from tests.studyapp import made_up


def test_only_cells_that_hold_something_are_shown():
    screen = {"show": ["text", "column:a", "column:b", "column:c", "explanation"], "ask": ["q"]}
    protocol = protocol_from(
        {
            "conditions": {"prose": {"explanation": "column:why"}},
            "phases": [{"name": "main", "items": 1, "screens": [screen]}],
            "questions": {"q": {"prompt": "Which label?", "type": "label"}},
        }
    )
    cells = {"a": " ", "b": "NA", "c": "#NAME?", "why": ""}
    record = made_up.record("so so good a film").model_dump() | {"columns": cells}
    view = screen_view(protocol, protocol.phases[0].screens[0], "prose", [record], {})
    assert [(block.heading, block.value) for block in view.blocks if block.value] == [("B", "NA")]
