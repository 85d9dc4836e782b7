"""Whether ethics.html still describes the study."""

from studyapp.design.consent import consent_text
from studyapp.design.draft import Draft, digest
from studyapp.design.registration import Design
from studyapp.folder.study import Study

NAME = "ethics.html"
MARK = '<meta name="describes" content="'


def stamp(study: Study, draft: Draft) -> str:
    """Return the tag that ethics.html carries: a hash of all that it is written from."""
    design = Design.drafted(draft)
    sources = [design.values, design.items_hash, design.bonus, consent_text(study)]
    return f'{MARK}{digest([*sources, study.file.ethics.model_dump()])}">'


def ethics_warnings(study: Study, draft: Draft) -> list[str]:
    path = study.folder / NAME
    if not path.is_file() or stamp(study, draft) in (page := path.read_text("utf-8", "replace")):
        return []
    fault = "is out of date: the design, pay, consent form or [ethics] has changed since"
    if MARK not in page:
        fault = "does not record what it was written from, so it may be out of date"
    return [
        f"{NAME} {fault}. Run `secondguess preregister --ethics-only`, and ask whether your board "
        "must see it again."
    ]
