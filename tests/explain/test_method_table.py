from tests.explain.method_table import MARK, PAGE, page


def test_the_manual_lists_the_registrys_methods():
    assert MARK in PAGE.read_text("utf-8") == page(), "run: python -m tests.explain.method_table"
