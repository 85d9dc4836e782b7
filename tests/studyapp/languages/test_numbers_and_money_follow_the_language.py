import random

import pytest
from icu4py.messageformat import MessageFormat

from protocols import BadAnswer, Question, read_answer, simulated_values
from protocols.numerals import written
from studyapp.languages import language_named, speaking
from studyapp.languages.notation import notation_of
from studyapp.models import Answer
from studyapp.participant_pages.blocks import percent

ANY_NUMBER = Question(prompt="How many?", type="number")
#: CLDR lacks qqq, and has no German of region XX.
CODES = ["en", "en-za", "de", "de-ch", "de-xx", "fr-ca", "es-mx", "ar", "ar-ma", "fa", "bn", "qqq"]


def read(typed, code):
    return read_answer(ANY_NUMBER, [typed], [], decimal_mark=notation_of(code).decimal_mark)


@pytest.mark.parametrize(
    ("code", "typed", "stored"),
    [
        ("en", "3.142", "3.142"),
        ("de", "3,142", "3.142"),
        ("pt-br", "-3,142", "-3.142"),
        ("de", "1.2", "1.2"),
        ("de", "0.125", "0.125"),
        ("en", "1200.000", "1200"),
        ("ar", "١٫٢٠٠", "1.2"),
        ("ar", "\u2068-5\u2069", "-5"),
        ("ja", "－１．５", "-1.5"),
    ],
)
def test_a_number_with_one_reading_is_read(code, typed, stored):
    assert read(typed, code) == stored


@pytest.mark.parametrize(
    ("code", "typed", "large", "small"),
    [
        ("de", "1.200", "1200", "1,2"),
        ("de", "1.234", "1234", "1,234"),
        ("de", "1,000", "1000", "1"),
        ("en", "1.000", "1000", "1"),
        ("en", "-12,345", "-12345", "-12.345"),
        ("ar", "١,٢٠٠", "1200", "1.2"),
        ("qqq", "1.234", "1234", "1.2340"),
    ],
)
def test_a_number_with_two_readings_is_asked_again_with_both(code, typed, large, small):
    with pytest.raises(BadAnswer) as raised:
        read(typed, code)
    language = language_named(code)
    message = language.say(raised.value.args[0]).replace("\u2068", "").replace("\u2069", "")
    assert {large, small} <= {word.rstrip(":،") for word in message.split()}
    assert float(read(large, code)) == pytest.approx(1000 * float(read(small, code)))


@pytest.mark.parametrize("typed", ["10²", "1.200,5", "1,200.5", "1 200", "1.200.000", "١٬٢٠٠"])
def test_powers_and_grouped_digits_are_refused(typed):
    for code in ("en", "de"):
        with pytest.raises(BadAnswer, match="without thousands separators"):
            read(typed, code)


def test_a_call_that_names_no_language_reads_english():
    assert read_answer(ANY_NUMBER, ["3.142"], []) == "3.142"


@pytest.mark.parametrize("code", CODES)
def test_what_we_show_and_what_simulated_workers_type_is_read_back(code):
    rng = random.Random(0)
    keyed = Question(prompt="How many?", type="number", key="column:n", min=1, max=5)
    for _ in range(100):
        stored = written(round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 5), rng.randint(0, 4)))
        assert read(notation_of(code).number(stored), code) == stored
        records = [{"columns": {"n": "2.125"}}]
        assert read(*simulated_values(keyed, records, rng, 1), code) == "2.125"
        assert 1 <= float(read(*simulated_values(keyed, records, rng, 0), code)) <= 5


@pytest.mark.parametrize("code", ["de", "fr", "pt-br", "ja", "zh", "tr", "nl"])
def test_money_is_written_as_icu_writes_it(code):
    icu = MessageFormat("{n, number, ::currency/EUR}", code.replace("-", "_"))
    assert notation_of(code).money(1_234_550, "EUR") == icu.format({"n": 12345.5})


def test_english_money_is_unchanged_and_no_amount_is_rounded():
    assert {notation_of(c).money(120_050, "USD") for c in ("en", "en-ca", "qqq")} == {"$1,200.50"}
    assert notation_of("de").money(150, "JPY") == "1,50\xa0¥"
    with speaking(language_named("de")):
        assert [percent(0.74), percent(0.9951)] == ["74\xa0%", "99,5\xa0%"]


def test_a_german_sitting_shows_and_reads_german_numbers(new_lab):
    questions = {
        "price": {"prompt": "Wie teuer?", "type": "number", "min": 1.125, "max": 5000},
        "sure": {"prompt": "Wie sicher?", "type": "scale", "ends": ["Gar nicht", "Sehr"]},
    }
    screens = [{"show": ["text"], "ask": ["price"]}, {"show": ["answer:price"], "ask": ["sure"]}]
    phases = [{"name": "main", "items": 1, "screens": screens}]
    lab = new_lab(
        protocol={"instructions": "Bitte schätzen.", "questions": questions, "phases": phases},
        design={"attention_checks": 0},
        pay={"per_item": "0.90", "currency": "EUR"},
    )
    lab.edit(study={"language": "de"})
    tab = lab.publish().arrive("p1")
    assert "0,90 €" in tab.text
    while not tab.page.select("[name=price]"):
        tab.send()
    assert "von 1,125 bis 5000" in tab.text
    assert "1200 oder 1,2 ein" in tab.open(tab.url, tab.hidden | {"price": "1.200"}).text
    assert not Answer.objects.exists()
    assert tab.open(tab.url, tab.hidden | {"price": "1,125"}).page.dd.text == "1,125"
    assert Answer.objects.get().value == "1.125"
    assert "0,90 €" in tab.send().text
    assert "€0.90" in lab.run("status")
