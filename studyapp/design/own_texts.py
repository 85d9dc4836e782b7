"""The texts that a study itself gives participants, and what its translations leave undone."""

import re
from collections.abc import Iterable, Iterator

from explain import Record
from protocols import Protocol
from studyapp.design.consent import written_consent
from studyapp.design.draft import Draft
from studyapp.design.terms import Terms
from studyapp.folder.study import Study
from studyapp.languages import po_files
from studyapp.languages.catalogues import (
    built_in_entries,
    own_files,
    po_files_in,
    shipped,
    without_region,
)
from studyapp.words import as_heading, count, some

UNUSED = "its name must end in .po, and neither that nor its header may give a language but {code}."
LATIN_WORD = re.compile("[A-Za-z]{2}")
OTHER_LETTER = re.compile(r"[^\W\d_A-Za-z\u00c0-\u024f]")


def protocol_texts(protocol: Protocol) -> Iterator[str]:
    yield protocol.instructions
    levels = [level for factor in protocol.all_factors.values() for level in factor.levels.values()]
    yield from (level.instructions for level in levels)
    yield from (phase.intro for phase in protocol.phases)
    for question in protocol.questions.values():
        yield from question.wordings
    yield from (protocol.headings or {}).values()
    yield from (heading for level in levels for heading in level.headings.values())
    by_name = {
        fact
        for _, screen, name in protocol.screens_met()
        for fact in (*screen.show, *screen.reveal)
        if fact not in {**(protocol.headings or {}), **protocol.condition(name).headings}
    }
    yield from (as_heading(name) for name in protocol.columns if f"column:{name}" in by_name)


def own_texts(terms: Terms, records: Iterable[Record]) -> list[str]:
    """List the study's own texts for participants, but for the consent text and the examples."""
    rules = terms.rules
    texts = [rules.study.title, terms.description, *rules.content_warnings.values()]
    texts += protocol_texts(terms.protocol)
    for record in records:
        # An item's own options are part of its text, and their labels are only letters.
        texts += () if record.options else record.labels
        texts += (as_heading(part.name) for part in record.parts or ())
    return list(dict.fromkeys(filter(None, texts)))


def translation_warnings(study: Study, draft: Draft) -> list[str]:
    rules = draft.terms.rules
    code, used = rules.study.language, own_files(study)
    warnings = [
        f"{path.name} is not used: "
        + ("study.toml has no [study] language." if not code else UNUSED.format(code=code))
        for pattern in (po_files.PATTERN, f"{po_files.PATTERN}.txt")
        for path in po_files_in(study.folder, pattern)
        if path not in used
    ]
    if not code:
        return warnings
    own = {entry.msgid for entry in po_files.parse(rules.translations or "")}
    texts, consent = own_texts(draft.terms, draft.items), written_consent(study)
    if strays := own - {*built_in_entries(), *texts, consent}:
        warnings.append(
            "these translations are not used, since no text is worded exactly like their msgid: "
            f"{quoted(sorted(strays))}."
        )
    missing = built_in_entries().keys() - own - {entry.msgid for entry in shipped(code)}
    if missing and without_region(code) != "en":
        warnings.append(
            f"{count(len(missing), 'built-in text has', 'built-in texts have')} no translation "
            f"into “{code}”, and would be shown in English. `secondguess translate` lists them."
        )
    # Only another script shows that a researcher's text is not in the study's language.
    elif OTHER_LETTER.search(rules.say("Next")):
        if in_latin := [text for text in texts if is_latin(rules.say(text))]:
            warnings.append(
                f"these texts of yours do not look like “{code}”: {quoted(in_latin)}. Reword "
                "them, or translate them with `secondguess translate`."
            )
        if is_latin(rules.say(consent)):
            warnings.append(f"consent.md does not look like “{code}”. Write it in that language.")
    return warnings


def is_latin(text: str) -> bool:
    return bool(LATIN_WORD.search(text)) and not OTHER_LETTER.search(text)


def quoted(texts: Iterable[str]) -> str:
    return some([f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”" for text in texts])
