"""Reading and checking one .po file."""

import gettext
import re
from pathlib import Path

import polib

from studyapp.errors import StudyError
from studyapp.languages.language import PLACEHOLDER

SHIPPED = Path(__file__).parent / "shipped"
#: Every built-in text that a participant can read.
TEMPLATE = SHIPPED / "template.pot"
PATTERN = "*.[pP][oO]"
MAX_BYTES = 1_000_000
#: polib cuts the first and last character off a string without checking that they are quotes.
LINE = re.compile(r'(#.*)?|(msg(ctxt|id|id_plural|str|str\[\d\])\s+)?"(\\.|[^"\\])*"')
SYNTAX = (
    'this is not gettext\'s format. Write msgid "The English" and, on the next line, '
    'msgstr "The translation", with \\" for a quotation mark inside them.'
)
TWO_FORMS = "nplurals=2; plural=(n != 1);"


def parse(text: str) -> polib.POFile:
    # polib takes its argument for a path if a file has that name; the line break rules that out.
    return polib.pofile(text + "\n", encoding="utf-8")


def read_po(path: Path) -> polib.POFile:
    if path.stat().st_size > MAX_BYTES:
        raise StudyError(f"{path} is over the limit of 1 MB.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    for number, line in enumerate(text.splitlines(), start=1):
        if not LINE.fullmatch(line.strip()):
            raise StudyError(f"{path}, line {number}: {SYNTAX}")
    try:
        return parse(text)
    except OSError as error:
        raise StudyError(f"{path}: {error}: {SYNTAX}") from None


def forms(entry: polib.POEntry) -> list[str]:
    """Return an entry's translation as a list, with one text for each plural form."""
    plural = entry.msgstr_plural
    return [plural[number] for number in sorted(plural)] if plural else [entry.msgstr]


def filled_in(file: polib.POFile) -> list[polib.POEntry]:
    """List the translated entries, leaving out fuzzy and obsolete ones as gettext does."""
    return [e for e in file if e.msgid and any(forms(e)) and not (e.fuzzy or e.obsolete)]


def count_of_forms(plural_forms: str, path: Path) -> int:
    """Check a Plural-Forms header, and return how many forms it asks for."""
    found = re.fullmatch(r"\s*nplurals\s*=\s*(\d)\s*;\s*plural\s*=([^;]+);?\s*", plural_forms)
    try:
        choose = gettext.c2py(found[2] if found else "")
        if found and all(0 <= choose(count) < int(found[1]) for count in range(1000)):
            return int(found[1])
    except (ValueError, ArithmeticError):
        pass
    raise StudyError(f'{path}: its Plural-Forms is not valid. English has "{TWO_FORMS}".')


def check_entry(
    entry: polib.POEntry, english: polib.POEntry | None, plurals: int, path: Path
) -> None:
    """Refuse wrong plurals or placeholders. `english` is the built-in entry, if there is one."""
    place = f"{path}: the translation of “{entry.msgid}”"
    if (entry.msgid_plural or entry.msgstr_plural) and not (english and english.msgid_plural):
        raise StudyError(f"{place} has no plural. Give it one msgstr.")
    if english is None:
        return
    if english.msgid_plural and not (
        entry.msgid_plural and len(forms(entry)) == plurals and entry.msgstr_plural
    ):
        raise StudyError(
            f"{place} needs a msgid_plural line, and msgstr[0] to msgstr[{plurals - 1}], one for "
            "each plural form."
        )
    wanted = placeholders(english.msgid_plural or english.msgid)
    # A language may say "one" or "two" by the noun's form alone.
    optional = {"{count}"} if english.msgid_plural else set()
    for form in forms(entry):
        if not form.strip():
            raise StudyError(f"{place} has an empty form. Fill it in.")
        given, rest = placeholders(form), PLACEHOLDER.sub("", form)
        if not wanted - optional <= given <= wanted or "{" in rest or "}" in rest:
            needs = ", ".join(sorted(wanted))
            fix = f"It must hold {needs}, spelled so, and no other" if needs else "It takes no"
            raise StudyError(f"{place} has a broken placeholder. {fix} braces.")


def placeholders(text: str) -> set[str]:
    return {
        f"{{{name}:WORD}}" if word else f"{{{name}}}" for name, word in PLACEHOLDER.findall(text)
    }
