"""Loading a language's translations: the shipped ones, overridden by the study's own .po files."""

import re
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

import polib

from studyapp.errors import StudyError
from studyapp.folder.participant_settings import language_code
from studyapp.folder.study import Study
from studyapp.languages import po_files
from studyapp.languages.direction import LEAST_SHARE_OF_WORDS, right_to_left_share
from studyapp.languages.language import ENGLISH, PLACEHOLDER, Language
from studyapp.languages.po_files import SHIPPED, filled_in, forms, read_po

CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}")
#: The shipped Chinese is in simplified characters, which these readers do not use.
TRADITIONAL_CHINESE = re.compile(r"zh-(hant|tw|hk|mo)\b")
_merged: dict[object, str | None] = {}


def shipped_codes() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.po"))


def without_region(code: str) -> str:
    return code if TRADITIONAL_CHINESE.match(code) else code.partition("-")[0]


@cache
def shipped(code: str) -> polib.POFile:
    """Return the translations shipped for a language, which are empty if it is not shipped."""
    name = without_region(code)
    return read_po(SHIPPED / f"{name}.po") if name in shipped_codes() else polib.POFile()


@cache
def built_in_entries() -> dict[str, polib.POEntry]:
    return {entry.msgid: entry for entry in read_po(po_files.TEMPLATE)}


def po_files_in(folder: Path, pattern: str = po_files.PATTERN) -> list[Path]:
    # macOS leaves a "._NAME" beside each file on some disks.
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def own_files(study: Study) -> dict[Path, polib.POFile]:
    """Read the study's .po files, except those whose name or header gives another language."""
    if not (code := study.file.study.language):
        return {}

    def is_other(name: str) -> bool:
        name = language_code(name)
        return bool(CODE.fullmatch(name)) and without_region(name) != without_region(code)

    # Three letters, as in fix.po, are more often a word than a language's code.
    named = (p for p in po_files_in(study.folder) if p.stem[2:3].isalpha() or not is_other(p.stem))
    files = {path: read_po(path) for path in named}
    return {p: file for p, file in files.items() if not is_other(file.metadata.get("Language", ""))}


def own_translations(study: Study) -> str | None:
    """Check the study's .po files and merge them into one text; None if they translate nothing."""
    paths = po_files_in(study.folder) if study.file.study.language else []
    if any(path.stat().st_size > po_files.MAX_BYTES for path in paths):
        return merged_translations(study)
    # One command asks several times, and the answer follows from the language and the files alone.
    given = (study.file.study.language, *((path, path.read_bytes()) for path in paths))
    if given not in _merged:
        _merged[given] = merged_translations(study)
    return _merged[given]


def merged_translations(study: Study) -> str | None:
    code, files = study.file.study.language or "en", own_files(study)
    if not CODE.fullmatch(code) or not (files or shipped(code) or without_region(code) == "en"):
        raise StudyError(
            f"{study.toml}: [study] language: there is no translation for “{code}”. Choose from "
            f"en, {', '.join(shipped_codes())}. To add a language, give its two- or three-letter "
            "code there, and run `secondguess translate`."
        )
    merged, entries = polib.POFile(wrapwidth=0), dict[str, polib.POEntry]()
    plural_forms = shipped(code).metadata.get("Plural-Forms", po_files.TWO_FORMS)
    for path, file in files.items():
        # gettext's own template leaves these words for the translator to replace.
        if "EXPRESSION" not in (given := file.metadata.get("Plural-Forms") or plural_forms):
            plural_forms = given
        plurals = po_files.count_of_forms(plural_forms, path)
        for entry in filled_in(file):
            po_files.check_entry(entry, built_in_entries().get(entry.msgid), plurals, path)
            if entry.msgid in entries and forms(entries[entry.msgid]) != forms(entry):
                raise StudyError(
                    f"{path}: “{entry.msgid}” already has another "
                    "translation in this study. Keep one."
                )
            keys = ("msgid", "msgid_plural", "msgstr", "msgstr_plural")
            entries[entry.msgid] = polib.POEntry(**{key: getattr(entry, key) for key in keys})
    merged.metadata = {"Content-Type": "text/plain; charset=UTF-8", "Plural-Forms": plural_forms}
    merged.extend(entries[text] for text in sorted(entries))
    return str(merged) if entries else None


def corrections(code: str | None, own: str | None) -> dict[str, str]:
    """Map each English text to the study's translation, where that differs from the shipped one."""
    if not (code and own):
        return {}
    as_shipped = {entry.msgid: forms(entry) for entry in shipped(code)}
    changed = (e for e in po_files.parse(own) if forms(e) != as_shipped.get(e.msgid))
    return {entry.msgid: " / ".join(forms(entry)) for entry in changed}


@lru_cache(maxsize=8)
def language_named(code: str | None, own: str | None = None) -> Language:
    """Build a language from its code. `own`, from `own_translations`, overrides what is shipped."""
    if not code:
        return ENGLISH
    files = [file for file in (po_files.parse(own or ""), shipped(code)) if file]
    translations = NullTranslations()
    for file in files:
        translations.add_fallback(GNUTranslations(BytesIO(file.to_binary())))
    words = PLACEHOLDER.sub("", " ".join(form for f in files for e in f for form in forms(e)))
    return Language(code, translations, right_to_left_share(words) >= LEAST_SHARE_OF_WORDS)


def language_of(study: Study) -> Language:
    return language_named(study.file.study.language, own_translations(study))
