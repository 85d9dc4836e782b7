"""The .po file in which a speaker checks a translation, or writes a new one."""

from collections.abc import Iterable
from copy import copy

import polib

from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.languages import po_files
from studyapp.languages.catalogues import CODE, built_in_entries, own_files, shipped
from studyapp.storage.files import replacing

ADVICE = (
    "Correct or fill in each msgstr. Keep each {placeholder} as it is spelled.\n"
    "In {name:word}, translate only the word. An empty msgstr changes nothing.\n"
    "What secondguess filled in is model-translated: have a speaker check it."
)


def write_worksheet(study: Study, own_texts: Iterable[str]) -> tuple[polib.POFile, str]:
    """Add what LANGUAGE.po lacks, and keep all that it has. Return it, and its name."""
    code = study.file.study.language or ""
    if not CODE.fullmatch(code):
        raise StudyError(
            f'{study.toml}: set [study] language to a language\'s code first, such as "ar".'
        )
    path, files = study.folder / f"{code}.po", own_files(study)
    if path.exists():
        path = next((known for known in files if known.samefile(path)), path)
        if path not in files:
            raise StudyError(f"{path}: its header gives another language. Correct or move it.")
    sheet = files[path] if path in files else new_sheet(code)
    present = {entry.msgid for file in files.values() for entry in file if not entry.obsolete}
    plurals = po_files.count_of_forms(sheet.metadata.get("Plural-Forms", po_files.TWO_FORMS), path)
    translated = {entry.msgid: entry for entry in shipped(code)}
    entries = {text: polib.POEntry(msgid=text, comment="This study's own.") for text in own_texts}
    for text, english in (entries | built_in_entries()).items():
        if text not in present:
            entry = copy(english)
            if text in translated:
                entry.msgstr = translated[text].msgstr
                entry.msgstr_plural = translated[text].msgstr_plural
            elif entry.msgid_plural:
                entry.msgstr_plural = dict.fromkeys(range(plurals), "")
            sheet.append(entry)
    with replacing(path) as draft:
        draft.write_text(str(sheet), "utf-8")
    return sheet, path.name


def new_sheet(code: str) -> polib.POFile:
    sheet = polib.POFile()
    sheet.header = ADVICE
    sheet.metadata = {
        "Language": code,
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": shipped(code).metadata.get("Plural-Forms", po_files.TWO_FORMS),
    }
    return sheet
