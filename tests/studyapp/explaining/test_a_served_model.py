"""A study of a served model, from `plan` to `archive`, against the stand-in."""

import json
import re
import shutil
import subprocess
import time
import zipfile

import pytest
from bs4 import BeautifulSoup

from explain import read_records
from studyapp.design.draft import draft_design
from studyapp.folder.presets import write_preset
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import explain_study
from tests.model_server import ModelServer, Says
from tests.studyapp.explaining.studies import write_table

KEY = "sk-made-up-for-this-test"
REASON = "It **says** so. <script>alert(1)</script> [More](https://example.org) ![x](https://x.y)"
METHODS = ["loo", "justification", "justification:hedged", "counterfactual", "similar"]
CONDITIONS = {
    "reason": {"explanation": "justification"},
    "change": {"explanation": "counterfactual"},
    "both": {"explanation": ["similar", "justification:hedged"]},
    "mixed": {"explanation": ["loo", "counterfactual"]},
}


def answer(messages):
    prompt = messages[0]["content"]
    if "rude" in prompt:
        return Says(refusal="No.")
    if "\n\n" in prompt:
        return "Perhaps." if "Hedge" in prompt else REASON
    good = 0.4 + 0.4 * ("fine" in prompt) - 0.1 * ("slow" in prompt)
    return {"positive": good, "negative": 1 - good}


@pytest.fixture
def server():
    with ModelServer(answer) as running:
        yield running


def served_lab(new_lab, server, conditions=CONDITIONS, methods=METHODS, show=(), **model):
    screen = {"show": ["text", "prediction", "explanation", *show], "ask": ["q"]}
    lab = new_lab(
        protocol={
            "conditions": conditions,
            "phases": [{"name": "main", "items": 2, "screens": [screen]}],
            "questions": {"q": {"prompt": "Which?", "type": "label", "key": "gold"}},
        },
        datasets={"films": {"dev": "dev.csv", "test": "test.csv"}},
        explain={"examples": 4, "methods": methods, "prompts": {"hedged": "Hedge {label}."}},
    )
    keys = {"endpoint": server.address, "served_as": "stand-in"}
    lab.edit(models={"llm": keys | {"prompt": "Which? {text}"} | model, "for_chat": keys})
    (lab.folder / "explanations.jsonl").unlink()
    usable = [(f"a fine <b>film{n}, slow *too*", "positive") for n in range(4)]
    unusable = [(f"{kind} film {n}", "negative") for kind in ("rude", "slow") for n in range(3)]
    write_table(lab.folder / "test.csv", usable + unusable)
    dev = [("fine film", "positive"), ("slow film", "negative"), ("fine plot", "negative")]
    write_table(lab.folder / "dev.csv", [*dev, ("rude", "negative"), usable[0]])
    return lab


def prompts(server):
    asked = [request["messages"][0]["content"] for request in server.requests]
    return [prompt for prompt in asked if prompt != "Say hello."]


def test_people_see_each_method_as_text_and_the_key_is_nowhere(new_lab, server, monkeypatch):
    server.key = KEY
    monkeypatch.setenv("SECONDGUESS_API_KEY", KEY)
    lab = served_lab(new_lab, server)
    printed = lab.run("explain")
    assert "1 of 5 dev texts got a refusal" in printed and "under 1%" not in printed
    assert re.search(r"no label from the model: [123]\. .* no counterfactual .*: [123]\.", printed)
    assert len(set(prompts(server))) == len(prompts(server))
    records = read_records(lab.folder / "explanations.jsonl")
    assert [record.method for record in records] == METHODS * 4
    assert not any("film0" in record.prose for record in records if record.method == "similar")

    printed += lab.run("preview") + lab.publish().printed
    preview = (lab.folder / "preview.html").read_text("utf-8")
    assert preview.count(">Model-written</b>") == 8
    pages = []
    for person in range(8):
        tab = lab.arrive(f"p{person}")
        while "step" in tab.hidden:
            pages.append(tab.page)
            tab.open(tab.url, tab.hidden | {"q": "positive"})
    drawn = [prose for page in pages for prose in page.select("form.question .prose")]
    assert not any(prose.select("script, a, img") for prose in drawn)
    texts = {re.sub(r"film\d", "film", " ".join(prose.get_text().split())) for prose in drawn}
    assert {REASON.replace("**", ""), "Perhaps."} < texts
    assert any(text.endswith("the arrow.a fine film, slow *too* → negative") for text in texts)
    assert any("fine plot → negative" in text and "fine film → positive" in text for text in texts)
    assert {each.get_text() for prose in drawn for each in prose.select("s")} == {"fine"}

    printed += lab.run("export") + lab.run("analyze") + lab.run("diagnose")
    report = BeautifulSoup((lab.folder / "report/index.html").read_text("utf-8"), "html.parser")
    assert "LOO beside Counterfactual: top words, highlighted beside prose." in report.get_text()
    lab.run("backup", lab.folder / "backup.zip")
    lab.run("archive", lab.folder / "whole.zip")
    lab.run("archive", lab.folder / "bare.zip", "--without-texts")
    contents = {path: path.read_bytes() for path in lab.folder.rglob("*") if path.is_file()}
    for name in ("backup.zip", "whole.zip", "bare.zip"):
        with zipfile.ZipFile(lab.folder / name) as zipped:
            contents |= {(name, file): zipped.read(file) for file in zipped.namelist()}
    assert not [place for place, content in contents.items() if KEY.encode() in content]
    assert KEY not in printed + str(pages)
    assert b"Perhaps." in contents["whole.zip", "explanations.jsonl"]
    bare = b"".join(contents["bare.zip", name] for name in zipped.namelist())
    assert b"Perhaps." not in bare and server.address.encode() not in bare


def test_plan_counts_the_requests_without_making_one(new_lab, server):
    lab = served_lab(new_lab, server, {"c": {"explanation": "loo"}}, ["loo", "justification"])
    write_table(lab.folder / "test.csv", [(f"{n} fine {n}th", "positive") for n in range(4)])
    planned = re.search(r"Requests +about (\d+) to llm, with \d+ tokens in", lab.run("plan"))
    assert not server.requests
    lab.run("explain")
    # A text takes one more request if it has several uncertain words to delete together.
    assert len(prompts(server)) == 5 + 4 * 5 <= int(planned[1]) <= 5 + 4 * 6


def test_a_run_stopped_by_max_requests_or_a_kill_resumes_and_repeats_nothing(new_lab, server):
    whole = served_lab(new_lab, server)
    whole.run("explain")
    needed, server.requests = sorted(prompts(server)), []

    lab = served_lab(new_lab, server, max_requests=20, concurrency=4)
    assert "max_requests = 20" in lab.fails("explain") and len(server.requests) == 20

    def hanging_at_last(messages):
        if len(server.requests) >= 30:
            server.answering.clear()
        return answer(messages)

    server.answer = hanging_at_last
    killed = lab.start("explain", stderr=subprocess.DEVNULL)
    while server.answering.is_set():
        assert killed.poll() is None
        time.sleep(0.01)
    killed.kill()
    killed.wait()
    server.answer = answer
    server.answering.set()
    while "max_requests" in (printed := lab.says("explain")):
        pass
    assert "holds 4 texts" in printed
    # Only the requests that the kill left waiting for their replies are sent again.
    assert sorted(set(prompts(server))) == needed and len(prompts(server)) <= len(needed) + 4
    assert read_records(lab.folder / "explanations.jsonl") == read_records(
        whole.folder / "explanations.jsonl"
    )


def test_texts_are_explained_together_to_keep_the_server_busy(new_lab, server):
    lab = served_lab(new_lab, server, {"c": CONDITIONS["reason"]}, ["justification"], temperature=1)
    lab.edit(datasets={"films": {"test": "test.csv"}})
    server.delay = 0.1
    lab.run("explain")
    assert server.most_at_once >= 3


@pytest.mark.parametrize(
    ("model", "attributes", "message"),
    [
        ({"served_as": "typo"}, {}, r"\[models.llm\] the server .* refused the model 'typo'"),
        ({}, {"key": KEY}, r"\[models.llm\] the server .* wants a key"),
        ({}, {"logprobs": "ignored"}, r"the method loo needs .* no log-probabilities"),
        ({"chat": False}, {}, "the server applies the chat template"),
        ({"checkpoints": {"films": "x"}}, {}, "`checkpoints` has no use"),
    ],
)
def test_a_fault_gets_one_message_before_any_work(new_lab, server, model, attributes, message):
    vars(server).update(attributes)
    lab = served_lab(new_lab, server, **model)
    assert re.search(message, lab.fails("explain"))
    assert not prompts(server) and not (lab.folder / "explanations.jsonl").exists()


def test_a_model_that_writes_no_label_is_stopped_early_or_warned_of(new_lab, server):
    lab = served_lab(new_lab, server, {"c": CONDITIONS["reason"]}, ["justification"], temperature=1)
    lab.edit(datasets={"films": {"test": "test.csv"}})
    rows = [(f"film {n}", "positive" if n % 2 else "negative") for n in range(100)]
    write_table(lab.folder / "test.csv", rows)
    server.answer = lambda messages: "<think>"
    for sent in (20, 40):
        assert "20 texts of films in a row were passed over" in lab.fails("explain")
        assert len(prompts(server)) == sent

    shutil.rmtree(lab.folder / "replies")
    server.answer = lambda messages: {"Sorry": 0.99, "pos": 0.004, "neg": 0.001}
    assert re.search("on 4 texts of films.* under 1%", lab.run("explain", "--restart"))


def test_prose_is_refused_where_only_scores_can_be_shown(new_lab, server):
    lab = served_lab(new_lab, server, {"c": {"explanation": "similar", "display": "bars"}})
    assert "no scores to `display`" in lab.fails("explain")
    lab.edit(study={"protocol": None})
    assert "the five questions can show only scored words" in lab.fails("explain")
    lab.edit(explain={"methods": ["Justification:hedge"]})
    assert "justification:hedge needs prompts" in lab.fails("explain")
    assert not server.requests


def test_without_log_probabilities_a_study_has_labels_and_no_confidence(new_lab, server):
    server.logprobs, only = "ignored", {"c": CONDITIONS["reason"]}
    lab = served_lab(new_lab, server, only, ["justification"], show=["confidence"])
    assert "Take `confidence` off the screens" in lab.fails("explain")
    for conditions, methods in [(only, ["justification"]), ({"c": {}}, [])]:
        lab = served_lab(new_lab, server, conditions, methods)
        lab.edit(explain={"right_share": 1})
        assert "accuracy 75.0%, on 4 dev texts" in lab.run("explain")
        lines = map(json.loads, (lab.folder / "explanations.jsonl").read_text().splitlines())
        assert [(e["confidence"], e["predicted_label"] == e["gold_label"]) for e in lines] == [
            (None, True)
        ] * 4


def test_the_advice_presets_comments_lead_to_ones_own_model(tmp_path, server):
    server.answer = lambda m: "So." if "You answered" in m[0]["content"] else {"B": 0.6, "C": 0.4}
    write_preset(tmp_path, "advice")
    toml, protocol = tmp_path / "study.toml", tmp_path / "protocol.toml"
    text = re.sub(r"(?m)^# (?=(endpoint|served_as|prompt|temperature) =)", "", toml.read_text())
    text = re.sub(r"(?m)^(columns|right_share) =.*", "", text)
    text = text.replace("methods = []", 'methods = ["justification"]')
    toml.write_text(text.replace("http://127.0.0.1:8080/v1", server.address))
    protocol.write_text(protocol.read_text().replace("column:justification", "justification"))
    server.model = load_study(tmp_path).file.models["assistant"].served_as
    explain_study(load_study(tmp_path))
    items = draft_design(load_study(tmp_path)).items
    assert {(item.predicted_label, item.prose) for item in items} == {("B", "So.")}
