import csv
from io import StringIO

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.test import Client

from studyapp.dashboard.login import set_password
from studyapp.dashboard.outcomes import accuracy_by_condition
from studyapp.design.published import load_published
from studyapp.errors import StudyError
from studyapp.models import Attempt
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.sittings.samples import LABEL, one_phase

PASSWORD = "a long password"
PAGES = [
    "",
    "participants/",
    "participants/p1/",
    "participants/?q=worker-one",
    "items/",
    "annotations.csv",
    "answers.csv",
]


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr("django.contrib.auth.hashers.PBKDF2PasswordHasher.iterations", 1)


def visitor():
    return Client(HTTP_HOST="localhost", HTTP_USER_AGENT="Telltale/1.0", REMOTE_ADDR="192.0.2.7")


def log_in(client, password=PASSWORD):
    return client.post("/dashboard/login/", {"username": "researcher", "password": password})


@pytest.fixture
def lab(new_lab, database):
    lab = new_lab(texts=4).publish()
    for tab in lab.complete("worker-one", "worker-two"):
        tab.open(tab.url, {"feedback": "<b>Nice</b>"})
    set_password(PASSWORD)
    return lab


@pytest.fixture
def researcher(lab):
    client = visitor()
    assert log_in(client).status_code == 302
    return client


def test_every_page_needs_the_login(lab):
    for page in PAGES:
        reply = visitor().get(f"/dashboard/{page}")
        assert (reply.status_code, reply["Location"].split("?")[0]) == (302, "/dashboard/login/")


def test_five_wrong_passwords_lock_the_login_until_a_new_one_is_set(lab):
    assert [log_in(visitor(), "wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    assert log_in(visitor()).status_code == 429
    set_password(PASSWORD)
    assert log_in(visitor()).status_code == 302
    with pytest.raises(StudyError, match="12 characters"):
        set_password("short")


def test_no_address_or_user_agent_is_stored(lab, researcher):
    log_in(visitor(), "mistyped secret")
    visitor().get("/start/?participant=p3", follow=True)
    dump = StringIO()
    call_command("dumpdata", stdout=dump)
    assert "axes.accessattempt" in dump.getvalue()
    for private in ("Telltale", "192.0.2.7", "127.0.0.1", "mistyped"):
        assert private not in dump.getvalue()


@pytest.mark.postgresql_too
def test_participants_are_shown_by_pseudonym_with_their_comments_as_text(researcher):
    html = researcher.get("/dashboard/participants/?comments").content.decode()
    assert html.count("&lt;b&gt;Nice&lt;/b&gt;") == 2
    assert "worker-one" not in html
    assert researcher.get("/dashboard/items/?page=9").content.count(b"Question 5 of 5") == 4


def test_outcomes_by_method_stay_hidden_until_the_study_closes(lab, researcher):
    def downloaded():
        reply = researcher.get("/dashboard/annotations.csv")
        return list(csv.DictReader(StringIO(b"".join(reply.streaming_content).decode())))

    overview = researcher.get("/dashboard/").content.decode()
    assert "2 of 4 filled" in overview
    assert "<th>Right</th>" not in overview
    assert [{"method", "q1"} & set(row) for row in downloaded()] == [{"q1"}] * 2

    lab.run("close")
    assert "<th>Right</th>" in researcher.get("/dashboard/").content.decode()
    assert downloaded() == lab.exported()


def test_a_form_from_an_older_tab_still_logs_out_or_asks_again(lab):
    client = Client(HTTP_HOST="localhost", enforce_csrf_checks=True)

    def token():
        page = BeautifulSoup(reply.content, "html.parser")
        return {"csrfmiddlewaretoken": page.select_one("[name=csrfmiddlewaretoken]")["value"]}

    form = {"username": "researcher", "password": PASSWORD, "next": "/dashboard/items/"}
    reply = client.get("/dashboard/login/")
    older = token()
    assert client.post("/dashboard/login/", form | older).status_code == 302
    assert client.get("/dashboard/logout/", follow=True).request["PATH_INFO"] == "/dashboard/"
    assert client.post("/dashboard/logout/", older)["Location"] == "/dashboard/login/"
    assert client.get("/dashboard/").status_code == 302

    reply = client.post("/dashboard/login/", form | older)
    assert b"That page was out of date" in reply.content
    assert client.get("/dashboard/").status_code == 302
    assert client.post("/dashboard/login/", form | token())["Location"] == "/dashboard/items/"
    assert b"Password" not in client.post("/health/").content


def test_items_are_shown_as_participants_read_them_on_an_english_page(new_lab, dashboard):
    new_lab(study={"language": "ar"}).publish()
    page = dashboard().open("items/").page
    assert (page.html["lang"], page.html["dir"]) == ("en", "ltr")
    assert {form["dir"] for form in page.select("form.screen")} == {"rtl"}
    assert not page.select_one("legend").get_text().isascii()


def test_shared_points_count_among_the_outcomes_and_a_tie_counts_half(new_lab):
    table = one_phase({"show": ["text"], "ask": ["odds"]}, odds=LABEL | {"type": "probabilities"})
    lab = new_lab(protocol=table).publish()
    tab = lab.arrive("p1")
    while not tab.page.select("[name^='odds.']"):
        tab.send()
    labels = [field["name"] for field in tab.page.select("[name^='odds.']")]
    for points in ([50, 50], [70, 30]):
        tab.open(tab.url, tab.hidden | dict(zip(labels, points, strict=True)))
    tab.finish()
    lab.run("close")
    last = next(row for row in lab.answers() if "0.7" in row["answer"])
    expected = 0.75 if f"odds.{last['key']}" == labels[0] else 0.25
    assert accuracy_by_condition(load_published()) == [("everyone", "main", "odds", 2, expected)]


def test_the_outcomes_follow_a_later_answer_an_exclusion_and_an_erasure(new_lab):
    def answers_counted():
        return sum(n for _, _, question, n, _ in accuracy_by_condition(study) if question == "q1")

    lab = new_lab(design=FOUR_SITTINGS).publish()
    lab.complete("p1", "p2")
    late, study = lab.arrive("p3"), load_published()
    assert answers_counted() == 4
    late.finish()
    assert answers_counted() == 6
    Attempt.objects.filter(participant__worker="p2").update(checks_failed=9)
    assert answers_counted() == 4
    Attempt.objects.filter(participant__worker="p1").delete()
    assert answers_counted() == 2


@pytest.mark.parametrize("replace", [False, True])
def test_the_page_says_whether_an_excluded_sitting_keeps_its_place(new_lab, dashboard, replace):
    new_lab(exclusions={"replace": replace}).publish()
    assert ("excluded one keeps it" in dashboard().open("").page.get_text()) != replace
