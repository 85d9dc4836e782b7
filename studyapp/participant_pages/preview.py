"""preview.html: a list of the items, and every page that a participant can meet."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.conf import settings
from django.template.loader import render_to_string

from protocols.records import WORD_KINDS, Record
from studyapp.design.draft import Draft
from studyapp.languages import ENGLISH, speaking
from studyapp.participant_pages.every_page import every_page
from studyapp.participant_pages.passages import Passage, highlighted
from studyapp.participant_pages.trial_previews import TrialPreview, distinct_trials, previews

STYLES = (
    "pages.css",
    "screens.css",
    "questions.css",
    "timers.css",
    "researcher.css",
    "preview.css",
)


@dataclass(frozen=True)
class ListedText:
    """One text under one model."""

    #: Its record under each method, with the text as that method highlights it.
    items: list[tuple[Record, Passage]]
    trials: list[TrialPreview]


def listed_texts(draft: Draft, records: Mapping[int, Record]) -> list[ListedText]:
    def place(record: Record) -> tuple[str, ...]:
        return record["dataset"], record["text_id"], record["model"]

    protocol, planned = draft.terms.protocol, (t for s in draft.sittings for t in s.trials)
    texts: dict[tuple[str, ...], ListedText] = defaultdict(lambda: ListedText([], []))
    for record in sorted(records.values(), key=lambda r: (place(r), r["method"] or "")):
        texts[place(record)].items.append((record, highlighted(record, WORD_KINDS)))
    with_a_text = [trial for trial in distinct_trials(protocol, planned, records) if trial.records]
    for trial in previews(protocol, with_a_text, records):
        texts[place(trial.records[0])].trials.append(trial)
    return list(texts.values())


def preview_page(draft: Draft, consent: str, *, with_items: bool = True) -> str:
    """Return one HTML file that needs no server. It holds answer keys only `with_items`."""
    rules, static = draft.terms.rules, settings.PACKAGE / "static"
    records = {i: draft.records[i].model_dump(mode="json") for i in draft.list_numbers}
    with speaking(rules.language):
        facts = {
            "page_language": ENGLISH,
            "title": rules.study.title,
            "styles": [(static / name).read_text("utf-8") for name in STYLES],
            "script": (static / "preview.js").read_text("utf-8"),
            "item_count": len(records),
            "texts": listed_texts(draft, records) if with_items else [],
            "is_model_written": any(r["provenance"].get("model_written") for r in records.values()),
            "groups": every_page(draft, consent, records),
        }
        return render_to_string("dashboard/preview.html", facts)
