import shutil
import subprocess

import polib
import pytest

from studyapp.models import Answer
from tests.hits.stage import plain_http
from tests.studyapp.languages.studies import lab_in
from tests.studyapp.tab import Tab

AGREE = 'msgid "I agree to take part"\nmsgstr "D’accord <b>!"\n'


def french(new_lab, text=None, name="fr.po", code="fr", **tables):
    lab = new_lab(study={"language": code}, **tables)
    if text is not None:
        (lab.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return lab


@pytest.mark.parametrize(
    ("code", "name", "text"),
    [
        ("fr", "fr.po", AGREE),
        ("FR_ca", "FR.PO", "\ufeff" + AGREE.replace("\n", "\r\n")),
        ("fr-CA", "fr_CA.po", AGREE.rstrip()),
        ("fr", "fr_FR.po", AGREE),
        ("fr", "fix.po", 'msgid ""\nmsgstr "Language: fr_FR\\n"\n' + AGREE),
    ],
)
def test_a_po_file_corrects_one_text_and_leaves_the_rest(new_lab, code, name, text):
    lab = french(new_lab, text, name, code)
    (lab.folder / "de.po").write_text(AGREE.replace("D’accord", "Ja"), "utf-8")
    tab = lab.publish().arrive("p1")
    assert tab.page.button.get_text() == "D’accord <b>!"
    assert tab.page.html["lang"] == code.lower().replace("_", "-")
    assert "I do not agree" not in tab.text


def test_labels_are_shown_translated_and_stored_as_they_are(new_lab):
    lab = french(new_lab, 'msgid "gloomy"\nmsgstr "sombre"\n').publish()
    tab = lab.arrive("p1").until("q1")
    assert tab.options == {"gloomy": "sombre", "cheerful": "cheerful"}
    tab.send("gloomy")
    assert Answer.objects.get().value == "gloomy"


def test_translations_are_frozen_and_a_broken_file_holds_up_nobody(new_lab):
    lab = french(new_lab, AGREE).publish()
    (lab.folder / "fr.po").write_text(AGREE.replace("D’accord", "Oui"), "utf-8")
    assert "translation of “I agree to take part” was" in lab.fails("publish", "--yes")
    (lab.folder / "fr.po").write_text("nonsense")
    assert "D’accord" in lab.arrive("p1").text
    assert "fr.po, line 1" in lab.run("status")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('msgid "Do another for {amount}"\nmsgstr "Encore {montant}"', "It must hold {amount}"),
        ('msgid "Do another for {amount}"\nmsgstr "Encore {amount"', "broken placeholder"),
        ('msgid "Do another for {amount}"\nmsgstr "Encore"', "broken placeholder"),
        ('msgid "Do another for {amount}"\nmsgstr "{amount.__class__}"', "broken placeholder"),
        ('\nmsgid "Next"\nmsgstr "{next}"', "the translation of “Next”"),
        ('msgid "{count} text"\nmsgstr "{count} textes"', "msgstr[0] to msgstr[1]"),
        ('msgid "Next"\nmsgstr "Le "suivant""', "line 2: this is not gettext's format"),
        ('msgid "Next"\nmsgstr "Suivant', "line 2: this is not gettext's format"),
        ('msgid "Next"\nmsgstr Suivant', "line 2: this is not gettext's format"),
        ('msgstr "Suivant"', "this is not gettext's format"),
        ('msgid "gloomy"\nmsgstr[0] "sombre"', "has no plural"),
        (AGREE + AGREE.replace("accord", "abord"), "already has another translation"),
        ('msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n/0;\\n"', "Plural-Forms"),
        (AGREE.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_faulty_po_file_gets_one_message_and_changes_nothing(new_lab, text, words):
    lab = french(new_lab, text)
    (message,) = {lab.fails(*command) for command in (["preview"], ["publish", "--yes"])}
    assert "fr.po" in message
    assert words in message
    assert not (lab.folder / "preview.html").exists()
    assert "not open" in Tab().open(f"{lab.url}/start/").heading


@pytest.mark.parametrize("code", ["Arabic", "xx", "zh-TW", "../fr"])
def test_an_unknown_language_is_refused_with_the_known_ones(new_lab, code):
    assert "Choose from en, ar, de, es, fr, ja, zh" in french(new_lab, code=code).fails("plan")


def test_translate_starts_a_new_language_and_keeps_what_was_written(new_lab):
    lab = french(new_lab, code="he")
    lab.run("translate")
    sheet = polib.pofile(lab.folder / "he.po")
    assert sheet.find("gloomy").msgstr == sheet.find("Start").msgstr == ""
    sheet.find("I agree to take part").msgstr = "אני מסכים"
    sheet.remove(sheet.find("Start"))
    sheet.save()
    lab.run("translate")
    assert polib.pofile(lab.folder / "he.po").find("Start") is not None
    assert "would be shown in English" in lab.publish().printed
    tab = lab.arrive("p1")
    assert (tab.page.html["dir"], tab.page.button.get_text()) == ("rtl", "אני מסכים")


def test_translate_copies_a_shipped_language_for_a_speaker_to_check(new_lab):
    lab = lab_in(new_lab, "ar")
    lab.run("preview")
    before = (lab.folder / "preview.html").read_text("utf-8")
    lab.publish().run("translate")
    assert "Warning" not in lab.run("preview") + lab.run("status")
    assert (lab.folder / "preview.html").read_text("utf-8") == before
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-c", "-o", "ar.mo", "ar.po"], cwd=lab.folder, check=True)


def test_preview_names_what_would_stay_english_or_go_unused(new_lab):
    lab = french(new_lab, 'msgid "I agree"\nmsgstr "نعم"', "ar.po", "ar")
    printed = lab.run("preview")
    assert "worded exactly like their msgid: “I agree”" in printed
    assert "do not look like “ar”: “gloomy”, “cheerful”" in printed
    assert "consent.md does not look like" in printed
    (lab.folder / "ar.po.txt").touch()
    assert "ar.po.txt is not used: its name must end in .po" in lab.run("preview")
    lab.edit(study={"language": None})
    assert "ar.po is not used" in lab.run("preview")


def test_what_the_platform_tells_people_is_translated_too(new_lab):
    lab = lab_in(new_lab, "zh", "prolific").publish()
    study = plain_http(lab.sandbox, "GET", f"studies/{lab.prolific_study['id']}/").json()
    assert not any(text.isascii() for text in (study["name"], study["description"]))
