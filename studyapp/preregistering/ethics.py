"""What an ethics board asks for: who takes part, their pay, what is stored, and the screens."""

import re

from django.template.loader import render_to_string

from hits import money
from studyapp.design.consent import consent_text
from studyapp.design.draft import Draft
from studyapp.design.ethics_stamp import stamp
from studyapp.folder.study import Study
from studyapp.participant_pages.landing import REMEMBER_SECONDS
from studyapp.participant_pages.preview import preview_page
from studyapp.results.facts import planned_facts
from studyapp.results.rows import added_columns


def ethics_page(study: Study, draft: Draft) -> str:
    """Return the preview's page with the summary at its top, so that both print as one."""
    terms, consent = draft.terms, consent_text(study)
    context = {
        "facts": planned_facts(terms, consent, []),
        "ethics": study.file.ethics,
        "terms": terms,
        "cookie_days": REMEMBER_SECONDS // 86_400,
        "money": lambda cents: money(cents, terms.rules.pay.currency),
        "recorded": added_columns(terms.protocol),
        "has_penalty": any(question.penalty for question in terms.protocol.questions.values()),
        "typed": [q.prompt for q in terms.protocol.questions.values() if q.is_free_text],
        "chats": terms.protocol.conversations(),
        "about_people": [
            terms.protocol.questions[name].prompt
            for phase in terms.protocol.phases
            if not phase.has_text
            for name in phase.asked
            if not terms.protocol.questions[name].is_free_text
        ],
    }
    summary = render_to_string("documents/ethics.html", context)
    page = preview_page(draft, consent, with_items=False)
    page = page.replace("<title>Preview", f"{stamp(study, draft)}\n<title>For ethics review", 1)
    return re.sub(r"<body\b[^>]*>", lambda body: body[0] + summary, page, count=1)
