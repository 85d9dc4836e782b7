import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hits import amount, cents, money


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["0.30", "$0.30", "0,30", ".3", "0.300", " £ 0.30 ", "0,30 €"], 30),
        (["1,000.50", "1.000,50", "1 000,5", "1'000.50", "1000.50"], 100_050),
        (["400", "400.00"], 40_000),
        (["1,000,000"], 100_000_000),
        (["0.29"], 29),
    ],
)
def test_amounts_are_read_exactly(spellings, expected):
    assert [cents(text) for text in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    ("spellings", "cause"),
    [
        (["0.305", "1000.001"], "fraction of a cent"),
        (["1,000", "1.250"], "ambiguous"),
        (["", "$", "-1", "30p", "1e3", "nan", "1,00,0", "1.000.50", "9" * 5000], "not an amount"),
    ],
)
def test_anything_else_is_refused_with_its_cause(spellings, cause):
    for text in spellings:
        with pytest.raises(ValueError, match=cause):
            cents(text)


def test_amounts_are_written_for_platforms_and_for_readers():
    assert [amount(n) for n in (0, 5, 30, 100_050)] == ["0.00", "0.05", "0.30", "1000.50"]
    assert money(27_000, "USD") == "$270.00"
    assert money(-100_050, "GBP") == "-£1,000.50"
    assert money(5, "CHF") == "0.05 CHF"


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**12))
def test_what_is_written_reads_back(number):
    assert cents(amount(number)) == cents(money(number, "USD")) == number
