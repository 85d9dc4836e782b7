"""The recipes of architecture.md, followed to the letter, and types that they do not cover."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from django.template import engines
from jinja2 import ChoiceLoader, DictLoader
from pydantic import Field

from protocols import TYPES, BadAnswer, Protocol, ProtocolError, Question, protocol_from
from protocols.displays import DISPLAYS
from studyapp.archiving.answers import public_tables
from studyapp.archiving.codebook import codebook
from studyapp.design.published import find_published
from studyapp.results.answer_files import AnswerFile
from studyapp.results.blinding import blinded
from studyapp.results.rows import ANSWERS

ROOT = Path(__file__).parents[3]
RECIPES = {
    path: code
    for code, path in re.findall(
        r"```\w+\n(\{?# (\S+\.(?:py|html)).*?)```",
        (ROOT / "docs/architecture.md").read_text("utf-8"),
        re.S,
    )
}
STARS = {"prompt": "How good is it?", "type": "stars", "most": 3}
RATINGS = {"prompt": "How is it?", "type": "ratings", "rows": {"warm": "Warm", "slow": "Slow"}}
RATINGS_TEMPLATE = """{% for row in question.declared.rows %}
<input name="{{ question.field }}.{{ row }}" value="{{ question.parts.get(row, [''])[0] }}">
{% endfor %}{{ question.error }}"""


class Ratings(Question):
    """A type with a table of its own, and a field and a row for each entry."""

    rows: dict[str, str] = Field({})
    macro = "ratings"

    def read_parts(self, parts, records, decimal_mark):
        if not all(parts.get(row) for row in self.rows):
            raise BadAnswer("Rate every row.")
        return json.dumps({row: parts[row][0] for row in self.rows})

    def exported(self, name, answer):
        return {f"{name}.{row}": given for row, given in json.loads(answer).items()}


def asking(**questions):
    screen = {"show": ["text", "explanation"], "ask": list(questions)}
    return {
        "conditions": {"plain": {}, "ranked": {"explanation": "loo", "display": "ranking"}},
        "assign": "within",
        "phases": [{"name": "main", "items": 2, "screens": [screen]}],
        "questions": questions,
    }


@pytest.fixture
def added(monkeypatch):
    """Add the recipes' type and display, and `Ratings`, to this process only."""
    scope = {"__name__": __name__}
    for path, code in RECIPES.items():
        if path.endswith(".py"):
            exec(code, scope)
    scope["Stars"].macro = "stars"
    monkeypatch.setitem(TYPES, "stars", scope["Stars"])
    monkeypatch.setitem(TYPES, "ratings", Ratings)
    monkeypatch.setitem(DISPLAYS, "ranking", scope["Ranking"]())
    templates = {path.removeprefix("studyapp/templates/"): code for path, code in RECIPES.items()}
    templates["participant_pages/question_types/ratings.html"] = RATINGS_TEMPLATE
    jinja = engines["jinja2"].env
    monkeypatch.setattr(jinja, "loader", ChoiceLoader([DictLoader(templates), jinja.loader]))


def blind_answers():
    return {(row["question"], row["answer"]) for row in blinded(find_published(), ANSWERS)}


def archived_answers(lab):
    file = AnswerFile.read(lab.folder / "answers.csv")
    tables = public_tables([file], find_published().protocol, str, with_texts=True)
    return set(tables["answers.csv"]["answer"])


def test_a_types_own_keys_are_checked_and_stored_in_order(added):
    protocol = protocol_from(asking(good=STARS, how=RATINGS))
    stored = json.loads(json.dumps(protocol.stored(), sort_keys=True))
    assert Protocol.from_stored(stored) == protocol
    assert list(Protocol.from_stored(stored).questions["how"].rows) == ["warm", "slow"]
    with pytest.raises(ProtocolError, match=r"\[questions.good\] most: should be less than or"):
        protocol_from(asking(good=STARS | {"most": 10}))
    with pytest.raises(ProtocolError, match="`most` is for a `stars` question, not a `text`"):
        protocol_from(asking(good=STARS | {"type": "text"}))


def test_they_are_drawn_and_the_answers_are_given_out(added, new_lab):
    lab = new_lab(protocol=asking(good=STARS)).publish()
    tab, ranked = lab.arrive("ann"), []
    for _ in range(2):
        assert tab.until("good").options == {"1": "★", "2": "★★", "3": "★★★"}
        if words := tab.page.select(".facts ol li"):
            ranked += [word.text for word in words]
            assert "The first word of the list counts most" in tab.text
        tab.send("2")
    assert ranked == ["has"]
    assert [row["answer"] for row in lab.answers()] == ["2", "2"]
    assert (blind_answers(), archived_answers(lab)) == ({("good", "2")}, {"2"})


def test_a_type_that_is_not_declared_safe_is_hidden_and_withheld(added, new_lab, monkeypatch):
    class Undeclared(TYPES["stars"]):
        """It says nothing of safety, and does not inherit that."""

    Undeclared.macro = "stars"
    monkeypatch.setitem(TYPES, "undeclared", Undeclared)
    lab = new_lab(protocol=asking(good=STARS | {"type": "undeclared"})).publish()
    lab.complete("ann")
    assert [row["answer"] for row in lab.answers()] == ["1", "1"]
    assert (blind_answers(), archived_answers(lab)) == ({("good", "(hidden)")}, {"[withheld]"})
    described = codebook({}, find_published().protocol, str)["values"].item()
    assert described == "1 = ★; 2 = ★★; 3 = ★★★, replaced by [withheld]"


def test_a_type_can_have_several_fields_and_export_a_row_for_each(added, new_lab):
    lab = new_lab(protocol=asking(good=STARS, how=RATINGS)).publish()
    tab = lab.arrive("ann").until("good")
    tab.open(tab.url, tab.form() | {"how.warm": "very"})
    assert "Rate every row." in tab.text
    assert [field["value"] for field in tab.page.select("[name^=how]")] == ["very", ""]
    tab.open(tab.url, tab.form() | {"how.warm": "very", "how.slow": "no"})
    rows = [(row["question"], row["answer"]) for row in lab.answers()]
    assert rows == [("good", "1"), ("how.warm", "very"), ("how.slow", "no")]
    assert blind_answers() == {("good", "1"), ("how.warm", "(hidden)"), ("how.slow", "(hidden)")}


@pytest.mark.full
def test_the_recipes_files_are_enough_for_every_command(new_lab, tmp_path):
    project = tmp_path / "project"
    for package in ("analysis", "explain", "hits", "protocols", "studyapp"):
        shutil.copytree(ROOT / package, project / package)
    assert len(RECIPES) == 4
    for path, code in RECIPES.items():
        (project / path).write_text(code, "utf-8")
    primary = {"question": "good", "measure": "mean", "first": "ranked", "second": "plain"}
    protocol = asking(good=STARS) | {"analysis": {"primary": primary}}
    lab = new_lab(protocol=protocol, texts=4, design={"raters": 4})
    lab.edit(study={"hypothesis": "A ranking earns more stars."})

    def run(*arguments):
        command = [sys.executable, "-m", "studyapp", *map(str, arguments), "--study", lab.folder]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr

    for command in ("plan", "preregister", "rehearse", "analyze"):
        run(command)
    assert "★★★" in (lab.folder / "ethics.html").read_text("utf-8")
    assert "the strongest words, ranked" in (lab.folder / "report/index.html").read_text("utf-8")
    answers = lab.table("answers.csv")
    ranked = [int(row["answer"]) for row in answers if row["condition"] == "ranked"]
    (mean,) = (row for row in lab.table("report/measures.csv") if row["condition"] == "ranked")
    assert float(mean["estimate"]) == pytest.approx(sum(ranked) / len(ranked), abs=0.001)

    run("archive", tmp_path / "study.zip")
    with zipfile.ZipFile(tmp_path / "study.zip") as zipped:
        assert "3 = ★★★" in zipped.read("codebook.csv").decode()

    (tmp_path / "theirs.csv").write_text("who,shown,id,said\nann,ranked,t1,★★\n", "utf-8")
    (tmp_path / "map.toml").write_text(
        '[columns]\nparticipant = "who"\ncondition = "shown"\ntext_id = "id"\n'
        '[answers]\ngood = "said"\n'
    )
    options = ["--map", tmp_path / "map.toml", "--protocol", lab.folder / "protocol.toml"]
    run("import_results", tmp_path / "theirs.csv", *options, "--out", lab.folder / "imported.csv")
    assert [row["answer"] for row in lab.table("imported.csv")] == ["2"]
