"""The consent text that participants agree to, and its version."""

import hashlib
import re

from protocols.faults import too_much_markdown
from protocols.phrases import Phrase
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import Ethics
from studyapp.folder.study import Study, StudyFile
from studyapp.languages import language_of, say, speaking

BLANK = "[FILL IN"
#: The template's blank that an [ethics] table fills.
ETHICS_BLANK = re.compile(r"\s*Ethical review: \[FILL IN[^\]]*\]\.?")
#: The consent text used while consent.md is missing or empty, so that a study can be tried locally.
STOPGAP = Phrase(
    "# Taking part\n\n"
    "You will read short texts and answer questions about them. Your answers and the time that "
    "they take are saved for research. Taking part is voluntary, and you can stop at any time."
)


def written_consent(study: Study) -> str:
    """Return the part of the consent text that the researcher wrote, or else a stopgap."""
    if not study.consent.exists():
        return STOPGAP
    try:
        text = study.consent.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise StudyError(f"{study.consent}: is not UTF-8 text. Save it as UTF-8.") from error
    if fault := too_much_markdown(text):
        raise StudyError(f"{study.consent}: {fault}")
    if study.file.ethics != Ethics():
        text = ETHICS_BLANK.sub("", text)
    return text.strip() or STOPGAP


def consent_text(study: Study) -> str:
    """Return the whole consent text: consent.md, then the paragraphs that study.toml adds."""
    with speaking(language_of(study)):
        added = [*about_assistance(study.file), about_chats(study), about_ethics(study.file.ethics)]
        return "\n\n".join(filter(None, [say(written_consent(study)), *added]))


def about_assistance(file: StudyFile) -> list[str]:
    pledge = say(
        "**Working alone.** We ask you to promise to answer by yourself, without a chatbot or "
        "other help."
    )
    counting = say(
        "**What we count.** On each page of questions, we count how often you copy text, and how "
        "often you leave the tab or window. We never see or store what you copy, or where you go. "
        "The counts may keep your answers out of the analysis, but never change your pay."
    )
    paragraphs = [pledge] if file.design.asks_pledge else []
    return [*paragraphs, counting] if file.design.counts_assistance else paragraphs


def about_chats(study: Study) -> str:
    if not (study.protocol and study.protocol.conversations()):
        return ""
    return say(
        "**Messages to an AI model.** Some pages may let you write to an AI model. Your messages, "
        "and what the page shows, are sent to that model’s provider. We save them and the replies "
        "with your answers. Please write nothing personal in them."
    )


def about_ethics(ethics: Ethics) -> str:
    board, number, contact = map(plain, (ethics.board, ethics.approval, ethics.contact))
    lines = [
        board and say("Ethics board: {board}", board=board),
        number and say("Approval number: {number}", number=number),
        contact and say("To reach the board: {contact}", contact=contact),
    ]
    items = [f"- {line}" for line in lines if line]
    return "\n".join([say("**Ethical review.**"), "", *items]) if items else ""


def plain(text: str | None) -> str:
    """Escape a text, so that Markdown shows it as it was typed."""
    return re.sub(r"([\\`*_\[\]<&|])", r"\\\1", " ".join((text or "").split()))


def consent_version(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def consent_fault(text: str) -> str | None:
    """Say why the researcher's consent text is not yet fit for the public; None if it is."""
    if text == STOPGAP:
        return "Write consent.md; `secondguess init` in a new folder gives a template."
    if BLANK in text:
        return f"Complete each {BLANK}: ...] in consent.md."
    return None
