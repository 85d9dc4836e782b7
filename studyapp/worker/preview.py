"""Every screen of every item on one page, for the researcher."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from studyapp.design.terms import Terms
from studyapp.sittings.examples import PRACTICE_ITEM
from studyapp.sittings.questions import ask, attention_check
from studyapp.sittings.steps import QUESTIONS
from studyapp.worker.pages import study_facts


def screens(record: Mapping[str, Any], terms: Terms) -> dict[str, Any]:
    questions = [ask(question, record, terms.rules.wording) for question in QUESTIONS]
    return {"record": record, "questions": questions}


def preview_page(terms: Terms, consent: str, records: Iterable[Mapping[str, Any]]) -> str:
    """One file that needs no server."""
    rules, static = terms.rules, settings.PACKAGE / "static"
    ordered = sorted(records, key=lambda r: (r["dataset"], r["text_id"], r["model"], r["method"]))
    facts = {
        "styles": [(static / name).read_text("utf-8") for name in ("pages.css", "researcher.css")],
        "consent": consent,
        "warnings": rules.content_warnings,
        "practice": screens(PRACTICE_ITEM, terms) if terms.practice else None,
        "check": attention_check(2, rules.wording) if rules.design.attention_checks else None,
        "items": [screens(record, terms) for record in ordered],
    }
    return render_to_string("dashboard/preview.html", study_facts(terms) | facts)
