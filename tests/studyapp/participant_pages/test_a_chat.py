"""A conversation with a served model, from its first message to the archive."""

import json
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest
import requests

from studyapp.design.published import require_published
from studyapp.models import NEVER, Answer, Attempt, Turn
from studyapp.results.blinding import blinded
from studyapp.results.rows import ANSWERS
from tests.model_server import ModelServer, Says
from tests.studyapp import made_up
from tests.studyapp.participant_pages.chat_study import (
    CHAT,
    SCREEN,
    chat_lab,
    exchange,
    form_of,
    model,  # noqa: F401
    press,
    said,
    settled,
    until,
)
from tests.studyapp.sittings.samples import one_phase

# ruff: noqa: F811
KEY = "sk-made-up-for-this-test"


def chats(lab):
    return [
        (json.loads(row["answer"] or "[]"), row["turns"], row["chat_failed"])
        for row in lab.answers()
        if row["question"] == "ask"
    ]


def turn(message, reply, tries=1):
    return {"message": message, "reply": reply, "tries": tries}


def test_a_conversation_is_sent_once_and_exported(new_lab, model):
    lab = chat_lab(new_lab, model, system='Help with: {text} {"a": 1}', max_tokens=70).publish()
    assert "at most 12 requests to stand-in at 127.0.0.1" in lab.printed
    tab = lab.arrive("ann")
    assert "are sent to that model’s provider" in tab.text
    tab.until("first")
    assert "Please send a message before you go on." in tab.send().text
    assert "Please write a message first." in press(tab, "send", " ").text
    assert "Please keep your message to" in press(tab, "send", "x" * 2001).text
    assert "has not been sent" in tab.open(tab.url, tab.form() | {"ask": "Why?"}).text

    model.answering.clear()
    second_tab, first_form = copy(tab), form_of(tab, "send", "Why?") | {"first": "gloomy"}
    assert "Waiting for the reply" in tab.open(tab.url, first_form).text
    assert tab.page.select_one("[checked]")["value"] == "gloomy" and not tab.page.textarea.text
    assert "Please wait for the reply" in tab.send().text
    model.answering.set()
    settled()
    assert said(tab.open(tab.url, first_form)) == ["Why?", "About Why?"]
    assert "your message was not sent" in press(second_tab, "send", "Other").text
    assert (said(second_tab), second_tab.page.textarea.text) == (said(tab), "Other")

    exchange(tab, "And\r\n{text}?")
    assert not tab.page.select('[name="ask.send"]')
    assert tab.open(tab.url, tab.hidden | {"ask": "More", "ask.send": "3"}).status == 400
    assert [(m["role"], m["content"]) for m in model.requests[1]["messages"]] == [
        ("system", f'Help with: {tab.passage} {{"a": 1}}'),
        *[("user", "Why?"), ("assistant", "About Why?"), ("user", "And\n{text}?")],
    ]
    assert said(tab.send()) == []
    assert "unsaved" not in tab.open(tab.url, first_form).url
    assert "unsaved" in copy(tab).open(tab.url, first_form | {"ask": "Lost"}).url
    assert [request["max_tokens"] for request in model.requests] == [70, 70]
    whole = [turn("Why?", "About Why?"), turn("And\n{text}?", "About And\n{text}?")]
    assert chats(lab) == [(whole, "2", "false")]
    assert "Why?" not in str(list(blinded(require_published(), ANSWERS)))


def test_someone_whom_the_model_fails_is_told_and_paid(new_lab, model):
    lab = chat_lab(new_lab, model).publish()
    tab = lab.arrive("ann").until("first")
    model.failures = [(500, {}), (429, {"Retry-After": "0"})]
    assert "You can try again, or go on" in exchange(tab, "One").text
    twice = form_of(tab, "retry")
    exchange(tab, button="retry").open(tab.url, twice)
    assert len(model.requests) == 2
    answer, model.answer = model.answer, lambda messages: Says(refusal="No.")
    assert "You can go on" in exchange(tab, button="retry").text
    tab.open(tab.url, twice | {"ask.retry": "1.3"})
    model.answer = answer
    assert "There was no reply." in exchange(tab, "Two").text
    assert [request["messages"] for request in model.requests[3:]] == [
        [{"role": "user", "content": "Two"}]
    ]
    model.failures = [(503, {})]
    exchange(tab.send(), "Three").finish()
    assert chats(lab) == [
        ([turn("One", None, 3), turn("Two", "About Two")], "2", "true"),
        ([turn("Three", None)], "1", "true"),
    ]
    assert Attempt.objects.get().filled_a_place
    assert "ann" in lab.run("pay")


def test_a_reply_is_text_with_emphasis_and_lists(new_lab, model):
    reply = "**So**:\n\n- [a](https://example.org) ![b](https://example.org/b.png)\n- <img src=x>"
    model.answer = lambda messages: Says(reply, finish_reason="length")
    tab = exchange(chat_lab(new_lab, model).publish().arrive("ann").until("first"), "<b>Hi</b>")
    assert {tag.name for tag in tab.page.select(".prose *")} == {"p", "strong", "ul", "li"}
    assert said(tab)[0] == "<b>Hi</b>" and "<img src=x>" in said(tab)[1]
    assert "at its length limit" in tab.text


def test_the_model_is_told_what_the_page_shows(new_lab, model):
    options = {"gloomy": "Rain", "cheerful": "Sun"}
    records = [
        record.model_copy(
            update={"options": dict(zip(record.labels, options.values(), strict=True))}
        )
        for record in made_up.records(2)
    ]
    screen = SCREEN | {"show": ["text", "confidence", "important"], "reveal": ["prediction"]}
    chat = CHAT | {"system": "{Options}|{confidence}|{important}"}
    protocol = one_phase(screen, conditions={"all": {"explanation": "ss"}}, ask=chat)
    protocol["questions"]["first"] = protocol["questions"]["first"] | {"shuffle": True}
    lab = chat_lab(new_lab, model, protocol=protocol, tables={"records": records}).publish()
    tab = exchange(lab.arrive("ann").until("first"), "Why?")
    assert model.requests[0]["messages"][0]["content"].split("|") == [
        "\n".join(f"- {wording}" for wording in tab.options.values()),
        tab.page.select_one(".verdict dd").text,
        ", ".join(mark.text for mark in tab.page.select(".text .important")),
    ]


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"system": "{gold}"}, "names {gold}, but the screen does not show `gold`"),
        ({"system": "{confidence}"}, "does not show `confidence` outside `reveal`"),
        ({"system": "{prediction}"}, "under `blind`: the `system` of `ask` names {prediction}"),
        ({"system": "{txet}"}, "`system` names {txet}, an unknown fact"),
        ({"model": "helpr"}, "`helpr` is no served model. Use helper"),
        ({"model": ""}, "a chat needs `model`"),
    ],
)
def test_a_chat_that_cannot_run_is_refused(new_lab, model, keys, fault):
    screen = SCREEN | {"show": ["text", "prediction"], "reveal": ["confidence"]}
    conditions = {"told": {}, "blind": {"hide": ["prediction"]}}
    protocol = one_phase(screen, conditions=conditions, ask=CHAT | keys)
    assert fault in chat_lab(new_lab, model, protocol=protocol).fails("preview")


def test_messages_outlast_a_time_limit_and_may_be_sent_during_a_wait(new_lab, model):
    lab = chat_lab(new_lab, model, SCREEN | {"wait": 100, "time_limit": 200}).publish()
    tab = exchange(lab.arrive("ann").until("first"), "Early")
    lab.let_time_pass(seconds=300)
    press(tab, "send", "Late")
    assert chats(lab) == [([turn("Early", "About Early")], "1", "false")]


def test_the_address_may_change_after_publish_but_not_the_model(new_lab, model):
    lab = chat_lab(new_lab, model).publish()
    with ModelServer() as moved:
        lab.edit(models={"helper": {"endpoint": moved.address, "served_as": "stand-in"}})
        assert "[models.helper] endpoint changes" in lab.publish().printed
        assert said(exchange(lab.arrive("ann").until("first"), "Hi")) == ["Hi", "Hello."]
    lab.edit(models={"helper": {"endpoint": model.address, "served_as": "another"}})
    assert "[models.helper] served_as was 'stand-in'" in lab.fails("publish", "--yes")


@pytest.mark.postgresql_too
def test_a_backup_carries_a_chat_and_forget_erases_it(database, new_lab, model):
    lab = chat_lab(new_lab, model).publish()
    tab = exchange(exchange(lab.arrive("ann").until("first"), "Rhubarb").send(), "Quince")
    lab.run("backup", backup := lab.folder.parent / "backup.zip")
    lab.answers()
    lab.run("forget", "ann", "--yes")
    assert not (Turn.objects.exists() or Answer.objects.exists())
    kept = b"".join(path.read_bytes() for path in lab.folder.iterdir() if path.is_file())
    assert b"Rhubarb" not in kept and b"Quince" not in kept
    lab.run("restore", backup, "--yes")
    assert said(tab.open(tab.url)) == ["Quince", "About Quince"]
    assert chats(lab)[0][0] == [turn("Rhubarb", "About Rhubarb")]


@pytest.mark.long
def test_a_killed_server_loses_no_message_and_keeps_no_key(database, new_lab, model, monkeypatch):
    lab, log = chat_lab(new_lab, model), []

    def serve():
        with monkeypatch.context() as patch:
            patch.setenv("SECONDGUESS_API_KEY", KEY)
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            lab.server = lab.start("serve", "--port", lab.port, **pipes)
        until(lambda: lab.server.stdout.readline().startswith("Serving"))

    def kill():
        server, pipe = lab.server, lab.server.stdout
        server.stdout = None
        lab.kill()
        with pipe:
            log.append(pipe.read())

    serve()
    model.key = "another"
    refusal = lab.run("publish")
    assert "[models.helper]: the server at" in refusal and "refused the key" in refusal
    model.key = KEY
    log += [refusal, lab.run("publish", "--yes")]
    tab = lab.arrive("ann").until("first")
    model.requests.clear()
    model.answering.clear()
    form = form_of(tab, "send", "Still there?")
    with ThreadPoolExecutor(6) as pool:
        sent = pool.map(lambda _: requests.post(tab.url, form, timeout=60), range(6))
        assert {reply.status_code for reply in sent} == {200}
    until(lambda: model.requests)
    kill()
    model.answering.set()
    serve()
    assert said(tab.open(tab.url)) == ["Still there?"] and len(model.requests) == 1
    Turn.objects.update(waits_until=NEVER)
    # The stand-in's error quotes the key that it was sent.
    model.failures = [(500, {})]
    log.append(exchange(tab.open(tab.url), button="retry").html)
    assert said(exchange(tab, button="retry")) == ["Still there?", "About Still there?"]
    log.append(exchange(tab.send(), "Good").html)
    tab.finish()
    kill()
    assert chats(lab)[0] == ([turn("Still there?", "About Still there?", 3)], "1", "true")
    assert "A chat got no reply from stand-in (status 500)" in log[-1]
    lab.run("backup")
    assert KEY not in "".join(log) and KEY.encode() not in contents(lab.folder)


def contents(folder):
    found = b""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        found += path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as zipped:
                found += b"".join(map(zipped.read, zipped.namelist()))
    return found


@pytest.mark.long
def test_a_rehearsed_chat_is_measured_and_withheld(new_lab, model, monkeypatch):
    monkeypatch.setenv("SECONDGUESS_API_KEY", KEY)
    model.key = KEY
    chat = CHAT | {"turns": 4, "optional": True, "system": "On {text}"}
    protocol = one_phase(SCREEN, items=4, conditions={"a": {}, "b": {}}, ask=chat)
    primary = {"question": "ask", "measure": "turns", "first": "b", "second": "a"}
    protocol["analysis"] = {"primary": primary}
    tables = {"texts": 4, "design": {"raters": 3}}
    lab = chat_lab(new_lab, model, protocol=protocol, tables=tables)
    lab.run("preview")
    assert "You can try again, or go on" in (lab.folder / "preview.html").read_text("utf-8")
    assert "stand-in at 127.0.0.1 gave 10 replies" in lab.run("rehearse")
    assert len(model.requests) == 10
    rows = [row for row in lab.table("answers.csv") if row["question"] == "ask"]
    sent = [len(json.loads(row["answer"] or "[]")) for row in rows if row["condition"] == "b"]
    assert 0 in sent and max(sent) > 1

    lab.run("archive", archive := lab.folder / "archive.zip")
    assert KEY.encode() not in contents(lab.folder)
    with zipfile.ZipFile(archive) as zipped:
        zipped.extractall(unpacked := lab.folder / "unpacked")
    assert b"How sure are you?" in (lab.folder / "answers.csv").read_bytes()
    assert b"How sure are you?" not in contents(unpacked)
    (measures,) = unpacked.rglob("measures.csv")
    (mean,) = (m for m in lab.table(measures) if (m["measure"], m["condition"]) == ("turns", "b"))
    assert float(mean["estimate"]) == pytest.approx(sum(sent) / len(sent))
