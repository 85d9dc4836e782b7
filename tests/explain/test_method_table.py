from explain import METHODS, Explainer
from tests.explain.method_table import MARK, PAGE, page


def test_the_manual_lists_the_registrys_methods():
    assert MARK in PAGE.read_text("utf-8") == page(), "run: python -m tests.explain.method_table"


def test_a_loop_over_the_public_list_works_on_a_plain_function():
    explainer = Explainer(lambda texts: [[0.2, 0.8] if "good" in t else [0.6, 0.4] for t in texts])
    assert [explainer.explain("a good film", name).method for name in METHODS] == [
        "loo",
        "ss",
        "lime",
        "random",
    ]
