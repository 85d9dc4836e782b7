"""Rewrite the list of texts to translate: python -m tests.studyapp.languages.template"""

import ast
import os
import tomllib
from importlib import import_module
from pathlib import Path

import django
import polib
from jinja2 import Environment, nodes

ROOT = Path(__file__).parents[3]
PRESETS = ROOT / "studyapp" / "folder" / "presets"
#: For each call, how many of its first arguments are texts for participants.
CALLS = {"say": 1, "Phrase": 1, "Refusal": 2, "BadAnswer": 1, "BadArrival": 1, "NoSubmission": 1}
COMMON_LABELS = ["neutral"]


def in_python():
    for package in ("hits", "protocols", "studyapp"):
        for path in sorted((ROOT / package).rglob("*.py")):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Call):
                    name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
                    if name == "say_count" and isinstance(node.args[0], ast.Constant):
                        yield node.args[0].value, node.args[1].value, path.stem
                    for argument in node.args[: CALLS.get(name, 0)]:
                        if text := constant(argument, module):
                            yield text, "", path.stem


def constant(node, module):
    """An f-string of local values raises a NameError here, since it could not be translated."""
    is_named = isinstance(node, ast.Name) and node.id.isupper()
    if is_named or isinstance(node, ast.Constant | ast.JoinedStr):
        return str(eval(ast.unparse(node), vars(import_module(module))))
    return None


def in_templates():
    for path in sorted((ROOT / "studyapp" / "templates" / "participant_pages").rglob("*.html")):
        for call in Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
            name = getattr(call.node, "name", "")
            if name in ("say", "say_count") and isinstance(call.args[0], nodes.Const):
                several = call.args[1].value if name == "say_count" else ""
                yield call.args[0].value, several, path.stem


def in_data():
    from hits.mturk.client import MTurk
    from hits.prolific.client import Prolific
    from protocols import BUILTIN, builtin, load_protocol
    from studyapp.design.own_texts import protocol_texts
    from studyapp.folder.study import StudyFile

    for name in BUILTIN:
        yield from ((text, "", f"the {name} protocol") for text in protocol_texts(builtin(name)))
    advice = load_protocol(PRESETS / "advice" / "protocol.toml")
    yield from ((text, "", "the advice protocol") for text in protocol_texts(advice))
    for path in [*sorted(PRESETS.glob("*.toml")), PRESETS / "advice" / "study.toml"]:
        file = StudyFile.model_validate(tomllib.loads(path.read_text("utf-8")))
        yield from ((text, "", "a preset") for text in (file.study.title, file.recruit.description))
        for dataset in file.datasets.values():
            yield dataset.content_warning, "", "a preset"
            yield from ((label, "", "a label") for label in dataset.labels.values())
    yield from ((label, "", "a label") for label in COMMON_LABELS)
    yield (PRESETS / "demo-consent.md").read_text("utf-8").strip(), "", "the demo's consent text"
    yield from ((platform.give_back_advice, "", "refusal") for platform in (MTurk, Prolific))


def template():
    entries = {}
    for text, several, place in (*in_templates(), *in_python(), *in_data()):
        if text and text not in entries:
            plural = {"msgid_plural": several, "msgstr_plural": {0: "", 1: ""}} if several else {}
            comment = f"From: {place.replace('_', ' ')}"
            entries[text] = polib.POEntry(msgid=text, comment=comment, **plural)
    file = polib.POFile(wrapwidth=100)
    file.header = "Generated: python -m tests.studyapp.languages.template"
    file.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    file.extend(entries.values())
    return str(file)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
    django.setup()
    from studyapp.languages.po_files import TEMPLATE

    TEMPLATE.write_text(template(), "utf-8")
