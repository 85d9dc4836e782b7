"""The consent text that participants agree to, and its version."""

import hashlib

from studyapp.errors import StudyError
from studyapp.folder.study import Study

BLANK = "[FILL IN"
#: Lets a study be tried on this machine before its consent.md is written.
STOPGAP = (
    "# Taking part\n\n"
    "You will read short texts and answer questions about them. Your answers and the time that "
    "they take are saved for research. Taking part is voluntary, and you can stop at any time."
)


def consent_text(study: Study) -> str:
    if not study.consent.exists():
        return STOPGAP
    try:
        return study.consent.read_text(encoding="utf-8-sig").strip() or STOPGAP
    except UnicodeDecodeError as error:
        raise StudyError(f"{study.consent}: is not UTF-8 text. Save it as UTF-8.") from error


def consent_version(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def consent_fault(text: str) -> str | None:
    """Why this text is not yet fit for the public."""
    if text == STOPGAP:
        return "Write consent.md; `secondguess init` in a new folder gives a template."
    if BLANK in text:
        return f"Complete each {BLANK}: ...] in consent.md."
    return None
